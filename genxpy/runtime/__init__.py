"""What every engine shares: a launch's grid, arguments, memory, values and errors."""
