"""Pins what users may rely on. After adding to it: `python -m tests.test_public_api`."""

import argparse
import importlib
import inspect
from pathlib import Path

from genxpy.cli.entry import COMMANDS
from genxpy.framework import hookspecs
from genxpy.framework.plugins.registry import registry

PINNED = Path(__file__).with_name("public_api.txt")
PACKAGES = (
    *("", ".diagnostics", ".ir", ".genx", ".analysis", ".semantics", ".framework", ".testing"),
    *(".formats", ".spirv", ".execution.check", ".testing.checks", ".testing.generate"),
)


def signature(function):
    """Names, kinds and plain defaults. Annotations are no part of a call."""
    parameters = []
    for parameter in inspect.signature(function).parameters.values():
        plain = isinstance(parameter.default, (int, float, str, tuple, type(None)))
        default = parameter.default if plain or parameter.default is parameter.empty else ...
        parameters.append(parameter.replace(annotation=parameter.empty, default=default))
    return str(inspect.Signature(parameters)).replace("Ellipsis", "...")


def is_ours(thing):
    return (getattr(thing, "__module__", None) or "").startswith("genxpy")


def members(cls, exported):
    """What it defines, and what it inherits from classes that are not listed themselves."""
    bases = [base for base in cls.__mro__[1:] if base in exported]
    yield f"({', '.join(base.__name__ for base in bases[:1])})"
    for name in sorted({n for base in cls.__mro__ if is_ours(base) for n in vars(base)}):
        if name[0] != "_" and not any(hasattr(base, name) for base in bases):
            member = getattr(cls, name)
            is_method = inspect.isroutine(member) and callable(member)  # not a cached property
            yield f".{name}{signature(member) if is_method else ''}"
    if hasattr(cls, "_fields") or hasattr(cls, "__dataclass_fields__"):
        yield signature(cls)


def python_names():
    found = {}
    for package in PACKAGES:
        module = importlib.import_module("genxpy" + package)
        found |= {f"{module.__name__}.{name}": getattr(module, name) for name in module.__all__}
    classes, seen = {thing for thing in found.values() if inspect.isclass(thing)}, set()
    for name, thing in found.items():
        yield name + (signature(thing) if inspect.isfunction(thing) else "")
        if inspect.isclass(thing) and thing not in seen:
            seen.add(thing)
            yield from (name + member for member in members(thing, classes))


def command_line():
    for command in COMMANDS:
        parser = argparse.ArgumentParser(add_help=False)
        importlib.import_module(f"genxpy.cli.{command.replace('-', '_')}").add_arguments(parser)
        for action in parser._actions:
            yield from (f"genxpy {command} {flag}" for flag in action.option_strings)


def plugins():
    for name, hook in vars(hookspecs).items():
        if name.startswith("genxpy_"):
            yield f"hook {name}{signature(hook)}"
    known = registry()
    for kind, names, find in (
        ("pass", known.passes, known.find_pass),
        ("rule", known.rules, known.find_rule),
    ):
        for cls in filter(lambda cls: cls.__module__.startswith("genxpy."), map(find, names)):
            yield f"{kind} {cls.name}"
            options = [name for name in inspect.get_annotations(cls) if name[0] != "_"]
            yield from (f"{kind} {cls.name}{{{option}}}" for option in options)


def current():
    return sorted({*python_names(), *command_line(), *plugins()})


def test_nothing_that_was_promised_is_gone_or_changed():
    assert sorted(set(PINNED.read_text().splitlines()) - set(current())) == []


def test_nothing_becomes_public_by_accident():
    assert sorted(set(current()) - set(PINNED.read_text().splitlines())) == []


if __name__ == "__main__":
    PINNED.write_text("\n".join(current()) + "\n")
