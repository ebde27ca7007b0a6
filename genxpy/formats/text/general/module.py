"""Reads a whole module from tokens, and records how its text was laid out."""

from __future__ import annotations

from collections.abc import Callable

from genxpy.diagnostics import GenxpyError, did_you_mean
from genxpy.formats.text.general.attributes import AttributeParser
from genxpy.formats.text.general.bodies import Body, BodyParser
from genxpy.formats.text.general.calls import CallParser
from genxpy.formats.text.general.globals import GlobalParser
from genxpy.formats.text.general.instructions import InstructionParser
from genxpy.formats.text.general.lexer import END, Lexer, Place
from genxpy.formats.text.general.metadata import MetadataParser
from genxpy.formats.text.general.scope import Scope
from genxpy.formats.text.general.statements import StatementParser
from genxpy.formats.text.general.types import TypeParser
from genxpy.formats.text.general.values import UndefinedGlobal, ValueParser
from genxpy.ir import Function, Module
from genxpy.ir.containers.module import Statement
from genxpy.ir.values.names import spell


class ModuleParser:
    """Puts the parts together. Each part knows only those that are made before it."""

    def __init__(self, module: Module) -> None:
        self.module = module
        self.lex = Lexer(module._lines, module._newline, module.path)
        self.types = types = TypeParser(self.lex, module)
        self.attributes = attributes = AttributeParser(types)
        self.scope = Scope(types)
        self.values = values = ValueParser(types, self.scope)
        self.metadata = metadata = MetadataParser(values)
        calls = CallParser(attributes, metadata)
        self.bodies = BodyParser(self.scope, InstructionParser(values, metadata, calls))
        self.globals = GlobalParser(attributes, metadata)
        self.statements = StatementParser(self.globals)

    def read(self) -> Module:
        row = 0
        while row < len(self.lex.lines):
            row = self.read_statements(row)
        return self.finish(self.bodies.read)

    def finish(self, read_body: Callable[[Body], None]) -> Module:
        """Read what had to wait until every global was known."""
        self.types.check_nesting()
        try:
            while self.globals.postponed:
                place, parse = self.globals.postponed.popleft()
                self.lex.seek(*place)
                parse()
            for body in self.globals.bodies:
                self.scope.start_body(body.function, body.argument_places)
                read_body(body)
                self.scope.finish_body()
        except UndefinedGlobal as error:
            raise self._undefined_global(*error.args) from None
        self._check_references()
        return self.module

    def read_statements(self, row: int) -> int:
        """Read the next statement, and any others on its last line. Returns the next row."""
        layout = self.module._statements
        self.lex.seek(row)
        layout += self.lex.lines[row : self.lex.row]
        start = (self.lex.row, 0)
        while self.lex.token != END:
            statement = self.statements.top_level()
            end = self.lex.previous_end
            shared = self.lex.row == end[0] and self.lex.token != END
            self._keep(statement, start, end if shared else (end[0], len(self.lex.lines[end[0]])))
            if not shared:
                return end[0] + 1
            layout.append(None)
            start = end
        return len(self.lex.lines)

    def _keep(self, statement: Statement, start: Place, end: Place) -> None:
        """Record a statement, with the text that it was read from."""
        self.module._statements.append(statement)
        if not isinstance(statement, Function):
            statement._text = self.lex.text_between(start, end)
            return
        statement._source = lines = self.lex.lines[start[0] : end[0] + 1]
        lines[-1] = lines[-1][: end[1]]
        lines[0] = lines[0][start[1] :]
        statement._spaced = self.lex.lines[end[0] + 1 : end[0] + 2] == [""]
        if statement._text is None:
            statement._text = "\n".join(lines)

    def _undefined_global(self, name: str | int, place: Place) -> GenxpyError:
        hint = did_you_mean(str(name), [n for n in self.module._symbols if isinstance(n, str)], "@")
        if str(name).startswith("llvm."):
            hint = "; this intrinsic needs a 'declare' line" + hint.replace("; did", ", or did")
        return self.lex.error(f"@{spell(name)} is not defined{hint}", place)

    def _check_references(self) -> None:
        for name, place in self.types.undefined.items():
            known = [str(n) for n in self.module._types if n not in self.types.undefined]
            near = did_you_mean(str(name), known, "%")
            raise self.lex.error(f"the type %{spell(name)} is not defined{near}", place)
        for number, place in self.metadata.undefined.items():
            message = f"the metadata !{number} is not defined; is the file cut short?"
            raise self.lex.error(message, place)
        for comdat, used in self.globals.comdats.items():
            if used is not None:
                raise self.lex.error(f"the comdat {comdat} is not defined", used)
        for function, blocks in self.scope.wanted_blocks.items():
            for name, (_, place) in blocks.items():
                raise self.lex.error(f"{function.label} has no block %{spell(name)}", place)
