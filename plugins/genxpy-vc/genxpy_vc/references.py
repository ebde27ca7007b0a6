"""For `vc-abi`: which pointer parameters can be passed as copies, and in which directions."""

from __future__ import annotations

from typing import NamedTuple

from genxpy import Argument, Call, Function, Instruction, Load, Store, Type, Use, Value, ir
from genxpy.analysis import call_sites

_SPACES = (0, 4)  # private and generic: only these can point to the callee's copy
_NUMBERS = (ir.IntType, ir.FloatType)


class Reference(NamedTuple):
    argument: Argument
    type: Type
    goes_in: bool
    comes_out: bool


def reference(argument: Argument, most_struct_bytes: int) -> Reference | None:
    type, attributes = pointee(argument), argument.attributes
    if not isinstance(argument.type, ir.PointerType) or argument.type.address_space not in _SPACES:
        return None
    uses = address_uses(argument)
    is_whole = "byval" in attributes or "sret" in attributes
    if type is None or not (is_whole or _stays_inside(argument, type)):
        return None
    if any(isinstance(ir.strip_casts(value), ir.Zero) for value in _passed(argument)):
        return None  # the caller cannot load from null
    written = any(map(writes, uses))
    if isinstance(type, ir.StructType):
        flat = all(isinstance(f.scalar, (*_NUMBERS, ir.PointerType)) for f in type.fields)
        size = argument.function.module.layout.size(type) if flat and type.fields else None
        if size is None or size > most_struct_bytes:
            return None
        if "sret" in attributes:
            return Reference(argument, type, goes_in=False, comes_out=True)
        is_read = all(isinstance(use.user, (Load, ir.GetElementPtr)) for use in uses)
        fits = is_read or "byval" in attributes
    elif isinstance(type, _NUMBERS):
        fits = all(isinstance(op, (Load, Store)) and op.is_simple for op in argument.users)
    else:
        fits = isinstance(type, ir.VectorType) and isinstance(type.scalar, _NUMBERS)
    return Reference(argument, type, True, written and "byval" not in attributes) if fits else None


def pointee(argument: Argument) -> Type | None:
    """An opaque pointer points to the one type that its attributes, users or callers name."""
    if not isinstance(argument.type, ir.PointerType):
        return None
    stated = argument.attributes.type_of("byval") or argument.attributes.type_of("sret")
    if known := stated or argument.type.pointee:
        return known
    types: set[Type | None] = set()
    for op in argument.users:
        if isinstance(op, ir.GetElementPtr):
            types.add(op.source_type)
        elif isinstance(op, Instruction) and op.named_operands.get("address") is argument:
            types.add(op.named_operands.get("data", op).type)
    types = types or _objects_passed(argument)
    return types.pop() if len(types) == 1 else None


def _passed(argument: Argument) -> list[Value]:
    return [call.arguments[argument.index] for call in call_sites(argument.function)]


def _objects_passed(argument: Argument) -> set[Type | None]:
    """The type of the alloca that each call passes; `None` for any other pointer."""
    passed = [value for value in _passed(argument) if value is not argument]
    return {
        v.allocated_type if isinstance(v, ir.Alloca) and not v.operands else None for v in passed
    }


def _stays_inside(argument: Argument, type: Type) -> bool:
    """Whether neither its function nor a callee keeps the pointer, or takes it for an array's."""
    holders = [argument]
    for use in (use for holder in holders for use in address_uses(holder)):  # it grows
        if _indexes(use.user, type):
            return False
        if not escapes(use):
            continue
        callee = use.user.callee if isinstance(use.user, Call) else None
        if not isinstance(callee, Function) or use.index >= len(callee.arguments):
            return False
        if callee.is_declaration and _objects_passed(argument) != {type}:
            return False  # it could be one of an array
        holders += {callee.arguments[use.index]}.difference(holders)
    return True


def address_uses(pointer: Value) -> list[Use]:
    """Its uses, and those of all that is computed from it, as an integer too."""
    uses, seen = pointer.uses, {pointer}
    for use in uses:  # it grows
        op = use.user
        if op not in seen and isinstance(op, Instruction) and ir.effect(op) is ir.Effect.NONE:
            seen.add(op)
            uses += op.uses
    return uses


def writes(use: Use) -> bool:
    op = use.user
    if not isinstance(op, Instruction) or isinstance(op, Load) or op.has_trait("lifetime"):
        return False
    if isinstance(op, Call) and op.operation:
        only_source = op.has_trait("copies-memory") and use.index == 1
        return not only_source and op.operation.memory not in ("none", "read")
    return ir.effect(op) is ir.Effect.WRITES and not isinstance(op, (ir.Branch, ir.Switch))


def escapes(use: Use) -> bool:
    """Whether the pointer goes where its further uses cannot be seen."""
    op = use.user
    is_call = isinstance(op, ir.CallSite) and not op.operation
    is_kept = isinstance(op, ir.Return) or (isinstance(op, Store) and use.index == 0)
    return (is_call or is_kept) and isinstance(use.value.type.scalar, ir.PointerType)


def _indexes(op: Value, type: Type) -> bool:
    """Whether it takes the pointer for that of an array."""
    steps = op.indices[:1] if isinstance(op, ir.GetElementPtr) and op.source_type is type else ()
    return any(ir.as_int(step) != 0 for step in steps)
