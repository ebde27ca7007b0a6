"""Turns OpLine, and the scopes of Khronos's debug info, into `!dbg` locations."""

from __future__ import annotations

from collections.abc import Sequence

from genxpy.formats.spirv.grammar import GRAMMAR
from genxpy.formats.spirv.reader.index import FunctionOps
from genxpy.formats.spirv.reader.scope import Unit
from genxpy.formats.spirv.reader.stream import Op
from genxpy.ir.values.names import quote

# Which operand of each kind of scope is its source file.
_SOURCE_OPERANDS = {"DebugFunction": 2, "DebugLexicalBlock": 0, "DebugLexicalBlockDiscriminator": 0}
_NO_FILE = "<unknown>"
_MAX_COLUMN = 0xFFFF


class SourceLines:
    """The state of OpLine and DebugScope, in one function after another.

    Each frame of inlined code keeps its file and line, under the scope of the function itself.
    """

    def __init__(self, unit: Unit) -> None:
        self._unit = unit
        self._node = unit.listing.node
        self._compile_unit = ""
        self.start_function("")

    def start_function(self, name: str) -> None:
        self._name = name
        self.subprogram = ""
        self._scopes: dict[str, str] = {}
        self._calls: dict[int, str] = {}
        self.start_block()

    def start_block(self) -> None:
        self._line: tuple[str, int, int] | None = None
        self._inlined_at = 0

    def location(self) -> str:
        """The attachment for the next instructions."""
        if self._line is None:
            return ""
        return f", !dbg {self._frame(*self._line, self._call_site(self._inlined_at))}"

    def nowhere(self) -> str:
        """For a call without a line: LLVM wants each call to have one."""
        return f", !dbg {self._frame('', 0, 0, '')}"

    def read(self, op: Op) -> None:
        if op.name == "Line":
            self._line = self._file(op.operands[0]), op.operands[1], op.operands[2]
            return
        name, operands = self._debug(op) if op.name == "ExtInst" else ("DebugNoLine", ())
        if name == "DebugLine":
            line, column = (self._unit.number(operands[at]) or 0 for at in (1, 3))
            self._line = self._file(operands[0]), line, column
        elif name == "DebugNoLine":
            self._line = None
        elif name in ("DebugScope", "DebugNoScope"):
            self._inlined_at = operands[1] if len(operands) > 1 else 0

    def name_captures(self, function: FunctionOps) -> None:
        """A SYCL kernel's parameters have names in debug info alone, and reports need them."""
        index, unnamed = self._unit.index, {op.id for op in function.parameters}
        for op in function.body[: 8 * len(unnamed) + 8]:
            name, operands = self._debug(op) if op.name == "ExtInst" else ("", ())
            if name == "DebugValue" and len(operands) > 1 and operands[1] in unnamed:
                kind, variable = self._debug(index.definitions.get(operands[0]))
                text = self._file(variable[0]) if kind == "DebugLocalVariable" and variable else ""
                if text.startswith("_arg_"):
                    index.names.setdefault(operands[1], text)

    def _debug(self, op: Op | None) -> tuple[str, Sequence[int]]:
        if op is None or op.name != "ExtInst":
            return "", ()
        return GRAMMAR["Debug"].name_of(op.operands[1]), op.operands[2:]

    def _file(self, id: int) -> str:
        """The path that a scope, a source or a string stands for."""
        for _ in ("scope", "source", "string"):
            op = self._unit.index.definitions.get(id)
            if op and op.name == "String":
                return op.string()[0]
            name, operands = self._debug(op)
            at = _SOURCE_OPERANDS.get(name, 0)
            id = operands[at] if at < len(operands) else 0
        return ""

    def _call_site(self, id: int) -> str:
        index, chain = self._unit.index, {}
        while id not in self._calls and id not in chain:
            op = index.definitions.get(id)
            name, operands = self._debug(op)
            if op is None or name != "DebugInlinedAt" or len(operands) < 2:
                break
            # The non-semantic sets give numbers as constants, and Intel's adds a column.
            dialect = index.defined(op.operands[0], "ExtInstImport").string()[0]
            line, column, rest = operands[0], 0, operands[1:]
            if dialect.startswith("NonSemantic"):
                line = self._unit.number(line) or 0
            if dialect.endswith(".200") and len(rest) > 1:
                column, rest = self._unit.number(rest[0]) or 0, rest[1:]
            chain[id] = self._file(rest[0]), line, column
            id = rest[1] if len(rest) > 1 else 0
        outer = self._calls.get(id, "")
        for link, place in reversed(chain.items()):
            outer = self._calls[link] = self._frame(*place, outer)
        return outer

    def _frame(self, path: str, line: int, column: int, outer: str) -> str:
        place = f"line: {line & 0xFFFFFFFF}, column: {column if column <= _MAX_COLUMN else 0}"
        tail = f", inlinedAt: {outer}" if outer else ""
        return self._node(f"!DILocation({place}, scope: {self._scope(path, line)}{tail})")

    def _scope(self, path: str, line: int) -> str:
        if path not in self._scopes:
            file = self._node(f'!DIFile(filename: {quote(path or _NO_FILE)}, directory: "")')
            if self.subprogram:
                text = (
                    f"!DILexicalBlockFile(scope: {self.subprogram}, file: {file}, discriminator: 0)"
                )
                self._scopes[path] = self._node(text)
            else:
                self._scopes[path] = self._scopes[""] = self._new_subprogram(file, line)
        return self._scopes[path]

    def _new_subprogram(self, file: str, line: int) -> str:
        if not self._compile_unit:
            self._compile_unit = self._node(
                f"distinct !DICompileUnit(language: DW_LANG_C_plus_plus, file: {file}, "
                "isOptimized: true, runtimeVersion: 0, emissionKind: LineTablesOnly)"
            )
            version = self._node('!{i32 2, !"Debug Info Version", i32 3}')
            self._unit.listing.add("named", f"!llvm.dbg.cu = !{{{self._compile_unit}}}")
            self._unit.listing.add("named", f"!llvm.module.flags = !{{{version}}}")
        type = self._node(f"!DISubroutineType(types: {self._node('!{}')})")
        self.subprogram = self._node(
            f"distinct !DISubprogram(name: {quote(self._name)}, scope: {file}, file: {file}, "
            f"line: {line & 0xFFFFFFFF}, type: {type}, spFlags: DISPFlagDefinition, "
            f"unit: {self._compile_unit})"
        )
        return self.subprogram
