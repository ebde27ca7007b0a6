"""What this package exports although it changes the IR, and so lives in a later layer."""

from genxpy.transforms.structurizer import structurize

__all__ = ["structurize"]
