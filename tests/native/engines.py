"""Runs one launch in both engines, and compares all that it leaves."""

import numpy as np

import genxpy


def outcome(module, name, arguments, **launch):
    """The result or the fault, and each buffer's bytes. Any NaN in a result equals any other."""
    arguments = [x.copy() if isinstance(x, np.ndarray) else x for x in arguments]
    try:
        result = repr(genxpy.execute(module, name, *arguments, **launch))
    except genxpy.interpreter.ExecutionError as error:
        return error.rule, error.op, error.lane, error.group, error.thread
    return result, [x.tobytes() for x in arguments if isinstance(x, np.ndarray)]


def agree(module, name, *arguments, unchecked=True, **launch):
    """With the checks on, and also without them, where groups run on all cores."""
    wanted = outcome(module, name, arguments, **launch)
    assert outcome(module, name, arguments, engine="native", **launch) == wanted
    if unchecked:
        assert (
            outcome(module, name, arguments, engine="native", sanitize="none", **launch) == wanted
        )
    return wanted
