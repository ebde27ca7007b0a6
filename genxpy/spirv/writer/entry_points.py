"""Writes each kernel's entry point and execution modes."""

from __future__ import annotations

from genxpy.ir import VOID, Function, Kernel, Value, as_int
from genxpy.spirv.equivalents import KERNEL_METADATA, KERNEL_MODES
from genxpy.spirv.grammar import GRAMMAR
from genxpy.spirv.writer.assembly import Unwritable, literal, string
from genxpy.spirv.writer.decorations import float_modes, found_in
from genxpy.spirv.writer.scope import Unit

WRITTEN_METADATA = (*KERNEL_METADATA.values(), "RegisterAllocMode")


def entry_point(unit: Unit, kernel: Kernel, name: str, may_contract: bool) -> None:
    out, function = unit.out, kernel.function
    if function.return_type is not VOID:
        raise Unwritable("a SPIR-V kernel returns nothing")
    id = unit.functions[function].id
    model = out.enum("ExecutionModel", "Kernel")
    out.add("entries", "EntryPoint", model, id, *string(name), *unit.variables)

    modes = found_in(function.attributes, KERNEL_MODES, "ExecutionMode")
    modes["SharedLocalMemorySizeINTEL"] = [literal(kernel.slm_bytes, "its shared local memory")]
    modes["NamedBarrierCountINTEL"] = [literal(kernel.named_barriers, "its barrier count")]
    if not kernel.named_barriers:
        del modes["NamedBarrierCountINTEL"]
    if (lanes := function.attributes.get("oclrt")) is not None:
        modes["SubgroupSize"] = [literal(lanes, '"oclrt"')]
    for mode, kind in KERNEL_METADATA.items():
        if numbers := _numbers(function, kind):
            count = len(GRAMMAR["ExecutionMode"][mode].shape)
            modes[mode] = [literal(number, f"!{kind}") for number in [*numbers, 1, 1][:count]]
    if not may_contract:
        modes["ContractionOff"] = []
    for mode, operands in (*modes.items(), *((m.mode, [m.width]) for m in float_modes(function))):
        out.add("modes", "ExecutionMode", id, out.enum("ExecutionMode", mode), *operands)

    if "sycl-grf-size" in function.attributes or "RegisterAllocMode" in function.metadata:
        unit.omissions.add("registers", function.label, function.line)


def _numbers(function: Function, kind: str) -> list[int]:
    node = function.metadata.get(kind)
    return [as_int(v) or 0 for v in node.operands if isinstance(v, Value)] if node else []
