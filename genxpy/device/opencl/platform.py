"""What the platform and its one device say about themselves.

The versions in devices.tsv are those by which SYCL tells architectures apart.
"""

from __future__ import annotations

import csv
from functools import cache
from pathlib import Path

from genxpy import __version__
from genxpy.device.lowering import MOST_WORK_ITEMS
from genxpy.device.opencl.objects import (
    Device,
    Error,
    Failed,
    Gpu,
    Platform,
    answer,
    implements,
    ints,
    text,
    words,
)
from genxpy.genx import Target

LARGEST_IMAGE = 16384
BUFFER_ALIGNMENT = 128
_VENDOR = "Intel(R) Corporation"  # programs pick their GPU by it
_DRIVER_VERSION = "25.01.00000"  # programs skip what an old driver could not do
_DEFAULT, _GPU = 1, 4
_EXTENSIONS = (
    "cl_khr_icd cl_khr_il_program cl_khr_fp16 cl_khr_int64_base_atomics "
    "cl_khr_int64_extended_atomics cl_intel_unified_shared_memory cl_intel_device_attribute_query "
    "cl_intel_required_subgroup_size cl_intel_devicelib_assert"
)


@cache
def _facts(target: Target) -> dict[str, str]:
    """A platform that the table lacks is described as the latest that it has."""
    rows = Path(__file__).with_name("devices.tsv").read_text().splitlines()
    table = {row["platform"]: row for row in csv.DictReader(rows, delimiter="\t")}
    return table.get(target.platform or target.name) or table["Xe3"] | {"ip_version": "0"}


def _threads_an_engine(target: Target, registers: int = 0) -> int:
    return target.register_files.get(registers) or target.register_files[target.registers]


def most_threads(target: Target, registers: int) -> int:
    """A work-group runs on one core, and each work-item of an ESIMD kernel is a whole thread."""
    return int(_facts(target)["engines_a_core"]) * _threads_an_engine(target, registers)


def local_bytes(target: Target) -> int:
    return (target.setting("MaxSLMSize") or 64) << 10


@implements("clGetPlatformIDs", "clIcdGetPlatformIDsKHR")
def _platforms(gpu: Gpu, room: int, place: int, count_place: int) -> None:
    gpu.client.write(room and place, words(gpu.platform.handle))
    gpu.client.write(count_place, ints(1))


@implements("clGetDeviceIDs")
def _devices(gpu: Gpu, _: Platform, types: int, room: int, place: int, count_place: int) -> None:
    gpu.client.write(count_place, ints(bool(types & (_DEFAULT | _GPU))))
    if not types & (_DEFAULT | _GPU):
        raise Failed(Error.DEVICE_NOT_FOUND)
    gpu.client.write(room and place, words(gpu.device.handle))


@implements("clRetainDevice", "clReleaseDevice", "clUnloadPlatformCompiler", "clUnloadCompiler")
def _nothing(*_: object) -> None:
    pass


@implements("clGetPlatformInfo")
def _platform_info(gpu: Gpu, _: Platform, query: int) -> bytes:
    answers = {
        0x0900: text("FULL_PROFILE"),
        0x0901: text(f"OpenCL 3.0 genxpy {__version__}"),
        0x0902: text("genxpy"),
        0x0903: text(_VENDOR),
        0x0904: text(_EXTENSIONS),
        0x0905: words(1),  # the timer's resolution
        0x0906: ints(3 << 22),  # the version
        0x0920: text("GENXPY"),  # the suffix of its own extensions
    }
    return answer(answers, query, "the platform")


@implements("clGetDeviceInfo")
def _device_info(gpu: Gpu, _: Device, query: int) -> bytes:
    return answer(_device_answers(gpu), query, "the device")


@cache
def _device_answers(gpu: Gpu) -> dict[int, bytes]:
    target, memory = gpu.settings.target, gpu.heap.capacity
    facts, has_doubles = _facts(target), target.has("HasFP64")
    slices, cores, engines = (int(facts[k]) for k in ("slices", "cores_a_slice", "engines_a_core"))
    lanes, floats = target.grf_bytes // 4, 0x3F  # denormals, infinities, three roundings, fma
    return {
        0x1000: words(_GPU),
        0x1001: ints(0x8086),
        0x1002: ints(slices * cores * engines),  # compute units
        0x1003: ints(3),  # dimensions
        0x1004: words(MOST_WORK_ITEMS),
        0x1005: words(*[MOST_WORK_ITEMS] * 3),
        # The preferred and the native widths of vectors.
        **dict.fromkeys([*range(0x1006, 0x100B), 0x1034, *range(0x1036, 0x103D)], ints(1)),
        **dict.fromkeys([0x100B, 0x103B], ints(has_doubles)),
        0x100C: ints(1600),  # MHz
        0x100D: ints(64),  # address bits
        **dict.fromkeys([0x100E, 0x100F, 0x104C], ints(128)),  # images a kernel
        **dict.fromkeys([0x1010, 0x101F, 0x1020], words(memory)),
        **dict.fromkeys([0x1011, 0x1012], words(LARGEST_IMAGE)),
        **dict.fromkeys([0x1013, 0x1014, 0x1015, 0x1040, 0x1041], words(0)),  # other images
        0x1016: ints(True),  # images
        0x1017: words(2048),  # bytes of arguments
        0x1018: ints(0),  # samplers
        0x1019: ints(8 * BUFFER_ALIGNMENT),
        0x101A: ints(BUFFER_ALIGNMENT),
        0x101B: words(floats | 0x80),  # and exact division
        0x101C: ints(2),  # the cache is for reads and writes
        0x101D: ints(64),  # its lines
        0x101E: words(16 << 20),  # its size
        0x1021: ints(8),  # constant arguments
        0x1022: ints(1),  # local memory is real
        0x1023: words(local_bytes(target)),
        0x1024: ints(False),  # error correction
        0x1025: words(1),  # the timer's resolution
        **dict.fromkeys([0x1026, 0x1027, 0x1028, 0x103E], ints(True)),  # little-endian, and able
        0x1029: words(1),  # it runs kernels
        0x102A: words(3),  # queues may be out of order, and may profile
        0x102B: text(f"genxpy Intel(R) Graphics {gpu.settings.device_name} ({target})"),
        0x102C: text(_VENDOR),
        0x102D: text(_DRIVER_VERSION),
        0x102E: text("FULL_PROFILE"),
        0x102F: text("OpenCL 3.0 genxpy"),
        0x1030: text(_EXTENSIONS + " cl_khr_fp64" * has_doubles),
        0x1031: words(gpu.platform.handle),
        0x1032: words(floats * has_doubles),
        0x1033: words(floats),
        0x1035: ints(False),  # it has memory of its own
        0x103D: text("OpenCL C 1.2"),
        0x103F: text(""),  # built-in kernels
        **dict.fromkeys([0x1042, 0x1044, 0x1045, 0x1046], words(0)),  # it is no part, and has none
        0x1043: ints(0),
        0x1047: ints(1),  # references
        0x1048: ints(True),  # the user synchronizes with other APIs
        0x1049: words(4 << 20),  # printf's buffer
        **dict.fromkeys([0x104E, 0x1053, 0x1070], words(0)),  # no queues on the device, and no SVM
        0x105B: text(" ".join(f"SPIR-V_1.{minor}" for minor in range(7))),
        0x105C: ints(MOST_WORK_ITEMS // lanes),  # sub-groups
        0x105D: ints(False),  # their independent progress
        0x105E: ints(3 << 22),  # the version
        **dict.fromkeys([0x1063, 0x1064], words(0x7F)),  # every order and scope of atomics
        0x1065: ints(False),  # work-groups of unequal sizes
        0x1067: words(lanes),  # a good multiple for their size
        0x1069: ints(True),  # generic pointers
        0x1071: ints(False),  # pipes
        0x4108: words(*[size for size in (8, 16, 32) if size >= lanes]),  # of sub-groups
        **dict.fromkeys([0x4190, 0x4191, 0x4192], words(3)),  # USM, with atomics
        **dict.fromkeys([0x4193, 0x4194], words(0)),  # but no other device's, and not malloc's
        0x4250: ints(int(facts["ip_version"], 16)),
        0x4251: ints(int(facts["device_id"], 16)),
        0x4252: ints(slices),
        0x4253: ints(cores),
        0x4254: ints(engines),
        0x4255: ints(_threads_an_engine(target)),
        0x4256: words(3 if facts["matrix"] == "yes" else 1),  # DP4A, and DPAS
    }
