"""Models of specialization constants that no host has set, and so have their defaults.

They are no entries of the table, because a rewrite must not count on the default.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import reduce
from typing import Any

from genxpy.interpreter.models.model import Model, gives
from genxpy.interpreter.state.thread import Thread
from genxpy.ir import Call, VectorType
from genxpy.runtime.errors import require
from genxpy.runtime.values import Vector, members
from genxpy.semantics.lanes import Datum, Lanes


def _default(thread: Thread, op: Call, _: Vector, default: Vector) -> Vector:
    return default


def _composite(thread: Thread, op: Call, *parts: Any) -> Datum:
    types = [argument.type for argument in op.arguments]
    if isinstance(op.type, VectorType):
        require(types == [op.type.scalar] * op.type.lanes)
        return reduce(Lanes.concat, parts)  # type: ignore[no-any-return]
    require(types and types == [type for type, _ in members(op.type, thread.layout) or ()])
    return parts


def models() -> Iterator[Model]:
    summary = "a specialization constant, with its default"
    yield Model("__spirv_SpecConstant", summary, _default, gives(2), is_external=True)
    yield Model("__spirv_SpecConstantComposite", summary, _composite)
