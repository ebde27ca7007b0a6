"""A kernel's constants, and the way between the interpreter's values and a slot's bytes."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from genxpy.ir import Constant, Type
from genxpy.native.code.statements import VECTOR_BYTES
from genxpy.native.frames import Room
from genxpy.native.slots import Form, Forms
from genxpy.runtime.array_bits import Array, ArrayBits
from genxpy.runtime.values import Vector, leaves, members
from genxpy.semantics.lanes import Datum, Lanes, either


def packed(datum: Datum, forms: tuple[Form, ...]) -> bytes:
    planes = []
    for lanes, form in zip(leaves(datum), forms, strict=True):
        undef = either(lanes.undef, lanes.poison and lanes.poison.resize(form.width, signed=True))
        for plane in (lanes.value, undef, None)[: form.planes]:
            data = plane.resize(8 * form.lane).regroup(8).array if plane else None
            planes.append(bytes(form.size) if data is None else data.tobytes())
    return b"".join(planes)


def unpacked(data: Array, type: Type, forms: Forms) -> Any:
    """From the bytes at a slot's address."""
    if (parts := members(type, forms.layout)) is not None:
        starts = np.cumsum([0, *[forms.total(member) for member, _ in parts]])
        return tuple(
            [unpacked(data[at:], t, forms) for (t, _), at in zip(parts, starts, strict=False)]
        )
    form = forms.of(type)[0]
    planes = [data[n * form.size :][: form.size].copy() for n in range(min(form.planes, 2))]
    lanes: Vector = Lanes(
        *[ArrayBits(8, x).regroup(8 * form.lane).resize(form.width) for x in planes]
    )
    return lanes


class Pool:
    """The generated code holds no constant, so that one routine serves for many."""

    def __init__(self, forms: Forms, evaluate: Callable[[Constant], Datum]) -> None:
        self._forms, self._evaluate, self._room = forms, evaluate, Room()
        self._offsets: dict[object, int] = {}
        self._data = bytearray()
        self._addresses: list[Constant] = []

    def offset(self, value: Constant) -> int:
        if value not in self._offsets:
            self._addresses += [value] * bool(value.globals)
            self.add(value, packed(self._evaluate(value), self._forms.of(value.type)))
        return self._offsets[value]

    def add(self, key: object, data: bytes) -> int:
        offset = self._offsets[key] = self._room.take(len(data))
        self._data += bytes(offset - len(self._data)) + data
        return offset

    def filled(self, evaluate: Callable[[Constant], Datum]) -> Array:
        """With the addresses that globals have in one launch."""
        data = aligned(len(self._data))
        data[: len(self._data)] = self._data
        for value in self._addresses:
            known = np.frombuffer(packed(evaluate(value), self._forms.of(value.type)), np.uint8)
            data[self._offsets[value] :][: len(known)] = known
        return data


def aligned(size: int) -> Array:
    """Zeros, with room for a load to read past them."""
    data = np.zeros(size + 2 * VECTOR_BYTES, np.uint8)
    return data[-data.ctypes.data % VECTOR_BYTES :]
