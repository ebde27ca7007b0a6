"""Runs a whole launch, and stops at whatever a GPU leaves undefined."""
