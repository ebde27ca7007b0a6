"""Turns constant expressions into instructions."""

from __future__ import annotations

from collections.abc import Callable

from genxpy.diagnostics import GenxpyError
from genxpy.ir import (
    BinaryOp,
    Block,
    Builder,
    CallSite,
    Cast,
    Compare,
    ConstantAggregate,
    ConstantExpr,
    ExtractElement,
    ExtractValue,
    Function,
    GetElementPtr,
    GlobalValue,
    InsertElement,
    InsertValue,
    Instruction,
    LandingPad,
    Phi,
    Select,
    ShuffleVector,
    UnaryOp,
    Undef,
    Value,
    VectorType,
    aggregate,
)
from genxpy.ir.building.expressions import WRAPPERS
from genxpy.ir.containers.walk import Unit, instructions_of
from genxpy.ir.instructions.computations import CAST_OPCODES
from genxpy.ir.values.constants import Composite
from genxpy.ir.values.value import check_operand

_CLASSES: dict[str, type[Instruction]] = {
    **dict.fromkeys(CAST_OPCODES, Cast),
    "fneg": UnaryOp,
    "icmp": Compare,
    "fcmp": Compare,
    "select": Select,
    "getelementptr": GetElementPtr,
    "extractelement": ExtractElement,
    "insertelement": InsertElement,
    "shufflevector": ShuffleVector,
    "extractvalue": ExtractValue,
    "insertvalue": InsertValue,
}


def expand_constants(unit: Unit, holding: GlobalValue | None = None) -> int:
    """Compute by instructions the constant expressions that a module, function or instruction uses.

    With `holding`, only the constants that are built from that global go. The instructions stand
    before their user or, for a phi, in the block that the value comes from. An operand that LLVM
    wants constant stays. Returns how many operands changed.
    """

    def wanted(value: Value) -> bool:
        if not isinstance(value, Composite) or getattr(value, "opcode", "") in WRAPPERS:
            return False
        if holding:
            return any(part is holding or wanted(part) for part in value.operands)
        return isinstance(value, ConstantExpr) or any(map(wanted, value.operands))

    count = 0
    for op in instructions_of(unit):
        made: dict[tuple[Value, Block | None], Value] = {}  # a phi has one value for each block
        for index, operand in enumerate(op.operands):
            if wanted(operand) and not _must_be_constant(op, index):
                source = op.blocks[index] if type(op) is Phi else None
                if (operand, source) not in made:
                    build = Builder.at_end(source) if source else Builder.before(op)
                    made[operand, source] = _computed(build, operand, wanted)
                op.set_operand(index, made[operand, source])
                count += 1
    return count


def replace_uses_in(function: Function, old: GlobalValue, new: Value) -> None:
    """Within one function, use `new` for a global. Constants built from it become instructions.

    If `new` itself uses `old`, that use stays.
    """
    check_operand(new, function)
    if new.type is not old.type:
        raise GenxpyError(
            f"cannot replace {old.label}, of type {old.type}, with {new.label}, of type {new.type}"
        )

    def users() -> list[Instruction]:
        found = [op for op in old.users if isinstance(op, Instruction)]
        return [op for op in found if op._home is function and op is not new]

    for op in users():
        for index, operand in enumerate(op.operands):
            if (operand is old or operand._holds(old)) and _must_be_constant(op, index):
                raise GenxpyError(f"{old.label} must stay a constant here", op.location)
    for op in users():
        expand_constants(op, old)
    for op in users():
        op.set_operands([new if operand is old else operand for operand in op.operands])


def _must_be_constant(op: Instruction, index: int) -> bool:
    if isinstance(op, CallSite) and isinstance(op.callee, Function):
        parameters = op.callee.arguments
        return index < len(parameters) and "immarg" in parameters[index].attributes
    return isinstance(op, LandingPad) or (isinstance(op, ShuffleVector) and index == 2)


def _computed(build: Builder, value: Value, wanted: Callable[[Value], bool]) -> Value:
    if not wanted(value):
        return value
    if isinstance(value, ConstantExpr):
        operands = [_computed(build, part, wanted) for part in value.operands]
        flags = [flag for flag in value.flags if not flag.startswith("inrange")]
        kind = _CLASSES.get(value.opcode, BinaryOp)
        return build.insert(kind(value.opcode, value.type, operands, value.detail, flags))
    assert isinstance(value, ConstantAggregate)
    # A global that is a member leaves too, so that it can be replaced.
    moves = [wanted(part) or isinstance(part, GlobalValue) for part in value.operands]
    rest = [Undef(p.type) if goes else p for p, goes in zip(value.operands, moves, strict=True)]
    result: Value = aggregate(value.type, rest)
    insert = build.insert_element if isinstance(value.type, VectorType) else build.insert_value
    for index, part in enumerate(value.operands):
        if moves[index]:
            result = insert(result, _computed(build, part, wanted), index)
    return result
