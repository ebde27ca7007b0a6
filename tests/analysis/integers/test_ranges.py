"""Ranges of whole functions, against runs of random programs."""

import random

import pytest

import genxpy
from genxpy.analysis import ranges
from genxpy.analysis.integers.iterations import sure_iterations
from tests.support.shorthand import expand

OPERATIONS = {
    "add": lambda a, b: a + b,
    "sub": lambda a, b: a - b,
    "mul": lambda a, b: a * b,
    "and": lambda a, b: a & b,
    "xor": lambda a, b: a ^ b,
    "urem": lambda a, b: a % 256 % (b % 256 or 1),
}
TESTS = {
    "eq": lambda a, b: a == b,
    "ne": lambda a, b: a != b,
    "slt": lambda a, b: a < b,
    "sge": lambda a, b: a >= b,
    "ult": lambda a, b: a % 256 < b % 256,
    "ugt": lambda a, b: a % 256 > b % 256,
}


class Program:
    """Blocks of `i8` arithmetic, in nested loops and branches, which can print and run itself."""

    def __init__(self, seed):
        self.random, self.count = random.Random(seed), 0
        self.blocks = {}
        self.start("entry")
        self.statements(["%a"], 2)
        self.emit("ret")

    def name(self, prefix="%v"):
        self.count += 1
        return f"{prefix}{self.count}"

    def start(self, block):
        self.block, self.blocks[block] = block, []

    def emit(self, *op):
        self.blocks[self.block].append(op)

    def number(self):
        return self.random.choice((0, 1, 2, 3, 4, 7, 8, 12, 16, 100, 127, -1, -4, -128))

    def branch(self, value, other, yes, no):
        if self.random.random() < 0.3:
            yes, no = no, yes
        self.emit("br", self.name(), self.random.choice(list(TESTS)), value, other, yes, no)

    def statements(self, values, depth):
        pick = self.random.choice
        for _ in range(self.random.randint(1, 3)):
            kind = pick(("op", "if", "loop") if depth else ("op",))
            if kind == "op":
                opcode = pick(list(OPERATIONS))
                other = (
                    self.number() or 5 if opcode == "urem" else pick((pick(values), self.number()))
                )
                self.emit(opcode, result := self.name(), pick(values), other)
            else:
                result = (self.selection if kind == "if" else self.loop)(values, depth - 1)
            values = [*values, result]
        return values

    def selection(self, values, depth):
        pick, before = self.random.choice, self.block
        then, join = self.name("b"), self.name("b")
        self.branch(pick(values), pick((pick(values), self.number(), self.number())), then, join)
        self.start(then)
        incoming = {before: pick(values)}
        inside = self.statements(values, depth)[-1]
        incoming[self.block] = inside
        self.emit("jump", join)
        self.start(join)
        self.emit("phi", result := self.name(), incoming)
        return result

    def loop(self, values, depth):
        pick, at_top = self.random.choice, self.random.random() < 0.5
        head, body, end = self.name("b"), self.name("b"), self.name("b")
        counters = {self.name(): {self.block: self.number()} for _ in range(2)}
        carried, edges = self.name(), {self.block: pick(values)}
        self.emit("jump", head)
        self.start(head)
        for phi, incoming in (*counters.items(), (carried, edges)):
            self.emit("phi", phi, incoming)
        first, bound = next(iter(counters)), pick((self.number(), self.number(), pick(values)))
        self.branch(first, bound, body, end) if at_top else self.emit("jump", body)
        self.start(body)
        last = self.statements([*values, carried, *counters], depth)[-1]
        edges[self.block] = last
        for phi, incoming in counters.items():
            incoming[self.block] = self.name()
            self.emit("add", incoming[self.block], phi, pick((1, 1, 2, 4, -1, -3, 32)))
        tested = pick((first, counters[first][self.block]))
        self.emit("jump", head) if at_top else self.branch(tested, bound, head, end)
        self.start(end)
        return pick((carried, *counters))

    def __str__(self):
        forms = {
            "ret": lambda: "ret void",
            "jump": lambda to: f"br label %{to}",
            "br": "{0} = icmp {1} i8 {2}, {3}\nbr i1 {0}, label %{4}, label %{5}".format,
            "phi": lambda v, by: f"{v} = phi i8 " + ", ".join(f"[{by[b]}, %{b}]" for b in by),
            **{opcode: f"{{}} = {opcode} i8 {{}}, {{}}".format for opcode in OPERATIONS},
        }
        lines = ["define void @f(i8 %a) {"]
        for block, ops in self.blocks.items():
            lines += [f"{block}:", *[forms[kind](*rest) for kind, *rest in ops]]
        return "\n".join([*lines, "}"])

    def run(self, argument, steps=150):
        """Each block that ran, with the values at its end."""
        values, before, block = {"%a": argument}, None, "entry"
        for _ in range(steps):
            entering, after = dict(values), None
            for kind, *op in self.blocks[block]:
                get = values.get
                if kind == "phi":
                    values[op[0]] = entering.get(op[1][before], op[1][before])
                elif kind in OPERATIONS:
                    result = OPERATIONS[kind](get(op[1], op[1]), get(op[2], op[2]))
                    values[op[0]] = (result + 128) % 256 - 128
                elif kind == "br":
                    after = op[4] if TESTS[op[1]](get(op[2], op[2]), get(op[3], op[3])) else op[5]
                elif kind == "jump":
                    after = op[0]
            yield block, dict(values)
            if after is None:
                return
            before, block = block, after


@pytest.mark.parametrize("first", range(0, 300, 100))
def test_every_value_of_a_run_lies_in_its_range(first):
    bounded = 0
    for seed in range(first, first + 100):
        program = Program(seed)
        function = genxpy.parse(str(program)).function("f")
        known, claims = ranges(function), {}
        for block in random.Random(seed).sample(function.blocks, len(function.blocks)):
            ops = [op for op in block.instructions if str(op.type) == "i8"]
            used = [v for op in ops if op.opcode != "phi" for v in op.operands if v.name]
            claims[block.name] = [(op.label, known.of(op)) for op in ops]
            claims[block.name] += [(v.label, known.of(v, block)) for v in (*ops, *used)]
            bounded += sum(r is not None and r.high - r.low < 100 for _, r in claims[block.name])
        for argument in (0, 1, 3, 8, 100, -1, -128):
            for block, values in program.run(argument):
                for label, found in claims[block]:
                    assert found is not None and found.holds(values[label]), (seed, label, block)
    assert bounded > 500


def test_a_sure_iteration_of_an_innermost_loop_really_runs():
    checked = 0
    for seed in range(300):
        program = Program(seed)
        function = genxpy.parse(str(program)).function("f")
        sure = {b.name: found for b in function.blocks if (found := sure_iterations(b))}
        trace = list(program.run(3, steps=400)) if sure else []
        if not trace or program.blocks[trace[-1][0]][-1] != ("ret",):
            continue
        for block, iterations in sure.items():
            seen = [values for name, values in trace if name == block]
            for given in iterations if seen else ():
                checked += 1
                assert any(
                    all((values[phi.label] - n) % 256 == 0 for phi, n in given.items())
                    for values in seen
                ), (seed, block, str(given))
    assert checked > 100


def range_of(text, name, block=None):
    function = genxpy.parse(expand(text)).function("k")
    values = {value.name: value for value in (*function.instructions, *function.blocks)}
    return str(ranges(function).of(values[name], values.get(block) if block else None))


LOOP = """br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %j = phi i32 [ 64, %entry ], [ %down, %body ]
  %bound = and i32 %n, 15
  %more = icmp slt i32 %i, {}
  br i1 %more, label %body, label %end
body:
  %next = add i32 %i, 2
  %down = sub i32 %j, 16
  br label %head
end:"""


@pytest.mark.parametrize(
    ("text", "name", "block", "expected"),
    [
        ("%x = and i32 %n, 48", "x", None, "0 to 48 in steps of 16"),
        ("%x = urem i32 %n, 5", "x", None, "0 to 4"),
        ("%x = srem i32 %n, 4", "x", None, "-3 to 3"),
        (LOOP.format(8), "i", "body", "0 to 6 in steps of 2"),
        (LOOP.format(8), "i", "end", "8"),
        (LOOP.format(8), "j", "body", "16 to 64 in steps of 16"),
        (LOOP.format("%bound"), "i", "body", "0 to 14 in steps of 2"),
    ],
)
def test_ranges_are_sharp(text, name, block, expected):
    assert range_of(text, name, block) == expected


def test_a_bound_that_grows_with_the_phi_that_it_guards():
    (function,) = genxpy.parse("""define i64 @f(ptr %in) {
entry:
  br label %loop
loop:
  %p = phi i64 [ 1, %entry ], [ %x, %loop ]
  %q = phi i64 [ 0, %entry ], [ %two, %loop ]
  %x = load volatile i64, ptr %in
  %two = or i64 %q, 2
  %capped = call i64 @llvm.umin.i64(i64 %p, i64 1000000)
  %twice = mul i64 %capped, %q
  %bound = add i64 %twice, 1
  %more = icmp ule i64 %x, %bound
  br i1 %more, label %loop, label %end
end:
  ret i64 %p
}""").definitions
    # It gets there by the inputs 1, 3, 7, 15 and so on.
    assert ranges(function).of(function.blocks[1].phis[0]).holds(2_000_001)
