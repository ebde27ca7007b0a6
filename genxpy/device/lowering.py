"""Spells out, in plain IR, what a GPU's driver supplies, such as `assert` and collectives.

So no engine has to know them, and a recorded module runs as it did.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial
from math import inf
from typing import Any

from genxpy.formats.spirv.surfaces import CONVERT, typed_surface
from genxpy.genx.catalogue import BUILT_IN, plain_name
from genxpy.ir import (
    I8,
    I32,
    I64,
    VOID,
    ArrayType,
    Builder,
    Call,
    ConstantString,
    Function,
    FunctionType,
    Module,
    Type,
    Value,
    VectorType,
    as_int,
    constant,
)
from genxpy.semantics.casts import LOCAL_SPACE
from genxpy.transforms import add_parameter, inline_call

MOST_WORK_ITEMS = 1024
FAILED_ASSERTION = re.compile(
    r".*:\d+: .*: global id: \S+ local id: \S+ Assertion (`.*` failed)\.\n"
)
"""What a thread prints just before the trap of an `assert`."""
_ASSERTION = (
    b"%s:%d: %s: global id: [%lu,%lu,%lu], local id: [%lu,%lu,%lu] Assertion `%s` failed.\n"
)
_WORK_GROUP = 2  # SPIR-V's scope
_GROUP, _SIMT = "__spirv_Group", "VCSIMTCall"
_REDUCE, _INCLUSIVE, _EXCLUSIVE = range(3)
_ORDERS_ALL_MEMORY = 0x310
# The instruction or the intrinsic that joins two values, and its identity.
_JOINS: dict[str, tuple[str, Any]] = {
    "IAdd": ("add", 0), "FAdd": ("fadd", 0), "IMulKHR": ("mul", 1), "FMulKHR": ("fmul", 1),
    "BitwiseAndKHR": ("and", -1), "BitwiseOrKHR": ("or", 0), "BitwiseXorKHR": ("xor", 0),
    "LogicalAndKHR": ("and", 1), "LogicalOrKHR": ("or", 0), "LogicalXorKHR": ("xor", 0),
    "All": ("and", 1), "Any": ("or", 0),
    "FMin": ("llvm.minnum", inf), "FMax": ("llvm.maxnum", -inf),
    "UMin": ("llvm.umin", -1), "UMax": ("llvm.umax", 0),
    "SMin": ("llvm.smin", lambda bits: 2 ** (bits - 1) - 1),
    "SMax": ("llvm.smax", lambda bits: -(2 ** (bits - 1))),
}  # fmt: skip


def lower_for_device(module: Module) -> None:
    if any(typed_surface(a.type) for f in module.definitions for a in f.arguments):
        _lower_surfaces(module)
    for function in module.functions:
        name = plain_name(function.name or "")
        calls = [op for op in function.users if isinstance(op, Call) and op.callee is function]
        if (width := function.attributes.get(_SIMT) or "").isdigit():
            _lower_lanes(function, calls, int(width))
        for call in calls:
            if name in ("__assert_fail", "__devicelib_assert_fail") and len(call.arguments) >= 4:
                _lower_assertion(call)
            elif name.startswith(_GROUP) and function.is_declaration:
                _lower_collective(call, name.removeprefix(_GROUP))


def _lower_surfaces(module: Module) -> None:
    """The front end gets the index of an image or a stateful accessor by a cast."""
    for op in [op for function in module.definitions for op in function.instructions]:
        if op.opcode == "ptrtoint" and op.type is I32 and typed_surface(op.operands[0].type):
            op.replace_with(Builder.before(op).intrinsic(CONVERT, op.operands[0], type=I32))


def _lower_lanes(function: Function, calls: list[Call], width: int) -> None:
    """Scalar code that the compiler would run in each lane, as in `sycl::exp` of a `simd`."""
    if function.return_type is not VOID or function.is_declaration or not 0 < width <= 32:
        return
    lane = add_parameter(function, I32, "lane", value=0)
    for op in function.instructions:
        if isinstance(op, Call) and op.callee_name == "llvm.genx.lane.id":
            op.replace_with(lane)
    for call in calls:
        for number in reversed(range(1, width)):
            Builder.after(call).call(function, [*call.arguments[:-1], number])
    function.attributes = function.attributes.without(_SIMT)


def _lower_assertion(call: Call) -> None:
    """Intel's device library would only note the failure in a variable that nobody reads."""
    module, build, text = call.module, Builder.before(call), ConstantString(_ASSERTION + b"\0")
    format = module.symbol("genxpy.assertion") or module.add_global(
        "genxpy.assertion", text.type, text, 2, ("internal", "constant")
    )
    pointer = module.pointer_to(I8, 2)
    printf = module.declare("_Z18__spirv_ocl_printfPU3AS2cz", FunctionType(I32, [pointer], True))
    condition, file, line, function = call.arguments[:4]
    ids = [*_axes(build, "GlobalInvocationId"), *_axes(build, "LocalInvocationId")]
    build.call(printf, [build.bitcast(format, pointer), file, line, function, *ids, condition])
    build.call(module.declare("llvm.trap", FunctionType(VOID, [])))
    call.erase()


def _lower_collective(call: Call, name: str) -> None:
    """What this does not know stays, and is refused by name if it is reached."""
    given = list(call.arguments)
    if len(given) < 2 or as_int(given[0]) != _WORK_GROUP:
        return
    operation = as_int(given[1]) if len(given) == 3 else _REDUCE
    if name == "WaitEvents":
        _barrier(Builder.before(call))
        call.erase()
    elif name == "AsyncCopy" and getattr(given[1].type, "pointee", None):
        _expand(call, given[1:], _copy)
    elif name == "Broadcast":
        _expand(call, given[1:], _broadcast)
    elif name in _JOINS and call.type.lanes == 1 and operation in range(3):
        _expand(call, given[-1:], partial(_scan, *_JOINS[name], operation))


def _expand(call: Call, given: list[Value], fill: Callable[[Builder, Function], None]) -> None:
    type = FunctionType(call.type, [value.type for value in given])
    body = call.module.add_function("collective", type, qualifiers=["internal"])
    fill(Builder.at_end(body.add_block()), body)
    new = Builder.before(call).call(body, given)
    call.replace_uses_with(new)
    call.erase()
    inline_call(new)
    body.erase()


def _copy(build: Builder, body: Function) -> None:
    """The work-items take the elements in turn. The stride is that of global memory."""
    (target, source, count, stride, event), (rank, size) = body.arguments, _place(build)
    loop, done = body.add_block(), body.add_block()
    build.cond_br(build.icmp("ult", rank, count), loop, done)
    build = Builder.at_end(loop)
    element: Any = getattr(target.type, "pointee", None)
    at = build.phi(I64, [(rank, body.entry)])

    def address(pointer: Value) -> Value:
        is_local = getattr(pointer.type, "address_space", None) == LOCAL_SPACE
        return build.gep(element, pointer, [at if is_local else build.mul(at, stride)])

    build.store(build.load(element, address(source)), address(target))
    at.add_incoming(after := build.add(at, size), loop)
    build.cond_br(build.icmp("ult", after, count), loop, done)
    Builder.at_end(done).ret(event)


def _broadcast(build: Builder, body: Function) -> None:
    value, wanted = body.arguments
    ids = _axes(build, "LocalInvocationId")
    is_source: Any = True
    for axis in range(wanted.type.lanes):
        one = build.extract_element(wanted, axis) if isinstance(wanted.type, VectorType) else wanted
        is_same = build.icmp("eq", build.zext(one, I64), ids[axis])
        is_source = build.and_(is_same, is_source)
    slot, write, join = _slot(build, value.type, 0), body.add_block(), body.add_block()
    build.cond_br(is_source, write, join)
    (build := Builder.at_end(write)).store(value, slot)
    build.br(join)
    _barrier(build := Builder.at_end(join))
    _give(build, build.load(value.type, slot))


def _scan(join: str, identity: Any, operation: int | None, build: Builder, body: Function) -> None:
    """Each work-item writes its slot, and the first turns the slots into their running total."""
    (value,), type, entry = body.arguments, body.return_type, body.entry
    rank, size = _place(build)
    last = build.sub(size, 1)
    build.store(value, _slot(build, type, rank))
    _barrier(build)
    is_first, loop, done = build.icmp("eq", rank, 0), body.add_block(), body.add_block()
    build.cond_br(build.and_(is_first, build.icmp("ne", last, 0)), loop, done)

    build = Builder.at_end(loop)
    at = build.phi(I64, [(constant(I64, 0), entry)])
    at.add_incoming(after := build.add(at, 1), loop)
    a, b = [build.load(type, _slot(build, type, index)) for index in (at, after)]
    total = build.intrinsic(join, a, b) if "." in join else build.binary(join, a, b)
    build.store(total, _slot(build, type, after))
    build.cond_br(build.icmp("eq", after, last), done, loop)

    _barrier(build := Builder.at_end(done))
    if operation != _EXCLUSIVE:
        _give(build, build.load(type, _slot(build, type, last if operation == _REDUCE else rank)))
        return
    before = build.load(type, _slot(build, type, build.select(is_first, rank, build.sub(rank, 1))))
    start = identity(build.module.layout.bits(type)) if callable(identity) else identity
    _give(build, build.select(is_first, start, before))


def _give(build: Builder, result: Value) -> None:
    _barrier(build)  # before the next collective writes its slots
    build.ret(result)


def _place(build: Builder) -> tuple[Value, Value]:
    """The work-item's number in its group, and the group's size."""
    x, y, z = _axes(build, "WorkgroupSize")
    return _built_in(build, "LocalInvocationIndex", I64), build.mul(build.mul(x, y), z)


def _slot(build: Builder, type: Type, index: Value | int) -> Value:
    module, slots = build.module, ArrayType(I64, MOST_WORK_ITEMS)
    variable = module.symbol("genxpy.collective") or module.add_global(
        "genxpy.collective", slots, constant(slots, None), LOCAL_SPACE
    )
    slot = build.gep(slots, variable, [0, index])
    return build.bitcast(slot, module.pointer_to(type, LOCAL_SPACE))


def _built_in(build: Builder, name: str, type: Type) -> Value:
    module = build.module
    variable = module.symbol(BUILT_IN + name) or module.add_global(
        BUILT_IN + name, type, None, 1, ("external", "constant")
    )
    return build.load(type, build.bitcast(variable, module.pointer_to(type, 1)))


def _axes(build: Builder, name: str) -> list[Value]:
    whole = _built_in(build, name, VectorType(I64, 3))
    return [build.extract_element(whole, axis) for axis in range(3)]


def _barrier(build: Builder) -> None:
    barrier = build.module.declare("_Z22__spirv_ControlBarrieriii", FunctionType(VOID, [I32] * 3))
    build.call(barrier, [_WORK_GROUP, _WORK_GROUP, _ORDERS_ALL_MEMORY])
