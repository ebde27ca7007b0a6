"""Writes a module in the format that a file's suffix names, whole or not at all."""

from __future__ import annotations

import errno
import os
import stat
import sys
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
    """On any failure, the file stays as it was. A link is followed; owner and permissions stay."""
    refuse_unwritable(os.fspath(path))
    try:
        old = os.stat(path) if os.path.exists(path) else None
        if old is not None and not stat.S_ISREG(old.st_mode):  # such as /dev/null or a pipe
            with open(path, "wb") as file:
                file.write(data)
        elif old is not None and not _can_replace(path, old):
            _overwrite(path, data, old.st_size)
        else:
            _replace(os.path.realpath(path), data, old)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise _unwritable(os.fspath(path), error.strerror) from None


def refuse_unwritable(path: str) -> None:
    folder = os.path.dirname(os.path.realpath(path))
    if os.path.isdir(path) or not os.path.basename(path):
        raise _unwritable(path, "it names a folder")
    if not os.path.exists(path) and not os.path.isdir(folder):
        raise _unwritable(path, "its folder does not exist")
    if not os.access(path if os.path.exists(path) else folder, os.W_OK):
        raise _unwritable(path, os.strerror(errno.EACCES))


def _unwritable(path: str, why: str | None) -> GenxpyError:
    return GenxpyError(f"cannot write this file: {why}", Location(path))


def _can_replace(path: str | os.PathLike[str], old: os.stat_result) -> bool:
    """Whether a new file can take its place, with the same owner and under all its names."""
    if sys.platform != "win32" and os.geteuid() != 0:
        groups = (os.getegid(), *os.getgroups())
        if old.st_uid != os.geteuid() or old.st_gid not in groups:
            return False
    return old.st_nlink == 1 and os.access(os.path.dirname(os.path.realpath(path)), os.W_OK)


def _overwrite(path: str | os.PathLike[str], data: bytes, old_size: int) -> None:
    """It grows first, so that a full disk shows while the old bytes are still there."""
    with open(path, "r+b") as file:
        try:
            file.seek(old_size)
            file.write(data[old_size:])
            file.flush()
        except BaseException:
            os.truncate(path, old_size)
            raise
        file.seek(0)
        file.write(data[:old_size])
        file.truncate(len(data))


def _replace(path: str, data: bytes, old: os.stat_result | None) -> None:
    temporary = os.path.join(os.path.dirname(path), f".genxpy-{os.urandom(6).hex()}.tmp")
    try:
        with open(temporary, "xb") as file:
            file.write(data)
        if old is not None:
            if sys.platform != "win32":
                os.chown(temporary, old.st_uid, old.st_gid)
            os.chmod(temporary, stat.S_IMODE(old.st_mode))
        os.replace(temporary, path)
    except BaseException:
        with suppress(OSError):
            os.unlink(temporary)
        raise
