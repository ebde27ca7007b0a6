"""Finds the line of the kernel's own source that an instruction came from."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain

from genxpy.diagnostics import Location
from genxpy.ir import CallSite, Function, Instruction, MDNode

# The headers of SYCL, ESIMD, CM and the C++ library.
_HEADER = re.compile(r"(^|/)include(_llvm)?/(\./)*(sycl|CL|cm|c\+\+|[\w-]+-linux-gnu)/")
_MOST_CALLS = 8


def source_location(
    unit: Instruction | Function, calls: Sequence[Instruction] = ()
) -> Location | None:
    """The innermost frame of the `inlinedAt` chain that lies outside the compiler's headers.

    Code that is all in headers gives its innermost frame. A kernel whose own entry is in a header,
    as a SYCL kernel's is, gives the first of its lines that is not. `None` without debug info.
    """
    frames = _frames(unit.metadata.get("dbg"))
    own = _first_own(frames)
    if own is None and isinstance(unit, Instruction):
        own = next(iter(_own_frames(unit, calls)), None)
    if own is None and frames and isinstance(unit, Function):
        inside = (_first_own(_frames(op.metadata.get("dbg"))) for op in unit.instructions)
        own = next(filter(None, inside), None)
    return own or next((frame for frame in frames if frame.line), None)


def nearest_line(op: Instruction) -> Location | None:
    """Its own line or, since hoisted and merged code loses that, the line of a neighbour."""
    near = (v for v in chain([op], op.users, op.operands) if isinstance(v, Instruction))
    places = filter(None, map(source_location, near))
    return next((place for place in places if not is_header(place.file)), source_location(op))


def place_of(op: Instruction) -> str:
    """`FILE:LINE`, in the source if debug info says, and else in the IR."""
    place = source_location(op) or op.location
    return str(Location(place.file or "<text>", place.line))


def whereabouts(op: Instruction) -> str:
    """For a sentence: `at FILE:LINE` in the source if debug info says, else `on line N`."""
    return f"at {place_of(op)}" if source_location(op) else f"on line {op.line}"


def call_notes(op: Instruction, calls: Sequence[Instruction] = ()) -> list[str]:
    """A note for each call in the source that led to it: the inlined ones, and then `calls`."""
    if not (lines := own_lines(op, calls)):
        return [f"called from {call.function.label} on line {call.line}" for call in calls]
    return [f"called from {line}" for line in lines[1 : _MOST_CALLS + 1]]


def own_lines(op: Instruction, calls: Sequence[Instruction] = ()) -> tuple[Location, ...]:
    """Its line outside the compiler's headers, and those of the calls that led there."""
    return tuple({Location(frame.file, frame.line): None for frame in _own_frames(op, calls)})


def is_own(node: MDNode) -> bool:
    """Whether a node of debug info, such as a variable, lies outside the compiler's headers."""
    return not is_header(_file(node))


def _own_frames(op: Instruction, calls: Sequence[Instruction]) -> list[Location]:
    """Beyond `calls`, it follows a function's call if that has only one."""
    path = [op, *calls]
    while "dbg" in op.metadata and len(path) < _MOST_CALLS and path[-1].function.use_count == 1:
        user = next(iter(path[-1].function.users))
        if not isinstance(user, CallSite) or user.is_erased:
            break
        path.append(user)
    frames = [frame for each in path for frame in _frames(each.metadata.get("dbg"))]
    return [frame for frame in frames if frame.line and not is_header(frame.file)]


def _first_own(frames: list[Location]) -> Location | None:
    return next((frame for frame in frames if frame.line and not is_header(frame.file)), None)


def is_header(file: str | None) -> bool:
    return bool(_HEADER.search((file or "").replace("\\", "/")))


def _frames(node: object) -> list[Location]:
    frames, seen = [], set()
    while isinstance(node, MDNode) and node not in seen:
        seen.add(node)
        if file := _file(node):
            frames.append(Location(file, _number(node, "line"), _number(node, "column")))
        node = node.field("inlinedAt")
    return frames


def _file(scope: object) -> str | None:
    seen = set()
    while isinstance(scope, MDNode) and scope not in seen:
        seen.add(scope)
        if isinstance(name := scope.field("filename"), str):
            folder = scope.field("directory")
            return _path(folder if isinstance(folder, str) else "", name, os.getcwd())
        scope = scope.field("file") or scope.field("scope")
    return None


@lru_cache(256)
def _path(folder: str, name: str, here: str) -> str:
    """One that opens from the current folder. If the file is not there, its name as it stands."""
    path = os.path.join(folder, name)
    if os.path.isabs(name) or "\0" in path or not os.path.isfile(path):
        return name
    path = os.path.normpath(path) if os.path.isfile(os.path.normpath(path)) else path
    return path.removeprefix(os.path.join(here, ""))


def _number(node: MDNode, field: str) -> int | None:
    number = node.field(field)
    return number if isinstance(number, int) and number > 0 else None
