"""Gives each instruction a routine, which all that are alike share."""
