"""Changes whose effect no run can show, though the changed instruction runs."""

from __future__ import annotations

from collections.abc import Hashable
from functools import cache
from typing import Any

from genxpy.analysis import memory_message
from genxpy.checker.trials.changes import Changes
from genxpy.checker.trials.duties import alignment
from genxpy.ir import (
    Alloca,
    Argument,
    Call,
    ConstantInt,
    FloatType,
    GlobalVariable,
    Instruction,
    MemoryAccess,
    strip_casts,
)
from genxpy.semantics.entry import Exactness
from genxpy.semantics.table import meaning, operation_name

_ABOUT_THE_CALLEE = ("readnone", "readonly", "writeonly", "nocapture", "captures", "noalias")
_ABOUT_ALIASES = ("tbaa", "alias.scope", "noalias", "invariant.load")
_LOOSENING = ("reassoc", "contract", "arcp", "afn", "nsz")


def untestable(changes: Changes, is_exact: bool) -> tuple[str, Instruction] | None:
    """What it is, and AFTER's instruction. Unless `is_exact`, floats may get less precise."""
    for old, new, _ in changes.rivals:
        if isinstance(old, Call) and isinstance(new, Call) and _differ_in_a_code(old, new):
            return "an operand of a message has changed, in a way that no trial has shown", new
    everywhere = cache(
        lambda: {
            claim
            for function in changes.before.module.definitions
            for op in function.instructions
            for claim in _claims(op, changes, is_exact)
        }
    )
    aligned = _alignments(changes)
    for op in changes.changed[1]:
        twin = changes.twins.get(op)
        for claim in _claims(op, changes, is_exact):
            if claim not in (_claims(twin, changes, is_exact) if twin else everywhere()):
                return f"no trial can tell what the new `{claim[0]}` does", op
        if isinstance(op, MemoryAccess):
            base = strip_casts(op.pointer, offsets=True)
            if alignment(op) > max(aligned.get(changes.identity(base), 1 << 32), _stated(base)):
                return f"no trial can tell what the new `align {alignment(op)}` does", op
    return None


def alias_claims(op: Instruction) -> dict[str, Any]:
    return {kind: op.metadata[kind] for kind in _ABOUT_ALIASES if kind in op.metadata}


def _claims(op: Instruction, changes: Changes, is_exact: bool) -> list[tuple[object, ...]]:
    key = changes.spelling.metadata
    # LLVM renames scopes and prunes their lists as it goes, but a type's tag stays.
    found: list[tuple[object, ...]] = [
        (f"!{kind}", kind == "tbaa" and key(node)) for kind, node in alias_claims(op).items()
    ]
    if isinstance(op, Call) and not op.operation and getattr(op.callee, "is_declaration", True):
        for index, said in enumerate(op.detail.argument_attributes):
            found += [(word, op.callee_name, index) for word in _ABOUT_THE_CALLEE if word in said]
    if is_exact and isinstance(op.type.scalar, FloatType):  # trials compute these as if exact
        found += [(flag,) for flag in _LOOSENING if flag in op.flags or "fast" in op.flags]
        found += [("!fpmath", key(op.metadata["fpmath"]))] if "fpmath" in op.metadata else []
        if (computed := meaning(op)) and computed.exactness is Exactness.APPROXIMATE:
            found.append((operation_name(op),))
    return found


def _alignments(changes: Changes) -> dict[Hashable, int]:
    """The most that BEFORE claims for each buffer. Those of most trials bear any claim."""
    found: dict[Hashable, int] = {}
    for op in changes.before.instructions:
        if isinstance(op, MemoryAccess):
            base = changes.identity(strip_casts(op.pointer, offsets=True))
            found[base] = max(found.get(base, 1), alignment(op))
    return found


def _stated(base: Any) -> int:
    said = base.attributes.get("align") if isinstance(base, Argument) else getattr(base, "align", 0)
    return int(said or 1) if isinstance(base, (Argument, Alloca, GlobalVariable)) else 1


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
