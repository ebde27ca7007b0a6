"""Gives values the names that they have in the kernel's own source."""

from __future__ import annotations

from genxpy.analysis.source.location import is_own
from genxpy.ir import Argument, Function, Instruction, MDNode, Value, analysis
from genxpy.transforms.debug_info import descriptions, parts

_CAPTURED = "_arg_"  # SYCL's front end puts it before the name of what a kernel captures


def source_name(value: Value) -> str | None:
    """The C++ variable that holds it, if debug info says."""
    if not isinstance(value, (Argument, Instruction)):
        return None
    name = _names(value.function).get(value)
    if isinstance(value, Argument) and (name or value.name or "").startswith(_CAPTURED):
        return (name or value.name or "").removeprefix(_CAPTURED) or None
    return name


def named(value: Value) -> str:
    """Its label, and its name in the source: `%3 (total)`."""
    name = source_name(value)
    return f"{value.label} ({name})" if name and value.label != f"%{name}" else value.label


@analysis("function")
def _names(function: Function) -> dict[Value, str]:
    names: dict[Value, str] = {}
    for _, holder, value in descriptions(function.blocks) if "dbg" in function.metadata else ():
        variable = parts(holder)[1]
        name = variable.field("name") if isinstance(variable, MDNode) else None
        if isinstance(name, str) and name != "this":
            assert isinstance(variable, MDNode)
            if name.startswith(_CAPTURED) or is_own(variable):
                names.setdefault(value, name)
    return names
