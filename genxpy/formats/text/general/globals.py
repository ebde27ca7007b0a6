"""Reads variables, aliases and function headers. Bodies wait until every global is known."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from functools import partial

from genxpy import ir
from genxpy.diagnostics import did_you_mean
from genxpy.formats.text.general import keywords
from genxpy.formats.text.general.attributes import AttributeParser
from genxpy.formats.text.general.bodies import Body
from genxpy.formats.text.general.lexer import END, NO_CODE, Place
from genxpy.formats.text.general.metadata import MetadataParser, is_metadata_name
from genxpy.formats.text.general.values import UndefinedGlobal
from genxpy.ir.values.names import quote, spell


class GlobalParser:
    braces_stand_alone = False
    """Whether to trust that a body ends at the next line that is just `}`."""

    def __init__(self, attributes: AttributeParser, metadata: MetadataParser) -> None:
        self.values, self.attributes, self.metadata = metadata.values, attributes, metadata
        self.lex, self.module, self.types = self.values.lex, self.values.module, self.values.types
        self.bodies: list[Body] = []
        self.postponed: deque[tuple[Place, Callable[[], object]]] = deque()
        self.comdats: dict[str, Place | None] = {}  # where one was used, until it is defined
        self.next_global = 0

    def now_or_later(self, parse: Callable[[], object], skip: Callable[[], object]) -> None:
        """Run `parse`. If it names a global that may yet come, `skip` instead, and run it later."""
        place, depth = self.lex.place, self.lex.depth
        try:
            parse()
        except UndefinedGlobal:
            self.lex.depth = depth
            self.lex.seek(*place)
            skip()
            self.postponed.append((place, parse))

    def register(self, value: ir.GlobalValue, place: Place) -> None:
        name, module = value._name, self.module
        assert name is not None
        if name in module._symbols:
            raise self.lex.error(f"{value.label} is defined twice", place)
        if isinstance(name, int):
            self.next_global = name + 1
        module._symbols[name], module._globals[value], value.line = value, None, place[0] + 1

    def variable(self, name: str | int, place: Place) -> ir.GlobalValue:
        words, space = [], 0
        while self.lex.token in keywords.VARIABLE_QUALIFIERS or self.lex.token == "addrspace":
            if self.lex.token == "addrspace":
                space = self.types.address_space() or 0
            else:
                word = self.lex.advance()
                words.append(f"{word}({self.lex.skip_group()})" if self.lex.token == "(" else word)
        if self.lex.token not in ("global", "constant", "alias", "ifunc"):
            hint = did_you_mean(self.lex.token, keywords.VARIABLE_QUALIFIERS)
            raise self.lex.unexpected("'global' or 'constant'", hint)
        words.append(self.lex.advance())
        value: ir.GlobalValue
        if words[-1] in ("global", "constant"):
            type = self.types.sized_type()
            value = ir.GlobalVariable(self.module, name, self.types.pointer_to(type, space), type)
            self.register(value, place)
            if "external" not in words and "extern_weak" not in words:
                self._operand(value, 0, partial(self.values.constant, type))
        else:
            value = self._alias(name, place)
        value._qualifiers = tuple(words)
        while self.lex.accept(","):
            if is_metadata_name(self.lex.token):
                value._attachments += (self.metadata.attachment(),)
            elif not self._clause(value):
                raise self.lex.unexpected("'align', 'section', 'comdat' or metadata")
        value._attributes = self.attributes.read(ends_statement=True)
        return value

    def _alias(self, name: str | int, place: Place) -> ir.GlobalValue:
        type = self.types.type()
        self.lex.expect(",")
        alias = ir.GlobalAlias(self.module, name, self.types.pointer_to(type), type)
        self.register(alias, place)
        spelt = None if self.lex.token in keywords.EXPRESSION_OPCODES else self.types.value_type()

        def aliasee() -> ir.Constant:
            start = self.lex.place
            target = self.values.constant(spelt) if spelt else self.values.expression()
            if not isinstance(target.type, ir.PointerType):
                raise self.lex.error("an alias must stand for a pointer", start)
            alias.type = self.types.pointer_to(type, target.type.address_space)
            return target

        if isinstance(spelt, ir.PointerType):
            alias.type = self.types.pointer_to(type, spelt.address_space)
        self._operand(alias, 0, aliasee)
        return alias

    def _operand(self, value: ir.GlobalValue, index: int, parse: Callable[[], ir.Constant]) -> None:
        def link() -> None:
            operands = list(value.operands)
            operands.insert(index, parse())
            value._link(operands)

        self.now_or_later(link, self.values.skip_value)

    def _clause(self, value: ir.GlobalValue) -> bool:
        key, place = self.lex.token, self.lex.place
        if key in keywords.STRING_CLAUSES:
            self.lex.advance()
            text = quote(self.lex.string())
        elif self.lex.accept("align"):
            text = str(self.lex.number())
        elif self.lex.accept("comdat"):
            text, comdat = "", "$" + value.label[1:]
            if self.lex.accept("("):
                comdat = "$" + spell(str(self.lex.name("$", "a comdat")))
                text = f"({comdat})"
                self.lex.expect(")")
            self.comdats.setdefault(comdat, place)
        elif key in keywords.BARE_CLAUSES:
            self.lex.advance()
            text = ""
        else:
            return False
        value._properties += ((key, text),)
        return True

    def function_header(self) -> ir.Function:
        place, defined = self.lex.place, self.lex.advance() == "define"
        attachments = []
        while not defined and is_metadata_name(self.lex.token):
            attachments.append(self.metadata.attachment())
        words = [*self.lex.any_of(keywords.QUALIFIERS)]
        words += filter(None, [self.attributes.convention()])
        result_attributes, result = self.attributes.read(), self.types.type()
        if isinstance(result, ir.FunctionType):
            raise self.lex.error("a function cannot return a function", place)
        name_place, name = self.lex.place, self.lex.name("@", "the function's name")
        details: list[tuple[ir.Attributes, Place, str | int | None]] = []
        type = self.types.parameters(partial(self._parameter, details), result)
        if self.lex.token in ("unnamed_addr", "local_unnamed_addr"):
            words.append(self.lex.advance())
        pointer = self.types.function_pointer(type, self.types.address_space())
        function = ir.Function(self.module, name, pointer, type)
        self.register(function, name_place)
        function.line = place[0] + 1
        function._qualifiers, function._result_attributes = tuple(words), result_attributes
        for argument, detail in zip(function.arguments, details, strict=True):
            argument._attributes, _, argument._name = detail
        function._attributes = self.attributes.read(ends_statement=True)
        while self._clause(function):
            if more := self.attributes.read(ends_statement=True):
                function._attributes = ir.Attributes((*function._attributes.items, *more.items))
        while self.lex.token in ("prefix", "prologue", "personality"):
            function._operand_kinds += (self.lex.advance(),)
            parse = partial(self.values.constant, self.types.value_type())
            self._operand(function, len(function._operand_kinds) - 1, parse)
        while defined and is_metadata_name(self.lex.token):
            attachments.append(self.metadata.attachment())
        function._attachments = tuple(attachments)
        if defined:
            self._postpone_body(function, place, [start for _, start, _ in details])
        return function

    def _parameter(self, details: list[tuple[ir.Attributes, Place, str | int | None]]) -> ir.Type:
        type, attributes, place = self.types.value_type(), self.attributes.read(), self.lex.place
        name = self.lex.name("%", "a name") if self.lex.token[:1] == "%" else None
        details.append((attributes, place, name))
        return type

    def _postpone_body(self, function: ir.Function, place: Place, arguments: list[Place]) -> None:
        if self.lex.token != "{":
            raise self.lex.unexpected("'{'")
        row, column = start = self.lex.previous_end = (self.lex.row, self.lex.column + 1)
        function._text = self.lex.own_text(place)
        if self.braces_stand_alone and NO_CODE.fullmatch(self.lex.lines[row], column):
            row = self.closing_row(row)
            # What follows is on a later line, so there is no need to look at it yet.
            self.lex.previous_end, self.lex.row, self.lex.token = (row, 1), row + 1, END
        else:
            self.lex.skip_group()
        self.bodies.append(Body(function, start, self.lex.previous_end[0], arguments))

    def closing_row(self, row: int) -> int:
        try:
            return self.lex.lines.index("}", row)
        except ValueError:
            raise self.lex.error("a body has no end") from None
