"""What the options of `exec` decide, for every device of a run, and what a device says back."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from genxpy.framework.plugins.registry import Registry
from genxpy.genx import Target

if TYPE_CHECKING:
    from genxpy.device.recording import Recorder
    from genxpy.runtime.sanitizer import Sanitizer

RULES = {
    "out-of-bounds": "An access, a copy or a fill leaves its allocation.",
    "use-after-free": "Memory is used after it was freed.",
    "divergent-barrier": "Not all threads of a work-group reach a barrier.",
    "undefined-behavior": "What a GPU would do here is not defined.",
    "trap": "A kernel stopped itself, as it does when an assertion fails.",
    "timeout": "A launch took longer than --timeout allows.",
    "no-model": "genxpy does not know what an operation does.",
    "unsupported": "The program asks for something that this device lacks.",
    "opencl-error": "An OpenCL call failed, as it would with any driver.",
    "pass": "A pass of --passes warns of something.",
    "device-failure": "A module could not be built, or genxpy itself failed.",
}
"""Those of the device itself, which `--sanitize` cannot turn off."""


class Running(NamedTuple):
    """How far a long launch is. `None` follows when it ends."""

    kernel: str
    done: int
    groups: int


FIRST_LAUNCH = "first launch"
"""A device says this once."""


class Settings(NamedTuple):
    plugins: Registry
    target: Target
    device_name: str
    """As the user spelt the target."""
    pipeline: str | None = None
    sanitizers: tuple[type[Sanitizer], ...] = ()
    engine: str | None = None
    timeout: float | None = None
    recorder: Recorder | None = None
    shuffle: int | None = None
