"""Read, query, rewrite, check and ship Intel GPU (GenX) LLVM IR.

Each name is imported on first use, so that a command pays only for what it runs.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from genxpy.analysis import FunctionGroup, function_groups, uniformity
    from genxpy.checker import Verdict, check
    from genxpy.diagnostics import Diagnostic, GenxpyError, Location, Severity
    from genxpy.files import load, parse, save, verify
    from genxpy.framework import Pass, PassError, Rule, Visitor, audit, hookimpl, run_passes
    from genxpy.framework.rewrite.driver import Rewriter, apply_patterns, pattern
    from genxpy.genx import Intrinsic, Region, Target
    from genxpy.interpreter import execute
    from genxpy.ir import (
        Argument,
        BinaryOp,
        Block,
        Branch,
        Builder,
        Call,
        Cast,
        Compare,
        Constant,
        ConstantInt,
        Function,
        GenXIntrinsic,
        GlobalVariable,
        Instruction,
        InternalIntrinsic,
        Load,
        Module,
        Phi,
        RdRegion,
        ReadPredefReg,
        ReadWritePredefReg,
        Return,
        Select,
        Store,
        Switch,
        Type,
        Use,
        Value,
        WritePredefReg,
        WrRegion,
        constant,
        visit_operands,
    )

__version__ = "0.1.0"
__all__ = [
    "Argument",
    "BinaryOp",
    "Block",
    "Branch",
    "Builder",
    "Call",
    "Cast",
    "Compare",
    "Constant",
    "ConstantInt",
    "Diagnostic",
    "Function",
    "FunctionGroup",
    "GenXIntrinsic",
    "GenxpyError",
    "GlobalVariable",
    "Instruction",
    "InternalIntrinsic",
    "Intrinsic",
    "Load",
    "Location",
    "Module",
    "Pass",
    "PassError",
    "Phi",
    "RdRegion",
    "ReadPredefReg",
    "ReadWritePredefReg",
    "Region",
    "Return",
    "Rewriter",
    "Rule",
    "Select",
    "Severity",
    "Store",
    "Switch",
    "Target",
    "Type",
    "Use",
    "Value",
    "Verdict",
    "Visitor",
    "WrRegion",
    "WritePredefReg",
    "apply_patterns",
    "audit",
    "check",
    "constant",
    "execute",
    "function_groups",
    "hookimpl",
    "load",
    "parse",
    "pattern",
    "run_passes",
    "save",
    "uniformity",
    "verify",
    "visit_operands",
]

_HOMES = {
    **dict.fromkeys(["Diagnostic", "GenxpyError", "Location", "Severity"], "genxpy.diagnostics"),
    **dict.fromkeys(["Intrinsic", "Region", "Target"], "genxpy.genx"),
    **dict.fromkeys(["FunctionGroup", "function_groups", "uniformity"], "genxpy.analysis"),
    **dict.fromkeys(["Verdict", "check"], "genxpy.checker"),
    **dict.fromkeys(["execute"], "genxpy.interpreter"),
    **dict.fromkeys(
        ["Pass", "PassError", "Rule", "Visitor", "audit", "hookimpl", "run_passes"],
        "genxpy.framework",
    ),
    **dict.fromkeys(["Rewriter", "apply_patterns", "pattern"], "genxpy.framework.rewrite.driver"),
    **dict.fromkeys(["load", "parse", "save", "verify"], "genxpy.files"),
}

if not TYPE_CHECKING:

    def __getattr__(name):
        if name in __all__:
            globals()[name] = getattr(import_module(_HOMES.get(name, "genxpy.ir")), name)
        elif name in ("analysis", "genx", "ir", "semantics", "testing"):
            import_module(f"genxpy.{name}")
        else:
            raise AttributeError(f"module 'genxpy' has no attribute '{name}'", name=name)
        return globals()[name]

    def __dir__():
        return __all__
