"""The public home of the equivalence check. Its code is in `genxpy.checker`."""
