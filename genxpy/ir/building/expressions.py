"""Makes the constants that `constant` cannot: expressions, and the addresses of blocks."""

from __future__ import annotations

from collections.abc import Hashable, Iterable

from genxpy.diagnostics import GenxpyError
from genxpy.ir.building.operands import Operand, pair, value_of
from genxpy.ir.containers.block import Block
from genxpy.ir.instructions.computations import CAST_OPCODES, FLOAT_OPCODES, INTEGER_OPCODES
from genxpy.ir.instructions.type_rules import is_valid_cast, result_type
from genxpy.ir.values.constants import Constant, ConstantExpr
from genxpy.ir.values.types import I8, Type

_PAIRS = INTEGER_OPCODES | FLOAT_OPCODES | {"icmp", "fcmp"}
_OTHERS = frozenset({
    "fneg", "select", "getelementptr", "extractelement", "insertelement", "shufflevector",
    "extractvalue", "insertvalue",
})  # fmt: skip
WRAPPERS = ("blockaddress", "dso_local_equivalent", "no_cfi", "ptrauth")
"""The expressions that no instruction computes."""


def constant_expression(
    opcode: str,
    *operands: Operand,
    type: Type | None = None,
    detail: Hashable = None,
    flags: Iterable[str] = (),
) -> ConstantExpr:
    """An operation on constants, such as `constant_expression("ptrtoint", variable, type=I64)`.

    A cast needs `type`. `detail` is as on the instruction: a predicate, the source type of a
    `getelementptr`, or a tuple of indices.
    """
    binary = opcode in _PAIRS and len(operands) == 2
    values = pair(opcode, *operands) if binary else tuple(map(value_of, operands))
    parts = [value for value in values if isinstance(value, Constant)]
    if len(parts) < len(values) or not parts:
        raise GenxpyError(f"a constant {opcode} takes constants; a Builder makes instructions")
    if opcode in CAST_OPCODES:
        fits = type and len(parts) == 1 and is_valid_cast(opcode, parts[0].type, type)
        type = type if fits else None
    elif opcode in WRAPPERS[1:]:
        type = parts[0].type
    else:
        type = result_type(opcode, parts, detail) if binary or opcode in _OTHERS else None
    if type is None:
        listed = ", ".join(part.type.text for part in parts)
        raise GenxpyError(f"there is no such constant {opcode} of {listed}")
    return ConstantExpr(opcode, type, parts, tuple(flags), detail)


def block_address(block: Block) -> ConstantExpr:
    """The `blockaddress` of a block, for `Builder.indirect_br`."""
    function = block.function
    if block is function.entry:
        raise GenxpyError(f"the entry of {function.label} has no address")
    pointer = function.module.pointer_to(I8, function.address_space)
    return ConstantExpr("blockaddress", pointer, [function], detail=block)
