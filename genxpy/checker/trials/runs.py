"""Runs one side on one input, and records all that can be seen of it from outside."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any, NamedTuple
from zlib import crc32

from genxpy.checker.spelling import Spelling
from genxpy.checker.trials.comparing import digest, has_special, refines
from genxpy.checker.trials.inputs import Inputs
from genxpy.interpreter import ExecutionError, Surroundings, run_in
from genxpy.ir import (
    VOID,
    Alloca,
    ArrayType,
    Block,
    Call,
    Effect,
    FloatType,
    Function,
    GlobalValue,
    GlobalVariable,
    InlineAsm,
    Instruction,
    IntType,
    Return,
    Store,
    StructType,
    Type,
    Value,
    effect,
    strip_casts,
)
from genxpy.runtime.values import Vector, leaves
from genxpy.semantics.lanes import Datum, Lanes

Span = tuple[str, int, int]
"""A space, an address and a size."""

_IDS = frozenset({"local-id", "global-id", "group-id", "thread-id", "uniform"})
"""The traits of what asks for an id or a size. Those get small values."""
_NO_EVENT = _IDS | {"hint", "lifetime"}
_FINITE = frozenset({"nnan", "ninf", "fast"})


class Event(NamedTuple):
    """A call with no model, or a volatile store."""

    op: Instruction
    name: str
    signature: Hashable
    arguments: list[Any]
    result: Datum | None = None


class Stretch:
    """The stores between two events, and what memory holds after them."""

    def __init__(self) -> None:
        self.stores: list[tuple[Instruction, Span]] = []
        self.memory: dict[Span, Vector] = {}


class Run(Surroundings):
    def __init__(
        self,
        function: Function,
        inputs: Inputs,
        spelling: Spelling,
        other: Run | None = None,
        *,
        is_before: bool,
        shaken: frozenset[Hashable] | None = None,
    ) -> None:
        """`other` is a run of the other side, whose stores are watched here too.

        `shaken` moves the stack, and gives other results to the pure calls of these signatures.
        """
        super().__init__(inputs.trial)
        self.function, self.inputs, self._spelling = function, inputs, spelling
        self._other, self._is_before, self._shaken = other, is_before, shaken
        self.events: list[Event] = []
        self.stretches = [Stretch()]
        self.pure: dict[Hashable, dict[tuple[int, bytes], Event]] = {}
        """The calls without a model or an effect, by signature and then by operands."""
        self.first_values: dict[Instruction, Datum | None] = {}
        self.edges: dict[tuple[Block, Block], None] = {}
        self.read_pages: dict[tuple[str, int], bytes] = {}
        self.variables: dict[GlobalVariable, int] = {}
        self.result: Datum | None = None
        self.last: Instruction | None = None
        self.stop: ExecutionError | None = None
        self.steps = 0
        self.latitude = ""
        """What it did that leaves the result open, though the interpreter gives just one."""
        self._functions: dict[int, Function] = {}
        self._returned: Function | None = None
        self._made_nan = self._saw_special = self._assumed_finite = self._is_watching = False
        self._last_block: dict[Function, Block] = {}
        self._stack: dict[Value, int] = {}

    def go(self, arguments: list[Datum], max_steps: int) -> Run:
        self._saw_special = any(
            has_special(value, argument.type)
            for value, argument in zip(arguments, self.function.arguments, strict=True)
        )
        try:
            self.result = run_in(self, self.function, arguments, max_steps)
        except ExecutionError as error:
            self.stop, self.last = error, error.op
        if self.blocks:
            self._close_stretch()
        if self._assumed_finite and self._saw_special:
            self.latitude = "BEFORE has a NaN or an infinity, which its fast-math flags rule out"
        return self

    # What lies outside

    def fill(self, space: str, address: int, size: int) -> bytes:
        owner = next((v.name for v, at in self.variables.items() if at == address), None)
        record = owner and self.function.module.catalogue.operation(owner.removeprefix("__imparg_"))
        data = self.inputs.memory(space, address, size, ids=bool(record and record.traits & _IDS))
        if not self._is_watching:
            self.read_pages[space, address] = data
            if self.inputs.has_null and space == "global" and address < 1 << 16:
                self.latitude = "BEFORE uses a null pointer"
        return data

    def address_of(self, value: Value) -> int:
        if isinstance(value, GlobalValue):
            address = super().address_of(value)
            if isinstance(value, GlobalVariable):
                self.variables[value] = address
            elif isinstance(value, Function):
                self._functions[address] = value
            return address
        # By size and order, since a pass may rename an alloca. `shaken` shows what depends on it.
        function: Function = value.function  # type: ignore[attr-defined]
        if value not in self._stack:
            layout, counts = function.module.layout, dict[int, int]()
            self._stack[value] = 0
            for op in function.instructions:
                if isinstance(op, Alloca) and op.use_count:
                    size = layout.size(op.allocated_type)
                    counts[size] = counts.get(size, 0) + 1
                    self._stack[op] = crc32(ascii((size, counts[size])).encode())
        shake = 77 * (self._shaken is not None)
        slot = self._stack[value] + crc32(ascii(function.label).encode()) + shake
        if function.module.layout.bits(value.type) > 32:
            return (1 << 57) + (slot % (1 << 30) << 24)
        return (1 << 30) + (slot % (1 << 15) << 14)

    def takes(self, op: Instruction) -> bool:
        return self._is_before and op.opcode == "freeze"

    def opaque(self, op: Instruction, arguments: list[Any]) -> Datum | None:
        if op.opcode == "freeze":
            return _thawed(arguments[0])
        callee = strip_casts(op.operands[-1])
        if isinstance(op, Call) and len(arguments) > len(op.arguments):  # the callee's address
            callee = self._functions.get(int(arguments[-1].value.array[0]), callee)
            arguments = arguments[:-1] if isinstance(callee, Function) else arguments
        name = _name(callee)
        self._note_convention(op, callee)
        does, place = effect(op), len(self.events)
        types = tuple([value.type for value in (op, *getattr(op, "arguments", ()))])
        signature = (name, self._spelling.key(types))
        record = callee.operation if isinstance(callee, Function) else None
        traits = record.traits if record else frozenset()
        small = bool(traits & _IDS)
        if does is Effect.WRITES and not traits & _NO_EVENT:
            self._happen(Event(op, name, signature, arguments))
            return None if op.type is VOID else self.inputs.value(op.type, place, small=small)
        if op.type is VOID:
            return None
        key = (place if does is Effect.READS else -1, digest(tuple(arguments)))
        calls = self.pure.setdefault(signature, {})
        if key not in calls:
            result = self._twin(signature, key[0], arguments)
            if result is None and signature in (self._shaken or ()):
                result = self.make_up(op.type, op.module.layout, name, key)
            result = result or self.inputs.value(op.type, (name, key), small=small)
            calls[key] = Event(op, name, signature, arguments, result)
        return calls[key].result

    def _note_convention(self, op: Instruction, callee: Value | None) -> None:
        if isinstance(op, Call) and isinstance(callee, Function) and not callee.intrinsic:
            conventions = {op.detail.convention or "ccc", callee.convention or "ccc"}
            if len(conventions) > 1:
                self.latitude = (
                    f"line {op.line} of BEFORE calls {callee.label} by another convention than "
                    "its own, which LLVM takes for undefined behaviour"
                )

    def _twin(self, signature: Hashable, place: int, arguments: list[Any]) -> Datum | None:
        """The result of BEFORE's call whose undefined operand lanes these ones define."""
        calls = self._other.pure.get(signature, {}) if self._other and not self._is_before else {}
        if (place, digest(tuple(arguments))) not in calls:
            for (at, _), call in list(calls.items())[:256]:
                if at == place and refines(tuple(call.arguments), tuple(arguments)):
                    return call.result
        return None

    # What it does

    def stored(self, op: Instruction, space: str, address: int, size: int) -> None:
        self.stretches[-1].stores.append((op, (space, address, size)))
        if isinstance(op, Store) and _has_spare_bits(op.value.type):
            self.latitude = "BEFORE stores part of a byte, which leaves its other bits open"
        if isinstance(op, Store) and not op.is_simple:
            base = strip_casts(op.pointer, offsets=True)
            if not (isinstance(base, GlobalVariable) and base.is_volatile):
                self._happen(Event(op, "a volatile or atomic store", (space, address, size), []))

    def _happen(self, event: Event) -> None:
        self._close_stretch()
        self.events.append(event)
        self.stretches.append(Stretch())

    def _close_stretch(self) -> None:
        stretch, theirs = self.stretches[-1], self._other.stretches if self._other else []
        watched = theirs[len(self.stretches) - 1 : len(self.stretches)]
        self._is_watching = True
        for _, span in [store for each in (stretch, *watched) for store in each.stores]:
            if span not in stretch.memory and span[2]:
                stretch.memory[span] = self.read(*span)
        self._is_watching = False

    def entered(self, block: Block) -> None:
        if not self.blocks:  # so that a variable which this side never names still has its value
            for variable in self.function.module.variables:
                self._machine.constant(variable)
        self.blocks[block] = None
        function = block.function
        if block is not function.entry:
            self.edges[self._last_block[function], block] = None
        self._last_block[function] = block
        self.steps += 1
        if isinstance(block.last, Return):
            self._returned = function
            self.last = block.last if function is self.function else self.last

    def computed(self, op: Instruction, result: Datum | None) -> None:
        self.steps += 1
        self.first_values.setdefault(op, result)
        if op.opcode == "call":  # which may have been recursive
            self._last_block[op.function] = op.block
            callee = strip_casts(op.operands[-1])
            self._note_convention(op, callee if isinstance(callee, Function) else self._returned)
            self._returned = None
        if op.flags and not _FINITE.isdisjoint(op.flags):
            self._assumed_finite = True
        if not self._is_before or not isinstance(result, Lanes):
            return
        if isinstance(op.type.scalar, FloatType) and has_special(result, op.type):
            self._saw_special = True
            moves = op.opcode in ("load", "phi", "select") or op.has_trait("moves-lanes")
            self._made_nan |= not moves and has_special(result, op.type, nan=True)
        # Arithmetic may give any NaN, and these show which.
        if self._made_nan and op.operands and isinstance(op.operands[0].type.scalar, FloatType):
            source = op.operands[0].type
            shown = op.has_trait("sign-bit") and "b" in op.named_operands  # a copy of its sign
            if op.opcode == "bitcast" and source.scalar is not op.type.scalar:
                lanes = result.regroup(op.module.layout.bits(source.scalar))
                shown = has_special(lanes, source, nan=True)
            if shown:
                self.latitude = "BEFORE looks at the bits of a NaN"


def _has_spare_bits(type: Type) -> bool:
    if isinstance(type, (StructType, ArrayType)):
        return any(
            map(_has_spare_bits, type.fields if isinstance(type, StructType) else [type.element])
        )
    return isinstance(type.scalar, IntType) and type.scalar.bits * type.lanes % 8 != 0


def _name(callee: Value) -> str:
    if isinstance(callee, InlineAsm):
        return f'asm "{callee.text}", "{callee.constraints}"'
    if isinstance(callee, Function):
        return callee.intrinsic.name if callee.intrinsic else callee.name or callee.label
    return "an indirect call"


def _thawed(datum: Any) -> Datum:
    """`freeze` in BEFORE may pick any value, so its undefined bits stay open."""
    if isinstance(datum, tuple):
        return tuple(map(_thawed, datum))
    (lanes,) = leaves(datum)
    return Lanes(lanes.value, lanes.undef).tainted(lanes.poison, None)
