"""Saves launches as modules and launch files, which `run --launch` and `check --launch` read."""

from __future__ import annotations

import hashlib
import json
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import count
from math import isfinite
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from genxpy.analysis.source.demangle import demangle
from genxpy.diagnostics import GenxpyError, Location
from genxpy.ir import Argument, DataLayout, Function, IntType, PointerType, Type
from genxpy.runtime.array_bits import Array
from genxpy.runtime.engine import Launch, LocalBytes
from genxpy.runtime.launch_files import VERSION
from genxpy.runtime.memory import Segment
from genxpy.runtime.values import copied_type, from_bytes, members, of_bytes, to_python
from genxpy.semantics.entry import has_lanes

_NEAR = 1 << 15
"""A pointer that has been moved so far out of its allocation still leads to it."""
_DTYPES = {"half": "f2", "float": "f4", "double": "f8", "i16": "i2", "i32": "i4", "i64": "i8"}
_NUMBERED = re.compile(r"(\d{1,9})-.*\.(ll|json)", re.ASCII)


@contextmanager
def recording_to(path: str) -> Iterator[Recorder]:
    """Files are written in a hidden folder and then moved, so that none is ever half there."""
    try:
        os.makedirs(path, exist_ok=True)
        taken = [int(found[1]) for found in map(_NUMBERED.fullmatch, os.listdir(path)) if found]
        scratch = TemporaryDirectory(prefix=".genxpy-", dir=path)
    except OSError as error:
        raise GenxpyError(f"cannot record here: {error.strerror}", Location(path)) from None
    with scratch:
        yield Recorder(Path(path), Path(scratch.name), max(taken, default=0) + 1)


class Recorder:
    """Each device has a copy."""

    def __init__(self, folder: Path, scratch: Path, first: int) -> None:
        self._folder, self._scratch, self._numbers = folder, scratch, count(first)

    @contextmanager
    def launch(self, kernel: Function, launch: Launch, variables: Sequence[int]) -> Iterator[None]:
        """A launch that does not finish is saved too, with nothing that it should give."""
        stem, description = self._new_stem(kernel), _Description(kernel, launch, variables)
        with self._writing(f"{stem}.ll") as file:
            file.write(str(kernel.module).encode("utf-8", "surrogateescape"))
        for entry, buffer in description.buffers:
            entry["file"] = self._save(buffer)
        self._write_fields(stem, description.fields())
        yield
        after = {id(entry): self._save(buffer) for entry, buffer in description.buffers}
        self._write_fields(stem, description.fields(after))

    def _new_stem(self, kernel: Function) -> str:
        """The processes of a run share one series of numbers."""
        name = re.sub(r"\W+", "_", demangle(kernel.name or ""), flags=re.ASCII)[-60:].strip("_")
        while True:
            stem = f"{(number := next(self._numbers)):04}-{name}"
            with suppress(FileExistsError):
                (self._scratch / str(number)).touch(exist_ok=False)
                (self._folder / f"{stem}.ll").touch(exist_ok=False)  # another run may write here
                return stem

    def _save(self, buffer: Array) -> str:
        """Named by its contents, so that launches share what has not changed."""
        digest = hashlib.sha256(f"{buffer.dtype}{buffer.shape}".encode())
        digest.update(buffer.data)
        name = f"buffers/{digest.hexdigest()[:20]}.npy"
        if not (self._folder / name).exists():
            (self._folder / "buffers").mkdir(exist_ok=True)
            with self._writing(name) as file:
                np.save(file, buffer)
        return name

    def _write_fields(self, stem: str, fields: dict[str, Any]) -> None:
        lines = [f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in fields.items()]
        with self._writing(f"{stem}.json") as file:
            file.write(("{\n" + ",\n".join(lines) + "\n}\n").encode())

    @contextmanager
    def _writing(self, name: str) -> Iterator[Any]:
        with open(draft := self._scratch / f"draft-{os.getpid()}", "wb") as file:
            yield file
        draft.replace(self._folder / name)


class _Description:
    """A launch as JSON. Buffers keep their addresses, since pointers may hide in any bytes."""

    def __init__(self, kernel: Function, launch: Launch, variables: Sequence[int]) -> None:
        self._kernel, self._launch = kernel, launch
        self._layout: DataLayout = kernel.module.layout
        self.buffers: list[tuple[dict[str, Any], Array]] = []
        """Each entry, which has no file yet, and the memory itself."""
        roots = [np.array(variables, np.uint64), *map(_words_of, launch.arguments)]
        self._left = {segment.base: segment for segment in _reachable(launch.memory, roots)}
        self._arguments = list(map(self._argument, kernel.arguments, launch.arguments))
        self._memory = [self._buffer(base, None) for base in sorted(self._left)]

    def fields(self, after: dict[int, str] | None = None) -> dict[str, Any]:
        """`after` has a file for the `id` of each entry."""

        def expected(entry: Any) -> Any:
            if isinstance(entry, list):
                return found if any(found := list(map(expected, entry))) else None
            return after and after.get(id(entry))

        grid, offset = self._launch.grid, self._launch.offset
        fields = {"version": VERSION, "kernel": self._kernel.name, **grid._asdict()}
        fields |= {"offset": offset} if any(offset) else {}
        fields["args"] = self._arguments
        if after is not None:
            fields["after"] = list(map(expected, self._arguments))
        if self._memory:
            fields["memory"] = [e | {"after": expected(e)} if after else e for e in self._memory]
        return fields

    def _argument(self, parameter: Argument, given: bytes | LocalBytes | Segment) -> Any:
        if isinstance(given, LocalBytes):
            return {"dtype": "uint8", "shape": [given.size]}
        if isinstance(given, Segment):
            return self._address(given.base, parameter.type)
        return self._value(given, copied_type(parameter) or parameter.type)

    def _value(self, data: bytes, type: Type) -> Any:
        layout = self._layout
        if (parts := members(type, layout)) is not None:
            return [self._value(data[at : at + layout.size(part)], part) for part, at in parts]
        if not has_lanes(type) or isinstance(type, PointerType) or type is IntType(64):
            return self._address(int.from_bytes(data, "little"), type)
        lanes = from_bytes(of_bytes(data[: layout.store_size(type)]), type, layout)
        value = to_python(lanes, type)
        return list(map(_number, value)) if isinstance(value, list) else _number(value)

    def _address(self, address: int, type: Type) -> Any:
        """The first pointer to the start of an allocation stands for it."""
        is_first = address in self._left
        return self._buffer(address, getattr(type, "pointee", None)) if is_first else address

    def _buffer(self, address: int, element: Type | None) -> dict[str, Any]:
        segment = self._left.pop(address)
        dtype, data = np.dtype(_DTYPES.get(str(element and element.scalar), "u1")), segment.data
        if segment.shape:
            data = data.reshape(segment.shape)
        elif len(data) % dtype.itemsize == 0:
            data = data.view(dtype)
        self.buffers.append((entry := {"file": None, "address": hex(address)}, data))
        return entry


def _number(value: float) -> float | str:
    return value if isinstance(value, int) or isfinite(value) else str(value)


def _words_of(given: bytes | LocalBytes | Segment) -> Array:
    """All that may be a pointer in an argument, even in a packed struct."""
    if isinstance(given, bytes):
        starts = range(len(given) - 7)
        return np.array([int.from_bytes(given[at : at + 8], "little") for at in starts], np.uint64)
    return np.array([given.base] if isinstance(given, Segment) else [], np.uint64)


def _reachable(memory: Iterable[Segment], work: list[Array]) -> list[Segment]:
    """As a cautious garbage collector would find them: whatever looks like a pointer is one."""
    segments = sorted(memory, key=lambda segment: segment.base)
    starts = np.array([segment.base - _NEAR for segment in segments], np.uint64)
    ends = np.array([segment.end + _NEAR for segment in segments], np.uint64)
    found: set[int] = set()
    while work and segments:
        words = work.pop()
        words = words[(words >= starts[0]) & (words < ends[-1])]
        nearest = np.searchsorted(starts, words, "right") - 1
        for index in set(np.unique(nearest[words < ends[nearest]]).tolist()) - found:
            found.add(index)
            data = segments[index].data
            work.append(data[: len(data) // 8 * 8].view(np.uint64))
    return [segments[index] for index in found]
