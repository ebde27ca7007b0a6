"""Where the lanes of a vector come from, and which of them are live."""
