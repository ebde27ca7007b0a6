"""Machine code on disk: shared by runs at once, and never trusted if it is damaged."""

import os
import subprocess
import sys

from genxpy.runtime.machine_code import prune
from tests.support.places import SAMPLES

RUN = f"""
import sys
from genxpy import libllvm
from genxpy.cli import main
if sys.argv[1:]:
    del libllvm.machine_code
sample = {str(SAMPLES / "kernels/stencil3")!r}
options = ["--launch", sample + ".json", "--engine", "native", "--sanitize", "none"]
sys.exit(main(["run", sample + ".ll", *options]))
"""


def statuses(*runs):
    """With an argument, a run fails if it has to compile."""
    started = [subprocess.Popen([sys.executable, "-c", RUN, *arguments]) for arguments in runs]
    return [process.wait() for process in started]


def test_runs_share_the_cache_and_mend_it(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    assert statuses([], []) == [0, 0]
    files = sorted((tmp_path / "genxpy/native").iterdir())
    assert {len(file.name) for file in files} == {64}
    first, second, third = [file.read_bytes() for file in files[:3]]
    files[0].write_bytes(first[:-9])
    files[1].write_bytes(third)
    assert statuses([]) + statuses(["cached"]) == [0, 0]
    assert [file.read_bytes() for file in files[:2]] == [first, second]
    monkeypatch.setenv("GENXPY_CPU", "generic")
    assert statuses(["cached"]) != [0]


def test_a_cache_that_cannot_be_written_is_done_without(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "file"))
    assert statuses([]) == [0]


def test_the_files_that_were_used_last_are_kept(tmp_path):
    for age, name in enumerate("abc"):
        (tmp_path / name).write_bytes(bytes(10))
        os.utime(tmp_path / name, (100 - age, 100 - age))
    prune(tmp_path, 25)
    assert sorted(os.listdir(tmp_path)) == ["a", "b"]
