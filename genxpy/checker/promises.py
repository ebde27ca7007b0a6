"""What attributes claim of a call, beyond what the record of its callee bears out.

LLVM believes them: it deletes a store that is marked `readnone`, and all that follows a call that
is marked `noreturn`. No run can show that, so a new claim is neither proved nor tested.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

from genxpy.genx import Operation
from genxpy.ir import Attribute, Call, Function, analysis

_ACTIVE = frozenset({"side-effects", "convergent", "barrier", "atomic"})
_PURE, _READING = ("none",), ("none", "read")
# Each claim, and the memory effects of a record under which it is true.
_CLAIMS = {
    "readnone": _PURE,
    "argmemonly": _PURE,
    "inaccessiblememonly": _PURE,
    "inaccessiblemem_or_argmemonly": _PURE,
    "speculatable": _PURE,
    "memory": _PURE,
    "memory(read)": _READING,
    "readonly": _READING,
    "nosync": _READING,
    "writeonly": ("none", "write"),
    "memory(write)": ("none", "write"),
    "noreturn": (),
}
_SPELLINGS = {"readnone": "memory(none)", "readonly": "memory(read)", "writeonly": "memory(write)"}


def is_cooperative(op: Call) -> bool:
    """Whether its result depends on which other threads or lanes reach it."""
    record = op.operation
    if record is None or record.memory == "declared":
        return op.attribute("convergent") is not None
    return _needs_company(record) or not record.traits.isdisjoint(
        ("execution-mask", "thread-state")
    )


def _needs_company(record: Operation) -> bool:
    return "convergent" in record.traits or record.traits >= {"placed", "dpas"}


def _unfounded(attributes: Iterable[Attribute], record: Operation | None) -> set[str]:
    memory = record.memory if record and not record.traits & _ACTIVE else ""
    found = set()
    for name, value, quoted in attributes:
        claim = f"memory({value})" if name == "memory" else name
        true_of = None if quoted else _CLAIMS.get(claim, _CLAIMS.get(name))
        if name == "speculatable" and record and _needs_company(record):
            true_of = ()
        if true_of is not None and memory not in true_of and claim != "memory(readwrite)":
            found.add(_SPELLINGS.get(claim, claim))
    return found


def declared_claims(function: Function) -> set[str]:
    """Those of a declaration. LLVM sets the attributes of its own intrinsics itself."""
    if (function.name or "").startswith("llvm.") and not function.intrinsic:
        return set()
    record = function.operation
    found = _unfounded(function.attributes, record)
    if record and "convergent" in record.traits and "convergent" not in function.attributes:
        found.add("not convergent")
    if record:  # for any other function, these are compared as they are spelt
        lists = (function.result_attributes, *[a.attributes for a in function.arguments])
        for index, attributes in enumerate(lists):
            place = f"operand {index - 1}" if index else "the result"
            found |= {f"{a} on {place}" for a in attributes if a.name != "immarg"}
    return found


def claims(op: Call) -> frozenset[str]:
    """Those of the call. An operation may have several declarations, so its own counts too."""
    callee, found = op.callee, _unfounded(op.detail.attributes, op.operation)
    if isinstance(callee, Function) and op.operation:
        found |= declared_claims(callee)
    return frozenset(found)


def new_claim(before: Function, after: Function) -> str | None:
    """Says what AFTER claims of a callee that BEFORE does not, or not at each of its calls."""
    old, new = _census(before), _census(after)
    for (callee, claim), count in new.items():
        known, total = old[callee, claim], old[callee, ""]
        if not total:  # the call may have been inlined
            is_new = not any(_census(f)[callee, claim] for f in before.module.definitions)
        else:
            is_new = not known or (known < total and count - known > new[callee, ""] - total >= 0)
        if claim and is_new:
            return f"AFTER marks a call of {callee} as `{claim}`"
    return None


@analysis("module")
def _census(function: Function) -> Counter[tuple[str, str]]:
    """How many calls of each callee make each claim. The empty claim counts them all."""
    found: Counter[tuple[str, str]] = Counter()
    for op in function.instructions:
        if isinstance(op, Call):
            callee = f"@{op.operation.name}" if op.operation else op.callee.label
            found.update([(callee, claim) for claim in ("", *sorted(claims(op)))])
    return found
