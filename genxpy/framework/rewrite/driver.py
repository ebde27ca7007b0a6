"""The worklist driver, which applies patterns until none matches."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Iterable
from typing import Protocol

from genxpy.diagnostics import GenxpyError, Location
from genxpy.framework.bisection import CURRENT, place_of
from genxpy.framework.rewrite.edges import Edges
from genxpy.framework.rewrite.patterns import Pattern, Rewriter, as_pattern, pattern
from genxpy.framework.rewrite.phis import Replacements
from genxpy.framework.rewrite.plugins import plugin_patterns
from genxpy.ir import (
    Block,
    Call,
    Cast,
    Effect,
    Function,
    Instruction,
    Module,
    ReadWritePredefReg,
    RegionCall,
    Value,
    effect,
    is_simd_control_flow,
    names_register,
)
from genxpy.ir.containers.collector import paused

__all__ = ["Pattern", "Rewriter", "apply_patterns", "is_removable", "pattern", "plugin_patterns"]

# A run of rewrites, each caused by the one before, may well be as long as the function. One that is
# this much longer still goes round in circles.
_SPARE_REWRITES = 10_000
_REMEMBERED = 100


class Reporter(Protocol):
    """Where statistics and warnings go. A `Pass` is one."""

    def count(self, key: str, n: int = 1) -> None: ...

    def warn(self, op: Instruction, message: str) -> None: ...


def is_removable(op: Instruction) -> bool:
    """Whether `op` may go once nothing uses its result."""
    if effect(op) is Effect.WRITES:
        return False
    if not op.module.has_registers_or_simd_flow:
        return True
    if isinstance(op, RegionCall):  # on a predefined register, the region is the access itself
        return not any(map(_is_predefined_register, op.operands[:2]))
    return not is_simd_control_flow(op)


def _is_predefined_register(value: Value) -> bool:
    if not names_register(value):
        return False
    while type(value) is Cast:
        value = value.source
    return isinstance(value, ReadWritePredefReg)


def apply_patterns(
    unit: Function | Module,
    patterns: Iterable[Pattern],
    reporter: Reporter | None = None,
    *,
    erase_dead: bool = False,
) -> Counter[str]:
    """Rewrite until no pattern matches, and return how often each fired.

    Patterns are tried in the order given, on reachable instructions that are not pinned. What a
    rewrite leaves unused or unreachable is erased; with `erase_dead`, so is what was before.
    `reporter`, usually the calling pass, gets the counts for `--stats` and the warnings.
    """
    chosen = tuple(map(as_pattern, patterns))
    fired: Counter[str] = Counter()
    for function in unit.definitions if isinstance(unit, Module) else [unit]:
        if not function.is_declaration:
            driver = _Driver(function, chosen, fired)
            with paused(), function.watch(driver):
                driver.run(erase_dead)
            for op, message in driver.rewrite._warnings:
                if reporter and not op.is_erased:
                    reporter.warn(op, message)
    for name, times in fired.items() if reporter else ():
        reporter.count(name, times)  # type: ignore[union-attr]
    return fired


class _Driver:
    """Rewrites one function, and hears of each change to it."""

    def __init__(self, function: Function, patterns: tuple[Pattern, ...], fired: Counter[str]):
        self._function, self._module = function, function.module
        self._patterns = patterns
        self._fired = fired
        self._edges = Edges(function)
        self._replacements = Replacements()
        self.rewrite = Rewriter(function.entry)
        # Operands come before their users, so that one visit settles most instructions. A block
        # goes on the stack only in its turn, while its instructions are in the processor's cache.
        self._unvisited = dict.fromkeys(reversed(self._edges.order))
        self._stack: list[Instruction] = []
        # Each instruction on the stack, and the length of the run of rewrites that put it there.
        self._depths: dict[Instruction, int] = {}
        self._most_depth = _SPARE_REWRITES
        self._recent: deque[str] = deque(maxlen=_REMEMBERED)
        self._offers: dict[object, tuple[Pattern, ...]] = {}
        self._changed: list[Instruction] = []
        self._released: list[Value] = []
        self._heard = False

    def changed(self, op: Instruction) -> None:
        self._heard = True
        self._changed.append(op)

    def released(self, values: Iterable[Value]) -> None:
        self._heard = True
        self._released += values

    def run(self, erase_dead: bool) -> None:
        if erase_dead:
            self._edges.finish(erase=True)
            self._settle(0)
        depth = 0
        while self._unvisited:
            ops = self._unvisited.popitem()[0].instructions[::-1]
            self._most_depth += 2 * len(ops)
            self._stack += ops
            self._depths.update(dict.fromkeys(ops, 0))
            if erase_dead:
                self._released += [op for op in ops if not op.use_count]
                self._settle(0)
            depth = self._drain()
        while True:
            self._replacements.finish()
            self._edges.finish()
            self._settle(depth)
            if not self._stack:
                return
            depth = self._drain()

    def _drain(self) -> int:
        stack, depths, offers, dead = self._stack, self._depths, self._offers, self._edges.dead
        rewrite, module, depth = self.rewrite, self._module, 0
        tied, bisection = module.has_registers_or_simd_flow, CURRENT.get()
        while stack:
            op = stack.pop()
            depth = depths.pop(op)
            if op.is_erased:
                continue
            key: object = op.opcode  # which settles the class, but for a call
            if key == "call":
                key = (type(op), op.operands[-1])
            patterns = offers.get(key)
            if patterns is None:
                patterns = offers[key] = self._look_up(op, tied)
            if not patterns:
                continue
            if (dead and op.block in dead) or (tied and op.is_pinned):
                continue
            if bisection and bisection.is_spent:
                continue
            rewrite._offered, place = op, bisection and place_of(op)
            for item in patterns:
                try:
                    result = item.match(op, rewrite)
                    if result is None and not self._heard:
                        continue
                    if not self._commit(op, result):
                        continue
                except Exception as error:
                    error.add_note(f"in pattern '{item.name}', on line {op.line}")
                    raise
                if bisection:
                    bisection.step("rewrite", f"pattern '{item.name}' on {place}")
                self._count(item, op, depth)
                self._settle(depth + 1)
                tied = module.has_registers_or_simd_flow
                break
        return depth

    def _look_up(self, op: Instruction, tied: bool) -> tuple[Pattern, ...]:
        if not tied and op.is_pinned:  # then only the callee pins, so this holds for all its calls
            return ()
        callee = op.callee_name if isinstance(op, Call) else ""
        kind, opcode = type(op), op.opcode
        return tuple([item for item in self._patterns if item.takes(kind, opcode, callee)])

    def _commit(self, op: Instruction, result: Value | None) -> bool:
        """Replace `op` with `result`, or take back what was built. True if anything changed."""
        built = self.rewrite._built
        if result is not None and not isinstance(result, Value):
            raise TypeError(f"a pattern returns a genxpy value or None, not {result!r}")
        replace = result is not op and not op.is_erased
        if result is not None and replace and self._is_allowed(op, result):
            self._replacements.replace(op, result)
        else:
            fresh = dict.fromkeys(built)
            only_built = not self._released and all(new in fresh for new in self._changed)
            # With `op` returned, what was built is there for its effect.
            if only_built and not (result is op and built):
                self._take_back()
                return False
        self._released += reversed(built)
        built.clear()
        return True

    def _is_allowed(self, op: Instruction, result: Value) -> bool:
        """A last guard: no replacement may give a register or a goto's mask a new user."""
        if not self._module.has_registers_or_simd_flow:
            return True
        built = self.rewrite._built
        used = [v for new in built for v in new.operands if v not in op.operands]
        return all(self.rewrite.can_use(v) for v in (result, *used) if v not in built)

    def _take_back(self) -> None:
        built = self.rewrite._built
        while built:
            if not (new := built.pop()).is_erased:
                new.erase()
        self._changed.clear()
        self._released.clear()
        self._heard = False

    def _count(self, item: Pattern, op: Instruction, depth: int) -> None:
        self._fired[item.name] += 1
        self._recent.append(item.name)
        if depth > self._most_depth:
            *others, last = [f"'{name}'" for name in sorted(set(self._recent))]
            fault = (
                f"patterns {', '.join(others)} and {last} undo each other"
                if others
                else f"pattern {last} keeps matching what it made"
            )
            raise GenxpyError(
                f"{fault} in {self._function.label}",
                Location(self._module.path, op.line),
                self._module.source_line(op.line),
                ["each pattern must bring its instruction nearer to one form that none matches"],
            )

    def _settle(self, depth: int) -> None:
        """Erase what the last rewrite orphaned, and put what it touched back on the stack."""
        released, edges, again = self._released, self._edges, []
        while released or edges.cut:
            while released:
                value = released.pop()
                if type(value) is Block:
                    edges.cut[value] = None
                elif isinstance(value, Instruction) and not value.is_erased:
                    uses = value.use_count
                    if uses == 1:  # a pattern may have been waiting for it to be the only one
                        again += value.users
                    elif not uses and is_removable(value):
                        value.erase()
            edges.mend()
        touched = dict.fromkeys(self._changed)
        for op in touched:
            again += op.users  # a pattern looks through an operand at that one's operands
        depths, held = self._depths, self._replacements.held
        for op in reversed([*touched, *again]):  # type: ignore[assignment]
            if op in depths or op in held or op.is_erased:
                continue
            if op.block not in self._unvisited:
                depths[op] = depth
                self._stack.append(op)
        self._changed.clear()
        self._heard = False
