"""Models of the operations that the table leaves out: memory, threads, barriers and DPAS."""

from __future__ import annotations

from functools import cache

from genxpy.interpreter.models import (
    barriers,
    dpas,
    extended,
    ids,
    messages,
    pointers,
    printing,
    specialization,
    traps,
)
from genxpy.interpreter.models.model import Model
from genxpy.ir import Call, InlineAsm

__all__ = ["Model", "find_model", "models"]

_PARTS = (pointers, messages, dpas, extended, ids, barriers, traps, printing, specialization)


@cache
def models() -> dict[str, Model]:
    return {model.name: model for part in _PARTS for model in part.models()}


def find_model(name: str, call: Call | None = None) -> Model | None:
    """The model of an opcode or of a call, if the call has the right kinds of operands for it."""
    if call and isinstance(call.callee, InlineAsm):
        name = f"asm {call.callee.text.strip()}"
    elif name.startswith("@genxpy."):
        name = ".".join(name[1:].split(".")[:3])
    model = models().get(name)
    return model if call is None or (model and model.accepts(call)) else None
