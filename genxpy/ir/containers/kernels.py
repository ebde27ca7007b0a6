"""Kernels, with what `!genx.kernels` or their attributes say of them."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from genxpy.ir.containers.function import Argument, Function
from genxpy.ir.instructions.memory import strip_casts
from genxpy.ir.values.constants import as_int
from genxpy.ir.values.metadata import MDNode, Metadata
from genxpy.ir.values.value import Value

if TYPE_CHECKING:
    from genxpy.ir.containers.module import Module

# The operands of an entry of !genx.kernels, in order.
FIELDS = ("function", "name", "kinds", "slm", "offsets", "io_kinds", "descriptions", "barriers")


class KernelArgument(NamedTuple):
    """A kernel's argument. A field is `None` where the module doesn't say.

    `value` is the function's argument. `io_kind` is the number that marks it as input or output.
    """

    value: Argument
    kind: int | None
    """0 general, 1 sampler, 2 surface; higher bits name an implicit argument."""
    offset: int | None
    """Its byte offset in the thread's payload."""
    io_kind: int | None
    description: str | None
    """Such as `svmptr_t` or `buffer_t read_write`."""


class Kernel(NamedTuple):
    """A `function` that the host launches by `name`, with its `arguments`.

    `named_barriers` is how many named barriers it asks for. It is a snapshot, which
    `genxpy.transforms.edit_kernel` renews.
    """

    function: Function
    name: str
    arguments: tuple[KernelArgument, ...]
    slm_bytes: int
    """Shared local memory that it asks for. 0 proves nothing: the launch may add more."""
    named_barriers: int
    node: MDNode | None
    """Its entry in `!genx.kernels`."""


def kernels(module: Module) -> list[Kernel]:
    listed: dict[Value, MDNode] = {}
    for node in module.named_metadata.get("genx.kernels", ()):
        if node.operands and isinstance(node.operands[0], Value):
            listed[strip_casts(node.operands[0])] = node
    return [_kernel(f, listed.get(f)) for f in module.definitions if f.is_kernel or f in listed]


def _kernel(function: Function, node: MDNode | None) -> Kernel:
    fields = dict(zip(FIELDS, node.operands if node else (), strict=False))

    def entry(field: str, argument: Argument, attribute: str = "") -> Metadata:
        row = fields.get(field)
        if isinstance(row, MDNode) and argument.index < len(row.operands):
            return row.operands[argument.index]
        return argument.attributes.get(attribute)

    arguments = tuple(
        KernelArgument(
            argument,
            _number(entry("kinds", argument, "VCArgumentKind")),
            _number(entry("offsets", argument)),
            _number(entry("io_kinds", argument, "VCArgumentIOKind")),
            _string(entry("descriptions", argument, "VCArgumentDesc")),
        )
        for argument in function.arguments
    )
    attribute = function.attributes.get
    return Kernel(
        function,
        _string(fields.get("name")) or function.name or function.label,
        arguments,
        _number(fields.get("slm")) or _number(attribute("VCSLMSize")) or 0,
        _number(fields.get("barriers")) or _number(attribute("VCNamedBarrierCount")) or 0,
        node,
    )


def _number(item: Metadata) -> int | None:
    if isinstance(item, str):
        return int(item) if item.isascii() and item.isdigit() and len(item) < 20 else None
    return as_int(item) if isinstance(item, Value) else None


def _string(item: Metadata) -> str | None:
    return item if isinstance(item, str) else None
