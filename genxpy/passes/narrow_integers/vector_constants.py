"""Keeps a vector of offsets from turning into a new constant in each copy of an unrolled loop.

LLVM folds `(x + offsets) + i` to `x + (offsets + i)` once `i` is a constant. Each such vector then
takes several instructions to load, where adding `i` took one.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from genxpy.analysis.cost.loops import unrolling
from genxpy.genx import Target
from genxpy.ir import I32, Function, Instruction, Value
from genxpy.passes.canonicalize.operands import numbers
from genxpy.passes.gen_code import Rewrite
from genxpy.passes.narrow_integers.counters import hide

_SUMS = ("add", "or")
_ON_THE_WAY = (*_SUMS, "shufflevector", "insertelement", "mul", "shl")
_MOST_STEPS = 16


def share_vector_constants(function: Function, _: Target) -> Iterator[Rewrite]:
    for op in function.instructions:
        if op.opcode not in _SUMS or op.type.scalar is not I32:
            continue
        sums = [user for user in op.users if getattr(user, "opcode", "") in _SUMS]
        if len(set(numbers(op.operands[1]) or ())) > 1 and any(_counts(s, op) for s in sums):
            yield Rewrite("share_constant", op, partial(hide, op))


def _counts(total: Value, op: Instruction) -> bool:
    """Whether a sum has a part, beside `op`, that is another constant in each copy of a loop."""
    parts, fixed = [total], unrolling(op.function).fixed
    for part in parts:
        if isinstance(part, Instruction) and part is not op:
            if part.opcode == "phi" and part in fixed:
                return True
            parts += part.operands * (part.opcode in _ON_THE_WAY and len(parts) < _MOST_STEPS)
    return False
