"""What holds instructions: blocks, functions, globals and modules."""
