"""The cheapest moves that put bytes where a whole chain of moves, shifts and masks puts them."""

from __future__ import annotations

from functools import partial

from genxpy.passes import gen_code


class UnrollMoves(gen_code.GenPass):
    """Unroll the loops that only move a few lanes at a time, and that IGC would unroll."""

    name = "unroll-moves"

    def steps(self) -> list[gen_code.Step]:
        from genxpy.passes.regroup_moves.loops import unroll_moves

        return [partial(unroll_moves, any_loop=False)]


class UnrollLoops(gen_code.GenPass):
    """Unroll the loops that IGC would unroll, so that other passes see their constants."""

    name = "unroll-loops"

    def steps(self) -> list[gen_code.Step]:
        from genxpy.passes.regroup_moves.loops import unroll_moves

        return [partial(unroll_moves, any_loop=True)]


class RegroupMoves(gen_code.GenPass):
    """Redo a chain of moves, shifts and masks in fewer moves, of wider lanes where it can."""

    name = "regroup-moves"

    def steps(self) -> list[gen_code.Step]:
        from genxpy.passes.regroup_moves.rewrites import merge_indexed_writes, regroup_trees

        return [merge_indexed_writes, regroup_trees]
