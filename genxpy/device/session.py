"""Runs a program, gives each of its processes a device, and gathers what the devices find.

A device is forked from this process, so all that is imported here is imported once.
"""

from __future__ import annotations

import os
import select
import signal
import socket
import struct
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing, suppress
from multiprocessing.connection import Connection, Pipe
from pathlib import Path
from typing import NamedTuple

from genxpy.device import processes
from genxpy.device.library import driver_environment
from genxpy.device.settings import FIRST_LAUNCH, Running, Settings
from genxpy.diagnostics import Diagnostic, GenxpyError, Location
from genxpy.view.progress import Progress

_ENDING = {signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM}
_ONE_REQUEST_SECONDS = 0.2  # `timeout` signals its child, and at once its whole group


class _Device(NamedTuple):
    pid: int
    messages: Connection
    client: socket.socket
    """Kept here only to see when its process ends."""
    client_pid: int
    name: str


class Session:
    def __init__(self, settings: Settings, found: Callable[[Diagnostic], object]) -> None:
        self._settings, self._found = settings, found
        self._devices: dict[int, _Device] = {}
        """By each of the two files that we wait on."""
        self._poll = select.poll()
        self._bar: tuple[_Device, Progress, int] | None = None
        self._was_interrupted = False
        self._asked_to_end: float | None = None
        """When a signal first did so, during the launch that the bar shows."""
        self.has_launched = False

    def run(self, command: Sequence[str]) -> int:
        """The program's exit status, or its signal, negated."""
        name = f"genxpy-{os.urandom(12).hex()}"
        environment = {**os.environ, **driver_environment(name)}
        earlier, status = processes.children(), None
        with ExitStack() as stack:
            self._listener = stack.enter_context(socket.socket(socket.AF_UNIX))
            self._listener.bind(f"\0{name}")
            self._listener.listen(socket.SOMAXCONN)
            self._signals = stack.enter_context(closing(processes.Signals()))
            stack.enter_context(processes.adopting_orphans())
            try:
                status = self._serve(self._start(command, environment))
            finally:
                for device in set(self._devices.values()):
                    with suppress(OSError):
                        if not _has_ended(device.client):  # it cannot go on without its GPU
                            os.kill(device.client_pid, signal.SIGKILL)
                    self._drop(device)
                if status != 0 or self._was_interrupted:
                    processes.end_children(earlier)
        return status

    def _start(self, command: Sequence[str], variables: dict[str, str]) -> subprocess.Popen[bytes]:
        def prepare() -> None:
            processes.die_with_parent()
            self._signals.close()

        try:  # the files that we were given are its too, such as those of make's job server
            return subprocess.Popen(command, env=variables, preexec_fn=prepare, close_fds=False)
        except OSError as error:
            here = os.path.isfile(command[0]) and "/" not in command[0]
            notes = [f"to run the file in this folder, say ./{command[0]}"] * here
            message = f"cannot run this program: {error.strerror}"
            raise GenxpyError(message, Location(command[0]), notes=notes) from None

    def _serve(self, program: subprocess.Popen[bytes]) -> int:
        from genxpy.device import worker  # noqa: F401  (while the program starts)

        self._poll.register(self._listener, select.POLLIN)
        self._poll.register(self._signals, select.POLLIN)
        while program.poll() is None or self._is_still_needed(program):
            for file, _ in self._poll.poll(500)[:1]:  # to deal with one may close another
                if file == self._signals.fileno():
                    self._pass_signals(program)
                elif file == self._listener.fileno():
                    self._accept()
                elif file == self._devices[file].client.fileno():
                    self._drop(self._devices[file])
                else:
                    self._listen_to(self._devices[file])
        self._pass_signals(program)
        return program.returncode

    def _is_still_needed(self, program: subprocess.Popen[bytes]) -> bool:
        """By a process that a successful program has left to finish in the background."""
        return bool(self._devices) and program.returncode == 0 and not self._was_interrupted

    def _pass_signals(self, program: subprocess.Popen[bytes]) -> None:
        for number, from_terminal in self._signals.received():
            self._was_interrupted |= number in _ENDING
            if number in processes.PASSED_ON and not from_terminal:
                program.send_signal(number)
            if number in _ENDING and self._bar:
                self._insist(self._bar[0])

    def _insist(self, device: _Device) -> None:
        """A handler that only sets a flag, as Python's does, cannot end a launch."""
        self._asked_to_end = self._asked_to_end or time.monotonic()
        if time.monotonic() - self._asked_to_end > _ONE_REQUEST_SECONDS:
            with suppress(OSError):
                os.kill(device.client_pid, signal.SIGKILL)

    def _accept(self) -> None:
        client = self._listener.accept()[0]
        credentials = client.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)
        client_pid, user, _ = struct.unpack("iII", credentials)
        if user != os.geteuid():  # an abstract socket has no permissions
            client.close()
            return
        name = "program"
        with suppress(OSError):
            name = Path(f"/proc/{client_pid}/exe").readlink().name
        ours, theirs = Pipe()
        sys.stdout.flush()
        if (pid := os.fork()) == 0:
            self._become_device(client, name, theirs)
        theirs.close()
        device = _Device(pid, ours, client, client_pid, name)
        for file, event in ((ours.fileno(), select.POLLIN), (client.fileno(), select.POLLRDHUP)):
            self._devices[file] = device
            self._poll.register(file, event)

    def _become_device(self, client: socket.socket, name: str, messages: Connection) -> None:
        """Signals stay blocked: it ends when its program does."""
        from genxpy.device.worker import be_device

        try:
            processes.die_with_parent()
            for file in (self._listener.fileno(), *self._devices):
                os.close(file)
            be_device(client, name, messages, self._settings)
        finally:
            os._exit(0)

    def _listen_to(self, device: _Device) -> None:
        try:
            message = device.messages.recv()
        except (EOFError, ConnectionError):
            self._drop(device, had_died=not _has_ended(device.client))
            return
        self._take(device, message)

    def _take(self, device: _Device, message: Diagnostic | Running | str | None) -> None:
        if isinstance(message, Running):
            self._show_progress(device, message)
        elif isinstance(message, Diagnostic):
            self._hide_progress(None)
            self._found(message)
            with suppress(ConnectionError):
                device.messages.send(None)
        else:
            self.has_launched |= message == FIRST_LAUNCH
            self._hide_progress(device)

    def _drop(self, device: _Device, had_died: bool = False) -> None:
        status = processes.end(device.pid)
        with suppress(EOFError, OSError):
            while device.messages.poll():
                self._take(device, device.messages.recv())
        self._hide_progress(device)
        if had_died and status:
            how = signal.strsignal(-status) if status < 0 else f"exit status {status}"
            message = f"the process that was its GPU has ended: {how}"
            self._found(
                Diagnostic(message=message, location=Location(device.name), rule="device-failure")
            )
        for file in (device.messages, device.client):
            self._poll.unregister(file)
            del self._devices[file.fileno()]
            file.close()

    def _show_progress(self, device: _Device, running: Running) -> None:
        """Of one launch at a time."""
        if self._bar is None:
            total = running.groups if running.groups > 1 else None
            self._bar = device, Progress(total, "work-groups"), 0
        owner, bar, done = self._bar
        if owner is device:
            bar.advance(running.done - done, running.kernel)
            self._bar = owner, bar, running.done

    def _hide_progress(self, device: _Device | None) -> None:
        """`None` hides it whoever it belongs to."""
        if self._bar and device in (None, self._bar[0]):
            self._bar[1].__exit__()
            self._bar = self._asked_to_end = None


def _has_ended(client: socket.socket) -> bool:
    poll = select.poll()
    poll.register(client, select.POLLRDHUP)
    return bool(poll.poll(0))
