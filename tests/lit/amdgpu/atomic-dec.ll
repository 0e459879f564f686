; RUN: wavekiln compile %s --target gfx900 --emit asm | FileCheck %s --check-prefixes=CHECK,FOLDS,GFX9
; RUN: wavekiln compile %s --target tahiti --emit asm | FileCheck %s --check-prefixes=CHECK,GFX6,BUFFER
; RUN: wavekiln compile %s --target bonaire --features=-flat-for-global --emit asm \
; RUN:   | FileCheck %s --check-prefixes=CHECK,FOLDS,BUFFER

@counters = addrspace(3) global [64 x i32] poison

; CHECK-LABEL: returns_only_when_used:
; CHECK: ds_dec_u32 v{{[0-9]+}}, v{{[0-9]+}}
; CHECK: ds_inc_rtn_u64
define i64 @returns_only_when_used(ptr addrspace(3) %p) {
  %unused = call i32 @llvm.amdgcn.atomic.dec.i32.p3(ptr addrspace(3) %p, i32 9, i32 0, i32 0, i1 false)
  %used = atomicrmw uinc_wrap ptr addrspace(3) %p, i64 9 syncscope("agent") monotonic
  ret i64 %used
}

; The base may be negative, which gfx6 refuses before it adds the offset.
; CHECK-LABEL: offset_from_a_shifted_index:
; FOLDS: ds_dec_u32 {{.*}} offset:8
; GFX6: ds_dec_u32 v{{[0-9]+}}, v{{[0-9]+$}}
define void @offset_from_a_shifted_index(i32 %i) {
  %j = add i32 %i, 2
  %p = getelementptr i32, ptr addrspace(3) @counters, i32 %j
  %old = atomicrmw udec_wrap ptr addrspace(3) %p, i32 9 syncscope("agent") monotonic
  ret void
}

; CHECK-LABEL: global_offset:
; GFX9: global_atomic_dec_x2 {{.*}} offset:40{{$}}
; BUFFER: buffer_atomic_dec_x2 {{.*}} addr64 offset:40{{$}}
define void @global_offset(ptr addrspace(1) %base) {
  %p = getelementptr i64, ptr addrspace(1) %base, i64 5
  %old = atomicrmw udec_wrap ptr addrspace(1) %p, i64 9 syncscope("agent") monotonic
  ret void
}

; The system's memory may be across PCIe, which has no decrement.
; CHECK-LABEL: system_scope:
; CHECK: _atomic_cmpswap
define void @system_scope(ptr addrspace(1) %p) {
  %old = atomicrmw udec_wrap ptr addrspace(1) %p, i32 9 monotonic
  ret void
}
