"""Writes control flow: labels, phis, merge instructions and terminators."""

from __future__ import annotations

from collections import Counter
from typing import cast

from genxpy.analysis.cfg.structure.tree import structure
from genxpy.formats.spirv.equivalents import REPEATED_EDGE
from genxpy.formats.spirv.words import number_words
from genxpy.formats.spirv.writer.assembly import Unwritable, literal
from genxpy.formats.spirv.writer.scope import Body, Result
from genxpy.ir import (
    I32,
    I64,
    Block,
    Branch,
    Builder,
    Function,
    Instruction,
    IntType,
    MDNode,
    Phi,
    PointerType,
    Return,
    Switch,
    Type,
    Undef,
    Unreachable,
    Value,
    Zero,
    as_int,
)

_UNROLLS = {"enable": "Unroll", "full": "Unroll", "disable": "DontUnroll"}


def split_repeated_edges(function: Function) -> None:
    """Leave at most one edge from a block to another that has phis.

    SPIR-V's phi names each predecessor once, LLVM's each edge, and IGC copies the one to the other.
    """
    for block in function.blocks:
        last = block.terminator
        counts = Counter(last.targets) if isinstance(last, (Branch, Switch)) else {}
        detours: dict[Value, Value] = {}
        for target, count in counts.items():
            if count > 1 and target.phis:
                detours[target] = detour = function.add_block(REPEATED_EDGE, after=block)
                Builder(detour, like=last).br(target)
                target.remove_predecessor(block, keep=1)
                target.replace_predecessor(block, detour)
        if detours:
            last.set_operands([detours.get(operand, operand) for operand in last.operands])


class Flow:
    """The blocks of one function, which must be written in `order`."""

    def __init__(self, body: Body, function: Function) -> None:
        self._body = body
        self._structure = structure(function)
        self.order: list[Block] = list(self._structure.order)
        self._labels = {block: body.out.new_id() for block in self.order}
        self._unreached: list[int] = []
        self._types: dict[Phi, Type] = {}
        self._slots: dict[Phi, int] = {}
        self._incoming: dict[Phi, dict[Block, int]] = {}
        self._outgoing: dict[Block, dict[Phi, Value]] = {block: {} for block in self.order}
        for block in self.order:
            for phi in block.phis:
                self._incoming[phi] = {b: 0 for b in phi.blocks if b in self._labels}
                for value, source in phi.incoming:
                    if source in self._labels:
                        self._outgoing[source][phi] = value

    def label(self, block: Block) -> None:
        self._body.do("Label", self._labels[block])
        self._body.out.name(self._labels[block], block.name)

    def phi(self, phi: Phi) -> Result:
        """Its operands are filled in by `finish`."""
        blanks = [0, 0] * len(self._incoming[phi])
        result = self._body.emit("Phi", self._types.setdefault(phi, phi.type), *blanks)
        self._slots[phi] = len(self._body.words) - len(blanks)
        return result

    def terminate(self, op: Instruction, result_type: Type) -> None:
        body, labels = self._body, self._labels
        for phi, value in self._outgoing[op.block].items():
            if phi not in self._types:
                # An opaque pointer takes the pointee that first flows into it.
                is_free = isinstance(phi.type, PointerType) and not isinstance(value, (Undef, Zero))
                self._types[phi] = body.get(value).type if is_free else phi.type
            self._incoming[phi][op.block] = body.id(value, self._types[phi])
        if isinstance(op, Branch):
            condition = [body.id(op.condition)] if op.condition else []
            name = "BranchConditional" if condition else "Branch"
            operands = [*condition, *(labels[target] for target in op.targets)]
        elif isinstance(op, Switch):
            name, operands = "Switch", self._switch(op)
        elif isinstance(op, Return):
            name = "ReturnValue" if op.value else "Return"
            operands = [body.id(op.value, result_type)] if op.value else []
        elif isinstance(op, Unreachable):
            name, operands = "Unreachable", []
        else:
            raise Unwritable(f"SPIR-V has no '{op.opcode}'")
        self._merge(op.block)
        body.do(name, *operands)

    def _switch(self, op: Switch) -> list[int]:
        body, selector = self._body, self._body.id(op.condition)
        bits = cast(IntType, op.condition.type).bits
        if bits == 1:
            selector = body.emit("Select", I32, selector, body.number(1), body.number(0)).id
        elif bits < 64 and bits not in (8, 16, 32):  # IGC 1.0.12504 misreads the cases of these
            selector = body.emit("UConvert", I32 if bits < 32 else I64, selector).id
        operands = [selector, self._labels[op.default]]
        for value, target in op.cases:
            operands += [*number_words(value.unsigned, value.type.bits), self._labels[target]]
        return operands

    def _merge(self, block: Block) -> None:
        body = self._body
        construct = self._structure.construct(block) if self._structure.is_structured else None
        if construct is None:
            return
        if construct.merge is None:
            self._unreached.append(merge := body.out.new_id())
        else:
            merge = self._labels[construct.merge]
        if latch := construct.continue_target:
            hints = _loop_control(body, latch.terminator.metadata.get("llvm.loop"))
            body.do("LoopMerge", merge, self._labels[latch], *hints)
        else:
            body.do("SelectionMerge", merge, 0)

    @property
    def keeps_loop_hints(self) -> bool:
        return bool(self._structure.is_structured)

    def finish(self) -> None:
        for label in self._unreached:
            self._body.do("Label", label)
            self._body.do("Unreachable")
        for phi, slot in self._slots.items():
            pairs = [w for b, id in self._incoming[phi].items() for w in (id, self._labels[b])]
            if 0 in pairs:
                raise Unwritable(f"{phi.label} names a block that does not branch to it")
            self._body.words[slot : slot + len(pairs)] = pairs


def _loop_control(body: Body, loop: MDNode | None) -> list[int]:
    """The mask of unroll hints, and the count if there is one."""
    control, count = None, 0
    for hint in loop.operands if loop else ():
        name, *rest = hint.operands if isinstance(hint, MDNode) and hint.operands else (None,)
        if hint is loop or not isinstance(name, str) or name == "llvm.loop.mustprogress":
            continue
        short = name.removeprefix("llvm.loop.unroll.")
        if short in _UNROLLS:
            control = _UNROLLS[short] if control != "DontUnroll" else control
        elif short == "count" and rest and isinstance(rest[0], Value):
            count = literal(as_int(rest[0]), "the unroll count")
        else:
            body.omit(name)
    if count == 1 or control == "DontUnroll":
        return [body.out.enum("LoopControl", "DontUnroll")]
    mask = body.out.enum("LoopControl", control or "None")
    return [mask | body.out.enum("LoopControl", "PartialCount"), count] if count else [mask]
