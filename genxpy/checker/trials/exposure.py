"""Tells whether the trials could have shown a mistake in each changed instruction.

A lane is *exposed* in a run if it leads to a store, a branch, a call or the result, and on the way
is never undefined, a NaN, left out by a mask or a maximum, or multiplied by 0. It is enough if it
leads to a value that has always equalled its counterpart on the other side.

Each lane that can lead to something visible has to be exposed.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial, reduce
from heapq import heapify, heappop, heappush
from itertools import compress, pairwise
from operator import or_
from typing import Any, NamedTuple

import numpy as np

from genxpy.analysis import memory_message, operand_demand, ranges, reverse_postorder
from genxpy.analysis.lanes.masks import ALL
from genxpy.analysis.lanes.moves import lane_map
from genxpy.checker.trials.changes import Changes
from genxpy.checker.trials.comparing import wrong_lanes
from genxpy.checker.trials.elements import is_move
from genxpy.checker.trials.runs import Run
from genxpy.checker.trials.swallowing import exercised, heard, is_arithmetic, may_swallow
from genxpy.ir import (
    VOID,
    Alloca,
    Block,
    Call,
    Constant,
    Effect,
    FloatType,
    Function,
    Instruction,
    MemoryAccess,
    Phi,
    Unreachable,
    Value,
    WrRegion,
    effect,
    strip_casts,
)
from genxpy.runtime.values import leaves
from genxpy.semantics.entry import has_lanes
from genxpy.semantics.floats import infinity
from genxpy.semantics.lanes import Lanes

_MOST_SAMPLES = 4
_IDLE = ("hint", "lifetime", "debug")


class Gap(NamedTuple):
    op: Instruction
    why: str
    """Completes "it"."""
    is_unreached: bool = False


class _Facts(NamedTuple):
    """What one run did, or what any run may do."""

    lanes: Callable[[Instruction], int]
    """Those of a result that can carry a change."""
    flags: Callable[[Value], tuple[int, int]]
    """The lanes of a mask that are on at some time, and those that are off."""
    edges: set[tuple[Block, Block]] | None
    heard: dict[tuple[Instruction, Value], int]
    """Where an instruction may swallow an operand, the lanes of it that bore on the result."""


class Exposure:
    """Of one side."""

    def __init__(
        self,
        function: Function,
        changed: Iterable[Instruction],
        restated: set[Instruction],
        possible: set[Block] | None,
    ) -> None:
        """Those of `changed` that are just `restated` need only run."""
        self._restated = restated
        self.new_arms: dict[Instruction, list[int]] = {}
        """The values of an instruction's mask that choose what the other side never chooses."""
        self._function = function
        self.blocks = [b for b in reverse_postorder(function) if possible is None or b in possible]
        places = enumerate(
            op for block in reversed(self.blocks) for op in reversed(block.instructions)
        )
        self._places = {op: place for place, op in places}
        self.changed = [op for op in changed if op in self._places]
        self.downstream = set(self.changed)
        """The instructions whose operands may depend on a change."""
        loads: dict[Value, list[Instruction]] = {}
        for op in self._places:
            if op.opcode == "load" and (variable := _private(op)):
                loads.setdefault(variable, []).append(op)
        for op in (pending := list(self.changed)):
            readers = loads.pop(_private(op), []) if op.opcode == "store" else []
            self.changed += readers  # nobody sees a store to an alloca but through these
            near = (*op.users, *readers)
            users = [u for u in near if u in self._places and u not in self.downstream]
            pending += dict.fromkeys(users)
            self.downstream.update(users)
        self.changed = list(dict.fromkeys(self.changed))
        self._roots = [op for op in self.downstream if _is_seen(op)]
        self._swallowing = set(filter(may_swallow, self.downstream))
        self._arithmetic = set(filter(is_arithmetic, self.changed))
        self._masks = list(filter(None, map(mask_of, self._places)))
        self.visited: set[Block] = set()
        self.edges: set[tuple[Block, Block]] = set()
        self.flags: dict[Value, tuple[int, int]] = {}
        """For each mask, its lanes that have been on, and those that have been off."""
        self.fixed: dict[Value, tuple[int, int]] = {}
        """Its lanes that can never be on, and those that can never be off."""
        self.is_heard: dict[tuple[Instruction, Value], bool] = {}
        """Where an instruction may swallow an operand, whether it has ever let that through."""
        self._defined: dict[Instruction, int] = {}
        self._exposed: dict[Instruction, int] = {}
        self._compared: dict[Instruction, int] = {}
        """As `_exposed`, by way of the values that have equalled their counterparts."""
        self._parted: dict[Instruction, int] = {}
        self._shown_parted: set[Instruction] = set()
        self._gaps: list[Gap] | None = None

    def has_shown_parting(self, op: Instruction, lanes: int) -> bool:
        """Notes lanes that differ from their counterparts. Tells if any was exposed as it did."""
        if op not in self._shown_parted and lanes & ~self._parted.get(op, 0):
            self._parted[op], self._gaps = self._parted.get(op, 0) | lanes, None
        return op in self._shown_parted

    def forget_comparisons(self) -> None:
        self._compared, self._gaps = {}, None

    def add(self, run: Run, equal: dict[Instruction, int], parted: dict[Instruction, int]) -> int:
        """Gives a score: the changed instructions that ran, and their lanes that were exposed.

        `equal` has the lanes that have always equalled their counterparts, and `parted` those that
        do not in this run.
        """
        values: dict[Any, list[Any]] = {
            a: [value] for a, value in zip(self._function.arguments, run.arguments, strict=True)
        }
        said: dict[tuple[Instruction, Value], int] = {}
        worked = dict.fromkeys(self._arithmetic, 0)

        def latest(value: Value) -> Any:
            return values[value][-1] if value in values else None

        for unit, value, _ in run.trace:
            for operand, bore in heard(unit, value, latest) if unit in self._swallowing else ():
                said[unit, operand] = said.get((unit, operand), 0) | _mask(bore)
            if unit in worked:
                worked[unit] |= _mask(exercised(unit, latest))
            values.setdefault(unit, []).append(value)
        self.is_heard |= {key: bool(n or self.is_heard.get(key)) for key, n in said.items()}
        if run.stop:  # a trap
            values.setdefault(run.last, [None])
        edges = set(pairwise(step.unit for step in run.trace if isinstance(step.unit, Block)))
        self.edges |= edges
        acted = {event.op for event in run.events}

        @cache
        def lanes(op: Instruction) -> int:
            if op.is_terminator or op not in values:
                return ALL * (op.is_terminator and op.block in values)
            if op not in run.accessors and op not in acted and _must_access(op):
                return 0
            telling = reduce(or_, [_telling(op, value) for value in _samples(values[op])])
            return telling & worked.get(op, ALL)

        @cache
        def flags(mask: Value) -> tuple[int, int]:
            every = [x.value.array for x in values.get(mask, ()) if x.poison is None]
            on, off = (_mask(np.any([x == bit for x in every], axis=0)) for bit in (1, 0))
            old = self.flags.get(mask, (0, 0))
            self.flags[mask] = old[0] | on, old[1] | off
            return on, off

        for op in self.downstream.intersection(values):
            if (known := self._defined.get(op, 0)) != _all(op):
                self._defined[op] = (
                    known | _defined(op, values[op][-1]) | _defined(op, values[op][0])
                )
        facts = _Facts(lanes, flags, edges, said)
        exposed, compared = self._reaching(facts), self._reaching(facts, equal)
        for mask in self._masks:  # any of them may be what lets a NaN or an undef in
            if mask in values:
                flags(mask)
        for op in self.changed:
            self._exposed[op] = self._exposed.get(op, 0) | exposed.get(op, 0)
            self._compared[op] = self._compared.get(op, 0) | compared.get(op, 0)
            if exposed.get(op, 0) & parted.get(op, 0):
                self._shown_parted.add(op)
        self._gaps = None
        return sum(exposed.get(op, 0).bit_count() + (op.block in values) for op in self.changed)

    def gaps(self) -> list[Gap]:
        if self._gaps is None:
            facts = _Facts(lambda op: self._defined.get(op) or ALL, self.possible_flags, None, {})
            wanted = self._reaching(facts)
            self._gaps = list(
                filter(None, [self._gap(op, wanted.get(op, 0)) for op in self.changed])
            )
        return self._gaps

    def possible_flags(self, mask: Value) -> tuple[int, int]:
        if mask not in self.fixed:
            known = [each.constant for each in ranges(self._function).lanes(mask)]
            never_on = sum((n == 0) << i for i, n in enumerate(known))
            self.fixed[mask] = never_on, sum(bool(n) << i for i, n in enumerate(known))
        never_on, never_off = self.fixed[mask]
        return _all(mask) & ~never_on, _all(mask) & ~never_off

    def rule_out(self, mask: Value, lanes: int, bit: int) -> None:
        """Note that these lanes of a mask never have this value."""
        never_on, never_off = self.fixed[mask]
        self.fixed[mask], self._gaps = (never_on | lanes * bit, never_off | lanes * (1 - bit)), None

    def _gap(self, op: Instruction, wanted: int) -> Gap | None:
        may_fail = op.has_trait("division") or effect(op) is Effect.READS
        if isinstance(op, Unreachable) or (not wanted and not may_fail):
            return None
        if op.block not in self.visited:
            return Gap(op, "never ran", True)
        if op in self._restated:
            return None
        for _, source in op.incoming if isinstance(op, Phi) else ():
            if source.last in self._places and (source, op.block) not in self.edges:
                return Gap(op, f"was never reached from {source.label}", True)
        for target in self._ways_out(op):
            if (op.block, target) not in self.edges:
                return Gap(op, f"never went to {target.label}", True)
        if wanted & self._parted.get(op, 0) and op not in self._shown_parted:
            return Gap(op, "gives another value than before, but only where that went unused")
        if hidden := wanted & ~self._exposed.get(op, 0) & ~self._compared.get(op, 0):
            lane = (hidden & -hidden).bit_length() - 1
            what = f"lane {lane} of its result" if op.type.lanes > 1 else "its result"
            if op.type is VOID:
                return Gap(op, "ran only with all its lanes off")
            return Gap(op, f"ran, but {what} was always undefined, a NaN, unused, or made of zeros")
        for bit in self.new_arms.get(op, ()):
            mask: Any = mask_of(op)
            if self.possible_flags(mask)[1 - bit] and not self.flags.get(mask, (0, 0))[1 - bit]:
                return Gap(op, f"ran, but its mask was never {'on' if bit else 'off'}")
        return None

    def _ways_out(self, op: Instruction) -> list[Block]:
        targets = list(getattr(op, "targets", ()))
        if op.opcode == "br" and len(targets) == 2:
            targets = list(compress(targets, self.possible_flags(op.operands[0])))
        return [b for b in targets if b.last in self._places and type(b.last) is not Unreachable]

    def _reaching(
        self, facts: _Facts, starts: dict[Instruction, int] | None = None
    ) -> dict[Instruction, int]:
        """The lanes of each instruction that lead to `starts`, or else to something visible."""
        roots = set(self._roots if starts is None else ())
        masks = {
            op: lanes
            for op, some in (dict.fromkeys(roots, ALL) if starts is None else starts).items()
            if op in self.downstream and (lanes := some & facts.lanes(op) & _all(op))
        }
        order = list(self._places)
        heapify(heap := [self._places[op] for op in masks])
        while heap:
            place = heappop(heap)
            if heap and heap[0] == place:
                continue
            op = order[place]
            needs = _needs(op, facts) if op in roots else _passed_on(op, masks[op], facts)
            for value, need in zip(op.operands, needs, strict=False):
                if need and value in self.downstream:
                    assert isinstance(value, Instruction)
                    had = masks.get(value, 0)
                    if new := need & facts.lanes(value) & _all(value) & ~had:
                        masks[value] = had | new
                        heappush(heap, self._places[value])
        return masks


class Exposures:
    """Of both sides."""

    def __init__(
        self, functions: Sequence[Function], changes: Changes, possible: Sequence[set[Block]] | None
    ) -> None:
        self.sides = [
            Exposure(function, changes.changed[at], changes.restated, possible and possible[at])  # type: ignore[arg-type]
            for at, function in enumerate(functions)
        ]
        arms = [
            [(op, bit, changes.identity(arm)) for op in side.changed for bit, arm in _arms(op)]
            for side in self.sides
        ]
        for side, mine, theirs in zip(self.sides, arms, reversed(arms), strict=True):
            # A changed arm has to be exposed in its own right.
            known = {arm for *_, arm in theirs} | set(map(changes.identity, side.changed))
            for op, bit, arm in mine:
                side.new_arms.setdefault(op, []).extend([bit] * (arm not in known))
        self._unreached: dict[Function, list[Block]] = {}
        """Of each callee in AFTER, the blocks that have not run."""
        self._refitted: dict[Function, None] = {}
        """The callees that got other arguments than in BEFORE."""
        self._equal = {
            pair: _all(pair[0])
            for pair in changes.pairs
            if has_lanes(pair[0].type) and effect(pair[0]) is not Effect.WRITES
        }

    def gaps(self) -> list[tuple[Gap, str]]:
        sides = zip(self.sides, ("BEFORE", "AFTER"), strict=True)
        found = [(gap, word) for side, word in sides for gap in side.gaps()]
        blocks = [block for callee in self._refitted for block in self._unreached[callee][:1]]
        why = "never ran, though its function gets other arguments than before"
        return found + [(Gap(block.instructions[0], why, True), "AFTER") for block in blocks]

    def add(self, runs: Sequence[Run]) -> int:
        """Gives a score for the input, or 0 once there is no gap."""
        values: dict[Any, list[Any]] = {op: [] for pair in self._equal for op in pair}
        for unit, value, _ in (*runs[0].trace, *runs[1].trace):
            if unit in values:
                values[unit].append(value)
        parted: dict[Instruction, int] = {}
        for (old, new), lanes in list(self._equal.items()):
            both = _samples(list(zip(values[old], values[new], strict=False)))
            wrong = [_mask(wrong_lanes(x, y, old.type.scalar).array) for x, y in both]
            parted[new] = reduce(or_, wrong, 0)
            if not self.sides[1].has_shown_parting(new, parted[new]) or lanes:
                left = lanes & ~parted[new] if len(values[old]) == len(values[new]) else 0
                self._equal[old, new] = left
                for side in self.sides if left != lanes else ():
                    side.forget_comparisons()
            else:
                del self._equal[old, new]
        known = {callee.label: given for callee, given in runs[0].entries.items()}
        for callee, given in runs[1].entries.items():
            blocks = self._unreached.get(callee, reverse_postorder(callee))
            self._unreached[callee] = [
                b for b in blocks if b not in runs[1].blocks and type(b.last) is not Unreachable
            ]
            if not given <= known.get(callee.label, given):
                self._refitted[callee] = None
        has_gaps, score = self.gaps(), 0
        for at, (side, run) in enumerate(zip(self.sides, runs, strict=True)):
            side.visited.update(b for b in run.blocks if b.function is run.function)
            if has_gaps:
                equal = {pair[at]: lanes for pair, lanes in self._equal.items() if lanes}
                score += side.add(run, equal, parted)
        return score and score + sum(map(bool, parted.values()))


def _samples(every: list[Any]) -> list[Any]:
    """Some of an instruction's results in one run, with the first and the last."""
    return every[:-1][:: len(every) // _MOST_SAMPLES + 1] + every[-1:]


def mask_of(op: Instruction) -> Value | None:
    """The operand that chooses lanes, unless it is a constant."""
    message = memory_message(op) if isinstance(op, Call) and op.type is VOID else None
    mask = message.mask if message else op.operands[0] if op.opcode == "select" else None
    mask = op.mask if isinstance(op, WrRegion) and op.is_well_formed else mask
    return None if isinstance(mask, Constant) else mask


def _arms(op: Instruction) -> list[tuple[int, Value]]:
    """What its mask chooses where it is 0, and where it is 1."""
    if op.type is VOID or mask_of(op) is None:
        return []
    return list(enumerate(op.operands[:0:-1] if op.opcode == "select" else op.operands[:2]))


def _private(access: Any) -> Any:
    base = strip_casts(access.pointer, offsets=True)
    return base if isinstance(base, Alloca) else None


def _is_seen(op: Instruction) -> bool:
    if op.is_terminator:
        return True
    message = memory_message(op, all_kinds=True)
    is_idle = any(map(op.has_trait, _IDLE)) or (message and message.kind == "prefetch")
    return effect(op) is Effect.WRITES and (not is_idle or bool(op.operands[:-1] and _assumes(op)))


def _assumes(op: Instruction) -> bool:
    return bool(op.operation and op.operation.name == "llvm.assume")


def _must_access(op: Instruction) -> bool:
    message = None if isinstance(op, MemoryAccess) else memory_message(op)
    return bool(message and message.kind in ("load", "store") and message.space != "private")


def _needs(op: Instruction, facts: _Facts) -> Sequence[int]:
    """Of what is seen itself."""
    mask, message = mask_of(op), memory_message(op)
    if mask is None or message is None or message.data is None or mask.type.lanes < message.lanes:
        return (ALL,) * len(op.operands)
    on, size = facts.flags(mask)[0], op.module.layout.size(message.data.type.scalar)
    lanes = reduce(or_, [(on >> i & 1) << at // size for i, at, _ in message.spans], 0)
    others = ~reduce(or_, [1 << at // size for _, at, _ in message.spans], 0)
    return [lanes | others if value is message.data else ALL for value in op.operands]


def _passed_on(op: Instruction, live: int, facts: _Facts) -> Sequence[int]:
    if isinstance(op, Phi) and facts.edges is not None:
        return [live * ((source, op.block) in facts.edges) for _, source in op.incoming]
    pairs = zip(op.operands, operand_demand(op, live), strict=False)
    needs = [need & facts.heard.get((op, value), ALL) for value, need in pairs]
    if (mask := mask_of(op)) is None:
        return needs
    on, off = facts.flags(mask)
    count = op.operands[1].type.lanes
    if mask.type.lanes == 1:
        on, off = -on, -off
    if op.opcode == "select":
        return needs[0], live & on, live & off
    flags = tuple([None if on >> i & off >> i & 1 else bool(on >> i & 1) for i in range(count)])
    if (moves := lane_map(op, None, flags)) and not moves.strays:
        needs[:2] = map(partial(moves.backward(live).get), (0, 1))  # type: ignore[arg-type]
    return needs


def _all(value: Value) -> int:
    return (1 << value.type.lanes) - 1


def _mask(flags: Any) -> int:
    return int.from_bytes(np.packbits(np.atleast_1d(flags), bitorder="little").tobytes(), "little")


def _defined(op: Instruction, value: Any) -> int:
    """A lane counts if some of its bits are defined."""
    if not isinstance(value, Lanes):
        return _all(op) * (value is None or any(x.is_defined for x in leaves(value)))
    if value.is_defined:
        return _all(op)
    return _mask(((~value.undef_bits()).differs(0) & ~value.poison_lanes()).array)


def _telling(op: Instruction, value: Any) -> int:
    """The lanes of a result that would have been something else after a mistake."""
    lanes, type = _defined(op, value), op.type.scalar
    if not isinstance(type, FloatType) or all(isinstance(v, Constant) for v in op.operands):
        return lanes
    bits, computes = value.value.array, not is_move(op) and effect(op) is Effect.NONE
    if computes and len(bits) > 1 and not bits.any():  # as from a load outside its image
        return 0
    return lanes & _mask(bits & (1 << type.bits - 1) - 1 < infinity(type) + (not computes))
