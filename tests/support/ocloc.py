"""Compiles a kernel with Intel's `ocloc`, and reads its cost and its dumps."""

import os
import re
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

from tests.support.places import tool

STAGES = ("after_spirv_reader", "after_ir_adaptors", "optimized", "final")


class Compiled(NamedTuple):
    ok: bool
    """Whether a kernel came out: ocloc also exits with 0 when it found none."""
    instructions: int
    """Summed over the kernels, as `spill` is."""
    spill: int
    """Bytes."""
    dumps: dict[str, str]
    """The IR at each of the `STAGES` that it reached."""
    assembly: str
    log: str


def compile_kernel(source, device="dg2-g10", *, options="", timeout=300):
    """`source` is .ll text that LLVM 14 reads, SPIR-V as bytes, or the Path of a .ll or .spv."""
    if isinstance(source, Path):
        source = source.read_bytes() if source.suffix == ".spv" else source.read_text("utf-8")
    with tempfile.TemporaryDirectory(prefix="genxpy-ocloc-") as name:
        folder = Path(name)

        def call(*command):
            dump = {"IGC_ShaderDumpEnable": "1", "IGC_DumpToCustomDir": str(folder / "dump")}
            return subprocess.run(
                command,
                cwd=folder,
                env=os.environ | dump,
                capture_output=True,
                text=True,
                errors="replace",
                timeout=timeout,
            )

        if isinstance(source, bytes):
            (folder / "k.spv").write_bytes(source)
            given = ("k.spv", "-spirv_input")
        else:
            (folder / "k.ll").write_text(source, "utf-8")
            assembled = call(tool("llvm-as-14"), "k.ll", "-o", "k.bc")
            if assembled.returncode:
                return Compiled(False, 0, 0, {}, "", assembled.stderr)
            given = ("k.bc", "-llvm_input")
        options = f"-vc-codegen {options}".strip()
        done = call(
            tool("ocloc"), "compile", "-file", *given, "-options", options, "-device", device
        )
        assembly = "".join(p.read_text("latin-1") for p in sorted(folder.glob("dump/*.asm")))
        dumps = {
            stage: path.read_text("utf-8", "replace")
            for stage in STAGES
            for path in sorted(folder.glob(f"dump/*_{stage}.ll"))[:1]
        }
    return Compiled(
        done.returncode == 0 and bool(assembly),
        sum(map(int, re.findall(r"^//\.instCount (\d+)", assembly, re.M))),
        sum(map(int, re.findall(r"^//\.spill size (\d+)", assembly, re.M))),
        dumps,
        assembly,
        done.stdout + done.stderr,
    )
