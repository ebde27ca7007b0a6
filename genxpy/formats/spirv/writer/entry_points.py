"""Writes each kernel's entry point and execution modes."""

from __future__ import annotations

from collections.abc import Iterator

from genxpy.formats.spirv.equivalents import KERNEL_METADATA, KERNEL_MODES
from genxpy.formats.spirv.float_control import MODE_NAMES
from genxpy.formats.spirv.grammar import GRAMMAR
from genxpy.formats.spirv.writer.assembly import Unwritable, allows, literal, string
from genxpy.formats.spirv.writer.decorations import float_modes, found_in
from genxpy.formats.spirv.writer.scope import Unit
from genxpy.ir import (
    VOID,
    ConstantInt,
    Function,
    GlobalVariable,
    Instruction,
    Kernel,
    Module,
    Value,
    as_int,
)
from genxpy.semantics.float_modes import DENORMAL_BITS
from genxpy.transforms.kernel_entries import entries

WRITTEN_METADATA = (*KERNEL_METADATA.values(), "RegisterAllocMode")


References = dict[Value, dict[Value, None]]


def references(module: Module) -> References:
    """The globals that each global names."""
    found: References = {value: {} for value in module.globals}
    for value in module.globals:
        for user in value.users:
            found[user.function if isinstance(user, Instruction) else user][value] = None
    return found


def _interface(unit: Unit, kernel: Function, named: References) -> list[int]:
    """The variables that a kernel may reach, which its entry point must list."""
    reached: dict[Value, None] = {kernel: None}
    stack: list[Value] = [kernel]
    while stack:
        fresh = [value for value in named[stack.pop()] if value not in reached]
        reached |= dict.fromkeys(fresh)
        stack += fresh
    ids: list[int] = []
    written = unit.constants.results
    for value in reached:
        ids += unit.built_ins_read.get(value, ())
        if isinstance(value, GlobalVariable) and value in written:
            ids.append(written[value].id)
    return list(dict.fromkeys(ids))


def entry_point(
    unit: Unit, kernel: Kernel, name: str, named: References, may_contract: bool
) -> None:
    out, function = unit.out, kernel.function
    if function.return_type is not VOID:
        raise Unwritable("a SPIR-V kernel returns nothing")
    id = unit.functions[function].id
    model = out.enum("ExecutionModel", "Kernel")
    out.add("entries", "EntryPoint", model, id, *string(name), *_interface(unit, function, named))

    modes = found_in(function.attributes, KERNEL_MODES, "ExecutionMode")
    modes["SharedLocalMemorySizeINTEL"] = [literal(kernel.slm_bytes, "its shared local memory")]
    if kernel.named_barriers:
        modes["NamedBarrierCountINTEL"] = [literal(kernel.named_barriers, "its barrier count")]
    if (lanes := function.attributes.get("oclrt")) is not None:
        modes["SubgroupSize"] = [literal(lanes, '"oclrt"')]
    for mode, kind in KERNEL_METADATA.items():
        if numbers := _numbers(function, kind):
            count = len(GRAMMAR["ExecutionMode"][mode].shape)
            modes[mode] = [literal(number, f"!{kind}") for number in [*numbers, 1, 1][:count]]
    if not may_contract:
        modes["ContractionOff"] = []
    floats = [(m.mode, (m.width,)) for m in float_modes(function)]
    taken = {*modes, *KERNEL_MODES, *(MODE_NAMES if floats else ())}
    listed = [pair for pair in _listed_modes(unit, function) if pair[0] not in taken]
    if any(mode in MODE_NAMES for mode, _ in listed):
        # Once a kernel has one such mode, Intel's compiler flushes what none preserves.
        unsaid = [w for w in DENORMAL_BITS if ("DenormFlushToZero", (w,)) not in listed]
        listed += [("DenormPreserve", (width,)) for width in unsaid]
    for mode, operands in (*modes.items(), *floats, *dict.fromkeys(listed)):
        out.add("modes", "ExecutionMode", id, out.enum("ExecutionMode", mode), *operands)

    if "sycl-grf-size" in function.attributes or "RegisterAllocMode" in function.metadata:
        unit.omissions.add("registers", function.label, function.line)


def _listed_modes(unit: Unit, kernel: Function) -> Iterator[tuple[str, tuple[int, ...]]]:
    for node in entries(kernel, "spirv.ExecutionMode"):
        items = node.operands[1:]
        words = [item.unsigned & 0xFFFFFFFF for item in items if isinstance(item, ConstantInt)]
        entry = GRAMMAR["ExecutionMode"].by_number.get(words[0]) if words else None
        is_plain = entry and len(words) == len(items) and entry.shape == "l" * (len(words) - 1)
        if entry and is_plain and entry.name != "FastCompositeKernelINTEL" and allows(entry):
            yield entry.name, tuple(words[1:])
        else:
            what = f"the execution mode {entry.name if entry else next(iter(words), '?')}"
            unit.omissions.add("unknown", f"{what} of {kernel.label}", kernel.line)


def _numbers(function: Function, kind: str) -> list[int]:
    node = function.metadata.get(kind)
    return [as_int(v) or 0 for v in node.operands if isinstance(v, Value)] if node else []
