"""Adds, drops and retypes a function's parameters and result, along with its calls."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeAlias, TypeVar

from genxpy.analysis.cfg.groups import call_sites, is_address_taken
from genxpy.diagnostics import GenxpyError
from genxpy.ir import (
    NO_ATTRIBUTES,
    VOID,
    Argument,
    Attributes,
    Builder,
    Call,
    CallSite,
    Constant,
    Function,
    FunctionType,
    Instruction,
    PointerType,
    Return,
    Type,
    Undef,
    Value,
    constant,
    erase_all,
)
from genxpy.ir.building.cursor import checked_type
from genxpy.ir.values.value import check_operand
from genxpy.transforms.kernel_entries import entries, rearrange_arguments
from genxpy.transforms.ssa import representative

Convert: TypeAlias = Callable[[Builder, Any], Value | float | None]
"""Makes one value from another, with a builder that stands in the right place."""
_I = TypeVar("_I", bound=Instruction)
_MEMORY_EFFECTS = (
    "memory", "readnone", "readonly", "writeonly", "argmemonly", "inaccessiblememonly",
    "inaccessiblemem_or_argmemonly", "speculatable",
)  # fmt: skip


def add_parameter(
    function: Function,
    type: Type,
    name: str | None = None,
    *,
    value: Constant | float | Convert | None = None,
    index: int | None = None,
) -> Argument:
    """Give a function one more parameter, at `index` or last, and return it.

    Each call passes `value`: a constant, a number, or what `value(builder, call)` makes before that
    call. Only a function that has no calls needs none.
    """
    calls, old = _calls(function), function.arguments
    index = len(old) if index is None else index
    if not 0 <= index <= len(old):
        raise _refusal(function, f"it has {len(old)} parameters, so none can go at {index}")
    if index < 2 <= len(old) and "sret" in old[1].attributes:
        raise _refusal(function, "its sret parameter must stay the first or the second")
    if calls and value is None:
        raise _refusal(function, "it is called, so pass value= for what its calls give")
    new = Argument(function, index, _parameter_type(function, type))
    with _drafting(function) as draft:
        function._arguments = (*old[:index], new, *old[index:])  # a recursive call may pass it on
        passed = [
            draft.value(call, type, value(draft.before(call), call) if callable(value) else value)
            for call in calls
        ]
    new.name = name
    for call, given in zip(calls, passed, strict=True):
        _splice(call, index, 0, [given])
    _commit(function, calls, function.arguments)
    rearrange_arguments(function, [*range(index), None, *range(index, len(old))], len(old))
    return new


def drop_parameter(argument: Argument, replacement: Value | float | None = None) -> None:
    """Remove a parameter, and what each call passes for it. Any uses get `replacement`."""
    function, index = _owner(argument), argument.index
    calls, old = _calls(function), function.arguments
    if replacement is not None:
        replacement = _Draft(function).value(argument, argument.type, replacement)
    # To hand it on to itself in a recursive call is no use.
    uses = [use for use in argument.uses if not (use.user in calls and use.index == index)]
    if uses and (replacement is None or replacement in (argument, *argument.users)):
        raise _refusal(function, f"{argument.label} is still used; pass a replacement for it")
    for call in calls:
        _splice(call, index, 1, [])
    _retire(argument, replacement or Undef(argument.type))
    _commit(function, calls, [*old[:index], *old[index + 1 :]])
    rearrange_arguments(function, [n for n in range(len(old)) if n != index], len(old))


def retype_parameter(
    argument: Argument,
    type: Type,
    *,
    inside: Convert | None = None,
    outside: Convert | None = None,
    name: str | None = None,
) -> Argument:
    """Put a parameter of another type in the place of this one, and return it.

    `inside(builder, new)` makes, at the start of the body, what stands for the old parameter.
    `outside(builder, old)` makes, before each call, what that call passes now. The new parameter
    takes `name`, or else the old name if `inside` did not give that to its value. It keeps only the
    quoted attributes, since LLVM's own depend on the type.
    """
    function, index = _owner(argument), argument.index
    calls, old = _calls(function), function.arguments
    if inside is None and argument.use_count:
        raise _refusal(function, f"{argument.label} is used, so pass inside= to convert it")
    if outside is None and calls:
        raise _refusal(function, "it is called, so pass outside= to convert what its calls give")
    new = Argument(function, index, _parameter_type(function, type))
    old_name, stand_in = argument.name, None
    with _drafting(function) as draft:
        draft.unname(argument)
        new.name = name
        if inside and not function.is_declaration:
            first = function.entry.first
            start = draft.before(first) if first else draft.at_end(function)
            stand_in = draft.value(argument, argument.type, inside(start, new))
            if stand_in is argument or any(argument in op.operands for op in draft.made):
                raise _refusal(function, "inside= must use the new parameter, not the old one")
        passed = [
            draft.value(call, type, outside(draft.before(call), call.arguments[index]))
            for call in calls
            if outside
        ]
    if name is None and not (stand_in and stand_in.name == old_name):
        new.name = old_name
    new._attributes = Attributes(a for a in argument.attributes if a.quoted)
    for call, given in zip(calls, passed, strict=True):
        _splice(call, index, 1, [given])
    _retire(argument, stand_in or Undef(argument.type))
    _commit(function, calls, [*old[:index], new, *old[index + 1 :]])
    return new


def change_result(
    function: Function,
    type: Type,
    *,
    inside: Convert | None = None,
    outside: Convert | None = None,
) -> None:
    """Have a function return another type. From or to `VOID`, that adds or drops a result.

    `inside(builder, old)` makes, before each `ret`, the value to return now; `old` is `None` if
    there was none. `outside(builder, call)` makes, after each new call, what stands for its old
    result, and may do more, such as store a part of the new one.
    """
    calls, was = _calls(function), function.return_type
    returns = [block.last for block in function.blocks if isinstance(block.last, Return)]
    if checked_type(type) is not VOID:
        _parameter_type(function, type)
        if function.is_kernel or entries(function, "genx.kernels"):
            raise _refusal(function, "a kernel returns nothing")
        if inside is None and returns:
            raise _refusal(function, "pass inside= to make the value that it returns")
    for call in calls:
        if not isinstance(call, Call):
            raise _refusal(function, f"the result of an {call.opcode} cannot change", call)
        if outside is None and call.use_count:
            raise _refusal(function, "its result is used, so pass outside= to convert it", call)
    # These describe the old result, and LLVM allows `sret` only where there is none.
    untrue = ["returned", *["sret"] * (type is not VOID)]
    with _drafting(function) as draft:
        twins, results = [], []
        for call in calls:
            build = draft.before(call)
            twins.append(build.insert(_with_result(call, type, untrue)))
            made = outside(build, twins[-1]) if outside else None
            wanted = call.use_count or (made is not None and was is not VOID)
            results.append(draft.value(call, was, made) if wanted else None)
        returned = []
        for end in returns:
            made = inside(draft.before(end), end.value) if inside else None
            returned.append([] if type is VOID else [draft.value(end, type, made)])
    for end, operands in zip(returns, returned, strict=True):
        end.set_operands(operands)
    replaced: dict[Value, Value] = {}  # what stands for one call may be another
    for call, twin, result in zip(calls, twins, results, strict=True):
        name = call.name
        twin.records, call.records = call.records, ()
        if result is not None:
            replaced[call] = representative(replaced, result)
            call.replace_uses_with(replaced[call])
        call.erase()
        if type is not VOID and twin.name is None:
            twin.name = name
    for argument in function.arguments:
        argument._attributes = _without(argument.attributes, untrue)
    function._result_attributes = NO_ATTRIBUTES
    _commit(function, twins, function.arguments, type)


def can_change_signature(function: Function) -> bool:
    """Whether the edits of signatures take it: each use is a plain call, of its own type."""
    try:
        _calls(function)
    except GenxpyError:
        return False
    return True


def forget_memory_effects(unit: Function | CallSite) -> None:
    """Remove `readnone` and its kin from a call, or from a function and its calls.

    A pass that makes code touch more memory must, or later passes will drop that code's stores.
    """
    holders: list[Function | CallSite] = [unit]
    holders += call_sites(unit) if isinstance(unit, Function) else []
    for holder in holders:
        for name in _MEMORY_EFFECTS:
            holder.remove_attribute(name)


def _refusal(function: Function, problem: str, at: Value | None = None) -> GenxpyError:
    place = at.location if isinstance(at, Instruction) else function.location
    return GenxpyError(f"cannot change the signature of {function.label}: {problem}", place)


def _owner(argument: Argument) -> Function:
    if not isinstance(argument, Argument):
        raise TypeError(f"expected one of function.arguments, not {argument!r}")
    check_operand(argument)
    return argument.function


def _parameter_type(function: Function, type: Type) -> Type:
    if isinstance(checked_type(type), FunctionType) or type.text in ("void", "label", "metadata"):
        raise _refusal(function, f"no value has the type {type}")
    return type


def _calls(function: Function) -> list[CallSite]:
    """All its calls, if they are all that a new signature would have to suit."""
    if not isinstance(function, Function):
        raise TypeError(f"expected a function, not {function!r}")
    if function.is_erased:
        raise _refusal(function, "it was erased")
    if (function.name or "").startswith("llvm."):
        raise _refusal(function, "it is an intrinsic")
    if is_address_taken(function):
        raise _refusal(function, "its address is taken, so not all of its calls are known")
    calls = [call for call in call_sites(function) if not call.is_erased]
    for call in calls:
        if call.callee is not function or call.detail.type is not function.value_type:
            raise _refusal(function, "it is called through a cast, or as another type", call)
    for op in (*calls, *function.instructions):
        if isinstance(op, CallSite) and op.detail.tail == "musttail":
            raise _refusal(function, "a musttail call ties it to another signature", op)
    return calls


class _Draft:
    """What an edit has done before it is sure to succeed, so that it can be taken back."""

    def __init__(self, function: Function) -> None:
        self.function = function
        self.made: list[Instruction] = []
        self.names: dict[Value, str] = {}

    def before(self, op: Instruction) -> Builder:
        builder = _Recorder.before(op)
        builder.made = self.made
        return builder

    def at_end(self, function: Function) -> Builder:
        builder = _Recorder.at_end(function.entry)
        builder.made = self.made
        return builder

    def unname(self, value: Value) -> None:
        if value.name:
            self.names[value], value.name = value.name, None

    def value(self, at: Value, type: Type, made: Value | float | None) -> Value:
        """`made`, if it can stand for a value of this type in the function of `at`."""
        if made is None:
            raise _refusal(self.function, f"a value of type {type} is needed, not None", at)
        value = made if isinstance(made, Value) else constant(type, made)
        check_operand(value, at._home)
        if value.type is not type:
            problem = f"{value.label} has type {value.type}, where {type} is needed"
            raise _refusal(self.function, problem, at)
        return value


class _Recorder(Builder):
    made: list[Instruction]

    def insert(self, op: _I) -> _I:
        self.made.append(op)
        return super().insert(op)


@contextmanager
def _drafting(function: Function) -> Iterator[_Draft]:
    draft, arguments = _Draft(function), tuple(function.arguments)
    module, statements = function.module, len(function.module._added)
    try:
        yield draft
    except BaseException:
        erase_all(op for op in draft.made if not op.is_erased)
        for new in module._added[statements:]:  # the builder's intrinsics
            if isinstance(new, Function) and new.is_declaration and not new.use_count:
                new.erase()
        function._arguments, function._names = arguments, None
        for value, name in draft.names.items():
            value.name = name
        raise


def _splice(call: CallSite, index: int, count: int, values: list[Value]) -> None:
    """Put `values` in the place of `count` arguments."""
    detail, operands = call.detail, list(call.operands)
    operands[index : index + count] = values
    if attributes := list(detail.argument_attributes):
        attributes[index : index + count] = [NO_ATTRIBUTES] * len(values)
    if detail.tail == "tail" and any(isinstance(v.type.scalar, PointerType) for v in values):
        detail = detail._replace(tail=None)  # it may now get one of the caller's allocas
    call.set_detail(detail._replace(argument_attributes=tuple(attributes)))
    call.set_operands(operands)


def _without(attributes: Attributes, names: Sequence[str]) -> Attributes:
    for name in names:
        attributes = attributes.without(name)
    return attributes


def _with_result(call: CallSite, type: Type, untrue: Sequence[str]) -> Call:
    old = call.detail
    detail = old._replace(
        type=FunctionType(type, old.type.parameters, old.type.variadic),
        result_attributes=NO_ATTRIBUTES,
        argument_attributes=tuple([_without(a, untrue) for a in old.argument_attributes]),
    )
    twin = Call("call", type, call.operands, detail, call.flags if type is call.type else ())
    for kind, node in call.metadata.items():
        if kind not in ("range", "fpmath"):  # they too describe the old result
            twin.set_metadata(kind, node)
    return twin


def _retire(argument: Argument, replacement: Value) -> None:
    argument._rewire(replacement, respell=True)
    argument._retire()


def _commit(
    function: Function,
    calls: Sequence[CallSite],
    arguments: Sequence[Argument],
    result: Type | None = None,
) -> None:
    function._set_signature(result or function.return_type, arguments)
    holders: list[Function | CallSite] = [function, *calls]
    for holder in holders:
        holder.remove_attribute("allocsize")  # it names parameters by their places
    for call in calls:
        call.set_detail(call.detail._replace(type=function.value_type))
