"""Runs one thread leniently, with all that lies outside it made up by its `Surroundings`."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial, reduce
from hashlib import shake_128
from typing import Any

from genxpy.interpreter.models import Model
from genxpy.interpreter.state.group import Group
from genxpy.interpreter.state.machine import PrivateSpace
from genxpy.interpreter.state.pages import PAGE, Clock, OpenSpace, Pages, Window
from genxpy.interpreter.state.thread import Frame, Thread
from genxpy.interpreter.stepping.executor import MAX_STEPS, Executor, Override
from genxpy.interpreter.stepping.running import RunningThread
from genxpy.interpreter.stepping.turns import construct
from genxpy.interpreter.strict.emulation import hardware_shifts
from genxpy.interpreter.strict.rounding import mode_dependent
from genxpy.ir import (
    VOID,
    Block,
    Call,
    DataLayout,
    Function,
    GlobalValue,
    GlobalVariable,
    Instruction,
    Type,
    Value,
)
from genxpy.runtime.errors import ExecutionError, WrongOperands
from genxpy.runtime.grid import Grid, Position
from genxpy.runtime.memory import GLOBAL, Segment, Space, space_of
from genxpy.runtime.values import Vector, build, from_bytes, of_bytes
from genxpy.semantics.lanes import Datum, Lanes


class Surroundings:
    """All that lies outside one run. Every address is valid, and undefined lanes may be stored.

    A space is `"global"`, `"local"` or `"surface N"`. Override any method to take control of it.
    """

    def __init__(self, seed: int = 0) -> None:
        self.seed = seed
        self.blocks: dict[Block, None] = {}
        self.position = Position()
        self.clock = Clock()
        self.memory: dict[str, Pages] = {}
        self.guide: Surroundings | None = None
        """An earlier run, whose accesses decide what other threads may write during this one."""
        self.shifts_as_hardware = False

    def _noise(self, size: int, *key: object) -> bytes:
        return shake_128(ascii((self.seed, *key)).encode()).digest(size)

    def make_up(self, type: Type, layout: DataLayout, *key: object) -> Datum:
        """A value of any type that depends on the seed and `key` alone."""
        made: list[Type] = []

        def leaf(part: Type, _: int) -> Vector:
            made.append(part)
            data = self._noise(layout.store_size(part), len(made), *key)
            return from_bytes(of_bytes(data), part, layout)

        return build(type, layout, leaf)

    def fill(self, space: str, address: int, size: int) -> bytes:
        """The first contents of a page, or of a global that has no initializer."""
        return self._noise(size, space, address)

    def refill(self, space: str, address: int, size: int, epoch: int) -> bytes | None:
        """What other threads have written to a page by a later epoch; `None` if they cannot."""
        return None

    def keeps_initializer(self, variable: GlobalVariable) -> bool:
        """Whether a variable that can be written still has its first value. If not, see `fill`."""
        return True

    def address_of(self, value: Value) -> int:
        """Where a global, a function, an alloca or a `byval` argument's copy lies."""
        layout = getattr(value, "function", value).module.layout  # type: ignore[union-attr]
        owner = "" if isinstance(value, GlobalValue) else value.function.label  # type: ignore[attr-defined]
        hashed = int.from_bytes(shake_128(ascii(owner + value.label).encode()).digest(8), "little")
        if layout.bits(value.type) > 32:
            return (1 << 56) + (hashed % (1 << 32) << 24)
        return (1 << 29) + (hashed % (1 << 15) << 14)

    def takes(self, op: Instruction) -> bool:
        """Whether `opaque` gets an instruction even though it has a model."""
        return False

    def opaque(self, op: Instruction, arguments: list[Any]) -> Datum | None:
        """A call that has no model, or one that asks about or acts on the thread's surroundings."""
        return None if op.type is VOID else self.make_up(op.type, op.module.layout, op.line)

    def modelled(self, op: Instruction, model: Model, arguments: list[Any]) -> Datum | None:
        """For `opaque`: what the model gives at `position`; `None` for operands that it refuses."""
        try:
            return model.run(self._machine.thread, op, *arguments)  # type: ignore[no-any-return]
        except WrongOperands:
            return None

    def is_outside(self, op: Instruction, arguments: list[Any]) -> bool:
        """Whether `opaque` gets this call, whose model may act on more than the memory."""
        return True

    def stored(self, op: Instruction, space: str, address: int, size: int) -> None:
        """Called after each write that is not to the stack."""

    def entered(self, block: Block) -> None:
        self.blocks[block] = None

    def computed(self, op: Instruction, result: Datum | None) -> None:
        """Called after each instruction but a terminator."""

    def read(self, space: str, address: int, size: int) -> Vector:
        """The present contents of memory, during or after the run."""
        memory, parts, end = self._machine.named(space), [], address + size
        while address < end:
            segment = memory.find(address)
            assert segment is not None
            stop = min(end, segment.end)
            parts.append(segment.ready().read(slice(address - segment.base, stop - segment.base)))
            address = stop
        return reduce(Lanes.concat, parts)

    @property
    def frames(self) -> list[Frame]:
        """The values of each active call. A hook may change them."""
        return self._machine.thread.frames

    def pages(self, space: str) -> Pages:
        if space not in self.memory:
            guide = self.guide.pages(space) if self.guide else None
            self.memory[space] = Pages(space, self.clock, partial(self._page, space), guide)
        return self.memory[space]

    def _page(self, space: str, address: int, epoch: int) -> bytes | None:
        if epoch:
            return self.refill(space, address, PAGE, epoch)
        return self.fill(space, address, PAGE)

    _machine: _Lenient


class _Lenient(Executor):
    thread: Thread

    def __init__(self, surroundings: Surroundings, function: Function, max_steps: int) -> None:
        super().__init__(function.module, max_steps)
        self.surroundings = surroundings
        self._spaces: dict[str, Space] = {}
        self._latest: dict[Value, int] = {}
        self.memory = self.named(GLOBAL)
        if type(surroundings).takes is not Surroundings.takes:
            self.overrides.insert(0, self._taken)
        shifts = hardware_shifts(self.module) if surroundings.shifts_as_hardware else {}
        if special := shifts | mode_dependent(self.module):
            self.overrides.append(special.get)

    def start(self, function: Function, arguments: list[Any]) -> RunningThread:
        """Give the variables their first values, which the surroundings are not told of."""
        outside = self.surroundings
        for variable in self.module.variables:
            if not variable.is_constant:
                address: Any = self.constant(variable)
                segment = self.named(space_of(variable)).find(address.value.known()[0])
                assert segment is not None
                segment.ready()
        construct(self, Group(), Grid())
        thread = self.thread = RunningThread(self, Group(), outside.position, function, arguments)
        outside.clock.op = lambda: thread.op
        self.entered = outside.entered
        if type(outside).stored is not Surroundings.stored:
            self.stored = outside.stored
        if type(outside).computed is not Surroundings.computed:
            self.computed = lambda _, op, result: outside.computed(op, result)
        return thread

    def named(self, name: str) -> Space:
        if name not in self._spaces:
            self._spaces[name] = OpenSpace(self.surroundings.pages(name))
        return self._spaces[name]

    def space(self, name: str, group: Group) -> Space:
        return self.named(name)

    def place(self, value: GlobalValue, size: int) -> int:
        return self.surroundings.address_of(value)

    def add_variable(self, variable: GlobalVariable, segment: Segment) -> None:
        space, outside = space_of(variable), self.surroundings
        window = Window(outside.pages(space), segment.name, segment.base, len(segment.data))
        window.writable = segment.writable
        if variable.initializer is not None and outside.keeps_initializer(variable):
            window.pending = partial(self._copy, segment)
        self.named(space).add(window)

    def _copy(self, source: Segment, window: Segment) -> None:
        clock = self.surroundings.clock
        running, clock.op = clock.op, lambda: None
        window.write(slice(None), source.ready().read(slice(None)))
        clock.op = running

    def stack_address(self, private: PrivateSpace, owner: Value, size: int, align: int) -> int:
        address, step = self.surroundings.address_of(owner), max(align, 64)
        if private.find(address):
            address = self._latest.get(owner, address)
        while taken := private.find(address) or private.find(address + size - 1):
            address = (taken.end // step + 2) * step
        self._latest[owner] = address
        return address

    def fill_external(self, variable: GlobalVariable, segment: Segment) -> None:
        """Its pages are filled as any others."""

    def _taken(self, op: Instruction) -> Override | None:
        outside = self.surroundings
        return (lambda _, op, given: outside.opaque(op, given)) if outside.takes(op) else None

    def perform(
        self, thread: Thread, op: Instruction, model: Model | None, arguments: list[Any]
    ) -> Any:
        if model and model.is_external and self.surroundings.is_outside(op, arguments):
            return self.surroundings.opaque(op, arguments)
        return super().perform(thread, op, model, arguments)

    def unmodelled(self, op: Instruction, arguments: list[Any], error: ExecutionError) -> Any:
        if not isinstance(op, Call):
            raise error
        return self.surroundings.opaque(op, arguments)


def run_in(
    surroundings: Surroundings,
    function: Function,
    arguments: Sequence[Any],
    max_steps: int = MAX_STEPS,
) -> Datum | None:
    """Run `function` on one `Datum` for each argument. The surroundings serve one run."""
    machine = surroundings._machine = _Lenient(surroundings, function, max_steps)
    thread = machine.start(function, list(arguments))
    try:
        thread.run()
    finally:
        surroundings.clock.op = lambda: None
    result: Datum | None = thread.result
    return result
