import random

import pytest

from genxpy import GenxpyError, Region
from genxpy.genx.grammar import parse_name


def random_region(rng, count=None):
    count = count or rng.choice([1, 2, 4, 6, 8, 16, 32, 64])
    width = rng.choice([w for w in range(1, count + 1) if count % w == 0])
    size = rng.choice([1, 2, 4, 8])
    return Region(rng.randint(-4, 16), width, rng.randint(-1, 4), count, rng.randint(-8, 99), size)


def formula(r):
    first = r.byte_offset // r.element_bytes
    return tuple(first + i // r.width * r.vstride + i % r.width * r.stride for i in range(r.count))


def test_indices_follow_the_lane_formula():
    rng = random.Random(1)
    for _ in range(500):
        region = random_region(rng)
        assert region.indices == formula(region)
        assert Region.from_indices(region.indices, region.element_bytes).indices == region.indices


def test_the_hardware_notation_is_read_and_printed():
    region = Region.parse("<8;4,2>", count=8, byte_offset=16, element_bytes=4)
    assert region.indices == (4, 6, 8, 10, 12, 14, 16, 18)
    assert str(region) == "<8;4,2>"
    assert region == Region.parse(" < 8 ; 4 , 2 >", 8, 16) and len({region, region.at(16)}) == 1
    assert Region.parse("<-2>", count=3, byte_offset=16).indices == (4, 2, 0)


@pytest.mark.parametrize("text", ["", "<8;4>", "8;4,2", "<8;0,1>", "<a;4,2>", "<1>x"])
def test_bad_notation_is_an_error(text):
    with pytest.raises(GenxpyError):
        Region.parse(text, count=8)


def test_a_careless_mangling_still_parses():
    assert parse_name("llvm.genx.rdregionf.v8f32.v16f32.i16") == (False, ("v8f32", "v16f32", "i16"))
    assert parse_name("llvm.genx.wrconstregion") == (True, ())
    assert parse_name("llvm.genx.wrregioni.a b..1") == (True, ("a b", "", "1"))


def test_lanes_that_are_no_region_have_none():
    assert Region.from_indices([0, 1, 3]) is None
    assert Region.from_indices([0, 1, 4, 6]) is None


def test_compose_reads_what_the_two_read():
    rng, composed = random.Random(2), 0
    for _ in range(2000):
        outer = random_region(rng, 32)
        inner = Region(rng.randint(0, 8), 2, rng.randint(0, 2), 4, 0, outer.element_bytes)
        if both := outer.compose(inner):
            composed += 1
            assert formula(both) == tuple(formula(outer)[lane] for lane in formula(inner))
    assert composed > 500
    assert Region(0, 4, 1, 4).compose(Region(0, 4, 1, 4, 4)) is None
    assert Region(0, 4, 1, 4, None).compose(Region(0, 2, 1, 2)) is None


def test_each_row_may_have_its_own_offset():
    region = Region(0, 2, 1, 4, None, 4, row_offsets=(20, 0))
    assert region.indices == (5, 6, 0, 1)
    assert Region(0, 2, 1, 4, None).indices is None


@pytest.mark.parametrize(
    ("region", "write", "legal"),
    [
        (Region(8, 8, 1, 16), False, True),
        (Region(8, 8, 1, 16, 4), False, False),  # three registers
        (Region(0, 6, 1, 6), False, False),
        (Region(0, 4, 3, 4), False, False),
        (Region(0, 8, 0, 8), False, True),
        (Region(0, 8, 0, 8), True, False),
        (Region(0, 32, 1, 32, 0, 1), True, True),
        (Region(0, 64, 1, 64, 0, 1), False, False),
    ],
)
def test_one_hardware_move(region, write, legal):
    assert region.is_one_move(32, write=write) is legal


def test_moves_cover_the_lanes_in_order_and_are_each_legal():
    rng = random.Random(3)
    for _ in range(200):
        region, write = random_region(rng), rng.random() < 0.5
        moves = region.moves(32, write=write)
        assert sum((piece.indices for _, piece in moves), ()) == region.indices
        assert all(piece.is_one_move(32, write=write) for _, piece in moves)
