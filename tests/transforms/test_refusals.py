"""Passes that do their surgery by hand, and stop halfway."""

from pathlib import Path

import pytest

import genxpy
from genxpy import GenxpyError, ir
from tests.support.cli import genxpy as command

CASES = Path(__file__).parent / "cases"
TWO = "define i32 @f(i32 %x) {\n  %y = add i32 %x, 1\n  ret i32 %y\n}\n"
TWO += TWO.replace("@f", "@g")


@pytest.mark.parametrize(
    ("case", "name", "message"),
    [
        ("block_move", "rehome", "cannot move block %top from @f to another function, @g"),
        ("add_arg", "add-arg", "the kernel 'k' has lost its entry in !genx.kernels"),
        ("dbg_clone", "copy", "the debug operand %y belongs to another function, @twice"),
    ],
)
def test_the_pass_fails_with_the_cause(case, name, message):
    path = CASES / case
    done = command("run-pass", f"{path}.ll", "--plugin", f"{path}.py", "-p", name)
    assert (done.status, done.out) == (1, "") and message in done.err


def test_a_value_of_another_function_does_not_pass_for_its_namesake():
    module = genxpy.parse(TWO)
    f, g = module.functions
    g.entry.insert(copy := f.instructions[0].clone(), g.entry.first)
    with pytest.raises(GenxpyError, match="@g uses %x, which belongs to @f"):
        genxpy.verify(module)
    copy.set_operand(0, g.arguments[0])
    genxpy.verify(module)


def finished(f, g):
    build = genxpy.Builder.at_end(f.add_block())
    build.ret(0)
    build.add(1, 2)


EDITS = {
    "%x belongs to another function": lambda f, g: f.entry.last.set_operands(g.arguments),
    "is not in @f": lambda f, g: f.add_block(after=g.entry),
    "already ends in a ret": finished,
    "the result of @f must be i32": lambda f, g: genxpy.Builder.at_end(f.entry).ret(ir.TRUE),
    "argument 1 of @g must be i32": lambda f, g: genxpy.Builder.at_end(f.entry).call(g, [ir.TRUE]),
    "no zext from i32 to i8": lambda f, g: genxpy.Builder.at_end(f.entry).zext(5, ir.I8),
    "next to one of its kind": lambda f, g: f.move_after(f.module.add_global("v", ir.I32, 0)),
    "did you mean 'internal'": lambda f, g: setattr(f, "linkage", "intrenal"),
}


@pytest.mark.parametrize(("message", "edit"), EDITS.items(), ids=EDITS)
def test_an_impossible_edit_is_refused_at_once(message, edit):
    with pytest.raises(GenxpyError, match=message):
        edit(*genxpy.parse(TWO).functions)


def test_a_raised_region_promises_no_parent_width():
    done = command("run-pass", CASES / "parent_width.ll", "-p", "raise-regions")
    assert "i32 4, i32 1, i16 16, i32 undef)" in done.out
