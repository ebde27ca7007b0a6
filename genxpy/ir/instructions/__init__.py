"""The classes of instruction, and what each does besides giving its result."""
