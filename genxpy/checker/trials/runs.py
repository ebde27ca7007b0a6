"""Runs one side on one input, and records all that can be seen of it from outside."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np

from genxpy.analysis import memory_message
from genxpy.analysis.memory.messages import decode
from genxpy.checker.registers import follow_store
from genxpy.checker.trials.comparing import digest, refines
from genxpy.checker.trials.duties import Duties, checks
from genxpy.checker.trials.inputs import Inputs
from genxpy.checker.trials.latitude import Variation, may_blur
from genxpy.checker.trials.worlds import IDS, Setting, World, is_stack
from genxpy.interpreter import ExecutionError, run_in
from genxpy.interpreter.models import find_model
from genxpy.interpreter.models.pointers import locate
from genxpy.interpreter.state.pages import Pages, signed
from genxpy.ir import (
    VOID,
    Block,
    Call,
    Effect,
    Function,
    InlineAsm,
    Instruction,
    MemoryAccess,
    Module,
    PointerType,
    Return,
    Value,
    analysis,
    as_int,
    effect,
    strip_casts,
)
from genxpy.ir.instructions.memory import Access
from genxpy.runtime.memory import GLOBAL
from genxpy.runtime.values import (
    copied_type,
    fit,
    leaves,
    number,
    of_numbers,
    placed,
    undefined_bytes,
)
from genxpy.semantics.lanes import Datum, Lanes
from genxpy.semantics.table import operation_name

_NO_EVENT = IDS | {"hint", "lifetime"}
_LIMITS_MEMORY = ("memory", "readnone", "readonly", "argmemonly", "inaccessiblememonly")
_MOST_TRACED = 1 << 25  # lanes
_NULL_PAGE = 4096
_ACCESS_COST = 4
_RELAXED = {"unordered", "monotonic"}


class Event(NamedTuple):
    """A barrier, a fence, a call with no model, or a volatile access."""

    op: Instruction
    name: str
    signature: Hashable
    arguments: list[Any]
    result: Datum | None = None
    is_known: bool = True
    """Whether it is sure to act, so that dropping, adding or moving it is a difference."""


class Step(NamedTuple):
    """An instruction of the function itself that has run, or a block that was entered."""

    unit: Any
    value: Any = None
    source: Hashable = None
    """The key under which `Inputs.chosen` can set the value."""


class Run(World):
    def __init__(
        self,
        function: Function,
        inputs: Inputs,
        setting: Setting,
        before: Run | None = None,
        *,
        shaken: frozenset[Hashable] | None = None,
        variation: Variation | None = None,
        thaws: bool = True,
    ) -> None:
        """A run of AFTER gets `before`, the same run of BEFORE.

        `shaken` moves the stack, and gives other results to the pure calls of these signatures.
        """
        super().__init__(function, inputs, setting, before, shaken is not None)
        self._before = before
        self._shaken, self._variation, self._thaws = shaken, variation, thaws and not before
        self._checks = checks(function.module)
        self.events: list[Event] = []
        self.pure: dict[Hashable, dict[tuple[int, bytes], Event]] = {}
        """The calls without a model or an effect, by signature and then by operands."""
        self.ids: set[Hashable] = set()
        """The signatures and the keys of the calls that ask for an id."""
        self.trace: list[Step] = []
        self.duties = Duties()
        self.accessors: set[Instruction] = set()
        """What has used any memory but the stack."""
        self.result: Datum | None = None
        self.last: Instruction | None = None
        self.stop: ExecutionError | None = None
        self.steps = 0
        self.effort = 0
        """What its accesses and events have cost, in further steps."""
        self.has_thawed = False
        self.has_blurred = False
        """Whether undef bits went through arithmetic, which may mark more than it must."""
        self.ordering: list[Hashable] = []
        """Each atomic access and `fence`, which only other threads can tell from plain code."""
        self.entries: dict[Function, set[bytes]] = {}
        """For each callee, the arguments that it got."""
        self.escape: Instruction | None = None
        """A call with no model that got the address of private memory."""
        self.latitude = ""
        """What it did that leaves the result open, though the interpreter gives just one."""
        self._returned: Function | None = None
        self._room = _MOST_TRACED * (shaken is None and variation is None)
        self._source: Hashable = None
        self._touched: set[Hashable] = set()
        self._since_event = False
        """Whether memory was used since the last event."""

    def go(self, max_steps: int) -> Run:
        function = self.function
        try:
            result = run_in(self, function, self.arguments, max_steps)
        except ExecutionError as error:
            self.stop, self.last = error, error.op
            return self
        if "noreturn" in function.attributes:
            self.duties.breach("noreturn", self.last, "returns, though it says `noreturn`")
        self.result = self.duties.value(
            self.last, result, function.return_type, function.result_attributes
        )
        for argument, value in zip(function.arguments, self.arguments, strict=True):
            if "returned" in argument.attributes and not refines(value, result):
                self.duties.breach("returned", self.last, f"does not return {argument.label}")
        return self

    # Calls

    def is_outside(self, op: Instruction, arguments: list[Any]) -> bool:
        message = self._setting.runs_sends and op.has_trait("raw-send") and _decoded(op, arguments)
        return not (message and message.kind in ("load", "store", "atomic"))

    def opaque(self, op: Any, arguments: list[Any]) -> Datum | None:
        callee = strip_casts(op.operands[-1])
        if isinstance(op, Call) and len(arguments) > len(op.arguments):  # the callee's address
            callee = self._functions.get(int(arguments[-1].value.array[0]), callee)
            arguments = arguments[:-1] if isinstance(callee, Function) else arguments
            if "callees" in op.metadata and callee not in op.metadata["callees"].operands:
                self.duties.breach("callees", op, "calls a function that `!callees` leaves out")
        name = _name(callee)
        self._note_convention(op, callee)
        arguments = self.duties.operands(op, arguments)
        types = tuple([value.type for value in (op, *op.arguments)])
        signature = (name, self._setting.spelling.key(types))
        record = callee.operation if isinstance(callee, Function) else None
        traits = record.traits if record else frozenset()
        model = find_model(operation_name(op), op)
        model = model if model and model.is_external else None
        message = _decoded(op, arguments) if model else None
        is_known = bool(model and (message or "raw-send" not in traits))
        if not is_known and any(map(self._is_private, op.arguments, arguments)):
            self.escape = op
        if (message.kind == "prefetch" if message else model and "prefetch" in name) and (
            op.type is VOID
        ):
            return None
        if effect(op) is Effect.WRITES and not traits & _NO_EVENT:
            is_known |= isinstance(callee, InlineAsm) and "sideeffect" in callee.flags
            event = Event(op, name, signature, arguments, None, is_known)
            self._act(event, message, is_foreign=not (record or isinstance(callee, InlineAsm)))
            return self._made_up(op, (signature, len(self.events)), traits)
        if op.type is VOID:
            return None
        place = len(self.events) if effect(op) is Effect.READS and not traits & IDS else -1
        key = (place, digest(tuple(arguments)))
        calls = self.pure.setdefault(signature, {})
        if key not in calls:
            result = self._twin(signature, place, arguments)
            if result is None and signature in (self._shaken or ()):
                result = self.make_up(op.type, op.module.layout, name, key)
            if result is None and model and (signature, key) not in self.inputs.chosen:
                result = self._answer(op, model, arguments, traits)
            result = result or self._made_up(op, (signature, key), traits)
            calls[key] = Event(op, name, signature, arguments, result, is_known)
        self._source = (signature, key)
        if traits & IDS:
            self.ids |= {signature, self._source}
        return calls[key].result

    def _answer(self, op: Call, model: Any, arguments: list[Any], traits: frozenset[str]) -> Any:
        if traits & IDS:
            found: Any = self.modelled(op, model, arguments)
            return found if found and found.is_defined else None
        if model.name.endswith("address.convert") and isinstance(arguments[0], Lanes):
            index = self.inputs.surface_at(number(arguments[0]))
            return None if index is None else fit(op.type, op.module.layout, [index])
        return None

    def _made_up(self, op: Call, key: Any, traits: frozenset[str]) -> Datum | None:
        if op.type is VOID:
            return None
        self._source, is_foreign = key, not op.operation and not op.callee_name.startswith("llvm.")
        return self.inputs.chosen.get(key) or self.inputs.result(
            op.type,
            (key[0][0], key[1]),
            small=bool(traits & IDS),
            may_be_poison=is_foreign and not isinstance(op.callee, InlineAsm),
        )

    def _is_private(self, value: Value, datum: Any) -> bool:
        if not isinstance(value.type, PointerType):
            return False
        address = int(datum.value.array[0])
        owner = self.argument_at(GLOBAL, address)
        is_stack = any(s.base <= address < s.end for f in self.frames for s in f.allocations)
        return is_stack or bool(owner and copied_type(owner))

    def _act(self, event: Event, message: Any, *, is_foreign: bool) -> None:
        op: Any = event.op
        if message and message.fence and self.events and not self._since_event:
            last = self.events[-1]  # the same fence twice is as good as one
            if last.signature == event.signature and refines(*map(tuple, (last[3], event[3]))):
                return
        if message and message.barrier and op.has_trait("raw-send"):  # the rest of it is ignored
            event = event._replace(arguments=_barrier_operands(op, event.arguments, message))
        writes = is_foreign and not op.callee_name.startswith("llvm.")
        writes = writes and all(op.attribute(word) is None for word in _LIMITS_MEMORY)
        self._happen(event, writes or bool(message and message.barrier and message.barrier.waits))
        if writes:
            self.clock.calls.add(self.clock.epochs[-1])

    def _happen(self, event: Event, lets_others_write: bool = False) -> None:
        self.events.append(event)
        self.effort += _ACCESS_COST
        self.clock.epochs.append(self.clock.epochs[-1] + lets_others_write)
        self._since_event = False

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
        calls = self._before.pure.get(signature, {}) if self._before else {}
        if (place, digest(tuple(arguments))) not in calls:
            for (at, _), call in list(calls.items())[:256]:
                if at == place and refines(tuple(call.arguments), tuple(arguments)):
                    return call.result
        return None

    # Each step

    def entered(self, block: Block) -> None:
        self.steps += 1
        frames, function = self.frames, block.function
        if block is function.entry:
            for argument in [a for a in function.arguments if a.attributes]:
                given, said = frames[-1][argument], argument.attributes
                frames[-1][argument] = self.duties.value(block.first, given, argument.type, said)
            if len(frames) > 1:
                given = tuple([frames[-1][a] for a in function.arguments])
                self.entries.setdefault(function, set()).add(digest(given))
        if len(frames) == 1 or function is not self.function:
            self.blocks[block] = None
        if len(frames) == 1 and self._room > 0:
            self.trace.append(Step(block))
        if isinstance(block.last, Return):
            self._returned = function
            self.last = block.last if len(frames) == 1 else self.last

    def computed(self, op: Instruction, result: Any) -> None:
        self.steps += 1
        frames, given, opcode = self.frames, result, op.opcode
        frame = frames[-1]
        if opcode == "call" and self._returned:
            self._note_convention(op, self._returned if frame.op is op else None)
            self._returned = None
        elif opcode == "freeze" and self._thaws:
            result = _thawed(frame[op.operands[0]])
            self.has_thawed |= not all(lanes.is_defined for lanes in leaves(result))
        if opcode == "fence":
            self._order(op)
        elif opcode == "call" and op.has_trait("lifetime"):
            self._forget(op)
        self.has_blurred = self.has_blurred or may_blur(op, result)
        if self._variation and isinstance(result, Lanes):
            result = self._variation(op, frame, result)
        for check in self._checks[op]:
            result = check(self.duties, frame, result)
        if result is not given:
            frame[op] = result
        if self.clock.latest:
            self._accessed(op, *self.clock.latest)
        if self._room > 0 and len(frames) == 1:
            self._room -= op.type.lanes + 16
            self.trace.append(Step(op, result, self._source))
        self._source = None

    def _order(self, op: Instruction, *place: Hashable) -> None:
        said = op.detail._replace(align=None) if isinstance(op.detail, Access) else None
        earlier = len(self._touched) if said and not _RELAXED.issuperset(said.orderings) else None
        self.ordering.append((said, op.flags, earlier, place))

    def _forget(self, mark: Any) -> None:
        """An alloca holds undef at both ends of its lifetime."""
        frame, size = self.frames[-1], as_int(mark.arguments[0]) or -1
        for segment in frame.allocations:
            whole = segment.end - segment.base
            if segment.base == frame[mark.arguments[-1]].value.array[0] and not 0 < size < whole:
                segment.ready().write(slice(None), undefined_bytes(whole))

    def _accessed(self, op: Instruction, pages: Any, access: Any) -> None:
        self.clock.latest, self._since_event = None, True
        self.accessors.add(op)
        self.effort += _ACCESS_COST
        first, last = (int(access.addresses[at]) % (1 << 64) for at in (0, -1))
        if op in _atomics(op.module):
            self._order(op, pages.name, first, last)
        self._touched.add((pages.name, first, access.use))
        variable = self.variable_at(pages.name, first)
        is_given = variable and self.keeps_initializer(variable)
        if last - first + 1 == len(access.addresses) and not is_given:
            self._source = (pages.name, first, last + 1)
        if pages.name == GLOBAL and first < _NULL_PAGE and _goes_by_pointer(op):
            self.duties.breach("null", op, "uses a null pointer")
        if pages.name == GLOBAL and is_stack(first):
            self.duties.breach("stack", op, "uses private memory outside any alloca")
        if variable and variable.is_volatile:
            if self._setting.has_registers and op.type is VOID:
                follow_store(self.frames, lambda start, size: self.read(GLOBAL, start, size))
                self.clock.latest = None
        elif op.opcode in ("load", "store") and "volatile" in op.flags:
            name = f"a volatile {op.opcode}"
            self._happen(Event(op, name, (name, pages.name, first, last), []))
        if op.opcode == "store":
            self._leave_padding(op, pages)

    def _leave_padding(self, store: Instruction, pages: Pages) -> None:
        type, layout = store.operands[0].type, store.module.layout
        if layout.store_size(type) * 8 == sum(
            layout.bits(part) for part, _ in placed(type, layout)
        ):
            return
        padding = np.ones(layout.store_size(type), bool)
        for part, at in placed(type, layout):
            padding[at : at + layout.store_size(part)] = False
            if layout.bits(part) % 8:
                self.latitude = "BEFORE stores part of a byte, which leaves its other bits open"
        if len(offsets := np.flatnonzero(padding)):
            start = locate(store.operands[1].type, self.frames[-1][store.operands[1]])[1]
            pages.write(offsets + signed(start), False, undefined_bytes(len(offsets)))
            self.clock.latest = None


@analysis("module")
def _atomics(module: Module) -> set[Instruction]:
    return {op for function in module.definitions for op in function.instructions if _is_atomic(op)}


def _is_atomic(op: Instruction) -> bool:
    if isinstance(op, MemoryAccess):
        return bool(op.detail.orderings)
    return bool((message := memory_message(op)) and message.kind == "atomic")


def _goes_by_pointer(op: Instruction) -> bool:
    types = [value.type for value in getattr(op, "arguments", op.operands)]
    is_valid = "null_pointer_is_valid" in op.function.attributes
    return not is_valid and any(isinstance(type, PointerType) for type in types)


def _decoded(op: Instruction, arguments: list[Any]) -> Any:
    given = dict(zip(op.operands, arguments, strict=False))
    return decode(op, lambda value: number(given[value]))


def _barrier_operands(op: Call, arguments: list[Any], message: Any) -> list[Any]:
    """A signal's payload says all in its third dword."""
    at = op.arguments.index(message.barrier.id.value)
    dwords = arguments[at].regroup(32)
    ignored = of_numbers(1, [int(lane != 2) for lane in range(dwords.value.count)]).value
    payload = Lanes(ignored).select(Lanes(dwords.value.like(0)), dwords)
    return [*arguments[:at], payload.regroup(arguments[at].value.width), *arguments[at + 1 :]]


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
