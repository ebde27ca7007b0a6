"""Edits what a module says of a kernel: in `!genx.kernels`, and in attributes."""

from __future__ import annotations

from genxpy.diagnostics import GenxpyError
from genxpy.ir import I32, Argument, ConstantInt, Function, Kernel, MDNode, Value
from genxpy.ir.containers.kernels import FIELDS
from genxpy.ir.values.metadata import Metadata
from genxpy.transforms.kernel_entries import entries, remove_entries

# Before IGC makes a kernel's entry, and in SPIR-V, these attributes hold its fields.
_ATTRIBUTES = {
    "slm": "VCSLMSize",
    "barriers": "VCNamedBarrierCount",
    "kinds": "VCArgumentKind",
    "io_kinds": "VCArgumentIOKind",
    "descriptions": "VCArgumentDesc",
}


def edit_kernel(
    kernel: Kernel | Function,
    *,
    name: str | None = None,
    slm_bytes: int | None = None,
    named_barriers: int | None = None,
) -> Kernel:
    """Change these facts wherever the module states them, and return the kernel as it is now."""
    function = _find(kernel).function
    given = {"slm": slm_bytes, "barriers": named_barriers}
    numbers = {field: _checked(field, n) for field, n in given.items() if n is not None}
    if name not in (None, function.name):
        if not name or function.module.symbol(name):
            raise GenxpyError(f"cannot rename {function.label}: '{name}' is empty, or taken")
        function.name = name
    for node in entries(function, "genx.kernels"):
        for field, value in [*numbers.items(), *([("name", name)] if name else [])]:
            _set_field(node, field, _item(value))
    for field, number in numbers.items():
        _set_attribute(function, function, field, number)
    return _find(function)


def edit_kernel_argument(
    argument: Argument,
    *,
    kind: int | None = None,
    offset: int | None = None,
    io_kind: int | None = None,
    description: str | None = None,
) -> Kernel:
    """As `edit_kernel`, for the fields of a `KernelArgument`. `argument` is its `value`."""
    kernel = _find(argument.function)
    if offset is not None and kernel.node is None:
        problem = f"{kernel.function.label} has no entry in !genx.kernels to hold an offset"
        raise GenxpyError(problem, kernel.function.location)
    given = {"kinds": kind, "offsets": offset, "io_kinds": io_kind, "descriptions": description}
    changes = {field: _checked(field, v) for field, v in given.items() if v is not None}
    for field, value in changes.items():
        for node in entries(kernel.function, "genx.kernels"):
            old = dict(zip(FIELDS, node.operands, strict=False)).get(field)
            row = list(old.operands) if isinstance(old, MDNode) else []
            row += [_item(type(value)())] * (argument.index + 1 - len(row))
            row[argument.index] = _item(value)
            _set_field(node, field, MDNode(row))  # other kernels may share the old row
        _set_attribute(kernel.function, argument, field, value)
    return _find(kernel.function)


def erase_kernel(kernel: Kernel | Function) -> None:
    """Erase a kernel with its entries in the metadata, and then all nodes that nothing uses."""
    function = _find(kernel).function
    if any(user._home is not function for user in function.users):
        raise GenxpyError(f"cannot erase {function.label}: it is still used", function.location)
    remove_entries(function)
    function.erase()
    function.module.drop_unused_metadata()


def _find(kernel: Kernel | Function) -> Kernel:
    function = kernel.function if isinstance(kernel, Kernel) else kernel
    for found in function.module.kernels:
        if found.function is function:
            return found
    raise GenxpyError(f"{function.label} is no kernel", function.location)


def _checked(field: str, value: int | str) -> int | str:
    lowest = -1 if field == "offsets" else 0  # -1 marks an argument that is not in the payload
    is_number = isinstance(value, int) and lowest <= value < 1 << 31
    if not (isinstance(value, str) if field == "descriptions" else is_number):
        raise GenxpyError(f"{value!r} does not fit a kernel's field '{field}'")
    return value


def _item(value: int | str) -> Value | str:
    return ConstantInt(I32, value) if isinstance(value, int) else value


def _set_field(node: MDNode, field: str, item: Metadata) -> None:
    """An entry may stop short, and then the fields between are made empty."""
    operands, index = list(node.operands), FIELDS.index(field)
    blanks = {"name": getattr(operands[0], "name", None) or "", "slm": _item(0)}
    operands += [blanks.get(name, MDNode()) for name in FIELDS[len(operands) : index + 1]]
    operands[index] = item
    if tuple(operands) != node.operands:
        node.set_operands(operands)


def _set_attribute(
    function: Function, holder: Function | Argument, field: str, value: int | str
) -> None:
    name = _ATTRIBUTES.get(field)
    if name and (name in holder.attributes or not entries(function, "genx.kernels")):
        holder.set_attribute(name, value)
