"""Decides which checks `exec` runs, and which of their findings it shows."""

from __future__ import annotations

import argparse
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace

from genxpy.analysis.source.text import ignores, in_source, source_text
from genxpy.cli.baseline import Baseline
from genxpy.cli.configuration import Configuration
from genxpy.cli.inputs import plugins_of
from genxpy.device.findings import Findings, sides
from genxpy.device.settings import RULES
from genxpy.diagnostics import Diagnostic, GenxpyError, Location, did_you_mean
from genxpy.framework.options import summary_of
from genxpy.framework.plugins.registry import Registry
from genxpy.runtime.watch import chosen_sanitizers, known_sanitizers
from genxpy.view.reports import Report

_NUMBER = re.compile(r"0x[0-9a-f]+|\d+")


def run_time_rules(plugins: Registry) -> dict[str, str]:
    """Each with its summary."""
    return RULES | {name: summary_of(cls) for name, cls in known_sanitizers(plugins).items()}


class RunFindings:
    def __init__(self, args: argparse.Namespace, config: Configuration) -> None:
        plugins = plugins_of(args)
        known, self.rules = known_sanitizers(plugins), run_time_rules(plugins)
        names = [*self.rules, *plugins.rules]
        _require_known([*(config.select or ()), *config.ignore], names, Location(config.path))
        self._ignored = {name.strip() for listed in args.ignore for name in listed.split(",")}
        _require_known(self._ignored, names, Location())
        # A `select` that names no sanitizer is about the audit alone.
        selected = known.keys() & (config.select or ()) or known.keys()
        if args.sanitize:  # what the command line asks for runs, whatever the file says
            selected = set(chosen_sanitizers(args.sanitize, known))
        self._ignored |= set(config.ignore) - set(selected if args.sanitize else ())
        self.sanitizers = tuple([known[name] for name in known if name in selected - self._ignored])
        self._shows_notes, self._writes = args.notes or config.notes, bool(args.write_baseline)
        path = args.write_baseline or args.baseline or config.baseline
        self._baseline = Baseline(path, must_exist=not self._writes) if path else None
        self._entries: defaultdict[str, list[Diagnostic]] = defaultdict(list)
        self._findings, self._text = Findings(), Report(sys.stderr, self.rules)
        self._is_known: list[bool] = []

    def add(self, finding: Diagnostic) -> None:
        text = source_text(finding.origin) or ""
        if finding.rule in self._ignored or ignores(text, "//", finding.rule):
            return
        if self._findings.add(finding):
            self._is_known.append(self._is_in_baseline(finding))
            if not self._is_known[-1] and self._is_shown(finding):
                self._text.add([in_source(finding)])
                sys.stderr.flush()

    def _is_in_baseline(self, finding: Diagnostic) -> bool:
        """By the text of its lines: its thread, its address and its count vary from run to run."""
        if self._baseline is None:
            return False
        lines = sides(finding)
        file = min(line.file or "-" for line in lines)
        texts = {(source_text(line) or "").strip() for line in lines if finding.origin} - {""}
        message = " <> ".join(sorted(texts)) or _NUMBER.sub("N", finding.message)
        self._entries[file].append(entry := replace(finding, message=message, count=1))
        new = self._baseline.new_among(file, self._entries[file])
        return self._writes or not new or new[-1] is not entry

    def _is_shown(self, finding: Diagnostic) -> bool:
        """A note on a call that failed explains the exception that is about to be thrown."""
        return finding.severity != "note" or self._shows_notes or finding.rule == "opencl-error"

    def reported(self) -> list[Diagnostic]:
        pairs = zip(self._findings.all(), self._is_known, strict=True)
        return [finding for finding, is_known in pairs if not is_known]

    def finish(self) -> Counter[str]:
        """Writes the baseline if it is to, and counts the findings."""
        if self._baseline and self._writes:
            rules = [*RULES, *[sanitizer.name for sanitizer in self.sanitizers]]
            for file, entries in self._entries.items():
                self._baseline.record(file, entries, rules)
            self._baseline.write()
        found = self.reported()
        shown = [f.severity if self._is_shown(f) else "hidden" for f in found]
        lineless = sum(
            f.function is not None and not f.origin for f in filter(self._is_shown, found)
        )
        return Counter[str](shown) + Counter(known=sum(self._is_known), lineless=lineless)


def _require_known(names: Iterable[str], known: list[str], place: Location) -> None:
    for name in names:
        if name not in known:
            raise GenxpyError(f"unknown rule '{name}'{did_you_mean(name, known)}", place)
