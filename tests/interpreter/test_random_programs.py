"""On random plain LLVM programs, the interpreter agrees with llvmlite's JIT bit for bit."""
# ruff: noqa: E501 - one instruction a line

import random

import numpy as np

import genxpy
from tests.support.jit import Jit

INTEGERS = ["i8", "i16", "i32", "i64", "i13", "<4 x i8>", "<4 x i16>", "<4 x i32>"]
FLOATS = ["float", "double", "half", "<4 x float>", "<4 x half>"]
PREDICATES = ["eq", "ne", "slt", "sge", "ugt", "ule"]


def bits(type):
    element = type.removeprefix("<4 x ").removesuffix(">")
    return {"half": 16, "float": 32, "double": 64}.get(element) or int(element[1:])


def like(type, element):
    return f"<4 x {element}>" if "<" in type else element


class Program:
    """Has no undefined behaviour and no poison, and no NaN's payload reaches an integer."""

    def __init__(self, seed):
        self.rng, self.name, self.lines, self.count = random.Random(seed), f"f{seed}", [], 0
        self.values, self.block = [("i32", "%a"), ("i64", "%b"), ("<4 x i32>", "%v")], "entry"
        self.lines.append("%slots = alloca [8 x i64]\nstore [8 x i64] zeroinitializer, ptr %slots")
        self.statements(14, depth=2)
        total = "0"
        for type, value in self.values[-8:]:
            total = self.emit(None, f"mul i64 {total}, 1000003")
            total = self.emit(None, f"add i64 {total}, {self.digest(type, value)}")
        body = "\n".join(self.lines)
        self.text = (
            f"define i64 @{self.name}(i32 %a, i64 %b, <4 x i32> %v, ptr %buffer) {{\n"
            f"entry:\n{body}\nret i64 {total}\n}}\n"
        )

    def fresh(self):
        self.count += 1
        return f"t{self.count}"

    def emit(self, type, text):
        name = f"%{self.fresh()}"
        self.lines.append(f"{name} = {text}")
        if type:
            self.values.append((type, name))
        return name

    def start(self, label):
        self.lines.append(f"{label}:")
        self.block = label

    def splat(self, type, number):
        return f"splat (i{bits(type)} {number})" if "<" in type else str(number)

    def pick(self, type):
        known = [name for t, name in self.values if t == type]
        if known and self.rng.random() < 0.85:
            return self.rng.choice(known[-6:])
        source = self.rng.choice(
            [v for v in self.values if v[0] in INTEGERS and ("<" in v[0]) == ("<" in type)]
        )
        if type in FLOATS:
            return self.emit(type, f"{self.rng.choice('su')}itofp {' '.join(source)} to {type}")
        if bits(source[0]) == bits(type):
            return self.splat(type, self.rng.randint(-100, 100))
        cast = "trunc" if bits(source[0]) > bits(type) else self.rng.choice(["zext", "sext"])
        return self.emit(type, f"{cast} {' '.join(source)} to {type}")

    def digest(self, type, value):
        if type in FLOATS:
            ordered = self.emit(None, f"fcmp ord {type} {value}, {value}")
            value = self.emit(
                None, f"select {like(type, 'i1')} {ordered}, {type} {value}, {type} zeroinitializer"
            )
        size = bits(type) * (4 if "<" in type else 1)
        value = self.emit(None, f"bitcast {type} {value} to i{size}")
        value = self.emit(None, f"zext i{size} {value} to i192")
        return self.emit(
            None, f"trunc i192 {self.emit(None, f'urem i192 {value}, {2**64 - 59}')} to i64"
        )

    def condition(self, type):
        if type in FLOATS:
            predicate = "fcmp " + self.rng.choice(["olt", "uge", "oeq", "une"])
        else:
            predicate = "icmp " + self.rng.choice(PREDICATES)
        return self.emit(None, f"{predicate} {type} {self.pick(type)}, {self.pick(type)}")

    def statements(self, count, depth):
        simple = (
            [self.arithmetic] * 4 + [self.floating] * 2 + [self.choice, self.vector, self.memory]
        )
        for _ in range(count):
            if depth and self.rng.random() < 0.2:
                self.rng.choice([self.branches, self.loop])(depth - 1)
            else:
                self.rng.choice(simple)()

    def arithmetic(self):
        type = self.rng.choice(INTEGERS)
        name = self.rng.choice(
            [
                "add",
                "sub",
                "mul",
                "and",
                "or",
                "xor",
                "shl",
                "lshr",
                "ashr",
                "udiv",
                "sdiv",
                "urem",
                "srem",
            ]
        )
        a, b = self.pick(type), self.pick(type)
        if "sh" in name:
            b = self.emit(None, f"urem {type} {b}, {self.splat(type, bits(type))}")
        elif name[1:] in ("div", "rem"):  # neither 0 nor -1
            b = self.emit(None, f"and {type} {b}, {self.splat(type, -2)}")
            b = self.emit(None, f"or {type} {b}, {self.splat(type, 2)}")
        self.emit(type, f"{name} {type} {a}, {b}")

    def floating(self):
        type, name = self.rng.choice(FLOATS), self.rng.choice(["fadd", "fsub", "fmul", "fdiv"])
        self.emit(type, f"{name} {type} {self.pick(type)}, {self.pick(type)}")

    def choice(self):
        type = self.rng.choice(INTEGERS + FLOATS)
        condition = f"{like(type, 'i1')} {self.condition(type)}"
        self.emit(type, f"select {condition}, {type} {self.pick(type)}, {type} {self.pick(type)}")

    def vector(self):
        type = self.rng.choice(INTEGERS[-3:])
        element, lane = type[5:-1], self.emit(None, f"and i8 {self.pick('i8')}, 3")
        mask = ", ".join(f"i32 {self.rng.randrange(8)}" for _ in range(4))
        inserted = self.emit(
            None,
            f"insertelement {type} {self.pick(type)}, {element} {self.pick(element)}, i8 {lane}",
        )
        mixed = self.emit(
            type, f"shufflevector {type} {inserted}, {type} {self.pick(type)}, <4 x i32> <{mask}>"
        )
        self.emit(element, f"extractelement {type} {mixed}, i8 {lane}")

    def memory(self):
        type = self.rng.choice([t for t in INTEGERS if t != "i13"])
        offset = self.emit(None, f"and i32 {self.pick('i32')}, 31")
        base = self.rng.choice(["%buffer", "%slots"])
        address = self.emit(None, f"getelementptr i8, ptr {base}, i32 {offset}")
        if self.rng.random() < 0.5:
            self.emit(type, f"load {type}, ptr {address}, align 1")
        else:
            self.lines.append(f"store {type} {self.pick(type)}, ptr {address}, align 1")

    def branches(self, depth):
        type, (*arms, end) = self.rng.choice(INTEGERS + FLOATS), [self.fresh() for _ in range(3)]
        if self.rng.random() < 0.5:
            self.lines.append(f"br i1 {self.condition('i32')}, label %{arms[0]}, label %{arms[1]}")
        else:
            case = self.emit(None, f"and i8 {self.pick('i8')}, 3")
            self.lines.append(
                f"switch i8 {case}, label %{arms[0]} [i8 1, label %{arms[1]} i8 2, label %{arms[1]}]"
            )
        before, incoming = self.values, []
        for arm in arms:
            self.values = list(before)
            self.start(arm)
            self.statements(3, depth)
            incoming.append(f"[{self.pick(type)}, %{self.block}]")
            self.lines.append(f"br label %{end}")
        self.values = before
        self.start(end)
        self.emit(type, f"phi {type} {', '.join(incoming)}")

    def loop(self, depth):
        """Its two carried values swap each round, which shows that phis move at once."""
        type = self.rng.choice(INTEGERS + FLOATS)
        head, latch, end, i, x, y = (self.fresh() for _ in range(6))
        first, second, entry = self.pick(type), self.pick(type), self.block
        self.lines.append(f"br label %{head}")
        self.start(head)
        self.lines += [
            f"%{i} = phi i32 [0, %{entry}], [%{i}.next, %{latch}]",
            f"%{x} = phi {type} [{first}, %{entry}], [%{x}.next, %{latch}]",
            f"%{y} = phi {type} [{second}, %{entry}], [%{x}, %{latch}]",
        ]
        self.values += [("i32", f"%{i}"), (type, f"%{x}"), (type, f"%{y}")]
        self.statements(4, depth)
        self.lines.append(
            f"%{x}.next = {'fadd' if type in FLOATS else 'add'} {type} %{y}, {self.pick(type)}"
        )
        self.lines.append(f"br label %{latch}\n{latch}:\n%{i}.next = add i32 %{i}, 1")
        more = self.emit(None, f"icmp ult i32 %{i}, {self.rng.randint(0, 3)}")
        self.lines.append(f"br i1 {more}, label %{head}, label %{end}")
        self.start(end)


def compare(seeds):
    programs = [Program(seed) for seed in seeds]
    text = "".join(program.text for program in programs)
    jit, module = Jit(text), genxpy.parse(text)
    for program in programs:
        rng = program.rng
        for _ in range(2):
            arguments = [
                rng.getrandbits(32),
                rng.getrandbits(64),
                [rng.getrandbits(rng.choice([6, 32])) for _ in range(4)],
            ]
            ours = np.frombuffer(rng.randbytes(64), np.uint8).copy()
            theirs = ours.copy()
            result = genxpy.execute(module, program.name, *arguments, ours) % 2**64
            assert result == jit.call(program.name, *arguments, theirs), program.text
            assert ours.tolist() == theirs.tolist(), program.text


def test_results_and_memory_agree_with_the_jit():
    compare(range(120))
