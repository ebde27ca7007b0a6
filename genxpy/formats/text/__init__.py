"""Reads LLVM text, of any version from 9 to 22, into the IR."""

from __future__ import annotations

from contextlib import suppress

from genxpy.diagnostics import GenxpyError
from genxpy.formats.text.general.module import ModuleParser
from genxpy.formats.text.general.values import UndefinedGlobal
from genxpy.formats.text.limits import refuse_too_large
from genxpy.formats.text.quick.module import ModuleReader
from genxpy.formats.text.refusals import refuse_binary, refuse_pass_log
from genxpy.ir.containers import collector
from genxpy.ir.containers.dialect import has_typed_pointers
from genxpy.ir.containers.module import Host, Module

__all__ = ["copy_module", "parse"]


def parse(
    text: str, path: str | None = None, host: Host | None = None, *, quick: bool = True
) -> Module:
    """With `quick` off, the general reader reads every line. The result is the same."""
    refuse_too_large(len(text), path)
    text, newline = text.removeprefix("\ufeff"), "\n"
    if "\r" in text and text.count("\r\n") == text.count("\n"):  # a mixture is left as it is
        newline = "\r\n" if "\n" in text else "\r"
        text = text.replace(newline, "\n")
    refuse_binary(text, path)
    typed, lines = has_typed_pointers(text), text.split("\n")

    def empty() -> Module:
        module = Module(path, None, host)
        module._lines, module._newline, module._typed_pointers = lines, newline, typed
        return module

    def read() -> Module:
        if quick:
            with suppress(GenxpyError, UndefinedGlobal):
                return ModuleReader(empty()).read()
        try:
            return ModuleParser(empty()).read()
        except GenxpyError as error:
            refuse_pass_log(text, error)
            raise

    return collector.build(read, len(text))


def copy_module(module: Module) -> Module:
    """A deep copy, whose objects have the same `line` as their originals."""
    copy = parse(module.to_text(), module.path, module.host)
    copy._lines, copy._dialect = module._lines, module.dialect
    originals = {value._name: value for value in module.globals}
    for value in copy.globals:
        value.line = originals[value._name].line if value._name in originals else None
    for old, new in zip(module.definitions, copy.definitions, strict=True):
        new._comments = old._comments
        for old_block, new_block in zip(old.blocks, new.blocks, strict=True):
            new_block.line = old_block.line
        for old_op, new_op in zip(old.instructions, new.instructions, strict=True):
            new_op.line = old_op.line
            for old_record, new_record in zip(old_op.records, new_op.records, strict=True):
                new_record.line = old_record.line
    return copy
