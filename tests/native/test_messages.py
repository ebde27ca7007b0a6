"""The interpreter's tests of messages, which NumPy judges, hold for the native engine too."""

from functools import partial

import pytest

import genxpy
from tests.interpreter.test_messages import *  # noqa: F403
from tests.interpreter.test_raw_sends import *  # noqa: F403


@pytest.fixture(autouse=True)
def natively(monkeypatch):
    monkeypatch.setattr(genxpy, "execute", partial(genxpy.execute, engine="native"))
