"""The answers for one function, and their text."""

from __future__ import annotations

from typing import NamedTuple

from genxpy.analysis.cfg.graph import NONE
from genxpy.analysis.divergence.joins import joins
from genxpy.analysis.divergence.spread import Cause, Seed, Spread
from genxpy.analysis.lanes.masks import ALL
from genxpy.ir import VOID, Argument, Block, Instruction, Use, Value


class Reason(NamedTuple):
    """One step in the explanation of why `value` is divergent."""

    value: Value
    text: str
    """A sentence, such as `%i depends on %lid`."""
    cause: Value | None
    """The next value of the chain; `None` at the source."""


class Uniformity:
    """A value is divergent unless it is the same in all threads that compute it together.

    `is_uniform` asks that of one value. `has_divergence` says whether any value is divergent.
    """

    def __init__(self, spread: Spread) -> None:
        self._spread = spread
        self._body = spread.body

    @property
    def has_divergence(self) -> bool:
        return bool(self._spread.lanes)

    def is_divergent(self, value: Value) -> bool:
        """Whether any lane may differ. An instruction with no result is as its operands."""
        return value in self._spread.lanes

    def is_uniform(self, value: Value) -> bool:
        return value not in self._spread.lanes

    def is_known_divergent(self, value: Value) -> bool:
        """Whether it depends on an id, a clock or an atomic, and not just on something unknown."""
        return value in self._spread.known

    def is_divergent_use(self, use: Use) -> bool:
        """Also true of a uniform value outside a cycle that threads leave at different times."""
        return self.is_divergent(use.value) or bool(self._cycles_left(use))

    def has_divergent_terminator(self, block: Block) -> bool:
        """Whether it has a divergent operand. Which `ret` a thread reaches doesn't count."""
        last = block.last
        if last is None or last not in self._spread.lanes:
            return False
        if last.opcode != "ret":
            return True
        return bool(last.operands) and self.is_divergent_use(Use(last, 0))

    def why(self, value: Value) -> list[Reason]:
        """The chain from a divergent value back to its source; empty for a uniform one."""
        chain, cause = [], self._spread.causes.get(value)
        while cause:
            chain.append(_reason(cause))
            cause = cause.because
        return chain

    def reason(self, value: Value) -> Reason | None:
        """The first link of `why`, in constant time."""
        cause = self._spread.causes.get(value)
        return _reason(cause) if cause else None

    def _cycles_left(self, use: Use) -> list[int]:
        value, user, left = use.value, use.user, self._spread.left
        if not left or not isinstance(value, Instruction) or not isinstance(user, Instruction):
            return []
        nest, number = joins(self._body.function).nest, self._body.number
        cycle, found = nest.innermost(number[value.block]), []
        while cycle != NONE and not nest.holds(cycle, number[user.block]):
            found += [cycle] * (cycle in left)
            cycle = nest.parent[cycle]
        return found

    def _passed(self, use: Use, parameter: Argument) -> list[tuple[bool, Seed]]:
        """How a call's argument makes the callee's parameter differ, and whether that is known."""
        spread, value, found = self._spread, use.value, []
        for is_known, lanes in ((True, spread.known), (False, spread.lanes)):
            if value in lanes:
                cause = Cause(parameter, "is passed {}", spread.causes[value])
                same = value.type is parameter.type
                found.append((is_known, Seed(lanes[value] if same else ALL, cause)))
        for cycle in self._cycles_left(use):
            text = "is passed a value from a loop that threads leave at different times, by {}"
            cause = Cause(parameter, text, spread.left[cycle])
            found.append((cycle in spread.known_left, Seed(ALL, cause)))
        return found

    def __str__(self) -> str:
        function, spread, blocks = self._body.function, self._spread, self._body.blocks
        if not self.has_divergence:
            return f"{function.label}: all values are uniform"
        values = [*function.arguments, *[op for op in self._body.ops if op.type is not VOID]]
        count = sum(map(self.is_divergent, values))
        rows = [f"{function.label}: {count} of {len(values)} values are divergent"]
        rows += [self._row(argument, "argument ") for argument in function.arguments]
        for cycle, cause in spread.left.items():
            where = f"threads leave it at different times, by {_name(cause.value)}"
            rows.append(f"  cycle at {blocks[cycle].label}: {where}")
        for block in blocks:
            rows.append(f"  block {block.label}")
            shown = [op for op in block.instructions if op.type is not VOID or _chooses(op)]
            rows += [self._row(op, "  ") for op in shown]
        return "\n".join(rows)

    def _row(self, value: Value, lead: str) -> str:
        if cause := self._spread.causes.get(value):
            return f"  {lead}divergent  {_reason(cause).text}"
        return f"  {lead}uniform    {_name(value)}"


def _chooses(op: Instruction) -> bool:
    return op.is_terminator and len(op.block.successors) > 1


def _name(value: Value) -> str:
    if not isinstance(value, Instruction) or value.type is not VOID:
        return value.label
    kind = {"br": "branch", "ret": "return"}.get(value.opcode, value.opcode)
    return f"the {kind} in {value.block.label}"


def _reason(cause: Cause) -> Reason:
    text = cause.text.replace("{}", _name(cause.because.value)) if cause.because else cause.text
    return Reason(
        cause.value, f"{_name(cause.value)} {text}", cause.because.value if cause.because else None
    )
