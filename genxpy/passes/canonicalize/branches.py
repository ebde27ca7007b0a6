"""Branches and switches whose way is known. The driver mends the phis and erases blocks."""

from __future__ import annotations

from genxpy.framework import Rewriter, pattern
from genxpy.ir import (
    Block,
    Branch,
    Call,
    ConstantInt,
    Instruction,
    Switch,
    Terminator,
    Value,
    is_simd_control_flow,
)
from genxpy.passes.canonicalize.choices import swap_weights
from genxpy.passes.canonicalize.operands import inverse_of


def has_simd_flow(block: Block) -> bool:
    """Whether it holds a SIMD goto or join, which ties its bounds and its edges in place."""
    return block.function.module.has_registers_or_simd_flow and any(
        map(is_simd_control_flow, block.instructions)
    )


def is_simd_branch(op: Instruction | None) -> bool:
    """Whether it branches on `simdcf.any`: a front end's form, which IGC turns into a goto."""
    condition = op.condition if type(op) is Branch else None
    return isinstance(condition, Call) and condition.has_trait("simd-branch")


def make_jump(op: Terminator, target: Value) -> Terminator:
    """Turn a branch or a switch into a plain `br`. Returns `op`, even if that had to be erased."""
    if type(op) is Branch:
        op.set_operands([target])
        op.set_metadata("prof", None)
    else:
        jump = Branch("br", op.type, [target])
        jump.set_metadata("llvm.loop", op.metadata.get("llvm.loop"))
        jump.records = op.records
        op.replace_with(jump)
    return op


@pattern(Branch)
def branch_on_constant(op: Branch, rewrite: Rewriter) -> Value | None:
    """br true, a, b -> br a; br false, a, b -> br b."""
    condition = op.operands[0]
    if type(condition) is ConstantInt and not has_simd_flow(op.block):
        return make_jump(op, op.operands[2 - condition.unsigned])
    return None


@pattern(Branch)
def branch_to_one_target(op: Branch, rewrite: Rewriter) -> Value | None:
    """br c, a, a -> br a."""
    if len(op.operands) == 3 and op.operands[1] is op.operands[2] and not has_simd_flow(op.block):
        return make_jump(op, op.operands[1])
    return None


@pattern(Branch)
def branch_on_inverse(op: Branch, rewrite: Rewriter) -> Value | None:
    """br ~c, a, b -> br c, b, a."""
    condition = inverse_of(op.operands[0])
    if condition is None or not rewrite.can_use(condition) or has_simd_flow(op.block):
        return None
    op.set_operands((condition, op.operands[2], op.operands[1]))
    swap_weights(op)
    return op


@pattern(Switch)
def switch_with_one_way(op: Switch, rewrite: Rewriter) -> Value | None:
    """A switch on a constant, or with no case, -> br."""
    if len(op.operands) > 2 and type(op.condition) is not ConstantInt:
        return None
    return make_jump(op, next((to for case, to in op.cases if case is op.condition), op.default))


@pattern(Switch)
def case_of_default(op: Switch, rewrite: Rewriter) -> Value | None:
    """A case that goes where the default does is dropped."""
    if op.default not in op.operands[3::2]:
        return None
    kept = [part for case in op.cases if case[1] is not op.default for part in case]
    op.set_operands([op.condition, op.default, *kept])
    op.set_metadata("prof", None)
    return op


PATTERNS = (
    branch_on_constant,
    branch_to_one_target,
    branch_on_inverse,
    switch_with_one_way,
    case_of_default,
)
