"""Compares a launch's buffers with what they should hold."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from genxpy.runtime.array_bits import Array


class Expected(NamedTuple):
    """An element may be off by `atol`, plus `rtol` times its expected size."""

    values: Array
    rtol: float = 0
    atol: float = 0


def difference(buffers: Iterable[tuple[str, Array, Expected]]) -> list[str]:
    """The first wrong element, and notes on it. A NaN or an infinity comes before all others."""
    found = []
    for label, buffer, (values, rtol, atol) in buffers:
        got, wanted = buffer.ravel(), values.ravel()
        wrong = np.flatnonzero((got != wanted) & ((got == got) | (wanted == wanted)))
        is_finite = np.isfinite(got[wrong]) & np.isfinite(wanted[wrong])
        with np.errstate(all="ignore"):
            errors = abs(got[wrong].astype(np.longdouble) - wanted[wrong])
            if rtol or atol:
                allowed = atol + rtol * abs(wanted[wrong].astype(np.longdouble))
                stays = ~is_finite | (errors > allowed)
                wrong, is_finite, errors = wrong[stays], is_finite[stays], errors[stays]
        if not len(wrong):
            continue
        at = wrong[is_finite.argmin()]
        lines = [f"{label}[{at}] is {got[at]!s}, not {wanted[at]!s}"]
        lines[0] += f" ({len(wrong)} of {len(got)} differ)"
        if not is_finite.all():
            return lines
        if got.dtype.kind == "f":
            hint = '; a launch file of "version": 2 can allow some, with "rtol" and "atol"'
            largest = f"the largest difference is {errors.max():.3g}"
            lines.append(f"{largest}, at index {wrong[errors.argmax()]}{hint * (not rtol + atol)}")
        found.append(lines)
    return found[0] if found else []
