"""Finds the half-done edits that printing would hide from LLVM's verifier."""

from __future__ import annotations

from genxpy.diagnostics import GenxpyError, Location
from genxpy.ir.containers.module import Module
from genxpy.ir.instructions.computations import Phi
from genxpy.ir.values.constants import Undef


def check_edits(module: Module) -> None:
    """Raise `GenxpyError` at the first."""
    for node in module.named_metadata.get("genx.kernels", ()) if module.version else ():
        function, name, *_ = (*node.operands, None, None)
        if isinstance(function, Undef) and type(node._text) is not str:
            kernel = f"the kernel '{name}'" if isinstance(name, str) else "a kernel"
            raise GenxpyError(
                f"{kernel} has lost its entry in !genx.kernels: the function there was erased",
                Location(module.path),
                notes=["genxpy.transforms has add_parameter and its kin, and erase_kernel"],
            )
    # A value of another function would print as whichever value has its name here.
    for function in module.definitions:
        for op in function.instructions if function.version else ():
            for value in (*op.operands, *op.blocks) if type(op) is Phi else op.operands:
                if (home := value._home) is not None and home is not function:
                    message = f"{function.label} uses {value.label}, which belongs to {home.label}"
                    raise GenxpyError(message, op.location, f"  {op}")
