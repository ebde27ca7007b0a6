"""Reads one top-level statement from tokens."""

from __future__ import annotations

from functools import partial

from genxpy.diagnostics import did_you_mean
from genxpy.formats.text.general import keywords
from genxpy.formats.text.general.globals import GlobalParser
from genxpy.formats.text.general.metadata import is_metadata_name
from genxpy.ir import Attribute, Attributes, MDNode, StructType
from genxpy.ir.containers.module import Directive, Statement, TypeDefinition
from genxpy.ir.values.attributes import AttributeGroup
from genxpy.ir.values.layout import data_layout
from genxpy.ir.values.metadata import NamedMetadata
from genxpy.ir.values.names import spell


class StatementParser:
    def __init__(self, globals: GlobalParser) -> None:
        self.lex, self.module, self.types = globals.lex, globals.module, globals.types
        self.globals, self.attributes, self.metadata = globals, globals.attributes, globals.metadata

    def top_level(self) -> Statement:
        token = self.lex.token
        first = token[:1]
        if token in ("define", "declare"):
            return self.globals.function_header()
        if first == "!":
            return self._named_metadata() if is_metadata_name(token) else self._node_definition()
        if first == "@":
            place, name = self.lex.place, self.lex.name("@", "a name")
            self.lex.expect("=")
            return self.globals.variable(name, place)
        if first == "%":
            return self._type_definition()
        if self.lex.accept("attributes"):
            return self._attribute_group()
        if token in keywords.VARIABLE_QUALIFIERS or token in ("global", "constant"):
            return self.globals.variable(self.globals.next_global, self.lex.place)
        return self._directive()

    def _directive(self) -> Statement:
        token, start = self.lex.token, self.lex.place
        if token in ("target", "source_filename"):
            key = self.lex.advance()
            if key == "target":
                if self.lex.token not in ("triple", "datalayout"):
                    raise self.lex.unexpected("'triple' or 'datalayout'")
                key += " " + self.lex.advance()
            self.lex.expect("=")
            return self.directive(key, self.lex.string())
        if self.lex.accept("module"):
            self.lex.expect("asm")
            return Directive("module asm", self.lex.string())
        if token.startswith("uselistorder"):
            self.lex.skip_use_list_order()
            return Directive(token, "")
        if token[:1] == "$":
            name = "$" + spell(str(self.lex.name("$", "a comdat")))
            self.lex.expect("=", "comdat")
            self.globals.comdats[name] = None
            return Directive(name, f"comdat {self.lex.advance()}")
        if token[:1] == "^" or token == "deplibs":
            self.lex.advance()
            self.lex.expect("=")
            start = self.lex.place
            if self.lex.token.endswith(":"):
                self.lex.advance()
            self.globals.values.skip_value()
            return Directive(token, self.lex.text_between(start, self.lex.previous_end))
        raise self.lex.unexpected(
            "a definition, such as 'define' or '@name ='",
            did_you_mean(token, keywords.STATEMENT_WORDS),
        )

    def directive(self, key: str, value: str) -> Directive:
        self.module._directives[key] = directive = Directive(key, value)
        if key == "target datalayout":
            self.module.layout = data_layout(value)
        return directive

    def _type_definition(self) -> Statement:
        place, name = self.lex.place, self.lex.name("%", "a name")
        self.lex.expect("=")
        if self.lex.token != "type":
            raise self.lex.unexpected("'type'", "; an instruction must stand inside a function")
        self.lex.advance()
        types, used = self.module._types, self.types.undefined.pop(name, None)
        if name in types and used is None:
            raise self.lex.error(f"the type %{spell(name)} is defined twice", place)
        start, packed = self.lex.place, self.lex.accept("<")
        if self.lex.token != "{" and (packed or self.lex.token != "opaque"):
            self.lex.seek(*start)
            alias = self.types.type()
            if name in types:
                raise self.lex.error("only a struct type can be used before its definition", place)
            return TypeDefinition(name, types.setdefault(name, alias))
        struct = types.setdefault(name, StructType.named(name))
        assert isinstance(struct, StructType)
        if self.lex.advance() == "{":
            struct.set_body(self.types.fields(packed=packed), packed)
        self.types.struct_places[struct] = place
        return TypeDefinition(name, struct)

    def _attribute_group(self) -> AttributeGroup:
        group = self.attributes.group_reference()
        self.lex.expect("=", "{")
        attributes = self.attributes.read()
        self.lex.expect("}")
        return self.define_group(group, attributes)

    def define_group(self, group: AttributeGroup, given: Attributes) -> AttributeGroup:
        """A second definition of a number adds to the first, as in LLVM."""
        attributes = tuple([item for item in given.items if isinstance(item, Attribute)])
        again = group._text is not None
        group.attributes += attributes
        if again:
            group = AttributeGroup(group.number)
            group.attributes = attributes
        return group

    def _named_metadata(self) -> NamedMetadata:
        name = self.metadata.metadata_name()
        self.lex.expect("=", "!", "{")
        return self.define_named(name, [self.metadata.node() for _ in self.lex.items("}")])

    def define_named(self, name: str, nodes: list[MDNode]) -> NamedMetadata:
        """A second definition of a name adds to the first, as in LLVM."""
        named = NamedMetadata(name, nodes)
        first = self.module._named.setdefault(name, named)
        if first is not named:
            first.repeats.append(named)
        return named

    def _node_definition(self) -> MDNode:
        place = self.lex.place
        node = self.metadata.define(self.metadata.node_number(), place)
        self.lex.expect("=")
        node.distinct = self.lex.accept("distinct")
        fill = partial(self.metadata.fill, node)
        self.globals.now_or_later(fill, lambda: (self.lex.advance(), self.lex.skip_group()))
        return node
