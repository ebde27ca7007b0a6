source_filename = "vnni_pack_by_fours_by_hand.cpp"
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-n8:16:32:64-G1"
target triple = "spir64-unknown-unknown"

%"class.sycl::_V1::detail::half_impl::half" = type { half }

$_ZTSZ18vnni_pack_by_foursRN4sycl3_V15queueEmPKNS0_6detail9half_impl4halfEPS5_E15VnniPackByFours = comdat any

@__spirv_BuiltInGlobalInvocationId = external dso_local local_unnamed_addr addrspace(1) constant <3 x i64>, align 32 #0

; Function Attrs: convergent mustprogress norecurse nounwind
define weak_odr dso_local spir_kernel void @_ZTSZ18vnni_pack_by_foursRN4sycl3_V15queueEmPKNS0_6detail9half_impl4halfEPS5_E15VnniPackByFours(ptr addrspace(1) noundef align 2 "VCArgumentIOKind"="0" %0, ptr addrspace(1) noundef align 2 "VCArgumentIOKind"="0" %1) local_unnamed_addr #1 comdat !kernel_arg_accessor_ptr !15 !sycl_explicit_simd !14 !intel_reqd_sub_group_size !16 !sycl_used_aspects !17 !sycl_fixed_targets !14 !sycl_kernel_omit_args !15 {
  %3 = load i64, ptr addrspace(1) @__spirv_BuiltInGlobalInvocationId, align 32, !noalias !39
  %4 = shl nuw nsw i64 %3, 8
  %5 = getelementptr inbounds nuw %"class.sycl::_V1::detail::half_impl::half", ptr addrspace(1) %0, i64 %4, !intel-tbaa !48
  %6 = addrspacecast ptr addrspace(1) %5 to ptr addrspace(4)
  %7 = load <128 x i32>, ptr addrspace(4) %6, align 4
  br label %8

8:                                                ; preds = %12, %2
  %9 = phi <128 x i32> [ undef, %2 ], [ %.esimd1, %12 ]
  %10 = phi i32 [ 0, %2 ], [ %16, %12 ]
  %11 = icmp samesign ult i32 %10, 8
  br i1 %11, label %12, label %17

12:                                               ; preds = %8
  %13 = trunc nuw nsw i32 %10 to i16
  %14 = shl nuw nsw i16 %13, 2
  %.esimd = call <16 x i32> @llvm.genx.rdregioni.v16i32.v128i32.i16(<128 x i32> %7, i32 0, i32 16, i32 8, i16 %14, i32 0)
  %15 = shl nuw nsw i16 %13, 6
  %.esimd1 = call <128 x i32> @llvm.genx.wrregioni.v128i32.v16i32.i16.v16i1(<128 x i32> %9, <16 x i32> %.esimd, i32 0, i32 16, i32 1, i16 %15, i32 0, <16 x i1> splat (i1 true))
  %16 = add nuw nsw i32 %10, 1
  br label %8, !llvm.loop !79

17:                                               ; preds = %8
  %18 = getelementptr inbounds nuw %"class.sycl::_V1::detail::half_impl::half", ptr addrspace(1) %1, i64 %4, !intel-tbaa !48
  %19 = addrspacecast ptr addrspace(1) %18 to ptr addrspace(4)
  store <128 x i32> %9, ptr addrspace(4) %19, align 16
  ret void
}

; Function Attrs: nounwind willreturn memory(none)
; Unknown intrinsic
declare !genx_intrinsic_id !86 <16 x i32> @llvm.genx.rdregioni.v16i32.v128i32.i16(<128 x i32>, i32, i32, i32, i16, i32) #2

; Function Attrs: nounwind willreturn memory(none)
; Unknown intrinsic
declare !genx_intrinsic_id !87 <128 x i32> @llvm.genx.wrregioni.v128i32.v16i32.i16.v16i1(<128 x i32>, <16 x i32>, i32, i32, i32, i16, i32, <16 x i1>) #2

attributes #0 = { "VCGlobalVariable" }
attributes #1 = { convergent mustprogress norecurse nounwind "CMGenxMain" "VCFunction" "VCNamedBarrierCount"="0" "VCSLMSize"="0" "approx-func-fp-math"="true" "denormal-fp-math"="preserve-sign,preserve-sign" "frame-pointer"="all" "no-signed-zeros-fp-math"="true" "no-trapping-math"="true" "oclrt"="1" "stack-protector-buffer-size"="8" "sycl-entry-point" "sycl-module-id"="vnni_pack_by_fours_by_hand.cpp" "sycl-optlevel"="2" "uniform-work-group-size"="true" "unsafe-fp-math"="true" }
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
!15 = !{i1 false, i1 false}
!16 = !{i32 1}
!17 = !{!18, !19}
!18 = !{!"ext_intel_esimd", i32 53}
!19 = !{!"fp16", i32 5}
!39 = !{!40, !42, !44}
!40 = distinct !{!40, !41, !"_ZN7__spirv29InitSizesSTGlobalInvocationIdILi1EN4sycl3_V12idILi1EEEE8initSizeEv: argument 0"}
!41 = distinct !{!41, !"_ZN7__spirv29InitSizesSTGlobalInvocationIdILi1EN4sycl3_V12idILi1EEEE8initSizeEv"}
!42 = distinct !{!42, !43, !"_ZN7__spirv22initGlobalInvocationIdILi1EN4sycl3_V12idILi1EEEEET0_v: argument 0"}
!43 = distinct !{!43, !"_ZN7__spirv22initGlobalInvocationIdILi1EN4sycl3_V12idILi1EEEEET0_v"}
!44 = distinct !{!44, !45, !"_ZNK4sycl3_V17nd_itemILi1EE13get_global_idEv: argument 0"}
!45 = distinct !{!45, !"_ZNK4sycl3_V17nd_itemILi1EE13get_global_idEv"}
!48 = !{!49, !49, i64 0}
!49 = !{!"struct@_ZTSN4sycl3_V16detail9half_impl4halfE", !50, i64 0}
!50 = !{!"_Float16", !51, i64 0}
!51 = !{!"omnipotent char", !52, i64 0}
!52 = !{!"Simple C++ TBAA"}
!79 = distinct !{!79, !81, !82}
!81 = !{!"llvm.loop.mustprogress"}
!82 = !{!"llvm.loop.unroll.enable"}
!86 = !{i32 16062}
!87 = !{i32 16267}
