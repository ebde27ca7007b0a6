"""Images of two dimensions, which ESIMD reads and writes as media blocks."""

from __future__ import annotations

import struct
from dataclasses import dataclass

from genxpy.device.opencl.memory import Memory, Side, copy_box, starts_from_host
from genxpy.device.opencl.objects import (
    Context,
    Error,
    Failed,
    Gpu,
    Queue,
    Unsupported,
    answer,
    implements,
    words,
)
from genxpy.device.opencl.platform import LARGEST_IMAGE

_IMAGE_2D = 0x10F1
# R, A, RG, RA, RGBA, BGRA, ARGB, intensity, luminance and ABGR.
_CHANNELS = {0x10B0: 1, 0x10B1: 1, 0x10B2: 2, 0x10B3: 2, 0x10B5: 4, 0x10B6: 4, 0x10B7: 4}
_CHANNELS |= {0x10B8: 1, 0x10B9: 1, 0x10C3: 4}
# Normalized, signed, unsigned and floating-point numbers.
_CHANNEL_BYTES = dict(enumerate([1, 2, 1, 2], 0x10D0)) | dict(
    enumerate([1, 2, 4, 1, 2, 4, 2, 4], 0x10D7)
)


@dataclass(eq=False, kw_only=True)
class Image(Memory):
    format: bytes
    pixel: int
    width: int
    height: int


@implements("clCreateImage")
def _create(gpu: Gpu, context: Context, flags: int, format: int, layout: int, host: int) -> Image:
    order, channel = struct.unpack("2I", format_bytes := gpu.client.read(format, 8))
    kind, width, height, _, _, pitch, _, _, buffer = gpu.client.words(layout, 9)
    if kind % 2**32 != _IMAGE_2D or buffer:
        raise Unsupported("images other than plain ones of two dimensions")
    if not (pixel := _CHANNELS.get(order, 0) * _CHANNEL_BYTES.get(channel, 0)):
        what = f"the image format {order:#x}, {channel:#x}"
        raise Unsupported(what, Error.IMAGE_FORMAT_NOT_SUPPORTED)
    if not (0 < width <= LARGEST_IMAGE and 0 < height <= LARGEST_IMAGE):
        raise Failed(Error.INVALID_IMAGE_SIZE, f"a side has from 1 to {LARGEST_IMAGE} pixels")
    data = gpu.heap.allocate("image", height * width * pixel)
    data.shape = (height, width * pixel)
    image = Image(
        context, flags, data, 0, format=format_bytes, pixel=pixel, width=width, height=height
    )
    if starts_from_host(flags):
        whole = (width * pixel, height, 1)
        copy_box(gpu, Side(image, (0, 0, 0)), Side(host, (0, 0, 0), pitch), whole)
    return image


def _image(memory: Memory) -> Image:
    if not isinstance(memory, Image):
        raise Failed(Error.INVALID_MEM_OBJECT, f"{memory.segment.name} is no image")
    return memory


@implements("clGetImageInfo")
def _image_info(gpu: Gpu, memory: Memory, query: int) -> bytes:
    image = _image(memory)
    sizes = [image.pixel, image.width * image.pixel, 0, image.width, image.height, 0, 0]
    answers = {0x1110: image.format, **dict(enumerate(map(words, sizes), 0x1111))}
    return answer(answers, query, "an image")


def _part(gpu: Gpu, memory: Memory, origin: int, region: int) -> tuple[Side, tuple[int, int, int]]:
    """A side of a copy and its box, from pixels to bytes."""
    image = _image(memory)
    (x, y), (width, height) = gpu.client.words(origin, 2), gpu.client.words(region, 2)
    if x + width > image.width or y + height > image.height:
        raise Failed(Error.INVALID_VALUE, f"the region leaves {image.segment.name}")
    side = Side(image, (x * image.pixel, y, 0), image.width * image.pixel)
    return side, (width * image.pixel, height, 1)


@implements("clEnqueueReadImage", command=0x11F6)
def _read(gpu: Gpu, _: Queue, image: Memory, blocks: int, *given: int) -> None:
    origin, region, pitch, _slice_pitch, host = given
    copy_box(gpu, Side(host, (0, 0, 0), pitch), *_part(gpu, image, origin, region))


@implements("clEnqueueWriteImage", command=0x11F7)
def _write(gpu: Gpu, _: Queue, image: Memory, blocks: int, *given: int) -> None:
    origin, region, pitch, _slice_pitch, host = given
    side, box = _part(gpu, image, origin, region)
    copy_box(gpu, side, Side(host, (0, 0, 0), pitch), box)


@implements("clEnqueueCopyImage", command=0x11F8)
def _copy(
    gpu: Gpu, _: Queue, source: Memory, target: Memory, at: int, to: int, region: int
) -> None:
    copy_box(gpu, _part(gpu, target, to, region)[0], *_part(gpu, source, at, region))
