"""Generates one large unrolled kernel, whose regions vary as those of real dumps do.

About two instructions in five are regions, a quarter of those at a variable offset. Tiles are
updated piece by piece, in straight code, selections and loops, and all of them are stored.
"""

from __future__ import annotations

import random

_MANGLED = {"float": "f32", "half": "f16", "i32": "i32", "i16": "i16"}
_BYTES = {"float": 4, "half": 2, "i32": 4, "i16": 2}
_TILES = (("float", 512), ("half", 256), ("i32", 64), ("float", 128), ("i16", 128), ("i32", 32))


class _Kernel:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.lines: list[str] = []
        self.declarations: dict[str, None] = {}
        self.count = 0
        self.block = "entry"
        self.counter = "%n"
        self.tiles = [self.load(index) for index in range(len(_TILES))]

    def emit(self, text: str, stem: str = "v") -> str:
        self.count += 1
        self.lines.append(f"  %{stem}{self.count} = {text}")
        return f"%{stem}{self.count}"

    def effect(self, text: str) -> None:
        self.count += 1
        self.lines.append(f"  {text}")

    def label(self, name: str) -> None:
        self.lines.append(f"\n{name}:")
        self.block = name

    def call(self, result: str, name: str, *arguments: str) -> str:
        types = ", ".join(argument.rpartition(" ")[0] for argument in arguments)
        pure = " #1" if "region" in name else ""
        self.declarations[f"declare {result} @llvm.genx.{name}({types}){pure}"] = None
        return f"call {result} @llvm.genx.{name}({', '.join(arguments)})"

    def address(self, index: int) -> tuple[str, str]:
        element, lanes = _TILES[index]
        type = f"<{lanes} x {element}>"
        where = self.emit(f"add i64 %data, {self.random.randrange(1024) * 2048}", "at")
        return type, self.emit(f"inttoptr i64 {where} to {type} addrspace(1)*", "p")

    def load(self, index: int) -> str:
        type, pointer = self.address(index)
        return self.emit(f"load {type}, {type} addrspace(1)* {pointer}, align 16", "tile")

    def store(self, index: int) -> None:
        type, pointer = self.address(index)
        self.effect(f"store {type} {self.tiles[index]}, {type} addrspace(1)* {pointer}, align 16")

    def shape(self, count: int, lanes: int, size: int) -> list[str]:
        """The strides, offset and parent width of a region that fits, and repeats no lane."""
        choose = self.random.choice
        while True:
            width = choose([count, count, count, max(count // 2, 1), max(count // 4, 1)])
            stride = choose([1, 1, 1, 2])
            vstride = 0 if width == count else width * stride * choose([1, 2])
            span = (count // width - 1) * vstride + (width - 1) * stride + 1
            if span <= lanes:
                break
        room = lanes - span
        offset = str(self.random.randint(0, room) * size)
        if room >= 4 and self.random.random() < 0.25:
            row = self.emit(f"and i16 {self.counter}, 3", "row")
            offset = self.emit(f"mul i16 {row}, {room // 4 * size}", "offset")
        return [f"i32 {vstride}", f"i32 {width}", f"i32 {stride}", f"i16 {offset}", "i32 undef"]

    def read(self, vector: str, lanes: int, count: int, element: str) -> str:
        suffix, domain = _MANGLED[element], "i" if element[0] == "i" else "f"
        name = f"rdregion{domain}.v{count}{suffix}.v{lanes}{suffix}.i16"
        shape = self.shape(count, lanes, _BYTES[element])
        source = f"<{lanes} x {element}> {vector}"
        return self.emit(self.call(f"<{count} x {element}>", name, source, *shape), "part")

    def update(self) -> None:
        index = self.random.randrange(len(_TILES))
        (element, lanes), tile = _TILES[index], self.tiles[index]
        count = self.random.choice([4, 8, 8, 16, 16])
        type, integer = f"<{count} x {element}>", element[0] == "i"
        value = self.read(tile, lanes, count, element)
        if self.random.random() < 0.3:
            other = self.read(self.read(tile, lanes, 32, element), 32, count, element)
        else:
            other = self.read(tile, lanes, count, element)
        for _ in range(self.random.randint(1, 5)):
            opcode = self.random.choice(["add", "mul", "xor"] if integer else ["fadd", "fmul fast"])
            value, other = self.emit(f"{opcode} {type} {value}, {other}"), value
        mask, mask_suffix = "i1 true", "i1"
        if self.random.random() < 0.1:
            test = self.emit(f"{'icmp slt' if integer else 'fcmp olt'} {type} {value}, {other}")
            mask, mask_suffix = f"<{count} x i1> {test}", f"v{count}i1"
        suffix, whole = _MANGLED[element], f"<{lanes} x {element}>"
        name = f"wrregion{'i' if integer else 'f'}.v{lanes}{suffix}.v{count}{suffix}.i16"
        operands = [
            f"{whole} {tile}",
            f"{type} {value}",
            *self.shape(count, lanes, _BYTES[element]),
        ]
        call = self.call(whole, f"{name}.{mask_suffix}", *operands, mask)
        self.tiles[index] = self.emit(call, "tile")

    def straight(self) -> None:
        for _ in range(self.random.randint(4, 24)):
            self.update()
        if self.random.random() < 0.3:
            index = self.random.randrange(len(_TILES))
            self.store(index)
            self.tiles[index] = self.load(index)

    def phis(self, *sides: tuple[list[str], str]) -> list[str]:
        return [
            self.emit(
                f"phi <{lanes} x {element}> "
                + ", ".join(f"[ {tiles[index]}, %{block} ]" for tiles, block in sides),
                "tile",
            )
            for index, (element, lanes) in enumerate(_TILES)
        ]

    def selection(self) -> None:
        test = self.emit(f"icmp sgt i16 %n, {self.random.randrange(1000)}", "test")
        then, join, before = f"then{self.count}", f"join{self.count}", (self.tiles[:], self.block)
        self.effect(f"br i1 {test}, label %{then}, label %{join}")
        self.label(then)
        self.straight()
        self.effect(f"br label %{join}")
        self.label(join)
        self.tiles = self.phis(before, (self.tiles, then))

    def loop(self) -> None:
        tag, before = self.count, (self.tiles[:], self.block)
        self.effect(f"br label %loop{tag}")
        self.label(f"loop{tag}")
        self.counter = self.emit(f"phi i16 [ 0, %{before[1]} ], [ %next{tag}, %loop{tag} ]", "i")
        first = len(self.lines)
        self.tiles = self.phis(before, (["?"] * len(_TILES), self.block))
        self.straight()
        for row, tile in enumerate(self.tiles, first):
            self.lines[row] = self.lines[row].replace("?", tile)
        self.effect(f"%next{tag} = add nuw nsw i16 {self.counter}, 1")
        test = self.emit(f"icmp ult i16 %next{tag}, 2", "more")
        self.effect(f"br i1 {test}, label %loop{tag}, label %after{tag}")
        self.label(f"after{tag}")
        self.counter = "%n"
        self.effect(self.call("void", "barrier"))


def big_module(instructions: int, seed: int = 1) -> str:
    kernel = _Kernel(seed)
    while kernel.count < instructions:
        kernel.random.choice([kernel.straight, kernel.selection, kernel.loop])()
    for index in range(len(_TILES)):
        kernel.store(index)
    return "\n".join(
        [
            'target datalayout = "e-p:64:64-i64:64-n8:16:32:64"',
            'target triple = "spir64-unknown-unknown"',
            "",
            "define dllexport spir_kernel void @k(i64 %data, i16 %n) #0 {\nentry:",
            *kernel.lines,
            "  ret void\n}\n",
            *kernel.declarations,
            '\nattributes #0 = { "CMGenxMain" "target-cpu"="XeHPC" }',
            "attributes #1 = { nounwind readnone willreturn }\n",
        ]
    )
