"""One instruction as a function, with inputs for it, and ways to run it through the table."""

import re
import struct
from typing import NamedTuple

from genxpy.formats.text import parse
from genxpy.interpreter import ArrayBits
from genxpy.semantics.lanes import Lanes
from genxpy.semantics.literals import datum_of
from genxpy.semantics.table import meaning

FLOATS = {"half": (16, 10), "bfloat": (16, 7), "float": (32, 23), "double": (64, 52)}


def shape(type):
    """The lanes and the element of a type."""
    vector = re.fullmatch(r"<(\d+) x (\w+)>", type)
    return (int(vector[1]), vector[2]) if vector else (1, type)


def width(type):
    element = shape(type)[1]
    return 64 if element == "ptr" else FLOATS[element][0] if element in FLOATS else int(element[1:])


def mangled(type):
    count, element = shape(type)
    name = "bf16" if element == "bfloat" else f"f{width(type)}" if element in FLOATS else element
    return f"v{count}{name}" if "<" in type else name


def signed(value, bits):
    return value - (1 << bits) if value >> bits - 1 else value


def to_float(bits, size=32):
    return struct.unpack({16: "<e", 32: "<f", 64: "<d"}[size], bits.to_bytes(size // 8, "little"))[
        0
    ]


def is_nan(bits, element):
    size, fraction = FLOATS[element]
    return bits % (1 << size - 1) > (1 << size - 1) - (1 << fraction)


def random_lane(rng, element):
    bits = width(element)
    if element not in FLOATS:
        top = 1 << bits - 1
        edges = [0, 1, 2, -1, -2, top, top - 1, top + 1, bits, bits - 1, rng.randrange(bits)]
        return rng.choice([rng.choice(edges), rng.getrandbits(rng.randint(1, bits))]) % (1 << bits)
    fraction = FLOATS[element][1]
    most = (1 << bits - 1 - fraction) - 1
    near_one = [most // 2 + rng.randint(-3, 9)] * 5
    exponent = rng.choice([0, 1, most, most - 1, rng.randint(0, most), *near_one])
    if rng.random() < 0.15:  # where conversions to integers overflow
        exponent = min(most // 2 + rng.choice([6, 7, 8, 15, 16, 30, 31, 32, 62, 63, 64]), most)
    low = rng.choice([0, 1, (1 << fraction) - 1, rng.getrandbits(3) << fraction - 3])
    low = rng.choice([low, rng.getrandbits(fraction)])
    if (
        exponent == most and low
    ):  # LLVM leaves it open what some operations make of a signalling NaN
        low |= 1 << fraction - 1
    return rng.getrandbits(1) << bits - 1 | exponent << fraction | low


class Case(NamedTuple):
    """`instruction` uses `%a`, `%b` and so on, of the types `parameters`."""

    instruction: str
    result: str
    parameters: tuple[str, ...]
    declaration: str = ""

    def text(self, name="f"):
        listed = ", ".join(f"{t} %{n}" for t, n in zip(self.parameters, "abcd", strict=False))
        return (
            f"define {self.result} @{name}({listed}) {{\n"
            f"  %r = {self.instruction}\n  ret {self.result} %r\n}}\n"
        )

    def op(self):
        return parse(self.text() + self.declaration).function("f").instructions[0]

    def inputs(self, rng):
        shapes = map(shape, self.parameters)
        return [[random_lane(rng, element) for _ in range(count)] for count, element in shapes]

    def __str__(self):
        return self.instruction


def call(name, result, *parameters, extra=(), overloads=None):
    """`extra` are constant arguments, such as `i1 true`."""
    if name.startswith("llvm."):
        name = ".".join([name, *map(mangled, overloads or parameters[:1])])
    arguments = [*(f"{t} %{n}" for t, n in zip(parameters, "abcd", strict=False)), *extra]
    types = ", ".join([*parameters, *(argument.rsplit(" ", 1)[0] for argument in extra)])
    instruction = f"call {result} @{name}({', '.join(arguments)})"
    return Case(instruction, result, parameters, f"declare {result} @{name}({types})\n")


def evaluate(op, arguments, domain=ArrayBits):
    """The table's result, or `None` for undefined behaviour. An argument is a list or `Lanes`."""
    found, layout = meaning(op), op.module.layout
    assert found is not None, f"no meaning for {op}"
    given = {
        p: x if isinstance(x, Lanes) else Lanes(domain.of(layout.bits(p.type.scalar), x))
        for p, x in zip(op.function.arguments, arguments, strict=True)
    }
    operands = [given.get(v) or datum_of(v, domain, layout) for v in found.operands]
    if found.hazard and not found.hazard(*operands).is_zero():
        return None
    return found.apply(*operands)


def lanes_of(result):
    """Unsigned numbers, with `"poison"` and `"undef"` for such lanes."""
    if isinstance(result, tuple):
        return tuple(map(lanes_of, result))
    rows = zip(
        result.value.known(),
        result.undef_bits().known(),
        result.poison_lanes().known(),
        strict=True,
    )
    return ["poison" if poison else "undef" if undef else value for value, undef, poison in rows]
