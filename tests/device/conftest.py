import fcntl
import os
from pathlib import Path

import pytest

from genxpy.formats.esimd.icpx import build_program
from tests.support.places import tool


@pytest.fixture(scope="session")
def shared_folder(tmp_path_factory):
    """One for all of xdist's workers."""
    own = tmp_path_factory.getbasetemp()
    return own.parent if "PYTEST_XDIST_WORKER" in os.environ else own


@pytest.fixture(scope="session")
def features(shared_folder):
    """features.cpp, built once."""
    tool("icpx")
    with open(shared_folder / "features.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (shared_folder / "features").exists():
            build_program(str(Path(__file__).with_name("features.cpp")), ["-w"], shared_folder)
    return shared_folder / "features"


@pytest.fixture(autouse=True)
def folder(tmp_path, shared_folder, monkeypatch):
    """Each test has its own folder, and its own place for temporary files."""
    tool("cc")
    (tmp_path / "tmp").mkdir()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TMPDIR", str(tmp_path / "tmp"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(shared_folder / "cache"))
