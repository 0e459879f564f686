; RUN: wavekiln opt %s --target gfx1100 --passes default -o %t.ll
; RUN: opt -passes=verify -disable-output %t.ll
; RUN: FileCheck %s < %t.ll

@mode = internal addrspace(4) constant i32 600

define internal i32 @pick(i32 %which, i32 %a, i32 %b) {
  %version = load i32, ptr addrspace(4) @mode
  %old = icmp slt i32 %version, %which
  br i1 %old, label %first, label %second
first:
  call void @llvm.trap()
  ret i32 %a
second:
  ret i32 %b
}

; CHECK-LABEL: @inlines_and_folds(
; CHECK-NOT: call
; CHECK: ret i32 %1
define i32 @inlines_and_folds(i32 %x, i32 %y) {
  %r = call i32 @pick(i32 500, i32 %x, i32 %y)
  ret i32 %r
}

; Unrolling makes the indices constant, and the copy is then between values.
; CHECK-LABEL: @array_in_registers(
; CHECK-NOT: {{alloca|load|store|phi}}
; CHECK: mul i32 %0, 3
; CHECK-NEXT: ret
define i32 @array_in_registers(i32 %x) {
entry:
  %array = alloca [4 x i32], addrspace(5)
  %copy = alloca [4 x i32], addrspace(5)
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %at = getelementptr i32, ptr addrspace(5) %array, i32 %i
  %product = mul i32 %x, %i
  store i32 %product, ptr addrspace(5) %at
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 4
  br i1 %more, label %loop, label %done
done:
  call void @llvm.memcpy.p5.p5.i32(ptr addrspace(5) %copy, ptr addrspace(5) %array, i32 16, i1 false)
  %last = getelementptr i32, ptr addrspace(5) %copy, i32 3
  %r = load i32, ptr addrspace(5) %last
  ret i32 %r
}

; CHECK-LABEL: @escaped_alloca_stays(
; CHECK: alloca
; CHECK: load i32
define i32 @escaped_alloca_stays(ptr addrspace(1) %out) {
  %slot = alloca i32, addrspace(5)
  store i32 1, ptr addrspace(5) %slot
  store ptr addrspace(5) %slot, ptr addrspace(1) %out
  fence seq_cst
  %r = load i32, ptr addrspace(5) %slot
  ret i32 %r
}

; The LDS store cannot change global memory, but the other global one can.
; CHECK-LABEL: @forwards_loads(
; CHECK: store i32 %3, ptr addrspace(3)
; CHECK-NEXT: store i32 %3, ptr addrspace(1) %1
; CHECK-NEXT: load i32
define i32 @forwards_loads(ptr addrspace(1) %p, ptr addrspace(1) %q, ptr addrspace(3) %l, i32 %x) {
  store i32 %x, ptr addrspace(1) %p
  store i32 %x, ptr addrspace(3) %l
  %same = load i32, ptr addrspace(1) %p
  store i32 %same, ptr addrspace(1) %q
  %again = load i32, ptr addrspace(1) %p
  ret i32 %again
}

; CHECK-LABEL: @short_arm_becomes_a_select(
; CHECK-NOT: br
; CHECK: select
define float @short_arm_becomes_a_select(i1 %c, float %x) {
entry:
  br i1 %c, label %arm, label %join
arm:
  %y = fmul float %x, 2.0
  br label %join
join:
  %r = phi float [%x, %entry], [%y, %arm]
  ret float %r
}

; A ballot depends on which lanes run it.
; CHECK-LABEL: @convergent_arm_stays(
; CHECK: br i1
; CHECK: ballot
define i32 @convergent_arm_stays(i1 %c) {
entry:
  br i1 %c, label %arm, label %join
arm:
  %y = call i32 @llvm.amdgcn.ballot.i32(i1 true)
  br label %join
join:
  %r = phi i32 [0, %entry], [%y, %arm]
  ret i32 %r
}

; CHECK-LABEL: @infers_address_spaces(
; CHECK: store i32 1, ptr addrspace(3)
; CHECK: store i32 2, ptr %
define void @infers_address_spaces(ptr addrspace(3) %l, ptr addrspace(1) %g, i1 %c, i64 %i) {
  %flat = addrspacecast ptr addrspace(3) %l to ptr
  %at = getelementptr i32, ptr %flat, i64 %i
  store i32 1, ptr %at
  %other = addrspacecast ptr addrspace(1) %g to ptr
  %either = select i1 %c, ptr %at, ptr %other
  store i32 2, ptr %either
  ret void
}
