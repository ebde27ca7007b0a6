"""Loads a module from text, bitcode, SPIR-V or ESIMD C++. The content says which, but for C++."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from genxpy.diagnostics import Diagnostic, GenxpyError, Location, did_you_mean
from genxpy.formats import text as reader
from genxpy.formats.text.decoding import decode
from genxpy.formats.text.limits import MAX_FILE_BYTES, refuse_too_large
from genxpy.framework.plugins.registry import registry
from genxpy.ir import Module
from genxpy.ir.containers.module import Host

if TYPE_CHECKING:
    from genxpy.formats.esimd.icpx import Lowered

_BITCODE = (b"BC\xc0\xde", b"\xde\xc0\x17\x0b")
LITTLE_ENDIAN_SPIRV = b"\x03\x02\x23\x07"
_SPIRV = (LITTLE_ENDIAN_SPIRV, LITTLE_ENDIAN_SPIRV[::-1])


def is_cxx(path: str) -> bool:
    return path.lower().endswith((".cpp", ".cc", ".cxx"))


def parse(text: str, *, plugins: Any = ()) -> Module:
    """The module that LLVM text spells."""
    if not isinstance(text, str):
        raise TypeError(f"parse takes a str, not {type(text).__name__}; load reads a file")
    return _warn_if_unlowered(reader.parse(text, "<string>", registry(plugins)))


def load(
    path: str | os.PathLike[str], *, plugins: Any = (), cxxflags: Sequence[str] = ()
) -> Module:
    """The module in a .ll, .bc, .spv or ESIMD .cpp file; `-` is standard input.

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
    if is_cxx(path):
        from genxpy.formats.esimd.icpx import compile_esimd

        return _from_front_end(compile_esimd(data, path, cxxflags), path, host)
    if data.startswith(_SPIRV):
        from genxpy.formats.spirv import read_spirv

        return read_spirv(data, path, host)
    if data.startswith(_BITCODE):
        return _from_bitcode(data, path, host)
    return _warn_if_unlowered(reader.parse(decode(data, path), path, host))


def _from_bitcode(data: bytes, path: str, host: Host) -> Module:
    from genxpy.formats.bitcode.conversion import disassemble
    from genxpy.formats.esimd import icpx

    text, warning = disassemble(data, path)
    module = reader.parse(text, path, host)
    if _unlowered_call(module) and icpx.is_installed():
        return _from_front_end(icpx.lower_esimd(data, path), path, host)
    if warning:
        module.warnings.append(warning)
    return _warn_if_unlowered(module)


def _from_front_end(lowered: Lowered, path: str, host: Host) -> Module:
    # Its lines are those of the IR, so they must not pass for lines of the file.
    module = reader.parse(lowered.text, f"{path}[IR]" if is_cxx(path) else path, host)
    module.warnings += lowered.warnings
    return module


def _unlowered_call(module: Module) -> str | None:
    unlowered = (f for f in module.functions if f.is_declaration and "__esimd_" in (f.name or ""))
    return next((function.name for function in unlowered if function.use_count), None)


def _warn_if_unlowered(module: Module) -> Module:
    if _unlowered_call(module):
        stem = os.path.splitext(module.path or "")[0]
        source, stem = (module.path, stem) if not stem.startswith("<") else ("k.bc", "k")
        warning = Diagnostic(
            severity="warning",
            location=Location(module.path),
            message="this IR is not lowered yet: its ESIMD operations are still __esimd_* calls",
            notes=(
                f"lower it with: sycl-post-link -lower-esimd -O2 {source} -o {stem}.table",
                f"then use {stem}_esimd_0.bc",
            ),
        )
        module.warnings.append(warning)
    return module


def _near_file(path: str) -> str:
    folder, name = os.path.split(path)
    try:
        return did_you_mean(name, os.listdir(folder or "."), os.path.join(folder, ""))
    except OSError:
        return ""
