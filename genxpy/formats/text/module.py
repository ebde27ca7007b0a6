"""Reads a whole module from tokens, and records how its text was laid out."""

from __future__ import annotations

from genxpy.diagnostics import GenxpyError, did_you_mean
from genxpy.formats.text.globals import Body
from genxpy.formats.text.lexer import END, Place
from genxpy.formats.text.limits import MAX_NESTING
from genxpy.formats.text.statements import StatementParser
from genxpy.formats.text.values import UndefinedGlobal
from genxpy.ir.containers.function import Function
from genxpy.ir.containers.module import Module, Statement
from genxpy.ir.values.names import spell
from genxpy.ir.values.types import ArrayType, StructType, Type


class ModuleParser(StatementParser):
    """The general reader: any layout, and an exact place for each error."""

    def read(self) -> Module:
        self.read_top_level()
        self._check_types()
        try:
            for place, parse in self.postponed:
                self.seek(*place)
                parse()
            for body in self.bodies:
                self.start_body(body.function, body.argument_places)
                self.read_body(body)
                self.finish_body()
        except UndefinedGlobal as error:
            raise self._with_near_name(error) from None
        self._check_references()
        self.postponed, self.bodies = [], []
        return self.module

    def read_top_level(self) -> None:
        row = 0
        while row < len(self.lines):
            row = self.read_statements(row)

    def read_statements(self, row: int) -> int:
        """Read the next statement, and any others on its last line. Returns the next row."""
        layout = self.module._statements
        self.seek(row)
        layout += self.lines[row : self.row]
        start = (self.row, 0)
        while self.token != END:
            statement = self.top_level()
            end = self.previous_end
            shared = self.row == end[0] and self.token != END
            self.keep(statement, start, end if shared else (end[0], len(self.lines[end[0]])))
            if not shared:
                return end[0] + 1
            layout.append(None)
            start = end
        return len(self.lines)

    def keep(self, statement: Statement, start: Place, end: Place) -> None:
        """Record a statement, with the text that it was read from."""
        self.module._statements.append(statement)
        if not isinstance(statement, Function):
            statement._text = self.text_between(start, end)
            return
        statement._source = lines = self.lines[start[0] : end[0] + 1]
        lines[-1] = lines[-1][: end[1]]
        lines[0] = lines[0][start[1] :]
        statement._spaced = self.lines[end[0] + 1 : end[0] + 2] == [""]
        if statement._text is None:
            statement._text = "\n".join(lines)

    def read_body(self, body: Body) -> None:
        self.seek(*body.start)
        while self.token != "}":
            self.keep_comments(self.previous_end[0] + 1, self.row)
            self.statement()
        self.keep_comments(self.previous_end[0] + 1, self.row)
        place = self.place
        self.previous_end = (place[0], place[1] + 1)
        body.function._footer = self.own_text(place, "")

    def _with_near_name(self, error: UndefinedGlobal) -> GenxpyError:
        names = [name for name in self.module._symbols if isinstance(name, str)]
        name = error.message.removesuffix(" is not defined")[1:]
        hint = did_you_mean(name, names, "@")
        if name.startswith("llvm."):
            hint = "; an intrinsic needs a 'declare' line" + hint.replace("; did", ", or did")
        return GenxpyError(
            error.message + hint, error.diagnostic.location, error.diagnostic.excerpt
        )

    def _check_types(self) -> None:
        """Hold named structs to the limit on nesting, which also finds one that contains itself."""
        depths: dict[Type, int] = {}

        def depth(type: Type, above: int, place: Place) -> int:
            if type not in depths and above <= MAX_NESTING:
                parts = type.fields if isinstance(type, StructType) else ()
                parts = (type.element,) if isinstance(type, ArrayType) else parts
                depths[type] = max([depth(part, above + 1, place) + 1 for part in parts], default=0)
            if above + depths.get(type, 0) > MAX_NESTING:
                message = f"this type contains itself, or nests over {MAX_NESTING} deep, the limit"
                raise self.error(message, place)
            return depths[type]

        for struct, place in self.struct_places.items():
            depth(struct, 0, place)

    def _check_references(self) -> None:
        for name, place in self.undefined_types.items():
            known = [str(n) for n in self.module._types if n not in self.undefined_types]
            near = did_you_mean(str(name), known, "%")
            raise self.error(f"the type %{spell(name)} is not defined{near}", place)
        for number, place in self.undefined_nodes.items():
            raise self.error(
                f"the metadata !{number} is not defined; is the file cut short?", place
            )
        for comdat, used in self.comdats.items():
            if used is not None:
                raise self.error(f"the comdat {comdat} is not defined", used)
        for function, blocks in self.wanted_blocks.items():
            for name, (_, place) in blocks.items():
                raise self.error(f"{function.label} has no block %{spell(name)}", place)
