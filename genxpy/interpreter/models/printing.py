"""The models of `printf`, and of the message of a failed `assert`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from genxpy.interpreter.models.model import Model, acts
from genxpy.interpreter.models.pointers import locate
from genxpy.interpreter.state import access
from genxpy.interpreter.state.access import Request
from genxpy.interpreter.state.thread import Thread
from genxpy.ir import Call, PointerType, Type
from genxpy.runtime.errors import NoModel, Trap, UndefinedBehavior, require
from genxpy.runtime.values import Vector, number, scalar, to_python, width_of

_CONVERSION = re.compile(r"%([-+ #0]*\d{0,3}(?:\.\d{0,3})?)(?:v\d+)?(?:hh|hl|h|ll|l|z)?([a-zA-Z%])")


def _string(thread: Thread, type: Type, pointer: Vector) -> str:
    space, address = locate(type, pointer)
    text = bytearray()
    while byte := number(access.read(thread, Request(space, [address + len(text)], 1)), "the text"):
        text.append(byte)
    return text.decode(errors="replace")


def _printf(thread: Thread, op: Call, *operands: Vector) -> Vector:
    require(operands and isinstance(op.operands[0].type, PointerType))
    rest = zip(op.arguments[1:], operands[1:], strict=True)

    def convert(match: re.Match[str]) -> str:
        flags, letter = match.groups()
        if letter == "%":
            return "%"
        argument, lanes = next(rest, (None, None))
        if argument is None or lanes is None or letter not in "diouxXfFeEgGcsp":
            raise NoModel(f"`{match[0]}` in the format has no model, or no argument")
        if letter == "s":
            return f"%{flags}s" % _string(thread, argument.type, lanes)
        values: Any = to_python(lanes, argument.type)
        mask = (1 << (8 if letter == "c" else lanes.value.width)) - 1
        spec = "%#x" if letter == "p" else f"%{flags}{letter}"
        try:
            return ",".join(
                "undef" if x is None else spec % (x & mask if letter in "ouxXc" else x)
                for x in (values if isinstance(values, list) else [values])
            )
        except (TypeError, ValueError, OverflowError):
            raise UndefinedBehavior(f"`{match[0]}` cannot print a {argument.type}") from None

    thread.machine.print(
        _CONVERSION.sub(convert, _string(thread, op.operands[0].type, operands[0]))
    )
    return scalar(width_of(op.type, thread.layout), 0)


def _assertion(thread: Thread, op: Call, condition: Vector, *_: Vector) -> None:
    raise Trap(f"the assertion `{_string(thread, op.operands[0].type, condition)}` fails")


def models() -> Iterator[Model]:
    yield Model("__assert_fail", "stops the run with an error", _assertion, acts(4))
    yield Model(
        "__spirv_ocl_printf", "prints to standard output", _printf, "v:v+", is_external=True
    )
