"""One description for every way to touch memory: plain loads and stores, and GenX messages."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

from genxpy.analysis.memory import legacy, lsc, ordering, pointers, sends
from genxpy.analysis.memory.operands import Numbers, Operands, Undecodable
from genxpy.analysis.memory.view import Message, plan_of
from genxpy.diagnostics import GenxpyError
from genxpy.genx import Operation
from genxpy.ir import Instruction, MemoryAccess, Value, as_int

_Decoder = Callable[[Operands], Message]
_ACCESSES = ("load", "store", "atomic")
# The first set of names that an operation's operands include tells how it is decoded.
_BY_OPERANDS: tuple[tuple[set[str], _Decoder], ...] = (
    ({"extended_descriptor"}, sends.send),
    ({"blocks", "width", "height"}, lsc.block_2d),
    ({"size", "address", "scale"}, lsc.by_lanes),
    ({"sfid", "scope"}, ordering.fence),
    ({"signal"}, ordering.barrier),
    ({"producers"}, ordering.barrier),
    ({"execution_scope"}, ordering.barrier),
    ({"row_bytes"}, legacy.media),
    ({"owords"}, legacy.block),
    ({"log2_blocks"}, legacy.scattered),
    ({"scale", "address"}, legacy.scattered),
    ({"align", "mask"}, pointers.masked),
)
_BY_NAME: dict[str, _Decoder] = {
    **dict.fromkeys(("fence", "llvm.genx.fence", "__spirv_MemoryBarrier"), ordering.fence),
    **dict.fromkeys(pointers.SPIRV_ATOMICS, pointers.atomic),
    "llvm.genx.barrier": ordering.barrier,
    "llvm.genx.scatter4.typed": legacy.scattered,
}
_BY_FAMILY: dict[str, _Decoder] = {
    "llvm.genx.svm.block.": legacy.block,
    "llvm.genx.oword.": legacy.block,
    "llvm.genx.svm.atomic.": legacy.atomic,
    "llvm.genx.dword.atomic": legacy.atomic,
    "llvm.vc.internal.atomic.": pointers.atomic,
}


def memory_message(op: Instruction, *, all_kinds: bool = False) -> Message | None:
    """How an instruction touches memory. `None` if it doesn't, or in a way that is not known.

    A prefetch, a fence or a barrier counts only with `all_kinds`, or if it is spelt as a raw send.
    """
    message = decode(op)
    if message is None or all_kinds or message.kind in _ACCESSES:
        return message
    return message if op.has_trait("raw-send") else None


def decode(op: Instruction, known: Numbers = as_int) -> Message | None:
    """An engine passes `known` to decode a call whose form hangs on values that it has computed."""
    try:
        if isinstance(op, MemoryAccess):
            return pointers.plain(op)
        record = op.operation
        decoder = record and decoder_of(record)
        if not record or not decoder or len(named := op.named_operands) != len(record.operands):
            return None
        return decoder(Operands(op, record.name, named, known))
    except (Undecodable, GenxpyError):  # the latter for a type without a size
        return None


@lru_cache(1024)
def decoder_of(record: Operation) -> _Decoder | None:
    name, operands = record.name, set(record.operands)
    # A plugin's operation may use the same names for other things. These forms name their
    # surface by a pointer or by two numbers.
    if not name.startswith(("llvm.", "__spirv_", "fence")) or record.memory == "none":
        return None
    if name.endswith((".predef.surface", ".surf")):
        return None
    found = [decoder for names, decoder in _BY_OPERANDS if names <= operands]
    found += [decoder for family, decoder in _BY_FAMILY.items() if name.startswith(family)]
    return _BY_NAME.get(name) or next(iter(found), None)


class Merge(NamedTuple):
    """A load that keeps `old` in the spans of lanes that are off, and in its padding bytes."""

    old: Value
    mask: Value
    spans: Sequence[tuple[int, int, int]]
    padding: int


def loaded_over(op: Instruction) -> Merge | None:
    old = op.named_operands.get("old")
    message = decode(op) if old and old.type is op.type and not op.has_trait("raw-send") else None
    if not old or not message or message.kind != "load" or not message.mask:
        return None
    if (layout := plan_of(message).layout) is None:
        return None
    spans, padding = layout.spans(message.lanes), 0
    if "log2_blocks" in op.named_operands:
        written = sum({(1 << count) - 1 << first for _, first, count in spans})
        padding = (1 << op.module.layout.store_size(op.type)) - 1 & ~written
    return Merge(old, message.mask, spans, padding)
