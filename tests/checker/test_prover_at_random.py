"""Random rewrites of small programs: what is proved must hold on every input.

The programs are tuples, which this file runs itself, so the judge shares no code with the prover.
"""

import operator
from collections import Counter
from itertools import product
from random import Random

import pytest

import genxpy
from genxpy.checker.interfaces import Interfaces
from genxpy.checker.prover.proof import Proof

NARROW, WIDE, MOST_LAPS = 3, 6, 20
BINARY = {
    "add": operator.add, "sub": operator.sub, "mul": operator.mul, "or": operator.or_,
    "and": operator.and_, "shl": operator.lshift, "lshr": operator.rshift, "ashr": operator.rshift,
    "sdiv": lambda x, y: int(x / y), "udiv": operator.floordiv,
}  # fmt: skip
BY_CONSTANT = ("shl", "lshr", "ashr", "sdiv", "udiv")
FLAGS = {"or": ["disjoint"], "zext": ["nneg"]} | dict.fromkeys(
    ("add", "sub", "mul", "shl", "trunc"), ("nsw", "nsw", "nuw")
)
ORDERS = {"slt": operator.lt, "sgt": operator.gt, "ult": operator.lt, "ne": operator.ne}
SWAPS = {"sext": "zext", "zext": "sext", "or": "add", "add": "or", "lshr": "ashr", "sdiv": "udiv"}


def signed(number, bits):
    return number - (number >> bits - 1 << bits)


def value(tree, known):
    """A tree is (name, bits, flag, *operands); a leaf's name is a variable or a number."""
    name, bits, flag, *operands = tree
    if not operands:
        return known.get(name, name)
    given, have = [value(operand, known) for operand in operands], operands[0][1]
    if None in given:
        return None
    as_signed = [signed(number, have) for number in given]
    if name == "shl":
        as_signed[1] = given[1]
    if (flag == "nneg" and as_signed[0] < 0) or (flag == "disjoint" and given[0] & given[1]):
        return None
    is_signed = flag == "nsw" or name in ("sext", "ashr", "sdiv")
    exact = BINARY.get(name, int)(*(as_signed if is_signed else given))
    result = exact % (1 << bits)
    return (
        None
        if flag in ("nsw", "nuw") and exact != (signed(result, bits) if is_signed else result)
        else result
    )


def stores(program, x, y):
    """What the loop stores in its first laps. `None` is poison; a last "!" undefined behaviour."""
    start, step, order, bound, stored, stride = program
    known, found = {"%x": x, "%y": y}, []
    known |= {"%i": value(start, known), "%k": value(stride[0], known)}
    for _ in range(MOST_LAPS):
        pair = known["%i"], value(bound, known)
        if None in pair:
            return [*found, "!"]
        if not ORDERS[order](*[signed(n, NARROW) if order[0] == "s" else n for n in pair]):
            break
        found.append(value(stored, known))
        known |= {"%i": value(step, known), "%k": value(stride[1], known)}
    return found


def is_right(before, after):
    for x, y in product(range(1 << NARROW), repeat=2):
        was, now = stores(before, x, y), stores(after, x, y)
        if "!" not in was and (
            len(was) != len(now) or any(a not in (None, b) for a, b in zip(was, now, strict=True))
        ):
            return False
    return True


def module(program):
    start, step, order, bound, stored, stride = program
    lines = []

    def emit(tree):
        name, bits, flag, *operands = tree
        if not operands:
            return name
        given = f"i{operands[0][1]} " + ", ".join([str(emit(operand)) for operand in operands])
        lines.append(
            f"%v{len(lines)} = {name} {flag} {given}{f' to i{bits}' * (len(operands) == 1)}"
        )
        return f"%v{len(lines) - 1}"

    first = emit(start), emit(stride[0]), emit(bound)
    lines.append(
        f"br label %l\nl:\n%i = phi i{NARROW} [{first[0]}, %e], [%n, %b]\n"
        f"%k = phi i{WIDE} [{first[1]}, %e], [%m, %b]\n"
        f"%t = icmp {order} i{NARROW} %i, {first[2]}\nbr i1 %t, label %b, label %z\nb:"
    )
    lines.append(f"store i{WIDE} {emit(stored)}, ptr %p")
    lines.append(f"%n = or i{NARROW} {emit(step)}, 0\n%m = or i{WIDE} {emit(stride[1])}, 0")
    head = f"define spir_kernel void @f(i{NARROW} %x, i{NARROW} %y, ptr %p) {{\ne:"
    return genxpy.parse("\n".join([head, *lines, "br label %l\nz:\nret void\n}"]))


def is_proved(before, after):
    modules = module(before), module(after)
    shared = Interfaces(*modules)
    return Proof(
        *[m.function("f") for m in modules], shared.spelling, shared.initials
    ).by_numbering()


def made(rng, name, bits, *operands):
    return name, bits, rng.choice(["", *FLAGS.get(name, ())]), *operands


def tree(rng, bits, depth, leaves=("%x", "%y", "%i", "%i")):
    if bits == WIDE and (not depth or rng.random() < 0.5):
        return made(
            rng, rng.choice(["sext", "zext"]), WIDE, tree(rng, NARROW, max(depth - 1, 0), leaves)
        )
    if not depth:
        return rng.choice([*leaves, rng.randrange(1 << bits)]), bits, ""
    if bits == NARROW and rng.random() < 0.1:
        return made(rng, "trunc", bits, tree(rng, WIDE, depth - 1, leaves))
    name = rng.choice([*BINARY, "add", "add", "mul", "mul"])
    right = (
        (rng.choice([1, 2]), bits, "")
        if name in BY_CONSTANT
        else tree(rng, bits, depth - 1, leaves)
    )
    return made(rng, name, bits, tree(rng, bits, depth - 1, leaves), right)


def rewritten(rng, old):
    """One step that is right, or right only where nothing wraps or is negative."""
    name, bits, flag, *operands = old
    if not operands:
        return old
    (inner, _, _, *parts), choice = operands[0], rng.random()
    if choice < 0.35:
        at = rng.randrange(len(operands))
        operands[at] = rewritten(rng, operands[at])
        return name, bits, flag, *operands
    if name in ("sext", "zext") and inner in BINARY and choice < 0.85:
        return (
            inner,
            bits,
            "",
            *[
                (name, bits, "", part)
                if inner not in BY_CONSTANT or part is parts[0]
                else (part[0], bits, "")
                for part in parts
            ],
        )
    if name in ("sext", "zext") and inner == "trunc":
        return parts[0]
    if name == "mul" and inner in ("add", "sub", "or") and choice < 0.9:
        return made(rng, inner, bits, *[(name, bits, "", part, operands[1]) for part in parts])
    if name == inner and name in ("add", "mul", "or") and choice < 0.9:
        return made(rng, name, bits, parts[0], (name, bits, "", parts[1], operands[1]))
    return made(rng, SWAPS.get(name, name), bits, *operands)


def at_counter(old, counter):
    return counter if old[0] == "%i" else (*old[:3], *[at_counter(x, counter) for x in old[3:]])


def random_pair(rng):
    zero, outside = (0, WIDE, ""), ("%x", "%y")
    start, bound = (
        tree(rng, NARROW, rng.choice([0, 0, 1]), rng.choice([(), outside])) for _ in "ab"
    )
    step = made(rng, "add", NARROW, ("%i", NARROW, ""), (rng.choice([1, 1, 2, 7]), NARROW, ""))
    loop, stored = (
        (start, step, rng.choice(list(ORDERS)), bound),
        tree(rng, WIDE, rng.choice([1, 2, 3])),
    )
    if rng.random() < 0.7:
        return (*loop, stored, (zero, zero)), (*loop, rewritten(rng, stored), (zero, zero))
    # A second counter takes over, and steps by what the first lap adds.
    first, second = at_counter(stored, start), at_counter(stored, at_counter(step, start))
    stride = first, ("add", WIDE, "", ("%k", WIDE, ""), ("sub", WIDE, "", second, first))
    return (*loop, stored, (zero, zero)), (*loop, ("%k", WIDE, ""), stride)


@pytest.mark.parametrize("seed", range(2))
def test_only_right_rewrites_of_arithmetic_in_a_loop_are_proved(seed, count=250):
    rng, seen = Random(seed), Counter()
    for _ in range(count):
        before, after = random_pair(rng)
        if before != after:
            right, proved = is_right(before, after), is_proved(before, after)
            assert right or not proved, f"{module(before)}\n{module(after)}"
            seen[right, proved] += 1
    assert min(seen[True, True], seen[False, False]) > count / 10
