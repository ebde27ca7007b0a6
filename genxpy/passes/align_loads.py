"""`align-loads`: a load may promise what a store to the same address promises.

A block load that is aligned to 8 bytes moves twice as much in one message as one aligned to 4.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from genxpy.genx import Target
from genxpy.ir import Call, Function, Load, Store, Value, strip_casts
from genxpy.passes import gen_code

_WIDE, _ONE_MESSAGE = 8, 256


class AlignLoads(gen_code.GenPass):
    """Give a large load the alignment of a store that is sure to follow it at its address."""

    name = "align-loads"

    def steps(self) -> list[gen_code.Step]:
        return [_loads_before_stores]


def _loads_before_stores(function: Function, _: Target) -> Iterator[gen_code.Rewrite]:
    layout = function.module.layout
    for block in function.blocks:
        aligned: set[Value] = set()
        for op in reversed(block.instructions):
            if type(op) is Store and (op.align or 1) >= _WIDE:
                if layout.store_size(op.value.type) > _ONE_MESSAGE:  # its message relies on that
                    aligned.add(strip_casts(op.pointer))
            elif isinstance(op, Call) and (not op.operation or op.operation.memory != "none"):
                aligned.clear()  # the thread may end there
            elif type(op) is Load and op.is_simple and (op.align or _WIDE) < _WIDE:
                is_large = layout.store_size(op.type) > _ONE_MESSAGE
                if is_large and strip_casts(op.pointer) in aligned:
                    access = op.detail._replace(align=_WIDE)
                    yield gen_code.Rewrite("align_load", op, partial(op.set_detail, access))
