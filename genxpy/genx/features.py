"""Switches a target's features on and off, as Intel's `-mattr` does."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from functools import cache, lru_cache

from genxpy.diagnostics import did_you_mean
from genxpy.genx.tables import read_table
from genxpy.genx.targets import Target

Switches = tuple[tuple[str, bool], ...]
"""Features as a `Target` spells them, each with whether it goes on."""
_WIDE_REGISTERS = "GRFByteSize=64"


@cache
def _options() -> dict[str, str]:
    return {row[0]: row[1] for row in read_table("features.tsv")}


def parse_features(text: str, targets: Iterable[Target]) -> tuple[Switches, list[str]]:
    """What `+a,-b` switches, and a message for each feature that is not known.

    A feature has the name of Intel's option (`feature_has_add3`), or that of a `Target`'s.
    """
    names = {name: name for target in targets for name in target.features}
    names |= {name: name for name in _options().values()} | _options()
    switches, problems = [], []
    for word in filter(None, map(str.strip, text.split(","))):
        name = word[1:] if word[0] in "+-" else word
        if name in names:
            switches.append((names[name], word[0] != "-"))
        else:
            problems.append(f"ignoring the unknown feature '{name}'{did_you_mean(name, names)}")
    return tuple(switches), problems


@lru_cache(maxsize=64)
def with_features(target: Target, switches: Switches) -> Target:
    features, grf_bytes = set(target.features), target.grf_bytes
    for feature, on in switches:
        if feature == _WIDE_REGISTERS:
            grf_bytes = 64 if on else 32
        elif on:  # a setting has one value
            key = feature.partition("=")[0]
            features = {old for old in features if old.partition("=")[0] != key} | {feature}
        else:
            features.discard(feature)
    return replace(target, features=frozenset(features), grf_bytes=grf_bytes)
