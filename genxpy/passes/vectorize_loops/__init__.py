"""`vectorize-loops`: a loop that computes a vector's elements one by one computes them together."""

from __future__ import annotations

from genxpy.passes import gen_code


class VectorizeLoops(gen_code.GenPass):
    """Where a loop that gets unrolled fills a vector with scalar arithmetic, use vectors."""

    name = "vectorize-loops"

    def steps(self) -> list[gen_code.Step]:
        from genxpy.passes.vectorize_loops.filling import filling_loops

        return [filling_loops]
