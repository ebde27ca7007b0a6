"""Compiles routines, and links their machine code into this process."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from genxpy import libllvm
from genxpy.native.code.statements import Routine
from genxpy.native.code.writer import LOCK, Text
from genxpy.runtime.machine_code import machine_code

_INLINED_LINES = 60
_addresses: dict[str, int] = {}


def address_of(routine: Routine, inlines: bool = False) -> int:
    """Routines stay loaded. Shared ones are always optimized, and others with `inlines`."""
    with LOCK:
        missing = _reached([routine.text], lambda text: text.name not in _addresses)
        _load([text for text in missing if text.is_shared], [], True)
        own = [text for text in missing if not text.is_shared]
        called = [callee for text in own for callee in text.callees if inlines]
        _load(own, _reached(called, _is_small), inlines)
        return _addresses[routine.text.name]


def _is_small(text: Text) -> bool:
    return text.is_shared and text.definition.count("\n") < _INLINED_LINES


def _reached(first: Iterable[Text], counts: Callable[[Text], bool]) -> list[Text]:
    found: dict[str, Text] = {}
    work = list(first)
    while work:
        if (text := work.pop()).name not in found and counts(text):
            found[text.name] = text
            work += text.callees
    return list(found.values())


def _load(batch: list[Text], inlined: list[Text], optimized: bool) -> None:
    if not batch:
        return
    defined = {text.name: text for text in (*batch, *inlined)}
    called = {callee.name: callee for text in defined.values() for callee in text.callees}
    imports = sorted(called.keys() - defined.keys())
    lines = [f"declare i64 @{name}({', '.join(['i64'] * called[name].arity)})" for name in imports]
    lines += sorted({line for text in defined.values() for line in text.declarations})
    lines += [f"define i64 @{text.name}{text.definition}" for text in batch]
    lines += [
        f"define internal i64 @{text.name}{text.definition.replace(')', ') alwaysinline', 1)}"
        for text in inlined
    ]
    code, known = machine_code("\n".join(lines), optimized), {n: _addresses[n] for n in imports}
    _addresses.update(libllvm.link_into_process(code, known, [text.name for text in batch]))
