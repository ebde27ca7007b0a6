"""Reads control flow: blocks, phis, terminators and the hints on loops."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from genxpy.formats.spirv.equivalents import REPEATED_EDGE
from genxpy.formats.spirv.grammar import GRAMMAR
from genxpy.formats.spirv.reader.constants import converted, filled
from genxpy.formats.spirv.reader.operations import fast_math_flags, pointer_as
from genxpy.formats.spirv.reader.scope import Body
from genxpy.formats.spirv.reader.stream import Corrupt, Op
from genxpy.formats.spirv.words import words_number
from genxpy.ir import I1, VOID, FloatType, IntType, Type

TERMINATORS = ("Branch", "BranchConditional", "Switch", "Return", "ReturnValue", "Unreachable")
_BETWEEN_BLOCKS = ("Line", "NoLine", "Nop")


class Flow:
    """The blocks of one function, by label."""

    def __init__(self, body: Body, ops: list[Op], result: Type) -> None:
        self._body = body
        self._result = result
        self.blocks = _split(ops)
        self._targets: dict[int, list[int]] = {}
        for label, block in self.blocks.items():
            body.listing.offset = block[-1].offset
            self._targets[label] = self._find_targets(block[-1])
        self._sources: dict[int, int] = {}
        self._drop_detours()
        self._edges: dict[int, Counter[int]] = {label: Counter() for label in self.blocks}
        for label in self.blocks:
            for target in self._targets[label]:
                self._edges[target][label] += 1
        self._hints: dict[int, str] = {}  # of each loop whose header has been read
        self._own_hint = ""

    def _find_targets(self, op: Op) -> list[int]:
        targets = []
        if op.name == "Switch":
            targets = [op.operands[1], *(label for _, label in self._cases(op))]
        elif op.name.startswith("Branch"):
            targets = list(op.operands[:1] if op.name == "Branch" else op.operands[1:3])
        for target in targets:
            if target not in self.blocks or target == next(iter(self.blocks)):
                raise Corrupt(f"%{target} is no block of this function that a branch may go to")
        return targets

    def _cases(self, op: Op) -> list[tuple[int, int]]:
        type = self._body.value(op.operands[0]).type
        if not isinstance(type, IntType):
            raise Corrupt(f"it cannot switch on a {type}")
        size, words = -(-type.bits // 32), op.operands[2:]
        if len(words) % (size + 1):
            raise Corrupt("its last case is cut short")
        cases = [
            (words_number(words[at : at + size]) & (1 << type.bits) - 1, words[at + size])
            for at in range(0, len(words), size + 1)
        ]
        if len(dict(cases)) < len(cases):
            raise Corrupt("two of its cases have the same value")
        return cases

    def _drop_detours(self) -> None:
        """Undo what the writer adds where several edges join the same two blocks."""
        names = self._body.unit.index.names
        detours = {
            label: block[-1].operands[0]
            for label, block in self.blocks.items()
            if names.get(label, "").startswith(REPEATED_EDGE)
            and [op.name for op in block if op.name not in _BETWEEN_BLOCKS] == ["Branch"]
        }
        sources: dict[int, set[int]] = {label: set() for label in self.blocks}
        for label, targets in self._targets.items():
            for target in targets:
                sources[target].add(label)
        shortcuts: dict[int, int] = {}
        for label, target in detours.items():
            source = min(sources[label], default=0)
            is_plain = len(sources[label]) == 1 and not {source, target} & detours.keys()
            if is_plain and source not in sources[target]:
                sources[target].add(source)
                self._sources[label], shortcuts[label] = source, target
                del self.blocks[label]
        for source in set(self._sources.values()):
            self._targets[source] = [shortcuts.get(t, t) for t in self._targets[source]]

    def phi(self, op: Op, label: int) -> None:
        body, type = self._body, self._body.types[op.type]
        if len(op.operands) % 2 or type is VOID:
            raise Corrupt("it needs a type, and a block for each value")
        values: dict[int, str] = {}
        for id, source in zip(op.operands[::2], op.operands[1::2], strict=True):
            value = body.value(id)
            value = converted(value, type) if id in body.unit.values else body.typed(id, type)
            values.setdefault(self._sources.get(source, source), value.text)
        edges = self._edges[label]
        if values.keys() != edges.keys():
            raise Corrupt("its blocks are not those that branch to its own")
        if not values:
            body.define(op, type, f"freeze {type} undef")
            return
        pairs = (
            f"[ {text}, {body.label(b)} ]" for b, text in values.items() for _ in range(edges[b])
        )
        flags = fast_math_flags(body, op) if isinstance(type.scalar, FloatType) else ""
        body.define(op, type, f"phi {flags}{type} {body.listing.join(pairs)}")

    def loop(self, op: Op, label: int) -> None:
        """Keep a loop's hints for its back edges. The structure is found anew in the graph."""
        if op.name == "LoopMerge":
            self._hints[label] = self._loop_node(op.operands[2:])
        else:
            self._own_hint = self._loop_node(op.operands)

    def _loop_node(self, words: Sequence[int]) -> str:
        listing, hints = self._body.listing, {}
        mask, operands = (words[0] if words else 0), iter(words[1:])
        for bit in (1 << shift for shift in range(32) if mask >> shift & 1):
            name = GRAMMAR["LoopControl"].name_of(bit)
            hints[name] = next(operands, 0) if bit > 4 else 0
            if name not in ("Unroll", "DontUnroll", "PartialCount"):
                listing.leave_out(f"the loop hint {name}")
        count = hints.get("PartialCount")
        if "DontUnroll" in hints or (count == 1 and "Unroll" not in hints):
            hint = '!"llvm.loop.unroll.disable"'
        elif count:
            hint = f'!"llvm.loop.unroll.count", i32 {count}'
            hint = '!"llvm.loop.unroll.full"' if count == 1 else hint
        elif "Unroll" in hints:
            hint = '!"llvm.loop.unroll.enable"'
        else:
            return ""
        return listing.node(f"distinct !{{{{self}}, {listing.node(f'!{{{hint}}}')}}}")

    def terminate(self, op: Op, label: int) -> None:
        body, targets = self._body, self._targets[label]
        names = [f"label {body.label(target)}" for target in targets]
        if op.name == "Switch":
            selector = body.value(op.operands[0])
            body.line(f"  switch {selector}, {names[0]} [")
            for (value, _), name in zip(self._cases(op), names[1:], strict=True):
                body.line(f"    {filled(selector.type, value)}, {name}")
            text = "]"
        elif names:
            condition = [str(body.typed(op.operands[0], I1))] if len(names) > 1 else []
            text = "br " + ", ".join(condition + names)
        elif op.name == "ReturnValue":
            text = f"ret {pointer_as(body, op.operands[0], self._result)}"
        elif op.name == "Return" and self._result is not VOID:
            raise Corrupt(f"it must return a {self._result}")
        else:
            text = "ret void" if op.name == "Return" else "unreachable"
        # Blocks follow those that dominate them, so an edge to a header that was read goes back.
        hint = self._own_hint or next(filter(None, map(self._hints.get, targets)), "")
        self._own_hint = ""
        body.do(text + (f", !llvm.loop {hint}" if hint else ""))


def _split(ops: list[Op]) -> dict[int, list[Op]]:
    blocks: dict[int, list[Op]] = {}
    block: list[Op] | None = None
    for op in ops:
        if op.name == "Label":
            if block is not None:
                raise Corrupt("the block before this label has no terminator", op.offset)
            block = blocks[op.id] = []
        elif block is not None:
            block.append(op)
            block = None if op.name in TERMINATORS else block
        elif op.name not in _BETWEEN_BLOCKS and op.name != "ExtInst":
            raise Corrupt(f"this Op{op.name} is in no block", op.offset)
    if block is not None or not blocks:
        raise Corrupt("the function's last block has no terminator", ops[-1].offset)
    return blocks
