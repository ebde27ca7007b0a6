"""Prepares each block once: a list of steps, with the table's entry or the model for each."""

from __future__ import annotations

from collections.abc import Callable
from enum import IntEnum
from typing import Any, NamedTuple

from genxpy.interpreter.models import find_model
from genxpy.ir import (
    BinaryOp,
    Block,
    Call,
    Compare,
    FloatType,
    Function,
    InlineAsm,
    Instruction,
    Phi,
    RegionCall,
    Switch,
    Value,
    analysis,
    is_debug_intrinsic,
    strip_casts,
)
from genxpy.runtime.array_bits import ArrayBits
from genxpy.runtime.errors import UndefinedBehavior
from genxpy.semantics.entry import Meaning
from genxpy.semantics.table import meaning, operation_name

_MOVING = ("select", "bitcast", "freeze", "extractvalue")
_PASSING = frozenset({"moves-lanes", "copy", "sign-bit", "hides-bfloat"})


class Action(IntEnum):
    COMPUTE = 0
    """`target(*operands)`, from the table."""
    MODEL = 1
    """`target` is a `Model`, or `None` if there is none."""
    CALL = 2
    """Of the function `target` or, if that is `None`, of the last operand."""


class Step(NamedTuple):
    op: Instruction
    action: Action
    target: Any
    operands: tuple[Value, ...]
    is_watched: bool = True
    """Whether it may give a row for the sanitizers, even if no operand is marked."""


class Prepared(NamedTuple):
    phis: dict[Block, list[tuple[Phi, Value]]]
    """For each predecessor, what each phi takes from it."""
    steps: list[Step]
    terminator: Instruction


class Program(dict[Block, Prepared]):
    """One function's blocks, each prepared when it is first entered."""

    def __init__(self) -> None:
        self._alike: dict[object, Callable[..., Any]] = {}
        self._cases: dict[Switch, dict[int, Block]] = {}

    def cases(self, op: Switch) -> dict[int, Block]:
        if op not in self._cases:
            self._cases[op] = {value.unsigned: block for value, block in op.cases}
        return self._cases[op]

    def __missing__(self, block: Block) -> Prepared:
        phis: dict[Block, list[tuple[Phi, Value]]] = {}
        steps = []
        for op in block:
            if isinstance(op, Phi):
                for value, source in op.incoming:
                    phis.setdefault(source, []).append((op, value))
            elif not op.is_terminator and not is_debug_intrinsic(op):
                steps.append(_step(op, self._alike))
        prepared = self[block] = Prepared(phis, steps, block.terminator)
        return prepared


@analysis("function")
def program(function: Function) -> Program:
    return Program()


def _step(op: Instruction, alike: dict[object, Callable[..., Any]]) -> Step:
    if isinstance(op, (BinaryOp, Compare)):
        # One closure for all that are alike keeps a long function cheap to prepare and to collect.
        key = (op.opcode, op.lhs.type, op.flags, op.detail)
        if key not in alike and (found := meaning(op)):
            alike[key] = _guarded(found)
        if key in alike:
            return Step(op, Action.COMPUTE, alike[key], op.operands, _is_watched(op))
    elif found := meaning(op):
        return Step(op, Action.COMPUTE, _guarded(found), found.operands, _is_watched(op))
    if not isinstance(op, Call):
        return Step(op, Action.MODEL, find_model(op.opcode), op.operands)
    callee = strip_casts(op.callee)
    if isinstance(callee, Function) and not callee.is_declaration:
        return Step(op, Action.CALL, callee, op.arguments)
    if isinstance(callee, (Function, InlineAsm)):
        return Step(op, Action.MODEL, find_model(operation_name(op), op), op.arguments)
    return Step(op, Action.CALL, None, (*op.arguments, op.callee))


def is_float_arithmetic(op: Instruction) -> bool:
    """Whether it computes floats, and does not only move them."""
    if not isinstance(op.type.scalar, FloatType) or (record := op.operation) is None:
        return False
    return record.memory == "none" and op.opcode not in _MOVING and not record.traits & _PASSING


def _is_watched(op: Instruction) -> bool:
    if isinstance(op, RegionCall):
        lanes = op.region.indices
        return not lanes or min(lanes) < 0 or max(lanes) >= op.whole_type.lanes
    return is_float_arithmetic(op) or op.has_trait("division")


def _guarded(found: Meaning) -> Callable[..., Any]:
    apply, hazard = found.apply, found.hazard
    if hazard is None:
        return apply

    def guarded(*operands: Any) -> Any:
        lanes = hazard(*operands)
        assert isinstance(lanes, ArrayBits)
        if lanes.is_zero():
            return apply(*operands)
        lane = int(lanes.array.argmax())
        divisor = operands[1].take((lane,))
        if not divisor.is_defined:
            raise UndefinedBehavior("division by an undefined lane", lane, rule="undefined-use")
        reason = "division by zero" if divisor.value.is_zero() else "division overflows"
        raise UndefinedBehavior(reason, lane)

    return guarded
