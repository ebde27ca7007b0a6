"""Rewrite patterns, and the driver that applies them."""
