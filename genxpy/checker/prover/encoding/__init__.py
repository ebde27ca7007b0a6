"""Turns a function into terms."""
