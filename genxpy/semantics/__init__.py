"""What each operation computes: one table, read by the folder, the interpreter and the prover."""

from genxpy.semantics.folding import fold

__all__ = ["fold"]
