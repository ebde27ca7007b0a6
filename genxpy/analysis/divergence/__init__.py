"""Uniformity: which values are the same in every thread of a work-group, and why others are not."""

from genxpy.analysis.divergence.calls import uniformity
from genxpy.analysis.divergence.result import Reason, Uniformity

__all__ = ["Reason", "Uniformity", "uniformity"]
