"""Spells out, in plain instructions, the LLVM intrinsics that SPIR-V and IGC both lack."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import cast

from genxpy.formats.spirv.writer.calls import llvm_stem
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
    as_int,
    constant,
)
from genxpy.ir.building.intrinsics import mangle


def expand_intrinsics(module: Module) -> None:
    for function in module.functions:
        expand = _EXPANSIONS.get(llvm_stem(function.name or "") or "")
        for call in function.users if expand else ():
            if expand and isinstance(call, Call) and call.callee is function:
                value = expand(Builder.before(call), call)
                if value is not call:
                    call.replace_with(value)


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
    result, overflow = _overflowing(signed, opcode, build, call)
    return build.insert_value(build.insert_value(Undef(call.type), result, 0), overflow, 1)


def _overflowing(signed: bool, opcode: str, build: Builder, call: Call) -> tuple[Value, Value]:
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
    return result, overflow


def _three_way(sign: str, build: Builder, call: Call) -> Value:
    a, b = call.arguments
    above, below = (build.compare(sign + order, a, b) for order in ("gt", "lt"))
    return build.sub(build.zext(above, call.type), build.zext(below, call.type))


def _propagating_extreme(predicate: str, build: Builder, call: Call) -> Value:
    """`maximum` or `minimum`: a NaN wins, and -0 is below +0."""
    a, b = call.arguments
    patterns = _pattern(build, a), _pattern(build, b)
    tie = build.bitcast(build.binary("and" if predicate == "ogt" else "or", *patterns), a.type)
    best = build.select(build.compare(predicate, a, b), a, b)
    best = build.select(build.compare("oeq", a, b), tie, best)
    return build.select(build.compare("uno", a, b), constant(a.type, float("nan")), best)


def _saturating(opcode: str, build: Builder, call: Call) -> Value:
    """Signed overflow leaves the sign that the true result lacks."""
    (result, overflow), top = _overflowing(True, opcode, build, call), _bits(call) - 1
    return build.select(overflow, build.xor(build.ashr(result, top), 1 << top), result)


def _pattern(build: Builder, value: Value) -> Value:
    return build.bitcast(value, value.type.with_scalar(IntType(_bits(value))))


def _copy_sign(build: Builder, call: Call) -> Value:
    size, sign = (_pattern(build, value) for value in call.arguments)
    top = 1 << _bits(call) - 1
    return build.bitcast(build.or_(build.and_(size, top - 1), build.and_(sign, top)), call.type)


def _is_of_class(build: Builder, call: Call) -> Value:
    """Each class of floats is a range of bit patterns."""
    value, wanted = call.arguments[0], as_int(call.arguments[1]) or 0
    if value.type.scalar.text not in _FRACTION_BITS:
        return call  # the writer refuses it
    normal, top = 1 << _FRACTION_BITS[value.type.scalar.text], 1 << _bits(value) - 1
    infinity, pattern = top - normal, _pattern(build, value)
    quiet, size = infinity + normal // 2, build.and_(pattern, top - 1)
    positive = [(0, 1), (1, normal), (normal, infinity), (infinity, infinity + 1)]
    classes = [  # in the order of the bits of `wanted`
        (size, infinity + 1, quiet),
        (size, quiet, top),
        *((pattern, top + low, top + end) for low, end in reversed(positive)),
        *((pattern, low, end) for low, end in positive),
    ]
    found: Value = constant(call.type, 0)
    for bit, (number, low, end) in enumerate(classes):
        if wanted >> bit & 1:
            found = build.or_(found, build.compare("ult", build.sub(number, low), end - low))
    return found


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


_FRACTION_BITS = {"half": 10, "float": 23, "double": 52}
_REDUCTIONS = (
    "add", "mul", "and", "or", "xor", "smax", "smin", "umax", "umin",
    "fadd", "fmul", "fmax", "fmin",
)  # fmt: skip
_EXPANSIONS: dict[str, Callable[[Builder, Call], Value]] = {
    "bswap": _swap_bytes,
    "copysign": _copy_sign,
    "ctlz": _leading_zeros,
    "is.fpclass": _is_of_class,
    "sadd.sat": partial(_saturating, "add"),
    "ssub.sat": partial(_saturating, "sub"),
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
