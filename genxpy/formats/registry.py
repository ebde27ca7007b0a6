"""What a file format is, and which of those known reads or writes a given file."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

from genxpy.diagnostics import GenxpyError, Location
from genxpy.formats.text import parse
from genxpy.ir.containers.module import Host, Module

TEXT = "text"


@dataclass(frozen=True)
class Input:
    """A file, as a format's `read` gets it."""

    data: bytes
    """Its content."""
    path: str
    """Its name in messages. The file need not exist on this machine."""
    plugins: Host
    """The plugins in force, to pass on as `genxpy.parse(text, plugins=...)`."""
    cxxflags: tuple[str, ...] = ()
    """The user's flags for a compiler."""


@dataclass(frozen=True, kw_only=True)
class Format:
    """A kind of file that holds a module. The hook `genxpy_formats` adds one."""

    name: str
    """What `genxpy list formats` and messages call it."""
    summary: str = ""
    """One line for `genxpy list formats`."""
    suffixes: tuple[str, ...] = ()
    """The endings of its files' names, such as `.ll.gz`. Case does not matter."""
    magic: tuple[bytes, ...] = ()
    """Each way that its files start. Without any, a file is recognized by its suffix."""
    read: Callable[[Input], Module | str] | None = None
    """Gives the module in an `Input`, or its LLVM text."""
    write: Callable[[Module], bytes] | None = None
    """Gives the bytes of a module."""
    is_source: bool = False
    """Whether it is compiled to IR. Then folder scans skip it, and findings name its own lines."""

    def __post_init__(self) -> None:
        for field, kind in (("suffixes", str), ("magic", bytes)):
            items = getattr(self, field)
            if not isinstance(items, tuple) or not all(i and isinstance(i, kind) for i in items):
                wanted = f"a tuple of {kind.__name__}, none of them empty"
                raise GenxpyError(f"format '{self.name}': {field} must be {wanted}, not {items!r}")


class Formats:
    """Formats by name. Of two that fit a file the later wins, and text is for any other file."""

    def __init__(self, formats: Iterable[Format]) -> None:
        self._by_name = {format.name: format for format in formats}

    def __iter__(self) -> Iterator[Format]:
        return iter(self._by_name.values())

    @property
    def folder_suffixes(self) -> tuple[str, ...]:
        """Those of the files that a folder stands for."""
        return tuple(s.lower() for f in self if f.read and not f.is_source for s in f.suffixes)

    def named_by(self, path: str) -> Format | None:
        """The format with the longest suffix that `path` ends in."""
        name = path.lower()
        found = [(len(s), f) for f in self for s in f.suffixes if name.endswith(s.lower())]
        return max(reversed(found), key=lambda pair: pair[0])[1] if found else None

    def reader_of(self, data: bytes, path: str) -> Format:
        by_content = [format for format in self if format.read and data.startswith(format.magic)]
        if by_content:
            return by_content[-1]
        named = self.named_by(path)
        return named if named and not named.magic else self._by_name[TEXT]

    def writer_of(self, path: str) -> Format:
        named = self.named_by(path)
        return named if named and (named.write or not named.is_source) else self._by_name[TEXT]

    def read(self, source: Input) -> Module:
        format = self.reader_of(source.data, source.path)
        if format.read is None:
            raise _unable(format, "read", source.path)
        try:
            found = format.read(source)
        except GenxpyError as error:
            if format.name == TEXT and self._may_be_no_text(source):
                others = ", ".join(f.name for f in self if f.read and f is not format)
                note = f"it was read as text, since it is in none of the other formats: {others}"
                error.diagnostic = replace(error.diagnostic, notes=(*error.diagnostic.notes, note))
            raise
        if isinstance(found, str):
            # A compiler's lines are those of the IR, so they must not pass for lines of the file.
            return parse(found, source.path + "[IR]" * format.is_source, source.plugins)
        if not isinstance(found, Module):
            raise _wrong_result(format, "a Module or LLVM text", found)
        return found

    def write(self, module: Module, path: str) -> bytes:
        format = self.writer_of(path)
        if format.write is None:
            raise _unable(format, "written", path)
        if not isinstance(data := format.write(module), bytes):
            raise _wrong_result(format, "bytes", data)
        return data

    def _may_be_no_text(self, source: Input) -> bool:
        named = self.named_by(source.path)
        return named.name != TEXT if named else b"\0" in source.data


def _unable(format: Format, verb: str, path: str) -> GenxpyError:
    note = "`genxpy list formats` shows which can"
    return GenxpyError(f"the format '{format.name}' cannot be {verb}", Location(path), notes=[note])


def _wrong_result(format: Format, wanted: str, found: object) -> GenxpyError:
    return GenxpyError(f"the format '{format.name}' gave {type(found).__name__}, not {wanted}")
