"""The formats that come with genxpy. All but text are imported on first need."""

from __future__ import annotations

import os

from genxpy.diagnostics import Diagnostic, Location
from genxpy.formats.registry import TEXT, Format, Input
from genxpy.formats.text import parse
from genxpy.formats.text.decoding import decode
from genxpy.ir import Module

LITTLE_ENDIAN_SPIRV = b"\x03\x02\x23\x07"


def _read_text(source: Input) -> Module:
    return warn_if_unlowered(parse(decode(source.data, source.path), source.path, source.plugins))


def _read_bitcode(source: Input) -> Module:
    from genxpy.formats.bitcode.conversion import disassemble
    from genxpy.formats.esimd import icpx

    text, warning = disassemble(source.data, source.path)
    module, warnings = parse(text, source.path, source.plugins), [warning] if warning else []
    if _is_unlowered(module) and icpx.is_installed():
        text, warnings = icpx.lower_esimd(source.data, source.path)
        module = parse(text, source.path, source.plugins)
    module.warnings += warnings
    return warn_if_unlowered(module)


def _write_bitcode(module: Module) -> bytes:
    from genxpy.formats.bitcode.conversion import assemble

    return assemble(module)


def _read_spirv(source: Input) -> Module:
    from genxpy.formats.spirv import read_spirv

    return read_spirv(source.data, source.path, source.plugins)


def _write_spirv(module: Module) -> bytes:
    from genxpy.formats.spirv import write_spirv

    return write_spirv(module)


def _read_esimd(source: Input) -> Module:
    from genxpy.formats.esimd.icpx import compile_esimd

    text, warnings = compile_esimd(source.data, source.path, source.cxxflags)
    module = parse(text, f"{source.path}[IR]", source.plugins)
    module.warnings += warnings
    return module


FORMATS = (
    Format(
        name=TEXT,
        summary="LLVM text; also any file that no other format takes",
        suffixes=(".ll",),
        read=_read_text,
        write=lambda module: str(module).encode("utf-8", "surrogateescape"),
    ),
    Format(
        name="bitcode",
        summary="LLVM bitcode",
        suffixes=(".bc",),
        magic=(b"BC\xc0\xde", b"\xde\xc0\x17\x0b"),
        read=_read_bitcode,
        write=_write_bitcode,
    ),
    Format(
        name="spirv",
        summary="SPIR-V, as Intel's driver takes it",
        suffixes=(".spv",),
        magic=(LITTLE_ENDIAN_SPIRV, LITTLE_ENDIAN_SPIRV[::-1]),
        read=_read_spirv,
        write=_write_spirv,
    ),
    Format(
        name="esimd",
        summary="ESIMD C++, through icpx",
        suffixes=(".cpp", ".cc", ".cxx", ".c++", ".sycl"),
        read=_read_esimd,
        is_source=True,
    ),
)


def _is_unlowered(module: Module) -> bool:
    declared = (function for function in module.functions if function.is_declaration)
    return any("__esimd_" in (function.name or "") and function.use_count for function in declared)


def warn_if_unlowered(module: Module) -> Module:
    if _is_unlowered(module):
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
