"""Loading leaves Python's collector as it found it, and dropped modules don't pile up."""

import subprocess
import sys

import pytest

from tests.support.places import ROOT

START = """
import gc, weakref, genxpy
from benchmarks.big_module import big_module
text = big_module(500)
class Cycle:
    def __init__(self):
        self.me = self
"""
PROGRAMS = {
    "dropped modules are freed": """
text += "; padding to make a big file quickly" * 20_000
modules = [weakref.ref(genxpy.parse(text)) for _ in range(60)]
assert sum(module() is not None for module in modules) * len(text) < 10 << 20
""",
    "the program's garbage is not promoted": """
genxpy.parse(text)
gc.collect()
garbage = weakref.ref(Cycle())
genxpy.parse(text)
gc.collect(1)
assert garbage() is None
""",
    "full collections come no later": """
genxpy.parse(text)
gc.collect()
for _ in range(3):
    gc.collect(1)
thresholds = gc.get_threshold()
genxpy.parse(text)
assert gc.get_count()[2] >= 3 and gc.get_threshold() == thresholds and gc.isenabled()
""",
    "a collector that is off stays off": """
gc.disable()
garbage = weakref.ref(Cycle())
genxpy.parse(text)
assert garbage() is not None and not gc.isenabled()
""",
    "frozen objects stay frozen": """
gc.freeze()
genxpy.parse(text)
assert gc.get_freeze_count() > 1000
""",
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_program_that_loads_modules(name):
    subprocess.run([sys.executable, "-c", START + PROGRAMS[name]], cwd=ROOT, check=True)
