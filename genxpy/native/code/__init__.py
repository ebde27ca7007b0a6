"""Writes routines for the host's CPU in Python, and loads them. It knows nothing of kernels."""
