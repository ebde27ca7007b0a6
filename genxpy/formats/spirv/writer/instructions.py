"""Writes the calls of `__spirv_*` functions that stand for one of SPIR-V's own instructions."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import cast

from genxpy.formats.spirv.equivalents import COMPARES
from genxpy.formats.spirv.grammar import OPS, UNPUBLISHED
from genxpy.formats.spirv.words import number_words
from genxpy.formats.spirv.writer.assembly import Unwritable
from genxpy.formats.spirv.writer.memory import allow_atomic
from genxpy.formats.spirv.writer.scope import Body, Result
from genxpy.ir import (
    I1,
    I8,
    VOID,
    Call,
    ConstantFloat,
    ConstantInt,
    Function,
    PointerType,
    Value,
    as_int,
)

_NAME = re.compile(r"__spirv_([A-Za-z0-9]+)(?:_R[a-z]+\d*)?(_sat)?(?:_(rt[ezpn]))?")
# OpenCL C declares these with integer results.
_PREDICATES = (
    *COMPARES.values(), "Any", "All", "LessOrGreater", "IsNan", "IsInf", "IsFinite", "IsNormal",
    "SignBitSet",
)  # fmt: skip
_FORBIDDEN = ("Type", "Constant", "Spec", "Variable", "Function", "Branch", "Return", "Phi")
_SUCCESSORS = {"AtomicCompareExchangeWeak": "AtomicCompareExchange"}  # since SPIR-V 1.4


def instruction(function: Function, name: str) -> Callable[[Body, Call], Result | None] | None:
    """How to write a call of the function with this plain name; `None` if it stays a call."""
    found = _NAME.fullmatch(name)
    entry = OPS.get(_SUCCESSORS.get(found[1], found[1])) if found else None
    if entry and entry.name == "SpecConstant" and len(function.value_type.parameters) == 2:
        return _specialization_constant
    if entry and entry.name == "SpecConstantComposite":
        return lambda body, op: _write(body, op, "CompositeConstruct")
    if not found or not entry or "s" in entry.shape or entry.name.startswith(_FORBIDDEN):
        return None
    if entry.name in UNPUBLISHED:  # Intel's compiler takes the call too, and any tool can read that
        return None
    if entry.name in _PREDICATES and function.return_type.scalar is not I1:
        return None
    has_result = entry.shape.startswith("tr")
    count = len(function.value_type.parameters) + 2 * has_result
    if has_result == (function.return_type is VOID) or count < entry.least_operands:
        return None
    return lambda body, op: _write(body, op, entry.name, bool(found[2]), found[3])


def operand_words(body: Body, shape: str, arguments: tuple[Value, ...]) -> list[int]:
    letters = shape.replace("?", "").replace("*", "") or "i"
    words = []
    for index, argument in enumerate(arguments):
        if letters[min(index, len(letters) - 1)] == "i":
            words.append(body.get(argument).id)
        elif (number := as_int(argument)) is not None:
            words.append(number & 0xFFFFFFFF)
        else:
            raise Unwritable(f"its argument {index + 1} must be a constant")
    return words


def _write(
    body: Body, op: Call, name: str, saturates: bool = False, rounding: str | None = None
) -> Result | None:
    arguments = op.arguments
    operands = operand_words(body, OPS[name].shape.removeprefix("tr"), arguments)
    if name.startswith("Atomic") or name in ("Load", "Store"):
        held = arguments[1 if name == "Store" else -1].type if op.type is VOID else op.type
        if name.startswith("Atomic") and not name.startswith("AtomicFlag"):
            allow_atomic(body, name, held)
        space = cast(PointerType, arguments[0].type).address_space
        operands[0] = body.id(arguments[0], PointerType(held, space))
    elif name == "CopyLogical" and body.type_id(op.type) == body.type_id(arguments[0].type):
        name = "CopyObject"
    elif name == "GroupNonUniformBroadcast" and as_int(arguments[2]) is None:
        name = "GroupNonUniformShuffle"  # SPIR-V 1.4 broadcasts only from a constant lane
    elif name.removesuffix("KHR").removesuffix("AccSat") in ("SDot", "UDot", "SUDot"):
        given = arguments[0].type
        form = "4x8Bit" if (given.scalar, given.lanes) == (I8, 4) else "All"
        body.out.require(f"DotProductInput{'4x8BitPacked' if given.scalar is given else form}")
    if op.type is VOID:
        body.do(name, *operands)
        return None
    result = body.emit(name, op.type, *operands)
    if saturates:
        body.decorate(result, "SaturatedConversion")
    if rounding:
        body.decorate(result, "FPRoundingMode", body.out.enum("FPRoundingMode", rounding.upper()))
    return result


def _specialization_constant(body: Body, op: Call) -> Result:
    """`__spirv_SpecConstant(id, default)`. Each id is declared once."""
    number, default = as_int(op.arguments[0]), op.arguments[1]
    if number is None or not isinstance(default, (ConstantInt, ConstantFloat)):
        raise Unwritable("a specialization constant needs a constant id and default")
    bits = default.unsigned if isinstance(default, ConstantInt) else default.bits
    known, out = body.unit.specializations, body.out
    if (number, op.type) not in known:
        id = known[number, op.type] = out.new_id()
        if op.type is I1:
            out.add("globals", f"SpecConstant{bool(bits)}", body.type_id(I1), id)
        else:
            words = number_words(bits, default.type.bits)
            out.add("globals", "SpecConstant", body.type_id(op.type), id, *words)
        out.decorate(id, "SpecId", number & 0xFFFFFFFF)
    return Result(known[number, op.type], op.type)
