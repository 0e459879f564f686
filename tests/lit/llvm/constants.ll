; RUN: wavekiln print %s -o %t.ll && FileCheck %s < %t.ll
; RUN: opt -passes=verify -disable-output %t.ll && wavekiln check %t.ll
; Every kind of constant keeps its value.

; CHECK: @integers = global { i1, i8, i64, i32 } { i1 true, i8 -1, i64 -9223372036854775808, i32 255 }
@integers = global { i1, i8, i64, i32 } { i1 true, i8 255, i64 -9223372036854775808, i32 u0xFF }
; CHECK: @wide = global <2 x i129> <i129 -2, i129 36893488147419103232>
@wide = global <2 x i129> <i129 -2, i129 36893488147419103232>
; CHECK: @small = global <{ half, half, bfloat }> <{ half 0xH3E00, half 0xH7C01, bfloat 0xRC000 }>
@small = global <{ half, half, bfloat }> <{ half 1.5, half 0xH7C01, bfloat -2.0 }>
; A signalling NaN stays one.
; CHECK: @floats = global [3 x float] [float 0x3FB99999A0000000, float 0x7FF4000000000000, float -0.000000e+00]
@floats = global [3 x float] [float 0x3FB99999A0000000, float 0x7FF4000000000000, float -0.0]
; CHECK: @host = global { fp128, x86_fp80 } { fp128 0xL00000000000000013FFF000000000000, x86_fp80 0xK3FFF8000000000000001 }
@host = global { fp128, x86_fp80 } { fp128 0xL00000000000000013FFF000000000000, x86_fp80 0xK3FFF8000000000000001 }
; CHECK: @"a text" = internal constant [6 x i8] c"a\22\5C;\0A\00"
@"a text" = private unnamed_addr constant [6 x i8] c"a\22\\;\0a\00", section ".rodata"
; CHECK: @splat = global <3 x i16> <i16 7, i16 7, i16 7>
@splat = global <3 x i16> splat (i16 7)
; A long array is kept as bytes, padding included, unless it holds more than numbers.
; CHECK: @long = global [17 x i24] [i24 -1, i24 1, {{.*}}, i24 15, i24 16]
@long = global [17 x i24] [i24 -1, i24 1, i24 2, i24 3, i24 4, i24 5, i24 6, i24 7, i24 8, i24 9, i24 10, i24 11, i24 12, i24 13, i24 14, i24 15, i24 16]
; CHECK: @gap = global [17 x i8] [i8 0, {{.*}}, i8 15, i8 undef]
@gap = global [17 x i8] [i8 0, i8 1, i8 2, i8 3, i8 4, i8 5, i8 6, i8 7, i8 8, i8 9, i8 10, i8 11, i8 12, i8 13, i8 14, i8 15, i8 poison]
; CHECK: @distance = global i64 sub (i64 ptrtoint (ptr @__unnamed_0 to i64), i64 1)
@distance = global i64 sub (i64 ptrtoint (ptr @0 to i64), i64 1)
@0 = external global [0 x i8]
