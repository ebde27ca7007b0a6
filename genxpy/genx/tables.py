"""Reads the fact tables that ship beside this file.

Their source is Intel's IGC (commit 98fff71643f1) and vc-intrinsics (commit c9c1011e61c5), both MIT.
One row differs: Intel's definition of `add3c` has four operands, but its description, its test and
its code generator have three, as here.
"""

import os


def read_data(name: str) -> str:
    with open(os.path.join(os.path.dirname(__file__), name), encoding="utf-8") as file:
        return file.read()


def read_table(name: str) -> list[list[str]]:
    """The rows of a tab-separated table, without its heading."""
    return [row.split("\t") for row in read_data(name).splitlines()[1:]]
