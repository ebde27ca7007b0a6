"""The rule `slm-out-of-bounds`."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from genxpy import analysis
from genxpy.framework import Rule
from genxpy.ir import (
    Call,
    Constant,
    Function,
    GlobalVariable,
    Instruction,
    Kernel,
    Module,
    PointerType,
    RdRegion,
    Value,
    WrRegion,
    as_int,
    strip_casts,
)

if TYPE_CHECKING:
    from genxpy.analysis import Message
    from genxpy.diagnostics import Severity
    from genxpy.ir import AtomicRMW, CmpXchg, Load, Store

_SLM_SPACE = 3


class _Limit(NamedTuple):
    size: int
    fact: str
    way_out: str


class SlmOutOfBounds(Rule):
    """An access lies outside the shared local memory that the kernel asks for."""

    name = "slm-out-of-bounds"

    def visit_module(self, module: Module) -> None:
        self._kernels = {kernel.function: kernel for kernel in module.kernels}
        self._sizes: dict[Function, int] | None = None

    def visit_function(self, function: Function) -> None:
        self._most = 1024 * max(t.setting("MaxSLMSize") or 1 << 20 for t in self.targets)
        kernel = self._kernels.get(function)
        if kernel and kernel.slm_bytes > self._most:
            message = f"the kernel asks for {kernel.slm_bytes} bytes of shared local memory"
            way_out = f"{self.target or 'the largest target'} has {self._most}; use smaller tiles"
            self.report(function, message, notes=[way_out])

    def visit_rd_region(self, op: RdRegion) -> None:
        """A region touches no memory."""

    def visit_wr_region(self, op: WrRegion) -> None:
        """A region touches no memory."""

    def visit_load(self, op: Load) -> None:
        self._check(op)

    def visit_store(self, op: Store) -> None:
        self._check(op)

    def visit_atomic_rmw(self, op: AtomicRMW) -> None:
        self._check(op)

    def visit_cmp_xchg(self, op: CmpXchg) -> None:
        self._check(op)

    def visit_call(self, op: Call) -> None:
        self._check(op)

    def _check(self, op: Instruction) -> None:
        message = analysis.memory_message(op)
        if message is None or not message.is_local or message.address is None:
            return
        limit, given = self._limit(op, message.address)
        outside, may_leave, is_masked = _outside(op, message, limit.size, given)
        if outside:
            self._report(op, message, limit, outside, "warning" if is_masked else "error", "")
            return
        if not may_leave:
            return
        varying = (isinstance(message.address, Constant) and message.base) or message.address
        for case in analysis.sure_cases(varying, op.block):
            outside, _, is_masked = _outside(op, message, limit.size, {**given, **case})
            if outside and not is_masked:
                self._report(op, message, limit, outside, "warning", f" when {case}")
                return
        fact = f"{_who(op)} may lie outside shared local memory"
        self.report(op, fact, "note", [f"{limit.fact}, and nothing here keeps the address inside"])

    def _limit(self, op: Instruction, address: Value) -> tuple[_Limit, dict[Value, int]]:
        """How far the access may go, and the variable from whose start that counts, if any."""
        base = strip_casts(address, offsets=True)
        if isinstance(base, GlobalVariable) and (size := _size_of(base)):
            return _Limit(size, f"{base.label} has {size} bytes", "enlarge it"), {base: 0}
        if self._sizes is None:
            self._sizes = _sizes(op.module)
        if size := self._sizes.get(op.function, 0):
            way_out = "sizes and offsets count bytes, not elements; ask for more, as with slm_init"
            return _Limit(size, f"the kernel asks for {size} bytes", way_out), {}
        fact = f"{self.target or 'the largest target'} has {self._most} bytes"
        return _Limit(self._most, fact, "check how the offset is computed"), {}

    def _report(
        self,
        op: Instruction,
        message: Message,
        limit: _Limit,
        outside: dict[int, tuple[int, bool]],
        severity: Severity,
        when: str,
    ) -> None:
        first, varies = min(outside.values(), key=lambda pair: abs(pair[0]))
        what = f"bytes {first}..{first + message.size - 1}" + " or further out" * varies
        note, who = limit.fact, _who(op)
        if message.address is not None and (count := message.address.type.lanes) > 1:
            who = f"lane {next(lane for lane in outside if outside[lane][0] == first)} of {who}"
            picture = analysis.lane_strip(count, range(count), outside)
            note = f"{picture}   {analysis.lane_list(outside)} outside; {note}"
        way_out = "offsets start at 0; test the index first" if first < 0 else limit.way_out
        fact = f"{who} touches {what} of shared local memory{when}"
        self.report(op, fact, severity, [note, way_out])


def _who(op: Instruction) -> str:
    return op.intrinsic.short_name if isinstance(op, Call) and op.intrinsic else f"this {op.opcode}"


def _outside(
    op: Instruction, message: Message, size: int, given: dict[Value, int]
) -> tuple[dict[int, tuple[int, bool]], bool, bool]:
    """The channels that are sure to lie outside, each with its nearest address and whether that
    varies; whether any channel may; and whether that hangs on a variable predicate.
    """
    assert message.address is not None
    known = analysis.ranges(op.function)
    addresses = known.lanes(message.address, op.block, given)
    bases = known.lanes(message.base, op.block, given) if message.base else ()
    flags = known.lanes(message.mask, op.block, given) if message.mask else ()
    sure: dict[int, tuple[int, bool]] = {}
    masked: dict[int, tuple[int, bool]] = {}
    may_leave = False
    for lane, address in enumerate(addresses if bases or not message.base else ()):
        flag = flags[lane % len(flags)].constant if flags else -1
        ends = sorted((address.low * message.scale, address.high * message.scale))
        low = ends[0] + message.offset + (bases[0].low if bases else 0)
        high = ends[1] + message.offset + (bases[0].high if bases else 0)
        if flag == 0 or 0 <= low <= high <= size - message.size:
            continue
        may_leave = True
        # Far out, the 32-bit sum may wrap round to an address inside.
        if (high < 0 or low > size - message.size) and -(1 << 31) <= low <= high < 1 << 32:
            (sure if flag else masked)[lane] = (min(low, high, key=abs), low < high)
    # A variable predicate may be there to skip these lanes, unless they are all there are.
    if not sure and masked and len(masked) == len(addresses):
        return masked, True, True
    return sure, may_leave, False


def _size_of(variable: GlobalVariable) -> int:
    return variable.module.layout.size(variable.value_type) if variable.initializer else 0


def _initialised(module: Module) -> dict[Function, list[int | None]]:
    """What each function passes to `slm.init`."""
    found: dict[Function, list[int | None]] = {}
    inits = [f for f in module.functions if f.intrinsic and f.intrinsic.short_name == "slm.init"]
    for op in [user for init in inits for user in init.users]:
        if isinstance(op, Call) and op.arguments:
            found.setdefault(op.function, []).append(as_int(op.arguments[0]))
    return found


def _sizes(module: Module) -> dict[Function, int]:
    """The most that any kernel that runs a function asks for; 0 if more may be added to it."""
    if any(variable.address_space == _SLM_SPACE for variable in module.variables):
        return {}
    kernels, initialised = (
        {kernel.function: kernel for kernel in module.kernels},
        _initialised(module),
    )
    found: dict[Function, int] = {}
    for group in analysis.function_groups(module):
        kernel, size = kernels.get(group.head), 0
        asked = [n for function in group.functions for n in initialised.get(function, ())]
        if kernel is not None and None not in asked and not _has_local_argument(kernel):
            size = max([kernel.slm_bytes, *filter(None, asked)])
        for function in group.functions:
            before = found.get(function, size)
            found[function] = max(before, size) if before and size else 0
    return found


def _has_local_argument(kernel: Kernel) -> bool:
    types = [argument.type for argument in kernel.function.arguments]
    return any(isinstance(type, PointerType) and type.address_space == _SLM_SPACE for type in types)
