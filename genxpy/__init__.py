"""genxpy."""
