"""`dce`."""

import pytest

from tests.support.rewriting import body, define, rewritten

WRITE = "@llvm.genx.wrregioni.v2i32.i32.i16.i1"
REST = f"""
declare i32 @unknown()
declare i32 @llvm.genx.made.up() readnone nounwind
declare <4 x i32> @llvm.genx.svm.block.ld.v4i32.i64(i64)
declare void @llvm.genx.svm.block.st.i64.v4i32(i64, <4 x i32>)
declare <2 x i32> @llvm.genx.read.predef.reg.v2i32.v2i32(i32, <2 x i32>)
declare <2 x i32> {WRITE}(<2 x i32>, i32, i32, i32, i32, i16, i32, i1)
"""


def after_dce(statements):
    return body(rewritten(define("void @f(i32 %x, i32* %p, i1 %c)", statements, REST), "dce"))


@pytest.mark.parametrize(
    "statements",
    [
        "%a = sdiv i32 1, %x; %b = add i32 %a, %a",
        "%a = alloca i32; %b = load i32, i32* %p",
        "%a = call <4 x i32> @llvm.genx.svm.block.ld.v4i32.i64(i64 0)",
        f"%a = call <2 x i32> {WRITE}(<2 x i32> undef, i32 %x, i32 0, i32 1, i32 0, i16 0, i32 0, i1 true)",  # noqa: E501
    ],
)
def test_unused_work_without_an_effect_goes(statements):
    assert after_dce(f"{statements}; ret void") == "ret void"


@pytest.mark.parametrize(
    "statements",
    [
        "%a = add i32 %x, 1; store i32 %a, i32* %p",
        "%a = load volatile i32, i32* %p",
        "%a = call i32 @unknown()",
        "%a = call i32 @llvm.genx.made.up()",
        "call void @llvm.genx.svm.block.st.i64.v4i32(i64 0, <4 x i32> undef)",
        "%r = call <2 x i32> @llvm.genx.read.predef.reg.v2i32.v2i32(i32 9, <2 x i32> undef); "
        f"%a = call <2 x i32> {WRITE}(<2 x i32> %r, i32 %x, i32 0, i32 1, i32 0, i16 0, i32 0, i1 true)",  # noqa: E501
    ],
)
def test_effects_and_what_they_need_stay(statements):
    assert after_dce(f"{statements}; ret void") == f"{statements}; ret void"


def test_a_dead_cycle_of_phis_goes():
    loop = "e:; br label %l; l:; {}br i1 %c, label %l, label %z; z:; ret void"
    cycle = "%i = phi i32 [0, %e], [%n, %l]; %n = add i32 %i, 1; "
    assert after_dce(loop.format(cycle)) == loop.format("")


def test_a_debug_intrinsic_stays_and_keeps_nothing_alive():
    call = (
        "call void @llvm.dbg.value(metadata i32 {}, metadata !3, metadata !DIExpression()), !dbg !4"
    )
    text = define(
        "void @f(i32 %x) !dbg !2",
        f"%a = add i32 %x, 1; {call.format('%a')}; ret void",
        """declare void @llvm.dbg.value(metadata, metadata, metadata)
!llvm.dbg.cu = !{!0}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1)
!1 = !DIFile(filename: "k.c", directory: "")
!2 = distinct !DISubprogram(name: "f", unit: !0, spFlags: DISPFlagDefinition)
!3 = !DILocalVariable(name: "a", scope: !2)
!4 = !DILocation(line: 1, scope: !2)""",
    )
    assert body(rewritten(text, "dce")) == f"{call.format('undef')}; ret void"
