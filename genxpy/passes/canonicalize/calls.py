"""Calls that reach a known function by a detour."""

from __future__ import annotations

from genxpy.framework import Rewriter, pattern
from genxpy.ir import (
    NO_ATTRIBUTES,
    Attributes,
    Call,
    Function,
    PointerType,
    Type,
    Value,
    strip_casts,
)
from genxpy.passes.canonicalize.addresses import through_integer

# These say how an argument is passed, so the call and the function must agree on them.
_PASSING = ("byval", "byref", "sret", "inalloca", "preallocated", "inreg", "nest", "swifterror")


@pattern(Call)
def direct_call(op: Call, rewrite: Rewriter) -> Value | None:
    """call (cast @f)(args), and a call of @f by a variadic type, -> call @f(args)."""
    callee, signature = op.operands[-1], op.detail
    if type(callee) is Function and callee.value_type is signature.type:
        return None
    function = _behind_casts(callee)
    if function is None or not _is_plain(function) or not _fits(op, function):
        return None
    if _would_recurse(op.function, function):
        return None
    wanted = function.value_type
    arguments = map(rewrite.bitcast, op.arguments, wanted.parameters)
    if wanted.result is not op.type:
        signature = signature._replace(result_attributes=NO_ATTRIBUTES)
    call = Call("call", wanted.result, [*arguments, function], signature._replace(type=wanted))
    if wanted.result is op.type:
        call.flags = op.flags
        for kind, node in op.metadata.items():
            call.set_metadata(kind, None if kind == "callees" else node)
    rewrite.insert(call)
    if wanted.result is op.type or op.use_count:
        return rewrite.bitcast(call, op.type)
    op.erase()
    return op


def _behind_casts(callee: Value) -> Function | None:
    found = strip_casts(callee)
    found = strip_casts(through_integer(found) or found)
    return found if isinstance(found, Function) else None


def _is_plain(function: Function) -> bool:
    intrinsic = function.intrinsic or (function.name or "").startswith("llvm.")
    return not (intrinsic or function.value_type.variadic or function.is_kernel)


def _fits(op: Call, function: Function) -> bool:
    signature, wanted = op.detail, function.value_type
    if signature.bundles or signature.tail == "musttail":
        return False
    if signature.convention != function.convention or len(op.arguments) != len(wanted.parameters):
        return False
    given = signature.argument_attributes or (NO_ATTRIBUTES,) * len(op.arguments)
    for argument, attributes, parameter in zip(
        op.arguments, given, function.arguments, strict=True
    ):
        if "returned" in attributes and wanted.result is not parameter.type:
            return False
        passing = _passing(attributes)
        if passing != _passing(parameter.attributes):
            return False
        if not _converts(argument.type, parameter.type) or (
            passing and argument.type is not parameter.type
        ):
            return False
    return not op.use_count or _converts(wanted.result, op.type)


def _would_recurse(caller: Function, function: Function) -> bool:
    """Being called through a pointer makes it a stack call, without which it cannot recurse."""
    attributes = function.attributes
    if function.is_declaration or "CMStackCall" in attributes or "VCStackCall" in attributes:
        return False
    found, stack = {caller, function}, [caller, function]
    while stack and caller is not function:
        callee = stack.pop()
        for user in callee.users:
            if isinstance(user, Call) and user.callee is callee:
                if user.function is function:
                    return True
                if user.function not in found:
                    found.add(user.function)
                    stack.append(user.function)
    return caller is function


def _passing(attributes: Attributes) -> set[object]:
    return {attribute for attribute in attributes if attribute.name in _PASSING}


def _converts(a: Type, b: Type) -> bool:
    pointers = isinstance(a, PointerType) and isinstance(b, PointerType)
    return a is b or (pointers and a.address_space == b.address_space)  # type: ignore[attr-defined]


PATTERNS = (direct_call,)
