"""Copies blocks and functions."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from genxpy.diagnostics import GenxpyError
from genxpy.ir import (
    Block,
    CallSite,
    DebugRecord,
    Function,
    FunctionType,
    Instruction,
    MDNode,
    MetadataOperand,
    Phi,
    Value,
    is_debug_intrinsic,
)
from genxpy.ir.values.constants import Composite
from genxpy.ir.values.metadata import Metadata
from genxpy.ir.values.value import check_operand
from genxpy.transforms.debug_info import NodeCopier, subprogram
from genxpy.transforms.kernel_entries import copy_entries, rearrange_arguments

# These hold for one run of the code that has them, and would be false between two copies.
ALIAS_SCOPES = ("alias.scope", "noalias")


def clone_blocks(
    blocks: Iterable[Block],
    values: Mapping[Value, Value] | None = None,
    *,
    after: Block | None = None,
    suffix: str = "",
) -> dict[Value, Value]:
    """Copy blocks within their function. Returns the copy of each block and instruction.

    In the copies, each key of `values` is replaced by its value; an instruction that is a key is
    not copied. The phis of the blocks that the copies go on to get entries for them. Nothing
    branches to the copies yet, and their own phis still name the predecessors outside. They stand
    after `after`, or after the last of `blocks`. `suffix` is added to each name.
    """
    originals = list(dict.fromkeys(blocks))
    if not originals:
        return dict(values or {})
    function = originals[0].function
    for block in (*originals, *filter(None, [after])):
        if block.is_erased or block.function is not function:
            raise GenxpyError(f"block {block.label} is not in {function.label}")
    refuse_uncopyable(originals)
    check_replacements(values or {}, function)
    copier = Copier(values or {}, NodeCopier(), suffix=suffix, without=ALIAS_SCOPES)
    copies = copier.copy(originals, function, after or originals[-1])
    inside = set(copies)
    for block, copy in zip(originals, copies, strict=True):
        for target in [t for t in copy.successors if t not in inside]:
            for phi in target.phis:
                for value, source in phi.incoming:
                    if source is block:
                        phi.add_incoming(copier.value(value), copy)
    return copier.values


def clone_function(
    function: Function,
    name: str | None = None,
    values: dict[Value, Value] | None = None,
) -> Function:
    """A copy of a function, with its attributes and with debug info of its own.

    In the copy, each key of `values` is replaced by its value, and an argument that is a key is no
    parameter. `values` then gets the copy of every other argument, block and instruction. The copy
    of a kernel is a kernel too.
    """
    values = {} if values is None else values
    check_operand(function)
    refuse_uncopyable(function.blocks, may_repeat=True)
    check_replacements(values, None)
    for argument in function.arguments:
        if argument in values and "byval" in argument.attributes:
            problem = f"{argument.label} is byval, so its replacement would not be copied"
            raise GenxpyError(problem, function.location)
    kept = [argument for argument in function.arguments if argument not in values]
    module, type = function.module, function.value_type
    is_shorter = len(kept) < len(type.parameters)
    for op in function.instructions if is_shorter else ():
        if isinstance(op, CallSite) and op.detail.tail == "musttail":
            problem = f"a musttail call needs all the parameters of {function.label}"
            raise GenxpyError(problem, op.location)
    copy = module.add_function(
        name or function.name or "copy",
        FunctionType(type.result, [argument.type for argument in kept], type.variadic),
        function.attributes.without("allocsize") if is_shorter else function.attributes,
        function.qualifiers,
    )
    copy.result_attributes = function.result_attributes
    copy.properties = {key: v for key, v in function.properties.items() if key != "comdat"}
    copy._operand_kinds = function._operand_kinds
    copy.set_operands(function.operands)
    for old, new in zip(kept, copy.arguments, strict=True):
        new.name, new.attributes, values[old] = old.name, old.attributes, new
    nodes = NodeCopier(own=subprogram(function))
    for kind, node in function.metadata.items():
        copy.set_metadata(kind, nodes(node))
    if (own := subprogram(copy)) and own.field("linkageName"):
        own.set_field("linkageName", copy.name)
    copier = Copier(values, nodes)
    copier.copy(function.blocks, copy, None)
    values.update(copier.values)
    copy_entries(function, copy)
    rearrange_arguments(copy, [argument.index for argument in kept], len(type.parameters))
    return copy


def check_replacements(values: Mapping[Value, Value], function: Function | None) -> None:
    """Refuse a value of another type, or one that is local to other code than `function`."""
    for old, new in values.items():
        check_operand(new, function or "no function")
        if new.type is not old.type:
            raise GenxpyError(
                f"cannot replace {old.label}, of type {old.type}, "
                f"with {new.label}, of type {new.type}"
            )


def refuse_uncopyable(blocks: Sequence[Block], *, may_repeat: bool = False) -> None:
    """`may_repeat` says that a `noduplicate` call may be copied, as it may with its function."""
    for block in blocks:
        if block.address_taken:
            problem = f"cannot copy block {block.label}: a blockaddress names it"
            raise GenxpyError(problem, block.function.location)
        for op in () if may_repeat else block.instructions:
            if isinstance(op, CallSite) and op.attribute("noduplicate") is not None:
                raise GenxpyError("cannot copy a call that is marked noduplicate", op.location)


class Copier:
    """Copies blocks, with `values` for the operands and `nodes` for the metadata.

    The copies lack the kinds of attachment in `without`. If `dbg` is one, they have no debug info.
    """

    def __init__(
        self,
        values: Mapping[Value, Value],
        nodes: NodeCopier,
        *,
        suffix: str = "",
        without: Sequence[str] = (),
    ) -> None:
        self.values = dict(values)
        self._nodes, self._suffix, self._without = nodes, suffix, without

    def copy(self, blocks: Sequence[Block], function: Function, after: Block | None) -> list[Block]:
        copies = []
        pairs: list[tuple[Instruction, Instruction | None, Block]] = []
        for block in blocks:
            after = self.values[block] = function.add_block(self._name(block), after)
            copies.append(after)
            for op in block.instructions:
                if op in self.values or ("dbg" in self._without and is_debug_intrinsic(op)):
                    pairs.append((op, None, after))
                else:
                    self.values[op] = twin = op.clone()
                    pairs.append((op, twin, after))
        records: list[DebugRecord] = []
        for op, copy, home in pairs:
            if op.records and "dbg" not in self._without:
                records += [DebugRecord(r.kind, map(self._item, r.operands)) for r in op.records]
            if copy is not None:
                self._fill(op, copy)
                home.insert(copy)
                copy.records, records = records, []
        return copies

    def value(self, value: Value) -> Value:
        if (found := self.values.get(value)) is not None:
            return found
        if type(value) is MetadataOperand:
            return MetadataOperand(self._item(value.metadata))
        if isinstance(value, Composite) and any(g in self.values for g in value.globals):
            return value._with_operands([self.value(part) for part in value.operands])
        return value

    def _fill(self, op: Instruction, copy: Instruction) -> None:
        copy.set_operands([self.value(operand) for operand in op.operands])
        if type(op) is Phi:
            copy.set_detail(tuple([self.values.get(block, block) for block in op.blocks]))
        for kind, node in op.metadata.items():
            copy.set_metadata(kind, None if kind in self._without else self._nodes(node))
        if op.name:
            copy.name = self._name(op)

    def _item(self, item: Metadata) -> Metadata:
        if isinstance(item, Value):
            return self.value(item)
        if isinstance(item, MDNode) and item.kind == "DIArgList":
            return MDNode(map(self._item, item.operands), item.kind, item.names, inline=True)
        return self._nodes(item) if isinstance(item, MDNode) else item

    def _name(self, value: Value) -> str | None:
        return value.name and value.name + self._suffix
