; Text whose bitcode has the records that compilers seldom write.
target datalayout = "e-p:64:64-p3:32:32-p5:32:32-i64:64-A5-G1"
$group = comdat any
%pair = type <{ i8, [2 x half] }>
@0 = private constant [3 x i8] c"ab\00"
@wide = global { i128, i65, x86_fp80, fp128 } { i128 -3, i65 18446744073709551617,
  x86_fp80 0xKC000A000000000000001, fp128 0xL00000000000000014000000000000000 }
@long = hidden global [17 x i16] [i16 -1, i16 1, i16 2, i16 3, i16 4, i16 5, i16 6, i16 7, i16 8,
  i16 9, i16 10, i16 11, i16 12, i16 13, i16 14, i16 15, i16 16], comdat($group), align 64
@packed = weak externally_initialized global %pair <{ i8 1, [2 x half] [half 1.0, half 2.0] }>
@address = global i64 sub (i64 ptrtoint (ptr getelementptr inbounds (i16, ptr @long, i64 3) to i64),
  i64 ptrtoint (ptr @other to i64))
@other = alias i8, ptr @0
@llvm.used = appending global [1 x ptr] [ptr @wide]
declare void @varies(i32, ...)
declare float @llvm.experimental.constrained.fadd.f32(float, float, metadata, metadata)
declare i32 @llvm.read_register.i32(metadata)
define amdgpu_kernel void @k(ptr %"a b", ptr addrspace(4) byref(%pair) align 8 %0,
    i64 range(i64 0, 9) %n, ptr initializes((0, 4), (8, 12)) %q) #0 !reqd_work_group_size !0 {
entry:
  %slot = alloca %pair, i32 2, align 16, addrspace(5)
  %x = cmpxchg weak volatile ptr %q, i64 -9223372036854775808, i64 %n syncscope("agent-one-as")
    acq_rel monotonic, !noalias.addrspace !1
  %y = atomicrmw fmaximum ptr %q, float 1.0 syncscope("wavefront") release
  %z = load atomic i32, ptr %q seq_cst, align 4, !nontemporal !{i32 1}
  fence syncscope("singlethread") acquire
  %in = insertvalue %pair poison, half 0xH7C00, 1, 1
  %exec = call i32 @llvm.read_register.i32(metadata !{!"exec_hi"})
  %sum = call float @llvm.experimental.constrained.fadd.f32(float %y, float %y,
    metadata !"round.tonearest", metadata !"fpexcept.strict")
  call void (i32, ...) @varies(i32 signext %exec, %pair %in)
  %asm = call i32 asm sideeffect "v_mov_b32 $0, $1", "=v,v"(i32 %z)
  switch i64 %n, label %late [i64 1, label %join i64 2, label %join]
early:
  %ratio = fdiv arcp nsz <2 x float> %splat, <float 1.0, float 2.0>, !fpmath !{float 2.5}
  %byte = trunc nuw i32 %asm to i8
  br label %join
late:
  %splat = shufflevector <2 x float> zeroinitializer, <2 x float> undef, <2 x i32> <i32 1, i32 0>
  br label %early
join:
  %phi = phi nnan <2 x float> [splat (float 3.0), %entry], [%ratio, %early], [splat (float 3.0), %entry]
  ret void
}
attributes #0 = { noinline "amdgpu-waves-per-eu"="2,4" "denormal-fp-math-f32"="preserve-sign" }
!0 = !{i32 8, i32 2, i32 1}
!1 = !{i32 5, i32 6}
