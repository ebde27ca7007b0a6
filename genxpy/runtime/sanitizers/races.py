"""The sanitizers `slm-race`, `global-race` and `missing-fence`."""

from __future__ import annotations

from collections.abc import Iterator
from math import prod

from genxpy.analysis.memory.messages import decode
from genxpy.analysis.source.location import source_location
from genxpy.diagnostics import Severity
from genxpy.ir import Function, Instruction
from genxpy.runtime.array_bits import Array
from genxpy.runtime.grid import Position
from genxpy.runtime.ordering.conflicts import EVENTS, Conflict, Conflicts, Party
from genxpy.runtime.ordering.sites import POLLS, site_of
from genxpy.runtime.sanitizer import Report, Sanitizer

_DEVICE_FENCE = "fence<memory_kind::global, fence_flush_op::{}, fence_scope::gpu>()"


class _OnConflicts(Sanitizer):
    events = EVENTS

    def on_events(self, rows: Array) -> None:
        if prod(self.launch.grid.groups) * prod(self.launch.grid.local) > 1:
            for conflict, count in self.launch.shared(Conflicts).among(rows):
                if self.takes(conflict):
                    self._tell(self.worded(conflict)._replace(count=count))

    def takes(self, conflict: Conflict) -> bool:
        raise NotImplementedError

    def worded(self, conflict: Conflict) -> Report:
        raise NotImplementedError

    def _position(self, party: Party) -> Position:
        return self.launch.grid.position(*divmod(party.thread, prod(self.launch.grid.local)))

    def _mention(self, what: str, party: Party) -> list[str]:
        return self.launch.mention(what, party.op, self._position(party))

    def _byte(self, conflict: Conflict) -> str:
        return self.launch.bytes_at(conflict.row["local"], conflict.byte)


class GlobalRace(_OnConflicts):
    """Two threads touch one byte of global memory, one changes it, and nothing orders them."""

    name = "global-race"
    _is_local = False

    def takes(self, conflict: Conflict) -> bool:
        return conflict.row["local"] == self._is_local and not conflict.hand_over

    def worded(self, conflict: Conflict) -> Report:
        earlier, later = conflict.earlier, conflict.later
        other = self._position(earlier)
        is_near = other.group == self._position(later).group
        line = (source_location(earlier.op) or earlier.op).line
        message = (
            f"race on {self._byte(conflict)}, which {other.label if is_near else other} "
            f"{earlier.done} on line {line}, with "
            + ("no barrier between" if is_near else "nothing to order the two")
        )
        notes = [
            *self._mention(f"the other {earlier.noun}", earlier),
            *["work-groups run in any order, or at once, and no barrier joins two"] * (not is_near),
        ]
        report = self._report(conflict.row, message, "error", notes, 1)
        return report._replace(others=(earlier.op,), lane=_lane(conflict))


class SlmRace(GlobalRace):
    """Two threads touch a byte of shared local memory, one changes it, and nothing orders them."""

    name = "slm-race"
    _is_local = True


class MissingFence(_OnConflicts):
    """Data is handed over by a barrier or a flag, with no fence of the right scope."""

    name = "missing-fence"

    def takes(self, conflict: Conflict) -> bool:
        return bool(conflict.hand_over)

    def worded(self, conflict: Conflict) -> Report:
        earlier, later, hand_over = conflict.earlier, conflict.later, conflict.hand_over
        assert hand_over is not None
        giver, taker = self._position(earlier), self._position(later)
        signal, observer, is_released, weak, thread = hand_over
        is_barrier = bool((message := decode(signal)) and message.barrier)
        if observer is later.op and site_of(observer).traits & POLLS and earlier.changes:
            fact = f"this loop waits for {giver} to write {self._byte(conflict)}, but has no fence"
            fact, where = f"{fact} that makes it look again", "into the loop"
        elif is_released:
            fact = f"this flag hands over {self._byte(conflict)} from {giver}, but no fence follows"
            fact, where = f"{fact} that lets the {later.noun} see it", "after this line"
        else:
            means = "barrier" if is_barrier else "flag"
            fact = f"this {means} hands over {self._byte(conflict)} to {taker}, but no fence"
            fact, where = f"{fact} before it completes the {earlier.noun}", "before this line"
        notes = [*self._mention(f"the {earlier.noun}", earlier)]
        if observer is not later.op or not is_released:
            notes += self._mention(f"the later {later.noun}", later)
        if is_released and signal is not earlier.op:
            notes += self.launch.mention("the signal", signal)
        if not is_released and observer not in (later.op, signal):
            notes += self.launch.mention("the wait for it", observer)
        notes += [note for fence in weak[:3] for note in self._too_weak(fence)]
        is_far = giver.group != taker.group
        notes.append(f"put {_needed(self.launch.kernel, conflict, is_far)} {where}")
        # The older fence's "global" is not documented to leave out shared local memory.
        may_suffice = conflict.row["local"] and any(
            "flags" in op.named_operands and site_of(op).before for op in weak
        )
        severity: Severity = "warning" if may_suffice else "error"
        report = self._report(conflict.row, fact, severity, notes, 1)._replace(lane=None)
        op = observer if is_released else signal
        position = self._position(Party(op, thread, 0))
        return report._replace(op=op, position=position, others=(earlier.op, later.op))

    def _too_weak(self, op: Instruction) -> Iterator[str]:
        if (message := decode(op)) and (fence := message.fence):
            memory = " and ".join(fence.spaces) or "no"
            what = f"a fence that is too weak ({memory} memory, {fence.scope} scope)"
            yield from self.launch.mention(what, op)


def _needed(kernel: Function, conflict: Conflict, is_far: bool) -> str:
    """In the kernel's own language."""
    is_released = conflict.hand_over and conflict.hand_over.is_released
    if "VCFunction" not in kernel.attributes and "dllexport" not in kernel.qualifiers:
        order, scope = "acquire" if is_released else "release", "device" if is_far else "work_group"
        return f"atomic_fence(memory_order::{order}, memory_scope::{scope})"
    if is_far:
        return _DEVICE_FENCE.format("invalidate" if is_released else "evict")
    return f"fence<memory_kind::{'local' if conflict.row['local'] else 'global'}>()"


def _lane(conflict: Conflict) -> int | None:
    """A block has one address, so it is the lane of the vector that holds the byte."""
    row, op = conflict.row, conflict.later.op
    message = decode(op)
    if not message or message.lanes > 1:
        return int(row["lane"])
    lanes = (message.data or op).type.lanes
    return None if message.clips else int((conflict.byte - row["address"]) * lanes // row["size"])
