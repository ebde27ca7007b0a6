"""Parses metadata."""

from __future__ import annotations

import re

from genxpy.formats.text.lexer import Place
from genxpy.formats.text.types import starts_type
from genxpy.formats.text.values import ValueParser
from genxpy.ir.containers.module import Module
from genxpy.ir.values.metadata import Attachments, MDNode, Metadata, Word
from genxpy.ir.values.names import unquote
from genxpy.ir.values.numbers import parse_integer

_NUMBER = re.compile(r"-?[0-9]{1,20000}")
_WORD = re.compile(r"[-\w]+", re.ASCII)


def is_metadata_name(token: str) -> bool:
    """Whether it is `!name`, rather than `!0`, `!"text"` or `!`."""
    return len(token) > 1 and token[0] == "!" and token[1] != '"' and not token[1].isdigit()


class MetadataParser(ValueParser):
    def __init__(self, module: Module) -> None:
        super().__init__(module)
        self.undefined_nodes: dict[int, Place] = {}

    def numbered_node(self, number: int, place: Place) -> MDNode:
        node = self.module._nodes.get(number)
        if node is None:
            node = self.module._nodes[number] = MDNode()
            node.number = number
            self.undefined_nodes[number] = place
        return node

    def node_reference(self) -> MDNode:
        place, number = self.place, self.name("!", "metadata")
        if not isinstance(number, int):
            raise self.error("expected the number of a metadata node", place)
        return self.numbered_node(number, place)

    def metadata_name(self) -> str:
        if not is_metadata_name(self.token):
            raise self.unexpected("metadata, such as !dbg")
        return unquote(f'"{self.advance()[1:]}"')

    def node(self) -> MDNode:
        if self.token[:1] == "!" and self.token[1:2].isdigit():
            return self.node_reference()
        node = MDNode(inline=True)
        self.node_body(node)
        return node

    def node_body(self, node: MDNode) -> None:
        self.enter()
        if self.accept("!"):
            self.expect("{")
            node._operands = tuple([self.metadata() for _ in self.items("}")])
        else:
            node.kind = self.metadata_name()
            self.expect("(")
            fields = [self._field() for _ in self.items(")")]
            node._names = tuple([name for name, _ in fields])
            node._operands = tuple([item for _, item in fields])
        self.leave()

    def metadata(self) -> Metadata:
        token = self.token
        if token[:2] == '!"' and token[-1] == '"':
            return unquote(self.advance()[1:])
        if token == "!":
            bang = self.place
            self.advance()
            if self.token[:1] == '"':
                return self.string()
            self.seek(*bang)
        if token[:1] == "!":
            return self.node()
        return None if self.accept("null") else self.typed_value()

    def _field(self) -> tuple[str | None, Metadata]:
        name = self.advance()[:-1] if self.token[1:].endswith(":") else None
        token = self.token
        if token[:1] == '"':
            return name, self.string()
        if token[:2] == '!"':
            return name, Word(self.advance())
        if self.accept("{"):
            self.enter()
            node = MDNode([self.metadata() for _ in self.items("}")], "", inline=True)
            self.leave()
            return name, node
        if token[:1] == "!" or token == "null" or starts_type(token):
            return name, self.metadata()
        words = [self._word()]
        while self.accept("|"):
            words.append(self._word())
        text = " | ".join(words)
        return name, parse_integer(text) if _NUMBER.fullmatch(text) else Word(text)

    def _word(self) -> str:
        if not _WORD.fullmatch(self.token):
            raise self.unexpected("the value of a field")
        return self.advance()

    def attachment(self) -> tuple[str, MDNode]:
        return self.metadata_name(), self.node()

    def attachments(self) -> Attachments:
        """Those of an instruction, each after a comma."""
        found: Attachments = ()
        while self.accept(","):
            found += (self.attachment(),)
        return found
