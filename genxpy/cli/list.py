"""List the passes and rules with their options and origin, or another thing that is installed."""

from __future__ import annotations

import argparse
import inspect
from collections.abc import Callable, Iterator
from enum import Enum

from genxpy.cli.inputs import add_plugin_option, plugins_of
from genxpy.cli.records import described, signatures
from genxpy.diagnostics import GenxpyError, did_you_mean
from genxpy.framework.options import REQUIRED, Option, options_of, summary_of
from genxpy.framework.plugins.hooks import SPECS
from genxpy.framework.plugins.loading import FILE_PREFIX
from genxpy.framework.plugins.registry import Entry, Registry
from genxpy.framework.visitors.hierarchy import CONTAINER_HOOKS, INSTRUCTION_HOOKS, hooks_for
from genxpy.genx.traits import TRAITS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "topics",
        nargs="*",
        metavar="WHAT",
        help=f"{', '.join(_TOPICS)}, or the name of a pass or rule for its whole description;"
        " names after `intrinsics` show those records",
    )
    add_plugin_option(parser)


def main(args: argparse.Namespace) -> int:
    plugins = plugins_of(args)
    topics, sections = args.topics or ["passes", "rules"], []
    for index, topic in enumerate(topics):
        if topic not in _TOPICS and "intrinsics" in topics[:index]:
            sections.append(described(plugins.catalogue, topic))
        elif topic != "intrinsics" or set(topics[index:]) <= _TOPICS.keys():
            sections.append(_section(topic, plugins))
    print("\n\n".join(sections))
    return 0


def _section(topic: str, plugins: Registry) -> str:
    if topic in _TOPICS:
        return "\n".join([f"{topic}:", *(f"  {row}".rstrip() for row in _TOPICS[topic](plugins))])
    entries = {**plugins.rules, **plugins.passes}
    if topic not in entries:
        near = did_you_mean(topic, [*_TOPICS, *entries])
        raise GenxpyError(f"cannot list '{topic}'{near}", notes=[f"try {', '.join(_TOPICS)}"])
    rest = inspect.cleandoc(entries[topic].cls.__doc__ or "").partition("\n")[2]
    return "\n".join([*_entries({topic: entries[topic]}), rest]).rstrip()


def _entries(entries: dict[str, Entry]) -> Iterator[str]:
    width = max(map(len, entries), default=0) + 2
    for name, (cls, origin) in entries.items():
        yield f"{name:{width}}" + f"{summary_of(cls)} [{origin}]".lstrip()
        for option in options_of(cls).values():
            yield f"{'':{width}}  {_option(option)}"


def _option(option: Option) -> str:
    value = option.default.value if isinstance(option.default, Enum) else option.default
    if value is REQUIRED or value is None:
        state = "unset" if value is None else "required"
        return f"{option.spelling} ({option.kind.description}; {state})"
    if isinstance(value, (list, tuple)):
        value = f'"{",".join(map(str, value))}"'
    text = str(value).lower() if isinstance(value, bool) else str(value) or '""'
    return f"{option.spelling}={text} ({option.kind.description})"


def _sanitizers(plugins: Registry) -> Iterator[str]:
    from genxpy.runtime.watch import known_sanitizers

    known = known_sanitizers(plugins)
    width = max(map(len, known)) + 2
    return (f"{name:{width}}{summary_of(known[name])}" for name in sorted(known))


def _plugins(plugins: Registry) -> Iterator[str]:
    for name, origin in plugins.origins.items():
        yield origin if name.startswith(FILE_PREFIX) else f"{name} [{origin}]"


def _hooks(_: Registry) -> Iterator[str]:
    yield from CONTAINER_HOOKS
    for cls in sorted(INSTRUCTION_HOOKS, key=lambda cls: hooks_for(cls)[::-1]):
        hook, *general = hooks_for(cls)
        yield f"{'  ' * len(general) + hook:40}{cls.__name__}"
    for name, spec in SPECS.items():
        call = f"{name}({', '.join(inspect.signature(spec).parameters)})"
        yield f"{call:40}{summary_of(spec)}"


def _formats(plugins: Registry) -> Iterator[str]:
    for format in plugins.formats:
        able = ", ".join(verb for verb in ("read", "write") if getattr(format, verb))
        yield f"{format.name:10} {' '.join(format.suffixes):15} {able:12} {format.summary}"


def _targets(plugins: Registry) -> Iterator[str]:
    for target in plugins.catalogue.targets.values():
        yield f"{target.name:11}{target.grf_bytes}-byte registers  {', '.join(target.devices)}"


_TOPICS: dict[str, Callable[[Registry], Iterator[str]]] = {
    "passes": lambda plugins: _entries(plugins.passes),
    "rules": lambda plugins: _entries(plugins.rules),
    "sanitizers": _sanitizers,
    "plugins": _plugins,
    "hooks": _hooks,
    "targets": _targets,
    "formats": _formats,
    "intrinsics": lambda plugins: signatures(plugins.catalogue),
    "traits": lambda _: (f"{trait:17}{text}" for trait, text in TRAITS.items()),
}
