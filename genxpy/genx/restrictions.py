"""`Restriction`: a rule of the hardware or the compiler, as what some quantity may be.

The rows of `restrictions.tsv` are written in the notation that `Allowed.parse` describes. An empty
`subject`, `rule` or `source` repeats the row above. `analysis/restrictions/` gives the quantities.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from functools import cache
from math import gcd
from typing import NamedTuple, TypeAlias

from genxpy.diagnostics import Severity
from genxpy.genx.tables import read_table
from genxpy.genx.targets import Target

Known: TypeAlias = int | str | range | None
"""What is known of a quantity: a number, a word, the numbers that it may be, or nothing."""
Lookup: TypeAlias = Callable[[str], Known]


class Span(NamedTuple):
    """The multiples of `multiple` from `low` to `high`. An end may be the name of a quantity."""

    low: int | str | None = None
    high: int | str | None = None
    multiple: int = 1

    def ends(self, lookup: Lookup) -> tuple[int | None, int | None]:
        """As far apart as they may be."""
        low, high = (lookup(end) if isinstance(end, str) else end for end in self[:2])
        low = low[0] if isinstance(low, range) else low
        high = high[-1] if isinstance(high, range) else high
        return low if isinstance(low, int) else None, high if isinstance(high, int) else None

    def may_hold(self, numbers: range, lookup: Lookup) -> bool:
        (low, high), first, last = self.ends(lookup), numbers[0], numbers[-1]
        if (low is not None and last < low) or (high is not None and first > high):
            return False
        return not first % gcd(self.multiple, numbers.step * (first < last))

    def words(self, lookup: Lookup) -> str:
        low, high = self.ends(lookup)
        if self.multiple > 1:
            return f"a multiple of {self.multiple}"
        if low is None or high is None:
            return f"at most {high}" if low is None else f"at least {low}"
        return str(low) if low == high else f"{low} to {high}"


class Allowed(NamedTuple):
    choices: tuple[Span | str, ...]
    is_negated: bool = False

    @classmethod
    def parse(cls, text: str) -> Allowed:
        """Choices with `|` between: `4`, `d32`, `1..8`, `width..` or `%4`. A first `!` negates."""
        return cls(tuple(map(_choice, text.lstrip("!").split("|"))), text.startswith("!"))

    def may_hold(self, known: Known, lookup: Lookup) -> bool:
        """False only if it is sure not to."""
        if known is None or (self.is_negated and isinstance(known, range)):
            return True
        if isinstance(known, str):
            return (known in self.choices) != self.is_negated
        numbers = range(known, known + 1) if isinstance(known, int) else known
        spans = [choice for choice in self.choices if isinstance(choice, Span)]
        return any(span.may_hold(numbers, lookup) for span in spans) != self.is_negated

    def holds(self, known: Known, lookup: Lookup) -> bool:
        """True only if it is sure to."""
        return isinstance(known, (int, str)) and self.may_hold(known, lookup)

    def words(self, lookup: Lookup) -> str:
        *rest, last = [c if isinstance(c, str) else c.words(lookup) for c in self.choices]
        return f"{', '.join(rest)} or {last}" if rest else last


def _choice(text: str) -> Span | str:
    def end(word: str) -> int | str | None:
        return int(word) if word.lstrip("-").isdigit() else word or None

    if text.startswith("%"):
        return Span(multiple=int(text[1:]))
    if ".." in text:
        low, _, high = text.partition("..")
        return Span(end(low), end(high))
    return Span(int(text), int(text)) if text.isdigit() else text


class Restriction(NamedTuple):
    """Where each quantity of `when` is as it says, `quantity` must be as `allowed` says."""

    rule: str
    """The rule that reports it."""
    when: tuple[tuple[str, Allowed], ...]
    quantity: str
    allowed: Allowed
    targets: tuple[str, ...]
    """Where it holds, as terms for `Target.meets`."""
    certain: tuple[str, ...]
    """Where to break it is an error; elsewhere it is a warning. No target meets `never`.

    `note` is for what the compiler makes up for, or what seldom does harm.
    """
    advice: str
    text: str
    """As the table spells it."""

    def severity(self, target: Target) -> Severity:
        if "note" in self.certain:
            return "note"
        return "error" if target.meets(self.certain) else "warning"

    def is_broken(self, lookup: Lookup) -> bool:
        """Whether that is sure."""
        applies = all(allowed.holds(lookup(name), lookup) for name, allowed in self.when)
        return applies and not self.allowed.may_hold(lookup(self.quantity), lookup)


def _restriction(rule: str, row: list[str]) -> Restriction:
    when, quantity, allowed, targets, certain, advice = row
    terms = [term.partition("=") for term in when.split()]
    text = f"{quantity} {allowed}" + f" if {when}" * bool(when) + f" on {targets}" * bool(targets)
    return Restriction(
        rule,
        tuple([(name, Allowed.parse(choices)) for name, _, choices in terms]),
        quantity,
        Allowed.parse(allowed),
        tuple(targets.split()),
        tuple(certain.split()),
        advice,
        text,
    )


def _rows() -> Iterator[tuple[str, Restriction]]:
    subject = rule = ""
    for row in read_table("restrictions.tsv"):
        subject, rule = row[0] or subject, row[1] or rule
        yield subject, _restriction(rule, row[2:8])


@cache
def by_subject() -> dict[str, list[Restriction]]:
    """A subject is shell patterns for names, without `llvm.genx.` or `llvm.vc.internal.`."""
    found: dict[str, list[Restriction]] = {}
    for subject, restriction in _rows():
        found.setdefault(subject, []).append(restriction)
    return found


def restrictions_of(name: str) -> tuple[Restriction, ...]:
    short = name.removeprefix("llvm.genx.").removeprefix("llvm.vc.internal.")
    return tuple(
        restriction
        for subject, restrictions in by_subject().items()
        if any(fnmatchcase(short, pattern) for pattern in subject.split())
        for restriction in restrictions
    )
