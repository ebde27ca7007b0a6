"""The prover's own rules, judged by the table of operations at small widths."""

from itertools import product
from random import Random

import pytest

from genxpy.checker.prover.terms import identities
from genxpy.checker.prover.terms.algebra import Algebra
from genxpy.checker.prover.terms.graph import MAY_BE_POISON, Kind, Terms
from genxpy.checker.prover.terms.rules import Rule, Rules, build, parse
from genxpy.checker.prover.terms.spans import BOUNDED, Span, result_span
from genxpy.ir import DataLayout
from tests.checker.algebra_judge import FLAGS, faults, outcomes, refines, subsets

KINDS = {
    "EQUALITIES": "equality",
    "REFINEMENTS": "refinement",
    "ALTERNATIVES": "refinement",
    "READINGS": "reading",
}
RULES = [
    pytest.param(rule, KINDS[name], id=f"{name.lower()}: {rule}")
    for name, rules in vars(identities).items()
    if isinstance(rules, Rules)
    for rule in rules.rules
]
NAMES = ["add", "sub", "mul", "and", "or", "xor", "shl", "lshr", "ashr", "udiv", "icmp", "select"]
NAMES += ["ext", "slice", "slice", "concat", "concat"]
BROKEN = [
    (Rule("sdiv x 4", "x"), "equality"),
    (Rule("sdiv x C", "lshr x K", K=lambda C: {2: 1, 4: 2}.get(C)), "equality"),
    (Rule("mul[*] x 1", "x"), "equality"),  # in one bit, `nsw` makes poison of -1 * -1
    (Rule("sub x x", "0"), "equality"),  # poison stays poison
    (Rule("mul x 2", "add x x"), "refinement"),  # undef would be seen twice
    (Rule("add[F] (add[F] x C) D", "add[F] x (add C D)"), "refinement"),
    (Rule("shl[F] x C", "mul[F] x (shl 1 C)", when=lambda C, W: C < W), "equality"),
    (Rule("mul x undef", "undef"), "refinement"),
    (Rule("select c x 0", "and c x", when=lambda W: W == 1), "refinement"),
    (Rule("fcmp_ult x:N y", "xor (fcmp_ogt x:N y) 1"), "equality"),
    (Rule("zext x:N", "sext x:N", x=lambda N: (0, 1 << N - 1)), "reading"),
    (Rule("add x C", "x", when=lambda C: C < 0), "equality"),  # it is never put to the test
]


@pytest.mark.parametrize(("rule", "kind"), RULES)
def test_a_rule_holds_in_every_case(rule, kind):
    assert next(faults(rule, kind), None) is None


@pytest.mark.parametrize(("rule", "kind"), BROKEN, ids=str)
def test_a_broken_rule_is_caught(rule, kind):
    assert next(faults(rule, kind), None)


def random_node(rng, terms, pool):
    """An operation on terms of the pool, as it stands."""
    x = rng.choice(pool)
    bits = terms.bits(x)
    y = rng.choice(
        [t for t in pool if terms.bits(t) == bits]
        + [terms.constant(bits, rng.getrandbits(bits))] * 3
    )
    name = rng.choice(NAMES)
    if name == "slice":
        width = rng.randint(1, bits)
        return terms.head(Kind.MOVE, name, width, rng.randint(0, bits - width)), x
    if name == "concat":
        y = rng.choice(pool)
        return terms.head(Kind.MOVE, name, bits + terms.bits(y)), x, y
    if name == "select":
        condition = rng.choice([t for t in pool if terms.bits(t) == 1])
        return terms.head(Kind.MOVE, name, bits), condition, x, y
    if name == "ext":
        known = {"x": x, "N": bits, "W": bits + rng.randint(1, 2)}
        return terms.nodes[
            build(terms, parse(rng.choice("sz") + "ext x:N"), known, terms.term, None)
        ]
    flags = rng.choice(subsets(FLAGS.get(name, ())) + [()] * 2)
    if name == "icmp":
        name += " " + rng.choice(["eq", "ne", "ult", "sle", "ugt", "sge"])
    return terms.integer(name, bits, flags), x, y


@pytest.mark.parametrize("seed", range(4))
def test_the_algebra_as_a_whole_keeps_or_refines_random_terms(seed):
    """This covers what is not a rule: matching, folding, and the normal form of a `concat`."""
    rng, terms = Random(seed), Terms(DataLayout())
    algebra, changed = Algebra(terms), 0
    variables = [
        terms.input(name, bits, doubt=MAY_BE_POISON)
        for name, bits in (("c", 1), ("x", 3), ("y", 3))
    ]
    cases = list(product(*[[*range(1 << terms.bits(x)), None] for x in variables]))
    for _ in range(60):
        pool = [*variables, terms.constant(3, rng.randrange(8))]
        for _ in range(6):
            node = random_node(rng, terms, pool[:1] + pool[-3:] * 2 + pool)
            if node[0].bits > 8 or (node[0].name == "udiv" and not terms.numbers.get(node[2])):
                continue
            raw, made = terms.term(node), algebra.make(node)
            was, now, simplest = (
                outcomes(terms, t, variables, cases) for t in (raw, made, algebra.simplest(made))
            )
            assert was == now, node[0].name
            assert all(map(refines, simplest, was)), node[0].name
            changed += raw != made
            pool.append(made)
    assert changed > 50


def test_a_span_keeps_what_it_shares_with_a_bound():
    for low, size, least, most in product(range(-8, 8), (0, 3, 9), range(-8, 16, 3), (0, 4, 7)):
        span, bound = Span.of(low, low + size), range(least, least + most + 1)
        shared = {n % 16 for n in span.numbers} & {n % 16 for n in bound}
        assert shared <= {n % 16 for n in span.meet(bound[0], bound[-1], 4).numbers}


@pytest.mark.parametrize("name", sorted(BOUNDED))
def test_a_span_holds_every_result_of_an_operation(name):
    rng, terms = Random(name), Terms(DataLayout())
    variables = [terms.input(letter, 4) for letter in "xy"]
    casts = {"zext": 6, "sext": 6, "trunc": 3, "slice": 2}
    pattern = parse(f"{name}[F]{'@A' * (name == 'slice')} x:N{' y' * (name not in casts)}")
    for _ in range(250):
        spans = []
        for _ in variables:
            low = rng.randrange(-10, 16)
            spans.append(
                Span.of(low, low + rng.choice([0, 0, 2, 3, 8, 15]), rng.choice([1, 1, 2, 3, 4]))
            )
        flags = rng.choice(subsets(FLAGS.get(name, ())))
        known = dict(zip("xy", variables, strict=True))
        known |= {"W": casts.get(name, 4), "N": 4, "A": rng.randrange(3), "F": flags}
        term = build(terms, pattern, known, terms.term, None)
        cases = [(x % 16, y % 16) for x, y in product(*[span.numbers for span in spans])]
        results = set().union(*outcomes(terms, term, variables, cases)) - {None}
        found = result_span(terms.nodes[term][0], spans, 4)
        assert results <= {n % (1 << known["W"]) for n in found.numbers}, (spans, flags, found)
