"""Sets of a value's bytes as bit masks.

Bit i stands for byte i. A lane narrower than a byte takes a whole bit, and the fields of a struct
follow each other without padding.
"""

from __future__ import annotations

from functools import lru_cache

from genxpy.analysis.lanes.masks import bit_mask
from genxpy.ir import ArrayType, DataLayout, FloatType, IntType, PointerType, StructType, Type

_MOST_BYTES = 1 << 20


def extent(type: Type, layout: DataLayout) -> int:
    """The bits in a mask for this type; 0 for a type that is not followed."""
    scalar = type.scalar
    if isinstance(scalar, (IntType, FloatType)):
        size = type.lanes * -(-scalar.bits // 8)
    elif isinstance(scalar, PointerType):
        size = type.lanes * -(-layout.bits(scalar) // 8)
    elif isinstance(scalar, StructType) and len(scalar.fields) <= 64:
        size = sum([extent(field, layout) for field in scalar.fields if _is_flat(field)])
        size *= all(map(_is_flat, scalar.fields))
    else:
        size = 0
    return size if size <= _MOST_BYTES else 0


def _is_flat(type: Type) -> bool:
    return not isinstance(type, (StructType, ArrayType))


@lru_cache(maxsize=1 << 14)
def whole_lanes(mask: int, size: int, new_size: int) -> int:
    """The lanes that are wholly in `mask`, as bytes of lanes of another size."""
    bits, full = bin(mask)[:1:-1], "1" * size
    lanes = [at // size for at in range(0, len(bits), size) if bits[at : at + size] == full]
    return bit_mask(lanes, new_size)
