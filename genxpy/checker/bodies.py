"""Decides one pair of definitions: by numbering, a few trials, z3, and then more trials."""

from __future__ import annotations

from collections.abc import Mapping
from importlib.util import find_spec
from time import monotonic
from typing import TYPE_CHECKING, Any, NamedTuple

from genxpy.checker.interfaces import Interfaces
from genxpy.checker.promises import new_claim
from genxpy.checker.prover.proof import Proof
from genxpy.checker.registers import stale_uses
from genxpy.checker.verdicts import Verdict, name_of, note_at
from genxpy.ir import Block, Function

if TYPE_CHECKING:
    from genxpy.checker.trials.campaign import Campaign

_PATIENCE = 2  # functions' worth of time, in all
_STEERING = 0.3  # z3's time to look for inputs, as a share of that for a proof
_QUICK_INPUTS = 20  # tried before z3, since most wrong rewrites show at once


class Limits(NamedTuple):
    ulps: int
    inputs: int
    seconds: float


class SolverTime:
    """After a few functions have used up their time, the others get a small share of it."""

    def __init__(self, seconds: float) -> None:
        self._each, self._left = seconds, _PATIENCE * seconds

    def prove(self, proof: Proof) -> bool:
        from genxpy.checker.prover.solving.lemmas import Z3Lemmas

        start, seconds = monotonic(), min(self._each, max(self._left, self._each / 40))
        proved = proof.by_lemmas(
            Z3Lemmas(seconds, thorough=False), Z3Lemmas(seconds, thorough=True)
        )
        self._left -= monotonic() - start
        return proved


class Body:
    """One pair of definitions. A proof here assumes that all they reach is the same."""

    def __init__(
        self,
        before: Function,
        after: Function,
        interfaces: Interfaces,
        limits: Limits,
        solver: SolverTime,
        extras: Mapping[str, Any],
    ) -> None:
        """`extras` are the fields of `Extras`."""
        self._interfaces, self._extras = interfaces, extras
        self.before, self._after, self._limits = before, after, limits
        self._spelling, initials = interfaces.spelling, interfaces.initials
        self.is_same = self.is_proved = self._spelling.same_body(before, after)
        self.method = "its body is unchanged, and what it reaches is proved"
        self._obstacle = ""
        self._unseen: str | None = None
        self._campaign: Campaign | None = None
        self._difference: Verdict | None = None
        self._possible: tuple[set[Block], set[Block]] | None = None
        if self.is_same:
            return
        proof = Proof(before, after, self._spelling, initials)
        self.is_proved, self.method = proof.by_numbering(), "by lane numbering"
        self._possible = proof.reachable()
        if not self.is_proved and not self._try(min(limits.inputs, _QUICK_INPUTS)):
            if limits.seconds and find_spec("z3"):
                self.is_proved, self.method = solver.prove(proof), "with z3"
            elif limits.seconds:
                proof.obstacle += " (z3, which is not installed, may prove more)"
        self._obstacle = proof.obstacle
        if not self.is_proved:
            self._unseen = new_claim(before, after) or proof.unseen()

    def _try(self, inputs: int) -> Verdict | None:
        from genxpy.checker.trials.campaign import Campaign, Extras

        if self._campaign is None:
            pair, extras = (self.before, self._after), Extras(**self._extras)
            self._campaign = Campaign(
                pair, self._interfaces, self._possible, self._limits.ulps, extras
            )
        seconds = (
            0
            if self.is_proved
            else _STEERING * self._limits.seconds * inputs / max(self._limits.inputs, 1)
        )
        self._difference = self._difference or self._campaign.run(inputs, seconds)
        return self._difference

    def by_trials(self, obstacle: str, unseen: str | None) -> Verdict:
        if found := self._try(self._limits.inputs):
            return found
        assert self._campaign
        name = name_of(self.before)
        if unseen := unseen or self._unseen:
            return Verdict(name, "undecided", f"{unseen}, and no run can tell what that does")
        if not self.is_proved and self._campaign.has_stale_use:
            stale = stale_uses(self._after)
            reason = "a use of a register may have moved past a store to it"
            return Verdict(
                name, "undecided", reason, places=(note_at(stale[-1], "AFTER uses it here"),)
            )
        return self._campaign.verdict(self._obstacle or obstacle, is_proved=self.is_proved)
