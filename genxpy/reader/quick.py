"""Reads text that is laid out as LLVM prints it, a line at a time.

A line of no common form goes to the general parser. This reader's errors are never shown: on any,
the general parser reads the file again. So it may guess that a line is a whole statement.
"""

from __future__ import annotations

import re
from functools import lru_cache
from sys import intern

from genxpy.ir.attributes import Attribute
from genxpy.ir.calls import Call, call_class
from genxpy.ir.function import Function
from genxpy.ir.metadata import Attachments, DebugRecord, MDNode
from genxpy.ir.module import Module, Statement
from genxpy.ir.types import VOID, FunctionType
from genxpy.reader.attributes import is_plain_attribute
from genxpy.reader.bodies import NO_CODE
from genxpy.reader.forms import FORMS, FormParser, split
from genxpy.reader.statements import Body
from genxpy.reader.tables import Miss, Operands

_INSTRUCTION = re.compile(r"[ \t]*+(?:%([-\w$.]++) = )?([a-z]++) (.*)", re.ASCII)
_LABEL = re.compile(r"([-\w$.]++):[ \t]*+(?:;[^\r]*)?", re.ASCII)
_RECORD = re.compile(r"[ \t]*#(dbg_[a-z_]+)\((.*)\)")
_ATTACHMENT = re.compile(r"([a-zA-Z_][-\w.]*) !(\d{1,9})", re.ASCII)
_DIRECTIVE = re.compile(r'(source_filename|target triple|target datalayout) = "([^"\\]*)"')
_DECLARATION = re.compile(
    r"declare (?:!([a-zA-Z_][\w.]*) !(\d{1,9}) )?((?:dso_local )?(?:spir_func )?)([^@]+) "
    r"@([-a-zA-Z$._][-\w$.]*)\((.*)\)( local_unnamed_addr)?(?: #(\d{1,9}))?",
    re.ASCII,
)
_GROUP = re.compile(r"attributes #(\d{1,9}) = \{ (.*) \}")
_NAMED = re.compile(r"!([a-zA-Z_][-\w.]*) = !\{((?:!\d{1,9}(?:, (?=!))?)*)\}", re.ASCII)
# Whatever these match is sure to parse, so the work of building it can wait until it is read.
_ITEM = r'!\d{1,9}+|i(?:8|16|32|64) -?\d{1,20}+|!"[^"]*+"|null|i1 (?:true|false)'
_FIELD = (
    r'[a-zA-Z]++: (?:!\d{1,9}+|-?\d{1,20}+|"[^"]*+"|[A-Z]\w*+(?: \| [A-Z]\w*+)*+|true|false|null)'
)
_NODE = re.compile(
    rf"!(\d{{1,9}}) = (distinct )?(?:!\{{(?:(?:{_ITEM})(?:, (?!\}})|(?=\}})))*+\}}"
    rf"|!(DI[a-zA-Z]++)\((?:{_FIELD}(?:, (?!\))|(?=\))))*+\))",
    re.ASCII,
)
_REFERENCE = re.compile(r"!(\d+)")
_STRING = re.compile(r'"[^"]*"')


class QuickParser(FormParser):
    def __init__(self, module: Module) -> None:
        super().__init__(module)
        self._lazy_lines: list[str] = []
        self._attachments: dict[str, Attachments] = {}

    def read(self) -> Module:
        module = super().read()
        text = "\n".join(self._lazy_lines)
        if not module._nodes.keys() >= set(map(int, set(_REFERENCE.findall(text)))):
            numbers = _REFERENCE.findall(_STRING.sub("", text))
            if not module._nodes.keys() >= set(map(int, numbers)):
                raise self.error("a metadata node is not defined")
        # Nodes that are yet to be built keep this parser alive, but need none of these.
        for table in (self.operands, self.constants, self.call_forms, self._lazy_lines):
            table.clear()
        return module

    # The top level

    def read_top_level(self) -> None:
        lines, layout, row = self.lines, self.module._statements, 0
        while row < len(lines):
            line = lines[row]
            if not line or (line[0] == ";" and "\r" not in line):
                layout.append(line)
            else:
                try:
                    statement = self._statement(line, row)
                except Miss:
                    row = self.read_statements(row)
                    continue
                statement._text = line
                layout.append(statement)
            row += 1

    def _statement(self, line: str, row: int) -> Statement:
        first = line[0]
        if first == "!":
            if match := _NODE.fullmatch(line):
                return self._lazy_node(match, row)
            if match := _NAMED.fullmatch(line):
                numbers = map(int, _REFERENCE.findall(match[2]))
                return self.define_named(
                    match[1], [self.numbered_node(n, (row, 0)) for n in numbers]
                )
        elif first == "d":
            if match := _DECLARATION.fullmatch(line):
                return self._declaration(match, row)
        elif first == "a":
            if (match := _GROUP.fullmatch(line)) and (found := _plain_attributes(match[2])):
                return self.define_group(self.group(int(match[1])), found)
        elif match := _DIRECTIVE.fullmatch(line):
            return self.directive(match[1], match[2])
        raise Miss

    def _lazy_node(self, match: re.Match[str], row: int) -> MDNode:
        number = int(match[1])
        node = self.numbered_node(number, (row, 0))
        if self.undefined_nodes.pop(number, None) is None:
            raise self.error("a metadata node is defined twice")
        node.distinct, node.kind, node._parse = match[2] is not None, match[3], self._build_node
        self._lazy_lines.append(match.string)
        return node

    def _build_node(self, node: MDNode) -> None:
        text = str(node._text)
        self.parse_apart(text[text.index("!", 1) :], lambda: self.node_body(node))

    def _declaration(self, match: re.Match[str], row: int) -> Function:
        kind, number, words, result, name, listed, address, group = match.groups()
        types = self.types
        parameters = [*map(types.__getitem__, split(listed))] if listed else []
        type = FunctionType(VOID if result == "void" else types[result], parameters)
        function = self.new_function(name, type, None, (row, 0))
        if words or address:
            function._qualifiers = tuple((words + (address or "")).split())
        if kind:
            function._attachments = ((kind, self.numbered_node(int(number), (row, 0))),)
        function._attributes = self.group_attributes(group)
        function._source, function._spaced = [match.string], self.lines[row + 1 : row + 2] == [""]
        return function

    def skip_body(self) -> None:
        if not NO_CODE.fullmatch(self.lines[self.row], self.column + 1):
            return super().skip_body()
        try:
            row = self.lines.index("}", self.row)
        except ValueError:
            raise self.error("a body has no end") from None
        # What follows is on a later line, so there is no need to look at it yet.
        self.previous_end, self.row, self.token = (row, 1), row + 1, ""
        return None

    # Bodies

    def read_body(self, body: Body) -> None:
        lines, (row, column), end = self.lines, body.start, body.end_row
        if not NO_CODE.fullmatch(lines[row], column):
            return super().read_body(body)
        self.operands = Operands(self, self.constants)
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
                record.line, record._text = row + 1, line
                self.records.append(record)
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
        match, records, last, create = _INSTRUCTION.match, self.records, block.last, object.__new__
        while row < end and (found := match(line := lines[row])):
            name, opcode, text = found.groups()
            attachments: Attachments = ()
            try:
                if "!" in text:
                    text, attachments = self._take_attachments(text)
                kind, type, operands, detail, flags = FORMS[opcode](self, opcode, text)
            except (Miss, KeyError):
                break
            if kind is Call:
                kind, opcode = call_class(type, operands, detail), "call"
            op = create(kind)
            op.type, op.operands, op.detail, op._flags = type, operands, detail, flags
            op.opcode, op._text, op._attachments = intern(opcode), line, attachments
            op._block, op.prev, op._users = block, last, []
            op._name = op._mentions = op.next = None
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
                elif name in names:
                    raise self.error("a name is defined twice")
                op._name, names[key] = key, op
                if key in forward:
                    self.resolve(key, op)
        block.last = last
        return row

    def _take_attachments(self, text: str) -> tuple[str, Attachments]:
        code, comma, rest = text.partition(", !")
        found = self._attachments.get(rest)
        if found is None:
            found = ()
            for piece in rest.split(", !") if comma else ():
                if not (match := _ATTACHMENT.fullmatch(piece)):
                    raise Miss
                found += ((match[1], self.numbered_node(int(match[2]), self.place)),)
            if comma:
                self._attachments[rest] = found
        return code, found


_ATTRIBUTE = re.compile(
    r'(?:"([^"\\]*)"(?:="([^"\\]*)")?|([a-z_]+)(?:\(([\w:, ]*)\))?)(?: |$)', re.ASCII
)


@lru_cache(maxsize=1024)
def _plain_attributes(text: str) -> tuple[Attribute, ...] | None:
    found, position = [], 0
    while position < len(text):
        match = _ATTRIBUTE.match(text, position)
        if match is None or (match[3] and not is_plain_attribute(match[3])):
            return None
        key, value, word, detail = match.groups()
        found.append(Attribute(word, detail) if word else Attribute(key, value, True))
        position = match.end()
    return tuple(found)
