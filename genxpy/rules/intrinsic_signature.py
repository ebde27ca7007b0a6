"""The rule `intrinsic-signature`."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from genxpy.framework import Rule
from genxpy.genx import Intrinsic
from genxpy.ir import (
    VOID,
    Call,
    FloatType,
    Function,
    FunctionType,
    IntType,
    Module,
    PointerType,
    StructType,
    TargetType,
    Type,
)

if TYPE_CHECKING:
    from genxpy.diagnostics import Severity

# For each overloaded pattern: the kinds of element that it takes, and its name in a message.
_OVERLOADED: dict[str, tuple[tuple[type, ...], str]] = {
    "any": ((Type,), "any type"),
    "anyvector": ((IntType, FloatType, PointerType), "a vector"),
    "anyint": ((IntType, PointerType), "integers"),
    "anyfloat": ((FloatType,), "floats"),
    "anyptr": ((PointerType, TargetType), "a pointer"),
}
_UNCHECKED = ("intvector", "ptr_generic", "?")


class _Fault(NamedTuple):
    message: str
    severity: Severity


class IntrinsicSignature(Rule):
    """A call gives an intrinsic the wrong number or the wrong types of arguments."""

    name = "intrinsic-signature"

    def visit_module(self, module: Module) -> None:
        for function in module.functions:
            if intrinsic := function.intrinsic:
                self._check_calls(function, intrinsic)

    def _check_calls(self, function: Function, intrinsic: Intrinsic) -> None:
        faults: dict[FunctionType, _Fault | None] = {}
        for call in function.users:
            if not isinstance(call, Call) or call.operands[-1] is not function:
                continue
            if (type := call.detail.type) not in faults:
                faults[type] = _fault(intrinsic, type)
            if fault := faults[type]:
                results = ", ".join(intrinsic.results) or "void"
                notes = [f"declare and call it as {results} ({', '.join(intrinsic.arguments)})"]
                severity = fault.severity
                if "$" in notes[0]:
                    notes[0] += ", where $N repeats overloaded type N"
                # A compiler numbers the intrinsics that it declares.
                numbered = "internal" if severity == "error" or intrinsic.is_internal else "genx"
                if f"{numbered}_intrinsic_id" in function.metadata:
                    severity = "note"
                    notes.append("a compiler declared it, and its versions differ in this")
                self.report(call, fault.message, severity, notes)


def _fault(intrinsic: Intrinsic, type: FunctionType) -> _Fault | None:
    name, wanted, given = intrinsic.short_name, intrinsic.arguments, type.parameters
    variadic = wanted[-1:] == ("...",)
    count = len(wanted) - variadic
    # Internal intrinsics change between versions of the compiler.
    certain: Severity = "warning" if intrinsic.is_internal else "error"
    if len(given) != count and not (variadic and len(given) > count):
        fact = f"{name} takes {count} argument{'s' * (count != 1)}, but is given {len(given)}"
        return _Fault(fact, certain)
    result = type.result
    several = len(intrinsic.results) > 1 and isinstance(result, StructType)
    results = result.fields if several and isinstance(result, StructType) else (result,)
    if len(intrinsic.results) != (0 if result is VOID else len(results)):
        gives = ", ".join(intrinsic.results) or "nothing"
        return _Fault(f"{name} gives {gives}, but is called for {result}", "warning")
    slots = [("the result", *pair) for pair in zip(intrinsic.results, results, strict=False)]
    slots += [(f"argument {i + 1}", wanted[i], given[i]) for i in range(count)]
    overloads = [(role, found) for role, pattern, found in slots if pattern in _OVERLOADED]
    faults = []
    for role, pattern, found in slots:
        if need := _unmet(pattern, found, overloads):
            severity = certain if need[1] else "warning"
            faults.append(_Fault(f"{role} of {name} is {found}, but must be {need[0]}", severity))
    return min(faults, key=lambda fault: fault.severity, default=None)


def _unmet(pattern: str, found: Type, overloads: list[tuple[str, Type]]) -> tuple[str, bool] | None:
    """What the type should be, and whether it is of another kind altogether."""
    if pattern in _OVERLOADED:
        kinds, words = _OVERLOADED[pattern]
        return None if isinstance(found.scalar, kinds) else (words, True)
    if pattern[0] == "$":
        if int(pattern[1:]) >= len(overloads):
            return None
        role, other = overloads[int(pattern[1:])]
        pointers = isinstance(found.scalar, PointerType) and isinstance(other.scalar, PointerType)
        if found.lanes == other.lanes and (pointers or found.scalar is other.scalar):
            return None  # a scalar may stand for a vector of one
        return f"{other}, as {role} is", False
    if pattern in _UNCHECKED:
        return None
    lanes, _, element = pattern.rpartition(":")
    if (found.lanes, found.scalar.text) == (int(lanes[1:] or 1), element):
        return None
    return (f"<{lanes[1:]} x {element}>" if lanes else element), False
