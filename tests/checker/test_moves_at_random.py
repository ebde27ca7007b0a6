"""Random chains of moves: where one is proved to refine another, it must do so byte for byte.

This file follows the bytes itself, so the judge shares no code with the prover.
"""

from collections import Counter
from itertools import product
from random import Random

import genxpy
from genxpy.checker.interfaces import Interfaces
from genxpy.checker.prover.proof import Proof

BYTES, UNDEF, POISON = 8, "undef", "poison"
OFFSETS = range(-10, 12)
# A move is (name, bytes of a lane, bytes of the result, stride, offset, is variable, *operands).
V, W, NOTHING = (("leaf", 1, BYTES, name, 0, False) for name in ("%v", "%w", UNDEF))


def in_lanes(data, unit):
    """One poison byte spoils its lane."""
    lanes = [data[at : at + unit] for at in range(0, len(data), unit)]
    return [[POISON] * unit if POISON in lane else lane for lane in lanes]


def run(move, offset, spoilt, outside):
    """`outside` is what a read at a variable offset finds outside its vector."""
    name, unit, size, stride, start, varies, *operands = move
    if name == "leaf":
        own = [(stride, at) for at in range(BYTES)]
        return [UNDEF if stride == UNDEF else POISON if x == spoilt else x for x in own]
    whole, *part = (in_lanes(run(x, offset, spoilt, outside), unit) for x in operands)
    first = (start + offset * varies) // unit
    if part:
        for index, lane in enumerate(part[0]):
            if 0 <= first + index * stride < len(whole):
                whole[first + index * stride] = lane
        return [byte for lane in whole for byte in lane]
    places = range(first, first + size // unit * stride, stride)
    missing = [outside if varies else UNDEF] * unit
    return [x for at in places for x in (whole[at] if first >= 0 and at < len(whole) else missing)]


def is_right(before, after, offsets):
    poisons = [None, *product(("%v", "%w"), range(BYTES))]
    for offset, spoilt in product(offsets, poisons):
        was, now = run(before, offset, spoilt, POISON), run(after, offset, spoilt, UNDEF)
        if any(x not in (UNDEF, POISON, y) for x, y in zip(was, now, strict=True)):
            return False
    return True


def module(root, mask):
    lines, declared = [f"%o = and i16 %n, {mask}"], set()

    def add(text):
        lines.append(f"%t{len(lines)} = {text}")
        return f"%t{len(lines) - 1}"

    def emit(move):
        name, unit, size, stride, start, varies, *operands = move
        if name == "leaf":
            return stride
        types = [f"<{x[2] // unit} x i{8 * unit}>" for x in (*operands, move)]
        given = [
            f"{type} " + add(f"bitcast <{x[2]} x i8> {emit(x)} to {type}")
            for x, type in zip(operands, types, strict=False)
        ]
        width = (operands[1] if name == "wr" else move)[2] // unit
        offset = add(f"add i16 %o, {start}") if varies else start
        given += ["i32 0", f"i32 {width}", f"i32 {stride}", f"i16 {offset}", "i32 0"]
        given += ["i1 true"] * (name == "wr")
        callee = f"{types[-1]} @llvm.genx.{name}regioni.n{len(lines)}"
        declared.add(f"declare {callee}({', '.join(x.rpartition(' ')[0] for x in given)})")
        moved = add(f"call {callee}({', '.join(given)})")
        return add(f"bitcast {types[-1]} {moved} to <{size} x i8>")

    result = f"ret <{root[2]} x i8> {emit(root)}"
    head = f"define <{root[2]} x i8> @f(<8 x i8> %v, <8 x i8> %w, i16 noundef %n) {{"
    return genxpy.parse("\n".join([head, *lines, result, "}", *sorted(declared)]))


def is_proved(before, after, mask):
    modules = module(before, mask), module(after, mask)
    shared = Interfaces(*modules)
    return Proof(
        *[m.function("f") for m in modules], shared.spelling, shared.initials
    ).by_numbering()


def random_move(rng, size, depth):
    if size == BYTES and (not depth or rng.random() < 0.3):
        return rng.choice([V, V, W, NOTHING])
    shape = rng.choice([1, 1, 2]), size, rng.choice([1, 1, 1, 2]), rng.choice([0, 0, 1, 2, 4])
    shape, depth = (*shape, rng.random() < 0.5), max(depth - 1, 0)
    if depth and rng.random() < 0.5:
        part = random_move(rng, rng.choice([2, 4][: size // 2]), depth)
        return "wr", *shape, random_move(rng, size, depth), part
    return "rd", *shape, random_move(rng, rng.choice([4, BYTES]) if depth else BYTES, depth)


def test_only_right_rewrites_of_moves_are_proved(seed=0, count=400):
    rng, seen = Random(seed), Counter()
    alike = {}
    for _ in range(count):
        move = random_move(rng, rng.choice([2, 4]), rng.choice([1, 2, 3]))
        # Those that agree at one offset are the likeliest to be taken for each other.
        others = alike.setdefault(tuple(run(move, 0, None, UNDEF)), [])
        for other in others[-1:] if move not in others else ():
            mask = rng.choice([-1, 1, 2, 3])
            offsets = [n for n in OFFSETS if n & mask == n]
            right, proved = is_right(other, move, offsets), is_proved(other, move, mask)
            assert right or not proved, f"{module(other, mask)}\n{module(move, mask)}"
            seen[right, proved] += 1
        others.append(move)
    assert min(seen[True, True], seen[False, False]) > count / 20
    assert seen[True, False] < seen[True, True] / 4, seen
