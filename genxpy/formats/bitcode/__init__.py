"""LLVM bitcode."""
