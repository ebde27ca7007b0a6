"""The `visit_*` hooks, the class that each takes, and whether a visitor spells them right."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable
from functools import cache
from typing import Any

from genxpy import ir
from genxpy.diagnostics import GenxpyError, Location, did_you_mean
from genxpy.framework.markers import is_wrapper, marks

CONTAINER_HOOKS = ("visit_module", "visit_function_group", "visit_function", "visit_block")
INSTRUCTION_HOOKS: dict[type, str] = {
    ir.Instruction: "visit_instruction",
    ir.Call: "visit_call",
    ir.InternalIntrinsic: "visit_internal_intrinsic",
    ir.GenXIntrinsic: "visit_genx_intrinsic",
    ir.RdRegion: "visit_rd_region",
    ir.WrRegion: "visit_wr_region",
    ir.ReadWritePredefReg: "visit_read_write_predef_reg",
    ir.ReadPredefReg: "visit_read_predef_reg",
    ir.WritePredefReg: "visit_write_predef_reg",
    ir.Phi: "visit_phi",
    ir.UnaryOp: "visit_unary_op",
    ir.BinaryOp: "visit_binary_op",
    ir.Compare: "visit_compare",
    ir.Cast: "visit_cast",
    ir.Select: "visit_select",
    ir.Freeze: "visit_freeze",
    ir.ExtractElement: "visit_extract_element",
    ir.InsertElement: "visit_insert_element",
    ir.ShuffleVector: "visit_shuffle_vector",
    ir.ExtractValue: "visit_extract_value",
    ir.InsertValue: "visit_insert_value",
    ir.Alloca: "visit_alloca",
    ir.Load: "visit_load",
    ir.Store: "visit_store",
    ir.AtomicRMW: "visit_atomic_rmw",
    ir.CmpXchg: "visit_cmp_xchg",
    ir.Fence: "visit_fence",
    ir.GetElementPtr: "visit_get_element_ptr",
    ir.VAArg: "visit_va_arg",
    ir.LandingPad: "visit_landing_pad",
    ir.FuncletPad: "visit_funclet_pad",
    ir.Terminator: "visit_terminator",
    ir.Return: "visit_return",
    ir.Branch: "visit_branch",
    ir.Switch: "visit_switch",
    ir.IndirectBranch: "visit_indirect_branch",
    ir.Invoke: "visit_invoke",
    ir.Unreachable: "visit_unreachable",
    ir.Unwind: "visit_unwind",
}
HOOKS = frozenset({*CONTAINER_HOOKS, *INSTRUCTION_HOOKS.values()})

_MEANT_AS_HOOK = re.compile(r"visit[_A-Z]")
_MISTYPED = re.compile(r"[vV][ist]{3,5}_(.*)")
# Names taken from an opcode are too far from the right hook for a spelling match.
_BY_OPCODE = {
    f"visit_{opcode}": hook
    for hook, opcodes in {
        "visit_binary_op": "add sub mul and or xor shl lshr ashr udiv sdiv fadd fsub fmul fdiv",
        "visit_compare": "icmp fcmp cmp",
        "visit_cast": "bitcast trunc zext sext inttoptr ptrtoint addrspacecast",
        "visit_branch": "br",
        "visit_get_element_ptr": "gep",
        "visit_instruction": "op inst",
    }.items()
    for opcode in opcodes.split()
}


@cache
def hooks_for(kind: type) -> tuple[str, ...]:
    """The hooks that take a class of instruction, the most specific first."""
    return tuple(INSTRUCTION_HOOKS[base] for base in kind.__mro__ if base in INSTRUCTION_HOOKS)


def own_hooks(cls: type) -> dict[str, Any]:
    """The attributes of a visitor class that are meant as hooks, without those of `Visitor`."""
    found: dict[str, Any] = {}
    for base in reversed(cls.__mro__[:-1]):
        specifies = base.__module__ == "genxpy.framework.visitors.visitor"
        for name, value in vars(base).items():
            if specifies:
                found.pop(name, None)
            elif name in found or _is_meant_as_hook(name, value):
                found[name] = value
    return found


def _is_meant_as_hook(name: str, value: object) -> bool:
    if not (callable(value) or isinstance(value, classmethod)):
        return name in HOOKS and value is not None
    if (typo := _MISTYPED.match(name)) and f"visit_{typo[1]}" in HOOKS:
        return True
    return bool(_MEANT_AS_HOOK.match(name) or (inspect.isfunction(value) and marks(value)))


def check_hooks(cls: type) -> None:
    """Refuse a misspelt hook or a wrong signature, and set the class's wrappers aside."""
    for name, value in own_hooks(cls).items():
        if value is None:
            continue
        check_hook(f"{cls.__name__}.{name}", name, value, is_method=True)
        if name in HOOKS and is_wrapper(value) and name in vars(cls):
            # Under the hook's own name, a wrapper would hide the inherited hook that it wraps,
            # and `super()` would call it as a plain function.
            marks(value)["specname"] = marks(value)["specname"] or name
            delattr(cls, name)
            setattr(cls, f"_around_{name}", value)


def check_hook(label: str, name: str, function: Callable[..., Any], *, is_method: bool) -> None:
    hook = marks(function).get("specname") or name
    if hook.startswith("genxpy_"):
        message = f"{label} must be a function of the plugin's module, not a method"
        raise GenxpyError(message, place_of(function))
    if hook not in HOOKS:
        snake = re.sub("(?<=[a-z])(?=[A-Z])", "_", hook).lower()
        near = did_you_mean(_BY_OPCODE.get(snake, snake), HOOKS)
        way_out = "if it is no hook, name it otherwise; `genxpy list hooks` shows them all"
        raise GenxpyError(f"{label} is not a hook{near}", place_of(function), notes=[way_out])
    if not inspect.isfunction(function):
        return
    parameter = "op" if hook not in CONTAINER_HOOKS else hook.rpartition("_")[2]
    arguments = ("self", parameter) if is_method else (parameter,)
    try:
        inspect.signature(function, follow_wrapped=False).bind(*arguments)
    except TypeError:
        raise GenxpyError(
            f"{label} has the wrong signature; write def {name}({', '.join(arguments)})",
            place_of(function),
        ) from None
    lazy = inspect.isgeneratorfunction(function)
    if inspect.iscoroutinefunction(function) or lazy != is_wrapper(function):
        raise GenxpyError(
            f"{label} must be a plain function, or yield once and be marked "
            "@genxpy.hookimpl(wrapper=True)",
            place_of(function),
        )


def place_of(function: object) -> Location:
    code = getattr(function, "__code__", None)
    return Location(code.co_filename, code.co_firstlineno) if code else Location()
