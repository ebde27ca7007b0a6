"""The interpreter as an engine: it runs a driver's launches, over the host program's memory."""

from __future__ import annotations

from functools import partial
from math import prod
from typing import NamedTuple

import numpy as np

from genxpy.interpreter.state.group import Group
from genxpy.interpreter.stepping.turns import construct
from genxpy.interpreter.strict.device import Device
from genxpy.interpreter.strict.groups import GridRunner, is_poll, run_grid
from genxpy.interpreter.strict.watching import Watcher
from genxpy.ir import Argument, Function, GlobalValue, GlobalVariable, IntType, Module, TargetType
from genxpy.runtime.allocations import round_up
from genxpy.runtime.engine import Launch, LocalBytes
from genxpy.runtime.memory import Kind, Segment
from genxpy.runtime.values import Vector, copied_type, from_bytes, of_bytes, scalar

_TURN = 2000
"""Steps after which a thread lets the others of its group run, as one may be spinning on them."""
# No process has these addresses, so they hide none of the host's.
_STRUCTS, _VARIABLES, _APART = 1 << 58, 1 << 59, 1 << 36


class InterpreterEngine:
    def __init__(self, module: Module) -> None:
        self.places: dict[GlobalValue, int] = {}
        self.variables: dict[GlobalVariable, Segment] = {}
        self.functions: dict[int, Function] = {}
        self.is_constructed = False
        self._next_narrow = 1 << 24

    def prepare(self, kernel: Function, run: GridRunner = run_grid) -> _Prepared:
        """Another engine gives its own `run`, and so shares the module's variables."""
        return _Prepared(self, kernel, run)

    def place(self, value: GlobalValue, size: int, bits: int) -> int:
        if value not in self.places:
            wide = _VARIABLES + len(self.places) * _APART
            self.places[value] = wide if bits == 64 else self._next_narrow
            self._next_narrow += 0 if bits == 64 else round_up(size + 4096, 4096)
        return self.places[value]


class _Prepared(NamedTuple):
    engine: InterpreterEngine
    kernel: Function
    run: GridRunner

    def launch(self, launch: Launch) -> None:
        _Launched(self.engine, self.kernel, launch).run(self.run)


class _Launched(Device):
    def __init__(self, engine: InterpreterEngine, kernel: Function, launch: Launch) -> None:
        super().__init__(kernel, _TURN)
        self._engine, self._kernel, self._launch = engine, kernel, launch
        self.functions = engine.functions
        self._surfaces: dict[int, Segment] = {}
        for segment in launch.memory:
            self.memory.add(segment)
        for variable, segment in engine.variables.items():
            segment.pending = segment.pending and partial(self._initialize, variable)
            self.memory.add(segment)

    def run(self, run: GridRunner) -> None:
        kernel, launch = self._kernel, self._launch
        arguments = list(map(self._bind, kernel.arguments, launch.arguments))
        size, shared_bytes = prod(launch.grid.local), self.allocations.local_bytes
        if not self._engine.is_constructed:
            self._engine.is_constructed = True
            construct(self, Group(size, shared_bytes), launch.grid)
        self.watcher, self.pauses = Watcher(self.allocations, launch, goes_on=True), is_poll
        run(self, kernel, launch, lambda _: arguments)

    def _bind(self, parameter: Argument, given: bytes | LocalBytes | Segment) -> Vector:
        type = IntType(64) if isinstance(parameter.type, TargetType) else parameter.type
        bits = self.layout.bits(type)
        if isinstance(given, LocalBytes):
            return scalar(bits, self.allocations.reserve_accessor(given.size))
        if isinstance(given, Segment):
            self._surfaces[given.base] = given  # it may be a part of an allocation
            return scalar(bits, self.allocations.add_surface(given) if bits == 32 else given.base)
        if copied_type(parameter):
            name, base = f"the argument {parameter.label}", _STRUCTS + parameter.index * _APART
            self.memory.add(Segment(name, Kind.PER_THREAD, base, np.frombuffer(given, np.uint8)))
            return scalar(bits, base)
        return from_bytes(of_bytes(given[: self.layout.store_size(type)]), type, self.layout)

    def surface_at(self, address: int) -> int:
        if address in self._surfaces:
            return self.allocations.add_surface(self._surfaces[address])
        return super().surface_at(address)

    def place(self, value: GlobalValue, size: int) -> int:
        if value in self.allocations.local_places:
            return self.allocations.local_places[value]
        bits = 32 if isinstance(value, Function) else self.layout.bits(value.type)
        return self._engine.place(value, size, bits)

    def add_variable(self, variable: GlobalVariable, segment: Segment) -> None:
        if variable not in self._engine.variables:
            super().add_variable(variable, segment)
            if variable not in self.allocations.local_places and segment not in self._builtins:
                self._engine.variables[variable] = segment

    def print(self, text: str) -> None:
        self._launch.print(text)

    def more_steps(self) -> int:
        if self.watcher:
            self.watcher.log.flush()
        self._launch.progress(self.groups_done)
        return _TURN
