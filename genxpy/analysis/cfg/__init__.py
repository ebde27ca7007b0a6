"""Control flow and calls: orders, dominators, cycles, structure and function groups."""
