"""Asks z3 for inputs that reach a change, or that tell its two sides apart.

It goes back through a run from the value that it wants otherwise. Whatever is too far back, too
wide or without a formula keeps the value that it had. So an answer is only a guess, and the next
trial judges it.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from time import process_time
from typing import Any, NamedTuple

import z3

from genxpy.checker.prover.solving.z3_bits import Z3Bits
from genxpy.checker.trials.changes import Rivals
from genxpy.checker.trials.comparing import wrong_lanes
from genxpy.checker.trials.exposure import Exposure, mask_of
from genxpy.checker.trials.inputs import builtin_of
from genxpy.checker.trials.runs import Run
from genxpy.checker.trials.swallowing import silencer
from genxpy.interpreter import ArrayBits
from genxpy.ir import (
    Argument,
    Block,
    Constant,
    FloatType,
    Instruction,
    IntType,
    Phi,
    Switch,
    Value,
)
from genxpy.runtime.values import as_bytes
from genxpy.semantics.lanes import Lanes
from genxpy.semantics.literals import datum_of
from genxpy.semantics.table import meaning

_DEEPEST = 48
_WIDEST = 256  # lanes of one value
_MOST_LANES = 1500  # in all the formulas of one question
_MOST_TRIES = 3  # at one goal, each on another path
_LARGEST_ID, _LARGEST_SIZE = 255, 2048
_MOST_SHRUNK = 8
_QUESTION_SECONDS = 0.5


class _Node(NamedTuple):
    """One execution of an instruction, or an argument."""

    unit: Any
    value: Any
    links: dict[Value, int]
    source: Hashable
    depends: bool
    """Whether an input may bear on it."""


class _Unknown(NamedTuple):
    bits: Z3Bits
    old: Any
    is_integer: bool
    is_id: bool


class _Path:
    """A run, with each operand linked to the execution that gave it."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self.nodes = [
            _Node(a, value, {}, a.index, _is_number(a))
            for a, value in zip(run.function.arguments, run.arguments, strict=True)
        ]
        self.instances: dict[Instruction, list[int]] = {}
        self.taken: dict[int, Block] = {}
        """Where each branch went."""
        self._latest: dict[Value, int] = {node.unit: at for at, node in enumerate(self.nodes)}
        stored: dict[tuple[int, object], dict[Value, int]] = {}
        arriving: dict[Phi, dict[Value, int]] = {}
        block = None
        for unit, value, source in run.trace:
            if isinstance(unit, Block):
                if block:
                    self.taken[self._add(block.terminator, None)] = unit
                    arriving = {phi: self._links([phi.value_from(block)]) for phi in unit.phis}
                block = unit
            elif isinstance(unit, Phi):
                self._add(unit, value, arriving[unit])
            elif unit.opcode == "store":
                stored[self._address(unit, 1), unit.operands[0].type] = self._links(
                    unit.operands[:1]
                )
                self._add(unit, None)
            elif unit.opcode == "load" and (key := (self._address(unit, 0), unit.type)) in stored:
                self._add(unit, value, stored[key])
            elif source and isinstance(value, Lanes) and _is_number(unit):
                self._add(unit, value, {}, source)
            else:
                self._add(unit, value, None if unit.opcode != "load" else {})
        if block and not run.stop:
            self._add(block.terminator, None)

    def _address(self, op: Instruction, index: int) -> Any:
        at = self._latest.get(op.operands[index])
        return op.operands[index] if at is None else int(self.nodes[at].value.value.array[0])

    def _links(self, values: Any) -> dict[Value, int]:
        return {value: self._latest[value] for value in values if value in self._latest}

    def _add(self, op: Instruction, value: Any, links: Any = None, source: Hashable = None) -> int:
        links = self._links(op.operands) if links is None else links
        depends = source is not None or any(self.nodes[at].depends for at in links.values())
        at = self._latest[op] = len(self.nodes)
        self.nodes.append(_Node(op, value, links, source, depends))
        self.instances.setdefault(op, []).append(at)
        return at


def _is_number(value: Value) -> bool:
    return isinstance(value.type.scalar, (IntType, FloatType)) and value.type.lanes <= _WIDEST


def _symbolic(datum: Any) -> Any:
    if isinstance(datum, tuple):
        return tuple(map(_symbolic, datum))
    parts = (datum.value, datum.undef, datum.poison)
    return Lanes(*[part and Z3Bits.of(part.width, part.known()) for part in parts])


class _Question:
    def __init__(self, is_general: bool = False) -> None:
        """A general question is about every run: what would keep its value may be anything."""
        self.unknowns: dict[Hashable, _Unknown] = {}
        self.safe: list[Any] = []
        """What keeps the formulas from dividing by zero."""
        self._terms: dict[tuple[_Path, int], Any] = {}
        self._room, self._is_general = _MOST_LANES, is_general

    def operand(self, path: _Path, node: _Node, value: Value, depth: int = 0) -> Any:
        if value in node.links:
            return self.term(path, node.links[value], depth)
        is_plain = isinstance(value, Constant) and value.type.lanes <= _WIDEST
        layout = node.unit.module.layout

        def address(variable: Any) -> Any:
            found = None if self._is_general else path.run.variables.get(variable)
            return found and Lanes(Z3Bits.of(layout.bits(variable.type), [found]))

        return datum_of(value, Z3Bits, layout, address) if is_plain else None  # type: ignore[arg-type]

    def term(self, path: _Path, at: int, depth: int = 0) -> Any:
        node = path.nodes[at]
        if node.value is None or node.unit.type.lanes > _WIDEST:
            return None
        if (path, at) not in self._terms:
            is_near = depth < _DEEPEST and self._room > 0
            self._room -= node.unit.type.lanes
            found = (
                is_near and (node.depends or self._is_general) and self._formula(path, node, depth)
            )
            if not found and self._is_general and isinstance(node.value, Lanes):
                found = self._unknown(path, node._replace(source=at))
            self._terms[path, at] = found or (None if self._is_general else _symbolic(node.value))
        return self._terms[path, at]

    def _formula(self, path: _Path, node: _Node, depth: int) -> Any:
        op = node.unit
        if self._is_general and (
            isinstance(op, Argument) or op.opcode in ("phi", "load", "freeze")
        ):
            return None
        if node.source is not None:
            return None if self._is_general else self._unknown(path, node)
        if op.opcode in ("phi", "load"):
            return self.term(path, *node.links.values(), depth + 1)  # type: ignore[call-arg]
        if (found := meaning(op)) is None:
            return None
        operands = [self.operand(path, node, value, depth + 1) for value in found.operands]
        if any(operand is None for operand in operands):
            return None
        if found.hazard:
            self.safe.append(found.hazard(*operands).any().lanes[0] == 0)  # type: ignore[attr-defined]
        return found.apply(*operands)

    def _unknown(self, path: _Path, node: _Node) -> Any:
        key: Any = node.source
        old, run = node.value.value, path.run
        is_memory = isinstance(key, tuple) and len(key) == 3
        if not (self._is_general or node.value.is_defined):
            return None
        if is_memory and 8 * (key[2] - key[1]) != old.width * old.count:
            return None
        if key not in self.unknowns:
            name = f"u{len(self.unknowns)}"
            bits = Z3Bits(
                old.width, [z3.BitVec(f"{name}.{i}", old.width) for i in range(old.count)]
            )
            is_id = run.holds_ids(*key[:2]) if is_memory else key in run.ids
            is_id |= isinstance(node.unit, Argument) and bool(builtin_of(node.unit))
            is_integer = isinstance(node.unit.type.scalar, IntType)
            self.unknowns[key] = _Unknown(bits, old, is_integer, is_id)
        bits = self.unknowns[key].bits
        return Lanes(bits if bits.width == old.width else bits.regroup(old.width))

    def goes(self, path: _Path, at: int, target: Block) -> Any:
        """The condition under which a branch goes to `target`."""
        node = path.nodes[at]
        op, tested = node.unit, self.operand(path, node, node.unit.operands[0])
        if tested is None:
            return z3.BoolVal(True)
        lane = tested.value.lanes[0]
        if not isinstance(op, Switch):
            return lane == int(target is op.operands[1])
        ways = [lane == value.unsigned for value, block in op.cases if block is target]
        rest = z3.And([lane != value.unsigned for value, _ in op.cases])
        return z3.Or([*ways, *[rest] * (op.default is target)])

    def way_to(self, path: _Path, end: int) -> tuple[list[Any], list[Any]]:
        """What the first execution of each earlier branch demands, and what its last adds."""
        firsts, lasts = [], []
        for op, instances in path.instances.items():
            earlier = [at for at in instances if at < end and path.nodes[at].depends]
            if earlier and len(op.operands) > 1 and earlier[0] in path.taken:
                firsts.append(self.goes(path, earlier[0], path.taken[earlier[0]]))
                lasts += [self.goes(path, at, path.taken[at]) for at in earlier[1:][-1:]]
            elif earlier and op.operation and op.operation.name == "llvm.assume":
                holds = self.operand(path, path.nodes[earlier[0]], op.operands[0])
                firsts.append(holds.value.lanes[0] == 1)
        return firsts, lasts

    def bounds(self, *, of_all: bool) -> list[Any]:
        """Ids are always small. Other integers are best so, since they may count a loop's trips."""
        return [
            z3.ULE(lane, _LARGEST_ID if is_id else _LARGEST_SIZE)
            for bits, _, is_integer, is_id in self.unknowns.values()
            if bits.width > 12 and (is_id or (of_all and is_integer))
            for lane in bits.lanes
        ]

    def chosen(self, model: Any) -> dict[Hashable, Any]:
        found: dict[Hashable, Any] = {}
        for key, (bits, old, *_) in self.unknowns.items():
            pairs = zip([model[lane] for lane in bits.lanes], old.known(), strict=True)
            numbers = [was if now is None else now.as_long() for now, was in pairs]
            lanes = Lanes(ArrayBits.of(bits.width, numbers))
            if isinstance(key, tuple) and len(key) == 3:
                found[key[:2]] = as_bytes(lanes).value.array.tobytes()
            else:
                found[key] = lanes
        return found


class Steering:
    def __init__(self, exposures: list[Exposure], rivals: list[Rivals]) -> None:
        self._exposures, self._rivals = exposures, rivals
        self.seconds = 0.0
        """The CPU time that is left."""
        self.has_floats = False
        """Whether the last guess sets any."""
        self._tried: dict[Hashable, set[Hashable]] = {}
        self._way: Hashable = None

    def _is_new(self, goal: Hashable) -> bool:
        ways = self._tried.setdefault(goal, set())
        if self._way in ways or len(ways) >= _MOST_TRIES or process_time() >= self._end:
            return False
        ways.add(self._way)
        return True

    def guess(self, runs: tuple[Run, Run]) -> dict[Hashable, Any] | None:
        """New values for `Inputs.chosen`."""
        self._end, self._way = process_time() + self.seconds, frozenset(runs[0].blocks)
        paths: dict[int, _Path] = {}

        def path(side: int) -> _Path:
            return paths.get(side) or paths.setdefault(side, _Path(runs[side]))

        def answers() -> Iterator[Any]:
            for side, exposure in enumerate(self._exposures):
                for op, target in _untaken(exposure, runs[side]):
                    if self._is_new((op, target)):
                        yield self._turn(path(side), op, target)
            for side, exposure in enumerate(self._exposures):
                for mask, lanes, bit in _unchosen(exposure, runs[side]):
                    if self._is_new((mask, lanes, bit)):
                        yield self._flip(path(side), exposure, mask, lanes, bit)
            for side, exposure in enumerate(self._exposures):
                for op, other, number in _swallowed(exposure, runs[side]):
                    if self._is_new((op, other, number)):
                        yield self._avoid(path(side), op, other, number)
            for pair in reversed(self._rivals):
                ran = pair.before.block in runs[0].blocks and pair.after.block in runs[1].blocks
                if ran and self._is_new(pair):
                    yield self._part(path(0), path(1), pair)

        found = next(filter(None, answers()), None)
        self.seconds = self._end - process_time()
        return found

    def _turn(self, path: _Path, op: Instruction, target: Block) -> Any:
        for at in _ends(path.instances.get(op, [])):
            question = _Question()
            goal = question.goes(path, at, target)
            if path.nodes[at].depends and (found := self._ask(question, goal, path, at)):
                return found
        return None

    def _part(self, old: _Path, new: _Path, pair: Rivals) -> Any:
        both = zip(
            old.instances.get(pair.before, []), new.instances.get(pair.after, []), strict=False
        )
        for ats in _ends(list(both)):
            question, terms, values = _Question(), [], []
            for path, at in zip((old, new), ats, strict=True):
                node = path.nodes[at]
                if pair.operand is None:
                    values.append(node.unit)
                    terms.append(question.term(path, at))
                elif pair.operand < len(node.unit.operands):
                    values.append(node.unit.operands[pair.operand])
                    terms.append(question.operand(path, node, values[-1]))
            shapes = [(x.value.width, x.value.count) for x in terms if isinstance(x, Lanes)]
            if len(shapes) == 2 and shapes[0] == shapes[1]:
                goal = wrong_lanes(terms[0], terms[1], values[0].type.scalar).any().lanes[0] == 1
                if _holds_already(question, goal):
                    continue
                if found := self._ask(question, goal, old, ats[0]):
                    return found
        return None

    def _flip(self, path: _Path, exposure: Exposure, mask: Value, lanes: int, bit: int) -> Any:
        at = path.instances[mask][0] if isinstance(mask, Instruction) else mask.index  # type: ignore[attr-defined]
        for is_general in (True, False):
            question = _Question(is_general)
            if (term := question.term(path, at)) is None:
                return None
            wanted = [lane == bit for i, lane in enumerate(term.value.lanes) if lanes >> i & 1]
            if not is_general:
                every = len(wanted) > 1 and self._ask(question, z3.And(wanted), path, at)
                return every or self._ask(question, z3.Or(wanted), path, at)
            if self._solve([z3.Or(wanted)])[0] == z3.unsat:
                exposure.rule_out(mask, lanes, bit)
                return None
        return None

    def _avoid(self, path: _Path, op: Instruction, operand: Value, number: int) -> Any:
        for at in path.instances.get(op, [])[:1]:
            question = _Question()
            if term := question.operand(path, path.nodes[at], operand):
                goal = z3.Or([lane != number for lane in term.value.lanes])
                return self._ask(question, goal, path, at)
        return None

    def _ask(self, question: _Question, goal: Any, path: _Path, end: int) -> Any:
        if z3.is_false(z3.simplify(goal)):
            return None
        firsts, lasts = question.way_to(path, end)
        small, free = question.bounds(of_all=True), question.bounds(of_all=False)
        attempts = [firsts + lasts + small, firsts + small] if lasts else [firsts + small]
        attempts += [firsts + free] * (len(small) > len(free)) + [free] * bool(firsts)
        for demands in attempts:
            answer, solver = self._solve([goal, *question.safe, *demands])
            if answer == z3.sat:
                self.has_floats = not all(each.is_integer for each in question.unknowns.values())
                return question.chosen(self._shrunk(solver, question))
            if answer == z3.unknown:
                break
        return None

    def _shrunk(self, solver: Any, question: _Question) -> Any:
        """A model in which each count is as small as it can be made, to keep loops short."""
        model = solver.model()
        counts = [u.bits for u in question.unknowns.values() if u.is_integer and u.bits.width > 12]
        for lane in [lane for bits in counts for lane in bits.lanes][:_MOST_SHRUNK]:
            for limit in (8, 256):
                now = model[lane]
                if now is None or process_time() >= self._end:
                    break
                if now.as_long() > limit:
                    if solver.check(z3.ULE(lane, limit)) != z3.sat:
                        continue
                    model = solver.model()
                solver.add(z3.ULE(lane, limit))
                break
        return model

    def _solve(self, demands: list[Any]) -> tuple[Any, Any]:
        solver = z3.Solver()
        seconds = min(self._end - process_time(), _QUESTION_SECONDS)
        solver.set("timeout", max(int(2000 * seconds), 1))
        solver.add(demands)
        return solver.check(), solver


def _ends(instances: list[Any]) -> list[Any]:
    return instances[:1] + instances[1:][-1:]


def _holds_already(question: _Question, goal: Any) -> bool:
    values = [
        (lane, z3.BitVecVal(number, bits.width))
        for bits, old, *_ in question.unknowns.values()
        for lane, number in zip(bits.lanes, old.known(), strict=True)
    ]
    return bool(z3.is_true(z3.simplify(z3.substitute(goal, *values))))


def _untaken(exposure: Exposure, run: Run) -> Iterator[tuple[Instruction, Block]]:
    """The ways out of the run's blocks that no trial has taken, and that may close a gap."""
    gaps = exposure.gaps()
    stuck = {gap.op for gap in gaps}
    unreached = [gap.op.block for gap in gaps if gap.is_unreached]
    wanted = unreached or [op.block for op in exposure.downstream] * bool(gaps)
    before = dict.fromkeys(block for block in wanted if unreached or block not in exposure.visited)
    for block in (pending := list(before)):
        new = [b for b in block.predecessors if b not in before and block not in exposure.visited]
        pending += new
        before.update(dict.fromkeys(new))
    for block in run.blocks:
        for target in dict.fromkeys(block.terminator.targets):
            is_open = target in before or (block in before and block not in exposure.visited)
            is_open |= block.terminator in stuck
            if (
                is_open
                and (block, target) not in exposure.edges
                and len(block.terminator.operands) > 1
            ):
                yield block.terminator, target


def _unchosen(exposure: Exposure, run: Run) -> Iterator[tuple[Value, int, int]]:
    """Each mask with lanes that have never been on, or off, while a change is still hidden."""
    ran = {step.unit for step in run.trace}
    near = {mask_of(op) for op in exposure.downstream}
    for mask in sorted(exposure.flags if exposure.gaps() else (), key=lambda m: m not in near):
        on, off = exposure.flags[mask]
        may = exposure.possible_flags(mask)
        for lanes, bit in ((may[0] & ~on, 1), (may[1] & ~off, 0)):
            if lanes and (mask in ran or isinstance(mask, Argument)):
                yield mask, lanes, bit


def _swallowed(exposure: Exposure, run: Run) -> Iterator[tuple[Instruction, Value, int]]:
    """Each instruction with an operand that has always been a number which hides a change."""
    for (op, operand), is_heard in exposure.is_heard.items() if exposure.gaps() else ():
        is_lost = not is_heard and operand in exposure.downstream and op.block in run.blocks
        if is_lost and (found := silencer(op, operand)):
            yield op, *found
