"""What Intel's compiler does to loops: which it unrolls, and which counters it widens."""

from __future__ import annotations

from collections.abc import Collection

from genxpy.analysis.cfg.cycles import Cycle, cycles
from genxpy.analysis.integers.trips import last_iteration
from genxpy.ir import (
    I32,
    BinaryOp,
    Block,
    Constant,
    Effect,
    Function,
    Instruction,
    IntType,
    MDNode,
    Type,
    Value,
    analysis,
    effect,
)

# LLVM's limits on the instructions of an unrolled loop: if it was asked to unroll it, and if not.
ASKED_LIMIT, _UNASKED_LIMIT = 16_384, 150
_ASKS = ("llvm.loop.unroll.enable", "llvm.loop.unroll.full")
_HINTS = (*_ASKS, "llvm.loop.unroll.count")
_UNCOUNTED = ("phi", "br", "bitcast", "addrspacecast")
_LINEAR = ("add", "sub", "mul", "shl", "or")
_EXTENSIONS = ("sext", "zext")
_MOST_LINEAR = 64


class Unrolling:
    """`trips` has each loop that is unrolled whole, `copies` how often each loop's body is made.

    `sizes` has the instructions of each loop if it is unrolled whole. `fixed` holds the values
    that are constants in each copy: the counters, and what is computed from them alone.
    """

    def __init__(self, function: Function) -> None:
        self._forest = forest = cycles(function)
        known = {cycle: trips for cycle in forest if (trips := _trips(cycle)) is not None}
        counters = self._from_counters(known)
        self.trips: dict[Cycle, int] = {}
        self.copies: dict[Cycle, int] = {}
        self.sizes: dict[Cycle, int] = {}
        self._too_large: set[Cycle] = set()
        bodies = dict.fromkeys(forest, 1)
        for block in forest.order if bodies else ():
            if (cycle := forest.innermost(block)) is not None:
                bodies[cycle] += sum(
                    op.opcode not in _UNCOUNTED and op not in counters for op in block.instructions
                )
        for cycle in sorted(forest, key=lambda cycle: -cycle.depth):
            self.sizes[cycle] = bodies[cycle] * known.get(cycle, 1)
            self.copies[cycle] = copies = _copies(cycle, known.get(cycle), bodies[cycle])
            if copies == known.get(cycle):
                self.trips[cycle] = copies
            elif cycle in known and (copies > 1 or self.sizes[cycle] < 2 * _UNASKED_LIMIT):
                self._too_large.add(cycle)
            if cycle.parent:
                bodies[cycle.parent] += bodies[cycle] * copies
        self.fixed = counters if len(known) == len(self.trips) else self._from_counters(self.trips)

    def around(self, block: Block) -> list[Cycle]:
        """The loops that hold a block, innermost first."""
        found, cycle = [], self._forest.innermost(block)
        while cycle is not None:
            found.append(cycle)
            cycle = cycle.parent
        return found

    def is_near_limit(self, block: Block) -> bool:
        """Whether a loop around it stays only for its size, so that less code may become more."""
        return not self._too_large.isdisjoint(self.around(block))

    def _from_counters(self, loops: Collection[Cycle]) -> set[Value]:
        headers = {cycle.header for cycle in loops}
        candidates = [
            op
            for block in (self._forest.order if loops else ())
            for op in block.instructions
            if (block in headers and type(op.type) is IntType if op.opcode == "phi" else _folds(op))
        ]
        found = set[Value](candidates)
        pending: list[Value] = [
            op for op in candidates if not all(_is_in(v, found) for v in op.operands)
        ]
        while pending:
            if (op := pending.pop()) in found:
                found.remove(op)
                pending += op.users
        return found


def _folds(op: Instruction) -> bool:
    return op.opcode not in ("call", "alloca") and effect(op) is Effect.NONE


def _is_in(value: Value, found: set[Value]) -> bool:
    return value in found or isinstance(value, Constant)


def _trips(cycle: Cycle) -> int | None:
    loop = last_iteration(cycle)
    return None if loop is None else loop.last + (loop.test in cycle.latches)


def _hints(cycle: Cycle) -> list[object]:
    nodes = [latch.terminator.metadata.get("llvm.loop") for latch in cycle.latches]
    hints = [hint for node in nodes if isinstance(node, MDNode) for hint in node.operands]
    return [hint.operands[0] for hint in hints if isinstance(hint, MDNode) and hint.operands]


def _copies(cycle: Cycle, trips: int | None, body: int) -> int:
    hints = _hints(cycle)
    if trips is None or "llvm.loop.unroll.disable" in hints:
        return 1
    if not any(hint in _ASKS for hint in hints):
        return trips if trips * body <= _UNASKED_LIMIT else 1
    most = min(trips, ASKED_LIMIT // body)
    return next((n for n in range(most, 0, -1) if not trips % n), min(trips, 1))


@analysis("function")
def unrolling(function: Function) -> Unrolling:
    return Unrolling(function)


def may_be_unrolled(cycle: Cycle) -> bool:
    """Whether Intel's compiler may need to see how the loop counts, in order to unroll it."""
    return _trips(cycle) is not None or any(hint in _HINTS for hint in _hints(cycle))


def extended_counters(cycle: Cycle) -> list[BinaryOp]:
    """The steps of the 32-bit counters that are extended to 64 bits, as an index is.

    For the sake of that, LLVM makes the counter itself 64 bits wide, and the loop's test with it.
    """
    steps = {
        step: phi
        for phi in cycle.header.phis
        for step, block in phi.incoming
        if phi.type is I32 and block in cycle and type(step) is BinaryOp
        if step.opcode == "add" and phi in step.operands
    }
    return [step for step, phi in steps.items() if _is_extended(phi, cycle)]


def _is_extended(counter: Value, cycle: Cycle) -> bool:
    """Whether it is tested in 32 bits only, and used in 64."""
    linear, is_extended, tests = [counter], False, set[Type]()
    for value in linear:
        for user in value.users:
            if not isinstance(user, Instruction) or user.block not in cycle or user in linear:
                continue
            is_extended |= user.opcode in _EXTENSIONS
            if user.opcode == "icmp":
                tests.add(value.type)
            elif user.opcode in (*_LINEAR, *_EXTENSIONS) and len(linear) < _MOST_LINEAR:
                linear.append(user)
    return is_extended and tests == {I32}
