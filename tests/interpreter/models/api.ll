source_filename = "api.cpp"
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-n8:16:32:64-G1"
target triple = "spir64-unknown-unknown"

%"struct.std::pair.43" = type { <16 x i32>, <16 x i32> }
%"struct.std::pair.53" = type { <16 x i64>, <16 x i64> }

$_ZTSZ6l_SrndRN4sycl3_V15queueEPfS3_E4Srnd = comdat any

$_ZTSZ5l_Dp4RN4sycl3_V15queueEPfS3_E3Dp4 = comdat any

$_ZTSZ6l_Tf32RN4sycl3_V15queueEPfS3_E4Tf32 = comdat any

$_ZTSZ6l_Bf16RN4sycl3_V15queueEPfS3_E4Bf16 = comdat any

$_ZTSZ12l_Bf16ScalarRN4sycl3_V15queueEPfS3_E10Bf16Scalar = comdat any

$_ZTSZ6l_WaitRN4sycl3_V15queueEPiS3_E4Wait = comdat any

$_ZTSZ6l_Rol8RN4sycl3_V15queueEPiS3_E4Rol8 = comdat any

$_ZTSZ7l_Rol64RN4sycl3_V15queueEPiS3_E5Rol64 = comdat any

$_ZTSZ8l_ShlSatRN4sycl3_V15queueEPiS3_E6ShlSat = comdat any

$_ZTSZ6l_ImulRN4sycl3_V15queueEPiS3_E4Imul = comdat any

$_ZTSZ6l_AddcRN4sycl3_V15queueEPjS3_E4Addc = comdat any

$_ZTSZ8l_Subb64RN4sycl3_V15queueEPmS3_E6Subb64 = comdat any

$_ZTSZ6l_PackRN4sycl3_V15queueEPiS3_E4Pack = comdat any

$_ZTSZ7l_ClockRN4sycl3_V15queueEPmS3_E5Clock = comdat any

$_ZTSZ6l_SatFRN4sycl3_V15queueEPfS3_E4SatF = comdat any

$_ZTSZ5l_PowRN4sycl3_V15queueEPfS3_E3Pow = comdat any

$_ZTSZ6l_InvDRN4sycl3_V15queueEPdS3_E4InvD = comdat any

$_ZTSZ6l_AtanRN4sycl3_V15queueEPfS3_E4Atan = comdat any

$_ZTSZ6l_Dp4aRN4sycl3_V15queueEPiS3_E4Dp4a = comdat any

$_ZTSZ9l_IselectRN4sycl3_V15queueEPiS3_E7Iselect = comdat any

$_ZTSZ7l_DpaswRN4sycl3_V15queueEPiS3_E5Dpasw = comdat any

$_ZTSZ13l_DpasHalfAccRN4sycl3_V15queueEPNS0_6detail9half_impl4halfES6_E11DpasHalfAcc = comdat any

$_ZTSZ11l_DpasBfAccRN4sycl3_V15queueEPNS0_3ext6oneapi8bfloat16ES6_E9DpasBfAcc = comdat any

$_ZTSZ6l_Hi16RN4sycl3_V15queueEPiS3_E4Hi16 = comdat any

$_ZTSZ9l_Gather3RN4sycl3_V15queueEPiS3_E7Gather3 = comdat any

$_ZTSZ10l_Gather64RN4sycl3_V15queueEPlS3_E8Gather64 = comdat any

$_ZTSZ6l_RgbaRN4sycl3_V15queueEPiS3_E4Rgba = comdat any

$_ZTSZ5l_CasRN4sycl3_V15queueEPjS3_E3Cas = comdat any

$_ZTSZ6l_FCasRN4sycl3_V15queueEPfS3_E4FCas = comdat any

$_ZTSZ8l_Atom16RN4sycl3_V15queueEPsS3_E6Atom16 = comdat any

$_ZTSZ10l_AtomHalfRN4sycl3_V15queueEPNS0_6detail9half_impl4halfES6_E8AtomHalf = comdat any

$_ZTSZ9l_SlmAtomRN4sycl3_V15queueEPjS3_E7SlmAtom = comdat any

$_ZTSZ10l_SlmAllocRN4sycl3_V15queueEPiS3_E8SlmAlloc = comdat any

$_ZTSZ11l_Load2dPadRN4sycl3_V15queueEPiS3_E9Load2dPad = comdat any

$_ZTSZ12l_Load2dDescRN4sycl3_V15queueEPiS3_E10Load2dDesc = comdat any

$_ZTSZ13l_Store2dDescRN4sycl3_V15queueEPiS3_E11Store2dDesc = comdat any

$_ZTSZ9l_Load2dTRN4sycl3_V15queueEPiS3_E7Load2dT = comdat any

$_ZTSZ11l_Load2dBadRN4sycl3_V15queueEPiS3_E9Load2dBad = comdat any

$_ZTSZ12l_MisalignedRN4sycl3_V15queueEPiS3_E10Misaligned = comdat any

$_ZTSZ9l_NbAllocRN4sycl3_V15queueEPiS3_E7NbAlloc = comdat any

$_ZTSZ11l_NbTooHighRN4sycl3_V15queueEPiS3_E9NbTooHigh = comdat any

$_ZTSZ7l_SplitRN4sycl3_V15queueEPiS3_E5Split = comdat any

$_ZTSZ6l_HwIdRN4sycl3_V15queueEPiS3_E4HwId = comdat any

$_ZTSZ8l_AssertRN4sycl3_V15queueEPiS3_E6Assert = comdat any

$_ZTSZ5l_VolRN4sycl3_V15queueEPiS3_E3Vol = comdat any

@__spirv_BuiltInLocalInvocationId = external dso_local local_unnamed_addr addrspace(1) constant <3 x i64>, align 32 #0
@.str = private unnamed_addr addrspace(1) constant [11 x i8] c"in[0] == 0\00", align 1 #0
@.str.1 = private unnamed_addr addrspace(1) constant [8 x i8] c"api.cpp\00", align 1 #0
@__PRETTY_FUNCTION__._ZZ8l_AssertRN4sycl3_V15queueEPiS3_ENKUlvE_clEv = private unnamed_addr addrspace(1) constant [76 x i8] c"auto l_Assert(queue &, int *, int *)::(anonymous class)::operator()() const\00", align 1 #0

; Function Attrs: convergent mustprogress norecurse nounwind
define weak_odr dso_local spir_kernel void @_ZTSZ6l_SrndRN4sycl3_V15queueEPfS3_E4Srnd(ptr addrspace(1) noundef align 4 "VCArgumentIOKind"="0" %0, ptr addrspace(1) noundef align 4 "VCArgumentIOKind"="0" %1) local_unnamed_addr #1 comdat !kernel_arg_accessor_ptr !14 !sycl_explicit_simd !13 !intel_reqd_sub_group_size !15 !sycl_used_aspects !16 !sycl_fixed_targets !13 !sycl_kernel_omit_args !14 {
  %3 = addrspacecast ptr addrspace(1) %0 to ptr addrspace(4)
  %4 = addrspacecast ptr addrspace(1) %1 to ptr addrspace(4)
  %5 = load <16 x float>, ptr addrspace(4) %3, align 4
  %.esimd = call <16 x half> @llvm.genx.srnd.v16f16.v16f32.v16i16(<16 x float> %5, <16 x i16> zeroinitializer)
  %6 = fpext reassoc nsz arcp contract afn <16 x half> %.esimd to <16 x float>
  store <16 x float> %6, ptr addrspace(4) %4, align 4
  ret void
}

; Function Attrs: convergent mustprogress norecurse nounwind
define weak_odr dso_local spir_kernel void @_ZTSZ5l_Dp4RN4sycl3_V15queueEPfS3_E3Dp4(ptr addrspace(1) noundef align 4 "VCArgumentIOKind"="0" %0, ptr addrspace(1) noundef align 4 "VCArgumentIOKind"="0" %1) local_unnamed_addr #1 comdat !kernel_arg_accessor_ptr !14 !sycl_explicit_simd !13 !intel_reqd_sub_group_size !15 !sycl_used_aspects !16 !sycl_fixed_targets !13 !sycl_kernel_omit_args !14 {
  %3 = addrspacecast ptr addrspace(1) %0 to ptr addrspace(4)
  %4 = addrspacecast ptr addrspace(1) %1 to ptr addrspace(4)
  %5 = load <16 x float>, ptr addrspace(4) %3, align 4
  %.esimd = call <16 x float> @llvm.genx.dp4.v16f32(<16 x float> %5, <16 x float> %5)
  store <16 x float> %.esimd, ptr addrspace(4) %4, align 4
  ret void
}

; Function Attrs: convergent mustprogress norecurse nounwind
define weak_odr dso_local spir_kernel void @_ZTSZ6l_Tf32RN4sycl3_V15queueEPfS3_E4Tf32(ptr addrspace(1) noundef align 4 "VCArgumentIOKind"="0" %0, ptr addrspace(1) noundef align 4 "VCArgumentIOKind"="0" %1) local_unnamed_addr #1 comdat !kernel_arg_accessor_ptr !14 !sycl_explicit_simd !13 !intel_reqd_sub_group_size !15 !sycl_used_aspects !16 !sycl_fixed_targets !13 !sycl_kernel_omit_args !14 {
  %3 = addrspacecast ptr addrspace(1) %0 to ptr addrspace(4)
  %4 = addrspacecast ptr addrspace(1) %1 to ptr addrspace(4)
  %5 = load <16 x float>, ptr addrspace(4) %3, align 4
  %.esimd = call <16 x i32> @llvm.genx.tf32.cvt.v16i32.v16f32(<16 x float> %5)
  store <16 x i32> %.esimd, ptr addrspace(4) %4, align 4
  ret void
}

; Function Attrs: convergent mustprogress norecurse nounwind
define weak_odr dso_local spir_kernel void @_ZTSZ6l_Bf16RN4sycl3_V15queueEPfS3_E4Bf16(ptr addrspace(1) noundef align 4 "VCArgumentIOKind"="0" %0, ptr addrspace(1) noundef align 4 "VCArgumentIOKind"="0" %1) local_unnamed_addr #1 comdat !kernel_arg_accessor_ptr !14 !sycl_explicit_simd !13 !intel_reqd_sub_group_size !15 !sycl_used_aspects !16 !sycl_fixed_targets !13 !sycl_kernel_omit_args !14 {
  %3 = addrspacecast ptr addrspace(1) %0 to ptr addrspace(4)
  %4 = addrspacecast ptr addrspace(1) %1 to ptr addrspace(4)
  %5 = load <16 x float>, ptr addrspace(4) %3, align 4
  %.esimd = call <16 x half> @llvm.genx.bf.cvt.v16f16.v16f32(<16 x float> %5)
  %.esimd1 = call <16 x float> @llvm.genx.bf.cvt.v16f32.v16f16(<16 x half> %.esimd)
  store <16 x float> %.esimd1, ptr addrspace(4) %4, align 4
  ret void
}

; Function Attrs: convergent mustprogress norecurse nounwind
define weak_odr dso_local spir_kernel void @_ZTSZ12l_Bf16ScalarRN4sycl3_V15queueEPfS3_E10Bf16Scalar(ptr addrspace(1) noundef align 4 "VCArgumentIOKind"="0" %0, ptr addrspace(1) noundef align 4 "VCArgumentIOKind"="0" %1) local_unnamed_addr #1 comdat !kernel_arg_accessor_ptr !14 !sycl_explicit_simd !13 !intel_reqd_sub_group_size !15 !sycl_fixed_targets !13 !sycl_kernel_omit_args !14 {
  %3 = addrspacecast ptr addrspace(1) %0 to ptr addrspace(4)
  %4 = load float, ptr addrspace(4) %3, align 4
  %.esimd = call i16 @__spirv_ConvertFToBF16INTEL(float %4)
  %.esimd1 = call float @__spirv_ConvertBF16ToFINTEL(i16 %.esimd)
  store float %.esimd1, ptr addrspace(1) %1, align 4, !tbaa !132
  ret void
}

; Function Attrs: convergent mustprogress norecurse nounwind
define weak_odr dso_local spir_kernel void @_ZTSZ6l_WaitRN4sycl3_V15queueEPiS3_E4Wait(ptr addrspace(1) noundef align 4 "VCArgumentIOKind"="0" %0, ptr addrspace(1) noundef align 4 "VCArgumentIOKind"="0" %1) local_unnamed_addr #1 comdat !kernel_arg_accessor_ptr !14 !sycl_explicit_simd !13 !intel_reqd_sub_group_size !15 !sycl_used_aspects !16 !sycl_fixed_targets !13 !sycl_kernel_omit_args !14 {
  %3 = addrspacecast ptr addrspace(1) %0 to ptr addrspace(4)
  %4 = addrspacecast ptr addrspace(1) %1 to ptr addrspace(4)
  %5 = load <16 x i32>, ptr addrspace(4) %3, align 4
  %6 = bitcast <16 x i32> %5 to <32 x i16>
  %.esimd = call <1 x i16> @llvm.genx.rdregioni.v1i16.v32i16.i16(<32 x i16> %6, i32 0, i32 1, i32 1, i16 0, i32 0)
  %7 = extractelement <1 x i16> %.esimd, i64 0
  call void @llvm.genx.dummy.mov(i16 %7)
  store <16 x i32> %5, ptr addrspace(4) %4, align 4
  ret void
}

; Function Attrs: convergent mustprogress norecurse nounwind
define weak_odr dso_local spir_kernel void @_ZTSZ6l_Rol8RN4sycl3_V15queueEPiS3_E4Rol8(ptr addrspace(1) noundef align 4 "VCArgumentIOKind"="0" %0, ptr addrspace(1) noundef align 4 "VCArgumentIOKind"="0" %1) local_unnamed_addr #1 comdat !kernel_arg_accessor_ptr !14 !sycl_explicit_simd !13 !intel_reqd_sub_group_size !15 !sycl_used_aspects !16 !sycl_fixed_targets !13 !sycl_kernel_omit_args !14 {
  %3 = addrspacecast ptr addrspace(1) %0 to ptr addrspace(4)
  %4 = addrspacecast ptr addrspace(1) %1 to ptr addrspace(4)
  %5 = load <16 x i16>, ptr addrspace(4) %3, align 2
  %.esimd = call <16 x i32> @llvm.genx.rol.v16i32.v16i16(<16 x i16> %5, <16 x i16> splat (i16 4))
  store <16 x i32> %.esimd, ptr addrspace(4) %4, align 4
  ret void
}

; Function Attrs: convergent mustprogress norecurse nounwind
define weak_odr dso_local spir_kernel void @_ZTSZ7l_Rol64RN4sycl3_V15queueEPiS3_E5Rol64(ptr addrspace(1) noundef align 4 "VCArgumentIOKind"="0" %0, ptr addrspace(1) noundef align 4 "VCArgumentIOKind"="0" %1) local_unnamed_addr #1 comdat !kernel_arg_accessor_ptr !14 !sycl_explicit_simd !13 !intel_reqd_sub_group_size !15 !sycl_used_aspects !16 !sycl_fixed_targets !13 !sycl_kernel_omit_args !14 {
  %3 = addrspacecast ptr addrspace(1) %0 to ptr addrspace(4)
  %4 = addrspacecast ptr addrspace(1) %1 to ptr addrspace(4)
  %5 = load <16 x i32>, ptr addrspace(4) %3, align 4
  %.esimd = call <16 x i32> @llvm.genx.rol.v16i32.v16i32(<16 x i32> %5, <16 x i32> splat (i32 4))
  store <16 x i32> %.esimd, ptr addrspace(4) %4, align 4
  ret void
}

; Function Attrs: convergent mustprogress norecurse nounwind
define weak_odr dso_local spir_kernel void @_ZTSZ8l_ShlSatRN4sycl3_V15queueEPiS3_E6ShlSat(ptr addrspace(1) noundef align 4 "VCArgumentIOKind"="0" %0, ptr addrspace(1) noundef align 4 "VCArgumentIOKind"="0" %1) local_unnamed_addr #1 comdat !kernel_arg_accessor_ptr !14 !sycl_explicit_simd !13 !intel_reqd_sub_group_size !15 !sycl_used_aspects !16 !sycl_fixed_targets !13 !sycl_kernel_omit_args !14 {
  %3 = addrspacecast ptr addrspace(1) %0 to ptr addrspace(4)
  %4 = addrspacecast ptr addrspace(1) %1 to ptr addrspace(4)
  %5 = load <16 x i32>, ptr addrspace(4) %3, align 4
  %.esimd = call <16 x i32> @llvm.genx.sushl.sat.v16i32.v16i32(<16 x i32> %5, <16 x i32> splat (i32 20))
  store <16 x i32> %.esimd, ptr addrspace(4) %4, align 4
  ret void
}

; Function Attrs: convergent mustprogress norecurse nounwind
define weak_odr dso_local spir_kernel void @_ZTSZ6l_ImulRN4sycl3_V15queueEPiS3_E4Imul(ptr addrspace(1) noundef align 4 "VCArgumentIOKind"="0" %0, ptr addrspace(1) noundef align 4 "VCArgumentIOKind"="0" %1) local_unnamed_addr #1 comdat !kernel_arg_accessor_ptr !14 !sycl_explicit_simd !13 !intel_reqd_sub_group_size !15 !sycl_used_aspects !16 !sycl_fixed_targets !13 !sycl_kernel_omit_args !14 {
  %3 = addrspacecast ptr addrspace(1) %0 to ptr addrspace(4)
  %4 = addrspacecast ptr addrspace(1) %1 to ptr addrspace(4)
  %5 = load <16 x i32>, ptr addrspace(4) %3, align 4
  %6 = sext <16 x i32> %5 to <16 x i64>
  %7 = mul nsw <16 x i64> %6, %6
  %8 = bitcast <16 x i64> %7 to <32 x i32>
  %.esimd = call <16 x i32> @llvm.genx.rdregioni.v16i32.v32i32.i16(<32 x i32> %8, i32 0, i32 16, i32 2, i16 0, i32 0)
  %.esimd1 = call <16 x i32> @llvm.genx.rdregioni.v16i32.v32i32.i16(<32 x i32> %8, i32 0, i32 16, i32 2, i16 4, i32 0)
  %9 = add <16 x i32> %.esimd1, %.esimd
  store <16 x i32> %9, ptr addrspace(4) %4, align 4
  ret void
}

; Function Attrs: convergent mustprogress norecurse nounwind
define weak_odr dso_local spir_kernel void @_ZTSZ6l_AddcRN4sycl3_V15queueEPjS3_E4Addc(ptr addrspace(1) noundef align 4 "VCArgumentIOKind"="0" %0, ptr addrspace(1) noundef align 4 "VCArgumentIOKind"="0" %1) local_unnamed_addr #1 comdat !kernel_arg_accessor_ptr !14 !sycl_explicit_simd !13 !intel_reqd_sub_group_size !15 !sycl_used_aspects !16 !sycl_fixed_targets !13 !sycl_kernel_omit_args !14 {
  %3 = alloca %"struct.std::pair.43", align 64
  %4 = addrspacecast ptr addrspace(1) %0 to ptr addrspace(4)
  %5 = addrspacecast ptr addrspace(1) %1 to ptr addrspace(4)
  %6 = load <16 x i32>, ptr addrspace(4) %4, align 4
  %7 = addrspacecast ptr %3 to ptr addrspace(4)
  call void @llvm.lifetime.start.p0(ptr %3)
  call spir_func void @_Z17__spirv_IAddCarryIjLi16EESt4pairIDvT0__T_S2_ES2_S2_(ptr addrspace(4) dead_on_unwind writable sret(%"struct.std::pair.43") align 64 %7, <16 x i32> noundef %6, <16 x i32> noundef %6) #17, !noalias !287
  %8 = getelementptr inbounds nuw %"struct.std::pair.43", ptr %3, i64 0, i32 1
  %9 = load <16 x i32>, ptr %8, align 64, !tbaa !297, !noalias !287
  %10 = getelementptr inbounds nuw %"struct.std::pair.43", ptr %3, i64 0, i32 0
  %11 = load <16 x i32>, ptr %10, align 64, !tbaa !297
  call void @llvm.lifetime.end.p0(ptr %3)
  %12 = add <16 x i32> %11, %9
  store <16 x i32> %12, ptr addrspace(4) %5, align 4
  ret void
}

; Function Attrs: alwaysinline convergent nounwind
declare dso_local spir_func void @_Z17__spirv_IAddCarryIjLi16EESt4pairIDvT0__T_S2_ES2_S2_(ptr addrspace(4) dead_on_unwind writable sret(%"struct.std::pair.43") align 64, <16 x i32> noundef, <16 x i32> noundef) local_unnamed_addr #2

; Function Attrs: convergent mustprogress norecurse nounwind
define weak_odr dso_local spir_kernel void @_ZTSZ8l_Subb64RN4sycl3_V15queueEPmS3_E6Subb64(ptr addrspace(1) noundef align 8 "VCArgumentIOKind"="0" %0, ptr addrspace(1) noundef align 8 "VCArgumentIOKind"="0" %1) local_unnamed_addr #1 comdat !kernel_arg_accessor_ptr !14 !sycl_explicit_simd !13 !intel_reqd_sub_group_size !15 !sycl_used_aspects !16 !sycl_fixed_targets !13 !sycl_kernel_omit_args !14 {
  %3 = alloca %"struct.std::pair.53", align 128
  %4 = addrspacecast ptr addrspace(1) %0 to ptr addrspace(4)
  %5 = addrspacecast ptr addrspace(1) %1 to ptr addrspace(4)
  %6 = load <16 x i64>, ptr addrspace(4) %4, align 8
  %7 = add <16 x i64> %6, splat (i64 1)
  %8 = addrspacecast ptr %3 to ptr addrspace(4)
  call void @llvm.lifetime.start.p0(ptr %3)
  call spir_func void @_Z18__spirv_ISubBorrowImLi16EESt4pairIDvT0__T_S2_ES2_S2_(ptr addrspace(4) dead_on_unwind writable sret(%"struct.std::pair.53") align 128 %8, <16 x i64> noundef %6, <16 x i64> noundef %7) #17, !noalias !339
  %9 = getelementptr inbounds nuw %"struct.std::pair.53", ptr %3, i64 0, i32 1
  %10 = load <16 x i64>, ptr %9, align 128, !tbaa !297, !noalias !339
  %11 = getelementptr inbounds nuw %"struct.std::pair.53", ptr %3, i64 0, i32 0
  %12 = load <16 x i64>, ptr %11, align 128, !tbaa !297
  call void @llvm.lifetime.end.p0(ptr %3)
  %13 = add <16 x i64> %12, %10
  store <16 x i64> %13, ptr addrspace(4) %5, align 8
  ret void
}

; Function Attrs: alwaysinline convergent nounwind
declare dso_local spir_func void @_Z18__spirv_ISubBorrowImLi16EESt4pairIDvT0__T_S2_ES2_S2_(ptr addrspace(4) dead_on_unwind writable sret(%"struct.std::pair.53") align 128, <16 x i64> noundef, <16 x i64> noundef) local_unnamed_addr #2

; Function Attrs: convergent mustprogress norecurse nounwind
define weak_odr dso_local spir_kernel void @_ZTSZ6l_PackRN4sycl3_V15queueEPiS3_E4Pack(ptr addrspace(1) noundef align 4 "VCArgumentIOKind"="0" %0, ptr addrspace(1) noundef align 4 "VCArgumentIOKind"="0" %1) local_unnamed_addr #1 comdat !kernel_arg_accessor_ptr !14 !sycl_explicit_simd !13 !intel_reqd_sub_group_size !15 !sycl_used_aspects !16 !sycl_fixed_targets !13 !sycl_kernel_omit_args !14 {
  %3 = addrspacecast ptr addrspace(1) %0 to ptr addrspace(4)
  %4 = load <16 x i32>, ptr addrspace(4) %3, align 4
  %5 = icmp sgt <16 x i32> %4, splat (i32 3)
  %6 = bitcast <16 x i1> %5 to i16
  %7 = zext i16 %6 to i32
  store i32 %7, ptr addrspace(1) %1, align 4, !tbaa !384
  %8 = getelementptr inbounds nuw i32, ptr addrspace(1) %0, i64 5
  %9 = load i32, ptr addrspace(1) %8, align 4, !tbaa !384
  %10 = trunc i32 %9 to i16
  %11 = bitcast i16 %10 to <16 x i1>
  %12 = zext <16 x i1> %11 to <16 x i32>
  %13 = getelementptr inbounds nuw i32, ptr addrspace(1) %1, i64 16, !intel-tbaa !384
  %14 = addrspacecast ptr addrspace(1) %13 to ptr addrspace(4)
  store <16 x i32> %12, ptr addrspace(4) %14, align 4
  ret void
}

; Function Attrs: convergent mustprogress norecurse nounwind
define weak_odr dso_local spir_kernel void @_ZTSZ7l_ClockRN4sycl3_V15queueEPmS3_E5Clock(ptr addrspace(1) noundef align 8 "VCArgumentIOKind"="0" %0) local_unnamed_addr #1 comdat !kernel_arg_accessor_ptr !397 !sycl_explicit_simd !13 !intel_reqd_sub_group_size !15 !sycl_fixed_targets !13 !sycl_kernel_omit_args !397 {
  %2 = tail call spir_func noundef i64 @_Z20__spirv_ReadClockKHRi(i32 noundef 0) #17
  store i64 %2, ptr addrspace(1) %0, align 8, !tbaa !402
  ret void
}

; Function Attrs: alwaysinline convergent nounwind
declare dso_local spir_func noundef i64 @_Z20__spirv_ReadClockKHRi(i32 noundef) local_unnamed_addr #2

; Function Attrs: convergent mustprogress norecurse nounwind
define weak_odr dso_local spir_kernel void @_ZTSZ6l_SatFRN4sycl3_V15queueEPfS3_E4SatF(ptr addrspace(1) noundef align 4 "VCArgumentIOKind"="0" %0, ptr addrspace(1) noundef align 4 "VCArgumentIOKind"="0" %1) local_unnamed_addr #1 comdat !kernel_arg_accessor_ptr !14 !sycl_explicit_simd !13 !intel_reqd_sub_group_size !15 !sycl_used_aspects !16 !sycl_fixed_targets !13 !sycl_kernel_omit_args !14 {
  %3 = addrspacecast ptr addrspace(1) %0 to ptr addrspace(4)
  %4 = addrspacecast ptr addrspace(1) %1 to ptr addrspace(4)
  %5 = load <16 x float>, ptr addrspace(4) %3, align 4
  %.esimd = call <16 x float> @llvm.genx.sat.v16f32(<16 x float> %5)
  store <16 x float> %.esimd, ptr addrspace(4) %4, align 4
  ret void
}

; Function Attrs: convergent mustprogress norecurse nounwind
define weak_odr dso_local spir_kernel void @_ZTSZ5l_PowRN4sycl3_V15queueEPfS3_E3Pow(ptr addrspace(1) noundef align 4 "VCArgumentIOKind"="0" %0, ptr addrspace(1) noundef align 4 "VCArgumentIOKind"="0" %1) local_unnamed_addr #1 comdat !kernel_arg_accessor_ptr !14 !sycl_explicit_simd !13 !intel_reqd_sub_group_size !15 !sycl_used_aspects !16 !sycl_fixed_targets !13 !sycl_kernel_omit_args !14 {
  %3 = addrspacecast ptr addrspace(1) %0 to ptr addrspace(4)
  %4 = addrspacecast ptr addrspace(1) %1 to ptr addrspace(4)
  %5 = load <16 x float>, ptr addrspace(4) %3, align 4
  %6 = call reassoc nsz arcp contract afn spir_func noundef <16 x float> @_Z23__spirv_ocl_native_powrIfLi16EEN4sycl3_V13ext5intel5esimd6detail15raw_vector_typeINS5_19element_type_traitsIT_vE4RawTEXT0_EE4typeESC_SC_(<16 x float> noundef %5, <16 x float> noundef splat (float 2.000000e+00)) #17, !noalias !428
  store <16 x float> %6, ptr addrspace(4) %4, align 4
  ret void
}

; Function Attrs: alwaysinline convergent nounwind
declare dso_local spir_func noundef <16 x float> @_Z23__spirv_ocl_native_powrIfLi16EEN4sycl3_V13ext5intel5esimd6detail15raw_vector_typeINS5_19element_type_traitsIT_vE4RawTEXT0_EE4typeESC_SC_(<16 x float> noundef, <16 x float> noundef) local_unnamed_addr #2

; Function Attrs: convergent mustprogress norecurse nounwind
define weak_odr dso_local spir_kernel void @_ZTSZ6l_InvDRN4sycl3_V15queueEPdS3_E4InvD(ptr addrspace(1) noundef align 8 "VCArgumentIOKind"="0" %0, ptr addrspace(1) noundef align 8 "VCArgumentIOKind"="0" %1) local_unnamed_addr #1 comdat !kernel_arg_accessor_ptr !14 !sycl_explicit_simd !13 !intel_reqd_sub_group_size !15 !sycl_used_aspects !435 !sycl_fixed_targets !13 !sycl_kernel_omit_args !14 {
  %3 = addrspacecast ptr addrspace(1) %0 to ptr addrspace(4)
  %4 = addrspacecast ptr addrspace(1) %1 to ptr addrspace(4)
  %5 = load <16 x double>, ptr addrspace(4) %3, align 8
  %6 = call reassoc nsz arcp contract afn spir_func noundef <16 x double> @_Z24__spirv_ocl_native_recipIdLi16EEN4sycl3_V13ext5intel5esimd6detail15raw_vector_typeINS5_19element_type_traitsIT_vE4RawTEXT0_EE4typeESC_(<16 x double> noundef %5) #17, !noalias !449
  %7 = call reassoc nsz arcp contract afn spir_func noundef <16 x double> @_Z23__spirv_ocl_native_sqrtIdLi16EEN4sycl3_V13ext5intel5esimd6detail15raw_vector_typeINS5_19element_type_traitsIT_vE4RawTEXT0_EE4typeESC_(<16 x double> noundef %5) #17, !noalias !452
  %8 = call reassoc nsz arcp contract afn spir_func noundef <16 x double> @_Z24__spirv_ocl_native_recipIdLi16EEN4sycl3_V13ext5intel5esimd6detail15raw_vector_typeINS5_19element_type_traitsIT_vE4RawTEXT0_EE4typeESC_(<16 x double> noundef %7) #17, !noalias !457
  %9 = fadd reassoc nsz arcp contract afn <16 x double> %6, %8
  %.esimd = call <16 x double> @llvm.genx.ieee.sqrt.v16f64(<16 x double> %5)
  %10 = fadd reassoc nsz arcp contract afn <16 x double> %9, %.esimd
  store <16 x double> %10, ptr addrspace(4) %4, align 8
  ret void
}

; Function Attrs: alwaysinline convergent nounwind
declare !sycl_used_aspects !478 dso_local spir_func noundef <16 x double> @_Z24__spirv_ocl_native_recipIdLi16EEN4sycl3_V13ext5intel5esimd6detail15raw_vector_typeINS5_19element_type_traitsIT_vE4RawTEXT0_EE4typeESC_(<16 x double> noundef) local_unnamed_addr #2

; Function Attrs: alwaysinline convergent nounwind
declare !sycl_used_aspects !478 dso_local spir_func noundef <16 x double> @_Z23__spirv_ocl_native_sqrtIdLi16EEN4sycl3_V13ext5intel5esimd6detail15raw_vector_typeINS5_19element_type_traitsIT_vE4RawTEXT0_EE4typeESC_(<16 x double> noundef) local_unnamed_addr #2

; Function Attrs: convergent mustprogress norecurse nounwind
define weak_odr dso_local spir_kernel void @_ZTSZ6l_AtanRN4sycl3_V15queueEPfS3_E4Atan(ptr addrspace(1) noundef align 4 "VCArgumentIOKind"="0" %0, ptr addrspace(1) noundef align 4 "VCArgumentIOKind"="0" %1) local_unnamed_addr #1 comdat !kernel_arg_accessor_ptr !14 !sycl_explicit_simd !13 !intel_reqd_sub_group_size !15 !sycl_used_aspects !16 !sycl_fixed_targets !13 !sycl_kernel_omit_args !14 {
  %3 = addrspacecast ptr addrspace(1) %0 to ptr addrspace(4)
  %4 = addrspacecast ptr addrspace(1) %1 to ptr addrspace(4)
  %5 = load <16 x float>, ptr addrspace(4) %3, align 4
  %6 = fdiv reassoc nsz arcp contract afn <16 x float> %5, %5
  %.esimd = call <16 x float> @llvm.genx.absf.v16f32(<16 x float> %6)
  %7 = fcmp reassoc nsz arcp contract afn ogt <16 x float> %.esimd, splat (float 1.000000e+00)
  %.esimd1 = call <16 x float> @llvm.genx.wrregionf.v16f32.v16f32.i16.v16i1(<16 x float> splat (float 1.000000e+00), <16 x float> splat (float -1.000000e+00), i32 0, i32 16, i32 1, i16 0, i32 16, <16 x i1> zeroinitializer)
  %8 = call reassoc nsz arcp contract afn spir_func noundef <16 x float> @_Z24__spirv_ocl_native_recipIfLi16EEN4sycl3_V13ext5intel5esimd6detail15raw_vector_typeINS5_19element_type_traitsIT_vE4RawTEXT0_EE4typeESC_(<16 x float> noundef %.esimd) #17, !noalias !516
  %.esimd2 = call <16 x float> @llvm.genx.wrregionf.v16f32.v16f32.i16.v16i1(<16 x float> %.esimd, <16 x float> %8, i32 0, i32 16, i32 1, i16 0, i32 16, <16 x i1> %7)
  %9 = fmul reassoc nsz arcp contract afn <16 x float> %.esimd2, %.esimd2
  %10 = fmul reassoc nsz arcp contract afn <16 x float> %9, %9
  %11 = fmul reassoc nsz arcp contract afn <16 x float> %10, splat (float 0x3FC7C4E300000000)
  %12 = fmul reassoc nsz arcp contract afn <16 x float> %.esimd2, splat (float 0x3FE9374580000000)
  %13 = fadd reassoc nsz arcp contract afn <16 x float> %12, splat (float 0x3FE461BB00000000)
  %14 = fmul reassoc nsz arcp contract afn <16 x float> %13, %9
  %15 = fadd reassoc nsz arcp contract afn <16 x float> %11, %14
  %16 = fadd reassoc nsz arcp contract afn <16 x float> %15, %.esimd2
  %17 = fmul reassoc nsz arcp contract afn <16 x float> %.esimd2, splat (float 0xBF1FD224C0000000)
  %18 = fadd reassoc nsz arcp contract afn <16 x float> %17, splat (float 0x3F6092B4C0000000)
  %19 = fmul reassoc nsz arcp contract afn <16 x float> %18, %9
  %20 = fmul reassoc nsz arcp contract afn <16 x float> %.esimd2, splat (float 0xBF8E8B7E40000000)
  %21 = fadd reassoc nsz arcp contract afn <16 x float> %19, %20
  %22 = fadd reassoc nsz arcp contract afn <16 x float> %21, splat (float 0x3FC75E6BC0000000)
  %23 = fmul reassoc nsz arcp contract afn <16 x float> %22, %10
  %24 = fmul reassoc nsz arcp contract afn <16 x float> %.esimd2, splat (float 0x3FD9563EE0000000)
  %25 = fadd reassoc nsz arcp contract afn <16 x float> %24, splat (float 0x3FF1F1FDE0000000)
  %26 = fmul reassoc nsz arcp contract afn <16 x float> %25, %9
  %27 = fadd reassoc nsz arcp contract afn <16 x float> %23, %26
  %28 = fmul reassoc nsz arcp contract afn <16 x float> %.esimd2, splat (float 0x3FE461A1E0000000)
  %29 = fadd reassoc nsz arcp contract afn <16 x float> %27, %28
  %30 = fadd reassoc nsz arcp contract afn <16 x float> %29, splat (float 1.000000e+00)
  %31 = fdiv reassoc nsz arcp contract afn <16 x float> %16, %30
  %32 = fadd reassoc nsz arcp contract afn <16 x float> %31, splat (float 0xBFF921FB60000000)
  %.esimd3 = call <16 x float> @llvm.genx.wrregionf.v16f32.v16f32.i16.v16i1(<16 x float> %31, <16 x float> %32, i32 0, i32 16, i32 1, i16 0, i32 16, <16 x i1> %7)
  %.esimd4 = call <16 x float> @llvm.genx.absf.v16f32(<16 x float> %.esimd3)
  %33 = fmul reassoc nsz arcp contract afn <16 x float> %.esimd4, %.esimd1
  %.esimd5 = call <16 x float> @llvm.genx.absf.v16f32(<16 x float> %5)
  %34 = fcmp reassoc nsz arcp contract afn olt <16 x float> %.esimd5, splat (float 0x3EE4F8B580000000)
  %35 = fcmp reassoc nsz arcp contract afn olt <16 x float> %5, splat (float 0xBEE4F8B580000000)
  %36 = and <16 x i1> %34, %35
  %.esimd6 = call <16 x float> @llvm.genx.wrregionf.v16f32.v16f32.i16.v16i1(<16 x float> zeroinitializer, <16 x float> splat (float 0xBFF921FB60000000), i32 0, i32 16, i32 1, i16 0, i32 16, <16 x i1> %36)
  %37 = fcmp reassoc nsz arcp contract afn ogt <16 x float> %5, splat (float 0x3EE4F8B580000000)
  %38 = and <16 x i1> %34, %37
  %.esimd8 = call <16 x float> @llvm.genx.wrregionf.v16f32.v16f32.i16.v16i1(<16 x float> %.esimd6, <16 x float> splat (float 0x3FF921FB60000000), i32 0, i32 16, i32 1, i16 0, i32 16, <16 x i1> %38)
  %39 = fadd reassoc nsz arcp contract afn <16 x float> %33, splat (float 0xC00921FB60000000)
  %.esimd9 = call <16 x float> @llvm.genx.wrregionf.v16f32.v16f32.i16.v16i1(<16 x float> %.esimd8, <16 x float> %39, i32 0, i32 16, i32 1, i16 0, i32 16, <16 x i1> %35)
  %40 = fadd reassoc nsz arcp contract afn <16 x float> %33, splat (float 0x400921FB60000000)
  %.esimd10 = call <16 x float> @llvm.genx.wrregionf.v16f32.v16f32.i16.v16i1(<16 x float> %.esimd9, <16 x float> %40, i32 0, i32 16, i32 1, i16 0, i32 16, <16 x i1> zeroinitializer)
  %.esimd11 = call <16 x float> @llvm.genx.wrregionf.v16f32.v16f32.i16.v16i1(<16 x float> %.esimd10, <16 x float> %33, i32 0, i32 16, i32 1, i16 0, i32 16, <16 x i1> %37)
  %41 = fcmp reassoc nsz arcp contract afn olt <16 x float> %5, zeroinitializer
  %.esimd13 = call <16 x float> @llvm.genx.wrregionf.v16f32.v16f32.i16.v16i1(<16 x float> splat (float 1.000000e+00), <16 x float> splat (float -1.000000e+00), i32 0, i32 16, i32 1, i16 0, i32 16, <16 x i1> %41)
  %42 = fcmp reassoc nsz arcp contract afn ogt <16 x float> %.esimd5, splat (float 4.000000e+01)
  %43 = fcmp reassoc nsz arcp contract afn ole <16 x float> %.esimd5, splat (float 4.000000e+01)
  %.esimd14 = call <16 x float> @llvm.genx.wrregionf.v16f32.v16f32.i16.v16i1(<16 x float> %5, <16 x float> %.esimd13, i32 0, i32 16, i32 1, i16 0, i32 16, <16 x i1> %42)
  %44 = fmul reassoc nsz arcp contract afn <16 x float> %.esimd5, splat (float 0x4007154760000000)
  %45 = call reassoc nsz arcp contract afn spir_func noundef <16 x float> @_Z23__spirv_ocl_native_exp2IfLi16EEN4sycl3_V13ext5intel5esimd6detail15raw_vector_typeINS5_19element_type_traitsIT_vE4RawTEXT0_EE4typeESC_(<16 x float> noundef %44) #17, !noalias !773
  %46 = fadd reassoc nsz arcp contract afn <16 x float> %45, splat (float -1.000000e+00)
  %47 = fadd reassoc nsz arcp contract afn <16 x float> %45, splat (float 1.000000e+00)
  %48 = fmul reassoc nsz arcp contract afn <16 x float> %46, %.esimd13
  %49 = fdiv reassoc nsz arcp contract afn <16 x float> %48, %47
  %50 = fcmp reassoc nsz arcp contract afn ogt <16 x float> %.esimd5, splat (float 0x3F0797CC40000000)
  %51 = and <16 x i1> %50, %43
  %.esimd15 = call <16 x float> @llvm.genx.wrregionf.v16f32.v16f32.i16.v16i1(<16 x float> %.esimd14, <16 x float> %49, i32 0, i32 16, i32 1, i16 0, i32 16, <16 x i1> %51)
  %52 = fadd reassoc nsz arcp contract afn <16 x float> %.esimd11, %.esimd15
  %53 = fadd reassoc nsz arcp contract afn <16 x float> %5, splat (float 1.000000e+00)
  %.esimd16 = call <16 x float> @llvm.genx.absf.v16f32(<16 x float> %53)
  %54 = bitcast <16 x float> %5 to <16 x i32>
  %55 = and <16 x i32> %54, splat (i32 -2147483648)
  %56 = fdiv reassoc nsz arcp contract afn <16 x float> %.esimd5, %.esimd16
  %.esimd18 = call <16 x float> @llvm.genx.rndz.v16f32(<16 x float> %56)
  %57 = fmul reassoc nsz arcp contract afn <16 x float> %.esimd16, %.esimd18
  %58 = fsub reassoc nsz arcp contract afn <16 x float> %.esimd5, %57
  %59 = fcmp reassoc nsz arcp contract afn oge <16 x float> %58, zeroinitializer
  %.esimd19 = call <16 x float> @llvm.genx.wrregionf.v16f32.v16f32.i16.v16i1(<16 x float> %.esimd16, <16 x float> zeroinitializer, i32 0, i32 16, i32 1, i16 0, i32 16, <16 x i1> %59)
  %60 = fadd reassoc nsz arcp contract afn <16 x float> %58, %.esimd19
  %.esimd20 = call <16 x float> @llvm.genx.absf.v16f32(<16 x float> %60)
  %61 = bitcast <16 x float> %.esimd20 to <16 x i32>
  %62 = or <16 x i32> %55, %61
  %63 = bitcast <16 x i32> %62 to <16 x float>
  %64 = fadd reassoc nsz arcp contract afn <16 x float> %52, %63
  %65 = call reassoc nsz arcp contract afn spir_func noundef <16 x float> @_Z12__spirv_FRemIfLi16EEN4sycl3_V13ext5intel5esimd6detail15raw_vector_typeINS5_19element_type_traitsIT_vE4RawTEXT0_EE4typeESC_SC_(<16 x float> noundef %5, <16 x float> noundef %53) #17, !noalias !907
  %66 = fadd reassoc nsz arcp contract afn <16 x float> %64, %65
  %67 = call <16 x float> @llvm.fma.v16f32(<16 x float> %5, <16 x float> %5, <16 x float> %5)
  %68 = fadd reassoc nsz arcp contract afn <16 x float> %66, %67
  store <16 x float> %68, ptr addrspace(4) %4, align 4
  ret void
}

; Function Attrs: alwaysinline convergent nounwind
declare dso_local spir_func noundef <16 x float> @_Z24__spirv_ocl_native_recipIfLi16EEN4sycl3_V13ext5intel5esimd6detail15raw_vector_typeINS5_19element_type_traitsIT_vE4RawTEXT0_EE4typeESC_(<16 x float> noundef) local_unnamed_addr #2

; Function Attrs: alwaysinline convergent nounwind
declare dso_local spir_func noundef <16 x float> @_Z23__spirv_ocl_native_exp2IfLi16EEN4sycl3_V13ext5intel5esimd6detail15raw_vector_typeINS5_19element_type_traitsIT_vE4RawTEXT0_EE4typeESC_(<16 x float> noundef) local_unnamed_addr #2

; Function Attrs: alwaysinline convergent nounwind
declare dso_local spir_func noundef <16 x float> @_Z12__spirv_FRemIfLi16EEN4sycl3_V13ext5intel5esimd6detail15raw_vector_typeINS5_19element_type_traitsIT_vE4RawTEXT0_EE4typeESC_SC_(<16 x float> noundef, <16 x float> noundef) local_unnamed_addr #2

; Function Attrs: convergent mustprogress norecurse nounwind
define weak_odr dso_local spir_kernel void @_ZTSZ6l_Dp4aRN4sycl3_V15queueEPiS3_E4Dp4a(ptr addrspace(1) noundef align 4 "VCArgumentIOKind"="0" %0, ptr addrspace(1) noundef align 4 "VCArgumentIOKind"="0" %1) local_unnamed_addr #1 comdat !kernel_arg_accessor_ptr !14 !sycl_explicit_simd !13 !intel_reqd_sub_group_size !15 !sycl_used_aspects !16 !sycl_fixed_targets !13 !sycl_kernel_omit_args !14 {
  %3 = addrspacecast ptr addrspace(1) %0 to ptr addrspace(4)
  %4 = addrspacecast ptr addrspace(1) %1 to ptr addrspace(4)
  %5 = load <16 x i32>, ptr addrspace(4) %3, align 4
  %.esimd = call <16 x i32> @llvm.genx.ssdp4a.v16i32.v16i32.v16i32.v16i32(<16 x i32> %5, <16 x i32> %5, <16 x i32> %5)
  store <16 x i32> %.esimd, ptr addrspace(4) %4, align 4
  ret void
}

; Function Attrs: convergent mustprogress norecurse nounwind
define weak_odr dso_local spir_kernel void @_ZTSZ9l_IselectRN4sycl3_V15queueEPiS3_E7Iselect(ptr addrspace(1) noundef align 4 "VCArgumentIOKind"="0" %0, ptr addrspace(1) noundef align 4 "VCArgumentIOKind"="0" %1) local_unnamed_addr #1 comdat !kernel_arg_accessor_ptr !14 !sycl_explicit_simd !13 !intel_reqd_sub_group_size !15 !sycl_used_aspects !16 !sycl_fixed_targets !13 !sycl_kernel_omit_args !14 {
  %3 = addrspacecast ptr addrspace(1) %0 to ptr addrspace(4)
  %4 = addrspacecast ptr addrspace(1) %1 to ptr addrspace(4)
  %5 = load <16 x i32>, ptr addrspace(4) %3, align 4
  %.esimd = call <16 x i32> @llvm.genx.rdregioni.v16i32.v16i32.v16i16(<16 x i32> %5, i32 0, i32 1, i32 0, <16 x i16> <i16 60, i16 56, i16 52, i16 48, i16 44, i16 40, i16 36, i16 32, i16 28, i16 24, i16 20, i16 16, i16 12, i16 8, i16 4, i16 0>, i32 0)
  store <16 x i32> %.esimd, ptr addrspace(4) %4, align 4
  ret void
}

; Function Attrs: convergent mustprogress norecurse nounwind
define weak_odr dso_local spir_kernel void @_ZTSZ7l_DpaswRN4sycl3_V15queueEPiS3_E5Dpasw(ptr addrspace(1) noundef align 4 "VCArgumentIOKind"="0" %0, ptr addrspace(1) noundef align 4 "VCArgumentIOKind"="0" %1) local_unnamed_addr #1 comdat !kernel_arg_accessor_ptr !14 !sycl_explicit_simd !13 !intel_reqd_sub_group_size !15 !sycl_used_aspects !16 !sycl_fixed_targets !13 !sycl_kernel_omit_args !14 {
  %3 = addrspacecast ptr addrspace(1) %0 to ptr addrspace(4)
  %4 = addrspacecast ptr addrspace(1) %1 to ptr addrspace(4)
  %5 = load <32 x i32>, ptr addrspace(4) %3, align 1
  %.esimd = call <64 x i32> @llvm.genx.dpasw.v64i32.v64i32.v32i32(<64 x i32> zeroinitializer, <64 x i32> splat (i32 16843009), <32 x i32> %5, i32 134744072)
  store <64 x i32> %.esimd, ptr addrspace(4) %4, align 4
  ret void
}

; Function Attrs: convergent mustprogress norecurse nounwind
define weak_odr dso_local spir_kernel void @_ZTSZ13l_DpasHalfAccRN4sycl3_V15queueEPNS0_6detail9half_impl4halfES6_E11DpasHalfAcc(ptr addrspace(1) noundef align 2 "VCArgumentIOKind"="0" %0, ptr addrspace(1) noundef align 2 "VCArgumentIOKind"="0" %1) local_unnamed_addr #1 comdat !kernel_arg_accessor_ptr !14 !sycl_explicit_simd !13 !intel_reqd_sub_group_size !15 !sycl_used_aspects !977 !sycl_fixed_targets !13 !sycl_kernel_omit_args !14 {
  %3 = addrspacecast ptr addrspace(1) %0 to ptr addrspace(4)
  %4 = addrspacecast ptr addrspace(1) %1 to ptr addrspace(4)
  %5 = load <128 x half>, ptr addrspace(4) %3, align 2
  %.esimd = call <128 x half> @llvm.genx.dpas2.v128f16.v128f16.v128i32.v64i32(<128 x half> %5, <128 x i32> splat (i32 1006648320), <64 x i32> splat (i32 1006648320), i32 10, i32 10, i32 8, i32 8, i32 0, i32 0)
  store <128 x half> %.esimd, ptr addrspace(4) %4, align 2
  ret void
}

; Function Attrs: convergent mustprogress norecurse nounwind
define weak_odr dso_local spir_kernel void @_ZTSZ11l_DpasBfAccRN4sycl3_V15queueEPNS0_3ext6oneapi8bfloat16ES6_E9DpasBfAcc(ptr addrspace(1) noundef align 2 "VCArgumentIOKind"="0" %0, ptr addrspace(1) noundef align 2 "VCArgumentIOKind"="0" %1) local_unnamed_addr #1 comdat !kernel_arg_accessor_ptr !14 !sycl_explicit_simd !13 !intel_reqd_sub_group_size !15 !sycl_used_aspects !16 !sycl_fixed_targets !13 !sycl_kernel_omit_args !14 {
  %3 = addrspacecast ptr addrspace(1) %0 to ptr addrspace(4)
  %4 = addrspacecast ptr addrspace(1) %1 to ptr addrspace(4)
  %5 = load <128 x i16>, ptr addrspace(4) %3, align 2
  %.esimd = call <1 x half> @llvm.genx.bf.cvt.v1f16.v1f32(<1 x float> splat (float 1.000000e+00))
  %6 = bitcast <1 x half> %.esimd to <1 x i16>
  %7 = shufflevector <1 x i16> %6, <1 x i16> poison, <256 x i32> zeroinitializer
  %8 = shufflevector <1 x i16> %6, <1 x i16> poison, <128 x i32> zeroinitializer
  %9 = bitcast <128 x i16> %8 to <64 x i32>
  %10 = bitcast <256 x i16> %7 to <128 x i32>
  %.esimd2 = call <128 x i16> @llvm.genx.dpas2.v128i16.v128i16.v128i32.v64i32(<128 x i16> %5, <128 x i32> %10, <64 x i32> %9, i32 9, i32 9, i32 8, i32 8, i32 0, i32 0)
  store <128 x i16> %.esimd2, ptr addrspace(4) %4, align 2
  ret void
}

; Function Attrs: convergent mustprogress norecurse nounwind
define weak_odr dso_local spir_kernel void @_ZTSZ6l_Hi16RN4sycl3_V15queueEPiS3_E4Hi16(ptr addrspace(1) noundef align 4 "VCArgumentIOKind"="0" %0, ptr addrspace(1) noundef align 4 "VCArgumentIOKind"="0" %1) local_unnamed_addr #1 comdat !kernel_arg_accessor_ptr !14 !sycl_explicit_simd !13 !intel_reqd_sub_group_size !15 !sycl_used_aspects !16 !sycl_fixed_targets !13 !sycl_kernel_omit_args !14 {
  %3 = addrspacecast ptr addrspace(1) %0 to ptr addrspace(4)
  %4 = addrspacecast ptr addrspace(1) %1 to ptr addrspace(4)
  %5 = ptrtoint ptr addrspace(4) %3 to i64
  %6 = insertelement <16 x i64> poison, i64 %5, i64 0
  %7 = shufflevector <16 x i64> %6, <16 x i64> poison, <16 x i32> zeroinitializer
  %8 = add <16 x i64> %7, <i64 0, i64 4, i64 8, i64 12, i64 16, i64 20, i64 24, i64 28, i64 32, i64 36, i64 40, i64 44, i64 48, i64 52, i64 56, i64 60>
  %.esimd = call <16 x i32> @llvm.genx.lsc.load.merge.stateless.v16i32.v16i1.v16i64(<16 x i1> splat (i1 true), i8 0, i8 0, i8 0, i16 1, i32 0, i8 7, i8 1, i8 1, i8 0, <16 x i64> %8, i32 0, <16 x i32> undef)
  store <16 x i32> %.esimd, ptr addrspace(4) %4, align 4
  ret void
}

; Function Attrs: convergent mustprogress norecurse nounwind
define weak_odr dso_local spir_kernel void @_ZTSZ9l_Gather3RN4sycl3_V15queueEPiS3_E7Gather3(ptr addrspace(1) noundef align 4 "VCArgumentIOKind"="0" %0, ptr addrspace(1) noundef align 4 "VCArgumentIOKind"="0" %1) local_unnamed_addr #1 comdat !kernel_arg_accessor_ptr !14 !sycl_explicit_simd !13 !intel_reqd_sub_group_size !15 !sycl_used_aspects !16 !sycl_fixed_targets !13 !sycl_kernel_omit_args !14 {
  %3 = addrspacecast ptr addrspace(1) %0 to ptr addrspace(4)
  %4 = addrspacecast ptr addrspace(1) %1 to ptr addrspace(4)
  %5 = ptrtoint ptr addrspace(4) %3 to i64
  %6 = insertelement <4 x i64> poison, i64 %5, i64 0
  %7 = shufflevector <4 x i64> %6, <4 x i64> poison, <4 x i32> zeroinitializer
  %8 = add <4 x i64> %7, <i64 0, i64 16, i64 32, i64 48>
  %.esimd = call <12 x i32> @llvm.genx.lsc.load.merge.stateless.v12i32.v4i1.v4i64(<4 x i1> splat (i1 true), i8 0, i8 0, i8 0, i16 1, i32 0, i8 3, i8 3, i8 1, i8 0, <4 x i64> %8, i32 0, <12 x i32> undef)
  store <12 x i32> %.esimd, ptr addrspace(4) %4, align 4
  ret void
}

; Function Attrs: convergent mustprogress norecurse nounwind
define weak_odr dso_local spir_kernel void @_ZTSZ10l_Gather64RN4sycl3_V15queueEPlS3_E8Gather64(ptr addrspace(1) noundef align 8 "VCArgumentIOKind"="0" %0, ptr addrspace(1) noundef align 8 "VCArgumentIOKind"="0" %1) local_unnamed_addr #1 comdat !kernel_arg_accessor_ptr !14 !sycl_explicit_simd !13 !intel_reqd_sub_group_size !15 !sycl_used_aspects !16 !sycl_fixed_targets !13 !sycl_kernel_omit_args !14 {
  %3 = addrspacecast ptr addrspace(1) %0 to ptr addrspace(4)
  %4 = addrspacecast ptr addrspace(1) %1 to ptr addrspace(4)
  %5 = ptrtoint ptr addrspace(4) %3 to i64
  %6 = insertelement <8 x i64> poison, i64 %5, i64 0
  %7 = shufflevector <8 x i64> %6, <8 x i64> poison, <8 x i32> zeroinitializer
  %8 = add <8 x i64> %7, <i64 0, i64 16, i64 32, i64 48, i64 64, i64 80, i64 96, i64 112>
  %.esimd = call <16 x i64> @llvm.genx.lsc.load.merge.stateless.v16i64.v8i1.v8i64(<8 x i1> splat (i1 true), i8 0, i8 0, i8 0, i16 1, i32 0, i8 4, i8 2, i8 1, i8 0, <8 x i64> %8, i32 0, <16 x i64> undef)
  store <16 x i64> %.esimd, ptr addrspace(4) %4, align 8
  ret void
}

; Function Attrs: convergent mustprogress norecurse nounwind
define weak_odr dso_local spir_kernel void @_ZTSZ6l_RgbaRN4sycl3_V15queueEPiS3_E4Rgba(ptr addrspace(1) noundef align 4 "VCArgumentIOKind"="0" %0, ptr addrspace(1) noundef align 4 "VCArgumentIOKind"="0" %1) local_unnamed_addr #1 comdat !kernel_arg_accessor_ptr !14 !sycl_explicit_simd !13 !intel_reqd_sub_group_size !15 !sycl_used_aspects !16 !sycl_fixed_targets !13 !sycl_kernel_omit_args !14 {
  %3 = addrspacecast ptr addrspace(1) %0 to ptr addrspace(4)
  %4 = addrspacecast ptr addrspace(1) %1 to ptr addrspace(4)
  %5 = ptrtoint ptr addrspace(4) %3 to i64
  %6 = insertelement <8 x i64> poison, i64 %5, i64 0
  %7 = shufflevector <8 x i64> %6, <8 x i64> poison, <8 x i32> zeroinitializer
  %8 = add <8 x i64> %7, <i64 0, i64 16, i64 32, i64 48, i64 64, i64 80, i64 96, i64 112>
  %.esimd = call <16 x i32> @llvm.genx.svm.gather4.scaled.v16i32.v8i1.v8i64(<8 x i1> splat (i1 true), i32 9, i16 0, i64 0, <8 x i64> %8, <16 x i32> undef)
  store <16 x i32> %.esimd, ptr addrspace(4) %4, align 4
  ret void
}

; Function Attrs: convergent mustprogress norecurse nounwind
define weak_odr dso_local spir_kernel void @_ZTSZ5l_CasRN4sycl3_V15queueEPjS3_E3Cas(ptr addrspace(1) noundef align 4 "VCArgumentIOKind"="0" %0, ptr addrspace(1) noundef align 4 "VCArgumentIOKind"="0" %1) local_unnamed_addr #1 comdat !kernel_arg_accessor_ptr !14 !sycl_explicit_simd !13 !intel_reqd_sub_group_size !15 !sycl_used_aspects !16 !sycl_fixed_targets !13 !sycl_kernel_omit_args !14 {
  %3 = addrspacecast ptr addrspace(1) %0 to ptr addrspace(4)
  %4 = addrspacecast ptr addrspace(1) %1 to ptr addrspace(4)
  %5 = ptrtoint ptr addrspace(4) %3 to i64
  %6 = insertelement <8 x i64> poison, i64 %5, i64 0
  %7 = shufflevector <8 x i64> %6, <8 x i64> poison, <8 x i32> zeroinitializer
  %8 = add <8 x i64> %7, <i64 0, i64 4, i64 8, i64 12, i64 16, i64 20, i64 24, i64 28>
  %.esimd = call <8 x i32> @llvm.genx.svm.atomic.cmpxchg.v8i32.v8i1.v8i64(<8 x i1> splat (i1 true), <8 x i64> %8, <8 x i32> splat (i32 99), <8 x i32> splat (i32 3), <8 x i32> undef)
  store <8 x i32> %.esimd, ptr addrspace(4) %4, align 4
  ret void
}

; Function Attrs: convergent mustprogress norecurse nounwind
define weak_odr dso_local spir_kernel void @_ZTSZ6l_FCasRN4sycl3_V15queueEPfS3_E4FCas(ptr addrspace(1) noundef align 4 "VCArgumentIOKind"="0" %0, ptr addrspace(1) noundef align 4 "VCArgumentIOKind"="0" %1) local_unnamed_addr #1 comdat !kernel_arg_accessor_ptr !14 !sycl_explicit_simd !13 !intel_reqd_sub_group_size !15 !sycl_used_aspects !16 !sycl_fixed_targets !13 !sycl_kernel_omit_args !14 {
  %3 = addrspacecast ptr addrspace(1) %0 to ptr addrspace(4)
  %4 = addrspacecast ptr addrspace(1) %1 to ptr addrspace(4)
  %5 = ptrtoint ptr addrspace(4) %3 to i64
  %6 = insertelement <8 x i64> poison, i64 %5, i64 0
  %7 = shufflevector <8 x i64> %6, <8 x i64> poison, <8 x i32> zeroinitializer
  %8 = add <8 x i64> %7, <i64 0, i64 4, i64 8, i64 12, i64 16, i64 20, i64 24, i64 28>
  %.esimd = call <8 x float> @llvm.genx.lsc.xatomic.stateless.v8f32.v8i1.v8i64(<8 x i1> splat (i1 true), i8 23, i8 0, i8 0, i16 1, i32 0, i8 3, i8 1, i8 1, i8 0, <8 x i64> %8, <8 x float> splat (float 3.000000e+00), <8 x float> splat (float 9.900000e+01), i32 0, <8 x float> undef)
  store <8 x float> %.esimd, ptr addrspace(4) %4, align 4
  ret void
}

; Function Attrs: convergent mustprogress norecurse nounwind
define weak_odr dso_local spir_kernel void @_ZTSZ8l_Atom16RN4sycl3_V15queueEPsS3_E6Atom16(ptr addrspace(1) noundef align 2 "VCArgumentIOKind"="0" %0, ptr addrspace(1) noundef align 2 "VCArgumentIOKind"="0" %1) local_unnamed_addr #1 comdat !kernel_arg_accessor_ptr !14 !sycl_explicit_simd !13 !intel_reqd_sub_group_size !15 !sycl_used_aspects !16 !sycl_fixed_targets !13 !sycl_kernel_omit_args !14 {
  %3 = addrspacecast ptr addrspace(1) %0 to ptr addrspace(4)
  %4 = addrspacecast ptr addrspace(1) %1 to ptr addrspace(4)
  %5 = ptrtoint ptr addrspace(4) %3 to i64
  %6 = insertelement <8 x i64> poison, i64 %5, i64 0
  %7 = shufflevector <8 x i64> %6, <8 x i64> poison, <8 x i32> zeroinitializer
  %8 = add <8 x i64> %7, <i64 0, i64 2, i64 4, i64 6, i64 8, i64 10, i64 12, i64 14>
  %.esimd = call <8 x i32> @llvm.genx.lsc.xatomic.stateless.v8i32.v8i1.v8i64(<8 x i1> splat (i1 true), i8 14, i8 0, i8 0, i16 1, i32 0, i8 6, i8 1, i8 1, i8 0, <8 x i64> %8, <8 x i32> splat (i32 65535), <8 x i32> undef, i32 0, <8 x i32> undef)
  %9 = bitcast <8 x i32> %.esimd to <16 x i16>
  %.esimd1 = call <8 x i16> @llvm.genx.rdregioni.v8i16.v16i16.i16(<16 x i16> %9, i32 0, i32 8, i32 2, i16 0, i32 0)
  store <8 x i16> %.esimd1, ptr addrspace(4) %4, align 2
  ret void
}

; Function Attrs: convergent mustprogress norecurse nounwind
define weak_odr dso_local spir_kernel void @_ZTSZ10l_AtomHalfRN4sycl3_V15queueEPNS0_6detail9half_impl4halfES6_E8AtomHalf(ptr addrspace(1) noundef align 2 "VCArgumentIOKind"="0" %0, ptr addrspace(1) noundef align 2 "VCArgumentIOKind"="0" %1) local_unnamed_addr #1 comdat !kernel_arg_accessor_ptr !14 !sycl_explicit_simd !13 !intel_reqd_sub_group_size !15 !sycl_used_aspects !977 !sycl_fixed_targets !13 !sycl_kernel_omit_args !14 {
  %3 = addrspacecast ptr addrspace(1) %0 to ptr addrspace(4)
  %4 = addrspacecast ptr addrspace(1) %1 to ptr addrspace(4)
  %5 = ptrtoint ptr addrspace(4) %3 to i64
  %6 = insertelement <8 x i64> poison, i64 %5, i64 0
  %7 = shufflevector <8 x i64> %6, <8 x i64> poison, <8 x i32> zeroinitializer
  %8 = add <8 x i64> %7, <i64 0, i64 2, i64 4, i64 6, i64 8, i64 10, i64 12, i64 14>
  %.esimd = call <8 x i32> @llvm.genx.lsc.xatomic.stateless.v8i32.v8i1.v8i64(<8 x i1> splat (i1 true), i8 22, i8 0, i8 0, i16 1, i32 0, i8 6, i8 1, i8 1, i8 0, <8 x i64> %8, <8 x i32> splat (i32 16896), <8 x i32> undef, i32 0, <8 x i32> undef)
  %9 = bitcast <8 x i32> %.esimd to <16 x half>
  %.esimd1 = call <8 x half> @llvm.genx.rdregionf.v8f16.v16f16.i16(<16 x half> %9, i32 0, i32 8, i32 2, i16 0, i32 0)
  store <8 x half> %.esimd1, ptr addrspace(4) %4, align 2
  ret void
}

; Function Attrs: convergent mustprogress norecurse nounwind
define weak_odr dso_local spir_kernel void @_ZTSZ9l_SlmAtomRN4sycl3_V15queueEPjS3_E7SlmAtom(ptr addrspace(1) noundef align 4 "VCArgumentIOKind"="0" %0, ptr addrspace(1) noundef align 4 "VCArgumentIOKind"="0" %1) local_unnamed_addr #3 comdat !kernel_arg_accessor_ptr !14 !sycl_explicit_simd !13 !intel_reqd_sub_group_size !15 !sycl_used_aspects !16 !sycl_fixed_targets !13 !sycl_kernel_omit_args !14 {
  %3 = addrspacecast ptr addrspace(1) %0 to ptr addrspace(4)
  %4 = addrspacecast ptr addrspace(1) %1 to ptr addrspace(4)
  %5 = load <16 x i32>, ptr addrspace(4) %3, align 4
  store <16 x i32> %5, ptr addrspace(3) null, align 16
  %.esimd = call <8 x i32> @llvm.genx.dword.atomic.cmpxchg.v8i32.v8i1(<8 x i1> splat (i1 true), i32 254, <8 x i32> <i32 0, i32 4, i32 8, i32 12, i32 16, i32 20, i32 24, i32 28>, <8 x i32> splat (i32 99), <8 x i32> splat (i32 3), <8 x i32> undef)
  %6 = load <16 x i32>, ptr addrspace(3) null, align 16
  store <16 x i32> %6, ptr addrspace(4) %4, align 4
  ret void
}

; Function Attrs: convergent mustprogress norecurse nounwind
define weak_odr dso_local spir_kernel void @_ZTSZ10l_SlmAllocRN4sycl3_V15queueEPiS3_E8SlmAlloc(ptr addrspace(1) noundef align 4 "VCArgumentIOKind"="0" %0, ptr addrspace(1) noundef align 4 "VCArgumentIOKind"="0" %1) local_unnamed_addr #4 comdat !kernel_arg_accessor_ptr !14 !sycl_explicit_simd !13 !intel_reqd_sub_group_size !15 !sycl_used_aspects !16 !sycl_fixed_targets !13 !sycl_kernel_omit_args !14 {
  %3 = addrspacecast ptr addrspace(1) %0 to ptr addrspace(4)
  %4 = addrspacecast ptr addrspace(1) %1 to ptr addrspace(4)
  %5 = load <16 x i32>, ptr addrspace(4) %3, align 4
  store <16 x i32> %5, ptr addrspace(3) inttoptr (i32 64 to ptr addrspace(3)), align 16
  store <16 x i32> %5, ptr addrspace(4) %4, align 4
  ret void
}

; Function Attrs: convergent mustprogress norecurse nounwind
define weak_odr dso_local spir_kernel void @_ZTSZ11l_Load2dPadRN4sycl3_V15queueEPiS3_E9Load2dPad(ptr addrspace(1) noundef align 4 "VCArgumentIOKind"="0" %0, ptr addrspace(1) noundef align 4 "VCArgumentIOKind"="0" %1) local_unnamed_addr #1 comdat !kernel_arg_accessor_ptr !14 !sycl_explicit_simd !13 !intel_reqd_sub_group_size !15 !sycl_used_aspects !16 !sycl_fixed_targets !13 !sycl_kernel_omit_args !14 {
  %3 = addrspacecast ptr addrspace(1) %0 to ptr addrspace(4)
  %4 = ptrtoint ptr addrspace(4) %3 to i64
  %.esimd = call <32 x i32> @llvm.genx.lsc.load2d.stateless.v32i32.v1i1.i64(<1 x i1> splat (i1 true), i8 0, i8 0, i8 3, i8 1, i8 2, i16 3, i16 2, i8 0, i64 %4, i32 63, i32 3, i32 63, i32 0, i32 0)
  br label %5

5:                                                ; preds = %8, %2
  %.sroa.0.0 = phi <12 x i32> [ undef, %2 ], [ %.esimd4, %8 ]
  %6 = phi i32 [ 0, %2 ], [ %12, %8 ]
  %7 = icmp samesign ult i32 %6, 2
  br i1 %7, label %8, label %13

8:                                                ; preds = %5
  %9 = trunc nuw nsw i32 %6 to i16
  %10 = shl nuw nsw i16 %9, 6
  %.esimd1 = call <8 x i32> @llvm.genx.rdregioni.v8i32.v32i32.i16(<32 x i32> %.esimd, i32 0, i32 8, i32 1, i16 %10, i32 0)
  %.esimd2 = call <8 x i32> @llvm.genx.rdregioni.v8i32.v8i32.i16(<8 x i32> %.esimd1, i32 4, i32 4, i32 1, i16 0, i32 4)
  %.esimd3 = call <6 x i32> @llvm.genx.rdregioni.v6i32.v8i32.i16(<8 x i32> %.esimd2, i32 4, i32 3, i32 1, i16 0, i32 4)
  %11 = mul nuw nsw i16 %9, 24
  %.esimd4 = call <12 x i32> @llvm.genx.wrregioni.v12i32.v6i32.i16.v6i1(<12 x i32> %.sroa.0.0, <6 x i32> %.esimd3, i32 0, i32 6, i32 1, i16 %11, i32 0, <6 x i1> splat (i1 true))
  %12 = add nuw nsw i32 %6, 1
  br label %5, !llvm.loop !1307

13:                                               ; preds = %5
  %14 = addrspacecast ptr addrspace(1) %1 to ptr addrspace(4)
  store <12 x i32> %.sroa.0.0, ptr addrspace(4) %14, align 4
  ret void
}

; Function Attrs: convergent mustprogress norecurse nounwind
define weak_odr dso_local spir_kernel void @_ZTSZ12l_Load2dDescRN4sycl3_V15queueEPiS3_E10Load2dDesc(ptr addrspace(1) noundef align 4 "VCArgumentIOKind"="0" %0, ptr addrspace(1) noundef align 4 "VCArgumentIOKind"="0" %1) local_unnamed_addr #1 comdat !kernel_arg_accessor_ptr !14 !sycl_explicit_simd !13 !intel_reqd_sub_group_size !15 !sycl_used_aspects !16 !sycl_fixed_targets !13 !sycl_kernel_omit_args !14 {
  %3 = addrspacecast ptr addrspace(1) %0 to ptr addrspace(4)
  %4 = addrspacecast ptr addrspace(1) %1 to ptr addrspace(4)
  %.esimd = call <16 x i32> @llvm.genx.wrregioni.v16i32.v1i32.i16.v1i1(<16 x i32> zeroinitializer, <1 x i32> splat (i32 263), i32 0, i32 1, i32 1, i16 28, i32 0, <1 x i1> splat (i1 true))
  %5 = ptrtoint ptr addrspace(4) %3 to i64
  %6 = insertelement <1 x i64> poison, i64 %5, i64 0
  %7 = bitcast <16 x i32> %.esimd to <8 x i64>
  %.esimd1 = call <8 x i64> @llvm.genx.wrregioni.v8i64.v1i64.i16.v1i1(<8 x i64> %7, <1 x i64> %6, i32 0, i32 1, i32 1, i16 0, i32 0, <1 x i1> splat (i1 true))
  %8 = bitcast <8 x i64> %.esimd1 to <16 x i32>
  %.esimd2 = call <16 x i32> @llvm.genx.wrregioni.v16i32.v1i32.i16.v1i1(<16 x i32> %8, <1 x i32> splat (i32 63), i32 0, i32 1, i32 1, i16 8, i32 0, <1 x i1> splat (i1 true))
  %.esimd3 = call <16 x i32> @llvm.genx.wrregioni.v16i32.v1i32.i16.v1i1(<16 x i32> %.esimd2, <1 x i32> splat (i32 3), i32 0, i32 1, i32 1, i16 12, i32 0, <1 x i1> splat (i1 true))
  %.esimd4 = call <16 x i32> @llvm.genx.wrregioni.v16i32.v1i32.i16.v1i1(<16 x i32> %.esimd3, <1 x i32> splat (i32 63), i32 0, i32 1, i32 1, i16 16, i32 0, <1 x i1> splat (i1 true))
  %.esimd5 = call <16 x i32> @llvm.genx.wrregioni.v16i32.v1i32.i16.v1i1(<16 x i32> %.esimd4, <1 x i32> zeroinitializer, i32 0, i32 1, i32 1, i16 20, i32 0, <1 x i1> splat (i1 true))
  %.esimd6 = call <16 x i32> @llvm.genx.wrregioni.v16i32.v1i32.i16.v1i1(<16 x i32> %.esimd5, <1 x i32> zeroinitializer, i32 0, i32 1, i32 1, i16 24, i32 0, <1 x i1> splat (i1 true))
  %.esimd7 = call <16 x i32> @llvm.genx.lsc.load.2d.ugm.desc.v16i32.v2i8(i1 true, <2 x i8> zeroinitializer, i8 1, i16 8, i16 2, <16 x i32> %.esimd6, i32 0, i32 0, <16 x i32> undef)
  store <16 x i32> %.esimd7, ptr addrspace(4) %4, align 4
  ret void
}

; Function Attrs: convergent mustprogress norecurse nounwind
define weak_odr dso_local spir_kernel void @_ZTSZ13l_Store2dDescRN4sycl3_V15queueEPiS3_E11Store2dDesc(ptr addrspace(1) noundef align 4 "VCArgumentIOKind"="0" %0) local_unnamed_addr #1 comdat !kernel_arg_accessor_ptr !397 !sycl_explicit_simd !13 !intel_reqd_sub_group_size !15 !sycl_used_aspects !16 !sycl_fixed_targets !13 !sycl_kernel_omit_args !397 {
  %2 = addrspacecast ptr addrspace(1) %0 to ptr addrspace(4)
  %.esimd = call <16 x i32> @llvm.genx.wrregioni.v16i32.v1i32.i16.v1i1(<16 x i32> zeroinitializer, <1 x i32> splat (i32 261), i32 0, i32 1, i32 1, i16 28, i32 0, <1 x i1> splat (i1 true))
  %3 = ptrtoint ptr addrspace(4) %2 to i64
  %4 = insertelement <1 x i64> poison, i64 %3, i64 0
  %5 = bitcast <16 x i32> %.esimd to <8 x i64>
  %.esimd1 = call <8 x i64> @llvm.genx.wrregioni.v8i64.v1i64.i16.v1i1(<8 x i64> %5, <1 x i64> %4, i32 0, i32 1, i32 1, i16 0, i32 0, <1 x i1> splat (i1 true))
  %6 = bitcast <8 x i64> %.esimd1 to <16 x i32>
  %.esimd2 = call <16 x i32> @llvm.genx.wrregioni.v16i32.v1i32.i16.v1i1(<16 x i32> %6, <1 x i32> splat (i32 63), i32 0, i32 1, i32 1, i16 8, i32 0, <1 x i1> splat (i1 true))
  %.esimd3 = call <16 x i32> @llvm.genx.wrregioni.v16i32.v1i32.i16.v1i1(<16 x i32> %.esimd2, <1 x i32> splat (i32 3), i32 0, i32 1, i32 1, i16 12, i32 0, <1 x i1> splat (i1 true))
  %.esimd4 = call <16 x i32> @llvm.genx.wrregioni.v16i32.v1i32.i16.v1i1(<16 x i32> %.esimd3, <1 x i32> splat (i32 63), i32 0, i32 1, i32 1, i16 16, i32 0, <1 x i1> splat (i1 true))
  %.esimd5 = call <16 x i32> @llvm.genx.wrregioni.v16i32.v1i32.i16.v1i1(<16 x i32> %.esimd4, <1 x i32> zeroinitializer, i32 0, i32 1, i32 1, i16 20, i32 0, <1 x i1> splat (i1 true))
  %.esimd6 = call <16 x i32> @llvm.genx.wrregioni.v16i32.v1i32.i16.v1i1(<16 x i32> %.esimd5, <1 x i32> zeroinitializer, i32 0, i32 1, i32 1, i16 24, i32 0, <1 x i1> splat (i1 true))
  call void @llvm.genx.lsc.store.2d.ugm.desc.v2i8.v12i32(i1 true, <2 x i8> zeroinitializer, i8 1, i16 6, i16 2, <16 x i32> %.esimd6, i32 0, i32 0, <12 x i32> <i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12>)
  ret void
}

; Function Attrs: convergent mustprogress norecurse nounwind
define weak_odr dso_local spir_kernel void @_ZTSZ9l_Load2dTRN4sycl3_V15queueEPiS3_E7Load2dT(ptr addrspace(1) noundef align 4 "VCArgumentIOKind"="0" %0, ptr addrspace(1) noundef align 4 "VCArgumentIOKind"="0" %1) local_unnamed_addr #1 comdat !kernel_arg_accessor_ptr !14 !sycl_explicit_simd !13 !intel_reqd_sub_group_size !15 !sycl_used_aspects !16 !sycl_fixed_targets !13 !sycl_kernel_omit_args !14 {
  %3 = addrspacecast ptr addrspace(1) %0 to ptr addrspace(4)
  %4 = addrspacecast ptr addrspace(1) %1 to ptr addrspace(4)
  %5 = ptrtoint ptr addrspace(4) %3 to i64
  %.esimd = call <24 x i32> @llvm.genx.lsc.load2d.stateless.v24i32.v1i1.i64(<1 x i1> splat (i1 true), i8 0, i8 0, i8 3, i8 2, i8 1, i16 3, i16 3, i8 0, i64 %5, i32 63, i32 3, i32 63, i32 0, i32 0)
  %.esimd1 = call <12 x i32> @llvm.genx.rdregioni.v12i32.v24i32.i16(<24 x i32> %.esimd, i32 0, i32 12, i32 1, i16 0, i32 0)
  %.esimd2 = call <12 x i32> @llvm.genx.rdregioni.v12i32.v12i32.i16(<12 x i32> %.esimd1, i32 4, i32 4, i32 1, i16 0, i32 4)
  %.esimd3 = call <9 x i32> @llvm.genx.rdregioni.v9i32.v12i32.i16(<12 x i32> %.esimd2, i32 4, i32 3, i32 1, i16 0, i32 4)
  store <9 x i32> %.esimd3, ptr addrspace(4) %4, align 4
  ret void
}

; Function Attrs: convergent mustprogress norecurse nounwind
define weak_odr dso_local spir_kernel void @_ZTSZ11l_Load2dBadRN4sycl3_V15queueEPiS3_E9Load2dBad(ptr addrspace(1) noundef align 4 "VCArgumentIOKind"="0" %0, ptr addrspace(1) noundef align 4 "VCArgumentIOKind"="0" %1) local_unnamed_addr #1 comdat !kernel_arg_accessor_ptr !14 !sycl_explicit_simd !13 !intel_reqd_sub_group_size !15 !sycl_used_aspects !16 !sycl_fixed_targets !13 !sycl_kernel_omit_args !14 {
  %3 = addrspacecast ptr addrspace(1) %0 to ptr addrspace(4)
  %4 = addrspacecast ptr addrspace(1) %1 to ptr addrspace(4)
  %5 = getelementptr inbounds nuw i32, ptr addrspace(4) %3, i64 1, !intel-tbaa !384
  %6 = ptrtoint ptr addrspace(4) %5 to i64
  %.esimd = call <16 x i32> @llvm.genx.lsc.load2d.stateless.v16i32.v1i1.i64(<1 x i1> splat (i1 true), i8 0, i8 0, i8 3, i8 1, i8 1, i16 4, i16 2, i8 0, i64 %6, i32 19, i32 3, i32 19, i32 0, i32 0)
  %.esimd1 = call <8 x i32> @llvm.genx.rdregioni.v8i32.v16i32.i16(<16 x i32> %.esimd, i32 0, i32 8, i32 1, i16 0, i32 0)
  store <8 x i32> %.esimd1, ptr addrspace(4) %4, align 4
  ret void
}

; Function Attrs: convergent mustprogress norecurse nounwind
define weak_odr dso_local spir_kernel void @_ZTSZ12l_MisalignedRN4sycl3_V15queueEPiS3_E10Misaligned(ptr addrspace(1) noundef align 4 "VCArgumentIOKind"="0" %0, ptr addrspace(1) noundef align 4 "VCArgumentIOKind"="0" %1) local_unnamed_addr #1 comdat !kernel_arg_accessor_ptr !14 !sycl_explicit_simd !13 !intel_reqd_sub_group_size !15 !sycl_used_aspects !16 !sycl_fixed_targets !13 !sycl_kernel_omit_args !14 {
  %3 = getelementptr inbounds nuw i32, ptr addrspace(1) %0, i64 1, !intel-tbaa !384
  %4 = addrspacecast ptr addrspace(1) %3 to ptr addrspace(4)
  %5 = getelementptr inbounds nuw i8, ptr addrspace(1) %1, i64 2, !intel-tbaa !297
  %6 = addrspacecast ptr addrspace(1) %5 to ptr addrspace(4)
  %7 = load <8 x i32>, ptr addrspace(4) %6, align 4
  store <8 x i32> %7, ptr addrspace(4) %4, align 16
  ret void
}

; Function Attrs: convergent mustprogress norecurse nounwind
define weak_odr dso_local spir_kernel void @_ZTSZ9l_NbAllocRN4sycl3_V15queueEPiS3_E7NbAlloc(ptr addrspace(1) noundef align 4 "VCArgumentIOKind"="0" %0) local_unnamed_addr #5 comdat !kernel_arg_accessor_ptr !397 !sycl_explicit_simd !13 !intel_reqd_sub_group_size !15 !sycl_fixed_targets !13 !sycl_kernel_omit_args !397 {
  call void @llvm.genx.fence(i8 33)
  call void @llvm.genx.nbarrier.arrive(i8 1, i8 0, i8 2, i8 2)
  call void @llvm.genx.nbarrier(i8 0, i8 1, i8 0)
  %2 = load i64, ptr addrspace(1) @__spirv_BuiltInLocalInvocationId, align 32, !noalias !1504
  %3 = getelementptr inbounds i32, ptr addrspace(1) %0, i64 %2
  store i32 1, ptr addrspace(1) %3, align 4, !tbaa !384
  ret void
}

; Function Attrs: convergent mustprogress norecurse nounwind
define weak_odr dso_local spir_kernel void @_ZTSZ11l_NbTooHighRN4sycl3_V15queueEPiS3_E9NbTooHigh(ptr addrspace(1) noundef align 4 "VCArgumentIOKind"="0" %0) local_unnamed_addr #5 comdat !kernel_arg_accessor_ptr !397 !sycl_explicit_simd !13 !intel_reqd_sub_group_size !15 !sycl_fixed_targets !13 !sycl_kernel_omit_args !397 {
  call void @llvm.genx.fence(i8 33)
  call void @llvm.genx.nbarrier.arrive(i8 40, i8 0, i8 2, i8 2)
  call void @llvm.genx.nbarrier(i8 0, i8 40, i8 0)
  %2 = load i64, ptr addrspace(1) @__spirv_BuiltInLocalInvocationId, align 32, !noalias !1524
  %3 = getelementptr inbounds i32, ptr addrspace(1) %0, i64 %2
  store i32 1, ptr addrspace(1) %3, align 4, !tbaa !384
  ret void
}

; Function Attrs: convergent mustprogress norecurse nounwind
define weak_odr dso_local spir_kernel void @_ZTSZ7l_SplitRN4sycl3_V15queueEPiS3_E5Split(ptr addrspace(1) noundef align 4 "VCArgumentIOKind"="0" %0) local_unnamed_addr #6 comdat !kernel_arg_accessor_ptr !397 !sycl_explicit_simd !13 !intel_reqd_sub_group_size !15 !sycl_fixed_targets !13 !sycl_kernel_omit_args !397 {
  call void @llvm.genx.sbarrier(i8 1)
  call void @llvm.genx.sbarrier(i8 0)
  %2 = load i64, ptr addrspace(1) @__spirv_BuiltInLocalInvocationId, align 32, !noalias !1544
  %3 = getelementptr inbounds i32, ptr addrspace(1) %0, i64 %2
  store i32 1, ptr addrspace(1) %3, align 4, !tbaa !384
  ret void
}

; Function Attrs: mustprogress norecurse nounwind
define weak_odr dso_local spir_kernel void @_ZTSZ6l_HwIdRN4sycl3_V15queueEPiS3_E4HwId(ptr addrspace(1) noundef align 4 "VCArgumentIOKind"="0" %0) local_unnamed_addr #7 comdat !kernel_arg_accessor_ptr !397 !sycl_explicit_simd !13 !intel_reqd_sub_group_size !15 !sycl_fixed_targets !13 !sycl_kernel_omit_args !397 {
  %2 = load i64, ptr addrspace(1) @__spirv_BuiltInLocalInvocationId, align 32, !noalias !1563
  %3 = getelementptr inbounds i32, ptr addrspace(1) %0, i64 %2
  store i32 0, ptr addrspace(1) %3, align 4, !tbaa !384
  ret void
}

; Function Attrs: convergent mustprogress norecurse nounwind
define weak_odr dso_local spir_kernel void @_ZTSZ8l_AssertRN4sycl3_V15queueEPiS3_E6Assert(ptr addrspace(1) noundef align 4 "VCArgumentIOKind"="0" %0, ptr addrspace(1) noundef align 4 "VCArgumentIOKind"="0" %1) local_unnamed_addr #1 comdat !kernel_arg_accessor_ptr !14 !sycl_explicit_simd !13 !intel_reqd_sub_group_size !15 !sycl_fixed_targets !13 !sycl_kernel_omit_args !14 {
  %3 = load i32, ptr addrspace(1) %0, align 4, !tbaa !384
  %4 = icmp eq i32 %3, 0
  br i1 %4, label %6, label %5

5:                                                ; preds = %2
  tail call spir_func void @__assert_fail(ptr addrspace(4) noundef addrspacecast (ptr addrspace(1) @.str to ptr addrspace(4)), ptr addrspace(4) noundef addrspacecast (ptr addrspace(1) @.str.1 to ptr addrspace(4)), i32 noundef 51, ptr addrspace(4) noundef addrspacecast (ptr addrspace(1) @__PRETTY_FUNCTION__._ZZ8l_AssertRN4sycl3_V15queueEPiS3_ENKUlvE_clEv to ptr addrspace(4))) #17
  br label %6

6:                                                ; preds = %5, %2
  store i32 1, ptr addrspace(1) %1, align 4, !tbaa !384
  ret void
}

; Function Attrs: convergent nofree noinline nounwind
declare dso_local spir_func void @__assert_fail(ptr addrspace(4) noundef, ptr addrspace(4) noundef, i32 noundef, ptr addrspace(4) noundef) local_unnamed_addr #8

; Function Attrs: convergent mustprogress norecurse nounwind
define weak_odr dso_local spir_kernel void @_ZTSZ5l_VolRN4sycl3_V15queueEPiS3_E3Vol(ptr addrspace(1) noundef align 4 "VCArgumentIOKind"="0" %0, ptr addrspace(1) noundef align 4 "VCArgumentIOKind"="0" %1) local_unnamed_addr #1 comdat !kernel_arg_accessor_ptr !14 !sycl_explicit_simd !13 !intel_reqd_sub_group_size !15 !sycl_used_aspects !16 !sycl_fixed_targets !13 !sycl_kernel_omit_args !14 {
  %3 = addrspacecast ptr addrspace(1) %0 to ptr addrspace(4)
  %4 = load <16 x i32>, ptr addrspace(4) %3, align 4
  %.esimd = call <8 x i32> @llvm.genx.rdregioni.v8i32.v16i32.i16(<16 x i32> %4, i32 0, i32 8, i32 1, i16 0, i32 0)
  %.esimd1 = call <8 x i32> @llvm.genx.rdregioni.v8i32.v16i32.i16(<16 x i32> %4, i32 0, i32 8, i32 1, i16 32, i32 0)
  %5 = add <8 x i32> %.esimd, %.esimd1
  %.esimd2 = call <4 x i32> @llvm.genx.rdregioni.v4i32.v8i32.i16(<8 x i32> %5, i32 0, i32 4, i32 1, i16 0, i32 0)
  %.esimd3 = call <4 x i32> @llvm.genx.rdregioni.v4i32.v8i32.i16(<8 x i32> %5, i32 0, i32 4, i32 1, i16 16, i32 0)
  %6 = add <4 x i32> %.esimd2, %.esimd3
  %.esimd4 = call <2 x i32> @llvm.genx.rdregioni.v2i32.v4i32.i16(<4 x i32> %6, i32 0, i32 2, i32 1, i16 0, i32 0)
  %.esimd5 = call <2 x i32> @llvm.genx.rdregioni.v2i32.v4i32.i16(<4 x i32> %6, i32 0, i32 2, i32 1, i16 8, i32 0)
  %7 = add <2 x i32> %.esimd4, %.esimd5
  %.esimd6 = call <1 x i32> @llvm.genx.rdregioni.v1i32.v2i32.i16(<2 x i32> %7, i32 0, i32 1, i32 1, i16 0, i32 0)
  %.esimd7 = call <1 x i32> @llvm.genx.rdregioni.v1i32.v2i32.i16(<2 x i32> %7, i32 0, i32 1, i32 1, i16 4, i32 0)
  %8 = add <1 x i32> %.esimd6, %.esimd7
  %9 = extractelement <1 x i32> %8, i64 0
  %.esimd10 = call <8 x i32> @llvm.genx.smax.v8i32.v8i32(<8 x i32> %.esimd, <8 x i32> %.esimd1)
  %.esimd11 = call <4 x i32> @llvm.genx.rdregioni.v4i32.v8i32.i16(<8 x i32> %.esimd10, i32 0, i32 4, i32 1, i16 0, i32 0)
  %.esimd12 = call <4 x i32> @llvm.genx.rdregioni.v4i32.v8i32.i16(<8 x i32> %.esimd10, i32 0, i32 4, i32 1, i16 16, i32 0)
  %.esimd13 = call <4 x i32> @llvm.genx.smax.v4i32.v4i32(<4 x i32> %.esimd11, <4 x i32> %.esimd12)
  %.esimd14 = call <2 x i32> @llvm.genx.rdregioni.v2i32.v4i32.i16(<4 x i32> %.esimd13, i32 0, i32 2, i32 1, i16 0, i32 0)
  %.esimd15 = call <2 x i32> @llvm.genx.rdregioni.v2i32.v4i32.i16(<4 x i32> %.esimd13, i32 0, i32 2, i32 1, i16 8, i32 0)
  %.esimd16 = call <2 x i32> @llvm.genx.smax.v2i32.v2i32(<2 x i32> %.esimd14, <2 x i32> %.esimd15)
  %.esimd17 = call <1 x i32> @llvm.genx.rdregioni.v1i32.v2i32.i16(<2 x i32> %.esimd16, i32 0, i32 1, i32 1, i16 0, i32 0)
  %.esimd18 = call <1 x i32> @llvm.genx.rdregioni.v1i32.v2i32.i16(<2 x i32> %.esimd16, i32 0, i32 1, i32 1, i16 4, i32 0)
  %.esimd19 = call <1 x i32> @llvm.genx.smax.v1i32.v1i32(<1 x i32> %.esimd17, <1 x i32> %.esimd18)
  %10 = extractelement <1 x i32> %.esimd19, i64 0
  %11 = add nsw i32 %9, %10
  store i32 %11, ptr addrspace(1) %1, align 4, !tbaa !384
  %12 = icmp sgt <16 x i32> %4, splat (i32 3)
  %.esimd20 = call i1 @llvm.genx.any.v16i1(<16 x i1> %12)
  %13 = zext i1 %.esimd20 to i32
  %14 = getelementptr inbounds nuw i32, ptr addrspace(1) %1, i64 1
  store i32 %13, ptr addrspace(1) %14, align 4, !tbaa !384
  ret void
}

; Function Attrs: nounwind willreturn memory(none)
; Unknown intrinsic
declare !genx_intrinsic_id !1753 <16 x half> @llvm.genx.srnd.v16f16.v16f32.v16i16(<16 x float>, <16 x i16>) #9

; Function Attrs: nounwind willreturn memory(none)
; Unknown intrinsic
declare !genx_intrinsic_id !1754 <16 x float> @llvm.genx.dp4.v16f32(<16 x float>, <16 x float>) #9

; Function Attrs: nounwind willreturn memory(none)
; Unknown intrinsic
declare !genx_intrinsic_id !1755 <16 x i32> @llvm.genx.tf32.cvt.v16i32.v16f32(<16 x float>) #9

; Function Attrs: nounwind willreturn memory(none)
; Unknown intrinsic
declare !genx_intrinsic_id !1756 <16 x half> @llvm.genx.bf.cvt.v16f16.v16f32(<16 x float>) #9

; Function Attrs: nounwind willreturn memory(none)
; Unknown intrinsic
declare !genx_intrinsic_id !1756 <16 x float> @llvm.genx.bf.cvt.v16f32.v16f16(<16 x half>) #9

; Function Attrs: convergent nounwind
declare dso_local spir_func i16 @__spirv_ConvertFToBF16INTEL(float) #10

; Function Attrs: convergent nounwind
declare dso_local spir_func float @__spirv_ConvertBF16ToFINTEL(i16) #10

; Function Attrs: nounwind willreturn memory(none)
; Unknown intrinsic
declare !genx_intrinsic_id !1757 <1 x i16> @llvm.genx.rdregioni.v1i16.v32i16.i16(<32 x i16>, i32, i32, i32, i16, i32) #9

; Function Attrs: nounwind willreturn
; Unknown intrinsic
declare !genx_intrinsic_id !1758 void @llvm.genx.dummy.mov(i16) #11

; Function Attrs: nounwind willreturn memory(none)
; Unknown intrinsic
declare !genx_intrinsic_id !1759 <16 x i32> @llvm.genx.rol.v16i32.v16i16(<16 x i16>, <16 x i16>) #9

; Function Attrs: nounwind willreturn memory(none)
; Unknown intrinsic
declare !genx_intrinsic_id !1759 <16 x i32> @llvm.genx.rol.v16i32.v16i32(<16 x i32>, <16 x i32>) #9

; Function Attrs: nounwind willreturn memory(none)
; Unknown intrinsic
declare !genx_intrinsic_id !1760 <16 x i32> @llvm.genx.sushl.sat.v16i32.v16i32(<16 x i32>, <16 x i32>) #9

; Function Attrs: nounwind willreturn memory(none)
; Unknown intrinsic
declare !genx_intrinsic_id !1757 <16 x i32> @llvm.genx.rdregioni.v16i32.v32i32.i16(<32 x i32>, i32, i32, i32, i16, i32) #9

; Function Attrs: nounwind willreturn memory(none)
; Unknown intrinsic
declare !genx_intrinsic_id !1761 <16 x float> @llvm.genx.sat.v16f32(<16 x float>) #9

; Function Attrs: nounwind willreturn memory(none)
; Unknown intrinsic
declare !genx_intrinsic_id !1762 <16 x double> @llvm.genx.ieee.sqrt.v16f64(<16 x double>) #9

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare <16 x float> @llvm.fma.v16f32(<16 x float>, <16 x float>, <16 x float>) #12

; Function Attrs: nounwind willreturn memory(none)
; Unknown intrinsic
declare !genx_intrinsic_id !1763 <16 x float> @llvm.genx.absf.v16f32(<16 x float>) #9

; Function Attrs: nounwind willreturn memory(none)
; Unknown intrinsic
declare !genx_intrinsic_id !1764 <16 x float> @llvm.genx.wrregionf.v16f32.v16f32.i16.v16i1(<16 x float>, <16 x float>, i32, i32, i32, i16, i32, <16 x i1>) #9

; Function Attrs: nounwind willreturn memory(none)
; Unknown intrinsic
declare !genx_intrinsic_id !1765 <16 x float> @llvm.genx.rndz.v16f32(<16 x float>) #9

; Function Attrs: nounwind willreturn memory(none)
; Unknown intrinsic
declare !genx_intrinsic_id !1766 <16 x i32> @llvm.genx.ssdp4a.v16i32.v16i32.v16i32.v16i32(<16 x i32>, <16 x i32>, <16 x i32>) #9

; Function Attrs: nounwind willreturn memory(none)
; Unknown intrinsic
declare !genx_intrinsic_id !1757 <16 x i32> @llvm.genx.rdregioni.v16i32.v16i32.v16i16(<16 x i32>, i32, i32, i32, <16 x i16>, i32) #9

; Function Attrs: nounwind willreturn memory(none)
; Unknown intrinsic
declare !genx_intrinsic_id !1767 <64 x i32> @llvm.genx.dpasw.v64i32.v64i32.v32i32(<64 x i32>, <64 x i32>, <32 x i32>, i32) #9

; Function Attrs: nounwind willreturn memory(none)
; Unknown intrinsic
declare !genx_intrinsic_id !1768 <128 x half> @llvm.genx.dpas2.v128f16.v128f16.v128i32.v64i32(<128 x half>, <128 x i32>, <64 x i32>, i32, i32, i32, i32, i32, i32) #9

; Function Attrs: nounwind willreturn memory(none)
; Unknown intrinsic
declare !genx_intrinsic_id !1756 <1 x half> @llvm.genx.bf.cvt.v1f16.v1f32(<1 x float>) #9

; Function Attrs: nounwind willreturn memory(none)
; Unknown intrinsic
declare !genx_intrinsic_id !1768 <128 x i16> @llvm.genx.dpas2.v128i16.v128i16.v128i32.v64i32(<128 x i16>, <128 x i32>, <64 x i32>, i32, i32, i32, i32, i32, i32) #9

; Function Attrs: nounwind willreturn memory(read, target_mem0: none, target_mem1: none)
; Unknown intrinsic
declare !genx_intrinsic_id !1769 <16 x i32> @llvm.genx.lsc.load.merge.stateless.v16i32.v16i1.v16i64(<16 x i1>, i8, i8, i8, i16, i32, i8, i8, i8, i8, <16 x i64>, i32, <16 x i32>) #13

; Function Attrs: nounwind willreturn memory(read, target_mem0: none, target_mem1: none)
; Unknown intrinsic
declare !genx_intrinsic_id !1769 <12 x i32> @llvm.genx.lsc.load.merge.stateless.v12i32.v4i1.v4i64(<4 x i1>, i8, i8, i8, i16, i32, i8, i8, i8, i8, <4 x i64>, i32, <12 x i32>) #13

; Function Attrs: nounwind willreturn memory(read, target_mem0: none, target_mem1: none)
; Unknown intrinsic
declare !genx_intrinsic_id !1769 <16 x i64> @llvm.genx.lsc.load.merge.stateless.v16i64.v8i1.v8i64(<8 x i1>, i8, i8, i8, i16, i32, i8, i8, i8, i8, <8 x i64>, i32, <16 x i64>) #13

; Function Attrs: nounwind willreturn memory(read, target_mem0: none, target_mem1: none)
; Unknown intrinsic
declare !genx_intrinsic_id !1770 <16 x i32> @llvm.genx.svm.gather4.scaled.v16i32.v8i1.v8i64(<8 x i1>, i32, i16, i64, <8 x i64>, <16 x i32>) #13

; Function Attrs: nounwind willreturn
; Unknown intrinsic
declare !genx_intrinsic_id !1771 <8 x i32> @llvm.genx.svm.atomic.cmpxchg.v8i32.v8i1.v8i64(<8 x i1>, <8 x i64>, <8 x i32>, <8 x i32>, <8 x i32>) #11

; Function Attrs: nounwind willreturn
; Unknown intrinsic
declare !genx_intrinsic_id !1772 <8 x float> @llvm.genx.lsc.xatomic.stateless.v8f32.v8i1.v8i64(<8 x i1>, i8, i8, i8, i16, i32, i8, i8, i8, i8, <8 x i64>, <8 x float>, <8 x float>, i32, <8 x float>) #11

; Function Attrs: nounwind willreturn
; Unknown intrinsic
declare !genx_intrinsic_id !1772 <8 x i32> @llvm.genx.lsc.xatomic.stateless.v8i32.v8i1.v8i64(<8 x i1>, i8, i8, i8, i16, i32, i8, i8, i8, i8, <8 x i64>, <8 x i32>, <8 x i32>, i32, <8 x i32>) #11

; Function Attrs: nounwind willreturn memory(none)
; Unknown intrinsic
declare !genx_intrinsic_id !1757 <8 x i16> @llvm.genx.rdregioni.v8i16.v16i16.i16(<16 x i16>, i32, i32, i32, i16, i32) #9

; Function Attrs: nounwind willreturn memory(none)
; Unknown intrinsic
declare !genx_intrinsic_id !1773 <8 x half> @llvm.genx.rdregionf.v8f16.v16f16.i16(<16 x half>, i32, i32, i32, i16, i32) #9

; Function Attrs: nounwind willreturn
; Unknown intrinsic
declare !genx_intrinsic_id !1774 <8 x i32> @llvm.genx.dword.atomic.cmpxchg.v8i32.v8i1(<8 x i1>, i32, <8 x i32>, <8 x i32>, <8 x i32>, <8 x i32>) #11

; Function Attrs: nounwind willreturn memory(read, target_mem0: none, target_mem1: none)
; Unknown intrinsic
declare !genx_intrinsic_id !1775 <32 x i32> @llvm.genx.lsc.load2d.stateless.v32i32.v1i1.i64(<1 x i1>, i8, i8, i8, i8, i8, i16, i16, i8, i64, i32, i32, i32, i32, i32) #13

; Function Attrs: nounwind willreturn memory(none)
; Unknown intrinsic
declare !genx_intrinsic_id !1757 <8 x i32> @llvm.genx.rdregioni.v8i32.v32i32.i16(<32 x i32>, i32, i32, i32, i16, i32) #9

; Function Attrs: nounwind willreturn memory(none)
; Unknown intrinsic
declare !genx_intrinsic_id !1757 <8 x i32> @llvm.genx.rdregioni.v8i32.v8i32.i16(<8 x i32>, i32, i32, i32, i16, i32) #9

; Function Attrs: nounwind willreturn memory(none)
; Unknown intrinsic
declare !genx_intrinsic_id !1757 <6 x i32> @llvm.genx.rdregioni.v6i32.v8i32.i16(<8 x i32>, i32, i32, i32, i16, i32) #9

; Function Attrs: nounwind willreturn memory(none)
; Unknown intrinsic
declare !genx_intrinsic_id !1776 <12 x i32> @llvm.genx.wrregioni.v12i32.v6i32.i16.v6i1(<12 x i32>, <6 x i32>, i32, i32, i32, i16, i32, <6 x i1>) #9

; Function Attrs: nounwind willreturn memory(none)
; Unknown intrinsic
declare !genx_intrinsic_id !1776 <16 x i32> @llvm.genx.wrregioni.v16i32.v1i32.i16.v1i1(<16 x i32>, <1 x i32>, i32, i32, i32, i16, i32, <1 x i1>) #9

; Function Attrs: nounwind willreturn memory(none)
; Unknown intrinsic
declare !genx_intrinsic_id !1776 <8 x i64> @llvm.genx.wrregioni.v8i64.v1i64.i16.v1i1(<8 x i64>, <1 x i64>, i32, i32, i32, i16, i32, <1 x i1>) #9

; Function Attrs: nounwind willreturn memory(read, target_mem0: none, target_mem1: none)
; Unknown intrinsic
declare !genx_intrinsic_id !1777 <16 x i32> @llvm.genx.lsc.load.2d.ugm.desc.v16i32.v2i8(i1, <2 x i8>, i8, i16, i16, <16 x i32>, i32, i32, <16 x i32>) #13

; Function Attrs: nounwind willreturn memory(write, target_mem0: none, target_mem1: none)
; Unknown intrinsic
declare !genx_intrinsic_id !1778 void @llvm.genx.lsc.store.2d.ugm.desc.v2i8.v12i32(i1, <2 x i8>, i8, i16, i16, <16 x i32>, i32, i32, <12 x i32>) #14

; Function Attrs: nounwind willreturn memory(read, target_mem0: none, target_mem1: none)
; Unknown intrinsic
declare !genx_intrinsic_id !1775 <24 x i32> @llvm.genx.lsc.load2d.stateless.v24i32.v1i1.i64(<1 x i1>, i8, i8, i8, i8, i8, i16, i16, i8, i64, i32, i32, i32, i32, i32) #13

; Function Attrs: nounwind willreturn memory(none)
; Unknown intrinsic
declare !genx_intrinsic_id !1757 <12 x i32> @llvm.genx.rdregioni.v12i32.v24i32.i16(<24 x i32>, i32, i32, i32, i16, i32) #9

; Function Attrs: nounwind willreturn memory(none)
; Unknown intrinsic
declare !genx_intrinsic_id !1757 <12 x i32> @llvm.genx.rdregioni.v12i32.v12i32.i16(<12 x i32>, i32, i32, i32, i16, i32) #9

; Function Attrs: nounwind willreturn memory(none)
; Unknown intrinsic
declare !genx_intrinsic_id !1757 <9 x i32> @llvm.genx.rdregioni.v9i32.v12i32.i16(<12 x i32>, i32, i32, i32, i16, i32) #9

; Function Attrs: nounwind willreturn memory(read, target_mem0: none, target_mem1: none)
; Unknown intrinsic
declare !genx_intrinsic_id !1775 <16 x i32> @llvm.genx.lsc.load2d.stateless.v16i32.v1i1.i64(<1 x i1>, i8, i8, i8, i8, i8, i16, i16, i8, i64, i32, i32, i32, i32, i32) #13

; Function Attrs: nounwind willreturn memory(none)
; Unknown intrinsic
declare !genx_intrinsic_id !1757 <8 x i32> @llvm.genx.rdregioni.v8i32.v16i32.i16(<16 x i32>, i32, i32, i32, i16, i32) #9

; Function Attrs: nounwind willreturn
; Unknown intrinsic
declare !genx_intrinsic_id !1779 void @llvm.genx.fence(i8) #11

; Function Attrs: nounwind willreturn
; Unknown intrinsic
declare !genx_intrinsic_id !1780 void @llvm.genx.nbarrier.arrive(i8, i8, i8, i8) #11

; Function Attrs: nounwind willreturn
; Unknown intrinsic
declare !genx_intrinsic_id !1781 void @llvm.genx.nbarrier(i8, i8, i8) #11

; Function Attrs: convergent nounwind willreturn
; Unknown intrinsic
declare !genx_intrinsic_id !1782 void @llvm.genx.sbarrier(i8) #15

; Function Attrs: nounwind willreturn memory(none)
; Unknown intrinsic
declare !genx_intrinsic_id !1757 <4 x i32> @llvm.genx.rdregioni.v4i32.v8i32.i16(<8 x i32>, i32, i32, i32, i16, i32) #9

; Function Attrs: nounwind willreturn memory(none)
; Unknown intrinsic
declare !genx_intrinsic_id !1757 <2 x i32> @llvm.genx.rdregioni.v2i32.v4i32.i16(<4 x i32>, i32, i32, i32, i16, i32) #9

; Function Attrs: nounwind willreturn memory(none)
; Unknown intrinsic
declare !genx_intrinsic_id !1757 <1 x i32> @llvm.genx.rdregioni.v1i32.v2i32.i16(<2 x i32>, i32, i32, i32, i16, i32) #9

; Function Attrs: nounwind willreturn memory(none)
; Unknown intrinsic
declare !genx_intrinsic_id !1783 <8 x i32> @llvm.genx.smax.v8i32.v8i32(<8 x i32>, <8 x i32>) #9

; Function Attrs: nounwind willreturn memory(none)
; Unknown intrinsic
declare !genx_intrinsic_id !1783 <4 x i32> @llvm.genx.smax.v4i32.v4i32(<4 x i32>, <4 x i32>) #9

; Function Attrs: nounwind willreturn memory(none)
; Unknown intrinsic
declare !genx_intrinsic_id !1783 <2 x i32> @llvm.genx.smax.v2i32.v2i32(<2 x i32>, <2 x i32>) #9

; Function Attrs: nounwind willreturn memory(none)
; Unknown intrinsic
declare !genx_intrinsic_id !1783 <1 x i32> @llvm.genx.smax.v1i32.v1i32(<1 x i32>, <1 x i32>) #9

; Function Attrs: nounwind willreturn memory(none)
; Unknown intrinsic
declare !genx_intrinsic_id !1784 i1 @llvm.genx.any.v16i1(<16 x i1>) #9

declare void @llvm.lifetime.start.i64(i64)

declare void @llvm.lifetime.end.i64(i64)

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.start.p0(ptr captures(none)) #16

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.end.p0(ptr captures(none)) #16

attributes #0 = { "VCGlobalVariable" }
attributes #1 = { convergent mustprogress norecurse nounwind "CMGenxMain" "VCFunction" "VCNamedBarrierCount"="0" "VCSLMSize"="0" "approx-func-fp-math"="true" "denormal-fp-math"="preserve-sign,preserve-sign" "frame-pointer"="all" "no-signed-zeros-fp-math"="true" "no-trapping-math"="true" "oclrt"="1" "stack-protector-buffer-size"="8" "sycl-entry-point" "sycl-module-id"="api.cpp" "sycl-optlevel"="2" "sycl-single-task" "uniform-work-group-size"="true" "unsafe-fp-math"="true" }
attributes #2 = { alwaysinline convergent nounwind "VCFunction" "approx-func-fp-math"="true" "denormal-fp-math"="preserve-sign,preserve-sign" "frame-pointer"="all" "no-signed-zeros-fp-math"="true" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "unsafe-fp-math"="true" }
attributes #3 = { convergent mustprogress norecurse nounwind "CMGenxMain" "VCFunction" "VCNamedBarrierCount"="0" "VCSLMSize"="64" "approx-func-fp-math"="true" "denormal-fp-math"="preserve-sign,preserve-sign" "frame-pointer"="all" "no-signed-zeros-fp-math"="true" "no-trapping-math"="true" "oclrt"="1" "stack-protector-buffer-size"="8" "sycl-entry-point" "sycl-module-id"="api.cpp" "sycl-optlevel"="2" "sycl-single-task" "uniform-work-group-size"="true" "unsafe-fp-math"="true" }
attributes #4 = { convergent mustprogress norecurse nounwind "CMGenxMain" "VCFunction" "VCNamedBarrierCount"="0" "VCSLMSize"="128" "approx-func-fp-math"="true" "denormal-fp-math"="preserve-sign,preserve-sign" "frame-pointer"="all" "no-signed-zeros-fp-math"="true" "no-trapping-math"="true" "oclrt"="1" "stack-protector-buffer-size"="8" "sycl-entry-point" "sycl-module-id"="api.cpp" "sycl-optlevel"="2" "sycl-single-task" "uniform-work-group-size"="true" "unsafe-fp-math"="true" }
attributes #5 = { convergent mustprogress norecurse nounwind "CMGenxMain" "VCFunction" "VCNamedBarrierCount"="2" "VCSLMSize"="0" "approx-func-fp-math"="true" "denormal-fp-math"="preserve-sign,preserve-sign" "frame-pointer"="all" "no-signed-zeros-fp-math"="true" "no-trapping-math"="true" "oclrt"="1" "stack-protector-buffer-size"="8" "sycl-entry-point" "sycl-module-id"="api.cpp" "sycl-optlevel"="2" "uniform-work-group-size"="true" "unsafe-fp-math"="true" }
attributes #6 = { convergent mustprogress norecurse nounwind "CMGenxMain" "VCFunction" "VCNamedBarrierCount"="0" "VCSLMSize"="0" "approx-func-fp-math"="true" "denormal-fp-math"="preserve-sign,preserve-sign" "frame-pointer"="all" "no-signed-zeros-fp-math"="true" "no-trapping-math"="true" "oclrt"="1" "stack-protector-buffer-size"="8" "sycl-entry-point" "sycl-module-id"="api.cpp" "sycl-optlevel"="2" "uniform-work-group-size"="true" "unsafe-fp-math"="true" }
attributes #7 = { mustprogress norecurse nounwind "CMGenxMain" "VCFunction" "VCNamedBarrierCount"="0" "VCSLMSize"="0" "approx-func-fp-math"="true" "denormal-fp-math"="preserve-sign,preserve-sign" "frame-pointer"="all" "no-signed-zeros-fp-math"="true" "no-trapping-math"="true" "oclrt"="1" "stack-protector-buffer-size"="8" "sycl-entry-point" "sycl-module-id"="api.cpp" "sycl-optlevel"="2" "uniform-work-group-size"="true" "unsafe-fp-math"="true" }
attributes #8 = { convergent nofree noinline nounwind "VCFunction" "approx-func-fp-math"="true" "denormal-fp-math"="preserve-sign,preserve-sign" "frame-pointer"="all" "no-signed-zeros-fp-math"="true" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "unsafe-fp-math"="true" }
attributes #9 = { nounwind willreturn memory(none) "VCFunction" }
attributes #10 = { convergent nounwind "VCFunction" }
attributes #11 = { nounwind willreturn "VCFunction" }
attributes #12 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #13 = { nounwind willreturn memory(read, target_mem0: none, target_mem1: none) "VCFunction" }
attributes #14 = { nounwind willreturn memory(write, target_mem0: none, target_mem1: none) "VCFunction" }
attributes #15 = { convergent nounwind willreturn "VCFunction" }
attributes #16 = { nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
attributes #17 = { convergent nounwind }

!llvm.module.flags = !{!4, !5, !6}
!opencl.spir.version = !{!7}
!spirv.Source = !{!8}
!llvm.ident = !{!9}
!sycl.specialization-constants = !{}
!sycl.specialization-constants-default-values = !{}
!sycl-esimd-split-status = !{!10}

!4 = !{i32 1, !"wchar_size", i32 4}
!5 = !{i32 1, !"sycl-device", i32 1}
!6 = !{i32 7, !"frame-pointer", i32 2}
!7 = !{i32 1, i32 2}
!8 = !{i32 0, i32 100000}
!9 = !{!"Intel(R) oneAPI DPC++/C++ Compiler 2025.3.2 (2025.3.2.20260112)"}
!10 = !{i8 1}
!13 = !{}
!14 = !{i1 false, i1 false}
!15 = !{i32 1}
!16 = !{!17}
!17 = !{!"ext_intel_esimd", i32 53}
!132 = !{!133, !133, i64 0}
!133 = !{!"float", !134, i64 0}
!134 = !{!"omnipotent char", !135, i64 0}
!135 = !{!"Simple C++ TBAA"}
!287 = !{!288}
!288 = distinct !{!288, !289, !"_ZN4sycl3_V13ext5intel5esimd4addcILi16EEENS3_4simdIjXT_EEERS6_S6_S6_: argument 0"}
!289 = distinct !{!289, !"_ZN4sycl3_V13ext5intel5esimd4addcILi16EEENS3_4simdIjXT_EEERS6_S6_S6_"}
!297 = !{!134, !134, i64 0}
!339 = !{!340}
!340 = distinct !{!340, !341, !"_ZN4sycl3_V13ext5intel5esimd4subbILi16EEENS3_4simdImXT_EEERS6_S6_S6_: argument 0"}
!341 = distinct !{!341, !"_ZN4sycl3_V13ext5intel5esimd4subbILi16EEENS3_4simdImXT_EEERS6_S6_S6_"}
!384 = !{!385, !385, i64 0}
!385 = !{!"int", !134, i64 0}
!397 = !{i1 false}
!402 = !{!403, !403, i64 0}
!403 = !{!"long", !134, i64 0}
!428 = !{!429}
!429 = distinct !{!429, !430, !"_ZN4sycl3_V13ext5intel5esimd3powIfLi16EfNS3_18saturation_off_tagEvEENS3_4simdIT_XT0_EEES8_NS6_IT1_XT0_EEET2_: argument 0"}
!430 = distinct !{!430, !"_ZN4sycl3_V13ext5intel5esimd3powIfLi16EfNS3_18saturation_off_tagEvEENS3_4simdIT_XT0_EEES8_NS6_IT1_XT0_EEET2_"}
!435 = !{!17, !436}
!436 = !{!"fp64", i32 6}
!449 = !{!450}
!450 = distinct !{!450, !451, !"_ZN4sycl3_V13ext5intel5esimd3invIdLi16ENS3_18saturation_off_tagEvEENS3_4simdIT_XT0_EEES8_T1_: argument 0"}
!451 = distinct !{!451, !"_ZN4sycl3_V13ext5intel5esimd3invIdLi16ENS3_18saturation_off_tagEvEENS3_4simdIT_XT0_EEES8_T1_"}
!452 = !{!453, !455}
!453 = distinct !{!453, !454, !"_ZN4sycl3_V13ext5intel5esimd4sqrtIdLi16ENS3_18saturation_off_tagEvEENS3_4simdIT_XT0_EEES8_T1_: argument 0"}
!454 = distinct !{!454, !"_ZN4sycl3_V13ext5intel5esimd4sqrtIdLi16ENS3_18saturation_off_tagEvEENS3_4simdIT_XT0_EEES8_T1_"}
!455 = distinct !{!455, !456, !"_ZN4sycl3_V13ext5intel5esimd5rsqrtIdLi16ENS3_18saturation_off_tagEEENSt9enable_ifIXsr3stdE9is_same_vIT_dEENS3_4simdIdXT0_EEEE4typeENS8_IS7_XT0_EEET1_: argument 0"}
!456 = distinct !{!456, !"_ZN4sycl3_V13ext5intel5esimd5rsqrtIdLi16ENS3_18saturation_off_tagEEENSt9enable_ifIXsr3stdE9is_same_vIT_dEENS3_4simdIdXT0_EEEE4typeENS8_IS7_XT0_EEET1_"}
!457 = !{!458, !455}
!458 = distinct !{!458, !459, !"_ZN4sycl3_V13ext5intel5esimd3invIdLi16ENS3_18saturation_off_tagEvEENS3_4simdIT_XT0_EEES8_T1_: argument 0"}
!459 = distinct !{!459, !"_ZN4sycl3_V13ext5intel5esimd3invIdLi16ENS3_18saturation_off_tagEvEENS3_4simdIT_XT0_EEES8_T1_"}
!478 = !{!436}
!516 = !{!517, !519, !521, !523}
!517 = distinct !{!517, !518, !"_ZN4sycl3_V13ext5intel5esimd3invIfLi16ENS3_18saturation_off_tagEvEENS3_4simdIT_XT0_EEES8_T1_: argument 0"}
!518 = distinct !{!518, !"_ZN4sycl3_V13ext5intel5esimd3invIfLi16ENS3_18saturation_off_tagEvEENS3_4simdIT_XT0_EEES8_T1_"}
!519 = distinct !{!519, !520, !"_ZN4sycl3_V13ext5intel12experimental5esimd4atanIfLi16EEENS2_5esimd4simdIT_XT0_EEES9_: argument 0"}
!520 = distinct !{!520, !"_ZN4sycl3_V13ext5intel12experimental5esimd4atanIfLi16EEENS2_5esimd4simdIT_XT0_EEES9_"}
!521 = distinct !{!521, !522, !"_ZN4sycl3_V13ext5intel12experimental5esimd5atan2ILi16EEENS2_5esimd4simdIfXT_EEES8_S8_: argument 0"}
!522 = distinct !{!522, !"_ZN4sycl3_V13ext5intel12experimental5esimd5atan2ILi16EEENS2_5esimd4simdIfXT_EEES8_S8_"}
!523 = distinct !{!523, !524, !"_ZZ6l_AtanRN4sycl3_V15queueEPfS3_ENKUlvE_clEv: argument 0"}
!524 = distinct !{!524, !"_ZZ6l_AtanRN4sycl3_V15queueEPfS3_ENKUlvE_clEv"}
!773 = !{!774, !523}
!774 = distinct !{!774, !775, !"_ZN4sycl3_V13ext5intel5esimd4exp2IfLi16ENS3_18saturation_off_tagEvEENS3_4simdIT_XT0_EEES8_T1_: argument 0"}
!775 = distinct !{!775, !"_ZN4sycl3_V13ext5intel5esimd4exp2IfLi16ENS3_18saturation_off_tagEvEENS3_4simdIT_XT0_EEES8_T1_"}
!907 = !{!908, !523}
!908 = distinct !{!908, !909, !"_ZN4sycl3_V13ext5intel12experimental5esimd4fremIfLi16EEENS2_5esimd4simdIT_XT0_EEES9_S9_: argument 0"}
!909 = distinct !{!909, !"_ZN4sycl3_V13ext5intel12experimental5esimd4fremIfLi16EEENS2_5esimd4simdIT_XT0_EEES9_S9_"}
!977 = !{!17, !978}
!978 = !{!"fp16", i32 5}
!1307 = distinct !{!1307, !1308}
!1308 = !{!"llvm.loop.mustprogress"}
!1504 = !{!1505, !1507, !1509}
!1505 = distinct !{!1505, !1506, !"_ZN7__spirv28InitSizesSTLocalInvocationIdILi1EN4sycl3_V12idILi1EEEE8initSizeEv: argument 0"}
!1506 = distinct !{!1506, !"_ZN7__spirv28InitSizesSTLocalInvocationIdILi1EN4sycl3_V12idILi1EEEE8initSizeEv"}
!1507 = distinct !{!1507, !1508, !"_ZN7__spirv21initLocalInvocationIdILi1EN4sycl3_V12idILi1EEEEET0_v: argument 0"}
!1508 = distinct !{!1508, !"_ZN7__spirv21initLocalInvocationIdILi1EN4sycl3_V12idILi1EEEEET0_v"}
!1509 = distinct !{!1509, !1510, !"_ZNK4sycl3_V17nd_itemILi1EE12get_local_idEv: argument 0"}
!1510 = distinct !{!1510, !"_ZNK4sycl3_V17nd_itemILi1EE12get_local_idEv"}
!1524 = !{!1525, !1527, !1529}
!1525 = distinct !{!1525, !1526, !"_ZN7__spirv28InitSizesSTLocalInvocationIdILi1EN4sycl3_V12idILi1EEEE8initSizeEv: argument 0"}
!1526 = distinct !{!1526, !"_ZN7__spirv28InitSizesSTLocalInvocationIdILi1EN4sycl3_V12idILi1EEEE8initSizeEv"}
!1527 = distinct !{!1527, !1528, !"_ZN7__spirv21initLocalInvocationIdILi1EN4sycl3_V12idILi1EEEEET0_v: argument 0"}
!1528 = distinct !{!1528, !"_ZN7__spirv21initLocalInvocationIdILi1EN4sycl3_V12idILi1EEEEET0_v"}
!1529 = distinct !{!1529, !1530, !"_ZNK4sycl3_V17nd_itemILi1EE12get_local_idEv: argument 0"}
!1530 = distinct !{!1530, !"_ZNK4sycl3_V17nd_itemILi1EE12get_local_idEv"}
!1544 = !{!1545, !1547, !1549}
!1545 = distinct !{!1545, !1546, !"_ZN7__spirv28InitSizesSTLocalInvocationIdILi1EN4sycl3_V12idILi1EEEE8initSizeEv: argument 0"}
!1546 = distinct !{!1546, !"_ZN7__spirv28InitSizesSTLocalInvocationIdILi1EN4sycl3_V12idILi1EEEE8initSizeEv"}
!1547 = distinct !{!1547, !1548, !"_ZN7__spirv21initLocalInvocationIdILi1EN4sycl3_V12idILi1EEEEET0_v: argument 0"}
!1548 = distinct !{!1548, !"_ZN7__spirv21initLocalInvocationIdILi1EN4sycl3_V12idILi1EEEEET0_v"}
!1549 = distinct !{!1549, !1550, !"_ZNK4sycl3_V17nd_itemILi1EE12get_local_idEv: argument 0"}
!1550 = distinct !{!1550, !"_ZNK4sycl3_V17nd_itemILi1EE12get_local_idEv"}
!1563 = !{!1564, !1566, !1568}
!1564 = distinct !{!1564, !1565, !"_ZN7__spirv28InitSizesSTLocalInvocationIdILi1EN4sycl3_V12idILi1EEEE8initSizeEv: argument 0"}
!1565 = distinct !{!1565, !"_ZN7__spirv28InitSizesSTLocalInvocationIdILi1EN4sycl3_V12idILi1EEEE8initSizeEv"}
!1566 = distinct !{!1566, !1567, !"_ZN7__spirv21initLocalInvocationIdILi1EN4sycl3_V12idILi1EEEEET0_v: argument 0"}
!1567 = distinct !{!1567, !"_ZN7__spirv21initLocalInvocationIdILi1EN4sycl3_V12idILi1EEEEET0_v"}
!1568 = distinct !{!1568, !1569, !"_ZNK4sycl3_V17nd_itemILi1EE12get_local_idEv: argument 0"}
!1569 = distinct !{!1569, !"_ZNK4sycl3_V17nd_itemILi1EE12get_local_idEv"}
!1753 = !{i32 16102}
!1754 = !{i32 15877}
!1755 = !{i32 16158}
!1756 = !{i32 15861}
!1757 = !{i32 16062}
!1758 = !{i32 15884}
!1759 = !{i32 16068}
!1760 = !{i32 16133}
!1761 = !{i32 16073}
!1762 = !{i32 15970}
!1763 = !{i32 15849}
!1764 = !{i32 16266}
!1765 = !{i32 16067}
!1766 = !{i32 16108}
!1767 = !{i32 15881}
!1768 = !{i32 15880}
!1769 = !{i32 15999}
!1770 = !{i32 16155}
!1771 = !{i32 16137}
!1772 = !{i32 16031}
!1773 = !{i32 16061}
!1774 = !{i32 15887}
!1775 = !{i32 16006}
!1776 = !{i32 16267}
!1777 = !{i32 15986}
!1778 = !{i32 16016}
!1779 = !{i32 15942}
!1780 = !{i32 16036}
!1781 = !{i32 16035}
!1782 = !{i32 16074}
!1783 = !{i32 16097}
!1784 = !{i32 15858}
