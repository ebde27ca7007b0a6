"""The pass manager: turns a pipeline into passes, and runs each through the wrapper hook."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias

from genxpy.diagnostics import Diagnostic, GenxpyError, Location
from genxpy.framework.blame import PassError
from genxpy.framework.options import instantiate, lacks_target, name_of
from genxpy.framework.passes.base import BasePass
from genxpy.framework.passes.order import joiners, misorders
from genxpy.framework.passes.pipeline import parse_pipeline
from genxpy.framework.passes.runs import Run
from genxpy.framework.plugins.registry import Plugins, Registry, registry_for
from genxpy.genx import Target
from genxpy.genx.features import Switches, parse_features
from genxpy.ir import Function, Module

_DEEPEST = 32
Pipeline: TypeAlias = str | BasePass | type[BasePass] | Iterable[str | BasePass | type[BasePass]]


class Pass(BasePass):
    """A transform or a report. Give it a `name`, and define `visit_*` hooks or `run`.

    Annotated class attributes are its options. Each run of a pipeline makes a new instance.
    `target` is the `Target` of `--target` and `--features`, else the module's own, else `None`.
    """

    def run_pipeline(self, module: Module, pipeline: Pipeline) -> None:
        """Run other passes as part of this one. Instruments see each of them."""
        if (run := self._current_run) is None:
            run_passes(module, pipeline)
            return
        if len(run.active) >= _DEEPEST:
            message = f"pass '{run.active[-1]}' is in a pipeline that runs itself without end"
            raise PassError(message)
        registry = registry_for(module)
        _run_each(build_passes(pipeline, registry), module, registry, run)


def run_passes(
    module: Module,
    pipeline: Pipeline = "default",
    *,
    plugins: Plugins = (),
    settings: Mapping[str, Any] | None = None,
) -> Run:
    """Change `module` in place. The pipeline is text, or passes as classes or instances.

    `settings` switches instruments on, as in `{"verify_each": True}`. Its `target`, a name or a
    `Target`, and its `features`, such as `"+a,-b"`, say what the passes compile for.
    """
    registry = registry_for(module, plugins)
    passes = build_passes(pipeline, registry)
    run = Run(settings)
    before = {f: f.is_declaration and f.use_count > 0 for f in module.functions}
    outer = _choose_target(module, run)
    try:
        _run_each(passes, module, registry, run)
    finally:
        module._choose(*outer)
        module.warnings += run.warnings
    _drop_orphans(module, before)
    registry.hook.genxpy_finish_run(module=module, run=run)
    return run


def _choose_target(module: Module, run: Run) -> tuple[Target | None, Switches]:
    """Returns what was chosen before, which holds where the settings say nothing."""
    outer, catalogue = module._choice, module.catalogue
    target = run.settings.get("target") or outer[0]
    target = catalogue.target(target) if isinstance(target, str) else target
    switches = outer[1]
    if features := run.settings.get("features"):
        text = features if isinstance(features, str) else ",".join(features)
        added, problems = parse_features(text, catalogue.targets.values())
        switches += added
        if added and not (target or any(function.target for function in module.definitions)):
            problems.append("ignoring the features, as there is no target; give one with --target")
        for message in problems:
            place = Location(module.path)
            run.warn(Diagnostic(message=message, severity="warning", location=place))
    module._choose(target, switches)
    return outer


def build_passes(pipeline: Pipeline, registry: Registry) -> list[BasePass]:
    """All the passes of a pipeline, so that a mistake in it shows before any of them runs."""
    passes = []
    for item in (pipeline,) if isinstance(pipeline, (str, BasePass, type)) else pipeline:
        if isinstance(item, str):
            for step in parse_pipeline(item):
                passes.append(_build(registry.find_pass(step.name), step.options, registry))
                passes[-1]._step = str(step)
        elif isinstance(item, type) and issubclass(item, BasePass):
            passes.append(_build(item, {}, registry))
        elif isinstance(item, BasePass):
            passes.append(item)
        else:
            raise GenxpyError(f"{item!r} is not a pass, a subclass of Pass, or a pipeline")
    return passes


def _build(cls: type[BasePass], given: Mapping[str, str | None], registry: Registry) -> BasePass:
    return instantiate(cls, given, registry.catalogue, f"pass '{cls.name or cls.__name__}'")


def joining(steps: Sequence[str], module: Module) -> dict[str, list[str]]:
    """The passes of the module's plugins that join a pipeline of `steps`; see `order.joiners`."""
    entries = registry_for(module).passes
    return joiners(steps, {name: entry.cls for name, entry in entries.items()})


def _run_each(passes: list[BasePass], module: Module, registry: Registry, run: Run) -> None:
    if any(pass_.runs_before or pass_.runs_after for pass_ in passes):
        for message in misorders(passes, registry.passes):
            run.warn(
                Diagnostic(message=message, severity="warning", location=Location(module.path))
            )
    for pass_ in passes:
        pass_._current_run, pass_._current_module = run, module
        lends = module._choice[0] is not None and lacks_target(pass_)
        if lends:
            vars(pass_)["target"] = module.target
        run.active.append(name_of(pass_))
        try:
            registry.hook.genxpy_run_pass(pass_=pass_, module=module, run=run)
        finally:
            run.active.pop()
            if lends:
                vars(pass_)["target"] = None
            pass_._current_run = pass_._current_module = None


def _drop_orphans(module: Module, before: dict[Function, bool]) -> None:
    """Erase the declarations that lost their last use, and intrinsics declared in vain."""
    for function in module.functions:
        if function.is_declaration and not function.use_count and not function.is_mentioned:
            is_intrinsic = (function.name or "").startswith("llvm.")
            if before.get(function, is_intrinsic):
                function.erase()
