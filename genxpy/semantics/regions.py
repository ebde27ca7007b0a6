"""Entries for regions, predicates and the masks of SIMD control flow."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from typing import TypeAlias

from genxpy.genx import Region
from genxpy.ir import I1, ConstantInt, RdRegion, RegionCall, Value, WrRegion
from genxpy.semantics.bits import Bits
from genxpy.semantics.entry import Build, Entry, Exactness, Meaning, Site, has_lanes
from genxpy.semantics.lanes import Lanes, signed_value
from genxpy.semantics.moves import at_index, read, write
from genxpy.semantics.vectors import reduce_logic

_Lanes: TypeAlias = Lanes[Bits]


@lru_cache(4096)
def _positions(region: Region, starts: tuple[int, ...]) -> tuple[int, ...]:
    """The lanes touched from one start, or from one start for each row."""
    if len(starts) == 1:
        return tuple([starts[0] + step for step in region.pattern])
    return tuple([start + i * region.stride for start in starts for i in range(region.width)])


def _starts(region: Region, offset: Bits) -> Bits:
    """Byte offsets as lane numbers. A misaligned one rounds down."""
    shift = region.element_bytes.bit_length() - 1
    return offset.resize(offset.width + 4, True).shift_right(shift, True) if shift else offset


def _known_starts(region: Region, offset: Bits) -> tuple[int, ...] | None:
    known = offset.known()
    size = region.element_bytes
    return None if known is None else tuple([signed_value(n, offset.width) // size for n in known])


def _row(region: Region) -> Region:
    return Region(0, region.width, region.stride, region.width, None, region.element_bytes)


def _reach(region: Region, count: int) -> range:
    """The starts from which a region touches any of `count` lanes."""
    return range(-max(region.pattern), count - min(region.pattern))


def _read_from(region: Region, source: _Lanes, start: int) -> _Lanes:
    bits = source.value
    if not 0 <= start < bits.count:
        return Lanes.all_undef(type(bits), bits.width, region.count)
    return read(source, _positions(region, (start,)))


def _read(region: Region, source: _Lanes, offset: _Lanes) -> _Lanes:
    count, starts = source.value.count, _known_starts(region, offset.value)
    if starts is not None and len(starts) == 1:
        result = _read_from(region, source, starts[0])
    elif starts is not None:
        result = read(source, _positions(region, starts))
    elif offset.value.count == 1:
        start = _starts(region, offset.value)
        result = at_index(start, True, range(count), partial(_read_from, region, source))
    else:
        row, each = _row(region), _starts(region, offset.value)
        result, *others = [
            at_index(
                each.take((i,)),
                True,
                _reach(row, count),
                lambda s: read(source, _positions(row, (s,))),
            )
            for i in range(each.count)
        ]
        for other in others:
            result = result.concat(other)
    if offset.is_defined:
        return result
    offset = _offset_of_each_lane(region, offset)
    return result.tainted(offset.undef_lanes(), offset.poison)


def _offset_of_each_lane(region: Region, offset: _Lanes) -> _Lanes:
    width = region.count // offset.value.count
    return offset.take(tuple([lane // width for lane in range(region.count)]))


def _write(
    region: Region, old: _Lanes, new: _Lanes, offset: _Lanes, mask: _Lanes | None = None
) -> _Lanes:
    starts = _known_starts(region, offset.value)
    mask = mask and mask.spread(region.count)
    if starts is not None:
        result = write(old, new, _positions(region, starts), mask)
    else:
        result, each = old, _starts(region, offset.value)
        part = region if each.count == 1 else _row(region)
        for i in range(each.count):
            lanes = tuple(range(i * part.count, (i + 1) * part.count))
            case = partial(_write_from, part, result, new.take(lanes), mask and mask.take(lanes))
            result = at_index(each.take((i,)), True, _reach(part, old.value.count), case)
    if offset.is_defined:
        return result
    # An enabled lane with an undefined offset could land anywhere.
    offset = _offset_of_each_lane(region, offset)
    if mask:
        offset = mask.select(offset, Lanes(offset.value))
    return result.tainted(
        offset.undef and offset.undef.any(), offset.poison and offset.poison.any()
    )


def _write_from(region: Region, old: _Lanes, new: _Lanes, mask: _Lanes | None, at: int) -> _Lanes:
    return write(old, new, _positions(region, (at,)), mask)


def _is_sound(op: object) -> bool:
    if not isinstance(op, RegionCall) or not op.is_well_formed or not has_lanes(op.type):
        return False
    return op.region.element_bytes in (1, 2, 4, 8, 16)


def _read_region(site: Site) -> Meaning | None:
    op = site.detail
    if not isinstance(op, RdRegion) or not _is_sound(op):
        return None
    region = op.region
    positions = region.indices
    if positions and 0 <= positions[0] < op.source.type.lanes:
        return Meaning((op.source,), partial(read, positions=positions), carries=1)
    return Meaning((op.source, op.offset_operand), partial(_read, region), carries=1)


def _write_region(site: Site) -> Meaning | None:
    op = site.detail
    if not isinstance(op, WrRegion) or not _is_sound(op):
        return None
    region, mask = op.region, (op.mask,) if op.is_masked else ()
    positions = region.indices
    if positions is None:
        operands = (op.old, op.new, op.offset_operand, *mask)
        return Meaning(operands, partial(_write, region), carries=2)

    def apply(old: _Lanes, new: _Lanes, mask: _Lanes | None = None) -> _Lanes:
        return write(old, new, positions, mask)

    return Meaning((op.old, op.new, *mask), apply, carries=2)


def _are_predicates(*values: Value | Site) -> bool:
    return all(value.type.scalar is I1 for value in values)


def _read_predicate(site: Site) -> Meaning | None:
    match site.operands:
        case (source, ConstantInt(value=start)) if _are_predicates(site, source):
            positions = tuple(range(start, start + site.type.lanes))
            return Meaning((source,), partial(read, positions=positions), carries=1)
    return None


def _write_predicate(masks: int, site: Site) -> Meaning | None:
    match site.operands:
        case (old, new, ConstantInt(value=start), *mask) if _are_predicates(site, new):
            if [value.type for value in (old, *mask)] != [site.type] * (1 + masks):
                return None
            positions = tuple(range(start, start + new.type.lanes))

            def apply(old: _Lanes, new: _Lanes, mask: _Lanes | None = None) -> _Lanes:
                return write(old, new, positions, mask and read(mask, positions))

            return Meaning((old, new, *mask), apply, carries=2)
    return None


def _reduction(name: str) -> Build:
    def build(site: Site) -> Meaning | None:
        sound = site.type is I1 and len(site.operands) == 1 and _are_predicates(*site.operands)
        return Meaning(site.operands, partial(reduce_logic, name)) if sound else None

    return build


def _inverse(a: _Lanes) -> _Lanes:
    return Lanes(~a.value, a.undef, a.poison)


def _goto(enabled: _Lanes, resume: _Lanes, stay: _Lanes) -> tuple[_Lanes, ...]:
    low, clear = tuple(range(stay.value.count)), Lanes(stay.value.like(0))
    before = enabled.take(low)
    after = before.select(stay, clear)
    waiting = before.select(stay.select(resume, _inverse(clear)), resume)
    return write(enabled, after, low), waiting, _inverse(reduce_logic("or", after))


def _join(enabled: _Lanes, resume: _Lanes) -> tuple[_Lanes, ...]:
    low = tuple(range(resume.value.count))
    after = resume.select(Lanes(resume.value.like(1)), enabled.take(low))
    return write(enabled, after, low), _inverse(reduce_logic("or", after))


def _simd_flow(apply: Callable[..., tuple[_Lanes, ...]], arity: int) -> Build:
    def build(site: Site) -> Meaning | None:
        types = [operand.type for operand in site.operands]
        if len(types) != arity or not _are_predicates(*site.operands):
            return None
        sound = types[1] is types[-1] and types[1].lanes <= types[0].lanes
        sound &= getattr(site.type, "fields", None) == (*types[: arity - 1], I1)
        return Meaning(site.operands, apply) if sound else None

    return build


def _mask_as_number(arity: int, site: Site) -> Meaning | None:
    """Saving, lifting and restoring the execution mask: its bits are the last operand's."""
    if len(site.operands) != arity:
        return None
    types = (site.type, site.operands[-1].type)
    if not all(has_lanes(type) and site.layout.bits(type) == 32 for type in types):
        return None
    return Meaning(site.operands[-1:], partial(Lanes.regroup, width=site.width()))


def entries() -> Iterator[Entry]:
    genx, pinned = "llvm.genx.", Exactness.PINNED
    reads = "region read; undef for a lane outside, and for all if the one start is outside"
    writes = "region write; the last writer of a lane wins, and a lane outside is dropped"
    for kind in "if":
        yield Entry(f"{genx}rdregion{kind}", reads, _read_region)
        yield Entry(f"{genx}wrregion{kind}", writes, _write_region)
    yield Entry(genx + "wrconstregion", writes, _write_region, pinned)
    yield Entry(genx + "rdpredregion", "part of a predicate", _read_predicate)
    yield Entry(genx + "wrpredregion", "part of a predicate", partial(_write_predicate, 0))
    yield Entry(genx + "wrpredpredregion", "part of a predicate", partial(_write_predicate, 1))
    yield Entry(genx + "any", "whether any or all lanes are set", _reduction("or"))
    yield Entry(genx + "all", "whether any or all lanes are set", _reduction("and"))
    summary = "the new execution and resume masks, and whether no lane is left"
    yield Entry(genx + "simdcf.goto", summary, _simd_flow(_goto, 3), pinned)
    yield Entry(genx + "simdcf.join", summary, _simd_flow(_join, 2), pinned)
    for name, arity in (("savemask", 1), ("unmask", 2), ("remask", 2)):
        summary = "the execution mask to or from a number"
        yield Entry(f"{genx}simdcf.{name}", summary, partial(_mask_as_number, arity), pinned)
