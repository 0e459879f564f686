; RUN: wavekiln compile %s --target gfx1100 --emit asm | FileCheck %s

; CHECK-LABEL: uniform_loop:
; CHECK-NOT: exec
; CHECK: s_cbranch_scc
; CHECK-NOT: exec
; CHECK: s_endpgm
define amdgpu_kernel void @uniform_loop(ptr addrspace(1) %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  store volatile i32 %i, ptr addrspace(1) %p
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; One saved mask serves both arms and the join.
; CHECK-LABEL: divergent_if_else:
; CHECK: s_and_saveexec_b32 [[SAVED:s[0-9]+]]
; CHECK: s_and_not1_b32 exec_lo, [[SAVED]]
; CHECK: s_mov_b32 exec_lo, [[SAVED]]
define void @divergent_if_else(ptr addrspace(1) %p, i32 %x) {
  %small = icmp ult i32 %x, 7
  br i1 %small, label %then, label %else
then:
  store volatile i32 1, ptr addrspace(1) %p
  br label %join
else:
  store volatile i16 2, ptr addrspace(1) %p
  br label %join
join:
  ret void
}

; The scalar cache would not see the store.
; CHECK-LABEL: scalar_loads:
; CHECK: s_load_b32 {{.*}}, 0x40
; CHECK: global_store_b32
; CHECK: global_load_b32
define amdgpu_kernel void @scalar_loads(ptr addrspace(1) %p, ptr addrspace(1) %q) {
  %far = getelementptr i8, ptr addrspace(1) %p, i64 64
  %before = load i32, ptr addrspace(1) %far
  store i32 %before, ptr addrspace(1) %q
  %after = load i32, ptr addrspace(1) %p
  store i32 %after, ptr addrspace(1) %far
  ret void
}
