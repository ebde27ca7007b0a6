"""`vc-prolog-epilog`: makes the stack, and the convention of stack calls, explicit.

The stack grows upwards. A caller puts on it a result that RET cannot hold, and then the arguments
that ARG cannot.
"""

from __future__ import annotations

from typing import NamedTuple

from genxpy import Call, Function, GenxpyError, Pass, Return, Type, Value, WritePredefReg, ir
from genxpy.analysis import is_address_taken
from genxpy.transforms import add_parameter, edit_kernel_argument, forget_memory_effects

from .registers import ARG, FP, RET, SP, Registers, parts

_OWORD, _LEAST_ALIGNMENT = 16, 8  # of the stack pointer at a call, and of any alloca
_PRIVATE_BASE = 12 << 3  # the kind of the implicit argument that has the threads' stacks


class _Frame(NamedTuple):
    """Where the values of one signature go."""

    in_arg: dict[int, int]  # the offset of each argument that ARG holds
    on_stack: dict[int, int]  # the bytes that each other one takes
    result_on_stack: int
    registers: tuple[int, int]  # how many ARG and RET use

    @property
    def bytes(self) -> int:
        return self.result_on_stack + sum(self.on_stack.values())


class PrologEpilog(Pass):
    """Put allocas on the stack, and pass the values of stack calls in ARG, RET and the stack."""

    name = "vc-prolog-epilog"
    arg_reg_size: int = 32
    """The registers of ARG."""
    ret_reg_size: int = 12
    """The registers of RET."""
    stack_size: int = 8192
    """The bytes for each thread, unless its kernel says `"VC.Stack.Amount"`."""
    simd_width: int = 16
    """A scalar that a stack call returns fills this many lanes."""

    def run(self, module: ir.Module) -> None:
        self.visit(module)
        self._grf = self.target.grf_bytes if self.target else 0
        kernels = {kernel.function: kernel for kernel in module.kernels}
        for function in module.definitions:
            self._lower(function, kernels.get(function))

    def visit_write_predef_reg(self, op: WritePredefReg) -> None:
        if op.register in (ARG, RET, FP):
            message = f"this writes {op.register_name}, so the stack is explicit already"
            raise GenxpyError(message, op.location)

    def _lower(self, function: Function, kernel: ir.Kernel | None) -> None:
        code = function.instructions
        calls = [op for op in code if isinstance(op, Call) and _runs_code(op)]
        allocas = [op for op in code if isinstance(op, ir.Alloca)]
        returns = [op for op in code if isinstance(op, Return)]
        is_stack_call = not kernel and _is_stack_call(function)
        frames = {op: self._frame(op.detail.type, op) for op in calls if _is_stack_call(op.callee)}
        uses_stack = bool(allocas) or any(frame.bytes for frame in frames.values())
        if uses_stack or frames or is_stack_call:
            forget_memory_effects(function)
        for call in frames:
            forget_memory_effects(call)

        start = Registers.before(code[0])
        if kernel and (allocas or calls):
            self._start_stack(start, kernel)
        elif uses_stack:
            saved = start.pointer(FP if is_stack_call else SP, copy=True)
            if is_stack_call:
                start.set_pointer(FP, start.pointer(SP))
        own = self._frame(function.value_type, function) if is_stack_call else None
        if own:
            self._enter(start, function, own, copy=bool(calls))
        for op in () if kernel else returns:
            end = Registers.before(op)
            if uses_stack and own:
                end.set_pointer(SP, end.pointer(FP))
            if uses_stack:
                end.set_pointer(FP if own else SP, saved)
            if own and op.value:
                self._return(end, op.value, own)

        stays_aligned = _allocate(allocas)
        ir.erase_all(op for op in code if not op.is_erased and op.has_trait("lifetime"))
        for call in calls:
            if not stays_aligned:
                Registers.before(call).align_stack(_OWORD)
            if call in frames:
                self._call(call, frames[call])

    def _frame(self, type: ir.FunctionType, place: Call | Function) -> _Frame:
        if not self._grf:
            note = "give one, as in --target pvc"
            raise GenxpyError("a stack call's layout needs a target", place.location, notes=[note])
        if type.variadic:
            raise GenxpyError("a stack call cannot be variadic", place.location)
        layout, used = place.module.layout, 0

        def packed(type: Type) -> int:
            return sum(layout.store_size(held) for _, _, held in parts(type, layout))

        in_arg, on_stack = {}, {}
        for index, parameter in enumerate(type.parameters):
            if used + packed(parameter) <= self.arg_reg_size * self._grf:
                in_arg[index] = used
                used += _round_up(packed(parameter), self._grf)
            else:
                on_stack[index] = _round_up(layout.store_size(parameter), _OWORD)
        result = self._widened(type.result)
        ret = _round_up(packed(result), self._grf) // self._grf
        spilled = _round_up(layout.store_size(result), _OWORD) if ret > self.ret_reg_size else 0
        return _Frame(in_arg, on_stack, spilled, (used // self._grf, 0 if spilled else ret))

    def _widened(self, type: Type) -> Type:
        is_scalar = isinstance(type, (ir.IntType, ir.FloatType, ir.PointerType))
        return ir.VectorType(type, self.simd_width) if is_scalar and type is not ir.I1 else type

    def _start_stack(self, build: Registers, kernel: ir.Kernel) -> None:
        function = kernel.function
        amount = function.attributes.get("VC.Stack.Amount")
        if amount == "0":
            return
        if amount and not amount.isdecimal():
            raise GenxpyError(f"VC.Stack.Amount is '{amount}', and no number", function.location)
        base = next((a.value for a in kernel.arguments if a.kind == _PRIVATE_BASE), None)
        if base is None:
            base = add_parameter(function, ir.I64, "privBase")
            edit_kernel_argument(base, kind=_PRIVATE_BASE)
        thread = build.intrinsic("llvm.vc.internal.logical.thread.id")
        size = _round_up(int(amount), _OWORD) if amount else self.stack_size
        offset = build.zext(build.mul(thread, size), ir.I64)
        build.set_pointer(SP, build.add(build.zext(base, ir.I64), offset))
        build.set_pointer(FP, build.pointer(SP))

    def _enter(self, start: Registers, function: Function, frame: _Frame, *, copy: bool) -> None:
        arguments = function.arguments
        _state_sizes(function, frame)
        for index, offset in frame.in_arg.items():
            size, type = self.arg_reg_size * self._grf, arguments[index].type
            arguments[index].replace_uses_with(start.get(ARG, size, type, offset, copy=copy))
        if frame.on_stack:
            address = start.below_top(sum(frame.on_stack.values()))
            for index, size in frame.on_stack.items():
                old = arguments[index]
                old.replace_uses_with(start.load(old.type, start.at(address, old.type), _OWORD))
                address = start.add(address, size)

    def _return(self, end: Registers, value: Value, frame: _Frame) -> None:
        if self._widened(value.type) is not value.type:
            value = end.splat(value, self.simd_width, "call_conv_vectorized_retval")
        if frame.result_on_stack:
            end.store(value, end.at(end.below_top(frame.bytes), value.type), _OWORD)
        else:
            end.put(RET, self.ret_reg_size * self._grf, value, 0)

    def _call(self, call: Call, frame: _Frame) -> None:
        before, after = Registers.before(call), Registers.after(call)
        _state_sizes(call, frame)
        for index, offset in frame.in_arg.items():
            before.put(ARG, self.arg_reg_size * self._grf, call.arguments[index], offset)
        if frame.result_on_stack:
            before.set_pointer(SP, before.add(before.pointer(SP), frame.result_on_stack))
        if frame.on_stack:
            address = before.grow_stack(sum(frame.on_stack.values()))
            for index, size in frame.on_stack.items():
                value = call.arguments[index]
                before.store(value, before.at(address, value.type), _OWORD)
                address = before.add(address, size)
        if frame.result_on_stack:
            result = after.at(after.below_top(frame.bytes), call.type)
            call.replace_uses_with(after.load(call.type, result, _OWORD))
        elif call.type is not ir.VOID:
            size = self.ret_reg_size * self._grf
            call.replace_uses_with(after.get(RET, size, call.type, 0, copy=True))
        if frame.bytes:
            after.set_pointer(SP, after.below_top(frame.bytes))
        self.count("calls")


def _runs_code(call: Call) -> bool:
    is_intrinsic = call.operation or call.callee_name.startswith("llvm.")
    return not is_intrinsic and not isinstance(call.callee, ir.InlineAsm)


def _is_stack_call(callee: Value) -> bool:
    callee = ir.strip_casts(callee)
    if not isinstance(callee, Function) or is_address_taken(callee):
        return True
    return "CMStackCall" in callee.attributes or "VCStackCall" in callee.attributes


def _state_sizes(holder: Function | Call, frame: _Frame) -> None:
    for kind, count in zip(("FuncArgSize", "FuncRetSize"), frame.registers, strict=True):
        holder.set_metadata(kind, ir.MDNode([ir.constant(ir.I32, count)]))


def _round_up(number: int, multiple: int) -> int:
    return number + -number % multiple


def _allocate(allocas: list[ir.Alloca]) -> bool:
    """Returns whether the stack pointer is known to stay a multiple of an oword."""
    # Those of the entry are made at once, the most aligned first, which needs the least padding.
    first = allocas[0] if allocas and allocas[0].block is allocas[0].function.entry else None
    together = [
        op
        for op in allocas
        if first and op.block is first.block
        if not any(isinstance(n, ir.Instruction) and not n.comes_before(first) for n in op.operands)
    ]
    addresses: dict[ir.Alloca, Value] = {}
    if first:
        build = Registers.before(first)
        together.sort(key=lambda op: -_alignment(op))
        aligns = [max(_alignment(op), _LEAST_ALIGNMENT) for op in together]
        is_static = all(ir.as_int(count) is not None for op in together for count in op.operands)
        if aligns[0] > _OWORD:
            build.align_stack(aligns[0])
        taken = 0
        for op, following in zip(together, [*aligns[1:], _OWORD], strict=True):
            size = _size(build, op)
            if is_static and isinstance(size, int):
                size = _round_up(taken + size, following) - taken
                address, taken = build.grow_stack(size), taken + size
            else:
                padded = (
                    size + following - 1
                    if isinstance(size, int)
                    else build.add(size, following - 1)
                )
                address = build.grow_stack(padded)
                build.set_pointer(SP, build.and_(build.pointer(SP), -following))
            addresses[op] = Registers.before(op).inttoptr(address, op.type)
    for op in allocas:
        if op not in addresses:
            build = Registers.before(op)
            build.align_stack(_alignment(op))
            addresses[op] = build.inttoptr(build.grow_stack(_size(build, op)), op.type)
        op.replace_with(addresses[op])
    return len(together) == len(allocas)


def _alignment(op: ir.Alloca) -> int:
    return op.align or op.module.layout.preferred_alignment(op.allocated_type)


def _size(build: Registers, op: ir.Alloca) -> Value | int:
    each = op.module.layout.size(op.allocated_type)
    count = ir.as_int(op.operands[0]) if op.operands else 1
    return build.mul(each, build.zext(op.operands[0], ir.I64)) if count is None else each * count
