"""Reads a function's body a line at a time."""

from __future__ import annotations

import re
from contextlib import suppress
from string import ascii_letters, digits

from genxpy.formats.text.general.bodies import Body
from genxpy.formats.text.general.lexer import NO_CODE
from genxpy.formats.text.quick.calls import CallReader
from genxpy.formats.text.quick.instructions import InstructionReader
from genxpy.formats.text.quick.tables import Miss, Operands, split
from genxpy.ir import VOID, Block, DebugRecord, Instruction
from genxpy.ir.values.metadata import Attachments

_RECENT = 4096  # most operands are recent, and a table of that size stays in the CPU's cache
_LABEL = re.compile(r"([-\w$.]++):[ \t]*+(?:;[^\r]*)?", re.ASCII)
_RECORD = re.compile(r"[ \t]*#(dbg_[a-z_]+)\((.*)\)")
_NAME_BYTES = f"{ascii_letters}{digits}-_$.".encode()


class BodyReader:
    def __init__(self, operands: Operands) -> None:
        self.operands, self.scope, self.parser = operands, operands.scope, operands.tables.parser
        self.calls = CallReader(operands)
        readers = InstructionReader(operands).by_opcode()
        self.readers = {opcode: (opcode, read) for opcode, read in readers.items()}
        self.names: list[str] = []  # their spelling is checked all at once, which is much quicker

    def read(self, body: Body) -> None:
        lex, scope, (row, column), end = self.parser.lex, self.scope, body.start, body.end_row
        if not NO_CODE.fullmatch(lex.lines[row], column):
            return self.parser.bodies.read(body)
        self.operands.clear()
        for name, argument in scope.locals.items():
            if isinstance(name, int) or (name.isidentifier() and name.isascii()):
                self.operands[f"{argument.type.text} %{name}"] = argument
        row += 1
        while (row := self._instructions(scope.block, row) if scope.block else row) < end:
            row = self._other_line(lex.lines[row], row)
        misspelt = "".join(self.names).encode("ascii", "replace").translate(None, _NAME_BYTES)
        if row != end or misspelt or "" in scope.locals:
            raise lex.error("a name is misspelt, or a statement runs past the end of its body")
        return self.names.clear()

    def _other_line(self, line: str, row: int) -> int:
        """Read a line that is no common instruction, and return the next row."""
        lex, scope, general, place = self.parser.lex, self.scope, self.parser.bodies, (row, 0)
        if not line:
            assert scope.function is not None
            scope.function._comments.append((row + 1, ""))
        elif match := _LABEL.fullmatch(line):
            self.operands["label %" + match[1]] = scope.start_block(
                lex.name_of(match[1]), line, place
            )
        elif NO_CODE.fullmatch(line):
            general.keep_comments(row, row + 1)
        elif scope.block is None and line.startswith("  %"):
            scope.start_block(None, "", place)
            return row
        else:
            if scope.block is not None and (match := _RECORD.fullmatch(line)):
                with suppress(Miss):
                    operands = [*map(self.operands.metadata, split(match[2]))]
                    scope.add_record(DebugRecord(match[1], operands), line, place)
                    return row + 1
            lex.seek(row)
            general.keep_comments(row, lex.row)
            general.statement()
            while lex.row == lex.previous_end[0]:
                general.statement()
            return lex.previous_end[0] + 1
        return row + 1

    def _instructions(self, block: Block, row: int) -> int:
        """The hot loop: read instructions up to the first other line, and return its row."""
        scope, lex, table, readers = self.scope, self.parser.lex, self.operands, self.readers
        lines, locals, forward, records = lex.lines, scope.locals, scope.forward, scope.records
        last, create, call, names = block.last, object.__new__, self.calls.read, self.names
        if len(table) > _RECENT:
            table.clear()
        while True:  # the closing brace is no instruction
            line = lines[row]
            attachments: Attachments = ()
            try:
                if line[:3] == "  %":
                    name, equals, word, text = line[3:].split(" ", 3)
                    if equals != "=" or '"' in name:
                        break
                else:
                    name, (word, text) = None, line.lstrip(" ").split(" ", 1)
                if "!" in text:
                    text, comma, attached = text.partition(", !")
                    attachments = table.tables.attachments[attached] if comma else ()
                if word == "call" or word == "tail":
                    opcode, (kind, type, operands, detail, flags, used) = "call", call(word, text)
                else:
                    opcode, read = readers[word]
                    kind, type, operands, detail, flags = read(word, text)
                    used = operands
            except (Miss, KeyError, ValueError):
                break
            # Python sets slots much faster where it always meets one class, so `kind` comes last.
            op = create(Instruction)
            op.type, op.operands, op.detail = type, operands, detail
            op._flags, op._text, op._attachments = flags, line, attachments
            op._block, op.prev, op._users = block, last, []
            op._mentions = op.next = op._region = None
            op.line = row = row + 1
            op.opcode, op._records = opcode, ()
            key: str | int | None = name
            if name is not None and name.isdecimal():
                key = number = int(name) if len(name) <= 10 else -1
                if number < scope.next_number:
                    raise lex.error("numbers must rise")
                scope.next_number = number + 1
            op._name, op.__class__ = key, kind
            for operand in used:
                if (users := operand._users) is not None:
                    users.append(op)
            if records:
                op._records = tuple(records)
                records.clear()
            if last is None:
                block.first = op
            else:
                last.next = op
            last = op
            if type is VOID:
                if key is not None:
                    raise lex.error("a void result is named")
                if op.is_terminator:
                    scope.block = None
                    break
            elif name is None or key is None:
                scope.define(None, op, (row, 0))
            else:
                table[f"{type.text} %{name}"] = op
                names.append(name)
                if locals.setdefault(key, op) is not op:
                    raise lex.error("a name is defined twice")
                if forward and key in forward:
                    scope.resolve(key, op)
        block.last = last
        return row
