"""Bitcode to text and back, by an LLVM that keeps the module's dialect."""

from __future__ import annotations

import re
import shutil
from functools import cache

from genxpy import libllvm as native
from genxpy.diagnostics import Diagnostic, GenxpyError, Location
from genxpy.formats.bitcode.bitstream import origin
from genxpy.ir import Module
from genxpy.toolchain.process import run

# The versions that have typed pointers. Intel's compiler is on 14, so that one is tried first.
_TYPED_VERSIONS = (14, 15, 16, 13, 12, 11, 10, 9)


def typed_tool(name: str, at_least: int = 9) -> list[str] | None:
    """The command for an `llvm-as` or `llvm-dis` that keeps typed pointers, if one is installed."""
    for version in (at_least, *_TYPED_VERSIONS)[at_least == 9 :]:
        if at_least <= version <= 16:
            path = shutil.which(f"{name}-{version}")
            if path is None and (plain := shutil.which(name)) and _version(plain) == version:
                path = plain
            if path:
                return [path, *["-opaque-pointers=0"] * (version > 14)]
    return None


@cache
def _version(path: str) -> int | None:
    found = re.search(rb"LLVM version (\d+)", run([path, "--version"]).output)
    return int(found[1]) if found else None


def disassemble(data: bytes, path: str) -> tuple[str, Diagnostic | None]:
    """The text, and a warning if it is not in the dialect that the bitcode was written in."""
    version, typed = origin(data)
    if typed and (command := typed_tool("llvm-dis", version or 9)):
        finished = run([*command, "-o", "-"], stdin=data)
        if finished.status == 0:
            text = finished.output.decode("utf-8", "surrogateescape")
            return re.sub(r"\A; ModuleID = .*\n", "", text), None
    try:
        text = native.bitcode_to_text(data)
    except native.Refusal as refusal:
        message = f"this bitcode is corrupt, cut short or too new: {refusal.message}"
        raise GenxpyError(message, Location(path)) from None
    if not typed:
        return text, None
    number = version or 14
    return text, Diagnostic(
        severity="warning",
        location=Location(path),
        message="this bitcode has typed pointers, but it was read with opaque ones, "
        f"so LLVM {number} cannot read the output",
        notes=(f"install llvm-dis-{number} (Debian's llvm-{number}) to keep its dialect",),
    )


def assemble(module: Module) -> bytes:
    """Bitcode in the module's own dialect."""
    # LLVM 14 needs the declarations that an untouched module may have left out.
    text = module.to_text(reformat=bool(module._added) and not module.version)
    if not module.dialect.typed_pointers:
        return native.text_to_bitcode(text)
    command = typed_tool("llvm-as")
    if command is None:
        raise GenxpyError(
            "bitcode with typed pointers needs llvm-as-14, which is not on the PATH",
            Location(module.path),
            notes=["install Debian's llvm-14, or write a .ll or a .spv file"],
        )
    finished = run([*command, "-o", "-"], stdin=text.encode("utf-8", "surrogateescape"))
    if finished.status:
        notes = finished.errors.strip().split("\n")[:4]
        raise GenxpyError("llvm-as cannot assemble this module", Location(module.path), None, notes)
    return finished.output


def typed_assembler_accepts(text: str) -> bool:
    """Whether an installed LLVM that has typed pointers verifies the text without a word."""
    command = typed_tool("llvm-as")
    if command is None:
        return False
    finished = run([*command, "-disable-output"], stdin=text.encode("utf-8", "surrogateescape"))
    return finished.status == 0 and not finished.errors
