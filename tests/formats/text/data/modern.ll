; Every instruction, constant and statement, as LLVM 22 reads them.
source_filename = "modern.c"
target datalayout = "e-p:64:64-p6:32:32-i64:64"
target triple = "x86_64-unknown-linux-gnu"
module asm "nop"
module asm "a \22quoted\22 word"

%0 = type { i32, %"odd name" }
%"odd name" = type <{ i8, [3 x half] }>
%hidden = type opaque
%empty = type {}

$any = comdat any
$"odd one" = comdat largest

@0 = private unnamed_addr constant [6 x i8] c"a\\b\0A\FF\00", align 1
@later = global ptr @table
@any = linkonce_odr global i32 -7, section ".data.x", partition "p", comdat, align 4, !note !0 #1
@tls = internal thread_local(initialexec) addrspace(1) externally_initialized global i64 u0xFF
@"with space" = weak hidden global %0 { i32 1, %"odd name" <{ i8 2, [3 x half] [half 0xH3C00, half 1.5, half undef] }> }, comdat($"odd one")
@outside = external dso_local global %hidden, code_model "large", no_sanitize_address
@maybe = extern_weak global %empty
@floats = constant { float, double, bfloat, x86_fp80, fp128, ppc_fp128 } { float 0x3FB99999A0000000, double 1.0e-3, bfloat 0xR3F80, x86_fp80 0xK3FFF8000000000000000, fp128 0xL00000000000000003FFF000000000000, ppc_fp128 0xM3FF00000000000000000000000000000 }
@nans = constant <4 x float> <float 0x7FF8000020000000, float 0xFFF0000000000000, float -0.0, float 0x36A0000000000000>
@wide = constant i200 -803469022129495137770981046170581301261101496891396417650688
@table = constant [4 x ptr] [ptr blockaddress(@flow, %b), ptr blockaddress(@numbered, %2), ptr no_cfi @flow, ptr dso_local_equivalent @flow]
@exprs = constant { i64, ptr addrspace(4), ptr, i32, <2 x i8> } { i64 add nuw (i64 ptrtoint (ptr @any to i64), i64 4), ptr addrspace(4) addrspacecast (ptr @any to ptr addrspace(4)), ptr getelementptr inbounds inrange(-8, 8) ([4 x ptr], ptr @table, i64 0, i64 1), i32 trunc (i64 sub (i64 ptrtoint (ptr @any to i64), i64 ptrtoint (ptr @0 to i64)) to i32), <2 x i8> splat (i8 3) }
@signed = constant ptr ptrauth (ptr @any, i32 2, i64 7)
@alias = weak_odr unnamed_addr alias i32, ptr @any
@inner = alias i8, getelementptr (i8, ptr @any, i64 1)
@indirect = ifunc void (), ptr @resolver

define ptr @resolver() prefix i32 1 prologue i8 -112 { ret ptr null }

define dso_local fastcc noundef range(i32 0, 9) i32 @arithmetic(i32 noundef signext %a, <4 x float> nofpclass(nan inf) %v, ptr byval(%0) align 8 captures(none) %p, <vscale x 2 x i64> %s) local_unnamed_addr #0 section "text" align 16 gc "shadow-stack" !dbg !6 {
  %add = add nuw nsw i32 %a, 1, !dbg !9, !note !0
    #dbg_value(i32 %add, !8, !DIExpression(DW_OP_plus_uconst, 4, DW_OP_stack_value), !9)
    #dbg_value(!DIArgList(i32 %a, i32 %sub), !8, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus), !9)
    #dbg_declare(ptr %p, !8, !DIExpression(), !9)
  %sub = sub i32 0, %add
  %"a b" = mul i32 %sub, %sub ; a comment
  %1 = udiv exact i32 %"a b", 3
  %2 = sdiv i32 %1, -3
  %3 = urem i32 %2, 5
  srem i32 %3, 5
  %7 = shl i32 %4, 1
  %l = lshr exact i32 %7, 1
  %r = ashr i32 %l, 1
  %and = and i32 %r, 6
  %or = or disjoint i32 %and, 1
  %xor = xor i32 %or, -1
  %fa = fadd fast <4 x float> %v, <float 1.0, float 2.0, float poison, float 0.5>
  %fs = fsub nnan ninf <4 x float> zeroinitializer, %fa
  %fm = fmul reassoc nsz arcp contract afn <4 x float> %fs, splat (float 2.0)
  %fd = fdiv <4 x float> %fm, %v
  %fr = frem <4 x float> %fd, undef
  %fn = fneg nsz <4 x float> %fr
  %ic = icmp samesign ult i32 %xor, 4
  %fc = fcmp fast uno <4 x float> %fn, %v
  %se = select nsz <4 x i1> %fc, <4 x float> %v, <4 x float> %fn
  %fz = freeze i1 %ic
  %ex = extractelement <4 x float> %se, i8 1
  %in = insertelement <4 x float> poison, float %ex, i64 0
  %sh = shufflevector <4 x float> %in, <4 x float> %v, <3 x i32> <i32 0, i32 poison, i32 7>
  %sc = add <vscale x 2 x i64> %s, splat (i64 1)
  %ss = shufflevector <vscale x 2 x i64> %sc, <vscale x 2 x i64> poison, <vscale x 2 x i32> zeroinitializer
  %iv = insertvalue { i32, [2 x float] } poison, float %ex, 1, 0
  %ev = extractvalue { i32, [2 x float] } %iv, 1, !note !0
  %t = trunc nuw nsw i32 %a to i8
  %z = zext nneg i8 %t to i64
  %x = sext i8 %t to i16
  %fe = fpext float %ex to double
  %ft = fptrunc fast double %fe to half
  %fu = fptoui half %ft to i3
  %fi = fptosi half %ft to i3
  %uf = uitofp nneg i3 %fu to bfloat
  %sf = sitofp i3 %fi to float
  %pi = ptrtoint ptr %p to i64
  %pa = ptrtoaddr ptr %p to i64
  %ip = inttoptr i64 %pi to ptr addrspace(6)
  %as = addrspacecast ptr addrspace(6) %ip to ptr
  %bc = bitcast <4 x float> %v to i128
  ret i32 %xor
}

define void @memory(ptr %p, <2 x ptr> %ps, target("spirv.Image", float, 1, 0) %image, ...) {
  %a = alloca %0, i32 4, align 16
  %b = alloca i8, addrspace(5)
  %l = load volatile i32, ptr %p, align 4, !range !1
  %m = load atomic i32, ptr %p syncscope("agent") acquire, align 4
  store atomic volatile i32 %l, ptr %p release, align 4
  store <2 x ptr> %ps, ptr %a, !nontemporal !{i32 1}
  fence syncscope("singlethread") seq_cst
  %c = cmpxchg weak volatile ptr %p, i32 %l, i32 %m acq_rel monotonic, align 4
  %r = atomicrmw volatile fmax ptr %p, float 1.0 monotonic, align 4
  %g = getelementptr inbounds nuw %0, ptr %a, i64 0, i32 1, i32 1, i32 %l
  %gv = getelementptr nusw i8, <2 x ptr> %ps, i64 4
  %gs = getelementptr i8, ptr %p, <2 x i32> <i32 0, i32 1>
  %v = va_arg ptr %p, double
  %asm = tail call i32 asm sideeffect alignstack inteldialect "mov $0, $1; \22x\22", "=r,r,~{memory}"(i32 %l) #1
  %n = notail call i32 (ptr, ...) @printf(ptr noundef nonnull dereferenceable(1) @0, i32 %l, double %v)
  call cc 77 void %p(ptr sret(%0) %a) "key"="value" nounwind [ "deopt"(i32 1, ptr %p), "other"() ]
  %f = call fast float @llvm.fabs.f32(float %r)
  call void @llvm.experimental.noalias.scope.decl(metadata !10)
  musttail call void (ptr, <2 x ptr>, target("spirv.Image", float, 1, 0), ...) @memory(ptr %p, <2 x ptr> %ps, target("spirv.Image", float, 1, 0) %image, ...)
  ret void
}

define i32 @flow(i32 %x, ptr %to) personality ptr @printf {
entry:
  switch i32 %x, label %a [
    i32 0, label %b
    i32 1, label %b
    i32 -1, label %"c d"
  ], !prof !2
a:
  indirectbr ptr %to, [label %b, label %"c d"]
b:
  %p = phi i32 [ 0, %entry ], [ 0, %entry ], [ %x, %a ], [ %q, %b ]
  %q = add i32 %p, 1
  br i1 true, label %b, label %"c d", !llvm.loop !3
"c d":
  %i = invoke i32 @flow(i32 1, ptr null) #1
          to label %ok unwind label %pad
ok:
  callbr void asm "", "!i"()
          to label %end [label %never]
pad:
  %lp = landingpad { ptr, i32 }
          cleanup
          catch ptr @any
          filter [0 x ptr] zeroinitializer
  resume { ptr, i32 } %lp
never:
  unreachable
end:
  ret i32 %i
}

define void @funclets() personality ptr @printf {
  invoke void @funclets() to label %done unwind label %dispatch
dispatch:
  %s = catchswitch within none [label %handler] unwind label %clean
handler:
  %c = catchpad within %s [ptr null, i32 64]
  call void @funclets() [ "funclet"(token %c) ]
  catchret from %c to label %done
clean:
  %k = cleanuppad within none []
  cleanupret from %k unwind to caller
done:
  ret void
}

define void @numbered(i32) {
  br label %2
2:
  ret void
}

declare !note !0 i32 @printf(ptr, ...) memory(read, argmem: readwrite) allockind("alloc,zeroed") uwtable(sync)
declare float @llvm.fabs.f32(float)
declare void @llvm.experimental.noalias.scope.decl(metadata)

attributes #0 = { noinline alignstack=8 vscale_range(1,16) "a b"="c\0Ad" "flag" }
attributes #1 = { nounwind }

!llvm.module.flags = !{!4}
!llvm.dbg.cu = !{!5}
!odd\20name = !{!0, !12}
!odd\20name = !{!1}

!0 = !{null, !"text \22 \\", ptr @flow, <2 x i8> <i8 1, i8 2>, !{!{}}, double 1.0}
!1 = !{i32 0, i32 9}
!2 = !{!"branch_weights", i32 1, i32 2, i32 3, i32 4}
!3 = distinct !{!3}
!4 = !{i32 2, !"Debug Info Version", i32 3}
!5 = distinct !DICompileUnit(language: DW_LANG_C11, file: !7, isOptimized: true, emissionKind: FullDebug)
!6 = distinct !DISubprogram(name: "f; !99", scope: null, file: !7, line: 1, type: !DISubroutineType(types: !{null}), flags: DIFlagPrototyped | DIFlagArtificial, spFlags: DISPFlagDefinition, unit: !5)
!7 = !DIFile(filename: "a\5Cb.c", directory: "")
!8 = !DILocalVariable(name: "x", scope: !6, file: !7, line: 2)
!9 = !DILocation(line: 3, column: 4, scope: !6)
!10 = !{!11}
!11 = distinct !{!11, !3}
!12 = !{!13, !14, !15}
!13 = !DITemplateValueParameter(name: "n", value: i64 -3)
!14 = !GenericDINode(tag: 3, header: "h", operands: {!1, null})
!15 = !DIEnumerator(name: "e", value: -9223372036854775808)
