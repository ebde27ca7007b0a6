"""Decodes LSC messages, in the public and in IGC's internal spelling.

The codes are those of LSC_UNTYPED.md in the vISA manual.
"""

from __future__ import annotations

from genxpy.analysis.memory.operands import (
    WITHOUT_DATA,
    Operands,
    channel_offsets,
    described_image,
    expect,
    whole,
)
from genxpy.analysis.memory.view import Field, Image, Layout, Message, Plan, Shape, Space
from genxpy.ir import Constant, as_int

DATA_SIZES = {1: (1, 1), 2: (2, 2), 3: (4, 4), 4: (8, 8), 5: (1, 4), 6: (2, 4), 7: (2, 4)}
"""For each code, an element's bytes in memory and in the register."""
ATOMICS = dict(enumerate(
    ["inc", "dec", "load", "xchg", "add", "sub", "smin", "smax", "umin", "umax", "cas", "fadd",
     "fsub", "fmin", "fmax", "fcas", "and", "or", "xor"],
    start=8,
)) | dict(enumerate(["bfadd", "bfsub", "bfmin", "bfmax", "bfcas"], start=33))  # fmt: skip
LOAD_QUAD, STORE_QUAD = 2, 6
IMAGE_ALIGNMENT = 64
COUNTS = dict(enumerate((1, 2, 3, 4, 8, 16, 32, 64), 1))
_HINTS = dict(enumerate(("df", "uc", "ca", "wb", "wt", "st", "ri", "cc")))
_SPACES: dict[str, Space] = {"slm": "local", "stateless": "global", "ugm": "global"}
ADDRESS_BITS = {1: 16, 2: 32, 3: 64}
TRANSPOSED, _HIGH_HALF = 2, 7


def lsc_layout(size: int, count: int, channels: int | None, is_block: bool, total: int) -> Layout:
    """From the codes of a size and a count, or a quad's channels. The data has `total` bytes."""
    expect(size in DATA_SIZES and (channels is not None or count in COUNTS))
    stored, slot = DATA_SIZES[size]
    if channels is not None:
        offsets = channel_offsets(channels, stored)
    elif is_block and stored == slot:
        return whole(stored * COUNTS[count])
    else:
        offsets = tuple(range(0, COUNTS[count] * stored, stored))
    return Layout(stored, slot, offsets, total // len(offsets), 2 * (size == _HIGH_HALF), True)


def source_count(atomic: str) -> int:
    return 0 if atomic in WITHOUT_DATA else 2 if atomic.endswith("cas") else 1


def is_quad(given: Operands) -> bool:
    return "quad" in given.words or given.number("operation") in (LOAD_QUAD, STORE_QUAD)


def _cache(given: Operands) -> tuple[str, ...]:
    if "cache" in given:
        hints = (given["cache"].lanes if isinstance(given["cache"], Constant) else None) or ()
        codes = [as_int(hint) for hint in hints]
    else:
        codes = [given.known(given[level]) for level in ("l1", "l3")]
    return tuple([_HINTS.get(-1 if code is None else code, "?") for code in codes])


def by_lanes(given: Operands) -> Message:
    """A gather, a scatter, an atomic or a block of consecutive elements."""
    unit, lanes = given.words[-1], given["address"].type.lanes
    space = given.surface_space if unit == "bti" else _SPACES.get(unit, "bindless")
    atomic = ATOMICS.get(given.number("operation")) if "data2" in given else None
    expect("data2" not in given or (atomic and given.number("count", 1) == 1))
    names = ("data", "data2")[: source_count(atomic) if atomic else 0]
    sources = tuple([Field(given[name]) for name in names])
    # The internal spelling has no such operand: there, one lane makes a block.
    is_block = lanes == 1 and given.number("transposed", TRANSPOSED) == TRANSPOSED
    size, count = given.number("size"), given.number("count", 1)
    channels = given.number("channels") if is_quad(given) else None
    layout = lsc_layout(size, count, channels, is_block, given.size())
    surface = given.field("surface") if space not in ("global", "local") else None
    widest, code = 64 if _SPACES.get(unit) == "global" else 32, given.number("address_size")
    # A narrow address wraps round, but a base that is added to it would not.
    bits = min(ADDRESS_BITS.get(code, widest), widest)
    is_exact = bits == widest or "base" not in given or given.known(given["base"]) == 0
    return given.by_lanes(
        "atomic" if atomic else given.kind,
        space,
        lanes,
        Plan(Field(given["address"]), bits, surface, layout, sources=sources),
        # Other codes say how 32-bit offsets extend, which Intel's public description leaves out.
        runs=is_exact and code <= max(ADDRESS_BITS) and space != "bindless",
        scale=given.number("scale"),
        offset=(given.number("offset") ^ 1 << 31) - (1 << 31),
        alignment=DATA_SIZES[size][0],
        cache=_cache(given),
        atomic=atomic,
    )


def block_2d(given: Operands) -> Message:
    offsets = {name: given.field(name) for name in ("x_offset", "y_offset")}
    if "descriptor" in given:
        expect(given.size(given["descriptor"]) == 64)
        image = described_image(given["descriptor"], **offsets)
        typed = given.get("element") or given.get("data") or given.op
        element = given.size(typed) // typed.type.lanes
    else:
        names = "x", "y", "base", "surface_width", "surface_height", "surface_pitch"
        x, y, base, width, height, pitch = (Field(given[name]) for name in names)
        image = Image(x, y, (base, width, height, pitch), offsets["x_offset"], offsets["y_offset"])
        element = 1 << min(given.number("size"), 8) >> 1
    form = given.words[-1]
    shape = Shape(
        element,
        given.number("width"),
        given.number("height"),
        given.number("blocks"),
        form.startswith("transpose") or given.number("transposed") == TRANSPOSED,
        form == "vnni" or bool(given.number("vnni")),
    )
    expect(element in (1, 2, 4, 8) and all(0 < side <= 256 for side in shape[1:4]))
    facts = {"alignment": IMAGE_ALIGNMENT, "cache": _cache(given)}
    return given.by_rows(given.kind, "global", shape, Plan(image=image), **facts)
