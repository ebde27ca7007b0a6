"""Tries one input on both sides. A difference stands only if nothing made up explains it."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import replace
from typing import Any

from genxpy.checker.trials.blind_spots import alias_claims
from genxpy.checker.trials.comparing import count_undefined
from genxpy.checker.trials.differences import Comparison, Difference, note_forbidden_uses
from genxpy.checker.trials.inputs import Inputs
from genxpy.checker.trials.latitude import Jitter, Settling, Variation, may_be_unfused
from genxpy.checker.trials.runs import Event, Run
from genxpy.checker.trials.worlds import Setting
from genxpy.interpreter import NoModel, StepLimit, Trap
from genxpy.ir import FloatType, Function, InlineAsm, PointerType, strip_casts
from genxpy.runtime.values import leaves
from genxpy.semantics.lanes import Lanes
from genxpy.semantics.table import entry_of

_JITTERS = 4
_NEVER_EXCUSED = ("assume", "noreturn", "parent width")
_WITHIN_FLAGS = "floats differ, but by no more than fast-math flags or approximate functions allow"


class Inconclusive(Exception):
    """The trial shows nothing either way. With `hint`, it leaves a doubt."""

    def __init__(self, reason: str, hint: Difference | bool = False) -> None:
        self.reason, self.hint = reason, hint


class Judge:
    def __init__(
        self,
        functions: tuple[Function, Function],
        setting: Setting,
        ulps: int,
        added: frozenset[int],
    ) -> None:
        self._functions, self._setting, self._ulps, self._added = functions, setting, ulps, added
        self._has_run_sends = False
        self.steps = 0
        self.max_steps = 0
        self.regrouped: set[int] = set()
        """The widths of the changed float arithmetic that may be done in another order."""

    def run(self, inputs: Inputs, before: Run | None = None, **options: Any) -> Run:
        """Of AFTER if `before` is given."""
        made = Run(self._functions[bool(before)], inputs, self._setting, before, **options)
        made.go(self.max_steps + (20 * before.steps if before else 0))
        self.steps += made.steps + made.effort
        return made

    def both(self, inputs: Inputs, shaken: frozenset[Hashable] | None = None) -> tuple[Run, Run]:
        before = self.run(inputs, shaken=shaken)
        has_gaps = before.stop and before.stop.rule == "undefined-use"
        is_first_send = self._setting.runs_sends and not self._has_run_sends
        if has_gaps and is_first_send and before.last and before.last.has_trait("raw-send"):
            self._setting = self._setting._replace(runs_sends=False)
            return self.both(inputs, shaken)
        self._has_run_sends |= any(op.has_trait("raw-send") for op in before.accessors)
        if before.stop and not isinstance(before.stop, Trap):
            line = f" on line {before.last.line}" if before.last else ""
            why = Inconclusive(f"BEFORE stops{line}: {before.stop.reason}")
            raise why from before.stop
        self._require_defined(before)
        after = self.run(inputs, before, shaken=shaken)
        if isinstance(after.stop, NoModel):
            raise Inconclusive(f"BEFORE ends, but AFTER stops: {after.stop.reason}", True)
        return before, after

    def _require_defined(self, before: Run) -> None:
        """Front ends make promises that no launch keeps, so a kernel may break those."""
        inputs = before.inputs
        is_excused = bool(before.function.module.kernels) and inputs.pointers != "skewed"
        for kind, (op, what) in before.duties.broken.items():
            is_null = kind == "null" and inputs.style == "zero"
            if kind != "header" and (not is_excused or is_null or kind in _NEVER_EXCUSED):
                raise Inconclusive(f"BEFORE {what}" + (f" on line {op.line}" if op else ""))

    def _compare(self, before: Run, after: Run, **options: Any) -> Difference | None:
        return Comparison(before, after, self._ulps, self._added, **options).first()

    def witness(self, before: Run, after: Run) -> Difference | None:
        """`None` if the two agree. Raises `Inconclusive`."""
        inputs, found = before.inputs, self._compare(before, after)
        if found is None and isinstance(after.stop, StepLimit):
            raise Inconclusive(f"BEFORE ends, but AFTER stops: {after.stop.reason}", True)
        if found is None and before.ordering != after.ordering:
            raise Inconclusive("atomics, or the order of accesses round them, have changed", True)
        if found is None and before.has_thawed:  # whatever `freeze` picks, it is defined
            frozen = self.run(inputs, thaws=False)
            found = None if frozen.stop else self._compare(frozen, after, only_undefined=True)
            if found and found.is_of_values and (doubt := _unknown_calls(before, after, found)):
                raise Inconclusive(doubt, found)
            return found if found and found.is_of_values else None
        if found is None:
            return None
        if may_be_unfused(op for f in before.function.module.definitions for op in f.instructions):
            unfused = self.run(inputs, variation=Variation())
            if not unfused.stop and self._compare(unfused, after) is None:
                return None
        note_forbidden_uses(before)
        self._require_defined(before)
        doubt = before.latitude or _unknown_calls(before, after, found)
        if doubt := doubt or _captured(before) or _may_alias(before):
            raise Inconclusive(doubt, found)
        if after.has_blurred and ("undef" in found.summary):
            seeds = range(_JITTERS * inputs.seed, _JITTERS * (inputs.seed + 1))
            runs = (self.run(inputs, before, variation=Settling(seed)) for seed in seeds)
            if not any(run.stop or self._compare(before, run) for run in runs):
                raise Inconclusive("no value of AFTER's undef bits was seen to matter", found)
        self._shake(before, after, found)
        return self._beyond_latitude(before, after, found)

    def _shake(self, before: Run, after: Run, found: Difference) -> None:
        """Raise unless the difference stays when what is made up is made up anew."""
        inputs, reasons = before.inputs, {}
        for signature, calls in (*before.pure.items(), *after.pure.items()):
            call = next(iter(calls.values()))
            if signature in before.ids | after.ids and call.is_known and not inputs.chosen:
                continue
            if not call.is_known and call.name.startswith("llvm."):
                reasons[signature] = _without_model(call)
                if call.op.use_count and _shapes(before, signature) != _shapes(after, signature):
                    raise Inconclusive(reasons[signature], found)
            elif _shapes(before, signature) != _shapes(after, signature):
                reasons[signature] = (
                    f"a call of {call.name}, which has no model, was removed or reshaped"
                )
        if reasons or before.has_stack or after.has_stack:
            why = "the two sides differ, but only by where their allocas lie"
            why = next(reversed(reasons.values()), why)
            if not _is_same(self._compare(*self.both(inputs, frozenset(reasons))), found):
                raise Inconclusive(why, found)
        if self._added:
            values = {at: _other(before.arguments[at]) for at in self._added}
            again = self.both(replace(inputs, chosen={**inputs.chosen, **values}))
            if not _is_same(self._compare(*again), found):
                raise Inconclusive("the result depends on a new parameter", found)

    def _beyond_latitude(self, before: Run, after: Run, found: Difference) -> Difference:
        others, rounds = [], False
        for turn in range(_JITTERS):
            jitter = Jitter(turn)
            others.append(self.run(before.inputs, variation=jitter))
            rounds |= jitter.rounds
            if not jitter.varied:
                return found
        alike = all(_course(other) == _course(before) for other in others)
        takes_same_path = all(other.steps == before.steps for other in others)
        firm = self._compare(before, after, others=others) if alike else None
        is_wild = rounds and any(map(before.inputs.is_wild, self.regrouped))
        if firm and (firm.is_of_values or takes_same_path) and not is_wild:
            return firm
        if not rounds:
            raise Inconclusive("BEFORE looks at the bits of a NaN")
        if is_wild:  # no number of units would cover an overflow
            why = "floats differ on extreme inputs, where fast-math flags may allow it"
            raise Inconclusive(why, not self._ulps and found)
        raise Inconclusive(f"{_WITHIN_FLAGS} (see --ulps)", found)


def _course(run: Run) -> object:
    return type(run.stop), [event.signature for event in run.events]


def _is_same(found: Difference | None, other: Difference) -> bool:
    return found is not None and found.summary == other.summary


def _other(datum: Any) -> Any:
    if isinstance(datum, tuple):
        return tuple(map(_other, datum))
    return Lanes(datum.value ^ 0x4C1 if datum.value.array[0] >> 20 == 0 else datum.value + 4096)


def _shapes(run: Run, signature: Hashable) -> list[int]:
    """For each distinct call, how many of its operand lanes are undefined."""
    calls = run.pure.get(signature, {}).values()
    return sorted(count_undefined(tuple(call.arguments)) for call in calls)


def _without_model(call: Event) -> str:
    record, op = call.op.operation, call.op
    if record and entry_of(record):
        types = ", ".join(str(value.type) for value in getattr(op, "arguments", ()))
        odd = [v for v in op.operands[:-1] if not isinstance(v.type.scalar, FloatType)]
        is_float = record.arguments[:1] == ("anyfloat",)
        what = "takes floats, but has integer operands" if is_float and odd else "has no model for"
        return f"{call.name} on line {op.line} {what} ({types})"
    return f"{call.name} on line {op.line} has no model"


def _unknown_calls(before: Run, after: Run, found: Difference) -> str | None:
    """A function without a model may be one whose meaning the rewrite has used."""
    old, new = [[event for event in run.events if not event.is_known] for run in (before, after)]
    for mine, theirs in zip([*old, None], [*new, None], strict=False):
        either = mine or theirs
        if either is None:
            break
        is_alike = mine and theirs and mine.signature == theirs.signature
        if not is_alike and not (mine and theirs and _are_interchanged(mine, theirs)):
            call = theirs if theirs and (not mine or theirs.op.operation) else either
            return f"{_without_model(call)}, and a call of it was added, removed or moved"
        if either.name.startswith("llvm.") and found.before.op is either.op:
            return f"{_without_model(either)}, and its operands differ"
        if _takes_pointer(either) and not either.name.startswith("llvm."):
            return f"{_without_model(either)}, and may do anything with its pointers"
    return None


def _takes_pointer(call: Event) -> bool:
    op: Any = call.op
    types = [value.type.scalar for value in (op, *op.arguments)]
    return not isinstance(op.callee, InlineAsm) and any(isinstance(t, PointerType) for t in types)


def _are_interchanged(mine: Event, theirs: Event) -> bool:
    """Whether one outside function stands for another, of which just as little is said."""
    calls: Any = mine.op, theirs.op
    is_plain = all(
        op.callee_name and not op.callee_name.startswith("llvm.") and not op.callee.attributes
        for op in calls
    )
    return is_plain and mine.signature[1] == theirs.signature[1]  # type: ignore[index]


def _may_alias(before: Run) -> str | None:
    """No run is held to metadata about aliases, so this input may be one that it rules out."""
    claims = {claim for op in before.accessors for claim in alias_claims(op).items()}
    kinds = [kind for kind, _ in claims]
    overlaps = before.inputs.pointers in ("aliased", "variable")
    is_doubtful = overlaps and ("noalias" in kinds or kinds.count("tbaa") > 1)
    if is_doubtful or ("invariant.load" in kinds and (overlaps or before.clock.epochs[-1])):
        return "the input may break what BEFORE's metadata says about aliases"
    return None


def _captured(before: Run) -> str | None:
    """Intel's compiler leaves `nocapture` on a kernel's pointers as it turns them into numbers."""
    for argument in () if before.function.is_kernel else before.function.arguments:
        if "nocapture" in argument.attributes or argument.attributes.get("captures") == "none":
            address = before.arguments[argument.index].value.known()[0]
            for op in before.function.instructions:
                keeps = op.opcode in ("ptrtoint", "store") and op.block in before.blocks
                if keeps and strip_casts(op.operands[0], offsets=True) is argument:
                    return f"BEFORE captures {argument.label}, against its promise"
            if any(0 <= n - address < 4096 for x in leaves(before.result) for n in x.value.known()):
                return f"BEFORE returns {argument.label}, against its promise"
    return None
