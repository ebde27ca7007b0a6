"""Collects the LLVM text of one routine, while Python code describes it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from hashlib import blake2b
from threading import RLock

LOCK = RLock()
"""Held while a routine is written or loaded: running threads may ask for new ones."""


@dataclass(frozen=True, eq=False)
class Text:
    """A function that takes and gives `i64`. Its name is made from its body."""

    name: str
    arity: int
    definition: str
    """From its parameters on."""
    declarations: frozenset[str]
    callees: tuple[Text, ...]
    is_shared: bool
    """If not, it is one of a kernel's own functions, which are only long lists of calls."""


class Writer:
    def __init__(self) -> None:
        self.arity = self.names = 0
        self.allocas: list[str] = []
        self.lines: list[str] = []
        self.declarations: set[str] = set()
        self.callees: dict[Text, None] = {}

    def fresh(self) -> str:
        self.names += 1
        return f"v{self.names}"


_open: list[Writer] = []


def current() -> Writer:
    return _open[-1]


def line(text: str) -> None:
    _open[-1].lines.append(text)


def emit(text: str) -> str:
    """Add an instruction, and give the name of its result."""
    writer = _open[-1]
    name = "%" + writer.fresh()
    writer.lines.append(f"{name} = {text}")
    return name


def digest(text: str) -> str:
    return blake2b(text.encode(), digest_size=16).hexdigest()


def write(title: str, describe: Callable[[], object], is_shared: bool = True) -> Text:
    """Where it does not return anything else, it returns 0."""
    with LOCK:
        _open.append(writer := Writer())
        try:
            describe()
        finally:
            _open.pop()
    parameters = ", ".join([f"i64 %p{n}" for n in range(writer.arity)])
    body = "\n".join(
        [f"({parameters}) nounwind {{", *writer.allocas, *writer.lines, "ret i64 0\n}"]
    )
    name = f"{title.strip('_')}.{digest(body)}"
    declarations = frozenset(writer.declarations)
    return Text(name, writer.arity, body, declarations, tuple(writer.callees), is_shared)
