"""Hands a module to ocloc in a form that it reads, and explains what goes wrong."""

from __future__ import annotations

from contextlib import suppress

from genxpy.diagnostics import Diagnostic, GenxpyError, Location
from genxpy.files.saving import to_bytes
from genxpy.framework import audit
from genxpy.genx import Target
from genxpy.ir import Module
from genxpy.toolchain import ocloc

_USUAL_DEVICES = ("dg2-g10", "pvc")
_TARGET_RULES = "unsupported-on-target,dpas-shape"


def choose_device(module: Module) -> str:
    """A device of the module's own target, else the first usual one that can run it."""
    if module.target and module.target.devices:
        return module.target.devices[0]
    for device in _USUAL_DEVICES:
        if not _errors(module, module.catalogue.target(device), _TARGET_RULES):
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
        elif not build.kernels and not build.log:
            notes += ("ocloc finds the kernels of LLVM input through !genx.kernels",)
        messages += [Diagnostic(location=place, message=build.failure, notes=notes), *causes]
    elif build.log:
        message = "ocloc warns:"
        messages.append(
            Diagnostic(severity="warning", location=place, message=message, notes=build.log)
        )
    if build.outside and not build.failure:
        message = (
            f"ocloc left a call to {', '.join(build.outside)}, which the module doesn't define"
        )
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
    if any((variable.name or "").startswith("__spirv_BuiltIn") for variable in module.variables):
        return False
    listed = "genx.kernels" in module.named_metadata
    return listed or any("VCFunction" in kernel.function.attributes for kernel in module.kernels)


def _errors(module: Module, target: Target | None, rules: str | None) -> list[Diagnostic]:
    return [found for found in audit(module, target, select=rules) if found.severity == "error"]
