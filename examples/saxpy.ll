; y = a * x + y, in groups of 256 work-items.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @saxpy(float %a, ptr addrspace(1) %x, ptr addrspace(1) %y) !reqd_work_group_size !0 {
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %first = shl i32 %group, 8
  %i = add i32 %first, %item
  %from = getelementptr float, ptr addrspace(1) %x, i32 %i
  %to = getelementptr float, ptr addrspace(1) %y, i32 %i
  %xi = load float, ptr addrspace(1) %from
  %yi = load float, ptr addrspace(1) %to
  %sum = call float @llvm.fma.f32(float %a, float %xi, float %yi)
  store float %sum, ptr addrspace(1) %to
  ret void
}

!0 = !{i32 256, i32 1, i32 1}
