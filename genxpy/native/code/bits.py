"""The native engine's domain: lanes as the instructions that compute them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Self, cast

from genxpy import libllvm
from genxpy.ir import BFLOAT, DOUBLE, FLOAT, HALF, FloatType
from genxpy.native.code.writer import current, emit
from genxpy.runtime.array_bits import IN_LIBM
from genxpy.runtime.errors import require
from genxpy.semantics import floats
from genxpy.semantics.bits import Bits
from genxpy.semantics.python_bits import PythonBits
from genxpy.semantics.rounding import two_sum

_ARITHMETIC = ("fadd", "fsub", "fmul", "fdiv")
_EXACT = (*_ARITHMETIC, "frem", "sqrt", "floor", "ceil", "trunc", "round", "roundeven")
_NEUTRAL = {"add": 0, "sub": 0, "or": 0, "xor": 0, "shl": 0, "lshr": 0, "ashr": 0, "mul": 1}


class Code(Bits):
    """`text` is an operand in the routine that is being written. Constants have `values` too."""

    __slots__ = ("text", "values")

    def __init__(self, width: int, count: int, text: str, values: Sequence[int] | None = None):
        self.width, self.count, self.text, self.values = width, count, text, values

    @classmethod
    def of(cls, width: int, values: Sequence[int]) -> Self:
        if len(values) == 1:
            text = str(int(values[0]))
        elif len(set(values)) == 1:
            text = f"splat (i{width} {int(values[0])})"
        else:
            text = f"<{', '.join([f'i{width} {int(value)}' for value in values])}>"
        return cls(width, len(values), text, values)

    def known(self) -> Sequence[int] | None:
        return self.values

    def spelt(self, element: str) -> str:
        """The type of as many lanes of another kind."""
        return element if self.count == 1 else f"<{self.count} x {element}>"

    @property
    def type(self) -> str:
        return self.spelt(f"i{self.width}")

    def __str__(self) -> str:
        return f"{self.type} {self.text}"

    def _made(self, instruction: str, width: int = 0, count: int = 0) -> Self:
        return type(self)(width or self.width, count or self.count, emit(instruction))

    def _folded(self, method: str, *arguments: object) -> Self | None:
        if any(isinstance(x, Code) and x.values is None for x in (self, *arguments)):
            return None
        first, *rest = [
            PythonBits(x.width, x.values or ()) if isinstance(x, Code) else x
            for x in (self, *arguments)
        ]
        result = getattr(first, method)(*rest)
        return self.of(result.width, result.values)

    def _is_all(self, value: int | None) -> bool:
        return self.values is not None and all(lane == value for lane in self.values)

    def binary(self, name: str, other: Self) -> Self:
        if self.values is not None:
            if folded := self._folded("binary", name, other):
                return folded
            if name in ("add", "mul", "and", "or", "xor"):
                return other.binary(name, self)
        elif other._is_all(_NEUTRAL.get(name, (1 << self.width) - 1 if name == "and" else None)):
            return self
        elif name in ("and", "mul") and other._is_all(0):
            return other
        if name in ("shl", "lshr", "ashr"):
            other = other.above(self.width - 1).select(other.like(self.width - 1), other)
        elif name[1:] in ("div", "rem"):
            require(self.width <= 64)  # wider ones call a library that may be missing
            traps = other.equals(0)
            if name[0] == "s":
                traps |= other.equals(-1) & self.equals(1 << self.width - 1)
            other = traps.select(other.like(1), other)
        return self._made(f"{name} {self}, {other.text}")

    def __add__(self, other: Self | int) -> Self:
        """An address plus a number is most of what a kernel's own functions hold."""
        is_plain = type(other) is int and 0 < other < 1 << self.width
        if is_plain and self.count == 1 and not self.values:
            return self._made(f"add i{self.width} {self.text}, {other}")
        return super().__add__(other)

    def __rmul__(self, other: int) -> Self:
        return self * other

    def __floordiv__(self, other: Self | int) -> Self:
        return self.binary("udiv", self.like(other))

    def __mod__(self, other: Self | int) -> Self:
        return self.binary("urem", self.like(other))

    def compare(self, predicate: str, other: Self) -> Self:
        folded = self._folded("compare", predicate, other)
        return folded or self._made(f"icmp {predicate} {self}, {other.text}", 1)

    def resize(self, width: int, signed: bool = False) -> Self:
        if width == self.width:
            return self
        name = "trunc" if width < self.width else "sext" if signed else "zext"
        folded = self._folded("resize", width, signed)
        return folded or self._made(f"{name} {self} to {self.spelt(f'i{width}')}", width)

    def select(self, if_set: Self, if_clear: Self) -> Self:
        if if_set.text == if_clear.text or self._is_all(1):
            return if_set
        if self._is_all(0):
            return if_clear
        folded = self._folded("select", if_set, if_clear)
        return folded or if_set._made(f"select {self}, {if_set}, {if_clear}")

    def _as_vector(self) -> str:
        if self.count > 1:
            return str(self)
        vector = f"<1 x i{self.width}>"
        return f"{vector} {emit(f'bitcast {self} to {vector}')}"

    def take(self, indices: tuple[int, ...]) -> Self:
        if indices == tuple(range(self.count)):
            return self
        if folded := self._folded("take", indices):
            return folded
        vector, order = self._as_vector(), self.of(32, indices)
        if len(indices) == 1:
            return self._made(f"extractelement {vector}, {order}", count=1)
        return self._made(f"shufflevector {vector}, {vector}, {order}", count=len(indices))

    def concat(self, other: Self) -> Self:
        if folded := self._folded("concat", other):
            return folded
        most = max(self.count, other.count)
        a, b = [x.take(tuple([min(i, x.count - 1) for i in range(most)])) for x in (self, other)]
        order = self.of(32, [*range(self.count), *range(most, most + other.count)])
        instruction = f"shufflevector {a._as_vector()}, {b._as_vector()}, {order}"
        return self._made(instruction, count=order.count)

    def regroup(self, width: int) -> Self:
        if width == self.width:
            return self
        shape = type(self)(width, self.width * self.count // width, "")
        folded = self._folded("regroup", width)
        return folded or shape._made(f"bitcast {self} to {shape.type}")

    def reduce(self, name: str) -> Self:
        """`or` or `umax` of all lanes."""
        if self.count == 1 or self._is_all(0):
            return self.take((0,))
        lane = f"i{self.width}"
        called = _call(f"vector.reduce.{name}.v{self.count}{lane}", lane, [self.type], [self.text])
        return type(self)(self.width, 1, called)

    def any(self) -> Self:
        return self.reduce("or").differs(0)

    # Floats. Each step is the interpreter's, so that the two round alike.

    def _as(self, type: FloatType) -> str:
        return emit(f"bitcast {self} to {self.spelt(str(type))}")

    def _from(self, type: FloatType, instruction: str) -> Self:
        """The bits of the floats that an instruction gives."""
        source, target = self.spelt(str(type)), self.spelt(f"i{type.bits}")
        return self._made(f"bitcast {source} {emit(instruction)} to {target}", type.bits)

    def _cast(self, name: str, source: FloatType, target: FloatType) -> Self:
        operand = f"{self.spelt(str(source))} {self._as(source)}"
        return self._from(target, f"{name} {operand} to {self.spelt(str(target))}")

    def host_float(self, name: str, type: FloatType, *others: Self) -> Self:
        """LLVM's instruction or intrinsic of this name, on floats or doubles."""
        spelt, operands = self.spelt(str(type)), [x._as(type) for x in (self, *others)]
        if name in (*_ARITHMETIC, "frem"):
            return self._from(type, f"{name} {spelt} {', '.join(operands)}")
        mangled = f"{name}.{f'v{self.count}' * (self.count > 1)}f{type.bits}"
        called = _call(mangled, spelt, [spelt] * len(operands), operands)
        return self._from(type, f"bitcast {spelt} {called} to {spelt}")

    def floating(self, name: str, type: FloatType, *others: Self) -> Self:
        if type in (FLOAT, DOUBLE) and name in (*_EXACT, "fma"):
            return self.host_float(name, type, *others)
        wide = FLOAT if type is HALF and name in _EXACT else DOUBLE
        a, *rest = [x.convert(type, wide) for x in (self, *others)]
        if name in _COMPOSED:
            return cast(Self, _COMPOSED[name](a, *rest)).convert(wide, type)
        if name in _EXACT:
            return a.host_float(name, wide, *rest).convert(wide, type)
        require(name in IN_LIBM)  # the interpreter computes any other
        return a._in_libm(name, *rest).convert(wide, type)

    def _in_libm(self, name: str, *others: Self) -> Self:
        """Lane by lane. LLVM must not put another function in its place."""
        types = ", ".join(["double"] * (1 + len(others)))
        current().declarations.add(f"declare double @{name}({types}) nobuiltin nounwind")
        result = self
        for lane in range(self.count):
            given = ", ".join([f"double {x.take((lane,))._as(DOUBLE)}" for x in (self, *others)])
            one = self.filled(64, 1, 0)._from(DOUBLE, f"call double @{name}({given})")
            if self.count == 1:
                return one
            result = result._made(f"insertelement {result}, {one}, i32 {lane}")
        return result

    def convert(self, source: FloatType, target: FloatType) -> Self:
        if source is target:
            return self
        if FLOAT not in (source, target):
            single = self.convert(source, FLOAT)
            if source is DOUBLE:
                error = self.host_float("fsub", DOUBLE, single.convert(FLOAT, DOUBLE))
                single = cast(Self, _rounded_to_odd(single, FLOAT, error))
            return single.convert(FLOAT, target)
        if source is BFLOAT:
            return self.resize(32) << 16
        if target is BFLOAT:
            rounded = self + 0x7FFF + (self >> 16 & 1)
            is_nan = cast(Self, floats.is_nan(FLOAT, self))
            return (is_nan.select(self | 1 << 22, rounded) >> 16).resize(16)
        if HALF in (source, target) and not libllvm.host_converts_halves():
            return cast(Self, (_from_half if source is HALF else _to_half)(self))
        return self._cast("fpext" if source.bits < target.bits else "fptrunc", source, target)

    def to_float(self, type: FloatType, signed: bool) -> Self:
        require(self.width <= 64)
        exact = self
        if type is BFLOAT and self.width > 53:  # keep a trace of the bits that a double drops
            size = self.is_negative().select(-self, self) if signed else self
            sticky = self & ~0x7FF | (self & 0x7FF).differs(0).resize(self.width) << 11
            exact = size.below(1 << 53).select(self, sticky)
        wide = DOUBLE if type is DOUBLE or (type is BFLOAT and self.width > 24) else FLOAT
        instruction = f"{'us'[signed]}itofp {exact} to {self.spelt(str(wide))}"
        return self._from(wide, instruction).convert(wide, type)

    def to_int(self, type: FloatType, width: int, signed: bool) -> Self:
        """What does not fit wraps round, as long as it fits 64 bits."""
        require(width <= 64)
        wide = DOUBLE if type is DOUBLE else FLOAT
        a = self.convert(type, wide)
        size = cast(Code, floats.absolute(a))

        def is_below(limit: float) -> Code:
            return size.below(cast(Code, floats.number(a, wide, limit)))

        def whole(sign: str, x: Code, fits: Code) -> Code:
            operand = f"{x.spelt(str(wide))} {fits.select(x, x.like(0))._as(wide)}"
            return x._made(f"fpto{sign}i {operand} to {x.spelt('i64')}", 64)

        result = whole("s", a, fits := is_below(2.0**63 if width > 53 else 2.0**62))
        if width > 53:
            large = whole("u", size, is_below(2.0**64))
            result = fits.select(result, cast(Code, a.is_negative()).select(-large, large))
        return cast(Self, result.resize(width))


def _call(name: str, result: str, types: list[str], operands: list[str]) -> str:
    current().declarations.add(f"declare {result} @llvm.{name}({', '.join(types)})")
    return emit(f"call {result} @llvm.{name}({', '.join(map('{} {}'.format, types, operands))})")


def _rounded_to_odd(rounded: Bits, type: FloatType, error: Bits) -> Bits:
    """Mark an inexact result in its last bit, so that rounding it again is still right."""
    is_finite = floats.absolute(rounded).below(floats.infinity(type))
    inexact = floats.absolute(error).differs(0) & is_finite & (rounded & 1).equals(0)
    inwards = error.is_negative() ^ rounded.is_negative()
    return inexact.select(inwards.select(rounded - 1, rounded + 1), rounded)


def _double(name: str, a: Bits | float, b: Bits) -> Bits:
    return (floats.number(b, DOUBLE, a) if isinstance(a, float) else a).floating(name, DOUBLE, b)


def _fused(a: Bits, b: Bits, addend: Bits) -> Bits:
    """The product of narrow floats is exact, and the sum is rounded so that it can be again."""
    total, error = two_sum(_double("fmul", a, b), addend)
    return _rounded_to_odd(total, DOUBLE, error)


_COMPOSED: dict[str, Callable[..., Bits]] = {
    "fma": _fused,
    "exp10": lambda a: _double("pow", 10.0, a),
    "rsqrt": lambda a: _double("fdiv", 1.0, a.floating("sqrt", DOUBLE)),
    "sigmoid": lambda a: _double(
        "fdiv", 1.0, _double("fadd", 1.0, (a ^ 1 << 63).floating("exp", DOUBLE))
    ),
}


def _from_half(a: Bits) -> Bits:
    """For a host without the instruction. A multiplication mends the exponent's bias."""
    size = floats.absolute(a).resize(32) << 13
    finite = size.floating("fmul", FLOAT, floats.number(size, FLOAT, 2.0**112))
    size = size.below(floats.infinity(HALF) << 13).select(finite, size | floats.infinity(FLOAT))
    return size | (a >> 15).resize(32) << 31


def _to_half(a: Bits) -> Bits:
    """An addition of 0.5 rounds a denormal to its last bit, which is worth 2**-24 there too."""
    size, half = floats.absolute(a), floats.number(a, FLOAT, 0.5)
    normal = size + 0xFFF + (size >> 13 & 1) - (112 << 23) >> 13
    result = size.below(113 << 23).select(size.floating("fadd", FLOAT, half) - half, normal)
    result = size.below(143 << 23).select(result, a.like(floats.infinity(HALF)))
    result = floats.is_nan(FLOAT, a).select(size >> 13 & 0x7FFF | 0x7E00, result)
    return (result | a >> 31 << 15).resize(16)
