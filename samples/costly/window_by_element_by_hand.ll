source_filename = "window_by_element_by_hand.cpp"
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-n8:16:32:64-G1"
target triple = "spir64-unknown-unknown"

$_ZTSZ17window_by_elementRN4sycl3_V15queueEmPKfPKiS4_PfE15WindowByElement = comdat any

@__spirv_BuiltInGlobalInvocationId = external dso_local local_unnamed_addr addrspace(1) constant <3 x i64>, align 32 #0

; Function Attrs: convergent mustprogress norecurse nounwind
define weak_odr dso_local spir_kernel void @_ZTSZ17window_by_elementRN4sycl3_V15queueEmPKfPKiS4_PfE15WindowByElement(ptr addrspace(1) noundef align 4 "VCArgumentIOKind"="0" %0, ptr addrspace(1) noundef align 4 "VCArgumentIOKind"="0" %1, ptr addrspace(1) noundef align 4 "VCArgumentIOKind"="0" %2, ptr addrspace(1) noundef align 4 "VCArgumentIOKind"="0" %3) local_unnamed_addr #1 comdat !kernel_arg_accessor_ptr !15 !sycl_explicit_simd !14 !intel_reqd_sub_group_size !16 !sycl_used_aspects !17 !sycl_fixed_targets !14 !sycl_kernel_omit_args !15 {
  %5 = addrspacecast ptr addrspace(1) %3 to ptr addrspace(4)
  %6 = load i64, ptr addrspace(1) @__spirv_BuiltInGlobalInvocationId, align 32, !noalias !39
  %7 = shl nuw nsw i64 %6, 7
  %8 = getelementptr inbounds nuw float, ptr addrspace(1) %0, i64 %7, !intel-tbaa !48
  %9 = addrspacecast ptr addrspace(1) %8 to ptr addrspace(4)
  %10 = load <128 x float>, ptr addrspace(4) %9, align 4
  %11 = getelementptr inbounds i32, ptr addrspace(1) %1, i64 %6
  %12 = load i32, ptr addrspace(1) %11, align 4, !tbaa !54
  %13 = trunc i32 %12 to i16
  %14 = shl i16 %13, 2
  %.esimd = call <32 x float> @llvm.genx.rdregionf.v32f32.v128f32.i16(<128 x float> %10, i32 0, i32 32, i32 1, i16 %14, i32 0)
  %15 = shl nuw nsw i64 %6, 5
  %16 = getelementptr inbounds nuw float, ptr addrspace(1) %2, i64 %15, !intel-tbaa !48
  %17 = addrspacecast ptr addrspace(1) %16 to ptr addrspace(4)
  %18 = load <32 x float>, ptr addrspace(4) %5, align 4
  %19 = fmul reassoc nsz arcp contract afn <32 x float> %.esimd, %18
  store <32 x float> %19, ptr addrspace(4) %17, align 16
  ret void
}

; Function Attrs: nounwind willreturn memory(none)
; Unknown intrinsic
declare !genx_intrinsic_id !83 <32 x float> @llvm.genx.rdregionf.v32f32.v128f32.i16(<128 x float>, i32, i32, i32, i16, i32) #2

attributes #0 = { "VCGlobalVariable" }
attributes #1 = { convergent mustprogress norecurse nounwind "CMGenxMain" "VCFunction" "VCNamedBarrierCount"="0" "VCSLMSize"="0" "approx-func-fp-math"="true" "denormal-fp-math"="preserve-sign,preserve-sign" "frame-pointer"="all" "no-signed-zeros-fp-math"="true" "no-trapping-math"="true" "oclrt"="1" "stack-protector-buffer-size"="8" "sycl-entry-point" "sycl-module-id"="window_by_element_by_hand.cpp" "sycl-optlevel"="2" "uniform-work-group-size"="true" "unsafe-fp-math"="true" }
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
!39 = !{!40, !42, !44}
!40 = distinct !{!40, !41, !"_ZN7__spirv29InitSizesSTGlobalInvocationIdILi1EN4sycl3_V12idILi1EEEE8initSizeEv: argument 0"}
!41 = distinct !{!41, !"_ZN7__spirv29InitSizesSTGlobalInvocationIdILi1EN4sycl3_V12idILi1EEEE8initSizeEv"}
!42 = distinct !{!42, !43, !"_ZN7__spirv22initGlobalInvocationIdILi1EN4sycl3_V12idILi1EEEEET0_v: argument 0"}
!43 = distinct !{!43, !"_ZN7__spirv22initGlobalInvocationIdILi1EN4sycl3_V12idILi1EEEEET0_v"}
!44 = distinct !{!44, !45, !"_ZNK4sycl3_V17nd_itemILi1EE13get_global_idEv: argument 0"}
!45 = distinct !{!45, !"_ZNK4sycl3_V17nd_itemILi1EE13get_global_idEv"}
!48 = !{!49, !49, i64 0}
!49 = !{!"float", !50, i64 0}
!50 = !{!"omnipotent char", !51, i64 0}
!51 = !{!"Simple C++ TBAA"}
!54 = !{!55, !55, i64 0}
!55 = !{!"int", !50, i64 0}
!83 = !{i32 16061}
