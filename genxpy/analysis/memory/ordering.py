"""Decodes fences and barriers."""

from __future__ import annotations

from genxpy.analysis.memory.operands import Operands, expect
from genxpy.analysis.memory.view import SCOPES, Barrier, Fence, Message, Plan, Space

_LSC_UNITS: tuple[Space, ...] = ("global", "global", "typed", "local")
_FLUSHES = ("none", "evict", "invalidate", "discard", "clean", "flushl3")
_FLUSH_L3, _LOCAL_ONLY, _SCHEDULING_ONLY = 1 << 4, 1 << 5, 1 << 7
_SPIRV_SCOPES = ("system", "gpu", "group", "thread", "thread")  # a sub-group lies in one thread
_SPIRV_MEMORY: dict[int, Space] = {0x100: "local", 0x200: "global", 0x800: "typed"}
_LLVM_SCOPES = {"singlethread": "thread", "workgroup": "group", "device": "gpu"}


def without_access(
    given: Operands, fence: Fence | None = None, barrier: Barrier | None = None
) -> Message:
    space = fence.spaces[0] if fence and fence.spaces else None
    return Message(None, 0, False, given.get("mask"))._with(
        kind="barrier" if barrier else "fence",
        space=space,
        fence=fence,
        barrier=barrier,
        _plan=Plan(old=given.get("old")),
    )


def lsc_fence(given: Operands, space: Space, scope: int, flush: int) -> Message:
    expect(scope + 1 < len(SCOPES) and flush < len(_FLUSHES))
    return without_access(given, Fence((space,), SCOPES[scope + 1], _FLUSHES[flush]))


def fence(given: Operands) -> Message:
    if "sfid" in given:
        expect(given.number("sfid") < len(_LSC_UNITS))
        space = _LSC_UNITS[given.number("sfid")]
        return lsc_fence(given, space, given.number("scope"), given.number("operation"))
    if "semantics" in given:
        return without_access(given, _spirv_fence(given))
    if "flags" not in given:
        named = getattr(given.op.detail, "scope", None) or ""
        scope = _LLVM_SCOPES.get(named.strip('"'), "system")
        return without_access(given, Fence(("global", "local"), scope))
    flags = given.number("flags")
    if flags & _SCHEDULING_ONLY:
        return without_access(given, Fence((), "thread"))
    if flags & _LOCAL_ONLY:
        return without_access(given, Fence(("local",), "group"))
    # As ocloc compiles it for PVC, with or without the bit that commits.
    flush = "flushl3" if flags & _FLUSH_L3 else "none"
    return without_access(given, Fence(("global", "typed"), "gpu", flush))


def _spirv_scope(given: Operands, name: str) -> str:
    expect(given.number(name) < len(_SPIRV_SCOPES))
    return _SPIRV_SCOPES[given.number(name)]


def _spirv_fence(given: Operands) -> Fence:
    spaces = [space for bit, space in _SPIRV_MEMORY.items() if given.number("semantics") & bit]
    return Fence(tuple(spaces), _spirv_scope(given, "scope"))


def barrier(given: Operands) -> Message:
    name, field = given.words[-1], given.field
    signals, waits, fence = "Wait" not in name, "arrive" not in name.lower(), None
    if "signal" in given:
        signals = bool(given.number("signal"))
        waits = not signals
    if "execution_scope" in given:
        fence, scope = _spirv_fence(given), _spirv_scope(given, "execution_scope")
        if scope == "thread":
            return without_access(given, fence)
        expect(scope == "group")
    counts = field("producers") or field("threads"), field("consumers") or field("threads")
    return without_access(
        given, fence, Barrier(signals, waits, field("id"), *counts, field("role"))
    )
