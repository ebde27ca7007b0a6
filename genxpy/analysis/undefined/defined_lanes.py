"""Defined lanes: follows each `undef` through regions, bitcasts, selects, phis and calls."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from heapq import heappop, heappush
from typing import NamedTuple, TypeAlias

from genxpy.analysis.cfg.conditions import Condition, depends_on, implied_by, needed_for
from genxpy.analysis.cfg.cycles import cycles
from genxpy.analysis.integers.ranges import program_order
from genxpy.analysis.lanes.byte_masks import extent
from genxpy.analysis.lanes.masks import lanes_of
from genxpy.analysis.undefined.feasible_paths import (
    DOUBTFUL,
    EVERY_PATH,
    Path,
    conditions_on,
    in_words,
    narrowed,
    sources,
)
from genxpy.analysis.undefined.transfer import flow_of, read_in_some_iteration, undefined_in
from genxpy.analysis.undefined.undefined_bytes import (
    DEFINED,
    UndefinedBytes,
    kept_by_loop,
    passed,
    returned,
    undefined_bytes,
)
from genxpy.ir import (
    Argument,
    Block,
    Call,
    ConstantAggregate,
    Function,
    Instruction,
    Module,
    Phi,
    Poison,
    RdRegion,
    Return,
    Select,
    Undef,
    Value,
    WrRegion,
    analysis,
)

# Past each of these bounds, lanes count as defined. They keep the time linear.
_MOST_ROUNDS = 8
_MOST_CONTEXTS = 8
_DEEPEST_CONTEXT = 8
_MAY_HOLD_UNDEF = frozenset({Undef, Poison, ConstantAggregate})


_Context: TypeAlias = tuple[UndefinedBytes, ...]


class Undefined(NamedTuple):
    """The lanes of a value that hold an undefined byte. A lane is in one tuple at most."""

    always: tuple[int, ...] = ()
    """Nothing writes them, on any path."""
    on_a_path: tuple[int, ...] = ()
    """Some loop-free path never writes them."""
    possibly: tuple[int, ...] = ()
    """A path never writes them, but other branches may rule it out, or it goes through a loop."""
    origin: Instruction | None = None
    """An instruction at which they start from `undef`."""
    path: str = ""
    """In words, when the lanes of `on_a_path` are undefined."""


class DefinedLanes:
    """The undefined lanes of a function's values. What may have been written is defined."""

    def __init__(self, program: _Program, function: Function, context: _Context = ()) -> None:
        self.function = function
        self.calls: dict[Call, DefinedLanes] = {}
        """For each call that passes undefined lanes, the callee as that call runs it."""
        self._program, self._layout = program, function.module.layout
        self._order = program_order(function)
        self._found: dict[Value, UndefinedBytes] = dict(
            zip(function.arguments, context, strict=False)
        )
        self._has_context = bool(context)
        self._result = DEFINED
        self._frontier = 0
        self._pending: list[tuple[int, int, int]] = []

    def undefined(
        self, value: Value, at: Instruction | None = None, among: int = -1
    ) -> Undefined | None:
        """`None` if all is defined. `at` keeps to the paths that reach that instruction, and
        `among` to the bytes of a bit mask.
        """
        blank = self._of(value, at)
        if blank is DEFINED or not blank.anywhere & among:
            return None
        tests = [test for _, test in needed_for(at.block)] if at else []
        paths = [(self._within(path, at, tests), mask & among) for path, mask in blank.paths]
        always = blank.always & among
        if self._has_context and self._tests_arguments(tests):
            always, paths = 0, [(DOUBTFUL, blank.anywhere & among)]
        sure = [(path, mask) for path, mask in paths if path and not path.is_doubtful and mask]
        size = extent(value.type.scalar, self._layout)
        groups: list[tuple[int, ...]] = []
        seen: set[int] = set()
        for some in ([(EVERY_PATH, always)], sure, [pair for pair in paths if pair[0]]):
            lanes = {lane for _, mask in some for lane in lanes_of(mask, size)}
            groups.append(tuple(sorted(lanes - seen)))
            seen |= lanes
        words = in_words(sure[0][0], tests) if sure else ""
        return Undefined(groups[0], groups[1], groups[2], blank.origin, words) if seen else None

    def _within(self, path: Path, at: Instruction | None, tests: list[Condition]) -> Path | None:
        if at and path.first_of and at.block not in path.first_of:
            return None
        return narrowed(path, tests, self.function)

    def _tests_arguments(self, conditions: Iterable[Condition]) -> bool:
        return any(type(v) is Argument for v in sources(self.function, conditions))

    def _of(self, value: Value, user: Instruction | None) -> UndefinedBytes:
        if type(value) in _MAY_HOLD_UNDEF:
            mask = self._program.constant(value)
            return UndefinedBytes(mask, (), user) if mask else DEFINED
        return self._found.get(value, DEFINED)

    def _solve(self) -> None:
        order, found, pending = self._order, self._found, self._pending
        ops = list(order)
        starts = [*self._program.seeds(self.function), *[u for v in found for u in v.users]]
        pending += sorted([(order[op], 0, order[op]) for op in starts if op in order])
        rounds: dict[Value, int] = {}
        done = None
        while pending:
            if (entry := heappop(pending)) == done:
                continue
            done, op = entry, ops[entry[2]]
            assert isinstance(op, Instruction)
            self._frontier = max(self._frontier, entry[0] + entry[1])
            blank = self._computed(op) if rounds.get(op, 0) < _MOST_ROUNDS else DEFINED
            if blank[:2] != found.get(op, DEFINED)[:2]:
                found[op], done = blank, None if type(op) is Phi else done
                if type(op) is Phi:
                    rounds[op] = rounds.get(op, 0) + 1
                for user in op.users:
                    if (place := order.get(user)) is not None:
                        heappush(pending, (place, 0, place))
        lasts = [block.last for block in cycles(self.function).order]
        exits = [op for op in lasts if type(op) is Return and op.operands]
        if any(self._of(op.operands[0], op) is not DEFINED for op in exits):
            self._result = self._merged(
                [
                    (self._of(op.operands[0], op), [t for _, t in needed_for(op.block)])
                    for op in exits
                ]
            )

    def _computed(self, op: Instruction) -> UndefinedBytes:
        if type(op) is Phi:
            return self._phi(op)
        flow = flow_of(op)
        if flow is None:
            return self._call(op) if type(op) is Call else DEFINED
        rule, layout = flow[0], self._layout
        operands = [self._of(value, op) for value in flow[1]]
        origin = next((blank.origin for blank in operands if blank is not DEFINED), None)
        if origin is None:
            return DEFINED
        if type(op) is Select and op.condition.type.lanes == 1:
            arms = [
                (operands[2 - truth], implied_by(op.condition, truth)) for truth in (True, False)
            ]
            return self._merged(arms)
        always = rule(op, [blank.always for blank in operands], layout)
        paths = []
        for path in {path: None for blank in operands for path, _ in blank.paths}:
            if path.first_of is None or op.block in path.first_of:
                masks = [blank.always | dict(blank.paths).get(path, 0) for blank in operands]
                paths.append((path, rule(op, masks, layout)))
        if type(op) is RdRegion and (mask := read_in_some_iteration(op, operands[0].always)):
            paths.append((Path((depends_on(op.offset_operand),)), mask))
        if not paths:
            return UndefinedBytes(always, (), origin) if always else DEFINED
        return undefined_bytes(always, paths, origin)

    def _merged(
        self, arms: Sequence[tuple[UndefinedBytes, list[Condition] | None]]
    ) -> UndefinedBytes:
        """One of several values, each with the conditions under which it is the one."""
        always, paths = -1, []
        for blank, _ in arms:
            always &= blank.always
        shared = {path: mask for blank, _ in arms for path, mask in blank.paths}
        for blank, _ in arms if shared else ():
            own = dict(blank.paths)
            shared = {
                p: both for p, m in shared.items() if (both := m & (blank.always | own.get(p, 0)))
            }
        for blank, conditions in arms:
            for path, mask in ((EVERY_PATH, blank.always), *blank.paths):
                if rest := mask & ~always & ~shared.get(path, 0):
                    paths.append((self._taken(path, conditions), rest))
        origin = next((blank.origin for blank, _ in arms if blank is not DEFINED), None)
        return undefined_bytes(always if arms else 0, [*shared.items(), *paths], origin)

    def _taken(self, path: Path, conditions: list[Condition] | None) -> Path | None:
        if conditions is None:
            return None if path.first_of else DOUBTFUL
        found = narrowed(path, conditions, self.function)
        return (
            DOUBTFUL if found and self._has_context and self._tests_arguments(conditions) else found
        )

    def _phi(self, op: Phi) -> UndefinedBytes:
        order, place = self._order, self._order[op]
        arms: list[tuple[UndefinedBytes, Block]] = []
        around: list[UndefinedBytes] = []
        for value, block in op.incoming:
            if block.last is None or block.last not in order:
                continue
            if order[block.last] < place:
                arms.append((self._of(value, op), block))
            elif order.get(value, -1) < self._frontier:
                around.append(self._of(value, op))
            else:  # not computed yet: suppose that the loop writes nothing, and come back
                heappush(self._pending, (order[value], 1, place))
        if len(arms) == 1:
            entering = arms[0][0]
        else:
            entering = self._merged(
                [(h, None if h is DEFINED else conditions_on(block, op.block)) for h, block in arms]
            )
        loop = cycles(self.function).innermost(op.block)
        return kept_by_loop(entering, around, loop) if around else entering

    def _call(self, op: Call) -> UndefinedBytes:
        callee = op.callee
        if not _is_followed(op) or not isinstance(callee, Function):
            return DEFINED
        given = [self._of(argument, op) for argument in op.arguments]
        context = tuple([undefined_bytes(h.always, passed(h.paths), h.origin) for h in given])
        inside = self._program.run(callee, context if any(h.anywhere for h in context) else ())
        self.calls.pop(op, None)
        if inside is None:
            return DEFINED
        if inside._has_context:
            self.calls[op] = inside
        result = inside._result
        paths = [(returned(path, op, callee), mask) for path, mask in result.paths]
        return undefined_bytes(result.always, paths, result.origin)


def _is_followed(op: Call) -> bool:
    callee = op.operands[-1]
    if type(callee) is not Function or callee.is_declaration:
        return False
    return callee.value_type is op.detail.type and not callee.value_type.variadic


class _Program:
    """Each function's result, once for defined arguments and once for each other set of them."""

    def __init__(self, module: Module) -> None:
        self._layout = module.layout
        self._runs: dict[Function, dict[_Context, DefinedLanes | None]] = {}
        self._seeds: dict[Function, list[Instruction]] = {}
        self._constants: dict[Value, int] = {}
        self._depth = 0

    def constant(self, value: Value) -> int:
        if value not in self._constants:
            self._constants[value] = undefined_in(value, self._layout)
        return self._constants[value]

    def seeds(self, function: Function) -> list[Instruction]:
        """The instructions at which undefined lanes may first appear."""
        if function not in self._seeds:
            found = self._seeds[function] = []
            for op in program_order(function):
                assert isinstance(op, Instruction)
                kind = type(op)
                operands = op.operands[:2] if kind is RdRegion or kind is WrRegion else op.operands
                if not _MAY_HOLD_UNDEF.isdisjoint(map(type, operands)) or (
                    type(op) is Call and _is_followed(op)
                ):
                    found.append(op)
        return self._seeds[function]

    def run(self, function: Function, context: _Context) -> DefinedLanes | None:
        """`None` within a recursion."""
        runs = self._runs.setdefault(function, {})
        if context not in runs:
            # Without a context, callees come first: one that has no result yet is in a recursion.
            is_spent = self._depth > _DEEPEST_CONTEXT or len(runs) > _MOST_CONTEXTS
            if is_spent if context else self._depth:
                return runs.get(())
            runs[context] = None
            found = DefinedLanes(self, function, context)
            self._depth += 1
            found._solve()
            self._depth -= 1
            runs[context] = found
        return runs[context]

    def callees_first(self, root: Function) -> DefinedLanes:
        pending, entered = [root], set()
        while pending:
            function = pending[-1]
            if function not in entered and () not in self._runs.get(function, ()):
                entered.add(function)
                calls = [op for op in self.seeds(function) if type(op) is Call and _is_followed(op)]
                pending += [
                    f for op in calls if isinstance(f := op.callee, Function) and f not in entered
                ]
            else:
                self.run(pending.pop(), ())
        return self.run(root, ()) or DefinedLanes(self, root)


@analysis("module")
def _program(module: Module) -> _Program:
    return _Program(module)


def defined_lanes(function: Function) -> DefinedLanes:
    """Which lanes of a function's values are defined, supposing that its arguments are."""
    return _program(function.module).callees_first(function)
