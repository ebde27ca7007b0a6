"""Reads SPIR-V: spells it as LLVM 14 text, as Intel's own tools would, and parses that.

So a module from SPIR-V has lines like any other, which are those of `str(module)`.
"""

from __future__ import annotations

from collections.abc import Mapping

from genxpy.analysis import dominators
from genxpy.diagnostics import GenxpyError, Location
from genxpy.formats.spirv.reader.constants import Constants
from genxpy.formats.spirv.reader.functions import read_function
from genxpy.formats.spirv.reader.index import Index
from genxpy.formats.spirv.reader.listing import Listing
from genxpy.formats.spirv.reader.marks import list_execution_modes, note_unknown_marks
from genxpy.formats.spirv.reader.scope import Unit
from genxpy.formats.spirv.reader.signatures import find_kernels, is_debug_info, read_signature
from genxpy.formats.spirv.reader.source_lines import SourceLines
from genxpy.formats.spirv.reader.specialization import specialize
from genxpy.formats.spirv.reader.stream import Corrupt, Op, decode
from genxpy.formats.spirv.reader.variables import name_variable, read_annotations, read_variable
from genxpy.formats.text import parse
from genxpy.formats.text.limits import refuse_too_large
from genxpy.ir import Instruction, Module, Phi
from genxpy.ir.containers.collector import paused
from genxpy.ir.containers.module import Host, NoPlugins

_VECTORS = "v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
_TARGETS = {32: ("e-p:32:32", "spir"), 64: ("e-p:64:64", "spir64")}
_ONLY_HINTS = ("MemberDecorate", "MemberDecorateString", "GroupMemberDecorate", "ExecutionModeId")


@paused()
def read_spirv(
    data: bytes,
    path: str | None = None,
    host: Host | None = None,
    constants: Mapping[int, int] | None = None,
) -> Module:
    """The module in `data`, of either byte order. What is left out goes to `module.warnings`.

    `constants` gives specialization constants other bits than their default, by their `SpecId`.
    """
    refuse_too_large(len(data), path)
    listing = Listing(len(data))
    ops: list[Op] = []
    try:
        ops, bound = decode(data)
        index = Index(ops, bound, len(data) // 4)
        specialize(index, constants or {})
        _translate(Unit(index, listing, host or NoPlugins()))
        module = _parse(listing, path, host)
    except (Corrupt, IndexError) as error:
        fault = error if isinstance(error, Corrupt) else Corrupt("it lacks an operand")
        offset = listing.offset if fault.offset is None else fault.offset
        name = next((f" (Op{op.name})" for op in ops if op.offset == offset), "")
        message = f"cannot read this SPIR-V at word {offset}{name}: {fault}"
        raise GenxpyError(message[:500], Location(path)) from None
    module.warnings += listing.warnings(path)
    return module


def _translate(unit: Unit) -> None:
    index, listing = unit.index, unit.listing

    def at(op: Op) -> Op:
        listing.offset = op.offset
        return op

    layout, architecture = _TARGETS[index.pointer_bits]
    listing.add("head", f'target datalayout = "{layout}-i64:64-{_VECTORS}-n8:16:32:64"')
    listing.add("head", f'target triple = "{architecture}-unknown-unknown"')
    kernels = find_kernels(index)
    for op in index.globals:
        if op.name.startswith("Type"):
            unit.types.read(at(op))

    # Names come before constants, which may hold the address of anything. Kernels choose first.
    variables = [op for op in index.globals if op.name == "Variable"]
    for id in dict.fromkeys([*kernels, *index.functions]):
        at(index.functions[id].header)
        read_signature(unit, index.functions[id], kernels.get(id))
    for op in variables:
        name_variable(unit, at(op))
    constants = Constants(unit)
    local_undefs = [op for f in index.functions.values() for op in f.body if op.name == "Undef"]
    for op in index.globals + local_undefs:
        _read_global(unit, constants, at(op))
    for op in variables:
        read_variable(unit, at(op))

    lines = SourceLines(unit)
    for function in index.functions.values():
        at(function.header)
        read_function(unit, function, lines)
    annotated = [*index.functions, *(op.id for op in variables)]
    read_annotations(unit, annotated)
    note_unknown_marks(unit, annotated)
    list_execution_modes(unit, kernels)
    modes = [mode.name for id in kernels for mode in index.modes.get(id, ())]
    if kernels and "ContractionOff" not in modes:
        listing.add("named", "!opencl.enable.FP_CONTRACT = !{}")


def _read_global(unit: Unit, constants: Constants, op: Op) -> None:
    if op.name.startswith(("Constant", "SpecConstant", "Undef")):
        constants.read(op)
    elif op.name == "ExtInst":
        is_debug = is_debug_info(unit.index, op)
        unit.listing.leave_out("debug info other than source lines" if is_debug else "OpExtInst")
    elif op.name in _ONLY_HINTS:
        unit.listing.leave_out(f"Op{op.name}")
    elif not op.name.startswith("Type") and op.name not in ("Variable", "AsmINTEL"):
        raise Corrupt("it cannot stand outside a function")


def _parse(listing: Listing, path: str | None, host: Host | None) -> Module:
    lines = listing.lines()
    try:
        module = parse("\n".join([text for text, _ in lines]), path, host)
    except GenxpyError as error:
        raise Corrupt(error.message, lines[min(error.line or 1, len(lines)) - 1][1]) from None
    if op := _undominated(module):
        message = "it uses a value that is not defined on every path to it"
        raise Corrupt(message, lines[(op.line or 1) - 1][1])
    return module


def _undominated(module: Module) -> Instruction | None:
    for function in module.definitions:
        tree = dominators(function)
        for block in filter(tree.is_reachable, function.blocks):
            earlier: set[Instruction] = set()
            for op in block.instructions:
                sources = op.blocks if isinstance(op, Phi) else [block] * len(op.operands)
                for value, source in zip(op.operands, sources, strict=True):
                    if not isinstance(value, Instruction) or not tree.is_reachable(source):
                        continue
                    if value.block is block and not isinstance(op, Phi):
                        if value not in earlier:
                            return op
                    elif not tree.dominates(value.block, source):
                        return op
                earlier.add(op)
    return None
