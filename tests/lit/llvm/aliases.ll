; RUN: wavekiln print %s -o %t.ll && FileCheck %s < %t.ll
; RUN: opt -passes=verify -disable-output %t.ll && wavekiln check %t.ll
; An alias becomes its target, even where it is used before its definition.

; CHECK: @early = global ptr getelementptr (i8, ptr @data, i64 4)
@early = global ptr @field
@data = global [2 x i32] zeroinitializer
@field = alias i32, getelementptr (i32, ptr @data, i64 1)
@outer = alias void (), ptr @inner
@inner = hidden alias void (), ptr @function

; CHECK-NOT: alias
; CHECK: call void @function()
define void @function() {
  call void @outer()
  ret void
}
