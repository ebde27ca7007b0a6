"""Finds the restrictions that an operation breaks, by its constants or by the values of one run."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from genxpy.analysis.restrictions.kernels import kernel_quantities
from genxpy.analysis.restrictions.quantities import NAMES, Quantities
from genxpy.analysis.restrictions.readings import Read, Reading, known_at
from genxpy.diagnostics import GenxpyError, Severity
from genxpy.genx import Target
from genxpy.genx.restrictions import Known, Lookup, Restriction, Span, restrictions_of
from genxpy.ir import Function, Instruction, analysis

_SEVERITIES: tuple[Severity, ...] = ("error", "warning", "note")
_AT_RUN_TIME = ("block-2d-shape", "named-barrier")


class Violation(NamedTuple):
    rule: str
    severity: Severity
    message: str
    advice: str


class Limit(NamedTuple):
    """`reading` is a multiple of `multiple`, from `low` to `high`. An end is open if `None`."""

    reading: Reading
    low: int | Reading | str | None
    high: int | Reading | str | None
    """A name is that of a quantity that only the launch knows: `group_threads`."""
    multiple: int


def violations(op: Instruction, target: Target, read: Read, **launch: int) -> list[Violation]:
    """The restrictions on 2D blocks and named barriers that one execution breaks."""
    return _broken(_at_run_time(op, target), Quantities(op, read, **launch), [target])


def limits(op: Instruction, target: Target) -> list[Limit]:
    """A quick test for compiled code: if all hold, the only `violations` are those of constants.

    The sizes in a raw send's header count as constants, for as long as they stay the same.
    """
    given = Quantities(op, lambda _: None)

    def end(name: int | str | None) -> int | Reading | str | None:
        if not isinstance(name, str) or name == "group_threads":
            return name
        found = Quantities(op, given.read).unread(name)
        return found if isinstance(found, (int, Reading)) else None

    found = []
    for restriction in _at_run_time(op, target):
        reading = Quantities(op, given.read).unread(restriction.quantity)
        applies = all(allowed.holds(given(name), given) for name, allowed in restriction.when)
        if applies and isinstance(reading, Reading):
            span = restriction.allowed.choices[0]
            assert isinstance(span, Span)
            found.append(Limit(reading, end(span.low), end(span.high), span.multiple))
    return found


def _at_run_time(op: Instruction, target: Target) -> list[Restriction]:
    restrictions = op.operation.restrictions if op.operation else ()
    return [r for r in restrictions if r.rule in _AT_RUN_TIME and target.meets(r.targets)]


@analysis("module")
def certain_violations(
    function: Function, targets: tuple[Target, ...]
) -> list[tuple[Instruction | Function, Violation]]:
    """Those that constants decide, and that hold on each of the targets that has the operation."""
    found: list[tuple[Instruction | Function, Violation]] = []
    if stated := kernel_quantities(function):
        found += [(function, v) for v in _broken(restrictions_of("kernel"), stated.get, targets)]
    relevant: dict[object, tuple[list[Restriction], list[Target]]] = {}
    for op in function.instructions:
        if (record := op.operation) is None or not record.restrictions:
            continue
        if record not in relevant:
            able = [t for t in targets if not record.intrinsic or record.intrinsic.runs_on(t)]
            held = [[r for r in record.restrictions if t.meets(r.targets)] for t in able]
            relevant[record] = (list(record.restrictions) if held and all(held) else [], able)
        restrictions, able = relevant[record]
        if restrictions and record.takes(len(getattr(op, "arguments", op.operands))):
            given = Quantities(op, known_at(op))
            try:
                broken = _broken(restrictions, given, able)
            except GenxpyError:  # a type without a size
                continue
            found += [(op, v) for v in broken if not _is_masked_off(given, v)]
    return found


def _is_masked_off(given: Quantities, violation: Violation) -> bool:
    """The compiler may still reject such a message, but the hardware never sees its surface."""
    return violation.message.startswith("the surface") and given("mask") == 0


def _broken(
    restrictions: Iterable[Restriction], lookup: Lookup, targets: Sequence[Target]
) -> list[Violation]:
    """One for each quantity that is wrong on every target, as mild as it is on any of them."""
    by_quantity: dict[str, list[Restriction]] = {}
    for restriction in restrictions:
        if restriction.is_broken(lookup):
            by_quantity.setdefault(restriction.quantity, []).append(restriction)
    found = []
    for broken in by_quantity.values():
        held = [
            [(_rank(r, t), i) for i, r in enumerate(broken) if t.meets(r.targets)] for t in targets
        ]
        if all(held):
            rank, index = max(map(min, held))
            where = str(targets[0]) if len(targets) == 1 and broken[index].targets else ""
            found.append(_worded(broken[index], lookup, _SEVERITIES[rank], where))
    return found


def _rank(restriction: Restriction, target: Target) -> int:
    return _SEVERITIES.index(restriction.severity(target))


def _worded(restriction: Restriction, lookup: Lookup, severity: Severity, target: str) -> Violation:
    quantity, allowed = restriction.quantity, restriction.allowed
    subject = NAMES.get(quantity) or f"the {quantity.replace('_', ' ')}"
    fact = f"{subject} is {_spelt(quantity, lookup(quantity))}"
    if allowed.is_negated:
        fact += f", which {target or 'the hardware'} does not take"
    else:
        verb = "must" if severity == "error" else "should"
        fact += f", but {verb} be {allowed.words(lookup)}" + f" on {target}" * bool(target)
    return Violation(restriction.rule, severity, fact, restriction.advice)


def _spelt(quantity: str, known: Known) -> str:
    if isinstance(known, range):
        steps = f" in steps of {known.step}" * (known.step > 1)
        return f"{known[0]} to {known[-1]}{steps}"
    return f"{known:#x}" if quantity == "surface_base" else str(known)
