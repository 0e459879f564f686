; RUN: wavekiln print %s -o %t.ll && FileCheck %s < %t.ll
; RUN: opt -passes=verify -disable-output %t.ll && wavekiln check %t.ll
; The attributes and metadata that change code are kept, from groups that come later too.

$kernel = comdat any

@kept = internal addrspace(1) global i8 0
; CHECK: @llvm.compiler.used = {{.*}} [ptr addrspacecast (ptr addrspace(1) @kept to ptr)]
@llvm.used = appending global [1 x ptr] [ptr addrspacecast (ptr addrspace(1) @kept to ptr)], section "llvm.metadata"

; CHECK:      define weak protected amdgpu_kernel void @kernel(
; CHECK-SAME: ptr addrspace(1) noalias readonly align 16 %in, ptr addrspace(4) byref([3 x i32]) %0, i8 signext %"a b")
; CHECK-SAME: noinline "amdgpu-flat-work-group-size"="1,128" "amdgpu-waves-per-eu"="2,4"
; CHECK-SAME: "denormal-fp-math-f32"="preserve-sign,preserve-sign" "target-cpu"="gfx90a"
; CHECK-SAME: "uniform-work-group-size"="true" comdat($kernel) align 256 !reqd_work_group_size !{i32 8, i32 4, i32 2}
; CHECK-NEXT: load float, {{.*}}, !nontemporal !{i32 1}, !invariant.load !{}, !amdgpu.noclobber !{}{{$}}
; CHECK-NEXT: fdiv nsz arcp float {{.*}}, !fpmath !{float 2.500000e+00}
; CHECK-NEXT: call reassoc nnan ninf nsz arcp contract afn float @llvm.sqrt.f32({{.*}}), !fpmath !{float 3.000000e+00}
; CHECK-NEXT: atomicrmw volatile fadd {{.*}} syncscope("agent-one-as") acq_rel, align 4, !amdgpu.no.remote.memory !{}, !noalias.addrspace
; CHECK-NEXT: store atomic i64 0, ptr null syncscope("one-as") release, align 8
; CHECK-NEXT: ret void
define weak_odr dso_local protected amdgpu_kernel void @kernel(
    ptr addrspace(1) noalias noundef readonly align 16 captures(none) dereferenceable(64) %in,
    ptr addrspace(4) byref([3 x i32]) "custom"="x", i8 signext range(i8 0, 9) %"a b")
    local_unnamed_addr #0 #7 "target-cpu"="gfx90a" section ".text" comdat align 256
    !reqd_work_group_size !1 !other !{} {
  %x = load float, ptr addrspace(1) %in, !tbaa !0, !amdgpu.noclobber !0, !invariant.load !0, !nontemporal !{i32 1}
  %y = fdiv arcp nsz float %x, 3.0, !fpmath !2
  %z = tail call fast noundef nofpclass(nan inf) float @llvm.sqrt.f32(float noundef %y) #0, !fpmath !{float 3.0}
  %old = atomicrmw volatile fadd ptr null, float %z syncscope("agent-one-as") acq_rel, !noalias.addrspace !3, !amdgpu.no.remote.memory !0
  store atomic i64 0, ptr null syncscope("one-as") release, align 8
  ret void
}

attributes #0 = { noinline memory(argmem: read) alignstack=4 "amdgpu-flat-work-group-size"="64,128" "no-nans-fp-math"="true" }
attributes #7 = { "amdgpu-waves-per-eu"="2,4" "denormal-fp-math-f32"="preserve-sign,preserve-sign" "uniform-work-group-size"="true" }

; CHECK: !"amdhsa_code_object_version", i32 500}
!llvm.module.flags = !{!4}
!0 = !{}
!1 = !{i32 8, i32 4, i32 2}
!2 = !{float 2.500000e+00}
!3 = !{i32 5, i32 6}
!4 = !{i32 1, !"amdhsa_code_object_version", i32 500}
