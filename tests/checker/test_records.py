"""The checker takes what it knows of an operation from its record."""

import pytest

import genxpy
from genxpy.checker import check
from genxpy.genx import Operation
from tests.checker.pairs import verdict


def function(line, declaration=""):
    return f"define i32 @f(i32 %x, i32 %y) {{\n%r = {line}\nret i32 %r\n}}\n{declaration}\n"


@pytest.mark.parametrize(("name", "outcome"), [("umulh", "proved"), ("uushl", "differs")])
def test_only_commutative_operands_may_change_places(name, outcome):
    callee = f"i32 @llvm.genx.{name}.i32.i32"
    sides = [
        function(f"call {callee}({operands})", f"declare {callee}(i32, i32)")
        for operands in ("i32 %x, i32 %y", "i32 %y, i32 %x")
    ]
    assert verdict(*sides, seconds=0).outcome == outcome


@pytest.mark.parametrize(("factor", "outcome"), [(2, "proved"), (3, "differs")])
def test_the_meaning_of_an_added_operation_is_proved(monkeypatch, factor, outcome):
    pytest.importorskip("z3")
    callee = "i32 @llvm.genx.twice.i32"
    twice = Operation("llvm.genx.twice", "anyint", "$0 a", meaning=lambda a: a + a)
    host = genxpy.parse("").host
    monkeypatch.setattr(host, "catalogue", host.catalogue.extended([twice]))
    before = genxpy.parse(function(f"call {callee}(i32 %x)", f"declare {callee}(i32)"))
    after = genxpy.parse(function(f"mul i32 %x, {factor}"))
    assert check(before, after)[0].outcome == outcome


@pytest.mark.parametrize(
    ("callee", "outcome"), [("llvm.genx.yield", "differs"), ("llvm.genx.new.barrier", "undecided")]
)
def test_a_new_call_is_a_difference_only_if_it_has_a_model(callee, outcome):
    line = "add i32 %x, %y"
    after = function(f"{line}\ncall void @{callee}()", f"declare void @{callee}()")
    assert verdict(function(line), after, seconds=0).outcome == outcome


def test_dropping_a_hint_is_no_difference():
    body = "%t = call ptr @llvm.invariant.start.p0(i64 4, ptr null)"
    declaration = "declare ptr @llvm.invariant.start.p0(i64, ptr)"
    before = function(f"add i32 %x, %y\n{body}", declaration)
    assert verdict(before, function("add i32 %x, %y"), seconds=0).outcome != "differs"
