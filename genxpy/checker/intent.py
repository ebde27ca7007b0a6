"""Sets aside what a pass changes on purpose, so that the rest can be checked.

It works on copies. BEFORE gets AFTER's declared attributes and metadata, and both sides get every
parameter that either has.
"""

from __future__ import annotations

from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import NamedTuple

from genxpy.checker.spelling import Spelling
from genxpy.diagnostics import GenxpyError
from genxpy.formats.text import copy_module
from genxpy.ir import (
    Argument,
    Attribute,
    Attributes,
    CallSite,
    Constant,
    Function,
    FunctionType,
    GlobalValue,
    MDNode,
    Module,
    Value,
    strip_casts,
)
from genxpy.ir.values.constants import Composite
from genxpy.ir.values.metadata import Metadata
from genxpy.transforms.cloning import Copier
from genxpy.transforms.debug_info import NodeCopier

_FORMS = "each is 'attribute:NAME', 'metadata:NAME' or 'signature'; NAME may hold a *"
_ABOUT_PARAMETERS = ("kernel_arg_*", "spirv.ParameterDecorations")


class Intent(NamedTuple):
    attributes: tuple[str, ...]
    metadata: tuple[str, ...]
    signature: bool

    @classmethod
    def of(cls, words: Iterable[str]) -> Intent:
        found: dict[str, list[str]] = {"attribute": [], "metadata": [], "signature": []}
        for word in [words] if isinstance(words, str) else words:
            kind, _, name = str(word).partition(":")
            if kind not in found or bool(name) == (kind == "signature"):
                raise GenxpyError(f"{word!r} is no change that can be declared", notes=[_FORMS])
            found[kind].append(name.removeprefix("!"))
        return cls(tuple(found["attribute"]), tuple(found["metadata"]), bool(found["signature"]))


class Reconciled(NamedTuple):
    before: Module
    after: Module
    added: dict[str, frozenset[int]]
    """For a function, the places of the parameters that only AFTER had."""


def reconcile(before: Module, after: Module, intent: Intent) -> Reconciled:
    if not any(intent):
        return Reconciled(before, after, {})
    old, new = copy_module(before), copy_module(after)
    added = {}
    for function in old.definitions if intent.signature else ():
        label, other = function.label, new.symbol(function.name or "")
        if isinstance(other, Function) and (places := _unite(function, other)) is not None:
            added[label] = places
    for value in old.globals:
        if (other := new.symbol(value.name or "")) is not None:
            _adopt(value, other, intent)
    for module in (old, new):
        _forget_at_instructions(module, intent)
    for name in dict.fromkeys([*before.named_metadata, *after.named_metadata]):
        mine, theirs = (module.named_metadata.get(name, ()) for module in (before, after))
        if _matches(name, intent.metadata):
            mine = theirs
        else:  # an entry has an item for each parameter
            entries = {_subject(node): node for node in theirs if _subject(node) in added}
            mine = tuple([entries.get(_subject(node), node) for node in mine])
        if added or _matches(name, intent.metadata):
            for module, nodes in ((old, mine), (new, theirs)):
                module.set_named_metadata(name, [_node_in(module, node) for node in nodes] or None)
    return Reconciled(old, new, added)


def _matches(name: str, patterns: Iterable[str]) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in patterns)


# Attributes and metadata


def _merged(mine: Attributes, theirs: Iterable[Attribute], intent: Intent) -> Attributes:
    kept = [a for a in mine if not _matches(a.name, intent.attributes)]
    merged = kept + [a for a in theirs if _matches(a.name, intent.attributes)]
    return mine if merged == list(mine) else Attributes(merged)


def _adopt(value: GlobalValue, other: GlobalValue, intent: Intent) -> None:
    def declared(word: str) -> bool:
        return _matches(word, intent.attributes)

    if type(value) is not type(other):
        return
    value.attributes = _merged(value.attributes, other.attributes, intent)
    convention = getattr(value, "convention", None)
    value.qualifiers = [
        *filter(declared, other.qualifiers),
        *[word for word in value.qualifiers if not declared(word)],
    ]
    value.properties = {
        **{name: text for name, text in value.properties.items() if not declared(name)},
        **{name: text for name, text in other.properties.items() if declared(name)},
    }
    for kind in {**value.metadata, **other.metadata}:
        if _matches(kind, intent.metadata):
            node = other.metadata.get(kind)
            value.set_metadata(kind, node and _node_in(value.module, node))
    if isinstance(value, Function) and isinstance(other, Function):
        value.result_attributes = _merged(value.result_attributes, other.result_attributes, intent)
        for mine, theirs in zip(value.arguments, other.arguments, strict=False):
            mine.attributes = _merged(mine.attributes, theirs.attributes, intent)
        for call in [user for user in value.users if isinstance(user, CallSite)]:
            if call.callee is value and call.detail.convention == convention:
                call.set_detail(call.detail._replace(convention=value.convention))


def _forget_at_instructions(module: Module, intent: Intent) -> None:
    """An instruction has no name by which to find its counterpart, so both sides lose these."""
    for op in [op for function in module.definitions for op in function.instructions]:
        for kind in op.metadata:
            if kind != "dbg" and _matches(kind, intent.metadata):
                op.set_metadata(kind, None)
        if isinstance(op, CallSite) and intent.attributes:
            said = op.detail
            lists = (said.attributes, said.result_attributes, *said.argument_attributes)
            own, result, *arguments = [_merged(each, (), intent) for each in lists]
            op.set_detail(
                said._replace(
                    attributes=own, result_attributes=result, argument_attributes=tuple(arguments)
                )
            )


def _subject(node: MDNode) -> str:
    first = node.operands[0] if node.operands and not node.kind else None
    return strip_casts(first).label if isinstance(first, Constant) else ""


def _node_in(module: Module, root: MDNode) -> MDNode:
    """A copy of a node of another module, which names this one's globals. Debug info is empty."""

    def constant(value: Constant) -> Constant | None:
        if isinstance(base := strip_casts(value), GlobalValue):
            return module.symbol(base.name or "")
        return None if isinstance(value, Composite) and value.globals else value

    def item(old: Metadata) -> Metadata:
        if not isinstance(old, MDNode):
            return constant(old) if isinstance(old, Constant) else old
        if old not in copies:
            copies[old] = MDNode()
            pending.append(old)
        return copies[old]

    copies, pending = {root: MDNode()}, [root]
    for node in pending:
        copies[node].set_operands([] if node.kind else [item(each) for each in node.operands])
    return copies[root]


# Signatures

_Pair = tuple[Argument | None, Argument | None]


def _unite(before: Function, after: Function) -> frozenset[int] | None:
    """Give both the same parameters, and say which are new. `None` if that cannot be done."""
    key = Spelling().key
    if after.is_declaration or key(before.return_type) != key(after.return_type):
        return None
    if before.is_internal and not before.is_kernel:
        return None  # its callers answer for it
    pairs = _paired(before.arguments, after.arguments)
    if any(x and y and key(x.type) != key(y.type) for x, y in pairs):
        return None
    if all(x and y and x.index == y.index for x, y in pairs):
        return None
    about = {k: n for k, n in after.metadata.items() if _matches(k, _ABOUT_PARAMETERS)}
    _rebuild(before, pairs, about)
    _rebuild(after, [(y, x) for x, y in pairs], about)
    return frozenset([place for place, (x, _) in enumerate(pairs) if x is None])


def _paired(old: list[Argument], new: list[Argument]) -> list[_Pair]:
    """By name. Those without one are paired in order, where their types agree."""
    key, free = Spelling().key, list(old)
    pairs: list[_Pair] = []
    for theirs in new:
        alike = (x for x in free if theirs.name or key(x.type) == key(theirs.type))
        mine = next((x for x in alike if x.name == theirs.name), None)
        free = [x for x in free if x is not mine]
        pairs.append((mine, theirs))
    return pairs + [(mine, None) for mine in free]


def _rebuild(function: Function, pairs: list[_Pair], about: dict[str, MDNode]) -> None:
    """A copy takes its name. Its callers keep the original, as an internal function."""
    module, name = function.module, function.name or ""
    models = list(filter(None, [mine or theirs for mine, theirs in pairs]))
    type = FunctionType(function.return_type, [model.type for model in models])
    function.name = f"{name}.called"
    copy = module.add_function(name, type, function.attributes, function.qualifiers)
    copy.result_attributes, copy.properties = function.result_attributes, function.properties
    copy.line = function.line
    for kind, node in function.metadata.items():
        if not _matches(kind, _ABOUT_PARAMETERS):
            copy.set_metadata(kind, node)
    for kind, node in about.items():
        copy.set_metadata(kind, _node_in(module, node))
    values: dict[Value, Value] = {}
    for model, argument in zip(models, copy.arguments, strict=True):
        argument.name, argument.attributes = model.name, model.attributes
        values[model] = argument
    copier = Copier(values, NodeCopier())
    copier.copy(function.blocks, copy, None)
    for op in function.instructions:
        copier.values[op].line = op.line  # type: ignore[attr-defined]
    function.qualifiers = ["internal", *filter(None, [function.convention])]
    if not function.use_count:
        function.erase()
