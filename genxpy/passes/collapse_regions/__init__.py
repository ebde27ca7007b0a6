"""`collapse-regions`: fewer region calls, by following each lane back to where it was made."""

from __future__ import annotations

from genxpy.framework import Pass
from genxpy.ir import Module


class CollapseRegions(Pass):
    """Merge chains of region reads and writes, and drop those that change nothing."""

    name = "collapse-regions"
    once: bool = False
    """Sweep once, not to a fixed point: for a pipeline that repeats anyway."""

    def run(self, module: Module) -> None:
        from genxpy.framework.rewrite.driver import apply_patterns
        from genxpy.passes.collapse_regions import offsets, reads, writes
        from genxpy.passes.region_shapes import settle, unsettled_functions

        patterns = (*offsets.PATTERNS, *reads.PATTERNS, *writes.PATTERNS)
        for function in unsettled_functions(module, self.name):
            # A pattern looks further back than the driver knows, so one sweep may not be enough.
            while apply_patterns(function, patterns, self):
                if self.once:
                    break
            else:
                settle(function, self.name)
