"""Parses any one instruction from tokens."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from genxpy import ir
from genxpy.formats.text.general.calls import CallParser
from genxpy.formats.text.general.keywords import (
    BINARY_OPCODES,
    FLAGS,
    OPCODES,
    ORDERINGS,
    TAIL_KINDS,
)
from genxpy.formats.text.general.lexer import Place
from genxpy.formats.text.general.metadata import MetadataParser, is_metadata_name
from genxpy.formats.text.general.values import ValueParser
from genxpy.ir.instructions.computations import CAST_OPCODES, PREDICATES
from genxpy.ir.values.types import LABEL, TOKEN

LISTED: dict[str, type[ir.Instruction]] = {
    "fneg": ir.UnaryOp,
    "freeze": ir.Freeze,
    "select": ir.Select,
    "extractelement": ir.ExtractElement,
    "insertelement": ir.InsertElement,
    "shufflevector": ir.ShuffleVector,
}
"""The instructions whose text is just a list of typed operands."""


class InstructionParser:
    def __init__(self, values: ValueParser, metadata: MetadataParser, calls: CallParser) -> None:
        self.lex, self.types, self.values = values.lex, values.types, values
        self.metadata, self.calls = metadata, calls

    def instruction(self) -> ir.Instruction:
        place = self.lex.place
        tail = self.lex.advance() if self.lex.token in TAIL_KINDS else None
        opcode = self.lex.one_of(["call"] if tail else OPCODES, "an instruction")
        if opcode in ("call", "invoke", "callbr"):
            op = self.calls.call(opcode, tail)
        else:
            op = _PARSERS[opcode](self, opcode, place)
        op._attachments = self.metadata.attachments()
        return op

    def record(self) -> ir.DebugRecord:
        kind = self.lex.advance()[1:]
        return ir.DebugRecord(kind, self.lex.list_of(self.metadata.operand, "()"))

    def _more(self) -> bool:
        """Consume a comma, unless metadata follows it."""
        if self.lex.token != ",":
            return False
        comma, before = self.lex.place, self.lex.previous_end
        self.lex.advance()
        if not is_metadata_name(self.lex.token):
            return True
        self.lex.rewind(comma, before)
        return False

    def _operand_list(self) -> list[ir.Value]:
        operands = [self.values.typed_value()]
        while self._more():
            operands.append(self.values.typed_value())
        return operands

    def _next_operand(self) -> ir.Value:
        self.lex.expect(",")
        return self.values.typed_value()

    def _pair(self, opcode: str, place: Place) -> ir.Instruction:
        flags, predicate = self.lex.any_of(FLAGS), self.values.predicate(opcode)
        type = self.types.value_type()
        lhs = self.values.value(type)
        self.lex.expect(",")
        operands = [lhs, self.values.value(type)]
        kind = ir.Compare if predicate else ir.BinaryOp
        type = self.values.result_of(opcode, operands, None, place)
        return kind(opcode, type, operands, predicate, flags)

    def _listed(self, opcode: str, place: Place) -> ir.Instruction:
        flags, operands = self.lex.any_of(FLAGS), self._operand_list()
        type = self.values.result_of(opcode, operands, None, place)
        return LISTED[opcode](opcode, type, operands, None, flags)

    def _cast(self, opcode: str, place: Place) -> ir.Instruction:
        flags, source = self.lex.any_of(FLAGS), self.values.typed_value()
        return ir.Cast(opcode, self.values.cast_target(opcode, source), [source], None, flags)

    def _member(self, opcode: str, place: Place) -> ir.Instruction:
        operands = [self.values.typed_value()]
        if opcode == "insertvalue":
            operands.append(self._next_operand())
        indices: tuple[int, ...] = ()
        while self._more():
            indices += (self.lex.number(),)
        kind = ir.InsertValue if opcode == "insertvalue" else ir.ExtractValue
        type = self.values.result_of(opcode, operands, indices, place)
        return kind(opcode, type, operands, indices)

    def _phi(self, opcode: str, place: Place) -> ir.Instruction:
        flags, type = self.lex.any_of(FLAGS), self.types.value_type()
        values: list[ir.Value] = []
        blocks = []
        while self._more() if values else self.lex.token == "[":
            self.lex.expect("[")
            values.append(self.values.value(type))
            self.lex.expect(",")
            blocks.append(self.values.value(LABEL))
            self.lex.expect("]")
        return ir.Phi(opcode, type, values, tuple(blocks), flags)

    def _va_arg(self, opcode: str, place: Place) -> ir.Instruction:
        source = self.values.typed_value()
        self.lex.expect(",")
        return ir.VAArg(opcode, self.types.value_type(), [source])

    # Memory

    def _words(self, *allowed: str) -> list[str]:
        return [word for word in allowed if self.lex.accept(word)]

    def _pointer(self, pointee: ir.Type | None = None) -> ir.Value:
        place, pointer = self.lex.place, self.values.typed_value()
        if not isinstance(pointer.type, ir.PointerType):
            raise self.lex.error(f"expected a pointer, not a value of type {pointer.type}", place)
        if pointee is not None:
            self._must_point_to(pointer, pointee, place)
        return pointer

    def _must_point_to(self, pointer: ir.Value, pointee: ir.Type, place: Place) -> None:
        type = pointer.type.scalar
        assert isinstance(type, ir.PointerType)
        wanted = self.types.pointer_to(pointee, type.address_space)
        self.types.agree(pointer.label, type, wanted, place)

    def _access(self, operation: str | None = None) -> ir.Access:
        scope = align = None
        if self.lex.accept("syncscope"):
            scope = self.lex.bracketed(self.lex.string)
        orderings = self.lex.any_of(ORDERINGS)
        if self._more():
            self.lex.expect("align")
            align = self.lex.number()
        return ir.Access(align, orderings, scope, operation)

    def _alloca(self, opcode: str, place: Place) -> ir.Instruction:
        flags, type = self._words("inalloca", "swifterror"), self.types.sized_type()
        operands, align, space = list[ir.Value](), None, 0
        while self._more():
            if self.lex.accept("align"):
                align = self.lex.number()
            elif self.lex.token == "addrspace":
                space = self.types.address_space() or 0
            else:
                start, count = self.lex.place, self.values.typed_value()
                if operands or not isinstance(count.type, ir.IntType):
                    raise self.lex.error("an alloca's count must be one integer", start)
                operands.append(count)
        detail = ir.Allocation(type, align)
        return ir.Alloca(opcode, self.types.pointer_to(type, space), operands, detail, flags)

    def _load(self, opcode: str, place: Place) -> ir.Instruction:
        flags, type = self._words("atomic", "volatile"), self.types.sized_type()
        self.lex.expect(",")
        return ir.Load(opcode, type, [self._pointer(type)], self._access(), flags)

    def _store(self, opcode: str, place: Place) -> ir.Instruction:
        flags, value = self._words("atomic", "volatile"), self.values.value(self.types.sized_type())
        self.lex.expect(",")
        return ir.Store(opcode, ir.VOID, [value, self._pointer(value.type)], self._access(), flags)

    def _fence(self, opcode: str, place: Place) -> ir.Instruction:
        return ir.Fence(opcode, ir.VOID, (), self._access())

    def _cmpxchg(self, opcode: str, place: Place) -> ir.Instruction:
        flags = self._words("weak", "volatile")
        operands = [self._pointer(), self._next_operand(), self._next_operand()]
        self.types.agree("the new value", operands[2].type, operands[1].type, place)
        type = ir.StructType([operands[1].type, ir.I1])
        return ir.CmpXchg(opcode, type, operands, self._access(), flags)

    def _atomicrmw(self, opcode: str, place: Place) -> ir.Instruction:
        flags = self._words("volatile")
        if not self.lex.token.isidentifier():
            raise self.lex.unexpected("an atomic operation")
        operation, operands = self.lex.advance(), [self._pointer(), self._next_operand()]
        return ir.AtomicRMW(opcode, operands[1].type, operands, self._access(operation), flags)

    def _gep(self, opcode: str, place: Place) -> ir.Instruction:
        flags, source = self.lex.any_of(FLAGS), self.types.type()
        self.lex.expect(",")
        start, operands = self.lex.place, self._operand_list()
        type = self.values.result_of(opcode, operands, source, place)
        self._must_point_to(operands[0], source, start)
        return ir.GetElementPtr(opcode, type, operands, source, flags)

    # Control flow

    def _next_label(self) -> ir.Value:
        self.lex.expect(",")
        return self.calls.label()

    def _ret(self, opcode: str, place: Place) -> ir.Instruction:
        start, type = self.lex.place, self.types.type()
        assert self.values.scope.function is not None
        self.types.agree("the returned value", type, self.values.scope.function.return_type, start)
        return ir.Return(opcode, ir.VOID, () if type is ir.VOID else [self.values.value(type)])

    def _br(self, opcode: str, place: Place) -> ir.Instruction:
        start, operands = self.lex.place, [self.values.typed_value()]
        if operands[0].type is not LABEL:
            self.types.agree("the condition", operands[0].type, ir.I1, start)
            operands += [self._next_label(), self._next_label()]
        return ir.Branch(opcode, ir.VOID, operands)

    def _switch(self, opcode: str, place: Place) -> ir.Instruction:
        start, condition = self.lex.place, self.values.typed_value()
        if not isinstance(condition.type, ir.IntType):
            raise self.lex.error(f"a switch needs an integer, not a {condition.type}", start)
        operands = [condition, self._next_label()]
        self.lex.expect("[")
        while not self.lex.accept("]"):
            start, case = self.lex.place, self.values.typed_constant()
            self.types.agree("this case", case.type, condition.type, start)
            if not isinstance(case, ir.ConstantInt):
                raise self.lex.error("a case must be a number", start)
            operands += [case, self._next_label()]
        return ir.Switch(opcode, ir.VOID, operands)

    def _indirectbr(self, opcode: str, place: Place) -> ir.Instruction:
        address = self._pointer()
        self.lex.expect(",")
        return ir.IndirectBranch(opcode, ir.VOID, [address, *self.calls.labels()])

    def _unreachable(self, opcode: str, place: Place) -> ir.Instruction:
        return ir.Unreachable(opcode, ir.VOID)

    # Exceptions

    def _landingpad(self, opcode: str, place: Place) -> ir.Instruction:
        type, kinds, operands = self.types.value_type(), self._words("cleanup"), []
        while self.lex.token in ("catch", "filter"):
            kinds.append(self.lex.advance())
            operands.append(self.values.typed_constant())
        return ir.LandingPad(opcode, type, operands, tuple(kinds))

    def _funclet_pad(self, opcode: str, place: Place) -> ir.Instruction:
        self.lex.expect("within")
        parent = self.values.value(TOKEN)
        return ir.FuncletPad(opcode, TOKEN, [parent, *self.calls.operands("[]")])

    def _unwind(self, opcode: str, place: Place) -> ir.Instruction:
        if opcode == "resume":
            return ir.Unwind(opcode, ir.VOID, [self.values.typed_value()])
        switch = opcode == "catchswitch"
        self.lex.expect("within" if switch else "from")
        operands = [self.values.value(TOKEN), *(self.calls.labels() if switch else ())]
        if opcode == "catchret":
            self.lex.expect("to")
            return ir.Unwind(opcode, ir.VOID, [*operands, self.calls.label()])
        self.lex.expect("unwind")
        to_caller = self.lex.accept("to")
        if to_caller:
            self.lex.expect("caller")
        else:
            operands.append(self.calls.label())
        return ir.Unwind(opcode, TOKEN if switch else ir.VOID, operands, not to_caller)


_P = InstructionParser
_PARSERS: dict[str, Callable[[Any, str, Place], ir.Instruction]] = {
    **dict.fromkeys(BINARY_OPCODES, _P._pair),
    **dict.fromkeys(PREDICATES, _P._pair),
    **dict.fromkeys(CAST_OPCODES, _P._cast),
    **dict.fromkeys(LISTED, _P._listed),
    **dict.fromkeys(["extractvalue", "insertvalue"], _P._member),
    **dict.fromkeys(["catchpad", "cleanuppad"], _P._funclet_pad),
    **dict.fromkeys(["resume", "catchswitch", "catchret", "cleanupret"], _P._unwind),
    "phi": _P._phi,
    "va_arg": _P._va_arg,
    "alloca": _P._alloca,
    "load": _P._load,
    "store": _P._store,
    "fence": _P._fence,
    "cmpxchg": _P._cmpxchg,
    "atomicrmw": _P._atomicrmw,
    "getelementptr": _P._gep,
    "ret": _P._ret,
    "br": _P._br,
    "switch": _P._switch,
    "indirectbr": _P._indirectbr,
    "unreachable": _P._unreachable,
    "landingpad": _P._landingpad,
}
