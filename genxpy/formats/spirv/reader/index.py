"""Sorts a module's instructions: what defines each id, what decorates it, and its functions."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from genxpy.formats.spirv.grammar import GRAMMAR
from genxpy.formats.spirv.reader.stream import Corrupt, Op

_DECORATING = ("Decorate", "DecorateId", "DecorateString")
_ONLY_INFORMATIVE = frozenset({
    "Capability", "Extension", "MemberName", "ModuleProcessed", "Nop", "Source", "SourceContinued",
    "SourceExtension", "Line", "NoLine", "String", "DecorationGroup", "ExtInstImport",
    "AsmTargetINTEL", "AliasDomainDeclINTEL", "AliasScopeDeclINTEL", "AliasScopeListDeclINTEL",
})  # fmt: skip
# A module that is cut between two functions still has these for the lost ones.
_PROMISES = ("LinkageAttributes", "VectorComputeFunctionINTEL")


class Mark(NamedTuple):
    """A decoration or an execution mode. The operands of `op` are its own alone."""

    name: str
    op: Op


class FunctionOps(NamedTuple):
    header: Op
    parameters: list[Op]
    body: list[Op]


class EntryPoint(NamedTuple):
    function: int
    name: str
    offset: int


class Index:
    def __init__(self, ops: list[Op], bound: int, end: int) -> None:
        self.definitions: dict[int, Op] = {}
        self.names: dict[int, str] = {}
        self.marks: dict[int, list[Mark]] = {}
        self.modes: dict[int, list[Mark]] = {}
        self.entry_points: list[EntryPoint] = []
        self.functions: dict[int, FunctionOps] = {}
        self.globals: list[Op] = []
        """Types, constants, variables and debug info, in order."""
        self.pointer_bits = 0
        self._copied = 0
        self._sort(ops, end)
        self._check_whole(bound, end)

    def _sort(self, ops: list[Op], end: int) -> None:
        function: FunctionOps | None = None
        for op in ops:
            if op.id and self.definitions.setdefault(op.id, op) is not op:
                raise Corrupt(f"%{op.id} is defined twice", op.offset)
            if function is None:
                if op.name == "Function":
                    function = self.functions[op.id] = FunctionOps(op, [], [])
                else:
                    self._add_global(op, end)
            elif op.name == "FunctionEnd":
                function = None
            elif op.name == "FunctionParameter" and not function.body:
                function.parameters.append(op)
            elif function.body or op.name not in ("Line", "NoLine"):
                function.body.append(op)
        if function:
            start = function.header.offset
            raise Corrupt(f"it is cut short in the function that starts at word {start}", end)

    def _add_global(self, op: Op, end: int) -> None:
        name, operands = op.name, op.operands
        if name in _DECORATING or name == "ExecutionMode":
            table = self.marks if name in _DECORATING else self.modes
            kind = GRAMMAR["Decoration" if name in _DECORATING else name]
            entry = kind.by_number.get(operands[1])
            if entry and len(operands) - 2 < entry.least_operands:
                raise Corrupt(f"its {entry.name} lacks an operand", op.offset)
            mark = Mark(kind.name_of(operands[1]), op._replace(operands=operands[2:]))
            table.setdefault(operands[0], []).append(mark)
        elif name == "GroupDecorate":
            marks = list(self.marks.get(operands[0], ()))
            self._copied += len(marks) * len(operands)
            if self._copied > 64 * end:
                raise Corrupt("its decoration groups are too big", op.offset)
            for target in operands[1:]:
                self.marks.setdefault(target, []).extend(marks)
        elif name == "Name":
            self.names[operands[0]] = op.string(1)[0]
        elif name == "EntryPoint":
            if (model := GRAMMAR["ExecutionModel"].name_of(operands[0])) != "Kernel":
                raise Corrupt(f"genxpy reads kernels, not the execution model {model}", op.offset)
            self.entry_points.append(EntryPoint(operands[1], op.string(2)[0], op.offset))
        elif name == "MemoryModel":
            model = GRAMMAR["AddressingModel"].name_of(operands[0])
            if model not in ("Physical32", "Physical64"):
                raise Corrupt(f"genxpy reads kernels, not the addressing model {model}", op.offset)
            self.pointer_bits = int(model[-2:])
        elif name.endswith("ContinuedINTEL"):
            last = self.globals[-1] if self.globals else op
            if last.name != name.removesuffix("ContinuedINTEL"):
                raise Corrupt(f"this Op{name} continues nothing", op.offset)
            joined = last.operands if isinstance(last.operands, list) else list(last.operands)
            joined.extend(operands)
            self.globals[-1] = self.definitions[last.id] = last._replace(operands=joined)
        elif name not in _ONLY_INFORMATIVE:
            self.globals.append(op)

    def _check_whole(self, bound: int, end: int) -> None:
        if not self.pointer_bits:
            raise Corrupt("it ends without an OpMemoryModel", end)
        promised = [(entry.function, entry.offset) for entry in self.entry_points]
        for id, marks in self.marks.items():
            promised += [(id, mark.op.offset) for mark in marks if mark.name in _PROMISES]
        for id, offset in promised:
            if id not in self.definitions:
                raise Corrupt(f"it ends without defining %{id}, which word {offset} names", end)
        if not (self.functions or self.globals) and bound > len(self.definitions) + 1:
            raise Corrupt("it ends before it defines anything", end)

    def mark(self, id: int, name: str) -> Op | None:
        return next((mark.op for mark in self.marks.get(id, ()) if mark.name == name), None)

    def linkage(self, id: int) -> tuple[str | None, str | None]:
        """The name that it links by, and `Import`, `Export` or `LinkOnceODR`."""
        op = self.mark(id, "LinkageAttributes")
        if op is None:
            return None, None
        name, rest = op.string()
        if not rest or rest[0] not in GRAMMAR["LinkageType"].by_number:
            raise Corrupt("its linkage has no known type", op.offset)
        return name, GRAMMAR["LinkageType"].name_of(rest[0])

    def defined(self, id: int, *names: str) -> Op:
        op = self.definitions.get(id)
        if op is None:
            raise Corrupt(f"%{id} is never defined")
        if names and op.name not in names:
            raise Corrupt(f"%{id} is an Op{op.name}, not an Op{names[0]}")
        return op

    def literal(self, id: int) -> Sequence[int] | None:
        """The words of a number, if that is what the id is."""
        op = self.definitions.get(id)
        if op and op.name == "ConstantNull":
            return (0,)
        return op.operands if op and op.name in ("Constant", "SpecConstant") else None
