"""Reads a function's body: its blocks, and the names of its values."""

from __future__ import annotations

import re

from genxpy.diagnostics import did_you_mean
from genxpy.formats.text.instructions import InstructionParser
from genxpy.formats.text.lexer import END, Place
from genxpy.ir.containers.block import Block
from genxpy.ir.containers.function import Function
from genxpy.ir.containers.module import Module
from genxpy.ir.instructions.instruction import Instruction
from genxpy.ir.values.metadata import DebugRecord
from genxpy.ir.values.names import spell
from genxpy.ir.values.types import LABEL, VOID, Type
from genxpy.ir.values.value import Value

NO_CODE = re.compile(r"[ \t\r]*(?:;[^\r]*\r?)?")


class BodyParser(InstructionParser):
    """`block` is the block being filled; `None` after a terminator."""

    def __init__(self, module: Module) -> None:
        super().__init__(module)
        self.function: Function | None = None
        self.block: Block | None = None
        self.locals: dict[str | int, Value] = {}
        self.forward: dict[str | int, tuple[Value, Place]] = {}
        self.next_number = 0
        self.records: list[DebugRecord] = []

    # Names

    def local(self, name: str | int, type: Type, place: Place) -> Value:
        """The value of this name or, until that is defined, a stand-in."""
        if self.function is None:
            return super().local(name, type, place)
        found = self.locals.get(name)
        if found is None:
            if name not in self.forward:
                stand_in = Block(self.function, name) if type is LABEL else Value(type, name)
                self.forward[name] = (stand_in, place)
            found = self.forward[name][0]
        if found.type is not type:
            self.agree(found.label, found.type, type, place)
        return found

    def block_of(self, function: Function, name: str | int, place: Place) -> Block:
        if function is not self.function:
            return super().block_of(function, name, place)
        block = self.local(name, LABEL, place)
        assert isinstance(block, Block)
        return block

    def claim(self, name: str | int | None, place: Place) -> str | int:
        """Check the name of a new definition; one without gets the next number."""
        if name is None:
            name = self.next_number
        if name in self.locals:
            raise self.error(f"%{spell(name)} is defined twice", place)
        if isinstance(name, int):
            if name < self.next_number:
                raise self.error(
                    f"numbers must rise: this must be %{self.next_number} or more", place
                )
            self.next_number = name + 1
        return name

    def define(self, name: str | int | None, value: Value, place: Place) -> None:
        value._name = name = self.claim(name, place)
        self.locals[name] = value
        if name in self.forward:
            self.resolve(name, value)

    def resolve(self, name: str | int, value: Value) -> None:
        stand_in, place = self.forward.pop(name)
        if value.type is not stand_in.type:
            self.agree(value.label, value.type, stand_in.type, place)
        for user in stand_in.users:
            user._swap(stand_in, value)
        stand_in._move_mentions(value, respell=False)

    # Blocks

    def start_block(self, name: str | int | None, text: str, place: Place) -> Block:
        function = self.function
        assert function is not None
        if self.block is not None:
            raise self.error(
                f"the block before this one, {self.block.label}, has no terminator", place
            )
        name = self.claim(name, place)
        awaited = name in self.forward
        block, used = self.forward.pop(name) if awaited else (Block(function, name), place)
        if not isinstance(block, Block):
            raise self.error(f"%{spell(name)} is a block, but {block.type} is needed here", used)
        comments = function._comments
        if text and comments and comments[-1] == (place[0], ""):
            text = "\n" + text  # the blank line above a label goes with its block
            comments.pop()
        block.line, block._text, block.prev = place[0] + 1, text, function._last
        if function._last is None:
            function._first = block
        else:
            function._last.next = block
        self.locals[name] = self.block = function._last = block
        return block

    def append(self, op: Instruction, place: Place) -> None:
        block = self.block
        assert block is not None
        op._block, op.prev, op.line = block, block.last, place[0] + 1
        if block.last is None:
            block.first = op
        else:
            block.last.next = op
        block.last = op
        if self.records:
            op._records = tuple(self.records)
            self.records.clear()
        if op.is_terminator:
            self.block = None

    def add_record(self, record: DebugRecord, text: str, place: Place) -> None:
        record.line, record._text, record._function = place[0] + 1, text, self.function
        self.records.append(record)

    # The body

    def start_body(self, function: Function, places: list[Place]) -> None:
        self.function, self.return_type = function, function.return_type
        self.locals, self.next_number = {}, 0
        self.forward = dict(self.wanted_blocks.pop(function, {}))
        for argument, place in zip(function.arguments, places, strict=True):
            self.define(argument._name, argument, place)

    def finish_body(self) -> None:
        """Check what had to wait for the closing brace, which is the current token."""
        assert self.function is not None
        if self.block is not None or self.records:
            raise self.error("the last block has no terminator")
        if self.function._first is None:
            raise self.error("a function's body needs at least one block")
        for name, (_, place) in self.forward.items():
            near = did_you_mean(str(name), [n for n in self.locals if isinstance(n, str)], "%")
            raise self.error(f"%{spell(name)} is not defined in {self.function.label}{near}", place)
        self.function, self.locals = None, {}

    def keep_comments(self, start: int, end: int) -> None:
        assert self.function is not None
        lines = self.lines
        self.function._comments += [
            (row + 1, lines[row]) for row in range(start, end) if NO_CODE.fullmatch(lines[row])
        ]

    def statement(self) -> None:
        """One label, debug record or instruction."""
        place, token = self.place, self.token
        if token == END:
            raise self.unexpected("'}'")
        if token[1:].endswith(":") and (token[0] == '"' or '"' not in token):
            name = self.name_of(token[:-1])
            self.advance()
            self.start_block(name, self.own_text(place, ""), place)
            return
        if token == "uselistorder":
            self.skip_use_list_order()
            return
        if self.block is None:
            self.start_block(None, "", place)
        if token.startswith("#dbg_"):
            self.add_record(self.record(), self.own_text(place, "    "), place)
            return
        result = None
        if token[0] == "%":
            result = self.name("%", "a name")
            self.expect("=")
        op = self.instruction()
        op._text = self.own_text(place, "  ")
        if op.type is not VOID:
            self.define(result, op, place)
        elif result is not None:
            raise self.error(f"this {op.opcode} has no result to name", place)
        self.append(op, place)

    def skip_use_list_order(self) -> None:
        """Only the order of a use list is at stake, and no result depends on that."""
        while self.token and self.advance() != ",":
            if self.token in ("(", "[", "<", "{"):
                self.skip_group()
        while self.token and self.token != "{":
            self.advance()
        self.skip_group()

    def own_text(self, start: Place, indent: str) -> str:
        """The text just consumed from `start`, as whole lines where it has them to itself."""
        end = self.previous_end
        before, after = self.lines[start[0]][: start[1]], self.lines[end[0]]
        text = (indent if before.strip() else before) + self.text_between(start, end)
        return text + after[end[1] :] if NO_CODE.fullmatch(after, end[1]) else text
