"""Hands a module to ocloc in a form that it reads, and explains what goes wrong."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from genxpy.analysis.source.location import source_location
from genxpy.diagnostics import Diagnostic, GenxpyError, Location, Severity
from genxpy.files.older_compilers import first_call, has_debug_info, lacking, short_name, without
from genxpy.files.saving import to_bytes
from genxpy.framework import audit
from genxpy.framework.blame import diagnostic_at
from genxpy.genx import Target
from genxpy.genx.catalogue import BUILT_IN
from genxpy.ir import Function, IntType, Module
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
    module: Module,
    device: str,
    options: str,
    seconds: float,
    spirv: bytes | None = None,
    places: dict[Location, int] | None = None,
    run_ocloc: Callable[..., ocloc.Build] | None = None,
) -> tuple[ocloc.Build, list[Diagnostic]]:
    """The build, and what to tell the user of it. `spirv` is the module as it was read.

    `places` gets the lines of source, with the numbers by which the assembly names them.
    """
    place = Location(module.path)
    compile = partial(run_ocloc or ocloc.build, device=device, options=options, seconds=seconds)
    build, suffix, missing, messages = _best_build(module, spirv, compile, places)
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
        if build.failure.startswith(ocloc.CRASHED) and not causes and not missing:
            messages += _suspects(module)
    elif build.log:
        message = "ocloc warns:"
        messages.append(
            Diagnostic(severity="warning", location=place, message=message, notes=build.log)
        )
    return build, [*messages, *[_unknown(function, build) for function in missing]]


def _best_build(
    module: Module,
    spirv: bytes | None,
    compile: Callable[[bytes, str], ocloc.Build],
    places: dict[Location, int] | None,
) -> tuple[ocloc.Build, str, list[Function], list[Diagnostic]]:
    """Each further try mends what the last one showed. The functions are those still lacking."""
    data, suffix = (spirv, ".spv") if spirv else _encoded(module, places)
    build, given, messages = compile(data, suffix), module, []
    replaced: list[Function] = []
    is_stripped = not has_debug_info(module)

    def tell(severity: Severity, message: str) -> None:
        location = Location(module.path)
        messages.append(Diagnostic(severity=severity, location=location, message=message))

    while True:
        unknown = lacking(given, build, lambda probe: compile(probe, ".spv"))
        missing = [module.function(function.name or "") for function in unknown]
        copy, gone = without(module, [*replaced, *missing], is_stripped) if missing else (given, ())
        if new := [function for function in missing if function.name in gone]:
            replaced += new
            names = ", ".join(dict.fromkeys(map(short_name, new)))
            tell("note", f"this IGC lacks {names}, so it got an older spelling")
        elif missing or not build.is_rejected:
            return build, suffix, missing, messages
        elif spirv and given is module:
            tell(
                "warning", "this ocloc rejects the file, so it got the module from genxpy's writer"
            )
            copy, _ = without(module, [], is_stripped)
        elif not is_stripped:
            copy, _ = without(module, replaced, is_stripped := True)
            if (again := compile(*_encoded(copy, None))).failure == build.failure:
                return build, suffix, missing, messages
            tell("note", "this ocloc rejects the debug info, so it got the module without")
            build, given = again, copy
            continue
        else:
            return build, suffix, missing, messages
        data, suffix = _encoded(given := copy, places)
        build = compile(data, suffix)
        module.warnings += copy.warnings if spirv else ()


def _unknown(function: Function, build: ocloc.Build) -> Diagnostic:
    name, call = short_name(function), first_call(function) or function
    if name.startswith("llvm.") or build.is_rejected:
        found = diagnostic_at(call, f"this IGC does not know {name}")
        notes = ("install a newer one, or avoid the call",)
    else:
        message = f"ocloc left a call to {name}, which the module doesn't define"
        found = diagnostic_at(call, message, "warning")
        notes = ("the driver must link it, and the spill bytes count a stack for the call",)
    return replace(found, notes=notes, origin=source_location(call))


def _encoded(module: Module, places: dict[Location, int] | None) -> tuple[bytes, str]:
    """ocloc reads LLVM 14's bitcode, which needs no translation; anything else goes as SPIR-V."""
    if places is not None:
        from genxpy.formats.spirv.writer import write_numbered

        return write_numbered(module, places), ".spv"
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
        is_remainder = op.operation is not None and op.operation.name in ("frem", "__spirv_FRem")
        if (is_odd and op.opcode != "bitcast") or is_remainder:
            note = Diagnostic(
                severity="note",
                location=Location(module.path, op.line),
                message=f"a likely cause: the GPU has no {scalar if is_odd else 'frem'}",
                origin=source_location(op),
                excerpt=module.source_line(op.line),
            )
            return [note]
    return []


def _errors(module: Module, target: Target | None, rules: str | None) -> list[Diagnostic]:
    return [found for found in audit(module, target, select=rules) if found.severity == "error"]
