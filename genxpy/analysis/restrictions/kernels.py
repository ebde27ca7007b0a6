"""What a kernel asks of the device: registers, barriers and threads."""

from __future__ import annotations

from math import prod

from genxpy.analysis.cfg.groups import function_groups
from genxpy.ir import Function, Instruction, MDNode, Module, Value, analysis, as_int

LARGE_FILE = 256
# SPIR-V's execution modes MaximumRegistersINTEL, its form with an id, and its form with a name.
_REGISTER_MODES = (6461, 6462, 6463)
_LOCAL_SIZE = 17


def registers_asked(function: Function) -> int | None:
    """The registers that SYCL's `grf_size` property asks for; 0 leaves it to the compiler."""
    modes = _execution_modes(function.module).get(function, {})
    for mode in modes.keys() & _REGISTER_MODES:
        return modes[mode][0]
    if (text := function.attributes.get("sycl-grf-size")) and text.isascii() and text.isdigit():
        return int(text[:6])
    if node := function.metadata.get("RegisterAllocMode"):
        count = _number(node)  # older front ends write 1 for small and 2 for large
        return {1: LARGE_FILE // 2, 2: LARGE_FILE}.get(count, count)
    return None


def kernel_quantities(function: Function) -> dict[str, int]:
    """Those that a kernel states. Another function has none."""
    return _quantities(function.module).get(function, {})


@analysis("module")
def _quantities(module: Module) -> dict[Function, dict[str, int]]:
    found: dict[Function, dict[str, int]] = {}
    for kernel in module.kernels:
        function = kernel.function
        table = found[function] = {"registers": registers_asked(function) or LARGE_FILE // 2}
        node = function.metadata.get("reqd_work_group_size")
        stated = _execution_modes(module).get(function, {}).get(_LOCAL_SIZE)
        if sizes := list(map(_number, node.operands)) if node else stated:
            table["required_threads"] = table["group_threads"] = prod(sizes)
        # A front end states the count if the source does. IR that is written by hand seldom has it.
        if count := kernel.named_barriers:
            count = table["barriers"] = count + (function in _with_plain_barrier(module))
            table["last_barrier"] = (24 if 16 < count <= 24 else 1 << (count - 1).bit_length()) - 1
        elif _would_state_barriers(function):
            table["last_barrier"] = 0
    return found


def _would_state_barriers(kernel: Function) -> bool:
    """SYCL's ESIMD kernels do. What IGC dumps after its SPIR-V reader can lack the count."""
    is_esimd = "VCFunction" in kernel.attributes and "intel_reqd_sub_group_size" in kernel.metadata
    return is_esimd and "spirv.MemoryModel" not in kernel.module.named_metadata


@analysis("module")
def _with_plain_barrier(module: Module) -> set[Function]:
    barriers = [f for f in module.functions if f.operation and "barrier" in f.operation.traits]
    callers = {op.function for f in barriers for op in f.users if isinstance(op, Instruction)}
    return {group.head for group in function_groups(module) if callers & set(group.functions)}


@analysis("module")
def _execution_modes(module: Module) -> dict[object, dict[int, list[int]]]:
    """The operands of each mode of each kernel, in a module that was read from SPIR-V."""
    found: dict[object, dict[int, list[int]]] = {}
    for node in module.named_metadata.get("spirv.ExecutionMode", ()):
        if len(node.operands) > 2:
            kernel, mode, *rest = node.operands
            found.setdefault(kernel, {})[_number(mode)] = list(map(_number, rest))
    return found


def _number(item: object) -> int:
    """An integer, perhaps in a node of its own; 0 for anything else, such as "AutoINTEL"."""
    item = item.operands[0] if isinstance(item, MDNode) and item.operands else item
    return max(as_int(item) or 0, 0) if isinstance(item, Value) else 0
