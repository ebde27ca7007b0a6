"""The private arrays that Intel's compiler keeps in registers, and where they are live."""

from __future__ import annotations

from collections import Counter
from math import prod
from typing import NamedTuple

from genxpy.analysis.cfg.cycles import Cycle, cycles
from genxpy.analysis.cost.loops import unrolling
from genxpy.ir import Alloca, Block, Constant, Function, Instruction, Load, Store, Value, as_int

_LARGEST_INDEXED = 3072
"""A larger array stays in memory if an index varies, as `GenXPromoteArray` has it."""
_SMALLEST = 64
_ADDRESSING = ("getelementptr", "bitcast", "addrspacecast")


class PrivateArray(NamedTuple):
    alloca: Alloca
    size: int
    accesses: list[Load | Store]
    is_indexed: bool
    """Whether some address in it still varies once loops are unrolled."""

    @property
    def is_in_registers(self) -> bool:
        return not self.is_indexed or self.size <= _LARGEST_INDEXED


def private_arrays(function: Function) -> list[PrivateArray]:
    """Those whose address goes nowhere but to loads and stores."""
    allocas = [op for op in function.entry.instructions if isinstance(op, Alloca)]
    return list(filter(None, map(_array, allocas)))


def _array(alloca: Alloca) -> PrivateArray | None:
    layout, count = alloca.module.layout, as_int(alloca.operands[0]) if alloca.operands else 1
    size = layout.size(alloca.allocated_type) * (count or 0)
    if size < _SMALLEST:
        return None
    fixed, is_indexed = unrolling(alloca.function).fixed, False
    pointers: list[Value] = [alloca]
    accesses: list[Load | Store] = []
    for pointer in pointers:
        for user in dict.fromkeys(pointer.users):
            assert isinstance(user, Instruction)
            if isinstance(user, (Load, Store)) and user.pointer is pointer:
                accesses.append(user)
            elif user.opcode in _ADDRESSING and user not in pointers[-1:]:
                pointers.append(user)
                indices = user.operands[1:]
                is_indexed |= not all(isinstance(i, Constant) or i in fixed for i in indices)
            elif not user.has_trait("lifetime") and not user.has_trait("debug"):
                return None
    return PrivateArray(alloca, size, accesses, is_indexed)


def live_bytes(array: PrivateArray) -> dict[Instruction, int]:
    """After each instruction: as much as has been stored before it, and will be loaded after it."""
    function, layout = array.alloca.function, array.alloca.module.layout
    loops, ops = unrolling(function), _in_order(function)
    place = {op: number for number, op in enumerate(ops)}
    accesses = [op for op in array.accesses if op in place]
    holding = Counter(cycle for op in accesses for cycle in loops.around(op.block))
    spans = {cycle: _span(cycle, place) for cycle in holding}
    stored, loaded = Counter[int](), Counter[int]()
    for op in accesses:
        own = [cycle for cycle in loops.around(op.block) if holding[cycle] < len(accesses)]
        size = layout.store_size(op.value.type if isinstance(op, Store) else op.type)
        size *= array.size if array.is_indexed else prod([loops.trips.get(c, 1) for c in own])
        first, last = spans[own[-1]] if own else (place[op], place[op])
        if isinstance(op, Store):
            stored[last] += size
        else:  # an unrolled loop uses it up as it goes, and any other needs it to its end
            loaded[first if all(cycle in loops.trips for cycle in own) else last] += size
    found: dict[Instruction, int] = {}
    written, wanted = 0, loaded.total()
    for number, at in enumerate(ops):
        written, wanted = written + stored[number], wanted - loaded[number]
        if written and wanted:
            found[at] = min(array.size, written, wanted)
    return found


def _in_order(function: Function) -> list[Instruction]:
    """With the blocks of each loop together."""
    forest, around = cycles(function), unrolling(function).around
    rank = {block: number for number, block in enumerate(forest.order)}

    def key(block: Block) -> list[int]:
        return [*[rank[cycle.header] for cycle in reversed(around(block))], rank[block]]

    return [op for block in sorted(forest.order, key=key) for op in block.instructions]


def _span(cycle: Cycle, place: dict[Instruction, int]) -> tuple[int, int]:
    first = cycle.header.first
    assert first is not None
    return place[first], max(place[block.terminator] for block in cycle.blocks)
