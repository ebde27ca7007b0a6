"""Tries one function on many inputs, and says what that shows."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable
from typing import Any

from genxpy.checker.spelling import Spelling
from genxpy.checker.trials.comparing import count_undefined
from genxpy.checker.trials.coverage import Coverage, first_unreached_change
from genxpy.checker.trials.differences import Difference, describe_input, first_difference
from genxpy.checker.trials.inputs import Inputs, named_numbers
from genxpy.checker.trials.runs import Run
from genxpy.checker.verdicts import Verdict, name_of, note_at
from genxpy.diagnostics import Diagnostic, GenxpyError
from genxpy.interpreter import NoModel, StepLimit, Trap
from genxpy.interpreter.models import find_model
from genxpy.ir import I64, Block, Function

_FEWEST_TRIALS = 4
_STEPS_AN_INPUT = 4000  # on average; a big function gets fewer inputs
_STEPS_A_RUN = 20_000


class _Inconclusive(Exception):
    """The trial shows nothing either way. With a second argument, it hints at a difference."""


class Campaign:
    def __init__(
        self,
        before: Function,
        after: Function,
        spelling: Spelling,
        possible: tuple[set[Block], set[Block]] | None,
        ulps: int,
    ) -> None:
        self._functions, self._spelling, self._ulps = (before, after), spelling, ulps
        self._named = named_numbers(self._functions)
        self._max_steps = _STEPS_A_RUN + 4 * len(before.instructions)
        self._coverage = [
            Coverage(f, possible and possible[i], spelling) for i, f in enumerate((before, after))
        ]
        self._name = name_of(before)
        self._trials = self._steps = self.agreed = 0
        self._skipped: Counter[str] = Counter()
        self._doubt: str | None = None
        self._takes_numbers = any(a.type.scalar is I64 for a in before.arguments)
        self._failed_with_numbers = 0

    def run(self, wanted: int) -> Verdict | None:
        """Go on until `wanted` inputs agree, or the steps are spent. Gives any difference."""
        while self.agreed < wanted and self._trials < 3 * wanted:
            if self._steps > wanted * _STEPS_AN_INPUT and self._trials >= _FEWEST_TRIALS:
                break
            numbers = (
                self._takes_numbers and self._trials % 2 == 1 and self._failed_with_numbers < 4
            )
            inputs = Inputs(
                self._trials, self._named, self._functions[0].module.layout, addresses=not numbers
            )
            self._trials += 1
            try:
                if found := self._trial(inputs):
                    return found
                self.agreed += 1
                self._failed_with_numbers -= 2 * numbers
            except _Inconclusive as why:
                self._skipped[why.args[0]] += 1
                self._failed_with_numbers += numbers
                self._doubt = self._doubt or (why.args[0] if why.args[1:] else None)
            except GenxpyError as error:  # a type that cannot be made up
                self._skipped[error.message] += 1
                break
        return None

    def verdict(self, obstacle: str, *, is_proved: bool) -> Verdict:
        """Once no input differs. `obstacle` is why there is no proof.

        `is_proved` says that the fault lies with what the function reaches, not with its body.
        """
        unproved = f"not proved: {obstacle}"
        if self._doubt or not self.agreed:
            why = self._doubt or "no input could be tried: " + next(
                iter(self._skipped), "none was asked for"
            )
            return Verdict(self._name, "undecided", f"{why}; {unproved}")
        before, after = self._coverage
        if op := None if is_proved else first_unreached_change(before, after):
            side = "BEFORE" if op.function is self._functions[0] else "AFTER"
            reason = f"code that none of {self.agreed} inputs reached has changed; {unproved}"
            return Verdict(
                self._name, "undecided", reason, places=(note_at(op, f"{side}: never reached"),)
            )
        least = min(self._coverage, key=lambda c: c.reached / len(c.blocks))
        reached, total = least.reached, len(least.blocks)
        share = f"{reached} of {total} blocks ({100 * reached // total}%)"
        return Verdict(
            self._name, "tested", f"equal on {self.agreed} inputs, which reach {share}; {unproved}"
        )

    def _trial(self, inputs: Inputs) -> Verdict | None:
        arguments = inputs.arguments(self._functions[0])
        before, after = self._both(inputs, arguments, None)
        found = first_difference(before, after, arguments, self._ulps)
        if found is None:
            self._coverage[0].add(before)
            self._coverage[1].add(after)
            return None
        self._confirm(found, before, after, arguments)
        places: list[Diagnostic] = [
            note_at(side.op or run.function, f"{word} {side.does}")
            for word, side, run in (("BEFORE", found.before, before), ("AFTER", found.after, after))
        ]
        shown = describe_input(before, arguments)
        return Verdict(self._name, "differs", found.summary, True, tuple(places), shown, found.lane)

    def _both(
        self, inputs: Inputs, arguments: list[Any], shaken: frozenset[Hashable] | None
    ) -> tuple[Run, Run]:
        def run(side: int, other: Run | None, max_steps: int) -> Run:
            function = self._functions[side]
            made = Run(function, inputs, self._spelling, other, is_before=not side, shaken=shaken)
            self._steps += made.go(arguments, max_steps).steps
            return made

        before = run(0, None, self._max_steps)
        if before.stop and not isinstance(before.stop, Trap):
            line = f" on line {before.last.line}" if before.last else ""
            raise _Inconclusive(f"BEFORE stops{line}: {before.stop.reason}")
        after = run(1, before, self._max_steps + 20 * before.steps)
        if isinstance(after.stop, (NoModel, StepLimit)):
            raise _Inconclusive(f"BEFORE ends, but AFTER stops: {after.stop.reason}", True)
        pairs = zip(before.stretches, after.stretches, strict=False)
        if any(not theirs.memory.keys() <= mine.memory.keys() for mine, theirs in pairs):
            before = run(0, after, self._max_steps)
        return before, after

    def _confirm(self, found: Difference, before: Run, after: Run, arguments: list[Any]) -> None:
        """Raise unless the difference holds whatever is chosen for the things that are made up."""
        if before.latitude:
            raise _Inconclusive(before.latitude)
        declared = {
            f.intrinsic.name if f.intrinsic else f.name for f in before.function.module.functions
        }
        for event in after.events:
            is_known = event.name in declared or ((m := find_model(event.name)) and m.is_external)
            if event.name.startswith("llvm.") and not is_known:
                raise _Inconclusive(
                    f"AFTER calls {event.name}, which is new and has no model", True
                )
        reshaped = {
            signature: next(iter(calls.values())).name
            for signature, calls in (*before.pure.items(), *after.pure.items())
            if _shapes(before, signature) != _shapes(after, signature)
        }
        again = self._both(before.inputs, arguments, frozenset(reshaped))
        if first_difference(*again, arguments, self._ulps) != found:
            if reshaped:
                name = next(iter(reshaped.values()))
                raise _Inconclusive(
                    f"a call of {name}, which has no model, was removed or reshaped", True
                )
            raise _Inconclusive("the two sides differ, but only by where their allocas lie", True)


def _shapes(run: Run, signature: Hashable) -> list[int]:
    """For each distinct call, how many of its operand lanes are undefined."""
    calls = run.pure.get(signature, {}).values()
    return sorted(count_undefined(tuple(call.arguments)) for call in calls)
