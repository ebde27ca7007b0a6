"""Follows infinities and NaNs from the instruction that makes them."""

from __future__ import annotations

from genxpy.ir import BFLOAT, FloatType, Instruction, Type
from genxpy.native.code.bits import Code
from genxpy.native.code.statements import (
    Variable,
    each,
    parameter,
    parameters,
    routine,
    store,
    when,
    word,
)
from genxpy.native.log import log, origin_of, tag_for
from genxpy.native.slots import TAGS, Form, Slot, greatest, retagged
from genxpy.runtime.events import Event, Mark
from genxpy.semantics import floats
from genxpy.semantics.bits import Bits


def float_type(op: Instruction, type: Type) -> FloatType | None:
    """What the lanes of its result or of an operand hold, if they hold floats."""
    if op.has_trait("hides-bfloat") and getattr(type.scalar, "bits", 0) == 16:
        return BFLOAT
    return type.scalar if isinstance(type.scalar, FloatType) else None


def is_non_finite(type: FloatType, a: Code) -> Code:
    return (a & floats.infinity(type)).equals(floats.infinity(type))


@routine
def originate(result: tuple[Form, FloatType], given: tuple[tuple[Form, FloatType], ...]) -> None:
    """Tag the result's lanes that are worse than all of their operands."""
    thread, site, address = parameters(3)
    target, type = Slot(result[0], address), result[1]
    sources = [(Slot(form, parameter()), kind) for form, kind in given]
    tags = {mark: Variable(word(0)) for mark in (Mark.NAN, Mark.INFINITY)}
    with each(target.form.lanes) as lane:
        made = target.read(lane, 1)
        with when(is_non_finite(type, made.value) & made.undef_bits().equals(0)):
            had_nan: Bits = Code.filled(1, 1, 0)
            had_any = had_nan
            inherited = []
            for source, kind in sources:
                at = lane if source.form.lanes > 1 else 0
                had_nan |= floats.is_nan(kind, bits := source.bits(at, 1))
                had_any |= is_non_finite(kind, bits)
                inherited.append(source.tags(at, 1))
            is_nan = floats.is_nan(type, made.value)
            for mark, is_new in (
                (Mark.NAN, is_nan & ~had_nan),
                (Mark.INFINITY, ~is_nan & ~had_any),
            ):
                with when(is_new):
                    with when(tags[mark].get().equals(0)):
                        tags[mark].set(tag_for(mark)(thread, site))
                        parent = origin_of(thread, greatest(inherited, Code.filled(8, 1, 0)))
                        log(thread, Event.ORIGIN, site, rows=mark, lane=lane, pitch=parent)
                    store(target.at(TAGS, lane), retagged(tags[mark].get().resize(8), type.bits))
