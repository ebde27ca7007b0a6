"""Intel's own tests, where the environment variable GENXPY_CORPUS names a folder of them."""

import os

import intel
import pytest

TESTS = list(intel.find(os.environ["GENXPY_CORPUS"])) if "GENXPY_CORPUS" in os.environ else []


@pytest.mark.skipif(not (TESTS and intel.FILECHECK), reason="needs GENXPY_CORPUS and FileCheck")
def test_they_pass_with_their_check_lines_unchanged():
    assert [path.name for name, path, line in TESTS if intel.complaint(name, path, line)] == []
