"""The C++ names of `__spirv_*` functions, by which LLVM IR spells what it has no opcode for."""

from __future__ import annotations

import re
from collections.abc import Iterable

from genxpy.ir.values.types import PointerType, StructType, Type, VectorType

_SCALARS = {
    "void": "v", "i1": "b", "i8": "c", "i16": "s", "i32": "i", "i64": "l",
    "half": "Dh", "float": "f", "double": "d", "bfloat": "DF16b",
}  # fmt: skip


def mangled_name(name: str, parameters: Iterable[Type]) -> str:
    seen: list[str] = []
    return f"_Z{len(name)}{name}{''.join(_mangle(type, seen)[1] for type in parameters) or 'v'}"


def _mangle(type: Type, seen: list[str]) -> tuple[str, str]:
    """The type in full, and with back references to the parts in `seen`."""
    if type.text in _SCALARS:
        return _SCALARS[type.text], _SCALARS[type.text]
    if isinstance(type, VectorType):
        return _wrap(f"Dv{type.count}_", _mangle(type.element, seen), seen)
    if isinstance(type, PointerType) and type.pointee:
        inner = _mangle(type.pointee, seen)
        if type.address_space:
            inner = _wrap(f"U3AS{type.address_space}", inner, seen)
        return _wrap("P", inner, seen)
    name = re.sub(r"\W", "_", str(type.name) if isinstance(type, StructType) else type.text)
    return _wrap(f"{len(name) + 1}_{name}", ("", ""), seen)


def _wrap(prefix: str, inner: tuple[str, str], seen: list[str]) -> tuple[str, str]:
    full = prefix + inner[0]
    if full not in seen:
        seen.append(full)
        return full, prefix + inner[1]
    index = seen.index(full)
    return full, f"S{index - 1}_" if index else "S_"
