"""ESIMD C++, through Intel's front end."""
