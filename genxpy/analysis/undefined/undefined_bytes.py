"""The undefined bytes of a value, path by path, and how loops and calls carry them."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from genxpy.analysis.cfg.conditions import depends_on
from genxpy.analysis.cfg.cycles import Cycle
from genxpy.analysis.undefined.feasible_paths import DOUBTFUL, Path, sources
from genxpy.ir import Call, Constant, Function, Instruction

_MOST_PATHS = 32


class UndefinedBytes(NamedTuple):
    """Masks of undefined bytes: on every path, and beyond those on some."""

    always: int = 0
    paths: tuple[tuple[Path, int], ...] = ()
    origin: Instruction | None = None

    @property
    def anywhere(self) -> int:
        mask = self.always
        for _, more in self.paths:
            mask |= more
        return mask


DEFINED = UndefinedBytes()


def undefined_bytes(
    always: int, paths: Iterable[tuple[Path | None, int]], origin: Instruction | None
) -> UndefinedBytes:
    merged: dict[Path, int] = {}
    for path, mask in paths:
        if path is not None and mask & ~always:
            key = path if path in merged or len(merged) < _MOST_PATHS else DOUBTFUL
            merged[key] = merged.get(key, 0) | mask & ~always
    return UndefinedBytes(always, tuple(merged.items()), origin) if always or merged else DEFINED


def kept_by_loop(
    entering: UndefinedBytes, around: list[UndefinedBytes], loop: Cycle | None
) -> UndefinedBytes:
    """What any iteration may write is defined, except at the start of the first."""
    always, anywhere = entering.always, -1
    for blank in around:
        always, anywhere = always & blank.always, anywhere & blank.anywhere
    paths: list[tuple[Path | None, int]] = [(p, mask & anywhere) for p, mask in entering.paths]
    if loop is not None and loop.is_reducible:
        paths.append((Path((), loop), entering.always))
    return undefined_bytes(always, paths, entering.origin)


def passed(paths: Iterable[tuple[Path, int]]) -> list[tuple[Path | None, int]]:
    return [(DOUBTFUL, mask) for path, mask in paths if not path.first_of]


def returned(path: Path, call: Call, callee: Function) -> Path | None:
    """A path of the callee in the caller's terms: it depends on the arguments that it tests."""
    if path.is_doubtful or path.first_of:
        return None if path.first_of else path
    tested = sources(callee, path.conditions)
    given = [v for v, own in zip(call.arguments, callee.arguments, strict=True) if own in tested]
    if any(isinstance(value, Constant) for value in given):
        return DOUBTFUL
    return Path(tuple([depends_on(value) for value in (*given, call)]))
