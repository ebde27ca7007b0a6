"""One decoded view of DPAS, the matrix multiply-add, in each of its spellings."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from genxpy.ir import Instruction, Value, as_int

PRECISIONS = {
    3: ("u2", 2), 4: ("s2", 2), 5: ("u4", 4), 6: ("s4", 4), 7: ("u8", 8), 8: ("s8", 8),
    9: ("bf16", 16), 10: ("half", 16), 11: ("bf8", 8), 12: ("tf32", 32), 14: ("hf8", 8),
    15: ("e2m1", 4),
}  # fmt: skip
_MODES = ("b_precision", "a_precision", "depth", "repeat")


class Precision(NamedTuple):
    """The type of a matrix's elements. One that is not known has its code as a name, and 0 bits."""

    name: str
    bits: int

    @property
    def is_integer(self) -> bool:
        return self.name[0] in "su"


class Dpas(NamedTuple):
    """`accumulator + a @ b`, where `a` is `rows` by `inner`, and `b` is `inner` by `columns`."""

    accumulator: Value | None
    """`None` if it starts from zero."""
    b: Value
    """Each dword holds several rows of one column."""
    a: Value
    """Row by row."""
    b_precision: Precision
    """The `name` of the type of its elements, such as `bf16` or `s8`, and their `bits`."""
    a_precision: Precision
    """As `b_precision`."""
    depth: int
    """The stages of the systolic array."""
    rows: int
    """M, the repeat count."""
    columns: int
    """N: as many as the result has room for."""
    shares_a: bool
    """Whether two threads each hold half of `a`."""

    @property
    def inner(self) -> int:
        """K: how many products each lane of the result sums."""
        return self.depth * 32 // max(self.a_precision.bits, self.b_precision.bits, 4)


def dpas(op: Instruction) -> Dpas | None:
    """The matrices of a DPAS. `None` for another instruction, or if its modes are not constant."""
    return decode_dpas(op, as_int)


def is_dpas(op: Instruction) -> bool:
    """Whether it is a DPAS with the right number of operands. `bdpas` also scales, and is none."""
    return op.has_trait("dpas") and "a" in op.named_operands and "a_scale" not in op.named_operands


def decode_dpas(op: Instruction, known: Callable[[Value], int | None]) -> Dpas | None:
    """An engine passes `known` for modes that it has computed."""
    if not is_dpas(op):
        return None
    given = op.named_operands
    found = [known(given[name]) for name in ("info", *_MODES) if name in given]
    modes = [number for number in found if number is not None]
    if len(modes) < len(found):
        return None
    b, a, depth, rows = (modes[0] % 2**32).to_bytes(4, "little") if "info" in given else modes
    return Dpas(
        given.get("accumulator"),
        given["b"],
        given["a"],
        Precision(*PRECISIONS.get(b, (str(b), 0))),
        Precision(*PRECISIONS.get(a, (str(a), 0))),
        depth,
        rows,
        op.type.lanes // max(rows, 1),
        bool(op.operation and "dpasw" in op.operation.name),
    )
