"""Function groups: a kernel or a stack call, with the subroutines that share its registers."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from genxpy.ir import (
    CallSite,
    ConstantExpr,
    Function,
    GlobalVariable,
    Module,
    Value,
    analysis,
    strip_casts,
)

_STACK_CALL = ("CMStackCall", "VCStackCall")
_KEEP_ALIVE = ("llvm.used", "llvm.compiler.used", "llvm.global.annotations")


class FunctionGroup(NamedTuple):
    """A function, the `head`, with the subroutines that are compiled together with it."""

    head: Function
    functions: tuple[Function, ...]
    """The head, then the subroutines that it reaches without a stack call, in module order."""
    is_subgroup: bool
    """Whether the head is a stack call, not a kernel."""


def call_sites(function: Function) -> list[CallSite]:
    """The calls that name it, perhaps through a cast."""
    users = function.users
    return [op for op in users if isinstance(op, CallSite) and strip_casts(op.callee) is function]


def is_address_taken(function: Function) -> bool:
    """Whether something other than its `call_sites` may call it."""
    for use in function.uses:
        user = use.user
        if isinstance(user, CallSite) and use.index == len(user.operands) - 1:
            if strip_casts(user.callee) is function:
                continue
        elif isinstance(user, GlobalVariable) and user.name in _KEEP_ALIVE:
            continue
        if not (isinstance(use.value, ConstantExpr) and use.value.opcode == "blockaddress"):
            return True
    return False


def reachable_functions(function: Function) -> list[Function]:
    """The definitions that it reaches by direct calls, stack calls too, and last itself."""
    return _post_order([function])


def callees_first(module: Module) -> list[Function]:
    """The definitions, each after those that it calls directly, but for a recursion."""
    return _post_order(module.definitions)


def _post_order(roots: list[Function]) -> list[Function]:
    order: list[Function] = []
    seen = set()
    stack: list[tuple[Function | None, Iterator[Value]]] = [(None, iter(roots))]
    while stack:
        caller, callees = stack[-1]
        for callee in callees:
            if isinstance(callee, Function) and not callee.is_declaration and callee not in seen:
                seen.add(callee)
                calls = [op for op in callee.instructions if isinstance(op, CallSite)]
                stack.append((callee, iter([strip_casts(op.callee) for op in calls])))
                break
        else:
            stack.pop()
            order += [caller] if caller else []
    return order


def function_groups(module: Module) -> list[FunctionGroup]:
    """A group for each kernel and a subgroup for each stack call, in the module's order.

    A subroutine that two heads reach is in both groups, and one that none reaches is in none.
    """
    return list(_groups(module))


@analysis("module")
def _groups(module: Module) -> list[FunctionGroup]:
    place = {function: index for index, function in enumerate(module.definitions)}
    kernels = {kernel.function for kernel in module.kernels}
    heads = []
    subroutines: dict[Function, list[Function]] = {function: [] for function in place}
    for function in place:
        marked = any(name in function.attributes for name in _STACK_CALL)
        if function in kernels or marked or is_address_taken(function):
            heads.append(function)
            continue
        for caller in {op.function: None for op in call_sites(function) if not op.is_erased}:
            subroutines[caller].append(function)
    groups = []
    for head in heads:
        reached: dict[Function, None] = {}
        pending = list(subroutines[head])
        while pending:
            if (function := pending.pop()) not in reached:
                reached[function] = None
                pending += subroutines[function]
        members = (head, *sorted(reached, key=place.__getitem__))
        groups.append(FunctionGroup(head, members, head not in kernels))
    return groups
