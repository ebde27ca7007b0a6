"""Generates the arguments, the ids and the memory of each trial."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from random import Random
from typing import Any, Self

from genxpy.checker.trials.duties import largest_alignment
from genxpy.checker.trials.elements import element_of, moved_type
from genxpy.checker.trials.numbers import WILD, Numbers
from genxpy.interpreter import ArrayBits
from genxpy.ir import (
    I32,
    I64,
    Argument,
    FloatType,
    Function,
    GlobalVariable,
    Instruction,
    PointerType,
    Type,
)
from genxpy.runtime.grid import BUILTIN_OF, Grid, Position
from genxpy.runtime.memory import GLOBAL
from genxpy.runtime.values import as_bytes, build, copied_type, fit, leaves, placed
from genxpy.semantics.casts import LOCAL_SPACE
from genxpy.semantics.lanes import Datum, Lanes

# Small numbers keep offsets inside their vectors and loops short, so they come up most often.
_ARGUMENTS = ("small", "mixed", "aligned", "edge", "named", "random", "zero", "small", "named")
_INTEGERS = ("random", "small", "named", "mixed", "edge", "random", "mixed", "named", "zero", "few")
_FLOATS = (
    "wide",
    "small",
    "named",
    "mixed",
    "unit",
    "edge",
    "random",
    "zero",
    "named",
    "edge",
    "mixed",
)
_POINTERS = ("apart", "apart", "apart", "skewed", "carrying", "poison", "variable", "aliased")
# What real kernels are launched with: sizes, and floats whose sums and powers stay finite.
_SIZES = ("large", "few", "sizes", "odd sizes", "sizes")
_COUNTS = ("small", "odd sizes", "few", "large", "odd sizes")
_TAME = ("unit", "positive", "tiny", "wide", "unit", "vast")
_APART = ("noalias", "byval", "sret")
_CONSTANT_SPACE = 2
_COUNTING = ("mul", "shl", "icmp", "trunc", "udiv", "sdiv", "urem", "srem", "ashr", "lshr")
_FEW_LANES = 4


@dataclass
class Inputs:
    """One trial's. Both sides get the same, whatever the order in which they ask."""

    function: Function
    numbers: Numbers
    seed: int
    style: str = "small"
    integers: str = "random"
    floats: str = "unit"
    float_seed: int = 0
    pointers: str = "apart"
    addresses: bool | None = True
    """Whether each `i64` argument is the address of a buffer; `None` goes by how it is used."""
    chosen: Mapping[Any, Any] = field(default_factory=dict)
    """What a solver asked for: by an argument's index, a call's key, or a space and an address."""
    count_seed: int = 0
    id_seed: int = 0
    is_real: bool = False
    """Whether a launch gave them."""
    is_steered: bool = False
    """Whether a solver chose some of the floats."""

    def __post_init__(self) -> None:
        self._layout = self.function.module.layout
        self._pages: dict[tuple[str, int, int], bytes] = {}
        self._patches: list[Any] = [item for item in self.chosen.items() if type(item[1]) is bytes]
        self._variables: list[int] = []
        self.position = self._position()

    @classmethod
    def general(cls, function: Function, numbers: Numbers, turn: int, addresses: bool) -> Self:
        styles = [each[turn % len(each)] for each in (_ARGUMENTS, _INTEGERS, _FLOATS, _POINTERS)]
        style, integers, floats, pointers = styles
        return cls(function, numbers, turn, style, integers, floats, turn, pointers, addresses)

    @classmethod
    def realistic(cls, function: Function, numbers: Numbers, turn: int) -> Self:
        style, floats = _SIZES[turn % len(_SIZES)], _TAME[turn % len(_TAME)]
        return cls(
            function,
            numbers,
            -1 - turn,
            style,
            "by use",
            floats,
            turn,
            addresses=None,
            id_seed=turn + 1,
        )

    def varied(self, turn: int) -> Self:
        """Likely to take the same path, with other floats and another argument, count or id."""
        rng, chosen, base = Random(turn), dict(self.chosen), self
        counts = [a for a in self.function.arguments if not self._is_address(a, a.type)]
        if turn % 3 == 1 and counts and not self.is_real:
            now: Any = replace(self).arguments(lambda _: 0)
            zeros = [a for a in counts if all(x.value.is_zero() for x in leaves(now[a.index]))]
            argument, style = (
                rng.choice(counts + 3 * zeros),
                rng.choice((*_SIZES, "small", "named")),
            )
            chosen[argument.index] = self._drawn(rng, argument.type, style, "wide")
        if turn % 3 == 2 and not self.is_real:
            chosen = {key: value for key, value in chosen.items() if type(value) is not bytes}
            base = replace(self, integers="by use", count_seed=turn)
        if turn % 6 == 0:
            base = replace(self, id_seed=rng.choice((1, 4 * turn + 1, 4 * turn)))
        floats = rng.choice((*_TAME, *_TAME, *_FLOATS))
        return replace(base, floats=floats, float_seed=1000 + turn, chosen=chosen, pointers="apart")

    def is_wild(self, bits: int) -> bool:
        """Whether sums and products of floats of this width may overflow or underflow."""
        if self.floats == "named" and not self.numbers.are_tame(bits):
            return True
        return self.floats in WILD or (bits <= 16 and self.floats == "vast") or self.is_steered

    def _position(self) -> Position:
        rng = Random(f"ids {self.seed} {self.id_seed}")
        local: Any = (rng.choice((4, 8, 32, 64)), rng.choice((1, 2, 4)), rng.choice((1, 1, 2)))
        group: Any = tuple([rng.randrange(4) * (rng.random() < 0.6) for _ in range(3)])
        ids: Any = tuple([rng.randrange(min(size, rng.choice((1, 4, 64)))) for size in local])
        if self.id_seed % 4 == 1:  # the first thread has work in the smallest launch
            group, ids = (0, 0, group[2]), (0, 0, 0)
        rank = ids[0] + local[0] * (ids[1] + local[1] * ids[2])
        return Position(Grid((5, 4, 6), local), group, ids, rank)

    # Arguments and calls

    def arguments(self, address_of: Callable[[GlobalVariable], int]) -> list[Datum]:
        rng, parameters = Random(self.seed), self.function.arguments
        if self.pointers == "variable" and not self.function.module.kernels:
            variables = self.function.module.variables
            self._variables = [
                address_of(v)
                for v in variables
                if not (v.is_internal or v.is_constant or v.address_space)
            ]
        found = [
            build(argument.type, self._layout, partial(self._argument, rng, argument))
            for argument in parameters
        ]
        for argument in parameters:
            found[argument.index] = self.chosen.get(argument.index, found[argument.index])
            if type := copied_type(argument):
                self._lay_out(rng, argument, type, found[argument.index])
        weak = [a.index for a in parameters if "noundef" not in a.attributes and not copied_type(a)]
        if self.allows_poison and weak:
            index = weak[self.seed // len(_POINTERS) % len(weak)]
            found[index] = _poisoned(rng, found[index])
        return found

    @property
    def allows_poison(self) -> bool:
        return self.pointers == "poison" and not self.function.is_kernel

    def _is_address(self, argument: Argument, type: Type) -> bool:
        if type.scalar is not I64:
            return isinstance(type.scalar, PointerType)
        if self.addresses is None:
            return not any(getattr(user, "opcode", "") in _COUNTING for user in argument.users)
        return self.addresses

    def _argument(self, rng: Random, argument: Argument, type: Type, bits: int) -> Any:
        if (builtin := builtin_of(argument)) and type is argument.type:
            return fit(type, self._layout, self.position.builtin(builtin) or ())
        if not self._is_address(argument, type):
            is_setting = self.addresses is None and type.lanes == 1  # a scale, or an epsilon
            return self._drawn(rng, type, self.style, "positive" if is_setting else self.floats)
        function, mode = self.function, "apart" if is_unshared(argument) else self.pointers
        is_pointer = isinstance(type.scalar, PointerType)
        owner = argument
        if mode == "aliased" and rng.random() < 0.8:
            owner = next(each for each in function.arguments if not is_unshared(each))
        base = _buffer(owner.index, bits)
        align = int(argument.attributes.get("align") or 1)
        if is_pointer and mode == "carrying" and bits > 32:  # with as many low bits set as may be
            base -= max(align, largest_alignment(function.module))
        if mode == "variable" and getattr(type, "address_space", 1) == 0 and self._variables:
            base = rng.choice(self._variables)
        elif is_pointer and mode == "skewed":
            base += align << rng.randrange(3)
        elif is_pointer and self.style == "zero" and rng.random() < 0.5:
            is_sure = copied_type(argument) or (function.is_kernel and argument.attributes)
            base *= bool(is_sure) or getattr(type.scalar, "address_space", 0) == LOCAL_SPACE
        lanes = [(base + 256 * i) % (1 << bits) for i in range(type.lanes)]
        return Lanes(ArrayBits.of(bits, lanes))

    def _lay_out(self, rng: Random, argument: Argument, type: Type, address: Any) -> None:
        """Give each member of a `byval` struct what an argument of its type would get."""
        if self._layout.size(type) > 4096:
            return
        for index, (member, offset) in enumerate(placed(type, self._layout)):
            if isinstance(member, PointerType):
                bits = self._layout.bits(member)
                value: Any = Lanes(ArrayBits.of(bits, [_buffer(64 + argument.index + index, bits)]))
            else:
                value = self._drawn(rng, member, self.style, self.floats)
            place = (GLOBAL, address.value.known()[0] + offset)
            self._patches.insert(0, (place, as_bytes(value).value.array.tobytes()))

    def _drawn(self, rng: Random, type: Type, integers: str, floats: str) -> Datum:
        def leaf(part: Type, bits: int) -> Any:
            style = floats if isinstance(part.scalar, FloatType) else integers
            if isinstance(part.scalar, PointerType) and style != "zero":
                lanes = [self._pointer(rng, bits) for _ in range(part.lanes)]
            else:
                lanes = [
                    self.numbers.draw(rng, style, part.scalar, bits) for _ in range(part.lanes)
                ]
            return Lanes(ArrayBits.of(bits, lanes))

        return build(type, self._layout, leaf)

    def _pointer(self, rng: Random, bits: int) -> int:
        """One that is no argument."""
        if self._variables:
            return rng.choice(self._variables) % (1 << bits)
        skew = (self.pointers == "skewed") << rng.randrange(4)
        return (_buffer(rng.randrange(32, 64), bits) + skew) % (1 << bits)

    def result(self, type: Type, key: Hashable, *, small: bool, may_be_poison: bool) -> Datum:
        """Of a call that has no model."""
        rng = Random(ascii((self.seed, key)))
        style = "small" if small else self.style if type.lanes == 1 else self.integers
        style = "mixed" if style in ("zero", "by use") and type.lanes > 1 else style
        found = self._drawn(rng, type, style, self.floats)
        return _poisoned(rng, found) if may_be_poison and self.allows_poison else found

    # Memory

    def page(
        self, space: str, address: int, size: int, epoch: int, op: Instruction | None
    ) -> bytes:
        """It holds numbers of the type that `op`, the first to use it, seems to expect."""
        key = (space, address, epoch)
        if key not in self._pages:
            type = element_of(op) if op else I32
            bits, seed, style = self._layout.bits(type), self.seed, self.integers
            if isinstance(type, FloatType):
                seed, style = self.float_seed, self.floats
            elif style == "by use":  # a few integers are counts or indices, and many are data
                is_few = op and moved_type(op).lanes <= _FEW_LANES and bits >= 32
                seed += self.count_seed
                style = _COUNTS[seed % len(_COUNTS)]
                if not is_few:
                    seed, style = (
                        self.float_seed,
                        "random" if self.float_seed % 3 == 1 else "packed",
                    )
            rng = Random(ascii((seed, key)))
            if isinstance(type, PointerType) and style != "zero":
                lanes = [self._pointer(rng, bits) for _ in range(size * 8 // bits)]
                data = ArrayBits.of(bits, lanes).array.tobytes()
            else:
                data = self.numbers.page(rng, style, type, bits, size)
            self._pages[key] = self.patched(space, address, data)
        return self._pages[key]

    def patched(self, space: str, address: int, data: bytes) -> bytes:
        size = len(data)
        for (where, start), patch in self._patches:
            if where == space and -len(patch) < (at := start - address) < size:
                data = (data[: max(at, 0)] + patch[max(-at, 0) :] + data[at + len(patch) :])[:size]
        return data

    def surface_at(self, address: int) -> int | None:
        """The index of the surface that a pointer argument stands for, if a launch fixes it."""
        return None


def is_unshared(argument: Argument) -> bool:
    """Whether neither another pointer nor another thread writes what it points to."""
    is_constant = getattr(argument.type, "address_space", 0) == _CONSTANT_SPACE
    return is_constant or any(word in argument.attributes for word in _APART)


def builtin_of(argument: Argument) -> str | None:
    """The built-in variable that an argument of IGC's own passes."""
    return BUILTIN_OF.get((argument.name or "").removeprefix("impl.arg.").removeprefix("__arg_"))


def _buffer(index: int, bits: int) -> int:
    return ((index + 1) << (32 if bits > 32 else 20)) % (1 << bits)


def _poisoned(rng: Random, datum: Any) -> Datum:
    if isinstance(datum, tuple):
        return tuple([_poisoned(rng, member) for member in datum])
    (lanes,) = leaves(datum)
    first = rng.randrange(count := lanes.value.count)
    marks = [int(lane == first or rng.random() < 0.2) for lane in range(count)]
    return lanes.tainted(None, ArrayBits.of(1, marks))
