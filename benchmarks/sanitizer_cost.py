"""What all checks together cost, against each program's own plain C++ loop in the same run.

    python benchmarks/sanitizer_cost.py FOLDER [SCALE ...]

FOLDER holds SYCL programs, built or as sources. Each takes a scale, and prints
`kernel SECONDS reference SECONDS`. This file is also the plugin that measures inside the device.
"""

import re
import resource
import subprocess
import sys
import time
from pathlib import Path
from statistics import geometric_mean

import genxpy

MB = 1 << 20


class Meter(genxpy.Sanitizer):
    name = "meter"
    allocated = 0

    def on_allocate(self, allocation, kind):
        self.allocated += len(allocation.data)

    def on_launch(self):
        self.start = time.process_time()

    def on_end(self):
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss << 10
        print(f"meter {time.process_time() - self.start} {self.allocated} {peak}", flush=True)


@genxpy.hookimpl
def genxpy_sanitizers():
    return [Meter]


def measure(program, scale):
    command = [sys.executable, "-m", "genxpy", "exec", "--plugin", __file__, program, scale]
    said = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    kernel, loop = map(float, re.search(r"kernel (\S+) reference (\S+)", said).groups())
    return kernel, loop, *map(float, re.findall(r"meter (\S+) (\d+) (\d+)", said)[-1])


def main(folder, *scales):
    print("program       scale  kernel s  CPU s  loop s  ratio  buffers MB  peak MB  allowed MB")
    for scale in scales or ("1", "4"):
        ratios = []
        for program in sorted(Path(folder).resolve().iterdir()):
            kernel, loop, cpu, buffers, peak = measure(program, scale)
            ratios.append(kernel / loop)
            print(
                f"{program.stem:14}{scale:>5}{kernel:10.2f}{cpu:7.2f}{loop:8.2f}{ratios[-1]:7.1f}"
                f"{buffers / MB:12.0f}{peak / MB:9.0f}{10 * buffers / MB + 500:12.0f}"
            )
        print(f"geometric mean at scale {scale}: {geometric_mean(ratios):.1f} times the loop")


if __name__ == "__main__":
    main(*sys.argv[1:])
