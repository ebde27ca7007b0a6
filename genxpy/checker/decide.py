"""Gives each function its verdict: by a proof if there is one, and else by trials."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from os import PathLike, fspath
from typing import Any

from genxpy.checker.bodies import Body, Limits, SolverTime
from genxpy.checker.initial_globals import CONSTRUCTORS
from genxpy.checker.intent import Intent, reconcile
from genxpy.checker.interfaces import Change, Interfaces, mentioned
from genxpy.checker.verdicts import FEW_CALLERS, OUTCOMES, Verdict, name_of, note_at
from genxpy.diagnostics import GenxpyError
from genxpy.ir import Function, GlobalValue, GlobalVariable, Module
from genxpy.ir.containers.collector import paused

INPUTS = 64
SECONDS = 10.0
_REMOVABLE = ("internal", "private", "linkonce", "linkonce_odr", "available_externally")


def check(
    before: Module,
    after: Module,
    *,
    ulps: int = 0,
    inputs: int = INPUTS,
    seconds: float = SECONDS,
    changes_on_purpose: Iterable[str] = (),
    launch: str | PathLike[str] | None = None,
) -> list[Verdict]:
    """Whether `after` refines `before`: one verdict for each function that `before` defines.

    A variable that other modules can see gets one too, if it changed. `ulps` is how far apart two
    floats may be, `inputs` how many to try where there is no proof, and `seconds` the time that z3
    gets for one function; 0 leaves z3 out. `changes_on_purpose` is as on a `Pass`. `launch` is
    the path of a launch file, some of whose threads are tried as well.
    """
    if ulps < 0 or inputs < 0 or not seconds >= 0:
        raise GenxpyError("ulps, inputs and seconds cannot be negative")
    with paused():  # the collector would walk millions of terms again and again
        before, after, added = reconcile(before, after, Intent.of(changes_on_purpose))
        extras: dict[str, dict[str, Any]] = {label: {"added": at} for label, at in added.items()}
        if launch is not None:
            from genxpy.checker.trials.launches import BoundLaunch

            bound = BoundLaunch(before, fspath(launch))
            extras.setdefault(bound.function.label, {})["launch"] = bound
        return _Decision(before, after, Limits(ulps, inputs, seconds), extras).verdicts()


class _Decision:
    def __init__(
        self, before: Module, after: Module, limits: Limits, extras: dict[str, dict[str, Any]]
    ) -> None:
        self._limits, self._extras = limits, extras
        self._interfaces = Interfaces(before, after)
        self._before, self._after = self._interfaces.globals
        self._pairs: dict[str, tuple[Function, Function]] = {}
        for function in before.definitions:
            other = self._after.get(function.label)
            key = self._interfaces.spelling.key
            if (
                isinstance(other, Function)
                and not other.is_declaration
                and key(function.value_type) == key(other.value_type)
            ):
                self._pairs[function.label] = function, other
        self._users: dict[str, list[str]] = {}
        for label, value in self._after.items():
            for used in mentioned(value):
                self._users.setdefault(used, []).append(label)

    def _spread(self, sources: dict[str, str]) -> dict[str, str]:
        """Each of `sources` and each global that reaches one, with that one's text."""
        found, pending = dict(sources), list(sources)
        for label in pending:
            for user in self._users.get(label, ()):
                if user not in found:
                    found[user] = found[label]
                    pending.append(user)
        return found

    def verdicts(self) -> list[Verdict]:
        interfaces = self._interfaces
        changes: dict[str, Change] = {}
        for label in self._after:
            if label != f"@{CONSTRUCTORS}" and (
                change := interfaces.change(label)
                or (label in self._pairs and interfaces.of_modules())
            ):
                changes[label] = change
        solver = SolverTime(self._limits.seconds)
        bodies = {
            label: Body(*pair, interfaces, self._limits, solver, self._extras.get(label, {}))
            for label, pair in self._pairs.items()
        }
        obstacles = {label: change.what for label, change in changes.items()}
        obstacles |= {
            label: f"{label} is not proved" for label, body in bodies.items() if not body.is_proved
        }
        edited = self._spread(
            {**obstacles, **{label: "" for label, body in bodies.items() if not body.is_same}}
        )
        obstacles = self._spread(obstacles)
        unseen = self._spread(
            {label: c.what for label, c in changes.items() if not c.shows_in_a_run}
        )
        found = {
            label: Verdict(
                name_of(body.before),
                "proved",
                body.method if label in edited else "unchanged",
                label in edited,
            )
            for label, body in bodies.items()
            if label not in obstacles
        }

        def tried(label: str) -> Verdict:
            return bodies[label].by_trials(obstacles[label], unseen.get(label))

        own = [label for label, body in bodies.items() if label in changes or not body.is_proved]
        found |= {label: tried(label) for label in own}
        callers = [label for label in bodies if label not in found]
        culprits, witnesses = self._culprits(own, found, "differs"), Counter[str]()
        for label in callers:  # once a few have shown a difference, more would add nothing
            if witnesses[culprit := culprits.get(label, "")] < FEW_CALLERS or not culprit:
                found[label] = tried(label)
                witnesses[culprit] += found[label].outcome == "differs"
            else:
                reason = f"it calls {culprit}, whose verdict is 'differs'"
                found[label] = Verdict(name_of(bodies[label].before), "undecided", reason)
        self._weigh_callees(found)
        for rank, outcome in enumerate(OUTCOMES):
            culprits = self._culprits(own, found, outcome)
            for label in callers:
                if label in culprits and OUTCOMES.index(found[label].outcome) <= rank:
                    found[label] = replace(found[label], cause=found[culprits[label]].name)
        rest = {
            label: self._without_pair(value)
            for label, value in self._before.items()
            if label not in found
        }
        return [verdict for label in self._before if (verdict := found.get(label) or rest[label])]

    def _culprits(self, own: list[str], found: dict[str, Verdict], outcome: str) -> dict[str, str]:
        return self._spread({label: label for label in own if found[label].outcome == outcome})

    def _weigh_callees(self, found: dict[str, Verdict]) -> None:
        """A pass may fit an internal function to its callers, so only they can show it wrong."""
        differing = [label for label, verdict in found.items() if verdict.outcome == "differs"]
        for label in differing if len(differing) < len(found) else ():
            callers = [
                user for user in self._spread({label: ""}) if user != label and user in found
            ]
            if self._before[label].is_internal and callers and not set(callers) & set(differing):
                reason = (
                    f"{found[label].reason}; but it is internal, and no caller was seen to differ"
                )
                found[label] = replace(found[label], outcome="undecided", reason=reason)
        open_ones = {
            label: f"it calls {label}, whose verdict is '{v.outcome}'"
            for label, v in found.items()
            if v.outcome in ("undecided", "differs")
        }
        for label, reason in self._spread(open_ones).items():
            if label in found and found[label].outcome == "tested":
                found[label] = Verdict(found[label].name, "undecided", reason)

    def _without_pair(self, value: GlobalValue) -> Verdict | None:
        """For a function that AFTER lacks or has with another type, and for a variable."""
        name, other = name_of(value), self._after.get(value.label)
        if isinstance(value, Function) and not value.is_declaration:
            has_body = not getattr(other, "is_declaration", True)
            if value.linkage in _REMOVABLE and not value.is_kernel and (has_body or other is None):
                return None  # its callers answer for it
            fate = "another type" if has_body else "no body"
            return Verdict(name, "undecided", f"it has {fate} in AFTER")
        if not isinstance(value, GlobalVariable) or value.initializer is None:
            return None
        if value.is_internal or name.startswith("llvm."):
            return None
        if not isinstance(other, GlobalVariable):
            may_go = value.linkage.startswith("linkonce")
            return None if may_go else Verdict(name, "undecided", "AFTER has no such variable")
        change = self._interfaces.change(value.label)
        if change is None:
            return None
        if " at byte " in change.what and not any(s.pending for s in self._interfaces.initials):
            places = note_at(value, "BEFORE defines it"), note_at(other, "AFTER defines it")
            return Verdict(name, "differs", change.what, places=places)
        return Verdict(name, "undecided", change.what)
