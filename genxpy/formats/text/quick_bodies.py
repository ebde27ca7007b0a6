"""Reads a function's body a line at a time. Any other than a common line goes to the tokens."""

from __future__ import annotations

import re

from genxpy.formats.text.bodies import NO_CODE
from genxpy.formats.text.forms import FORMS, FormParser
from genxpy.formats.text.globals import Body
from genxpy.formats.text.tables import Miss, split
from genxpy.ir.containers.module import Module
from genxpy.ir.values.metadata import Attachments, DebugRecord
from genxpy.ir.values.types import VOID

_INSTRUCTION = re.compile(r"[ \t]*+(?:%([-\w$.]++) = )?([a-z]++) (.*)", re.ASCII)
_RECENT = 4096  # most operands are recent, and a table of that size stays in the CPU's cache
_LABEL = re.compile(r"([-\w$.]++):[ \t]*+(?:;[^\r]*)?", re.ASCII)
_RECORD = re.compile(r"[ \t]*#(dbg_[a-z_]+)\((.*)\)")
_ATTACHMENT = re.compile(r"([a-zA-Z_][-\w.]*) !(\d{1,9})", re.ASCII)


class QuickBodyParser(FormParser):
    def __init__(self, module: Module) -> None:
        super().__init__(module)
        self._attachment_lists: dict[str, Attachments] = {}

    def read_body(self, body: Body) -> None:
        lines, (row, column), end = self.lines, body.start, body.end_row
        if not NO_CODE.fullmatch(lines[row], column):
            return super().read_body(body)
        self.start_operands()
        for name, argument in self.locals.items():
            if isinstance(name, int) or name.isidentifier():
                self.operands[f"{argument.type.text} %{name}"] = argument
        row += 1
        while (row := self._common_instructions(row, end)) < end:
            row = self._other_line(row)
        if row != end:
            raise self.error("a statement runs past the end of its body")
        return None

    def _other_line(self, row: int) -> int:
        line, place = self.lines[row], (row, 0)
        if match := _LABEL.fullmatch(line):
            block = self.start_block(self.name_of(match[1]), line, place)
            self.operands["label %" + match[1]] = block
            return row + 1
        if NO_CODE.fullmatch(line):
            self.keep_comments(row, row + 1)
            return row + 1
        if self.block is not None and (match := _RECORD.fullmatch(line)):
            try:
                record = DebugRecord(match[1], [*map(self.metadata_piece, split(match[2]))])
            except Miss:
                pass
            else:
                self.add_record(record, line, place)
                return row + 1
        if self.block is None and _INSTRUCTION.match(line) and "uselistorder" not in line:
            self.start_block(None, "", place)
            return row
        self.seek(row)
        self.keep_comments(row, self.row)
        self.statement()
        while self.row == self.previous_end[0]:
            self.statement()
        return self.previous_end[0] + 1

    def _common_instructions(self, row: int, end: int) -> int:
        """The hot loop: read instructions up to the first other line, and return its row."""
        block = self.block
        if block is None:
            return row
        lines, table, names, forward = self.lines, self.operands, self.locals, self.forward
        if len(table) > _RECENT:
            table.clear()
        match, records, last, create = _INSTRUCTION.match, self.records, block.last, object.__new__
        while row < end and (found := match(line := lines[row])):
            name, opcode, text = found.groups()
            attachments: Attachments = ()
            try:
                if "!" in text:
                    text, attachments = self._take_attachments(text)
                form, spelt = FORMS[opcode]
                kind, type, operands, detail, flags = form(self, opcode, text)
            except (Miss, KeyError):
                break
            op = create(kind)
            op.type, op.operands, op.detail, op._flags = type, operands, detail, flags
            op.opcode, op._text, op._attachments = spelt, line, attachments
            op._block, op.prev, op._users = block, last, []
            op._name = op._mentions = op.next = op._region = None
            op.line = row = row + 1
            op._records = ()
            for operand in operands:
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
                if name is not None:
                    raise self.error("a void result is named")
                if op.is_terminator:
                    self.block = None
                    break
            elif name is None:
                self.define(None, op, (row, 0))
            else:
                table[f"{type.text} %{name}"] = op
                key: str | int = name
                if name.isdigit():
                    key = int(name[:11])
                    if key < self.next_number or len(name) > 10:
                        raise self.error("numbers must rise")
                    self.next_number = key + 1
                op._name = key
                if names.setdefault(key, op) is not op:
                    raise self.error("a name is defined twice")
                if forward and key in forward:
                    self.resolve(key, op)
        block.last = last
        return row

    def _take_attachments(self, text: str) -> tuple[str, Attachments]:
        code, comma, rest = text.partition(", !")
        found = self._attachment_lists.get(rest)
        if found is None:
            found = ()
            for piece in rest.split(", !") if comma else ():
                if not (match := _ATTACHMENT.fullmatch(piece)):
                    raise Miss
                found += ((match[1], self.numbered_node(int(match[2]), self.place)),)
            if comma:
                self._attachment_lists[rest] = found
        return code, found
