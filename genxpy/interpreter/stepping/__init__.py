"""Steps a thread through its functions, and hands each operation to its meaning or its model."""
