"""What a model is."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from genxpy.ir import VOID, Call, Type
from genxpy.semantics.entry import has_lanes

GENX, INTERNAL = "llvm.genx.", "llvm.vc.internal."


class Model(NamedTuple):
    name: str
    summary: str
    run: Callable[..., Any]
    """`run(thread, op, *operands)`. It raises `WrongOperands` before it has any effect."""
    shape: str = "*"
    """The result, a colon and the arguments; `*` takes any call.

    `v` is a scalar or a vector, `-` is void, `?` is anything, and a last `+` is more of `v`.
    """
    is_external: bool = False
    """Whether it asks about or acts on more than the thread and the memory."""

    def accepts(self, call: Call) -> bool:
        if self.shape == "*":
            return True
        types = [call.type, *[argument.type for argument in call.arguments]]
        letters = self.shape.replace(":", "")
        if letters.endswith("+"):
            letters = letters[:-1].ljust(len(types), "v")
        return len(letters) == len(types) and all(map(_fits, letters, types))


def _fits(letter: str, type: Type) -> bool:
    return letter == "?" or (type is VOID if letter == "-" else has_lanes(type))


def gives(arity: int) -> str:
    return "v:" + "v" * arity


def acts(arity: int) -> str:
    return "-:" + "v" * arity


def nothing(*_: object) -> None:
    """The model of a hint, or of a fence where threads take turns."""
