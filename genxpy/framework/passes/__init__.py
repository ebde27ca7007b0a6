"""What a pass is, the syntax of a pipeline, and what a run of one remembers."""
