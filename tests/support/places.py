"""Where the tests find their data and the outside programs."""

import os
import shutil
from functools import cache
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
SAMPLES = ROOT / "samples"
TARGETS = ROOT / "tests" / "rules" / "targets"
"""Kernels that some target cannot run."""
CORPUS = Path(os.environ.get("GENXPY_CORPUS", ROOT.parent / "shared" / "corpus"))
NO_CORPUS = f"Intel's test files are not at {CORPUS}; set GENXPY_CORPUS"


def tool(name):
    """The path of an outside program. Without it, the test is skipped."""
    return shutil.which(name) or pytest.skip(f"{name} is not on the PATH")


def corpus_files():
    """Intel's test files. Without them, the test is skipped."""
    if not CORPUS.is_dir():
        pytest.skip(NO_CORPUS)
    return sorted(CORPUS.rglob("*.ll"))


def sample_files():
    return sorted(SAMPLES.rglob("*.ll"))


def accepted(paths):
    """Those of `paths` that llvmlite parses and verifies."""
    return [path for path in paths if _is_accepted(path)]


@cache
def _is_accepted(path):
    try:
        llvm_parse(path.read_text(encoding="utf-8")).verify()
    except RuntimeError:
        return False
    return True


def llvm_parse(text):
    """llvmlite's module, in a context of its own."""
    import llvmlite.binding as llvm

    _keep_invalid_debug_info()
    return llvm.parse_assembly(text, llvm.create_context())


@cache
def _keep_invalid_debug_info():
    import llvmlite.binding as llvm

    llvm.set_option("", "-disable-auto-upgrade-debug-info")
