; RUN: wavekiln opt %s --target gfx1100 --passes default -o %t.ll
; RUN: opt -passes=verify -disable-output %t.ll
; RUN: FileCheck %s < %t.ll

; The loop is rotated, so its load and its store are sure to happen, and both leave it.
; CHECK-LABEL: @sum_stays_in_a_register(
; CHECK: icmp slt i32 0,
; CHECK: [[SUM:%.*]] = phi float
; CHECK-NOT: store
; CHECK: fadd float [[SUM]],
; CHECK-NOT: store
; CHECK: br i1
; CHECK: store float
define void @sum_stays_in_a_register(ptr addrspace(1) noalias %sum, ptr addrspace(1) %x, i32 %n) {
entry:
  br label %head
head:
  %i = phi i32 [0, %entry], [%next, %body]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %at = getelementptr float, ptr addrspace(1) %x, i32 %i
  %term = load float, ptr addrspace(1) %at
  %old = load float, ptr addrspace(1) %sum
  %new = fadd float %old, %term
  store float %new, ptr addrspace(1) %sum
  %next = add nsw i32 %i, 1
  br label %head
done:
  ret void
}

; Any trip may overwrite the factor.
; CHECK-LABEL: @aliased_load_stays(
; CHECK: phi
; CHECK: load float
; CHECK: store float
define void @aliased_load_stays(ptr addrspace(1) %factor, ptr addrspace(1) %x, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %f = load float, ptr addrspace(1) %factor
  %twice = fadd float %f, %f
  %at = getelementptr float, ptr addrspace(1) %x, i32 %i
  store float %twice, ptr addrspace(1) %at
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @column_is_stepped(
; CHECK: [[AT:%.*]] = phi ptr addrspace(1)
; CHECK: store i32 0, ptr addrspace(1) [[AT]]
define void @column_is_stepped(ptr addrspace(1) %x, i64 %row, i64 %stride, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  %start = mul i64 %i, %stride
  %index = add i64 %start, %row
  %at = getelementptr i32, ptr addrspace(1) %x, i64 %index
  store i32 0, ptr addrspace(1) %at
  %next = add i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @wrapping_index_is_not_stepped(
; CHECK-NOT: phi ptr
; CHECK: ret void
define void @wrapping_index_is_not_stepped(ptr addrspace(1) %x, i32 %row, i32 %stride, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %start = mul i32 %i, %stride
  %index = add i32 %start, %row
  %at = getelementptr i32, ptr addrspace(1) %x, i32 %index
  store i32 0, ptr addrspace(1) %at
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; Four trips at a time share one load.
; CHECK-LABEL: @reduction_is_unrolled_in_part(
; CHECK-DAG: load float
; CHECK-DAG: load <4 x float>
; CHECK: {{^}}}
define float @reduction_is_unrolled_in_part(ptr addrspace(1) %x, i32 %n) {
entry:
  %sum = alloca float, addrspace(5)
  store float 0.0, ptr addrspace(5) %sum
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %at = getelementptr float, ptr addrspace(1) %x, i32 %i
  %term = load float, ptr addrspace(1) %at
  %old = load float, ptr addrspace(5) %sum
  %new = fadd float %old, %term
  store float %new, ptr addrspace(5) %sum
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret float %new
}

; CHECK-LABEL: @pragma_keeps_the_loop(
; CHECK: phi
define i32 @pragma_keeps_the_loop(i32 %x) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %power = phi i32 [1, %entry], [%product, %loop]
  %product = mul i32 %power, %x
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 4
  br i1 %more, label %loop, label %done, !llvm.loop !0
done:
  ret i32 %product
}

; CHECK-LABEL: @pragma_unrolls_a_long_loop(
; CHECK-NOT: phi
; CHECK: ret i32
define i32 @pragma_unrolls_a_long_loop(i32 %x) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %power = phi i32 [1, %entry], [%product, %loop]
  %product = mul i32 %power, %x
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 400
  br i1 %more, label %loop, label %done, !llvm.loop !2
done:
  ret i32 %product
}

; Each side goes straight to the place that its constant picks.
; CHECK-LABEL: @jump_is_threaded(
; CHECK-NOT: {{phi|switch}}
; CHECK: {{^}}}
define void @jump_is_threaded(ptr addrspace(1) %p, i1 %c) {
entry:
  br i1 %c, label %left, label %right
left:
  store volatile i32 1, ptr addrspace(1) %p
  br label %cleanup
right:
  store volatile i32 2, ptr addrspace(1) %p
  br label %cleanup
cleanup:
  %way = phi i32 [3, %left], [0, %right]
  switch i32 %way, label %done [i32 0, label %more]
more:
  store volatile i32 3, ptr addrspace(1) %p
  br label %done
done:
  ret void
}

; CHECK-LABEL: @table_is_constant(
; CHECK-NOT: {{alloca|store|select}}
; CHECK: load i64, ptr addrspace(4)
define i64 @table_is_constant(i32 %i) {
  %table = alloca [3 x i64], addrspace(5)
  %second = getelementptr i64, ptr addrspace(5) %table, i32 1
  %third = getelementptr i64, ptr addrspace(5) %table, i32 2
  store i64 5, ptr addrspace(5) %table
  store i64 7, ptr addrspace(5) %second
  store i64 11, ptr addrspace(5) %third
  %at = getelementptr i64, ptr addrspace(5) %table, i32 %i
  %entry = load i64, ptr addrspace(5) %at
  ret i64 %entry
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.disable"}
!2 = distinct !{!2, !3}
!3 = !{!"llvm.loop.unroll.enable"}
