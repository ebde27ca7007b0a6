"""Writes a module in the format that a file's suffix names, whole or not at all."""

from __future__ import annotations

import os
import stat
from contextlib import suppress

from genxpy.diagnostics import GenxpyError, Location
from genxpy.framework.plugins.registry import registry_for
from genxpy.ir import Module


def save(module: Module, path: str | os.PathLike[str]) -> None:
    """Write the format that the suffix names: .spv, .bc or a plugin's. Any other gets text."""
    write_atomically(path, to_bytes(module, os.fspath(path)))


def to_bytes(module: Module, name: str) -> bytes:
    """What `save` writes to a file of this name."""
    return registry_for(module).formats.write(module, name)


def write_atomically(path: str | os.PathLike[str], data: bytes) -> None:
    """On any failure, the file stays as it was. A link is followed, and permissions are kept."""
    try:
        mode = os.stat(path).st_mode if os.path.exists(path) else None
        if mode is not None and not stat.S_ISREG(mode):  # /dev/null or a pipe must not be replaced
            with open(path, "wb") as file:
                file.write(data)
        else:
            _replace(os.path.realpath(path), data, mode)
    except BrokenPipeError:
        raise
    except OSError as error:
        why = (
            "its folder does not exist" if isinstance(error, FileNotFoundError) else error.strerror
        )
        raise GenxpyError(f"cannot write this file: {why}", Location(os.fspath(path))) from None


def _replace(path: str, data: bytes, mode: int | None) -> None:
    temporary = os.path.join(os.path.dirname(path), f".genxpy-{os.urandom(6).hex()}.tmp")
    try:
        with open(temporary, "xb") as file:
            file.write(data)
        if mode is not None:
            os.chmod(temporary, stat.S_IMODE(mode))
        os.replace(temporary, path)
    except BaseException:
        with suppress(OSError):
            os.unlink(temporary)
        raise
