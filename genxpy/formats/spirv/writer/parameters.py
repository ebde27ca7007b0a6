"""Writes a function's parameters. A kernel's get the types by which SPIR-V gives their kinds."""

from __future__ import annotations

from typing import NamedTuple

from genxpy.formats.spirv.equivalents import ADDRESS_CAST
from genxpy.formats.spirv.surfaces import CONVERT, described_surface, typed_surface
from genxpy.formats.spirv.writer.calls import imported
from genxpy.formats.spirv.writer.pointees import parameter_type
from genxpy.formats.spirv.writer.scope import Body, Result
from genxpy.ir import (
    I8,
    I16,
    Argument,
    Function,
    FunctionType,
    IntType,
    Kernel,
    KernelArgument,
    PointerType,
    Type,
)
from genxpy.ir.building.intrinsics import mangle

_CATEGORY_BITS = 3  # of a kind; the bits above them name an implicit argument
# The intrinsic that Intel's compiler turns into each implicit argument.
_IMPLICIT = {
    1: "llvm.genx.local.size",
    2: "llvm.genx.group.count",
    3: "llvm.genx.local.id",
    4: "llvm.genx.get.scoreboard.deltas",
    5: "llvm.genx.get.scoreboard.bti",
    6: "llvm.genx.get.scoreboard.depcnt",
    11: "llvm.genx.print.buffer",
}
_WITHOUT_INTRINSIC = range(12, 16)
"""The private base, the parts of a struct that is passed by value, and the argument buffer."""


class Parameter(NamedTuple):
    argument: Argument
    type: Type | None
    """In SPIR-V. An implicit argument has none: it is not written."""
    facts: KernelArgument | None = None
    is_converted: bool = False
    """Whether the body needs it as another type than its kind gives it."""


def parameters(function: Function, kernel: Kernel | None) -> list[Parameter]:
    # A kernel that is also called must keep the signature that its callers use.
    if kernel is None or any(getattr(user, "callee", None) is function for user in function.users):
        return [Parameter(argument, parameter_type(argument)) for argument in function.arguments]
    return [_kernel_parameter(facts) for facts in kernel.arguments]


def _kernel_parameter(facts: KernelArgument) -> Parameter:
    argument, kind, description = facts.value, facts.kind or 0, facts.description or ""
    type = argument.type
    implicit = _implicit_kind(facts)
    if implicit in _IMPLICIT or (implicit and not argument.use_count):
        return Parameter(argument, None, facts)
    if not typed_surface(type):
        if surface := described_surface(kind & (1 << _CATEGORY_BITS) - 1, description):
            return Parameter(argument, surface.pointer(), facts, True)
        space = type.address_space if isinstance(type, PointerType) else None
        is_address = isinstance(type, IntType) or (
            space == 0 and "byval" not in argument.attributes
        )
        if is_address and "svmptr_t" in description.split():
            return Parameter(argument, PointerType(I8, 1), facts, True)
    return Parameter(argument, parameter_type(argument), facts)


def _implicit_kind(facts: KernelArgument) -> int:
    kind = (facts.kind or 0) >> _CATEGORY_BITS
    return kind if kind in _IMPLICIT or kind in _WITHOUT_INTRINSIC else 0


def bind(body: Body, parameter: Parameter, id: int) -> None:
    """At the start of the entry block, give the argument the value that the body expects."""
    argument, type, facts, is_converted = parameter
    if type is None:
        body.omit(argument.label, "implicit")
        if argument.use_count and facts:
            body.results[argument] = _implicit(body, argument, _implicit_kind(facts))
    elif not is_converted:
        body.results[argument] = Result(id, type)
        if facts and _implicit_kind(facts):
            body.omit(argument.label, "explicit")
    elif isinstance(argument.type, IntType) and not typed_surface(type):
        body.results[argument] = body.emit("ConvertPtrToU", argument.type, id)
        body.out.name(body.results[argument].id, ADDRESS_CAST)
    else:
        wanted = parameter_type(argument)
        name = f"{CONVERT}.{mangle(wanted)}.{mangle(type).replace('s_', '', 1).removesuffix('s')}"
        convert = imported(body.unit, name, FunctionType(wanted, [type]))
        body.results[argument] = body.emit("FunctionCall", wanted, convert, id)


def _implicit(body: Body, argument: Argument, kind: int) -> Result:
    name, type = _IMPLICIT[kind], argument.type
    if name.endswith("local.id") and type.scalar is I16:
        name += "16"
    if type.lanes > 1:
        name += f".{mangle(type)}"
    return body.emit("FunctionCall", type, imported(body.unit, name, FunctionType(type, [])))
