"""Edits of whole functions and modules, on which passes and formats build."""
