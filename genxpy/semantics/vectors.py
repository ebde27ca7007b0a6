"""Entries for LLVM's operations on vectors and aggregates, `select` and `freeze`."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from genxpy.ir import I1, Constant, ConstantInt, FloatType, Poison
from genxpy.semantics import floats
from genxpy.semantics.bits import Bits
from genxpy.semantics.entry import Build, Entry, Exactness, Meaning, Site, has_lanes
from genxpy.semantics.integers import least, most
from genxpy.semantics.lanes import Datum, Lanes
from genxpy.semantics.moves import at_index, read, write


def _select(site: Site) -> Meaning | None:
    def apply(a: Any, b: Any, condition: Lanes[Bits]) -> Datum:
        if isinstance(a, tuple):
            return tuple([apply(x, y, condition) for x, y in zip(a, b, strict=True)])
        return condition.select(a, b)

    condition, *arms = site.operands
    return Meaning((*arms, condition), apply, carries=2) if condition.type.scalar is I1 else None


def _freeze(a: Datum) -> Datum:
    if isinstance(a, tuple):
        return tuple(map(_freeze, a))
    value = a.value & ~a.undef if a.undef else a.value
    return Lanes(a.poison.select(value.like(0), value) if a.poison else value)


def _by_element(vector: Lanes[Bits], index: Lanes[Bits], count: int, build: Any) -> Lanes[Bits]:
    bits = vector.value

    def case(lane: int) -> Any:
        return build(lane) if lane < bits.count else Lanes.all_poison(type(bits), bits.width, count)

    result = at_index(index.value, False, range(bits.count), case)
    return result.tainted(index.undef_lanes(), index.poison)


def _extract(vector: Lanes[Bits], index: Lanes[Bits]) -> Lanes[Bits]:
    return _by_element(vector, index, 1, lambda lane: vector.take((lane,)))


def _insert(vector: Lanes[Bits], element: Lanes[Bits], index: Lanes[Bits]) -> Lanes[Bits]:
    count = vector.value.count
    return _by_element(vector, index, count, lambda lane: write(vector, element, (lane,)))


def _shuffle(site: Site) -> Meaning | None:
    mask = site.operands[2]
    lanes = mask.lanes if isinstance(mask, Constant) else None
    if lanes is None or not has_lanes(site.type):
        return None
    positions = tuple([lane.unsigned if isinstance(lane, ConstantInt) else -1 for lane in lanes])
    # An `undef` in the mask gave undef until LLVM 17. That reading is the more defined one.
    poison = [int(isinstance(lane, Poison)) for lane in lanes]
    has_poison = any(poison)

    def apply(a: Lanes[Bits], b: Lanes[Bits]) -> Lanes[Bits]:
        result = read(a.concat(b), positions)
        return result.tainted(None, a.value.of(1, poison)) if has_poison else result

    return Meaning(site.operands[:2], apply, carries=2)


def _extract_member(indices: tuple[int, ...], whole: Any) -> Any:
    for index in indices:
        whole = whole[index]
    return whole


def _insert_member(indices: tuple[int, ...], whole: Any, member: Any) -> Any:
    if not indices:
        return member
    at = indices[0]
    return (*whole[:at], _insert_member(indices[1:], whole[at], member), *whole[at + 1 :])


def reduce_logic(name: str, a: Lanes[Bits]) -> Lanes[Bits]:
    """`or` or `and` of all lanes, where one defined bit can decide whatever the others are."""
    flip = -1 if name == "and" else 0
    value = a.value ^ flip if flip else a.value
    merge = Bits.any if value.width == 1 else partial(_in_halves, Bits.__or__)
    undef = a.undef and merge(a.undef) & ~merge(value & ~a.undef)
    return Lanes(merge(value) ^ flip, undef, a.poison and a.poison.any())


def _in_halves(combine: Callable[[Bits, Bits], Bits], a: Bits) -> Bits:
    while a.count > 1:
        half = a.count // 2
        merged = combine(a.take(tuple(range(half))), a.take(tuple(range(half, 2 * half))))
        a = merged.concat(a.take((a.count - 1,))) if a.count % 2 else merged
    return a


def _reduction(of_floats: bool, arity: int, apply: Callable[..., Lanes[Bits]]) -> Build:
    def build(site: Site) -> Meaning | None:
        sound = has_lanes(site.type) and isinstance(site.type, FloatType) == of_floats
        if not sound or [v.type.scalar for v in site.operands] != [site.type] * arity:
            return None
        return Meaning(site.operands, partial(apply, site))

    return build


def _reduced(value: Bits, a: Lanes[Bits]) -> Lanes[Bits]:
    return Lanes(value).tainted(a.undef and a.undef.any(), a.poison and a.poison.any())


def _reduce_integers(name: str, _: Site, a: Lanes[Bits]) -> Lanes[Bits]:
    def combine(x: Bits, y: Bits) -> Bits:
        pick = {"min": least, "max": most}.get(name[1:])
        return pick(x, y, name[0] == "s") if pick else x.binary(name, y)

    if name in ("and", "or"):
        return reduce_logic(name, a)
    return _reduced(_in_halves(combine, a.value), a)


def _reduce_extreme(name: str, site: Site, a: Lanes[Bits]) -> Lanes[Bits]:
    combine = partial(floats.extreme, "max" in name, name.endswith("imum"), site.float_type())
    return _reduced(_in_halves(combine, a.value), a)


def _reduce_in_order(name: str, site: Site, start: Lanes[Bits], a: Lanes[Bits]) -> Lanes[Bits]:
    total = start.value
    for lane in range(a.value.count):
        total = total.floating(name, site.float_type(), a.value.take((lane,)))
    return _reduced(total, start.concat(a))


def _plain(apply: Callable[..., Any], carries: int) -> Build:
    return lambda site: Meaning(site.operands, apply, carries=carries)


def _of_members(apply: Callable[..., Any]) -> Build:
    return lambda site: Meaning(site.operands, partial(apply, site.detail), carries=2)


def entries() -> Iterator[Entry]:
    yield Entry("select", "a choice for each lane, or one for all", _select)
    yield Entry("freeze", "undefined bits become 0", _plain(_freeze, 0))
    summary = "one lane; poison if the index lies outside"
    yield Entry("extractelement", summary, _plain(_extract, 1))
    yield Entry("insertelement", summary, _plain(_insert, 2))
    yield Entry("shufflevector", "lanes of two vectors", _shuffle)
    yield Entry("extractvalue", "one member", _of_members(_extract_member))
    yield Entry("insertvalue", "one member", _of_members(_insert_member))
    prefix = "llvm.vector.reduce."
    for name in ("add", "mul", "and", "or", "xor", "smin", "smax", "umin", "umax"):
        build = _reduction(False, 1, partial(_reduce_integers, name))
        yield Entry(prefix + name, "integer reduction", build)
    for name in ("fmin", "fmax", "fminimum", "fmaximum"):
        build = _reduction(True, 1, partial(_reduce_extreme, name))
        yield Entry(prefix + name, "float reduction", build, Exactness.DENORMALS)
    for name in ("fadd", "fmul"):
        build = _reduction(True, 2, partial(_reduce_in_order, name))
        yield Entry(prefix + name, "float reduction, from lane 0 up", build, Exactness.ROUNDED)
