; A scalar load drops the two low bits of each part of its address, so an odd part is added first.
; RUN: wavekiln compile %s --target gfx90a --emit asm -o - | FileCheck %s
; RUN: wavekiln compile %s --target gfx1201 --emit asm -o - | FileCheck %s

; CHECK-COUNT-2: s_load_{{dword|b32}} s{{[0-9]+}}, s[{{[0-9:]+}}], 0x0{{$}}
define amdgpu_kernel void @k(ptr addrspace(4) %p, ptr addrspace(1) %out, i32 %bytes) {
  %fixed = getelementptr i8, ptr addrspace(4) %p, i64 2
  %x = load i32, ptr addrspace(4) %fixed, align 4
  %wide = zext i32 %bytes to i64
  %moved = getelementptr i8, ptr addrspace(4) %p, i64 %wide
  %y = load i32, ptr addrspace(4) %moved, align 4
  %sum = add i32 %x, %y
  store i32 %sum, ptr addrspace(1) %out
  ret void
}
