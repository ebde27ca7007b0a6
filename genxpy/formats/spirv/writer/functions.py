"""Writes one function: its header, its parameters and each of its instructions."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from genxpy.analysis.source.location import source_location
from genxpy.formats.spirv.equivalents import (
    ALIAS_LISTS,
    FUNCTION_DECORATIONS,
    PARAMETER_DECORATIONS,
)
from genxpy.formats.spirv.writer import memory
from genxpy.formats.spirv.writer.assembly import Unwritable, literal, string
from genxpy.formats.spirv.writer.built_ins import BuiltInReads
from genxpy.formats.spirv.writer.calls import call
from genxpy.formats.spirv.writer.decorations import (
    decorate_from,
    decorate_linkage,
    decorate_metadata,
    decorate_value,
    float_modes,
    found_in,
    function_control,
)
from genxpy.formats.spirv.writer.entry_points import WRITTEN_METADATA
from genxpy.formats.spirv.writer.flow import Flow
from genxpy.formats.spirv.writer.operations import translate
from genxpy.formats.spirv.writer.parameters import Parameter, bind
from genxpy.formats.spirv.writer.scope import Body, Result, Unit
from genxpy.ir import BinaryOp, Call, Compare, Function, Instruction, Load, MDNode, Phi, UnaryOp

_EFFECTS: dict[str, Callable[[Body, Any], Result | None]] = {
    "call": call,
    "alloca": memory.alloca,
    "load": memory.load,
    "store": memory.store,
    "atomicrmw": memory.read_modify_write,
    "cmpxchg": memory.compare_exchange,
    "fence": memory.fence,
}
_WRITTEN_FLAGS = ("inbounds", "volatile", "atomic")
_NEVER_WRITTEN = ("afn", "nneg", "nusw", "weak")
_ACCESS_METADATA = (*ALIAS_LISTS, "nontemporal")


class FunctionWriter:
    def __init__(self, unit: Unit, function: Function, parameters: list[Parameter]) -> None:
        self._unit = unit
        self._function = function
        self._parameters = parameters
        self._body = Body(unit)
        self._reads = BuiltInReads(self._body)
        self._positions: dict[MDNode | None, tuple[int, ...]] = {None: ()}
        self._position: tuple[int, ...] = ()
        self.at: Function | Instruction = function
        """What is being written, for an error to name."""

    def write(self, is_kernel: bool) -> None:
        function, body = self._function, self._body
        body.line = function.line
        ids = self._header(is_kernel)
        if not function.is_declaration:
            self._blocks(ids)
        body.do("FunctionEnd")
        self._unit.built_ins_read[function] = list(body.built_ins)
        section = "declarations" if function.is_declaration else "definitions"
        self._unit.out.sections[section] += body.words

    def _header(self, is_kernel: bool) -> list[int]:
        function, body, out = self._function, self._body, self._unit.out
        id, type = self._unit.functions[function]
        if function.operands:
            raise Unwritable("SPIR-V has no prefix, prologue or personality")
        control = function_control(body, function)
        body.do("Function", body.type_id(type.result), id, control, body.type_id(type))
        if is_kernel or function.is_internal:
            out.name(id, function.name)
        if not is_kernel:
            decorate_linkage(body, id, function, not function.is_declaration)
        marked = found_in(function.attributes, FUNCTION_DECORATIONS, "Decoration")
        if not function.is_declaration or marked or "VCFunction" in function.attributes:
            out.decorate(id, "VectorComputeFunctionINTEL")
        if not function.intrinsic:  # whose attributes Intel's compiler knows by its name
            decorate_from(body, id, function.attributes, FUNCTION_DECORATIONS)
        decorate_value(body, id, function.result_attributes, type.result)
        decorate_metadata(body, id, function.metadata, WRITTEN_METADATA if is_kernel else ())
        for mode in float_modes(function):
            out.decorate(id, mode.decoration, mode.width, out.enum(mode.kind, mode.enumerant))
        if "dbg" in function.metadata:
            body.omit("types and scopes", "debug")
        return [self._parameter(parameter) for parameter in self._parameters]

    def _parameter(self, parameter: Parameter) -> int:
        body, (argument, type, facts, is_converted) = self._body, parameter
        if type is None:
            return 0
        id = body.emit("FunctionParameter", type).id
        body.out.name(id, argument.name)
        attributes = argument.attributes
        decorate_from(body, id, attributes, PARAMETER_DECORATIONS)
        if not is_converted:
            decorate_value(body, id, attributes, type)
        if facts and facts.io_kind and "VCArgumentIOKind" not in attributes:
            body.out.decorate(id, "FuncParamIOKindINTEL", literal(facts.io_kind, "an I/O kind"))
        if facts and "media_block" in (facts.description or ""):
            body.out.decorate(id, "MediaBlockIOINTEL")
        return id

    def _blocks(self, parameter_ids: list[int]) -> None:
        body, flow = self._body, Flow(self._body, self._function)
        start = 0
        for block in flow.order:
            flow.label(block)
            self._position = ()  # an OpLine ends with its block
            if not start:
                start = len(body.words)
                for parameter, id in zip(self._parameters, parameter_ids, strict=True):
                    bind(body, parameter, id)
            for op in block.instructions:
                self.at, body.line = op, op.line
                self._instruction(op, flow)
        flow.finish()
        body.words[start:start] = body.variables

    def _instruction(self, op: Instruction, flow: Flow) -> None:
        body, metadata = self._body, op.metadata
        if op.records:
            body.omit("variables", "debug")
        if isinstance(op, Phi):
            pass
        elif numbers := self._unit.line_numbers:
            id = self._unit.functions[self._function].id
            self._position = numbers.locate(body.words, id, op, self._position)
        elif metadata or self._position:
            self._locate(op, metadata.get("dbg"))
        first_id = body.out.bound
        result: Result | None = None
        written: tuple[str, ...] = ()
        if op.is_terminator:
            flow.terminate(op, self._unit.functions[self._function].type.result)
            written = ("llvm.loop",) if flow.keeps_loop_hints else ()
        elif isinstance(op, Phi):
            result = flow.phi(op)
        elif isinstance(op, Load) and (place := self._reads.place(op.pointer)):
            result, written = self._reads.load(place, op.type), _ACCESS_METADATA
        elif op.opcode in _EFFECTS:
            result = _EFFECTS[op.opcode](body, op)
            written = () if isinstance(op, Call) else _ACCESS_METADATA
        elif not self._reads.absorb(op):
            result = translate(body, op)
        if op.flags and not isinstance(op, (BinaryOp, Call, Compare, UnaryOp)):
            for flag in op.flags:
                if flag not in _WRITTEN_FLAGS:
                    body.omit(flag if flag in _NEVER_WRITTEN else f"{op.opcode} {flag}")
        own = result.id if result and result.id >= first_id else 0
        if result:
            body.results[op] = result
        if own and op.name:
            body.out.name(own, op.name)
        if metadata:
            decorate_metadata(body, own, metadata, written)

    def _locate(self, op: Instruction, node: MDNode | None) -> None:
        """Give what follows the line of the kernel's own source."""
        if node not in self._positions:
            place = source_location(op)
            self._positions[node] = ()
            if place and place.file and place.line:
                file = self._unit.out.declare("String", *string(place.file), section="strings")
                numbers = (literal(n, "a source position") for n in (place.line, place.column))
                self._positions[node] = (file, *numbers)
        if (position := self._positions[node]) != self._position:
            self._body.do("Line" if position else "NoLine", *position)
            self._position = position
