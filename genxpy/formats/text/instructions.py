"""Parses any one instruction from tokens."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from genxpy.diagnostics import did_you_mean
from genxpy.formats.text.calls import CallParser
from genxpy.formats.text.keywords import OPCODES, ORDERINGS, TAIL_KINDS
from genxpy.formats.text.lexer import Place
from genxpy.formats.text.metadata import is_metadata_name
from genxpy.ir.instructions import computations as operations
from genxpy.ir.instructions import memory, terminators
from genxpy.ir.instructions.instruction import Instruction
from genxpy.ir.values.constants import ConstantInt
from genxpy.ir.values.metadata import DebugRecord
from genxpy.ir.values.types import I1, LABEL, TOKEN, VOID, IntType, PointerType, StructType, Type
from genxpy.ir.values.value import Value

LISTED: dict[str, type[Instruction]] = {
    "fneg": operations.UnaryOp,
    "freeze": operations.Freeze,
    "select": operations.Select,
    "extractelement": operations.ExtractElement,
    "insertelement": operations.InsertElement,
    "shufflevector": operations.ShuffleVector,
}
"""The instructions whose text is just a list of typed operands."""


class InstructionParser(CallParser):
    return_type: Type = VOID

    def instruction(self) -> Instruction:
        place = self.place
        tail = self.advance() if self.token in TAIL_KINDS else None
        opcode = self.token
        if opcode not in OPCODES or (tail and opcode != "call"):
            raise self.unexpected("an instruction", did_you_mean(opcode, OPCODES))
        self.advance()
        if opcode in ("call", "invoke", "callbr"):
            op = self._call(opcode, tail)
        else:
            op = _PARSERS[opcode](self, opcode, place)
        op._attachments = self.attachments()
        return op

    def record(self) -> DebugRecord:
        kind = self.advance()[1:]
        self.expect("(")
        return DebugRecord(kind, [self.metadata() for _ in self.items(")")])

    def _more(self) -> bool:
        """Consume a comma, unless metadata follows it."""
        if self.token != ",":
            return False
        comma, before = self.place, self.previous_end
        self.advance()
        if not is_metadata_name(self.token):
            return True
        self.seek(*comma)
        self.previous_end = before
        return False

    def _operand_list(self) -> list[Value]:
        operands = [self.typed_value()]
        while self._more():
            operands.append(self.typed_value())
        return operands

    def _next_operand(self) -> Value:
        self.expect(",")
        return self.typed_value()

    def _pair(self, opcode: str, place: Place) -> Instruction:
        flags = self.flags()
        predicate = self.predicate(opcode) if opcode in operations.PREDICATES else None
        type = self.value_type()
        lhs = self.value(type)
        self.expect(",")
        operands = [lhs, self.value(type)]
        kind = operations.Compare if predicate else operations.BinaryOp
        return kind(
            opcode, self.result_of(opcode, operands, None, place), operands, predicate, flags
        )

    def _listed(self, opcode: str, place: Place) -> Instruction:
        flags, operands = self.flags(), self._operand_list()
        type = self.result_of(opcode, operands, None, place)
        return LISTED[opcode](opcode, type, operands, None, flags)

    def _cast(self, opcode: str, place: Place) -> Instruction:
        flags, source = self.flags(), self.typed_value()
        return operations.Cast(opcode, self.cast_target(opcode, source), [source], None, flags)

    def _member(self, opcode: str, place: Place) -> Instruction:
        operands = [self.typed_value()]
        if opcode == "insertvalue":
            operands.append(self._next_operand())
        indices: tuple[int, ...] = ()
        while self._more():
            indices += (self.number(),)
        kind = operations.InsertValue if opcode == "insertvalue" else operations.ExtractValue
        return kind(opcode, self.result_of(opcode, operands, indices, place), operands, indices)

    def _phi(self, opcode: str, place: Place) -> Instruction:
        flags, type = self.flags(), self.value_type()
        values: list[Value] = []
        blocks = []
        while self._more() if values else self.token == "[":
            self.expect("[")
            values.append(self.value(type))
            self.expect(",")
            blocks.append(self.value(LABEL))
            self.expect("]")
        return operations.Phi(opcode, type, values, tuple(blocks), flags)

    def _va_arg(self, opcode: str, place: Place) -> Instruction:
        source = self.typed_value()
        self.expect(",")
        return operations.VAArg(opcode, self.value_type(), [source])

    # Memory

    def _words(self, *allowed: str) -> list[str]:
        return [word for word in allowed if self.accept(word)]

    def _pointer(self, pointee: Type | None = None) -> Value:
        place, pointer = self.place, self.typed_value()
        type = pointer.type
        if not isinstance(type, PointerType):
            raise self.error(f"expected a pointer, not a value of type {type}", place)
        if pointee is not None:
            self.agree(pointer.label, type, self.pointer_to(pointee, type.address_space), place)
        return pointer

    def _access(self, operation: str | None = None) -> memory.Access:
        scope, orderings, align = None, [], None
        if self.accept("syncscope"):
            self.expect("(")
            scope = self.string()
            self.expect(")")
        while self.token in ORDERINGS:
            orderings.append(self.advance())
        if self._more():
            self.expect("align")
            align = self.number()
        return memory.Access(align, tuple(orderings), scope, operation)

    def _alloca(self, opcode: str, place: Place) -> Instruction:
        flags, type = self._words("inalloca", "swifterror"), self.sized_type()
        operands, align, space = list[Value](), None, 0
        while self._more():
            if self.accept("align"):
                align = self.number()
            elif self.token == "addrspace":
                space = self.address_space() or 0
            else:
                start, count = self.place, self.typed_value()
                if operands or not isinstance(count.type, IntType):
                    raise self.error("an alloca's count must be one integer", start)
                operands.append(count)
        detail = memory.Allocation(type, align)
        return memory.Alloca(opcode, self.pointer_to(type, space), operands, detail, flags)

    def _load(self, opcode: str, place: Place) -> Instruction:
        flags, type = self._words("atomic", "volatile"), self.sized_type()
        self.expect(",")
        return memory.Load(opcode, type, [self._pointer(type)], self._access(), flags)

    def _store(self, opcode: str, place: Place) -> Instruction:
        flags, value = self._words("atomic", "volatile"), self.value(self.sized_type())
        self.expect(",")
        return memory.Store(opcode, VOID, [value, self._pointer(value.type)], self._access(), flags)

    def _fence(self, opcode: str, place: Place) -> Instruction:
        return memory.Fence(opcode, VOID, (), self._access())

    def _cmpxchg(self, opcode: str, place: Place) -> Instruction:
        flags = self._words("weak", "volatile")
        operands = [self._pointer(), self._next_operand(), self._next_operand()]
        self.agree("the new value", operands[2].type, operands[1].type, place)
        type = StructType([operands[1].type, I1])
        return memory.CmpXchg(opcode, type, operands, self._access(), flags)

    def _atomicrmw(self, opcode: str, place: Place) -> Instruction:
        flags = self._words("volatile")
        if not self.token.isidentifier():
            raise self.unexpected("an atomic operation")
        operation, operands = self.advance(), [self._pointer(), self._next_operand()]
        return memory.AtomicRMW(opcode, operands[1].type, operands, self._access(operation), flags)

    def _gep(self, opcode: str, place: Place) -> Instruction:
        flags, source = self.flags(), self.type()
        self.expect(",")
        start, operands = self.place, self._operand_list()
        type = self.result_of(opcode, operands, source, place)
        base = operands[0].type.scalar
        assert isinstance(base, PointerType)
        self.agree(operands[0].label, base, self.pointer_to(source, base.address_space), start)
        return memory.GetElementPtr(opcode, type, operands, source, flags)

    # Control flow

    def _ret(self, opcode: str, place: Place) -> Instruction:
        start, type = self.place, self.type()
        self.agree("the returned value", type, self.return_type, start)
        return terminators.Return(opcode, VOID, () if type is VOID else [self.value(type)])

    def _br(self, opcode: str, place: Place) -> Instruction:
        start, operands = self.place, [self.typed_value()]
        if operands[0].type is not LABEL:
            self.agree("the condition", operands[0].type, I1, start)
            for _ in range(2):
                self.expect(",")
                operands.append(self._label())
        return terminators.Branch(opcode, VOID, operands)

    def _switch(self, opcode: str, place: Place) -> Instruction:
        start, condition = self.place, self.typed_value()
        if not isinstance(condition.type, IntType):
            raise self.error(f"a switch needs an integer, not a {condition.type}", start)
        self.expect(",")
        operands = [condition, self._label()]
        self.expect("[")
        while not self.accept("]"):
            start, case = self.place, self.typed_constant()
            self.agree("this case", case.type, condition.type, start)
            if not isinstance(case, ConstantInt):
                raise self.error("a case must be a number", start)
            self.expect(",")
            operands += [case, self._label()]
        return terminators.Switch(opcode, VOID, operands)

    def _indirectbr(self, opcode: str, place: Place) -> Instruction:
        address = self._pointer()
        self.expect(",")
        return terminators.IndirectBranch(opcode, VOID, [address, *self._labels()])

    def _unreachable(self, opcode: str, place: Place) -> Instruction:
        return terminators.Unreachable(opcode, VOID)

    # Exceptions

    def _landingpad(self, opcode: str, place: Place) -> Instruction:
        type, kinds, operands = self.value_type(), self._words("cleanup"), []
        while self.token in ("catch", "filter"):
            kinds.append(self.advance())
            operands.append(self.typed_constant())
        return operations.LandingPad(opcode, type, operands, tuple(kinds))

    def _funclet_pad(self, opcode: str, place: Place) -> Instruction:
        self.expect("within")
        parent = self.value(TOKEN)
        self.expect("[")
        arguments = [self._argument(self.value_type()) for _ in self.items("]")]
        return operations.FuncletPad(opcode, TOKEN, [parent, *arguments])

    def _unwind(self, opcode: str, place: Place) -> Instruction:
        if opcode == "resume":
            return terminators.Unwind(opcode, VOID, [self.typed_value()])
        switch = opcode == "catchswitch"
        self.expect("within" if switch else "from")
        operands = [self.value(TOKEN), *(self._labels() if switch else ())]
        if opcode == "catchret":
            self.expect("to")
            return terminators.Unwind(opcode, VOID, [*operands, self._label()])
        self.expect("unwind")
        to_caller = self.accept("to")
        if to_caller:
            self.expect("caller")
        else:
            operands.append(self._label())
        return terminators.Unwind(opcode, TOKEN if switch else VOID, operands, not to_caller)


_P = InstructionParser
_PARSERS: dict[str, Callable[[Any, str, Place], Instruction]] = {
    **dict.fromkeys([*operations.INTEGER_OPCODES, *operations.FLOAT_OPCODES], _P._pair),
    **dict.fromkeys(operations.PREDICATES, _P._pair),
    **dict.fromkeys(operations.CAST_OPCODES, _P._cast),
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
