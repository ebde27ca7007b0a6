"""Reads one function: its header and each of its instructions."""

from __future__ import annotations

from genxpy.formats.spirv.reader.calls import CALLS, as_call, opencl_call
from genxpy.formats.spirv.reader.flow import TERMINATORS, Flow
from genxpy.formats.spirv.reader.index import FunctionOps
from genxpy.formats.spirv.reader.memory import MEMORY
from genxpy.formats.spirv.reader.operations import OPERATIONS
from genxpy.formats.spirv.reader.scope import Body, Operand, Signature, Unit
from genxpy.formats.spirv.reader.signatures import is_debug_info
from genxpy.formats.spirv.reader.source_lines import SourceLines
from genxpy.formats.spirv.reader.stream import Corrupt, Op

_READERS = OPERATIONS | MEMORY | CALLS
_WITHOUT_CODE = ("Nop", "SelectionMerge", "Undef")


def read_function(unit: Unit, function: FunctionOps, lines: SourceLines) -> None:
    signature, listing, body = unit.signatures[function.header.id], unit.listing, Body(unit)
    parameters = []
    lines.name_captures(function)
    for op, parameter in zip(function.parameters, signature.parameters, strict=True):
        words = [parameter.type.text, *parameter.attributes]
        if function.body:
            words.append(f"%{body.fresh(op.id)}")
            body.values[parameter.conversion or op.id] = Operand(parameter.type, words[-1])
        parameters.append(" ".join(words))
    head = _header(unit, signature, listing.join(parameters))
    if not function.body:
        listing.add("declarations", f"declare {head}")
        return
    lines.start_function(signature.symbol[1:].strip('"'))
    _BodyReader(body, function, signature, lines).read()
    debug = f" !dbg {lines.subprogram}" if lines.subprogram else ""
    listing.offset = function.header.offset
    listing.add("definitions", f"define {head}{debug}{signature.metadata} {{")
    listing.sections["definitions"] += body.finish()
    listing.offset = function.header.offset
    listing.add("definitions", "}")
    listing.add("definitions", "")


def _header(unit: Unit, signature: Signature, parameters: str) -> str:
    result = " ".join([*signature.result_attributes, signature.type.result.text])
    head = f"{signature.linkage}{signature.convention}{result} {signature.symbol}({parameters})"
    return head + unit.listing.group(signature.attributes)


class _BodyReader:
    def __init__(
        self, body: Body, function: FunctionOps, signature: Signature, lines: SourceLines
    ) -> None:
        self._body = body
        self._lines = lines
        self._flow = Flow(body, function.body, signature.type.result)
        self._undone = {parameter.conversion for parameter in signature.parameters} - {0}
        self._has_lines = any(op.name == "Line" or self._is_debug(op) for op in function.body)
        self._is_stale = False

    def _is_debug(self, op: Op) -> bool:
        return op.name == "ExtInst" and is_debug_info(self._body.unit.index, op)

    def read(self) -> None:
        body, listing = self._body, self._body.listing
        for label, block in self._flow.blocks.items():
            listing.offset = body.unit.index.definitions[label].offset
            body.start_block(label)
            self._lines.start_block()
            body.location, past_phis = "", False
            for op in block:
                listing.offset = op.offset
                if op.name in ("Line", "NoLine") or self._is_debug(op):
                    self._lines.read(op)
                    self._is_stale = True
                elif op.name not in _WITHOUT_CODE and op.id not in self._undone:
                    if op.name == "Phi" and past_phis:
                        raise Corrupt("it comes after other instructions of its block")
                    past_phis = op.name != "Phi"
                    self._instruction(op, label)

    def _instruction(self, op: Op, label: int) -> None:
        body, name = self._body, op.name
        if self._is_stale:
            body.location, self._is_stale = self._lines.location(), False
        if name == "FunctionCall" and self._has_lines and not body.location:
            body.location, self._is_stale = self._lines.nowhere(), True
        if reader := _READERS.get(name):
            reader(body, op)
        elif name == "Phi":
            self._flow.phi(op, label)
        elif name in TERMINATORS:
            self._flow.terminate(op, label)
        elif name in ("LoopMerge", "LoopControlINTEL"):
            self._flow.loop(op, label)
        elif name == "ExtInst":
            self._extended(op)
        else:
            as_call(body, op)

    def _extended(self, op: Op) -> None:
        name = self._body.unit.index.defined(op.operands[0], "ExtInstImport").string()[0]
        if name == "OpenCL.std":
            opencl_call(self._body, op)
        elif name.startswith("NonSemantic."):
            self._body.listing.leave_out(f"the instructions of {name}")
        else:
            raise Corrupt(f"genxpy does not read the instruction set {name}")
