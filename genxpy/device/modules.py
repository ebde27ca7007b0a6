"""Makes one module of the SPIR-V that a program gives: specialized, linked and transformed."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from genxpy import files, libllvm
from genxpy.device.settings import Settings
from genxpy.formats import text
from genxpy.formats.spirv import read_spirv
from genxpy.framework.running.passes import run_passes
from genxpy.genx.catalogue import BUILT_IN, plain_name
from genxpy.ir import Function, GlobalValue, Module, analysis


class Part(NamedTuple):
    spirv: bytes
    constants: Mapping[int, int]
    """The bits of specialization constants, by their id."""


def build_module(parts: Sequence[Part], path: str, settings: Settings) -> Module:
    modules = [read_spirv(part.spirv, path, settings.plugins, part.constants) for part in parts]
    module = _linked(modules, path, settings)
    if settings.pipeline:
        version = module.version
        run_passes(module, settings.pipeline)
        if module.version != version:
            files.verify(module)
    return module


def _linked(modules: list[Module], path: str, settings: Settings) -> Module:
    wanted = {f.name for m in modules for f in m.functions if f.is_declaration}
    first, *rest = modules
    rest = [m for m in rest if m.kernels or any(f.name in wanted for f in m.definitions)]
    if not rest:
        return first
    return text.parse(libllvm.link([str(m) for m in (first, *rest)]), path, settings.plugins)


def is_explicit_simd(kernel: Function) -> bool:
    return "VCFunction" in kernel.attributes


@analysis("function")
def sub_group_use(kernel: Function) -> str | None:
    """The first of SPIR-V's built-ins for sub-groups that it uses, or that its callees do."""
    reached: dict[GlobalValue, None] = {kernel: None}
    work = [kernel]
    while work:
        for op in work.pop().instructions:
            for value in op.operands:
                for used in getattr(value, "globals", ()):
                    name = plain_name(used.name or "")
                    if name.startswith(BUILT_IN) and "Subgroup" in name:
                        return name
                    if used not in reached and isinstance(used, Function):
                        reached[used] = None
                        work.append(used)
    return None
