"""Collects the LLVM text that a module becomes, and the word that each line came from."""

from __future__ import annotations

from collections.abc import Iterable

from genxpy.diagnostics import Diagnostic, Location
from genxpy.formats.spirv.reader.stream import Corrupt
from genxpy.formats.text.limits import MAX_FILE_BYTES
from genxpy.ir.values.names import spell

_SECTIONS = (
    "head", "types", "variables", "definitions", "declarations", "attributes", "named", "metadata",
)  # fmt: skip
# SPIR-V names a constant where text spells it out, so a small module could fill all memory.
_GROWTH, _ALLOWANCE = 500, 32 << 20


class Names:
    """Gives out each name once."""

    def __init__(self) -> None:
        self._next: dict[str, int] = {}

    def claim(self, wanted: str) -> str:
        name = wanted
        while name in self._next:
            self._next[wanted] += 1
            name = f"{wanted}.{self._next[wanted]}"
        self._next[name] = 0
        return name


class Listing:
    def __init__(self, size: int) -> None:
        self.sections: dict[str, list[tuple[str, int]]] = {name: [] for name in _SECTIONS}
        self.offset = 0
        """Of the instruction that is being read."""
        self.symbols = Names()
        self._room = min(MAX_FILE_BYTES, _ALLOWANCE + _GROWTH * size)
        self._groups: dict[str, str] = {}
        self._nodes: dict[str, str] = {}
        self._node_count = 0
        self._declared: dict[tuple[str, str], str] = {}
        self._left_out: dict[str, int] = {}

    def spend(self, characters: int) -> None:
        self._room -= characters
        if self._room < 0:
            raise Corrupt("as LLVM text, its constants and types are larger than the limit")

    def join(self, parts: Iterable[object]) -> str:
        texts = []
        for part in parts:
            texts.append(str(part))
            self.spend(len(texts[-1]))
        return ", ".join(texts)

    def add(self, section: str, line: str) -> None:
        self.spend(len(line))
        self.sections[section].append((line, self.offset))

    def group(self, attributes: Iterable[str]) -> str:
        """` #N`, or nothing."""
        text = " ".join(dict.fromkeys(attributes))
        if text and text not in self._groups:
            self._groups[text] = f" #{len(self._groups)}"
            self.add("attributes", f"attributes{self._groups[text]} = {{ {text} }}")
        return self._groups.get(text, "")

    def node(self, text: str) -> str:
        """`!N`. A `distinct` node is new each time, and `{self}` first in it is its own name."""
        if text in self._nodes:
            return self._nodes[text]
        name = f"!{self._node_count}"
        self._node_count += 1
        if text.startswith("distinct !{{self}"):
            text = text.replace("{self}", name, 1)
        elif not text.startswith("distinct"):
            self._nodes[text] = name
        self.add("metadata", f"{name} = {text}")
        return name

    def declare(self, name: str, result: str, parameters: str, attributes: Iterable[str]) -> str:
        """A function that stands for an instruction."""
        key = (name, f"{result} ({parameters})")
        if key not in self._declared:
            symbol = self._declared[key] = "@" + spell(self.symbols.claim(name))
            convention = "" if name.startswith("llvm.") else "spir_func "
            line = f"declare {convention}{result} {symbol}({parameters}){self.group(attributes)}"
            self.add("declarations", line)
        return self._declared[key]

    def adopt(self, name: str, type: str, symbol: str) -> None:
        """Let `declare` reuse a function that the module itself declares."""
        self._declared[name, type] = symbol

    def leave_out(self, what: str, offset: int | None = None) -> None:
        self._left_out.setdefault(what, offset or self.offset)

    def warnings(self, path: str | None) -> list[Diagnostic]:
        return [
            Diagnostic(
                message=f"left out {what}, first at word {offset}",
                severity="warning",
                location=Location(path),
            )
            for what, offset in self._left_out.items()
        ]

    def lines(self) -> list[tuple[str, int]]:
        found: list[tuple[str, int]] = []
        for section in filter(None, self.sections.values()):
            found += section
            if found[-1][0]:
                found.append(("", 0))
        return found
