; RUN: wavekiln print %s -o %t.ll && FileCheck %s < %t.ll
; RUN: opt -passes=verify -disable-output %t.ll && wavekiln check %t.ll
; LLVM 7's syntax: typed pointers, unlabelled blocks, and constant expressions that are now gone.

%node = type { %node addrspace(1)*, i32 (%node*)*, i32 }
%handle = type opaque

@table = addrspace(1) global [2 x i32] [i32 1, i32 2]
; CHECK: @second = addrspace(1) global ptr addrspace(1) getelementptr inbounds (i8, ptr addrspace(1) @table, i64 4)
@second = addrspace(1) global i8 addrspace(1)* bitcast (i32 addrspace(1)* getelementptr inbounds ([2 x i32], [2 x i32] addrspace(1)* @table, i32 0, i32 1) to i8 addrspace(1)*)

; CHECK-LABEL: define i32 @walk(ptr addrspace(1) %0, ptr addrspace(4) %1, ptr addrspace(5) byval({ ptr addrspace(1), ptr, i32 }) %2)
; CHECK-NEXT: [[FIELD:%.*]] = getelementptr i8, ptr addrspace(1) %0, i64 16
; CHECK-NEXT: load float, ptr addrspace(1) [[FIELD]], align 4
; CHECK: call i32 (ptr, ...) @log(ptr null, float
define i32 @walk(%node addrspace(1)*, %handle addrspace(4)*, %node addrspace(5)* byval) {
  %4 = getelementptr %node, %node addrspace(1)* %0, i64 0, i32 2
  %5 = bitcast i32 addrspace(1)* %4 to float addrspace(1)*
  %6 = load float, float addrspace(1)* %5
  br label %7

; <label>:7:
  call i32 (i8*, ...) @log(i8* null, float %6)
  ret i32 %8
}

declare i32 @log(i8*, ...)

; CHECK-LABEL: @old_expression(
; CHECK-NEXT: [[TEST:%.*]] = icmp eq ptr addrspace(1) @table, null
; CHECK-NEXT: [[WIDE:%.*]] = zext i1 [[TEST]] to i32
; CHECK-NEXT: ret i32 [[WIDE]]
define i32 @old_expression() {
  ret i32 zext (i1 icmp eq ([2 x i32] addrspace(1)* @table, [2 x i32] addrspace(1)* null) to i32)
}
