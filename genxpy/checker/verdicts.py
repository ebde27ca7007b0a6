"""The answers that a check gives."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from genxpy.diagnostics import Diagnostic, Location
from genxpy.ir import GlobalValue, Instruction

Outcome = Literal["proved", "tested", "differs", "undecided"]
OUTCOMES: tuple[Outcome, ...] = ("proved", "tested", "undecided", "differs")
"""From the best to the worst."""
FEW_CALLERS = 3


@dataclass(frozen=True, slots=True)
class Verdict:
    """Whether AFTER refines BEFORE in one function, or in one variable that other modules see.

    `outcome` is proved, tested, differs or undecided. `details` gives the lines that show a
    difference: its places and its input.
    """

    name: str
    """Without its `@`."""
    outcome: Outcome
    reason: str
    """How it was proved or tested, what differs, or why it is undecided."""
    changed: bool = True
    """False if it is the same on both sides, and so is all that it reaches."""
    places: tuple[Diagnostic, ...] = ()
    """The lines concerned. For a difference, one of BEFORE and then one of AFTER."""
    input: tuple[str, ...] = ()
    """The arguments and the memory that show a difference, one to a line."""
    lane: int | None = None
    """The first lane that differs."""
    cause: str | None = None
    """If its own body is proved: the function that it reaches, whose verdict explains this one."""

    def __str__(self) -> str:
        rows = [f"@{self.name}: {self.outcome}: {self.reason}", *self.details]
        return "\n".join(rows)

    @property
    def details(self) -> list[str]:
        rows = [row for place in self.places for row in str(place).split("\n")]
        return rows + [f"      {'input' if not i else '':5}  {x}" for i, x in enumerate(self.input)]


def name_of(value: GlobalValue) -> str:
    return value.name or value.label[1:]


def note_at(unit: Instruction | GlobalValue, message: str) -> Diagnostic:
    """An instruction is shown as it is now, which after a pass is not what its line says."""
    text = f"  {unit}" if isinstance(unit, Instruction) else unit.module.source_line(unit.line)
    location = Location(unit.module.path, unit.line)
    return Diagnostic(message=message, severity="note", location=location, excerpt=text)


def reports(verdicts: list[Verdict]) -> list[tuple[Verdict, list[Verdict]]]:
    """Each verdict to show, with those of its many callers that it stands for."""
    callers: dict[str | None, list[Verdict]] = {}
    for verdict in verdicts:
        callers.setdefault(verdict.cause, []).append(verdict)
    many = {name: group for name, group in callers.items() if name and len(group) > FEW_CALLERS}
    return [(v, many.get(v.name, [])) for v in verdicts if v.cause not in many]


def about_callers(callers: list[Verdict]) -> list[str]:
    if not callers:
        return []
    names = ", ".join(f"@{verdict.name}" for verdict in callers[:FEW_CALLERS])
    rows = [f"this bears on {len(callers)} functions that call it: {names}, ..."]
    shown = [f"seen in @{v.name}: {v.reason}" for v in callers if v.outcome == "differs"]
    return rows + shown[:1]


def worst(verdicts: list[Verdict]) -> Outcome:
    return max((verdict.outcome for verdict in verdicts), key=OUTCOMES.index, default="proved")


def tally(outcomes: list[Outcome]) -> str:
    """Such as `3 proved, 1 tested`."""
    counts = [f"{outcomes.count(name)} {name}" for name in OUTCOMES if name in outcomes]
    return ", ".join(counts) or "no function"
