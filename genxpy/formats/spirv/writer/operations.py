"""Writes the operations that only compute: arithmetic, compares, casts, vectors and addresses."""

from __future__ import annotations

from collections.abc import Callable
from typing import cast

from genxpy.formats.spirv.equivalents import (
    BINARY,
    CASTS,
    COMPARES,
    CONSTANT_SPACE,
    FAST_MATH,
    GENERIC_SPACE,
    LOGICAL,
    UNDEFINED_LANE,
    WRAP_FLAGS,
    WRAPPING,
)
from genxpy.formats.spirv.writer.assembly import Unwritable
from genxpy.formats.spirv.writer.scope import Operation, Result, Scope
from genxpy.ir import (
    I1,
    I8,
    I32,
    ArrayType,
    Constant,
    ConstantInt,
    PointerType,
    StructType,
    Type,
    Undef,
    Value,
    VectorType,
    as_int,
    zero,
)

_ON_BITS = LOGICAL | {"add": LOGICAL["xor"], "sub": LOGICAL["xor"], "mul": LOGICAL["and"]}
_EQUALITIES = {"eq": "LogicalEqual", "ne": "LogicalNotEqual"}


def translate(scope: Scope, op: Operation) -> Result:
    if op.opcode not in OPERATIONS:
        raise Unwritable(f"SPIR-V has no '{op.opcode}'")
    return OPERATIONS[op.opcode](scope, op)


def with_flags(scope: Scope, op: Operation, result: Result) -> Result:
    """Decorate the result with the flags that SPIR-V has for its operation."""
    fast = 0
    for flag in op.flags:
        if flag in WRAP_FLAGS and op.opcode in WRAPPING:
            scope.decorate(result, WRAP_FLAGS[flag])
        elif flag in FAST_MATH:
            fast |= scope.out.enum("FPFastMathMode", FAST_MATH[flag])
        else:
            scope.omit(flag)
    if fast:
        scope.decorate(result, "FPFastMathMode", fast)
    return result


def _from_bits(scope: Scope, value: Value, type: Type, signed: bool) -> Result:
    ones, zeros = scope.number(-1 if signed else 1, type), scope.id(zero(type))
    return scope.emit("Select", type, scope.id(value), ones, zeros)


def _to_bits(scope: Scope, number: Result) -> Result:
    type = number.type
    low = scope.emit("BitwiseAnd", type, number.id, scope.number(1, type))
    return scope.emit("INotEqual", type.with_scalar(I1), low.id, scope.id(zero(type)))


def _binary(scope: Scope, op: Operation) -> Result:
    if op.type.scalar is not I1:
        result = scope.emit(BINARY[op.opcode], op.type, *map(scope.id, op.operands))
        return with_flags(scope, op, result) if op.flags else result
    if op.opcode in _ON_BITS:
        return scope.emit(_ON_BITS[op.opcode], op.type, *map(scope.id, op.operands))
    # The only defined divisor of one bit is 1, and the only defined shift is 0.
    return scope.get(zero(op.type) if op.opcode.endswith("rem") else op.operands[0])


def _negate(scope: Scope, op: Operation) -> Result:
    return with_flags(scope, op, scope.emit("FNegate", op.type, scope.id(op.operands[0])))


def _compare(scope: Scope, op: Operation) -> Result:
    predicate, type = op.detail, op.operands[0].type
    if predicate in ("true", "false"):
        return Result(scope.number(predicate == "true", op.type), op.type)
    name = COMPARES[f"{op.opcode} {predicate}"]
    if isinstance(type.scalar, PointerType):
        number = type.with_scalar(scope.unit.size_type)
        ids = [scope.emit("ConvertPtrToU", number, scope.get(v).id).id for v in op.operands]
    elif type.scalar is I1 and predicate not in _EQUALITIES:
        wide = type.with_scalar(I8)
        ids = [_from_bits(scope, v, wide, predicate[0] == "s").id for v in op.operands]
    else:
        name = _EQUALITIES[predicate] if type.scalar is I1 else name
        ids = [scope.id(value) for value in op.operands]
    return with_flags(scope, op, scope.emit(name, op.type, *ids))


def _cast(scope: Scope, op: Operation) -> Result:
    source, opcode = op.operands[0], op.opcode
    if opcode == "bitcast":
        return scope.convert(scope.get(source), op.type)
    if source.type.scalar is I1 and opcode != "inttoptr":
        return _from_bits(scope, source, op.type, opcode in ("sext", "sitofp"))
    if source.type.scalar is I1:
        number = _from_bits(scope, source, source.type.with_scalar(I32), False)
    else:
        number = scope.get(source)
    if op.type.scalar is not I1:
        return scope.emit(CASTS[opcode], op.type, number.id)
    if opcode != "trunc":
        number = scope.emit(CASTS[opcode], op.type.with_scalar(I32), number.id)
    return _to_bits(scope, number)


def _change_space(scope: Scope, op: Operation) -> Result:
    result = scope.get(op.operands[0])
    source, target = result.type.scalar, cast(PointerType, op.type.scalar)
    if not isinstance(source, PointerType):
        raise Unwritable(f"a {source} has no address space")
    if len({scope.unit.types.storage_class(t.address_space) for t in (source, target)}) == 1:
        return scope.convert(result, op.type)
    if CONSTANT_SPACE in (source.address_space, target.address_space):
        raise Unwritable("SPIR-V has no cast from or to constant memory; use address space 1")
    for name, space, needed in (
        ("PtrCastToGeneric", GENERIC_SPACE, source.address_space != GENERIC_SPACE),
        ("GenericCastToPtr", target.address_space, target.address_space != GENERIC_SPACE),
    ):
        if needed:
            type = op.type.with_scalar(PointerType(source.pointee, space))
            result = scope.emit(name, type, result.id)
    return scope.convert(result, op.type) if target.pointee else result


def reached_type(op: Operation) -> Type:
    """What the result of a `getelementptr` points to."""
    type: Type = op.detail
    for index in op.operands[2:]:
        if isinstance(type, StructType):
            type = type.fields[as_int(index) or 0]
        elif isinstance(type, (ArrayType, VectorType)):
            type = type.element
    return type


def _address(scope: Scope, op: Operation) -> Result:
    base, *indices = op.operands
    if not isinstance(op.type, PointerType):
        raise Unwritable("SPIR-V 1.4 has no getelementptr on vectors; compute with integers")
    if not indices:
        return scope.get(base)
    space = op.type.address_space
    ids = [scope.id(base, PointerType(op.detail, space))]
    ids += [_from_bits(scope, i, I32, True).id if i.type is I1 else scope.id(i) for i in indices]
    name = "InBoundsPtrAccessChain" if "inbounds" in op.flags else "PtrAccessChain"
    return scope.emit(name, PointerType(reached_type(op), space), *ids)


def _select(scope: Scope, op: Operation) -> Result:
    condition, if_true, if_false = op.operands
    first = scope.get(if_true)
    ids = scope.id(condition), first.id, scope.id(if_false, first.type)
    return scope.emit("Select", first.type, *ids)


def _freeze(scope: Scope, op: Operation) -> Result:
    source = op.operands[0]
    if isinstance(source, Undef):
        return scope.get(zero(op.type))
    scope.omit("freeze", "freeze")
    return scope.get(source)


def _lane(scope: Scope, vector: Value, index: Value) -> tuple[bool, int]:
    """Whether the index is a literal; and that, or else its id."""
    if isinstance(index, ConstantInt) and index.unsigned < vector.type.lanes:
        return True, index.unsigned
    return False, _from_bits(scope, index, I32, False).id if index.type is I1 else scope.id(index)


def _extract_element(scope: Scope, op: Operation) -> Result:
    vector, index = op.operands
    fixed, lane = _lane(scope, vector, index)
    name = "CompositeExtract" if fixed else "VectorExtractDynamic"
    return scope.emit(name, op.type, scope.id(vector), lane)


def _insert_element(scope: Scope, op: Operation) -> Result:
    vector, element, index = op.operands
    fixed, lane = _lane(scope, vector, index)
    if fixed:
        return scope.emit("CompositeInsert", op.type, scope.id(element), scope.id(vector), lane)
    return scope.emit("VectorInsertDynamic", op.type, scope.id(vector), scope.id(element), lane)


def _shuffle(scope: Scope, op: Operation) -> Result:
    lhs, rhs, mask = op.operands
    lanes = mask.lanes if isinstance(mask, Constant) else None
    if lanes is None:
        raise Unwritable("its mask is not a list of numbers")
    picks = [lane.unsigned if isinstance(lane, ConstantInt) else UNDEFINED_LANE for lane in lanes]
    return scope.emit("VectorShuffle", op.type, scope.id(lhs), scope.id(rhs), *picks)


def _extract_value(scope: Scope, op: Operation) -> Result:
    return scope.emit("CompositeExtract", op.type, scope.id(op.operands[0]), *op.detail)


def _insert_value(scope: Scope, op: Operation) -> Result:
    aggregate, element = op.operands
    return scope.emit(
        "CompositeInsert", op.type, scope.id(element), scope.id(aggregate), *op.detail
    )


OPERATIONS: dict[str, Callable[[Scope, Operation], Result]] = {
    **dict.fromkeys(BINARY, _binary),
    **dict.fromkeys(CASTS, _cast),
    "fneg": _negate,
    "icmp": _compare,
    "fcmp": _compare,
    "addrspacecast": _change_space,
    "getelementptr": _address,
    "select": _select,
    "freeze": _freeze,
    "extractelement": _extract_element,
    "insertelement": _insert_element,
    "shufflevector": _shuffle,
    "extractvalue": _extract_value,
    "insertvalue": _insert_value,
}
