"""Finds the function that a user means to launch."""

from __future__ import annotations

from genxpy.diagnostics import GenxpyError, Location
from genxpy.ir import Function, Module


def choose_function(module: Module, name: str | None, way: str) -> Function:
    """By its symbol, its C++ name or a part of either. `way` is how the user gives the name."""
    from genxpy.analysis.source.demangle import demangle

    if name is None:
        found = [kernel.function for kernel in module.kernels] or module.definitions
    else:
        name = name.removeprefix("@")
        names = {f: (f.name or "", demangle(f.name or "")) for f in module.definitions}
        found = [f for f in names if name in names[f]]
        found = found or [f for f in names if any(name in spelt for spelt in names[f])]
        if not found or module.symbol(name):
            return module.function(name)
        found = [f for f in found if f.is_kernel] or found
    if len(found) == 1:
        return found[0]
    if not found:
        raise GenxpyError("the module defines no function", Location(module.path))
    listed = [f.label for f in found[:8]] + ["..."] * (len(found) > 8)
    reason = f"{len(found)} functions could be meant; choose one with {way}"
    raise GenxpyError(reason, Location(module.path), notes=listed)
