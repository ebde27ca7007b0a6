"""Which lanes of each value can reach a store, a branch, a result or any other effect."""

from __future__ import annotations

from collections.abc import Sequence
from heapq import heappop, heappush

from genxpy.analysis.cfg.order import reverse_postorder
from genxpy.analysis.lanes.masks import ALL, lanes_of
from genxpy.analysis.lanes.operand_demand import has_noundef, operand_demand
from genxpy.ir import (
    Argument,
    BinaryOp,
    Call,
    Cast,
    Effect,
    Function,
    Instruction,
    Module,
    RdRegion,
    Return,
    Value,
    WrRegion,
    analysis,
    effect,
)

# A loop that shifts a vector by one lane would take a round for each lane. After this many, all
# lanes of the value count as live.
_MOST_ROUNDS = 16
_PURE = frozenset({BinaryOp, Cast, RdRegion, WrRegion})
_REPLACEABLE = frozenset({"weak", "linkonce", "available_externally"})


class LiveLanes:
    """A lane that is not live can hold anything. Nothing is live for unreachable code's sake."""

    def __init__(self, masks: dict[Value, int], gave_up: bool) -> None:
        self._masks = masks
        self.gave_up = gave_up
        """Whether a loop took so many rounds that all lanes of some value count as live."""

    def mask(self, value: Value) -> int:
        """Bit i is set if lane i is live. A scalar has one lane; all of a constant's are live."""
        found = self._masks.get(value)
        return (1 << value.type.lanes) - 1 if found is None else found

    def lanes(self, value: Value) -> tuple[int, ...]:
        """The numbers of the live lanes of `value`."""
        return lanes_of(self.mask(value))


def live_lanes(function: Function, *, through_calls: bool = True) -> LiveLanes:
    """The live lanes of a function's arguments and instructions.

    `through_calls` follows them into the functions that it calls and, if its callers are all known,
    out to those. Without it, every lane that is passed or returned is live.
    """
    return _in_module(function.module) if through_calls else _in_function(function)


@analysis("module")
def _in_module(module: Module) -> LiveLanes:
    return _Solver(module.definitions, through_calls=True).solve()


@analysis("function")
def _in_function(function: Function) -> LiveLanes:
    return _Solver([function], through_calls=False).solve()


class _Solver:
    """One sweep from last to first. What a back edge or a call adds is then passed on by a heap."""

    def __init__(self, functions: list[Function], through_calls: bool) -> None:
        self.masks: dict[Value, int] = {}
        self.order: list[Instruction] = []  # users before what they use, but for phis
        self.calls: dict[Function, list[Instruction]] = {}
        self.returned: dict[Function, int] = {}
        self.returns: dict[Function, list[Instruction]] = {}
        for function in functions:
            self.masks.update(dict.fromkeys([*function.arguments, *function.instructions], 0))
            blocks = [] if function.is_declaration else reverse_postorder(function)
            for block in reversed(blocks):
                self.order += reversed(block.instructions)
            if through_calls and _is_transparent(function):
                self.calls[function] = []
                if _has_known_callers(function):
                    self.returned[function] = 0
                    self.returns[function] = [b.last for b in blocks if type(b.last) is Return]
        self.places: dict[Value, int] = {op: place for place, op in enumerate(self.order)}
        self.callees: dict[Instruction, Function] = {}
        for function, calls in self.calls.items():
            calls += [op for op in _plain_calls(function) if op in self.places]
            self.callees.update(dict.fromkeys(calls, function))
        self.tied = bool(functions) and functions[0].module.has_registers_or_simd_flow
        self.heap: list[int] = []
        self.rounds: dict[int, int] = {}
        self.crossings: dict[Function, None] = {}  # whose arguments or result gained live lanes

    def solve(self) -> LiveLanes:
        for place, op in enumerate(self.order):
            self.visit(op, place)
            if self.heap:
                self.drain(place)
        while self.crossings:
            crossings, self.crossings = self.crossings, {}
            for function in crossings:
                for op in (*self.calls[function], *self.returns.get(function, ())):
                    heappush(self.heap, self.places[op])
            self.drain(len(self.order))
        return LiveLanes(self.masks, max(self.rounds.values(), default=0) > _MOST_ROUNDS)

    def drain(self, reached: int) -> None:
        heap = self.heap
        while heap:
            place = heappop(heap)
            while heap and heap[0] == place:
                heappop(heap)
            op = self.order[place]
            rounds = self.rounds[place] = self.rounds.get(place, 0) + 1
            if rounds > _MOST_ROUNDS and self.masks[op]:
                self.masks[op] = (1 << op.type.lanes) - 1
            self.visit(op, reached)

    def visit(self, op: Instruction, reached: int) -> None:
        masks = self.masks
        live = masks[op]
        demands: Sequence[int]
        if self.tied and op.is_pinned:
            masks[op] = (1 << op.type.lanes) - 1
            demands = self.at_boundary(op)
        elif op in self.callees or type(op) is Return:
            if not live and not self.has_effect(op):
                return
            demands = self.at_boundary(op)
        elif live:
            demands = operand_demand(op, live)
        elif self.has_effect(op):
            demands = (ALL,) * len(op.operands)
        else:
            return
        for value, demand in zip(op.operands, demands):  # noqa: B905
            if demand and value in masks:
                had = masks[value]
                now = (had | demand) if demand >= 0 else (1 << value.type.lanes) - 1
                if now != had:
                    masks[value] = now
                    if type(value) is Argument:
                        if value.function in self.calls:
                            self.crossings[value.function] = None
                    elif self.places.get(value, reached + 1) <= reached:
                        heappush(self.heap, self.places[value])

    def at_boundary(self, op: Instruction) -> Sequence[int]:
        """What a call, a return or a pinned instruction needs."""
        if type(op) is Return:
            return (self.returned.get(op.function, ALL),)
        callee = self.callees.get(op)
        if callee is None:
            return (ALL,) * len(op.operands)
        if callee in self.returned and self.masks[op] & ~self.returned[callee]:
            self.returned[callee] |= self.masks[op]
            self.crossings[callee] = None
        return [
            *[ALL if "noundef" in a.attributes else self.masks[a] for a in callee.arguments],
            ALL,
        ]

    def has_effect(self, op: Instruction) -> bool:
        return type(op) not in _PURE and effect(op) is Effect.WRITES


def _is_transparent(function: Function) -> bool:
    """Whether the body that we see is the one that runs."""
    return function.linkage not in _REPLACEABLE and not function.value_type.variadic


def _plain_calls(function: Function) -> list[Call]:
    return [
        op
        for op in function.users
        if type(op) is Call
        and op.callee is function
        and op.detail.type is function.value_type
        and not (op.detail.bundles or has_noundef(op) or function in op.arguments)
    ]


def _has_known_callers(function: Function) -> bool:
    if not function.is_internal or function.is_kernel or "noundef" in function.result_attributes:
        return False
    return len(_plain_calls(function)) == len(function.users)
