"""Builds kernels with Intel's offline compiler, and reads their cost from its dumps."""

from __future__ import annotations

import re
import shutil
import signal
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from genxpy.diagnostics import GenxpyError, did_you_mean
from genxpy.toolchain.process import Finished, run

CRASHED = "ocloc crashed"
NO_KERNEL = "ocloc reported success, but found no kernel to build"
_UNKNOWN_DEVICE = 223
_CAUSES = {9: "it cannot read the SPIR-V", 245: "the build failed", 134: "it aborted"}
_NOISE = ("Compilation from IR", "Build succeeded", "Command was:", "Build failed with error")
_ADDRESSED = re.compile(r'faddr\s+"?([^"\s]+)')
# What its encoder and its disassembler say of an instruction that has no encoding.
_INVALID = re.compile(
    r"^(INVALID opcode|ERROR: PC\[|<<error formatting instruction)|failed to re-decode",
    re.MULTILINE,
)
_DEFINED = re.compile(r'^\.global_function "([^"]+)"', re.MULTILINE)


class Cost(NamedTuple):
    instructions: int
    spill_bytes: int
    registers: int
    """How many the code names."""
    register_file: int
    """How many a thread has."""


class Build(NamedTuple):
    kernels: dict[str, Cost]
    binary: bytes
    dumps: dict[str, bytes]
    log: tuple[str, ...]
    failure: str | None
    """Why there is no usable binary, also where ocloc claims success."""
    outside: tuple[str, ...] = ()
    """The symbols whose address it takes, and that are no functions of its own."""
    is_rejected: bool = False
    """Whether ocloc itself ended with a failure."""


def find_ocloc() -> str:
    if path := shutil.which("ocloc"):
        return path
    raise GenxpyError(
        "ocloc, Intel's offline compiler, is not on the PATH",
        notes=[
            "Debian 12: apt install intel-opencl-icd libigc-tools",
            "Ubuntu, with Intel's packages: apt install intel-ocloc",
            "it needs no GPU",
        ],
    )


def build(data: bytes, suffix: str, device: str, options: str, seconds: float) -> Build:
    """Compile bitcode (`.bc`) or SPIR-V (`.spv`). ocloc litters its folder, so it gets its own."""
    kind = "-spirv_input" if suffix == ".spv" else "-llvm_input"
    command = [find_ocloc(), "compile", "-file", f"in{suffix}", kind, "-device", device]
    command += ["-options", f"-vc-codegen {options}".strip()]
    with TemporaryDirectory(prefix="genxpy-") as name:
        folder = Path(name)
        (folder / f"in{suffix}").write_bytes(data)
        dump = {"IGC_ShaderDumpEnable": "1", "IGC_DumpToCustomDir": str(folder / "dump")}
        try:
            finished = run(
                command, folder=name, environment=dump | {"TMPDIR": name}, seconds=seconds
            )
        except TimeoutError as error:
            return Build({}, b"", _dumps(folder), (), f"{error}; --timeout allows more")
        dumps = _dumps(folder)
        several = any(folder.glob("*.ar"))
        binary = b"".join(path.read_bytes() for path in sorted(folder.glob("*.bin"))[:1])
    if finished.status == _UNKNOWN_DEVICE or not device.strip():
        raise _unknown_device(device)
    if several:
        raise GenxpyError(f"'{device}' stands for several devices, whose costs differ; name one")
    texts = {name: content.decode("latin-1") for name, content in dumps.items()}
    listings = assemblies(dumps)
    kernels = {name: _cost(text) for name, text in listings.items()}
    said = finished.output.decode("utf-8", "replace") + finished.errors
    log = tuple(row for row in said.splitlines() if row.strip() and not row.startswith(_NOISE))
    visa = "".join(text for name, text in texts.items() if name.endswith(".visaasm"))
    outside = tuple(sorted(set(_ADDRESSED.findall(visa)) - set(_DEFINED.findall(visa))))
    failure = _failure(finished, kernels, outside, said + "".join(listings.values()))
    return Build(kernels, binary, dumps, log, failure, outside, bool(finished.status))


def _dumps(folder: Path) -> dict[str, bytes]:
    return {
        path.name: path.read_bytes() for path in sorted(folder.glob("dump/*")) if path.is_file()
    }


def _failure(
    finished: Finished, kernels: dict[str, Cost], outside: tuple[str, ...], printed: str
) -> str | None:
    status = finished.status
    if status < 0:
        return f"{CRASHED} ({signal.Signals(-status).name})"
    if status:
        return f"ocloc ended with status {status}: {_CAUSES.get(status, 'it failed')}"
    if not kernels:
        return NO_KERNEL
    if _INVALID.search(printed):
        return "ocloc reported success, but the binary has an instruction that the device lacks"
    if unknown := [name for name in outside if name.startswith("llvm.")]:
        return (
            f"ocloc reported success, but it doesn't know {', '.join(unknown)}, "
            "and built a call to an outside function that nothing defines"
        )
    return None


def assemblies(dumps: dict[str, bytes]) -> dict[str, str]:
    """Each kernel's assembly, by its name."""
    texts = [data.decode("latin-1") for name, data in dumps.items() if name.endswith(".asm")]
    names = [re.search(r"^//\.kernel (.*)", text, re.MULTILINE) for text in texts]
    return {name[1].strip() if name else "?": t for name, t in zip(names, texts, strict=True)}


def _cost(assembly: str) -> Cost:
    def figure(pattern: str) -> int:
        return sum(map(int, re.findall(pattern, assembly, re.MULTILINE)))

    file = re.search(r"numGRF=(\d+)", assembly)
    return Cost(
        figure(r"^//\.instCount (\d+)"),
        figure(r"^//\.spill size (\d+)"),
        _registers_used(assembly),
        int(file[1]) if file else 128,
    )


def _registers_used(assembly: str) -> int:
    """The registers that the variables were given, by the `.declare` lines."""
    platform = re.search(r"^//\.platform (\w+)", assembly, re.MULTILINE)
    narrow = platform is None or re.match(
        r"(?i)gen|bdw|skl|icl|tgl|dg|xe_?hp(?!c)|mtl|arl", platform[1]
    )
    width, used = 32 if narrow else 64, set[int]()
    declared = (
        r"^//\.declare (?!%|implBuf|localIdBuf).*rf=r size=(\d+) (?!.*alias=).*\(r(\d+)\.\d+\)"
    )
    for size, first in re.findall(declared, assembly, re.MULTILINE):
        used.update(range(int(first), int(first) + -(-int(size) // width)))
    return len(used)


def _unknown_device(device: str) -> GenxpyError:
    usage = run([find_ocloc(), "compile", "--help"]).output.decode("utf-8", "replace")
    listed = re.search(
        r"<device_type> can be: (.*?)(?:, version| or hexadecimal|$)", usage, re.MULTILINE
    )
    known = listed[1].split(", ") if listed else []
    return GenxpyError(
        f"this ocloc doesn't know the device '{device}'{did_you_mean(device, known)}",
        notes=[f"devices: {', '.join(known)}"] if known else [],
    )
