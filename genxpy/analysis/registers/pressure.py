"""Register pressure: the bytes of the values that are live at each instruction."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from genxpy.analysis.cfg.cycles import cycles
from genxpy.analysis.cfg.groups import function_groups
from genxpy.analysis.lanes.byte_masks import extent
from genxpy.analysis.registers.arrays import live_bytes, private_arrays
from genxpy.analysis.registers.refilled_tiles import leftovers
from genxpy.genx import Target
from genxpy.ir import (
    I1,
    Argument,
    Block,
    Call,
    Function,
    Instruction,
    Module,
    Phi,
    RdRegion,
    ShuffleVector,
    Type,
    Undef,
    Value,
    WrRegion,
    analysis,
    names_register,
)

_DEFAULT_GRF_BYTES = 32
_MOST_ARRAYS = 16
"""Each takes a walk of the function."""


class RegisterPressure(NamedTuple):
    """Sizes are in bytes. They include the subroutines called, and the volatile globals.

    `peak` is the most that is live at once. `registers` is that in registers of `grf_bytes` each.
    """

    peak: int
    at: Instruction | None
    """The first instruction after which the pressure is at its peak."""
    live: tuple[tuple[Value, int], ...]
    """What is live there, largest first. A subroutine stands for all that it needs."""
    after: dict[Instruction, int]
    """The pressure just after each reachable instruction; for a call, while the callee runs."""
    grf_bytes: int
    is_final: bool
    """Whether the compiler has legalised the module, and so will save no more."""

    @property
    def registers(self) -> int:
        return -(-self.peak // self.grf_bytes)


def register_pressure(function: Function, target: Target | None = None) -> RegisterPressure:
    """An estimate: alignment and copies take more, and the compiler can save some by splitting.

    `target` only sets the size of a register, for `registers`.
    """
    target = target or function.target
    found = _callees_first(function)
    return found._replace(grf_bytes=target.grf_bytes) if target else found


def live_changes(function: Function) -> list[Instruction | tuple[Value, int]]:
    """Pairs that say how many bytes of a value are now live, and the instructions they lead up to.

    The pairs before an instruction in the list give all that is live just after it.
    """
    scan = _Scan(function, {})
    changes = scan.log = [*_volatile_bytes(function.module).get(function, {}).items()]
    scan.measure()
    return changes


@analysis("module")
def _measured(module: Module) -> dict[Function, RegisterPressure]:
    return {}


@analysis("module")
def _is_final(module: Module) -> bool:
    return any(f.operation and "late" in f.operation.traits for f in module.functions)


@analysis("module")
def _volatile_bytes(module: Module) -> dict[Function, dict[Value, int]]:
    """For each function, the globals that stay in registers while its group runs."""
    found: dict[Function, dict[Value, int]] = {}
    volatile = [variable for variable in module.variables if variable.is_volatile]
    for group in function_groups(module) if volatile else ():
        members = set(group.functions)
        found[group.head] = {
            variable: extent(variable.value_type, module.layout)
            for variable in volatile
            if any(isinstance(u, Instruction) and u.function in members for u in variable.users)
        }
    return found


def _callees_first(root: Function) -> RegisterPressure:
    done = _measured(root.module)
    pending, calls = [root], dict[Function, dict[Instruction, Function]]()
    while pending:
        function = pending[-1]
        if function not in done and function not in calls:
            calls[function] = _subroutine_calls(function)
            pending += [callee for callee in calls[function].values() if callee not in calls]
        elif pending.pop() not in done:
            inside = {op: (f, done[f].peak) for op, f in calls[function].items() if f in done}
            done[function] = _Scan(function, inside).measure()
    return done[root]


@analysis("module")
def _heads(module: Module) -> set[Function]:
    return {group.head for group in function_groups(module)}


def _subroutine_calls(function: Function) -> dict[Instruction, Function]:
    return {
        op: callee
        for op in function.instructions
        if type(op) is Call
        and type(callee := op.callee) is Function
        and not callee.is_declaration
        and callee not in _heads(function.module)
    }


def _bits(mask: int) -> Iterator[int]:
    while mask:
        bit = mask.bit_length() - 1
        mask ^= 1 << bit
        yield bit


class _Scan:
    """Walks each block backward, with the set of live values and its size.

    A region read, a bitcast or a shuffle of one vector is a view, which can be read in place.
    So a value and its views together never count for more than the value.
    """

    def __init__(self, function: Function, calls: dict[Instruction, tuple[Function, int]]) -> None:
        self.function, self.calls = function, calls
        self.code = {block: block.instructions for block in cycles(function).order}
        self.place: dict[Value, tuple[Value, int, int]] = {}
        """For each value that takes registers: its storage, its size and that of its storage."""
        self.live: dict[Value, None] = {}
        self.wanted: dict[Value, int] = {}
        self.total = 0
        self.log: list[Instruction | tuple[Value, int]] | None = None
        self.uses: dict[Block, list[int]] = {block: [] for block in self.code}
        self.defined: dict[Block, list[int]] = {block: [] for block in self.code}
        self.is_final = _is_final(function.module)
        self.idle = set() if self.is_final else leftovers(function)
        self._place_values()

    def _place_values(self) -> None:
        layout, place = self.function.module.layout, self.place
        sizes: dict[Type, int] = {}
        has_registers = self.function.module.has_registers_or_simd_flow
        ops = [op for ops in self.code.values() for op in ops]
        for value in (*self.function.arguments, *ops):
            if (size := sizes.get(type_ := value.type)) is None:
                size = sizes[type_] = 0 if type_.scalar is I1 else extent(type_, layout)
            if not size or value in self.idle:
                continue
            if type(value) is Argument:
                place[value] = (value, size, size)
                continue
            assert isinstance(value, Instruction)
            is_shuffle = type(value) is ShuffleVector and isinstance(value.rhs, Undef)
            if type(value) is RdRegion or value.opcode == "bitcast" or is_shuffle:
                if source := place.get(value.operands[0]):
                    place[value] = (source[0], size, source[2])
            elif not self.is_final and _overwrites_in_place(value) and value.operands[0] in place:
                place[value] = place[value.operands[0]]
            elif value.opcode == "insertelement" and isinstance(value.operands[0], Undef):
                place[value] = (value, size, size // type_.lanes if _is_splat(value) else size)
            elif not (has_registers and value.operands and _updates_register(value)):
                place[value] = (value, size, size)

    def _change(self, value: Value, sign: int) -> None:
        storage, size, most = self.place[value]
        before = self.wanted.get(storage, 0)
        after = self.wanted[storage] = before + sign * size
        self.total += (after if after < most else most) - (before if before < most else most)
        if self.log is not None:
            self.log.append((storage, min(after, most)))
        if sign > 0:
            self.live[value] = None
        else:
            del self.live[value]

    def _live_out(self) -> tuple[list[Value], dict[Block, int]]:
        """The values that cross an edge, and a bit mask of those live at each block's end."""
        number: dict[Value, int] = {}
        place, blocks = self.place, list(self.code)
        uses, defined = self.uses, self.defined
        handed: dict[Block, list[int]] = {block: [] for block in blocks}

        def cross(value: Value, into: list[int]) -> None:
            if value not in number:
                number[value] = len(number)
                if isinstance(value, Instruction):
                    defined[value.block].append(number[value])
            into.append(number[value])

        for block, ops in self.code.items() if len(blocks) > 1 else ():
            seen: set[Value] = set(ops)
            for op in ops:
                if op in self.idle:
                    continue
                if type(op) is Phi:
                    for value, source in op.incoming:
                        if value in place and source in handed:
                            cross(value, handed[source])
                    continue
                for value in op.operands:
                    if value in place and value not in seen:
                        seen.add(value)
                        cross(value, uses[block])
        live_out = {block: sum({1 << bit for bit in handed[block]}) for block in blocks}
        stale = dict.fromkeys(blocks)
        while stale:
            for block in reversed(blocks):
                if block not in stale:
                    continue
                del stale[block]
                live = self._live_in(block, live_out[block])
                for source in block.predecessors:
                    if source in live_out and live & ~live_out[source]:
                        live_out[source] |= live
                        stale[source] = None
        return list(number), live_out

    def _live_in(self, block: Block, live_out: int) -> int:
        killed, used = (
            sum([1 << bit for bit in bits[block]]) for bits in (self.defined, self.uses)
        )
        return live_out & ~killed | used

    def _walk(self, block: Block, after: dict[Instruction, int]) -> None:
        live, place, change, idle = self.live, self.place, self._change, self.idle
        for op in reversed(self.code[block]):
            after[op] = self.total
            if self.log is not None:
                self.log.append(op)
            if op in self.calls:
                after[op] += max(self.calls[op][1] - (place[op][1] if op in live else 0), 0)
            if op in live:
                change(op, -1)
            if type(op) is not Phi and op not in idle:
                for value in op.operands:
                    if value in place and value not in live:
                        change(value, 1)

    def _start(self, values: list[Value], mask: int, before: int) -> None:
        for bit in _bits(mask ^ before):
            self._change(values[bit], 1 if mask >> bit & 1 else -1)

    def measure(self) -> RegisterPressure:
        values, live_out = self._live_out()
        backward: dict[Instruction, int] = {}
        mask = 0
        for block in reversed(self.code):
            self._start(values, live_out[block], mask)
            self._walk(block, backward)
            mask = self._live_in(block, live_out[block])
        fixed = _volatile_bytes(self.function.module).get(self.function, {})
        extra = sum(fixed.values())
        after = {op: size + extra for op, size in reversed(backward.items())}
        arrays = [array for array in private_arrays(self.function) if array.is_in_registers]
        arrays.sort(key=lambda array: -array.size)
        held = {array.alloca: live_bytes(array) for array in arrays[:_MOST_ARRAYS]}
        for sizes in held.values():
            for op, size in sizes.items():
                after[op] += size
        at = max(after, key=after.__getitem__, default=None)
        if at is None:
            return RegisterPressure(0, None, (), after, _DEFAULT_GRF_BYTES, self.is_final)
        self.live, self.wanted, self.total, self.log = {}, {}, 0, None
        for value in self._live_after(at, [values[bit] for bit in _bits(live_out[at.block])]):
            self._change(value, 1)
        live = [
            *[pair for pair in self._by_storage() if pair[0] not in held],
            *fixed.items(),
            *[(alloca, sizes[at]) for alloca, sizes in held.items() if at in sizes],
            *([self.calls[at]] if at in self.calls else []),
        ]
        live.sort(key=lambda pair: (-pair[1], getattr(pair[0], "line", None) or 0))
        return RegisterPressure(
            after[at], at, tuple(live), after, _DEFAULT_GRF_BYTES, self.is_final
        )

    def _live_after(self, at: Instruction, at_end: list[Value]) -> list[Value]:
        ops = self.code[at.block]
        later = ops[ops.index(at) + 1 :]
        users = [op for op in reversed(later) if type(op) is not Phi and op not in self.idle]
        used = dict.fromkeys([*at_end, *[value for op in users for value in op.operands]])
        defined = set(later)
        return [value for value in used if value in self.place and value not in defined]

    def _by_storage(self) -> list[tuple[Value, int]]:
        named: dict[Value, tuple[Value, int]] = {}
        for value in self.live:
            storage, _, most = self.place[value]
            if storage not in named or value is storage:
                named[storage] = (value, min(self.wanted[storage], most))
        return list(named.values())


def _overwrites_in_place(op: Instruction) -> bool:
    """Whether it continues a chain of writes. Reads of the last link will move before it."""
    if type(op) is not WrRegion or type(op.old) is not WrRegion:
        return False
    return all(user is op or type(user) is RdRegion for user in op.old.users)


def _is_splat(insert: Instruction) -> bool:
    return all(type(user) is ShuffleVector for user in insert.users)


def _updates_register(op: Instruction) -> bool:
    """Whether it is a volatile global or a predefined register, or a write into one."""
    return names_register(op.old if isinstance(op, WrRegion) else op)
