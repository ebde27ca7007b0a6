"""Where the lanes of a vector come from, and which are live or defined."""
