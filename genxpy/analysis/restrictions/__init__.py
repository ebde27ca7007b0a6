"""Holds operations and kernels against the restrictions in their records."""
