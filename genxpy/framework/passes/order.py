"""Orders passes by what they say of themselves: `runs_before`, `runs_after` and `joins_default`."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import pairwise

from genxpy.diagnostics import GenxpyError, did_you_mean
from genxpy.framework.options import name_of
from genxpy.framework.passes.base import BasePass
from genxpy.framework.passes.pipeline import parse_pipeline

END = ""
"""Stands for the end of a pipeline."""


def _demands(name: str, cls: type[BasePass]) -> Iterator[tuple[str, str]]:
    """Each pair of passes, earlier and later, that this one asks for."""
    yield from ((name, other) for other in _names(cls.runs_before))
    yield from ((other, name) for other in _names(cls.runs_after))


def _names(names: str | Collection[str]) -> Collection[str]:
    return [name.strip() for name in names.split(",")] if isinstance(names, str) else names


def joiners(steps: Sequence[str], passes: Mapping[str, type[BasePass]]) -> dict[str, list[str]]:
    """For each of `default`'s steps, and for `END`, the plugins' passes that run just before it.

    Each runs as late as it may, when the steps have simplified the most.
    """
    first_steps: dict[str, str] = {}
    for step in steps:
        first_steps.setdefault(parse_pipeline(step)[0].name, step)
    own = list(first_steps)
    guests = [name for name, cls in passes.items() if cls.joins_default and name not in own]
    earlier: dict[str, list[str]] = {name: [] for name in (*own, *guests)}
    demands = [pair for name in guests for pair in _demands(name, passes[name])]
    for first, second in (*pairwise(own), *demands):
        first = own[-1] if first == "default" else first
        second = own[0] if second == "default" else second
        if first in earlier and second in earlier:
            earlier[second].append(first)
    placed: dict[str, None] = {}

    def place(name: str, waiting: tuple[str, ...]) -> Iterator[str]:
        if name in waiting:
            circle = " before ".join([name, *reversed(waiting[waiting.index(name) :])])
            raise GenxpyError(f"no order of the default pipeline has {circle}")
        if name not in placed:
            for other in earlier[name]:
                yield from place(other, (*waiting, name))
            placed[name] = None
            yield name

    found = {first_steps[name]: list(place(name, ()))[:-1] for name in own}
    return {**found, END: [other for name in guests for other in place(name, ())]}


def misorders(pipeline: Sequence[BasePass], known: Collection[str]) -> Iterator[str]:
    """What is wrong with the order of a pipeline that the user spelt out, and which stands."""
    names = [name_of(pass_) for pass_ in pipeline]
    for name, pass_ in zip(names, pipeline, strict=True):
        for first, second in _demands(name, type(pass_)):
            other = second if first == name else first
            if other not in known and other not in names:
                if near := did_you_mean(other, known):  # else it may be of an absent plugin
                    yield f"pass '{name}' is ordered against an unknown pass '{other}'{near}"
            elif other in names and second not in names[names.index(first) :]:
                yield f"pass '{name}' asks for '{first}' before '{second}', but it comes after"
