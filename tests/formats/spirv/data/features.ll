; ModuleID = 'features_esimd_0.bc'
source_filename = "features.cpp"
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-n8:16:32:64-G1"
target triple = "spir64-unknown-unknown"

%"class.sycl::_V1::ext::oneapi::bfloat16" = type { i16 }
%struct.__generated_Shape = type { i32, float, [3 x i16], ptr addrspace(1) }
%class._ZTSZ8featuresRN4sycl3_V15queueEPiPfPNS0_3ext6oneapi8bfloat16EPdPNS0_6detail9half_impl4halfEi5ShapeEUlNS0_7nd_itemILi1EEEE6_ = type { ptr addrspace(4), %struct.Shape, i32, ptr addrspace(4) }
%struct.Shape = type { i32, float, [3 x i16], ptr addrspace(4) }
%"class.sycl::_V1::range.86" = type { %"class.sycl::_V1::detail::array.87" }
%"class.sycl::_V1::detail::array.87" = type { [2 x i64] }
%class.__generated_ = type <{ ptr addrspace(1), ptr addrspace(1), ptr addrspace(1), ptr addrspace(1), i32, [4 x i8] }>
%"class.sycl::_V1::detail::RoundedRangeIDGenerator" = type <{ %"class.sycl::_V1::id.90", %"class.sycl::_V1::id.90", %"class.sycl::_V1::range.86", %"class.sycl::_V1::range.86", i8, [7 x i8] }>
%"class.sycl::_V1::id.90" = type { %"class.sycl::_V1::detail::array.87" }
%"class.sycl::_V1::detail::RoundedRangeKernel" = type { %"class.sycl::_V1::range.86", %class._ZTSZ8featuresRN4sycl3_V15queueEPiPfPNS0_3ext6oneapi8bfloat16EPdPNS0_6detail9half_impl4halfEi5ShapeEUlNS0_2idILi2EEEE_ }
%class._ZTSZ8featuresRN4sycl3_V15queueEPiPfPNS0_3ext6oneapi8bfloat16EPdPNS0_6detail9half_impl4halfEi5ShapeEUlNS0_2idILi2EEEE_ = type <{ ptr addrspace(4), ptr addrspace(4), ptr addrspace(4), ptr addrspace(4), i32, [4 x i8] }>

$_ZTSZ8featuresRN4sycl3_V15queueEPiPfPNS0_3ext6oneapi8bfloat16EPdPNS0_6detail9half_impl4halfEi5ShapeE5Print = comdat any

$_ZTSZ8featuresRN4sycl3_V15queueEPiPfPNS0_3ext6oneapi8bfloat16EPdPNS0_6detail9half_impl4halfEi5ShapeE3Asm = comdat any

$_ZTSZ8featuresRN4sycl3_V15queueEPiPfPNS0_3ext6oneapi8bfloat16EPdPNS0_6detail9half_impl4halfEi5ShapeE7RawSend = comdat any

$_ZTSZ8featuresRN4sycl3_V15queueEPiPfPNS0_3ext6oneapi8bfloat16EPdPNS0_6detail9half_impl4halfEi5ShapeE6Bfloat = comdat any

$_ZTSZ8featuresRN4sycl3_V15queueEPiPfPNS0_3ext6oneapi8bfloat16EPdPNS0_6detail9half_impl4halfEi5ShapeE7Atomics = comdat any

$_ZTSZ8featuresRN4sycl3_V15queueEPiPfPNS0_3ext6oneapi8bfloat16EPdPNS0_6detail9half_impl4halfEi5ShapeE12NamedBarrier = comdat any

$_ZTSZ8featuresRN4sycl3_V15queueEPiPfPNS0_3ext6oneapi8bfloat16EPdPNS0_6detail9half_impl4halfEi5ShapeE8Privates = comdat any

$_ZTSZ8featuresRN4sycl3_V15queueEPiPfPNS0_3ext6oneapi8bfloat16EPdPNS0_6detail9half_impl4halfEi5ShapeE5Calls = comdat any

$_ZTSN4sycl3_V16detail19__pf_kernel_wrapperIZ8featuresRNS0_5queueEPiPfPNS0_3ext6oneapi8bfloat16EPdPNS1_9half_impl4halfEi5ShapeE4MathEE = comdat any

$_ZTSZ8featuresRN4sycl3_V15queueEPiPfPNS0_3ext6oneapi8bfloat16EPdPNS0_6detail9half_impl4halfEi5ShapeE4Math = comdat any

$_ZTSZZ9accessorsRN4sycl3_V15queueERNS0_6bufferIiLi1ENS0_6detail17aligned_allocatorIiEEvEEENKUlRNS0_7handlerEE_clESA_E9Accessors = comdat any

@_ZZZ8featuresRN4sycl3_V15queueEPiPfPNS0_3ext6oneapi8bfloat16EPdPNS0_6detail9half_impl4halfEi5ShapeENKUlNS0_7nd_itemILi1EEEE_clESG_E6format = internal addrspace(2) constant [7 x i8] c"%d %f\0A\00", align 1 #0
@__spirv_BuiltInGlobalInvocationId = external dso_local local_unnamed_addr addrspace(1) constant <3 x i64>, align 32 #0
@__spirv_BuiltInGlobalSize = external dso_local local_unnamed_addr addrspace(1) constant <3 x i64>, align 32 #0
@__spirv_BuiltInWorkgroupId = external dso_local local_unnamed_addr addrspace(1) constant <3 x i64>, align 32 #0
@__spirv_BuiltInLocalInvocationId = external dso_local local_unnamed_addr addrspace(1) constant <3 x i64>, align 32 #0
@__const._ZZ8featuresRN4sycl3_V15queueEPiPfPNS0_3ext6oneapi8bfloat16EPdPNS0_6detail9half_impl4halfEi5ShapeENKUlNS0_7nd_itemILi1EEEE5_clESG_.seeds = private unnamed_addr addrspace(1) constant [12 x i32] [i32 9, i32 8, i32 7, i32 6, i32 5, i32 4, i32 3, i32 2, i32 1, i32 7, i32 7, i32 2], align 4 #0
@_ZL5table = internal unnamed_addr addrspace(1) constant [8 x i32] [i32 3, i32 1, i32 4, i32 1, i32 5, i32 9, i32 2, i32 6], align 4 #0
@in_registers = linkonce_odr dso_local global <16 x i32> zeroinitializer, align 64 #1
@in_private = linkonce_odr dso_local global <8 x i32> zeroinitializer, align 32 #0

; Function Attrs: convergent mustprogress norecurse nounwind
define weak_odr dso_local spir_kernel void @_ZTSZ8featuresRN4sycl3_V15queueEPiPfPNS0_3ext6oneapi8bfloat16EPdPNS0_6detail9half_impl4halfEi5ShapeE5Print(ptr addrspace(1) noundef align 4 "VCArgumentIOKind"="0" %0, ptr addrspace(1) noundef align 4 "VCArgumentIOKind"="0" %1) local_unnamed_addr #2 comdat !kernel_arg_accessor_ptr !7 !sycl_explicit_simd !8 !intel_reqd_sub_group_size !9 !sycl_fixed_targets !8 !sycl_kernel_omit_args !7 {
  %3 = load float, ptr addrspace(1) %1, align 4, !tbaa !10
  %4 = load <3 x i64>, ptr addrspace(1) @__spirv_BuiltInGlobalInvocationId, align 32, !noalias !14
  %5 = extractelement <3 x i64> %4, i64 0
  %6 = getelementptr inbounds i32, ptr addrspace(1) %0, i64 %5
  %7 = load i32, ptr addrspace(1) %6, align 4, !tbaa !21
  %8 = tail call spir_func noundef i32 @_Z18__spirv_ocl_printfIJifEEiPU3AS2KcDpT_(ptr addrspace(2) noundef @_ZZZ8featuresRN4sycl3_V15queueEPiPfPNS0_3ext6oneapi8bfloat16EPdPNS0_6detail9half_impl4halfEi5ShapeENKUlNS0_7nd_itemILi1EEEE_clESG_E6format, i32 noundef %7, float noundef %3) #16
  ret void
}

; Function Attrs: alwaysinline convergent nounwind
declare dso_local spir_func noundef i32 @_Z18__spirv_ocl_printfIJifEEiPU3AS2KcDpT_(ptr addrspace(2) noundef, i32 noundef, float noundef) local_unnamed_addr #3

; Function Attrs: convergent mustprogress norecurse nounwind
define weak_odr dso_local spir_kernel void @_ZTSZ8featuresRN4sycl3_V15queueEPiPfPNS0_3ext6oneapi8bfloat16EPdPNS0_6detail9half_impl4halfEi5ShapeE3Asm(ptr addrspace(1) noundef align 4 "VCArgumentIOKind"="0" %0) local_unnamed_addr #2 comdat !kernel_arg_accessor_ptr !23 !sycl_explicit_simd !8 !intel_reqd_sub_group_size !9 !sycl_used_aspects !24 !sycl_fixed_targets !8 !sycl_kernel_omit_args !23 {
  %2 = addrspacecast ptr addrspace(1) %0 to ptr addrspace(4)
  %3 = load <16 x float>, ptr addrspace(4) %2, align 4
  %4 = call reassoc nsz arcp contract afn <16 x float> asm "add (M1, 16) $0 $1 $1", "=r,r"(<16 x float> %3) #17, !srcloc !26
  call void asm sideeffect "fence_sw", ""() #16, !srcloc !27
  %5 = getelementptr inbounds nuw float, ptr addrspace(1) %0, i64 16, !intel-tbaa !10
  %6 = addrspacecast ptr addrspace(1) %5 to ptr addrspace(4)
  store <16 x float> %4, ptr addrspace(4) %6, align 4
  ret void
}

; Function Attrs: convergent mustprogress norecurse nounwind
define weak_odr dso_local spir_kernel void @_ZTSZ8featuresRN4sycl3_V15queueEPiPfPNS0_3ext6oneapi8bfloat16EPdPNS0_6detail9half_impl4halfEi5ShapeE7RawSend(ptr addrspace(1) noundef align 4 "VCArgumentIOKind"="0" %0, i32 noundef "VCArgumentIOKind"="0" %1) local_unnamed_addr #2 comdat !kernel_arg_accessor_ptr !7 !sycl_explicit_simd !8 !intel_reqd_sub_group_size !9 !sycl_used_aspects !24 !sycl_fixed_targets !8 !sycl_kernel_omit_args !7 {
  %3 = addrspacecast ptr addrspace(1) %0 to ptr addrspace(4)
  %4 = ptrtoint ptr addrspace(4) %3 to i64
  %5 = insertelement <1 x i64> poison, i64 %4, i64 0
  %.esimd1 = call <8 x i64> @llvm.genx.wrregioni.v8i64.v1i64.i16.v1i1(<8 x i64> undef, <1 x i64> %5, i32 0, i32 1, i32 1, i16 0, i32 0, <1 x i1> splat (i1 true))
  %6 = bitcast <8 x i64> %.esimd1 to <16 x i32>
  %7 = insertelement <3 x i32> poison, i32 %1, i64 0
  %.sroa.022.0.vec.extract = shufflevector <3 x i32> %7, <3 x i32> poison, <3 x i32> zeroinitializer
  %.esimd3 = call <16 x i32> @llvm.genx.wrregioni.v16i32.v3i32.i16.v3i1(<16 x i32> %6, <3 x i32> %.sroa.022.0.vec.extract, i32 0, i32 3, i32 1, i16 8, i32 0, <3 x i1> splat (i1 true))
  %.esimd5 = call <16 x i32> @llvm.genx.wrregioni.v16i32.v1i32.i16.v1i1(<16 x i32> %.esimd3, <1 x i32> zeroinitializer, i32 0, i32 1, i32 1, i16 20, i32 0, <1 x i1> splat (i1 true))
  %8 = load <3 x i64>, ptr addrspace(1) @__spirv_BuiltInWorkgroupId, align 32, !noalias !28
  %9 = extractelement <3 x i64> %8, i64 0
  %10 = trunc nuw nsw i64 %9 to i32
  %11 = insertelement <1 x i32> poison, i32 %10, i64 0
  %.esimd7 = call <16 x i32> @llvm.genx.wrregioni.v16i32.v1i32.i16.v1i1(<16 x i32> %.esimd5, <1 x i32> %11, i32 0, i32 1, i32 1, i16 24, i32 0, <1 x i1> splat (i1 true))
  %.esimd9 = call <16 x i32> @llvm.genx.wrregioni.v16i32.v1i32.i16.v1i1(<16 x i32> %.esimd7, <1 x i32> splat (i32 1807), i32 0, i32 1, i32 1, i16 28, i32 0, <1 x i1> splat (i1 true))
  %.esimd12 = call <128 x float> @llvm.genx.raw.send2.v128f32.v1i1.v16i32(i8 0, i8 1, <1 x i1> splat (i1 true), i8 1, i8 8, i8 15, i32 0, i32 41944067, <16 x i32> %.esimd9, <128 x float> undef)
  %12 = fadd reassoc nsz arcp contract afn <128 x float> %.esimd12, splat (float 1.000000e+00)
  call void @llvm.genx.raw.sends2.noresult.v1i1.v16i32.v128f32(i8 0, i8 1, <1 x i1> splat (i1 true), i8 1, i8 8, i8 15, i32 0, i32 33555463, <16 x i32> %.esimd9, <128 x float> %12)
  ret void
}

; Function Attrs: convergent mustprogress norecurse nounwind
define weak_odr dso_local spir_kernel void @_ZTSZ8featuresRN4sycl3_V15queueEPiPfPNS0_3ext6oneapi8bfloat16EPdPNS0_6detail9half_impl4halfEi5ShapeE6Bfloat(ptr addrspace(1) noundef align 2 "VCArgumentIOKind"="0" %0, ptr addrspace(1) noundef align 4 "VCArgumentIOKind"="0" %1) local_unnamed_addr #2 comdat !kernel_arg_accessor_ptr !7 !sycl_explicit_simd !8 !intel_reqd_sub_group_size !9 !sycl_used_aspects !24 !sycl_fixed_targets !8 !sycl_kernel_omit_args !7 {
  %3 = addrspacecast ptr addrspace(1) %0 to ptr addrspace(4)
  %4 = addrspacecast ptr addrspace(1) %1 to ptr addrspace(4)
  %5 = load <32 x half>, ptr addrspace(4) %3, align 2
  %.esimd = call <32 x float> @llvm.genx.bf.cvt.v32f32.v32f16(<32 x half> %5)
  %6 = fmul reassoc nsz arcp contract afn <32 x float> %.esimd, splat (float 3.000000e+00)
  %7 = getelementptr inbounds nuw %"class.sycl::_V1::ext::oneapi::bfloat16", ptr addrspace(1) %0, i64 40
  %8 = addrspacecast ptr addrspace(1) %7 to ptr addrspace(4)
  %9 = load i16, ptr addrspace(4) %8, align 2
  %.esimd1 = call float @__spirv_ConvertBF16ToFINTEL(i16 %9)
  %10 = insertelement <32 x float> poison, float %.esimd1, i64 0
  %11 = shufflevector <32 x float> %10, <32 x float> poison, <32 x i32> zeroinitializer
  %12 = fadd reassoc nsz arcp contract afn <32 x float> %6, %11
  %.esimd2 = call <32 x half> @llvm.genx.bf.cvt.v32f16.v32f32(<32 x float> %12)
  store <32 x half> %.esimd2, ptr addrspace(4) %3, align 2
  %13 = load float, ptr addrspace(4) %4, align 4
  %.esimd3 = call i16 @__spirv_ConvertFToBF16INTEL(float %13)
  %14 = getelementptr inbounds nuw i16, ptr addrspace(1) %0, i64 41
  store i16 %.esimd3, ptr addrspace(1) %14, align 2, !tbaa !35
  ret void
}

; Function Attrs: convergent mustprogress norecurse nounwind
define weak_odr dso_local spir_kernel void @_ZTSZ8featuresRN4sycl3_V15queueEPiPfPNS0_3ext6oneapi8bfloat16EPdPNS0_6detail9half_impl4halfEi5ShapeE7Atomics(ptr addrspace(1) noundef align 4 "VCArgumentIOKind"="0" %0, i32 noundef "VCArgumentIOKind"="0" %1, ptr addrspace(1) noundef align 4 "VCArgumentIOKind"="0" %2) local_unnamed_addr #4 comdat !kernel_arg_accessor_ptr !38 !sycl_explicit_simd !8 !intel_reqd_sub_group_size !9 !sycl_used_aspects !24 !sycl_fixed_targets !8 !sycl_kernel_omit_args !38 {
  %4 = addrspacecast ptr addrspace(1) %0 to ptr addrspace(4)
  %5 = insertelement <16 x i32> poison, i32 %1, i64 0
  %6 = shufflevector <16 x i32> %5, <16 x i32> poison, <16 x i32> zeroinitializer
  %7 = ptrtoint ptr addrspace(4) %4 to i64
  %8 = insertelement <8 x i64> poison, i64 %7, i64 0
  %9 = shufflevector <8 x i64> %8, <8 x i64> poison, <8 x i32> zeroinitializer
  br label %10

10:                                               ; preds = %13, %3
  %.sroa.079.0 = phi <16 x i32> [ undef, %3 ], [ %.esimd10, %13 ]
  %11 = phi i32 [ 0, %3 ], [ %20, %13 ]
  %12 = icmp samesign ult i32 %11, 16
  br i1 %12, label %13, label %21

13:                                               ; preds = %10
  %14 = trunc nuw nsw i32 %11 to i16
  %15 = shl nuw nsw i16 %14, 1
  %.esimd3 = call <8 x i16> @llvm.genx.rdregioni.v8i16.v16i16.i16(<16 x i16> splat (i16 1), i32 0, i32 8, i32 1, i16 %15, i32 0)
  %16 = shl nuw nsw i16 %14, 2
  %.esimd5 = call <8 x i32> @llvm.genx.rdregioni.v8i32.v16i32.i16(<16 x i32> <i32 0, i32 4, i32 8, i32 12, i32 16, i32 20, i32 24, i32 28, i32 32, i32 36, i32 40, i32 44, i32 48, i32 52, i32 56, i32 60>, i32 0, i32 8, i32 1, i16 %16, i32 0)
  %.esimd7 = call <8 x i32> @llvm.genx.rdregioni.v8i32.v16i32.i16(<16 x i32> %6, i32 0, i32 8, i32 1, i16 %16, i32 0)
  %17 = zext <8 x i32> %.esimd5 to <8 x i64>
  %18 = add <8 x i64> %9, %17
  %19 = icmp ne <8 x i16> %.esimd3, zeroinitializer
  %.esimd8 = call <8 x i32> @llvm.genx.svm.atomic.add.v8i32.v8i1.v8i64(<8 x i1> %19, <8 x i64> %18, <8 x i32> %.esimd7, <8 x i32> undef)
  %.esimd10 = call <16 x i32> @llvm.genx.wrregioni.v16i32.v8i32.i16.v8i1(<16 x i32> %.sroa.079.0, <8 x i32> %.esimd8, i32 0, i32 8, i32 1, i16 %16, i32 0, <8 x i1> splat (i1 true))
  %20 = add nuw nsw i32 %11, 8
  br label %10, !llvm.loop !39

21:                                               ; preds = %10
  %22 = addrspacecast ptr addrspace(1) %2 to ptr addrspace(4)
  %.esimd16 = call <16 x i32> @llvm.genx.dword.atomic.cmpxchg.v16i32.v16i1(<16 x i1> splat (i1 true), i32 254, <16 x i32> <i32 0, i32 4, i32 8, i32 12, i32 16, i32 20, i32 24, i32 28, i32 32, i32 36, i32 40, i32 44, i32 48, i32 52, i32 56, i32 60>, <16 x i32> %.sroa.079.0, <16 x i32> splat (i32 1), <16 x i32> undef)
  %23 = add <16 x i32> %.sroa.079.0, %.esimd16
  %24 = ptrtoint ptr addrspace(4) %22 to i64
  %25 = insertelement <1 x i64> poison, i64 %24, i64 0
  %.esimd21 = call <1 x float> @llvm.genx.lsc.xatomic.stateless.v1f32.v1i1.v1i64(<1 x i1> splat (i1 true), i8 19, i8 0, i8 0, i16 1, i32 0, i8 3, i8 1, i8 1, i8 0, <1 x i64> %25, <1 x float> splat (float 1.000000e+00), <1 x float> undef, i32 0, <1 x float> undef)
  %26 = getelementptr inbounds nuw i32, ptr addrspace(1) %0, i64 16, !intel-tbaa !21
  %27 = addrspacecast ptr addrspace(1) %26 to ptr addrspace(4)
  store <16 x i32> %23, ptr addrspace(4) %27, align 4
  ret void
}

; Function Attrs: convergent mustprogress norecurse nounwind
define weak_odr dso_local spir_kernel void @_ZTSZ8featuresRN4sycl3_V15queueEPiPfPNS0_3ext6oneapi8bfloat16EPdPNS0_6detail9half_impl4halfEi5ShapeE12NamedBarrier(ptr addrspace(1) noundef align 4 "VCArgumentIOKind"="0" %0) local_unnamed_addr #5 comdat !kernel_arg_accessor_ptr !23 !sycl_explicit_simd !8 !intel_reqd_sub_group_size !9 !sycl_used_aspects !24 !sycl_fixed_targets !8 !sycl_kernel_omit_args !23 {
  %2 = addrspacecast ptr addrspace(1) %0 to ptr addrspace(4)
  %3 = load <3 x i64>, ptr addrspace(1) @__spirv_BuiltInLocalInvocationId, align 32, !noalias !41
  %4 = extractelement <3 x i64> %3, i64 0
  %5 = shl i64 %4, 6
  %6 = load <16 x i32>, ptr addrspace(4) %2, align 4
  %7 = and i64 %5, 4294967232
  %8 = inttoptr i64 %7 to ptr addrspace(3)
  store <16 x i32> %6, ptr addrspace(3) %8, align 16
  call void @llvm.genx.lsc.fence.v16i1(<16 x i1> splat (i1 true), i8 3, i8 0, i8 0)
  call void @llvm.genx.nbarrier(i8 1, i8 1, i8 4)
  call void @llvm.genx.nbarrier(i8 0, i8 1, i8 0)
  call spir_func void @_Z22__spirv_ControlBarrieriii(i32 noundef 2, i32 noundef 2, i32 noundef 912) #16
  %9 = load <16 x i32>, ptr addrspace(3) null, align 16
  %10 = getelementptr inbounds nuw i32, ptr addrspace(1) %0, i64 16, !intel-tbaa !21
  %11 = addrspacecast ptr addrspace(1) %10 to ptr addrspace(4)
  store <16 x i32> %9, ptr addrspace(4) %11, align 4
  ret void
}

; Function Attrs: alwaysinline convergent nounwind
declare dso_local spir_func void @_Z22__spirv_ControlBarrieriii(i32 noundef, i32 noundef, i32 noundef) local_unnamed_addr #3

; Function Attrs: convergent mustprogress norecurse nounwind
define weak_odr dso_local spir_kernel void @_ZTSZ8featuresRN4sycl3_V15queueEPiPfPNS0_3ext6oneapi8bfloat16EPdPNS0_6detail9half_impl4halfEi5ShapeE8Privates(i32 noundef "VCArgumentIOKind"="0" %0, ptr addrspace(1) noundef align 4 "VCArgumentIOKind"="0" %1) local_unnamed_addr #2 comdat !kernel_arg_accessor_ptr !7 !sycl_explicit_simd !8 !intel_reqd_sub_group_size !9 !sycl_used_aspects !24 !sycl_fixed_targets !8 !sycl_kernel_omit_args !7 {
  %3 = alloca [40 x i32], align 4
  %4 = alloca [12 x i32], align 4
  call void @llvm.lifetime.start.p0(ptr %3)
  call void @llvm.memset.p0.i64(ptr noundef nonnull align 4 dereferenceable(160) %3, i8 0, i64 160, i1 false)
  call void @llvm.lifetime.start.p0(ptr %4)
  call void @llvm.memcpy.p0.p1.i64(ptr noundef nonnull align 4 dereferenceable(48) %4, ptr addrspace(1) noundef align 4 dereferenceable(48) @__const._ZZ8featuresRN4sycl3_V15queueEPiPfPNS0_3ext6oneapi8bfloat16EPdPNS0_6detail9half_impl4halfEi5ShapeENKUlNS0_7nd_itemILi1EEEE5_clESG_.seeds, i64 48, i1 false)
  br label %5

5:                                                ; preds = %8, %2
  %6 = phi i32 [ 0, %2 ], [ %26, %8 ]
  %7 = icmp slt i32 %6, %0
  br i1 %7, label %8, label %27

8:                                                ; preds = %5
  %9 = and i32 %6, 7
  %10 = zext nneg i32 %9 to i64
  %11 = getelementptr inbounds nuw [8 x i32], ptr addrspace(1) @_ZL5table, i64 0, i64 %10, !intel-tbaa !48
  %12 = load i32, ptr addrspace(1) %11, align 4, !tbaa !48
  %13 = sext i32 %6 to i64
  %14 = getelementptr inbounds nuw i32, ptr addrspace(1) %1, i64 %13
  %15 = load i32, ptr addrspace(1) %14, align 4, !tbaa !21
  %16 = srem i32 %15, 40
  %17 = sext i32 %16 to i64
  %18 = getelementptr inbounds [40 x i32], ptr %3, i64 0, i64 %17, !intel-tbaa !50
  %19 = load i32, ptr %18, align 4, !tbaa !50
  %20 = add nsw i32 %19, %12
  store i32 %20, ptr %18, align 4, !tbaa !50
  %21 = urem i32 %6, 12
  %22 = zext nneg i32 %21 to i64
  %23 = getelementptr inbounds nuw [12 x i32], ptr %4, i64 0, i64 %22, !intel-tbaa !52
  %24 = load i32, ptr %23, align 4, !tbaa !52
  %25 = add nsw i32 %24, 1
  store i32 %25, ptr %23, align 4, !tbaa !52
  %26 = add nuw nsw i32 %6, 1
  br label %5, !llvm.loop !54

27:                                               ; preds = %5
  %28 = addrspacecast ptr addrspace(1) %1 to ptr addrspace(4)
  %29 = srem i32 %0, 40
  %30 = sext i32 %29 to i64
  %31 = getelementptr inbounds [40 x i32], ptr %3, i64 0, i64 %30, !intel-tbaa !50
  %32 = load i32, ptr %31, align 4, !tbaa !50
  %33 = getelementptr inbounds nuw i32, ptr addrspace(1) %1, i64 1
  %34 = load i32, ptr addrspace(1) %33, align 4, !tbaa !21
  %35 = srem i32 %34, 12
  %36 = sext i32 %35 to i64
  %37 = getelementptr inbounds [12 x i32], ptr %4, i64 0, i64 %36, !intel-tbaa !52
  %38 = load i32, ptr %37, align 4, !tbaa !52
  %39 = add nsw i32 %32, %38
  %40 = insertelement <16 x i32> poison, i32 %39, i64 0
  %41 = shufflevector <16 x i32> %40, <16 x i32> poison, <16 x i32> zeroinitializer
  call void @llvm.genx.vstore.v16i32.p0(<16 x i32> %41, ptr nonnull @in_registers)
  %.esimd112 = call <16 x i32> @llvm.genx.vload.v16i32.p0(ptr nonnull @in_registers)
  %.esimd2 = call <8 x i32> @llvm.genx.rdregioni.v8i32.v16i32.i16(<16 x i32> %.esimd112, i32 0, i32 8, i32 2, i16 0, i32 0)
  %42 = load <8 x i32>, ptr addrspace(4) addrspacecast (ptr @in_private to ptr addrspace(4)), align 32
  %43 = add <8 x i32> %.esimd2, %42
  %.esimd313 = call <16 x i32> @llvm.genx.vload.v16i32.p0(ptr nonnull @in_registers)
  %.esimd4 = call <16 x i32> @llvm.genx.wrregioni.v16i32.v8i32.i16.v8i1(<16 x i32> %.esimd313, <8 x i32> %43, i32 0, i32 8, i32 2, i16 0, i32 0, <8 x i1> splat (i1 true))
  call void @llvm.genx.vstore.v16i32.p0(<16 x i32> %.esimd4, ptr nonnull @in_registers)
  %.esimd514 = call <16 x i32> @llvm.genx.vload.v16i32.p0(ptr nonnull @in_registers)
  store <16 x i32> %.esimd514, ptr addrspace(4) %28, align 4
  call void @llvm.lifetime.end.p0(ptr %4)
  call void @llvm.lifetime.end.p0(ptr %3)
  ret void
}

; Function Attrs: convergent mustprogress norecurse nounwind
define weak_odr dso_local spir_kernel void @_ZTSZ8featuresRN4sycl3_V15queueEPiPfPNS0_3ext6oneapi8bfloat16EPdPNS0_6detail9half_impl4halfEi5ShapeE5Calls(ptr addrspace(1) noundef align 4 "VCArgumentIOKind"="0" %0, ptr noundef byval(%struct.__generated_Shape) align 8 "VCArgumentIOKind"="0" %1, i32 noundef "VCArgumentIOKind"="0" %2, ptr addrspace(1) noundef align 4 "VCArgumentIOKind"="0" %3) local_unnamed_addr #2 comdat !kernel_arg_accessor_ptr !55 !sycl_explicit_simd !8 !intel_reqd_sub_group_size !9 !sycl_used_aspects !24 !sycl_fixed_targets !8 !sycl_kernel_omit_args !55 {
  %5 = alloca %class._ZTSZ8featuresRN4sycl3_V15queueEPiPfPNS0_3ext6oneapi8bfloat16EPdPNS0_6detail9half_impl4halfEi5ShapeEUlNS0_7nd_itemILi1EEEE6_, align 8
  call void @llvm.lifetime.start.p0(ptr %5)
  %6 = addrspacecast ptr addrspace(1) %0 to ptr addrspace(4)
  %7 = getelementptr inbounds nuw %class._ZTSZ8featuresRN4sycl3_V15queueEPiPfPNS0_3ext6oneapi8bfloat16EPdPNS0_6detail9half_impl4halfEi5ShapeEUlNS0_7nd_itemILi1EEEE6_, ptr %5, i64 0, i32 1, !intel-tbaa !56
  call void @llvm.memcpy.p0.p0.i64(ptr noundef nonnull align 8 dereferenceable(24) %7, ptr noundef nonnull align 8 dereferenceable(24) %1, i64 24, i1 false), !tbaa.struct !62
  %8 = addrspacecast ptr addrspace(1) %3 to ptr addrspace(4)
  %9 = load <16 x i32>, ptr addrspace(4) %6, align 4
  %10 = getelementptr inbounds nuw %class._ZTSZ8featuresRN4sycl3_V15queueEPiPfPNS0_3ext6oneapi8bfloat16EPdPNS0_6detail9half_impl4halfEi5ShapeEUlNS0_7nd_itemILi1EEEE6_, ptr %5, i64 0, i32 1, i32 1
  %11 = getelementptr inbounds nuw %class._ZTSZ8featuresRN4sycl3_V15queueEPiPfPNS0_3ext6oneapi8bfloat16EPdPNS0_6detail9half_impl4halfEi5ShapeEUlNS0_7nd_itemILi1EEEE6_, ptr %5, i64 0, i32 1, i32 3
  %12 = load i32, ptr %7, align 8, !tbaa !65
  %13 = getelementptr i32, ptr addrspace(1) %0, i64 32
  %14 = insertelement <16 x i32> poison, i32 %2, i64 0
  %15 = shufflevector <16 x i32> %14, <16 x i32> poison, <16 x i32> zeroinitializer
  %16 = load float, ptr %10, align 4
  %17 = insertelement <8 x float> poison, float %16, i64 0
  %18 = shufflevector <8 x float> %17, <8 x float> poison, <8 x i32> zeroinitializer
  %19 = load ptr addrspace(4), ptr %11, align 8
  br label %20

20:                                               ; preds = %43, %4
  %.sroa.053.0 = phi <16 x i32> [ %9, %4 ], [ %.sroa.053.2, %43 ]
  %21 = phi i32 [ 0, %4 ], [ %44, %43 ]
  %22 = icmp slt i32 %21, %12
  br i1 %22, label %23, label %45

23:                                               ; preds = %20
  %24 = sext i32 %21 to i64
  %25 = getelementptr i32, ptr addrspace(1) %13, i64 %24
  %26 = load i32, ptr addrspace(1) %25, align 4, !tbaa !21
  switch i32 %26, label %38 [
    i32 0, label %27
    i32 1, label %36
    i32 7, label %46
  ]

27:                                               ; preds = %23
  %28 = urem i32 %21, 3
  %29 = zext nneg i32 %28 to i64
  %30 = getelementptr inbounds nuw %class._ZTSZ8featuresRN4sycl3_V15queueEPiPfPNS0_3ext6oneapi8bfloat16EPdPNS0_6detail9half_impl4halfEi5ShapeEUlNS0_7nd_itemILi1EEEE6_, ptr %5, i64 0, i32 1, i32 2, i64 %29
  %31 = load i16, ptr %30, align 2, !tbaa !66
  %32 = sext i16 %31 to i32
  %33 = insertelement <16 x i32> poison, i32 %32, i64 0
  %34 = shufflevector <16 x i32> %33, <16 x i32> poison, <16 x i32> zeroinitializer
  %35 = add <16 x i32> %.sroa.053.0, %34
  br label %39

36:                                               ; preds = %23
  %.esimd6 = call <1 x i32> @llvm.genx.rdregioni.v1i32.v16i32.i16(<16 x i32> %.sroa.053.0, i32 0, i32 1, i32 1, i16 4, i32 0)
  %37 = mul <1 x i32> %.esimd6, %.esimd6
  %.esimd8 = call <16 x i32> @llvm.genx.wrregioni.v16i32.v1i32.i16.v1i1(<16 x i32> %.sroa.053.0, <1 x i32> %37, i32 0, i32 1, i32 1, i16 0, i32 0, <1 x i1> splat (i1 true))
  br label %43

38:                                               ; preds = %23
  %.esimd14 = call <16 x i32> @llvm.genx.smax.v16i32.v16i32(<16 x i32> %.sroa.053.0, <16 x i32> %15)
  br label %39

39:                                               ; preds = %38, %27
  %.sroa.053.1 = phi <16 x i32> [ %.esimd14, %38 ], [ %35, %27 ]
  %40 = load <8 x float>, ptr addrspace(4) %8, align 4
  %41 = fmul reassoc nsz arcp contract afn <8 x float> %40, %18
  %42 = fmul reassoc nsz arcp contract afn <8 x float> %41, splat (float 2.000000e+00)
  store <8 x float> %42, ptr addrspace(4) %19, align 4
  br label %43

43:                                               ; preds = %39, %36
  %.sroa.053.2 = phi <16 x i32> [ %.sroa.053.1, %39 ], [ %.esimd8, %36 ]
  %44 = add nuw nsw i32 %21, 1
  br label %20, !llvm.loop !67

45:                                               ; preds = %20
  store <16 x i32> %.sroa.053.0, ptr addrspace(4) %6, align 4
  br label %46

46:                                               ; preds = %45, %23
  call void @llvm.lifetime.end.p0(ptr %5)
  ret void
}

; Function Attrs: convergent mustprogress norecurse nounwind
define weak_odr dso_local spir_kernel void @_ZTSN4sycl3_V16detail19__pf_kernel_wrapperIZ8featuresRNS0_5queueEPiPfPNS0_3ext6oneapi8bfloat16EPdPNS1_9half_impl4halfEi5ShapeE4MathEE(ptr noundef byval(%"class.sycl::_V1::range.86") align 8 "VCArgumentIOKind"="0" %0, ptr noundef byval(%class.__generated_) align 8 "VCArgumentIOKind"="0" %1) local_unnamed_addr #2 comdat !kernel_arg_accessor_ptr !7 !sycl_explicit_simd !8 !intel_reqd_sub_group_size !9 !sycl_used_aspects !69 !sycl_fixed_targets !8 !sycl_kernel_omit_args !7 {
  %3 = alloca %"class.sycl::_V1::detail::RoundedRangeIDGenerator", align 8
  %4 = alloca %"class.sycl::_V1::id.90", align 8
  %5 = alloca %"class.sycl::_V1::detail::RoundedRangeKernel", align 8
  call void @llvm.lifetime.start.p0(ptr %5)
  %6 = getelementptr inbounds nuw %"class.sycl::_V1::detail::RoundedRangeKernel", ptr %5, i64 0, i32 0, !intel-tbaa !71
  call void @llvm.memcpy.p0.p0.i64(ptr noundef nonnull align 8 dereferenceable(16) %6, ptr noundef nonnull align 8 dereferenceable(16) %0, i64 16, i1 false)
  %7 = getelementptr inbounds nuw %"class.sycl::_V1::detail::RoundedRangeKernel", ptr %5, i64 0, i32 1, !intel-tbaa !80
  %8 = addrspacecast ptr %7 to ptr addrspace(4)
  call void @llvm.memcpy.p0.p0.i64(ptr noundef nonnull align 8 dereferenceable(36) %7, ptr noundef nonnull align 8 dereferenceable(36) %1, i64 36, i1 false), !tbaa.struct !81
  %9 = load <3 x i64>, ptr addrspace(1) @__spirv_BuiltInGlobalInvocationId, align 32, !noalias !85
  %10 = extractelement <3 x i64> %9, i64 1
  %11 = extractelement <3 x i64> %9, i64 0
  %12 = load <3 x i64>, ptr addrspace(1) @__spirv_BuiltInGlobalSize, align 32, !noalias !94
  %13 = extractelement <3 x i64> %12, i64 1
  %14 = extractelement <3 x i64> %12, i64 0
  call void @llvm.lifetime.start.p0(ptr %3)
  call void @llvm.lifetime.start.p0(ptr %4)
  store i64 %10, ptr %4, align 8
  %15 = getelementptr inbounds nuw i64, ptr %4, i64 1
  store i64 %11, ptr %15, align 8
  %16 = getelementptr inbounds nuw %"class.sycl::_V1::detail::RoundedRangeIDGenerator", ptr %3, i64 0, i32 0, !intel-tbaa !99
  store i64 %10, ptr %3, align 8
  %17 = getelementptr inbounds nuw i64, ptr %3, i64 1
  store i64 %11, ptr %17, align 8
  %18 = getelementptr inbounds nuw %"class.sycl::_V1::detail::RoundedRangeIDGenerator", ptr %3, i64 0, i32 1, !intel-tbaa !103
  store i64 %10, ptr %18, align 8
  %19 = getelementptr inbounds nuw %"class.sycl::_V1::detail::RoundedRangeIDGenerator", ptr %3, i64 0, i32 1, i32 0, i32 0, i64 1
  store i64 %11, ptr %19, align 8
  %20 = getelementptr inbounds nuw %"class.sycl::_V1::detail::RoundedRangeIDGenerator", ptr %3, i64 0, i32 2, !intel-tbaa !104
  call void @llvm.memcpy.p0.p0.i64(ptr noundef nonnull align 8 dereferenceable(16) %20, ptr noundef nonnull align 8 dereferenceable(16) %0, i64 16, i1 false)
  %21 = getelementptr inbounds nuw %"class.sycl::_V1::detail::RoundedRangeIDGenerator", ptr %3, i64 0, i32 3, !intel-tbaa !105
  store i64 %13, ptr %21, align 8
  %22 = getelementptr inbounds nuw %"class.sycl::_V1::detail::RoundedRangeIDGenerator", ptr %3, i64 0, i32 3, i32 0, i32 0, i64 1
  store i64 %14, ptr %22, align 8
  br label %23

23:                                               ; preds = %27, %2
  %24 = phi i8 [ 0, %2 ], [ %34, %27 ]
  %25 = phi i32 [ 0, %2 ], [ %35, %27 ]
  %26 = icmp samesign ult i32 %25, 2
  br i1 %26, label %27, label %36

27:                                               ; preds = %23
  %28 = zext nneg i32 %25 to i64
  %29 = getelementptr inbounds nuw %"class.sycl::_V1::detail::array.87", ptr %4, i64 0, i32 0, i64 %28, !intel-tbaa !106
  %30 = load i64, ptr %29, align 8, !tbaa !106
  %31 = getelementptr inbounds nuw %"class.sycl::_V1::detail::array.87", ptr %6, i64 0, i32 0, i64 %28, !intel-tbaa !106
  %32 = load i64, ptr %31, align 8, !tbaa !106
  %33 = icmp ult i64 %30, %32
  %34 = select i1 %33, i8 %24, i8 1
  %35 = add nuw nsw i32 %25, 1
  br label %23, !llvm.loop !107

36:                                               ; preds = %23
  call void @llvm.lifetime.end.p0(ptr %4)
  br label %37

37:                                               ; preds = %126, %36
  %38 = phi i8 [ %127, %126 ], [ %24, %36 ]
  %39 = icmp eq i8 %38, 0
  br i1 %39, label %40, label %128

40:                                               ; preds = %37
  %41 = load i64, ptr %3, align 8
  %42 = load i64, ptr %17, align 8
  call void @llvm.experimental.noalias.scope.decl(metadata !108)
  %43 = getelementptr inbounds nuw %class._ZTSZ8featuresRN4sycl3_V15queueEPiPfPNS0_3ext6oneapi8bfloat16EPdPNS0_6detail9half_impl4halfEi5ShapeEUlNS0_2idILi2EEEE_, ptr addrspace(4) %8, i64 0, i32 0, !intel-tbaa !111
  %44 = load ptr addrspace(4), ptr addrspace(4) %43, align 8, !tbaa !111, !alias.scope !108, !noalias !112
  %45 = shl i64 %41, 4
  %46 = getelementptr inbounds nuw float, ptr addrspace(4) %44, i64 %45, !intel-tbaa !10
  %47 = shl i64 %42, 7
  %48 = getelementptr inbounds nuw float, ptr addrspace(4) %46, i64 %47, !intel-tbaa !10
  %49 = load <16 x float>, ptr addrspace(4) %48, align 4
  %50 = getelementptr inbounds nuw %class._ZTSZ8featuresRN4sycl3_V15queueEPiPfPNS0_3ext6oneapi8bfloat16EPdPNS0_6detail9half_impl4halfEi5ShapeEUlNS0_2idILi2EEEE_, ptr addrspace(4) %8, i64 0, i32 1, !intel-tbaa !114
  %51 = load ptr addrspace(4), ptr addrspace(4) %50, align 8, !tbaa !114, !alias.scope !108, !noalias !112
  %52 = load <16 x half>, ptr addrspace(4) %51, align 2
  %53 = getelementptr inbounds nuw %class._ZTSZ8featuresRN4sycl3_V15queueEPiPfPNS0_3ext6oneapi8bfloat16EPdPNS0_6detail9half_impl4halfEi5ShapeEUlNS0_2idILi2EEEE_, ptr addrspace(4) %8, i64 0, i32 2, !intel-tbaa !115
  %54 = load ptr addrspace(4), ptr addrspace(4) %53, align 8, !tbaa !115, !alias.scope !108, !noalias !112
  %55 = load <8 x double>, ptr addrspace(4) %54, align 8
  %56 = call reassoc nsz arcp contract afn spir_func noundef <16 x float> @_Z23__spirv_ocl_native_sqrtIfLi16EEN4sycl3_V13ext5intel5esimd6detail15raw_vector_typeINS5_19element_type_traitsIT_vE4RawTEXT0_EE4typeESC_(<16 x float> noundef %49) #16, !noalias !116
  %57 = call reassoc nsz arcp contract afn spir_func noundef <16 x float> @_Z24__spirv_ocl_native_rsqrtIfLi16EEN4sycl3_V13ext5intel5esimd6detail15raw_vector_typeINS5_19element_type_traitsIT_vE4RawTEXT0_EE4typeESC_(<16 x float> noundef %49) #16, !noalias !119
  %58 = fadd reassoc nsz arcp contract afn <16 x float> %56, %57
  %59 = call reassoc nsz arcp contract afn spir_func noundef <16 x float> @_Z23__spirv_ocl_native_powrIfLi16EEN4sycl3_V13ext5intel5esimd6detail15raw_vector_typeINS5_19element_type_traitsIT_vE4RawTEXT0_EE4typeESC_SC_(<16 x float> noundef %49, <16 x float> noundef %49) #16, !noalias !122
  %60 = fadd reassoc nsz arcp contract afn <16 x float> %58, %59
  %61 = call reassoc nsz arcp contract afn spir_func noundef <16 x float> @_Z24__spirv_ocl_native_recipIfLi16EEN4sycl3_V13ext5intel5esimd6detail15raw_vector_typeINS5_19element_type_traitsIT_vE4RawTEXT0_EE4typeESC_(<16 x float> noundef %49) #16, !noalias !125
  %62 = fadd reassoc nsz arcp contract afn <16 x float> %60, %61
  %.esimd = call <16 x float> @llvm.genx.absf.v16f32(<16 x float> %49)
  %63 = call reassoc nsz arcp contract afn spir_func noundef <16 x float> @_Z23__spirv_ocl_native_log2IfLi16EEN4sycl3_V13ext5intel5esimd6detail15raw_vector_typeINS5_19element_type_traitsIT_vE4RawTEXT0_EE4typeESC_(<16 x float> noundef %.esimd) #16, !noalias !128
  %64 = fadd reassoc nsz arcp contract afn <16 x float> %62, %63
  %.esimd1 = call <16 x float> @llvm.genx.rndd.v16f32(<16 x float> %49)
  %65 = fadd reassoc nsz arcp contract afn <16 x float> %64, %.esimd1
  %.esimd2 = call <16 x float> @llvm.genx.ieee.sqrt.v16f32(<16 x float> %49)
  %66 = fadd reassoc nsz arcp contract afn <16 x float> %65, %.esimd2
  %67 = fcmp reassoc nsz arcp contract afn ogt <16 x float> %66, splat (float 1.000000e+00)
  %68 = fcmp reassoc nsz arcp contract afn uge <16 x half> %52, splat (half 0xH4000)
  %69 = and <16 x i1> %67, %68
  %.esimd5 = call <8 x float> @llvm.genx.rdregionf.v8f32.v16f32.i16(<16 x float> %66, i32 0, i32 8, i32 1, i16 0, i32 0)
  %.esimd6 = call <8 x float> @llvm.genx.rdregionf.v8f32.v16f32.i16(<16 x float> %66, i32 0, i32 8, i32 1, i16 32, i32 0)
  %.esimd7 = call <8 x float> @llvm.genx.fmax.v8f32.v8f32(<8 x float> %.esimd5, <8 x float> %.esimd6)
  %.esimd8 = call <4 x float> @llvm.genx.rdregionf.v4f32.v8f32.i16(<8 x float> %.esimd7, i32 0, i32 4, i32 1, i16 0, i32 0)
  %.esimd9 = call <4 x float> @llvm.genx.rdregionf.v4f32.v8f32.i16(<8 x float> %.esimd7, i32 0, i32 4, i32 1, i16 16, i32 0)
  %.esimd10 = call <4 x float> @llvm.genx.fmax.v4f32.v4f32(<4 x float> %.esimd8, <4 x float> %.esimd9)
  %.esimd11 = call <2 x float> @llvm.genx.rdregionf.v2f32.v4f32.i16(<4 x float> %.esimd10, i32 0, i32 2, i32 1, i16 0, i32 0)
  %.esimd12 = call <2 x float> @llvm.genx.rdregionf.v2f32.v4f32.i16(<4 x float> %.esimd10, i32 0, i32 2, i32 1, i16 8, i32 0)
  %.esimd13 = call <2 x float> @llvm.genx.fmax.v2f32.v2f32(<2 x float> %.esimd11, <2 x float> %.esimd12)
  %.esimd14 = call <1 x float> @llvm.genx.rdregionf.v1f32.v2f32.i16(<2 x float> %.esimd13, i32 0, i32 1, i32 1, i16 0, i32 0)
  %.esimd15 = call <1 x float> @llvm.genx.rdregionf.v1f32.v2f32.i16(<2 x float> %.esimd13, i32 0, i32 1, i32 1, i16 4, i32 0)
  %.esimd16 = call <1 x float> @llvm.genx.fmax.v1f32.v1f32(<1 x float> %.esimd14, <1 x float> %.esimd15)
  %70 = extractelement <1 x float> %.esimd16, i64 0
  %71 = fadd reassoc nsz arcp contract afn <8 x float> %.esimd5, %.esimd6
  %.esimd19 = call <4 x float> @llvm.genx.rdregionf.v4f32.v8f32.i16(<8 x float> %71, i32 0, i32 4, i32 1, i16 0, i32 0)
  %.esimd20 = call <4 x float> @llvm.genx.rdregionf.v4f32.v8f32.i16(<8 x float> %71, i32 0, i32 4, i32 1, i16 16, i32 0)
  %72 = fadd reassoc nsz arcp contract afn <4 x float> %.esimd19, %.esimd20
  %.esimd21 = call <2 x float> @llvm.genx.rdregionf.v2f32.v4f32.i16(<4 x float> %72, i32 0, i32 2, i32 1, i16 0, i32 0)
  %.esimd22 = call <2 x float> @llvm.genx.rdregionf.v2f32.v4f32.i16(<4 x float> %72, i32 0, i32 2, i32 1, i16 8, i32 0)
  %73 = fadd reassoc nsz arcp contract afn <2 x float> %.esimd21, %.esimd22
  %.esimd23 = call <1 x float> @llvm.genx.rdregionf.v1f32.v2f32.i16(<2 x float> %73, i32 0, i32 1, i32 1, i16 0, i32 0)
  %.esimd24 = call <1 x float> @llvm.genx.rdregionf.v1f32.v2f32.i16(<2 x float> %73, i32 0, i32 1, i32 1, i16 4, i32 0)
  %74 = fadd reassoc nsz arcp contract afn <1 x float> %.esimd23, %.esimd24
  %75 = extractelement <1 x float> %74, i64 0
  %76 = fadd reassoc nsz arcp contract afn float %70, %75
  %77 = insertelement <16 x float> poison, float %76, i64 0
  %78 = shufflevector <16 x float> %77, <16 x float> poison, <16 x i32> zeroinitializer
  %.esimd25 = call <16 x float> @llvm.genx.wrregionf.v16f32.v16f32.i16.v16i1(<16 x float> %66, <16 x float> %78, i32 0, i32 16, i32 1, i16 0, i32 16, <16 x i1> %69)
  store <16 x float> %.esimd25, ptr addrspace(4) %44, align 4
  %79 = fmul reassoc nsz arcp contract afn <16 x half> %52, %52
  store <16 x half> %79, ptr addrspace(4) %51, align 2
  %80 = fmul reassoc nsz arcp contract afn <8 x double> %55, splat (double 0x3FD5555555555555)
  store <8 x double> %80, ptr addrspace(4) %54, align 8
  %81 = bitcast <16 x i1> %69 to i16
  %82 = zext i16 %81 to i32
  %83 = getelementptr inbounds nuw %class._ZTSZ8featuresRN4sycl3_V15queueEPiPfPNS0_3ext6oneapi8bfloat16EPdPNS0_6detail9half_impl4halfEi5ShapeEUlNS0_2idILi2EEEE_, ptr addrspace(4) %8, i64 0, i32 4, !intel-tbaa !131
  %84 = getelementptr inbounds nuw %class._ZTSZ8featuresRN4sycl3_V15queueEPiPfPNS0_3ext6oneapi8bfloat16EPdPNS0_6detail9half_impl4halfEi5ShapeEUlNS0_2idILi2EEEE_, ptr addrspace(4) %8, i64 0, i32 3, !intel-tbaa !132
  %85 = load ptr addrspace(4), ptr addrspace(4) %84, align 8, !tbaa !132, !alias.scope !108, !noalias !112
  %86 = getelementptr inbounds nuw i32, ptr addrspace(4) %85, i64 1
  %87 = load i32, ptr addrspace(4) %86, align 4, !tbaa !21, !noalias !133
  %88 = load i32, ptr addrspace(4) %83, align 4, !tbaa !131, !alias.scope !108, !noalias !112
  %89 = call i32 @llvm.smin.i32(i32 %87, i32 %88)
  %90 = add i32 %89, %82
  %91 = getelementptr inbounds nuw i32, ptr addrspace(4) %85, i64 2
  %92 = load i32, ptr addrspace(4) %91, align 4, !tbaa !21, !noalias !133
  %93 = call i32 @llvm.abs.i32(i32 %92, i1 true)
  %94 = add i32 %90, %93
  %95 = getelementptr inbounds nuw i32, ptr addrspace(4) %85, i64 3
  %96 = load i32, ptr addrspace(4) %95, align 4, !tbaa !21, !noalias !133
  %97 = call range(i32 0, 33) i32 @llvm.ctpop.i32(i32 %96)
  %98 = add i32 %94, %97
  %99 = call i32 @llvm.fshl.i32(i32 %88, i32 %88, i32 3)
  %100 = add i32 %98, %99
  store i32 %100, ptr addrspace(4) %85, align 4, !tbaa !21, !noalias !133
  %101 = getelementptr inbounds nuw i32, ptr addrspace(4) %85, i64 6
  %102 = load i32, ptr addrspace(4) %101, align 4, !tbaa !21, !noalias !133
  %103 = getelementptr inbounds nuw i32, ptr addrspace(4) %85, i64 7
  %104 = load i32, ptr addrspace(4) %103, align 4, !tbaa !21, !noalias !133
  %105 = call i32 @llvm.usub.sat.i32(i32 %104, i32 %88)
  %106 = call range(i32 0, 33) i32 @llvm.ctlz.i32(i32 %102, i1 true)
  %107 = add nsw i32 %106, %105
  %108 = getelementptr inbounds nuw i32, ptr addrspace(4) %85, i64 4
  store i32 %107, ptr addrspace(4) %108, align 4, !tbaa !21, !noalias !133
  br label %109

109:                                              ; preds = %122, %40
  %110 = phi i32 [ 0, %40 ], [ %125, %122 ]
  %111 = icmp samesign ult i32 %110, 2
  br i1 %111, label %112, label %126

112:                                              ; preds = %109
  %113 = zext nneg i32 %110 to i64
  %114 = getelementptr inbounds nuw %"class.sycl::_V1::detail::array.87", ptr %21, i64 0, i32 0, i64 %113, !intel-tbaa !106
  %115 = load i64, ptr %114, align 8, !tbaa !134
  %116 = getelementptr inbounds nuw %"class.sycl::_V1::detail::array.87", ptr %16, i64 0, i32 0, i64 %113, !intel-tbaa !106
  %117 = load i64, ptr %116, align 8, !tbaa !134
  %118 = add i64 %117, %115
  store i64 %118, ptr %116, align 8, !tbaa !134
  %119 = getelementptr inbounds nuw %"class.sycl::_V1::detail::array.87", ptr %20, i64 0, i32 0, i64 %113, !intel-tbaa !106
  %120 = load i64, ptr %119, align 8, !tbaa !134
  %121 = icmp ult i64 %118, %120
  br i1 %121, label %126, label %122

122:                                              ; preds = %112
  %123 = getelementptr inbounds nuw %"class.sycl::_V1::detail::array.87", ptr %18, i64 0, i32 0, i64 %113, !intel-tbaa !106
  %124 = load i64, ptr %123, align 8, !tbaa !106
  store i64 %124, ptr %116, align 8, !tbaa !134
  %125 = add nuw nsw i32 %110, 1
  br label %109, !llvm.loop !135

126:                                              ; preds = %112, %109
  %127 = phi i8 [ 1, %109 ], [ 0, %112 ]
  br label %37, !llvm.loop !136

128:                                              ; preds = %37
  call void @llvm.lifetime.end.p0(ptr %3)
  call void @llvm.lifetime.end.p0(ptr %5)
  ret void
}

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.abs.i32(i32, i1 immarg) #6

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.ctpop.i32(i32) #7

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.ctlz.i32(i32, i1 immarg) #6

; Function Attrs: alwaysinline convergent nounwind
declare dso_local spir_func noundef <16 x float> @_Z23__spirv_ocl_native_sqrtIfLi16EEN4sycl3_V13ext5intel5esimd6detail15raw_vector_typeINS5_19element_type_traitsIT_vE4RawTEXT0_EE4typeESC_(<16 x float> noundef) local_unnamed_addr #3

; Function Attrs: alwaysinline convergent nounwind
declare dso_local spir_func noundef <16 x float> @_Z24__spirv_ocl_native_rsqrtIfLi16EEN4sycl3_V13ext5intel5esimd6detail15raw_vector_typeINS5_19element_type_traitsIT_vE4RawTEXT0_EE4typeESC_(<16 x float> noundef) local_unnamed_addr #3

; Function Attrs: alwaysinline convergent nounwind
declare dso_local spir_func noundef <16 x float> @_Z23__spirv_ocl_native_powrIfLi16EEN4sycl3_V13ext5intel5esimd6detail15raw_vector_typeINS5_19element_type_traitsIT_vE4RawTEXT0_EE4typeESC_SC_(<16 x float> noundef, <16 x float> noundef) local_unnamed_addr #3

; Function Attrs: alwaysinline convergent nounwind
declare dso_local spir_func noundef <16 x float> @_Z24__spirv_ocl_native_recipIfLi16EEN4sycl3_V13ext5intel5esimd6detail15raw_vector_typeINS5_19element_type_traitsIT_vE4RawTEXT0_EE4typeESC_(<16 x float> noundef) local_unnamed_addr #3

; Function Attrs: alwaysinline convergent nounwind
declare dso_local spir_func noundef <16 x float> @_Z23__spirv_ocl_native_log2IfLi16EEN4sycl3_V13ext5intel5esimd6detail15raw_vector_typeINS5_19element_type_traitsIT_vE4RawTEXT0_EE4typeESC_(<16 x float> noundef) local_unnamed_addr #3

; Function Attrs: convergent mustprogress norecurse nounwind
define weak_odr dso_local spir_kernel void @_ZTSZ8featuresRN4sycl3_V15queueEPiPfPNS0_3ext6oneapi8bfloat16EPdPNS0_6detail9half_impl4halfEi5ShapeE4Math(ptr addrspace(1) noundef align 4 "VCArgumentIOKind"="0" %0, ptr addrspace(1) noundef align 2 "VCArgumentIOKind"="0" %1, ptr addrspace(1) noundef align 8 "VCArgumentIOKind"="0" %2, ptr addrspace(1) noundef align 4 "VCArgumentIOKind"="0" %3, i32 noundef "VCArgumentIOKind"="0" %4) local_unnamed_addr #2 comdat !kernel_arg_accessor_ptr !137 !sycl_explicit_simd !8 !intel_reqd_sub_group_size !9 !sycl_used_aspects !69 !sycl_fixed_targets !8 !sycl_kernel_omit_args !137 {
  %6 = addrspacecast ptr addrspace(1) %0 to ptr addrspace(4)
  %7 = addrspacecast ptr addrspace(1) %1 to ptr addrspace(4)
  %8 = addrspacecast ptr addrspace(1) %2 to ptr addrspace(4)
  %9 = addrspacecast ptr addrspace(1) %3 to ptr addrspace(4)
  %10 = load <3 x i64>, ptr addrspace(1) @__spirv_BuiltInGlobalInvocationId, align 32, !noalias !138
  %11 = extractelement <3 x i64> %10, i64 1
  %12 = extractelement <3 x i64> %10, i64 0
  %13 = shl i64 %11, 4
  %14 = getelementptr inbounds nuw float, ptr addrspace(4) %6, i64 %13, !intel-tbaa !10
  %15 = shl i64 %12, 7
  %16 = getelementptr inbounds nuw float, ptr addrspace(4) %14, i64 %15, !intel-tbaa !10
  %17 = load <16 x float>, ptr addrspace(4) %16, align 4
  %18 = load <16 x half>, ptr addrspace(4) %7, align 2
  %19 = load <8 x double>, ptr addrspace(4) %8, align 8
  %20 = call reassoc nsz arcp contract afn spir_func noundef <16 x float> @_Z23__spirv_ocl_native_sqrtIfLi16EEN4sycl3_V13ext5intel5esimd6detail15raw_vector_typeINS5_19element_type_traitsIT_vE4RawTEXT0_EE4typeESC_(<16 x float> noundef %17) #16, !noalias !147
  %21 = call reassoc nsz arcp contract afn spir_func noundef <16 x float> @_Z24__spirv_ocl_native_rsqrtIfLi16EEN4sycl3_V13ext5intel5esimd6detail15raw_vector_typeINS5_19element_type_traitsIT_vE4RawTEXT0_EE4typeESC_(<16 x float> noundef %17) #16, !noalias !153
  %22 = fadd reassoc nsz arcp contract afn <16 x float> %20, %21
  %23 = call reassoc nsz arcp contract afn spir_func noundef <16 x float> @_Z23__spirv_ocl_native_powrIfLi16EEN4sycl3_V13ext5intel5esimd6detail15raw_vector_typeINS5_19element_type_traitsIT_vE4RawTEXT0_EE4typeESC_SC_(<16 x float> noundef %17, <16 x float> noundef %17) #16, !noalias !156
  %24 = fadd reassoc nsz arcp contract afn <16 x float> %22, %23
  %25 = call reassoc nsz arcp contract afn spir_func noundef <16 x float> @_Z24__spirv_ocl_native_recipIfLi16EEN4sycl3_V13ext5intel5esimd6detail15raw_vector_typeINS5_19element_type_traitsIT_vE4RawTEXT0_EE4typeESC_(<16 x float> noundef %17) #16, !noalias !159
  %26 = fadd reassoc nsz arcp contract afn <16 x float> %24, %25
  %.esimd = call <16 x float> @llvm.genx.absf.v16f32(<16 x float> %17)
  %27 = call reassoc nsz arcp contract afn spir_func noundef <16 x float> @_Z23__spirv_ocl_native_log2IfLi16EEN4sycl3_V13ext5intel5esimd6detail15raw_vector_typeINS5_19element_type_traitsIT_vE4RawTEXT0_EE4typeESC_(<16 x float> noundef %.esimd) #16, !noalias !162
  %28 = fadd reassoc nsz arcp contract afn <16 x float> %26, %27
  %.esimd1 = call <16 x float> @llvm.genx.rndd.v16f32(<16 x float> %17)
  %29 = fadd reassoc nsz arcp contract afn <16 x float> %28, %.esimd1
  %.esimd2 = call <16 x float> @llvm.genx.ieee.sqrt.v16f32(<16 x float> %17)
  %30 = fadd reassoc nsz arcp contract afn <16 x float> %29, %.esimd2
  %31 = fcmp reassoc nsz arcp contract afn ogt <16 x float> %30, splat (float 1.000000e+00)
  %32 = fcmp reassoc nsz arcp contract afn uge <16 x half> %18, splat (half 0xH4000)
  %33 = and <16 x i1> %31, %32
  %.esimd5 = call <8 x float> @llvm.genx.rdregionf.v8f32.v16f32.i16(<16 x float> %30, i32 0, i32 8, i32 1, i16 0, i32 0)
  %.esimd6 = call <8 x float> @llvm.genx.rdregionf.v8f32.v16f32.i16(<16 x float> %30, i32 0, i32 8, i32 1, i16 32, i32 0)
  %.esimd7 = call <8 x float> @llvm.genx.fmax.v8f32.v8f32(<8 x float> %.esimd5, <8 x float> %.esimd6)
  %.esimd8 = call <4 x float> @llvm.genx.rdregionf.v4f32.v8f32.i16(<8 x float> %.esimd7, i32 0, i32 4, i32 1, i16 0, i32 0)
  %.esimd9 = call <4 x float> @llvm.genx.rdregionf.v4f32.v8f32.i16(<8 x float> %.esimd7, i32 0, i32 4, i32 1, i16 16, i32 0)
  %.esimd10 = call <4 x float> @llvm.genx.fmax.v4f32.v4f32(<4 x float> %.esimd8, <4 x float> %.esimd9)
  %.esimd11 = call <2 x float> @llvm.genx.rdregionf.v2f32.v4f32.i16(<4 x float> %.esimd10, i32 0, i32 2, i32 1, i16 0, i32 0)
  %.esimd12 = call <2 x float> @llvm.genx.rdregionf.v2f32.v4f32.i16(<4 x float> %.esimd10, i32 0, i32 2, i32 1, i16 8, i32 0)
  %.esimd13 = call <2 x float> @llvm.genx.fmax.v2f32.v2f32(<2 x float> %.esimd11, <2 x float> %.esimd12)
  %.esimd14 = call <1 x float> @llvm.genx.rdregionf.v1f32.v2f32.i16(<2 x float> %.esimd13, i32 0, i32 1, i32 1, i16 0, i32 0)
  %.esimd15 = call <1 x float> @llvm.genx.rdregionf.v1f32.v2f32.i16(<2 x float> %.esimd13, i32 0, i32 1, i32 1, i16 4, i32 0)
  %.esimd16 = call <1 x float> @llvm.genx.fmax.v1f32.v1f32(<1 x float> %.esimd14, <1 x float> %.esimd15)
  %34 = extractelement <1 x float> %.esimd16, i64 0
  %35 = fadd reassoc nsz arcp contract afn <8 x float> %.esimd5, %.esimd6
  %.esimd19 = call <4 x float> @llvm.genx.rdregionf.v4f32.v8f32.i16(<8 x float> %35, i32 0, i32 4, i32 1, i16 0, i32 0)
  %.esimd20 = call <4 x float> @llvm.genx.rdregionf.v4f32.v8f32.i16(<8 x float> %35, i32 0, i32 4, i32 1, i16 16, i32 0)
  %36 = fadd reassoc nsz arcp contract afn <4 x float> %.esimd19, %.esimd20
  %.esimd21 = call <2 x float> @llvm.genx.rdregionf.v2f32.v4f32.i16(<4 x float> %36, i32 0, i32 2, i32 1, i16 0, i32 0)
  %.esimd22 = call <2 x float> @llvm.genx.rdregionf.v2f32.v4f32.i16(<4 x float> %36, i32 0, i32 2, i32 1, i16 8, i32 0)
  %37 = fadd reassoc nsz arcp contract afn <2 x float> %.esimd21, %.esimd22
  %.esimd23 = call <1 x float> @llvm.genx.rdregionf.v1f32.v2f32.i16(<2 x float> %37, i32 0, i32 1, i32 1, i16 0, i32 0)
  %.esimd24 = call <1 x float> @llvm.genx.rdregionf.v1f32.v2f32.i16(<2 x float> %37, i32 0, i32 1, i32 1, i16 4, i32 0)
  %38 = fadd reassoc nsz arcp contract afn <1 x float> %.esimd23, %.esimd24
  %39 = extractelement <1 x float> %38, i64 0
  %40 = fadd reassoc nsz arcp contract afn float %34, %39
  %41 = insertelement <16 x float> poison, float %40, i64 0
  %42 = shufflevector <16 x float> %41, <16 x float> poison, <16 x i32> zeroinitializer
  %.esimd25 = call <16 x float> @llvm.genx.wrregionf.v16f32.v16f32.i16.v16i1(<16 x float> %30, <16 x float> %42, i32 0, i32 16, i32 1, i16 0, i32 16, <16 x i1> %33)
  store <16 x float> %.esimd25, ptr addrspace(4) %6, align 4
  %43 = fmul reassoc nsz arcp contract afn <16 x half> %18, %18
  store <16 x half> %43, ptr addrspace(4) %7, align 2
  %44 = fmul reassoc nsz arcp contract afn <8 x double> %19, splat (double 0x3FD5555555555555)
  store <8 x double> %44, ptr addrspace(4) %8, align 8
  %45 = bitcast <16 x i1> %33 to i16
  %46 = zext i16 %45 to i32
  %47 = getelementptr inbounds nuw i32, ptr addrspace(4) %9, i64 1
  %48 = load i32, ptr addrspace(4) %47, align 4, !tbaa !21, !noalias !165
  %49 = call i32 @llvm.smin.i32(i32 %48, i32 %4)
  %50 = add i32 %49, %46
  %51 = getelementptr inbounds nuw i32, ptr addrspace(4) %9, i64 2
  %52 = load i32, ptr addrspace(4) %51, align 4, !tbaa !21, !noalias !165
  %53 = call i32 @llvm.abs.i32(i32 %52, i1 true)
  %54 = add i32 %50, %53
  %55 = getelementptr inbounds nuw i32, ptr addrspace(4) %9, i64 3
  %56 = load i32, ptr addrspace(4) %55, align 4, !tbaa !21, !noalias !165
  %57 = call range(i32 0, 33) i32 @llvm.ctpop.i32(i32 %56)
  %58 = add i32 %54, %57
  %59 = call i32 @llvm.fshl.i32(i32 %4, i32 %4, i32 3)
  %60 = add i32 %58, %59
  store i32 %60, ptr addrspace(4) %9, align 4, !tbaa !21, !noalias !165
  %61 = getelementptr inbounds nuw i32, ptr addrspace(4) %9, i64 6
  %62 = load i32, ptr addrspace(4) %61, align 4, !tbaa !21, !noalias !165
  %63 = getelementptr inbounds nuw i32, ptr addrspace(4) %9, i64 7
  %64 = load i32, ptr addrspace(4) %63, align 4, !tbaa !21, !noalias !165
  %65 = call i32 @llvm.usub.sat.i32(i32 %64, i32 %4)
  %66 = call range(i32 0, 33) i32 @llvm.ctlz.i32(i32 %62, i1 true)
  %67 = add nsw i32 %66, %65
  %68 = getelementptr inbounds nuw i32, ptr addrspace(4) %9, i64 4
  store i32 %67, ptr addrspace(4) %68, align 4, !tbaa !21, !noalias !165
  ret void
}

; Function Attrs: convergent mustprogress norecurse nounwind
define weak_odr dso_local spir_kernel void @_ZTSZZ9accessorsRN4sycl3_V15queueERNS0_6bufferIiLi1ENS0_6detail17aligned_allocatorIiEEvEEENKUlRNS0_7handlerEE_clESA_E9Accessors(ptr addrspace(1) noundef align 4 "VCArgumentIOKind"="0" %0, ptr addrspace(3) noundef align 4 "VCArgumentIOKind"="0" %1) local_unnamed_addr #2 comdat !kernel_arg_accessor_ptr !166 !sycl_explicit_simd !8 !intel_reqd_sub_group_size !9 !sycl_used_aspects !24 !sycl_fixed_targets !8 !sycl_kernel_omit_args !7 {
  %3 = load <3 x i64>, ptr addrspace(1) @__spirv_BuiltInGlobalInvocationId, align 32, !noalias !167
  %4 = extractelement <3 x i64> %3, i64 0
  %5 = shl nuw nsw i64 %4, 6
  %6 = getelementptr inbounds nuw i8, ptr addrspace(1) %0, i64 %5, !intel-tbaa !174
  %7 = addrspacecast ptr addrspace(1) %6 to ptr addrspace(4)
  %8 = load <16 x i32>, ptr addrspace(4) %7, align 4
  %9 = load <3 x i64>, ptr addrspace(1) @__spirv_BuiltInLocalInvocationId, align 32, !noalias !175
  %10 = extractelement <3 x i64> %9, i64 0
  %11 = shl i64 %10, 6
  %12 = ptrtoint ptr addrspace(3) %1 to i64
  %13 = add i64 %11, %12
  %14 = and i64 %13, 4294967292
  %15 = inttoptr i64 %14 to ptr addrspace(3)
  store <16 x i32> %8, ptr addrspace(3) %15, align 16
  call void @llvm.genx.fence(i8 33)
  call void @llvm.genx.barrier()
  %16 = and i64 %12, 4294967292
  %17 = inttoptr i64 %16 to ptr addrspace(3)
  %18 = load <16 x i32>, ptr addrspace(3) %17, align 4
  store <16 x i32> %18, ptr addrspace(4) %7, align 4
  ret void
}

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.fshl.i32(i32, i32, i32) #7

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.smin.i32(i32, i32) #7

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.usub.sat.i32(i32, i32) #7

; Function Attrs: nocallback nofree nounwind willreturn memory(argmem: readwrite)
declare void @llvm.memcpy.p0.p1.i64(ptr noalias writeonly captures(none), ptr addrspace(1) noalias readonly captures(none), i64, i1 immarg) #8

; Function Attrs: nocallback nofree nounwind willreturn memory(argmem: write)
declare void @llvm.memset.p0.i64(ptr writeonly captures(none), i8, i64, i1 immarg) #9

; Function Attrs: nocallback nofree nounwind willreturn memory(argmem: readwrite)
declare void @llvm.memcpy.p0.p0.i64(ptr noalias writeonly captures(none), ptr noalias readonly captures(none), i64, i1 immarg) #8

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: readwrite)
declare void @llvm.experimental.noalias.scope.decl(metadata) #10

; Function Attrs: nounwind willreturn memory(none)
; Unknown intrinsic
declare !genx_intrinsic_id !182 <8 x i64> @llvm.genx.wrregioni.v8i64.v1i64.i16.v1i1(<8 x i64>, <1 x i64>, i32, i32, i32, i16, i32, <1 x i1>) #11

; Function Attrs: nounwind willreturn memory(none)
; Unknown intrinsic
declare !genx_intrinsic_id !182 <16 x i32> @llvm.genx.wrregioni.v16i32.v3i32.i16.v3i1(<16 x i32>, <3 x i32>, i32, i32, i32, i16, i32, <3 x i1>) #11

; Function Attrs: nounwind willreturn memory(none)
; Unknown intrinsic
declare !genx_intrinsic_id !182 <16 x i32> @llvm.genx.wrregioni.v16i32.v1i32.i16.v1i1(<16 x i32>, <1 x i32>, i32, i32, i32, i16, i32, <1 x i1>) #11

; Function Attrs: nounwind willreturn
; Unknown intrinsic
declare !genx_intrinsic_id !183 <128 x float> @llvm.genx.raw.send2.v128f32.v1i1.v16i32(i8, i8, <1 x i1>, i8, i8, i8, i32, i32, <16 x i32>, <128 x float>) #12

; Function Attrs: nounwind willreturn
; Unknown intrinsic
declare !genx_intrinsic_id !184 void @llvm.genx.raw.sends2.noresult.v1i1.v16i32.v128f32(i8, i8, <1 x i1>, i8, i8, i8, i32, i32, <16 x i32>, <128 x float>) #12

; Function Attrs: nounwind willreturn memory(none)
; Unknown intrinsic
declare !genx_intrinsic_id !185 <32 x float> @llvm.genx.bf.cvt.v32f32.v32f16(<32 x half>) #11

; Function Attrs: convergent nounwind
declare dso_local spir_func float @__spirv_ConvertBF16ToFINTEL(i16) #13

; Function Attrs: nounwind willreturn memory(none)
; Unknown intrinsic
declare !genx_intrinsic_id !185 <32 x half> @llvm.genx.bf.cvt.v32f16.v32f32(<32 x float>) #11

; Function Attrs: convergent nounwind
declare dso_local spir_func i16 @__spirv_ConvertFToBF16INTEL(float) #13

; Function Attrs: nounwind willreturn
; Unknown intrinsic
declare !genx_intrinsic_id !186 void @llvm.genx.vstore.v16i32.p0(<16 x i32>, ptr) #12

; Function Attrs: nounwind willreturn memory(none)
; Unknown intrinsic
declare !genx_intrinsic_id !187 <8 x i16> @llvm.genx.rdregioni.v8i16.v16i16.i16(<16 x i16>, i32, i32, i32, i16, i32) #11

; Function Attrs: nounwind willreturn memory(none)
; Unknown intrinsic
declare !genx_intrinsic_id !187 <8 x i32> @llvm.genx.rdregioni.v8i32.v16i32.i16(<16 x i32>, i32, i32, i32, i16, i32) #11

; Function Attrs: nounwind willreturn
; Unknown intrinsic
declare !genx_intrinsic_id !188 <8 x i32> @llvm.genx.svm.atomic.add.v8i32.v8i1.v8i64(<8 x i1>, <8 x i64>, <8 x i32>, <8 x i32>) #12

; Function Attrs: nounwind willreturn memory(none)
; Unknown intrinsic
declare !genx_intrinsic_id !182 <16 x i32> @llvm.genx.wrregioni.v16i32.v8i32.i16.v8i1(<16 x i32>, <8 x i32>, i32, i32, i32, i16, i32, <8 x i1>) #11

; Function Attrs: nounwind willreturn
; Unknown intrinsic
declare !genx_intrinsic_id !189 <16 x i32> @llvm.genx.dword.atomic.cmpxchg.v16i32.v16i1(<16 x i1>, i32, <16 x i32>, <16 x i32>, <16 x i32>, <16 x i32>) #12

; Function Attrs: nounwind willreturn
; Unknown intrinsic
declare !genx_intrinsic_id !190 <1 x float> @llvm.genx.lsc.xatomic.stateless.v1f32.v1i1.v1i64(<1 x i1>, i8, i8, i8, i16, i32, i8, i8, i8, i8, <1 x i64>, <1 x float>, <1 x float>, i32, <1 x float>) #12

; Function Attrs: nounwind willreturn
; Unknown intrinsic
declare !genx_intrinsic_id !191 void @llvm.genx.lsc.fence.v16i1(<16 x i1>, i8, i8, i8) #12

; Function Attrs: nounwind willreturn
; Unknown intrinsic
declare !genx_intrinsic_id !192 void @llvm.genx.nbarrier(i8, i8, i8) #12

; Function Attrs: nounwind willreturn memory(none)
; Unknown intrinsic
declare !genx_intrinsic_id !187 <1 x i32> @llvm.genx.rdregioni.v1i32.v16i32.i16(<16 x i32>, i32, i32, i32, i16, i32) #11

; Function Attrs: nounwind willreturn memory(none)
; Unknown intrinsic
declare !genx_intrinsic_id !193 <16 x i32> @llvm.genx.smax.v16i32.v16i32(<16 x i32>, <16 x i32>) #11

; Function Attrs: nounwind willreturn memory(none)
; Unknown intrinsic
declare !genx_intrinsic_id !194 <16 x float> @llvm.genx.absf.v16f32(<16 x float>) #11

; Function Attrs: nounwind willreturn memory(none)
; Unknown intrinsic
declare !genx_intrinsic_id !195 <16 x float> @llvm.genx.rndd.v16f32(<16 x float>) #11

; Function Attrs: nounwind willreturn memory(none)
; Unknown intrinsic
declare !genx_intrinsic_id !196 <16 x float> @llvm.genx.ieee.sqrt.v16f32(<16 x float>) #11

; Function Attrs: nounwind willreturn memory(none)
; Unknown intrinsic
declare !genx_intrinsic_id !197 <8 x float> @llvm.genx.rdregionf.v8f32.v16f32.i16(<16 x float>, i32, i32, i32, i16, i32) #11

; Function Attrs: nounwind willreturn memory(none)
; Unknown intrinsic
declare !genx_intrinsic_id !198 <8 x float> @llvm.genx.fmax.v8f32.v8f32(<8 x float>, <8 x float>) #11

; Function Attrs: nounwind willreturn memory(none)
; Unknown intrinsic
declare !genx_intrinsic_id !197 <4 x float> @llvm.genx.rdregionf.v4f32.v8f32.i16(<8 x float>, i32, i32, i32, i16, i32) #11

; Function Attrs: nounwind willreturn memory(none)
; Unknown intrinsic
declare !genx_intrinsic_id !198 <4 x float> @llvm.genx.fmax.v4f32.v4f32(<4 x float>, <4 x float>) #11

; Function Attrs: nounwind willreturn memory(none)
; Unknown intrinsic
declare !genx_intrinsic_id !197 <2 x float> @llvm.genx.rdregionf.v2f32.v4f32.i16(<4 x float>, i32, i32, i32, i16, i32) #11

; Function Attrs: nounwind willreturn memory(none)
; Unknown intrinsic
declare !genx_intrinsic_id !198 <2 x float> @llvm.genx.fmax.v2f32.v2f32(<2 x float>, <2 x float>) #11

; Function Attrs: nounwind willreturn memory(none)
; Unknown intrinsic
declare !genx_intrinsic_id !197 <1 x float> @llvm.genx.rdregionf.v1f32.v2f32.i16(<2 x float>, i32, i32, i32, i16, i32) #11

; Function Attrs: nounwind willreturn memory(none)
; Unknown intrinsic
declare !genx_intrinsic_id !198 <1 x float> @llvm.genx.fmax.v1f32.v1f32(<1 x float>, <1 x float>) #11

; Function Attrs: nounwind willreturn memory(none)
; Unknown intrinsic
declare !genx_intrinsic_id !199 <16 x float> @llvm.genx.wrregionf.v16f32.v16f32.i16.v16i1(<16 x float>, <16 x float>, i32, i32, i32, i16, i32, <16 x i1>) #11

; Function Attrs: nounwind willreturn
; Unknown intrinsic
declare !genx_intrinsic_id !200 void @llvm.genx.fence(i8) #12

; Function Attrs: convergent nounwind willreturn
; Unknown intrinsic
declare !genx_intrinsic_id !201 void @llvm.genx.barrier() #14

; Function Attrs: nounwind willreturn
; Unknown intrinsic
declare !genx_intrinsic_id !202 <16 x i32> @llvm.genx.vload.v16i32.p0(ptr) #12

declare void @llvm.lifetime.start.i64(i64)

declare void @llvm.lifetime.end.i64(i64)

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.start.p0(ptr captures(none)) #15

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.end.p0(ptr captures(none)) #15

attributes #0 = { "VCGlobalVariable" }
attributes #1 = { "VCByteOffset"="192" "VCGlobalVariable" "VCVolatile" "genx_byte_offset"="192" "genx_volatile" }
attributes #2 = { convergent mustprogress norecurse nounwind "CMGenxMain" "VCFunction" "VCNamedBarrierCount"="0" "VCSLMSize"="0" "approx-func-fp-math"="true" "denormal-fp-math"="preserve-sign,preserve-sign" "frame-pointer"="all" "no-signed-zeros-fp-math"="true" "no-trapping-math"="true" "oclrt"="1" "stack-protector-buffer-size"="8" "sycl-entry-point" "sycl-module-id"="features.cpp" "sycl-optlevel"="2" "uniform-work-group-size"="true" "unsafe-fp-math"="true" }
attributes #3 = { alwaysinline convergent nounwind "VCFunction" "approx-func-fp-math"="true" "denormal-fp-math"="preserve-sign,preserve-sign" "frame-pointer"="all" "no-signed-zeros-fp-math"="true" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "unsafe-fp-math"="true" }
attributes #4 = { convergent mustprogress norecurse nounwind "CMGenxMain" "VCFunction" "VCNamedBarrierCount"="0" "VCSLMSize"="256" "approx-func-fp-math"="true" "denormal-fp-math"="preserve-sign,preserve-sign" "frame-pointer"="all" "no-signed-zeros-fp-math"="true" "no-trapping-math"="true" "oclrt"="1" "stack-protector-buffer-size"="8" "sycl-entry-point" "sycl-module-id"="features.cpp" "sycl-optlevel"="2" "uniform-work-group-size"="true" "unsafe-fp-math"="true" }
attributes #5 = { convergent mustprogress norecurse nounwind "CMGenxMain" "VCFunction" "VCNamedBarrierCount"="2" "VCSLMSize"="1024" "approx-func-fp-math"="true" "denormal-fp-math"="preserve-sign,preserve-sign" "frame-pointer"="all" "no-signed-zeros-fp-math"="true" "no-trapping-math"="true" "oclrt"="1" "stack-protector-buffer-size"="8" "sycl-entry-point" "sycl-module-id"="features.cpp" "sycl-optlevel"="2" "uniform-work-group-size"="true" "unsafe-fp-math"="true" }
attributes #6 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #7 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #8 = { nocallback nofree nounwind willreturn memory(argmem: readwrite) }
attributes #9 = { nocallback nofree nounwind willreturn memory(argmem: write) }
attributes #10 = { nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: readwrite) }
attributes #11 = { nounwind willreturn memory(none) "VCFunction" }
attributes #12 = { nounwind willreturn "VCFunction" }
attributes #13 = { convergent nounwind "VCFunction" }
attributes #14 = { convergent nounwind willreturn "VCFunction" }
attributes #15 = { nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
attributes #16 = { convergent nounwind }
attributes #17 = { convergent nounwind memory(none) }

!llvm.module.flags = !{!0, !1, !2}
!opencl.spir.version = !{!3}
!spirv.Source = !{!4}
!llvm.ident = !{!5}
!sycl-esimd-split-status = !{!6}

!0 = !{i32 1, !"wchar_size", i32 4}
!1 = !{i32 1, !"sycl-device", i32 1}
!2 = !{i32 7, !"frame-pointer", i32 2}
!3 = !{i32 1, i32 2}
!4 = !{i32 0, i32 100000}
!5 = !{!"Intel(R) oneAPI DPC++/C++ Compiler 2025.3.2 (2025.3.2.20260112)"}
!6 = !{i8 1}
!7 = !{i1 false, i1 false}
!8 = !{}
!9 = !{i32 1}
!10 = !{!11, !11, i64 0}
!11 = !{!"float", !12, i64 0}
!12 = !{!"omnipotent char", !13, i64 0}
!13 = !{!"Simple C++ TBAA"}
!14 = !{!15, !17, !19}
!15 = distinct !{!15, !16, !"_ZN7__spirv29InitSizesSTGlobalInvocationIdILi1EN4sycl3_V12idILi1EEEE8initSizeEv: argument 0"}
!16 = distinct !{!16, !"_ZN7__spirv29InitSizesSTGlobalInvocationIdILi1EN4sycl3_V12idILi1EEEE8initSizeEv"}
!17 = distinct !{!17, !18, !"_ZN7__spirv22initGlobalInvocationIdILi1EN4sycl3_V12idILi1EEEEET0_v: argument 0"}
!18 = distinct !{!18, !"_ZN7__spirv22initGlobalInvocationIdILi1EN4sycl3_V12idILi1EEEEET0_v"}
!19 = distinct !{!19, !20, !"_ZNK4sycl3_V17nd_itemILi1EE13get_global_idEv: argument 0"}
!20 = distinct !{!20, !"_ZNK4sycl3_V17nd_itemILi1EE13get_global_idEv"}
!21 = !{!22, !22, i64 0}
!22 = !{!"int", !12, i64 0}
!23 = !{i1 false}
!24 = !{!25}
!25 = !{!"ext_intel_esimd", i32 53}
!26 = !{i64 1319}
!27 = !{i64 1403}
!28 = !{!29, !31, !33}
!29 = distinct !{!29, !30, !"_ZN7__spirv22InitSizesSTWorkgroupIdILi1EN4sycl3_V12idILi1EEEE8initSizeEv: argument 0"}
!30 = distinct !{!30, !"_ZN7__spirv22InitSizesSTWorkgroupIdILi1EN4sycl3_V12idILi1EEEE8initSizeEv"}
!31 = distinct !{!31, !32, !"_ZN7__spirv15initWorkgroupIdILi1EN4sycl3_V12idILi1EEEEET0_v: argument 0"}
!32 = distinct !{!32, !"_ZN7__spirv15initWorkgroupIdILi1EN4sycl3_V12idILi1EEEEET0_v"}
!33 = distinct !{!33, !34, !"_ZNK4sycl3_V17nd_itemILi1EE12get_group_idEv: argument 0"}
!34 = distinct !{!34, !"_ZNK4sycl3_V17nd_itemILi1EE12get_group_idEv"}
!35 = !{!36, !37, i64 0}
!36 = !{!"struct@_ZTSN4sycl3_V13ext6oneapi8bfloat16E", !37, i64 0}
!37 = !{!"short", !12, i64 0}
!38 = !{i1 false, i1 false, i1 false}
!39 = distinct !{!39, !40}
!40 = !{!"llvm.loop.mustprogress"}
!41 = !{!42, !44, !46}
!42 = distinct !{!42, !43, !"_ZN7__spirv28InitSizesSTLocalInvocationIdILi1EN4sycl3_V12idILi1EEEE8initSizeEv: argument 0"}
!43 = distinct !{!43, !"_ZN7__spirv28InitSizesSTLocalInvocationIdILi1EN4sycl3_V12idILi1EEEE8initSizeEv"}
!44 = distinct !{!44, !45, !"_ZN7__spirv21initLocalInvocationIdILi1EN4sycl3_V12idILi1EEEEET0_v: argument 0"}
!45 = distinct !{!45, !"_ZN7__spirv21initLocalInvocationIdILi1EN4sycl3_V12idILi1EEEEET0_v"}
!46 = distinct !{!46, !47, !"_ZNK4sycl3_V17nd_itemILi1EE12get_local_idEv: argument 0"}
!47 = distinct !{!47, !"_ZNK4sycl3_V17nd_itemILi1EE12get_local_idEv"}
!48 = !{!49, !22, i64 0}
!49 = !{!"array@_ZTSA8_i", !22, i64 0}
!50 = !{!51, !22, i64 0}
!51 = !{!"array@_ZTSA40_i", !22, i64 0}
!52 = !{!53, !22, i64 0}
!53 = !{!"array@_ZTSA12_i", !22, i64 0}
!54 = distinct !{!54, !40}
!55 = !{i1 false, i1 false, i1 false, i1 false}
!56 = !{!57, !59, i64 8}
!57 = !{!"struct@_ZTSZ8featuresRN4sycl3_V15queueEPiPfPNS0_3ext6oneapi8bfloat16EPdPNS0_6detail9half_impl4halfEi5ShapeEUlNS0_7nd_itemILi1EEEE6_", !58, i64 0, !59, i64 8, !22, i64 32, !61, i64 40}
!58 = !{!"pointer@_ZTSPi", !12, i64 0}
!59 = !{!"struct@_ZTS5Shape", !22, i64 0, !11, i64 4, !60, i64 8, !61, i64 16}
!60 = !{!"array@_ZTSA3_s", !37, i64 0}
!61 = !{!"pointer@_ZTSPf", !12, i64 0}
!62 = !{i64 0, i64 4, !21, i64 4, i64 4, !10, i64 8, i64 6, !63, i64 16, i64 8, !64}
!63 = !{!60, !60, i64 0}
!64 = !{!61, !61, i64 0}
!65 = !{!57, !22, i64 8}
!66 = !{!57, !37, i64 16}
!67 = distinct !{!67, !40, !68}
!68 = !{!"llvm.loop.unroll.count", i32 2}
!69 = !{!25, !70}
!70 = !{!"fp64", i32 6}
!71 = !{!72, !73, i64 0}
!72 = !{!"struct@_ZTSN4sycl3_V16detail18RoundedRangeKernelINS0_4itemILi2ELb1EEELi2EZ8featuresRNS0_5queueEPiPfPNS0_3ext6oneapi8bfloat16EPdPNS1_9half_impl4halfEi5ShapeEUlNS0_2idILi2EEEE_EE", !73, i64 0, !77, i64 16}
!73 = !{!"struct@_ZTSN4sycl3_V15rangeILi2EEE", !74, i64 0}
!74 = !{!"struct@_ZTSN4sycl3_V16detail5arrayILi2EEE", !75, i64 0}
!75 = !{!"array@_ZTSA2_m", !76, i64 0}
!76 = !{!"long", !12, i64 0}
!77 = !{!"struct@_ZTSZ8featuresRN4sycl3_V15queueEPiPfPNS0_3ext6oneapi8bfloat16EPdPNS0_6detail9half_impl4halfEi5ShapeEUlNS0_2idILi2EEEE_", !61, i64 0, !78, i64 8, !79, i64 16, !58, i64 24, !22, i64 32}
!78 = !{!"pointer@_ZTSPN4sycl3_V16detail9half_impl4halfE", !12, i64 0}
!79 = !{!"pointer@_ZTSPd", !12, i64 0}
!80 = !{!72, !77, i64 16}
!81 = !{i64 0, i64 8, !64, i64 8, i64 8, !82, i64 16, i64 8, !83, i64 24, i64 8, !84, i64 32, i64 4, !21}
!82 = !{!78, !78, i64 0}
!83 = !{!79, !79, i64 0}
!84 = !{!58, !58, i64 0}
!85 = !{!86, !88, !90, !92}
!86 = distinct !{!86, !87, !"_ZN7__spirv29InitSizesSTGlobalInvocationIdILi2EN4sycl3_V12idILi2EEEE8initSizeEv: argument 0"}
!87 = distinct !{!87, !"_ZN7__spirv29InitSizesSTGlobalInvocationIdILi2EN4sycl3_V12idILi2EEEE8initSizeEv"}
!88 = distinct !{!88, !89, !"_ZN7__spirv22initGlobalInvocationIdILi2EN4sycl3_V12idILi2EEEEET0_v: argument 0"}
!89 = distinct !{!89, !"_ZN7__spirv22initGlobalInvocationIdILi2EN4sycl3_V12idILi2EEEEET0_v"}
!90 = distinct !{!90, !91, !"_ZN4sycl3_V16detail7Builder7getItemILi2ELb1EEENSt9enable_ifIXT0_EKNS0_4itemIXT_EXT0_EEEE4typeEv: argument 0"}
!91 = distinct !{!91, !"_ZN4sycl3_V16detail7Builder7getItemILi2ELb1EEENSt9enable_ifIXT0_EKNS0_4itemIXT_EXT0_EEEE4typeEv"}
!92 = distinct !{!92, !93, !"_ZN4sycl3_V16detail7Builder10getElementILi2ELb1EEEDTcl7getItemIXT_EXT0_EEEEPNS0_4itemIXT_EXT0_EEE: argument 0"}
!93 = distinct !{!93, !"_ZN4sycl3_V16detail7Builder10getElementILi2ELb1EEEDTcl7getItemIXT_EXT0_EEEEPNS0_4itemIXT_EXT0_EEE"}
!94 = !{!95, !97, !90, !92}
!95 = distinct !{!95, !96, !"_ZN7__spirv21InitSizesSTGlobalSizeILi2EN4sycl3_V15rangeILi2EEEE8initSizeEv: argument 0"}
!96 = distinct !{!96, !"_ZN7__spirv21InitSizesSTGlobalSizeILi2EN4sycl3_V15rangeILi2EEEE8initSizeEv"}
!97 = distinct !{!97, !98, !"_ZN7__spirv14initGlobalSizeILi2EN4sycl3_V15rangeILi2EEEEET0_v: argument 0"}
!98 = distinct !{!98, !"_ZN7__spirv14initGlobalSizeILi2EN4sycl3_V15rangeILi2EEEEET0_v"}
!99 = !{!100, !101, i64 0}
!100 = !{!"struct@_ZTSN4sycl3_V16detail23RoundedRangeIDGeneratorILi2EEE", !101, i64 0, !101, i64 16, !73, i64 32, !73, i64 48, !102, i64 64}
!101 = !{!"struct@_ZTSN4sycl3_V12idILi2EEE", !74, i64 0}
!102 = !{!"bool", !12, i64 0}
!103 = !{!100, !101, i64 16}
!104 = !{!100, !73, i64 32}
!105 = !{!100, !73, i64 48}
!106 = !{!74, !76, i64 0}
!107 = distinct !{!107, !40}
!108 = !{!109}
!109 = distinct !{!109, !110, !"_ZZ8featuresRN4sycl3_V15queueEPiPfPNS0_3ext6oneapi8bfloat16EPdPNS0_6detail9half_impl4halfEi5ShapeENKUlNS0_2idILi2EEEE_clESG_: argument 0"}
!110 = distinct !{!110, !"_ZZ8featuresRN4sycl3_V15queueEPiPfPNS0_3ext6oneapi8bfloat16EPdPNS0_6detail9half_impl4halfEi5ShapeENKUlNS0_2idILi2EEEE_clESG_"}
!111 = !{!77, !61, i64 0}
!112 = !{!113}
!113 = distinct !{!113, !110, !"_ZZ8featuresRN4sycl3_V15queueEPiPfPNS0_3ext6oneapi8bfloat16EPdPNS0_6detail9half_impl4halfEi5ShapeENKUlNS0_2idILi2EEEE_clESG_: argument 1"}
!114 = !{!77, !78, i64 8}
!115 = !{!77, !79, i64 16}
!116 = !{!117, !109, !113}
!117 = distinct !{!117, !118, !"_ZN4sycl3_V13ext5intel5esimd4sqrtIfLi16ENS3_18saturation_off_tagEvEENS3_4simdIT_XT0_EEES8_T1_: argument 0"}
!118 = distinct !{!118, !"_ZN4sycl3_V13ext5intel5esimd4sqrtIfLi16ENS3_18saturation_off_tagEvEENS3_4simdIT_XT0_EEES8_T1_"}
!119 = !{!120, !109, !113}
!120 = distinct !{!120, !121, !"_ZN4sycl3_V13ext5intel5esimd5rsqrtIfLi16ENS3_18saturation_off_tagEvEENS3_4simdIT_XT0_EEES8_T1_: argument 0"}
!121 = distinct !{!121, !"_ZN4sycl3_V13ext5intel5esimd5rsqrtIfLi16ENS3_18saturation_off_tagEvEENS3_4simdIT_XT0_EEES8_T1_"}
!122 = !{!123, !109, !113}
!123 = distinct !{!123, !124, !"_ZN4sycl3_V13ext5intel5esimd3powIfLi16EfNS3_18saturation_off_tagEvEENS3_4simdIT_XT0_EEES8_NS6_IT1_XT0_EEET2_: argument 0"}
!124 = distinct !{!124, !"_ZN4sycl3_V13ext5intel5esimd3powIfLi16EfNS3_18saturation_off_tagEvEENS3_4simdIT_XT0_EEES8_NS6_IT1_XT0_EEET2_"}
!125 = !{!126, !109, !113}
!126 = distinct !{!126, !127, !"_ZN4sycl3_V13ext5intel5esimd3invIfLi16ENS3_18saturation_off_tagEvEENS3_4simdIT_XT0_EEES8_T1_: argument 0"}
!127 = distinct !{!127, !"_ZN4sycl3_V13ext5intel5esimd3invIfLi16ENS3_18saturation_off_tagEvEENS3_4simdIT_XT0_EEES8_T1_"}
!128 = !{!129, !109, !113}
!129 = distinct !{!129, !130, !"_ZN4sycl3_V13ext5intel5esimd4log2IfLi16ENS3_18saturation_off_tagEvEENS3_4simdIT_XT0_EEES8_T1_: argument 0"}
!130 = distinct !{!130, !"_ZN4sycl3_V13ext5intel5esimd4log2IfLi16ENS3_18saturation_off_tagEvEENS3_4simdIT_XT0_EEES8_T1_"}
!131 = !{!77, !22, i64 32}
!132 = !{!77, !58, i64 24}
!133 = !{!109, !113}
!134 = !{!76, !76, i64 0}
!135 = distinct !{!135, !40}
!136 = distinct !{!136, !40}
!137 = !{i1 false, i1 false, i1 false, i1 false, i1 false}
!138 = !{!139, !141, !143, !145}
!139 = distinct !{!139, !140, !"_ZN7__spirv29InitSizesSTGlobalInvocationIdILi2EN4sycl3_V12idILi2EEEE8initSizeEv: argument 0"}
!140 = distinct !{!140, !"_ZN7__spirv29InitSizesSTGlobalInvocationIdILi2EN4sycl3_V12idILi2EEEE8initSizeEv"}
!141 = distinct !{!141, !142, !"_ZN7__spirv22initGlobalInvocationIdILi2EN4sycl3_V12idILi2EEEEET0_v: argument 0"}
!142 = distinct !{!142, !"_ZN7__spirv22initGlobalInvocationIdILi2EN4sycl3_V12idILi2EEEEET0_v"}
!143 = distinct !{!143, !144, !"_ZN4sycl3_V16detail7Builder7getItemILi2ELb1EEENSt9enable_ifIXT0_EKNS0_4itemIXT_EXT0_EEEE4typeEv: argument 0"}
!144 = distinct !{!144, !"_ZN4sycl3_V16detail7Builder7getItemILi2ELb1EEENSt9enable_ifIXT0_EKNS0_4itemIXT_EXT0_EEEE4typeEv"}
!145 = distinct !{!145, !146, !"_ZN4sycl3_V16detail7Builder10getElementILi2ELb1EEEDTcl7getItemIXT_EXT0_EEEEPNS0_4itemIXT_EXT0_EEE: argument 0"}
!146 = distinct !{!146, !"_ZN4sycl3_V16detail7Builder10getElementILi2ELb1EEEDTcl7getItemIXT_EXT0_EEEEPNS0_4itemIXT_EXT0_EEE"}
!147 = !{!148, !150, !152}
!148 = distinct !{!148, !149, !"_ZN4sycl3_V13ext5intel5esimd4sqrtIfLi16ENS3_18saturation_off_tagEvEENS3_4simdIT_XT0_EEES8_T1_: argument 0"}
!149 = distinct !{!149, !"_ZN4sycl3_V13ext5intel5esimd4sqrtIfLi16ENS3_18saturation_off_tagEvEENS3_4simdIT_XT0_EEES8_T1_"}
!150 = distinct !{!150, !151, !"_ZZ8featuresRN4sycl3_V15queueEPiPfPNS0_3ext6oneapi8bfloat16EPdPNS0_6detail9half_impl4halfEi5ShapeENKUlNS0_2idILi2EEEE_clESG_: argument 0"}
!151 = distinct !{!151, !"_ZZ8featuresRN4sycl3_V15queueEPiPfPNS0_3ext6oneapi8bfloat16EPdPNS0_6detail9half_impl4halfEi5ShapeENKUlNS0_2idILi2EEEE_clESG_"}
!152 = distinct !{!152, !151, !"_ZZ8featuresRN4sycl3_V15queueEPiPfPNS0_3ext6oneapi8bfloat16EPdPNS0_6detail9half_impl4halfEi5ShapeENKUlNS0_2idILi2EEEE_clESG_: argument 1"}
!153 = !{!154, !150, !152}
!154 = distinct !{!154, !155, !"_ZN4sycl3_V13ext5intel5esimd5rsqrtIfLi16ENS3_18saturation_off_tagEvEENS3_4simdIT_XT0_EEES8_T1_: argument 0"}
!155 = distinct !{!155, !"_ZN4sycl3_V13ext5intel5esimd5rsqrtIfLi16ENS3_18saturation_off_tagEvEENS3_4simdIT_XT0_EEES8_T1_"}
!156 = !{!157, !150, !152}
!157 = distinct !{!157, !158, !"_ZN4sycl3_V13ext5intel5esimd3powIfLi16EfNS3_18saturation_off_tagEvEENS3_4simdIT_XT0_EEES8_NS6_IT1_XT0_EEET2_: argument 0"}
!158 = distinct !{!158, !"_ZN4sycl3_V13ext5intel5esimd3powIfLi16EfNS3_18saturation_off_tagEvEENS3_4simdIT_XT0_EEES8_NS6_IT1_XT0_EEET2_"}
!159 = !{!160, !150, !152}
!160 = distinct !{!160, !161, !"_ZN4sycl3_V13ext5intel5esimd3invIfLi16ENS3_18saturation_off_tagEvEENS3_4simdIT_XT0_EEES8_T1_: argument 0"}
!161 = distinct !{!161, !"_ZN4sycl3_V13ext5intel5esimd3invIfLi16ENS3_18saturation_off_tagEvEENS3_4simdIT_XT0_EEES8_T1_"}
!162 = !{!163, !150, !152}
!163 = distinct !{!163, !164, !"_ZN4sycl3_V13ext5intel5esimd4log2IfLi16ENS3_18saturation_off_tagEvEENS3_4simdIT_XT0_EEES8_T1_: argument 0"}
!164 = distinct !{!164, !"_ZN4sycl3_V13ext5intel5esimd4log2IfLi16ENS3_18saturation_off_tagEvEENS3_4simdIT_XT0_EEES8_T1_"}
!165 = !{!150, !152}
!166 = !{i1 true, i1 true}
!167 = !{!168, !170, !172}
!168 = distinct !{!168, !169, !"_ZN7__spirv29InitSizesSTGlobalInvocationIdILi1EN4sycl3_V12idILi1EEEE8initSizeEv: argument 0"}
!169 = distinct !{!169, !"_ZN7__spirv29InitSizesSTGlobalInvocationIdILi1EN4sycl3_V12idILi1EEEE8initSizeEv"}
!170 = distinct !{!170, !171, !"_ZN7__spirv22initGlobalInvocationIdILi1EN4sycl3_V12idILi1EEEEET0_v: argument 0"}
!171 = distinct !{!171, !"_ZN7__spirv22initGlobalInvocationIdILi1EN4sycl3_V12idILi1EEEEET0_v"}
!172 = distinct !{!172, !173, !"_ZNK4sycl3_V17nd_itemILi1EE13get_global_idEv: argument 0"}
!173 = distinct !{!173, !"_ZNK4sycl3_V17nd_itemILi1EE13get_global_idEv"}
!174 = !{!12, !12, i64 0}
!175 = !{!176, !178, !180}
!176 = distinct !{!176, !177, !"_ZN7__spirv28InitSizesSTLocalInvocationIdILi1EN4sycl3_V12idILi1EEEE8initSizeEv: argument 0"}
!177 = distinct !{!177, !"_ZN7__spirv28InitSizesSTLocalInvocationIdILi1EN4sycl3_V12idILi1EEEE8initSizeEv"}
!178 = distinct !{!178, !179, !"_ZN7__spirv21initLocalInvocationIdILi1EN4sycl3_V12idILi1EEEEET0_v: argument 0"}
!179 = distinct !{!179, !"_ZN7__spirv21initLocalInvocationIdILi1EN4sycl3_V12idILi1EEEEET0_v"}
!180 = distinct !{!180, !181, !"_ZNK4sycl3_V17nd_itemILi1EE12get_local_idEv: argument 0"}
!181 = distinct !{!181, !"_ZNK4sycl3_V17nd_itemILi1EE12get_local_idEv"}
!182 = !{i32 16267}
!183 = !{i32 16054}
!184 = !{i32 16059}
!185 = !{i32 15861}
!186 = !{i32 16259}
!187 = !{i32 16062}
!188 = !{i32 16135}
!189 = !{i32 15887}
!190 = !{i32 16031}
!191 = !{i32 15985}
!192 = !{i32 16035}
!193 = !{i32 16097}
!194 = !{i32 15849}
!195 = !{i32 16064}
!196 = !{i32 15970}
!197 = !{i32 16061}
!198 = !{i32 15943}
!199 = !{i32 16266}
!200 = !{i32 15942}
!201 = !{i32 15860}
!202 = !{i32 16258}
