"""Finds installed plugins, imports one from its file or by name, and words what goes wrong."""

from __future__ import annotations

import importlib
import importlib.util
import os
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import EntryPoint, entry_points
from types import ModuleType

from genxpy.diagnostics import GenxpyError, Location, did_you_mean
from genxpy.framework.blame import traceback_text
from genxpy.framework.markers import PROJECT

FILE_PREFIX = "_genxpy_file_"
"""Starts the module name of a plugin that was named by its path."""


def installed_plugins(group: str) -> list[tuple[str, EntryPoint]]:
    """Each entry point with its distribution: our own first, then the others by name."""
    found = [
        (re.sub(r"[-_.]+", "-", (entry.dist and entry.dist.name) or entry.name).lower(), entry)
        for entry in entry_points(group=group)
    ]
    return sorted(found, key=lambda pair: (pair[0] != group, pair[0], pair[1].name))


def project_plugins(source: str) -> list[EntryPoint]:
    """The entry points of a project's folder, whose code then stands before any installed copy.

    There are none if `source` is anything else.
    """
    path = os.path.join(source, "pyproject.toml")
    if not os.path.isfile(path) or os.path.isfile(os.path.join(source, "__init__.py")):
        return []
    import tomllib

    try:
        with open(path, "rb") as file:
            table = tomllib.load(file)["project"]["entry-points"][PROJECT]
    except ValueError as error:
        raise GenxpyError(f"cannot read this project: {error}", Location(path)) from None
    except (KeyError, TypeError):
        table = None
    if not isinstance(table, dict) or not table:
        message = f"this project is not a plugin: it has no [project.entry-points.{PROJECT}]"
        raise GenxpyError(message, Location(path))
    home = os.path.join(source, "src")
    home = os.path.realpath(home if os.path.isdir(home) else source)
    if home not in sys.path[:1]:
        sys.path.insert(0, home)
    return [EntryPoint(name, str(value), PROJECT) for name, value in table.items()]


def is_path(source: str) -> bool:
    """Whether a plugin is named by its file or folder, and not as a module."""
    is_name = all(part.isidentifier() for part in source.split("."))
    is_package = os.path.isfile(os.path.join(source, "__init__.py"))
    return source.endswith(".py") or not is_name or os.path.isfile(source) or is_package


def plugin_file(path: str) -> str:
    """The file to run for a plugin's path, which may be the folder of a package."""
    file = os.path.join(path, "__init__.py") if os.path.isdir(path) else path
    if os.path.isfile(file):
        return file
    if file != path:
        raise GenxpyError(
            "this folder is not a plugin: it has no __init__.py and no pyproject.toml",
            Location(path),
            notes=["name a .py file, a package's folder, or the folder of a project"],
        )
    folder, name = os.path.split(path)
    siblings = os.listdir(folder or ".") if os.path.isdir(folder or ".") else []
    near = did_you_mean(name, [s for s in siblings if s.endswith(".py")], os.path.join(folder, ""))
    raise GenxpyError(f"no such plugin file{near}", Location(path))


def import_file(path: str) -> ModuleType:
    """Run a plugin's file afresh. It may import the files beside it, as a script may."""
    file = plugin_file(path)
    real = os.path.realpath(file)
    home = os.path.dirname(real)
    is_package = os.path.basename(real) == "__init__.py"
    stem = os.path.basename(home) if is_package else os.path.splitext(os.path.basename(real))[0]
    # Not the bare stem: a plugin called types.py must not stand in for Python's own module.
    name = f"{FILE_PREFIX}{stem.replace('.', '_')}_{zlib.crc32(os.fsencode(real)):08x}"
    spec = importlib.util.spec_from_loader(name, None, origin=real, is_package=is_package)
    assert spec is not None
    module = importlib.util.module_from_spec(spec)
    module.__file__ = real
    if is_package:
        module.__path__ = [home]
    if (beside := os.path.dirname(home) if is_package else home) not in sys.path:
        sys.path.append(beside)
    sys.modules[name] = module
    with importing(path):
        with open(file, "rb") as stream:
            source = stream.read()
        exec(compile(source, file, "exec", dont_inherit=True), vars(module))
    return module


def import_named(name: str) -> ModuleType:
    with importing(name):
        try:
            return importlib.import_module(name)
        except ModuleNotFoundError as error:
            if not f"{name}.".startswith(f"{error.name}."):
                raise
            near = f"; did you mean '{name}.py'?" if os.path.isfile(f"{name}.py") else ""
            raise GenxpyError(f"no plugin file or module '{name}'{near}") from None


@contextmanager
def importing(label: str) -> Iterator[None]:
    """Turn whatever a plugin raises as it loads into one message, with its own traceback."""
    try:
        yield
    except GenxpyError:
        raise
    except SyntaxError as error:
        place = Location(error.filename or label, error.lineno, error.offset)
        message = f"cannot load the plugin: {type(error).__name__}: {error.msg}"
        raise GenxpyError(message, place, error.text) from error
    except (Exception, SystemExit) as error:
        message = f"cannot load the plugin: {type(error).__name__}: {error}"
        notes = traceback_text(error).splitlines()
        raise GenxpyError(message, Location(label), notes=notes) from error
