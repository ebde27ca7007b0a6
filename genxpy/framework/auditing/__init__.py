"""Audit rules, and how their reports become findings."""
