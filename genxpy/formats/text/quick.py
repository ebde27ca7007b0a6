"""Reads text that is laid out as LLVM prints it, a line at a time.

A line of no common form goes to the general parser. This reader's errors are never shown: on any,
the general parser reads the file again. So it may guess that a line is a whole statement.
"""

from __future__ import annotations

import re
from functools import lru_cache

from genxpy.formats.text.attributes import is_plain_attribute
from genxpy.formats.text.bodies import NO_CODE
from genxpy.formats.text.globals import Body
from genxpy.formats.text.quick_bodies import QuickBodyParser
from genxpy.formats.text.tables import Miss, Prototypes, split
from genxpy.ir.containers.function import Function
from genxpy.ir.containers.module import Module, Statement
from genxpy.ir.values.attributes import Attribute
from genxpy.ir.values.metadata import MDNode, mention

_DIRECTIVE = re.compile(r'(source_filename|target triple|target datalayout) = "([^"\\]*)"')
_DECLARATION = re.compile(
    r"declare (?:!([a-zA-Z_][\w.]*) !(\d{1,9}) )?(.*\))( local_unnamed_addr)?(?: #(\d{1,9}))?",
    re.ASCII,
)
_DEFINITION = re.compile(
    r"define (.*\))( local_unnamed_addr)?(?: #(\d{1,9}))?((?: ![a-zA-Z_][\w.]* !\d{1,9})*) \{",
    re.ASCII,
)
_PROTOTYPE = re.compile(
    r"((?:(?:internal|private|weak_odr|linkonce_odr) )?(?:dso_local )?(?:dllexport )?"
    r"(?:spir_func |spir_kernel )?)([^@]+) @([-a-zA-Z$._][-\w$.]*)\((.*)\)",
    re.ASCII,
)
_PARAMETER_NAME = re.compile(r"[-a-zA-Z$._][-\w$.]*|(\d{1,9})", re.ASCII)
_TUPLE = re.compile(r"!(\d{1,9}) = !\{(.+)\}")
_GROUP = re.compile(r"attributes #(\d{1,9}) = \{ (.*) \}")
_NAMED = re.compile(r"!([a-zA-Z_][-\w.]*) = !\{((?:!\d{1,9}(?:, (?=!))?)*)\}", re.ASCII)
# Whatever these match is sure to parse, so the work of building it can wait until it is read.
_TYPED = r"i(?:8|16|32|64) -?\d{1,20}+|i1 (?:true|false)"
_ITEM = rf'!\d{{1,9}}+|{_TYPED}|!"[^"]*+"|null'
_WORDS = r"[A-Z]\w*+(?: \| [A-Z]\w*+)*+|true|false|null"
_FIELD = rf'[a-zA-Z]++: (?:!\d{{1,9}}+|-?\d{{1,20}}+|"[^"]*+"|{_WORDS}|{_TYPED})'
_NODE = re.compile(
    rf"!(\d{{1,9}}) = (distinct )?(?:!\{{(?:(?:{_ITEM})(?:, (?!\}})|(?=\}})))*+\}}"
    rf"|!(DI[a-zA-Z]++)\((?:{_FIELD}(?:, (?!\))|(?=\))))*+\))",
    re.ASCII,
)
_REFERENCE = re.compile(r"!(\d+)")
_STRING = re.compile(r'"[^"]*"')


class QuickParser(QuickBodyParser):
    def __init__(self, module: Module) -> None:
        super().__init__(module)
        self._lazy_lines: list[str] = []
        self._tuples: list[tuple[MDNode, str]] = []
        self._prototypes = Prototypes(self, self.types)

    def read(self) -> Module:
        module = super().read()
        if module._conflicts:
            raise self.error("pointee types disagree, and `verify` will need the exact place")
        text = "\n".join(self._lazy_lines)
        if not module._nodes.keys() >= set(map(int, set(_REFERENCE.findall(text)))):
            numbers = _REFERENCE.findall(_STRING.sub("", text))
            if not module._nodes.keys() >= set(map(int, numbers)):
                raise self.error("a metadata node is not defined")
        # Nodes that are yet to be built keep this parser alive, but need none of these.
        for table in (self.operands, self.constants, self.call_forms, self._lazy_lines):
            table.clear()
        return module

    def read_top_level(self) -> None:
        lines, layout, row = self.lines, self.module._statements, 0
        while row < len(lines):
            line = lines[row]
            if not line or (line[0] == ";" and "\r" not in line):
                layout.append(line)
                row += 1
                continue
            try:
                statement = self._statement(line, row)
            except Miss:
                row = self.read_statements(row)
                continue
            statement._text = line
            layout.append(statement)
            end = row + 1
            if type(statement) is Function:
                end = self.bodies[-1].end_row + 1 if line[-1] == "{" else end
                statement._source, statement._spaced = lines[row:end], lines[end : end + 1] == [""]
            row = end
        for node, text in self._tuples:
            self._fill_tuple(node, text)

    def _statement(self, line: str, row: int) -> Statement:
        first = line[0]
        if first == "!":
            if match := _NODE.fullmatch(line):
                return self._lazy_node(match)
            if match := _NAMED.fullmatch(line):
                numbers = map(int, _REFERENCE.findall(match[2]))
                return self.define_named(
                    match[1], [self.numbered_node(n, (row, 0)) for n in numbers]
                )
            if match := _TUPLE.fullmatch(line):
                self._tuples.append((node := self._define_node(int(match[1])), match[2]))
                return node
        elif first == "d":
            if match := _DECLARATION.fullmatch(line):
                return self._declaration(match, row)
            if match := _DEFINITION.fullmatch(line):
                return self._definition(match, row)
        elif first == "a":
            if (match := _GROUP.fullmatch(line)) and (found := _plain_attributes(match[2])):
                return self.define_group(self.group(int(match[1])), found)
        elif match := _DIRECTIVE.fullmatch(line):
            return self.directive(match[1], match[2])
        raise Miss

    def _define_node(self, number: int) -> MDNode:
        node = self.module._nodes.get(number)
        if node is None:
            node = self.module._nodes[number] = MDNode()
            node.number = number
        elif self.undefined_nodes.pop(number, None) is None:
            raise self.error("a metadata node is defined twice")
        return node

    def _fill_tuple(self, node: MDNode, text: str) -> None:
        """A tuple that may name globals, now that they are all known."""
        try:
            items = [
                None if piece == "null" else self.metadata_piece(piece) for piece in split(text)
            ]
        except Miss:
            self.parse_apart(f"!{{{text}}}", lambda: self.fill_node(node))
        else:
            node._operands = tuple(items)
            mention(items, node)

    def _lazy_node(self, match: re.Match[str]) -> MDNode:
        node = self._define_node(int(match[1]))
        node.distinct, node.kind, node._parse = match[2] is not None, match[3], self._build_node
        self._lazy_lines.append(match.string)
        return node

    def _build_node(self, node: MDNode) -> None:
        text = str(node._text)
        self.parse_apart(text[text.index("!", 1) :], lambda: self.node_body(node))

    def _declaration(self, match: re.Match[str], row: int) -> Function:
        kind, number, prototype, address, group = match.groups()
        words, result, name, listed = _prototype(prototype)
        function = self._function_of(name, f"{result}\n{listed}", row)
        function._qualifiers = (*words, address[1:]) if address else words
        function._attributes = self.group_attributes(group)
        if kind:
            function._attachments = ((kind, self.numbered_node(int(number), (row, 0))),)
        return function

    def _definition(self, match: re.Match[str], row: int) -> Function:
        prototype, address, group, attached = match.groups()
        words, result, name, listed = _prototype(prototype)
        parts = [piece.rpartition(" %") for piece in split(listed)] if listed else []
        names = [_PARAMETER_NAME.fullmatch(part[2]) for part in parts]
        if not all(names) or not all(part[0] for part in parts):
            raise Miss
        function = self._function_of(
            name, f"{result}\n{', '.join([part[0] for part in parts])}", row
        )
        function._qualifiers = (*words, address[1:]) if address else words
        function._attributes = self.group_attributes(group)
        for argument, found in zip(function.arguments, filter(None, names), strict=True):
            argument._name = int(found[1]) if found[1] else found[0]
        items = attached.split(" !")[1:]
        nodes = [self.numbered_node(int(number), (row, 0)) for number in items[1::2]]
        function._attachments = tuple(zip(items[::2], nodes, strict=True))
        start = (row, len(match.string))
        self.bodies.append(Body(function, start, self._closing_row(row), [start] * len(parts)))
        return function

    def _function_of(self, name: str, prototype: str, row: int) -> Function:
        type, pointer, attributes = self._prototypes[prototype]
        if self.module.layout.default_space("P"):
            raise Miss
        function = Function(self.module, name, pointer, type)
        self.register(function, (row, 0))
        if attributes:
            for argument, given in zip(function.arguments, attributes, strict=True):
                argument._attributes = given
        return function

    def _closing_row(self, row: int) -> int:
        try:
            return self.lines.index("}", row)
        except ValueError:
            raise self.error("a body has no end") from None

    def skip_body(self) -> None:
        if not NO_CODE.fullmatch(self.lines[self.row], self.column + 1):
            return super().skip_body()
        row = self._closing_row(self.row)
        # What follows is on a later line, so there is no need to look at it yet.
        self.previous_end, self.row, self.token = (row, 1), row + 1, ""
        return None


@lru_cache(maxsize=4096)
def _prototype(text: str) -> tuple[tuple[str, ...], str, str, str]:
    """A function's qualifiers, result type, name and parameters."""
    match = _PROTOTYPE.fullmatch(text)
    if match is None:
        raise Miss
    return tuple(match[1].split()), match[2], match[3], match[4]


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
