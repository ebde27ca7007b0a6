"""Types, values, constants, attributes and metadata: what instructions are made of."""
