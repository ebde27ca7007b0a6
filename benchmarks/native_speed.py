"""The native engine against each program's own plain C++ loop, and the time that it takes to start.

    python benchmarks/native_speed.py [FOLDER]

FOLDER holds SYCL programs, built or as sources; by default, benchmarks/programs. The checks are
off, but for the columns that say so. Both times are the least of three runs.
"""

import os
import sys
from pathlib import Path
from statistics import geometric_mean
from tempfile import TemporaryDirectory

from launch_meter import measure

MB = 1 << 20
PROGRAMS = Path(__file__).with_name("programs")


def starts(program, checked):
    """With an empty cache, and again."""
    with TemporaryDirectory() as cache:
        os.environ["XDG_CACHE_HOME"] = cache
        return [measure(program, "tiny", checked).first_launch for _ in range(2)]


def main(folder=PROGRAMS):
    print("program      kernel s  CPU s  loop s  ratio  extra MB  cold s  cached s  with checks")
    ratios = []
    for program in sorted(Path(folder).resolve().iterdir()):
        (cold, cached), checked = starts(program, False), starts(program, True)
        with TemporaryDirectory() as cache:
            os.environ["XDG_CACHE_HOME"] = cache
            runs = [measure(program, "1", checked=False) for _ in range(3)]
        best = min(runs, key=lambda run: run.kernel)
        loop = min(run.loop for run in runs)
        ratios.append(best.kernel / loop)
        print(
            f"{program.stem:12}{best.kernel:9.2f}{best.cpu:7.2f}{loop:8.2f}{ratios[-1]:7.2f}"
            f"{(best.peak - best.buffers) / MB:10.0f}{cold:8.2f}{cached:10.2f}"
            f"{checked[0]:7.2f}{checked[1]:6.2f}"
        )
    print(f"geometric mean: {geometric_mean(ratios):.2f} times the loop; at most {max(ratios):.2f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
