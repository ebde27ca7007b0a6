"""Seeded random functions that move lanes about, and a JIT comparison of two versions of them."""

import random
from typing import NamedTuple

from tests.support.jit import Jit

_BITS = {"i8": 8, "i16": 16, "i32": 32, "i64": 64, "float": 32}


class Vector(NamedTuple):
    name: str
    lanes: int
    element: str
    is_scalar: bool = False

    @property
    def type(self):
        return self.element if self.is_scalar else f"<{self.lanes} x {self.element}>"

    @property
    def size(self):
        return _BITS[self.element] // 8

    def __str__(self):
        return f"{self.type} {self.name}"


class Shape(NamedTuple):
    count: int
    operands: str


def mangled(type):
    return (
        type.strip("<>").replace(" x ", "").replace("float", "f32").join(("v" * ("<" in type), ""))
    )


class Program:
    """`@name(a, b, i16 u, i16 v, <32 x i1> m)`. A `wild` one also has undefined lanes."""

    def __init__(self, name, seed, declarations, *, steps=6, size=32, wild=False, shuffles=False):
        self.random = random.Random(seed)
        self.declarations, self.wild, self.shuffles = declarations, wild, shuffles
        self.lines, self.block, self.offsets = [], "entry", []
        element = self.random.choice(["i16", "i32"])
        first = Vector("%a", size * 8 // _BITS[element], element)
        self.parameters = [first, first._replace(name="%b")]
        self.pool = list(self.parameters)
        value = first
        for _ in range(steps):
            value = self.step(value)
        if self.chance(0.3):
            value = self.emit(value, f"add {value}, {self.random.choice(self.pool).name}")
        if self.chance(0.3):
            value = self.read(value, self.shape(value))
        head = f"{first}, {self.parameters[1]}, i16 %u, i16 %v, <32 x i1> %m"
        body = "\n".join([*self.lines, f"  ret {value}"])
        self.name, self.text = name, f"define {value.type} @{name}({head}) {{\nentry:\n{body}\n}}\n"

    def inputs(self):
        draw = self.random.getrandbits
        vectors = [[draw(32) for _ in range(p.lanes)] for p in self.parameters]
        return [*vectors, draw(16), draw(16), [draw(1) for _ in range(32)]]

    def chance(self, share):
        return self.random.random() < share

    def emit(self, like, code):
        value = like._replace(name=f"%t{len(self.lines)}")
        self.lines.append(f"  {value.name} = {code}")
        return value

    def number(self, code):
        return self.emit(Vector("", 1, "i16", True), code).name

    def call(self, result, stem, named, arguments):
        domain = "f" if result.element == "float" else "i"
        name = ".".join([f"@llvm.genx.{stem}{domain}", *map(mangled, [result.type, *named])])
        types = [a[: a.index(">") + 1] if a[0] == "<" else a.split()[0] for a in arguments]
        self.declarations[f"declare {result.type} {name}({', '.join(types)})\n"] = None
        return self.emit(result, f"call {result.type} {name}({', '.join(arguments)})")

    def shape(self, whole, count=None):
        """Strides and an offset. Unless the program is wild, every lane lies inside `whole`."""
        pick = self.random.choice
        count = count or pick(
            [c for c in (1, 2, 4, 4, 8, 8, 16, 32, whole.lanes) if c <= whole.lanes]
        )
        while True:
            width = pick([w for w in (1, 2, 4, 8, count, count, count, count) if count % w == 0])
            stride = pick([1, 1, 1, 1, 1, 2, 2, 0, -1])
            vstride = pick([0, 1, 2, 4, 8, width, width * 2, -width]) if width < count else 0
            lanes = [i // width * vstride + i % width * stride for i in range(count)]
            low, high = -min(lanes), whole.lanes - 1 - max(lanes)
            if low <= high:
                break
        start, kind, size = self.random.randint(low, high), self.random.random(), whole.size
        if self.chance(0.6):
            start = max(low, start - start % count)
        offset = f"i16 {start * size}"
        if kind < 0.2:
            offset = f"i16 {self.variable(start, high, size)}"
        elif kind < 0.25:
            offset = f"i16 {self.number(f'mul i16 {start}, {size}')}"
        elif kind < 0.3 and width < count:
            starts = [start + row * vstride for row in range(count // width)]
            if self.chance(0.5):
                self.random.shuffle(starts)
            rows = Vector(f"<{', '.join(f'i16 {s * size}' for s in starts)}>", len(starts), "i16")
            offset = str(
                self.emit(rows, f"add {rows}, zeroinitializer") if self.chance(0.5) else rows
            )
        elif kind < 0.4 and self.wild:
            offset = f"i16 {self.random.randint(-2 * size, (whole.lanes + 1) * size)}"
        return Shape(count, f"i32 {vstride}|i32 {width}|i32 {stride}|{offset}|i32 undef")

    def variable(self, start, high, size):
        """`start` plus a few lanes. Offsets share their variable part, as a loop's do."""
        room = 7 if self.wild and self.chance(0.5) else high - start
        most = (1 << min(room + 1, 4 + 4 * self.wild).bit_length() - 1) - 1
        key = (most, size, self.block)
        known = [name for other, name in self.offsets if other == key]
        if not known or self.chance(0.2):
            lanes = self.number(f"and i16 {self.random.choice(['%u', '%v'])}, {most}")
            known = [self.number(f"shl i16 {lanes}, {size.bit_length() - 1}")]
            self.offsets.append((key, known[0]))
        return self.number(f"add i16 {known[-1]}, {start * size}") if start else known[-1]

    def mask(self, count):
        kind = self.random.random()
        if kind < 0.7 or count > 32:
            return "i1 true"
        if kind < 0.9:
            share = self.random.choice([0, 0.5, 0.5, 1])
            bits = ", ".join(f"i1 {int(self.chance(share))}" for _ in range(count))
            return f"<{count} x i1> <{bits}>"
        if kind < 0.92:
            return f"i1 {self.number('extractelement <32 x i1> %m, i32 7')}"
        picks = ", ".join(f"i32 {i}" for i in self.random.sample(range(32), count))
        code = f"shufflevector <32 x i1> %m, <32 x i1> %m, <{count} x i32> <{picks}>"
        return f"<{count} x i1> {self.number(code)}"

    def read(self, whole, shape):
        part = Vector("", shape.count, whole.element, shape.count == 1 and self.chance(0.5))
        operands = shape.operands.split("|")
        offset = operands[3].rsplit(" %")[0].split(" <")[0] if "<" in operands[3] else "i16"
        return self.call(part, "rdregion", [whole.type, offset], [str(whole), *operands])

    def write(self, whole, part, shape, mask=None):
        operands, mask = shape.operands.split("|"), mask or self.mask(shape.count)
        types = [
            t[: t.index(">") + 1] if t[0] == "<" else t.split()[0] for t in (operands[3], mask)
        ]
        arguments = [str(whole), str(part), *operands, mask]
        return self.call(whole, "wrregion", [part.type, *types], arguments)

    def cast(self, value, element):
        total = value.lanes * value.size * 8
        if element == value.element or total % _BITS[element]:
            return value
        result = Vector("", total // _BITS[element], element)
        return self.emit(result, f"bitcast {value} to {result.type}")

    def part(self, count, element, depth=0):
        """`count` lanes from somewhere."""
        whole = self.random.choice(self.pool[-3:] if self.chance(0.7) else self.pool)
        if self.chance(0.2):
            other = self.cast(whole, self.random.choice(list(_BITS)))
            lanes, left = divmod(count * _BITS[element], _BITS[other.element])
            if not left and lanes <= other.lanes and other.element != element:
                return self.cast(self.read(other, self.shape(other, lanes)), element)
        whole = self.cast(whole, element)
        if 2 * count <= whole.lanes and self.chance(0.4):
            whole = self.read(whole, self.shape(whole, 2 * count))
        value = self.read(whole, self.shape(whole, count))
        if depth < 2 and element != "float" and self.chance(0.3):
            other = self.part(count, element, depth + 1)
            if other.type == value.type:
                value = self.emit(value, f"add {value}, {other.name}")
        return value

    def update(self, value, depth=0):
        """`value`, with some lanes changed."""
        if value.is_scalar:
            return value
        kind, shape = self.random.random(), self.shape(value)
        if kind < 0.15:
            other = self.cast(value, self.random.choice(list(_BITS)))
            return self.cast(self.update(other, depth + 1), value.element)
        if kind < 0.55 and depth < 3:
            part = self.read(value, shape)
            for _ in range(self.random.randrange(3)):
                part = self.update(part, depth + 1)
            return self.write(value, part, shape)
        if kind < 0.65 and value.lanes > 1:  # a copy, half by half
            half, source = value.lanes // 2, self.part(value.lanes, value.element)
            if self.chance(0.5):
                value = value._replace(name="undef")
            for start in self.random.sample([0, half], 2):
                shape = Shape(half, f"i32 0|i32 {half}|i32 1|i16 {start * value.size}|i32 0")
                value = self.write(value, self.read(source, shape), shape, "i1 true")
            return value
        if kind < 0.7 and self.wild:
            value = value._replace(name="undef")
        value = self.write(value, self.part(shape.count, value.element), shape)
        if self.chance(0.2):  # the same lanes once more
            part = self.read(value, shape) if self.chance(0.5) else None
            if part and value.element != "float":
                part = self.emit(part, f"add {part}, {part.name}")
            value = self.write(value, part or self.part(shape.count, value.element), shape)
        return value

    def shuffle(self, value):
        other, count, pick = self.random.choice(self.pool), value.lanes, self.random.randrange
        if self.chance(0.4):
            indices = [pick(count), self.number(f"urem i16 %u, {count}")]
            lane = Vector("", 1, value.element, True)
            lane = self.emit(lane, f"extractelement {other}, i16 {self.random.choice(indices)}")
            return self.emit(
                value, f"insertelement {value}, {lane}, i16 {self.random.choice(indices)}"
            )
        start, stride, source = pick(count), pick(1, 3), pick(2 * count)
        picks = list(range(count))
        for step, at in enumerate(range(start, min(count, start + pick(1, 9) * stride), stride)):
            picks[at] = (source + step) % (2 * count)
        if self.chance(0.3):
            picks = [(source + i % 4 * stride) % (2 * count) for i in range(count)]
        if self.wild:
            picks = ["undef" if self.chance(0.1) else p for p in picks]
        mask = f"<{count} x i32> <{', '.join(f'i32 {p}' for p in picks)}>"
        return self.emit(value, f"shufflevector {value}, {other}, {mask}")

    def loop(self, value):
        """One to four rounds of updates."""
        head, before, at, pool = f"loop{len(self.lines)}", self.block, len(self.lines), self.pool[:]
        self.lines += [f"  br label %{head}\n{head}:", ""]
        self.block, carried = head, value._replace(name=f"%{head}.value")
        self.pool.append(carried)
        changed = self.update(self.update(carried))
        self.lines[at + 1] = (
            f"  {carried.name} = phi {value.type} [{value.name}, %{before}], "
            f"[{changed.name}, %{head}]\n"
            f"  %{head}.i = phi i16 [%v, %{before}], [%{head}.next, %{head}]"
        )
        self.lines.append(f"  %{head}.next = add i16 %{head}.i, 1")
        more = self.number(f"icmp ne i16 {self.number(f'and i16 %{head}.next, 3')}, 0")
        self.lines.append(f"  br i1 {more}, label %{head}, label %{head}.end\n{head}.end:")
        self.block, self.pool = f"{head}.end", pool
        return changed

    def step(self, value):
        kind = self.random.random()
        if self.shuffles and self.chance(0.7):
            value = self.shuffle(value)
        elif kind < 0.08:
            value = self.loop(value)
        elif kind < 0.13:
            mask = self.mask(value.lanes)
            value = self.emit(value, f"select {mask}, {value}, {self.random.choice(self.pool)}")
        elif kind < 0.2:
            value = self.emit(value, f"add {value}, {self.random.choice(self.pool).name}")
        else:
            value = self.update(value)
        self.pool.append(value)
        return value


class Batch:
    """Many programs in one module, which the JIT compiles far sooner than many modules."""

    def __init__(self, seeds, **options):
        declarations = {}
        self.programs = [Program(f"f{seed}", seed, declarations, **options) for seed in seeds]
        self.text = "".join([*[program.text for program in self.programs], *declarations])
        self._fills = (0x11, 0xD6) if options.get("wild") else (None,)
        self._cases = [(p, p.inputs()) for p in self.programs for _ in range(3)]
        self._expected = None

    def _results(self, text, fill):
        jit = Jit(text, fill=fill)
        found = [jit.call(program.name, *inputs, bits=True) for program, inputs in self._cases]
        return [result if isinstance(result, list) else [result] for result in found]

    def differences(self, text):
        """The programs for which `text` gives another value in a lane that was defined."""
        self._expected = self._expected or [self._results(self.text, f) for f in self._fills]
        rows = zip(
            self._cases, self._results(text, self._fills[0] and 0x7B), *self._expected, strict=True
        )
        return sorted({
            program.name
            for (program, _), *results in rows
            if any(len(set(was)) == 1 and now != was[0] for now, *was in zip(*results, strict=True))
        })  # fmt: skip
