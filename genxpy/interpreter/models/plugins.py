"""Calls the models that plugins give with the hook `genxpy_models`."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping
from functools import partial
from itertools import repeat
from typing import Any

import numpy as np

from genxpy.diagnostics import GenxpyError
from genxpy.genx.catalogue import plain_name
from genxpy.interpreter.state import access
from genxpy.interpreter.state.access import Request
from genxpy.interpreter.state.thread import Thread
from genxpy.ir import VOID, Call, Function, Instruction, IntType, Module, Type
from genxpy.runtime.errors import ExecutionError
from genxpy.runtime.memory import GLOBAL
from genxpy.runtime.values import defined, from_python, of_bytes, to_python


class Memory:
    """Global memory, for a model that has a parameter named `memory`."""

    def __init__(self, thread: Thread) -> None:
        self._thread = thread

    def read(self, address: int, size: int) -> bytes:
        if size <= 0:
            return b""
        data = access.read(self._thread, Request(GLOBAL, [address % 2**64], size))
        return bytes(defined(data, "a byte that the model reads"))

    def write(self, address: int, data: bytes) -> None:
        if data := bytes(data):
            access.write(
                self._thread, Request(GLOBAL, [address % 2**64], len(data)), of_bytes(data)
            )


class PluginModels:
    def __init__(self, module: Module) -> None:
        self._models: dict[str, Callable[..., Any]] = {}
        self._found: dict[Function, Callable[..., Any] | None] = {}
        for implementation in reversed(module.host.implementations("genxpy_models")):
            given = implementation() or {}
            if not isinstance(given, Mapping) or not all(map(callable, given.values())):
                raise GenxpyError("genxpy_models must return a dict from names to functions")
            self._models.update(given)

    def __bool__(self) -> bool:
        return bool(self._models)

    def find(self, op: Instruction) -> Callable[..., Any] | None:
        callee = op.callee if isinstance(op, Call) else None
        if not isinstance(callee, Function) or not callee.is_declaration:
            return None
        if callee not in self._found:
            model = self._look_up(callee)
            self._found[callee] = model and partial(_call, model)
        return self._found[callee]

    def _look_up(self, callee: Function) -> Callable[..., Any] | None:
        """By the longest prefix that ends at a dot, but never by a part of a known intrinsic."""
        name = callee.name or ""
        shortest = len(callee.intrinsic.name) if callee.intrinsic else 1
        while len(name) >= shortest and name not in self._models:
            name = name.rpartition(".")[0]
        if len(name) < shortest:
            name = plain_name(callee.name or "")
        return self._models.get(name)


def _call(model: Callable[..., Any], thread: Thread, op: Call, arguments: list[Any]) -> Any:
    values = [to_python(x, v.type) for x, v in zip(arguments, op.arguments, strict=True)]
    try:
        result = model(*values, **({"memory": Memory(thread)} if _wants_memory(model) else {}))
    except ExecutionError:
        raise
    except Exception as error:
        error.add_note(f"in the model of {op.callee.label}, called at {op.location}")
        raise
    if op.type is VOID:
        return None
    try:
        return from_python(_wrapped(result, op.type), op.type, thread.layout)
    except ValueError as error:
        reason = f"the model of {op.callee.label} gave no {op.type}: {error}"
        raise ExecutionError(reason) from None


def _wants_memory(model: Callable[..., Any]) -> bool:
    try:
        return "memory" in inspect.signature(model).parameters
    except ValueError:  # a built-in function
        return False


def _wrapped(result: Any, type: Type) -> Any:
    """Integers wrap to the result's width, as they would on the hardware."""
    if isinstance(result, (np.ndarray, np.generic)):
        result = result.tolist()
    if isinstance(result, (list, tuple)):
        fields = getattr(type, "fields", ())
        types = fields if len(fields) == len(result) else repeat(getattr(type, "element", type))
        return list(map(_wrapped, result, types))
    if isinstance(result, int) and isinstance(type.scalar, IntType):
        return result % (1 << type.scalar.bits)
    return result
