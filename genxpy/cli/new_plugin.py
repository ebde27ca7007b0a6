"""Write a plugin package into the folder NAME: a pass called NAME, its tests, a pyproject.toml."""

from __future__ import annotations

import argparse
import keyword
import os
import re
import shlex
import shutil
from pathlib import Path
from string import Template

from genxpy import files
from genxpy.diagnostics import GenxpyError, Location
from genxpy.framework.plugins.registry import registry

_NAME = re.compile(r"[A-Za-z][A-Za-z0-9]*(?:[-_][A-Za-z0-9]+)*")
_TEMPLATES = Path(__file__).with_name("templates")
_FILES = {
    "pyproject.toml": "pyproject.toml.in",
    "README.md": "README.md.in",
    "src/$package/__init__.py": "plugin.py.in",
    "tests/$snake.ll": "test.ll.in",
    "tests/test_$snake.py": "test.py.in",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="such as my-pass, or a path that ends in it")


def main(args: argparse.Namespace) -> int:
    folder = Path(args.name)
    name = Path(os.path.abspath(folder)).name  # also for `.`
    fields = _fields(name)
    existed = folder.exists()
    if existed and (not folder.is_dir() or any(folder.iterdir())):
        raise GenxpyError("this already exists; choose another name", Location(args.name))
    if entry := registry().passes.get(name):
        raise GenxpyError(f"{entry.origin} has a pass named '{name}'; choose another name")
    try:
        for file, template in _FILES.items():
            path = folder / Template(file).substitute(fields)
            path.parent.mkdir(parents=True, exist_ok=True)
            text = Template((_TEMPLATES / template).read_text("utf-8")).substitute(fields)
            files.write_atomically(path, text.encode())
            print(f"wrote {path}")
    except BaseException:
        if not existed:
            shutil.rmtree(folder, ignore_errors=True)
        raise
    place = shlex.quote(os.path.join(os.curdir, folder))
    print(f"\nnext:\n  pip install -e {place}\n  pytest {place}")
    print(f"  genxpy run-pass FILE -p {name}")
    return 0


def _fields(name: str) -> dict[str, str]:
    if not _NAME.fullmatch(name) or name.lower() == "none":
        raise GenxpyError(
            f"'{name}' cannot name a pass",
            notes=["use letters, digits and dashes, starting with a letter, as in my-pass"],
        )
    words = re.split("[-_]", name)
    camel = "".join(word[0].upper() + word[1:] for word in words)
    snake = "_".join(words).lower()
    package = snake if snake.startswith("genxpy_") else f"genxpy_{snake}"
    return {
        "name": name,
        "snake": snake,
        "package": package,
        "distribution": package.replace("_", "-"),
        "cls": camel + "Pass" * keyword.iskeyword(camel),
    }
