"""Runs atomic operations: those of messages, and LLVM's and SPIR-V's at a pointer."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from genxpy.analysis.memory.view import Layout
from genxpy.interpreter.models.given import Given, size_of
from genxpy.interpreter.models.pointers import load, locate, store
from genxpy.interpreter.state import access
from genxpy.interpreter.state.access import Request
from genxpy.interpreter.state.thread import Thread
from genxpy.ir import DOUBLE, FLOAT, HALF, VOID, CmpXchg, FloatType, Instruction, Type
from genxpy.runtime.errors import require
from genxpy.runtime.values import Vector, as_bytes
from genxpy.semantics import floats
from genxpy.semantics.bits import Bits
from genxpy.semantics.integers import least, most
from genxpy.semantics.lanes import Lanes, marks
from genxpy.semantics.moves import write as write_lanes

# Each takes the float type of that width, the old value, and its own operands.
_OPERATIONS: dict[str, Callable[..., Bits]] = {
    "load": lambda _, old: old,
    "inc": lambda _, old: old + 1,
    "dec": lambda _, old: old - 1,
    "xchg": lambda _, old, a: a,
    "add": lambda _, old, a: old + a,
    "sub": lambda _, old, a: old - a,
    "and": lambda _, old, a: old & a,
    "nand": lambda _, old, a: ~(old & a),
    "or": lambda _, old, a: old | a,
    "xor": lambda _, old, a: old ^ a,
    "smin": lambda _, old, a: least(old, a, True),
    "smax": lambda _, old, a: most(old, a, True),
    "umin": lambda _, old, a: least(old, a, False),
    "umax": lambda _, old, a: most(old, a, False),
    "fadd": lambda type, old, a: old.floating("fadd", type, a),
    "fsub": lambda type, old, a: old.floating("fsub", type, a),
    "fmin": partial(floats.extreme, False, False),
    "fmax": partial(floats.extreme, True, False),
    "cas": lambda _, old, expected, new: old.equals(expected).select(new, old),
    "fcas": lambda t, old, wanted, new: floats.compare("oeq", t, old, wanted).select(new, old),
}
_FLOATS = {16: HALF, 32: FLOAT, 64: DOUBLE}


def atomic_formula(name: str, width: int, type: Type | None = None) -> Callable[..., Bits]:
    """From the old value and the operands to the new value, in either engine's domain."""
    type = type if isinstance(type, FloatType) else _FLOATS.get(width)
    require(name in _OPERATIONS and (type or name[0] != "f"))
    return partial(_OPERATIONS[name], type)


def _update(
    thread: Thread, request: Request, name: str, sources: Sequence[Vector], type: Type | None = None
) -> Vector:
    """Change one element, and return what it was."""
    width = 8 * request.size
    formula = atomic_formula(name, width, type)
    old = access.read(thread, request).regroup(width)
    sources = [source.move_bits(lambda bits: bits.resize(width)) for source in sources]
    if name != "load":
        new: Any = Lanes(formula(old.value, *[source.value for source in sources]))
        new = new.tainted(*marks(sources if name == "xchg" else [old, *sources]))
        access.write(thread, request, as_bytes(new))
    return old


def update_lanes(given: Given, layout: Layout) -> Vector | None:
    """The lanes take turns, the lowest first."""
    name, count, width = given.message.atomic or "", given.message.lanes, 8 * layout.slot
    require(name in _OPERATIONS and len(layout.offsets) == 1 and not layout.shift)
    sources = [given.lanes(field._replace(bits=width), count) for field in given.plan.sources]
    result: Any = None if given.op.type is VOID else given.old()
    require(not result or result.value.count >= count * layout.slot)
    require(not result or not result.value.count % layout.slot)
    result = result and result.regroup(width)
    for lane, address in given.addresses().items():
        request = Request(given.space, [address], layout.size, partial(_constant, lane), True)
        before: Any = _update(given.thread, request, name, [each.take((lane,)) for each in sources])
        before = before.move_bits(lambda bits: bits.resize(width))
        result = result and write_lanes(result, before, (lane,))
    return given.result(result and as_bytes(result))


def _constant(lane: int, _: int) -> int:
    return lane


def update_at_pointer(thread: Thread, op: Instruction, *operands: Vector) -> Any:
    given = Given(thread, op, operands)
    name, values = given.message.atomic or "", [field.value for field in given.plan.sources]
    sources, type = [given[value] for value in values], (values[0] if values else op).type
    space, address = locate(op.operands[0].type, operands[0])
    if name == "load":
        return load(thread, space, address, type, atomic=True)
    if op.type is VOID:
        return store(thread, space, address, type, sources[0], atomic=True)
    require(type.lanes == 1 and name in _OPERATIONS and all(x.type is type for x in values))
    request = Request(space, [address], size_of(thread, type), atomic=True)
    old = _update(thread, request, name, sources, type)
    if not isinstance(op, CmpXchg):
        return old
    return old, Lanes(old.value.equals(sources[0].value)).tainted(*marks((old, sources[0])))
