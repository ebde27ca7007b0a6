"""Packs the code of plugins, so that a machine with no shared file system can load them."""

from __future__ import annotations

import ast
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from genxpy.diagnostics import GenxpyError
from genxpy.framework.plugins import loading
from genxpy.framework.plugins.registry import Registry

_LARGEST = 64 << 20
_NATIVE = (".so", ".pyd", ".dll", ".dylib")


class Bundle(NamedTuple):
    files: dict[str, bytes]
    """By path inside the bundle. `modules/` goes on `sys.path`."""
    sources: tuple[str, ...]
    """What to load: a module's name, `no:NAME`, or a path in the bundle, which holds a `/`."""

    def unpack(self, folder: str) -> Registry:
        for name, data in self.files.items():
            path = Path(folder, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
        sys.path.insert(0, os.path.join(folder, "modules"))
        return Registry(os.path.join(folder, s) if "/" in s else s for s in self.sources)


def pack(plugins: Registry) -> Bundle:
    """Every plugin but genxpy's own, with the modules that it imported from beside it."""
    paths: dict[str, Path] = {}
    sources = [s for s in plugins.sources if isinstance(s, str) and s.startswith("no:")]
    homes: dict[Path, str] = {}
    for name in plugins.origins:
        module, top = sys.modules.get(name), name.partition(".")[0]
        if module is None or top == "genxpy":
            continue
        root = _root(sys.modules[top])
        if top.startswith(loading.FILE_PREFIX):
            home = homes.setdefault(root.parent, f"files{len(homes)}")
            for item in _with_siblings(root):
                paths.update(_files(item, home))
            sources += [f"{home}/{root.name}"] if name == top else []
        else:
            found = dict(_files(root, "modules"))
            # Compiled code may not suit the worker, which must then have its own copy.
            paths.update({} if any(path.endswith(_NATIVE) for path in found) else found)
            sources.append(name)
    if sum(path.stat().st_size for path in paths.values()) > _LARGEST:
        raise GenxpyError(f"the plugins' files are over {_LARGEST >> 20} MB, too much to send")
    return Bundle({name: path.read_bytes() for name, path in paths.items()}, tuple(sources))


def _root(module: ModuleType) -> Path:
    """The file of a top-level module, or the folder of a package."""
    folders = list(getattr(module, "__path__", ()))
    return Path(folders[0] if folders else module.__file__ or "").resolve()


def _with_siblings(root: Path) -> list[Path]:
    """A plugin, and the modules beside it that it imports, even late or through each other."""
    found = [root]
    for path in (path for item in found for _, path in _files(item, "") if path.suffix == ".py"):
        for name in _imported_names(path):
            for sibling in (root.parent / f"{name}.py", root.parent / name):
                # Only what an import really finds there, and not a folder that shares its name.
                if name != "genxpy" and sibling not in found and _resolves_to(name, sibling):
                    found.append(sibling)
    return found


def _imported_names(path: Path) -> Iterator[str]:
    with suppress(SyntaxError, ValueError):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                yield node.module.partition(".")[0]


def _resolves_to(name: str, sibling: Path) -> bool:
    spec = find_spec(name) if sibling.exists() else None
    places = [spec.origin, *(spec.submodule_search_locations or ())] if spec else []
    return any(place and Path(place).resolve() == sibling.resolve() for place in places)


def _files(root: Path, home: str) -> Iterator[tuple[str, Path]]:
    for path in sorted(root.rglob("*")) if root.is_dir() else [root]:
        parts = path.relative_to(root.parent).parts
        if path.is_file() and not any(p == "__pycache__" or p[0] == "." for p in parts[1:]):
            yield "/".join([home, *parts]), path
