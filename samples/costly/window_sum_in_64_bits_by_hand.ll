source_filename = "window_sum_in_64_bits_by_hand.cpp"
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-n8:16:32:64-G1"
target triple = "spir64-unknown-unknown"

$_ZTSZ21window_sum_in_64_bitsRN4sycl3_V15queueEmPKiPKttPiE17WindowSumIn64Bits = comdat any

@__spirv_BuiltInGlobalInvocationId = external dso_local local_unnamed_addr addrspace(1) constant <3 x i64>, align 32 #0

; Function Attrs: convergent mustprogress norecurse nounwind
define weak_odr dso_local spir_kernel void @_ZTSZ21window_sum_in_64_bitsRN4sycl3_V15queueEmPKiPKttPiE17WindowSumIn64Bits(ptr addrspace(1) noundef align 2 "VCArgumentIOKind"="0" %0, i16 noundef zeroext "VCArgumentIOKind"="0" %1, ptr addrspace(1) noundef align 4 "VCArgumentIOKind"="0" %2, ptr addrspace(1) noundef align 4 "VCArgumentIOKind"="0" %3) local_unnamed_addr #1 comdat !kernel_arg_accessor_ptr !15 !sycl_explicit_simd !14 !intel_reqd_sub_group_size !16 !sycl_used_aspects !17 !sycl_fixed_targets !14 !sycl_kernel_omit_args !15 {
  %5 = load i64, ptr addrspace(1) @__spirv_BuiltInGlobalInvocationId, align 32, !noalias !38
  %6 = getelementptr inbounds i16, ptr addrspace(1) %0, i64 %5
  %7 = load i16, ptr addrspace(1) %6, align 2, !tbaa !46
  %8 = zext i16 %7 to i32
  %9 = zext i16 %1 to i32
  %10 = sub nsw i32 %8, %9
  %11 = tail call i32 @llvm.smax.i32(i32 %10, i32 0)
  %12 = and i32 %11, 2147483584
  %13 = insertelement <64 x i32> poison, i32 %10, i64 0
  %14 = shufflevector <64 x i32> %13, <64 x i32> poison, <64 x i32> zeroinitializer
  %15 = insertelement <64 x i32> poison, i32 %8, i64 0
  %16 = shufflevector <64 x i32> %15, <64 x i32> poison, <64 x i32> zeroinitializer
  br label %17

17:                                               ; preds = %20, %4
  %.sroa.020.0 = phi <64 x i32> [ zeroinitializer, %4 ], [ %.esimd, %20 ]
  %18 = phi i32 [ %12, %4 ], [ %32, %20 ]
  %19 = icmp samesign ult i32 %18, %8
  br i1 %19, label %20, label %33

20:                                               ; preds = %17
  %21 = insertelement <64 x i32> poison, i32 %18, i64 0
  %22 = shufflevector <64 x i32> %21, <64 x i32> poison, <64 x i32> zeroinitializer
  %23 = or disjoint <64 x i32> %22, <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15, i32 16, i32 17, i32 18, i32 19, i32 20, i32 21, i32 22, i32 23, i32 24, i32 25, i32 26, i32 27, i32 28, i32 29, i32 30, i32 31, i32 32, i32 33, i32 34, i32 35, i32 36, i32 37, i32 38, i32 39, i32 40, i32 41, i32 42, i32 43, i32 44, i32 45, i32 46, i32 47, i32 48, i32 49, i32 50, i32 51, i32 52, i32 53, i32 54, i32 55, i32 56, i32 57, i32 58, i32 59, i32 60, i32 61, i32 62, i32 63>
  %24 = sext i32 %18 to i64
  %25 = getelementptr inbounds nuw i32, ptr addrspace(1) %2, i64 %24, !intel-tbaa !82
  %26 = addrspacecast ptr addrspace(1) %25 to ptr addrspace(4)
  %27 = load <64 x i32>, ptr addrspace(4) %26, align 4
  %28 = add <64 x i32> %.sroa.020.0, %27
  %29 = icmp sge <64 x i32> %23, %14
  %30 = icmp samesign ult <64 x i32> %23, %16
  %31 = and <64 x i1> %29, %30
  %.esimd = call <64 x i32> @llvm.genx.wrregioni.v64i32.v64i32.i16.v64i1(<64 x i32> %.sroa.020.0, <64 x i32> %28, i32 0, i32 64, i32 1, i16 0, i32 64, <64 x i1> %31)
  %32 = add nuw nsw i32 %18, 64
  br label %17, !llvm.loop !120

33:                                               ; preds = %17
  %.esimd1 = call <32 x i32> @llvm.genx.rdregioni.v32i32.v64i32.i16(<64 x i32> %.sroa.020.0, i32 0, i32 32, i32 1, i16 0, i32 0)
  %.esimd2 = call <32 x i32> @llvm.genx.rdregioni.v32i32.v64i32.i16(<64 x i32> %.sroa.020.0, i32 0, i32 32, i32 1, i16 128, i32 0)
  %34 = add <32 x i32> %.esimd1, %.esimd2
  %.esimd3 = call <16 x i32> @llvm.genx.rdregioni.v16i32.v32i32.i16(<32 x i32> %34, i32 0, i32 16, i32 1, i16 0, i32 0)
  %.esimd4 = call <16 x i32> @llvm.genx.rdregioni.v16i32.v32i32.i16(<32 x i32> %34, i32 0, i32 16, i32 1, i16 64, i32 0)
  %35 = add <16 x i32> %.esimd3, %.esimd4
  %.esimd5 = call <8 x i32> @llvm.genx.rdregioni.v8i32.v16i32.i16(<16 x i32> %35, i32 0, i32 8, i32 1, i16 0, i32 0)
  %.esimd6 = call <8 x i32> @llvm.genx.rdregioni.v8i32.v16i32.i16(<16 x i32> %35, i32 0, i32 8, i32 1, i16 32, i32 0)
  %36 = add <8 x i32> %.esimd5, %.esimd6
  %.esimd7 = call <4 x i32> @llvm.genx.rdregioni.v4i32.v8i32.i16(<8 x i32> %36, i32 0, i32 4, i32 1, i16 0, i32 0)
  %.esimd8 = call <4 x i32> @llvm.genx.rdregioni.v4i32.v8i32.i16(<8 x i32> %36, i32 0, i32 4, i32 1, i16 16, i32 0)
  %37 = add <4 x i32> %.esimd7, %.esimd8
  %.esimd9 = call <2 x i32> @llvm.genx.rdregioni.v2i32.v4i32.i16(<4 x i32> %37, i32 0, i32 2, i32 1, i16 0, i32 0)
  %.esimd10 = call <2 x i32> @llvm.genx.rdregioni.v2i32.v4i32.i16(<4 x i32> %37, i32 0, i32 2, i32 1, i16 8, i32 0)
  %38 = add <2 x i32> %.esimd9, %.esimd10
  %.esimd11 = call <1 x i32> @llvm.genx.rdregioni.v1i32.v2i32.i16(<2 x i32> %38, i32 0, i32 1, i32 1, i16 0, i32 0)
  %.esimd12 = call <1 x i32> @llvm.genx.rdregioni.v1i32.v2i32.i16(<2 x i32> %38, i32 0, i32 1, i32 1, i16 4, i32 0)
  %39 = add <1 x i32> %.esimd11, %.esimd12
  %40 = extractelement <1 x i32> %39, i64 0
  %41 = getelementptr inbounds i32, ptr addrspace(1) %3, i64 %5
  store i32 %40, ptr addrspace(1) %41, align 4, !tbaa !82
  ret void
}

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.smax.i32(i32, i32) #2

; Function Attrs: nounwind willreturn memory(none)
; Unknown intrinsic
declare !genx_intrinsic_id !281 <64 x i32> @llvm.genx.wrregioni.v64i32.v64i32.i16.v64i1(<64 x i32>, <64 x i32>, i32, i32, i32, i16, i32, <64 x i1>) #3

; Function Attrs: nounwind willreturn memory(none)
; Unknown intrinsic
declare !genx_intrinsic_id !282 <32 x i32> @llvm.genx.rdregioni.v32i32.v64i32.i16(<64 x i32>, i32, i32, i32, i16, i32) #3

; Function Attrs: nounwind willreturn memory(none)
; Unknown intrinsic
declare !genx_intrinsic_id !282 <16 x i32> @llvm.genx.rdregioni.v16i32.v32i32.i16(<32 x i32>, i32, i32, i32, i16, i32) #3

; Function Attrs: nounwind willreturn memory(none)
; Unknown intrinsic
declare !genx_intrinsic_id !282 <8 x i32> @llvm.genx.rdregioni.v8i32.v16i32.i16(<16 x i32>, i32, i32, i32, i16, i32) #3

; Function Attrs: nounwind willreturn memory(none)
; Unknown intrinsic
declare !genx_intrinsic_id !282 <4 x i32> @llvm.genx.rdregioni.v4i32.v8i32.i16(<8 x i32>, i32, i32, i32, i16, i32) #3

; Function Attrs: nounwind willreturn memory(none)
; Unknown intrinsic
declare !genx_intrinsic_id !282 <2 x i32> @llvm.genx.rdregioni.v2i32.v4i32.i16(<4 x i32>, i32, i32, i32, i16, i32) #3

; Function Attrs: nounwind willreturn memory(none)
; Unknown intrinsic
declare !genx_intrinsic_id !282 <1 x i32> @llvm.genx.rdregioni.v1i32.v2i32.i16(<2 x i32>, i32, i32, i32, i16, i32) #3

attributes #0 = { "VCGlobalVariable" }
attributes #1 = { convergent mustprogress norecurse nounwind "CMGenxMain" "VCFunction" "VCNamedBarrierCount"="0" "VCSLMSize"="0" "approx-func-fp-math"="true" "denormal-fp-math"="preserve-sign,preserve-sign" "frame-pointer"="all" "no-signed-zeros-fp-math"="true" "no-trapping-math"="true" "oclrt"="1" "stack-protector-buffer-size"="8" "sycl-entry-point" "sycl-module-id"="window_sum_in_64_bits_by_hand.cpp" "sycl-optlevel"="2" "uniform-work-group-size"="true" "unsafe-fp-math"="true" }
attributes #2 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #3 = { nounwind willreturn memory(none) "VCFunction" }

!llvm.module.flags = !{!4, !5, !6}
!opencl.spir.version = !{!7}
!spirv.Source = !{!8}
!llvm.ident = !{!9}
!sycl-esimd-split-status = !{!10}

!4 = !{i32 1, !"wchar_size", i32 4}
!5 = !{i32 1, !"sycl-device", i32 1}
!6 = !{i32 7, !"frame-pointer", i32 2}
!7 = !{i32 1, i32 2}
!8 = !{i32 0, i32 100000}
!9 = !{!"Intel(R) oneAPI DPC++/C++ Compiler 2025.3.2 (2025.3.2.20260112)"}
!10 = !{i8 1}
!14 = !{}
!15 = !{i1 false, i1 false, i1 false, i1 false}
!16 = !{i32 1}
!17 = !{!18}
!18 = !{!"ext_intel_esimd", i32 53}
!38 = !{!39, !41, !43}
!39 = distinct !{!39, !40, !"_ZN7__spirv29InitSizesSTGlobalInvocationIdILi1EN4sycl3_V12idILi1EEEE8initSizeEv: argument 0"}
!40 = distinct !{!40, !"_ZN7__spirv29InitSizesSTGlobalInvocationIdILi1EN4sycl3_V12idILi1EEEE8initSizeEv"}
!41 = distinct !{!41, !42, !"_ZN7__spirv22initGlobalInvocationIdILi1EN4sycl3_V12idILi1EEEEET0_v: argument 0"}
!42 = distinct !{!42, !"_ZN7__spirv22initGlobalInvocationIdILi1EN4sycl3_V12idILi1EEEEET0_v"}
!43 = distinct !{!43, !44, !"_ZNK4sycl3_V17nd_itemILi1EE13get_global_idEv: argument 0"}
!44 = distinct !{!44, !"_ZNK4sycl3_V17nd_itemILi1EE13get_global_idEv"}
!46 = !{!47, !47, i64 0}
!47 = !{!"short", !48, i64 0}
!48 = !{!"omnipotent char", !49, i64 0}
!49 = !{!"Simple C++ TBAA"}
!82 = !{!83, !83, i64 0}
!83 = !{!"int", !48, i64 0}
!120 = distinct !{!120, !122}
!122 = !{!"llvm.loop.mustprogress"}
!281 = !{i32 16267}
!282 = !{i32 16062}
