"""Compares what two modules say about a global, beside a function's body."""

from __future__ import annotations

from collections.abc import Hashable
from typing import NamedTuple

from genxpy.checker.initial_globals import CONSTRUCTORS, Byte, InitialGlobals
from genxpy.checker.promises import declared_claims
from genxpy.checker.spelling import PROMISES, Spelling
from genxpy.ir import (
    Attributes,
    Constant,
    Function,
    GlobalValue,
    GlobalVariable,
    MDNode,
    Module,
    Poison,
    Undef,
    is_debug_intrinsic,
)

# These steer an optimizer or a linker, and change no result.
_ADVICE = frozenset({
    "noinline", "alwaysinline", "inlinehint", "optnone", "optsize", "minsize", "cold", "hot",
    "uwtable", "dso_local", "unnamed_addr", "local_unnamed_addr", "comdat", "genx_intrinsic_id",
    "internal_intrinsic_id",
})  # fmt: skip
_UNSEEN_INSIDE = frozenset({"fastcc", "spir_func", "private", "internal"})
"""No other module can tell if an internal function changes among these."""
_FUSING = "opencl.enable.FP_CONTRACT"


class Change(NamedTuple):
    what: str
    shows_in_a_run: bool
    """Whether a run can stand in for a proof. The interpreter ignores what the compiler reads."""


class Interfaces:
    def __init__(self, before: Module, after: Module) -> None:
        self.modules = before, after
        self.spelling = Spelling()
        self.initials = InitialGlobals(before), InitialGlobals(after)
        self.globals = [{value.label: value for value in module.globals} for module in self.modules]
        self._entries = [self._kernel_entries(module) for module in self.modules]

    def of_modules(self) -> Change | None:
        """A change that bears on every function."""
        before, after = self.modules
        if _architecture(before) != _architecture(after):
            return Change("the target triple changed", False)
        if _FUSING in after.named_metadata and _FUSING not in before.named_metadata:
            return Change(f"!{_FUSING} now lets every multiply and add be fused", False)
        for key in ("target datalayout", "module asm"):
            if before.directive(key) != after.directive(key):
                return Change(f"the {key} changed", True)
        first, second = [self.spelling.key(tuple(initial.pending)) for initial in self.initials]
        return None if first == second else Change(f"the list @{CONSTRUCTORS} changed", True)

    def change(self, label: str) -> Change | None:
        """How a global of AFTER differs from the one of BEFORE that has its name."""
        before, after, key = self.globals[0].get(label), self.globals[1][label], self.spelling.key
        if isinstance(after, Function) and after.is_declaration:
            # A new declaration comes with new calls, and its claims are weighed at those.
            if isinstance(before, Function) and (
                claims := sorted(declared_claims(after) - declared_claims(before))
            ):
                return Change(f"{label} is newly declared `{', '.join(claims)}`", False)
            if after.intrinsic:
                return None  # the catalogue says what it does
        if before is None:
            is_builtin = label.startswith("@llvm.") and isinstance(after, Function)
            return None if is_builtin else Change(f"{label} is new", True)
        if type(before) is not type(after) or before.address_space != after.address_space:
            return Change(f"{label} is another kind of global", True)
        if isinstance(before, GlobalVariable) and isinstance(after, GlobalVariable):
            if before.is_constant and not (after.is_constant or after.is_internal):
                return Change(f"other modules may now write {label}", False)
            if found := self.contents(before, after):
                return found
        elif key((before.value_type, before.operands)) != key((after.value_type, after.operands)):
            return Change(f"the type or the target of {label} changed", True)
        if isinstance(before, Function) and isinstance(after, Function):
            if before.is_declaration != after.is_declaration:
                return Change(f"{label} has a body on one side only", True)
            if self._entries[0].get(label) != self._entries[1].get(label):
                return Change(f"the kernel metadata of {label} changed", False)
        (old_promises, old), (new_promises, new) = self._words(before, 0), self._words(after, 1)
        if old != new:
            names = sorted({str(word[1]) for word in old ^ new})
            hidden = before.is_internal and _UNSEEN_INSIDE.issuperset(names)
            return Change(f"the attributes of {label} changed: {', '.join(names)}", hidden)
        if not new_promises <= old_promises:
            names = sorted({str(word[1]) for word in new_promises - old_promises})
            return Change(f"{label} makes new promises: {', '.join(names)}", "noalias" not in names)
        return None

    def _words(self, value: GlobalValue, side: int) -> tuple[set[_Word], set[_Word]]:
        """What may be dropped, and what must stay."""
        lists: list[Attributes] = [value.attributes]
        if isinstance(value, Function):
            lists += [value.result_attributes, *[a.attributes for a in value.arguments]]
        words: set[_Word] = {
            (index, attribute.name, self.spelling.key(attribute.value))
            for index, attributes in enumerate(lists)
            for attribute in attributes
        }
        words |= {(None, word, None) for word in value.qualifiers if word != "external"}
        words |= {(None, name, text) for name, text in value.properties.items()}
        words |= {(None, kind, key) for kind, key in self.spelling.attachments(value)}
        if isinstance(value, GlobalVariable):
            words -= {(None, "global", None), (None, "constant", None)}
            if self.initials[side].is_unchanging(value) and value.is_constant:
                known = self.globals[0].get(value.label)
                if not (
                    isinstance(known, GlobalVariable) and self.initials[0].is_unchanging(known)
                ):
                    words.add((None, "readonly", None))
        words = {word for word in words if word[1] not in _ADVICE}
        promises = {word for word in words if word[1] in PROMISES and word[:2] != (None, "align")}
        return promises, words - promises

    def contents(self, before: GlobalVariable, after: GlobalVariable) -> Change | None:
        """How the first contents of a variable changed."""
        key = self.spelling.key
        if key(before.value_type) != key(after.value_type):
            return Change(f"the type of {after.label} changed", True)
        untouched = (
            before not in self.initials[0].constructed and after not in self.initials[1].constructed
        )
        if untouched and key(before.initializer) == key(after.initializer):
            return None
        changed = f"the initial value of {after.label} changed"
        old, new = self.initials[0].image(before), self.initials[1].image(after)
        if old is None or new is None:
            return Change(changed, True)
        for at in sorted(old.keys() | new.keys()):
            if not self._refines(old.get(at, 0), new.get(at, 0)):
                return Change(f"{changed} at byte {at}", False)  # no input may read that byte
        return None

    def _refines(self, before: Byte, after: Byte) -> bool:
        if isinstance(before, tuple) and isinstance(before[0], Undef):
            is_poison = isinstance(after, tuple) and isinstance(after[0], Poison)
            return isinstance(before[0], Poison) or not is_poison
        return self.spelling.key(before) == self.spelling.key(after)

    def _kernel_entries(self, module: Module) -> dict[str, list[Hashable]]:
        """For each global, the named metadata that lists it, such as `!genx.kernels`."""
        found: dict[str, list[Hashable]] = {}
        for name, nodes in sorted(module.named_metadata.items()):
            for node in () if name.startswith("llvm.dbg") else nodes:
                for item in node.operands if isinstance(node, MDNode) else ():
                    for value in item.globals if isinstance(item, Constant) else ():
                        found.setdefault(value.label, []).append(
                            (name, self.spelling.metadata(node))
                        )
        return found


_Word = tuple[int | None, str, Hashable]


def _architecture(module: Module) -> list[str]:
    """The triple, in which parts that are `unknown` may be left out."""
    parts = (module.directive("target triple") or "").split("-")
    return [part for part in parts if part not in ("", "unknown")]


def mentioned(value: GlobalValue) -> list[str]:
    """The globals that a body, an initializer or an alias names."""
    found = {g.label: None for v in value.operands if isinstance(v, Constant) for g in v.globals}
    seen = set()
    for op in value.instructions if isinstance(value, Function) else ():
        for operand in op.operands:
            if isinstance(operand, Constant) and operand not in seen and not is_debug_intrinsic(op):
                seen.add(operand)
                found.update({g.label: None for g in operand.globals})
    return list(found)
