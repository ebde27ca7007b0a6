"""Chains of casts."""

from __future__ import annotations

from genxpy.framework import Rewriter, pattern
from genxpy.ir import I1, Cast, Type, Value, VectorType
from genxpy.ir.instructions.decorations import is_decorated
from genxpy.passes.canonicalize.operands import bits, filled, is_cheap_to_bypass, ones

_EXTENSIONS = ("zext", "sext")
_LOSSLESS = {"zext": "nuw", "sext": "nsw"}


def _inner(op: Cast, *opcodes: str) -> Cast | None:
    """The cast that `op` converts further, unless either of them saturates."""
    inner = op.operands[0]
    if type(inner) is not Cast or inner.opcode not in opcodes:
        return None
    return None if is_decorated(op) or is_decorated(inner) else inner


def _resize(rewrite: Rewriter, inner: Cast, type: Type, extension: str) -> Value | None:
    """The source of `inner`, truncated or extended to `type`."""
    x = inner.source
    if x.type is type:
        return x
    if not is_cheap_to_bypass(inner):
        return None
    return rewrite.cast("trunc" if bits(type) < bits(x.type) else extension, x, type)


@pattern("bitcast")
def bitcast_to_same_type(op: Cast, rewrite: Rewriter) -> Value | None:
    """bitcast x to its own type -> x."""
    return op.operands[0] if op.operands[0].type is op.type else None


@pattern("bitcast")
def bitcast_of_bitcast(op: Cast, rewrite: Rewriter) -> Value | None:
    """bitcast(bitcast(x)) -> bitcast(x), or x."""
    inner = op.operands[0]
    if type(inner) is not Cast or inner.opcode != "bitcast":
        return None
    ends = (inner.source.type, op.type)
    # A predicate is in a flag register, which moves to and from a scalar only.
    vectors = isinstance(ends[0], VectorType) and isinstance(ends[1], VectorType)
    if vectors and (ends[0].scalar is I1) != (ends[1].scalar is I1):
        return None
    return rewrite.bitcast(inner.source, op.type)


@pattern(*_EXTENSIONS)
def extension_of_extension(op: Cast, rewrite: Rewriter) -> Value | None:
    """zext(zext(x)), sext(zext(x)) -> zext(x); sext(sext(x)) -> sext(x)."""
    if inner := _inner(op, op.opcode, "zext"):
        return _resize(rewrite, inner, op.type, inner.opcode)
    return None


@pattern("trunc")
def trunc_of_resize(op: Cast, rewrite: Rewriter) -> Value | None:
    """trunc(trunc(x)) -> trunc(x); trunc(ext(x)) -> x, trunc(x) or ext(x), by the widths."""
    if inner := _inner(op, "trunc", *_EXTENSIONS):
        return _resize(rewrite, inner, op.type, inner.opcode)
    return None


@pattern(*_EXTENSIONS)
def extension_of_trunc(op: Cast, rewrite: Rewriter) -> Value | None:
    """zext(trunc nuw x), sext(trunc nsw x) -> x, resized; zext(trunc x) back -> x & mask."""
    inner = _inner(op, "trunc")
    if inner is None:
        return None
    if _LOSSLESS[op.opcode] in inner.flags:
        return _resize(rewrite, inner, op.type, op.opcode)
    if op.opcode == "zext" and inner.source.type is op.type and inner.use_count == 1:
        mask = filled(op.type, ones(inner.type))
        return mask and rewrite.and_(inner.source, mask)
    return None


@pattern("ptrtoint")
def integer_through_pointer(op: Cast, rewrite: Rewriter) -> Value | None:
    """ptrtoint(inttoptr(x)) -> x, if the pointer holds all of x.

    The other way round, the new pointer may reach objects that the old one may not.
    """
    inner = op.operands[0]
    if type(inner) is Cast and inner.opcode == "inttoptr" and inner.source.type is op.type:
        fits = bits(op.type) <= op.module.layout.bits(inner.type.scalar)
        return inner.source if fits else None
    return None


PATTERNS = (
    bitcast_to_same_type,
    bitcast_of_bitcast,
    extension_of_extension,
    trunc_of_resize,
    extension_of_trunc,
    integer_through_pointer,
)
