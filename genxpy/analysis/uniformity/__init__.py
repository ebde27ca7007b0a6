"""Uniformity: which values are the same in every thread of a work-group, and why others are not."""

from genxpy.analysis.uniformity.calls import uniformity
from genxpy.analysis.uniformity.result import Reason, Uniformity

__all__ = ["Reason", "Uniformity", "uniformity"]
