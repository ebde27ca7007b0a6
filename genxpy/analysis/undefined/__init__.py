"""Which lanes of a value nothing has written, and on which paths."""
