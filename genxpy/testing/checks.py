"""Assertions for a plugin's tests: that a pass keeps what programs compute."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from os import PathLike
from typing import TYPE_CHECKING, Any

import pytest

__all__ = ["assert_refines"]

if TYPE_CHECKING:
    from genxpy.checker import Verdict
    from genxpy.ir import Module

    Program = Module | PathLike[str] | str


def _module(program: Program, plugins: Any = ()) -> Module:
    """A module of its own, which a pass may change."""
    from genxpy import files
    from genxpy.formats.text import copy_module

    if isinstance(program, PathLike):
        return files.load(program, plugins=plugins)
    return (
        files.parse(program, plugins=plugins) if isinstance(program, str) else copy_module(program)
    )


def _objections(verdicts: list[Verdict], proved: bool) -> list[str]:
    accepted = ("proved",) if proved else ("proved", "tested")
    return [str(verdict) for verdict in verdicts if verdict.outcome not in accepted]


def assert_refines(
    before: Program, after: Program, *, ulps: int = 0, proved: bool = False
) -> list[Verdict]:
    """Fail unless each function is proved or tested; with `proved`, unless each is proved.

    A program is a module, a `Path`, or LLVM text.
    """
    __tracebackhide__ = True
    from genxpy.checker import check

    verdicts = check(_module(before), _module(after), ulps=ulps)
    if objections := _objections(verdicts, proved):
        raise AssertionError("\n".join(objections))
    return verdicts


def assert_pass_refines(
    pipeline: Any,
    programs: Iterable[Program] | Program | int = 25,
    *,
    plugins: Any = (),
    ulps: int = 0,
    proved: bool = False,
) -> None:
    """Run passes on each program, and fail unless each result is valid and refines its input.

    A number stands for that many random programs. It also fails if no program was changed, since
    the test would then show nothing.
    """
    __tracebackhide__ = True
    from genxpy import files
    from genxpy.checker import check
    from genxpy.framework import run_passes
    from genxpy.ir import Module
    from genxpy.testing.generate import random_program

    named: Iterable[tuple[str, Program]]
    if isinstance(programs, int):
        named = ((f"random_program({seed})", random_program(seed)) for seed in range(programs))
    else:
        listed = [programs] if isinstance(programs, (Module, PathLike, str)) else programs
        named = (
            (str(p) if isinstance(p, PathLike) else f"program {i}", p) for i, p in enumerate(listed)
        )
    changed = False
    for name, program in named:
        before, after = _module(program, plugins), _module(program, plugins)
        declared = run_passes(after, pipeline, plugins=plugins).state.get("on purpose", ())
        files.verify(after)
        verdicts = check(before, after, ulps=ulps, changes_on_purpose=declared)
        changed = changed or str(before) != str(after)
        if objections := _objections(verdicts, proved):
            raise AssertionError("\n".join([f"on {name}:", *objections]))
    if not changed:
        raise AssertionError("the passes changed none of the programs, so nothing was checked")


@pytest.fixture
def check_pass() -> Callable[..., None]:
    """`check_pass(pipeline, programs=25, plugins=(), ulps=0, proved=False)`.

    Fails unless the passes keep what each program computes. A number means random programs.
    """
    return assert_pass_refines
