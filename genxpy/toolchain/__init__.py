"""Calls to outside programs: icpx, ocloc, llvm-as and llvm-dis."""
