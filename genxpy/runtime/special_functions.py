"""The rarer functions of OpenCL's library, on arrays of doubles."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np


def _each(function: Callable[..., float], otherwise: Callable[..., float]) -> Callable[..., Any]:
    """Python raises where C gives NaN or an infinity."""

    def lane(*operands: float) -> float:
        try:
            return function(*operands)
        except (ValueError, OverflowError):
            return otherwise(*operands)

    return lambda *arrays: np.array(list(map(lane, *[array.tolist() for array in arrays])))


def _sine_of_turns(x: Any) -> Any:
    """sin(pi * x). The argument is reduced first, which is exact, so whole numbers give 0."""
    nearest = np.rint(x)
    sine = np.sin(np.pi * (x - nearest)) * (1 - 2 * (nearest % 2))
    return np.where(sine == 0, np.copysign(0.0, x), sine)


def _cosine_of_turns(x: Any) -> Any:
    nearest = np.rint(x)
    return np.sin(np.pi * (0.5 - abs(x - nearest))) * (1 - 2 * (nearest % 2)) + 0.0


def _root(x: Any, n: Any) -> Any:
    root, is_odd = np.power(abs(x), 1 / n), n % 2 == 1
    return np.where(is_odd, np.copysign(root, x), np.where((x < 0) | (n == 0), np.nan, root))


def _exponent(x: Any) -> Any:
    return np.where(np.isfinite(x) & (x != 0), np.frexp(x)[1] - 1, np.log2(abs(x)))


SPECIAL_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "hypot": np.hypot,
    **{
        name: _each(getattr(math, name), lambda *_: math.nan)
        for name in ("erf", "erfc", "remainder")
    },
    "lgamma": _each(math.lgamma, lambda _: math.inf),
    "tgamma": _each(math.gamma, lambda x: math.nan if x <= -1 else math.copysign(math.inf, x)),
    "sinpi": _sine_of_turns,
    "cospi": _cosine_of_turns,
    "tanpi": lambda x: _sine_of_turns(x) / _cosine_of_turns(x),
    "rootn": _root,
    "logb": _exponent,
    "ldexp": lambda x, n: np.ldexp(x, n.clip(-4096, 4096).astype(np.int32)),
}
