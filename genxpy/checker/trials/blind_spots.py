"""Changes whose effect no run can show, though the changed instruction runs."""

from __future__ import annotations

from genxpy.analysis import memory_message
from genxpy.checker.trials.changes import Changes
from genxpy.ir import Call, ConstantInt, Instruction

_ABOUT_THE_CALLEE = ("readnone", "readonly", "writeonly", "nocapture", "captures", "noalias")
_ABOUT_ALIASES = ("tbaa", "alias.scope", "noalias", "invariant.load")


def untestable(changes: Changes) -> tuple[str, Instruction] | None:
    """What it is, and AFTER's instruction."""
    for old, new, _ in changes.rivals:
        if isinstance(old, Call) and isinstance(new, Call) and _differ_in_a_code(old, new):
            return "an operand of a message has changed, in a way that no trial has shown", new
    known = {claim for op in changes.before.instructions for claim in _claims(op)}
    for op in changes.changed[1]:
        for claim in _claims(op):
            if claim not in known:
                return f"no trial can tell whether the new `{claim[0]}` holds", op
    return None


def _claims(op: Instruction) -> list[tuple[object, ...]]:
    found: list[tuple[object, ...]] = [(f"!{k}",) for k in _ABOUT_ALIASES if k in op.metadata]
    if isinstance(op, Call) and not op.operation and getattr(op.callee, "is_declaration", True):
        for index, said in enumerate(op.detail.argument_attributes):
            found += [(word, op.callee_name, index) for word in _ABOUT_THE_CALLEE if word in said]
    return found


def _differ_in_a_code(old: Call, new: Call) -> bool:
    """The model may pass over a field that the hardware reads. Cache hints change no result."""
    mine, theirs = memory_message(old), memory_message(new)
    if not mine or not theirs or old.operation is not new.operation or mine.kind == "prefetch":
        return False
    pairs = list(zip(old.arguments, new.arguments, strict=False))
    if any(x.type is not y.type or type(x) is not type(y) for x, y in pairs):
        return False
    is_recoded = any(isinstance(x, ConstantInt) and x is not y for x, y in pairs)
    return is_recoded and (mine.cache, mine.offset, mine.scale) == (
        theirs.cache,
        theirs.offset,
        theirs.scale,
    )
