"""Decodes raw sends, whose descriptor says what the message is.

The fields are those that IGC's disassembler reads (MessageDecoderLSC.cpp). In a descriptor, the
codes of a size and a count are one less than in a named message.
"""

from __future__ import annotations

from typing import Any

from genxpy.analysis.integers.ranges import ranges
from genxpy.analysis.memory import lsc
from genxpy.analysis.memory.operands import Operands, described_image, expect
from genxpy.analysis.memory.ordering import lsc_fence, without_access
from genxpy.analysis.memory.view import Barrier, Field, Kind, Message, Plan, Shape, Space
from genxpy.ir import VOID

_GATEWAY, _SIGNAL, _END_OF_THREAD = 3, 4, 2
_UNITS: dict[int, Space] = {1: "global", 13: "typed", 14: "local", 15: "global"}
_LOAD, _LOAD_2D, _STORE, _STORE_2D, _FENCE = 0, 3, 4, 7, 31
_LOADS, _STORES = (_LOAD, lsc.LOAD_QUAD, _LOAD_2D), (_STORE, lsc.STORE_QUAD, _STORE_2D)
_FLAT, _BINDING_TABLE = 0, 3
_ADDRESS_BITS = {2: 32, 3: 64}
_LOAD_HINTS = ["df.df", "uc.uc", "uc.ca", "ca.uc", "ca.ca", "st.uc", "st.ca", "ri.ca"]
_STORE_HINTS = ["df.df", "uc.uc", "uc.wb", "wt.uc", "wt.wb", "st.uc", "st.wb", "wb.wb"]
_SIZES_DWORD = 7


class _Descriptor(int):
    def __call__(self, first: int, count: int) -> int:
        return self >> first & (1 << count) - 1


def send(given: Operands) -> Message:
    bits = _Descriptor(given.number("descriptor"))
    unit = given.number("sfid") if "sfid" in given else given.number("extended_descriptor") & 15
    expect(not given.number("modifier") & _END_OF_THREAD and not given.size(given["payload"]) % 8)
    opcode = bits(0, 6)
    if unit == _GATEWAY and opcode == _SIGNAL:
        return _signal(given)
    expect(unit in _UNITS)
    space = _UNITS[unit]
    if opcode == _FENCE:
        return lsc_fence(given, space, bits(9, 3), bits(12, 3))
    expect(space != "typed" and (opcode in _LOADS or "data" in given or opcode in lsc.ATOMICS))
    returns = given.op.type is not VOID and bits(20, 5) > 0
    kind: Kind = "store" if opcode in _STORES else "atomic"
    expect(kind != "atomic" or opcode in _LOADS or returns or given.op.type is VOID)
    if opcode in _LOADS:
        kind = "load" if returns else "prefetch"
        given.pop("data", None)
    hints = (_LOAD_HINTS if opcode in _LOADS else _STORE_HINTS)[bits(17, 3)]
    # Xe2 has more hints, which set bit 16.
    cache = ("?", "?") if bits(16, 1) else tuple(hints.split("."))
    if bits(29, 2) == _FLAT:  # Xe2 keeps an offset here, in a form that depends on the message
        expect(not given.number("extended_descriptor") >> 12)
    if opcode in (_LOAD_2D, _STORE_2D):
        expect(space == "global" and bits(29, 2) == _FLAT)
        return _block_2d(given, bits, kind, cache)
    return _by_lanes(given, bits, kind, space, cache)


def _signal(given: Operands) -> Message:
    """Dword 2 holds the barrier in its first byte, the role in bits 14 and 15, and two counts."""
    payload = given["payload"]
    expect(given.size(payload) >= 16)
    id, producers, consumers = (Field(payload, byte, 8) for byte in (8, 10, 11))
    barrier = Barrier(True, False, id, producers, consumers, Field(payload, (64 + 14) // 2, 2))
    return without_access(given, barrier=barrier)


def _block_2d(given: Operands, bits: _Descriptor, kind: Kind, cache: tuple[str, ...]) -> Message:
    header = given["payload"]
    expect(given.size(header) >= 32 and bits(9, 3) <= 3)
    form = Shape(1 << bits(9, 3), 1, 1, 1, bool(bits(15, 1)), bool(bits(7, 1)))
    image = described_image(header, sizes=(form, Field(header, _SIZES_DWORD, 32)))
    shape = None
    if given.size(header) == 4 * header.type.lanes:
        dwords = ranges(given.op.function).lanes(header)
        if dwords and (word := dwords[_SIZES_DWORD].constant) is not None:
            shape = form.encoding(word)
    facts = {"alignment": lsc.IMAGE_ALIGNMENT, "cache": cache}
    return given.by_rows(kind, "global", shape, Plan(image=image), **facts)


def _by_lanes(
    given: Operands, bits: _Descriptor, kind: Kind, space: Space, cache: tuple[str, ...]
) -> Message:
    opcode, payload = bits(0, 6), given["payload"]
    atomic = lsc.ATOMICS.get(opcode)
    is_quad = opcode in (lsc.LOAD_QUAD, lsc.STORE_QUAD)
    is_block = bool(bits(15, 1)) and not is_quad
    expect(bits(7, 2) in _ADDRESS_BITS and (atomic or opcode in _LOADS or opcode in _STORES))
    lanes = given["mask"].type.lanes
    lanes = 1 if is_block else 1 << given.number("log2_lanes", (lanes - 1).bit_length()) % 8
    width, size = _ADDRESS_BITS[bits(7, 2)], bits(9, 3) + 1
    expect(lanes * width <= 8 * given.size(payload))
    is_typed = 8 * given.size(payload) == width * payload.type.lanes
    total = _in_registers(given, given.number("data_registers") if "data" in given else bits(20, 5))
    layout = lsc.lsc_layout(
        size, bits(12, 3) + 1, bits(12, 4) if is_quad else None, is_block, total
    )
    plan = Plan(Field(payload, 0, 0 if is_typed else width), width, None, layout)
    if bits(29, 2) == _BINDING_TABLE:
        expect(not (given.known(given["extended_descriptor"]) or 0) >> 12 & 0xFFF)
        space, plan = "surface", plan._replace(surface=Field(given["extended_descriptor"], 3, 8))
    elif bits(29, 2) != _FLAT:
        space = "bindless"
    facts: dict[str, Any] = {"alignment": lsc.DATA_SIZES[size][0], "cache": cache, "atomic": atomic}
    if atomic and (count := lsc.source_count(atomic)):
        expect("data" in given)
        starts = [source * total // count // layout.slot for source in range(count)]
        plan = plan._replace(
            sources=tuple(Field(given["data"], at, 8 * layout.slot) for at in starts)
        )
    return given.by_lanes(kind, space, lanes, plan, space != "bindless", **facts)


def _in_registers(given: Operands, registers: int) -> int:
    """The bytes of the data that its registers take. They have 32 or 64, whichever fits."""
    total = given.size()
    return registers * (64 if total > 32 * registers else 32) or total
