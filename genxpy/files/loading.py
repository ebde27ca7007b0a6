"""Loads a module from a file, in whichever format the plugins find it to be."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from typing import Any

from genxpy.diagnostics import GenxpyError, Location, did_you_mean
from genxpy.formats import Input
from genxpy.formats import text as reader
from genxpy.formats.builtin import warn_if_unlowered
from genxpy.formats.text.limits import MAX_FILE_BYTES, refuse_too_large
from genxpy.framework.plugins.registry import registry
from genxpy.ir import Module


def parse(text: str, *, plugins: Any = ()) -> Module:
    """The module that LLVM text spells."""
    if not isinstance(text, str):
        raise TypeError(f"parse takes a str, not {type(text).__name__}; load reads a file")
    return warn_if_unlowered(reader.parse(text, "<string>", registry(plugins)))


def load(
    path: str | os.PathLike[str], *, plugins: Any = (), cxxflags: Sequence[str] = ()
) -> Module:
    """The module in a .ll, .bc, .spv or ESIMD .cpp file, or in a plugin's format; `-` is stdin.

    `plugins` are files that add to the installed ones. `cxxflags` go to the C++ compiler.
    """
    name = os.fspath(path)
    data = read_bytes(name)
    return load_bytes(data, "<stdin>" if name == "-" else name, plugins=plugins, cxxflags=cxxflags)


def read_bytes(path: str) -> bytes:
    try:
        if path == "-":
            data = sys.stdin.buffer.read(MAX_FILE_BYTES + 1)
        else:
            with open(path, "rb") as file:
                size = os.fstat(file.fileno()).st_size  # 0 for a pipe or a device
                data = file.read(min(size or MAX_FILE_BYTES, MAX_FILE_BYTES) + 1)
    except IsADirectoryError:
        raise GenxpyError("this is a folder; name a file in it", Location(path)) from None
    except FileNotFoundError:
        if os.path.islink(path):
            message = f"this is a link to {os.readlink(path)}, which does not exist"
            raise GenxpyError(message, Location(path)) from None
        raise GenxpyError("no such file" + _near_file(path), Location(path)) from None
    except OSError as error:
        raise GenxpyError(f"cannot read this file: {error.strerror}", Location(path)) from None
    refuse_too_large(len(data), path)
    return data


def load_bytes(
    data: bytes, path: str, *, plugins: Any = (), cxxflags: Sequence[str] = ()
) -> Module:
    """As `load`, for a file that has been read."""
    host = registry(plugins)
    return host.formats.read(Input(data, path, host, tuple(cxxflags)))


def _near_file(path: str) -> str:
    folder, name = os.path.split(path)
    try:
        return did_you_mean(name, os.listdir(folder or "."), os.path.join(folder, ""))
    except OSError:
        return ""
