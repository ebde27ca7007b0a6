"""Makes new instructions and puts them in place."""
