"""Finds the line of the kernel's own source that an instruction came from."""

from __future__ import annotations

import re

from genxpy.diagnostics import Location
from genxpy.ir import Function, Instruction, MDNode

# The headers of SYCL, ESIMD, CM and the C++ library.
_HEADER = re.compile(r"(^|/)include(_llvm)?/(\./)*(sycl|CL|cm|c\+\+|[\w-]+-linux-gnu)/")


def source_location(unit: Instruction | Function) -> Location | None:
    """The innermost frame of the `inlinedAt` chain that lies outside the compiler's headers.

    Code that is all in headers gives its innermost frame. A kernel whose own entry is in a header,
    as a SYCL kernel's is, gives the first of its lines that is not. `None` without debug info.
    """
    frames = _frames(unit.metadata.get("dbg"))
    own = _first_own(frames)
    if own is None and frames and isinstance(unit, Function):
        inside = (_first_own(_frames(op.metadata.get("dbg"))) for op in unit.instructions)
        own = next(filter(None, inside), None)
    return own or next((frame for frame in frames if frame.line), None)


def _first_own(frames: list[Location]) -> Location | None:
    for frame in frames:
        if frame.line and not _HEADER.search((frame.file or "").replace("\\", "/")):
            return frame
    return None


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
            return name
        scope = scope.field("file") or scope.field("scope")
    return None


def _number(node: MDNode, field: str) -> int | None:
    number = node.field(field)
    return number if isinstance(number, int) and number > 0 else None
