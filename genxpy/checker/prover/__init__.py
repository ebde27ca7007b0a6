"""Proves that one function refines another, by giving each lane a symbolic number."""
