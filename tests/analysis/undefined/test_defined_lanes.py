"""Defined lanes, against a simulation of every path through random programs."""

import itertools
import random

import genxpy
from genxpy.analysis import defined_lanes
from tests.support.shorthand import expand

SIZES = {"i16": 2, "i32": 4}
BYTES = 32
FLAGS = 3


class Program:
    """Each value comes with a function from the flags to whether each of its bytes is undefined."""

    def __init__(self, seed):
        self.random, self.lines, self.block = random.Random(seed), [], "entry"
        self.values = self.statements([("undef", lambda flags: [True] * BYTES)], 2)

    def emit(self, code):
        self.lines.append(f"%v{len(self.lines)} = {code}")
        return f"%v{len(self.lines) - 1}"

    def statements(self, values, depth):
        for _ in range(self.random.randint(2, 4)):
            make = self.random.choice([self.copy, self.copy, self.select, self.branch][: 3 + depth])
            values = [*values, make(values, depth)]
        return values

    def copy(self, values, depth):
        """Some lanes of one value, or of memory, go into another, as words or as dwords."""
        pick = self.random.choice
        element, count = pick(list(SIZES)), pick((1, 2, 4))
        size = SIZES[element]
        whole, part = f"<{BYTES // size} x {element}>", f"<{count} x {element}>"
        (old, before), (source, read) = values[-1], pick([*values, *[(None, None)] * len(values)])
        (at, step), (start, stride) = [
            (self.random.randrange(BYTES // size - (count - 1) * s), s) for s in (pick((1, 2)), 1)
        ]
        if source is None:
            new = self.emit(f"ld {part}")
        else:
            cast = self.emit(f"bitcast <8 x i32> {source} to {whole}")
            new = self.emit(f"rd {part} ({whole} {cast}, <0;{count},{stride}>, {start * size})")
        cast = self.emit(f"bitcast <8 x i32> {old} to {whole}")
        both = self.emit(f"wr ({whole} {cast}, {part} {new}, <0;{count},{step}>, {at * size})")

        def after(flags):
            found, taken = list(before(flags)), read(flags) if read else [False] * BYTES
            for lane, byte in itertools.product(range(count), range(size)):
                found[(at + lane * step) * size + byte] = taken[(start + lane) * size + byte]
            return found

        return self.emit(f"bitcast {whole} {both} to <8 x i32>"), remembered(after)

    def select(self, values, depth):
        flag, (a, yes), (b, no) = (
            self.random.randrange(FLAGS),
            values[-1],
            self.random.choice(values),
        )
        name = self.emit(f"select i1 %f{flag}, <8 x i32> {a}, <8 x i32> {b}")
        return name, lambda flags: (yes if flags[flag] else no)(flags)

    def branch(self, values, depth):
        flag, label = self.random.randrange(FLAGS), f"b{len(self.lines)}"
        self.lines.append(f"br i1 %f{flag}, label %{label}.1, label %{label}.0")
        arms = []
        for arm in range(2):
            self.block = f"{label}.{arm}"
            self.lines.append(f"{self.block}:")
            arms.append((*self.statements(values, depth - 1)[-1], self.block))
            self.lines.append(f"br label %{label}")
        self.block = label
        self.lines.append(f"{label}:")
        name = self.emit("phi <8 x i32> " + ", ".join(f"[{v}, %{b}]" for v, _, b in arms))
        return name, lambda flags: arms[flags[flag]][1](flags)

    def __str__(self):
        flags = "".join(f", i1 %f{n}" for n in range(FLAGS))
        body = "\n".join(self.lines)
        return expand(f"define void @f(i64 %in{flags}) {{\nentry:\n{body}\nret void\n}}")


def remembered(function):
    results = {flags: function(flags) for flags in itertools.product((0, 1), repeat=FLAGS)}
    return results.get


def test_the_undefined_lanes_are_those_that_some_path_leaves_undefined():
    conditional = 0
    for seed in range(250):
        program = Program(seed)
        function = genxpy.parse(str(program)).function("f")
        named = {op.label: op for op in function.instructions}
        for label, simulate in program.values[1:]:
            runs = [
                {byte // 4 for byte, undefined in enumerate(simulate(flags)) if undefined}
                for flags in itertools.product((0, 1), repeat=FLAGS)
            ]
            found = defined_lanes(function).undefined(named[label])
            always, on_a_path, possibly = map(set, found[:3] if found else ((), (), ()))
            assert always <= set.intersection(*runs), seed
            assert always | on_a_path <= set.union(*runs) <= always | on_a_path | possibly, seed
            conditional += bool(on_a_path)
    assert conditional > 100


def test_recursion_and_a_deep_chain_of_calls_end():
    depth = 1500
    lines = [
        f"define <2 x i32> @f{n}(<2 x i32> %v) {{\n%r = call <2 x i32> @f{n + 1}(<2 x i32> %v)\n"
        "ret <2 x i32> %r\n}"
        for n in range(depth)
    ]
    lines.append(
        f"define <2 x i32> @f{depth}(<2 x i32> %v) {{\n%r = call <2 x i32> @f0(<2 x i32> %v)\n"
        "%w = insertelement <2 x i32> %r, i32 undef, i32 1\nret <2 x i32> %w\n}"
    )
    first = genxpy.parse("\n".join(lines)).function("f0")
    assert defined_lanes(first).undefined(first.instructions[0]).always == (1,)
