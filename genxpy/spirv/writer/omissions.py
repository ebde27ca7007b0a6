"""Keeps track of what is left out on purpose, and words the warnings."""

from __future__ import annotations

from genxpy.diagnostics import Diagnostic, Location

_HEADS = {
    "debug": "SPIR-V output keeps only source lines of the debug info; left out",
    "hint": "SPIR-V output leaves out what it has no form for",
    "implicit": "SPIR-V output leaves implicit arguments for Intel's compiler to add again",
    "explicit": "SPIR-V cannot ask for these implicit arguments, so the launch must pass them",
    "registers": (
        "SPIR-V output leaves out a kernel's choice of registers; "
        "give it to the compiler instead, as in -doubleGRF"
    ),
}
_SHOWN = 6


class Omissions:
    """One warning a kind, at the first line that it concerns."""

    def __init__(self, path: str | None) -> None:
        self._path = path
        self._items: dict[str, dict[str, int | None]] = {}

    def add(self, kind: str, what: str, line: int | None) -> None:
        self._items.setdefault(kind, {}).setdefault(what, line)

    def warnings(self) -> list[Diagnostic]:
        found = []
        for kind, items in self._items.items():
            names = list(items)
            rows = [", ".join(names[at : at + _SHOWN]) for at in range(0, len(names), _SHOWN)]
            line = min(filter(None, items.values()), default=None)
            found.append(
                Diagnostic(
                    message=f"{_HEADS[kind]}: {rows[0]}",
                    severity="warning",
                    location=Location(self._path, line),
                    notes=tuple(rows[1:]),
                )
            )
        return found
