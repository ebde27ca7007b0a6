"""The text of a random function while it is being written, and the values in scope."""

from __future__ import annotations

from random import Random
from typing import NamedTuple


class Shape(NamedTuple):
    """A type. A shape of one lane is a scalar."""

    element: str
    lanes: int = 1

    def __str__(self) -> str:
        return self.element if self.lanes == 1 else f"<{self.lanes} x {self.element}>"

    @property
    def is_float(self) -> bool:
        return self.element == "float"

    @property
    def bits(self) -> int:
        """The width of one lane."""
        return 32 if self.is_float else int(self.element[1:])

    @property
    def bytes(self) -> int:
        return self.lanes * self.bits // 8

    @property
    def mangled(self) -> str:
        element = "f32" if self.is_float else self.element
        return element if self.lanes == 1 else f"v{self.lanes}{element}"


class Term(NamedTuple):
    """An operand: a name or a constant, and its type."""

    name: str
    shape: Shape

    def __str__(self) -> str:
        return f"{self.shape} {self.name}"


I1, I16, I32, I64 = Shape("i1"), Shape("i16"), Shape("i32"), Shape("i64")


def literal(shape: Shape, values: list[int]) -> Term:
    """A constant with these lanes. One value fills them all."""
    texts = [f"{value}.0" if shape.is_float else str(value) for value in values]
    if shape.lanes == 1:
        return Term(texts[0], shape)
    lanes = texts * (shape.lanes // len(texts))
    return Term("<" + ", ".join(f"{shape.element} {text}" for text in lanes) + ">", shape)


class Draft:
    def __init__(self, rng: Random) -> None:
        self.rng = rng
        self.lines = ["entry:"]
        self.block = "entry"
        self.declarations: dict[str, str] = {}
        self.pool: list[Term] = []
        """The values that dominate the end of the text."""
        self._count = 0

    def fresh(self, stem: str) -> str:
        self._count += 1
        return f"{stem}{self._count}"

    def do(self, text: str) -> None:
        self.lines.append(f"  {text}")

    def let(self, shape: Shape, text: str) -> Term:
        term = Term(self.fresh("%v"), shape)
        self.do(f"{term.name} = {text}")
        return term

    def call(self, result: Shape | None, name: str, *arguments: Term) -> Term:
        head = f"{result or 'void'} @llvm.genx.{name}"
        self.declarations[name] = f"declare {head}({', '.join(str(a.shape) for a in arguments)})"
        text = f"call {head}({', '.join(map(str, arguments))})"
        if result:
            return self.let(result, text)
        self.do(text)
        return arguments[0]

    def start(self, label: str) -> None:
        self.lines += ["", f"{label}:"]
        self.block = label

    def go(self, label: str) -> None:
        self.do(f"br label %{label}")
        self.start(label)

    def keep(self, term: Term) -> None:
        self.pool.append(term)

    def pick(self, least_lanes: int = 1) -> Term:
        """A value in scope, most often a recent one, so that chains form."""
        recent = [term for term in self.pool[-12:] if term.shape.lanes >= least_lanes]
        if not recent:
            return self.pool[2]  # the first load
        return recent[-1 - min(int(self.rng.expovariate(0.4)), len(recent) - 1)]
