"""GPU platforms: their registers, their features, and what each can run."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from genxpy.genx.tables import read_table

PLATFORMS = (
    "Gen8", "Gen9", "Gen9LP", "Gen11", "XeLP", "XeHP", "XeHPG", "XeLPG", "XeLPGPlus", "XeHPC",
    "XeHPCVG", "Xe2", "Xe3", "Xe3P", "Xe3PLPG",
)  # fmt: skip

# ocloc's names for the devices of each platform. The first is the one that we compile for.
_DEVICES = {
    "XeLP": ("tgllp", "tgl", "rkl", "adl-s", "adl-p", "adl-n", "dg1"),
    "XeHPG": ("dg2-g10", "dg2-g11", "dg2-g12", "dg2", "acm-g10", "acm-g11", "acm-g12",
              "ats-m150", "ats-m75"),
    "XeLPG": ("mtl", "mtl-u", "mtl-h", "arl-s", "arl-u"),
    "XeLPGPlus": ("arl-h",),
    "XeHPC": ("pvc", "pvc-sdv"),
    "XeHPCVG": ("pvc-vg",),
    "Xe2": ("bmg", "bmg-g21", "lnl", "lnl-m"),
    "Xe3": ("ptl", "ptl-h", "ptl-u"),
}  # fmt: skip
# The threads of an EU with each size of the register file, from vISA's `GRFMode`.
_TWO_FILES = {128: 8, 256: 4}
_XE3_FILES = {32: 10, 64: 10, 96: 10, 128: 8, 160: 6, 192: 5, 256: 4}
_REGISTER_FILES = {
    "XeLP": {128: 7},
    "Xe3": _XE3_FILES,
    "Xe3P": _XE3_FILES | {32: 8, 64: 8, 96: 8, 512: 4},
    "Xe3PLPG": _XE3_FILES | {320: 3, 448: 2, 512: 2},
}
_MODES = ("hasEfficient64b",)
"""Features that a compiler option switches on, so that a target also runs code without them."""


@dataclass(frozen=True, slots=True)
class Target:
    """One platform, by `name`.

    `devices` are ocloc's names for its devices. `has` says whether it has a feature.
    """

    name: str
    grf_bytes: int
    """The size of one register."""
    features: frozenset[str] = frozenset()
    """Flags (`HasAdd3`) and settings (`MaxSLMSize=128`), spelt as in IGC."""
    registers: int = 128
    """Registers a thread, by default."""
    max_registers: int = 256
    """Registers a thread, with the largest register file."""
    devices: tuple[str, ...] = ()
    platform: str | None = None
    """The platform whose place in the order of generations this takes, if not its own name."""

    def __str__(self) -> str:
        return self.name

    def has(self, feature: str) -> bool:
        return feature[:1].upper() + feature[1:] in self.features

    def setting(self, name: str) -> int | None:
        """The number that a feature such as `MaxSLMSize=128` sets."""
        for feature in self.features:
            key, _, value = feature.partition("=")
            if key == name and value:
                return int(value)
        return None

    @property
    def register_files(self) -> dict[int, int]:
        """Each number of registers that a thread can have, and the threads of an EU with it."""
        known = _REGISTER_FILES.get(self.platform or self.name, _TWO_FILES)
        sizes = {*known, self.registers, self.max_registers}
        return {n: known.get(n, 1024 // n) for n in sorted(sizes) if n <= self.max_registers}

    def group_threads(self, registers: int | None = None) -> int:
        """The most threads in a work-group: those of 8 EUs, which is exact for XeHPC."""
        files = self.register_files
        return 8 * files.get(registers or self.registers, files[self.registers])

    def meets(self, requires: Iterable[str]) -> bool:
        """Whether this target meets an intrinsic's `requires` terms."""
        platform = self.platform or self.name
        rank = PLATFORMS.index(platform) if platform in PLATFORMS else len(PLATFORMS)
        only = []
        for term in requires:
            if term.endswith("+"):
                met = rank >= PLATFORMS.index(term[:-1])
            elif term.startswith("-"):
                met = rank < PLATFORMS.index(term[1:])
            elif term.startswith("~"):
                met = platform != term[1:]
            elif term.startswith("!"):
                met = term[1:] in _MODES or not self.has(term[1:])
            elif term.startswith("has"):
                met = self.has(term)
            else:
                only.append(term)
                continue
            if not met:
                return False
        return not only or platform in only


def builtin_targets() -> list[Target]:
    return [
        Target(
            name,
            int(grf_bytes),
            frozenset(features.split()),
            max_registers=max(_REGISTER_FILES.get(name, _TWO_FILES)),
            devices=_DEVICES.get(name, ()),
        )
        for name, grf_bytes, features in read_table("targets.tsv")
    ]
