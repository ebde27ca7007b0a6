"""Reads a launch from text: one argument of a command line, or a whole JSON file."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from math import prod
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from genxpy.diagnostics import GenxpyError, Location
from genxpy.runtime.array_bits import Array

_TOKEN = re.compile(r"[^\s,\[\]{}]+|[\[\]{}]")
_ZEROS = re.compile(r"\w+:\d{1,10}(x\d{1,10}){0,7}", re.ASCII)
_MOST_ELEMENTS = 1 << 30
_VERSION = 1


class Launch(NamedTuple):
    arguments: list[Any]
    kernel: str | None = None
    groups: Any = 1
    local: Any = 1
    expected: Mapping[int, Array] = {}
    """What buffers should hold afterwards, by their place among the arguments."""


def parse_argument(word: str) -> Any:
    try:
        if word.endswith(".npy"):
            return _load_array(word)
        if word.startswith(("[", "{")):
            return _parse_value(word)
        dtype, colon, rest = word.partition(":")
        if not colon:
            return _parse_value(word)
        if not _ZEROS.fullmatch(word):
            return _buffer(dtype, _parse_value(rest))
        if prod(shape := [int(size) for size in rest.split("x")]) > _MOST_ELEMENTS:
            raise ValueError("the buffer is too large")
        return np.zeros(shape, _buffer(dtype, []).dtype)
    except (ValueError, MemoryError) as error:
        forms = "an argument is a number, [1,2,3], FILE.npy, int32:64 or int32:[1,2,3]"
        raise GenxpyError(f"bad argument '{word[:60]}': {error}", notes=[forms]) from None


def _load_array(path: str) -> Array:
    try:
        with open(path, "rb") as file:
            array: Array = np.lib.format.read_array(file, allow_pickle=False)  # type: ignore[no-untyped-call,unused-ignore]
    except OSError as error:
        raise GenxpyError(f"cannot read it: {error.strerror}", Location(path)) from None
    except (ValueError, EOFError, MemoryError) as error:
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


def _buffer(name: Any, values: Any) -> Array:
    try:
        dtype = np.dtype(name) if isinstance(name, str) and name.isalnum() else None
    except TypeError:
        dtype = None
    if dtype is None or dtype.kind not in "biuf":
        raise ValueError(f"'{name}' is no NumPy number type, such as int32 or float16")
    given = np.array(values, object, ndmin=1)
    allowed = (int, float) if dtype.kind == "f" else int
    if not all(isinstance(value, allowed) for value in given.flat):
        raise ValueError(f"not every value is a number of type {dtype}")
    try:
        with np.errstate(over="ignore"):
            return np.array(given.tolist(), dtype)
    except OverflowError:
        raise ValueError(f"a value does not fit in {dtype}") from None


def read_launch(path: str) -> Launch:
    try:
        return _launch_of(json.loads(Path(path).read_bytes()))
    except OSError as error:
        raise GenxpyError(f"cannot read it: {error.strerror}", Location(path)) from None
    except json.JSONDecodeError as error:
        raise GenxpyError(error.msg, Location(path, error.lineno, error.colno)) from None
    except (ValueError, RecursionError) as error:
        raise GenxpyError(f"it describes no launch: {error}", Location(path)) from None


def _with_buffers(entry: Any) -> Any:
    if isinstance(entry, dict):
        return _buffer(entry.get("dtype"), entry.get("values"))
    return list(map(_with_buffers, entry)) if isinstance(entry, list) else entry


def _launch_of(fields: Any) -> Launch:
    if not isinstance(fields, dict) or not isinstance(fields.get("args"), list):
        raise ValueError('it needs a list "args"')
    if fields.get("version", _VERSION) != _VERSION:
        raise ValueError(f"only version {_VERSION} is known")
    kernel, after = fields.get("kernel"), fields.get("after", [None] * len(fields["args"]))
    if not isinstance(kernel, (str, type(None))):
        raise ValueError('"kernel" must be a name')
    if not isinstance(after, list) or len(after) != len(fields["args"]):
        raise ValueError('"after" needs one entry an argument')
    arguments = _with_buffers(fields["args"])
    expected = {}
    for index, (argument, entry) in enumerate(zip(arguments, after, strict=True)):
        if entry is not None and isinstance(argument, np.ndarray):
            values = entry.get("values") if isinstance(entry, dict) else entry
            expected[index] = _buffer(argument.dtype.name, values)
            if expected[index].size != argument.size:
                raise ValueError(f'entry {index} of "after" has the wrong length')
    return Launch(arguments, kernel, fields.get("groups", 1), fields.get("local", 1), expected)
