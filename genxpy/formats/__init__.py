"""The file formats that hold a module."""
