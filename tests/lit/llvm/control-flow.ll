; RUN: wavekiln print %s -o %t.ll && FileCheck %s < %t.ll
; RUN: opt -passes=verify -disable-output %t.ll && wavekiln check %t.ll
; Blocks keep their order, names may be used before they are defined, and numbers may skip.

; CHECK-LABEL: @repeated_edges(
; CHECK:      switch i8 %0, label %[[JOIN:.*]] [
; CHECK-NEXT:   i8 1, label %[[JOIN]]
; CHECK-NEXT:   i8 -2, label %[[LOOP:.*]]
; CHECK:      [[LOOP]]:
; CHECK-NEXT:   phi i8 [ 0, %1 ], [ [[NEXT:%.*]], %[[LOOP]] ]
; CHECK-NEXT:   [[NEXT]] = add nuw i8
; CHECK:      [[JOIN]]:
; CHECK-NEXT:   phi i8 [ %0, %1 ], [ %0, %1 ], [ [[NEXT]], %[[LOOP]] ]
define i8 @repeated_edges(i8 %x) {
  switch i8 %x, label %"the end" [ i8 1, label %"the end"  i8 254, label %40 ]
40:
  %4000000 = phi i8 [ 0, %0 ], [ %next-value, %40 ]
  %next-value = add nuw i8 %4000000, 1  /* A comment of the other kind. */
  br i1 undef, label %40, label %"the end"
"the end":
  %r = phi i8 [ %x, %0 ], [ %next-value, %40 ], [ %x, %0 ]
  ret i8 %r
}

; Where nothing runs, a value may use itself.
; CHECK-LABEL: @unreachable_cycle(
; CHECK: [[SELF:%.*]] = add i32 [[SELF]], 1
define void @unreachable_cycle() {
  ret void
dead:
  %self = add i32 %self, 1
  br label %dead
}
