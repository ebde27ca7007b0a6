"""With GENXPY_NO_SKIPS set, as it is in CI, a test that skips fails, unless for the corpus."""

import os
import signal

import pytest

from tests.support.places import NO_CORPUS


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _without_skip((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _without_skip((yield))


def _lacks_corpus(report):
    """The corpus is Intel's, and no part of a clone."""
    return isinstance(report.longrepr, tuple) and report.longrepr[2].endswith(NO_CORPUS)


def _without_skip(report):
    if report.skipped and os.environ.get("GENXPY_NO_SKIPS") and not _lacks_corpus(report):
        report.outcome, report.longrepr = "failed", f"no skip is allowed: {report.longrepr}"
    return report


def pytest_configure():
    """Tests send these, and a child inherits that a shell's `&` or nohup has them ignored."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGHUP, signal.SIG_DFL)
