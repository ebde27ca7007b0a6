"""Runs audit rules over a module."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TypeAlias

from genxpy.diagnostics import Diagnostic, GenxpyError, Location
from genxpy.framework.auditing.findings import findings
from genxpy.framework.auditing.rules import Audit, Rule
from genxpy.framework.blame import PassError, culprit_of, explained
from genxpy.framework.options import instantiate, name_of
from genxpy.framework.plugins.registry import Plugins, Registry, registry_for
from genxpy.framework.visitors.dispatch import walk
from genxpy.genx import Target
from genxpy.ir import Module
from genxpy.ir.containers.collector import paused

Selection: TypeAlias = str | Rule | type[Rule] | Iterable[str | Rule | type[Rule]]
RuleOptions: TypeAlias = Mapping[str, Mapping[str, object]]


def audit(
    module: Module,
    target: str | Target | None = None,
    *,
    plugins: Plugins = (),
    select: Selection | None = None,
    ignore: str | Iterable[str] = (),
    options: RuleOptions | None = None,
) -> list[Diagnostic]:
    """What the rules find, notes included, in the order of the file.

    `select` names the rules to run, or gives them as classes or instances; by default all run.
    `options` holds each rule's options under its name.
    """
    registry = registry_for(module, plugins)
    rules = build_rules(registry, select, ignore, options or {})
    shared = Audit(module, registry.catalogue.target(target) if isinstance(target, str) else target)
    for rule in rules:
        rule._current_audit = shared
    alone = [rule for rule in rules if type(rule).run is not Rule.run]
    together = [rule for rule in rules if type(rule).run is Rule.run]
    try:
        with paused():  # analyses keep what they build
            for group in (together, *([rule] for rule in alone)):
                _run(group, shared, own_walk=group is not together)
            return findings(module, shared.reports)
    finally:
        for rule in rules:
            rule._current_audit = None


def _run(rules: list[Rule], shared: Audit, *, own_walk: bool) -> None:
    module, version = shared.module, shared.module.version
    try:
        if own_walk:
            shared.visit_module(module)
            rules[0].run(module)
        else:
            walk((shared, *rules), module)
    except Exception as error:
        _require_unchanged(module, version, rules)  # or the rule that tripped gets the blame
        culprit = rules[0] if len(rules) == 1 else _rule_in(error)
        failure = explained(error, f"rule '{name_of(culprit)}'" if culprit else "a rule", module)
        if failure is error:
            raise
        raise failure from error
    _require_unchanged(module, version, rules)


def _require_unchanged(module: Module, version: int, rules: list[Rule]) -> None:
    if module.version != version:
        suspects = [name_of(r) for r in rules if not type(r).__module__.startswith("genxpy.")]
        raise PassError(
            f"a rule changed the module: {' or '.join(suspects or map(name_of, rules))}",
            Location(module.path),
            notes=["a rule only reads; to change the IR, write a Pass"],
        )


def _rule_in(error: Exception) -> Rule | None:
    """The rule whose hook raised, even from inside a visitor of its own."""
    if isinstance(culprit := culprit_of(error), Rule):
        return culprit
    traceback = error.__traceback__
    while traceback is not None:
        if isinstance(found := traceback.tb_frame.f_locals.get("self"), Rule):
            return found
        traceback = traceback.tb_next
    return None


def build_rules(
    registry: Registry, select: Selection | None, ignore: str | Iterable[str], options: RuleOptions
) -> list[Rule]:
    ignored = _items(ignore)
    for name in (*ignored, *options):
        if name not in registry.rules:
            registry.find_rule(str(name))  # raises, with the nearest name
    rules = []
    for item in dict.fromkeys(registry.rules if select is None else _items(select)):
        if item in ignored or getattr(item, "name", None) in ignored:
            continue
        found = registry.find_rule(item) if isinstance(item, str) else item
        if isinstance(found, type) and issubclass(found, Rule):
            given = {key: _text(value) for key, value in options.get(found.name, {}).items()}
            found = instantiate(found, given, registry.catalogue, f"rule '{found.name}'")
        if not isinstance(found, Rule):
            raise GenxpyError(f"{item!r} is not a rule, a subclass of Rule, or a rule's name")
        rules.append(found)
    return rules


def _items(selection: Selection) -> list[str | Rule | type[Rule]]:
    if isinstance(selection, str):
        return [name.strip() for name in selection.split(",") if name.strip()]
    return list(selection) if isinstance(selection, Iterable) else [selection]


def _text(value: object) -> str:
    return ",".join(map(str, value)) if isinstance(value, (list, tuple)) else str(value)
