"""Puts a function's body in the place of a call."""

from __future__ import annotations

from genxpy.diagnostics import GenxpyError
from genxpy.ir import (
    I8,
    I64,
    VOID,
    Alloca,
    Allocation,
    Argument,
    Block,
    Builder,
    Call,
    CallSite,
    Constant,
    Function,
    MDNode,
    PointerType,
    Return,
    Undef,
    Value,
    constant,
)
from genxpy.transforms.cloning import ALIAS_SCOPES, Copier, refuse_uncopyable
from genxpy.transforms.debug_info import NodeCopier, drop_loop_locations, subprogram
from genxpy.transforms.flow import merge_straight_lines

# Attributes that change what a body computes. A function without one runs as its caller does.
_MODES = (
    "VCFloatControl", "CMFloatControl", "denormal-fp-math", "denormal-fp-math-f32", "strictfp",
    "CMGenxSIMT", "VCSIMTCall", "null_pointer_is_valid",
)  # fmt: skip


def inline_call(call: Call) -> Value | None:
    """Replace a call by a copy of its callee's body. Returns the value that stands for its result.

    Locations say where they were inlined, allocas go to the caller's entry, and a `byval` argument
    is copied. The callee stays in the module.
    """
    callee = _inlinable_callee(call)
    caller, home = call.function, call.block
    body = callee.blocks
    site = call.metadata.get("dbg") if subprogram(caller) else None
    if site is not None and subprogram(callee):
        place = MDNode(site.operands, site.kind, site.names, distinct=True)
        nodes, without = NodeCopier(inlined_at=place), [*ALIAS_SCOPES]
    else:
        nodes, without = NodeCopier(), [*ALIAS_SCOPES, "dbg", "DIAssignID"]
    # The body is copied before the caller changes, since the two may be one function.
    given = dict[Value, Value](zip(callee.arguments, call.arguments, strict=True))
    by_value = {a: slot for a in callee.arguments if (slot := _slot_for_copy(call, a))}
    given.update(by_value.items())
    copier = Copier(given, nodes, suffix=".i", without=without)
    copies = copier.copy(body, caller, home)
    for argument, slot in by_value.items():
        _copy_argument(call, argument, slot)
    _adapt(copies, call, site if "dbg" in without else None)
    if "dbg" in without:
        drop_loop_locations(copies)

    returns = [block.last for block in copies if isinstance(block.last, Return)]
    if len(copies) == 1 and returns:
        result = _splice(copies[0], call)
    else:
        result = _connect(copies, returns, call, f"{callee.name}.exit" if callee.name else None)
    if result is not None:
        call.replace_uses_with(Undef(call.type) if result is call else result)
    tail = call.block
    call.erase()
    merge_straight_lines([copies[0], tail] if tail is not home else [])
    return result


def _inlinable_callee(call: Call) -> Function:
    if not isinstance(call, CallSite):
        raise TypeError(f"expected a call, not {call!r}")
    callee, caller = call.callee, call.function
    if not isinstance(callee, Function) or callee.is_declaration:
        problem = "its body is not in this module"
    elif callee.value_type is not call.detail.type:
        problem = f"it has the type {callee.value_type}, but is called as {call.detail.type}"
    elif callee.value_type.variadic:
        problem = "it is variadic"
    elif not isinstance(call, Call) or callee.operands or call.detail.bundles:
        problem = "exceptions, prologues and operand bundles are not supported"
    elif call.detail.tail == "musttail":
        problem = "the call is musttail"
    elif mode := _other_mode(callee, caller):
        problem = f"its attribute {mode} differs from that of {caller.label}"
    else:
        refuse_uncopyable(callee.blocks)
        return callee
    raise GenxpyError(f"cannot inline {callee.label}: {problem}", call.location)


def _other_mode(callee: Function, caller: Function) -> str | None:
    inner, outer = callee.attributes.get, caller.attributes.get
    return next((name for name in _MODES if inner(name) not in (None, outer(name))), None)


def _slot_for_copy(call: Call, argument: Argument) -> Alloca | None:
    """The alloca, as yet in no block, that holds the callee's own copy of a `byval` argument."""
    pointer = argument.type
    if "byval" not in argument.attributes or not isinstance(pointer, PointerType):
        return None
    type = argument.attributes.type_of("byval") or pointer.pointee
    layout = call.module.layout
    if type is None or pointer.address_space != layout.default_space("A"):
        raise GenxpyError(f"cannot copy the byval argument {argument.label}", call.location)
    align = max(int(argument.attributes.get("align") or 1), layout.alignment(type))
    return Alloca("alloca", pointer, (), Allocation(type, align), name=argument.name)


def _copy_argument(call: Call, argument: Argument, slot: Alloca) -> None:
    entry = call.function.entry
    entry.insert(slot, entry.first)
    build = Builder.before(call)
    bytes_ = call.module.pointer_to(I8, call.module.layout.default_space("A"))
    ends = [build.bitcast(end, bytes_) for end in (slot, call.arguments[argument.index])]
    size = constant(I64, call.module.layout.size(slot.allocated_type))
    build.intrinsic("llvm.memcpy", *ends, size, False)


def _adapt(copies: list[Block], call: Call, location: MDNode | None) -> None:
    """Fit the copied instructions to their new function."""
    entry, grows_stack = call.function.entry, False
    first = entry.first
    for block in copies:
        for op in block.instructions:
            if isinstance(op, Alloca):
                if block is copies[0] and all(isinstance(v, Constant) for v in op.operands):
                    entry.insert(op, first)
                    continue
                grows_stack = True
            elif isinstance(op, Call) and op.detail.tail != "notail":
                op.set_detail(op.detail._replace(tail=None))  # it may now get the caller's allocas
            if location is not None:
                op.set_metadata("dbg", location)
    if grows_stack:
        stack = Builder.before(call).intrinsic("llvm.stacksave", type=call.module.pointer_to(I8))
        for block in copies:
            if isinstance(block.last, Return):
                Builder.before(block.last).intrinsic("llvm.stackrestore", stack)


def _splice(block: Block, call: Call) -> Value | None:
    """Move a body of one block before the call."""
    *body, end = block.instructions
    assert isinstance(end, Return)
    pending, call.records = call.records, ()
    for op in body:
        records, op.records = (*pending, *op.records), ()
        op.move_before(call)
        op.records, pending = records, ()
    call.records = (*pending, *end.records)
    result = end.value
    block.erase()
    return result


def _connect(
    copies: list[Block], returns: list[Return], call: Call, name: str | None
) -> Value | None:
    """Branch from the call's place to the body, and from each return to what follows the call."""
    home = call.block
    tail = home.split_before(call, name)
    tail.move_after(copies[-1])
    home.terminator.replace_target(tail, copies[0])
    home.terminator.set_metadata("dbg", call.metadata.get("dbg"))
    results = [(end.value, end.block) for end in returns if end.value is not None]
    for end in returns:
        Builder.before(end).br(tail).records = end.records
        end.erase()
    if call.type is VOID:
        return None
    if len(results) < 2:
        return results[0][0] if results else Undef(call.type)
    return Builder.before(call).phi(call.type, results)
