"""The catalogue of intrinsics and targets, which plugins may extend."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache, lru_cache
from typing import NamedTuple

from genxpy.diagnostics import GenxpyError, did_you_mean
from genxpy.genx.tables import read_table
from genxpy.genx.targets import Target, builtin_targets

OVERLOADED = frozenset({"any", "anyint", "anyfloat", "anyvector", "anyptr"})
"""Type patterns that add their type to the name, result first. `$N` repeats the Nth of them."""


class Intrinsic(NamedTuple):
    """One intrinsic, under its name without the mangled types."""

    name: str
    results: tuple[str, ...] = ()
    """Type patterns: none for `void`, several for a struct."""
    arguments: tuple[str, ...] = ()
    """Type patterns. A last `...` stands for any further arguments."""
    memory: str = "readwrite"
    """`none`, `read`, `write` or `readwrite`."""
    flags: frozenset[str] = frozenset()
    """Of `side-effects`, `may-not-return`, `convergent` and `translated`."""
    requires: tuple[str, ...] = ()
    """Terms for `Target.meets`."""
    retired: bool = False

    @property
    def is_internal(self) -> bool:
        return self.name.startswith("llvm.vc.internal.")

    @property
    def short_name(self) -> str:
        """The name without `llvm.genx.` or `llvm.vc.internal.`."""
        return self.name.removeprefix("llvm.genx.").removeprefix("llvm.vc.internal.")

    def runs_on(self, target: Target) -> bool:
        """Whether the target has it, or the compiler translates it to something that it has."""
        translated = "translated" in self.flags and target.has("TranslateLegacyMessages")
        return translated or target.meets(self.requires)


class Catalogue:
    """Intrinsics and targets by name."""

    def __init__(self, intrinsics: Iterable[Intrinsic], targets: Iterable[Target]) -> None:
        self.intrinsics = {intrinsic.name: intrinsic for intrinsic in intrinsics}
        self.targets = {target.name: target for target in targets}
        self._lookup = lru_cache(maxsize=4096)(self._longest_prefix)

    def extended(
        self, intrinsics: Iterable[Intrinsic] = (), targets: Iterable[Target] = ()
    ) -> Catalogue:
        return Catalogue(
            [*self.intrinsics.values(), *intrinsics], [*self.targets.values(), *targets]
        )

    def lookup(self, name: str) -> Intrinsic | None:
        """The entry for a mangled name: its longest known prefix that ends at a dot."""
        return self._lookup(name[:256])  # longer than any entry

    def _longest_prefix(self, name: str) -> Intrinsic | None:
        while name:
            if found := self.intrinsics.get(name):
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


@cache
def builtin_catalogue() -> Catalogue:
    rows = read_table("intrinsics.tsv")
    intrinsics = [
        Intrinsic(
            name,
            () if result == "void" else tuple(result.strip("{}").split()),
            tuple(arguments.split(", ")) if arguments else (),
            memory,
            frozenset(flags.split()),
            tuple(requires.split()),
            status == "retired",
        )
        for name, result, arguments, memory, flags, requires, status in rows
    ]
    return Catalogue(intrinsics, builtin_targets())
