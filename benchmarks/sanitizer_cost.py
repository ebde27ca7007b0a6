"""What all checks together cost, against each program's own plain C++ loop in the same run.

    python benchmarks/sanitizer_cost.py FOLDER [SCALE ...]

FOLDER holds SYCL programs, built or as sources. Each takes a scale, and prints
`kernel SECONDS reference SECONDS`.
"""

import sys
from pathlib import Path
from statistics import geometric_mean

from launch_meter import measure

MB = 1 << 20


def main(folder, *scales):
    print("program       scale  kernel s  CPU s  loop s  ratio  buffers MB  peak MB  allowed MB")
    for scale in scales or ("1", "4"):
        ratios = []
        for program in sorted(Path(folder).resolve().iterdir()):
            kernel, loop, _, cpu, buffers, peak = measure(program, scale)
            ratios.append(kernel / loop)
            print(
                f"{program.stem:14}{scale:>5}{kernel:10.2f}{cpu:7.2f}{loop:8.2f}{ratios[-1]:7.1f}"
                f"{buffers / MB:12.0f}{peak / MB:9.0f}{10 * buffers / MB + 500:12.0f}"
            )
        print(f"geometric mean at scale {scale}: {geometric_mean(ratios):.1f} times the loop")


if __name__ == "__main__":
    main(*sys.argv[1:])
