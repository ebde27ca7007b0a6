"""Walks IR for one or several visitors, by a table that pluggy orders once."""

from __future__ import annotations

from collections.abc import Callable, Generator, Sequence
from functools import lru_cache
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, NamedTuple

import pluggy

from genxpy.framework.blame import blame
from genxpy.framework.markers import PROJECT, hookimpl, hookspec, is_wrapper, marks
from genxpy.framework.visitors.hierarchy import CONTAINER_HOOKS, HOOKS, hooks_for, own_hooks
from genxpy.ir import Block, Function, Instruction, Module

if TYPE_CHECKING:
    from genxpy.ir.containers.walk import Unit

_Hook = Callable[[Any], Any]
_Adapt = Callable[[_Hook], _Hook]
_Shape = tuple[type, tuple[str, ...]]  # a visitor's class, and the hooks set on the instance
_UNMARKED = object()


class _Method(NamedTuple):
    visitor: int
    attribute: str
    hook: str
    function: Any


class _Plan:
    """For visitors of given classes: which of their methods take each chain of hooks, in order."""

    def __init__(self, shapes: tuple[_Shape, ...]) -> None:
        self._count = len(shapes)
        self._methods = [
            _Method(index, name, marks(function).get("specname") or name, function)
            for index, (cls, extra) in enumerate(shapes)
            for name, function in {**dict.fromkeys(extra, _UNMARKED), **own_hooks(cls)}.items()
            if function is not None
        ]
        self.hooks = {method.hook for method in self._methods}
        self._callers: dict[tuple[str, ...], pluggy.HookCaller] = {}

    def caller(self, chain: tuple[str, ...]) -> pluggy.HookCaller:
        if chain not in self._callers:
            chosen = self._chosen(chain)
            shared = sum(not is_wrapper(method.function) for method in chosen) > 1
            manager = pluggy.PluginManager(PROJECT)
            manager.add_hookspecs(_SharedSpec if shared else _Spec)
            for method in reversed(chosen):  # pluggy calls the last registered first
                plugin = SimpleNamespace(visit=_adapter(method), method=method)
                manager.register(plugin, f"{method.visitor}.{method.attribute}")
            self._callers[chain] = manager.hook.visit
        return self._callers[chain]

    def _chosen(self, chain: tuple[str, ...]) -> list[_Method]:
        """Each visitor's most specific hook, and every wrapper of any hook of the chain."""
        fitting = [method for method in self._methods if method.hook in chain]
        nearest = [len(chain)] * self._count
        for method in fitting:
            if not is_wrapper(method.function):
                nearest[method.visitor] = min(nearest[method.visitor], chain.index(method.hook))
        fitting.sort(key=lambda method: (method.visitor, -chain.index(method.hook)))
        return [
            method
            for method in fitting
            if is_wrapper(method.function) or chain.index(method.hook) == nearest[method.visitor]
        ]


class _Spec:
    @hookspec(firstresult=True)
    def visit(self, visitors: Sequence[object], unit: Any) -> Any:
        """Any `visit_*` hook. The visitors are an argument so that a plan outlives them."""


class _SharedSpec:
    @hookspec
    def visit(self, visitors: Sequence[object], unit: Any) -> Any:
        """The same where several visitors take it: one's result must not stop the others."""


def _adapter(method: _Method) -> Callable[..., Any]:
    """`method` as pluggy wants it: with fixed parameter names, whatever its own is called."""

    def plain(visitors: Sequence[object], unit: Any) -> Any:
        if getattr(unit, "is_erased", False):  # by a wrapper
            return None
        return getattr(visitors[method.visitor], method.attribute)(unit)

    def wrapper(visitors: Sequence[object], unit: Any) -> Generator[None, Any, Any]:
        inner = getattr(visitors[method.visitor], method.attribute)(unit)
        return (yield from inner)

    options = {key: value for key, value in marks(method.function).items() if key != "specname"}
    return hookimpl(**options)(wrapper if is_wrapper(method.function) else plain)  # type: ignore[no-any-return]


_plan: Callable[[tuple[_Shape, ...]], _Plan] = lru_cache(maxsize=256)(_Plan)


class _Table(dict[Any, tuple[_Hook, ...]]):
    """What to call for each class of instruction, and for each container hook's name."""

    def __init__(self, visitors: Sequence[object], adapt: _Adapt | None) -> None:
        self._visitors, self._adapt = visitors, adapt
        self.plan = _plan(tuple([(type(v), _instance_hooks(v)) for v in visitors]))

    def __missing__(self, key: type | str) -> tuple[_Hook, ...]:
        chain = (key,) if isinstance(key, str) else hooks_for(key)
        hooks = () if self.plan.hooks.isdisjoint(chain) else self._bind(chain)
        self[key] = hooks = tuple(map(self._adapt, hooks)) if self._adapt else hooks
        return hooks

    def _bind(self, chain: tuple[str, ...]) -> tuple[_Hook, ...]:
        caller = self.plan.caller(chain)
        methods = [impl.plugin.method for impl in reversed(caller.get_hookimpls())]  # type: ignore[attr-defined]
        if any(is_wrapper(method.function) for method in methods):
            return (lambda unit: caller(visitors=self._visitors, unit=unit),)
        # A call through pluggy costs as much as 80 direct ones.
        return tuple([getattr(self._visitors[m.visitor], m.attribute) for m in methods])


def _instance_hooks(visitor: object) -> tuple[str, ...]:
    return tuple([name for name in getattr(visitor, "__dict__", ()) if name in HOOKS])


def walk(visitors: Sequence[object], unit: Unit, adapt: _Adapt | None = None) -> Any:
    """Show `unit` and its contents to each of the visitors, in one pass over the IR.

    Visitors that share a walk must leave the IR as it is. `adapt` wraps each hook.
    """
    module = _module_of(unit)
    wrappers = module.host.implementations("visit") if module else ()
    table = _Table((*wrappers, *visitors), adapt)
    result = None
    item: Any = unit
    hook: _Hook | None = None
    steps = _steps(unit, table.plan.hooks)
    try:
        for key, items in steps:
            erasable = key in (None, "visit_function", "visit_block")
            for item in items:
                hooks = table[key or type(item)]
                if hooks and not (erasable and item.is_erased):
                    for hook in hooks:
                        result = hook(item)
    except Exception as error:
        blame(error, getattr(hook, "__self__", None), item, module)
        raise
    return result if isinstance(unit, Instruction) else None


def _steps(unit: Unit, hooks: set[str]) -> list[tuple[str | None, Sequence[Any]]]:
    """All that the walk will visit, listed first so that nothing new gets in. `None`: by class."""
    if isinstance(unit, Instruction):
        return [(None, (unit,))]
    if isinstance(unit, Block):
        return [("visit_block", (unit,)), (None, unit.instructions)]
    steps: list[tuple[str | None, Sequence[Any]]] = []
    if isinstance(unit, Function):
        functions: Sequence[Function] = (unit,)
    elif isinstance(unit, Module):
        functions = unit.definitions
        steps.append(("visit_module", (unit,)))
        if "visit_function_group" in hooks:
            from genxpy.analysis.cfg.groups import function_groups

            steps.append(("visit_function_group", tuple(function_groups(unit))))
    else:
        functions = unit.functions
        steps.append(("visit_function_group", (unit,)))
    instructions = not hooks.issubset(CONTAINER_HOOKS)
    for function in functions:
        steps.append(("visit_function", (function,)))
        if instructions or "visit_block" in hooks:
            for block in function.blocks:
                steps.append(("visit_block", (block,)))
                steps.append((None, block.instructions if instructions else ()))
    return steps


def _module_of(unit: Unit) -> Module | None:
    if isinstance(unit, Module):
        return unit
    if isinstance(unit, Instruction):
        return None if unit.is_erased else unit.module
    if isinstance(unit, Block):
        return unit.function.module
    if isinstance(unit, Function):
        return unit.module
    if not hasattr(unit, "functions"):
        raise TypeError(
            f"visit() takes a module, function group, function, block or instruction, not {unit!r}"
        )
    return next((function.module for function in unit.functions), None)
