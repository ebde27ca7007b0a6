"""The function that is being read: the names of its values, and its blocks as they fill."""

from __future__ import annotations

from typing import cast

from genxpy.diagnostics import did_you_mean
from genxpy.formats.text.general.lexer import Place
from genxpy.formats.text.general.types import TypeParser
from genxpy.ir import Block, DebugRecord, Function, Instruction, Type, Value
from genxpy.ir.values.names import spell
from genxpy.ir.values.types import LABEL


class Scope:
    """`function` is `None` between bodies, and `block` is `None` after a terminator."""

    def __init__(self, types: TypeParser) -> None:
        self.lex, self.types = types.lex, types
        self.function: Function | None = None
        self.block: Block | None = None
        self.locals: dict[str | int, Value] = {}
        self.forward: dict[str | int, tuple[Value, Place]] = {}
        self.wanted_blocks: dict[Function, dict[str | int, tuple[Block, Place]]] = {}
        self.next_number = 0
        self.records: list[DebugRecord] = []

    # Names

    def local(self, name: str | int, type: Type, place: Place) -> Value:
        """The value of this name or, until that is defined, a stand-in."""
        if self.function is None:
            raise self.lex.error(f"%{spell(name)} cannot be named outside a function", place)
        found = self.locals.get(name)
        if found is None:
            if name not in self.forward:
                stand_in = Block(self.function, name) if type is LABEL else Value(type, name)
                self.forward[name] = (stand_in, place)
            found = self.forward[name][0]
        if found.type is not type:
            self.types.agree(found.label, found.type, type, place)
        return found

    def block_of(self, function: Function, name: str | int, place: Place) -> Block:
        """The block of a `blockaddress`, whose function may not have been read yet."""
        if function is self.function:
            return cast(Block, self.local(name, LABEL, place))
        for block in function.blocks:
            if block._name == name:
                return block
        wanted = self.wanted_blocks.setdefault(function, {})
        return wanted.setdefault(name, (Block(function, name), place))[0]

    def claim(self, name: str | int | None, place: Place) -> str | int:
        """Check the name of a new definition; one without gets the next number."""
        if name is None:
            name = self.next_number
        if name in self.locals:
            raise self.lex.error(f"%{spell(name)} is defined twice", place)
        if isinstance(name, int):
            if name < self.next_number:
                message = f"numbers must rise: this must be %{self.next_number} or more"
                raise self.lex.error(message, place)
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
            self.types.agree(value.label, value.type, stand_in.type, place)
        for user in stand_in.users:
            user._swap(stand_in, value)
        stand_in._move_mentions(value, respell=False)

    # Blocks

    def start_block(self, name: str | int | None, text: str, place: Place) -> Block:
        function = self.function
        assert function is not None
        if self.block is not None:
            message = f"the block before this one, {self.block.label}, has no terminator"
            raise self.lex.error(message, place)
        name = self.claim(name, place)
        awaited = name in self.forward
        block, used = self.forward.pop(name) if awaited else (Block(function, name), place)
        if not isinstance(block, Block):
            raise self.lex.error(
                f"%{spell(name)} is a block, but {block.type} is needed here", used
            )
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
        self.function, self.locals, self.next_number = function, {}, 0
        self.forward = dict(self.wanted_blocks.pop(function, {}))
        for argument, place in zip(function.arguments, places, strict=True):
            self.define(argument._name, argument, place)

    def finish_body(self) -> None:
        """Check what had to wait for the closing brace, which is the current token."""
        assert self.function is not None
        if self.block is not None or self.records:
            raise self.lex.error("the last block has no terminator")
        if self.function._first is None:
            raise self.lex.error("a function's body needs at least one block")
        for name, (_, place) in self.forward.items():
            near = did_you_mean(str(name), [n for n in self.locals if isinstance(n, str)], "%")
            raise self.lex.error(
                f"%{spell(name)} is not defined in {self.function.label}{near}", place
            )
        self.function, self.locals = None, {}
