"""Keeps track of what is left out on purpose, and says it in one message.

What cannot change a result makes a note, so that a warning is rare and worth reading.
"""

from __future__ import annotations

from typing import Literal, TypeAlias

from genxpy.diagnostics import Diagnostic, Location
from genxpy.ir import Attribute

Kind: TypeAlias = Literal[
    "hint", "debug", "host", "implicit", "unknown", "freeze", "explicit", "registers"
]  # fmt: skip

_HARMLESS: dict[Kind, str] = {
    "hint": "hints ({})",
    "debug": "debug info other than lines",
    "host": "notes for the host",
    "implicit": "implicit arguments that the compiler adds again ({})",
}
_RISKS: dict[Kind, str] = {
    "unknown": "{}: SPIR-V has no form for this, so the compiler will not see it",
    "freeze": "{}: its operand stands in its place, which matters if that can be undefined",
    "explicit": "the mark of an implicit argument on {}: the launch must pass it",
    "registers": "the register count of {}: use compile --large-grf, or ocloc's -doubleGRF",
}
_HINTS_NAMED = 3

_FOR_THE_HOST = ("sycl-", "sycl_", "sycl.", "kernel_arg_", "frame-pointer", "stack-protector-")
# LLVM's other attributes only promise something, or steer the optimizer.
_BINDING_ATTRIBUTES = frozenset({
    "alignstack", "byref", "inalloca", "inreg", "naked", "nest", "noduplicate",
    "null_pointer_is_valid", "preallocated", "returns_twice", "strictfp", "swiftasync",
    "swifterror", "swiftself",
})  # fmt: skip
_QUOTED_HINTS = frozenset({
    "approx-func-fp-math", "denormal-fp-math", "denormal-fp-math-f32", "denorms-are-zero",
    "disable-tail-calls", "less-precise-fpmad", "min-legal-vector-width", "no-builtins",
    "no-infs-fp-math", "no-jump-tables", "no-nans-fp-math", "no-signed-zeros-fp-math",
    "no-trapping-math", "prefer-vector-width", "target-cpu", "target-features", "tune-cpu",
    "uniform-work-group-size", "unsafe-fp-math", "use-soft-float",
    "VC.Stack.Amount", "VCPrintfStringVariable", "RequiresImplArgsBuffer",  # IGC derives these
})  # fmt: skip
_METADATA_HINTS = frozenset({
    "alias.scope", "align", "annotation", "callees", "dereferenceable", "dereferenceable_or_null",
    "fpmath", "intel-tbaa", "invariant.group", "invariant.load", "llvm.access.group", "llvm.loop",
    "noalias", "nonnull", "nontemporal", "nosanitize", "noundef", "prof", "range", "tbaa",
    "tbaa.struct", "unpredictable",
})  # fmt: skip


def attribute_kind(attribute: Attribute) -> Kind:
    name = attribute.name
    if name.startswith(_FOR_THE_HOST):
        return "host"
    if attribute.quoted:
        return "hint" if name in _QUOTED_HINTS or attribute.value == "false" else "unknown"
    return "unknown" if name in _BINDING_ATTRIBUTES else "hint"


def metadata_kind(name: str) -> Kind:
    if name.startswith(_FOR_THE_HOST):
        return "host"
    return "hint" if name in _METADATA_HINTS else "unknown"


class Omissions:
    def __init__(self, path: str | None) -> None:
        self._path = path
        self._items: dict[Kind, dict[str, int | None]] = {}

    def add(self, kind: Kind, what: str, line: int | None) -> None:
        self._items.setdefault(kind, {}).setdefault(what, line)

    def message(self) -> Diagnostic | None:
        """A warning that names all that may matter, each kind at its first line; else a note."""
        harmless = ", ".join(
            text.format(self._names(kind))
            for kind, text in _HARMLESS.items()
            if kind in self._items
        )
        risks = [
            (min(filter(None, items.values()), default=None), _RISKS[kind].format(", ".join(items)))
            for kind, items in self._items.items()
            if kind in _RISKS
        ]
        if not risks:
            text = f"SPIR-V leaves out only what cannot change a result: {harmless}"
            note = Diagnostic(severity="note", location=Location(self._path), message=text)
            return note if harmless else None
        (line, first), *others = risks
        notes = [f"and{f' at line {at}' if at else ''} {text}" for at, text in others]
        return Diagnostic(
            severity="warning",
            location=Location(self._path, line),
            message=f"SPIR-V leaves out {first}",
            notes=(*notes, *[f"and what cannot change a result: {harmless}"] * bool(harmless)),
        )

    def _names(self, kind: Kind) -> str:
        names = list(self._items[kind])
        more = len(names) - _HINTS_NAMED
        if kind != "hint" or more < 2:
            return ", ".join(names)
        return f"{', '.join(names[:_HINTS_NAMED])} and {more} more"
