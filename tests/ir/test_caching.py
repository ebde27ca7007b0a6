"""A cached analysis is computed again when anything that it read has changed, and only then."""

import pytest

import genxpy
from genxpy import ir

TEXT = """
define void @f() {
  call void @g(i32 0)
  ret void
}
define void @g(i32 %x) {
  ret void
}
"""


def callees(function):
    return [op.callee for op in function.instructions if isinstance(op, ir.Call)]


@ir.analysis()
def own_size(function):
    return [len(function.instructions)]


@ir.analysis()
def size(function):
    return sum(len(f.instructions) for f in (function, *callees(function)))


@ir.analysis("cfg")
def size_by_parts(function):
    return sum(own_size(f)[0] for f in (function, *callees(function)))


@pytest.mark.parametrize("analysis", [size, size_by_parts])
def test_a_callees_change_is_seen(analysis):
    f, g = genxpy.parse(TEXT).functions
    own_size(g)
    mine = own_size(f)
    assert analysis(f) == 3
    genxpy.Builder.before(g.instructions[0]).intrinsic("absi", g.arguments[0])
    assert analysis(f) == 4 and own_size(f) is mine


def test_a_new_caller_and_a_callees_attributes_are_seen():
    calls = ir.analysis()(lambda function: len(function.uses))
    effect = ir.analysis()(lambda function: ir.effect(function.instructions[0]))
    f, g = genxpy.parse(TEXT).functions
    assert calls(g) == 1
    genxpy.Builder.at_end(f.entry).call(g, [1])
    assert (calls(g), effect(f)) == (2, ir.Effect.WRITES)
    for name in "readnone", "nounwind", "willreturn":
        g.set_attribute(name)
    assert effect(f) == ir.Effect.NONE
