"""Private arrays of BEFORE that AFTER keeps in a value: their loads and stores become moves.

An access outside its array is undefined behaviour, so the low 16 bits of its offset will do. That
refines the program, and so is for BEFORE alone.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from genxpy.checker.initial_globals import address_steps
from genxpy.checker.prover.encoding.computations import ComputationTerms
from genxpy.checker.prover.terms.graph import Row
from genxpy.checker.prover.terms.vectors import Window
from genxpy.ir import (
    Alloca,
    Cast,
    FloatType,
    Function,
    GetElementPtr,
    Instruction,
    IntType,
    Load,
    PointerType,
    Store,
    Type,
    as_int,
)

_MOST_BYTES = 1 << 14
_OFFSET_BITS = 16


class Array(NamedTuple):
    bytes: int
    unit: int
    """The bytes of a lane."""
    members: tuple[Instruction, ...]
    """The `alloca`, the addresses in it, and their users."""


def promoted_arrays(before: Function, after: Function) -> list[Array]:
    """Those that AFTER seems to lack. A wrong guess can only lose a proof."""
    old, new = (
        {op: found for op in f.entry.instructions if type(op) is Alloca and (found := _array(op))}
        for f in (before, after)
    )
    kept = Counter(map(_outline, new.values()))
    missing = Counter(map(_outline, old.values())) - kept
    marks = {op.name or op.line for op in new}
    return [
        array
        for op, array in old.items()
        if _outline(array) in missing
        and not (kept[_outline(array)] and (op.name or op.line) in marks)
    ]


def _outline(array: Array) -> Hashable:
    return array.bytes, array.unit


def _accessed(op: Instruction) -> Type:
    return op.value.type if isinstance(op, Store) else op.type


def _array(alloca: Alloca) -> Array | None:
    """`None` if its address escapes, or if not all accesses are to whole lanes of one size."""
    layout = alloca.module.layout
    members: list[Instruction] = [alloca]
    addresses, units, steps = members[:], set[int](), [layout.size(alloca.allocated_type)]
    for address in addresses:
        for use in address.uses:
            user = use.user
            if isinstance(user, (Load, Store)) and user.is_simple:
                lane = _accessed(user).scalar
                if use.index != len(user.operands) - 1 or not isinstance(
                    lane, (IntType, FloatType)
                ):
                    return None
                units.add(lane.bits)
            elif isinstance(user, (Cast, GetElementPtr)) and isinstance(user.type, PointerType):
                addresses.append(user)
                if isinstance(user, GetElementPtr):
                    for index, scale in address_steps(layout, user.detail, user.operands[1:]):
                        number = None if index is None else as_int(index)
                        steps.append(scale if number is None else scale * number)
            elif not (isinstance(user, Instruction) and user.has_trait("lifetime")):
                return None
            members.append(user)
    unit = min(units, default=8) // 8
    is_plain = units <= {8 * unit} and unit in (1, 2, 4, 8) and not any(n % unit for n in steps)
    is_one = all(as_int(count) == 1 for count in alloca.operands) and 0 < steps[0] <= _MOST_BYTES
    return Array(steps[0], unit, tuple(members)) if is_plain and is_one else None


class Arrays:
    """The term of an address in an array is its offset."""

    def __init__(self, lanes: ComputationTerms, arrays: Sequence[Array]) -> None:
        self._lanes, self._terms, self._arrays = lanes, lanes.terms, arrays
        self.members = {op: index for index, array in enumerate(arrays) for op in array.members}
        self.contents = [self._unset(array) for array in arrays]

    def _unset(self, array: Array) -> int:
        return self._terms.spread(self._terms.undef(8 * array.unit), array.bytes // array.unit)

    def run(self, op: Instruction, operands: Sequence[Row]) -> Row:
        terms, a, which = self._terms, self._lanes.algebra, self.members[op]
        array, zero = self._arrays[which], terms.constant(_OFFSET_BITS, 0)
        if isinstance(op, (Alloca, Cast)):
            return (zero,) if isinstance(op, Alloca) else operands[0]
        if isinstance(op, GetElementPtr):
            (offset,), steps = operands[0], address_steps(terms.layout, op.detail, op.operands[1:])
            for (index, scale), (term,) in zip(steps, operands[1:], strict=True):
                low = terms.constant(_OFFSET_BITS, 1)
                low = low if index is None else a.resize(term, _OFFSET_BITS, signed=True)
                offset = a.binary("add", offset, a.with_number("mul", low, scale))
            return (offset,)
        if not isinstance(op, (Load, Store)):  # a lifetime marker; the callee comes last
            size = as_int(op.operands[0]) if len(operands) > 2 else -1
            if operands[-2] == (zero,) and size in (-1, array.bytes):
                self.contents[which] = self._unset(array)
            return ()
        (offset,), whole, vectors = operands[-1], self.contents[which], self._lanes.vectors
        lanes = tuple(range(_accessed(op).lanes))
        window = Window(array.unit, lanes, terms.count(whole), False, isinstance(op, Load))
        if isinstance(op, Load):
            return (vectors.pick(offset, whole, window),)
        self.contents[which] = vectors.put(offset, whole, operands[0][0], terms.true, window)
        return ()
