"""The quantities that restrictions speak of, each with its name in a message.

Beside those listed here, an operand's name stands for its number, and `NAME_type`, `NAME_bits`,
`NAME_lanes` and `NAME_bytes` for its type, its elements' width and its size. `result` is a NAME
too, and so is `vector`: what a message stores, or else its result.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from math import gcd
from typing import TypeAlias

from genxpy.analysis.integers.ranges import ranges
from genxpy.analysis.matrices import dpas
from genxpy.analysis.memory import lsc
from genxpy.analysis.memory.messages import decode, decoder_of
from genxpy.analysis.memory.operands import Operands, Undecodable
from genxpy.analysis.memory.view import Field, Message, Shape, plan_of
from genxpy.analysis.restrictions.kernels import kernel_quantities
from genxpy.analysis.restrictions.readings import Read, Reading, unsigned
from genxpy.genx.restrictions import Known
from genxpy.ir import (
    BFLOAT,
    DOUBLE,
    Argument,
    Call,
    Constant,
    Instruction,
    IntType,
    MemoryAccess,
    Undef,
    Value,
    WritePredefReg,
    as_int,
)
from genxpy.semantics.entry import has_lanes

Table: TypeAlias = dict[str, Known | Reading]

NAMES = {
    "accumulator_bits": "the width of the accumulator's elements",
    "a_bits": "the width of the operands",
    "a_type": "the type of the operand",
    "address_bits": "the width of the addresses",
    "all_row_bytes": "the width of all blocks' rows in bytes",
    "atomic": "the operation",
    "barrier_id": "the barrier",
    "barrier_role": "the role",
    "barriers": "the number of barriers",
    "block_bytes": "the size in bytes",
    "block_count": "the number of blocks",
    "block_row_bytes": "the width of a row in bytes",
    "block_x": "x",
    "broken_align": "the distance in bytes from the stated `align`",
    "cache": "the pair of cache hints",
    "channels": "the channel mask",
    "consumers": "the number of consumers",
    "cycles": "the length",
    "data_bytes": "the size of the data in bytes",
    "element": "the size of an element in bytes",
    "elements": "the number of elements a lane",
    "flag_lanes": "the number of lanes moved",
    "header_sizes": "dword 7 of the descriptor",
    "lane_bytes": "the size of a lane's data in bytes",
    "lanes": "the number of lanes",
    "log2_blocks": "the logarithm of the blocks",
    "misalignment": "the distance in bytes from an aligned address",
    "overstated_align": "the distance in bytes from the stated `align`",
    "payload_bytes": "the size of the payload in bytes",
    "producers": "the number of producers",
    "stated_order": "the order",
    "repeated_addresses": "the number of lanes that repeat an address",
    "required_threads": "the size of the work-group",
    "reserved_bits": "the mask of reserved bits that are set",
    "result_bits": "the width of the result's elements",
    "result_bytes": "the size of the result in bytes",
    "result_lanes": "the number of lanes",
    "row_bytes": "the width in bytes",
    "result_type": "the type",
    "rows": "the number of rows",
    "shifted_bits": "the width of the shifted value",
    "surface_base": "the surface's address",
    "typed_block_size": "width x height",
    "variable_operand": "the operand that varies",
    "vector_bits": "the width of the elements",
    "vector_bytes": "the size of the vector in bytes",
    "written_register": "the register",
    "x": "x",
    "widest_float": "the type",
}
"""Any other is `the`, and the words of its own name."""

_DATA_SIZES = dict(enumerate(("d8", "d16", "d32", "d64", "d8u32", "d16u32", "d16u32h"), 1))
_IMMEDIATES = ("l1", "l3", "cache", "scale", "offset", "size", "count", "transposed", "channels")
_IMMEDIATES_2D = ("blocks", "width", "height", "vnni")
_WRITABLE_CR0 = 0x4F1
_WIDEST_ELEMENT = 8
_FURTHEST = 64


class Quantities:
    """Those of one instruction. Each group of them is worked out when one is first asked for."""

    def __init__(self, op: Instruction, read: Read, **given: int) -> None:
        self.op, self.read, self.named = op, read, op.named_operands
        self._table: Table = {**given}

    def __call__(self, name: str) -> Known:
        found = self.unread(name)
        if isinstance(found, Reading):
            found = self._table[name] = found.value(self.read)
        return found

    def unread(self, name: str) -> Known | Reading:
        if name not in self._table:
            names, group = next(((n, g) for n, g in _GROUPS.items() if name in n), ((), None))
            self._table = dict.fromkeys(names) | (group(self) if group else {}) | self._table
            self._table.setdefault(name, None)
            if not group:
                self._table[name] = self._of_operand(name)
        return self._table[name]

    def number(self, name: str) -> int | None:
        return found if isinstance(found := self(name), int) else None

    @cached_property
    def message(self) -> Message | None:
        return decode(self.op)

    def _of_operand(self, name: str) -> Known | Reading:
        if value := self.named.get(name):
            return Reading(Field(value)) if isinstance(value.type, IntType) else None
        role, _, aspect = name.rpartition("_")
        values = self.named | {"result": self.op, "vector": self.named.get("data", self.op)}
        if role not in values or not has_lanes(type := values[role].type):
            return None
        bits = self.op.module.layout.bits(type.scalar)
        facts: Table = {"type": type.scalar.text, "bits": bits, "lanes": type.lanes}
        return bits * type.lanes // 8 if aspect == "bytes" else facts.get(aspect)


def _access(given: Quantities) -> Table:
    named, message, record = given.named, given.message, given.op.operation
    if message:
        return {"kind": message.kind, "space": message.space, "lanes": message.lanes}
    if not record or not decoder_of(record) or "raw-send" in record.traits:
        return {}
    kind = Operands(given.op, record.name, named, as_int).kind
    return {
        "kind": "atomic" if "atomic" in record.traits else kind,
        "space": "local" if record.name.endswith(".slm") else None,
        "lanes": named["address"].type.lanes if "address" in named else None,
    }


def _surface(given: Quantities) -> Table:
    image = plan_of(given.message).image if given.message else None
    if not image or not image.bounds:
        return {}
    base, *sizes = image.bounds
    width, height, pitch = (Reading(size, 1) for size in sizes)
    offset = as_int(image.x_offset.value) if image.x_offset else 0
    return {
        "surface_base": Reading(base),
        "surface_width": width,
        "surface_height": height,
        "surface_pitch": pitch,
        "block_x": None if offset is None else Reading(image.x, offset, signed=True),
    }


def _form(given: Quantities) -> Table:
    message = given.message
    image = plan_of(message).image if message else None
    if not message or not image or not image.bounds:
        return {}
    shape = image.sizes[0] if image.sizes else message.shape
    assert shape is not None
    form = "+".join(["transposed"] * shape.transposed + ["vnni"] * shape.vnni) or "plain"
    return {"element": shape.element, "form": form}


def _block(given: Quantities) -> Table:
    message, sizes = given.message, ("width", "height", "blocks")
    image = plan_of(message).image if message else None
    if not message or not image or not image.bounds:  # a size of 0 makes no message
        found = [given(name) if "blocks" in given.named else None for name in sizes]
        return dict(zip(("block_width", "block_height", "block_count"), found, strict=True))
    shape = message.shape
    if image.sizes and isinstance(word := given.read(image.sizes[1]), int):
        shape = image.sizes[0].encoding(word)
    if shape is None:
        return {}
    row = shape.width * shape.element
    table: Table = {
        "block_width": shape.width,
        "block_height": shape.height,
        "block_count": shape.blocks,
        "block_row_bytes": row,
        "all_row_bytes": row * shape.blocks,
        "block_bytes": row * shape.blocks * shape.height,
        "padded_bytes": shape.extent,
    }
    if "descriptor" in given.named and not image.sizes:
        table["header_sizes"] = Reading(Field(given.named["descriptor"], 7, 32))
        table["call_sizes"] = shape.width - 1 | shape.height - 1 << 8 | shape.blocks - 1 << 16
    return table


def _rows(given: Quantities) -> Table:
    width, total = given.number("row_bytes"), given.number("vector_bytes")
    return {"rows": total // Shape(1, width, 1).row_pitch} if width and total else {}


def _typed_block(given: Quantities) -> Table:
    width, height = given.number("width"), given.number("height")
    return {"typed_block_size": width and height and width * height}


def _cache(given: Quantities) -> Table:
    hints = given.message.cache if given.message else ()
    return {"cache": ".".join(hints)} if len(hints) == 2 and "?" not in hints else {}


def _lanes(given: Quantities) -> Table:
    """Of an LSC message with an address a lane. It need not be one that can be decoded."""
    op, named, record = given.op, given.named, given.op.operation
    table: Table = {"channels": as_int(named["channels"]) if "channels" in named else None}
    if not record or not named.keys() >= {"size", "address", "scale"}:
        return table
    operands, lanes = Operands(op, record.name, named, as_int), named["address"].type.lanes
    try:
        size, count = operands.number("size"), operands.number("count", 1)
        is_quad, order = lsc.is_quad(operands), operands.number("transposed")
        code, operation = operands.number("address_size"), operands.number("operation")
        scale, offset = operands.number("scale"), as_int(named["offset"])
    except Undecodable:
        return {}
    elements = None if is_quad else lsc.COUNTS.get(count, f"the code {count}")
    atomic = lsc.ATOMICS.get(operation) if "data2" in named else None
    table = {
        "channels": operands.number("channels") if is_quad else None,
        "data_size": _DATA_SIZES.get(size, f"the code {size}"),
        "elements": elements,
        # The compiler goes by the lanes, whatever the operand says.
        "order": "block" if lanes == 1 and not is_quad and not atomic else "gather",
        "stated_order": "block" if order == lsc.TRANSPOSED else "gather",
        "address_scale": scale,
        "address_offset": offset,
        "address_bits": lsc.ADDRESS_BITS.get(code),
        "atomic": atomic,
    }
    if size in lsc.DATA_SIZES and isinstance(elements, int):
        table["lane_bytes"] = lsc.DATA_SIZES[size][1] * elements
    if atomic and code:
        unused = [named[name] for name in ("data", "data2")[lsc.source_count(atomic) :]]
        table["unused_source"] = next((v.label for v in unused if not isinstance(v, Undef)), None)
    return table


def _barrier(given: Quantities) -> Table:
    barrier = given.message.barrier if given.message else None
    if not barrier or not barrier.id:
        return {}
    fields = {"barrier_id": barrier.id}
    if barrier.signals:
        counts = {"producers": barrier.producers, "consumers": barrier.consumers}
        fields |= {n: f for n, f in (counts | {"barrier_role": barrier.role}).items() if f}
    return {name: Reading(field) for name, field in fields.items()}


def _enabled_addresses(given: Quantities) -> list[int | range]:
    """Of the lanes that are sure to be on."""
    op, message = given.op, given.message
    if not message or message.address is None or not plan_of(message).layout:
        return []
    known = ranges(op.function)
    lanes = known.lanes(message.address, op.block)
    flags = known.lanes(message.mask, op.block) if message.mask else ()
    base = given.read(Field(message.base)) if message.base else 0
    if not isinstance(base, int) or (message.mask and not flags):
        return []
    start, scale, found = base + message.offset, message.scale, []
    for lane, address in enumerate(map(unsigned, lanes)):
        if not flags or flags[lane % len(flags)].constant:
            found.append(address)
    return [
        start + scale * x
        if isinstance(x, int)
        else range(start + scale * x.start, start + scale * x.stop, scale * x.step)
        for x in found
        if scale
    ]


def _alignment(given: Quantities) -> Table:
    message = given.message
    # An offset into a surface is aligned if the sum is, and a surface starts at a whole line.
    if not message or message.alignment <= 1 or message.space == "private":
        return {}
    addresses = _enabled_addresses(given)

    def distance(size: int) -> int:
        starts = [x if isinstance(x, int) else x.start * (not x.step % size) for x in addresses]
        return max([start % size for start in starts], default=0)

    if not isinstance(given.op, MemoryAccess):
        return {"misalignment": distance(message.alignment)}
    # The compiler picks the widest elements that the size and `align` allow.
    element = gcd(message.alignment, message.size, _WIDEST_ELEMENT)
    return {"broken_align": distance(element), "overstated_align": distance(message.alignment)}


def _repeats(given: Quantities) -> Table:
    addresses = [x for x in _enabled_addresses(given) if isinstance(x, int)]
    return {"repeated_addresses": len(addresses) - len(set(addresses))}


def _matrices(given: Quantities) -> Table:
    if (found := dpas(given.op)) is None:
        return {}
    a, b = found.a_precision, found.b_precision
    return {"precision": a.name, "a_width": a.bits, "b_width": b.bits, "repeat_count": found.rows}


def _floats(given: Quantities) -> Table:
    op = given.op
    types = {value.type.scalar for value in (op, *op.operands)}
    widest = next((type.text for type in (DOUBLE, BFLOAT) if type in types), None)
    return {"widest_float": widest, "may_narrow": int(widest is not None and _may_narrow(op))}


def _may_narrow(op: Instruction) -> bool:
    """Whether it may be one step on widened floats or integers, which LLVM does without doubles."""

    def is_widened(value: Value) -> bool:
        opcode = value.opcode if isinstance(value, Instruction) else None
        return isinstance(value, Constant) or opcode in ("fpext", "sitofp", "uitofp")

    users = [user for user in op.users if isinstance(user, Instruction)]
    if op.type.scalar is not DOUBLE:
        steps = [v for v in op.operands if v.type.scalar is DOUBLE and not is_widened(v)]
        return all(isinstance(v, Instruction) and all(map(is_widened, v.operands)) for v in steps)
    escapes = any(user.opcode in ("store", "ret") for user in users)
    return not escapes and (is_widened(op) or all(map(is_widened, op.operands)) or not users)


def _variable(given: Quantities) -> Table:
    named = given.named
    names = (*_IMMEDIATES, "bytes", *_IMMEDIATES_2D * ("blocks" in named))
    return {"variable_operand": next((n for n in names if n in named and _varies(named[n])), None)}


def _varies(root: Value) -> bool:
    """Whether it follows from a kernel's argument or an id, which no optimiser makes constant."""
    values = [root]
    for value in values:
        if isinstance(value, Argument) and value.function.is_kernel:
            return True
        if isinstance(value, Instruction) and (record := value.operation):
            if record.traits & {"local-id", "group-id", "global-id"}:
                return True
            if record.memory == "none" and len(values) < _FURTHEST and value.opcode != "phi":
                operands = value.arguments if isinstance(value, Call) else value.operands
                values += [v for v in operands if not isinstance(v, Constant)]
    return False


def _shift(given: Quantities) -> Table:
    """The fewest bits that some lane needs, without its sign."""
    op, record = given.op, given.op.operation
    if not record or given.number("result_bits") == 64 or given.named.keys() != {"a", "b"}:
        return {}
    signed, known = record.name.split(".")[2][1] == "s", ranges(op.function)
    values, amounts = (known.lanes(value, op.block) for value in given.named.values())
    widths = [
        (max(a.low, ~a.low) if signed else a.low % (1 << a.bits)).bit_length() + (b.low & 31)
        for a, b in zip(values, amounts, strict=False)
        if not a.step and not b.step and a.low
    ]
    return {"shifted_bits": max(widths, default=0)}


def _flags(given: Quantities) -> Table:
    return {"flag_lanes": given.named.get("new", given.op).type.lanes}


def _register(given: Quantities) -> Table:
    op = given.op
    if not isinstance(op, WritePredefReg) or "data" not in given.named:
        return {}
    word = given.read(Field(given.named["data"], 0, 32))
    reserved = word & ~_WRITABLE_CR0 if isinstance(word, int) else None
    return {"written_register": op.register_name, "reserved_bits": reserved}


def _kernel(given: Quantities) -> Table:
    function = given.op.function
    return {"caller": "kernel" if function.is_kernel else "another function"} | dict(
        kernel_quantities(function)
    )


_GROUPS: dict[frozenset[str], Callable[[Quantities], Table]] = {
    frozenset(names.split()): group
    for names, group in (
        ("kind space lanes", _access),
        ("surface_base surface_width surface_height surface_pitch block_x", _surface),
        ("element form", _form),
        (
            "block_width block_height block_count block_row_bytes all_row_bytes block_bytes "
            "padded_bytes header_sizes call_sizes",
            _block,
        ),
        ("rows", _rows),
        ("typed_block_size", _typed_block),
        ("cache", _cache),
        (
            "channels data_size elements order address_scale address_offset address_bits atomic "
            "stated_order lane_bytes unused_source",
            _lanes,
        ),
        ("barrier_id barrier_role producers consumers", _barrier),
        ("misalignment broken_align overstated_align", _alignment),
        ("repeated_addresses", _repeats),
        ("precision a_width b_width repeat_count", _matrices),
        ("widest_float may_narrow", _floats),
        ("variable_operand", _variable),
        ("shifted_bits", _shift),
        ("flag_lanes", _flags),
        ("written_register reserved_bits", _register),
        ("caller last_barrier required_threads group_threads", _kernel),
    )
}
