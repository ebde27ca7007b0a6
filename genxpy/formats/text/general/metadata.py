"""Parses metadata."""

from __future__ import annotations

import re

from genxpy.formats.text.general.lexer import Place
from genxpy.formats.text.general.types import starts_type
from genxpy.formats.text.general.values import ValueParser
from genxpy.ir import MDNode
from genxpy.ir.values.metadata import Attachments, Metadata, Word, mention
from genxpy.ir.values.names import unquote
from genxpy.ir.values.numbers import parse_integer

_NUMBER = re.compile(r"-?[0-9]{1,20000}")
_WORD = re.compile(r"[-\w]+", re.ASCII)


def is_metadata_name(token: str) -> bool:
    """Whether it is `!name`, rather than `!0`, `!"text"` or `!`."""
    return len(token) > 1 and token[0] == "!" and token[1] != '"' and not token[1].isdigit()


class MetadataParser:
    def __init__(self, values: ValueParser) -> None:
        self.lex, self.values, self.nodes = values.lex, values, values.module._nodes
        self.undefined: dict[int, Place] = {}

    def numbered_node(self, number: int, place: Place) -> MDNode:
        node = self.nodes.get(number)
        if node is None:
            node, self.undefined[number] = self.define(number, place), place
        return node

    def define(self, number: int, place: Place) -> MDNode:
        if self.undefined.pop(number, None):
            return self.nodes[number]
        node = MDNode()
        node.number, node._table = number, self.nodes
        if self.nodes.setdefault(number, node) is not node:
            raise self.lex.error(f"!{number} is defined twice", place)
        return node

    def node_number(self) -> int:
        place, number = self.lex.place, self.lex.name("!", "metadata")
        if not isinstance(number, int):
            raise self.lex.error("expected the number of a metadata node", place)
        return number

    def fill(self, node: MDNode) -> None:
        self.node_body(node)
        mention(node._operands, node)

    def fill_from_text(self, node: MDNode) -> None:
        """Build a numbered node whose line has only been checked so far."""
        text = str(node._text)
        self.lex.parse_apart(text[text.index("!", 1) :], lambda: self.fill(node))

    def metadata_name(self) -> str:
        if not is_metadata_name(self.lex.token):
            raise self.lex.unexpected("metadata, such as !dbg")
        return unquote(f'"{self.lex.advance()[1:]}"')

    def node(self) -> MDNode:
        if self.lex.token[:1] == "!" and self.lex.token[1:2].isdigit():
            place = self.lex.place
            return self.numbered_node(self.node_number(), place)
        node = MDNode(inline=True)
        self.node_body(node)
        return node

    def node_body(self, node: MDNode) -> None:
        self.lex.enter()
        if self.lex.accept("!"):
            node._operands = tuple(self.lex.list_of(self.operand, "{}"))
        else:
            node.kind = self.metadata_name()
            fields = self.lex.list_of(self._field, "()")
            node._names = tuple([name for name, _ in fields])
            node._operands = tuple([item for _, item in fields])
        self.lex.leave()

    def operand(self) -> Metadata:
        token = self.lex.token
        if token[:2] == '!"' and token[-1] == '"':
            return unquote(self.lex.advance()[1:])
        if token == "!":
            bang = self.lex.place
            self.lex.advance()
            if self.lex.token[:1] == '"':
                return self.lex.string()
            self.lex.seek(*bang)
        if token[:1] == "!":
            return self.node()
        return None if self.lex.accept("null") else self.values.typed_value()

    def _field(self) -> tuple[str | None, Metadata]:
        name = self.lex.advance()[:-1] if self.lex.token[1:].endswith(":") else None
        token = self.lex.token
        if token[:1] == '"':
            return name, self.lex.string()
        if token[:2] == '!"':
            return name, Word(self.lex.advance())
        if self.lex.accept("{"):
            self.lex.enter()
            node = MDNode([self.operand() for _ in self.lex.items("}")], "", inline=True)
            self.lex.leave()
            return name, node
        if token[:1] == "!" or token == "null" or starts_type(token):
            return name, self.operand()
        words = [self._word()]
        while self.lex.accept("|"):
            words.append(self._word())
        text = " | ".join(words)
        return name, parse_integer(text) if _NUMBER.fullmatch(text) else Word(text)

    def _word(self) -> str:
        if not _WORD.fullmatch(self.lex.token):
            raise self.lex.unexpected("the value of a field")
        return self.lex.advance()

    def attachment(self) -> tuple[str, MDNode]:
        return self.metadata_name(), self.node()

    def attachments(self) -> Attachments:
        """Those of an instruction, each after a comma."""
        found: Attachments = ()
        while self.lex.accept(","):
            found += (self.attachment(),)
        return found
