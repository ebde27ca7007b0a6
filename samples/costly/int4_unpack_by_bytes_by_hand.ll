source_filename = "int4_unpack_by_bytes_by_hand.cpp"
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-n8:16:32:64-G1"
target triple = "spir64-unknown-unknown"

$_ZTSZ20int4_unpack_by_bytesRN4sycl3_V15queueEmPKhPhE17Int4UnpackByBytes = comdat any

@__spirv_BuiltInGlobalInvocationId = external dso_local local_unnamed_addr addrspace(1) constant <3 x i64>, align 32 #0

; Function Attrs: convergent mustprogress norecurse nounwind
define weak_odr dso_local spir_kernel void @_ZTSZ20int4_unpack_by_bytesRN4sycl3_V15queueEmPKhPhE17Int4UnpackByBytes(ptr addrspace(1) noundef align 1 "VCArgumentIOKind"="0" %0, ptr addrspace(1) noundef align 1 "VCArgumentIOKind"="0" %1) local_unnamed_addr #1 comdat !kernel_arg_accessor_ptr !15 !sycl_explicit_simd !14 !intel_reqd_sub_group_size !16 !sycl_used_aspects !17 !sycl_fixed_targets !14 !sycl_kernel_omit_args !15 {
  %3 = load i64, ptr addrspace(1) @__spirv_BuiltInGlobalInvocationId, align 32, !noalias !38
  %4 = shl nuw nsw i64 %3, 8
  %5 = getelementptr inbounds nuw i8, ptr addrspace(1) %0, i64 %4, !intel-tbaa !47
  %6 = addrspacecast ptr addrspace(1) %5 to ptr addrspace(4)
  %7 = load <256 x i8>, ptr addrspace(4) %6, align 4
  %8 = zext <256 x i8> %7 to <256 x i16>
  %9 = bitcast <256 x i16> %8 to <128 x i32>
  %10 = shl nuw nsw <128 x i32> %9, splat (i32 4)
  %11 = or <128 x i32> %10, %9
  %12 = bitcast <128 x i32> %11 to <512 x i8>
  %13 = and <512 x i8> %12, splat (i8 15)
  %14 = shl nuw nsw i64 %3, 9
  %15 = getelementptr inbounds nuw i8, ptr addrspace(1) %1, i64 %14, !intel-tbaa !47
  %16 = addrspacecast ptr addrspace(1) %15 to ptr addrspace(4)
  store <512 x i8> %13, ptr addrspace(4) %16, align 16
  ret void
}

attributes #0 = { "VCGlobalVariable" }
attributes #1 = { convergent mustprogress norecurse nounwind "CMGenxMain" "VCFunction" "VCNamedBarrierCount"="0" "VCSLMSize"="0" "approx-func-fp-math"="true" "denormal-fp-math"="preserve-sign,preserve-sign" "frame-pointer"="all" "no-signed-zeros-fp-math"="true" "no-trapping-math"="true" "oclrt"="1" "stack-protector-buffer-size"="8" "sycl-entry-point" "sycl-module-id"="int4_unpack_by_bytes_by_hand.cpp" "sycl-optlevel"="2" "uniform-work-group-size"="true" "unsafe-fp-math"="true" }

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
!48 = !{!"omnipotent char", !49, i64 0}
!49 = !{!"Simple C++ TBAA"}
