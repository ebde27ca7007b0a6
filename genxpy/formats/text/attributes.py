"""Parses attributes. One that genxpy doesn't know is kept, so most need no list."""

from __future__ import annotations

from genxpy.formats.text.keywords import NOT_ATTRIBUTES
from genxpy.formats.text.types import TypeParser, starts_type
from genxpy.ir.containers.function import is_convention
from genxpy.ir.containers.module import Module
from genxpy.ir.values.attributes import NO_ATTRIBUTES, Attribute, AttributeGroup, Attributes

_WITH_TYPE = frozenset({"byval", "byref", "sret", "inalloca", "preallocated", "elementtype"})
_USUAL = frozenset({
    "alwaysinline", "argmemonly", "builtin", "cold", "convergent", "hot", "inaccessiblememonly",
    "inlinehint", "memory", "minsize", "mustprogress", "naked", "nobuiltin", "nocallback",
    "noduplicate", "nofree", "noinline", "nomerge", "norecurse", "noreturn", "nosync", "nounwind",
    "optnone", "optsize", "readnone", "readonly", "speculatable", "strictfp", "uwtable",
    "willreturn", "writeonly",
})  # fmt: skip


class AttributeParser(TypeParser):
    def __init__(self, module: Module) -> None:
        super().__init__(module)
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
        number = self.name("#", "an attribute group")
        if not isinstance(number, int):
            raise self.error("an attribute group has a number, not a name", self.previous_end)
        return self.group(number)

    def convention(self) -> str | None:
        if self.accept("cc"):
            return f"cc {self.number()}"
        if self.token[:2] == "cc" and self.token[2:].isdigit():
            return f"cc {self.advance()[2:]}"
        if not is_convention(self.token) or self.token.endswith(":"):
            return None
        word = self.advance()
        return f"{word}({self.skip_group()})" if word == "riscv_vls_cc" else word

    def attributes(self, *, ends_statement: bool = False) -> Attributes:
        """Those of a function or a call may end a statement.

        Then `align` is a clause of its own, and a word on a later line is more likely a misspelt
        start of the next statement than an attribute, unless it is a usual one.
        """
        items: list[Attribute | AttributeGroup] = []
        while True:
            token = self.token
            first = token[:1]
            if first == "#" and token[1:].isdigit():
                items.append(self.group_reference())
            elif token.endswith(":"):
                break
            elif first == '"':
                key = self.string()
                items.append(Attribute(key, self.string() if self.accept("=") else None, True))
            elif ends_statement and self.row > self.previous_end[0] and token not in _USUAL:
                break
            elif (token == "align" and not ends_statement) or _is_attribute_word(token):
                items.append(self._keyword_attribute())
            else:
                break
        return Attributes(items) if items else NO_ATTRIBUTES

    def _keyword_attribute(self) -> Attribute:
        name = self.advance()
        if name in _WITH_TYPE and self.accept("("):
            type = self.type()
            self.expect(")")
            return Attribute(name, type)
        if self.token == "(":
            return Attribute(name, " ".join(self.skip_group().split()))
        if name in ("align", "alignstack"):
            self.accept("=")
            return Attribute(name, str(self.number()))
        return Attribute(name)


def _is_attribute_word(token: str) -> bool:
    if not (token.isascii() and token.isidentifier()) or token in NOT_ATTRIBUTES:
        return False
    return not starts_type(token) and not token.startswith(("u0x", "s0x"))


def is_plain_attribute(word: str) -> bool:
    """Whether `word` is an attribute that needs neither a type nor a number."""
    return _is_attribute_word(word) and word not in _WITH_TYPE and word != "alignstack"
