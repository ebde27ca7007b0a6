"""Prints IR: what is unchanged as it was read, and the rest as LLVM would spell it."""
