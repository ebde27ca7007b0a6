"""What the passes that aim at Gen code agree on: which functions they work on, and how."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeAlias

from genxpy.framework import Pass
from genxpy.genx import Target
from genxpy.ir import Builder, Function, Instruction, Module, Value, zero
from genxpy.passes.region_shapes import settle, unsettled_functions

_MOST_ROUNDS = 8


class Rewrite(NamedTuple):
    """A change that is planned, so that one analysis of a function serves for many."""

    name: str
    op: Instruction
    apply: Callable[[], object]


Step: TypeAlias = Callable[[Function, Target], Iterable[Rewrite]]


def opaque_copy(build: Builder, value: Value) -> Value:
    """The same integers, by a GenX shift by 0. LLVM cannot see through it; it leaves no code."""
    from genxpy.analysis.cost.operations import OPAQUE_COPY

    return build.intrinsic(OPAQUE_COPY, value, zero(value.type), type=value.type)


def _is_vector_code(function: Function) -> bool:
    """Whether Intel's vector compiler builds it. No other knows the GenX intrinsics."""
    module = function.module
    if "VCFunction" in function.attributes or "CMGenxMain" in function.attributes:
        return True
    return "genx.kernels" in module.named_metadata or (module.triple or "").startswith("genx")


def _is_legalized(module: Module) -> bool:
    return any(f.operation and "late" in f.operation.traits for f in module.functions)


class GenPass(Pass):
    """A pass that takes its steps on each function, until they find nothing more.

    It leaves alone what is not vector code, what Intel's compiler has legalized already, and
    modules in which an instruction's place matters: those with SIMD control flow or registers.
    """

    def steps(self) -> list[Step]:
        raise NotImplementedError

    def run(self, module: Module) -> None:
        if module.has_registers_or_simd_flow or module.layout.big_endian or _is_legalized(module):
            return
        from genxpy.analysis.cost.operations import target_for

        for function in filter(_is_vector_code, unsettled_functions(module, self.name)):
            for _ in range(_MOST_ROUNDS):
                version = function.version
                for step in self.steps():
                    self._take(step, function, target_for(function))
                if function.version == version:
                    settle(function, self.name)
                    break

    def _take(self, step: Step, function: Function, target: Target) -> None:
        from genxpy.framework.rewrite.driver import apply_patterns

        version = function.version
        for name, op, apply in list(step(function, target)):
            if not op.is_erased and self.may_rewrite(op):
                apply()
                self.count(name)
        if function.version != version:
            apply_patterns(function, (), erase_dead=True)
