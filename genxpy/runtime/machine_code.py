"""Compiles LLVM IR for this CPU, and keeps the machine code on disk."""

from __future__ import annotations

import os
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from tempfile import NamedTemporaryFile

from genxpy import libllvm
from genxpy.toolchain.cache import cache_folder

_FORMAT = b"genxpy machine code 1\n"
_KEPT_BYTES = 256 << 20


def path_of(module: str, is_hot: bool) -> Path:
    key = sha256(_FORMAT + f"{libllvm.host_description()} {is_hot}\n{module}".encode())
    return cache_folder() / "native" / key.hexdigest()


def machine_code(module: str, is_hot: bool, is_scalar: bool = False) -> bytes:
    """A file is whole or absent, and starts with a checksum. Without a cache, all is compiled."""
    path = path_of(module, is_hot)
    with suppress(OSError):
        stored = path.read_bytes()
        if stored[:32] == _checksum(path, stored[32:]):
            with suppress(OSError):
                path.touch()
            return stored[32:]
    code = libllvm.machine_code(module, is_hot, is_scalar)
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
