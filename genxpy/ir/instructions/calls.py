"""Calls. A call's class follows its callee: each GenX family has its own."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

from genxpy.genx import PREDEFINED_REGISTERS, Intrinsic, Operation, Region
from genxpy.ir.containers.function import Function
from genxpy.ir.instructions.instruction import Instruction
from genxpy.ir.instructions.regions import decode_region, has_region_type
from genxpy.ir.instructions.terminators import Terminator
from genxpy.ir.values.attributes import NO_ATTRIBUTES, Attributes, HasAttributes
from genxpy.ir.values.constants import ConstantInt, as_int
from genxpy.ir.values.types import I1, FunctionType, IntType, Type, VectorType
from genxpy.ir.values.value import Value


class Signature(NamedTuple):
    """The `detail` of a call: all that it says besides its operands.

    `type` is the callee's function type. `tail` and `convention` are the words for a tail call and
    the calling convention, or `None`. `attributes` and `result_attributes` are those at the call.
    """

    type: FunctionType
    tail: str | None = None
    convention: str | None = None
    result_attributes: Attributes = NO_ATTRIBUTES
    argument_attributes: tuple[Attributes, ...] = ()
    """Empty, or one entry an argument."""
    attributes: Attributes = NO_ATTRIBUTES
    bundles: tuple[tuple[str, int], ...] = ()
    """The tag and operand count of each operand bundle."""
    targets: int = 0
    """How many blocks an `invoke` or `callbr` names."""


class CallSite(Instruction, HasAttributes):
    """A call or an invoke.

    Operands: the `arguments`, those of the bundles, any blocks, and last the callee.
    """

    __slots__ = ()
    detail: Signature

    @property
    def callee(self) -> Value:
        """A `Function`, an `InlineAsm`, or any other pointer."""
        return self.operands[-1]

    @property
    def arguments(self) -> tuple[Value, ...]:
        detail = self.detail
        if detail.bundles or detail.targets:
            return self.operands[: -1 - detail.targets - sum(n for _, n in detail.bundles)]
        return self.operands[:-1]

    _inputs = arguments

    @property
    def operation(self) -> Operation | None:
        """The record of the callee, if that is a declaration of a known function."""
        callee = self.operands[-1]
        return callee.operation if type(callee) is Function and callee.is_declaration else None

    @property
    def intrinsic(self) -> Intrinsic | None:
        """The catalogue's entry for the callee."""
        callee = self.operands[-1]
        return callee.intrinsic if type(callee) is Function else None

    @property
    def callee_name(self) -> str:
        """The name of the function called directly; empty for any other callee."""
        callee = self.operands[-1]
        return (callee.name or "") if type(callee) is Function else ""

    @property
    def attributes(self) -> Attributes:
        """The function attributes that the call itself has. They can be assigned."""
        return self.detail.attributes

    @attributes.setter
    def attributes(self, attributes: Attributes) -> None:
        self.set_detail(self.detail._replace(attributes=attributes))

    def attribute(self, name: str) -> str | None:
        """A function attribute of the call, or else of its callee; see `Attributes.get`."""
        found, callee = self.detail.attributes.get(name), self.operands[-1]
        return callee.attributes.get(name) if found is None and type(callee) is Function else found


class Invoke(CallSite, Terminator):
    """`invoke` or `callbr`."""

    __slots__ = ()


class Call(CallSite):
    """A `call`. One of a known intrinsic is of a subclass."""

    __slots__ = ()

    def __init__(
        self,
        opcode: str,
        type: Type,
        operands: Iterable[Value] = (),
        detail: Any = None,
        flags: Iterable[str] = (),
        name: str | None = None,
    ) -> None:
        super().__init__(opcode, type, operands, detail, flags, name)
        self._classify()

    def _classify(self) -> None:
        self.__class__ = _call_class(self)

    def _operands_changed(self, dropped: list[Value], respell: bool = True) -> None:
        self._region = None
        self._classify()
        super()._operands_changed(dropped, respell)


class InternalIntrinsic(Call):
    """A call of a known `llvm.vc.internal.*`."""

    __slots__ = ()
    if TYPE_CHECKING:

        @property
        def intrinsic(self) -> Intrinsic: ...


class GenXIntrinsic(Call):
    """A call of a known `llvm.genx.*`."""

    __slots__ = ()
    if TYPE_CHECKING:

        @property
        def intrinsic(self) -> Intrinsic: ...


class RegionCall(GenXIntrinsic):
    """A region read or write with the right arity, constant strides and a positive width.

    `region` is the decoded `Region`. `offset_operand` is the value that gives its offset in bytes.
    """

    __slots__ = ()
    _first_stride: int

    @property
    def region(self) -> Region:
        if self._region is None:
            self._region = decode_region(self)
        return self._region

    @property
    def offset_operand(self) -> Value:
        return self.operands[self._first_stride + 3]

    @property
    def parent_width(self) -> int:
        """With a variable offset, no row crosses a multiple of this. 0 promises nothing."""
        return as_int(self.operands[self._first_stride + 4]) or 0

    @property
    def whole_type(self) -> Type:
        """The type of the vector that the region lies in."""
        return self.operands[0].type

    @property
    def part_type(self) -> Type:
        """The type of the lanes read or written."""
        return self.type

    @property
    def is_well_formed(self) -> bool:
        """Whether types, width, offset and mask agree. Lanes may still be out of bounds."""
        region, part, offset = self.region, self.part_type.scalar, self.offset_operand.type
        return (
            part is self.whole_type.scalar
            and not (isinstance(part, IntType) and part.bits % 8)
            and region.count % region.width == 0
            and isinstance(offset.scalar, IntType)
            and offset.lanes in (1, region.rows)
        )

    @property
    def is_multi_indirect(self) -> bool:
        """Whether each of several rows has its own offset."""
        offset = self.offset_operand.type
        return isinstance(offset, VectorType) and offset.count > 1


class RdRegion(RegionCall):
    """`rdregioni` or `rdregionf`: reads a region of the vector `source`."""

    __slots__ = ()
    __match_args__ = ("source", "region")
    _first_stride = 1

    @property
    def source(self) -> Value:
        return self.operands[0]


class WrRegion(RegionCall):
    """A region write: the vector `old` with `new` written to the lanes that `mask` enables."""

    __slots__ = ()
    __match_args__ = ("old", "new", "region")
    _first_stride = 2

    @property
    def old(self) -> Value:
        return self.operands[0]

    @property
    def new(self) -> Value:
        return self.operands[1]

    @property
    def mask(self) -> Value:
        return self.operands[7]

    @property
    def part_type(self) -> Type:
        return self.operands[1].type

    @property
    def is_masked(self) -> bool:
        """Whether some lane may be left unwritten."""
        return not as_int(self.operands[7])

    @property
    def is_well_formed(self) -> bool:
        mask = self.mask.type
        fits = mask.scalar is I1 and mask.lanes in (1, self.part_type.lanes)
        return fits and self.type is self.old.type and super().is_well_formed


class ReadWritePredefReg(GenXIntrinsic):
    """A read or a write of a predefined register."""

    __slots__ = ()

    @property
    def register(self) -> int | None:
        """The register's number, if it is a constant."""
        arguments = self.arguments
        return as_int(arguments[0]) if arguments else None

    @property
    def register_name(self) -> str | None:
        """Such as `FE_SP`; `None` if the number names no register."""
        number = self.register
        known = number is not None and 0 <= number < len(PREDEFINED_REGISTERS)
        return PREDEFINED_REGISTERS[number or 0] if known else None


class ReadPredefReg(ReadWritePredefReg):
    """`llvm.genx.read.predef.reg`."""

    __slots__ = ()


class WritePredefReg(ReadWritePredefReg):
    """`llvm.genx.write.predef.reg`."""

    __slots__ = ()


_FAMILIES: dict[str, type[Call]] = {
    "llvm.genx.rdregioni": RdRegion,
    "llvm.genx.rdregionf": RdRegion,
    "llvm.genx.wrregioni": WrRegion,
    "llvm.genx.wrregionf": WrRegion,
    "llvm.genx.wrconstregion": WrRegion,
    "llvm.genx.read.predef.reg": ReadPredefReg,
    "llvm.genx.write.predef.reg": WritePredefReg,
}


def callee_class(intrinsic: Intrinsic | None, type: FunctionType) -> type[Call]:
    """The most specific class that a call of this type can have."""
    if intrinsic is None:
        return Call
    family = _FAMILIES.get(intrinsic.name)
    if family is RdRegion or family is WrRegion:
        return family if has_region_type(type, family is WrRegion) else GenXIntrinsic
    if intrinsic.is_internal:
        return InternalIntrinsic
    return family or (GenXIntrinsic if intrinsic.name.startswith("llvm.genx.") else Call)


def _call_class(op: Call) -> type[Call]:
    operands, signature = op.operands, op.detail
    kind = callee_class(op.intrinsic if operands else None, signature.type)
    if kind is RdRegion or kind is WrRegion:
        first = 1 + (kind is WrRegion)
        if len(operands) != 2 * first + 5 or signature.bundles:
            return GenXIntrinsic
        vstride, width, stride = operands[first : first + 3]
        fixed = type(vstride) is ConstantInt and type(stride) is ConstantInt
        return kind if fixed and type(width) is ConstantInt and width.value > 0 else GenXIntrinsic
    return kind
