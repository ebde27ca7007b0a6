"""The rule `region-out-of-bounds`."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from genxpy import analysis
from genxpy.framework import Rule
from genxpy.genx import Region
from genxpy.ir import Block, Function, GenXIntrinsic, RdRegion, RegionCall, Value, WrRegion, as_int

if TYPE_CHECKING:
    from genxpy.analysis import Range
    from genxpy.diagnostics import Severity

_UNBOUNDED = 1 << 15


class _Row(NamedTuple):
    """Lanes that share one offset: the lowest and the highest of them at offset 0."""

    lowest: int
    highest: int

    def fitting(self, lanes: int, size: int) -> tuple[int, int]:
        """The lowest and the highest byte offset that keep it inside. An offset rounds down."""
        return -self.lowest * size, (lanes - self.highest) * size - 1


@lru_cache(maxsize=1 << 12)
def _span(vstride: int, width: int, stride: int, count: int) -> _Row:
    pattern = Region(vstride, width, stride, count).pattern
    return _Row(min(pattern), max(pattern))


class RegionOutOfBounds(Rule):
    """A region reads or writes lanes outside its vector."""

    name = "region-out-of-bounds"

    def visit_function(self, function: Function) -> None:
        self._possible: dict[tuple[Value, Block, int, int], str] = {}

    def visit_rd_region(self, op: RdRegion) -> None:
        self._check(op)

    def visit_wr_region(self, op: WrRegion) -> None:
        self._check(op)

    def visit_genx_intrinsic(self, op: GenXIntrinsic) -> None:
        """A predicate's region is consecutive, and its offset counts lanes."""
        given = op.named_operands if op.has_trait("moves-lanes") else {}
        if "offset" not in given or "stride" in given:
            return
        verb, part = ("writes", given["new"]) if "new" in given else ("reads", op)
        first, lanes = as_int(given["offset"]), op.arguments[0].type.lanes
        if first is not None and not 0 <= first <= lanes - part.type.lanes:
            touched = range(first, first + part.type.lanes)
            message = f"{op.label} {verb} {analysis.lane_list(touched)} of {_whole(op)}"
            limit = f"the offset counts lanes, and at most {lanes - len(touched)} fits"
            self.report(op, message, notes=[f"{analysis.lane_strip(lanes, touched)}   {limit}"])

    def _check(self, op: RegionCall) -> None:
        region, lanes = op.region, op.operands[0].type.lanes
        size, offset = region.element_bytes, region.byte_offset
        row = _span(region.vstride, region.width, region.stride, region.count)
        low, high = row.fitting(lanes, size)
        if offset is not None and low <= offset <= high:
            return
        if offset is None and not op.is_multi_indirect:
            value, block = op.offset_operand, op.block
            # A tile's read and its write back share an offset, and so the verdict.
            if note := self._possible.get(key := (value, block, low, high)):
                self._report_possible(op, note)
                return
            found = analysis.ranges(block.function).of(value, block)
            if found is None or low <= found.low <= found.high <= high:
                return
            if found.within(low, high) and not analysis.sure_cases(value, block):
                note = self._possible[key] = _doubt(
                    value, found, f"{low} to {high + 1 - size} fits; "
                )
                self._report_possible(op, note)
                return
        known = analysis.ranges(op.function)
        if not op.is_well_formed:
            return
        offsets = known.lanes(op.offset_operand, None if offset is not None else op.block)
        enabled, is_masked = _enabled(op)
        rows = _rows(op, enabled)
        if not offsets or not any(
            _leaves(*pair, lanes, size) for pair in zip(rows, offsets, strict=True)
        ):
            return
        # A variable mask may be what keeps a write inside.
        certain: Severity = "warning" if is_masked else "error"
        if _always_leaves(rows, offsets, lanes, size):
            self._report(op, enabled, offsets, certain, "")
            return
        for given in () if is_masked else analysis.sure_cases(op.offset_operand, op.block):
            then = known.lanes(op.offset_operand, given=given)
            if then and _always_leaves(rows, then, lanes, size):
                self._report(op, enabled, then, "warning", f" when {given}")
                return
        fits = f"{low} to {high + 1 - size} fits; " * (not op.is_multi_indirect)
        value = op.offset_operand
        self._report_possible(op, _doubt(value, known.of(value, op.block), fits))

    def _report(
        self,
        op: RegionCall,
        enabled: list[int],
        offsets: Sequence[Range],
        severity: Severity,
        when: str,
    ) -> None:
        region, lanes = op.region, op.whole_type.lanes
        size, pattern = region.element_bytes, region.pattern
        # Of the offsets that it may have, the one nearest to 0 makes the mildest case.
        nearest = [min(offset.low, offset.high, key=abs) // size for offset in offsets]
        if op.is_multi_indirect:
            touched = [nearest[i // region.width] + pattern[i % region.width] for i in enabled]
        else:
            touched = [nearest[0] + pattern[i] for i in enabled]
        varies = any(offset.step for offset in offsets)
        before = len({lane for lane in touched if lane < 0})
        past = len({lane for lane in touched if lane >= lanes})
        facts = [f"{before} before the start"] * bool(before) + [f"{past} past the end"] * bool(
            past
        )
        what = analysis.lane_list(touched) + " or further out" * varies
        picture = f"{analysis.lane_strip(lanes, touched)}   {' and '.join(facts)}"
        notes = [f"{picture}; {_cause(op, offsets[0], when)}"]
        if severity == "warning" and not when:
            notes.append("only its mask can keep the write inside; shorten the region")
        self.report(op, f"{op.label} {_verb(op)}s {what} of {_whole(op)}{when}", severity, notes)

    def _report_possible(self, op: RegionCall, note: str) -> None:
        self.report(op, f"{op.label} may {_verb(op)} outside {_whole(op)}", "note", (note,))


def _doubt(value: Value, offset: Range | None, fits: str) -> str:
    is_bounded = offset and offset.high - offset.low < _UNBOUNDED
    fact = f"may be {offset}" if is_bounded else "is not bounded"
    way_out = "bound it with a mask, a remainder or a test"
    return f"the byte offset {value.label} {fact}; {fits}{way_out}"


def _enabled(op: RegionCall) -> tuple[list[int], bool]:
    """The positions that may be touched, and whether that depends on a variable mask."""
    count = op.region.count
    if not isinstance(op, WrRegion) or not op.is_masked:
        return list(range(count)), False
    flags = analysis.ranges(op.function).lanes(op.mask)
    flags = flags * count if len(flags) == 1 else flags
    return [i for i, flag in enumerate(flags) if flag.low], any(flag.step for flag in flags)


def _rows(op: RegionCall, enabled: list[int]) -> list[_Row | None]:
    """One for each offset; `None` where the mask switches all of it off."""
    region = op.region
    if not op.is_multi_indirect and len(enabled) == region.count:
        return [_span(region.vstride, region.width, region.stride, region.count)]
    width, pattern = region.width if op.is_multi_indirect else region.count, region.pattern
    rows: list[list[int]] = [[] for _ in range(region.count // width)]
    for position in enabled:
        rows[position // width].append(pattern[position % width])
    return [_Row(min(row), max(row)) if row else None for row in rows]


def _leaves(row: _Row | None, offset: Range, lanes: int, size: int) -> bool:
    return row is not None and offset.within(*row.fitting(lanes, size)) != offset


def _always_leaves(
    rows: list[_Row | None], offsets: Sequence[Range], lanes: int, size: int
) -> bool:
    pairs = zip(rows, offsets, strict=True)
    return any(row and offset.within(*row.fitting(lanes, size)) is None for row, offset in pairs)


def _verb(op: RegionCall) -> str:
    return "write" if isinstance(op, WrRegion) else "read"


def _whole(op: GenXIntrinsic) -> str:
    whole = op.operands[0]
    is_long = len(label := whole.label) >= 60 and label[0] != "%"
    return f"a constant {whole.type}" if is_long else f"{whole.type} {label}"


def _cause(op: RegionCall, offset: Range, when: str) -> str:
    region, lanes = op.region, op.whole_type.lanes
    size = region.element_bytes
    if op.is_multi_indirect:
        return f"each row has its own offset, in bytes, and the vector has {lanes * size}"
    row = _span(region.vstride, region.width, region.stride, region.count)
    low, high = row.fitting(lanes, size)
    if low > high:
        spans = f"{region} spans {row.highest - row.lowest + 1} lanes, so no offset fits"
        return f"{spans}; strides count elements, not bytes"
    limit = f"at least {low} is needed" if offset.low < low else f"at most {high + 1 - size} fits"
    if region.byte_offset is not None:
        return f"the offset {offset} is in bytes, and {limit}"
    in_loop = analysis.cycles(op.function).innermost(op.block)
    way_out = "; check the bounds of the loop" if in_loop else "; test for that value first"
    cause = f"the offset {op.offset_operand.label} is {offset}, in bytes, and {limit}"
    return cause + way_out * bool(when)
