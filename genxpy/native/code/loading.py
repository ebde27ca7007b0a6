"""Compiles routines, keeps the machine code on disk, and links it into this process."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from tempfile import NamedTemporaryFile

from genxpy import libllvm
from genxpy.native.code.statements import Routine
from genxpy.native.code.writer import LOCK, Text
from genxpy.toolchain.cache import cache_folder

_FORMAT = b"genxpy machine code 1\n"
_KEPT_BYTES = 256 << 20
_addresses: dict[str, int] = {}


def address_of(*routines: Routine) -> list[int]:
    """Routines stay loaded, and later kernels share them."""
    with LOCK:
        for is_hot, batch in _batches(routines):
            imports = _imports(batch)
            code = _machine_code(_module(batch, imports), is_hot)
            known = {text.name: _addresses[text.name] for text in imports}
            _addresses.update(libllvm.link_into_process(code, known, [t.name for t in batch]))
        return [_addresses[routine.text.name] for routine in routines]


def is_compiled(*routines: Routine) -> bool:
    """Whether `address_of` would only have to load them."""
    with LOCK:
        modules = [(_module(batch, _imports(batch)), hot) for hot, batch in _batches(routines)]
    return all(_path(*module).exists() for module in modules)


def _batches(routines: Sequence[Routine]) -> list[tuple[bool, list[Text]]]:
    """What is not loaded yet. The hot routines come first: they call no others."""
    missing: dict[str, Text] = {}
    work = [routine.text for routine in routines]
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


def _path(module: str, is_hot: bool) -> Path:
    key = sha256(_FORMAT + f"{libllvm.host_description()} {is_hot}\n{module}".encode())
    return cache_folder() / "native" / key.hexdigest()


def _machine_code(module: str, is_hot: bool) -> bytes:
    """A file is whole or absent, and starts with a checksum. Without a cache, all is compiled."""
    path = _path(module, is_hot)
    with suppress(OSError):
        stored = path.read_bytes()
        if stored[:32] == _checksum(path, stored[32:]):
            with suppress(OSError):
                path.touch()
            return stored[32:]
    code = libllvm.machine_code(module, is_hot)
    with suppress(OSError):
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        with NamedTemporaryFile(dir=path.parent, delete=False) as file:
            file.write(_checksum(path, code) + code)
        os.replace(file.name, path)
        if path.name < "08":  # now and then
            prune(path.parent, _KEPT_BYTES)
    return code


def _checksum(path: Path, code: bytes) -> bytes:
    return sha256(path.name.encode() + code).digest()


def prune(folder: Path, room: int) -> None:
    """Keep the files that were used last. Another run may be doing the same."""
    files = []
    for entry in os.scandir(folder):
        with suppress(OSError):
            files.append((entry.stat().st_mtime, entry.stat().st_size, entry.path))
    for _, size, name in sorted(files, reverse=True):
        if (room := room - size) < 0:
            with suppress(OSError):
                os.unlink(name)
