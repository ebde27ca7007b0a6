"""Compiles routines, and links their machine code into this process."""

from __future__ import annotations

from genxpy import libllvm
from genxpy.native.code.statements import Routine
from genxpy.native.code.writer import LOCK, Text
from genxpy.runtime.machine_code import machine_code

_addresses: dict[str, int] = {}


def address_of(routine: Routine) -> int:
    """Routines stay loaded, and later kernels share them."""
    with LOCK:
        for is_hot, batch in _batches(routine):
            imports = _imports(batch)
            code = machine_code(_module(batch, imports), is_hot)
            known = {text.name: _addresses[text.name] for text in imports}
            _addresses.update(libllvm.link_into_process(code, known, [t.name for t in batch]))
        return _addresses[routine.text.name]


def _batches(routine: Routine) -> list[tuple[bool, list[Text]]]:
    """What is not loaded yet. The hot routines come first: they call no others."""
    missing: dict[str, Text] = {}
    work = [routine.text]
    while work:
        if (text := work.pop()).name not in _addresses and text.name not in missing:
            missing[text.name] = text
            work += text.callees
    batches = [(hot, [t for t in missing.values() if t.is_hot == hot]) for hot in (True, False)]
    return [(hot, batch) for hot, batch in batches if batch]


def _imports(batch: list[Text]) -> list[Text]:
    callees = {callee.name: callee for text in batch for callee in text.callees}
    return [callees[name] for name in sorted(callees.keys() - {text.name for text in batch})]


def _module(batch: list[Text], imports: list[Text]) -> str:
    lines = [f"declare i64 @{text.name}({', '.join(['i64'] * text.arity)})" for text in imports]
    lines += sorted({line for text in batch for line in text.declarations})
    return "\n".join([*lines, *[text.definition for text in batch]])
