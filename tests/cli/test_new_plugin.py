import os
import subprocess
import sys
import zipfile

import pytest

from tests.support.cli import genxpy, genxpy_process
from tests.support.snippets import write


def test_the_package_builds_registers_its_pass_and_passes_its_tests(tmp_path):
    pytest.importorskip("hatchling")
    project, site = tmp_path / "my-pass", tmp_path / "site"
    assert genxpy("new-plugin", project).status == 0
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel"], cwd=project, check=True
    )
    zipfile.ZipFile(next((project / "dist").glob("*.whl"))).extractall(site)
    sample = project / "tests" / "my_pass.ll"
    status, out, _ = genxpy_process("run-pass", sample, "-p", "my-pass", PYTHONPATH=str(site))
    assert status == 0 and "%whole =" not in out
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", project],
        env={**os.environ, "PYTHONPATH": str(site)},
        capture_output=True,
        text=True,
    )
    assert "3 passed" in done.stdout, done.stdout


@pytest.mark.parametrize("name", ["9lives", "a b", "none", "dce", "taken"])
def test_a_name_that_cannot_work_writes_nothing(tmp_path, name):
    kept = write(tmp_path / "taken" / "file", "mine")
    assert genxpy("new-plugin", tmp_path / name).status == 2
    assert sorted(tmp_path.rglob("*")) == [kept.parent, kept]


def test_the_current_folder_gives_its_name(tmp_path, monkeypatch):
    (tmp_path / "my-pass").mkdir()
    monkeypatch.chdir(tmp_path / "my-pass")
    assert "-p my-pass" in genxpy("new-plugin", ".").out
