"""The rule `undefined-lanes`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from genxpy import analysis
from genxpy.framework import Rule
from genxpy.ir import (
    Alloca,
    Argument,
    BinaryOp,
    Call,
    Cast,
    Function,
    GlobalVariable,
    Instruction,
    Load,
    MemoryAccess,
    Module,
    PointerType,
    RdRegion,
    ShuffleVector,
    Value,
    WrRegion,
)

if TYPE_CHECKING:
    from genxpy.analysis import DefinedLanes, Message, Undefined
    from genxpy.diagnostics import Severity

_SEVERITIES: tuple[Severity, ...] = ("error", "warning", "note")
_SHARED_SPACES = (1, 3)
_MOST_SOURCES = 200
_COMMON = frozenset({RdRegion, WrRegion, BinaryOp, Cast})  # none touches memory


class UndefinedLanes(Rule):
    """Lanes that nothing wrote are stored to memory, or used as addresses."""

    name = "undefined-lanes"

    def visit_module(self, module: Module) -> None:
        self._found: dict[Instruction, tuple[int, str, list[str]]] = {}
        accesses = {function: _accesses(function) for function in module.definitions}
        pending: list[tuple[DefinedLanes, Call | None]] = [
            (analysis.defined_lanes(function), None) for function in accesses
        ]
        seen = set()
        for known, call in pending:
            for op in accesses[known.function]:
                self._check(op, known, call)
            for site, inside in known.calls.items():
                if inside not in seen:
                    seen.add(inside)
                    pending.append((inside, site))
        for op, (rank, message, notes) in self._found.items():
            self.report(op, message, _SEVERITIES[rank], notes)

    def _check(self, op: Instruction, known: DefinedLanes, call: Call | None) -> None:
        if not any(known.undefined(value) for value in op.operands):
            return
        message = analysis.memory_message(op)
        if message is None:
            return
        checks = []
        if message.data is not None and not _is_padded_triple(message.data):
            checks.append((message.data, message.spans, "stored"))
        if (address := message.address) is not None:
            size = op.module.layout.store_size(address.type.scalar)
            spans = tuple([(lane, lane * size, size) for lane in range(address.type.lanes)])
            checks.append((address, spans, "used for addressing"))
        for value, spans, verb in checks:
            verdict = _verdict(op, known, message, value, spans)
            if verdict is None or (verb == "stored" and _is_private(message)):
                continue
            rank, lanes, found = verdict
            # Other calls may pass defined lanes, and an image may end before these.
            rank = max(rank, call is not None or message.clips)
            if op not in self._found or rank < self._found[op][0]:
                self._found[op] = (rank, *_words(op, verb, value, lanes, found, rank, call))


def _accesses(function: Function) -> list[Instruction]:
    return [
        op
        for op in function.instructions
        if type(op) not in _COMMON
        and (isinstance(op, MemoryAccess) or (isinstance(op, Call) and _may_touch_memory(op)))
    ]


def _may_touch_memory(op: Call) -> bool:
    return op.operation is not None and op.operation.memory != "none"


def _verdict(
    op: Instruction,
    known: DefinedLanes,
    message: Message,
    value: Value,
    spans: tuple[tuple[int, int, int], ...],
) -> tuple[int, tuple[int, ...], Undefined] | None:
    """The place of the severity in `_SEVERITIES`, the lanes, and what is known of them."""
    flags = analysis.ranges(op.function).lanes(message.mask) if message.mask else ()
    sure = maybe = 0
    for channel, first, count in spans:
        flag = flags[channel % len(flags)].constant if flags else -1
        span = (1 << count) - 1 << first
        sure, maybe = sure | span * bool(flag), maybe | span * (flag != 0)
    found = known.undefined(value, op, sure)
    if found and (found.always or found.on_a_path):
        return (0, found.always, found) if found.always else (1, found.on_a_path, found)
    found = known.undefined(value, op, maybe)
    if found is None:
        return None
    # A variable predicate may be there to skip these lanes, unless they are all there are.
    rank = 1 if len(found.always) == value.type.lanes else 2
    return rank, (*found.always, *found.on_a_path, *found.possibly), found


def _words(
    op: Instruction,
    verb: str,
    value: Value,
    lanes: tuple[int, ...],
    found: Undefined,
    rank: int,
    call: Call | None,
) -> tuple[str, list[str]]:
    is_long = len(value.label) >= 60 and value.label[0] != "%"
    name = f"a constant {value.type}" if is_long else f"{value.type} {value.label}"
    on_a_path = bool(found.on_a_path) and not found.always
    fact = "never written on one path" if on_a_path else "never written"
    fact = "may be unwritten" if rank == 2 else fact
    subject = f"{analysis.lane_list(lanes)} of {name} {'are' if len(lanes) > 1 else 'is'}"
    message = f"{subject} {verb}, but {fact}"
    origin, count = found.origin, value.type.lanes
    cause = "they are undef here"
    if origin is not None and origin is not op:
        cause = f"they start as undef in {origin.label}" + f" on line {origin.line}" * bool(
            origin.line
        )
    if on_a_path and found.path:
        cause += f", and stay so {found.path}"
    notes = [f"{analysis.lane_strip(count, range(count), lanes)}   {cause}"]
    if call is not None:
        notes.append(f"the call on line {call.line}, in {call.function.label}, passes them")
    notes.append("write them first, start from zeroinitializer, or leave them out with a predicate")
    return message, notes


def _is_padded_triple(data: Value) -> bool:
    """Clang stores a vector of three as one of four."""
    return type(data) is ShuffleVector and (data.lhs.type.lanes, data.type.lanes) == (3, 4)


def _is_private(message: Message) -> bool:
    """Whether it may store to the thread's own memory, where a half-built value does no harm."""
    pending = [value for value in (message.address, message.base) if value is not None]
    seen = set(pending)
    for value in pending:
        type = value.type.scalar
        if isinstance(type, PointerType) and type.address_space in _SHARED_SPACES:
            continue
        if _is_private_base(value) or len(pending) > _MOST_SOURCES:
            return not message.is_local
        if isinstance(value, Instruction) and not isinstance(value, Load):
            pending += [operand for operand in value.operands if operand not in seen]
            seen.update(value.operands)
        else:
            pending += [inside for inside in getattr(value, "globals", ()) if inside is not value]
    return False


def _is_private_base(value: Value) -> bool:
    if isinstance(value, (Alloca, GlobalVariable)):
        return True
    if isinstance(value, Call):
        is_base = value.has_trait("private-address") or value.has_trait("runtime-buffer")
        return is_base or "register" in value.named_operands  # such as the stack pointer
    is_pointer = isinstance(value.type.scalar, PointerType)
    if isinstance(value, Argument):
        function, name = value.function, (value.name or "").lower()
        by_value = "sret" in value.attributes or "byval" in value.attributes
        from_caller = is_pointer and not function.is_kernel and bool(function.use_count)
        return by_value or from_caller or "privbase" in name or "private.base" in name
    return is_pointer and isinstance(value, Load)  # a pointer from memory may point anywhere
