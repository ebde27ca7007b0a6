"""Turns ESIMD C++, or bitcode that is not lowered yet, into GenX IR with Intel's front end."""

from __future__ import annotations

import os
import shlex
import shutil
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from genxpy.diagnostics import Diagnostic, GenxpyError, Location
from genxpy.formats.bitcode.conversion import disassemble
from genxpy.toolchain.process import run

# Line tables name the author's lines at a fraction of the size of -g, and the driver ignores
# -gline-tables-only. Without -O2, debug info would stop inlining.
_FLAGS = ("-fsycl", "-O2", "-fno-color-diagnostics")
_LINE_TABLES = ("-Xclang", "-debug-info-kind=line-tables-only", "-Xclang", "-dwarf-version=4")
_LOWERING = ("-lower-esimd-", "-spec-const=", "-device-globals")
_INSTALL = (
    "install oneAPI's DPC++ compiler, for example with",
    "  micromamba create -p dpcpp -c conda-forge dpcpp_impl_linux-64",
    "and put dpcpp/bin on the PATH",
)


class Lowered(NamedTuple):
    text: str
    warnings: list[Diagnostic]


def is_installed() -> bool:
    return _post_link(shutil.which("icpx")) is not None


def compile_esimd(source: bytes, path: str, flags: Sequence[str] = ()) -> Lowered:
    """`source` is compiled at `path` if it is there, so that its includes are found."""
    command = [_icpx(path), "-fsycl-device-only", *_own_flags(flags)]
    with TemporaryDirectory(prefix="genxpy-") as name:
        folder, file = Path(name), Path(path)
        if not (file.is_file() and file.read_bytes() == source):
            flags = (f"-ffile-prefix-map={folder}={file.parent}", *flags)
            (file := folder / file.name).write_bytes(source)
        given = f"./{file}" if str(file).startswith("-") else str(file)
        said = _step(
            [*command, *flags, "-x", "c++", given, "-o", str(folder / "k.bc")], folder, path
        )
        lowered = _lower(folder, path, flags)
    if said:
        warning = Diagnostic(
            severity="warning", location=Location(path), message="icpx warns:", notes=said
        )
        lowered.warnings.insert(0, warning)
    return lowered


def build_program(path: str, flags: Sequence[str], folder: Path) -> tuple[Path, tuple[str, ...]]:
    """An executable in `folder`, with line info, and the compiler's warnings."""
    icpx, program = _icpx(path), folder / Path(path).stem
    runtime = f"-Wl,-rpath,{Path(icpx).resolve().parent.parent / 'lib'}"
    given = f"./{path}" if path.startswith("-") else path
    # Libraries in the flags have to follow the source.
    source = ["-x", "c++", given, "-x", "none", "-Wno-unused-command-line-argument"]
    command = [icpx, *_own_flags(flags), runtime, *source, *flags]
    return program, _step([*command, "-o", str(program)], folder, path)


def _own_flags(given: Sequence[str]) -> tuple[str, ...]:
    """With `-g`, reports also have the names of variables."""
    return _FLAGS if "-g" in given else (*_FLAGS, *_LINE_TABLES)


def _icpx(path: str) -> str:
    if icpx := shutil.which("icpx"):
        return icpx
    message = "C++ input needs icpx, which is not on the PATH"
    raise GenxpyError(message, Location(path), None, _INSTALL)


def lower_esimd(bitcode: bytes, path: str) -> Lowered:
    with TemporaryDirectory(prefix="genxpy-") as name:
        (Path(name) / "k.bc").write_bytes(bitcode)
        lowered = _lower(Path(name), path)
    message = (
        "this bitcode was not lowered yet, so it went through `sycl-post-link -lower-esimd -O2`"
    )
    lowered.warnings.insert(
        0, Diagnostic(severity="warning", location=Location(path), message=message)
    )
    return lowered


def _lower(folder: Path, path: str, flags: Sequence[str] = ()) -> Lowered:
    post_link = _post_link(shutil.which("icpx"))
    if post_link is None:
        raise GenxpyError(
            "icpx is here, but its sycl-post-link is not", Location(path), None, _INSTALL
        )
    files = [str(folder / "k.bc"), "-o", str(folder / "k.table")]
    _step(
        [post_link, "-lower-esimd", "-O2", *_lowering_flags(folder, path, flags), *files],
        folder,
        path,
    )
    modules = sorted(folder.glob("k_esimd_*.bc"))
    if not modules:
        hint = "an ESIMD kernel is marked SYCL_ESIMD_KERNEL or [[intel::sycl_explicit_simd]]"
        raise GenxpyError("there is no ESIMD kernel in this file", Location(path), None, [hint])
    if len(modules) > 1:
        modules = [_linked(modules, post_link, folder, path)]
    text, warning = disassemble(modules[0].read_bytes(), path)
    return Lowered(text, [warning] if warning else [])


def _lowering_flags(folder: Path, path: str, flags: Sequence[str]) -> list[str]:
    """Those that a real build would give sycl-post-link, and that change the code."""
    plan = _step([_icpx(path), "-###", "-fsycl", *flags, "-x", "c++", os.devnull], folder, path)
    words = [word for line in plan if "sycl-post-link" in line for word in shlex.split(line)]
    return list(dict.fromkeys([word for word in words if word.startswith(_LOWERING)]))


def _linked(modules: list[Path], post_link: str, folder: Path, path: str) -> Path:
    """Kernels that need different device features come out in separate modules."""
    link = str(Path(post_link).with_name("llvm-link"))
    _step([link, *map(str, modules), "-o", str(folder / "all.bc")], folder, path)
    return folder / "all.bc"


def _step(command: list[str], folder: Path, path: str) -> tuple[str, ...]:
    """Run one tool, and give the lines that it printed."""
    try:
        finished = run(command, environment={"TMPDIR": str(folder)})
    except TimeoutError as error:
        raise GenxpyError(str(error), Location(path)) from None
    said = tuple(finished.errors.rstrip().splitlines())
    if finished.status:
        raise GenxpyError(f"{Path(command[0]).name} failed:", Location(path), None, said)
    return said


@cache
def _post_link(icpx: str | None) -> str | None:
    """It lies in the compiler's private folder, which need not be on the PATH."""
    if icpx is None:
        return None
    named = run([icpx, "-print-prog-name=sycl-post-link"]).output.decode(errors="replace").strip()
    return shutil.which(named) or shutil.which("sycl-post-link")
