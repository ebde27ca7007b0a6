; RUN: genxpy run-pass %s --plugin genxpy_vc -p vc-translate-intrinsics | FileCheck %s

target datalayout = "e-p:64:64-i64:64-n8:16:32:64"

; CHECK: %in = call <4 x i32> @llvm.vc.internal.lsc.load.ugm.v4i32.v1i1.v2i8.v1i64(<1 x i1> <i1 true>, i8 3, i8 3, i8 4, <2 x i8> <i8 1, i8 2>, i64 0, <1 x i64> %at, i16 1, i32 16, <4 x i32> undef)
; CHECK: %least = trunc <4 x i32>
; CHECK: @llvm.vc.internal.lsc.store.ugm.v1i1.v3i8.v1i64.v4i32({{.*}}, <3 x i8> <i8 1, i8 2, i8 1>,
; CHECK: @llvm.vc.internal.lsc.atomic.ugm.v1i32.v1i1.v2i8.v1i64(<1 x i1> <i1 true>, i8 12, i8 3, i8 3,
define dllexport void @k(i64 %out, i32 %n, i1 %flag) {
  %at = bitcast i64 %out to <1 x i64>
  %in = call <4 x i32> @llvm.genx.lsc.load.stateless.v4i32.v1i1.v1i64(<1 x i1> <i1 true>, i8 0, i8 1, i8 2, i16 1, i32 16, i8 3, i8 4, i8 2, i8 0, <1 x i64> %at, i32 0)
  %bound = insertelement <4 x i32> <i32 0, i32 9, i32 -70000, i32 6>, i32 %n, i32 0
  %least = call <4 x i16> @llvm.genx.smin.v4i16.v4i32(<4 x i32> %in, <4 x i32> %bound)
  %most = call <4 x i32> @llvm.genx.umax.v4i32.v4i16(<4 x i16> %least, <4 x i16> <i16 3, i16 3, i16 3, i16 3>)
  %real = sitofp <4 x i32> %most to <4 x float>
  %short = call <4 x half> @llvm.genx.bf.cvt.v4f16.v4f32(<4 x float> %real)
  %back = call <4 x float> @llvm.genx.bf.cvt.v4f32.v4f16(<4 x half> %short)
  %bits = bitcast <4 x float> %back to <4 x i32>
  call void @llvm.genx.lsc.store.stateless.v1i1.v1i64.v4i32(<1 x i1> <i1 true>, i8 4, i8 1, i8 18, i16 1, i32 0, i8 3, i8 4, i8 2, i8 0, <1 x i64> %at, <4 x i32> %bits, i32 0)
  %amount = bitcast i32 %n to <1 x i32>
  %old = call <1 x i32> @llvm.genx.lsc.xatomic.stateless.v1i32.v1i1.v1i64(<1 x i1> <i1 true>, i8 12, i8 0, i8 0, i16 1, i32 60, i8 3, i8 1, i8 1, i8 0, <1 x i64> %at, <1 x i32> %amount, <1 x i32> undef, i32 0, <1 x i32> undef)
  ret void
}

declare <4 x i32> @llvm.genx.lsc.load.stateless.v4i32.v1i1.v1i64(<1 x i1>, i8, i8, i8, i16, i32, i8, i8, i8, i8, <1 x i64>, i32)
declare void @llvm.genx.lsc.store.stateless.v1i1.v1i64.v4i32(<1 x i1>, i8, i8, i8, i16, i32, i8, i8, i8, i8, <1 x i64>, <4 x i32>, i32)
declare <1 x i32> @llvm.genx.lsc.xatomic.stateless.v1i32.v1i1.v1i64(<1 x i1>, i8, i8, i8, i16, i32, i8, i8, i8, i8, <1 x i64>, <1 x i32>, <1 x i32>, i32, <1 x i32>)
declare <4 x i16> @llvm.genx.smin.v4i16.v4i32(<4 x i32>, <4 x i32>)
declare <4 x i32> @llvm.genx.umax.v4i32.v4i16(<4 x i16>, <4 x i16>)
declare <4 x half> @llvm.genx.bf.cvt.v4f16.v4f32(<4 x float>)
declare <4 x float> @llvm.genx.bf.cvt.v4f32.v4f16(<4 x half>)
