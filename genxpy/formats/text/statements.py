"""Reads one top-level statement from tokens."""

from __future__ import annotations

from functools import partial

from genxpy.diagnostics import did_you_mean
from genxpy.formats.text import keywords
from genxpy.formats.text.globals import GlobalParser
from genxpy.formats.text.lexer import Place
from genxpy.formats.text.metadata import is_metadata_name
from genxpy.ir.containers.module import Directive, Module, Statement, TypeDefinition
from genxpy.ir.values.attributes import Attribute, AttributeGroup
from genxpy.ir.values.layout import data_layout
from genxpy.ir.values.metadata import MDNode, NamedMetadata, mention
from genxpy.ir.values.names import spell
from genxpy.ir.values.types import StructType


class StatementParser(GlobalParser):
    def __init__(self, module: Module) -> None:
        super().__init__(module)
        self.struct_places: dict[StructType, Place] = {}

    def top_level(self) -> Statement:
        token = self.token
        first = token[:1]
        if token in ("define", "declare"):
            return self.function_header()
        if first == "!":
            return self._named_metadata() if is_metadata_name(token) else self._node_definition()
        if first == "@":
            place, name = self.place, self.name("@", "a name")
            self.expect("=")
            return self.variable(name, place)
        if first == "%":
            return self._type_definition()
        if self.accept("attributes"):
            return self._attribute_group()
        if token in keywords.VARIABLE_QUALIFIERS or token in ("global", "constant"):
            return self.variable(self.next_global, self.place)
        return self._directive()

    def _directive(self) -> Statement:
        token, start = self.token, self.place
        if token in ("target", "source_filename"):
            key = self.advance()
            if key == "target":
                if self.token not in ("triple", "datalayout"):
                    raise self.unexpected("'triple' or 'datalayout'")
                key += " " + self.advance()
            self.expect("=")
            return self.directive(key, self.string())
        if self.accept("module"):
            self.expect("asm")
            return Directive("module asm", self.string())
        if token.startswith("uselistorder"):
            self.skip_use_list_order()
            return Directive(token, "")
        if token[:1] == "$":
            name = "$" + spell(str(self.name("$", "a comdat")))
            self.expect("=")
            self.expect("comdat")
            self.comdats[name] = None
            return Directive(name, f"comdat {self.advance()}")
        if token[:1] == "^" or token == "deplibs":
            self.advance()
            self.expect("=")
            start = self.place
            if self.token.endswith(":"):
                self.advance()
            self.skip_value()
            return Directive(token, self.text_between(start, self.previous_end))
        raise self.unexpected(
            "a definition, such as 'define' or '@name ='",
            did_you_mean(token, keywords.STATEMENT_WORDS),
        )

    def directive(self, key: str, value: str) -> Directive:
        self.module._directives[key] = directive = Directive(key, value)
        if key == "target datalayout":
            self.module.layout = data_layout(value)
        return directive

    def _type_definition(self) -> Statement:
        place, name = self.place, self.name("%", "a name")
        self.expect("=")
        if self.token != "type":
            raise self.unexpected("'type'", "; an instruction must stand inside a function")
        self.advance()
        types, used = self.module._types, self.undefined_types.pop(name, None)
        if name in types and used is None:
            raise self.error(f"the type %{spell(name)} is defined twice", place)
        start, packed = self.place, self.accept("<")
        if self.token != "{" and (packed or self.token != "opaque"):
            self.seek(*start)
            alias = self.type()
            if name in types:
                raise self.error("only a struct type can be used before its definition", place)
            return TypeDefinition(name, types.setdefault(name, alias))
        struct = types.setdefault(name, StructType.named(name))
        assert isinstance(struct, StructType)
        if self.advance() == "{":
            struct.set_body(self.fields(packed=packed), packed)
        self.struct_places[struct] = place
        return TypeDefinition(name, struct)

    def _attribute_group(self) -> AttributeGroup:
        group = self.group_reference()
        self.expect("=")
        self.expect("{")
        attributes = tuple(a for a in self.attributes().items if isinstance(a, Attribute))
        self.expect("}")
        return self.define_group(group, attributes)

    def define_group(
        self, group: AttributeGroup, attributes: tuple[Attribute, ...]
    ) -> AttributeGroup:
        """A second definition of a number adds to the first, as in LLVM."""
        again = group._text is not None
        group.attributes += attributes
        if again:
            group = AttributeGroup(group.number)
            group.attributes = attributes
        return group

    def _named_metadata(self) -> NamedMetadata:
        name = self.metadata_name()
        for token in "=!{":
            self.expect(token)
        return self.define_named(name, [self.node() for _ in self.items("}")])

    def define_named(self, name: str, nodes: list[MDNode]) -> NamedMetadata:
        """A second definition of a name adds to the first, as in LLVM."""
        named = NamedMetadata(name, nodes)
        first = self.module._named.setdefault(name, named)
        if first is not named:
            first.repeats.append(named)
        return named

    def _node_definition(self) -> MDNode:
        place, node = self.place, self.node_reference()
        if self.undefined_nodes.pop(node.number or 0, None) is None:
            raise self.error(f"!{node.number} is defined twice", place)
        self.expect("=")
        node.distinct = self.accept("distinct")
        self.now_or_later(
            partial(self.fill_node, node), lambda: (self.advance(), self.skip_group())
        )
        return node

    def fill_node(self, node: MDNode) -> None:
        self.node_body(node)
        mention(node._operands, node)
