"""Finds, loads and registers plugins."""
