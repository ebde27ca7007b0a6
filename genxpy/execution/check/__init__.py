"""Decides whether one module refines another: proved, tested, differs or undecided."""

from genxpy.execution.check.decide import check
from genxpy.execution.check.verdicts import Verdict

__all__ = ["Verdict", "check"]
