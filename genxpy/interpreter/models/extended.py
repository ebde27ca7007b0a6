"""Models of SPIR-V's arithmetic with two results, which front ends take through a pointer."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from genxpy.interpreter.models.model import Model
from genxpy.interpreter.models.pointers import locate, store
from genxpy.interpreter.state.thread import Thread
from genxpy.ir import VOID, Call, IntType
from genxpy.runtime.errors import require
from genxpy.runtime.values import Vector
from genxpy.semantics.genx_integers import add_with_carry, subtract_with_borrow, wide_product
from genxpy.semantics.lanes import Datum, Lanes, marks

_HIGH_AND_LOW: dict[str, Callable[..., Any]] = {
    "IAddCarry": add_with_carry,
    "ISubBorrow": subtract_with_borrow,
    "UMulExtended": partial(wide_product, False),
    "SMulExtended": partial(wide_product, True),
}


def _pair(name: str, thread: Thread, op: Call, *operands: Vector) -> Datum | None:
    type, (a, b) = op.arguments[-1].type, operands[-2:]
    require(len(operands) == 2 + (op.type is VOID))
    require(op.arguments[-2].type is type and isinstance(type.scalar, IntType))
    high, low = (Lanes(x).tainted(*marks((a, b))) for x in _HIGH_AND_LOW[name](a.value, b.value))
    if op.type is not VOID:
        require(tuple(getattr(op.type, "fields", ())) == (type, type))
        return low, high
    space, address = locate(op.operands[0].type, operands[0])
    store(thread, space, address, type, low)
    store(thread, space, address + thread.layout.size(type), type, high)
    return None


def models() -> Iterator[Model]:
    summary = "the result, and its carry, borrow or high half"
    for name in _HIGH_AND_LOW:
        yield Model(f"__spirv_{name}", summary, partial(_pair, name), "?:vv+")
