"""Decides whether one module refines another: proved, tested, differs or undecided."""

from genxpy.checker.decide import check
from genxpy.checker.verdicts import Verdict

__all__ = ["Verdict", "check"]
