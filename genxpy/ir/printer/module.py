"""Prints a module, statement by statement."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import islice

from genxpy.ir.containers.function import Function
from genxpy.ir.containers.globals import GlobalValue, GlobalVariable
from genxpy.ir.containers.module import Directive, Module, Statement, TypeDefinition
from genxpy.ir.printer.afresh import FreshSpeller
from genxpy.ir.printer.attributes import Groups, in_order
from genxpy.ir.printer.functions import FunctionPrinter, property_text, respelt
from genxpy.ir.printer.values import Speller
from genxpy.ir.values.attributes import AttributeGroup
from genxpy.ir.values.constants import Composite, ConstantExpr
from genxpy.ir.values.metadata import MDNode, NamedMetadata
from genxpy.ir.values.names import quote, spell, spell_metadata
from genxpy.ir.values.types import StructType, struct_text

_GLOBAL_NUMBER = re.compile(r'"[^"]*"|;.*|@(\d+)')
_HEADING = "; Function Attrs:"
_ORDER = (Directive, TypeDefinition, GlobalVariable, GlobalValue, AttributeGroup, NamedMetadata)


def function_text(function: Function, *, reformat: bool = False, keep_numbers: bool = False) -> str:
    return _function(function, Speller(function.module), reformat, keep_numbers) + "\n"


def module_text(
    module: Module,
    *,
    reformat: bool = False,
    keep_numbers: bool = False,
    speller: Speller | None = None,
) -> str:
    as_opt = module._afresh and not (speller or keep_numbers)
    s = speller or (FreshSpeller if as_opt else Speller)(module)
    _respell_block_addresses(module)
    chunks: list[str] = []
    joined, s.groups = False, s.groups or Groups(module)
    groups_at, has_groups = 0, False  # new attribute groups go after all that may use them
    for statement in _in_llvms_order(module) if as_opt else _statements(module, reformat):
        if statement is None:
            joined = True
            continue
        if isinstance(statement, str):
            text = statement
        elif isinstance(statement, Function):
            text = _function(statement, s, reformat, keep_numbers)
            if type(statement._text) is not str and chunks and chunks[-1].startswith(_HEADING):
                chunks[-1:] = _heading(statement)
        elif type(statement._text) is str and not reformat:
            text = statement._text
        else:
            text = respelt(None if reformat else statement._text, _statement(statement, s))
        if joined and chunks:
            chunks[-1] += text
        else:
            chunks.append(text)
        joined = False
        if isinstance(statement, (GlobalValue, AttributeGroup)):
            groups_at, has_groups = len(chunks), isinstance(statement, AttributeGroup)
    if s.groups.new:
        chunks[groups_at:groups_at] = [""] * (not has_groups) + [
            _statement(g, s) for g in s.groups.new
        ]
    end = [chunks.pop()] if chunks and not chunks[-1] else []
    done = 0
    while done < len(s.new_nodes):  # printing one may number others
        nodes = list(islice(s.new_nodes, done, None))
        chunks += [_statement(node, s) for node in nodes]
        done += len(nodes)
    text = "\n".join(chunks + end)
    if not keep_numbers:
        text = _renumber_globals(module, text)
    return text if module._newline == "\n" else text.replace("\n", module._newline)


def _function(function: Function, s: Speller, reformat: bool, keep_numbers: bool) -> str:
    if function._source is not None and not reformat:
        return "\n".join(function._source)
    return "\n".join(FunctionPrinter(function, s, reformat, keep_numbers).lines())


def _statements(module: Module, reformat: bool) -> list[Statement | str | None]:
    """What was read and is left, with each addition after the last of its kind."""
    if not (reformat or module.version):
        return module._statements
    items: list[Statement | str | None] = []
    for item in module._statements:
        if item in module._removed:
            _drop_heading(items, item)
        elif isinstance(item, Directive) and item.key.startswith("uselistorder"):
            continue  # it counts uses, which may have changed
        elif not reformat or not (item is None or isinstance(item, str)):
            items.append(item)
    if reformat:
        items = _spaced(items)
    if not items or (reformat and items[-1] != ""):
        items.append("")
    added = [statement for statement in module._added if statement not in module._removed]
    for rank in range(len(_ORDER)):
        if new := [statement for statement in added if _rank(statement) == rank]:
            place = max((i + 1 for i, x in enumerate(items) if _rank(x) == rank), default=None)
            if place is None:
                place = max((i + 1 for i, x in enumerate(items) if _rank(x) < rank), default=0)
            items[place:place] = _spaced(new, items[place - 1] if place else None)
    return items


def _in_llvms_order(module: Module) -> list[Statement | str | None]:
    """Without the groups and nodes, which are numbered anew."""
    kinds = (Directive, TypeDefinition, GlobalValue, NamedMetadata)
    kept = [item for item in _statements(module, reformat=True) if isinstance(item, kinds)]
    items: list[Statement | str | None] = []
    for item in _spaced(sorted(kept, key=_rank)):
        items += [*_heading(item), item] if isinstance(item, Function) else [item]
    return [*items, ""]


def _rank(item: object) -> int:
    if isinstance(item, Directive) and item.key.startswith(("^", "uselistorder")):
        return len(_ORDER)
    return next((i for i, kind in enumerate(_ORDER) if isinstance(item, kind)), len(_ORDER))


def _spaced(
    statements: Sequence[Statement | str | None], previous: object = None
) -> list[Statement | str | None]:
    """With a blank line before each function, and between kinds of statement."""
    spaced: list[Statement | str | None] = []
    for item in statements:
        if previous is not None and (
            isinstance(item, Function) or type(item) is not type(previous)
        ):
            spaced.append("")
        spaced.append(item)
        previous = item
    return spaced


def _heading(function: Function) -> list[str]:
    words = [
        attribute.text() for attribute in in_order(function.attributes) if not attribute.quoted
    ]
    return [" ".join([_HEADING, *words])] if words else []


def _drop_heading(items: list[Statement | str | None], removed: object) -> None:
    """Drop what LLVM prints above a function, along with the function."""
    if isinstance(removed, Function):
        if items and isinstance(items[-1], str) and items[-1].startswith(_HEADING):
            items.pop()
        if items and items[-1] == "" and removed._spaced:
            items.pop()


def _respell_block_addresses(module: Module) -> None:
    """A `blockaddress` may hold a number that changed with its function."""
    for function in module.definitions:
        if function._source is None and any(block.address_taken for block in function.blocks):
            for user in function.users:
                if any(isinstance(operand, Composite) for operand in user.operands):
                    user._respell()


def _renumber_globals(module: Module, text: str) -> str:
    if not module.version:
        return text
    numbered = [value._name for value in module._globals if isinstance(value._name, int)]
    moved = {str(old): f"@{new}" for new, old in enumerate(numbered) if old != new}
    return _GLOBAL_NUMBER.sub(lambda m: moved.get(m[1], m[0]), text) if moved else text


def _statement(statement: Statement, s: Speller) -> str:
    match statement:
        case MDNode():
            distinct = "distinct " * statement.distinct
            return f"!{s.node_number(statement)} = {distinct}{s.node_body(statement)}"
        case NamedMetadata():
            nodes = ", ".join(map(s.metadata, statement.nodes))
            return f"!{spell_metadata(statement.name)} = !{{{nodes}}}"
        case AttributeGroup():
            attributes = " ".join([a.text(in_group=True) for a in statement.attributes])
            return f"attributes #{statement.number} = {{ {attributes} }}"
        case TypeDefinition(name=name, type=type):
            body = type.text
            if isinstance(type, StructType) and type.name == name:
                body = "opaque" if type.is_opaque else struct_text(type.fields, type.packed)
            return f"%{spell(name)} = type {body}"
        case Directive(key="module asm"):
            return f"module asm {quote(statement.value)}"
        case Directive(key="source_filename" | "target triple" | "target datalayout"):
            return f"{statement.key} = {quote(statement.value)}"
        case Directive():
            return f"{statement.key} = {statement.value}"
    return _variable(statement, s)


def _variable(value: GlobalValue, s: Speller) -> str:
    *words, kind = value.qualifiers
    if value.address_space and isinstance(value, GlobalVariable):
        place = len(words) - ("externally_initialized" in words)
        words.insert(place, f"addrspace({value.address_space})")
    text = f"{value.label} = {' '.join([*words, kind])} {value.value_type}"
    for operand in value.operands:
        if isinstance(value, GlobalVariable):
            text += " " + s.value(operand)
        else:  # an alias spells no type before an expression
            text += ", " + (s.value if isinstance(operand, ConstantExpr) else s.typed)(operand)
    text += "".join([", " + property_text(*pair) for pair in value.properties.items()])
    text += s.attachments(value._attachments)
    return f"{text} {s.group(value.attributes)}" if value.attributes else text
