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
from genxpy.ir import analysis as cached
from genxpy.rules.restrictions import report_violations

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
        for variable in module.variables:
            if (
                variable.address_space == _SLM_SPACE
                and variable.use_count
                and not _is_own(variable)
            ):
                message = f"{variable.label} lies in shared local memory, but other modules see it"
                self.report(variable, message, notes=["the compiler needs it to be internal"])

    def visit_function(self, function: Function) -> None:
        self._most = 1024 * max(t.setting("MaxSLMSize") or 1 << 20 for t in self.targets)
        report_violations(self, function)
        if kernel := self._kernels.get(function):
            self._check_total(kernel)

    def _check_total(self, kernel: Kernel) -> None:
        function, module = kernel.function, kernel.function.module
        asked = {op: size or 0 for op, size in _initialised(module).get(function, {}).items()}
        place: Value = max(asked, key=asked.__getitem__, default=function)
        total = max([kernel.slm_bytes, *asked.values()])
        for variable in _variables(module).get(function, ()):
            total += -total % (variable.align or 1) + _size_of(variable)
        if total > self._most:
            message = f"the kernel asks for {total} bytes of shared local memory"
            way_out = f"{self.target or 'the largest target'} has {self._most}; use smaller tiles"
            self.report(place, message, notes=[way_out])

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
        size: int | None
        base = strip_casts(address, offsets=True)
        if isinstance(base, GlobalVariable) and (size := _size_of(base)):
            return _Limit(size, f"{base.label} has {size} bytes", "enlarge it"), {base: 0}
        if (size := _sizes(op.module).get(op.function)) == 0:
            return _Limit(0, "the kernel asks for none", "call slm_init at its start"), {}
        if size:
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
        what = f"bytes {first}..{first + _reach(message)[1] - 1}" + " or further out" * varies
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


def _reach(message: Message) -> tuple[int, int]:
    """From a lane's address to its first byte, and from there to its end. A quad has gaps."""
    from genxpy.analysis.memory.view import plan_of

    if (layout := plan_of(message).layout) is None:
        return message.offset, message.size
    return message.offset + layout.offsets[0], layout.offsets[-1] - layout.offsets[0] + layout.size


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
    may_leave, (start, length) = False, _reach(message)
    for lane, address in enumerate(addresses if bases or not message.base else ()):
        flag = flags[lane % len(flags)].constant if flags else -1
        ends = sorted((address.low * message.scale, address.high * message.scale))
        low = ends[0] + start + (bases[0].low if bases else 0)
        high = ends[1] + start + (bases[0].high if bases else 0)
        if not size:  # no address is inside
            low = high = max(low, 0)
        if flag == 0 or 0 <= low <= high <= size - length:
            continue
        may_leave = True
        # Far out, the 32-bit sum may wrap round to an address inside.
        if (high < 0 or low > size - length) and -(1 << 31) <= low <= high < 1 << 32:
            (sure if flag else masked)[lane] = (min(low, high, key=abs), low < high)
    # A variable predicate may be there to skip these lanes, unless they are all there are.
    if not sure and masked and len(masked) == len(addresses):
        return masked, True, True
    return sure, may_leave, False


def _is_own(variable: GlobalVariable) -> bool:
    return variable.linkage in ("internal", "private")


def _size_of(variable: GlobalVariable) -> int:
    return variable.module.layout.size(variable.value_type) if variable.initializer else 0


@cached("module")
def _initialised(module: Module) -> dict[Function, dict[Value, int | None]]:
    """Each function's calls of `slm.init`, and what they pass."""
    found: dict[Function, dict[Value, int | None]] = {}
    inits = [f for f in module.functions if f.intrinsic and f.intrinsic.short_name == "slm.init"]
    for op in [user for init in inits for user in init.users]:
        if isinstance(op, Call) and op.arguments:
            found.setdefault(op.function, {})[op] = as_int(op.arguments[0])
    return found


@cached("module")
def _variables(module: Module) -> dict[Function, list[GlobalVariable]]:
    """The variables in shared local memory that each kernel reaches."""
    users = {
        variable: {op.function for op in variable.users if isinstance(op, Instruction)}
        for variable in module.variables
        if variable.address_space == _SLM_SPACE
    }
    groups = analysis.function_groups(module) if users else ()
    return {g.head: [v for v in users if not users[v].isdisjoint(g.functions)] for g in groups}


@cached("module")
def _sizes(module: Module) -> dict[Function, int]:
    """The most that any kernel that runs a function asks for. Absent if more may be added to it."""
    if any(variable.address_space == _SLM_SPACE for variable in module.variables):
        return {}
    kernels, initialised = {k.function: k for k in module.kernels}, _initialised(module)
    found: dict[Function, list[int | None]] = {}
    for group in analysis.function_groups(module):
        kernel, size = kernels.get(group.head), None
        asked = [n for f in group.functions for n in initialised.get(f, {}).values()]
        if kernel is not None and None not in asked and not _has_local_argument(kernel):
            # Only a front end's own 0 says that there is none.
            is_stated = "sycl_explicit_simd" in group.head.metadata
            size = max([kernel.slm_bytes, *filter(None, asked)]) or (0 if is_stated else None)
        for function in group.functions:
            found.setdefault(function, []).append(size)
    return {
        f: max(filter(None, sizes), default=0) for f, sizes in found.items() if None not in sizes
    }


def _has_local_argument(kernel: Kernel) -> bool:
    types = [argument.type for argument in kernel.function.arguments]
    return any(isinstance(type, PointerType) and type.address_space == _SLM_SPACE for type in types)
