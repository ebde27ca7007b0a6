"""Reads variables, aliases and function headers. Bodies wait until every global is known."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from genxpy.diagnostics import did_you_mean
from genxpy.formats.text import keywords
from genxpy.formats.text.bodies import BodyParser
from genxpy.formats.text.lexer import Place
from genxpy.formats.text.metadata import is_metadata_name
from genxpy.formats.text.values import UndefinedGlobal
from genxpy.ir.containers.function import Function
from genxpy.ir.containers.globals import GlobalAlias, GlobalValue, GlobalVariable
from genxpy.ir.containers.module import Module
from genxpy.ir.values.attributes import Attributes
from genxpy.ir.values.constants import Constant
from genxpy.ir.values.names import quote, spell
from genxpy.ir.values.types import FunctionType, PointerType, Type

_STRING_CLAUSES = ("section", "partition", "gc", "code_model")
_BARE_CLAUSES = (
    "no_sanitize_address",
    "no_sanitize_hwaddress",
    "sanitize_memtag",
    "sanitize_address_dyninit",
)


class Body(NamedTuple):
    """A body that is yet to be read."""

    function: Function
    start: Place
    """Just past its opening brace."""
    end_row: int
    argument_places: list[Place]


class GlobalParser(BodyParser):
    def __init__(self, module: Module) -> None:
        super().__init__(module)
        self.bodies: list[Body] = []
        self.postponed: list[tuple[Place, Callable[[], object]]] = []
        self.comdats: dict[str, Place | None] = {}  # where one was used, until it is defined
        self.next_global = 0

    def now_or_later(self, parse: Callable[[], object], skip: Callable[[], object]) -> None:
        """Run `parse`. If it names a global that may yet come, `skip` instead, and run it later."""
        place, depth = self.place, self._depth
        try:
            parse()
        except UndefinedGlobal:
            self._depth = depth
            self.seek(*place)
            skip()
            self.postponed.append((place, parse))

    def register(self, value: GlobalValue, place: Place) -> None:
        name, module = value._name, self.module
        assert name is not None
        if name in module._symbols:
            raise self.error(f"{value.label} is defined twice", place)
        if isinstance(name, int):
            self.next_global = name + 1
        module._symbols[name], module._globals[value], value.line = value, None, place[0] + 1

    def variable(self, name: str | int, place: Place) -> GlobalValue:
        words, space = [], 0
        while self.token in keywords.VARIABLE_QUALIFIERS or self.token == "addrspace":
            if self.token == "addrspace":
                space = self.address_space() or 0
            else:
                word = self.advance()
                words.append(f"{word}({self.skip_group()})" if self.token == "(" else word)
        if self.token not in ("global", "constant", "alias", "ifunc"):
            raise self.unexpected(
                "'global' or 'constant'", did_you_mean(self.token, keywords.VARIABLE_QUALIFIERS)
            )
        words.append(self.advance())
        value: GlobalValue
        if words[-1] in ("global", "constant"):
            type = self.sized_type()
            value = GlobalVariable(self.module, name, self.pointer_to(type, space), type)
            self.register(value, place)
            if "external" not in words and "extern_weak" not in words:
                self._operand(value, 0, partial(self.constant, type))
        else:
            value = self._alias(name, place)
        value._qualifiers = tuple(words)
        while self.accept(","):
            if is_metadata_name(self.token):
                value._attachments += (self.attachment(),)
            elif not self._clause(value):
                raise self.unexpected("'align', 'section', 'comdat' or metadata")
        value._attributes = self.attributes(ends_statement=True)
        return value

    def _alias(self, name: str | int, place: Place) -> GlobalValue:
        type = self.type()
        self.expect(",")
        alias = GlobalAlias(self.module, name, self.pointer_to(type), type)
        self.register(alias, place)
        spelt = None if self.token in keywords.EXPRESSION_OPCODES else self.value_type()

        def aliasee() -> Constant:
            start = self.place
            target = self.constant(spelt) if spelt else self.expression()
            if not isinstance(target.type, PointerType):
                raise self.error("an alias must stand for a pointer", start)
            alias.type = self.pointer_to(type, target.type.address_space)
            return target

        if isinstance(spelt, PointerType):
            alias.type = self.pointer_to(type, spelt.address_space)
        self._operand(alias, 0, aliasee)
        return alias

    def _operand(self, value: GlobalValue, index: int, parse: Callable[[], Constant]) -> None:
        def link() -> None:
            operands = list(value.operands)
            operands.insert(index, parse())
            value._link(operands)

        self.now_or_later(link, self.skip_value)

    def _clause(self, value: GlobalValue) -> bool:
        key, place = self.token, self.place
        if key in _STRING_CLAUSES:
            self.advance()
            text = quote(self.string())
        elif self.accept("align"):
            text = str(self.number())
        elif self.accept("comdat"):
            text, comdat = "", "$" + value.label[1:]
            if self.accept("("):
                comdat = "$" + spell(str(self.name("$", "a comdat")))
                text = f"({comdat})"
                self.expect(")")
            self.comdats.setdefault(comdat, place)
        elif key in _BARE_CLAUSES:
            self.advance()
            text = ""
        else:
            return False
        value._properties += ((key, text),)
        return True

    def function_header(self) -> Function:
        place, defined = self.place, self.advance() == "define"
        attachments = []
        while not defined and is_metadata_name(self.token):
            attachments.append(self.attachment())
        words = []
        while self.token in keywords.QUALIFIERS:
            words.append(self.advance())
        words += filter(None, [self.convention()])
        result_attributes, result = self.attributes(), self.type()
        if isinstance(result, FunctionType):
            raise self.error("a function cannot return a function", place)
        name_place, name = self.place, self.name("@", "the function's name")
        self.expect("(")
        types: list[Type] = []
        details, variadic = [], False
        for _ in self.items(")"):
            if variadic:
                raise self.unexpected("')' after '...'")
            if not (variadic := self.accept("...")):
                types.append(self.value_type())
                attributes, start = self.attributes(), self.place
                details.append(
                    (attributes, self.name("%", "a name") if self.token[:1] == "%" else None, start)
                )
        if self.token in ("unnamed_addr", "local_unnamed_addr"):
            words.append(self.advance())
        space = self.address_space()
        function = self.new_function(name, FunctionType(result, types, variadic), space, name_place)
        function.line = place[0] + 1
        function._qualifiers, function._result_attributes = tuple(words), result_attributes
        for argument, (attributes, argument_name, _) in zip(
            function.arguments, details, strict=True
        ):
            argument._attributes, argument._name = attributes, argument_name
        function._attributes = self.attributes(ends_statement=True)
        while self._clause(function):
            if more := self.attributes(ends_statement=True):
                function._attributes = Attributes((*function._attributes.items, *more.items))
        while self.token in ("prefix", "prologue", "personality"):
            function._operand_kinds += (self.advance(),)
            parse = partial(self.constant, self.value_type())
            self._operand(function, len(function._operand_kinds) - 1, parse)
        while defined and is_metadata_name(self.token):
            attachments.append(self.attachment())
        function._attachments = tuple(attachments)
        if defined:
            self._postpone_body(function, place, [start for _, _, start in details])
        return function

    def new_function(
        self, name: str | int, type: FunctionType, space: int | None, place: Place
    ) -> Function:
        if space is None:
            space = self.module.layout.default_space("P")
        function = Function(self.module, name, self.pointer_to(type, space), type)
        self.register(function, place)
        return function

    def _postpone_body(self, function: Function, place: Place, arguments: list[Place]) -> None:
        if self.token != "{":
            raise self.unexpected("'{'")
        start = (self.row, self.column + 1)
        self.previous_end = start
        function._text = self.own_text(place, "")
        self.skip_body()
        self.bodies.append(Body(function, start, self.previous_end[0], arguments))

    def skip_body(self) -> None:
        """Pass over the body that the current token opens."""
        self.skip_group()
