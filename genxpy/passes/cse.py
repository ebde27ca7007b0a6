"""`cse`: replaces an instruction with an equal one that dominates it."""

from __future__ import annotations

from collections.abc import Hashable, Iterator

from genxpy.framework import Pass
from genxpy.ir import (
    BinaryOp,
    Block,
    Call,
    Cast,
    Compare,
    Constant,
    Effect,
    FloatType,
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
    WritePredefReg,
    WrRegion,
    can_use,
    effect,
    is_debug_intrinsic,
    is_simd_control_flow,
    strip_casts,
)

_ALWAYS_PURE = frozenset({RdRegion, WrRegion, BinaryOp, Cast, Compare, Select, Phi})
_COMMUTATIVE = frozenset({"add", "mul", "and", "or", "xor"})
_SYMMETRIC = frozenset({"eq", "ne"})
# These have no effect, but each call stands where it does on purpose: IGC puts most beside their
# one user, to load a register, and `dpasw` works together with another thread.
_PLACED = (
    "constant", "convert", "add.addr", "jump.table", "print.format.index", "optimization.fence",
    "dpasw",
)  # fmt: skip
_BIG_BITS = 2048  # eight registers of 32 bytes
_MANY_USES = 16


class CommonSubexpressions(Pass):
    """Replace an instruction with an equal one that dominates it."""

    name = "cse"

    def run(self, module: Module) -> None:
        rounding_varies = _writes_float_control(module)
        for function in module.definitions:
            while True:
                sweep = _Sweep(function, rounding_varies)
                self.count("merged", sweep.run())
                if not sweep.phi_changed:
                    break


class _Sweep:
    """One walk down the dominator tree."""

    def __init__(self, function: Function, rounding_varies: bool) -> None:
        from genxpy.analysis import dominators

        self._function = function
        self._tree = dominators(function)
        self._rounding_varies = rounding_varies
        self._tied = function.module.has_registers_or_simd_flow
        self._visited: set[Block] = set()
        # Duplicates that were cheaper to keep, and what they equal. Their users can still merge.
        self._equals: dict[Value, Value] = {}
        self.phi_changed = False
        """Whether a phi got a new operand after its turn, so that it may now equal another."""

    def run(self) -> int:
        seen: dict[Hashable, Instruction] = {}
        equals, merged = self._equals, 0
        for block in self._preorder():
            last_write: object = block
            for op in block.instructions:
                kind = type(op)
                state: object = block if kind is Phi else None
                if kind not in _ALWAYS_PURE and (does := effect(op)) is not Effect.NONE:
                    if does is Effect.WRITES and not is_debug_intrinsic(op):
                        last_write = op
                    if kind is not Load or does is Effect.WRITES:
                        continue
                    state = last_write
                elif self._rounding_varies and kind is not Phi and _rounds(op):
                    state = last_write
                operands: Hashable = op.operands
                if equals:
                    operands = tuple([equals.get(value, value) for value in op.operands])
                # A call's detail is slow to hash and seldom differs, so it is compared on a match.
                detail = None if op.opcode == "call" else op.detail
                if op.opcode in _COMMUTATIVE or (kind is Compare and detail in _SYMMETRIC):
                    operands = frozenset(operands)  # type: ignore[call-overload]
                key = (op.opcode, op.type, operands, detail, state)
                first = seen.setdefault(key, op)
                if first is not op:
                    if self._merge(first, op):
                        merged += 1
                    else:  # in this order, no later block can use `first` in preference
                        seen[key] = op
        return merged

    def _preorder(self) -> Iterator[Block]:
        stack = [self._function.entry]
        while stack:
            block = stack.pop()
            self._visited.add(block)
            yield block
            stack += reversed(self._tree.children(block))

    def _merge(self, first: Instruction, op: Instruction) -> bool:
        if first.block is not op.block and not self._tree.dominates(first.block, op.block):
            return False
        if not _are_alike(first, op) or not self._is_free(op):
            return False
        if self._tied and not self._is_free(first):  # only then can its users make a difference
            return False
        if _is_better_recomputed(first, op):
            self._equals[op] = self._equals.get(first, first)
            return False
        # A flag such as `nsw` makes poison of some results, which the other's users don't expect.
        if first.flags != op.flags:
            first.flags = [flag for flag in first.flags if flag in op.flags]
        if any(type(user) is Phi and user.block in self._visited for user in op.users):
            self.phi_changed = True
        op.replace_with(first)
        return True

    def _is_free(self, op: Instruction) -> bool:
        if isinstance(op, Call) and op.intrinsic and op.intrinsic.short_name.startswith(_PLACED):
            return False
        if isinstance(op, Load):
            base = strip_casts(op.pointer, offsets=True)
            if isinstance(base, GlobalVariable) and base.is_volatile:
                return False
        if self._tied and (not can_use(op) or any(map(is_simd_control_flow, op.operands))):
            return False
        return not op.is_pinned


def _are_alike(first: Instruction, op: Instruction) -> bool:
    if not isinstance(op, RegionCall) and first.detail != op.detail:
        return False
    mine, theirs = first.metadata, op.metadata
    return mine == theirs or mine | {"dbg": None} == theirs | {"dbg": None}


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


def _rounds(op: Instruction) -> bool:
    moves = isinstance(op, (RegionCall, Select)) or op.opcode == "bitcast"
    return not moves and any(isinstance(v.type.scalar, FloatType) for v in (op, *op.operands))


def _writes_float_control(module: Module) -> bool:
    """Whether some code sets CR0, which holds the rounding and denormal modes."""
    return module.has_registers_or_simd_flow and any(
        isinstance(user, WritePredefReg) and user.register_name in ("CR0", None)
        for function in module.functions
        if function.intrinsic and function.intrinsic.short_name == "write.predef.reg"
        for user in function.users
    )
