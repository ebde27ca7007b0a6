"""Runs a SYCL program under `exec`, and is the plugin that measures its launches from inside.

The program takes a scale or `tiny`, and prints `kernel SECONDS reference SECONDS`.
"""

import re
import resource
import subprocess
import sys
import time
from typing import NamedTuple

import genxpy


class Meter(genxpy.Sanitizer):
    """It listens to no event, so by itself it turns no check on."""

    name = "meter"
    allocated = 0

    def on_allocate(self, allocation, kind):
        self.allocated += len(allocation.data)

    def on_launch(self):
        self.start = time.monotonic(), time.process_time()

    def on_end(self):
        seconds, cpu = time.monotonic() - self.start[0], time.process_time() - self.start[1]
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss << 10
        print(f"meter {seconds} {cpu} {self.allocated} {peak}", flush=True)


@genxpy.hookimpl
def genxpy_sanitizers():
    return [Meter]


class Measured(NamedTuple):
    kernel: float
    loop: float
    first_launch: float
    """Its seconds, which include compiling the kernel or loading it from the cache."""
    cpu: float
    """Of the last launch."""
    buffers: float
    peak: float
    """The bytes of the device's process, with the buffers that it has touched."""


def measure(program, scale, checked=True):
    options = ["--plugin", __file__, "--sanitize", "all" if checked else "meter"]
    command = [sys.executable, "-m", "genxpy", "exec", *options, program, scale]
    said = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    times = re.search(r"kernel (\S+) reference (\S+)", said).groups()
    launches = re.findall(r"meter (\S+) (\S+) (\d+) (\d+)", said)
    return Measured(*map(float, (*times, launches[0][0], *launches[-1][1:])))
