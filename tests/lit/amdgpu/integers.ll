; RUN: wavekiln compile %s --target fiji --emit asm | FileCheck %s --check-prefixes=CHECK,GFX8
; RUN: wavekiln compile %s --target gfx900 --emit asm | FileCheck %s --check-prefixes=CHECK,FUSED,GFX9
; RUN: wavekiln compile %s --target gfx1010 --emit asm | FileCheck %s --check-prefixes=CHECK,FUSED,GFX10

; CHECK-LABEL: reverse:
; CHECK-DAG: s_brev_b32
; CHECK-DAG: v_bfrev_b32
define amdgpu_ps float @reverse(i32 inreg %uniform, i32 %divergent) {
  %a = call i32 @llvm.bitreverse.i32(i32 %uniform)
  %b = call i32 @llvm.bitreverse.i32(i32 %divergent)
  %sum = xor i32 %a, %b
  %result = bitcast i32 %sum to float
  ret float %result
}

; Each half of 64-bit logic gets its cheapest form: here, none and an inline constant.
; CHECK-LABEL: split_logic:
; CHECK-NEXT: s_or_b32 s1, s1, 1
; CHECK-NEXT: .size
define amdgpu_cs i64 @split_logic(i64 inreg %x) {
  %result = or i64 %x, 4294967296
  ret i64 %result
}

; CHECK-LABEL: short_constants:
; CHECK-NEXT: s_movk_i32 s0, {{0xffef|-17}}
; CHECK-NEXT: s_mov_b32 s1, 0x8000
; CHECK-NEXT: s_mov_b32 s2, 64
define amdgpu_cs <3 x i32> @short_constants() {
  ret <3 x i32> <i32 -17, i32 32768, i32 64>
}

; CHECK-LABEL: three_operands:
; GFX8-NOT: {{or3|add3|lshl_add|and_or}}
; FUSED: v_or3_b32
; FUSED: v_add3_u32
; FUSED: v_lshl_add_u32
; FUSED: v_and_or_b32
define amdgpu_ps float @three_operands(i32 %a, i32 %b, i32 %c) {
  %or1 = or i32 %a, %b
  %or2 = or i32 %or1, %c
  %add1 = add i32 %or2, %a
  %add2 = add i32 %add1, %b
  %shifted = shl i32 %add2, 3
  %sum = add i32 %shifted, %c
  %masked = and i32 %sum, %a
  %merged = or i32 %masked, %b
  %result = bitcast i32 %merged to float
  ret float %result
}

; Only gfx10's constant bus carries two SGPRs.
; CHECK-LABEL: two_scalars:
; GFX9-NOT: v_or3_b32
; GFX10: v_or3_b32
define amdgpu_ps float @two_scalars(i32 inreg %a, i32 inreg %b, i32 %c) {
  %or1 = or i32 %a, %c
  %or2 = or i32 %or1, %b
  %result = bitcast i32 %or2 to float
  ret float %result
}
