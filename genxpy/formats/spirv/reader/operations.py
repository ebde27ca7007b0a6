"""Reads the operations that only compute: arithmetic, compares, casts, vectors and addresses."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from genxpy.formats.spirv.equivalents import (
    BINARY,
    COMPARES,
    FAST_MATH,
    LOGICAL,
    UNDEFINED_LANE,
    WRAP_FLAGS,
    WRAPPING,
    inverse,
)
from genxpy.formats.spirv.grammar import GRAMMAR, number
from genxpy.formats.spirv.reader.constants import check_members, filled
from genxpy.formats.spirv.reader.conversions import CONVERSIONS, address_text, cast_opcode
from genxpy.formats.spirv.reader.scope import Body, Operand
from genxpy.formats.spirv.reader.stream import Corrupt, Op
from genxpy.ir import I1, I32, FloatType, IntType, PointerType, Type, VectorType
from genxpy.ir.building.mangling import mangled_name
from genxpy.ir.values.types import member_type

_BINARY = inverse(BINARY) | inverse(LOGICAL)
_COMPARES = inverse(COMPARES) | {
    "LogicalEqual": "icmp eq", "PtrEqual": "icmp eq", "PtrNotEqual": "icmp ne",
    "LessOrGreater": "fcmp one",
}  # fmt: skip
_C_INTEGERS = {8: "char", 16: "short", 32: "int", 64: "long"}


def fast_math_flags(body: Body, op: Op) -> str:
    """Each with a space after it."""
    mark = body.unit.index.mark(op.id, "FPFastMathMode")
    if mark is None:
        return ""
    flags = [f for f, bit in FAST_MATH.items() if mark.operands[0] & number("FPFastMathMode", bit)]
    return "fast " if "fast" in flags else "".join(f"{flag} " for flag in flags)


def _flags(body: Body, op: Op, opcode: str) -> str:
    if op.id not in body.unit.index.marks:
        return ""
    if opcode in WRAPPING:
        mark = body.unit.index.mark
        return "".join(f"{flag} " for flag, name in WRAP_FLAGS.items() if mark(op.id, name))
    return fast_math_flags(body, op) if opcode[0] == "f" else ""


def _binary(body: Body, op: Op) -> None:
    opcode, lhs, rhs = _BINARY[op.name], body.value(op.operands[0]), body.value(op.operands[1])
    if rhs.type is not lhs.type:
        if op.name.startswith("Shift"):  # whose count may have any width
            cast = cast_opcode("UConvert", rhs.type, lhs.type)
            rhs = body.temporary(lhs.type, f"{cast} {rhs} to {lhs.type}")
        else:
            body.typed(op.operands[1], lhs.type)
    body.define(op, lhs.type, f"{opcode} {_flags(body, op, opcode)}{lhs}, {rhs.text}")


def _modulo(body: Body, op: Op) -> None:
    """A remainder with the sign of the divisor."""
    lhs = body.value(op.operands[0])
    type, truth, make = lhs.type, lhs.type.with_scalar(I1), body.temporary
    rhs = body.typed(op.operands[1], type)
    rem, add, less, unequal = (
        ("srem", "add", "icmp slt", "icmp ne")
        if op.name == "SMod"
        else ("frem", "fadd", "fcmp olt", "fcmp one")
    )
    rest = make(type, f"{rem} {lhs}, {rhs.text}")
    signs = [make(truth, f"{less} {value}, zeroinitializer") for value in (rest, rhs)]
    differ = make(truth, f"xor {signs[0]}, {signs[1].text}")
    inexact = make(truth, f"{unequal} {rest}, zeroinitializer")
    adjust = make(truth, f"and {differ}, {inexact.text}")
    body.define(op, type, f"select {adjust}, {make(type, f'{add} {rest}, {rhs.text}')}, {rest}")


def _unary(body: Body, op: Op) -> None:
    value = body.value(op.operands[0])
    if op.name == "FNegate":
        text = f"fneg {fast_math_flags(body, op)}{value}"
    elif op.name == "SNegate":
        text = f"sub {_flags(body, op, 'sub')}{filled(value.type, 0)}, {value.text}"
    else:
        text = f"xor {value}, {filled(value.type, -1).text}"
    body.define(op, value.type, text)


def _compare(body: Body, op: Op) -> None:
    opcode, predicate = _COMPARES.get(op.name, "fcmp uno").split()
    lhs = body.value(op.operands[0])
    rhs = lhs if op.name == "IsNan" else body.typed(op.operands[1], lhs.type)
    text = f"{opcode} {_flags(body, op, opcode)}{predicate} {lhs}, {rhs.text}"
    body.define(op, lhs.type.with_scalar(I1), text)


def _any_or_all(body: Body, op: Op) -> None:
    lanes = body.value(op.operands[0])
    bits = body.cast(lanes, IntType(lanes.type.lanes))
    body.define(op, I1, f"icmp ne {bits}, 0" if op.name == "Any" else f"icmp eq {bits}, -1")


def _convert(body: Body, op: Op) -> None:
    value, type, index = body.value(op.operands[0]), body.types[op.type], body.unit.index
    rounding = index.mark(op.id, "FPRoundingMode")
    suffix = "_sat" if index.mark(op.id, "SaturatedConversion") else ""
    if rounding:
        suffix += "_" + GRAMMAR["FPRoundingMode"].name_of(rounding.operands[0]).lower()
    if suffix:  # LLVM's casts can do neither
        name = mangled_name(f"__spirv_{op.name}_R{_c_name(type, op.name)}{suffix}", [value.type])
        body.define(op, type, body.call_text(name, type, [value], ("nounwind", "readnone")))
    else:
        body.define(op, type, f"{cast_opcode(op.name, value.type, type)} {value} to {type}")


def _c_name(type: Type, name: str) -> str:
    scalar = type.scalar
    if not isinstance(scalar, (IntType, FloatType)):
        raise Corrupt(f"a conversion to {type} cannot round or saturate")
    word = scalar.text
    if isinstance(scalar, IntType):
        word = "u" * (name in ("UConvert", "ConvertFToU")) + _C_INTEGERS.get(scalar.bits, "int")
    return word + (str(type.count) if isinstance(type, VectorType) else "")


def _address(body: Body, op: Op) -> None:
    base, *indices = map(body.value, op.operands)
    flag, operands, type = address_text(body.listing, op.name, base, indices)
    wanted = body.types[op.type]
    if type is wanted or not isinstance(wanted, PointerType):
        body.define(op, type, f"getelementptr {flag}{operands}")
    else:  # a front end with opaque pointers only guesses what the result points to
        address = body.temporary(type, f"getelementptr {flag}{operands}")
        body.define(op, wanted, f"{cast_opcode('Bitcast', type, wanted)} {address} to {wanted}")


def _select(body: Body, op: Op) -> None:
    condition, type = body.value(op.operands[0]), body.types[op.type]
    arms = [str(pointer_as(body, id, type)) for id in op.operands[1:3]]
    body.define(op, type, f"select {condition}, {arms[0]}, {arms[1]}")


def pointer_as(body: Body, id: int, type: Type) -> Operand:
    """A value of this type; or a pointer that differs only in its pointee, cast."""
    value = body.value(id)
    if isinstance(value.type, PointerType) and isinstance(type, PointerType):
        return body.cast(value, type)
    return body.typed(id, type)


def _copy(body: Body, op: Op) -> None:
    value = body.value(op.operands[0])
    if "\0" in value.text:
        body.define(op, value.type, f"select i1 true, {value}, {value}")
    else:
        body.alias(op, value)


def _member(type: Type, indices: Sequence[int]) -> Type:
    for index in indices:
        member = member_type(type, index)
        if member is None:
            raise Corrupt(f"{type} has no member {index}")
        type = member
    return type


def _split_path(whole: Operand, indices: Sequence[int]) -> tuple[str, int | None]:
    """The indices for `extractvalue`, each after a comma, and the lane of a vector at their end."""
    if not indices:
        raise Corrupt("it has no index")
    in_vector = isinstance(_member(whole.type, indices[:-1]), VectorType)
    path = indices[:-1] if in_vector else indices
    return "".join(f", {index}" for index in path), indices[-1] if in_vector else None


def _extract(body: Body, op: Op) -> None:
    whole, indices = body.value(op.operands[0]), op.operands[1:]
    type, (path, lane) = _member(whole.type, indices), _split_path(whole, indices)
    if lane is None:
        return body.define(op, type, f"extractvalue {whole}{path}")
    if path:
        whole = body.temporary(_member(whole.type, indices[:-1]), f"extractvalue {whole}{path}")
    return body.define(op, type, f"extractelement {whole}, i32 {lane}")


def _insert(body: Body, op: Op) -> None:
    whole, indices = body.value(op.operands[1]), op.operands[2:]
    part = pointer_as(body, op.operands[0], _member(whole.type, indices))
    path, lane = _split_path(whole, indices)
    if lane is not None and not path:
        return body.define(op, whole.type, f"insertelement {whole}, {part}, i32 {lane}")
    if lane is not None:
        vector = body.temporary(_member(whole.type, indices[:-1]), f"extractvalue {whole}{path}")
        part = body.temporary(vector.type, f"insertelement {vector}, {part}, i32 {lane}")
    return body.define(op, whole.type, f"insertvalue {whole}, {part}{path}")


def _construct(body: Body, op: Op) -> None:
    type, members = body.types[op.type], []
    for part in map(body.value, op.operands):
        if isinstance(type, VectorType) and isinstance(part.type, VectorType):
            lanes = [f"extractelement {part}, i32 {lane}" for lane in range(part.type.count)]
            members += [body.temporary(part.type.element, text) for text in lanes]
        else:
            members.append(part)
    check_members(type, members)
    whole = Operand(type, "undef")
    for index, member in enumerate(members):
        form = "insertelement {}, {}, i32 {}" if isinstance(type, VectorType) else _INSERT_VALUE
        whole = body.temporary(type, form.format(whole, member, index))
    body.alias(op, whole)


_INSERT_VALUE = "insertvalue {}, {}, {}"


def _extract_dynamic(body: Body, op: Op) -> None:
    vector, index = map(body.value, op.operands[:2])
    body.define(op, vector.type.scalar, f"extractelement {vector}, {index}")


def _insert_dynamic(body: Body, op: Op) -> None:
    vector, element, index = map(body.value, op.operands[:3])
    body.define(op, vector.type, f"insertelement {vector}, {element}, {index}")


def _shuffled(lhs: Operand, rhs: Operand, picks: Sequence[int]) -> tuple[Type, str]:
    mask = ", ".join(["i32 undef" if pick == UNDEFINED_LANE else f"i32 {pick}" for pick in picks])
    mask = f"<{mask}>" if any(picks) else "zeroinitializer"
    text = f"shufflevector {lhs}, {rhs}, {VectorType(I32, len(picks))} {mask}"
    return VectorType(lhs.type.scalar, len(picks)), text


def _shuffle(body: Body, op: Op) -> None:
    vectors, picks = [body.value(id) for id in op.operands[:2]], op.operands[2:]
    first, second = (vector.type.lanes for vector in vectors)
    if not picks or not all(isinstance(vector.type, VectorType) for vector in vectors):
        raise Corrupt("it needs two vectors, and a lane to pick")
    if any(first + second <= pick != UNDEFINED_LANE for pick in picks):
        raise Corrupt(f"it picks a lane past the {first + second} that it has")
    if first != second:  # LLVM's two have one length
        longest, short = max(first, second), int(second < first)
        padded = [*range(min(first, second)), *[UNDEFINED_LANE] * abs(first - second)]
        vectors[short] = body.temporary(*_shuffled(vectors[short], vectors[short], padded))
        picks = [p if p < first or p == UNDEFINED_LANE else p - first + longest for p in picks]
    body.define(op, *_shuffled(vectors[0], vectors[1], picks))


def _scale(body: Body, op: Op) -> None:
    vector, factor = map(body.value, op.operands[:2])
    empty = Operand(vector.type, "undef")
    one = body.temporary(vector.type, f"insertelement {empty}, {factor}, i32 0")
    spread = body.temporary(*_shuffled(one, empty, [0] * vector.type.lanes))
    body.define(op, vector.type, f"fmul {fast_math_flags(body, op)}{vector}, {spread.text}")


_ACCESS_CHAINS = ("AccessChain", "InBoundsAccessChain", "PtrAccessChain", "InBoundsPtrAccessChain")
OPERATIONS: dict[str, Callable[[Body, Op], None]] = {
    **dict.fromkeys(_BINARY, _binary),
    **dict.fromkeys([*_COMPARES, "IsNan"], _compare),
    **dict.fromkeys(CONVERSIONS, _convert),
    **dict.fromkeys(_ACCESS_CHAINS, _address),
    **dict.fromkeys(("FNegate", "SNegate", "Not", "LogicalNot"), _unary),
    **dict.fromkeys(("SMod", "FMod"), _modulo),
    **dict.fromkeys(("Any", "All"), _any_or_all),
    "Select": _select,
    "CopyObject": _copy,
    "CompositeExtract": _extract,
    "CompositeInsert": _insert,
    "CompositeConstruct": _construct,
    "VectorExtractDynamic": _extract_dynamic,
    "VectorInsertDynamic": _insert_dynamic,
    "VectorShuffle": _shuffle,
    "VectorTimesScalar": _scale,
}
