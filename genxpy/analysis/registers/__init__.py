"""How much of the register file a function needs."""
