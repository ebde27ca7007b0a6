"""Spells out, in plain instructions, the LLVM intrinsics that SPIR-V and IGC both lack."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import cast

from genxpy.ir import (
    I1,
    I8,
    I32,
    Builder,
    Call,
    FloatType,
    FunctionType,
    IntType,
    Module,
    Undef,
    Value,
    VectorType,
    constant,
)
from genxpy.ir.intrinsics import mangle
from genxpy.spirv.writer.calls import llvm_stem


def expand_intrinsics(module: Module) -> None:
    for function in module.functions:
        expand = _EXPANSIONS.get(llvm_stem(function.name or "") or "")
        for call in function.users if expand else ():
            if expand and isinstance(call, Call) and call.callee is function:
                call.replace_with(expand(Builder.before(call), call))


def _bits(value: Value) -> int:
    return cast(IntType | FloatType, value.type.scalar).bits


def _swap_bytes(build: Builder, call: Call) -> Value:
    size, lanes = _bits(call) // 8, call.type.lanes
    data = build.bitcast(call.arguments[0], VectorType(I8, size * lanes))
    picks = [lane * size + size - 1 - byte for lane in range(lanes) for byte in range(size)]
    return build.bitcast(build.shuffle(data, None, picks), call.type)


def _combine(build: Builder, operation: str, a: Value, b: Value) -> Value:
    if operation in ("fmax", "fmin"):
        name = f"llvm.{operation[1:]}num.{mangle(a.type)}"
        return build.call(build.module.declare(name, FunctionType(a.type, [a.type] * 2)), [a, b])
    if operation[1:] in ("max", "min"):
        predicate = operation[0] + ("gt" if operation[1:] == "max" else "lt")
        return build.select(build.compare(predicate, a, b), a, b)
    return build.binary(operation, a, b)


def _reduce(operation: str, build: Builder, call: Call) -> Value:
    *start, vector = call.arguments
    in_order = start and not {"fast", "reassoc"} & set(call.flags)
    while not in_order and (count := vector.type.lanes) % 2 == 0:
        low = build.shuffle(vector, None, range(count // 2))
        high = build.shuffle(vector, None, range(count // 2, count))
        vector = _combine(build, operation, low, high)
    start += [build.extract_element(vector, at) for at in range(vector.type.lanes)]
    total, *rest = start
    for lane in rest:
        total = _combine(build, operation, total, lane)
    return total


def _with_overflow(signed: bool, opcode: str, build: Builder, call: Call) -> Value:
    a, b = call.arguments
    result = build.binary(opcode, a, b)
    overflow: Value
    if opcode == "mul":  # dividing the product again gives the other factor, unless it wrapped
        trivial: Value = build.compare("eq", a, 0)
        if signed:  # -1 as a divisor could itself overflow
            trivial = build.or_(trivial, minus_one := build.compare("eq", a, -1))
        divisor = build.select(trivial, 1, a)
        quotient = build.binary("sdiv" if signed else "udiv", result, divisor)
        overflow = build.and_(build.not_(trivial), build.compare("ne", quotient, b))
        if signed:
            least = build.compare("eq", b, 1 << _bits(a) - 1)
            overflow = build.or_(overflow, build.and_(minus_one, least))
    elif signed:
        went_down = build.compare("slt", result, a)
        overflow = build.xor(went_down, build.compare("slt" if opcode == "add" else "sgt", b, 0))
    else:
        overflow = build.compare("ult" if opcode == "add" else "ugt", result, a)
    return build.insert_value(build.insert_value(Undef(call.type), result, 0), overflow, 1)


def _three_way(sign: str, build: Builder, call: Call) -> Value:
    a, b = call.arguments
    above, below = (build.compare(sign + order, a, b) for order in ("gt", "lt"))
    return build.sub(build.zext(above, call.type), build.zext(below, call.type))


def _propagating_extreme(predicate: str, build: Builder, call: Call) -> Value:
    """`maximum` or `minimum`: a NaN wins, and -0 is below +0."""
    a, b = call.arguments
    integer = a.type.with_scalar(IntType(_bits(a)))
    patterns = build.bitcast(a, integer), build.bitcast(b, integer)
    tie = build.bitcast(build.binary("and" if predicate == "ogt" else "or", *patterns), a.type)
    best = build.select(build.compare(predicate, a, b), a, b)
    best = build.select(build.compare("oeq", a, b), tie, best)
    return build.select(build.compare("uno", a, b), constant(a.type, float("nan")), best)


def _leading_zeros(build: Builder, call: Call) -> Value:
    """By GenX's instruction for 32 bits, a piece at a time from the lowest."""
    value, bits, word = call.arguments[0], _bits(call), call.type.with_scalar(I32)
    count: Value = constant(word, 0)
    for shift in range(0, bits, 32):
        piece = build.lshr(value, shift) if shift else value
        piece = build.trunc(piece, word) if bits > 32 else build.zext(piece, word)
        zeros: Value = build.intrinsic("llvm.genx.lzd", piece, type=word)
        if shift:
            zeros = build.add(zeros, build.select(build.compare("eq", piece, 0), count, 0))
        count = zeros
    count = build.sub(count, -bits % 32) if bits % 32 else count
    return build.zext(count, call.type) if bits > 32 else build.trunc(count, call.type)


def _is_constant(_: Builder, call: Call) -> Value:
    return constant(I1, 0)


_REDUCTIONS = (
    "add", "mul", "and", "or", "xor", "smax", "smin", "umax", "umin",
    "fadd", "fmul", "fmax", "fmin",
)  # fmt: skip
_EXPANSIONS: dict[str, Callable[[Builder, Call], Value]] = {
    "bswap": _swap_bytes,
    "ctlz": _leading_zeros,
    "is.constant": _is_constant,
    "maximum": partial(_propagating_extreme, "ogt"),
    "minimum": partial(_propagating_extreme, "olt"),
    **{f"{sign}cmp": partial(_three_way, sign) for sign in "su"},
    **{f"vector.reduce.{name}": partial(_reduce, name) for name in _REDUCTIONS},
    **{
        f"{sign}{opcode}.with.overflow": partial(_with_overflow, sign == "s", opcode)
        for sign in "su"
        for opcode in ("add", "sub", "mul")
    },
}
