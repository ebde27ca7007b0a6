"""Reads a direct call by splitting its text."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import Any, TypeAlias

from genxpy import ir
from genxpy.formats.text.quick.instructions import Parts, take_flags
from genxpy.formats.text.quick.tables import Miss, Operands, split, type_of
from genxpy.ir import ConstantInt
from genxpy.ir.instructions.calls import callee_class

_HEAD = re.compile(
    r"(?:(spir_func) )?([^@]+) @([-a-zA-Z$._][-\w$.]*)\(\)(?: #(\d{1,9}))?", re.ASCII
)

_Form: TypeAlias = tuple[ir.Function, ir.Signature, tuple[str, ...], type[ir.Call], int]
"""All of a call but its arguments: callee, detail, flags, its class if its strides are constant,
and where those start among the arguments (0 unless it is a region)."""


@lru_cache(maxsize=4096)
def _head(text: str) -> tuple[Any, ...]:
    """The tail marker, flags, convention, result type, callee and attribute group of a call."""
    tail = "tail" if text.startswith("tail call ") else None
    flags, text = take_flags(text.removeprefix("tail call " if tail else "call "))
    if not (match := _HEAD.fullmatch(text)):
        raise Miss
    return (tail, flags, *match.groups())


class CallReader:
    def __init__(self, operands: Operands) -> None:
        self.operand, self.parser = operands.__getitem__, operands.tables.parser
        self.constant_lists = operands.tables.constant_lists
        self.forms: dict[str, _Form] = {}

    def read(self, word: str, text: str) -> tuple[*Parts, tuple[ir.Value, ...]]:
        """`word` is `call` or `tail`. The last part is the operands that may keep a use list."""
        head, _, listed = text.partition("(")
        while "@" not in head and listed:  # the bracket was part of the result's type
            more, _, listed = listed.partition("(")
            head += "(" + more
        listed, closer, suffix = listed.rpartition(")")
        key = f"{word} {head}({closer}{suffix}"
        callee, signature, flags, kind, strides = self.forms.get(key) or self._form(key)
        # Most calls end in constants that other calls end in too, so one lookup finds them all.
        cut = listed.find(", ", listed.rfind("%"))
        rest = listed[cut + 2 :] if cut > 0 else ""
        if rest and listed[0] != "m" and "@" not in rest:
            listed, (constants, types) = listed[:cut], self.constant_lists[rest]
        else:
            constants = types = ()
        used: tuple[ir.Value, ...]
        if listed and "," not in listed:
            used = (first := self.operand(listed), callee)
            operands, types = (first, *constants, callee), (first.type, *types)
        else:
            used = tuple(map(self.operand, split(listed)))
            operands, types = (*used, *constants, callee), tuple(map(type_of, used)) + types
            used += (callee,)
        function_type = signature[0]
        if types != function_type.parameters:
            raise Miss
        if strides:
            width = operands[strides + 1]
            fixed = type(operands[strides]) is type(operands[strides + 2]) is ConstantInt
            if not (fixed and type(width) is ConstantInt and width.value > 0):
                kind = ir.GenXIntrinsic
        return kind, function_type.result, operands, signature, flags, used

    def _form(self, key: str) -> _Form:
        tail, flags, convention, result, name, group = _head(key)
        module = self.parser.module
        callee = module._symbols.get(name)
        if not isinstance(callee, ir.Function) or callee.type.address_space:
            raise Miss
        type = callee.value_type
        if type.variadic or type.result.text != result or module.layout.default_space("P"):
            raise Miss
        attributes = self.parser.attributes.group_attributes(group)
        signature = ir.Signature(type, tail, convention, ir.NO_ATTRIBUTES, (), attributes)
        kind = callee_class(callee.intrinsic, type)
        strides = kind._first_stride if issubclass(kind, ir.RegionCall) else 0
        form = self.forms[key] = (callee, signature, flags, kind, strides)
        return form
