"""Reads a module's top level a line at a time, and then has its bodies read."""

from __future__ import annotations

import re
from functools import lru_cache

from genxpy.formats.text.general.bodies import Body
from genxpy.formats.text.general.module import ModuleParser
from genxpy.formats.text.quick.bodies import BodyReader
from genxpy.formats.text.quick.tables import Miss, Operands, Tables, split
from genxpy.ir import Function, MDNode, Module
from genxpy.ir.containers.module import Statement
from genxpy.ir.values.metadata import mention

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


class ModuleReader:
    def __init__(self, module: Module) -> None:
        self.module, self.parser = module, ModuleParser(module)
        self.parser.globals.braces_stand_alone = True
        self.tables = Tables(self.parser)
        self._unbuilt: list[str] = []  # the lines of nodes that are built on first use
        self._tuples: list[tuple[MDNode, str]] = []  # those that may name globals

    def read(self) -> Module:
        operands, nodes = Operands(self.tables), self.module._nodes
        self._read_top_level()
        for node, text in self._tuples:
            try:
                node._operands = tuple(map(operands.metadata, split(text)))
                mention(node._operands, node)
            except Miss:
                self.parser.metadata.fill_from_text(node)
        self.parser.finish(BodyReader(operands).read)
        vars(self.tables).clear()  # the tables refer to each other, so this frees them at once
        if self.module._conflicts:
            raise self.parser.lex.error("pointee types disagree, and `verify` needs the place")
        text = "\n".join(self._unbuilt)
        if not nodes.keys() >= set(map(int, set(_REFERENCE.findall(text)))):
            numbers = _REFERENCE.findall(_STRING.sub("", text))
            if not nodes.keys() >= set(map(int, numbers)):
                raise self.parser.lex.error("a metadata node is not defined")
        return self.module

    def _read_top_level(self) -> None:
        lines, layout, row = self.module._lines, self.module._statements, 0
        define, fill = self.parser.metadata.define, self.parser.metadata.fill_from_text
        while row < len(lines):
            line, end = lines[row], row + 1
            if not line or (line[0] == ";" and "\r" not in line):
                layout.append(line)
            elif line[0] == "!" and (match := _NODE.fullmatch(line)):
                layout.append(node := define(int(match[1]), (row, 0)))
                node.distinct, node.kind = match[2] is not None, match[3]
                node._text, node._parse = line, fill
                self._unbuilt.append(line)
            else:
                try:
                    statement = self._statement(line, row)
                except Miss:
                    row = self.parser.read_statements(row)
                    continue
                statement._text = line
                layout.append(statement)
                if type(statement) is Function:
                    end = self.parser.globals.bodies[-1].end_row + 1 if line[-1] == "{" else end
                    statement._source = lines[row:end]
                    statement._spaced = lines[end : end + 1] == [""]
            row = end

    def _statement(self, line: str, row: int) -> Statement:
        parser = self.parser
        if match := _DECLARATION.fullmatch(line):
            kind, number, prototype, address, group = match.groups()
            function = self._function(*_prototype(prototype), address, group, row)
            if kind:
                function._attachments = ((kind, self.tables.node(number)),)
            return function
        if match := _DEFINITION.fullmatch(line):
            return self._definition(match, row)
        if match := _TUPLE.fullmatch(line):
            self._tuples.append((node := parser.metadata.define(int(match[1]), (row, 0)), match[2]))
            return node
        if match := _NAMED.fullmatch(line):
            nodes = [*map(self.tables.node, _REFERENCE.findall(match[2]))]
            return parser.statements.define_named(match[1], nodes)
        if match := _GROUP.fullmatch(line):
            return parser.statements.define_group(
                parser.attributes.group(int(match[1])), self.tables.attributes[match[2]]
            )
        if match := _DIRECTIVE.fullmatch(line):
            return parser.statements.directive(match[1], match[2])
        raise Miss

    def _definition(self, match: re.Match[str], row: int) -> Function:
        prototype, address, group, attached = match.groups()
        words, result, name, listed = _prototype(prototype)
        parts = [piece.rpartition(" %") for piece in split(listed)]
        names = [_PARAMETER_NAME.fullmatch(part[2]) for part in parts]
        if not all(names) or not all(part[0] for part in parts):
            raise Miss
        listed = ", ".join([part[0] for part in parts])
        function = self._function(words, result, name, listed, address, group, row)
        for argument, found in zip(function.arguments, filter(None, names), strict=True):
            argument._name = int(found[1]) if found[1] else found[0]
        items = attached.split(" !")[1:]
        function._attachments = tuple(
            zip(items[::2], map(self.tables.node, items[1::2]), strict=True)
        )
        start, end = (row, len(match.string)), self.parser.globals.closing_row(row)
        self.parser.globals.bodies.append(Body(function, start, end, [start] * len(parts)))
        return function

    def _function(
        self, words: str, result: str, name: str, listed: str, address: str, group: str, row: int
    ) -> Function:
        type, pointer, attributes = self.tables.prototypes[f"{result}\n{listed}"]
        if self.module.layout.default_space("P"):
            raise Miss
        function = Function(self.module, name, pointer, type)
        self.parser.globals.register(function, (row, 0))
        function._qualifiers = tuple((words + (address or "")).split())
        function._attributes = self.parser.attributes.group_attributes(group)
        for argument, given in zip(
            function.arguments if attributes else (), attributes, strict=True
        ):
            argument._attributes = given
        return function


@lru_cache(maxsize=4096)
def _prototype(text: str) -> tuple[str, str, str, str]:
    """A function's qualifiers, result type, name and parameters."""
    if not (match := _PROTOTYPE.fullmatch(text)):
        raise Miss
    return match[1], match[2], match[3], match[4]
