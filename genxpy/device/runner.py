"""Builds a process's modules and runs its launches, and tells `exec` what happens in them."""

from __future__ import annotations

import sys
import time
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from math import prod
from multiprocessing.connection import Connection

from genxpy.analysis.source.demangle import demangle
from genxpy.batch.failures import Failure
from genxpy.device.client import STDERR, STDOUT, Client
from genxpy.device.heap import Heap
from genxpy.device.lowering import FAILED_ASSERTION
from genxpy.device.modules import Part, build_module, move_variables
from genxpy.device.settings import FIRST_LAUNCH, Running, Settings
from genxpy.diagnostics import Diagnostic, Location
from genxpy.ir import Function, Module
from genxpy.native.choice import engine_for
from genxpy.runtime.engine import Launch, Prepared
from genxpy.runtime.errors import ExecutionError, NoModel, Trap
from genxpy.runtime.ordering.sites import leading_group
from genxpy.runtime.watch import Watch

_QUIET_SECONDS = 1.0


class Timeout(ExecutionError):
    rule = "timeout"


class Built:
    """A module, and the engines that run its kernels."""

    def __init__(self, module: Module, heap: Heap, engine: str | None) -> None:
        self.variables = move_variables(module, heap)
        self.kernels = {kernel.name: kernel for kernel in module.kernels}
        self._engine = engine_for(module, engine)
        self._prepared: dict[Function, Prepared] = {}

    def prepared(self, kernel: Function) -> Prepared:
        if kernel not in self._prepared:
            self._prepared[kernel] = self._engine.prepare(kernel)
        return self._prepared[kernel]


class Runner:
    def __init__(self, client: Client, session: Connection, settings: Settings, program: str):
        self._client, self._session, self._program = client, session, program
        self.settings, self._has_launched = settings, False
        self._assertion: str | None = None
        """The one that has just failed."""
        self.watch = Watch(settings.sanitizers, self._found)

    def report(self, finding: Diagnostic) -> None:
        """It waits until the finding is shown, so that no crash can lose it."""
        if finding.file is None:
            finding = replace(finding, location=Location(self._program))
        self._session.send(finding)
        self._session.recv()

    def report_failure(self, failure: Failure) -> None:
        found = failure.diagnostic
        if failure.text != found.format(caret=True):  # it has a traceback
            traceback = failure.text.removesuffix(found.format()).splitlines()
            found = replace(found, notes=(*found.notes, *traceback))
        self.report(replace(found, rule="device-failure"))

    def build(self, parts: Sequence[Part], heap: Heap) -> Built:
        try:
            module = build_module(parts, f"{self._program}[IR]", self.settings)
        finally:
            sys.stdout.flush()  # a pass may print, and this process does not end by itself
        for warning in module.warnings:
            self.report(replace(warning, rule=warning.rule or "pass"))
        return Built(module, heap, self.settings.engine)

    def launch(self, built: Built, kernel: Function, launch: Launch) -> None:
        """A fault ends the launch, and the program goes on. What has no model is raised."""
        name, recorder = demangle(kernel.name or ""), self.settings.recorder
        self._kernel = kernel
        if not self._has_launched:
            self._has_launched = True
            self._session.send(FIRST_LAUNCH)
        variables = [variable.base for variable in built.variables.values()]
        try:
            with recorder.launch(kernel, launch, variables) if recorder else nullcontext():
                self._run(built.prepared(kernel), kernel, launch)
        except NoModel as error:
            error.diagnostic = replace(error.diagnostic, function=name)
            raise
        except ExecutionError as error:
            if isinstance(error, Trap) and self._assertion:
                message = error.diagnostic.message.replace(error.reason, self._assertion)
                error.diagnostic = replace(error.diagnostic, message=message)
            self._found(error)
            if isinstance(error, Timeout):
                self._client.exit(1)
            elif isinstance(error, Trap):  # as Intel's driver does
                self._client.abort()

    def _run(self, prepared: Prepared, kernel: Function, launch: Launch) -> None:
        name, watch = demangle(kernel.name or ""), self.watch
        clock = _Clock(self._session, name, prod(launch.grid.groups), self.settings.timeout)
        launch.print, launch.progress, launch.shuffle = (
            self._print,
            clock.tick,
            self.settings.shuffle,
        )
        launch.events, launch.listen = watch.events, watch.listen
        if not watch.sanitizers:
            launch.memory = [getattr(segment, "pages", segment) for segment in launch.memory]
        try:
            with watch.launch(kernel, launch.grid, self.settings.target, launch.arguments) as seen:
                launch.first_group = leading_group(kernel) if "global-race" in seen.checks else 0
                prepared.launch(launch)
        finally:
            clock.stop()

    def _print(self, text: str) -> None:
        if failed := FAILED_ASSERTION.fullmatch(text):
            self._assertion = f"the assertion {failed[1]}"
        self._client.print(STDERR if failed else STDOUT, text)

    def _found(self, error: ExecutionError) -> None:
        kernel = demangle((error.kernel or self._kernel).name or "")
        self.report(replace(error.diagnostic, function=kernel, rule=error.rule))


class _Clock:
    """Watches one launch."""

    def __init__(self, session: Connection, kernel: str, groups: int, limit: float | None) -> None:
        self._session, self._kernel, self._groups, self._limit = session, kernel, groups, limit
        self._start, self._told = time.monotonic(), 0.0

    def tick(self, done: int) -> None:
        seconds = time.monotonic() - self._start
        if self._limit is not None and seconds > self._limit:
            how_far = f"{done:,} of its {self._groups:,} work-groups had finished"
            raise Timeout(f"the launch has not ended after {self._limit:g} s", notes=[how_far])
        if seconds > max(_QUIET_SECONDS, self._told + 0.2):
            self._told = seconds
            self._session.send(Running(self._kernel, done, self._groups))

    def stop(self) -> None:
        if self._told:
            self._session.send(None)
