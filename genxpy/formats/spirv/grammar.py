"""SPIR-V's opcodes and enumerants, by name and by number."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any, NamedTuple


class Entry(NamedTuple):
    """An instruction or an enumerant."""

    name: str
    number: int
    shape: str
    """A letter an operand: `t` type, `r` result, `i` id, `s` string, `l` literal; `?`, `*`."""
    capabilities: list[str]
    """Any one of them allows it."""
    extensions: list[str]

    @property
    def least_operands(self) -> int:
        return len(self.shape) - 2 * (self.shape.count("?") + self.shape.count("*"))


class Table(dict[str, Entry]):
    """The entries of one kind, by name."""

    def __init__(self, rows: dict[str, Any]) -> None:
        super().__init__({name: Entry(name, *row) for name, row in rows.items()})
        # Where several names share a number, the first is the standard one.
        self.by_number = {entry.number: entry for entry in reversed(self.values())}

    def name_of(self, number: int) -> str:
        """The name, or the number as text if the grammar has none."""
        return self.by_number[number].name if number in self.by_number else str(number)


# What Intel's tools use and the generated grammar lacks, from the texts of Intel's extensions.
_BFLOAT = ["Bfloat16ConversionINTEL"]
_ADDITIONS: dict[str, dict[str, Any]] = {
    "Op": {
        "ConvertFToBF16INTEL": (6116, "tri", _BFLOAT, []),
        "ConvertBF16ToFINTEL": (6117, "tri", _BFLOAT, []),
        "ArithmeticFenceINTEL": (6145, "tri", ["FPArithmeticFenceINTEL"], []),
        "RoundFToTF32INTEL": (6426, "tri", ["TensorFloat32RoundingINTEL"], []),
    },
    "Capability": {
        "FastCompositeINTEL": (6093, "", [], ["SPV_INTEL_fast_composite"]),
        "Bfloat16ConversionINTEL": (6115, "", [], ["SPV_INTEL_bfloat16_conversion"]),
        "HWThreadQueryINTEL": (6134, "", [], ["SPV_INTEL_hw_thread_queries"]),
        "FPArithmeticFenceINTEL": (6144, "", [], ["SPV_INTEL_arithmetic_fence"]),
        "TensorFloat32RoundingINTEL": (6425, "", [], ["SPV_INTEL_tensor_float32_conversion"]),
    },
    "ExecutionMode": {"FastCompositeKernelINTEL": (6088, "", ["FastCompositeINTEL"], [])},
    "BuiltIn": {
        "SubDeviceIDINTEL": (6135, "", ["HWThreadQueryINTEL"], []),
        "GlobalHWThreadIDINTEL": (6136, "", ["HWThreadQueryINTEL"], []),
    },
}

_ROWS = json.loads(Path(__file__).with_name("grammar.json").read_bytes())
GRAMMAR = {kind: Table(_ADDITIONS.get(kind, {}) | rows) for kind, rows in _ROWS.items()}
OPS = GRAMMAR["Op"]
UNPUBLISHED = frozenset(_ADDITIONS["Op"].keys() - _ROWS["Op"].keys())
"""The opcodes that tools built on the same grammar cannot read."""


def number(kind: str, name: str) -> int:
    return GRAMMAR[kind][name].number
