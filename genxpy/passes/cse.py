"""`cse`: replaces an instruction with an equal one that dominates it."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator

from genxpy.framework import Pass
from genxpy.framework.rewrite.phis import Replacements
from genxpy.genx.catalogue import opcodes_with
from genxpy.ir import (
    BinaryOp,
    Block,
    Cast,
    Compare,
    Constant,
    Effect,
    Function,
    GlobalVariable,
    Instruction,
    Load,
    Module,
    Phi,
    RdRegion,
    RegionCall,
    Select,
    Type,
    Value,
    WrRegion,
    can_use,
    effect,
    is_debug_intrinsic,
    is_simd_control_flow,
    strip_casts,
)
from genxpy.ir.instructions.computations import FLOAT_OPCODES

_FREE_UNLESS_TIED = frozenset({RdRegion, BinaryOp, Cast, Compare, Select, Phi})
_ALWAYS_PURE = _FREE_UNLESS_TIED | {WrRegion}
# Floats keep their order, which picks the payload when both are NaN.
_COMMUTATIVE = frozenset(opcodes_with("commutative")) - FLOAT_OPCODES
_SYMMETRIC = frozenset({"eq", "ne"})
_BIG_BITS = 2048  # eight registers of 32 bytes
_MANY_USES = 16


class CommonSubexpressions(Pass):
    """Replace an instruction with an equal one that dominates it."""

    name = "cse"

    def run(self, module: Module) -> None:
        from genxpy.semantics.float_modes import mode_varies

        rounding_varies = mode_varies(module)
        for function in module.definitions:
            again = True
            while again:
                sweep = _Sweep(function, rounding_varies, self.may_rewrite)
                again = sweep.run()
                self.count("merged", sweep.merged)


class _Sweep:
    """One walk down the dominator tree."""

    def __init__(
        self, function: Function, rounding_varies: bool, may_merge: Callable[[Value], bool]
    ) -> None:
        from genxpy.analysis import dominators

        self._function, self._may_merge = function, may_merge
        self._tree = dominators(function)
        self._rounding_varies = rounding_varies
        self._tied = function.module.has_registers_or_simd_flow
        self._visited: set[Block] = set()
        self._seen: dict[Hashable, Instruction] = {}
        # What an instruction depends on besides its operands: its block, or the last write there.
        self._states: dict[Instruction, Value] = {}
        # Duplicates that were cheaper to keep, and what they equal. Their users can still merge.
        self._equals: dict[Value, Value] = {}
        # Those that got a new operand after their turn, so that they may now equal another.
        self._late: dict[Instruction, None] = {}
        self._replacements = Replacements()
        self.merged = 0

    def run(self) -> bool:
        """Returns whether another sweep may find more."""
        from genxpy.semantics.float_modes import depends_on_mode

        seen, states, key_of = self._seen, self._states, self._key
        rounding_varies = self._rounding_varies
        for block in self._preorder():
            last_write: Value = block
            for op in block.instructions:
                kind = type(op)
                state: Value | None = None
                if kind is Phi:
                    state = states[op] = block
                elif kind not in _ALWAYS_PURE and (does := effect(op)) is not Effect.NONE:
                    if does is Effect.WRITES and not is_debug_intrinsic(op):
                        last_write = op
                    if kind is not Load or does is Effect.WRITES:
                        continue
                    state = states[op] = last_write
                elif rounding_varies and depends_on_mode(op):
                    state = states[op] = last_write
                key = key_of(op, state)
                if seen.setdefault(key, op) is not op:
                    self._meet(key, op, late=False)
        again = bool(self._late)
        # Without this, each step along a chain of loop-carried values would take a sweep.
        while self._late:
            late, self._late = self._late, {}
            for op in late:
                if not op.is_erased and (op in states or effect(op) is Effect.NONE):
                    self._meet(key_of(op, states.get(op)), op, late=True)
        self._replacements.finish()
        return again

    def _preorder(self) -> Iterator[Block]:
        stack = [self._function.entry]
        while stack:
            block = stack.pop()
            self._visited.add(block)
            yield block
            stack += reversed(self._tree.children(block))

    def _key(self, op: Instruction, state: Value | None) -> Hashable:
        opcode, operands = op.opcode, op.operands
        if self._equals:
            operands = tuple(map(self._equals.get, operands, operands))
        if opcode == "call":  # its detail is slow to hash and seldom differs, so `_meet` adds it
            return op.type, operands, state
        if opcode == "phi":
            return state, frozenset(zip(operands, op.detail, strict=True))
        if opcode in _COMMUTATIVE or (type(op) is Compare and op.detail in _SYMMETRIC):
            return opcode, frozenset(operands), op.detail, state
        return opcode, op.type, operands, op.detail, state

    def _meet(self, key: Hashable, op: Instruction, *, late: bool) -> None:
        """Merge `op` and the last one with its key, and leave the key to the one that stays."""
        seen, held = self._seen, self._replacements.held
        first = seen.setdefault(key, op)
        if not first.is_erased and _extras(first) != (extras := _extras(op)):
            first = seen.setdefault(key := (key, extras), op)
        if first is op or op in held:
            return
        if not first.is_erased and first not in held:
            if late and self._tree.dominates(op, first):
                first, op = op, first
            if self._merge(first, op, late):
                op = first
        seen[key] = op  # in preorder, no later block can use an earlier one in preference

    def _merge(self, first: Instruction, op: Instruction, late: bool) -> bool:
        block, visited = first.block, self._visited
        if block is not op.block and not self._tree.dominates(block, op.block):
            return False
        plain = not self._tied and type(op) in _FREE_UNLESS_TIED
        if not (plain or (self._is_free(op) and self._is_free(first))):
            return False
        if _is_better_recomputed(first, op):
            if not first.flags and not op.flags:  # or one may be poison where the other is not
                self._equals[op] = self._equals.get(first, first)
            return False
        if not self._may_merge(op):
            return False
        # A flag such as `nsw` makes poison of some results, which the other's users don't expect.
        if first.flags != op.flags:
            first.flags = [flag for flag in first.flags if flag in op.flags]
        for user in op.users:
            behind = late or type(user) is Phi
            if behind and isinstance(user, Instruction) and user.block in visited:
                self._late[user] = None
        self._replacements.replace(op, first)
        self.merged += 1
        return True

    def _is_free(self, op: Instruction) -> bool:
        if op.has_trait("placed"):
            return False
        if isinstance(op, Load):
            base = strip_casts(op.pointer, offsets=True)
            if isinstance(base, GlobalVariable) and base.is_volatile:
                return False
        if self._tied and (not can_use(op) or any(map(is_simd_control_flow, op.operands))):
            return False
        return not op.is_pinned


def _extras(op: Instruction) -> Hashable:
    """What must agree besides the key. Metadata can change a meaning, as `!SVMBlockType` does."""
    detail = op.detail if op.opcode == "call" else None
    if isinstance(op, RegionCall):  # of its signature, only promises about values matter
        promises = op.detail.result_attributes, *op.detail.argument_attributes
        detail = promises if any(promises) else None
    if metadata := op.metadata:
        metadata.pop("dbg", None)
    return (detail, frozenset(metadata.items())) if metadata else detail


def _is_better_recomputed(first: Instruction, op: Instruction) -> bool:
    """Whether merging would keep a big vector in registers only to save cheap work.

    A region read costs nothing, as it becomes its user's operand. A broadcast or an extension needs
    fewer registers before it than after.
    """
    size = _bits(op.type)
    if size <= _BIG_BITS or first.use_count > _MANY_USES or type(op) is Phi:
        return False
    inputs = sum(_bits(v.type) for v in op.operands if not isinstance(v, Constant))
    if type(op) is not RdRegion and inputs >= size:
        return False
    return not any(
        isinstance(user, Instruction) and user.block is op.block and op.comes_before(user)
        for user in first.users
    )


def _bits(type: Type) -> int:
    return type.lanes * getattr(type.scalar, "bits", 64)
