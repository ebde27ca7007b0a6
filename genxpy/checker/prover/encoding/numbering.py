"""Describes all that one function does in terms, block by block."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from functools import reduce

from genxpy.checker.initial_globals import InitialGlobals
from genxpy.checker.prover.encoding.arrays import Array
from genxpy.checker.prover.encoding.flow import Choice, Flow, Route, Target
from genxpy.checker.prover.encoding.instructions import InstructionTerms
from genxpy.checker.prover.encoding.laps import Schedule
from genxpy.checker.prover.terms.algebra import Algebra
from genxpy.checker.prover.terms.graph import MAY_BE_POISON, MAY_BE_UNDEF, Kind, Row, Unsupported
from genxpy.checker.prover.terms.places import Fact, Loop, Visit
from genxpy.checker.prover.terms.widths import Promise
from genxpy.checker.spelling import Spelling
from genxpy.ir import Block, Branch, Function, Instruction, Phi, Return, Switch, Unreachable, Value

_DOUBTFUL = MAY_BE_UNDEF | MAY_BE_POISON


class Lessons:
    """What to know before a numbering starts. Of loops, an earlier one learned it too late."""

    def __init__(self, arrays: Sequence[Array] = ()) -> None:
        self.arrays = arrays
        """The private arrays to take for values."""
        self.invariant: set[tuple[Visit, int]] = set()
        """Terms of a header's phis that keep the value they enter with."""
        self.closed: set[Visit] = set()
        """Headers that control never goes back to."""
        self.run: set[Block] = set()
        """Headers of the loops to run lap by lap."""

    def __len__(self) -> int:
        return len(self.invariant) + len(self.closed)

    def start_running(self, headers: set[Block]) -> None:
        self.run |= headers
        self.invariant, self.closed = set(), set()


class Numbering:
    def __init__(
        self,
        function: Function,
        algebras: tuple[Algebra, Algebra],
        spelling: Spelling,
        initial: InitialGlobals,
        lessons: Lessons,
    ) -> None:
        exact, self._algebra = algebras
        self._exact = exact
        self._terms, self._lessons = exact.terms, lessons
        self.body = InstructionTerms(function, self._algebra, spelling, initial, lessons.arrays)
        self.lanes, self.schedule = self.body.lanes, Schedule(function, lessons.run)
        self.flow = flow = Flow(exact, len(function.blocks), reducible=self.schedule.is_reducible)
        self._edges: dict[tuple[Visit, Target], tuple[Row, Fact]] = {}
        """The memory and the values for the phis that go along each edge, and what is known."""
        self._premises: dict[Visit, Fact] = {}
        self._above: dict[Visit, Visit] = {}  # a block that control passes on each way there
        self.promises: list[tuple[int, Promise, Visit]] = []
        """Each parent width, with the offset that it is about and the block that gives it."""
        self._phis: dict[Loop, Row] = {}
        self._incoming: dict[Phi, dict[Block, Value]] = {}
        for argument in function.arguments:
            doubt = 0 if function.is_kernel or "noundef" in argument.attributes else MAY_BE_POISON
            self.lanes.rows[argument] = tuple([
                self._terms.input("argument", bits, (argument.index, part), doubt, count)
                for part, (bits, count) in enumerate(self.lanes.parts(argument.type))
            ])  # fmt: skip
        for visit in self.schedule.visits(lambda v: v in flow.sources or v.block is function.entry):
            self._run(visit)
        self.start = flow.finish()
        """Where control goes from the entry."""
        self._close_loops()
        self.end, self.last_place = None, self.body.origin
        """The last state and then the terms of the result, and what is known by then."""
        if exits := flow.sources.get(None):
            self.end = self._merge(flow.route(None, exits))
            self.last_place = self._place(None, exits)

    def _merge(self, route: Route) -> Row:
        return route.merge(lambda source: self._edges[source, route.target][0])

    def _place(self, target: Target, sources: list[Visit]) -> Fact:
        if not (sources and self.schedule.is_reducible):
            return self.body.origin
        return reduce(Fact.common, [self._edges[source, target][1] for source in sources])

    def _run(self, visit: Visit) -> None:
        body, rows, block = self.body, self.lanes.rows, visit.block
        loops = block in self.schedule.latches and block not in self.schedule.run
        body.place, body.laps = self._place(visit, self.flow.sources.get(visit, [])), visit.laps
        route = self.flow.enter(visit, body.place, loops and visit not in self._lessons.closed)
        body.guard = self.flow.guards[visit]
        is_start = visit in self.flow.loops or not route.steps
        body.premise = body.place if is_start else self._premises[route.steps[-1][0]]
        self._premises[visit] = body.premise
        body.places.setdefault(body.guard, body.place)
        if route.steps:
            self._above[visit] = route.steps[-1][0]
            self._arrive(visit, route)
        read, run, places = body.read, body.run, body.places
        for op in block.instructions:
            if type(op) is not Phi:
                operands = [read(value) for value in op.operands if type(value) is not Block]
                if op.is_terminator:
                    body.leave(op)
                    self._leave(visit, self._choice(visit, op, operands), operands)
                else:
                    place = body.place
                    rows[op] = row = run(op, operands)
                    if len(row) == 1 and row[0] not in places:
                        places[row[0]] = place
        self.promises += [(*each, visit) for each in self.lanes.promises[len(self.promises) :]]

    def guards_on_way(self, visit: Visit | None) -> Iterator[int]:
        """The guard of a block, and those of the blocks that control has passed by then."""
        while visit is not None:
            yield self.flow.guards[visit]
            visit = self._above.get(visit)

    def _leave(self, visit: Visit, choice: Choice, operands: list[Row]) -> None:
        body, place = self.body, self.body.place
        self.flow.leave(visit, choice)
        for target in choice.targets:
            row, known = [body.state], place
            if target is None:
                never = map(self.lanes.poison, self.lanes.parts(visit.block.function.return_type))
                row += operands[0] if operands else never
            elif target in self._lessons.closed and target in self.flow.guards:
                raise Unsupported("a loop's exit is constant in one reading and not in another")
            else:
                row += body.arrays.contents
                for phi in target.block.phis:
                    if phi not in self._incoming:
                        self._incoming[phi] = dict(zip(phi.blocks, phi.operands, strict=True))
                    row += body.read(self._incoming[phi][visit.block])
            if len(choice.cases) == 1:
                known = body.fact(place, choice.cases[0][0], target != choice.default)
            self._edges[visit, target] = tuple(row), known
            if target and self.schedule.leave(visit, target.block) and choice.cases:
                raise Unsupported(f"the loop that ends at {visit.block.label} has no fixed count")

    def _arrive(self, visit: Visit, route: Route) -> None:
        terms, loop = self._terms, self.flow.loops.get(visit)
        if loop and not self.schedule.is_reducible:
            row = self._edges[self.flow.sources[visit][0], visit][0]
        else:
            row = self._merge(route)
        if loop:
            row = self._phis[loop] = tuple([
                term if (visit, part) in self._lessons.invariant else self._phi(loop, part, term)
                for part, term in enumerate(row)
            ])  # fmt: skip
            loop.state = row[0]
        self.body.state, first = row[0], 1 + len(self._lessons.arrays)
        self.body.arrays.contents = list(row[1:first])
        for term in row:
            self.body.places.setdefault(term, self.body.place)
        for phi in visit.block.phis:
            parts = row[first : first + len(self.lanes.parts(phi.type))]
            first += len(parts)
            if phi.flags:
                flags = frozenset[Hashable](phi.flags)
                heads = [
                    terms.head(Kind.MOVE, "flagged", terms.bits(x), None, flags) for x in parts
                ]
                parts = tuple(map(self._algebra.make, zip(heads, parts, strict=True)))
            self.lanes.rows[phi] = parts

    def _phi(self, loop: Loop, part: int, like: int) -> int:
        head, doubt = self._terms.nodes[like][0], _DOUBTFUL * bool(part)
        loop.phis[part] = self.flow.mark("phi", head.bits, loop, part, doubt, head.count)
        return loop.phis[part]

    def _close_loops(self) -> None:
        flow, lessons = self.flow, self._lessons
        for header, loop in flow.loops.items():
            if self.schedule.is_reducible and len(loop.ways) == 1:
                lessons.closed.add(header)
            loop.places = [self._place(header, way) for way in loop.ways]
            ways = [self._merge(flow.route(header, way)) for way in loop.ways]
            for part, (term, *incoming) in enumerate(zip(self._phis[loop], *ways, strict=True)):
                if part in loop.phis:
                    loop.incoming[part] = incoming
                    if all(other in (term, incoming[0]) for other in incoming):
                        lessons.invariant.add((header, part))

    def _choice(self, visit: Visit, op: Instruction, operands: list[Row]) -> Choice:
        a, terms, body = self._algebra, self._terms, self.body
        if isinstance(op, (Return, Unreachable)):
            return Choice([], None)
        if not isinstance(op, (Branch, Switch)):
            raise Unsupported(f"it has the instruction '{op.opcode}'")
        following = self.schedule.following
        if not operands:
            return Choice([], following(visit, op.targets[0]))
        (condition,) = operands[0]
        tests, default = [(condition, op.targets[0])], op.targets[-1]
        if isinstance(op, Switch):
            default, ordered = op.default, sorted(op.cases, key=lambda case: case[0].unsigned)
            tests = [(a.with_number("icmp eq", condition, c.unsigned), b) for c, b in ordered]
        for test, _ in tests:
            if test not in terms.numbers:
                inverted = a.operands(test, "xor")
                is_inverted = inverted and inverted[2] == terms.true
                body.hazard(op, "branch", inverted[1] if inverted and is_inverted else test)
        if isinstance(op, Switch) and not tests:
            body.hazard(op, "branch", condition)
        if condition not in terms.numbers:
            body.place = body.fact(body.place, condition, None)
        # A condition that refines to a constant is that constant, or else the hazard has happened.
        cases: list[tuple[int, Target]] = []
        for test, block in tests:
            settled = self._exact.simplest(test)
            if settled == terms.true:
                return Choice([], following(visit, block))
            if settled != terms.false and block is not default:
                cases.append((test, following(visit, block)))
        return Choice(cases, following(visit, default))
