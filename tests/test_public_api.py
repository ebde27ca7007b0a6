"""Pins what users may rely on. After adding to it: `python -m tests.test_public_api`."""

import argparse
import importlib
import inspect
import pkgutil
import re
import subprocess
import sys
from pathlib import Path

from genxpy.cli.entry import COMMANDS
from genxpy.framework import hookspecs
from genxpy.framework.plugins.registry import registry
from tools import write_reference as reference
from tools.write_reference import signature

PINNED = Path(__file__).with_name("public_api.txt")
DOCUMENTED = Path(__file__).with_name("documented_names.txt")


def members(cls, exported):
    bases = [base for base in cls.__mro__[1:] if base in exported]
    yield f"({', '.join(base.__name__ for base in bases[:1])})"
    for name in reference.member_names(cls, exported):
        member = getattr(cls, name)
        yield f".{name}{signature(member) if reference.is_method(member) else ''}"
    if hasattr(cls, "_fields") or hasattr(cls, "__dataclass_fields__"):
        yield signature(cls)


def python_names():
    found = reference.public_names()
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


def test_each_name_that_the_docs_of_a_release_showed_still_resolves():
    for name in DOCUMENTED.read_text().split():
        assert pkgutil.resolve_name(name) is not None


def test_a_bare_import_reaches_the_packages_and_a_star_brings_none():
    script = "import genxpy; genxpy.spirv.write_spirv; from genxpy import *; print(*dir())"
    names = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "load" in names and not {"ir", "analysis", "testing"} & set(names)


def test_the_reference_is_current():
    assert reference.PAGE.read_text("utf-8") == reference.page(), "run tools/write_reference.py"


def test_the_reference_describes_every_public_name():
    page = reference.page()
    assert re.findall(r"(?m)^\| (.*) \|  \|$", page) == [], "these need a docstring"
    sections = dict(re.findall(r"(?ms)^### (\w+)\n\n(.*?)(?=^#)", page))
    assert [name for name, text in sections.items() if text.startswith(("|", "A kind of `"))] == []
    assert [name for name, text in sections.items() if not text.strip()] == []
    names = reference.public_names()
    for line in python_names():
        owner, _, name = (dotted := line.partition("(")[0]).rpartition(".")
        where = page if dotted in names else sections[owner.rpartition(".")[2]]
        assert re.search(rf"(`|### ){name}\b", where), line


if __name__ == "__main__":
    PINNED.write_text("\n".join(current()) + "\n")
