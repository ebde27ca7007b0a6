source_filename = "window_by_element.cpp"
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-n8:16:32:64-G1"
target triple = "spir64-unknown-unknown"

$_ZTSZ17window_by_elementRN4sycl3_V15queueEmPKfPKiS4_PfE15WindowByElement = comdat any

@__spirv_BuiltInGlobalInvocationId = external dso_local local_unnamed_addr addrspace(1) constant <3 x i64>, align 32 #0

; Function Attrs: convergent mustprogress norecurse nounwind
define weak_odr dso_local spir_kernel void @_ZTSZ17window_by_elementRN4sycl3_V15queueEmPKfPKiS4_PfE15WindowByElement(ptr addrspace(1) noundef align 4 "VCArgumentIOKind"="0" %0, ptr addrspace(1) noundef align 4 "VCArgumentIOKind"="0" %1, ptr addrspace(1) noundef align 4 "VCArgumentIOKind"="0" %2, ptr addrspace(1) noundef align 4 "VCArgumentIOKind"="0" %3) local_unnamed_addr #1 comdat !kernel_arg_accessor_ptr !15 !sycl_explicit_simd !14 !intel_reqd_sub_group_size !16 !sycl_used_aspects !17 !sycl_fixed_targets !14 !sycl_kernel_omit_args !15 {
  %5 = load i64, ptr addrspace(1) @__spirv_BuiltInGlobalInvocationId, align 32, !noalias !38
  %6 = shl nuw nsw i64 %5, 7
  %7 = getelementptr inbounds nuw float, ptr addrspace(1) %0, i64 %6, !intel-tbaa !47
  %8 = addrspacecast ptr addrspace(1) %7 to ptr addrspace(4)
  %9 = load <128 x float>, ptr addrspace(4) %8, align 4
  %10 = getelementptr inbounds i32, ptr addrspace(1) %1, i64 %5
  %11 = load i32, ptr addrspace(1) %10, align 4, !tbaa !53
  br label %12

12:                                               ; preds = %15, %4
  %.sroa.04.0 = phi nsz <32 x float> [ undef, %4 ], [ %.esimd1, %15 ]
  %13 = phi i32 [ 0, %4 ], [ %21, %15 ]
  %14 = icmp samesign ult i32 %13, 32
  br i1 %14, label %15, label %22

15:                                               ; preds = %12
  %16 = add nsw i32 %11, %13
  %17 = trunc i32 %16 to i16
  %18 = shl i16 %17, 2
  %.esimd = call <1 x float> @llvm.genx.rdregionf.v1f32.v128f32.i16(<128 x float> %9, i32 0, i32 1, i32 1, i16 %18, i32 0)
  %19 = trunc nuw nsw i32 %13 to i16
  %20 = shl nuw nsw i16 %19, 2
  %.esimd1 = call <32 x float> @llvm.genx.wrregionf.v32f32.v1f32.i16.v1i1(<32 x float> %.sroa.04.0, <1 x float> %.esimd, i32 0, i32 1, i32 1, i16 %20, i32 0, <1 x i1> splat (i1 true))
  %21 = add nuw nsw i32 %13, 1
  br label %12, !llvm.loop !85

22:                                               ; preds = %12
  %23 = addrspacecast ptr addrspace(1) %3 to ptr addrspace(4)
  %24 = shl nuw nsw i64 %5, 5
  %25 = getelementptr inbounds nuw float, ptr addrspace(1) %2, i64 %24, !intel-tbaa !47
  %26 = addrspacecast ptr addrspace(1) %25 to ptr addrspace(4)
  %27 = load <32 x float>, ptr addrspace(4) %23, align 4
  %28 = fmul reassoc nsz arcp contract afn <32 x float> %.sroa.04.0, %27
  store <32 x float> %28, ptr addrspace(4) %26, align 16
  ret void
}

; Function Attrs: nounwind willreturn memory(none)
; Unknown intrinsic
declare !genx_intrinsic_id !106 <1 x float> @llvm.genx.rdregionf.v1f32.v128f32.i16(<128 x float>, i32, i32, i32, i16, i32) #2

; Function Attrs: nounwind willreturn memory(none)
; Unknown intrinsic
declare !genx_intrinsic_id !107 <32 x float> @llvm.genx.wrregionf.v32f32.v1f32.i16.v1i1(<32 x float>, <1 x float>, i32, i32, i32, i16, i32, <1 x i1>) #2

attributes #0 = { "VCGlobalVariable" }
attributes #1 = { convergent mustprogress norecurse nounwind "CMGenxMain" "VCFunction" "VCNamedBarrierCount"="0" "VCSLMSize"="0" "approx-func-fp-math"="true" "denormal-fp-math"="preserve-sign,preserve-sign" "frame-pointer"="all" "no-signed-zeros-fp-math"="true" "no-trapping-math"="true" "oclrt"="1" "stack-protector-buffer-size"="8" "sycl-entry-point" "sycl-module-id"="window_by_element.cpp" "sycl-optlevel"="2" "uniform-work-group-size"="true" "unsafe-fp-math"="true" }
attributes #2 = { nounwind willreturn memory(none) "VCFunction" }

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
!47 = !{!48, !48, i64 0}
!48 = !{!"float", !49, i64 0}
!49 = !{!"omnipotent char", !50, i64 0}
!50 = !{!"Simple C++ TBAA"}
!53 = !{!54, !54, i64 0}
!54 = !{!"int", !49, i64 0}
!85 = distinct !{!85, !87, !88}
!87 = !{!"llvm.loop.mustprogress"}
!88 = !{!"llvm.loop.unroll.enable"}
!106 = !{i32 16061}
!107 = !{i32 16266}
