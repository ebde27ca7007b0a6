"""Measures each speed goal beside its peer, in one run: `python -m benchmarks.speed`.

Given folders of .ll files, such as a project's dumps, it measures only how long those take to load.
Otherwise it needs Linux, ocloc, llvm-as-14 and opt-22. A peer comparison is the least CPU time of
several runs, each in a new process, with ours and the peer's taken in turn.
"""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks.big_module import big_module
from tests.support.attention import attention
from tests.support.ocloc import compile_kernel
from tests.support.places import ROOT, SAMPLES, llvm_parse

GENXPY = [sys.executable, "-m", "genxpy"]


class Cost(NamedTuple):
    seconds: float
    kib: float


Measure = Callable[[], Cost]


def job(name: str, files: Sequence[Path]) -> Measure:
    """One of benchmarks/jobs.py, which leaves start-up out."""

    def measure() -> Cost:
        command = [sys.executable, "-m", "benchmarks.jobs", name, *files]
        return Cost(*map(float, subprocess.check_output(command, cwd=ROOT).split()[:2]))

    return measure


def processes(*commands: Sequence[str | Path]) -> Measure:
    """Whole processes, one after another, with their children."""

    def measure() -> Cost:
        seconds = kib = 0.0
        for command in commands:
            child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
            _, status, usage = os.wait4(child.pid, 0)
            child.returncode = os.waitstatus_to_exitcode(status)
            if child.returncode:
                raise subprocess.CalledProcessError(child.returncode, command)
            seconds, kib = seconds + usage.ru_utime + usage.ru_stime, max(kib, usage.ru_maxrss)
        return Cost(seconds, kib)

    return measure


def best(runs: int, *measures: Measure) -> list[Cost]:
    rounds = [[measure() for measure in measures] for _ in range(runs)]
    return [Cost(*map(min, zip(*costs, strict=True))) for costs in zip(*rounds, strict=True)]


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def compare(
    what: str, peer: str, ours: float, theirs: float, goal: float | None, unit: str = "s"
) -> None:
    """A goal below 1 asks for a speed-up."""
    ratio = ours / theirs
    if goal is not None and goal < 1:
        said, wanted = f"{1 / ratio:.1f}x faster", f"{1 / goal:g}x faster"
    else:
        said, wanted = f"{ratio:.2f}x", "none" if goal is None else f"{goal:g}x"
    missed = " (missed)" if goal is not None and ratio > goal else ""
    row(what, peer, f"{ours:.3g} {unit}", f"{theirs:.3g} {unit}", said + missed, wanted)


def write_dumps(folder: Path, kernels: dict[str, Path | str]) -> list[Path]:
    folder.mkdir()
    for name, kernel in kernels.items():
        for stage, text in compile_kernel(kernel, "pvc").dumps.items():
            (folder / f"{name}_{stage}.ll").write_text(text)
    return sorted(folder.iterdir())


def compare_loads(inputs: dict[str, list[Path]], runs: int) -> None:
    for name, files in inputs.items():
        sizes = [path.stat().st_size // 1000 for path in files]
        print(f"{name}: {len(files)} of {min(sizes)} to {max(sizes)} KB, {sum(sizes)} KB in all")
    row("job", "peer", "genxpy", "peer", "ratio", "goal")
    row(*["---"] * 6)
    for name, files in inputs.items():
        ours, peer = best(runs, job("load", files), job("peer_load", files))
        compare(f"load, {name}", "llvmlite", ours.seconds, peer.seconds, 2.5)
        compare("its memory", "llvmlite", ours.kib / 1024, max(peer.kib, 1) / 1024, 2.5, "MiB")


def files_by_stage(folder: Path) -> dict[str, list[Path]]:
    """The .ll files that the peer reads: all of them, and those of each `NAME.STAGE.ll`."""
    groups: dict[str, list[Path]] = {}
    for path in sorted(folder.rglob("*.ll")):
        try:
            llvm_parse(path.read_text())
        except (RuntimeError, UnicodeError):
            print(f"left out, since llvmlite cannot read it: {path}")
            continue
        for name in {folder.name, folder.name + Path(path.stem).suffix}:
            groups.setdefault(name, []).append(path)
    if not groups:
        sys.exit(f"{folder} has no .ll file to measure")
    return dict(sorted(groups.items()))


def against_peers(folder: Path, big: Path, runs: int) -> None:
    patterns = ("kernels/*.ll", "kernels/chains/*.ll", "esimd/*.spv")
    samples = {path.stem: path for pattern in patterns for path in SAMPLES.glob(pattern)}
    small = write_dumps(folder / "small", {**samples})
    large = write_dumps(folder / "large", {f"attention{n}": attention(n) for n in (2, 4, 6)})
    inputs = {
        "big module": [big],
        "large dumps": large,
        "small dumps": small,
        "ESIMD files": sorted(SAMPLES.glob("esimd/*.ll")),
    }
    compare_loads(inputs, runs)
    for name, goal in (("big module", 1 / 8), ("large dumps", 1 / 5), ("small dumps", 1 / 5)):
        ours, peer = best(runs, job("decode", inputs[name]), job("peer_decode", inputs[name]))
        compare(f"load and decode, {name}", "llvmlite", ours.seconds, peer.seconds, goal)

    opt = ["opt-22", "-mtriple=spir64"]
    for name in ("large dumps", "small dumps"):
        dumps, out = inputs[name], folder / "out"
        ours, peer = best(
            runs,
            processes(
                [
                    *GENXPY,
                    "run-pass",
                    dumps[0].parent,
                    "-p",
                    "region-stats",
                    "--no-verify",
                    "--out-dir",
                    out,
                ]
            ),
            processes(*[[*opt, "-S", path, "-o", folder / "out.ll"] for path in dumps]),
        )
        what = f"load, decode and print, {name}"
        compare(what, "`opt-22 -S` on each", ours.seconds, peer.seconds, 1)

    lowered = folder / "lowered.ll"
    processes([*GENXPY, "run-pass", big, "-p", "lower-regions", "-o", lowered])()
    combine = [*opt, "-passes=instcombine<no-verify-fixpoint>,dce", "-disable-output", lowered]
    (peer,) = best(1, processes(combine))
    pipeline, audit, load = best(
        runs, *(job(name, [big]) for name in ("pipeline", "audit", "load"))
    )
    compare(
        "default pipeline, big module", "`opt-22` instcombine", pipeline.seconds, peer.seconds, None
    )
    compare("default pipeline, big module", "our load", pipeline.seconds, load.seconds, 10)
    compare("audit with all rules, big module", "our load", audit.seconds, load.seconds, 5)
    ten, one = best(runs, job("walk_ten", [big]), job("walk_one", [big]))
    compare("a walk with ten rules", "with one", ten.seconds, one.seconds, 3)
    ours, peer = best(
        3 * runs,
        processes([*GENXPY, "run-pass", SAMPLES / "kernels/prefix_sum.ll"]),
        processes([sys.executable, "-c", "import llvmlite.binding"]),
    )
    compare("`run-pass` on a small file", "importing llvmlite", ours.seconds, peer.seconds, 3.5)


def commands(path: Path) -> dict[str, list[str | Path]]:
    import numpy

    data, spirv, after = (path.with_suffix(suffix) for suffix in (".npy", ".spv", ".after"))
    numpy.save(data, numpy.ones(1 << 20, numpy.float32))
    return {
        "run-pass": ["run-pass", path, "-o", after],
        "check": ["check", path, after],
        "audit": ["audit", path],
        "run": ["run", path, data, "500"],
        "show --html": ["show", path, "--html", path.with_suffix(".html")],
        "run-pass -o out.spv": ["run-pass", path, "-p", "none", "-o", spirv],
        "run-pass in.spv": ["run-pass", spirv, "-p", "none"],
    }


def growth(small: Path, big: Path) -> None:
    row("command", "10,000 instructions", "100,000", "time", "memory", "goal")
    row(*["---"] * 6)
    for (name, first), second in zip(commands(small).items(), commands(big).values(), strict=True):
        a, b = (processes([*GENXPY, *command])() for command in (first, second))
        ratios = (b.seconds / a.seconds, b.kib / a.kib)
        sizes = (f"{cost.seconds:.1f} s, {cost.kib / 1024:.0f} MiB" for cost in (a, b))
        row(f"`{name}`", *sizes, *(f"{r:.1f}x" + " (missed)" * (r > 12) for r in ratios), "12x")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path, metavar="FOLDER")
    parser.add_argument("--runs", type=int, default=7)
    parser.add_argument("--only", choices=["peers", "growth"])
    args = parser.parse_args()
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
    if args.folders:
        for folder in args.folders:
            compare_loads(files_by_stage(folder.resolve()), args.runs)
        return
    with TemporaryDirectory() as name:
        small, big = Path(name) / "small.ll", Path(name) / "big.ll"
        small.write_text(big_module(10_000))
        big.write_text(big_module(100_000))
        if args.only != "growth":
            against_peers(Path(name), big, args.runs)
            print()
        if args.only != "peers":
            growth(small, big)


if __name__ == "__main__":
    main()
