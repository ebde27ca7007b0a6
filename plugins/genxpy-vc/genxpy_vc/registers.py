"""For `vc-prolog-epilog`: reads and writes of the predefined registers of a stack call."""

from __future__ import annotations

from collections.abc import Iterator

from genxpy import Builder, Region, Type, Value, ir
from genxpy.genx import PREDEFINED_REGISTERS

ARG, RET, SP, FP = map(PREDEFINED_REGISTERS.index, ("ARG", "RET", "FE_SP", "FE_FP"))


class Registers(Builder):
    """A register's value is only a name for it. What must outlive the next write is a `copy`."""

    def pointer(self, register: int, *, copy: bool = False) -> Value:
        whole = self.intrinsic("read.predef.reg", register, ir.Undef(ir.I64), type=_vector(ir.I64))
        return self._read(whole, ir.I64, 0, copy)

    def set_pointer(self, register: int, value: Value) -> None:
        self._write(register, ir.Undef(ir.I64), value, 0)

    def align_stack(self, align: int) -> None:
        self.set_pointer(SP, self.add(self.pointer(SP), align - 1))
        self.set_pointer(SP, self.and_(self.pointer(SP), -align))

    def grow_stack(self, size: Value | int) -> Value:
        """Returns the address of the new bytes."""
        start = self.pointer(SP, copy=True)
        self.set_pointer(SP, self.add(start, size))
        return start

    def below_top(self, size: int) -> Value:
        return self.sub(self.pointer(SP), size)

    def at(self, address: Value, type: Type) -> Value:
        return self.inttoptr(address, self.module.pointer_to(type))

    def get(self, register: int, size: int, type: Type, offset: int, *, copy: bool) -> Value:
        """A value that stands `offset` bytes into a register of `size` bytes."""
        result: Value = ir.Undef(type)
        for path, member, held in parts(type, self.module.layout):
            value = self._read(self._whole(register, size, held), held, offset, copy)
            if held is not member:
                narrow = self.inttoptr if isinstance(member.scalar, ir.PointerType) else self.trunc
                value = narrow(self.bitcast(value, _plain(member, self.module.layout)), member)
            result = self.insert_value(result, value, *path) if path else value
            offset += self.module.layout.store_size(held)
        return result

    def put(self, register: int, size: int, whole: Value, offset: int) -> None:
        for path, member, held in parts(whole.type, self.module.layout):
            if isinstance(whole, ir.Undef) or (isinstance(whole, ir.Constant) and whole.is_zero):
                value: Value = ir.zero(held) if whole.is_zero else ir.Undef(held)
            else:
                value = self.extract_value(whole, *path) if path else whole
            if value.type is not held:
                widen = self.ptrtoint if isinstance(member.scalar, ir.PointerType) else self.zext
                value = self.bitcast(widen(value, _plain(member, self.module.layout)), held)
            self._write(register, self._whole(register, size, held), value, offset)
            offset += self.module.layout.store_size(held)

    def _whole(self, register: int, size: int, part: Type) -> Value:
        type = _vector(part.scalar, size // self.module.layout.store_size(part.scalar))
        return self.intrinsic("read.predef.reg", register, ir.Undef(type), type=type)

    def _region(self, type: Type, offset: int = 0) -> Region:
        size = self.module.layout.store_size(type.scalar)
        return Region(0, type.lanes, 1, type.lanes, offset, size)

    def _read(self, whole: Value, type: Type, offset: int, copy: bool) -> Value:
        if copy:
            region = self._region(type, offset)
            part = self.rd_region(whole, region, parent_width=None)
            whole = self.wr_region(ir.Undef(part.type), part, region.at(0), parent_width=None)
            if whole.type is type:
                return whole
        region = self._region(type, 0 if copy else offset)
        return self.rd_region(whole, region, type=type, parent_width=None)

    def _write(self, register: int, whole: Value, value: Value, offset: int) -> None:
        whole = self.wr_region(whole, value, self._region(value.type, offset), parent_width=None)
        self.intrinsic("write.predef.reg", register, whole, type=value.type)


def _vector(element: Type, count: int = 1) -> Type:
    return ir.VectorType(element, count)


def _plain(type: Type, layout: ir.DataLayout) -> Type:
    """The numbers that fill whole bytes for a value: pointers are integers, and odd bools bytes."""
    if isinstance(type.scalar, ir.PointerType):
        return type.with_scalar(ir.IntType(layout.bits(type.scalar)))
    is_odd = type.scalar is ir.I1 and type.lanes % 8
    return type.with_scalar(ir.I8) if is_odd else type


def parts(
    type: Type, layout: ir.DataLayout, path: tuple[int, ...] = ()
) -> Iterator[tuple[tuple[int, ...], Type, Type]]:
    """Each member's indices, its type, and its type in a register, where members are packed."""
    if isinstance(type, (ir.StructType, ir.ArrayType)):
        members = type.fields if isinstance(type, ir.StructType) else [type.element] * type.count
        for index, member in enumerate(members):
            yield from parts(member, layout, (*path, index))
    elif type is not ir.VOID:
        plain = _plain(type, layout)
        if path or plain.scalar is ir.I1:
            plain = _vector(ir.I8, layout.store_size(plain))
        yield path, type, plain if path or type.scalar is ir.I1 else type
