"""The state of a run, which is all that a model sees: a machine, its groups and their threads."""
