"""A module on one screen: its kernels, groups, pressure and intrinsics."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from genxpy.analysis import cycles, function_groups, register_pressure, uniformity
from genxpy.analysis.source.demangle import demangle
from genxpy.diagnostics import printable
from genxpy.genx import Target
from genxpy.ir import CallSite, Function, Kernel, Module, RegionCall
from genxpy.view.terminal import counted

_HEADINGS = ("function", "blocks", "instructions", "regions", "loops", "divergent", "registers")
_WIDEST_NAME = 60
_LARGEST_VALUES = 3
_DEFAULT_REGISTERS = 128


def title(function: Function) -> str:
    return printable(demangle(function.name) if function.name else function.label)


def register_bytes(target: Target | None) -> int:
    """With no target, that of the smaller registers."""
    return target.grf_bytes if target else 32


def register_count(target: Target | None) -> int:
    return target.registers if target else _DEFAULT_REGISTERS


def summary_text(module: Module, functions: Sequence[Function], target: Target | None) -> str:
    kernels = {kernel.function: kernel for kernel in module.kernels}
    calls = Counter(
        op.callee for f in functions for op in f.instructions if isinstance(op, CallSite)
    )
    size = sum(len(function.instructions) for function in functions)
    counts = [counted(sum(f in kernels for f in functions), "kernel")]
    counts += [counted(len(functions), "function"), counted(size, "instruction")]
    known = target or module.target
    where = f"target {known}" if known else "no target (choose one with --target)"
    lines = [f"{module.path}: {', '.join(counts)}; {where}"]
    wanted = set(functions)
    for group in function_groups(module):
        if wanted.intersection(group.functions):
            kernel = kernels.get(group.head)
            lines += ["", f"{'kernel' if kernel else 'stack call'} {title(group.head)}"]
            lines += _kernel(kernel) if kernel else []
            if members := ", ".join(map(title, group.functions[1:])):
                lines.append(f"  group      with the subroutines {members}")
            lines += _pressure(group.head, target or group.head.target or known)
    if functions:
        rows = [_function(function, target or function.target or known) for function in functions]
        lines += ["", *_table([_HEADINGS, *rows])]
        lines.append("(divergent: branches; registers: the most that are live at once)")
    named: Counter[str] = Counter()
    for callee, count in calls.items():
        if isinstance(callee, Function) and callee.is_declaration:
            named[callee.intrinsic.name if callee.intrinsic else title(callee)] += count
    if named:
        ranked = sorted(named.items(), key=lambda pair: (-pair[1], pair[0]))
        lines += ["", *_table([("intrinsic", "calls"), *[(n, f"{c:,}") for n, c in ranked]])]
    return "\n".join(map(printable, lines)) + "\n"


def _kernel(kernel: Kernel) -> list[str]:
    lines = []
    for index, argument in enumerate(kernel.arguments):
        parts = (argument.value.type, argument.value.label, argument.description)
        lead = "" if index else "arguments"
        lines.append(f"  {lead:<10} {' '.join([str(part) for part in parts if part])}")
    if kernel.slm_bytes:
        lines.append(f"  memory     {kernel.slm_bytes:,} bytes of shared local memory")
    if kernel.named_barriers:
        lines.append(f"  barriers   {kernel.named_barriers}")
    return lines


def _pressure(function: Function, target: Target | None) -> list[str]:
    pressure = register_pressure(function, target)
    if not pressure.at or not pressure.peak:
        return []
    share = f"{pressure.registers} of {register_count(target)} registers"
    largest = ", ".join(
        f"{title(value) if isinstance(value, Function) else value.label} ({size:,})"
        for value, size in pressure.live[:_LARGEST_VALUES]
    )
    return [
        f"  pressure   {share} of {pressure.grf_bytes} bytes, at line {pressure.at.line}",
        f"             {pressure.peak:,} bytes are live; the largest: {largest}",
    ]


def _function(function: Function, target: Target | None) -> tuple[str, ...]:
    blocks, ops = function.blocks, function.instructions
    forks = [block for block in blocks if len(block.successors) > 1]
    numbers = (
        len(blocks),
        len(ops),
        sum(isinstance(op, RegionCall) for op in ops),
        len(list(cycles(function))),
        sum(uniformity(function).has_divergent_terminator(block) for block in forks),
        register_pressure(function, target).registers,
    )
    return title(function), *[f"{number:,}" for number in numbers]


def _table(rows: list[tuple[str, ...]]) -> list[str]:
    names = [
        row[0] if len(row[0]) <= _WIDEST_NAME else row[0][: _WIDEST_NAME - 3] + "..."
        for row in rows
    ]
    first = max(map(len, names))
    widths = [max(len(row[column]) for row in rows) for column in range(1, len(rows[0]))]
    return [
        "  ".join([name.ljust(first), *map(str.rjust, row[1:], widths)])
        for name, row in zip(names, rows, strict=True)
    ]
