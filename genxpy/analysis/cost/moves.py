"""How many hardware instructions it takes to cover some lanes, or to move them."""

from __future__ import annotations

from functools import lru_cache

from genxpy.genx import Region, Target

MOST_LANES = 32
_SIZES = (32, 16, 8, 4, 2)


def pieces(lanes: int, lane_bytes: int, target: Target, most: int = MOST_LANES) -> int:
    """An instruction takes a power of two of lanes, and each operand lies in two registers."""
    width = max(min(most, 2 * target.grf_bytes // max(lane_bytes, 1)), 1)
    return lanes // width + (lanes % width).bit_count()


def copy_cost(to: tuple[int, ...], source: tuple[int, ...], size: int, target: Target) -> int:
    """The moves that copy the lanes `source` of one vector to the lanes `to` of another."""
    count = _move_count(to, source, size, target.grf_bytes)
    if target.grf_bytes > 32 and size < 4 and len(to) > 1:
        if to[1] - to[0] == 1 and (source[1] - source[0]) * size > 4:
            return 2 * count  # far lanes go to dwords first, and are packed from there
        if to[1] - to[0] > 1 and size == 1:
            return count + len(to) // 32 * 3  # half of each register goes in ever smaller parts
    return count


@lru_cache(maxsize=1 << 12)
def _move_count(to: tuple[int, ...], source: tuple[int, ...], size: int, grf_bytes: int) -> int:
    done = count = 0
    while done < len(to):
        done += next(
            (
                lanes
                for lanes in _SIZES
                if done + lanes <= len(to)
                and _is_operand(to[done : done + lanes], size, grf_bytes, True)
                and _is_operand(source[done : done + lanes], size, grf_bytes, False)
            ),
            1,
        )
        count += 1
    return count


@lru_cache(maxsize=1 << 14)
def _is_operand(lanes: tuple[int, ...], size: int, grf_bytes: int, write: bool) -> bool:
    if max(lanes) * size // grf_bytes - min(lanes) * size // grf_bytes > 1:
        return False
    region = Region.from_indices(lanes, size)
    if region is None or (write and region.rows > 1):
        return False
    return region.is_one_move(grf_bytes, write=write)


def region_cost(region: Region, target: Target, *, write: bool = False) -> int:
    """The `mov`s that copy a region to a packed vector or, with `write`, a packed vector to it.

    A variable offset counts as 0, and adds one instruction for the address.
    """
    lanes, packed = region.indices or region.pattern, tuple(range(region.count))
    to, source = (lanes, packed) if write else (packed, lanes)
    return copy_cost(to, source, region.element_bytes, target) + (not region.indices)
