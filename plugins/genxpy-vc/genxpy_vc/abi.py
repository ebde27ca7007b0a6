"""`vc-abi`: passes by value what a front end passes through memory."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from genxpy import Argument, Builder, Call, Function, GlobalVariable, Module, Pass, Type, Value, ir
from genxpy.analysis import call_sites, callees_first
from genxpy.transforms import (
    add_parameter,
    can_change_signature,
    change_result,
    drop_parameter,
    forget_memory_effects,
    replace_uses_in,
    retype_parameter,
)

from .references import Reference, address_uses, escapes, pointee, reference, writes

_EXECUTION_MASK = ir.VectorType(ir.I1, 32)
# A value that a callee hands back: its type, its address there, and its address at a call.
_Output = tuple[Type, Value, Callable[[Call], Value]]


class Abi(Pass):
    """Copy private globals and references in and out of calls, and pass a kernel's bools as i8."""

    name = "vc-abi"
    max_byval_size: int = 128
    """A bigger struct, in bytes, stays behind its pointer."""

    def run(self, module: Module) -> None:
        kernels = [kernel.function for kernel in module.kernels]
        functions = callees_first(module)
        free = {f for f in functions if f.is_internal and can_change_signature(f)} - {*kernels}
        homes: list[tuple[Function, GlobalVariable, Value]] = []
        needs = _globals_needed(module, functions, free)
        by_value = set(filter(_can_be_copied, module.variables))
        for function in functions:
            if function in free:
                copies = self._pass_by_value(function, needs[function], by_value)
            else:
                copies = {variable: _local(function, variable) for variable in needs[function]}
                self._start_with_initial_values(function, copies, function in kernels)
            homes += [(function, *pair) for pair in copies.items()]
            if function not in kernels:
                _copy_byval_arguments(function)
            types = (*function.value_type.parameters, *_members(function.return_type))
            if _EXECUTION_MASK in types and function not in kernels:
                function.set_attribute("VC.SimdCFArg")
        # Only now has each call got the loads and stores of its callee's globals.
        for function, variable, home in homes:
            replace_uses_in(function, variable, home)
            _stays_in_the_frame(home)
        for function in kernels:
            _widen_bools(function)

    def _start_with_initial_values(
        self, function: Function, copies: dict[GlobalVariable, Value], is_kernel: bool
    ) -> None:
        for variable, slot in copies.items():
            assert isinstance(slot, ir.Alloca) and variable.initializer
            if isinstance(variable.initializer, ir.Undef):
                continue  # such as an implicit argument, which the function sets itself
            Builder.after(slot).store(variable.initializer, slot, slot.align)
            if not is_kernel and any(map(writes, address_uses(variable))):
                self.warn(function, f"its signature is fixed, so it gets its own {variable.label}")

    def _pass_by_value(
        self, function: Function, variables: list[GlobalVariable], by_value: set[GlobalVariable]
    ) -> dict[GlobalVariable, Value]:
        """Returns what stands for each global inside the function."""
        found = [reference(argument, self.max_byval_size) for argument in function.arguments]
        references = [ref for ref in found if ref and not self._overlaps(ref, variables)]
        slots = {ref: _slot(ref) for ref in reversed(references)}
        small = [variable for variable in variables if variable in by_value]
        copies: dict[GlobalVariable, Value] = {v: _local(function, v) for v in small}

        outputs: list[_Output] = []
        for ref in references:
            if ref.comes_out:
                outputs.append((ref.type, slots[ref], partial(_argument, ref.argument.index)))
        outputs += [
            (v.value_type, copies[v], partial(_same, v)) for v in small if not v.is_constant
        ]
        if outputs:
            _return_too(function, outputs)

        for ref in references:
            if ref.goes_in:
                new = retype_parameter(ref.argument, ref.type, outside=partial(_load, ref.type))
                Builder.after(slots[ref]).store(new, slots[ref])
            else:
                drop_parameter(ref.argument)
        for variable in variables:
            name, type = f"{variable.name or ''}.in", variable.value_type
            if isinstance(slot := copies.get(variable), ir.Alloca):
                new = add_parameter(function, type, name, value=partial(_load_global, variable))
                Builder.after(slot).store(new, slot, slot.align)
            else:  # it stays in the kernel's copy
                copies[variable] = add_parameter(function, variable.type, name, value=variable)
                if variable.is_constant:  # to read it counted as no access
                    forget_memory_effects(function)
        if references or variables:
            _forget_sret(function)
        self.count("references", len(references))
        self.count("globals", len(variables))
        return copies

    def _overlaps(self, ref: Reference, variables: list[GlobalVariable]) -> bool:
        """Whether a call passes an object that the callee also reaches in another way."""
        function, index = ref.argument.function, ref.argument.index
        for call in call_sites(function):
            own, pairs = (
                call.arguments[index],
                zip(function.arguments, call.arguments, strict=False),
            )
            twins = [a for a, other in pairs if _is_within(own, other) or _is_within(other, own)]
            uses = [u for a in twins if "byval" not in a.attributes for u in address_uses(a)]
            is_global = any(_is_within(own, v) and not v.is_constant for v in variables)
            if is_global or (len(twins) > 1 and any(map(writes, uses))):
                self.warn(call, f"{ref.argument.label} overlaps another reference, and stays one")
                return True
        return False


def _is_within(part: Value, whole: Value) -> bool:
    return ir.strip_casts(whole) in (ir.strip_casts(part), ir.strip_casts(part, offsets=True))


def _globals_needed(
    module: Module, functions: list[Function], free: set[Function]
) -> dict[Function, list[GlobalVariable]]:
    """The private globals that each function uses, itself or in callees that get them from it."""
    needs: dict[Function, dict[GlobalVariable, None]] = {function: {} for function in functions}
    for variable in filter(_is_private, module.variables):
        for user in variable.users:
            assert isinstance(user, ir.Instruction)
            needs[user.function][variable] = None
    pending = [function for function in reversed(functions) if function in free]
    while pending:
        callee = pending.pop()
        for caller in [call.function for call in call_sites(callee)]:
            if needs[callee].keys() - needs[caller]:
                needs[caller] |= needs[callee]
                pending += [caller] * (caller in free)
    return {function: list(variables) for function, variables in needs.items()}


def _is_private(variable: GlobalVariable) -> bool:
    is_register = variable.is_volatile or "VCPredefinedVariable" in variable.attributes
    is_text = variable.is_constant and isinstance(variable.initializer, ir.ConstantString)  # printf
    is_own = variable.initializer and not (variable.name or "").startswith("llvm.")
    only_in_code = all(isinstance(user, ir.Instruction) for user in variable.users)
    return bool(is_own and only_in_code and not (variable.address_space or is_register or is_text))


def _can_be_copied(variable: GlobalVariable) -> bool:
    is_aggregate = isinstance(variable.value_type, (ir.ArrayType, ir.StructType))
    return not is_aggregate and not any(map(escapes, address_uses(variable)))


def _at_start(function: Function) -> Builder:
    return Builder.before(function.entry.instructions[0])


def _local(function: Function, variable: GlobalVariable) -> Value:
    """An alloca for the function's copy, which a debugger knows by the global's name."""
    build = _at_start(function)
    slot = build.alloca(variable.value_type, variable.align, f"{variable.name or ''}.local")
    scope, described = function.metadata.get("dbg"), variable.metadata.get("dbg")
    if scope and described and isinstance(source := described.field("var"), ir.MDNode):
        name, file, type = (source.field(key) for key in ("name", "file", "type"))
        flags = ir.Word("DIFlagArtificial")
        local = ir.MDNode.of(
            "DILocalVariable", name=name, scope=scope, file=file, type=type, flags=flags
        )
        place = ir.MDNode.of("DILocation", line=0, scope=scope)
        build.describe(slot, local, place, is_address=True)
    return slot


def _slot(ref: Reference) -> ir.Alloca:
    """An alloca that takes the place, and the name, of a reference."""
    argument, build = ref.argument, _at_start(ref.argument.function)
    name, argument.name = argument.name, None
    slot = build.alloca(ref.type, _alignment(argument, ref.type))
    (pointer := _as(build, slot, argument.type)).name = name
    argument.replace_uses_with(pointer)
    _stays_in_the_frame(slot)
    return slot


def _alignment(argument: Argument, type: Type) -> int:
    layout = argument.function.module.layout
    return max(int(argument.attributes.get("align") or 1), layout.preferred_alignment(type))


def _as(build: Builder, pointer: Value, type: Type) -> Value:
    assert isinstance(pointer.type, ir.PointerType) and isinstance(type, ir.PointerType)
    same_space = pointer.type.address_space == type.address_space
    return (build.bitcast if same_space else build.addrspacecast)(pointer, type)


def _stays_in_the_frame(slot: Value) -> None:
    """A `tail call` promises not to touch its caller's allocas."""
    for op in [use.user for use in address_uses(slot)]:
        if isinstance(op, Call) and op.detail.tail == "tail" and not op.operation:
            op.set_detail(op.detail._replace(tail=None))


def _argument(index: int, call: Call) -> Value:
    return call.arguments[index]


def _same(variable: Value, _: Call) -> Value:
    return variable


def _load(type: Type, build: Builder, pointer: Value) -> Value:
    align = pointer.align if isinstance(pointer, GlobalVariable) else None
    return build.load(type, pointer, align, f"{pointer.name or ''}.val")


def _load_global(variable: GlobalVariable, build: Builder, _: Call) -> Value:
    return _load(variable.value_type, build, variable)


def _forget_sret(function: Function) -> None:
    """It belongs to the convention that the function has left."""
    for argument in function.arguments:
        argument.remove_attribute("sret")
    for call in call_sites(function):
        lists = tuple(each.without("sret") for each in call.detail.argument_attributes)
        call.set_detail(call.detail._replace(argument_attributes=lists))


def _members(type: Type) -> tuple[Type, ...]:
    return type.fields if isinstance(type, ir.StructType) else (type,)


def _return_too(function: Function, outputs: list[_Output]) -> None:
    """The old result comes first. A single result needs no struct."""
    own = [function.return_type] * (function.return_type is not ir.VOID)
    types = own + [type for type, _, _ in outputs]
    result = ir.StructType(types) if types[1:] else types[0]

    def pack(build: Builder, old: Value | None) -> Value:
        packed: Value = build.insert_value(ir.Undef(result), old, 0) if old else ir.Undef(result)
        for index, (type, slot, _) in enumerate(outputs, len(own)):
            value = build.load(type, slot, getattr(slot, "align", None))
            packed = build.insert_value(packed, value, index) if types[1:] else value
        return packed

    def unpack(build: Builder, call: Call) -> Value | None:
        old = build.extract_value(call, 0, name="ret") if own else None
        for index, (_, _, address) in enumerate(outputs, len(own)):
            value, home = build.extract_value(call, index) if types[1:] else call, address(call)
            build.store(value, home, home.align if isinstance(home, GlobalVariable) else None)
        return old

    change_result(function, result, inside=pack, outside=unpack)


def _copy_byval_arguments(function: Function) -> None:
    """The code generator passes the caller's own object, so a callee that writes must copy it."""
    module = function.module
    for argument in function.arguments:
        type = pointee(argument) if "byval" in argument.attributes else None
        if type and any(map(writes, address_uses(argument))):
            assert isinstance(argument.type, ir.PointerType)
            if argument.type.address_space not in (0, 4):
                continue
            build = _at_start(function)
            copy = build.alloca(type, _alignment(argument, type), f"{argument.name or ''}.byval")
            argument.replace_uses_with(_as(build, copy, argument.type))
            _stays_in_the_frame(copy)
            to = build.cast("bitcast", copy, module.pointer_to(ir.I8))
            bytes_ = module.pointer_to(ir.I8, argument.type.address_space)
            source = build.cast("bitcast", argument, bytes_)
            size = ir.constant(ir.I64, module.layout.size(type))
            build.intrinsic("llvm.memcpy", to, source, size, False)


def _widen_bools(kernel: Function) -> None:
    for argument in kernel.arguments:
        if argument.type.scalar is ir.I1:
            narrow, wide = argument.type, argument.type.with_scalar(ir.I8)
            retype_parameter(
                argument,
                wide,
                inside=partial(Builder.trunc, type=narrow, name="tobool")
                if argument.use_count
                else None,
                outside=partial(Builder.zext, type=wide),
            )
