"""The memory model: which accesses of a launch are ordered, and which conflict."""
