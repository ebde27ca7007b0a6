"""Contexts, queues and events. Commands run at once and in order, so nothing ever waits."""

from __future__ import annotations

import time

from genxpy.device.opencl.objects import (
    Context,
    Device,
    Error,
    Event,
    Failed,
    Gpu,
    Queue,
    Unsupported,
    answer,
    implements,
    ints,
    words,
)

_OUT_OF_ORDER, _PROFILING = 1, 2
_QUEUE_PROPERTIES = 0x1093


@implements("clCreateContext", "clCreateContextFromType")
def _create_context(gpu: Gpu, *_: int) -> Context:
    return Context()


@implements("clGetContextInfo")
def _context_info(gpu: Gpu, context: Context, query: int) -> bytes:
    answers = {
        0x1080: ints(context.references),
        0x1081: words(gpu.device.handle),
        0x1082: b"",  # properties
        0x1083: ints(1),  # number of devices
    }
    return answer(answers, query, "a context")


@implements("clCreateCommandQueue")
def _create_queue(gpu: Gpu, context: Context, _: Device, properties: int) -> Queue:
    if properties & ~(_OUT_OF_ORDER | _PROFILING):
        raise Unsupported("queues on the device")
    return Queue(context, properties)


@implements("clCreateCommandQueueWithProperties")
def _create_queue_from_list(gpu: Gpu, context: Context, device: Device, pairs: int) -> Queue:
    """The other properties are hints, such as a priority."""
    properties = 0
    while pairs and (key := gpu.client.words(pairs, 1)[0]):
        if key == _QUEUE_PROPERTIES:
            (properties,) = gpu.client.words(pairs + 8, 1)
        pairs += 16
    return _create_queue(gpu, context, device, properties)


@implements("clGetCommandQueueInfo")
def _queue_info(gpu: Gpu, queue: Queue, query: int) -> bytes:
    answers = {
        0x1090: words(queue.context.handle),
        0x1091: words(gpu.device.handle),
        0x1092: ints(queue.references),
        _QUEUE_PROPERTIES: words(queue.properties),
    }
    return answer(answers, query, "a queue")


@implements("clFlush", "clFinish", "clWaitForEvents", "clEnqueueBarrier", "clEnqueueWaitForEvents")
@implements("clEnqueueMarkerWithWaitList", command=0x11FE)
@implements("clEnqueueBarrierWithWaitList", command=0x1205)
def _wait(*_: object) -> None:
    pass


@implements("clGetEventInfo")
def _event_info(gpu: Gpu, event: Event, query: int) -> bytes:
    answers = {
        0x11D0: words(event.queue.handle),
        0x11D1: ints(event.command),
        0x11D2: ints(event.references),
        0x11D3: ints(0),  # complete
        0x11D4: words(event.queue.context.handle),
    }
    return answer(answers, query, "an event")


@implements("clGetEventProfilingInfo")
def _profile(gpu: Gpu, event: Event, query: int) -> bytes:
    if not event.queue.properties & _PROFILING:
        raise Failed(Error.PROFILING_INFO_NOT_AVAILABLE, "the queue does not profile")
    times = [event.start] * 3 + [event.end] * 2  # queued, submitted, started, ended, complete
    return answer(dict(enumerate(map(words, times), 0x1280)), query, "an event's times")


@implements("clSetEventCallback")
def _on_event(gpu: Gpu, event: Event, status: int, function: int, data: int) -> None:
    gpu.client.call_back(function, event.handle, status, data)


@implements("clGetHostTimer", "clGetDeviceAndHostTimer")
def _timers(gpu: Gpu, _: Device, *places: int) -> None:
    for place in places:
        gpu.client.write(place, words(time.monotonic_ns()))
