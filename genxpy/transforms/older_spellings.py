"""Rewrites what today's front ends call into intrinsics that older versions of IGC know."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from math import log, log2

from genxpy.analysis.memory.messages import decode
from genxpy.analysis.memory.view import plan_of
from genxpy.ir import (
    FLOAT,
    HALF,
    I8,
    I32,
    I64,
    TRUE,
    VOID,
    Builder,
    Call,
    Constant,
    Function,
    Undef,
    Value,
    VectorType,
    Zero,
    as_int,
    constant,
)

_Spell = Callable[[Builder, Call], Value | None]
"""Builds what stands for a call. It gives `None`, and builds nothing, if it cannot."""

_GATEWAY, _SIGNAL_DESCRIPTOR = 3, 1 << 25 | 4


def respell(function: Function) -> bool:
    """Replace the calls of a declaration, and remove it. False if some are left."""
    spell = _SPELLINGS.get(function.operation.name) if function.operation else None
    for call in list(function.users) if spell else ():
        if not isinstance(call, Call) or call.callee is not function or not call.named_operands:
            continue
        if spell and (new := spell(Builder.before(call), call)):
            if call.type is not VOID:
                call.replace_uses_with(new)
            call.erase()
    if function.use_count:
        return False
    function.erase()
    return True


def _math(name: str, before: float, after: float, build: Builder, call: Call) -> Value | None:
    """`after * name(before * a)`, on the math unit, which has no doubles."""
    if call.type.scalar not in (FLOAT, HALF):
        return None
    a, *rest = call.arguments
    a = a if before == 1 else build.fmul(a, constant(a.type, before))
    result = build.intrinsic(f"llvm.genx.{name}", a, *rest, type=call.type)
    return result if after == 1 else build.fmul(result, constant(a.type, after))


def _divide(build: Builder, call: Call) -> Value:
    *a, b = call.arguments
    return build.fdiv(a[0] if a else constant(b.type, 1.0), b, flags=["arcp"])


def _to_bfloat(build: Builder, call: Call) -> Value:
    halves = VectorType(HALF, call.type.lanes) if isinstance(call.type, VectorType) else HALF
    return build.bitcast(build.intrinsic("bf.cvt", call.arguments[0], type=halves), call.type)


def _from_bfloat(build: Builder, call: Call) -> Value:
    halves = VectorType(HALF, call.type.lanes) if isinstance(call.type, VectorType) else HALF
    return build.intrinsic("bf.cvt", build.bitcast(call.arguments[0], halves), type=call.type)


def _block_2d(build: Builder, call: Call) -> Value | None:
    """From the form with a descriptor to the one with an operand for each of its fields."""
    message, named = decode(call), call.named_operands
    hints = getattr(named["cache"], "lanes", None) if isinstance(named["cache"], Constant) else None
    if not message or not message.shape or not hints or len(hints) != 2:
        return None
    shape, header = message.shape, named["descriptor"]
    base = build.extract_element(build.bitcast(header, VectorType(I64, 8)), 0)
    width, height, pitch, x, y = (build.extract_element(header, dword) for dword in range(2, 7))
    corner = build.add(x, named["x_offset"]), build.add(y, named["y_offset"])
    form = shape.element.bit_length(), 1 + shape.transposed, shape.blocks, shape.width, shape.height
    result = build.intrinsic(
        f"lsc.{message.kind}2d.stateless",
        [
            named["mask"],
            *[constant(I8, as_int(hint) or 0) for hint in hints],
            *form,
            int(shape.vnni),
        ]
        + [base, width, height, pitch, *corner]
        + ([message.data] if message.data else []),
        type=call.type,
    )
    old = plan_of(message).old
    keeps_old = old is not None and not isinstance(old, Undef) and named["mask"] is not TRUE
    return build.select(named["mask"], result, old) if old and keeps_old else result


def _arrive(build: Builder, call: Call) -> Value:
    """As a raw send, which is how older ESIMD headers signal a named barrier."""
    word: Value = constant(I32, 0)
    for name, bit in (("id", 0), ("role", 14), ("producers", 16), ("consumers", 24)):
        word = build.or_(word, build.shl(build.zext(call.operand(name), I32), bit))
    payload = build.insert_element(Zero(VectorType(I32, 8)), word, 2)
    return build.intrinsic("raw.send.noresult", 0, TRUE, _GATEWAY, _SIGNAL_DESCRIPTOR, payload)


def _clock(build: Builder, call: Call) -> Value | None:
    if call.type is not I64:
        return None
    return build.bitcast(build.intrinsic("timestamp", type=VectorType(I32, 2)), I64)


_MATH = {
    **{name: (name, 1.0, 1.0) for name in ("sin", "cos", "sqrt", "rsqrt")},
    "powr": ("pow", 1.0, 1.0),
    "exp2": ("exp", 1.0, 1.0),
    "exp": ("exp", 1 / log(2), 1.0),
    "exp10": ("exp", log2(10), 1.0),
    "log2": ("log", 1.0, 1.0),
    "log": ("log", 1.0, log(2)),
    "log10": ("log", 1.0, 1 / log2(10)),
}
_DESCRIBED = ("load", "load.transpose", "load.vnni", "store", "prefetch")
_SPELLINGS: dict[str, _Spell] = {
    **{f"__spirv_ocl_native_{name}": partial(_math, *how) for name, how in _MATH.items()},
    "__spirv_ocl_native_recip": _divide,
    "__spirv_ocl_native_divide": _divide,
    "__spirv_ConvertFToBF16INTEL": _to_bfloat,
    "__spirv_ConvertBF16ToFINTEL": _from_bfloat,
    "__spirv_ReadClockKHR": _clock,
    "llvm.genx.nbarrier.arrive": _arrive,
    **{
        "llvm.genx.lsc.{}.2d.ugm.desc{}{}".format(*form.partition(".")): _block_2d
        for form in _DESCRIBED
    },
}
