"""Measures `genxpy audit` on a folder: a second process's gain, and memory against file count.

Run it on an idle machine with two cores or more: python benchmarks/many_files.py
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from itertools import cycle
from pathlib import Path

SAMPLES = Path(__file__).resolve().parents[1] / "samples"
FEW, MANY = 100, 1000


def fill(folder: Path, count: int) -> Path:
    folder.mkdir()
    originals = sorted([*SAMPLES.glob("esimd/*.ll"), *SAMPLES.glob("kernels/*.ll")])
    for number, original in zip(range(count), cycle(originals)):
        shutil.copy(original, folder / f"{number}.ll")
    return folder


def audit(folder: Path, jobs: int) -> tuple[float, float, float]:
    """Seconds by the clock, seconds of CPU, and the peak megabytes of the largest process."""
    command = [sys.executable, "-m", "genxpy", "audit", str(folder), "-j", str(jobs)]
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in (0, 1):
        sys.exit(f"{' '.join(command)} failed")
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folders = {count: fill(Path(scratch, str(count)), count) for count in (FEW, MANY)}
        runs = {key: audit(folders[key[0]], key[1]) for key in ((FEW, 1), (MANY, 1), (MANY, 2))}
    print("| files | -j | seconds | CPU seconds | peak MB |\n|---|---|---|---|---|")
    for (count, jobs), (seconds, cpu, peak) in runs.items():
        print(f"| {count:,} | {jobs} | {seconds:.1f} | {cpu:.1f} | {peak:.0f} |")
    print(f"\ntwo processes: {runs[MANY, 1][0] / runs[MANY, 2][0]:.2f} times the speed of one")
    print(f"load average: {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    main()
