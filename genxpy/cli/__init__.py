"""The `genxpy` command. Each subcommand is a module with `add_arguments` and `main`."""

from genxpy.cli.entry import main

__all__ = ["main"]
