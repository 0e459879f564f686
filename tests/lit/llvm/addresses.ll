; RUN: wavekiln print %s -o %t.ll && FileCheck %s < %t.ll
; RUN: opt -passes=verify -disable-output %t.ll && wavekiln check %t.ll
; A getelementptr becomes byte offsets and scaled indices, in its own order.

%pair = type { i8, %inner }
%inner = type { i16, [4 x i64] }

; CHECK-LABEL: @constant_indices_become_one_offset(
; CHECK-NEXT: getelementptr inbounds i8, ptr %0, i64 80
define ptr @constant_indices_become_one_offset(ptr %p) {
  %q = getelementptr inbounds %pair, ptr %p, i32 1, i32 1, i32 1, i16 2
  ret ptr %q
}

; The address before the variable index is in bounds; with the order swapped it need not be.
; CHECK-LABEL: @keeps_the_order(
; CHECK-NEXT: [[FIELD:%.*]] = getelementptr nusw nuw i8, ptr addrspace(3) %0, i32 16
; CHECK-NEXT: getelementptr nusw nuw [8 x i8], ptr addrspace(3) [[FIELD]], i16 %1
define ptr addrspace(3) @keeps_the_order(ptr addrspace(3) %p, i16 %i) {
  %q = getelementptr nusw nuw %pair, ptr addrspace(3) %p, i64 0, i32 1, i32 1, i16 %i
  ret ptr addrspace(3) %q
}

; CHECK-LABEL: @offset_wraps_at_the_index_width(
; CHECK-NEXT: ret ptr addrspace(3) %0
define ptr addrspace(3) @offset_wraps_at_the_index_width(ptr addrspace(3) %p) {
  %q = getelementptr i32, ptr addrspace(3) %p, i64 1073741824
  ret ptr addrspace(3) %q
}

; CHECK-LABEL: @scalar_base_is_spread_over_a_vector_index(
; CHECK: [[BASES:%.*]] = insertelement <2 x ptr> {{.*}}, ptr %0, i32 1
; CHECK-NEXT: getelementptr [4 x i8], <2 x ptr> [[BASES]], <2 x i32> %1
define <2 x ptr> @scalar_base_is_spread_over_a_vector_index(ptr %p, <2 x i32> %i) {
  %q = getelementptr float, ptr %p, <2 x i32> %i
  ret <2 x ptr> %q
}

; CHECK-LABEL: @packed_and_padded_sizes(
; CHECK-NEXT: getelementptr i8, ptr %0, i64 18
define ptr @packed_and_padded_sizes(ptr %p) {
  %q = getelementptr <{ i8, <3 x float>, i8 }>, ptr %p, i64 1
  ret ptr %q
}
