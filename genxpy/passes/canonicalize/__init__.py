"""`canonicalize`: folds constants, applies identities, and simplifies control flow and globals."""

from __future__ import annotations

from genxpy.framework import Pass
from genxpy.ir import Module


class Canonicalize(Pass):
    """Fold constants, apply algebraic identities, and simplify control flow, globals and calls."""

    name = "canonicalize"

    def run(self, module: Module) -> None:
        # Every run loads every pass, and most runs need none of the patterns.
        from genxpy.passes.canonicalize.rounds import canonicalize
        from genxpy.semantics.float_modes import modes_held

        with modes_held(module):
            canonicalize(module, self)
