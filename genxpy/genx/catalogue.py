"""The catalogue of operations and targets, which plugins may extend."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cache, cached_property, lru_cache
from itertools import product

from genxpy.diagnostics import GenxpyError, did_you_mean
from genxpy.genx.formulas import RECORDS
from genxpy.genx.operation import Intrinsic, Operation, check_record, record_of
from genxpy.genx.tables import read_table
from genxpy.genx.targets import Target, builtin_targets

BUILT_IN = "__spirv_BuiltIn"
"""How the names of SPIR-V's built-in variables start."""
MANGLED_TYPE = re.compile(r"(nx)?[vapif]\d|bf16|sl?_")
"""How each type that follows the name of an intrinsic starts."""


class Catalogue:
    """Operations and targets by name."""

    operations: dict[str, Operation]
    """The record of each function that is known: Intel's, LLVM's, SPIR-V's and the plugins'."""

    def __init__(
        self, intrinsics: Iterable[Intrinsic | Operation], targets: Iterable[Target]
    ) -> None:
        self.operations = {}
        for record in intrinsics:
            if isinstance(record, Intrinsic):
                record = record_of(record, self.operations.get(record.name))
            self.operations[record.name] = record
        self.targets = {target.name: target for target in targets}
        self._find = lru_cache(maxsize=4096)(self._longest_prefix)

    @cached_property
    def intrinsics(self) -> dict[str, Intrinsic]:
        """Intel's intrinsics and those of plugins, by name."""
        return {name: r.intrinsic for name, r in sorted(self.operations.items()) if r.intrinsic}

    def extended(
        self, intrinsics: Iterable[Intrinsic | Operation] = (), targets: Iterable[Target] = ()
    ) -> Catalogue:
        """A catalogue with these too. One with a known name replaces that entry."""
        for record in (added := list(intrinsics)):
            if isinstance(record, Operation):
                check_record(record)
                if record.name in opcodes():
                    raise GenxpyError(f"'{record.name}' is an opcode, and cannot be replaced")
        return Catalogue([*self.operations.values(), *added], [*self.targets.values(), *targets])

    def operation(self, symbol: str) -> Operation | None:
        """The record for a function's name, mangled in LLVM's way, in C++'s way or not at all."""
        if symbol.startswith(("_Z", "__spirv_")):  # `_Rfloat4` spells the result's type
            name = plain_name(symbol)
            found = self.operations.get(name) or self.operations.get(
                re.sub(r"_R[a-z]+\d*(?=$|_sat|_rt)", "", name)
            )
            if found:
                return found
        return self._find(symbol[:256])  # longer than any entry

    def lookup(self, name: str) -> Intrinsic | None:
        """The entry for a mangled name: its longest known prefix that ends at a dot."""
        found = self._find(name[:256])
        return found.intrinsic if found else None

    def _longest_prefix(self, symbol: str) -> Operation | None:
        name = symbol
        while name:
            # Intel's compiler takes any suffix. To LLVM, one that is no type makes another name.
            found, rest = self.operations.get(name), symbol[len(name) + 1 :]
            if found and (found.intrinsic or not rest or MANGLED_TYPE.match(rest)):
                return found
            name = name.rpartition(".")[0]
        return None

    def find_target(self, name: str) -> Target | None:
        """The target with this platform or device name, in any case."""
        return self._target_names().get(name.lower())

    def target(self, name: str) -> Target:
        """As `find_target`, but an unknown name is an error."""
        if found := self.find_target(name):
            return found
        known = ", ".join(
            f"{t.name} ({t.devices[0]})" if t.devices else t.name for t in self.targets.values()
        )
        near = did_you_mean(name.lower(), self._target_names())
        raise GenxpyError(f"unknown target '{name}'{near}", notes=[f"targets: {known}"])

    def _target_names(self) -> dict[str, Target]:
        return {n.lower(): t for t in self.targets.values() for n in (t.name, *t.devices)}


def plain_name(symbol: str) -> str:
    """The name in a C++ symbol: `_Z15__spirv_ocl_madfff` has `__spirv_ocl_mad`."""
    found = re.match(r"_Z(\d{1,4})", symbol)
    return symbol[found.end() :][: int(found[1])] if found else symbol


def _standard(table: str) -> list[Operation]:
    """LLVM's or SPIR-V's own records. As in a shell, `llvm.{s,u}max` stands for two names."""
    records = []
    for names, *columns in read_table(table):
        choices = [part.split(",") for part in names.replace("}", "{").split("{")]
        for parts in product(*choices):
            records.append(Operation("".join(parts), *columns))
            records[-1].intrinsic = None
    return records


@cache
def opcodes() -> dict[str, Operation]:
    """The record of each instruction that is not a call."""
    return {record.name: record for record in _standard("opcodes.tsv")}


def opcodes_with(trait: str) -> tuple[str, ...]:
    return tuple([name for name, record in opcodes().items() if trait in record.traits])


@cache
def builtin_catalogue() -> Catalogue:
    """The operations and targets that are known without any plugin."""
    intrinsics = [Operation(*row) for row in read_table("intrinsics.tsv")]
    return Catalogue([*intrinsics, *RECORDS, *_standard("functions.tsv")], builtin_targets())
