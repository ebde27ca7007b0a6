"""Carries divergence across calls: down through arguments, and back up through results.

A parameter differs if any caller's argument does. A result is judged for each call by itself, from
a summary of the callee, so that one call with an id doesn't condemn another with a constant.
"""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable, Iterator
from functools import reduce
from operator import or_
from typing import NamedTuple

from genxpy.analysis.cfg.groups import call_sites, function_groups, is_address_taken
from genxpy.analysis.divergence.private_memory import PrivateMemory
from genxpy.analysis.divergence.result import Uniformity
from genxpy.analysis.divergence.sources import (
    UNIFORM,
    Source,
    argument_source,
    defined_callee,
    instruction_source,
)
from genxpy.analysis.divergence.spread import Body, Cause, Seed, Spread
from genxpy.analysis.lanes.masks import ALL
from genxpy.ir import (
    VOID,
    Alloca,
    Argument,
    CallSite,
    Function,
    Module,
    RegionCall,
    Use,
    Value,
    analysis,
)
from genxpy.ir.containers.collector import paused

_UNKNOWN_CALLERS = "is an argument of a function whose callers are not all known"


def uniformity(function: Function, *, grid: bool = False) -> Uniformity:
    """What is the same in every thread of a work-group or, with `grid`, of the whole launch."""
    with paused():
        return _program(function.module, grid).result(function)


def needed_first(
    start: Function, needs: Callable[[Function], Iterable[Function]], done: Container[Function]
) -> Iterator[Function]:
    """`start` and what it needs, each after its own needs, but for those that close a circle."""
    seen, stack = {start}, [] if start in done else [(start, iter(needs(start)))]
    while stack:
        needed = next((f for f in stack[-1][1] if f not in seen and f not in done), None)
        if needed is None:
            yield stack.pop()[0]
        else:
            seen.add(needed)
            stack.append((needed, iter(needs(needed))))


class _Sources(NamedTuple):
    known: list[Seed]
    doubtful: list[Seed]

    def add(self, is_known: bool, seed: Seed) -> None:
        (self.known if is_known else self.doubtful).append(seed)


class _Summary(NamedTuple):
    """How a function's result differs."""

    own: list[tuple[bool, Seed]]
    """When its arguments are uniform."""
    following: list[int]
    """The lanes that differ when each argument does."""

    def follows(self, index: int) -> int:
        return self.following[index] if index < len(self.following) else ALL


class _Program:
    def __init__(self, module: Module, grid: bool) -> None:
        self.grid = grid
        self.hooks = module.host.implementations("genxpy_divergence")
        self.kernels = {kernel.function: kernel for kernel in module.kernels}
        self.subroutines = {f for group in function_groups(module) for f in group.functions[1:]}
        self.callees: dict[Function, dict[Function, None]] = {}
        """Those that return a value."""
        for function in module.definitions:
            for op in call_sites(function) if function.return_type is not VOID else ():
                self.callees.setdefault(op.function, {})[function] = None
        self.bodies: dict[Function, tuple[Body, _Sources]] = {}
        self.summaries: dict[Function, _Summary] = {}
        self.results: dict[Function, Uniformity] = {}

    def result(self, wanted: Function) -> Uniformity:
        for function in needed_first(wanted, _callers, self.results):
            for callee in self.callees.get(function, ()):
                self._summarize(callee)
            body, own = self._body(function)
            sources = _Sources(list(own.known), list(own.doubtful))
            sites = call_sites(function)
            for argument in function.arguments:
                for found in self._argument(argument, sites):
                    sources.add(*found)
            self.results[function] = Uniformity(Spread(body, *sources))
        return self.results[wanted]

    def _argument(self, argument: Argument, sites: list[CallSite]) -> Iterator[tuple[bool, Seed]]:
        function = argument.function
        is_open = not self._knows_callers(function, bool(sites))
        for op in sites:
            if op.function in self.results and argument.index < len(op.arguments):
                yield from self.results[op.function]._passed(Use(op, argument.index), argument)
            else:
                is_open = True
        if is_open:
            yield False, Seed(ALL, Cause(argument, _UNKNOWN_CALLERS))

    def _knows_callers(self, function: Function, is_called: bool) -> bool:
        if function in self.kernels or function in self.subroutines:
            return True
        return is_called and function.is_internal and not is_address_taken(function)

    def _summarize(self, wanted: Function) -> None:
        for function in needed_first(wanted, lambda f: self.callees.get(f, ()), self.summaries):
            body, sources = self._body(function)
            spread = Spread(body, *sources)
            own = [
                (is_known, Seed(lanes[op], spread.causes[op]))
                for is_known, lanes in ((True, spread.known), (False, spread.lanes))
                for op in body.returns
                if op in lanes
            ]
            following = []
            for argument in function.arguments:
                lanes = Spread(body, [Seed(ALL, Cause(argument, ""))], []).lanes
                following.append(reduce(or_, [lanes.get(op, 0) for op in body.returns], 0))
            self.summaries[function] = _Summary(own, following)

    def _body(self, function: Function) -> tuple[Body, _Sources]:
        """Its callees must have their summaries by now, unless they are recursive."""
        if function in self.bodies:
            return self.bodies[function]
        body, sources = self.bodies[function] = Body(function), _Sources([], [])
        memory, kernel = PrivateMemory(function), self.kernels.get(function)

        def note(value: Value, source: Source | None) -> None:
            if source is UNIFORM:
                body.fixed.add(value)
            elif source:
                sources.add(source.is_known, Seed(source.lanes, Cause(value, source.text)))

        for argument in function.arguments:
            kind = kernel.arguments[argument.index].kind if kernel else None
            note(argument, self._hooked(argument) or argument_source(argument, kind))
        for op in body.ops:
            if self.hooks and (hooked := self._hooked(op)):
                note(op, hooked)
            elif not isinstance(op, RegionCall):
                note(op, instruction_source(op, memory, self.grid))
                if isinstance(op, Alloca):
                    for store, load in memory.forwarded(op):
                        body.readers.setdefault(store, []).append(load)
                elif isinstance(op, CallSite) and op.type is not VOID:
                    self._call(op, body, sources)
        return body, sources

    def _call(self, op: CallSite, body: Body, sources: _Sources) -> None:
        if (callee := defined_callee(op)) is None:
            return
        if (summary := self.summaries.get(callee)) is None or op.type is not callee.return_type:
            sources.add(False, Seed(ALL, Cause(op, "comes from a call that is not followed")))
            return
        body.passing[op] = summary.follows
        name = callee.label.replace("{", "(")
        for is_known, (lanes, cause) in summary.own:
            sources.add(is_known, Seed(lanes, Cause(op, f"comes from {{}} of {name}", cause)))

    def _hooked(self, value: Value) -> Source | None:
        for hook in self.hooks:
            if (answer := hook(value)) is not None:
                text = answer if isinstance(answer, str) else "is divergent, says a plugin"
                return Source(text) if answer else UNIFORM
        return None


def _callers(function: Function) -> list[Function]:
    return [op.function for op in call_sites(function)] if function.arguments else []


@analysis("module")
def _program(module: Module, grid: bool) -> _Program:
    return _Program(module, grid)
