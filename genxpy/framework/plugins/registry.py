"""The registry: the passes, rules and hooks that a set of plugins provides."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterable
from functools import cache, cached_property
from types import ModuleType
from typing import Any, NamedTuple, TypeAlias

import pluggy

from genxpy.diagnostics import Diagnostic, GenxpyError, did_you_mean
from genxpy.formats.builtin import FORMATS
from genxpy.formats.registry import Format, Formats
from genxpy.framework import hookspecs
from genxpy.framework.auditing.rules import Rule
from genxpy.framework.markers import PROJECT, hookimpl
from genxpy.framework.passes import base
from genxpy.framework.passes.base import BasePass
from genxpy.framework.passes.pipeline import NAME
from genxpy.framework.plugins import loading
from genxpy.framework.plugins.hooks import gathered, positional, register_hooks
from genxpy.genx import Catalogue, Intrinsic, Operation, Target, builtin_catalogue
from genxpy.ir import Module

_BASES: dict[str, type[BasePass | Rule]] = {"pass": BasePass, "rule": Rule}


class Entry(NamedTuple):
    """A registered pass or rule."""

    cls: Any
    origin: str
    """The distribution or the file that it came from."""


class Registry:
    """The installed plugins and any further ones. It is the `Host` of the modules read under it."""

    def __init__(self, plugins: Iterable[object] = ()) -> None:
        self.sources = tuple(os.fspath(p) if isinstance(p, os.PathLike) else p for p in plugins)
        self.warnings: list[Diagnostic] = []
        """One for each installed plugin that could not be loaded."""
        self.origins: dict[str, str] = {}
        """The distribution or file of each plugin, by the name that blocks it."""
        self.manager = pluggy.PluginManager(PROJECT)
        self.manager.add_hookspecs(hookspecs)
        self.hook = self.manager.hook
        self._entries: dict[str, dict[str, list[Entry]]] = {kind: {} for kind in _BASES}
        self._visit_wrappers: list[object] = []
        self._implementations: dict[str, list[Any]] = {}
        self._plugins: list[object] = []
        # Who first had each blocked name. A later plugin may take that name over.
        self._first_origin: dict[str, str] = {}
        blocks = [s for s in self.sources if isinstance(s, str) and s.startswith("no:")]
        self._unmatched = dict.fromkeys(block[3:] for block in blocks)
        for name in self._unmatched:
            self.manager.set_blocked(name)
        self.manager.register(base)
        self._projects = {s: loading.project_plugins(s) for s in self.sources if isinstance(s, str)}
        for origin, entry in loading.installed_plugins(PROJECT):
            module = entry.value.partition(":")[0].partition("[")[0].strip()
            if not self._is_blocked(entry.name, module, origin):
                self._add_guarded(module, entry.load, origin)
        for source in self.sources:
            if source not in blocks:
                self._add_source(source)
        for name in self._unmatched:
            near = did_you_mean(name, [*self.origins, *self.passes, *self.rules], "no:")
            raise GenxpyError(f"no plugin, pass or rule '{name}' to block{near}")

    # What it provides

    @property
    def passes(self) -> dict[str, Entry]:
        return {name: found[0] for name, found in sorted(self._entries["pass"].items())}

    @property
    def rules(self) -> dict[str, Entry]:
        return {name: found[0] for name, found in sorted(self._entries["rule"].items())}

    def find_pass(self, name: str) -> type[BasePass]:
        return self._find("pass", name)  # type: ignore[no-any-return]

    def find_rule(self, name: str) -> type[Rule]:
        return self._find("rule", name)  # type: ignore[no-any-return]

    @cached_property
    def catalogue(self) -> Catalogue:
        added: list[Intrinsic | Operation] = [
            *gathered(self.hook.genxpy_intrinsics, Intrinsic),
            *gathered(self.hook.genxpy_operations, Operation),
        ]
        targets = gathered(self.hook.genxpy_targets, Target)
        builtin = builtin_catalogue()
        return builtin.extended(added, targets) if added or targets else builtin

    @cached_property
    def formats(self) -> Formats:
        return Formats([*FORMATS, *gathered(self.hook.genxpy_formats, Format)])

    def implementations(self, hook: str) -> list[Any]:
        """The functions that implement a hook, in calling order; each takes positional arguments.

        For `visit`, the objects that hold the plugins' wrappers of `visit_*` hooks.
        """
        if hook == "visit":
            return self._visit_wrappers
        if hook not in self._implementations:
            self._implementations[hook] = positional(getattr(self.hook, hook))
        return self._implementations[hook]

    def _find(self, kind: str, name: str) -> Any:
        found = self._entries[kind].get(name)
        if not found:
            near = did_you_mean(name, self._entries[kind])
            raise GenxpyError(f"unknown {kind} '{name}'{near}", notes=[self._advice(kind, name)])
        if len(found) > 1:
            raise _clash(kind, name, *found[:2])
        return found[0].cls

    def _advice(self, kind: str, name: str) -> str:
        if PROJECT not in self.origins.values():
            return "genxpy's own come in by entry point, and none was found: install it with pip"
        if kind == "pass" and name in self._entries["rule"]:
            return f"it is a rule: run `genxpy audit --select {name}`"
        patterns = [p for hook in self.implementations("genxpy_patterns") for p in hook() or ()]
        if name.replace("-", "_") in [getattr(item, "name", None) for item in patterns]:
            return "it is a pattern, which `-p canonicalize` and the default pipeline apply"
        if kind == "rule" and name in self._entries["pass"]:
            return f"it is a pass: run `genxpy run-pass -p {name}`"
        return (
            f"`genxpy list` shows them all; a {kind} of your own needs a `name`, "
            "and --plugin FILE (in Python, plugins=[...])"
        )

    # Registration

    def _is_blocked(self, *names: str) -> bool:
        blocked = [name for name in names if self.manager.is_blocked(name)]
        for name in blocked:
            self._unmatched.pop(name, None)
        return bool(blocked)

    def _add_guarded(self, name: str, load: Callable[[], object], origin: str) -> None:
        """One broken package must not take every command with it."""
        try:
            with loading.importing(name):
                self._add(load(), origin, installed=True)
        except GenxpyError as error:
            place = f"{error.diagnostic.location}: " if error.line else ""
            warning = Diagnostic(
                message=f"skipped the plugin {name} of {origin}: {place}{error.message}",
                severity="warning",
                notes=(f"mend or uninstall it, or pass --plugin no:{name}",),
            )
            self.warnings.append(warning)
            if warning not in _warned:
                _warned.add(warning)
                print(warning, file=sys.stderr)

    def _add_source(self, source: object) -> None:
        if not isinstance(source, str):
            named = source if isinstance(source, (type, ModuleType)) else type(source)
            self._add(source, named.__name__)
        elif self._projects[source]:
            for entry in self._projects[source]:
                with loading.importing(source):
                    self._add(entry.load(), source)
        elif not loading.is_path(source):
            self._add(loading.import_named(source), source)
        elif not self._has_file(loading.plugin_file(source)):
            self._add(loading.import_file(source), source)

    def _has_file(self, path: str) -> bool:
        known = (getattr(plugin, "__file__", None) or "" for plugin in self._plugins)
        return any(os.path.exists(file) and os.path.samefile(file, path) for file in known)

    def _add(self, plugin: object, origin: str, *, installed: bool = False) -> None:
        if isinstance(plugin, type):
            self._add_class(plugin, origin, installed)
            return
        name = getattr(plugin, "__name__", None) or f"{origin}-{len(self.origins)}"
        if any(plugin is known for known in self._plugins) or self._is_blocked(name):
            return
        classes = _defined_classes(plugin)
        if wrappers := register_hooks(self.manager, plugin, name):
            self._visit_wrappers.insert(0, wrappers)
        self._plugins.append(plugin)
        self.origins[name] = origin
        if not hasattr(plugin, "genxpy_patterns"):
            self._add_patterns(plugin, name, classes)
        if not hasattr(plugin, "genxpy_sanitizers"):
            self._add_sanitizers(plugin, name)
        for cls in classes:
            self._add_class(cls, origin, installed)
        for listed in getattr(plugin, "genxpy_plugins", ()):
            if self._is_blocked(listed):
                continue
            if installed:
                self._add_guarded(listed, lambda: loading.import_named(listed), origin)  # noqa: B023
            else:
                self._add(loading.import_named(listed), origin)

    def _add_patterns(self, plugin: object, name: str, classes: list[type]) -> None:
        """Patterns that no pass of their module applies go to `canonicalize`."""
        if name.startswith("genxpy.") or not isinstance(plugin, ModuleType):
            return
        from genxpy.framework.rewrite.plugins import loose_patterns

        has_pass = any(issubclass(cls, BasePass) for cls in classes)
        if patterns := loose_patterns(plugin, has_pass=has_pass):
            self._provide(f"{name}:patterns", "genxpy_patterns", patterns)

    def _add_sanitizers(self, plugin: object, name: str) -> None:
        """Their base class needs NumPy, so it is loaded only if a plugin has asked for it."""
        home = sys.modules.get("genxpy.runtime.sanitizer")
        if home and (classes := _defined_classes(plugin, home.Sanitizer)):
            self._provide(f"{name}:sanitizers", "genxpy_sanitizers", classes)

    def _provide(self, name: str, hook: str, result: object) -> None:
        provider = ModuleType(name)
        vars(provider)[hook] = hookimpl(lambda: result)
        self.manager.register(provider)

    def _add_class(self, cls: type, origin: str, installed: bool) -> None:
        kind = next((kind for kind, root in _BASES.items() if issubclass(cls, root)), None)
        name = vars(cls).get("name")
        if kind is None or not isinstance(name, str) or not NAME.fullmatch(name) or name == "none":
            raise GenxpyError(
                f"{cls.__name__} of {origin} must be a Pass or a Rule with a name like 'my-pass'"
                + (f", not {name!r}" if kind and name else "")
            )
        if self._is_blocked(name) and origin == self._first_origin.setdefault(name, origin):
            return
        found = self._entries[kind].setdefault(name, [])
        if all(entry.cls is not cls for entry in found):
            found.append(Entry(cls, origin))
        if len(found) > 1 and not installed:  # installed ones clash only when the name is used
            raise _clash(kind, name, found[0], found[-1])


_warned: set[Diagnostic] = set()


def _defined_classes(plugin: object, bases: Any = (BasePass, Rule)) -> list[type]:
    """The named classes that a module, or a package's own submodules, define."""
    if not isinstance(plugin, ModuleType):
        return []
    return [
        value
        for value in vars(plugin).values()
        if isinstance(value, type)
        and issubclass(value, bases)
        and vars(value).get("name")
        and _is_own(value, plugin)
    ]


def _is_own(value: object, plugin: ModuleType) -> bool:
    return f"{value.__module__}.".startswith(f"{plugin.__name__}.")


def _clash(kind: str, name: str, first: Entry, second: Entry) -> GenxpyError:
    both = " and ".join(f"{entry.cls.__name__} of {entry.origin}" for entry in (first, second))
    return GenxpyError(
        f"two plugins have a {kind} named '{name}': {both}",
        notes=[f"rename one, or let the second replace the first with --plugin no:{name}"],
    )


Plugins: TypeAlias = Registry | str | os.PathLike[str] | Iterable[object]


def _listed(plugins: Plugins) -> tuple[object, ...]:
    if isinstance(plugins, (str, os.PathLike)) or not isinstance(plugins, Iterable):
        return (plugins,)
    return tuple(plugins)


def registry(plugins: Plugins = ()) -> Registry:
    """The installed plugins and these: files, modules or their names, classes, or `"no:NAME"`."""
    if isinstance(plugins, Registry):
        return plugins
    sources = _listed(plugins)
    return Registry(sources) if sources else _installed()


@cache
def _installed() -> Registry:
    return Registry()


def registry_for(module: Module, plugins: Plugins = ()) -> Registry:
    """Add plugins to those that a module was loaded under, and give the registry of them all."""
    if not isinstance(module, Module):
        raise TypeError(f"expected a Module, as genxpy.load gives, not {module!r}")
    host = module.host
    if isinstance(plugins, Registry) or not isinstance(host, Registry):
        host = registry(plugins)
    else:
        given = (os.fspath(p) if isinstance(p, os.PathLike) else p for p in _listed(plugins))
        if new := [source for source in given if source not in host.sources]:
            host = Registry([*host.sources, *new])
    module.host = host
    return host
