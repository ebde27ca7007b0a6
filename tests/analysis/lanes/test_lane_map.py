"""The lane map and its chains, against constant folding of vectors whose bytes all differ."""

import random

import pytest

import genxpy
from genxpy.analysis.lanes.chains import chain_of
from genxpy.analysis.lanes.moves import lane_map
from genxpy.semantics import fold
from tests.support.region_cases import expand

X, Z = "<8 x i32>", "<4 x i32>"


def last_move(body, arguments=f"{X} %x, {Z} %z, <4 x i1> %m, i16 %at"):
    text = expand(f"define void @f({arguments}) {{\n{body}\nret void\n}}")
    return genxpy.parse(text).function("f").instructions[-2]


def random_move(rng, name, values):
    """One move on 32 bytes, in lanes of a random width."""
    bits = rng.choice((8, 16, 32, 64))
    count = 256 // bits
    type, part = f"<{count} x i{bits}>", f"<{count // 2} x i{bits}>"
    a, b = f"{type} {name}a", f"{type} {name}b"
    lines = [
        f"{name}a = bitcast {X} {values[-1]} to {type}",
        f"{name}b = bitcast {X} {rng.choice(values)} to {type}",
    ]

    def region():
        stride = rng.choice((0, 1, 1, 2))
        start = rng.randrange(count - (count // 2 - 1) * stride)
        return f"<0;{count // 2},{stride}>, {start * bits // 8}"

    def numbers(element, limit, length):
        listed = ", ".join(f"{element} {rng.randrange(limit)}" for _ in range(length))
        return f"<{length} x {element}> <{listed}>"

    read = f"{name}r = rd {part} ({b}, {region()})"
    lines += rng.choice(
        [
            [read, f"{name}c = wr ({a}, {part} {name}r, {region()})"],
            [read, f"{name}c = wr ({a}, {part} {name}r, {region()}, {numbers('i1', 2, count // 2)})"],  # noqa: E501
            [f"{name}c = shufflevector {a}, {b}, {numbers('i32', 2 * count, count)}"],
            [f"{name}c = select {numbers('i1', 2, count)}, {a}, {b}"],
            [
                f"{name}e = extractelement {b}, i32 {rng.randrange(count)}",
                f"{name}c = insertelement {a}, i{bits} {name}e, i32 {rng.randrange(count)}",
            ],
        ]
    )  # fmt: skip
    return [*lines, f"{name} = bitcast {type} {name}c to {X}"]


def bytes_in(constant):
    return b"".join(lane.unsigned.to_bytes(4, "little") for lane in constant.lanes)


def test_a_chain_moves_the_bytes_that_folding_moves():
    for seed in range(150):
        rng, values, lines = random.Random(seed), [], []
        for first in (0, 32):
            words = [int.from_bytes(bytes(range(n, n + 4)), "little") for n in range(first, 64, 4)]
            values.append("<" + ", ".join(f"i32 {word}" for word in words[:8]) + ">")
        for n in range(rng.randint(1, 6)):
            lines += random_move(rng, f"%v{n}", values)
            values.append(f"%v{n}")
        last = last_move("\n".join(lines))
        operands, moves, bits = chain_of(last)
        size = bits // 8
        moved = [
            bytes_in(operands[operand])[start * size : (start + length) * size]
            for _, length, operand, start in moves.runs
        ]
        for op in last.function.instructions[:-1]:
            op.replace_with(folded := fold(op))
        assert b"".join(moved) == bytes_in(folded), seed


def test_a_chain_has_the_widest_lanes_and_stops_where_it_is_told():
    last = last_move(
        f"%b = bitcast {X} %x to <32 x i8>\n%r = rd <16 x i8> (<32 x i8> %b, <16;8,1>, 8)"
    )
    x = last.function.arguments[0]
    operands, moves, bits = chain_of(last)
    assert (operands, bits, moves.runs) == ((x,), 64, ((0, 1, 0, 1), (1, 1, 0, 3)))
    assert chain_of(last, lambda op: op is last).operands == (last.source,)


def test_a_row_of_a_large_tile_is_three_runs():
    tile, row = "<4096 x i32>", "<64 x i32>"
    op = last_move(f"%v = wr ({tile} %t, {row} %r, <0;64,1>, 512)", f"{tile} %t, {row} %r")
    assert lane_map(op).runs == ((0, 128, 0, 0), (128, 64, 1, 0), (192, 3904, 0, 192))


def test_under_a_variable_mask_a_lane_may_come_from_each_position_that_sets_it():
    op = last_move(f"%v = wr ({X} %x, {Z} %z, <0;2,1>, 0, <4 x i1> %m)")
    assert not lane_map(op).is_exact
    assert lane_map(op).backward(0b10) == {0: 0b10, 1: 0b1010}
    assert lane_map(op, flags=(None, True, None, False)).backward(0b10) == {0: 0, 1: 0b10}


def test_a_variable_offset_is_resolved_by_the_number_that_is_given():
    op = last_move(f"%v = rd {Z} ({X} %x, <0;4,1>, %at)")
    assert lane_map(op).backward(1) == {0: -1}
    assert lane_map(op, 8).runs == ((0, 4, 0, 2),)


@pytest.mark.parametrize(
    ("callee", "arguments", "runs"),
    [
        ("<2 x i1> @llvm.genx.rdpredregion", "<4 x i1> %m, i32 2", [(0, 2, 0, 2)]),
        ("<8 x i1> @llvm.genx.wrpredregion", "<8 x i1> undef, <4 x i1> %m, i32 4", [(0, 4, 0, 0), (4, 4, 1, 0)]),  # noqa: E501
        (f"{Z} @llvm.vector.extract", f"{X} %x, i64 4", [(0, 4, 0, 4)]),
    ],
)  # fmt: skip
def test_the_offset_of_a_consecutive_move_counts_lanes(callee, arguments, runs):
    types = ", ".join(argument.rpartition(" ")[0] for argument in arguments.split(", "))
    text = f"define void @f({X} %x, <4 x i1> %m) {{\n%v = call {callee}({arguments})\nret void\n}}"
    op = genxpy.parse(f"{text}\ndeclare {callee}({types})").function("f").instructions[0]
    assert list(lane_map(op).runs) == runs


@pytest.mark.parametrize(("offset", "gaps"), [(24, 0b1100), (-4, 0b0001), (2, 0)])
def test_a_read_that_is_outside_or_misaligned_is_not_exact(offset, gaps):
    moves = lane_map(last_move(f"%v = rd {Z} ({X} %x, <0;4,1>, {offset})"))
    assert (moves.is_exact, moves.gaps) == (False, gaps)
