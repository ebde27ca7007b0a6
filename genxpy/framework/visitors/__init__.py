"""The hierarchical visitor, and its dispatch."""
