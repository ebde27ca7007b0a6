"""The least debug info that makes Intel's compiler mark its assembly with lines of source.

It drops an `OpLine` outside a debug scope, and aborts on a current front end's scopes. So each
function gets one scope, in one made-up file, whose line numbers stand for places in any file.
"""

from __future__ import annotations

from genxpy.analysis.source.location import nearest_line
from genxpy.diagnostics import Location
from genxpy.formats.spirv.grammar import number
from genxpy.formats.spirv.writer.assembly import Assembly, string
from genxpy.ir import Instruction

_VERSION, _DWARF, _OPENCL_CPP = 0x10000, 4, 4
_DEFINED_AND_OPTIMIZED = 0x2008


class LineNumbers:
    def __init__(self, out: Assembly, places: dict[Location, int]) -> None:
        self._out, self._places = out, places
        self._set = out.declare("ExtInstImport", *string("OpenCL.DebugInfo.100"), section="imports")
        self._name = out.declare("String", *string("genxpy-places"), section="strings")
        self._void = out.declare("TypeVoid")

    def locate(
        self, words: list[int], function: int, op: Instruction, before: tuple[int, ...]
    ) -> tuple[int, ...]:
        """Give what follows the place of `op`. `before` is the last one in its block, if any."""
        place = nearest_line(op) if "dbg" in op.function.metadata else op.location
        place = Location(place.file, place.line) if place and place.line else Location()
        position = (self._name, self._places.setdefault(place, len(self._places) + 1), 0)
        if not before:
            scope = (self._set, number("Debug", "DebugScope"), self._scope(function))
            self._out.append(words, "ExtInst", self._void, self._out.new_id(), *scope)
        if position != before:
            self._out.append(words, "Line", *position)
        return position

    def _scope(self, function: int) -> int:
        nothing, name = self._node("InfoNone"), self._name
        source = self._node("Source", name, nothing)
        unit = self._node("CompilationUnit", _VERSION, _DWARF, source, _OPENCL_CPP)
        head = (name, self._node("TypeFunction", 0, self._void), source, 1, 0, unit, name)
        return self._node("Function", *head, _DEFINED_AND_OPTIMIZED, 1, function, nothing)

    def _node(self, name: str, *operands: int) -> int:
        opcode = number("Debug", f"Debug{name}")
        return self._out.declare("ExtInst", self._set, opcode, *operands, type=self._void)
