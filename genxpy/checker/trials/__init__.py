"""Runs both sides on generated inputs, and compares what they do."""
