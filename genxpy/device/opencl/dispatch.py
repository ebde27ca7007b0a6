"""Turns a raw call into a call of the function that implements it, and its outcome into OpenCL's.

functions.tsv lists the slots of Khronos's `cl_icd_dispatch`, and then some extensions. A parameter
is `int` (32 bits), `word` (64), or a kind of handle. These stand for more, and are dealt with here:

    ANSWER  the size, place and returned size of a query. The function returns the bytes.
    EVENTS  the events to wait for, and the place for the command's own.
    ERROR   the place for the status. The function returns an object or an address.
    NULL    (alone) it has no implementation, and fails by returning null.
"""

from __future__ import annotations

import time
from dataclasses import replace
from pathlib import Path

from genxpy.batch.failures import failure_of
from genxpy.device.client import Client
from genxpy.device.opencl import images, kernels, memory, platform, programs, queues  # noqa: F401
from genxpy.device.opencl.objects import (
    COMMANDS,
    FUNCTIONS,
    Context,
    Device,
    Error,
    Event,
    Failed,
    Gpu,
    Object,
    Platform,
    Queue,
    Unsupported,
    implements,
    ints,
    words,
)
from genxpy.device.runner import Runner
from genxpy.diagnostics import Diagnostic
from genxpy.runtime.errors import ExecutionError

_ROWS = [row.split() for row in Path(__file__).with_name("functions.tsv").read_text().splitlines()]
_SLOTS = [(name, parameters) for name, *parameters in _ROWS[1:]]
_SLOT_OF = {name: slot for slot, (name, _) in enumerate(_SLOTS)}
_KINDS: dict[str, type[Object]] = {
    "platform": Platform,
    "device": Device,
    "context": Context,
    "queue": Queue,
    "event": Event,
    "memory": memory.Memory,
    "program": programs.Program,
    "kernel": kernels.Kernel,
}
_WIDTHS = {"ANSWER": 3, "EVENTS": 3}
_FEATURES = {
    "Sampler": "samplers",
    "SVM": "OpenCL's shared virtual memory; USM works",
    "Pipe": "pipes",
    "WithSource": "OpenCL C; give it SPIR-V",
    "WithBinary": "kernels built ahead of time; build with -fsycl-targets=spir64",
}


def serve(client: Client, runner: Runner) -> None:
    """Answer calls until the program ends, which raises `Gone`."""
    gpu = None
    while True:
        slot, raw = client.next_call()
        gpu = gpu or Gpu(client, runner)  # the program takes orders only within a call
        client.finish_call(_outcome(gpu, *_SLOTS[slot], raw))


def _outcome(gpu: Gpu, name: str, parameters: list[str], raw: list[int]) -> int:
    given, at = [], 0
    for parameter in parameters:
        given.append((parameter, raw[at : (at := at + _WIDTHS.get(parameter, 1))]))
    try:
        result, status = _call(gpu, name, given), 0
    except Exception as error:
        result, status = 0, _failure(gpu, name, error)
    if "ERROR" in parameters:
        gpu.client.write(given[-1][1][0], ints(status % 2**32))
    return result if "ERROR" in parameters or "NULL" in parameters else status or result


def _call(gpu: Gpu, name: str, given: list[tuple[str, list[int]]]) -> int:
    if gpu.client.is_forked:
        if name.startswith("clRelease"):  # by the destructors of what it inherited
            return 0
        raise Unsupported("a process that was forked after its parent had used the GPU")
    if name not in FUNCTIONS:
        feature = next((f" ({_FEATURES[part]})" for part in _FEATURES if part in name), "")
        raise Unsupported(name + feature)
    arguments = [_argument(gpu, kind, raw[0]) for kind, raw in given if kind.islower()]
    start = time.monotonic_ns()
    result = FUNCTIONS[name](gpu, *arguments)
    special = dict(given)
    if "EVENTS" in special and (place := special["EVENTS"][2]):
        queue = gpu.get(Queue, special["queue"][0])
        event = Event(queue, COMMANDS[name], start, time.monotonic_ns())
        gpu.client.write(place, words(gpu.add(event).handle))
    if "ANSWER" in special:
        room, place, size_place = special["ANSWER"]
        if place and room < len(result):
            raise Failed(Error.INVALID_VALUE, f"the answer has {len(result)} bytes, not {room}")
        gpu.client.write(place, result)
        gpu.client.write(size_place, words(len(result)))
        return 0
    return gpu.add(result).handle if isinstance(result, Object) else result or 0


def _argument(gpu: Gpu, kind: str, raw: int) -> object:
    if kind in ("platform", "device") and not raw:  # null stands for the only one
        return getattr(gpu, kind)
    return gpu.get(_KINDS[kind], raw) if kind in _KINDS else raw % 2**32 if kind == "int" else raw


def _failure(gpu: Gpu, name: str, error: Exception) -> Error:
    """Tell the user, and give the status for the program."""
    report = gpu.runner.report
    if isinstance(error, MemoryError):
        error = Failed(Error.OUT_OF_RESOURCES, "there is not enough memory")
    if isinstance(error, Unsupported):
        report(Diagnostic(message=error.reason, rule="unsupported"))
    elif isinstance(error, Failed):
        if error.reason:
            message = f"{name} gives CL_{error.code.name}: {error.reason}"
            report(Diagnostic(message=message, severity="note", rule="opencl-error"))
    elif isinstance(error, ExecutionError):
        report(replace(error.diagnostic, rule=error.rule))
        return Error.INVALID_OPERATION if error.rule == "no-model" else Error.INVALID_VALUE
    else:
        gpu.runner.report_failure(failure_of(error))
    return error.code if isinstance(error, Failed) else Error.OUT_OF_RESOURCES


@implements("clGetExtensionFunctionAddress", "clGetExtensionFunctionAddressForPlatform")
def _function_address(gpu: Gpu, *arguments: int) -> int:
    slot = _SLOT_OF.get(gpu.client.text(arguments[-1]))
    return 0 if slot is None else gpu.client.words(gpu.client.dispatch_table + 8 * slot, 1)[0]


_COUNTED = ("Context", "CommandQueue", "MemObject", "Program", "Kernel", "Event")


@implements(*(f"clRetain{kind}" for kind in _COUNTED))
def _retain(gpu: Gpu, kept: Object) -> None:
    kept.references += 1


@implements(*(f"clRelease{kind}" for kind in _COUNTED))
def _release(gpu: Gpu, old: Object) -> None:
    gpu.release(old)
