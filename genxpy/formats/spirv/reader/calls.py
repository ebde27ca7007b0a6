"""Reads calls, and the instructions that LLVM spells as calls."""

from __future__ import annotations

from collections.abc import Callable

from genxpy.formats.spirv.equivalents import NATIVE_MATH, OPENCL_MATH, POISON_FLAGGED
from genxpy.formats.spirv.grammar import GRAMMAR, OPS
from genxpy.formats.spirv.reader.marks import alias_metadata
from genxpy.formats.spirv.reader.operations import fast_math_flags, pointer_as
from genxpy.formats.spirv.reader.scope import Body, Operand
from genxpy.formats.spirv.reader.stream import Corrupt, Op
from genxpy.ir import (
    I1,
    I8,
    I32,
    VOID,
    FloatType,
    FunctionType,
    IntType,
    PointerType,
    Type,
    VectorType,
)
from genxpy.ir.building.intrinsics import mangle
from genxpy.ir.building.mangling import mangled_name
from genxpy.ir.values.names import quote

_INTRINSICS = {OPENCL_MATH[stem]: stem for stem in NATIVE_MATH}
_BIT_OPERATIONS = {"BitCount": "ctpop", "BitReverse": "bitreverse"}
_PURE = ("nounwind", "readnone", "willreturn")
_PURE_OPERATIONS = ("Convert", "Round", "Is", "Dot", "Sign", "Sat", "Bit", "IAddCarry", "ISubB")
_NO_INSTRUCTIONS = (
    "Type", "Constant", "Spec", "Function", "Decorat", "Member", "GroupDecorate", "GroupMember",
    "Execution", "MemoryModel", "Capability", "Alias", "Kill", "Terminate",
)  # fmt: skip


def _function_call(body: Body, op: Op) -> None:
    signature = body.unit.signatures.get(op.operands[0])
    if signature is None:
        raise Corrupt(f"%{op.operands[0]} is no function that can be called")
    ids, written = op.operands[1:], signature.written
    if len(ids) != len(written.parameters):
        raise Corrupt(f"it passes {len(ids)} arguments to a function of {len(written.parameters)}")
    arguments = []
    for id, type, parameter in zip(ids, written.parameters, signature.parameters, strict=True):
        value = _as_one_lane(body, pointer_as(body, id, type), parameter.type)
        passing = [word for word in parameter.attributes if word.startswith(("byval", "sret"))]
        arguments.append(" ".join([value.type.text, *passing, value.text]))
    result = signature.type.result
    flags = fast_math_flags(body, op) if isinstance(result.scalar, FloatType) else ""
    text = f"call {flags}{signature.convention}{result} {signature.symbol}"
    text += f"({body.listing.join(arguments)}){alias_metadata(body.unit, op.id)}"
    wanted = body.types[op.type]
    is_guess = isinstance(wanted, PointerType) and isinstance(result, PointerType)
    if result is not written.result or (is_guess and wanted is not result):
        value = body.temporary(result, text)
        result = wanted if is_guess else written.result
        text = f"bitcast {value} to {result}"
    body.define(op, result, text)


def _as_one_lane(body: Body, value: Operand, type: Type) -> Operand:
    if value.type is not type and isinstance(type, VectorType) and value.text[0] not in "%\0":
        return Operand(type, "undef" if value.text == "undef" else f"<{value}>")
    return body.cast(value, type)


def _arguments(body: Body, op: Op) -> tuple[FunctionType, str]:
    arguments = [body.value(id) for id in op.operands[1:]]
    type = FunctionType(body.types[op.type], [argument.type for argument in arguments])
    return type, body.listing.join(arguments)


def _pointer_call(body: Body, op: Op) -> None:
    type, arguments = _arguments(body, op)
    callee = pointer_as(body, op.operands[0], PointerType(type))
    body.define(op, type.result, f"call spir_func {type.result} {callee.text}({arguments})")


def _assembly_call(body: Body, op: Op) -> None:
    asm = body.unit.index.defined(op.operands[0], "AsmINTEL")
    type, arguments = _arguments(body, op)
    code, rest = asm.string(2)
    constraints = asm._replace(operands=rest).string()[0]
    effect = "sideeffect " if body.unit.index.mark(asm.id, "SideEffectsINTEL") else ""
    callee = f"asm {effect}{quote(code)}, {quote(constraints)}"
    body.define(op, type.result, f"call {type.result} {callee}({arguments})")


def _operands(body: Body, shape: str, words: list[int]) -> list[Operand]:
    letters = shape.lstrip("tr").replace("?", "").replace("*", "") or "l"
    return [
        body.value(word) if letters[min(at, len(letters) - 1)] == "i" else Operand(I32, str(word))
        for at, word in enumerate(words)
    ]


def _named_call(body: Body, op: Op, name: str, arguments: list[Operand], is_pure: bool) -> None:
    type = body.types[op.type] if op.type else VOID
    if not name.startswith("llvm."):
        name = mangled_name(name, [argument.type for argument in arguments])
    flags = fast_math_flags(body, op) if isinstance(type.scalar, FloatType) else ""
    attributes = _PURE if is_pure else ("convergent", "nounwind")
    text = body.call_text(name, type, arguments, attributes, flags)
    body.define(op, type, text + alias_metadata(body.unit, op.id))


def as_call(body: Body, op: Op) -> None:
    """An instruction that LLVM lacks, as the `__spirv_*` function that Intel's tools make of it."""
    shape = OPS[op.name].shape
    if "s" in shape or op.name.startswith(_NO_INSTRUCTIONS) or (op.id and not op.type):
        raise Corrupt("it cannot stand inside a function")
    arguments = _operands(body, shape, list(op.operands))
    is_same = len(arguments) == 1 and op.type and arguments[0].type is body.types[op.type]
    if op.name in _BIT_OPERATIONS and is_same and isinstance(arguments[0].type.scalar, IntType):
        name = f"llvm.{_BIT_OPERATIONS[op.name]}.{mangle(arguments[0].type)}"
    else:
        name = f"__spirv_{op.name}"
    _named_call(body, op, name, arguments, op.name.startswith(_PURE_OPERATIONS))


def opencl_call(body: Body, op: Op) -> None:
    entry = GRAMMAR["OpenCL.std"].by_number.get(op.operands[1])
    if entry is None:
        raise Corrupt(f"OpenCL.std has no instruction {op.operands[1]}")
    count, type = len(op.operands) - 2, body.types[op.type]
    if count < entry.least_operands or (count > entry.least_operands and "*" not in entry.shape):
        raise Corrupt(f"{entry.name} takes {entry.least_operands} operands, not {count}")
    arguments = _operands(body, entry.shape, list(op.operands[2:]))
    if entry.name == "printf":
        return _printf(body, op, arguments)
    name, stem = f"__spirv_ocl_{entry.name}", _INTRINSICS.get(entry.name)
    domain = IntType if entry.name.startswith(("s_", "u_", "pop")) else FloatType
    if stem and isinstance(type.scalar, domain) and all(a.type is type for a in arguments):
        name = f"llvm.{stem}.{mangle(type)}"
        arguments += [Operand(I1, "false")] * (stem in POISON_FLAGGED)
    touches_memory = any(isinstance(argument.type, PointerType) for argument in arguments)
    return _named_call(body, op, name, arguments, not touches_memory)


def _printf(body: Body, op: Op, arguments: list[Operand]) -> None:
    type, pointer = body.types[op.type], PointerType(I8, arguments[0].space)
    arguments[0] = pointer_as(body, op.operands[2], pointer)
    name = mangled_name("__spirv_ocl_printf", [pointer]) + "z"
    callee = body.listing.declare(name, type.text, f"{pointer}, ...", ["nounwind"])
    text = f"call spir_func {type} ({pointer}, ...) {callee}({body.listing.join(arguments)})"
    body.define(op, type, text)


def _assume(body: Body, op: Op) -> None:
    body.do(body.call_text("llvm.assume", VOID, [body.typed(op.operands[0], I1)]))


def _expect(body: Body, op: Op) -> None:
    arguments = [body.typed(id, body.types[op.type]) for id in op.operands[:2]]
    _named_call(body, op, f"llvm.expect.{mangle(arguments[0].type)}", arguments, True)


def _stack(body: Body, op: Op) -> None:
    pointer = PointerType(I8)
    if op.id:
        body.define(op, pointer, body.call_text("llvm.stacksave", pointer, []))
    else:
        saved = pointer_as(body, op.operands[0], pointer)
        body.do(body.call_text("llvm.stackrestore", VOID, [saved]))


CALLS: dict[str, Callable[[Body, Op], None]] = {
    "FunctionCall": _function_call,
    "FunctionPointerCallINTEL": _pointer_call,
    "AsmCallINTEL": _assembly_call,
    "AssumeTrueKHR": _assume,
    "ExpectKHR": _expect,
    "SaveMemoryINTEL": _stack,
    "RestoreMemoryINTEL": _stack,
}
