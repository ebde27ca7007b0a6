"""Buffers, images and samplers: the kernel arguments whose kind SPIR-V gives by their type."""

from __future__ import annotations

import re
from typing import NamedTuple

from genxpy.formats.spirv.grammar import GRAMMAR
from genxpy.ir import PointerType, StructType, TargetType, Type

# In the order of SPIR-V's AccessQualifier.
_ACCESSES = ("read_only", "write_only", "read_write")
_SUFFIXES = ("ro", "wo", "rw")
IMAGES = {
    "image1d": ("1D", 0), "image1d_array": ("1D", 1), "image1d_buffer": ("Buffer", 0),
    "image2d": ("2D", 0), "image2d_array": ("2D", 1), "image3d": ("3D", 0),
}  # fmt: skip
"""The dimension of each image, and whether it is arrayed."""
_STRUCT = re.compile(r"(?:opencl|intel)\.(\w+?)(?:_(ro|wo|rw))?_t(?:\.\d+)?")
CONVERT = "llvm.genx.address.convert"
"""The intrinsic that turns a surface into the index that messages take."""


class Surface(NamedTuple):
    shape: str
    """`buffer`, `sampler`, or a key of `IMAGES`."""
    access: int = 2

    @property
    def struct_name(self) -> str:
        """In LLVM it is a pointer to an opaque struct of this name."""
        if self.shape == "sampler":
            return "opencl.sampler_t"
        vendor = "intel" if self.shape == "buffer" else "opencl"
        return f"{vendor}.{self.shape}_{_SUFFIXES[self.access]}_t"

    @property
    def address_space(self) -> int:
        return 2 if self.shape == "sampler" else 1

    @property
    def kind(self) -> int:
        """As `!genx.kernels` numbers it."""
        return 1 if self.shape == "sampler" else 2

    def description(self, media_block: bool) -> str:
        if self.shape == "sampler":
            return "sampler_t"
        return f"{self.shape}{'_media_block' * media_block}_t {_ACCESSES[self.access]}"

    def pointer(self) -> PointerType:
        return PointerType(StructType.named(self.struct_name), self.address_space)


def described_surface(kind: int, description: str) -> Surface | None:
    """The surface that a kernel argument of this kind and description is."""
    if kind != 2:
        return Surface("sampler") if kind == 1 else None
    words = description.replace("_media_block", "").split()
    shape = next((word[:-2] for word in words if word[:-2] in IMAGES), "buffer")
    return Surface(shape, next((_ACCESSES.index(w) for w in words if w in _ACCESSES), 2))


def image_surface(dimension: str, arrayed: int, access: int) -> Surface | None:
    shape = next((name for name, form in IMAGES.items() if form == (dimension, arrayed)), None)
    return Surface(shape, access) if shape and access < len(_ACCESSES) else None


def typed_surface(type: Type) -> Surface | None:
    """The surface that a type stands for, in any of LLVM's three spellings."""
    if isinstance(type, TargetType):
        return _spirv_surface(type.name, [p for p in type.parameters if isinstance(p, int)])
    struct = type.pointee if isinstance(type, PointerType) else None
    if not (isinstance(struct, StructType) and struct.is_opaque and isinstance(struct.name, str)):
        return None
    if match := _STRUCT.fullmatch(struct.name):
        known = match[1] in (*IMAGES, "buffer", "sampler")
        return Surface(match[1], _SUFFIXES.index(match[2] or "rw")) if known else None
    name, _, operands = struct.name.partition("._")
    return _spirv_surface(name, [int(digit) for digit in re.findall(r"(?<![a-z])\d", operands)])


def _spirv_surface(name: str, operands: list[int]) -> Surface | None:
    if name == "spirv.Image" and len(operands) >= 6:
        return image_surface(GRAMMAR["Dim"].name_of(operands[0]), operands[2], [*operands, 0][6])
    if name == "spirv.BufferSurfaceINTEL":
        return Surface("buffer", min([*operands, 2][0], 2))
    return Surface("sampler") if name == "spirv.Sampler" else None
