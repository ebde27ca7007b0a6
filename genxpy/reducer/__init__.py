"""Shrinks a module while it still shows a fault, for `genxpy reduce`."""
