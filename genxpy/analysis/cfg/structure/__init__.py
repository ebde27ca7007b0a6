"""Structured control flow, as SPIR-V defines it: the tree of a function, and what it lacks.

The work goes in rounds on a sketch of the graph. Each round finds the first thing that is missing
and plans new blocks for it; a round that needs none has found the tree. `structure` runs the rounds
on the sketch alone, and `structurize` also carries each out on the IR, so the two always agree.
"""
