"""Reads one argument of a launch as a command line spells it, and makes buffers."""

from __future__ import annotations

import re
import sys
from collections.abc import Sequence
from math import prod
from typing import Any

import numpy as np

from genxpy.diagnostics import GenxpyError, Location
from genxpy.runtime.array_bits import Array

_TOKEN = re.compile(r"[^\s,\[\]{}]+|[\[\]{}]")
_ZEROS = re.compile(r"\w+:-?\d{1,30}(x-?\d{1,30}){0,7}", re.ASCII)
_MOST_ELEMENTS = 1 << 30


class BadValue(ValueError):
    """`at` holds the keys and indices that lead to it."""

    def __init__(self, reason: str, *at: int | str) -> None:
        super().__init__(reason)
        self.at = at


def parse_argument(word: str) -> Any:
    try:
        if word.endswith(".npy"):
            return load_array(word)
        if word.startswith(("[", "{")):
            return _parse_value(word)
        dtype, colon, rest = word.partition(":")
        if not colon:
            return _parse_value(word)
        if _ZEROS.fullmatch(word):
            return zeros(dtype, [int(size) for size in rest.split("x")])
        return buffer_of(dtype, _parse_value(rest))
    except (ValueError, MemoryError) as error:
        forms = "an argument is a number, [1,2,3], FILE.npy, int32:64 or int32:[1,2,3]"
        raise GenxpyError(f"bad argument '{word[:60]}': {error}", notes=[forms]) from None


def files_in(word: str) -> list[str]:
    """Those that `parse_argument` reads."""
    tokens = [word] if word.endswith(".npy") else _TOKEN.findall(word)
    return [token for token in tokens if token.endswith(".npy")]


def load_array(path: str) -> Array:
    try:
        with open(path, "rb") as file:
            array: Array = np.lib.format.read_array(file, allow_pickle=False)  # type: ignore[no-untyped-call,unused-ignore]
            if file.read(1):
                raise ValueError("more bytes follow than its header tells of")
    except OSError as error:
        raise GenxpyError(f"cannot read it: {error.strerror}", Location(path)) from None
    except Exception as error:  # the header is Python, and its parser raises all kinds
        raise GenxpyError(f"it holds no array of numbers: {error}", Location(path)) from None
    return array.astype(array.dtype.newbyteorder("<"), order="C", copy=False)


def _parse_value(text: str) -> Any:
    nests: list[list[Any]] = [[]]
    for token in _TOKEN.findall(text):
        if token in "[{":
            nests.append([])
        elif token not in "]}":
            is_buffer = token.endswith(".npy") or _ZEROS.fullmatch(token)
            nests[-1].append(parse_argument(token) if is_buffer else _parse_number(token))
        elif len(nests) > 1:
            nests[-2].append(nests[-1])
            nests.pop()
        else:
            nests.clear()
        if not 0 < len(nests) <= 32:
            break
    if len(nests) != 1 or not nests[0]:
        raise ValueError("it is empty, or its brackets do not match")
    return nests[0][0] if len(nests[0]) == 1 else nests[0]


def _parse_number(token: str) -> float | None:
    if token in ("undef", "true", "false"):
        return {"true": 1, "false": 0}.get(token)
    for parse in (int, lambda text: int(text, 0), float):
        try:
            return parse(token)
        except ValueError:
            continue
    raise ValueError(f"'{token[:40]}' is no number")


def number_type(name: Any) -> np.dtype[Any]:
    try:
        dtype = np.dtype(name) if isinstance(name, str) and name.isalnum() else None
    except TypeError:
        dtype = None
    if dtype is None or dtype.kind not in "biuf":
        raise ValueError(f"'{name}' is no NumPy number type, such as int32 or float16")
    return dtype


def zeros(name: Any, shape: Sequence[int]) -> Array:
    if min(shape) < 0:
        raise ValueError(f"a buffer cannot have a negative size; one value is written {name}:[-4]")
    if max(prod(shape), *shape) > _MOST_ELEMENTS:
        raise ValueError("the buffer is too large")
    return np.zeros(shape, number_type(name))


def buffer_of(name: Any, values: Any) -> Array:
    dtype, given = number_type(name), np.array(values, object, ndmin=1)
    allowed = (int, float) if dtype.kind == "f" else int
    low, high = -sys.float_info.max, sys.float_info.max
    if dtype.kind in "iu":
        low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
    for index, value in enumerate(given.flat):
        if not isinstance(value, allowed):
            reason = f"not every value is a number of type {dtype}: one is {str(value)[:40]}"
        elif isinstance(value, int) and not low <= value <= high:
            reason = f"{str(value)[:40]} does not fit in {dtype}"
        else:
            continue
        raise BadValue(reason, *map(int, np.unravel_index(index, given.shape)))
    with np.errstate(over="ignore"):
        return np.array(given.tolist(), dtype)
