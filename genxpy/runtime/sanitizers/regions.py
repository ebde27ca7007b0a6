"""The sanitizer `region-out-of-bounds`."""

from __future__ import annotations

from genxpy.ir import RegionCall, WrRegion
from genxpy.runtime.array_bits import Array
from genxpy.runtime.events import Event
from genxpy.runtime.sanitizer import Sanitizer, distinct


class RegionOutOfBounds(Sanitizer):
    """A region leaves its vector, or crosses the parent width that it states."""

    name = "region-out-of-bounds"
    events = frozenset({Event.REGION})

    def on_events(self, rows: Array) -> None:
        for row, count in distinct(rows, "site", "size"):
            op = self.launch.sites[row["site"]]
            assert isinstance(op, RegionCall)
            region, offset, crosses = op.region, int(row["address"]), row["size"]
            pattern = region.pattern
            if op.is_multi_indirect:
                pattern = tuple([i * region.stride for i in range(region.width)])
            elif crosses:
                pattern = pattern[row["lane"] - row["lane"] % region.width :][: region.width]
            low, high = (offset // region.element_bytes + end(pattern) for end in (min, max))
            lanes = f"lanes {low}..{high}" if low < high else f"lane {low}"
            fact = f"the region {'writes' if isinstance(op, WrRegion) else 'reads'} {lanes}"
            fact += f" of {op.whole_type}"
            if crosses:
                fact += f", across a multiple of its parent width, {op.parent_width}"
                why = "the compiler merges regions on the promise that no row does so"
            else:
                why = "the hardware would use the registers of other values"
            self.report(row, fact, notes=[f"its offset is {offset} bytes; {why}"], count=count)
