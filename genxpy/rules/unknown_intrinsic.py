"""The rule `unknown-intrinsic`."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from genxpy.framework import Rule
from genxpy.ir import Call, Function, Module

if TYPE_CHECKING:
    from genxpy.diagnostics import Severity

_PREFIXES = ("llvm.genx.", "llvm.vc.internal.")
_MOST_GUESSES = 100


class UnknownIntrinsic(Rule):
    """A call names a GenX intrinsic that does not exist."""

    name = "unknown-intrinsic"

    def visit_module(self, module: Module) -> None:
        guesses: dict[str, list[str]] = {}
        for function in module.functions:
            name, intrinsic = function.name or "", function.intrinsic
            if not name.startswith(_PREFIXES) or not function.is_declaration:
                continue
            stem = _stem(name)
            severity: Severity = "note"
            # A word where a mangled type is due makes it another name. Careless mangling doesn't.
            if intrinsic is None or stem[len(intrinsic.name) :].replace(".", "").isalpha():
                if stem not in guesses:
                    guesses[stem] = _near(stem, module) if len(guesses) < _MOST_GUESSES else []
                message, notes = f"{stem} is not a known intrinsic", _notes(function, guesses[stem])
                near = [name for name in guesses[stem] if not intrinsic or name != intrinsic.name]
                if not _is_from_compiler(function, near) and (near or not intrinsic):
                    severity = "warning"
            elif intrinsic.retired:
                message = f"{intrinsic.name} has been retired"
                notes = ["only older compilers know it; build the kernel again with a newer one"]
            else:
                continue
            for call in function.users:
                if isinstance(call, Call) and call.callee is function:
                    self.report(call, message, severity, notes)


def _stem(name: str) -> str:
    """The name without its mangled types."""
    mangled = r"\.(v\d+[a-z]\w*|[if]\d+\w*|bf16|[pa]\d\w*|sl?_.*|f_.*|isVoid|t\w+_.*|\d+)(\..*)?$"
    return re.sub(mangled, "", name[:256])


def _near(stem: str, module: Module) -> list[str]:
    from difflib import get_close_matches

    prefix = next((prefix for prefix in _PREFIXES if stem.startswith(prefix)), stem)
    known = [name[len(prefix) :] for name in module.catalogue.intrinsics if name.startswith(prefix)]
    return [prefix + name for name in get_close_matches(stem[len(prefix) :], known, 2, 0.8)]


def _is_from_compiler(function: Function, near: list[str]) -> bool:
    """A compiler numbers the intrinsics that it knows; its internal ones vary by version."""
    numbered = function.metadata
    return "internal_intrinsic_id" in numbered or ("genx_intrinsic_id" in numbered and not near)


def _notes(function: Function, near: list[str]) -> list[str]:
    effect = "Intel's compiler takes it for an outside function, or stops"
    if function.intrinsic:
        effect = f"Intel's compiler takes it for {function.intrinsic.name}, or stops"
    guess = f"; did you mean {' or '.join(near)}?" if near else ""
    return [effect + guess, "if it is newer than genxpy, add it with the genxpy_intrinsics hook"]
