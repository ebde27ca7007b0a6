"""Parses attributes. One that genxpy doesn't know is kept, so most need no list."""

from __future__ import annotations

from genxpy.formats.text.general.keywords import NOT_ATTRIBUTES
from genxpy.formats.text.general.types import TypeParser, starts_type
from genxpy.ir import NO_ATTRIBUTES, Attribute, Attributes
from genxpy.ir.containers.function import is_convention
from genxpy.ir.values.attributes import AttributeGroup

_WITH_TYPE = frozenset({"byval", "byref", "sret", "inalloca", "preallocated", "elementtype"})
_USUAL = frozenset({
    "alwaysinline", "argmemonly", "builtin", "cold", "convergent", "hot", "inaccessiblememonly",
    "inlinehint", "memory", "minsize", "mustprogress", "naked", "nobuiltin", "nocallback",
    "noduplicate", "nofree", "noinline", "nomerge", "norecurse", "noreturn", "nosync", "nounwind",
    "optnone", "optsize", "readnone", "readonly", "speculatable", "strictfp", "uwtable",
    "willreturn", "writeonly",
})  # fmt: skip


class AttributeParser:
    def __init__(self, types: TypeParser) -> None:
        self.lex, self.types = types.lex, types
        self._groups: dict[int, AttributeGroup] = {}
        self._lists: dict[str | None, Attributes] = {None: NO_ATTRIBUTES}

    def group(self, number: int) -> AttributeGroup:
        """As in LLVM, a group that is never defined is empty."""
        if number not in self._groups:
            self._groups[number] = AttributeGroup(number)
        return self._groups[number]

    def group_attributes(self, number: str | None) -> Attributes:
        """The list that is just `#number`."""
        if number not in self._lists:
            self._lists[number] = Attributes([self.group(int(number or 0))])
        return self._lists[number]

    def group_reference(self) -> AttributeGroup:
        number = self.lex.name("#", "an attribute group")
        if not isinstance(number, int):
            raise self.lex.error(
                "an attribute group has a number, not a name", self.lex.previous_end
            )
        return self.group(number)

    def convention(self) -> str | None:
        if self.lex.accept("cc"):
            return f"cc {self.lex.number()}"
        if self.lex.token[:2] == "cc" and self.lex.token[2:].isdigit():
            return f"cc {self.lex.advance()[2:]}"
        if not is_convention(self.lex.token) or self.lex.token.endswith(":"):
            return None
        word = self.lex.advance()
        return f"{word}({self.lex.skip_group()})" if word == "riscv_vls_cc" else word

    def read(self, *, ends_statement: bool = False) -> Attributes:
        """Those of a function or a call may end a statement.

        Then `align` is a clause of its own, and a word on a later line is more likely a misspelt
        start of the next statement than an attribute, unless it is a usual one.
        """
        items: list[Attribute | AttributeGroup] = []
        while True:
            token = self.lex.token
            first = token[:1]
            if first == "#" and token[1:].isdigit():
                items.append(self.group_reference())
            elif token.endswith(":"):
                break
            elif first == '"':
                key = self.lex.string()
                items.append(
                    Attribute(key, self.lex.string() if self.lex.accept("=") else None, True)
                )
            elif ends_statement and self.lex.row > self.lex.previous_end[0] and token not in _USUAL:
                break
            elif (token == "align" and not ends_statement) or _is_attribute_word(token):
                items.append(self._keyword_attribute())
            else:
                break
        return Attributes(items) if items else NO_ATTRIBUTES

    def _keyword_attribute(self) -> Attribute:
        name = self.lex.advance()
        if name in _WITH_TYPE and self.lex.token == "(":
            return Attribute(name, self.lex.bracketed(self.types.type))
        if self.lex.token == "(":
            return Attribute(name, " ".join(self.lex.skip_group().split()))
        if name in ("align", "alignstack"):
            self.lex.accept("=")
            return Attribute(name, str(self.lex.number()))
        return Attribute(name)


def _is_attribute_word(token: str) -> bool:
    if not (token.isascii() and token.isidentifier()) or token in NOT_ATTRIBUTES:
        return False
    return not starts_type(token) and not token.startswith(("u0x", "s0x"))
