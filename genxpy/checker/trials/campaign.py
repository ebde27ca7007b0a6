"""Tries one function on many inputs, and says what that shows."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from importlib.util import find_spec
from itertools import count
from typing import TYPE_CHECKING, NamedTuple

from genxpy.checker.interfaces import Interfaces
from genxpy.checker.registers import stale_uses
from genxpy.checker.trials.blind_spots import untestable
from genxpy.checker.trials.changes import Changes
from genxpy.checker.trials.differences import Difference
from genxpy.checker.trials.exposure import Exposures
from genxpy.checker.trials.inputs import Inputs
from genxpy.checker.trials.latitude import may_regroup
from genxpy.checker.trials.numbers import Numbers
from genxpy.checker.trials.places import describe_input
from genxpy.checker.trials.runs import Run
from genxpy.checker.trials.witnesses import Inconclusive, Judge
from genxpy.checker.trials.worlds import Setting
from genxpy.checker.verdicts import Verdict, name_of, note_at
from genxpy.diagnostics import Diagnostic, GenxpyError
from genxpy.interpreter import StepLimit
from genxpy.interpreter.strict.emulation import hardware_shifts
from genxpy.ir import I64, Block, Function, GlobalVariable

if TYPE_CHECKING:
    from genxpy.checker.trials.launches import BoundLaunch
    from genxpy.checker.trials.steering import Steering

_FEWEST_TRIALS = 6
_STEPS_AN_INPUT = 4000  # on average; a big function gets fewer inputs
_STEPS_A_RUN = 2500  # and a few for each instruction; more, if no input gets through
_STEPS_A_REAL_RUN = 2_000_000
_LAUNCH_THREADS = 8
_REPLACEABLE = ("weak", "linkonce", "common", "extern_weak")


class Extras(NamedTuple):
    """What the user has said of one function."""

    added: frozenset[int] = frozenset()
    launch: BoundLaunch | None = None


class Campaign:
    def __init__(
        self,
        functions: tuple[Function, Function],
        interfaces: Interfaces,
        possible: tuple[set[Block], set[Block]] | None,
        ulps: int,
        extras: Extras,
    ) -> None:
        before, after = self._functions = functions
        self._name, self._numbers, self._launch = name_of(before), Numbers(functions), extras.launch
        self.has_stale_use = len(stale_uses(after)) > len(stale_uses(before))
        setting = Setting(
            interfaces.spelling,
            frozenset([v.label for v in before.module.variables if _is_shared(v, interfaces)]),
            self.has_stale_use,
            all(hardware_shifts(function.module) for function in functions),
        )
        self._judge, self._is_exact = Judge(functions, setting, ulps, extras.added), not ulps
        self._max_steps = self._first_limit = (_STEPS_A_RUN + 4 * len(before.instructions)) * (
            6 if before.is_kernel else 1
        )
        self._changes = changes = Changes(before, after, interfaces.spelling)
        self._judge.regrouped = {
            getattr(op.type.scalar, "bits", 0)
            for op in (*changes.changed[0], *changes.changed[1])
            if may_regroup(op)
        }
        self._exposures = Exposures(functions, changes, possible)
        self._sides = self._exposures.sides
        self._inputs = self._every_input()
        self._steering: Steering | None = None
        self._guess: Inputs | None = None
        self._best: tuple[tuple[int, int], Inputs | None] = ((0, 0), None)
        """The input that exposed the most, and then stored the most."""
        self._trials = self.agreed = self._real = self._too_long = 0
        self._skipped: Counter[str] = Counter()
        self._doubt: Inconclusive | None = None
        self._escape: Diagnostic | None = None
        self._failed_with_numbers = 0

    def _every_input(self) -> Iterator[Inputs]:
        function, numbers = self._functions[0], self._numbers
        if self._launch:
            yield from self._launch.threads(numbers, _LAUNCH_THREADS)
        takes_numbers = any(a.type.scalar is I64 for a in function.arguments)
        general, realistic, fresh = count(), count(), count()
        period, places = (3, (0, 2)) if function.is_kernel else (8, (2,))
        for turn in count():
            # Much of a kernel runs only on inputs that suit it, so one that does is worth more.
            share = function.is_kernel + 1 + self._has_gaps()
            if (best := self._best[1]) and turn > 3 and turn % 4 < share:
                yield best.varied(turn)
            elif next(fresh) % period in places:
                yield Inputs.realistic(function, numbers, next(realistic))
            else:
                number = next(general)
                as_numbers = takes_numbers and number % 2 == 1 and self._failed_with_numbers < 4
                yield Inputs.general(function, numbers, number, addresses=not as_numbers)

    def _has_gaps(self) -> bool:
        return bool(self._exposures.gaps())

    def run(self, wanted: int, seconds: float) -> Verdict | None:
        """Go on until `wanted` inputs agree, or the steps are spent. Gives any difference.

        z3 gets `seconds` more to look for inputs.
        """
        if wanted and seconds and self._changes.changed != [[], []] and find_spec("z3"):
            from genxpy.checker.trials.steering import Steering

            self._steering = self._steering or Steering(self._sides, self._changes.rivals)
            self._steering.seconds += seconds
        while self._trials < 3 * wanted:
            is_spent = self._judge.steps > wanted * _STEPS_AN_INPUT * (1 + self._has_gaps())
            is_done = self.agreed >= wanted or (is_spent and self._trials >= _FEWEST_TRIALS)
            if is_done and not self._guess:
                break
            self._max_steps = min(self._max_steps, max(wanted * _STEPS_AN_INPUT, self._first_limit))
            inputs, self._guess = self._guess or next(self._inputs), None
            steps = self._judge.steps
            try:
                if found := self._trial(inputs):
                    return found
                self.agreed += 1
                self._failed_with_numbers -= 2 * (inputs.addresses is False)
            except Inconclusive as why:
                self._skip(inputs, why)
            except GenxpyError as error:  # a type that cannot be made up
                self._skipped[error.message] += 1
                break
            if inputs.is_real and inputs.float_seed == 0:  # the launch's own threads come on top
                self._judge.steps = steps
            else:
                self._trials += 1
        return None

    def _skip(self, inputs: Inputs, why: Inconclusive) -> None:
        self._skipped[why.reason] += 1
        self._failed_with_numbers += inputs.addresses is False
        if why.hint and not self._doubt:
            self._doubt = why
        self._too_long += isinstance(why.__cause__, StepLimit)
        is_stuck = not self.agreed or self._has_gaps()
        if self._too_long >= 2 and is_stuck:  # its loops may be long on every input
            self._too_long, self._max_steps = 0, 4 * self._max_steps

    def _trial(self, inputs: Inputs) -> Verdict | None:
        self._judge.max_steps = _STEPS_A_REAL_RUN if inputs.is_real else self._max_steps
        runs = self._judge.both(inputs)
        if found := self._judge.witness(*runs):
            places, shown = self._places(found), describe_input(runs[0])
            return Verdict(self._name, "differs", found.summary, True, places, shown, found.lane)
        self._real += inputs.is_real and inputs.float_seed == 0
        if op := runs[0].escape or runs[1].escape:
            self._escape = note_at(op, "it is passed here")
        stored = sum(len(w.addresses) for pages in runs[0].memory.values() for w in pages.writes)
        score = self._exposures.add(runs), stored.bit_length()
        if score[0] and score >= self._best[0] and not inputs.allows_poison:
            self._best = score, inputs
        self._steer(inputs, runs)
        return None

    def _steer(self, inputs: Inputs, runs: tuple[Run, Run]) -> None:
        # A few plain inputs first: they cost less than a question.
        is_due = self._trials >= 2 and not inputs.is_real and not inputs.allows_poison
        steering = self._steering if is_due else None
        if steering and steering.seconds > 0 and (chosen := steering.guess(runs)):
            self._guess = replace(
                inputs, chosen={**inputs.chosen, **chosen}, is_steered=steering.has_floats
            )

    def _places(self, found: Difference) -> tuple[Diagnostic, ...]:
        sides = zip(("BEFORE", "AFTER"), found[1:3], self._functions, strict=True)
        return tuple(
            [note_at(op or function, f"{word} {does}") for word, (op, does), function in sides]
        )

    def verdict(self, obstacle: str, *, is_proved: bool) -> Verdict:
        """Once no input differs. `obstacle` is why there is no proof.

        `is_proved` says that the fault lies with what the function reaches, not with its body.
        """
        if blind := self._blind_spot(is_proved):
            reason = f"{blind[0]}; not proved: {obstacle}"
            return Verdict(self._name, "undecided", reason, places=blind[1])
        least = min(self._sides, key=lambda side: len(side.visited) / len(side.blocks))
        reached, total = len(least.visited.intersection(least.blocks)), len(least.blocks)
        share = f"{reached} of {total} blocks ({100 * reached // total}%)"
        real = f" ({self._real} of the launch)" * bool(self._launch)
        reason = f"equal on {self.agreed} inputs{real}, which reach {share}; not proved: {obstacle}"
        return Verdict(self._name, "tested", reason)

    def _blind_spot(self, is_proved: bool) -> tuple[str, tuple[Diagnostic, ...]] | None:
        if doubt := self._doubt:
            if isinstance(doubt.hint, Difference):
                return f"{doubt.reason}: {doubt.hint.summary}", self._places(doubt.hint)
            return doubt.reason, ()
        if not self.agreed:
            return "no input could be tried: " + next(iter(self._skipped), "none was asked for"), ()
        if is_proved:
            return None
        if gaps := self._exposures.gaps():
            gap, word = max(gaps, key=lambda pair: (pair[0].is_unreached, pair[1] == "AFTER"))
            how = "reached" if gap.is_unreached else "could show"
            reason = f"code that none of {self.agreed} inputs {how} has changed"
            return reason, (note_at(gap.op, f"{word}: it {gap.why}"),)
        if self._escape:
            return "a call without a model gets private memory, which no trial sees", (
                self._escape,
            )
        if found := untestable(self._changes, self._is_exact):
            return found[0], (note_at(found[1], "AFTER has it here"),)
        return None


def _is_shared(variable: GlobalVariable, interfaces: Interfaces) -> bool:
    """Whether another thread or module may write it. Each thread has its own of address space 0."""
    if variable.is_volatile or variable.label.startswith(
        ("@llvm.", "@__spirv_BuiltIn", "@__imparg_")
    ):
        return False
    if variable.is_constant:
        return variable.linkage in _REPLACEABLE
    if not variable.address_space:
        return not variable.is_internal and not variable.module.kernels
    return not interfaces.initials[0].is_unchanging(variable)
