"""Constants. They are immutable and interned, so `is` compares them."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import Any, Self

from genxpy.diagnostics import GenxpyError
from genxpy.ir.values import numbers
from genxpy.ir.values.interning import INTERNED
from genxpy.ir.values.types import (
    I1,
    I8,
    ArrayType,
    FloatType,
    IntType,
    PointerType,
    StructType,
    Type,
    VectorType,
    member_type,
)
from genxpy.ir.values.value import User, Value


class Constant(Value):
    """A value that is known before the program runs. A global's address is one."""

    __slots__ = ()

    @property
    def is_zero(self) -> bool:
        """Whether every bit is known to be 0."""
        return False

    @property
    def lanes(self) -> tuple[Constant, ...] | None:
        """One scalar a lane; a scalar is its own one lane. `None` for a vector expression."""
        return None if isinstance(self.type, VectorType) else (self,)

    @property
    def splat(self) -> Constant | None:
        """The scalar that every lane holds, if there is one."""
        lanes = self.lanes
        return lanes[0] if lanes and lanes.count(lanes[0]) == len(lanes) else None

    def member(self, index: int) -> Constant | None:
        """One member of a vector, array or struct, if it is known."""
        return None

    @property
    def globals(self) -> tuple[Value, ...]:
        """The globals that it is built from."""
        return ()


class Literal(Constant):
    """A constant other than a global."""

    __slots__ = ("__weakref__",)

    def __init__(self, *_: object, **__: object) -> None:
        """`__new__` did the work, or found it done."""

    @classmethod
    def _create(cls, key: object, type: Type, **fields: Any) -> Self:
        self = object.__new__(cls)
        self.type, self._name, self._users, self._mentions = type, None, None, None
        for name, value in fields.items():
            setattr(self, name, value)
        INTERNED[key] = self
        return self

    @property
    def label(self) -> str:
        from genxpy.ir.printer.values import Speller

        return Speller().value(self)

    def __str__(self) -> str:
        return f"{self.type} {self.label}"

    def _mention(self, holder: object) -> None:
        for value in self.globals:
            value._mention(holder)  # type: ignore[arg-type]


class ConstantInt(Literal):
    """An integer, wrapped to its type. `value` is signed, except that `true` is 1.

    `signed` and `unsigned` are its two readings, without that exception.
    """

    __slots__ = ("unsigned", "value")
    type: IntType
    value: int
    unsigned: int

    def __new__(cls, type: IntType, value: int) -> Self:
        bits = type.bits
        unsigned = value & (1 << bits) - 1
        found: Self | None = INTERNED.get(key := (bits, unsigned))
        if found:
            return found
        negative = bits > 1 and unsigned >> bits - 1
        return cls._create(key, type, unsigned=unsigned, value=unsigned - (negative << bits))

    @property
    def signed(self) -> int:
        return -self.value if self.type is I1 else self.value

    @property
    def is_zero(self) -> bool:
        return not self.unsigned


class ConstantFloat(Literal):
    """A floating-point number, by its `bits`. `value` is the number as a Python float."""

    __slots__ = ("bits",)
    type: FloatType
    bits: int

    def __new__(cls, type: FloatType, bits: int) -> Self:
        return INTERNED.get(key := (type.text, bits)) or cls._create(key, type, bits=bits)

    @property
    def value(self) -> float:
        if self.type.bits > 64:
            raise GenxpyError(f"a {self.type} does not fit in a Python float")
        return numbers.double_value(numbers.widen(self.type, self.bits))

    @property
    def is_zero(self) -> bool:
        return not self.bits


class Filled(Literal):
    """A constant that one word spells, whatever its type."""

    __slots__ = ()
    word: str

    def __new__(cls, type: Type) -> Self:
        return INTERNED.get(key := (cls, id(type))) or cls._create(key, type)

    def _fill(self, type: Type) -> Constant:
        return self.__class__(type)

    @property
    def lanes(self) -> tuple[Constant, ...]:
        return (self._fill(self.type.scalar),) * self.type.lanes

    @property
    def splat(self) -> Constant:
        return self._fill(self.type.scalar)

    def member(self, index: int) -> Constant | None:
        type = member_type(self.type, index)
        return self._fill(type) if type else None


class Undef(Filled):
    """`undef`: any value, perhaps another at each use. `word` is its spelling."""

    __slots__ = ()
    word = "undef"


class Poison(Undef):
    """An `Undef` too, as in LLVM. It prints as `undef` in a dialect that has no `poison`."""

    __slots__ = ()
    word = "poison"


class Zero(Filled):
    """All zeros. `word` is its spelling: `zeroinitializer`, `null` or `none`.

    Use `zero()`, which also serves numbers.
    """

    __slots__ = ()
    word = "zeroinitializer"

    def _fill(self, type: Type) -> Constant:
        return zero(type)

    @property
    def is_zero(self) -> bool:
        return True


class ConstantString(Literal):
    """`c"..."`: an array of the bytes in `data`."""

    __slots__ = ("data",)
    data: bytes

    def __new__(cls, data: bytes) -> Self:
        key = (cls, data)
        return INTERNED.get(key) or cls._create(key, ArrayType(I8, len(data)), data=data)

    @property
    def is_zero(self) -> bool:
        return not any(self.data)

    def member(self, index: int) -> Constant | None:
        return ConstantInt(I8, self.data[index]) if 0 <= index < len(self.data) else None


class _UsersOfGlobals:
    """Stands in for the use list of a composite: whoever uses it uses the globals inside it."""

    __slots__ = ("globals",)

    def __init__(self, globals: tuple[Value, ...]) -> None:
        self.globals = globals

    def append(self, user: User) -> None:
        for value in self.globals:
            value._users.append(user)

    def remove(self, user: User) -> None:
        for value in self.globals:
            value._drop_user(user)

    def __iter__(self) -> Iterator[User]:
        return iter(())

    def __len__(self) -> int:
        return 0


class Composite(Literal):
    """A constant built from others."""

    __slots__ = ("operands",)
    operands: tuple[Constant, ...]

    @classmethod
    def _compose(
        cls, key: object, type: Type, operands: tuple[Constant, ...], **fields: Any
    ) -> Self:
        self = cls._create(key, type, operands=operands, **fields)
        inside = {g: None for part in operands if part._users is not None for g in part.globals}
        if inside:
            self._users = _UsersOfGlobals(tuple(inside))
        return self

    @property
    def globals(self) -> tuple[Value, ...]:
        return () if self._users is None else self._users.globals

    def _holds(self, value: Value) -> bool:
        return value in self.globals

    def _substitute(self, old: Value, new: Value) -> Value:
        if old not in self.globals:
            return self
        if not isinstance(new, Constant):
            raise GenxpyError(f"{old.label} is part of a constant, where {new.label} cannot stand")
        return self._with_operands([part._substitute(old, new) for part in self.operands])

    def _with_operands(self, operands: list[Any]) -> Constant:
        raise NotImplementedError


class ConstantAggregate(Composite):
    """A vector, array or struct of `operands`. Use `aggregate()` for the shortest form."""

    __slots__ = ()

    def __new__(cls, type: Type, operands: Iterable[Constant]) -> Self:
        operands = tuple(operands)
        key = (cls, id(type), *map(id, operands))
        return INTERNED.get(key) or cls._compose(key, type, operands)

    @property
    def is_zero(self) -> bool:
        return all(part.is_zero for part in self.operands)

    @property
    def lanes(self) -> tuple[Constant, ...]:
        return self.operands if isinstance(self.type, VectorType) else (self,)

    def member(self, index: int) -> Constant | None:
        return self.operands[index] if 0 <= index < len(self.operands) else None

    def _with_operands(self, operands: list[Any]) -> Constant:
        return ConstantAggregate(self.type, operands)


class ConstantExpr(Composite):
    """An operation on constants, such as `bitcast (...)` or `getelementptr (...)`.

    `detail` is as on the instruction: a predicate, a source type, or indices. `opcode`, `operands`
    and `flags` are as on the instruction too.
    """

    __slots__ = ("detail", "flags", "opcode")
    opcode: str
    flags: tuple[str, ...]
    detail: Any

    def __new__(
        cls,
        opcode: str,
        type: Type,
        operands: Iterable[Constant],
        flags: tuple[str, ...] = (),
        detail: Hashable = None,
    ) -> Self:
        operands = tuple(operands)
        if opcode == "blockaddress":  # the block may also come as in the text, after the function
            block: Any = operands[1] if len(operands) > 1 else detail
            if block is None or block._home is not operands[0]:
                raise GenxpyError("a blockaddress takes a function and one of its blocks")
            operands, detail, block.address_taken = operands[:1], block, True
        for part in operands:
            if not isinstance(part, Constant):
                raise GenxpyError(f"a constant {opcode} takes constants, not {part!r}")
        plain = id(detail) if isinstance(detail, (Type, Value)) else detail
        key = (opcode, id(type), flags, plain, *map(id, operands))
        return INTERNED.get(key) or cls._compose(
            key, type, operands, opcode=opcode, flags=flags, detail=detail
        )

    def _with_operands(self, operands: list[Any]) -> Constant:
        return ConstantExpr(self.opcode, self.type, operands, self.flags, self.detail)


class InlineAsm(Literal):
    """Assembly `text` with its `constraints`, as the callee of a call.

    `flags` are words such as `sideeffect`.
    """

    __slots__ = ("constraints", "flags", "text")
    text: str
    constraints: str
    flags: tuple[str, ...]

    def __new__(cls, type: Type, text: str, constraints: str, flags: tuple[str, ...] = ()) -> Self:
        key = (cls, id(type), text, constraints, flags)
        return INTERNED.get(key) or cls._create(
            key, type, text=text, constraints=constraints, flags=flags
        )


TRUE, FALSE = ConstantInt(I1, 1), ConstantInt(I1, 0)


def zero(type: Type) -> Constant:
    """The constant of this type with no bit set."""
    if isinstance(type, IntType):
        return ConstantInt(type, 0)
    return ConstantFloat(type, 0) if isinstance(type, FloatType) else Zero(type)


def aggregate(type: Type, members: Iterable[Constant]) -> Constant:
    """A vector, array or struct, as `zeroinitializer`, `undef` or `poison` if that says it."""
    members = tuple(members)
    if all(member.is_zero for member in members):
        return Zero(type)
    for kind in (Undef, Poison):
        if all(member.__class__ is kind for member in members):
            return kind(type)
    return ConstantAggregate(type, members)


def constant(type: Type, value: float | Constant | Sequence[Any] | None) -> Constant:
    """A constant from Python values. One number fills a vector; `None` is `undef`."""
    if value is None:
        return Undef(type)
    if isinstance(value, Constant) and value.type is type:
        return value
    if isinstance(value, Sequence):
        types = _member_types(type)
        if len(types) != len(value):
            raise GenxpyError(f"a constant of type {type} cannot have {len(value)} members")
        return aggregate(type, map(constant, types, value))
    if isinstance(type, VectorType):
        return aggregate(type, (constant(type.element, value),) * type.count)
    if isinstance(type, IntType) and isinstance(value, int):
        return ConstantInt(type, value)
    if isinstance(type, FloatType) and type.bits <= 64 and not isinstance(value, Constant):
        return ConstantFloat(type, numbers.narrow(type, numbers.double_bits(value)))
    if isinstance(type, PointerType) and value == 0:
        return Zero(type)
    raise GenxpyError(f"{value!r} is no constant of type {type}")


def _member_types(type: Type) -> Sequence[Type]:
    if isinstance(type, (VectorType, ArrayType)):
        return (type.element,) * type.count
    return type.fields if isinstance(type, StructType) else ()


def as_int(value: Value) -> int | None:
    """The `value` of an integer constant, or of a vector whose lanes are all the same one."""
    if isinstance(value, ConstantInt):
        return value.value
    splat = value.splat if isinstance(value, Constant) else None
    return splat.value if isinstance(splat, ConstantInt) else None
