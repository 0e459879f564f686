; RUN: wavekiln print %s -o %t.ll && FileCheck %s < %t.ll
; RUN: opt -passes=verify -disable-output %t.ll && wavekiln check %t.ll
; Intrinsics that are not operations of their own become plain ones, or vanish.

declare void @llvm.amdgcn.never.called(metadata, token)

; CHECK-LABEL: @hints(
; CHECK-NEXT: ret i32 %0
define i32 @hints(i32 %x, ptr %p) {
  %token = call token @llvm.experimental.convergence.entry()
  call void @llvm.lifetime.start.p0i8(i64 4, i8* %p)
  call void @llvm.assume(i1 true) [ "align"(ptr %p, i64 16) ]
  call void @llvm.dbg.value(metadata i32 %x, metadata !0, metadata !DIExpression(DW_OP_deref))
    #dbg_value(i32 %x, !0, !DIExpression(), !0)
  call void @llvm.amdgcn.iglp.opt(i32 0)
  %y = call i32 @llvm.expect.i32(i32 %x, i32 1)
  ret i32 %y
}

; CHECK-LABEL: @old_atomics(
; CHECK-NEXT: atomicrmw udec_wrap ptr addrspace(3) %0, i32 9 syncscope("agent") seq_cst, align 4{{$}}
; CHECK-NEXT: atomicrmw volatile uinc_wrap ptr %1, i64 9 syncscope("agent") monotonic, align 8, !amdgpu.no.fine.grained.memory !{}, !noalias.addrspace
; CHECK-NEXT: atomicrmw fmin ptr addrspace(3) %0, float
define void @old_atomics(i32 addrspace(3)* %p, i64* %q) {
  call i32 @llvm.amdgcn.atomic.dec.i32.p3i32(i32 addrspace(3)* %p, i32 9, i32 0, i32 0, i1 false)
  call i64 @llvm.amdgcn.atomic.inc.i64.p0i64(i64* %q, i64 9, i32 2, i32 0, i1 true)
  call float @llvm.amdgcn.ds.fmin(float addrspace(3)* %p, float 1.0, i32 0, i32 0, i1 false)
  ret void
}

; CHECK-LABEL: @ballots(
; CHECK-NEXT: [[LESS:%.*]] = icmp slt i32 %0, 5
; CHECK-NEXT: call i64 @llvm.amdgcn.ballot.i64(i1 [[LESS]])
; CHECK-NEXT: call i32 @llvm.amdgcn.ballot.i32(i1 true)
; CHECK-NEXT: [[ALL:%.*]] = call i64 @llvm.amdgcn.ballot.i64(i1 true)
; CHECK-NEXT: [[HIGH:%.*]] = lshr i64 [[ALL]], 32
; CHECK-NEXT: trunc i64 [[HIGH]] to i32
define void @ballots(i32 %x) {
  call i64 @llvm.amdgcn.icmp.i32(i32 %x, i32 5, i32 40)
  call i32 @llvm.read_register.i32(metadata !1)
  call i32 @llvm.read_register.i32(metadata !{!"exec_hi"})
  ret void
}

; CHECK-LABEL: @old_names(
; CHECK-NEXT: @llvm.ldexp.f32.i32(float %0, i32 %1)
; CHECK-NEXT: @llvm.amdgcn.class.f32(float %0, i32 %1)
; CHECK-NEXT: @llvm.is.fpclass.f32(float %0, i32 3)
; CHECK-NEXT: @llvm.amdgcn.update.dpp.i32(i32 undef, i32 %1, i32 273, i32 15, i32 15, i1 true)
; CHECK-NEXT: @llvm.ctlz.i32(i32 %1, i1 true)
; CHECK-NEXT: @llvm.memcpy.p0.p0.i32(ptr align 8 null, ptr align 1 null, i32 %1, i1 true)
define void @old_names(float %x, i32 %n) {
  call float @llvm.amdgcn.ldexp.f32(float %x, i32 %n)
  call i1 @llvm.amdgcn.class.f32(float %x, i32 %n)
  call i1 @llvm.amdgcn.class.f32(float %x, i32 3)
  call i32 @llvm.amdgcn.mov.dpp.i32(i32 %n, i32 273, i32 15, i32 15, i1 true)
  call i32 @llvm.ctlz.i32(i32 %n, i1 true)
  call void @llvm.memcpy.inline.p0i8.p0i8.i32(i8* align 8 null, i8* null, i32 %n, i1 true)
  ret void
}

; CHECK-LABEL: @constrained(
; CHECK-NEXT: fmul float %0, 3.000000e+00{{$}}
define void @constrained(float %x) strictfp {
  call float @llvm.experimental.constrained.fmul.f32(float %x, float 3.0, metadata !"round.tonearest", metadata !"fpexcept.strict")
  ret void
}

; CHECK-LABEL: @exchange(
; CHECK-NEXT: [[PAIR:%.*]] = cmpxchg ptr %0, i32 1, i32 2 acq_rel monotonic, align 4
; CHECK-NEXT: [[OLD:%.*]] = extractvalue { i32, i1 } [[PAIR]], 0
; CHECK-NEXT: [[SAME:%.*]] = icmp eq i32 [[OLD]], 1
; CHECK: ret i1 [[SAME]]
define i1 @exchange(ptr %p) {
  %pair = cmpxchg weak ptr %p, i32 1, i32 2 acq_rel monotonic
  %done = extractvalue { i32, i1 } %pair, 1
  ret i1 %done
}

!0 = distinct !DILocalVariable(name: "a)", scope: !0)
!1 = !{!"exec_lo"}
