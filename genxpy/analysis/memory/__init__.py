"""How instructions address and touch memory."""
