"""The bits of `"VCFloatControl"`, as SPIR-V's rounding, denormal and operation modes."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from genxpy.semantics.float_modes import DENORMAL_BITS, ROUNDINGS

_ROUNDING_SHIFT = 4
_ALTERNATIVE = 1


class FloatMode(NamedTuple):
    """One setting for one width, as a kernel's execution mode and as a function's decoration."""

    width: int
    bits: int
    mode: str
    decoration: str
    kind: str
    enumerant: str


def float_modes(control: int) -> Iterator[FloatMode]:
    rounding = control >> _ROUNDING_SHIFT & 3
    for width, denormal in DENORMAL_BITS.items():
        name = ROUNDINGS[rounding]
        mode = f"RoundingMode{name}{'INTEL' if name in ('RTP', 'RTN') else ''}"
        bits = rounding << _ROUNDING_SHIFT
        yield FloatMode(width, bits, mode, "FunctionRoundingModeINTEL", "FPRoundingMode", name)
        bits = control & denormal
        name = "Preserve" if bits else "FlushToZero"
        mode = f"Denorm{name}"
        yield FloatMode(width, bits, mode, "FunctionDenormModeINTEL", "FPDenormMode", name)
        bits = control & _ALTERNATIVE
        name = "ALT" if bits else "IEEE"
        mode, decoration = f"FloatingPointMode{name}INTEL", "FunctionFloatingPointModeINTEL"
        yield FloatMode(width, bits, mode, decoration, "FPOperationMode", name)


ALL_FLOAT_MODES = tuple(
    dict.fromkeys(mode for control in (0, 0x10, 0x20, 0xFFF) for mode in float_modes(control))
)
MODE_NAMES = frozenset(mode.mode for mode in ALL_FLOAT_MODES)
