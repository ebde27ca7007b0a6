"""`check` and its verdicts."""

from genxpy.checker import Verdict, check

__all__ = ["Verdict", "check"]
