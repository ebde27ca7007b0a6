"""What handles stand for, the errors of a call, and how a function joins the driver."""

from __future__ import annotations

import struct
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, ClassVar, TypeVar

from genxpy.device.client import Client
from genxpy.device.heap import Heap
from genxpy.device.runner import Runner


class Error(IntEnum):
    DEVICE_NOT_FOUND = -1
    OUT_OF_RESOURCES = -5
    PROFILING_INFO_NOT_AVAILABLE = -7
    IMAGE_FORMAT_NOT_SUPPORTED = -10
    BUILD_PROGRAM_FAILURE = -11
    MISALIGNED_SUB_BUFFER_OFFSET = -13
    INVALID_VALUE = -30
    INVALID_PLATFORM = -32
    INVALID_DEVICE = -33
    INVALID_CONTEXT = -34
    INVALID_COMMAND_QUEUE = -36
    INVALID_MEM_OBJECT = -38
    INVALID_IMAGE_SIZE = -40
    INVALID_BINARY = -42
    INVALID_PROGRAM = -44
    INVALID_PROGRAM_EXECUTABLE = -45
    INVALID_KERNEL_NAME = -46
    INVALID_KERNEL = -48
    INVALID_ARG_INDEX = -49
    INVALID_ARG_SIZE = -51
    INVALID_KERNEL_ARGS = -52
    INVALID_WORK_DIMENSION = -53
    INVALID_WORK_GROUP_SIZE = -54
    INVALID_EVENT = -58
    INVALID_OPERATION = -59
    INVALID_BUFFER_SIZE = -61
    INVALID_SPEC_ID = -71


class Failed(Exception):
    """The call gives this error. A reason is shown as a note, since the program may expect it."""

    def __init__(self, code: Error, reason: str = "") -> None:
        self.code, self.reason = code, reason


class Unsupported(Failed):
    """A real GPU might do it, and this one does not."""

    def __init__(self, what: str, code: Error = Error.INVALID_OPERATION) -> None:
        super().__init__(code, f"genxpy's GPU does not support {what}")


@dataclass(eq=False)
class Object:
    invalid: ClassVar[Error]
    """The error for a handle that is not of this kind."""
    handle: int = field(default=0, init=False)
    references: int = field(default=1, init=False)

    def destroy(self, gpu: Gpu) -> None:
        """Its last reference has gone."""


class Platform(Object):
    invalid = Error.INVALID_PLATFORM


class Device(Object):
    invalid = Error.INVALID_DEVICE


class Context(Object):
    invalid = Error.INVALID_CONTEXT


@dataclass(eq=False)
class Queue(Object):
    invalid = Error.INVALID_COMMAND_QUEUE
    context: Context
    properties: int


@dataclass(eq=False)
class Event(Object):
    """It is always complete: a command runs inside the call that enqueues it."""

    invalid = Error.INVALID_EVENT
    queue: Queue
    command: int
    start: int
    end: int


_O = TypeVar("_O", bound=Object)
_F = TypeVar("_F", bound=Callable[..., Any])


class Gpu:
    """The state of the driver, for one process of the program."""

    def __init__(self, client: Client, runner: Runner) -> None:
        self.client, self.runner, self.settings = client, runner, runner.settings
        self.heap = Heap(client, runner.watch)
        self._objects: dict[int, Object] = {}
        self.platform, self.device = self.add(Platform()), self.add(Device())

    def add(self, new: _O) -> _O:
        new.handle = self.heap.new_handle()
        self._objects[new.handle] = new
        return new

    def get(self, kind: type[_O], handle: int) -> _O:
        if not isinstance(found := self._objects.get(handle), kind):
            raise Failed(kind.invalid, f"{handle:#x} is no {kind.__name__.lower()}")
        return found

    def release(self, old: Object) -> None:
        old.references -= 1
        if not old.references:
            del self._objects[old.handle]
            self.heap.drop_handle(old.handle)
            old.destroy(self)


FUNCTIONS: dict[str, Callable[..., Any]] = {}
COMMANDS: dict[str, int] = {}


def implements(*names: str, command: int = 0) -> Callable[[_F], _F]:
    """The function gets the `Gpu` and the parameters of functions.tsv; see dispatch.py.

    `command` is the type of the events that it gives.
    """

    def register(function: _F) -> _F:
        FUNCTIONS.update(dict.fromkeys(names, function))
        COMMANDS.update(dict.fromkeys(names, command))
        return function

    return register


def ints(*numbers: int) -> bytes:
    return struct.pack(f"{len(numbers)}I", *numbers)


def words(*numbers: int) -> bytes:
    return struct.pack(f"{len(numbers)}Q", *numbers)


def text(string: str) -> bytes:
    return string.encode(errors="surrogateescape") + b"\0"


def answer(answers: dict[int, bytes], query: int, subject: str) -> bytes:
    if query not in answers:  # no error of ours, as programs probe for extensions in this way
        raise Failed(
            Error.INVALID_VALUE, f"genxpy's GPU does not know the query {query:#x} of {subject}"
        )
    return answers[query]
