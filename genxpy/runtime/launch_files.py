"""Reads a launch file: a kernel's arguments, its grid, and what its buffers should come to hold."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from math import prod
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from genxpy.diagnostics import GenxpyError, Location, did_you_mean
from genxpy.formats.json_files import Fields, JsonFile
from genxpy.runtime.argument_words import BadValue, buffer_of, load_array, number_type, zeros
from genxpy.runtime.array_bits import Array
from genxpy.runtime.expectations import Expected
from genxpy.runtime.grid import Grid, Ids

VERSION = 2
_KEYS_OF_FIRST = ("version", "kernel", "groups", "local", "args", "after")
_TOLERANCES = ("rtol", "atol")
_KEYS = (*_KEYS_OF_FIRST, *_TOLERANCES, "offset", "memory")
_CONTENTS = ("file", "dtype", "values", "shape")
_NOT_FINITE = ("nan", "inf", "-inf")  # JSON has no such numbers
_ADDRESSES = range(1 << 32, 1 << 47)

Place = tuple[int, ...]
"""An argument's number, and a buffer's among its members. `memory` follows the last argument."""


class Launch(NamedTuple):
    """A run changes its buffers; `copy.deepcopy` gives another with the same sharing."""

    arguments: list[Any]
    kernel: str | None = None
    groups: Any = 1
    local: Any = 1
    expected: Mapping[Place, Expected] = {}
    offset: Ids = (0, 0, 0)
    memory: Sequence[tuple[int, Array]] = ()
    """Each buffer that has to lie at some address. An argument may hold it too."""
    files: Sequence[str] = ()
    """Those that were read for it."""

    def buffers(self) -> dict[Place, Array]:
        found = dict(_buffers(self.arguments))
        given = set(map(id, found.values()))
        others = [buffer for _, buffer in self.memory if id(buffer) not in given]
        return found | dict(_buffers(others, (len(self.arguments),)))


def _buffers(values: list[Any], place: Place = ()) -> Iterator[tuple[Place, Array]]:
    for index, value in enumerate(values):
        if isinstance(value, list):
            yield from _buffers(value, (*place, index))
        elif isinstance(value, np.ndarray):
            yield (*place, index), value


def read_launch(path: str) -> Launch:
    try:
        file = JsonFile(Path(path).read_bytes(), path, "the launch file")
        return _Reader(path).launch(file.content)
    except OSError as error:
        raise GenxpyError(f"cannot read it: {error.strerror}", Location(path)) from None
    except BadValue as error:
        keys = "".join(f".{key}" if isinstance(key, str) else f"[{key}]" for key in error.at)
        message = f"{keys[1:80]}: {error}" if keys else f"it describes no launch: {error}"
        raise GenxpyError(message, file.place(*error.at)) from None
    except (ValueError, RecursionError) as error:
        raise GenxpyError(f"it describes no launch: {error}", Location(path)) from None


@contextmanager
def _inside(*keys: int | str) -> Iterator[None]:
    try:
        yield
    except (ValueError, MemoryError, GenxpyError) as error:
        reason = str(error).replace("error: ", "", 1) or "there is not enough memory for it"
        raise BadValue(reason, *keys, *getattr(error, "at", ())) from None


class _Reader:
    def __init__(self, path: str) -> None:
        self._folder, self._files = Path(path).parent, [path]
        self._is_first = True
        """Whether it is of version 1, which passes over all that it does not know."""
        self._tolerances: dict[str, float] = {}
        self._memory: list[tuple[int, Array]] = []
        self._expected: dict[Place, Expected] = {}

    def launch(self, fields: Any) -> Launch:
        if not isinstance(fields, dict):
            raise BadValue('it needs a list "args"')
        if (version := fields.get("version", 1)) not in (1, VERSION):
            raise BadValue(f"only versions 1 and {VERSION} are known", "version")
        self._is_first = version == 1
        self._refuse_unknown(fields, _KEYS)
        if not isinstance(given := fields.get("args"), list):
            raise BadValue('it needs a list "args"')
        if self._is_first:
            fields = _from_first_version(fields)
        if not isinstance(kernel := fields.get("kernel"), (str, type(None))):
            raise BadValue("it must be a name", "kernel")
        for key in ("groups", "local"):
            with _inside(key):
                Grid.of(**{"groups": 1, "local": 1, key: fields.get(key, 1)})
        self._tolerances = _tolerances(fields)
        with _inside("args"):
            arguments = self._argument(given)
        if "after" in fields:
            if not isinstance(fields["after"], list) or len(fields["after"]) != len(given):
                raise BadValue('"after" needs one entry an argument', "after")
            with _inside("after"):
                self._expect(fields["after"], arguments, ())
        with _inside("memory"):
            self._add_memory(fields.get("memory", []), len(arguments))
        with _inside("offset"):
            x, y, z, *_ = (*_sizes(fields.get("offset", 0), 3), 0, 0)
        sizes = fields.get("groups", 1), fields.get("local", 1)
        return Launch(
            arguments, kernel, *sizes, self._expected, (x, y, z), self._memory, self._files
        )

    def _refuse_unknown(self, fields: dict[str, Any], known: Collection[str]) -> None:
        if not self._is_first and isinstance(fields, Fields) and fields.repeated:
            raise BadValue("it is given twice", fields.repeated)
        for key in () if self._is_first else fields:
            if key not in known:
                hint = did_you_mean(key, known) or f"; the keys here are {', '.join(known)}"
                raise BadValue(f"unknown key{hint}", key)

    def _argument(self, entry: Any) -> Any:
        if isinstance(entry, list):
            members = []
            for index, member in enumerate(entry):
                with _inside(index):
                    members.append(self._argument(member))
            return members
        if isinstance(entry, dict):
            self._refuse_unknown(entry, (*_CONTENTS, "address"))
            return self._placed(entry)
        if not isinstance(entry, str):
            return entry
        if self._is_first or not (entry in _NOT_FINITE or entry.endswith(".npy")):
            hint = '; a .npy file needs "version": 2' * entry.endswith(".npy")
            raise BadValue(f"'{entry[:40]}' is no number and no buffer{hint}")
        return float(entry) if entry in _NOT_FINITE else self._buffer({"file": entry})

    def _placed(self, entry: dict[str, Any]) -> Array:
        buffer = self._buffer(entry)
        if self._is_first or "address" not in entry:
            return buffer
        with _inside("address"):
            address = entry["address"]
            address = int(address, 0) if isinstance(address, str) else address
            if not isinstance(address, int) or address not in _ADDRESSES:
                raise ValueError("it must be a number from 2^32 to 2^47")
            for start, other in self._memory:
                if start < address + buffer.nbytes and address < start + other.nbytes:
                    raise ValueError(f"the buffer overlaps the one at {start:#x}")
        self._memory.append((address, buffer))
        return buffer

    def _buffer(self, entry: dict[str, Any], like: Array | None = None) -> Array:
        if "file" in entry:
            with _inside("file"):
                return self._file(entry)
        with _inside("dtype"):
            if like is None and "dtype" not in entry:
                raise ValueError('the buffer has none; give one such as "int32"')
            if not self._is_first and (bare := entry.get("dtype")) in ("float", "int", "uint"):
                raise ValueError(
                    f"'{bare}' has 32 bits in C and 64 in NumPy; write {bare}32 or {bare}64"
                )
            name = number_type(entry.get("dtype", like is not None and like.dtype.name)).name
        shape = None
        if "shape" in entry and not self._is_first:
            with _inside("shape"):
                shape = _sizes(entry["shape"], 8)
                if "values" not in entry:
                    return zeros(name, shape)
        with _inside("values"):
            if "values" not in entry:
                raise ValueError("the buffer has none")
            values = entry["values"] if self._is_first else _with_floats(entry["values"])
            buffer = buffer_of(name, values)
        if shape and prod(shape) != buffer.size:
            raise BadValue(f"there are {buffer.size} values, not {prod(shape)}", "shape")
        return buffer.reshape(shape) if shape else buffer

    def _file(self, entry: dict[str, Any]) -> Array:
        if self._is_first:
            raise ValueError('a .npy file needs "version": 2')
        if not isinstance(entry["file"], str) or entry.keys() & _CONTENTS[1:]:
            raise ValueError("it takes a path, and no dtype, values or shape beside it")
        self._files.append(str(self._folder / entry["file"]))
        buffer = load_array(self._files[-1])
        number_type(buffer.dtype.name)
        return buffer.reshape(buffer.shape or 1)

    def _expect(self, entry: Any, argument: Any, place: Place) -> None:
        if entry is None:
            return
        if not isinstance(argument, np.ndarray):
            is_struct = isinstance(argument, list) and isinstance(entry, list)
            if not is_struct or len(entry) != len(argument):
                raise BadValue("the argument has no buffer here, so this must be null")
            for index, member in enumerate(entry):
                with _inside(index):
                    self._expect(member, argument[index], (*place, index))
            return
        if isinstance(entry, dict):
            self._refuse_unknown(entry, (*_CONTENTS, *_TOLERANCES))
            wanted = self._buffer(entry, argument)
        elif isinstance(entry, str) and entry.endswith(".npy"):
            wanted = self._buffer({"file": entry})
        else:
            wanted = buffer_of(argument.dtype.name, _with_floats(entry))
        if wanted.size != argument.size:
            raise BadValue(f"it has the wrong length: {wanted.size}, not {argument.size}")
        if wanted.dtype != argument.dtype and not wanted.dtype.kind == argument.dtype.kind == "f":
            raise BadValue(f"it holds {wanted.dtype}, and the buffer {argument.dtype}")
        own = _tolerances(entry) if isinstance(entry, dict) else {}
        shared = self._tolerances if argument.dtype.kind == "f" else {}
        with np.errstate(over="ignore"):
            self._expected[place] = Expected(wanted.astype(argument.dtype), **shared | own)

    def _add_memory(self, entries: Any, number: int) -> None:
        if not isinstance(entries, list):
            raise BadValue("it must be a list of buffers")
        for index, entry in enumerate(entries):
            with _inside(index):
                if not isinstance(entry, dict) or "address" not in entry:
                    raise ValueError('it must be a buffer with an "address"')
                self._refuse_unknown(entry, (*_CONTENTS, "address", "after"))
                buffer = self._placed(entry)
                with _inside("after"):
                    self._expect(entry.get("after"), buffer, (number, index))


def _from_first_version(fields: dict[str, Any]) -> dict[str, Any]:
    """It has no tolerances, and expects something only of arguments that are buffers."""
    arguments, after = fields["args"], fields.get("after")
    for key, value in () if "after" in fields else fields.items():
        if key not in _KEYS_OF_FIRST and isinstance(value, list) and len(value) == len(arguments):
            raise BadValue("unknown key, so nothing would be compared; did you mean 'after'?", key)
    known = {key: fields[key] for key in _KEYS_OF_FIRST if key in fields}
    if isinstance(after, list) and len(after) == len(arguments):
        after = [{"values": a.get("values")} if isinstance(a, dict) else a for a in after]
        known["after"] = [
            entry if isinstance(argument, dict) else None
            for argument, entry in zip(arguments, after, strict=True)
        ]
    return known


def _with_floats(values: Any) -> Any:
    if isinstance(values, list):
        return list(map(_with_floats, values))
    return float(values) if values in _NOT_FINITE else values


def _tolerances(fields: dict[str, Any]) -> dict[str, float]:
    found = {key: fields[key] for key in _TOLERANCES if key in fields}
    for key, value in found.items():
        if type(value) not in (int, float) or not 0 <= value < 2**1023:
            raise BadValue("it must be a number that is not negative", key)
    return found


def _sizes(entry: Any, most: int) -> list[int]:
    sizes = entry if isinstance(entry, list) else [entry]
    if not 0 < len(sizes) <= most or not all(type(n) is int and 0 <= n < 1 << 63 for n in sizes):
        raise ValueError(f"it takes up to {most} whole numbers that are not negative")
    return sizes
