"""`keep-tiles`: read a row of a tile before the tile is overwritten, so that it needs no copy.

Intel's compiler does that itself, but only if the read's offset is known by then.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from genxpy.genx import Target
from genxpy.ir import (
    BinaryOp,
    Call,
    Cast,
    Effect,
    FloatType,
    Function,
    Instruction,
    Phi,
    RdRegion,
    Value,
    WrRegion,
    effect,
)
from genxpy.passes import gen_code
from genxpy.passes.region_shapes import total_bytes

_LEAST_REGISTERS = 4
_MOST_MOVED = 16


class KeepTiles(gen_code.GenPass):
    """Move the last reads of a tile before the write that replaces it."""

    name = "keep-tiles"

    def steps(self) -> list[gen_code.Step]:
        return [_late_reads]


def _late_reads(function: Function, target: Target) -> Iterator[gen_code.Rewrite]:
    from genxpy.analysis import cycles

    taken: set[Instruction] = set()
    for write in [op for block in cycles(function).order for op in block.instructions]:
        if type(write) is not WrRegion or not isinstance(tile := write.old, Instruction):
            continue
        size = total_bytes(tile.type)
        if size < _LEAST_REGISTERS * target.grf_bytes or tile.use_count > _MOST_MOVED:
            continue
        late = [u for u in tile.users if u is not write and _is_late(u, write, tile)]
        reads = [read for read in late if type(read) is RdRegion]
        if len(reads) < len(late) or 4 * sum(total_bytes(read.type) for read in reads) > size:
            continue
        loop = cycles(function).innermost(write.block)
        moved = (
            _with_offsets(reads, write) if all(not loop or r.block in loop for r in reads) else []
        )
        if any(_promises(read) and not _is_sure_to_follow(read, write) for read in reads):
            continue
        if len(moved) > len(reads) and taken.isdisjoint(moved):
            taken.update(moved)
            yield gen_code.Rewrite("read_early", write, partial(_move, moved, write))


def _promises(read: RdRegion) -> bool:
    """Whether it claims something that may hold only if it is reached."""
    attributes = (read.detail.result_attributes, *read.detail.argument_attributes)
    return any(attributes) or (read.parent_width > 0 and read.region.count > 1)


def _is_sure_to_follow(read: Instruction, write: Instruction) -> bool:
    """Whether neither a branch nor a call that may end the thread lies between them."""
    op = write.next if read.block is write.block else None
    while op is not None and op is not read:
        op = None if isinstance(op, Call) and effect(op) is Effect.WRITES else op.next
    return op is read


def _is_late(user: Value, write: Instruction, tile: Instruction) -> bool:
    if isinstance(user, Phi):
        return any(_precedes(write, b.terminator) for v, b in user.incoming if v is tile)
    return isinstance(user, Instruction) and _precedes(write, user)


def _precedes(first: Instruction, second: Instruction) -> bool:
    from genxpy.analysis import dominators

    if first.block is second.block:
        return first.comes_before(second)
    return dominators(first.function).dominates(first.block, second.block)


def _with_offsets(reads: list[RdRegion], write: Instruction) -> list[Instruction]:
    """The reads, after the arithmetic that must come along; nothing if some of it cannot."""
    found: dict[Instruction, None] = {}

    def gather(op: Instruction, depth: int) -> bool:
        for value in op.operands:
            if (
                isinstance(value, Instruction)
                and value not in found
                and not _precedes(value, write)
            ):
                is_safe = type(value) in (BinaryOp, Cast) and not value.has_trait("division")
                is_safe &= not isinstance(value.type, FloatType)  # the rounding may change between
                if not (depth and is_safe and value.type.lanes == 1 and gather(value, depth - 1)):
                    return False
        found[op] = None
        return True

    return list(found) if all(gather(read, 6) for read in reads) else []


def _move(ops: list[Instruction], write: Instruction) -> None:
    for op in ops:
        op.move_before(write)
