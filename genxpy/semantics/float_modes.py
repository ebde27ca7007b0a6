"""The rounding and denormal modes that an instruction runs in, from every place that sets one.

A function states its mode by `"VCFloatControl"` or by `!spirv.ExecutionMode`. One that states none
runs in its caller's, and a kernel starts in `DEFAULT`. An instruction can have a rounding of its
own, and code can write the control register CR0. `"denormal-fp-math"` only permits flushing, and
Intel's vector compiler does not read it, so it states no mode.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from functools import reduce
from typing import NamedTuple

from genxpy.ir import (
    FloatType,
    Function,
    InlineAsm,
    Instruction,
    Module,
    Value,
    WritePredefReg,
    analysis,
    as_int,
)
from genxpy.ir.instructions.calls import CallSite
from genxpy.ir.instructions.decorations import ROUNDING, decoration

ATTRIBUTES = ("VCFloatControl", "CMFloatControl")
ROUNDINGS = ("RTE", "RTP", "RTN", "RTZ")
"""In the order of bits 4 and 5 of CR0."""
ROUNDING_BITS = 0x31  # of CR0: the rounding mode, and the non-IEEE mode
DENORMAL_BITS = {16: 0x400, 32: 0x80, 64: 0x40}
"""For each width, the bit of CR0 that keeps denormals."""

_DECORATED_ROUNDINGS = {0: "RTE", 1: "RTZ", 2: "RTP", 3: "RTN"}
# SPIR-V's execution modes. Each takes a width.
_ROUNDING_MODES = {4462: "RTE", 4463: "RTZ", 5620: "RTP", 5621: "RTN"}
_PRESERVE, _FLUSH, _ALTERNATIVE, _IEEE = 4459, 4460, 5622, 5623
_FLOAT_MODES = {*_ROUNDING_MODES, _PRESERVE, _FLUSH, _ALTERNATIVE, _IEEE}


class FloatMode(NamedTuple):
    """What CR0 says of floats."""

    rounding: str | None = "RTE"
    """One of `ROUNDINGS`; `None` if it is not known."""
    flushed: frozenset[int] | None = frozenset()
    """The widths whose denormals count as zero; `None` if they are not known."""
    alternative: bool | None = False
    """Whether infinities become the largest finite value; `None` if that is not known."""

    @classmethod
    def from_control(cls, bits: int) -> FloatMode:
        flushed = frozenset([width for width, bit in DENORMAL_BITS.items() if not bits & bit])
        return cls(ROUNDINGS[bits >> 4 & 3], flushed, bool(bits & 1))

    @property
    def control(self) -> int | None:
        """The bits of CR0, if all are known."""
        if self.rounding is None or self.flushed is None or self.alternative is None:
            return None
        kept = sum(bit for width, bit in DENORMAL_BITS.items() if width not in self.flushed)
        return ROUNDINGS.index(self.rounding) << 4 | kept | self.alternative

    @property
    def rounds_to_nearest(self) -> bool:
        return self.rounding == "RTE" and self.alternative is False

    def join(self, other: FloatMode) -> FloatMode:
        """What is known if either may hold."""
        return FloatMode._make([a if a == b else None for a, b in zip(self, other, strict=True)])


DEFAULT = FloatMode()
UNKNOWN = FloatMode(None, None, None)


def mode_of(op: Instruction) -> FloatMode:
    """What is certain of the mode each time that `op` runs."""
    mode = function_mode(op.function)
    if isinstance(op, CallSite) and op.attribute("strictfp") is not None:
        mode = UNKNOWN
    return mode._replace(rounding=own) if (own := own_rounding(op)) else mode


def function_mode(function: Function) -> FloatMode:
    """What is certain of the mode throughout a function."""
    modes = _modes_now(function.module)
    return UNKNOWN if modes is None else modes.get(function, DEFAULT)


def mode_varies(module: Module) -> bool:
    """Whether some code sets the mode, so that equal float operations may give unequal results."""
    return _modes_now(module) is None


def is_default_throughout(module: Module) -> bool:
    """Whether all functions run in `DEFAULT`. An instruction may still have `own_rounding`."""
    return _modes_now(module) == {}


def own_rounding(op: Instruction) -> str | None:
    """The rounding of its `FPRoundingMode` decoration, which overrides the function's."""
    operands = decoration(op, ROUNDING)
    return _DECORATED_ROUNDINGS.get(operands[0]) if operands else None


def stated_mode(function: Function) -> FloatMode | None:
    """The mode that it sets on entry and undoes on return, if any."""
    for name in ATTRIBUTES:
        if (text := function.attributes.get(name)) is not None:
            known = text.isascii() and text.isdecimal() and len(text) <= 10
            # The attribute speaks of every setting, so it alone counts.
            return FloatMode.from_control(int(text)) if known else UNKNOWN
    modes = _execution_modes(function.module).get(function)
    if not modes:
        return None
    # The hardware has one rounding for all widths.
    roundings = {_ROUNDING_MODES[kind] for kind, _ in modes if kind in _ROUNDING_MODES} or {"RTE"}
    return FloatMode(
        roundings.pop() if len(roundings) == 1 else None,
        frozenset([width for kind, width in modes if kind == _FLUSH]),
        any(kind == _ALTERNATIVE for kind, _ in modes),
    )


def depends_on_mode(op: Instruction) -> bool:
    """Whether the mode can change its result. A callee without a record may compute with floats."""
    if op.operation is None or op.has_trait("hides-bfloat") or op.has_trait("dpas"):
        return True
    moves = op.has_trait("moves-lanes") or op.opcode in ("select", "bitcast")
    return not moves and any(isinstance(v.type.scalar, FloatType) for v in (op, *op.operands))


def sets_mode(op: Instruction) -> bool:
    """Whether the instruction itself may write CR0. A call may also reach one that does."""
    if not isinstance(op, CallSite):
        return False
    if isinstance(op, WritePredefReg):
        return op.register_name in ("CR0", None)
    if isinstance(op.callee, InlineAsm):
        return "cr0" in op.callee.text.lower()
    return op.has_trait("sets-float-mode")


@contextmanager
def modes_held(module: Module) -> Iterator[None]:
    """Spare a rewrite that sets no mode from a new survey of the module after each change."""
    outermost = module not in _held
    _held.setdefault(module, [])
    try:
        yield
    finally:
        if outermost:
            del _held[module]


_held: dict[Module, list[dict[Function, FloatMode] | None]] = {}


def _modes_now(module: Module) -> dict[Function, FloatMode] | None:
    held = _held.get(module, [])
    if not held:
        held.append(_modes(module))
    return held[0]


@analysis("module")
def _modes(module: Module) -> dict[Function, FloatMode] | None:
    """The functions that may run in another mode than the default; `None` if code sets it."""
    definitions = module.definitions
    if any(map(_has_mode_write, definitions)):
        return None
    stated = {f: mode for f in definitions if (mode := stated_mode(f)) is not None}
    stated |= {f: UNKNOWN for f in definitions if "strictfp" in f.attributes}
    if all(mode == DEFAULT for mode in stated.values()):
        return {}
    anyone = reduce(FloatMode.join, stated.values(), DEFAULT)
    modes, callees = dict(stated), dict[Function, list[Function]]()
    for function in definitions:
        if function in stated:
            continue
        calls = [u for u in function.users if isinstance(u, CallSite) and u.callee is function]
        if function.is_kernel:
            modes[function] = DEFAULT
        elif len(calls) < len(function.users) or function.linkage not in ("internal", "private"):
            modes[function] = anyone  # not all of its callers are in sight
        for call in calls:
            callees.setdefault(call.function, []).append(function)
    pending = list(modes)
    while pending:
        caller = pending.pop()
        for callee in callees.get(caller, ()):
            joined = modes.get(callee, modes[caller]).join(modes[caller])
            if joined != modes.get(callee):
                modes[callee] = joined
                pending.append(callee)
    return {function: mode for function, mode in modes.items() if mode != DEFAULT}


@analysis()
def _has_mode_write(function: Function) -> bool:
    return any(map(sets_mode, function.instructions))


@analysis("module")
def _execution_modes(module: Module) -> dict[object, list[tuple[int, int]]]:
    """Each kernel's float modes, with their widths."""
    found: dict[object, list[tuple[int, int]]] = {}
    for node in module.named_metadata.get("spirv.ExecutionMode", ()):
        match node.operands:
            case (kernel, Value() as kind, Value() as width) if as_int(kind) in _FLOAT_MODES:
                found.setdefault(kernel, []).append((as_int(kind) or 0, as_int(width) or 0))
    return found
