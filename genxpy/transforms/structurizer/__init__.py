"""Gives a function structured control flow, by the plans of `analysis.cfg.structure`."""

from genxpy.transforms.structurizer.rewire import structurize

__all__ = ["structurize"]
