"""The sanitizer `misaligned-access`."""

from __future__ import annotations

from typing import Any

import numpy as np

from genxpy.analysis.memory.messages import decode
from genxpy.analysis.memory.view import plan_of
from genxpy.diagnostics import Severity
from genxpy.ir import Instruction, MemoryAccess
from genxpy.runtime.array_bits import Array
from genxpy.runtime.sanitizer import Sanitizer, distinct
from genxpy.semantics.entry import has_lanes


class MisalignedAccess(Sanitizer):
    """An address lacks the alignment that its message needs, or that its `align` states."""

    name = "misaligned-access"

    def on_launch(self) -> None:
        self._low_bits = np.zeros(0, np.int64)

    def on_access(self, rows: Array) -> None:
        if new := self.launch.sites[len(self._low_bits) :]:
            self._low_bits = np.append(self._low_bits, [_alignment(op) - 1 for op in new])
        excess = rows["address"] & self._low_bits.take(rows["site"])
        if excess.any():
            rows = rows[excess != 0]
            rows["pitch"] = np.minimum(rows["address"] & -rows["address"], 1 << 30)
            for row, count in distinct(rows, "site", "pitch"):
                self._misaligned(row, count)

    def _misaligned(self, row: Any, count: int) -> None:
        op, needed = self.launch.sites[row["site"]], self._low_bits[row["site"]] + 1
        place = self.launch.bytes_at(row["local"], int(row["address"]))
        fact = f"the access at {place} is aligned to {row['pitch']}"
        if not isinstance(op, MemoryAccess):
            advice = "move the data, or use an access with narrower elements"
            self.report(row, f"{fact}, but the message needs {needed}", notes=[advice], count=count)
            return
        # No message needs more alignment than it has bytes, whatever ESIMD's default promises.
        severity: Severity = "note" if row["pitch"] >= row["size"] & -row["size"] else "error"
        advice = "state the alignment that the address has, as with properties{alignment<N>}"
        self.report(row, f"{fact}, but the code promises {needed}", severity, [advice], count=count)


def _alignment(op: Instruction) -> int:
    """Of each of its rows. That of a 2D block or a struct does not hold for all of them."""
    message = decode(op)
    if not message or plan_of(message).image or op.has_trait("copies-memory"):
        return 1
    layout = plan_of(message).layout
    if not has_lanes((message.data or op).type) and isinstance(op, MemoryAccess):
        return message.alignment if message.atomic else 1
    steps = [message.alignment, *(layout.offsets[1:] if layout else ()), layout and layout.step]
    return min(step & -step for step in steps if step)
