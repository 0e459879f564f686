; RUN: wavekiln compile %s --target gfx1100 --verify --emit asm -o - | FileCheck %s --check-prefix=HALT
; RUN: wavekiln compile %s --target gfx803 --verify --emit asm -o - | FileCheck %s --check-prefix=QUEUE
; RUN: wavekiln compile %s --target gfx1201 --verify --emit asm -o - | FileCheck %s --check-prefix=PLAIN

; gfx11.0 may ignore the trap, so the wave tells the host itself.
; HALT:      s_trap 2
; HALT-NEXT: s_sendmsg_rtn_b32
; HALT:      m0
; HALT:      s_sendmsg
; HALT:      s_sethalt 5

; Up to gfx8 the handler takes the queue in s[0:1], also from a callee.
; QUEUE: s_mov_b{{32 s0|64 s\[0:1\]}}
; QUEUE: s_trap 2
; QUEUE: .amdhsa_user_sgpr_queue_ptr 1

; PLAIN:     s_trap 2
; PLAIN-NOT: s_sethalt
define internal void @stop() noinline {
  call void @llvm.trap()
  ret void
}

define amdgpu_kernel void @k() {
  call void @stop()
  ret void
}
