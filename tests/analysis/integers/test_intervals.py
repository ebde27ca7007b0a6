"""The arithmetic of ranges, against every pair of their members."""

import operator
import random

import pytest

from genxpy.analysis.integers.intervals import Range, binary, exactly, resized, satisfying, widened

BITS = 5


def signed(number, bits=BITS):
    return (number + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1)


def unsigned(number):
    return number % (1 << BITS)


def quotient(a, b):
    return int(a / b)


MEANINGS = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "smin": min,
    "smax": max,
    "umin": lambda a, b: min(a, b, key=unsigned),
    "umax": lambda a, b: max(a, b, key=unsigned),
    "shl": lambda a, b: a << b if 0 <= b < BITS else None,
    "ashr": lambda a, b: a >> b if 0 <= b < BITS else None,
    "lshr": lambda a, b: unsigned(a) >> b if 0 <= b < BITS else None,
    "udiv": lambda a, b: unsigned(a) // unsigned(b) if b else None,
    "urem": lambda a, b: unsigned(a) % unsigned(b) if b else None,
    "sdiv": lambda a, b: quotient(a, b) if b else None,
    "srem": lambda a, b: a - b * quotient(a, b) if b else None,
}


def random_range(rng):
    low, step = rng.randrange(-16, 16), rng.choice((0, 1, 1, 2, 3, 4, 8))
    high = low + step * rng.randrange((15 - low) // step + 1) if step else low
    found = Range(low, high, step * (low < high), BITS)
    if rng.random() < 0.3:  # gives it known bits of its own
        found = binary(rng.choice(("and", "or")), found, exactly(rng.randrange(32), BITS))
    return found


def members(found):
    return [number for number in range(-16, 16) if found.holds(number)]


def assert_holds(found, numbers):
    zeros, ones = found.known_bits
    assert found.low <= found.high and not (found.high - found.low) % (found.step or 1)
    assert (found.step == 0) == (found.low == found.high)
    for number in numbers:
        assert found.holds(number) and not number & zeros and number & ones == ones


@pytest.mark.parametrize("opcode", MEANINGS)
def test_a_result_holds_every_value_and_is_exact_on_constants(opcode):
    rng = random.Random(opcode)
    for _ in range(600):
        a, b = random_range(rng), random_range(rng)
        results = {MEANINGS[opcode](x, y) for x in members(a) for y in members(b)} - {None}
        assert_holds(found := binary(opcode, a, b), map(signed, results))
        if opcode in ("add", "sub", "mul", "shl"):
            assert_holds(binary(opcode, a, b, ("nsw",)), [n for n in results if n == signed(n)])
        if results and not a.step and not b.step and not (opcode[0] == "s" and b.low < 0):
            assert found.constant == signed(*results)


def test_casts_joins_and_comparisons_keep_every_value():
    rng = random.Random(1)
    tests = {"eq": operator.eq, "ne": operator.ne}
    for name in ("lt", "le", "gt", "ge"):
        tests["s" + name] = compare = getattr(operator, name)
        tests["u" + name] = lambda a, b, compare=compare: compare(unsigned(a), unsigned(b))
    for _ in range(1000):
        a, b = random_range(rng), random_range(rng)
        left, right = members(a), members(b)
        assert_holds(resized(a, 3), [signed(n, 3) for n in left])
        assert_holds(resized(a, 8), map(unsigned, left))
        assert_holds(resized(a, 8, signed=True), left)
        assert_holds(widened(a, b), left + right)
        for predicate, test in tests.items():
            if passing := [x for x in left if any(test(x, y) for y in right)]:
                assert_holds(satisfying(a, predicate, b), passing)


def test_a_mask_with_a_gap_keeps_its_known_bits():
    found = binary("and", Range(-128, 127, 1, 8), exactly(0b1010, 8))
    assert found.known_bits == (0b11110101, 0)
    assert binary("or", found, exactly(4, 8)).known_bits == (0b11110001, 0b100)
