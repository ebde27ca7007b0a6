"""Finds what the installed IGC lacks, and makes a copy of a module that does without it."""

from __future__ import annotations

import re
from collections.abc import Callable

from genxpy.files.loading import load_bytes
from genxpy.files.saving import to_bytes
from genxpy.framework import run_passes
from genxpy.framework.plugins.registry import registry_for
from genxpy.ir import Builder, Function, Instruction, Module, Undef
from genxpy.toolchain.ocloc import Build
from genxpy.transforms.older_spellings import respell

_NOT_FOUND = "GenXIntrinsicID("
"""In the name of each function that asserts that an intrinsic is known."""
_NOT_BUILT = re.compile(r"@([\w.]+)\([^@]*Unsupported intrinsic!")
"""It knows the name, and has no instruction for it."""
_EXTENSIONS = {
    "__spirv_ReadClockKHR": "unknown extension 'SPV_KHR_shader_clock",
    "__spirv_RoundFToTF32INTEL": "unknown extension 'SPV_INTEL_tensor_float32",
    "__spirv_FSigmoidINTEL": "unknown extension 'SPV_INTEL_sigmoid",
}
_EMPTY_KERNEL = b"""target triple = "spir64-unknown-unknown"
define spir_kernel void @k() "VCFunction" {
  ret void
}
"""


def lacking(module: Module, build: Build, compile: Callable[[bytes], Build]) -> list[Function]:
    """The declarations that this build did not know. `compile` builds SPIR-V in the same way."""
    called = [f for f in module.functions if f.is_declaration and f.use_count]
    if _knows_all(build):
        said = " ".join(build.log)
        # The SPIR-V reader mangles a name afresh.
        names = (*build.outside, *_NOT_BUILT.findall(said))
        outside = {module.catalogue.operation(name) or name for name in names}
        outside |= {module.catalogue.operation(n) or n for n, e in _EXTENSIONS.items() if e in said}
        return [f for f in called if (f.operation or f.name) in outside]
    # It does not say which intrinsic it has not found, so it gets each in a kernel of its own.
    intrinsics = [f for f in called if (f.name or "").startswith("llvm.genx.")]
    samples = {f.operation or f.name: f for f in intrinsics}
    unknown = {key for key, f in samples.items() if not _knows_all(compile(_calling(f)))}
    return [f for f in intrinsics if (f.operation or f.name) in unknown]


def _knows_all(build: Build) -> bool:
    return not any(_NOT_FOUND in row for row in build.log)


def _calling(function: Function) -> bytes:
    probe, type = load_bytes(_EMPTY_KERNEL, "probe.ll"), function.value_type
    callee = probe.declare(function.name or "", type)
    build = Builder.before(probe.function("k").entry.terminator)
    build.call(callee, [Undef(parameter) for parameter in type.parameters])
    return to_bytes(probe, ".spv")


def has_debug_info(module: Module) -> bool:
    return "llvm.dbg.cu" in module.named_metadata


def without(module: Module, functions: list[Function], debug_info: bool) -> tuple[Module, set[str]]:
    """A copy without these functions and perhaps debug info, and the names of those that went."""
    copy = load_bytes(
        module.to_text().encode(errors="surrogateescape"), "copy.ll", plugins=registry_for(module)
    )
    copy.path = module.path
    if debug_info:
        run_passes(copy, "strip-debug")
    names = [function.name or "" for function in functions]
    return copy, {name for name in names if respell(copy.function(name))}


def first_call(function: Function) -> Instruction | None:
    calls = [user for user in function.users if isinstance(user, Instruction)]
    return min(calls, key=lambda call: call.line or 0, default=None)


def short_name(function: Function) -> str:
    return function.operation.name if function.operation else function.name or function.label
