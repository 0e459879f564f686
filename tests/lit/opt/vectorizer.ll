; RUN: wavekiln opt %s --target gfx942 --passes load-store-vectorizer -o %t.ll
; RUN: FileCheck %s --check-prefixes=CHECK,UNALIGNED --implicit-check-not=' load ' --implicit-check-not=' store ' < %t.ll
; RUN: opt -passes=verify -disable-output %t.ll
; RUN: wavekiln opt %s --target tahiti --passes load-store-vectorizer | FileCheck %s --check-prefixes=CHECK,ALIGNED

; Elements of one size merge through casts. A pointer's size is that of its address space.
; CHECK-LABEL: @mixed_types(
; CHECK: load <4 x i32>, {{.*}}, align 16
; CHECK: inttoptr i32 {{.*}} to ptr addrspace(3)
; CHECK: bitcast <2 x i32> {{.*}} to <2 x float>
; CHECK: load ptr addrspace(1),
define void @mixed_types(ptr addrspace(1) %p) {
  %p4 = getelementptr i8, ptr addrspace(1) %p, i64 4
  %p8 = getelementptr i8, ptr addrspace(1) %p, i64 8
  %p16 = getelementptr i8, ptr addrspace(1) %p, i64 16
  %local = load ptr addrspace(3), ptr addrspace(1) %p4
  %number = load i32, ptr addrspace(1) %p, align 16
  %pair = load <2 x float>, ptr addrspace(1) %p8
  %global = load ptr addrspace(1), ptr addrspace(1) %p16
  ret void
}

; The store may overwrite p[1], and the second load may read q[0].
; CHECK-LABEL: @possible_alias(
; CHECK: load i32
; CHECK: store i32
; CHECK: load i32
; CHECK: store i32
define void @possible_alias(ptr addrspace(1) %p, ptr addrspace(1) %q) {
  %p4 = getelementptr i8, ptr addrspace(1) %p, i64 4
  %q4 = getelementptr i8, ptr addrspace(1) %q, i64 4
  %a = load i32, ptr addrspace(1) %p
  store i32 %a, ptr addrspace(1) %q
  %b = load i32, ptr addrspace(1) %p4
  store i32 %b, ptr addrspace(1) %q4
  ret void
}

; CHECK-LABEL: @separate_memories(
; CHECK: load <2 x i32>
; CHECK: store <2 x i32>
define void @separate_memories(ptr addrspace(1) %p, ptr addrspace(3) %q) {
  %p4 = getelementptr i8, ptr addrspace(1) %p, i64 4
  %q4 = getelementptr i8, ptr addrspace(3) %q, i32 4
  %a = load i32, ptr addrspace(1) %p
  store i32 %a, ptr addrspace(3) %q
  %b = load i32, ptr addrspace(1) %p4
  store i32 %b, ptr addrspace(3) %q4
  ret void
}

; CHECK-LABEL: @ordered_accesses(
; CHECK: load i32
; CHECK: load volatile
; CHECK: load i32
; CHECK: load atomic
; CHECK: load i32
define void @ordered_accesses(ptr addrspace(1) noalias %p, ptr addrspace(3) %q) {
  %p4 = getelementptr i8, ptr addrspace(1) %p, i64 4
  %p8 = getelementptr i8, ptr addrspace(1) %p, i64 8
  load i32, ptr addrspace(1) %p
  load volatile i32, ptr addrspace(3) %q
  load i32, ptr addrspace(1) %p4
  load atomic i32, ptr addrspace(3) %q acquire, align 4
  load i32, ptr addrspace(1) %p8
  ret void
}

; Only nuw says that i + 1 is i's neighbour after a zero extension.
; CHECK-LABEL: @index_may_wrap(
; CHECK: load i32
; CHECK: load i32
define void @index_may_wrap(ptr addrspace(1) %p, i32 %i) {
  %next = add nsw i32 %i, 1
  %wide.i = zext i32 %i to i64
  %wide.next = zext i32 %next to i64
  %a = getelementptr i32, ptr addrspace(1) %p, i64 %wide.i
  %b = getelementptr i32, ptr addrspace(1) %p, i64 %wide.next
  load i32, ptr addrspace(1) %a
  load i32, ptr addrspace(1) %b
  ret void
}

; A mark stays only if every merged load had it.
; CHECK-LABEL: @marks(
; CHECK: load <2 x i32>, {{.*}}, align 4, !amdgpu.noclobber !{}{{$}}
define void @marks(ptr addrspace(1) %p) {
  %p4 = getelementptr i8, ptr addrspace(1) %p, i64 4
  load i32, ptr addrspace(1) %p, !amdgpu.noclobber !{}, !invariant.load !{}
  load i32, ptr addrspace(1) %p4, !amdgpu.noclobber !{}
  ret void
}

; CHECK-LABEL: @misaligned(
; UNALIGNED: store <2 x i16> <i16 1, i16 2>
; ALIGNED-COUNT-2: store i16
define void @misaligned(ptr addrspace(1) %p) {
  %p2 = getelementptr i8, ptr addrspace(1) %p, i64 2
  store i16 2, ptr addrspace(1) %p2
  store i16 1, ptr addrspace(1) %p
  ret void
}

; CHECK-LABEL: @alloca_is_realigned(
; CHECK: alloca [4 x i8], align 4
; CHECK: store <2 x i16> <i16 1, i16 2>, {{.*}}, align 4
define void @alloca_is_realigned() {
  %p = alloca [2 x i16], align 1, addrspace(5)
  %p2 = getelementptr i8, ptr addrspace(5) %p, i32 2
  store i16 1, ptr addrspace(5) %p, align 1
  store i16 2, ptr addrspace(5) %p2, align 1
  ret void
}
