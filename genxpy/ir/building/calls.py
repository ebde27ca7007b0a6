"""The part of `Builder` that makes calls: of functions, intrinsics, assembly and the debugger."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from genxpy.diagnostics import GenxpyError
from genxpy.ir.building.cursor import Cursor, checked_type
from genxpy.ir.building.intrinsics import in_order, intrinsic_for
from genxpy.ir.building.operands import Operand, typed_value, value_of
from genxpy.ir.containers.block import Block
from genxpy.ir.containers.function import Function
from genxpy.ir.instructions.calls import Call, Invoke, Signature
from genxpy.ir.values.attributes import NO_ATTRIBUTES, Attributes
from genxpy.ir.values.constants import InlineAsm
from genxpy.ir.values.metadata import DebugRecord, MDNode, Metadata, MetadataOperand
from genxpy.ir.values.types import METADATA, VOID, FunctionType, PointerType, Type
from genxpy.ir.values.value import Value, check_operand


class CallBuilder(Cursor):
    def call(
        self,
        callee: Value,
        arguments: Sequence[Operand] = (),
        type: FunctionType | None = None,
        name: str | None = None,
        *,
        tail: str | None = None,
        flags: Iterable[str] = (),
        attributes: Attributes = NO_ATTRIBUTES,
        bundles: Mapping[str, Sequence[Operand]] | None = None,
    ) -> Call:
        """`type` is needed only when the callee is an opaque pointer, and no `Function`.

        `tail` is `tail`, `musttail` or `notail`. `bundles` has the operands for each tag.
        """
        operands, signature = _site(callee, arguments, type)
        if tail or attributes or bundles:
            tags = tuple([(tag, len(values)) for tag, values in (bundles or {}).items()])
            operands += [value_of(v) for values in (bundles or {}).values() for v in values]
            signature = signature._replace(tail=tail, attributes=attributes, bundles=tags)
        result = signature.type.result
        return self._make(Call, "call", result, [*operands, callee], signature, flags, name)

    def invoke(
        self,
        callee: Value,
        arguments: Sequence[Operand],
        normal: Block,
        unwind: Block | Sequence[Block],
        type: FunctionType | None = None,
        name: str | None = None,
    ) -> Invoke:
        """A call that ends its block. With a list of blocks for `unwind`, it is a `callbr`."""
        operands, signature = _site(callee, arguments, type)
        opcode, others = ("invoke", [unwind]) if isinstance(unwind, Block) else ("callbr", unwind)
        signature = signature._replace(targets=1 + len(others))
        operands += [normal, *others, callee]
        return self._make(Invoke, opcode, signature.type.result, operands, signature, name=name)

    def asm(
        self,
        text: str,
        constraints: str = "",
        arguments: Sequence[Operand] = (),
        type: Type = VOID,
        flags: Iterable[str] = ("sideeffect",),
        name: str | None = None,
    ) -> Call:
        """Call inline assembly, whose result has `type`."""
        values = [value_of(argument) for argument in arguments]
        signature = FunctionType(checked_type(type), [value.type for value in values])
        callee = InlineAsm(self.module.pointer_to(signature), text, constraints, tuple(flags))
        return self.call(callee, values, signature, name)

    def intrinsic(
        self,
        intrinsic: str,
        /,
        *arguments: Any,
        type: Type | None = None,
        name: str | None = None,
        **operands: Any,
    ) -> Call:
        """Call an intrinsic, and declare it if need be: `llvm.genx.absi`, `__spirv_ocl_fma`.

        The arguments may also come as one list, or by the names that `genxpy list intrinsics NAME`
        shows. `type` is the result's, where neither they nor a mangled name imply it.
        """
        if types := [argument for argument in arguments if isinstance(argument, Type)]:
            type, arguments = types[0], tuple([a for a in arguments if a is not types[0]])
        if len(arguments) == 1 and isinstance(arguments[0], (list, tuple)):
            arguments = tuple(arguments[0])
        if operands:
            arguments = in_order(self.module.catalogue, intrinsic, arguments, operands)
        callee = intrinsic_for(self.module, intrinsic, arguments, type and checked_type(type))
        return self.call(callee, arguments, name=name)

    def describe(
        self,
        value: Operand,
        variable: MDNode,
        location: MDNode,
        expression: MDNode | None = None,
        *,
        is_address: bool = False,
    ) -> None:
        """Tell a debugger that a `DILocalVariable` now is `value`, or lives at that address.

        It is a call of `llvm.dbg.*`, or a debug record if the module has those.
        """
        check_operand(value := value_of(value), self.block.function)
        kind = "declare" if is_address else "value"
        parts: list[Metadata] = [
            value,
            variable,
            expression or MDNode((), "DIExpression", inline=True),
        ]
        code = (op for function in self.module.definitions for op in function.instructions)
        if self.module.dialect.typed_pointers or not any(op.records for op in code):
            callee = self.module.declare(f"llvm.dbg.{kind}", FunctionType(VOID, [METADATA] * 3))
            self.call(callee, [*map(MetadataOperand, parts)]).set_metadata("dbg", location)
        elif (holder := self._before) and not holder.is_erased:
            holder.records = (*holder.records, DebugRecord(f"dbg_{kind}", [*parts, location]))
        else:
            raise GenxpyError("a debug record must stand before an instruction; make that first")


def _site(
    callee: Value, arguments: Sequence[Operand], type: FunctionType | None
) -> tuple[list[Value], Signature]:
    check_operand(callee)
    convention = None
    if isinstance(callee, Function):
        type, convention = type or callee.value_type, callee.convention
    elif isinstance(callee.type, PointerType) and isinstance(callee.type.pointee, FunctionType):
        type = type or callee.type.pointee
    if type is None:
        raise GenxpyError("an indirect call needs type=")
    count = len(type.parameters)
    if len(arguments) < count or (len(arguments) > count and not type.variadic):
        raise GenxpyError(f"{callee.label} takes {count} arguments, not {len(arguments)}")
    operands = [
        argument
        if isinstance(argument, Value) and argument.type is wanted
        else typed_value(f"argument {number} of {callee.label}", argument, wanted)
        for number, (argument, wanted) in enumerate(
            zip(arguments, type.parameters, strict=False), 1
        )
    ]
    operands += map(value_of, arguments[count:])
    return operands, Signature(type, None, convention)
