"""Hands a module to ocloc in a form that it reads, and explains what goes wrong."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from genxpy.diagnostics import Diagnostic, GenxpyError, Location
from genxpy.files.saving import to_bytes
from genxpy.framework import audit
from genxpy.genx import Target
from genxpy.genx.catalogue import BUILT_IN
from genxpy.ir import IntType, Module
from genxpy.toolchain import ocloc

_USUAL_DEVICES = ("dg2-g10", "pvc")
_TARGET_RULES = "unsupported-on-target,dpas-shape"


def choose_device(modules: Sequence[Module]) -> str:
    """A device of a module's own target, else the first usual one that can run them all."""
    for module in modules:
        if module.target and module.target.devices:
            return module.target.devices[0]
    for device in _USUAL_DEVICES:
        if not any(_errors(m, m.catalogue.target(device), _TARGET_RULES) for m in modules):
            return device
    return _USUAL_DEVICES[0]


def build_module(
    module: Module, device: str, options: str, seconds: float, spirv: bytes | None = None
) -> tuple[ocloc.Build, list[Diagnostic]]:
    """The build, and what to tell the user of it. `spirv` is the module as it was read."""
    place, messages = Location(module.path), []
    data, suffix = (spirv, ".spv") if spirv else _encoded(module)
    build = ocloc.build(data, suffix, device, options, seconds)
    if spirv and any("Unexpected pattern!" in row for row in build.log):
        message = "this ocloc aborts on a load of one id, so it got the module with those widened"
        messages.append(Diagnostic(severity="warning", location=place, message=message))
        build = ocloc.build(to_bytes(module, ".spv"), ".spv", device, options, seconds)
    target = module.catalogue.find_target(device)
    # ocloc builds some messages for a device that lacks them, without a word.
    causes = _errors(module, target, None if build.failure else _TARGET_RULES)
    if causes and not build.failure:
        build = build._replace(failure=f"ocloc reported success, but {device} cannot run this")
    if build.failure:
        notes = build.log[:12]
        if not module.kernels:
            notes += ('a kernel is marked dllexport, spir_kernel or "CMGenxMain"; none is here',)
        elif build.failure == ocloc.NO_KERNEL and suffix == ".bc":
            notes += ("ocloc finds the kernels of LLVM input through !genx.kernels",)
        messages += [Diagnostic(location=place, message=build.failure, notes=notes), *causes]
        if build.failure.startswith(ocloc.CRASHED) and not causes:
            messages += _suspects(module)
    elif build.log:
        message = "ocloc warns:"
        messages.append(
            Diagnostic(severity="warning", location=place, message=message, notes=build.log)
        )
    variables = {variable.name for variable in module.variables}
    called = [name for name in build.outside if name not in variables]
    if called and not build.failure:
        message = f"ocloc left a call to {', '.join(called)}, which the module doesn't define"
        notes = ("the driver must link it, and the spill bytes count a stack for the call",)
        messages.append(
            Diagnostic(severity="warning", location=place, message=message, notes=notes)
        )
    return build, messages


def _encoded(module: Module) -> tuple[bytes, str]:
    """ocloc reads LLVM 14's bitcode, which needs no translation; anything else goes as SPIR-V."""
    if module.dialect.typed_pointers and _is_genx(module):
        with suppress(GenxpyError):
            return to_bytes(module, ".bc"), ".bc"
    return to_bytes(module, ".spv"), ".spv"


def _is_genx(module: Module) -> bool:
    """Whether it is in the form that the compiler takes as LLVM IR, not still in SPIR-V's."""
    if any((variable.name or "").startswith(BUILT_IN) for variable in module.variables):
        return False
    listed = "genx.kernels" in module.named_metadata
    return listed or any("VCFunction" in kernel.function.attributes for kernel in module.kernels)


def _suspects(module: Module) -> list[Diagnostic]:
    """The first instruction of a kind that is valid, and that IGC 1.0.12504 aborts on."""
    for op in (op for function in module.definitions for op in function.instructions):
        scalar = op.type.scalar
        is_odd = isinstance(scalar, IntType) and scalar.bits not in (1, 8, 16, 32, 64)
        if (is_odd and op.opcode != "bitcast") or op.opcode == "frem":
            note = Diagnostic(
                severity="note",
                location=Location(module.path, op.line),
                message=f"a likely cause: the GPU has no {scalar if is_odd else op.opcode}",
                excerpt=module.source_line(op.line),
            )
            return [note]
    return []


def _errors(module: Module, target: Target | None, rules: str | None) -> list[Diagnostic]:
    return [found for found in audit(module, target, select=rules) if found.severity == "error"]
