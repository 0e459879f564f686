; c = a * b for square float matrices whose side, n, is a multiple of 16.
;
; Each work-item computes one element. Its group of 16 x 16 first copies a tile of each matrix to
; local memory, so that global memory is read once for each tile and not once for each product.

target triple = "amdgcn-amd-amdhsa"

@a_tile = internal addrspace(3) global [16 x [16 x float]] poison
@b_tile = internal addrspace(3) global [16 x [16 x float]] poison

define amdgpu_kernel void @matmul(ptr addrspace(1) noalias readonly %a,
                                  ptr addrspace(1) noalias readonly %b,
                                  ptr addrspace(1) noalias %c, i32 %n) !reqd_work_group_size !0 {
entry:
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %y = call i32 @llvm.amdgcn.workitem.id.y()
  %group.x = call i32 @llvm.amdgcn.workgroup.id.x()
  %group.y = call i32 @llvm.amdgcn.workgroup.id.y()
  %left = shl i32 %group.x, 4
  %top = shl i32 %group.y, 4
  %column = add i32 %left, %x
  %row = add i32 %top, %y
  %row.start = mul i32 %row, %n
  %a.slot = getelementptr [16 x float], ptr addrspace(3) @a_tile, i32 %y, i32 %x
  %b.slot = getelementptr [16 x float], ptr addrspace(3) @b_tile, i32 %y, i32 %x
  br label %copy_tiles

copy_tiles:
  %tile = phi i32 [ 0, %entry ], [ %tile.next, %tile_done ]
  %total = phi float [ 0.0, %entry ], [ %sum.next, %tile_done ]
  %a.column = add i32 %tile, %x
  %a.index = add i32 %row.start, %a.column
  %a.address = getelementptr float, ptr addrspace(1) %a, i32 %a.index
  %a.value = load float, ptr addrspace(1) %a.address
  %b.row = add i32 %tile, %y
  %b.row.start = mul i32 %b.row, %n
  %b.index = add i32 %b.row.start, %column
  %b.address = getelementptr float, ptr addrspace(1) %b, i32 %b.index
  %b.value = load float, ptr addrspace(1) %b.address
  store float %a.value, ptr addrspace(3) %a.slot
  store float %b.value, ptr addrspace(3) %b.slot
  call void @synchronize()
  br label %multiply

multiply:
  %k = phi i32 [ 0, %copy_tiles ], [ %k.next, %multiply ]
  %sum = phi float [ %total, %copy_tiles ], [ %sum.next, %multiply ]
  %p.address = getelementptr [16 x float], ptr addrspace(3) @a_tile, i32 %y, i32 %k
  %q.address = getelementptr [16 x float], ptr addrspace(3) @b_tile, i32 %k, i32 %x
  %p = load float, ptr addrspace(3) %p.address
  %q = load float, ptr addrspace(3) %q.address
  %sum.next = call float @llvm.fma.f32(float %p, float %q, float %sum)
  %k.next = add i32 %k, 1
  %more.products = icmp ult i32 %k.next, 16
  br i1 %more.products, label %multiply, label %tile_done

tile_done:
  call void @synchronize()
  %tile.next = add i32 %tile, 16
  %more.tiles = icmp ult i32 %tile.next, %n
  br i1 %more.tiles, label %copy_tiles, label %exit

exit:
  %c.index = add i32 %row.start, %column
  %c.address = getelementptr float, ptr addrspace(1) %c, i32 %c.index
  store float %sum.next, ptr addrspace(1) %c.address
  ret void
}

; Waits for the whole group, and makes each work-item's stores visible to the others.
define internal void @synchronize() alwaysinline convergent {
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  ret void
}

!0 = !{i32 16, i32 16, i32 1}
