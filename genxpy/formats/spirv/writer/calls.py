"""Writes calls: of functions, inline assembly, LLVM's intrinsics and `__spirv_*` operations."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial
from typing import cast

from genxpy.formats.spirv.equivalents import (
    CONSTANT_SPACE,
    NATIVE_MATH,
    OPENCL_MATH,
    POISON_FLAGGED,
)
from genxpy.formats.spirv.grammar import GRAMMAR
from genxpy.formats.spirv.writer.assembly import Unwritable, string
from genxpy.formats.spirv.writer.built_ins import built_in_name, call_built_in
from genxpy.formats.spirv.writer.decorations import note_unwritten
from genxpy.formats.spirv.writer.instructions import instruction, operand_words
from genxpy.formats.spirv.writer.memory import memory_operands
from genxpy.formats.spirv.writer.operations import with_flags
from genxpy.formats.spirv.writer.scope import Body, Result, Unit
from genxpy.genx.catalogue import plain_name
from genxpy.ir import (
    I8,
    I32,
    VOID,
    Call,
    Function,
    FunctionType,
    GlobalAlias,
    InlineAsm,
    PointerType,
    Type,
    Undef,
    Value,
    as_int,
    is_debug_intrinsic,
)
from genxpy.ir.building.intrinsics import mangle

_TYPE_SUFFIXES = re.compile(r"(\.(v\d+)?(i|f|bf|p)\d\w*)+$")
_OPENCL = re.compile(r"__spirv_ocl_(\w+?)(?:_R[a-z]+\d*)?")
# Intel's compiler takes these as imported functions, like its own intrinsics.
_IMPORTED = NATIVE_MATH | {
    "fmuladd", "bitreverse", "fshl", "fshr", "memset", "memmove", "ssa.copy", "trap", "debugtrap",
    "stacksave", "stackrestore", "readcyclecounter",
}  # fmt: skip
_SECOND_RESULTS = {
    "frexp": I32, "lgamma_r": I32, "remquo": I32, "fract": None, "modf": None, "sincos": None,
}  # fmt: skip
"""What these store through their last argument; `None` is the type of the result."""


def llvm_stem(name: str) -> str | None:
    """`smax` for `llvm.smax.v8i32`; `None` for any name that is not one of LLVM's own."""
    if not name.startswith("llvm.") or name.startswith(("llvm.genx.", "llvm.vc.")):
        return None
    return _TYPE_SUFFIXES.sub("", name[:200]).removeprefix("llvm.")


def is_operation(function: Function) -> bool:
    """Whether calls of it become something else, so that it is not written itself."""
    name = function.name or ""
    return function.is_declaration and (llvm_stem(name) is not None or bool(_operation(function)))


def call(body: Body, op: Call) -> Result | None:
    callee = op.callee
    while isinstance(callee, GlobalAlias):
        callee = callee.operands[0]
    for tag, _ in op.detail.bundles:
        if op.callee_name != "llvm.assume":
            raise Unwritable(f'SPIR-V has no operand bundle "{tag}"')
    for attributes in (
        () if op.intrinsic else (op.detail.attributes, *op.detail.argument_attributes)
    ):
        note_unwritten(body, attributes)
    if isinstance(callee, InlineAsm):
        return _assembly(body, op, callee)
    if isinstance(callee, Function) and callee not in body.unit.functions:
        if (stem := llvm_stem(callee.name or "")) is not None:
            return _intrinsic(body, op, stem)
        if write := _operation(callee):
            return write(body, op)
    if op.detail.type.variadic and len(op.arguments) > len(op.detail.type.parameters):
        raise Unwritable("SPIR-V has no calls with variable arguments, but for printf")
    if op.flags:
        body.omit("fast-math flags on calls")
    if isinstance(callee, Function) and callee.value_type is op.detail.type:
        id, type = body.unit.functions[callee]
        ids = map(body.id, op.arguments, type.parameters)
        return body.emit("FunctionCall", type.result, id, *ids)
    if any("byval" in attributes for attributes in op.detail.argument_attributes):
        raise Unwritable("only a direct call can pass an argument byval; pass a copy's address")
    space = cast(PointerType, callee.type).address_space
    pointer = body.id(callee, PointerType(_signature(op), space))
    return body.emit("FunctionPointerCallINTEL", op.type, pointer, *map(body.id, op.arguments))


def _signature(op: Call) -> FunctionType:
    return FunctionType(op.type, [argument.type for argument in op.arguments])


def _assembly(body: Body, op: Call, asm: InlineAsm) -> Result:
    out = body.out
    target = out.declare("AsmTargetINTEL", *string("spir64-unknown-unknown"))
    result, type, id = body.type_id(op.type), body.type_id(_signature(op)), out.new_id()
    texts = *string(asm.text), *string(asm.constraints)
    out.add("globals", "AsmINTEL", result, id, type, target, *texts)
    for flag in asm.flags:
        if flag == "sideeffect":
            out.decorate(id, "SideEffectsINTEL")
        else:
            body.omit(f"asm {flag}", "unknown")
    return body.emit("AsmCallINTEL", op.type, id, *map(body.id, op.arguments))


def imported(unit: Unit, name: str, type: FunctionType) -> int:
    """The id of a declaration that the module itself does not have."""
    if (name, type) not in unit.imports:
        out, type_id = unit.out, unit.types.id
        id = unit.imports[name, type] = out.new_id()
        out.decorate(id, "LinkageAttributes", *string(name), out.enum("LinkageType", "Import"))
        out.add("declarations", "Function", type_id(type.result), id, 0, type_id(type))
        for parameter in type.parameters:
            out.add("declarations", "FunctionParameter", type_id(parameter), out.new_id())
        out.add("declarations", "FunctionEnd")
    return unit.imports[name, type]


def _opencl(body: Body, op: Call, name: str, arguments: tuple[Value, ...]) -> Result:
    instructions = body.out.declare("ExtInstImport", *string("OpenCL.std"), section="imports")
    entry = GRAMMAR["OpenCL.std"][name]
    ids = operand_words(body, entry.shape, arguments)
    if name in _SECOND_RESULTS:
        held = op.type.with_scalar(_SECOND_RESULTS[name] or op.type.scalar)
        ids[-1] = body.id(arguments[-1], PointerType(held, _bytes(arguments[-1]).address_space))
    elif name == "pown" and arguments[1].type.lanes < op.type.lanes:
        exponents = op.type.with_scalar(arguments[1].type)  # LLVM's powi has one for all lanes
        ids[1] = _spread(body, ids[1], exponents)
    elif name == "printf":
        ids[0] = body.id(arguments[0], _bytes(arguments[0]))
        if _bytes(arguments[0]).address_space != CONSTANT_SPACE:
            body.out.extend("SPV_EXT_relaxed_printf_string_address_space")
    result = body.emit("ExtInst", op.type, instructions, entry.number, *ids)
    return with_flags(body, op, result)


def _spread(body: Body, scalar: int, type: Type) -> int:
    one = body.emit("CompositeInsert", type, scalar, body.id(Undef(type)), 0).id
    return body.emit("VectorShuffle", type, one, one, *[0] * type.lanes).id


def _intrinsic(body: Body, op: Call, stem: str) -> Result | None:
    arguments = op.arguments
    if is_debug_intrinsic(op):
        body.omit("variables", "debug")
        return None
    if op.has_trait("hint"):
        body.omit(f"llvm.{stem}")
        return body.get(arguments[0]) if op.has_trait("copy") else None
    if stem in _EFFECTS:
        _EFFECTS[stem](body, op)
        return None
    if stem in _IMPORTED:
        return _import_intrinsic(body, op, stem)
    if stem in OPENCL_MATH:
        return _opencl(body, op, OPENCL_MATH[stem], arguments[: 1 if stem in POISON_FLAGGED else 3])
    raise Unwritable(f"neither SPIR-V nor Intel's compiler has a form for llvm.{stem}")


def _lifetime(name: str, body: Body, op: Call) -> None:
    pointer = op.arguments[-1]
    if not isinstance(pointer.type, PointerType) or pointer.type.address_space:
        body.omit("lifetimes outside private memory")
        return
    size = as_int(op.arguments[0]) if len(op.arguments) > 1 else None
    if size and 0 < size < 1 << 32:
        body.do(name, body.id(pointer, PointerType(I8)), size)
    else:
        body.do(name, body.get(pointer).id, 0)


def _bytes(pointer: Value) -> PointerType:
    return PointerType(I8, cast(PointerType, pointer.type).address_space)


def _copy(body: Body, op: Call) -> None:
    target, source, size, *_, volatile = op.arguments
    if as_int(size) == 0:  # which SPIR-V forbids
        return
    attributes = op.detail.argument_attributes[:2]
    align = min((int(a.get("align") or 1) for a in attributes), default=1)
    ids = body.id(target, _bytes(target)), body.id(source, _bytes(source)), body.id(size)
    body.do("CopyMemorySized", *ids, *memory_operands(body, op, bool(as_int(volatile)), align))


_EFFECTS: dict[str, Callable[[Body, Call], None]] = {
    "lifetime.start": partial(_lifetime, "LifetimeStart"),
    "lifetime.end": partial(_lifetime, "LifetimeStop"),
    "memcpy": _copy,
    "memcpy.inline": _copy,
}


def _import_intrinsic(body: Body, op: Call, stem: str) -> Result:
    name, type = op.callee_name, _signature(op)
    if stem.startswith("mem"):  # its name must spell the pointee, which an opaque one's does not
        types = [_bytes(v) if isinstance(v.type, PointerType) else v.type for v in op.arguments]
        overloads = [types[0], types[2]] if stem == "memset" else types[:3]
        name, type = ".".join(["llvm", stem, *map(mangle, overloads)]), FunctionType(VOID, types)
    elif stem.startswith("stack"):
        name = f"llvm.{stem}"
    ids = map(body.id, op.arguments, type.parameters)
    result = body.emit("FunctionCall", op.type, imported(body.unit, name, type), *ids)
    return with_flags(body, op, result)


def _operation(function: Function) -> Callable[[Body, Call], Result | None] | None:
    """How to write a call of a `__spirv_*` function. One that the grammar lacks stays a call."""
    name = plain_name(function.name or "")
    if built_in := built_in_name(name):
        return lambda body, op: call_built_in(body, built_in, op)
    match = _OPENCL.fullmatch("__spirv_ocl_printf" if name == "printf" else name)
    if match and (extended := match[1]) in GRAMMAR["OpenCL.std"]:
        known, count = GRAMMAR["OpenCL.std"][extended], len(function.value_type.parameters)
        if "*" in known.shape or count == known.least_operands:
            return lambda body, op: _opencl(body, op, extended, op.arguments)
    return instruction(function, name)
