"""`Operation`: the one record of what an opcode, an intrinsic or a built-in function is."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple, NoReturn

from genxpy.diagnostics import GenxpyError, did_you_mean
from genxpy.genx.restrictions import Restriction, restrictions_of
from genxpy.genx.targets import Target
from genxpy.genx.traits import TRAITS

OVERLOADED = frozenset({"any", "anyint", "anyfloat", "anyvector", "anyptr"})
"""Type patterns that add their type to the name, result first. `$N` repeats the Nth of them."""
_FIXED = r"\?|\.\.\.|(v\d+:)?(i\d+|half|bfloat|float|double)|intvector|ptr_\w+"
_FORMULA = r"any(int|float)( (anyint|anyfloat|\$\d))+( i\d+)*"
_FLAGS = frozenset({"side-effects", "may-not-return", "convergent", "translated"})
_MEMORY = ("none", "read", "write", "readwrite", "declared")


class Intrinsic(NamedTuple):
    """One intrinsic, under its `name` without the mangled types.

    `retired` marks one that Intel has removed. `is_internal` is true of `llvm.vc.internal.*`.
    """

    name: str
    results: tuple[str, ...] = ()
    """Type patterns: none for `void`, several for a struct."""
    arguments: tuple[str, ...] = ()
    """Type patterns. A last `...` stands for any further arguments."""
    memory: str = "readwrite"
    """`none`, `read`, `write` or `readwrite`."""
    flags: frozenset[str] = frozenset()
    """Of `side-effects`, `may-not-return`, `convergent` and `translated`."""
    requires: tuple[str, ...] = ()
    """Terms for `Target.meets`."""
    retired: bool = False

    @property
    def is_internal(self) -> bool:
        return self.name.startswith("llvm.vc.internal.")

    @property
    def short_name(self) -> str:
        """The name without `llvm.genx.` or `llvm.vc.internal.`."""
        return self.name.removeprefix("llvm.genx.").removeprefix("llvm.vc.internal.")

    def runs_on(self, target: Target) -> bool:
        """Whether the target has it, or the compiler translates it to something that it has."""
        translated = "translated" in self.flags and target.has("TranslateLegacyMessages")
        return translated or target.meets(self.requires)


class Operation:
    """All that is known of one operation. The arguments are the columns of the built-in tables:

        Operation("llvm.genx.mean", "anyint", "$0 a, $0 b", meaning=lambda a, b: (a + b) >> 1)

    `result` is a type pattern, `void`, or several patterns in braces for a struct. Each of
    `operands` is a pattern and a name. `traits` and `requires` are words with spaces between them.
    `meaning` computes a lane of the result from that lane of the operands; an operation that has
    one is lanewise, and touches no memory.
    """

    name: str
    """An opcode, or a function's name without its mangled types."""
    memory: str
    """`none`, `read`, `write` or `readwrite`; `declared` leaves it to the function's attributes."""
    meaning: Callable[..., Any] | None
    """The formula for one lane, if the record itself holds it."""
    summary: str
    """What the formula computes, in a few words."""

    def __init__(
        self,
        name: str,
        result: str = "void",
        operands: str = "",
        memory: str | None = None,
        traits: str = "",
        requires: str = "",
        *,
        meaning: Callable[..., Any] | None = None,
        summary: str = "",
    ) -> None:
        # The text is split on first use: a module needs few of the built-in records.
        self.name, self.meaning, self.summary = name, meaning, summary
        self.memory = memory or ("none" if meaning else "readwrite")
        self._result, self._operands = result, operands
        self._traits, self._requires = traits, requires

    def __repr__(self) -> str:
        return f"<Operation {self}>"

    def __str__(self) -> str:
        return f"{self._result} {self.name}({self._operands})"

    @cached_property
    def results(self) -> tuple[str, ...]:
        """Type patterns: none for `void`, several for a struct."""
        return () if self._result == "void" else tuple(self._result.strip("{}").split())

    @cached_property
    def arguments(self) -> tuple[str, ...]:
        """The operands' type patterns. `?` is unstated, and a last `...` is any further ones."""
        return tuple([words[0] if words[1:] or words == ["..."] else "?" for words in self._words])

    @cached_property
    def operands(self) -> tuple[str, ...]:
        """The operands' names, in order."""
        return tuple([words[-1] for words in self._words if words != ["..."]])

    @property
    def _words(self) -> list[list[str]]:
        return [words for operand in self._operands.split(",") if (words := operand.split())]

    @cached_property
    def traits(self) -> frozenset[str]:
        """Words such as `lanewise`, `commutative`, `convergent` and `moves-lanes`."""
        return frozenset(self._traits.split() + ["lanewise"] * (self.meaning is not None))

    @cached_property
    def requires(self) -> tuple[str, ...]:
        """What a target must have, as terms for `Target.meets`."""
        return tuple(self._requires.split())

    @cached_property
    def restrictions(self) -> tuple[Restriction, ...]:
        """The rules of the hardware and the compiler on its operands. Each has its `text`."""
        return restrictions_of(self.name)

    @cached_property
    def intrinsic(self) -> Intrinsic | None:
        """The same facts as an `Intrinsic`; `None` for LLVM's and SPIR-V's own operations."""
        flags, retired = self.traits & _FLAGS, "retired" in self.traits
        return Intrinsic(
            self.name, self.results, self.arguments, self.memory, flags, self.requires, retired
        )

    def takes(self, count: int) -> bool:
        """Whether that is a right number of operands."""
        named = len(self.operands)
        return count == named or count > named < len(self.arguments)


def record_of(intrinsic: Intrinsic, replaced: Operation | None) -> Operation:
    """A bare `Intrinsic` keeps the operand names and traits of a record of the same arity."""
    name, results, patterns, memory, flags, requires, retired = intrinsic
    names = [f"p{n}" for n in range(len(patterns))]
    traits = {flag if flag in _FLAGS else "side-effects" for flag in flags}
    if replaced and len(replaced.arguments) == len(patterns):
        names[: len(replaced.operands)] = replaced.operands
        traits |= replaced.traits - _FLAGS - {"retired"}
    record = Operation(
        name,
        f"{{{' '.join(results)}}}" if len(results) > 1 else "".join(results) or "void",
        ", ".join(p if p == "..." else f"{p} {n}" for p, n in zip(patterns, names, strict=True)),
        memory,
        " ".join([*traits, *["retired"] * retired]),
        " ".join(requires),
    )
    record.intrinsic = intrinsic
    return record


def check_record(record: Operation) -> None:
    """Refuse a record that is misspelt, or that disagrees with itself."""

    def refuse(problem: str) -> NoReturn:
        raise GenxpyError(f"the record of {record.name} {problem}")

    columns = (record.name, record._result, record._operands, record._traits, record._requires)
    if not all(isinstance(column, str) for column in columns):
        refuse('must give its columns as text, such as traits="commutative placed"')
    patterns = (*record.results, *record.arguments)
    repeats = [f"${n}" for n in range(sum(pattern in OVERLOADED for pattern in patterns))]
    for pattern in patterns:
        if pattern not in (*OVERLOADED, *repeats) and not re.fullmatch(_FIXED, pattern):
            refuse(f"has the unknown type pattern '{pattern}'{did_you_mean(pattern, OVERLOADED)}")
    for name in record.operands:
        if (
            not name.isidentifier()
            or name in (*OVERLOADED, "type", "name")
            or record.operands.count(name) > 1
        ):
            refuse(f"cannot call an operand '{name}': write a type pattern and a name of its own")
    for trait in sorted(record.traits - TRAITS.keys()):
        refuse(f"has the unknown trait '{trait}'{did_you_mean(trait, TRAITS)}")
    if record.meaning and record.traits & {"moves-lanes", "reduction"}:
        refuse("has a meaning for each lane, so it cannot move lanes or reduce them")
    if "commutative" in record.traits and len(record.operands) < 2:
        refuse("is commutative, but has fewer than two operands")
    if record.memory not in _MEMORY:
        refuse(f"has the memory effect '{record.memory}', not one of {', '.join(_MEMORY)}")
    if record.meaning and record.memory != "none":
        refuse("has a meaning, so it cannot touch memory; use genxpy_models for that")
    if record.meaning and (
        len(record.results) != 1 or not re.fullmatch(_FORMULA, " ".join(patterns))
    ):
        refuse("has a meaning, so its types must be anyint, anyfloat or $N, then constants like i8")
    if record.meaning:
        from inspect import signature

        try:
            formula = signature(record.meaning)
            formula.bind(*record.operands, **{"type": None} if "type" in formula.parameters else {})
        except TypeError:
            refuse(f"has a meaning that must take {', '.join(record.operands)}")
