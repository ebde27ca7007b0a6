"""Lines up the instructions of two functions, to tell which have changed."""

from __future__ import annotations

from collections.abc import Hashable
from difflib import SequenceMatcher
from typing import Any, NamedTuple

from genxpy.checker.spelling import Spelling
from genxpy.ir import (
    Argument,
    Block,
    CallSite,
    Constant,
    Effect,
    Function,
    Instruction,
    MemoryAccess,
    Value,
    effect,
    is_debug_intrinsic,
)

_LONGEST_DIFF = 4000  # beyond it, a common instruction cannot start a match, which bounds the time


class Rivals(NamedTuple):
    """Two values that stand in each other's place: these results, or an operand of each."""

    before: Instruction
    after: Instruction
    operand: int | None = None


class Changes:
    """An instruction is unchanged if its counterpart says the same of counterparts."""

    def __init__(self, before: Function, after: Function, spelling: Spelling) -> None:
        self.before, self.spelling = before, spelling
        old, new = _units(before), _units(after)
        self._partner: dict[Value, Value] = dict(
            zip(before.arguments, after.arguments, strict=True)
        )
        self._line_up(old, new)
        self.rivals: list[Rivals] = []
        self.pairs: list[tuple[Instruction, Instruction]] = []
        """The changed instructions that have a counterpart, with it."""
        self.restated: set[Instruction] = set()
        """Those of AFTER that only make other promises."""
        self.twins: dict[Instruction, Instruction] = {}
        """Those of AFTER that do the same to the same operands, each with its counterpart."""
        same: set[Value] = set()
        for mine in old:
            theirs = self._partner.get(mine)
            if not isinstance(mine, Instruction) or not isinstance(theirs, Instruction):
                continue
            pairs = list(zip(_inputs(mine), _inputs(theirs), strict=False))
            unlike = [at for at, (x, y) in enumerate(pairs) if not self._corresponds(x, y)]
            is_alike = len(mine.operands) == len(theirs.operands) and not unlike
            if is_alike and spelling.instruction(mine) == spelling.instruction(theirs):
                same |= {mine, theirs}
                continue
            self.pairs.append((mine, theirs))
            if is_alike and self._gist(mine) == self._gist(theirs):
                self.twins[theirs] = mine
            if theirs in self.twins and mine.flags == theirs.flags:
                same.add(mine)
                self.restated.add(theirs)
            elif effect(mine) is Effect.WRITES or mine.is_terminator:
                self.rivals += [
                    Rivals(mine, theirs, at) for at in unlike if at < len(mine.operands)
                ]
            else:
                self.rivals.append(Rivals(mine, theirs))
        self.changed = [
            [op for op in units if isinstance(op, Instruction) and op not in same]
            for units in (old, new)
        ]
        """Those of BEFORE, and those of AFTER."""

    def identity(self, value: Value) -> Hashable:
        """The same for a value of either side and for its counterpart."""
        return self.spelling.key(self._partner.get(value, value))

    def _corresponds(self, mine: Value, theirs: Value) -> bool:
        if isinstance(mine, (Argument, Block, Instruction)):
            return self._partner.get(mine) is theirs
        return self.spelling.key(mine) == self.spelling.key(theirs)

    def _key(self, unit: Any) -> Hashable:
        if isinstance(unit, Block):
            return None
        operands = unit.operands
        if unit.is_terminator or effect(unit) is Effect.WRITES:
            operands = operands[-1:] if isinstance(unit, CallSite) else ()
        fixed = [isinstance(v, Constant) and self.spelling.key(v) for v in operands]
        return self._gist(unit), *fixed

    def _gist(self, op: Instruction) -> Hashable:
        """What it computes, without what it promises."""
        key = self.spelling.key
        if isinstance(op, CallSite):
            return key(op.type), op.detail.convention, op.detail.bundles
        detail = None if op.opcode == "phi" else op.detail
        detail = op.detail._replace(align=None) if isinstance(op, MemoryAccess) else detail
        return op.opcode, key(op.type), key(detail), "volatile" in op.flags

    def _line_up(self, old: list[Any], new: list[Any]) -> None:
        numbers: dict[Hashable, int] = {}
        a, b = ([numbers.setdefault(self._key(u), len(numbers)) for u in us] for us in (old, new))
        most = min(len(a), len(b))
        head = next((i for i in range(most) if a[i] != b[i]), most)
        tail = next((i for i in range(most - head) if a[-1 - i] != b[-1 - i]), most - head)
        spans = [(0, head, 0, head), (len(a) - tail, len(a), len(b) - tail, len(b))]
        matcher = SequenceMatcher(
            None,
            a[head : len(a) - tail],
            b[head : len(b) - tail],
            most - head - tail > _LONGEST_DIFF,
        )
        spans += [tuple([head + n for n in ends]) for _, *ends in matcher.get_opcodes()]  # type: ignore[misc]
        for i, j, k, m in spans:  # what replaces a stretch of code gives its result last
            for mine, theirs in zip(reversed(old[i:j]), reversed(new[k:m]), strict=False):
                if self._role(mine) != self._role(theirs):
                    break
                self._partner[mine] = theirs

    def _role(self, unit: Any) -> Hashable:
        if isinstance(unit, Block):
            return None
        return self.spelling.key(unit.type), unit.is_terminator


def _units(function: Function) -> list[Any]:
    return [
        unit
        for block in function.blocks
        for unit in (block, *block.instructions)
        if not (isinstance(unit, Instruction) and is_debug_intrinsic(unit))
    ]


def _inputs(op: Instruction) -> tuple[Value, ...]:
    return (*op.operands, *op.detail) if op.opcode == "phi" else op.operands
