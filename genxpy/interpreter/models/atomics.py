"""Models of atomic operations: LLVM's, SPIR-V's and those of the messages before LSC."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from genxpy.interpreter.models.model import GENX, INTERNAL, Model, acts, gives
from genxpy.interpreter.models.pointers import load, locate, store
from genxpy.interpreter.models.scattered import (
    Scattered,
    byte_count,
    enabled_addresses,
    size_of,
    surface,
)
from genxpy.interpreter.state import access
from genxpy.interpreter.state.access import Request
from genxpy.interpreter.state.thread import Thread
from genxpy.ir import DOUBLE, FLOAT, HALF, AtomicRMW, Call, CmpXchg, FloatType, Type
from genxpy.runtime.errors import require
from genxpy.runtime.memory import GLOBAL
from genxpy.runtime.values import Vector, as_bytes, undefined_bytes
from genxpy.semantics import floats
from genxpy.semantics.bits import Bits
from genxpy.semantics.integers import least, most
from genxpy.semantics.lanes import Lanes, marks
from genxpy.semantics.moves import write as write_lanes

# Each takes the float type of that width, the old value, and its own operands.
_OPERATIONS: dict[str, tuple[int, Callable[..., Bits]]] = {
    "load": (0, lambda _, old: old),
    "inc": (0, lambda _, old: old + 1),
    "dec": (0, lambda _, old: old - 1),
    "xchg": (1, lambda _, old, a: a),
    "add": (1, lambda _, old, a: old + a),
    "sub": (1, lambda _, old, a: old - a),
    "and": (1, lambda _, old, a: old & a),
    "nand": (1, lambda _, old, a: ~(old & a)),
    "or": (1, lambda _, old, a: old | a),
    "xor": (1, lambda _, old, a: old ^ a),
    "smin": (1, lambda _, old, a: least(old, a, True)),
    "smax": (1, lambda _, old, a: most(old, a, True)),
    "umin": (1, lambda _, old, a: least(old, a, False)),
    "umax": (1, lambda _, old, a: most(old, a, False)),
    "fadd": (1, lambda type, old, a: old.floating("fadd", type, a)),
    "fsub": (1, lambda type, old, a: old.floating("fsub", type, a)),
    "fmin": (1, partial(floats.extreme, False, False)),
    "fmax": (1, partial(floats.extreme, True, False)),
    "cas": (2, lambda _, old, expected, new: old.equals(expected).select(new, old)),
    "fcas": (
        2,
        lambda t, old, expected, new: floats.compare("oeq", t, old, expected).select(new, old),
    ),
}
_FLOATS = {16: HALF, 32: FLOAT, 64: DOUBLE}

LSC_OPERATIONS = dict(enumerate(
    ["inc", "dec", "load", "xchg", "add", "sub", "smin", "smax", "umin", "umax", "cas", "fadd",
     "fsub", "fmin", "fmax", "fcas", "and", "or", "xor"],
    start=8,
))  # fmt: skip
_LEGACY = {
    **{name: name for name in ("add", "sub", "inc", "dec", "and", "or", "xor", "xchg")},
    **{name: name for name in ("fmin", "fmax", "fadd", "fsub")},
    "min": "umin", "max": "umax", "imin": "smin", "imax": "smax", "cmpxchg": "cas",
    "fcmpwr": "fcas",
}  # fmt: skip
_SPIRV = {
    "Exchange": "xchg", "IIncrement": "inc", "IDecrement": "dec", "IAdd": "add", "ISub": "sub",
    "SMin": "smin", "SMax": "smax", "UMin": "umin", "UMax": "umax", "And": "and", "Or": "or",
    "Xor": "xor", "FAddEXT": "fadd", "FMinEXT": "fmin", "FMaxEXT": "fmax",
}  # fmt: skip


def _update(
    thread: Thread, request: Request, name: str, sources: Sequence[Vector], type: Type | None = None
) -> Vector:
    """Change one element, and return what it was."""
    (arity, formula), width = _OPERATIONS[name], 8 * request.size
    type = type if isinstance(type, FloatType) else _FLOATS.get(width)
    require(type or name[0] != "f")
    old = access.read(thread, request).regroup(width)
    sources = [source.move_bits(lambda bits: bits.resize(width)) for source in sources[:arity]]
    if name != "load":
        new: Any = Lanes(formula(type, old.value, *[source.value for source in sources]))
        new = new.tainted(*marks(sources if name == "xchg" else [old, *sources]))
        access.write(thread, request, as_bytes(new))
    return old


def update_lanes(
    thread: Thread,
    op: Call,
    message: Scattered,
    name: str,
    sources: Sequence[Vector],
    old: Vector | None,
) -> Vector:
    total, width = size_of(thread, op.type), 8 * message.slot
    sources = sources[: _OPERATIONS[name][0]]
    require(all(byte_count(value) == total for value in (*sources, *filter(None, [old]))))
    require(not total % message.slot and max(message.addresses, default=0) < total // message.slot)
    result: Any = (old or undefined_bytes(total)).regroup(width)
    for lane, address in message.addresses.items():
        request = Request(message.space, [address], message.size, partial(_constant, lane), True)
        own = [source.regroup(width).take((lane,)) for source in sources]
        before: Any = _update(thread, request, name, own).move_bits(lambda bits: bits.resize(width))
        result = write_lanes(result, before, (lane,))
    return result.regroup(8 * total // op.type.lanes)  # type: ignore[no-any-return]


def _constant(lane: int, _: int) -> int:
    return lane


def _legacy(
    family: str, name: str, thread: Thread, op: Call, mask: Vector, *rest: Vector
) -> Vector:
    space, (offsets, *sources) = (
        (GLOBAL, rest) if family == "svm.atomic" else (surface(rest[0]), rest[1:])
    )
    old = None if family == "dword.atomic2" else sources.pop()
    if name == "cas":  # the new value comes first here, unlike in `fcmpwr` and in LSC
        sources.reverse()
    size = size_of(thread, op.type) // op.type.lanes
    message = Scattered(space, enabled_addresses(mask, offsets), size, size)
    return update_lanes(thread, op, message, name, sources, old)


def _at_pointer(
    thread: Thread, op: Any, type: Type, name: str, pointer: Vector, *sources: Vector
) -> Vector:
    require(type.lanes == 1 and name in _OPERATIONS and all(x.value.count == 1 for x in sources))
    space, address = locate(op.operands[0].type, pointer)
    request = Request(space, [address], size_of(thread, type), atomic=True)
    return _update(thread, request, name, sources, type)


def _read_modify_write(thread: Thread, op: AtomicRMW, pointer: Vector, value: Vector) -> Vector:
    name = op.detail.operation or ""
    return _at_pointer(
        thread, op, op.type, {"min": "smin", "max": "smax"}.get(name, name), pointer, value
    )


def _exchange(thread: Thread, op: CmpXchg, pointer: Vector, expected: Vector, new: Vector) -> Any:
    old = _at_pointer(thread, op, op.operands[1].type, "cas", pointer, expected, new)
    return old, Lanes(old.value.equals(expected.value)).tainted(*marks((old, expected)))


def _spirv(name: str, thread: Thread, op: Call, pointer: Vector, *rest: Vector) -> Vector:
    sources = (rest[4], rest[3]) if name == "cas" else rest[2:]
    return _at_pointer(thread, op, op.type, name, pointer, *sources)


def _spirv_load(thread: Thread, op: Call, pointer: Vector, *_: Vector) -> Any:
    return load(thread, *locate(op.operands[0].type, pointer), op.type, atomic=True)


def _spirv_store(thread: Thread, op: Call, pointer: Vector, *rest: Vector) -> None:
    store(thread, *locate(op.operands[0].type, pointer), op.operands[3].type, rest[2], atomic=True)


def models() -> Iterator[Model]:
    summary = "atomic update of one element"
    yield Model("atomicrmw", summary, _read_modify_write)
    yield Model("cmpxchg", summary, _exchange)
    for suffix, name in _SPIRV.items():
        shape = gives(3 + _OPERATIONS[name][0])
        yield Model(f"__spirv_Atomic{suffix}", summary, partial(_spirv, name), shape)
    for suffix in ("CompareExchange", "CompareExchangeWeak"):
        yield Model(f"__spirv_Atomic{suffix}", summary, partial(_spirv, "cas"), gives(6))
    yield Model("__spirv_AtomicLoad", summary, _spirv_load, gives(3))
    yield Model("__spirv_AtomicStore", summary, _spirv_store, acts(4))
    for name in ("fmin", "fmax"):
        yield Model(f"{INTERNAL}atomic.{name}", summary, partial(_spirv, name), gives(4))
    for family, fixed in (("svm.atomic", 3), ("dword.atomic", 4), ("dword.atomic2", 3)):
        for suffix, name in _LEGACY.items():
            if family != "svm.atomic" or name not in ("fadd", "fsub"):
                run, shape = partial(_legacy, family, name), gives(fixed + _OPERATIONS[name][0])
                yield Model(
                    f"{GENX}{family}.{suffix}", "atomic, one lane after another", run, shape
                )
