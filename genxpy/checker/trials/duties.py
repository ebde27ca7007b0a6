"""Holds a run to what its attributes, flags and metadata promise.

A broken promise about a value makes it poison. One whose breach is undefined behaviour is only
noted, and the run goes on: real kernels claim alignments that they do not have, and still work.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from genxpy.analysis import memory_message
from genxpy.analysis.memory.view import Shape
from genxpy.diagnostics import GenxpyError
from genxpy.ir import (
    Attribute,
    Attributes,
    Call,
    FloatType,
    Function,
    GetElementPtr,
    Instruction,
    MemoryAccess,
    PointerType,
    RegionCall,
    Type,
    analysis,
    as_int,
    strip_casts,
)
from genxpy.ir.instructions.offsets import address_offset
from genxpy.runtime.values import Vector, leaves
from genxpy.semantics.casts import LOCAL_SPACE
from genxpy.semantics.floats import in_class
from genxpy.semantics.lanes import Lanes, signed_value

_NAN, _INFINITY = 0x3, 0x204
_CLASSES = {
    "all": 0x3FF, "nan": _NAN, "snan": 1, "qnan": 2, "inf": _INFINITY, "ninf": 4, "pinf": 0x200,
    "norm": 0x108, "nnorm": 8, "pnorm": 0x100, "sub": 0x90, "nsub": 0x10, "psub": 0x80,
    "zero": 0x60, "nzero": 0x20, "pzero": 0x40,
}  # fmt: skip
_RULED_OUT = {"nnan": _NAN, "ninf": _INFINITY, "fast": _NAN | _INFINITY}
_AS_METADATA = ("nonnull", "noundef", "align", "dereferenceable", "dereferenceable_or_null")


class Breach(NamedTuple):
    op: Instruction | None
    what: str


class Duties:
    """What one run has broken, and which memory it has promised to be there."""

    def __init__(self) -> None:
        self.broken: dict[str, Breach] = {}
        """The first breach of each kind."""
        self.vouched: list[tuple[int, int]] = []
        """Addresses and sizes that `dereferenceable` names."""

    def breach(self, kind: str, op: Instruction | None, what: str) -> None:
        self.broken.setdefault(kind, Breach(op, what))

    def value(
        self, op: Instruction | None, datum: Any, type: Type, said: Iterable[Attribute]
    ) -> Any:
        """`datum`, with poison where it is not as `said`."""
        said = list(said)
        for name, text, _ in said if isinstance(datum, Lanes) else ():
            datum = datum.tainted(None, _violations(name, str(text or ""), datum.value, type))
        for name, text, _ in said:
            is_memory = name.startswith("dereferenceable") and isinstance(type, PointerType)
            if (name == "noundef" or is_memory) and not all(x.is_defined for x in leaves(datum)):
                self.breach("noundef", op, f"has an undefined value where it says `{name}`")
            elif is_memory and (address := datum.value.known()[0]):
                self.vouched.append((address, int(str(text))))
            elif is_memory and name == "dereferenceable" and type.address_space != LOCAL_SPACE:  # type: ignore[attr-defined]
                self.breach("null", op, "has a null pointer where it says `dereferenceable`")
        return datum

    def operands(self, op: Call, arguments: list[Any]) -> list[Any]:
        """Those of a call, as its callee gets them."""
        lists = list(zip(op.arguments, arguments, _of_operands(op), strict=False))
        kept = [self.value(op, x, v.type, said) if said else x for v, x, said in lists]
        return [*kept, *arguments[len(kept) :]]


def _violations(name: str, text: str, bits: Any, type: Type) -> Any:
    element = type.scalar
    if name == "nonnull" and isinstance(element, PointerType):
        return bits.equals(0)
    if name == "align" and isinstance(element, PointerType):
        return (bits & int(text) - 1).differs(0)
    if name == "nofpclass" and isinstance(element, FloatType):
        words = [_CLASSES.get(word) or int(word) for word in text.split()]
        return in_class(
            sum({1 << i for n in words for i in range(10) if n >> i & 1}), element, bits
        )
    if name == "range":
        ends = [int(n) for n in re.findall(r"(?<![\w-])-?\d+", text)]
        outside = bits.filled(1, bits.count, 1)
        for low, high in zip(ends[::2], ends[1::2], strict=False):
            outside &= ~(bits - low).below(high - low)
        return outside
    return None


def _of_operands(op: Call) -> list[list[Attribute]]:
    found = [list(each) for each in op.detail.argument_attributes] or [[] for _ in op.arguments]
    if isinstance(callee := strip_casts(op.callee), Function):
        for said, parameter in zip(found, callee.arguments, strict=False):
            said += parameter.attributes
    return found


Check = Callable[[Duties, Any, Any], Any]
"""After an instruction has run: from the frame and the result to the result to go on with."""


class _Checks(dict[Instruction, tuple[Check, ...]]):
    def __missing__(self, op: Instruction) -> tuple[Check, ...]:
        found = self[op] = tuple(_checks(op))
        return found


@analysis("module")
def checks(module: Any) -> _Checks:
    return _Checks()


def _checks(op: Instruction) -> Iterator[Check]:
    if classes := sum({bit for flag in op.flags for bit in _bits(_RULED_OUT.get(flag, 0))}):
        yield partial(_finite, op, classes)
    if isinstance(op, MemoryAccess):
        yield partial(_access, op, alignment(op))
    if isinstance(op, GetElementPtr) and op.flags and op.type.lanes == 1:
        yield partial(_address, op)
    if isinstance(op, RegionCall) and op.is_well_formed and op.region.indices is None:
        yield from [partial(_parent_width, op)] * (op.parent_width > 0)
    if "descriptor" in op.named_operands and (message := memory_message(op)) and message.shape:
        yield from [partial(_header, op, message.shape)] * (not op.has_trait("raw-send"))
    said = list(_from_metadata(op)) if op.metadata else []
    if isinstance(op, Call):
        callee = strip_casts(op.callee)
        said += op.detail.result_attributes
        said += callee.result_attributes if isinstance(callee, Function) else ()
        if op.attribute("noreturn") is not None and not op.operation:
            yield partial(_returns, op)
        if op.operation and op.operation.name == "llvm.memcpy" and op.named_operands:
            yield partial(_copy, op)
        if op.operation and op.operation.name == "llvm.assume":
            yield partial(_assumption, op)
        elif any(a.name != "immarg" for each in _of_operands(op) for a in each):
            yield partial(_passes, op)
    if said:
        yield lambda duties, _, result: duties.value(op, result, op.type, said)


def alignment(op: MemoryAccess) -> int:
    """What it claims of its address."""
    type = op.type if op.opcode == "load" else op.operands[op.opcode != "store"].type
    with suppress(GenxpyError):
        return op.align or op.module.layout.alignment(type)
    return 1


@analysis("module")
def largest_alignment(module: Any) -> int:
    """That any access or message needs."""
    ops = [op for function in module.definitions for op in function.instructions]
    claimed = [alignment(op) for op in ops if isinstance(op, MemoryAccess)]
    return max([1, *claimed, *[found.alignment for found in map(memory_message, ops) if found]])


def _bits(mask: int) -> list[int]:
    return [1 << bit for bit in range(mask.bit_length()) if mask >> bit & 1]


def _from_metadata(op: Instruction) -> Iterator[Attribute]:
    for kind, node in op.metadata.items():
        if kind == "range" or kind in _AS_METADATA:
            numbers = [str(as_int(item)) for item in node.operands]  # type: ignore[arg-type]
            yield Attribute(kind, " ".join(numbers))


def _finite(op: Instruction, classes: int, duties: Duties, frame: Any, result: Any) -> Any:
    """`nnan` and `ninf` speak of the operands and of the result."""
    sources = () if op.opcode in ("phi", "select") else getattr(op, "arguments", op.operands)
    for value, lanes in [(op, result), *[(source, frame[source]) for source in sources]]:
        element = value.type.scalar
        if isinstance(element, FloatType) and isinstance(result, Lanes):
            wrong = in_class(classes, element, lanes.value) & ~lanes.undef_bits().differs(0)
            result = result.tainted(None, wrong if wrong.count == op.type.lanes else wrong.any())
    return result


def _access(op: MemoryAccess, align: int, duties: Duties, frame: Any, result: Any) -> Any:
    address = int(frame[op.pointer].value.array[0])
    if address % align:
        duties.breach(
            "align", op, f"uses the address {address:#x}, which is no multiple of {align}"
        )
    return result


def _address(op: GetElementPtr, duties: Duties, frame: Any, result: Vector) -> Any:
    """The flags promise that nothing wraps round. Of `inbounds`, only that much is checked."""
    offset = address_offset(op.module.layout, op.detail, op.operands)
    if offset is None or not result.is_defined:
        return result
    base, top = int(frame[op.pointer].value.array[0]), 1 << result.value.width
    indices = [(frame[op.operands[place]].value, scale) for place, scale in offset.scaled]
    total = offset.fixed + sum(signed_value(int(i.array[0]), i.width) * n for i, n in indices)
    is_plain = getattr(op.type, "address_space", 0) == 0
    is_wrong = not -top <= 2 * total < top or (is_plain and not 0 <= base + total < top)
    is_wrong |= "nuw" in op.flags and total < 0
    if "inbounds" in op.flags and is_plain and total and 0 in (base, base + total):
        is_wrong |= "null_pointer_is_valid" not in op.function.attributes
    return result.tainted(None, result.value.filled(1, 1, 1)) if is_wrong else result


def _parent_width(op: RegionCall, duties: Duties, frame: Any, result: Any) -> Any:
    region, offsets, width = op.region, frame[op.offset_operand], op.parent_width
    starts = offsets.value.signed().astype(np.int64) // region.element_bytes
    pattern = np.array(region.pattern).reshape(region.rows, -1)
    lanes = starts[:, None] + (pattern[0] if len(starts) > 1 else pattern)
    is_inside = offsets.is_defined and lanes.min() >= 0 and lanes.max() < op.whole_type.lanes
    if is_inside and (lanes // width != lanes[:, :1] // width).any():
        duties.breach("parent width", op, f"has a row that crosses its parent width, {width}")
    return result


def _header(op: Instruction, shape: Shape, duties: Duties, frame: Any, result: Any) -> Any:
    """The hardware takes a block's sizes from its header, and the model from the operands."""
    word = frame[op.operand("descriptor")].regroup(32).take((7,))
    if not word.is_defined or shape.encoding(word.value.known()[0]) != shape:
        duties.breach("header", op, "has other sizes in its header than in its operands")
    return result


def _copy(op: Call, duties: Duties, frame: Any, result: Any) -> Any:
    target, source, size = (frame[value].value.known()[0] for value in op.arguments[:3])
    if op.arguments[0].type is op.arguments[1].type and 0 < abs(target - source) < size:
        duties.breach("overlap", op, "copies between ranges that overlap")
    return result


def _returns(op: Call, duties: Duties, frame: Any, result: Any) -> Any:
    duties.breach("noreturn", op, "goes on after a call that says `noreturn`")
    return result


def _passes(op: Call, duties: Duties, frame: Any, result: Any) -> Any:
    duties.operands(op, [frame[argument] for argument in op.arguments])
    for argument, said in zip(op.arguments, _of_operands(op), strict=False):
        if any(a.name == "returned" for a in said) and argument.type is op.type:
            return frame[argument]
    return result


def _assumption(op: Call, duties: Duties, frame: Any, result: Any) -> Any:
    condition, rest = frame[op.operands[0]], [frame[value] for value in op.operands[1:-1]]
    holds = condition.is_defined and not condition.value.is_zero()
    for tag, count in op.detail.bundles:
        given, rest = rest[:count], rest[count:]
        first, second, third = [*[x.value.known()[0] for x in leaves(tuple(given))], 0, 0, 0][:3]
        if tag in ("align", "nonnull"):
            holds &= given[0].is_defined
            holds &= bool(first) if tag == "nonnull" else not (first - third) % (second or 1)
        elif tag == "noundef":
            holds &= all(lanes.is_defined for lanes in leaves(tuple(given)))
        elif tag == "dereferenceable":
            duties.vouched.append((first, second))
    if not holds:
        duties.breach("assume", op, "assumes what is false")
    return result


def allowed_uses(function: Function, argument: Attributes | None) -> set[str]:
    """Of `read` and `write`: what it may do through an argument or, with `None`, elsewhere."""
    found = {"read", "write"}
    for name, text, _ in (*function.attributes, *(argument or ())):
        if name == "memory":
            parts = [part.rpartition(":") for part in str(text).split(",")]
            places = {place.strip(): use for place, _, use in parts}
            use = places.get("argmem" if argument is not None else "other", places.get("", ""))
            found &= {word for word in found if word in use}
        elif name in ("readnone", "readonly", "writeonly"):
            found &= {name.removesuffix("only")}
        elif name == "argmemonly" and argument is None:
            found = set()
    return found
