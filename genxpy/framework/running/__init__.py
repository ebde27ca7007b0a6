"""Runs passes and rules over a module, under its plugins."""
