"""Reads a function's body from tokens, one statement at a time."""

from __future__ import annotations

from typing import NamedTuple

from genxpy.formats.text.general.instructions import InstructionParser
from genxpy.formats.text.general.lexer import END, NO_CODE, Place
from genxpy.formats.text.general.scope import Scope
from genxpy.ir import VOID, Function


class Body(NamedTuple):
    """A body that is yet to be read."""

    function: Function
    start: Place
    """Just past its opening brace."""
    end_row: int
    argument_places: list[Place]


class BodyParser:
    def __init__(self, scope: Scope, instructions: InstructionParser) -> None:
        self.lex, self.scope, self.instructions = scope.lex, scope, instructions

    def read(self, body: Body) -> None:
        self.lex.seek(*body.start)
        while self.lex.token != "}":
            self.keep_comments(self.lex.previous_end[0] + 1, self.lex.row)
            self.statement()
        self.keep_comments(self.lex.previous_end[0] + 1, self.lex.row)
        place = self.lex.place
        self.lex.previous_end = (place[0], place[1] + 1)
        body.function._footer = self.lex.own_text(place)

    def keep_comments(self, start: int, end: int) -> None:
        lines, function = self.lex.lines, self.scope.function
        assert function is not None
        function._comments += [
            (row + 1, lines[row]) for row in range(start, end) if NO_CODE.fullmatch(lines[row])
        ]

    def statement(self) -> None:
        """One label, debug record or instruction."""
        place, token = self.lex.place, self.lex.token
        if token == END:
            raise self.lex.unexpected("'}'")
        if token[1:].endswith(":") and (token[0] == '"' or '"' not in token):
            name = self.lex.name_of(token[:-1])
            self.lex.advance()
            self.scope.start_block(name, self.lex.own_text(place), place)
            return
        if token == "uselistorder":
            self.lex.skip_use_list_order()
            return
        if self.scope.block is None:
            self.scope.start_block(None, "", place)
        if token.startswith("#dbg_"):
            self.scope.add_record(
                self.instructions.record(), self.lex.own_text(place, "    "), place
            )
            return
        result = None
        if token[0] == "%":
            result = self.lex.name("%", "a name")
            self.lex.expect("=")
        op = self.instructions.instruction()
        op._text = self.lex.own_text(place, "  ")
        if op.type is not VOID:
            self.scope.define(result, op, place)
        elif result is not None:
            raise self.lex.error(f"this {op.opcode} has no result to name", place)
        self.scope.append(op, place)
