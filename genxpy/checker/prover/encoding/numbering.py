"""Describes all that one function does in terms, block by block."""

from __future__ import annotations

from collections.abc import Hashable
from functools import partial

from genxpy.checker.initial_globals import InitialGlobals
from genxpy.checker.prover.encoding.flow import Choice, Flow, Loop, Route, Target
from genxpy.checker.prover.encoding.instructions import InstructionTerms
from genxpy.checker.prover.terms.algebra import Algebra
from genxpy.checker.prover.terms.graph import MAY_BE_POISON, MAY_BE_UNDEF, Kind, Row, Unsupported
from genxpy.checker.spelling import Spelling
from genxpy.ir import (
    Block,
    Branch,
    Function,
    Instruction,
    Phi,
    Return,
    Switch,
    Unreachable,
    Value,
)

_DOUBTFUL = MAY_BE_UNDEF | MAY_BE_POISON


class Facts:
    """What one numbering learned about loops too late to use."""

    def __init__(self) -> None:
        self.invariant: set[tuple[Block, int]] = set()
        """Lanes of a header's phis that keep the value they enter with."""
        self.closed: set[tuple[Block, Block]] = set()
        """Back edges that are never taken."""

    def __len__(self) -> int:
        return len(self.invariant) + len(self.closed)


class Numbering:
    def __init__(
        self,
        function: Function,
        algebras: tuple[Algebra, Algebra],
        spelling: Spelling,
        initial: InitialGlobals,
        facts: Facts,
    ) -> None:
        exact, self._algebra = algebras
        self._exact = exact
        self._terms, self._facts = exact.terms, facts
        self._body = InstructionTerms(function, self._algebra, spelling, initial)
        self.lanes, self.hazards = self._body.lanes, self._body.hazards
        self.cooperative = self._body.cooperative
        self.flow = Flow(function, exact, facts.closed)
        self._states: dict[Block, int] = {}
        self._phis: dict[Loop, Row] = {}
        self._results: dict[Block, Row] = {}
        self._incoming: dict[Phi, dict[Block, Value]] = {}
        for argument in function.arguments:
            doubt = 0 if function.is_kernel or "noundef" in argument.attributes else MAY_BE_POISON
            self.lanes.rows[argument] = tuple([
                self._terms.input("argument", bits, (argument.index, lane), doubt)
                for lane, bits in enumerate(self.lanes.widths(argument.type))
            ])  # fmt: skip
        for block in self.flow.order:
            if block is function.entry or block in self.flow.sources:
                self._run(block)
        self.start = self.flow.finish()
        """Where control goes from the entry."""
        self._close_loops()
        exits = self.flow.sources.get(None)
        self.end = self.flow.route(None, exits).merge(self._results.__getitem__) if exits else None
        """The last state, then the lanes of the result."""

    def _run(self, block: Block) -> None:
        route, rows = self.flow.enter(block), self.lanes.rows
        self._body.guard = self.flow.guards[block]
        if route.steps:
            self._arrive(block, route)
        for op in block.instructions:
            if type(op) is not Phi:
                operands = [
                    self._body.read(value) for value in op.operands if type(value) is not Block
                ]
                if op.is_terminator:
                    self._body.leave(op)
                    self.flow.leave(block, self._choice(op, operands))
                else:
                    rows[op] = self._body.run(op, operands)
        self._states[block] = self._body.state

    def _arriving(self, phis: list[Phi], source: Block) -> Row:
        lanes = [state := self._states[source]]
        for phi in phis:
            if phi not in self._incoming:
                self._incoming[phi] = dict(zip(phi.blocks, phi.operands, strict=True))
            lanes += self._body.read(self._incoming[phi][source], state)
        return tuple(lanes)

    def _arrive(self, block: Block, route: Route) -> None:
        phis, terms, loop = block.phis, self._terms, self.flow.loops.get(block)
        if loop and not self.flow.is_reducible:
            row = self._arriving(phis, self.flow.sources[block][0])
        else:
            row = route.merge(partial(self._arriving, phis))
        if loop:
            row = self._phis[loop] = tuple([
                term
                if (block, lane) in self._facts.invariant
                else self.flow.mark("phi", terms.bits(term), loop, lane, _DOUBTFUL * bool(lane))
                for lane, term in enumerate(row)
            ])  # fmt: skip
            loop.state = row[0]
        self._body.state, first = row[0], 1
        for phi in phis:
            lanes = row[first : first + len(self.lanes.widths(phi.type))]
            first += len(lanes)
            if phi.flags:
                flags = frozenset[Hashable](phi.flags)
                heads = [
                    terms.head(Kind.MOVE, "flagged", terms.bits(x), None, flags) for x in lanes
                ]
                lanes = tuple(map(self._algebra.make, zip(heads, lanes, strict=True)))
            self.lanes.rows[phi] = lanes

    def _close_loops(self) -> None:
        flow, facts = self.flow, self._facts
        for latch, header in flow.back_edges:
            if latch not in flow.choices or header not in flow.choices[latch].targets:
                facts.closed.add((latch, header))
        for header, loop in flow.loops.items():
            arriving = partial(self._arriving, header.phis)
            ways = [flow.route(header, way).merge(arriving) for way in loop.ways]
            for lane, (term, *incoming) in enumerate(zip(self._phis[loop], *ways, strict=True)):
                if (header, lane) not in facts.invariant:
                    loop.incoming[lane] = incoming
                    if all(other in (term, incoming[0]) for other in incoming):
                        facts.invariant.add((header, lane))

    def _choice(self, op: Instruction, operands: list[Row]) -> Choice:
        a, terms, block = self._algebra, self._terms, op.block
        if isinstance(op, (Return, Unreachable)):
            never = map(terms.poison, self.lanes.widths(op.function.return_type))
            self._results[block] = (self._body.state, *(operands[0] if operands else never))
            return Choice([], None)
        if not isinstance(op, (Branch, Switch)):
            raise Unsupported(f"it has the instruction '{op.opcode}'")
        if not operands:
            return Choice([], op.targets[0])
        (condition,) = operands[0]
        cases: list[tuple[int, Target]] = [(condition, op.targets[0])]
        default = op.targets[-1]
        if isinstance(op, Switch):
            default, ordered = op.default, sorted(op.cases, key=lambda case: case[0].unsigned)
            cases = [(a.with_number("icmp eq", condition, c.unsigned), b) for c, b in ordered]
        for test, _ in cases:
            if test not in terms.numbers:
                inverted = a.operands(test, "xor")
                self._body.hazard(
                    op, "branch", inverted[1] if inverted and inverted[2] == terms.true else test
                )
        if isinstance(op, Switch) and not cases:
            self._body.hazard(op, "branch", condition)
        # A condition that refines to a constant is that constant, or else the hazard has happened.
        settled = [self._exact.simplest(test) for test, _ in cases]
        cases = [
            (k if k in terms.numbers else c, b) for k, (c, b) in zip(settled, cases, strict=True)
        ]
        taken = next((target for test, target in cases if test == terms.true), None)
        cases = [case for case in cases if case[0] != terms.false and case[1] is not default]
        choice = Choice([], taken) if taken else Choice(cases, default)
        if any((block, target) in self._facts.closed for target in choice.targets):
            raise Unsupported("a loop's exit is constant in one reading and not in another")
        return choice
