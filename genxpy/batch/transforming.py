"""The task of `run-pass`: load, verify, run a pipeline, verify, and print."""

from __future__ import annotations

import re
import sys
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from genxpy import files
from genxpy.batch.failures import failure_of
from genxpy.diagnostics import GenxpyError, printable
from genxpy.formats.text.decoding import decode
from genxpy.framework import PassError, run_passes
from genxpy.framework.passes.pipeline import parse_pipeline
from genxpy.framework.plugins.registry import Registry
from genxpy.ir import Module, RegionCall
from genxpy.view.terminal import counted, show

_SPLIT = re.compile(r"^([ \t]*(?:;|//)[ \t]*-{5}[ \t]*\r?(?:\n|\Z))", re.MULTILINE)


class Transformed(NamedTuple):
    output: bytes
    changed: bool
    status: int = 0
    """Not 0 when a piece of a split file failed. Its message has been shown."""


class Transform(NamedTuple):
    pipeline: str
    settings: Mapping[str, Any]
    cxxflags: tuple[str, ...] = ()
    output_name: str = ".ll"
    """Its suffix gives the format of the output."""
    verify: bool = True
    split: bool = False

    def __call__(self, data: bytes, path: str, plugins: Registry) -> Transformed:
        if self.split:
            return self._pieces(decode(data, path), path, plugins)
        module = files.load_bytes(data, path, plugins=plugins, cxxflags=self.cxxflags)
        changed, summary = self._transform(module)
        shown = len(module.warnings)
        output = files.to_bytes(module, self.output_name)
        for warning in module.warnings[shown:]:  # what the format could not hold
            show(str(warning), sys.stderr)
        show(summary, sys.stderr)
        return Transformed(output, changed)

    def _pieces(self, text: str, path: str, plugins: Registry) -> Transformed:
        """Each piece is a module of its own, and one that fails does not stop the rest."""
        parts, changed, status, lines = _SPLIT.split(text), False, 0, 0
        for index in range(0, len(parts), 2):
            padding = "\n" * lines  # so that messages give the file's own line numbers
            lines += parts[index].count("\n") + 1
            newline = "\r\n" if "\r\n" in parts[index] else "\n"
            padding = padding.replace("\n", newline)
            try:
                module = files.load_bytes(_encode(padding + parts[index]), path, plugins=plugins)
                piece_changed, summary = self._transform(module)
                changed |= piece_changed
                parts[index] = str(module).replace(padding, "", 1)
            except GenxpyError as error:
                failure = failure_of(error, path)
                parts[index], summary, status = "", failure.text, max(status, failure.status)
            show(summary, sys.stderr)
        return Transformed(_encode("".join(parts)), changed, status)

    def _transform(self, module: Module) -> tuple[bool, str]:
        version, before = module.version, _census(module)
        try:
            if self.verify:
                _verify_input(module)
            run = run_passes(module, self.pipeline, settings=self.settings)
        finally:
            for warning in module.warnings:
                show(str(warning), sys.stderr)
        changed = module.version != version
        if changed and self.verify and "verified" not in run.state:
            self._verify_output(module)
        if changed:
            figures = zip(before, _census(module), ("instruction", "region"), strict=True)
            facts = [f"{old:,} -> {counted(new, noun)}" for old, new, noun in figures]
        else:
            facts = ["no change", counted(before[0], "instruction"), counted(before[1], "region")]
        summary = "; ".join([", ".join(facts), *run.remarks])
        return changed, printable(f"{module.path}: {self.pipeline}: {summary}")

    def _verify_output(self, module: Module) -> None:
        try:
            files.verify(module)
        except GenxpyError as error:
            found, steps = error.diagnostic, parse_pipeline(self.pipeline)
            who = f"pass '{steps[0].name}'" if len(steps) == 1 else f"pipeline '{self.pipeline}'"
            way_out = "--verify-each names the pass; --no-verify prints the result as it is"
            raise PassError(
                f"{who} left the module invalid: {found.message}",
                found.location,
                found.excerpt,
                [*found.notes, way_out],
            ) from error


def _verify_input(module: Module) -> None:
    try:
        files.verify(module)
    except GenxpyError as error:  # the compiler's own final dumps are sometimes invalid
        notes = (*error.diagnostic.notes, "--no-verify goes on without LLVM's verdict")
        error.diagnostic = replace(error.diagnostic, notes=notes)
        raise


def _encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def _census(module: Module) -> tuple[int, int]:
    instructions = [op for function in module.definitions for op in function.instructions]
    return len(instructions), sum([isinstance(op, RegionCall) for op in instructions])
