"""A value's sources and users."""

import genxpy
from genxpy.analysis import value_sources, value_users

TEXT = """
define void @f(<4 x i32> %a, <4 x i32> %b, i16 %at, i1 %c, <8 x i16>* %out) {
entry:
  %low = call <8 x i32> @llvm.genx.wrregioni.8.4(<8 x i32> undef, <4 x i32> %a, ROW, i16 0, END
  br label %loop
loop:
  %tile = phi <8 x i32> [ %low, %entry ], [ %full, %loop ]
  %full = call <8 x i32> @llvm.genx.wrregioni.8.4(<8 x i32> %tile, <4 x i32> %b, ROW, i16 16, END
  br i1 %c, label %loop, label %done
done:
  %top = call <4 x i32> @llvm.genx.rdregioni.4.8(<8 x i32> %full, ROW, i16 16, i32 undef)
  %any = call <4 x i32> @llvm.genx.rdregioni.4.8(<8 x i32> %full, ROW, i16 %at, i32 undef)
  %words = bitcast <4 x i32> %top to <8 x i16>
  store <8 x i16> %words, <8 x i16>* %out
  %wide = sext <4 x i32> %any to <4 x i64>
  %sum = add <4 x i64> %wide, zeroinitializer
  ret void
}
declare <8 x i32> @llvm.genx.wrregioni.8.4(<8 x i32>, <4 x i32>, i32, i32, i32, i16, i32, i1)
declare <4 x i32> @llvm.genx.rdregioni.4.8(<8 x i32>, i32, i32, i32, i16, i32)
""".replace("ROW", "i32 0, i32 4, i32 1").replace("END", "i32 undef, i1 true)")
FUNCTION = genxpy.parse(TEXT).function("f")
NAMED = {value.name: value for value in (*FUNCTION.arguments, *FUNCTION.instructions)}


def sources(name, lanes=None):
    return {value.label: taken for value, taken in value_sources(NAMED[name], lanes).items()}


def users(name, lanes=None):
    found = value_users(NAMED[name], lanes).items()
    return {(use.user.opcode, use.index): held for use, held in found}


def test_sources_go_lane_by_lane():
    assert sources("words", [2, 7]) == {"%b": (1, 3)}
    assert sources("tile", [0, 5]) == {"%a": (0,), "%b": (1,), "undef": (5,)}
    assert sources("wide", [0]) == {"%a": (0, 1, 2, 3), "%b": (0, 1, 2, 3)}
    assert sources("sum") == {"%sum": (0, 1, 2, 3)}


def test_users_are_those_that_a_lane_can_reach():
    assert users("a") == {("add", 0): (0, 1, 2, 3)}
    assert users("b", [1]) == {("add", 0): (0, 1, 2, 3), ("store", 0): (2, 3)}
    assert users("at") == {("call", 4): (0,)}
