"""Writes a module as SPIR-V 1.4, in the vector-compute dialect that Intel's compiler reads."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from genxpy.diagnostics import GenxpyError, Location
from genxpy.formats.spirv.writer.assembly import Unwritable
from genxpy.formats.spirv.writer.calls import is_operation
from genxpy.formats.spirv.writer.entry_points import entry_point, references
from genxpy.formats.spirv.writer.expansions import expand_intrinsics
from genxpy.formats.spirv.writer.flow import split_repeated_edges
from genxpy.formats.spirv.writer.functions import FunctionWriter
from genxpy.formats.spirv.writer.line_numbers import LineNumbers
from genxpy.formats.spirv.writer.omissions import metadata_kind
from genxpy.formats.spirv.writer.operations import translate
from genxpy.formats.spirv.writer.parameters import parameters
from genxpy.formats.spirv.writer.scope import Callee, Unit
from genxpy.formats.spirv.writer.variables import (
    write_annotations,
    write_variable,
    written_variables,
)
from genxpy.formats.text import copy_module
from genxpy.ir import (
    BinaryOp,
    Call,
    Function,
    FunctionType,
    GlobalAlias,
    GlobalValue,
    Instruction,
    Kernel,
    Module,
)
from genxpy.ir.containers.collector import paused
from genxpy.transforms.inlining import inline_call
from genxpy.transforms.structurizer import structurize

_G = TypeVar("_G", bound=GlobalValue)
_CAPABILITIES = ("Addresses", "Linkage", "Kernel", "VectorComputeINTEL", "VectorAnyINTEL")
# What the output says in its own way, and what only records where a module came from.
_KNOWN_METADATA = ("genx.kernel", "opencl.", "spirv.", "llvm.", "sycl-esimd-split-status")


def write_spirv(module: Module) -> bytes:
    """The module as SPIR-V. It must be valid IR, and it does not change.

    What is left out on purpose is added to `module.warnings`, as one message.
    """
    return write_numbered(module, None)


@paused()
def write_numbered(module: Module, places: dict[Location, int] | None) -> bytes:
    """With `places`, the compiler's assembly names each line of source by its number there."""
    copy = copy_module(module)
    _inline_kernels(copy)
    expand_intrinsics(copy)
    for function in copy.definitions:
        split_repeated_edges(function)
        structurize(function)
    unit = Unit(copy, translate)
    unit.line_numbers = None if places is None else LineNumbers(unit.out, places)
    _ModuleWriter(unit, module).write()
    data = unit.out.to_bytes()
    if (message := unit.omissions.message()) and message not in module.warnings:
        module.warnings.append(message)
    return data


def _inline_kernels(module: Module) -> None:
    """An entry point may not be called. One that is still called then is recursive."""
    kernels = [kernel.function for kernel in module.kernels]
    for kernel in kernels:
        for call in _calls_of(kernel):
            if call.function is not kernel:
                inline_call(call)


def _calls_of(function: Function) -> list[Call]:
    return [user for user in function.users if isinstance(user, Call) and user.callee is function]


class _ModuleWriter:
    def __init__(self, unit: Unit, original: Module) -> None:
        self._unit = unit
        self._original = original

    @contextmanager
    def _blaming(self, culprit: Callable[[], GlobalValue | Instruction]) -> Iterator[None]:
        try:
            self._unit.constants.line = culprit().line
            yield
        except (Unwritable, RecursionError) as error:
            at = culprit()
            what = at.label if isinstance(at, GlobalValue) else f"this {at.opcode}"
            why = error if isinstance(error, Unwritable) else "its types nest too deeply"
            place = Location(self._original.path, at.line)
            excerpt = self._original.source_line(at.line)
            raise GenxpyError(f"cannot write {what} as SPIR-V: {why}", place, excerpt) from None

    def _each(self, values: list[_G], write: Callable[[_G], object]) -> None:
        for value in values:
            with self._blaming(lambda value=value: value):  # type: ignore[misc]
                write(value)

    def write(self) -> None:
        unit, module, out = self._unit, self._unit.module, self._unit.out
        self._check_module()
        for capability in _CAPABILITIES:
            out.require(capability)
        addressing = out.enum("AddressingModel", f"Physical{unit.size_type.bits}")
        out.add("model", "MemoryModel", addressing, out.enum("MemoryModel", "OpenCL"))

        kernels = {kernel.function: kernel for kernel in module.kernels}
        functions = [f for f in module.functions if _is_written(f)]
        signatures = {f: parameters(f, kernels.get(f)) for f in functions}
        for function, listed in signatures.items():
            type = FunctionType(function.return_type, [p.type for p in listed if p.type])
            unit.functions[function] = Callee(out.new_id(), type)
        self._each(written_variables(module), lambda variable: write_variable(unit, variable))
        for function in functions:
            writer = FunctionWriter(unit, function, signatures[function])
            with self._blaming(lambda writer=writer: writer.at):  # type: ignore[misc]
                writer.write(function in kernels)
        write_annotations(unit, kernels)
        self._entry_points(kernels)

    def _check_module(self) -> None:
        unit, module = self._unit, self._unit.module
        if unit.size_type.bits not in (32, 64) or module.layout.big_endian:
            message = "SPIR-V for Intel's GPUs is little-endian, with pointers of 32 or 64 bits"
            raise GenxpyError(f"cannot write this datalayout: {message}", Location(module.path))
        if module.directive("module asm") is not None:
            raise GenxpyError("cannot write 'module asm' as SPIR-V", Location(module.path))
        self._each([v for v in module.globals if isinstance(v, GlobalAlias)], _check_alias)
        for name in module.named_metadata:
            if not name.startswith(_KNOWN_METADATA):
                unit.omissions.add(metadata_kind(name), f"!{name}", None)

    def _entry_points(self, kernels: dict[Function, Kernel]) -> None:
        named, may_contract = references(self._unit.module), _may_contract(self._unit.module)
        counts = Counter(kernel.name for kernel in kernels.values())

        def write(function: Function) -> None:
            kernel = kernels[function]
            if _calls_of(function):
                raise Unwritable("a SPIR-V kernel cannot call itself")
            name = kernel.name if counts[kernel.name] == 1 else function.name or function.label
            entry_point(self._unit, kernel, name, named, may_contract)

        self._each(list(kernels), write)


def _is_written(function: Function) -> bool:
    return not function.is_declaration or (function.use_count > 0 and not is_operation(function))


def _check_alias(alias: GlobalAlias) -> None:
    if not alias.is_internal or "ifunc" in alias.qualifiers:
        raise Unwritable("SPIR-V has no aliases; only an internal one can be replaced")


def _may_contract(module: Module) -> bool:
    """Whether every multiply and add may be fused, which is what SPIR-V assumes."""
    return "opencl.enable.FP_CONTRACT" in module.named_metadata or all(
        "fast" in op.flags or "contract" in op.flags
        for function in module.definitions
        for op in function.instructions
        if isinstance(op, BinaryOp) and op.opcode in ("fadd", "fsub", "fmul")
    )
