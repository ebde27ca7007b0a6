"""Makes one module of the SPIR-V that a program gives: specialized, linked and transformed."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from genxpy import files, libllvm
from genxpy.device.heap import Allocation, Heap
from genxpy.device.lowering import lower_for_device
from genxpy.device.settings import Settings
from genxpy.formats import text
from genxpy.formats.spirv import read_spirv
from genxpy.formats.spirv.reader.variables import HOST_NAME
from genxpy.framework.running.passes import run_passes
from genxpy.genx.catalogue import BUILT_IN, plain_name
from genxpy.interpreter.strict.device import Device
from genxpy.ir import (
    I64,
    Call,
    ConstantExpr,
    Function,
    GlobalValue,
    Module,
    analysis,
    as_int,
    constant,
)
from genxpy.runtime.values import number

_GLOBAL_SPACE, _SUB_GROUP_SCOPE = 1, 3
_SCOPED = ("__spirv_Group", "__spirv_ControlBarrier")


class Part(NamedTuple):
    spirv: bytes
    constants: Mapping[int, int]
    """The bits of specialization constants, by their id."""


def build_module(parts: Sequence[Part], path: str, settings: Settings) -> Module:
    """Its `warnings` are those of the passes."""
    modules = [read_spirv(part.spirv, path, settings.plugins, part.constants) for part in parts]
    modules = _needed(modules)
    for module in modules:  # before the link, which loses the types of pointers
        module.warnings.clear()
        if settings.pipeline:
            version = module.version
            run_passes(module, settings.pipeline)
            if module.version != version:
                files.verify(module)
        lower_for_device(module)
    if len(modules) == 1:
        return modules[0]
    linked = text.parse(libllvm.link(list(map(str, modules))), path, settings.plugins)
    linked.warnings += [warning for module in modules for warning in module.warnings]
    return linked


def _needed(modules: list[Module]) -> list[Module]:
    """A library of which nothing is called is left out."""
    needed = [m for m in modules if m.kernels] or modules[:1]
    for module in needed:
        wanted = {f.name for f in module.functions if f.is_declaration}
        rest = [m for m in modules if m not in needed]
        needed += [m for m in rest if any(f.name in wanted for f in m.definitions)]
    return needed


def move_variables(module: Module, heap: Heap) -> dict[str, Allocation]:
    """Give the variables that launches share to the heap, where the host and each engine find them.

    They are keyed by the host's name for them, if it has one.
    """
    moved = {}
    for variable in module.variables:
        name, start = variable.attributes.get(HOST_NAME), variable.initializer
        is_shared = variable.address_space == _GLOBAL_SPACE and not variable.is_constant
        if is_shared and start and not start.globals and (name or variable.use_count):
            device = Device(module.functions[0], 0)
            place: Any = device.constant(variable)
            segment = device.memory.find(number(place))
            assert segment is not None
            data = segment.ready().data.tobytes()
            new = moved[name or variable.label] = heap.allocate("variable", len(data))
            new.name = f"the variable {variable.label}"
            heap.fill(new.base, data, len(data))
            address = ConstantExpr("inttoptr", variable.type, [constant(I64, new.base)])
            variable.replace_uses_with(address)
    return moved


def is_explicit_simd(kernel: Function) -> bool:
    return "VCFunction" in kernel.attributes


@analysis("function")
def sub_group_use(kernel: Function) -> str | None:
    """The first of SPIR-V's built-ins for sub-groups that it uses, or that its callees do."""
    reached: dict[GlobalValue, None] = {kernel: None}
    work = [kernel]
    while work:
        for op in work.pop().instructions:
            scope = as_int(op.arguments[0]) if isinstance(op, Call) and op.arguments else None
            for used in [used for value in op.operands for used in getattr(value, "globals", ())]:
                name = plain_name(used.name or "")
                if name.startswith(_SCOPED) and scope == _SUB_GROUP_SCOPE:
                    return name
                if name.startswith(
                    (f"{BUILT_IN}Subgroup", f"{BUILT_IN}NumSub", "__spirv_Subgroup")
                ):
                    return name
                if used not in reached and isinstance(used, Function):
                    reached[used] = None
                    work.append(used)
    return None
