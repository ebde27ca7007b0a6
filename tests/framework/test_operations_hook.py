"""A plugin adds an operation with one record, and then it folds, runs and is proved."""

import pytest

import genxpy
from genxpy import GenxpyError, Intrinsic, Operation
from genxpy.genx import builtin_catalogue
from genxpy.semantics.table import entry_of
from tests.support import cli

PLUGIN = """
import genxpy

@genxpy.hookimpl
def genxpy_operations():
    yield genxpy.Operation(
        "llvm.genx.gap", "anyint", "$0 a, $0 b, i8 shift", requires="XeHPC+",
        meaning=lambda a, b, shift: a.below(b).select(b - a, a - b) << shift,
    )
    yield genxpy.Operation(
        "llvm.genx.square", "anyfloat", "$0 a", meaning=lambda a, type: a.floating("fmul", type, a)
    )
"""
GAP = "%r = call <2 x i8> @llvm.genx.gap.v2i8(<2 x i8> {}, <2 x i8> {}, i8 1)"
BY_HAND = """%most = call <2 x i8> @llvm.{0}max.v2i8(<2 x i8> %x, <2 x i8> %y)
  %least = call <2 x i8> @llvm.{0}min.v2i8(<2 x i8> %x, <2 x i8> %y)
  %gap = sub <2 x i8> %most, %least
  %r = add <2 x i8> %gap, %gap"""


@pytest.fixture
def plugin(tmp_path):
    (tmp_path / "gap.py").write_text(PLUGIN)
    return tmp_path / "gap.py"


@pytest.fixture
def load(plugin):
    def load(body, type="<2 x i8>"):
        text = f"define {type} @f({type} %x, {type} %y) {{\n  {body}\n  ret {type} %r\n}}\n"
        text += "declare <2 x i8> @llvm.genx.gap.v2i8(<2 x i8>, <2 x i8>, i8)\n"
        text += "declare float @llvm.genx.square.f32(float)\n"
        for name in ("umax", "umin", "smax", "smin"):
            text += f"declare <2 x i8> @llvm.{name}.v2i8(<2 x i8>, <2 x i8>)\n"
        plugin.with_name("f.ll").write_text(text)
        return genxpy.load(plugin.with_name("f.ll"), plugins=[plugin])

    return load


def test_it_folds(load):
    module = load(GAP.format("<i8 2, i8 9>", "<i8 7, i8 8>"))
    genxpy.run_passes(module, "canonicalize")
    assert "ret <2 x i8> <i8 10, i8 2>" in str(module)
    module = load("%r = call float @llvm.genx.square.f32(float 3.0)", "float")
    genxpy.run_passes(module, "canonicalize")
    assert "ret float 9.0" in str(module)


def test_it_runs(load, plugin):
    load(GAP.format("%x", "%y"))
    done = cli.genxpy("run", plugin.with_name("f.ll"), "[2,9]", "[7,8]", "--plugin", plugin)
    assert (done.status, done.out.strip()) == (0, "[10, 2]")


@pytest.mark.parametrize(("sign", "verdict"), [("u", "proved"), ("s", "differs")])
def test_it_is_proved_or_refuted(load, sign, verdict):
    (found,) = genxpy.check(load(GAP.format("%x", "%y")), load(BY_HAND.format(sign)))
    assert str(found).startswith(f"@f: {verdict}")


def test_it_is_audited_and_listed(load, plugin):
    load(GAP.format("%x", "%y"))
    done = cli.genxpy("audit", plugin.with_name("f.ll"), "--target", "tgl", "--plugin", plugin)
    assert "gap does not run on XeLP" in done.out and "unknown-intrinsic" not in done.out
    assert "$0 a, $0 b, i8 shift" in cli.genxpy("list", "intrinsics", "gap", "--plugin", plugin).out
    assert "llvm.genx.gap(a, b, shift)" in cli.genxpy("list", "intrinsics", "--plugin", plugin).out
    assert "did you mean 'dpas2'" in cli.genxpy("list", "intrinsics", "dpsa2").err


@pytest.mark.parametrize(
    ("record", "problem"),
    [
        (Operation("x", "anyint", "$1 a"), r"unknown type pattern '\$1'"),
        (Operation("x", "anyint", "anyint"), "cannot call an operand 'anyint'"),
        (Operation("x", "anyint", "$0 a, $0 a"), "cannot call an operand 'a'"),
        (Operation("x", traits="lanwise"), "did you mean 'lanewise'"),
        (Operation("x", traits=["lanewise"]), "as text"),
        (Operation("x", memory="all"), "memory effect 'all'"),
        (Operation("x", "anyint", "$0 a", "read", meaning=lambda a: a), "cannot touch memory"),
        (Operation("x", "anyptr", "$0 a", meaning=lambda a: a), "its types must be"),
        (Operation("x", "anyint", "$0 a, $0 b", meaning=lambda a: a), "must take a, b"),
        (Operation("add"), "is an opcode"),
    ],
)
def test_a_wrong_record_is_refused(record, problem):
    with pytest.raises(GenxpyError, match=problem):
        builtin_catalogue().extended([record])


def test_a_bare_intrinsic_keeps_the_names_traits_and_meaning_of_what_it_replaces():
    given = Intrinsic("llvm.genx.add3", ("anyint",), ("anyint", "$1", "$1"), "none")
    catalogue = builtin_catalogue().extended([given])
    record = catalogue.operation("llvm.genx.add3.i32.i32")
    assert catalogue.lookup("llvm.genx.add3.i32.i32") is given
    assert (record.operands, record.requires) == (("a", "b", "c"), ())
    assert record.traits == {"lanewise", "commutative"} and entry_of(record).summary == "a + b + c"
