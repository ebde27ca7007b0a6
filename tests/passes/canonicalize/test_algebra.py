"""Each algebraic rule, on every input of a small width, with every flag, `undef` and `poison`."""

import re
from itertools import product
from random import Random

import pytest

import genxpy
from genxpy.passes.canonicalize import arithmetic, casts, choices, compares
from tests.support.jit import Jit
from tests.support.oracle import POISON, UNDEFINED_BEHAVIOUR, Program, counterexample

WRAP, EXACT = ("", "nuw ", "nsw ", "nuw nsw "), ("", "exact ")
FLAGS = {
    **dict.fromkeys(("add", "sub", "mul", "shl", "trunc"), WRAP),
    **dict.fromkeys(("udiv", "sdiv", "lshr", "ashr"), EXACT),
    "or": ("", "disjoint "),
    "zext": ("", "nneg "),
    "icmp": ("", "samesign "),
}
ANY = "add|sub|mul|udiv|sdiv|urem|srem|shl|lshr|ashr|and|or|xor"
PREDICATES = "eq|ne|ult|ule|ugt|uge|slt|sle|sgt|sge"

# Each rule, and the shapes to try. `{a|b}` is a choice, C any constant, and N a width of 3 bits or
# of 1. The results are %a, %b, %c in turn, and the last is returned. `p` and `q` are of type i1.
SHAPES = {
    "constant_to_right": ["{add|mul|and|or|xor} iN C, %x"],
    "neutral_operand": [f"{{{ANY}}} iN %x, {{C|undef|poison}}"],
    "absorbing_operand": ["{mul|and|or|urem|srem} iN %x, C"],
    "fixed_left_operand": [f"{{{ANY}}} iN {{C|undef|poison}}, %x"],
    "same_operands": [f"{{{ANY}}} iN %x, %x"],
    "inverse_operands": ["xor iN %x, -1; {and|or|xor|add|sub} iN {%x, %a|%a, %x}"],
    "by_minus_one": ["{mul|sdiv} iN %x, -1"],
    "scaled_negation": ["sub iN 0, %x; mul iN %a, C", "mul iN %x, -1; mul iN %a, C"],
    "add_cancels_sub": ["sub iN %x, %y; add iN {%a, %y|%y, %a|%a, %x}"],
    "sub_cancels": ["{add|sub} iN %x, %y; sub iN {%a, %y|%y, %a|%a, %x|%x, %a}"],
    "xor_cancels": ["xor iN %x, %y; xor iN {%a, %y|%y, %a|%a, %x|%x, %a}"],
    "absorption": ["{and|or} iN %x, %y; {and|or} iN {%a, %y|%y, %a|%a, %x|%x, %a}"],
    "exact_round_trip": [
        "{mul|udiv|sdiv} iN {%x, %y|%y, %x}; {mul|udiv|sdiv} iN %a, %y",
        "{shl|lshr|ashr} iN {%x, %y|%y, %x}; {shl|lshr|ashr} iN %a, %y",
    ],
    "repeated_remainder": ["{urem|srem} iN %x, %y; {urem|srem} iN %a, %y"],
    "negated_operand": ["sub iN 0, %y; {add|sub} iN {%x, %a|%a, %x}"],
    "combine_constants": [
        f"{o} iN %x, C; {o} iN %a, C" for o in ("add", "mul", "and", "or", "xor")
    ],
    "combine_offsets": [
        "{add iN %x, C|sub iN %x, C|sub iN C, %x}; {add! iN %a, C|sub! iN %a, C|sub! iN C, %a}",
        "sub! iN {%x, C|C, %x}; {add iN %a, 3|sub iN %a, 3|sub iN 3, %a}",
    ],
    "combine_shifts": [f"{o} iN %x, {{0|1|2|3}}; {o} iN %a, C" for o in ("shl", "lshr", "ashr")],
    "fold_constants": [f"{{{ANY}}} iN {{C|undef|poison}}, {{C|undef|poison}}"],
    "bitcast_to_same_type": ["bitcast iN %x to iN"],
    "extension_of_extension": ["{zext|sext} iN %x to i4; {zext|sext} i4 %a to i5"],
    "trunc_of_resize": [
        "{zext|sext} i3 %x to i5; trunc i5 %a to {i1|i2|i3|i4}",
        "trunc i4 %x to i3; trunc i3 %a to {i1|i2}",
    ],
    "extension_of_trunc": ["trunc i4 %x to i2; {zext|sext} i2 %a to {i3|i4|i5}"],
    "compare_with_itself": [f"icmp {{{PREDICATES}}} iN %x, %x"],
    "order_operands": [f"icmp {{{PREDICATES}}} iN {{%x, %y|C, %x|undef, %x}}"],
    "compare_with_extreme": [f"icmp {{{PREDICATES}}} iN %x, C"],
    "make_strict": ["icmp {ule|uge|sle|sge} i4 %x, C"],
    "compare_next_to_extreme": ["icmp {ult|ugt|slt|sgt} i2 %x, C"],
    "compare_of_bit": ["icmp {eq|ne} i1 %p, C"],
    "difference_is_zero": [f"{{sub|xor}} iN %x, %y; icmp {{{PREDICATES}}} iN %a, 0"],
    "equality_of_extension": [
        f"{{zext|sext}} {{i1|i2}} %x to i3; icmp! {{{PREDICATES}}} i3 %a, C",
        "{zext|sext} {i1|i2} %x to i3; icmp {eq|ne} i3 %a, C",
    ],
    "inverted_compare": [f"icmp {{{PREDICATES}}} iN %x, {{%y|C}}; xor i1 %a, true"],
    "select_on_constant": ["select i1 {true|false|undef|poison}, iN %x, iN %y"],
    "select_of_one_value": ["select i1 %p, iN {%x|undef|poison}, iN {%x|undef|poison}"],
    "select_on_equality": [
        f"icmp {{{PREDICATES}}} iN %x, %y; select i1 %a, {{iN %x, iN %y|iN %y, iN %x}}"
    ],
    "select_of_bits": ["select i1 %p, i1 {C|%q|undef}, i1 {C|%q|undef}"],
    "select_on_inverse": ["xor i1 %p, true; select i1 %a, iN %x, iN %y"],
    "select_of_select": [
        "select i1 %p, iN %x, iN %y; select i1 {%p|%q}, {iN %a, iN 1|iN 1, iN %a}"
    ],
}
# These need floats, pointers, vectors or blocks, and have tests of their own.
OTHERS = {
    "bitcast_of_bitcast", "integer_through_pointer", "constant_predicate", "object_is_not_null",
    "phi_of_one_value", "extract_of_insert",
}  # fmt: skip


def expand(shape):
    """Every body that a shape stands for. An opcode takes each of its flags, unless `!` follows."""
    if choice := re.search(r"\{([^{}]*)\}", shape):
        options = choice[1].split("|")
        return [b for o in options for b in expand(shape.replace(choice[0], o, 1))]
    if "iN" in shape:
        return expand(shape.replace("iN", "i3")) + expand(shape.replace("iN", "i1"))
    lines = []
    for line in shape.split("; "):
        opcode, rest = line.split(" ", 1)
        width = int(re.findall(r"i(\d+) ", rest)[-1])
        rests = [rest]
        for _ in range(rest.count("C")):
            rests = [r.replace("C", str(c), 1) for r in rests for c in range(2**width)]
        lines.append(
            [f"{opcode.strip('!')} {f}{r}" for f in FLAGS.get(opcode, [""]) for r in rests]
        )
    return list(product(*lines))


def function(name, body):
    parameters = {}
    for line in body:
        for width, operands in re.findall(r"(i\d+) ((?:(?!i\d)[^ ]+ ?)+)", line):
            parameters |= dict.fromkeys(re.findall(r"%[xypq]", operands), width)
    last = body[-1]
    type = "i1" if last.startswith("icmp") else re.findall(r"\bi\d+", last)[-1]
    listed = ", ".join(f"{width} {name}" for name, width in parameters.items())
    lines = [f"  %{'abc'[i]} = {line}\n" for i, line in enumerate(body)]
    return f"define {type} @{name}({listed}) {{\n{''.join(lines)}  ret {type} %{'abc'[len(body) - 1]}\n}}\n"  # noqa: E501


def check(bodies):
    """Canonicalizes each body and judges the result. Returns the patterns that fired."""
    before = [function(f"f{i}", body) for i, body in enumerate(bodies)]
    # With a `poison` in the file, the output may have them too.
    module = genxpy.parse("@dialect = global i1 poison\n" + "".join(before))
    fired = genxpy.run_passes(module, "canonicalize").counts.get("canonicalize", {})
    for text, result in zip(before, module.definitions, strict=True):
        after = str(result)
        if after.strip() != text.strip():
            assert counterexample(text, after) is None, f"{text}became\n{after}"
    version = module.version
    genxpy.run_passes(module, "canonicalize")
    assert module.version == version
    return fired


@pytest.mark.parametrize("rule", SHAPES)
def test_rule_never_gives_a_result_that_the_original_could_not(rule):
    assert rule in check([body for shape in SHAPES[rule] for body in expand(shape)])


def test_every_algebraic_rule_has_shapes():
    names = {p.name for group in (arithmetic, casts, choices, compares) for p in group.PATTERNS}
    assert names - OTHERS == set(SHAPES) - {"fold_constants"}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("add nsw i3 %x, 3; add nsw i3 %a, 3", "add nsw i3 %x, 6"),
        ("mul i3 %x, 2", "add i3 %x, %x"),
        ("select i1 %p, i3 %x, i3 undef", "select i1 %p, i3 %x, i3 %x"),
        ("mul i3 %x, %y; udiv i3 %a, %y", "select i1 true, i3 %x, i3 %y"),
        ("mul i3 %x, -1", "sdiv i3 %x, -1"),
    ],
)
def test_the_judge_refuses_wrong_rules(before, after):
    assert counterexample(function("f", before.split("; ")), function("f", after.split("; ")))


def test_the_judge_agrees_with_the_jit():
    shapes = [f"{{{ANY}}} i3 %x, %y", f"icmp {{{PREDICATES}}} i3 %x, %y"]
    shapes += ["{zext|sext} i3 %x to i5", "trunc i3 %x to i2"]
    texts = [function(f"f{i}", b) for i, b in enumerate(b for s in shapes for b in expand(s))]
    jit = Jit("".join(texts))
    for i, text in enumerate(texts):
        program = Program(text)
        for arguments in product(range(8), repeat=len(program.parameters)):
            (result,) = program.run([frozenset([argument]) for argument in arguments])
            if result not in (POISON, UNDEFINED_BEHAVIOUR):
                assert jit.call(f"f{i}", *arguments) == result, (text, arguments)


def random_body(rng):
    body, values = [], ["%x", "%x", "%y"]
    for result in "abc":
        opcode = rng.choice(ANY.split("|"))
        operands = [values[-1], rng.choice([*values, *map(str, rng.sample(range(8), 3))])]
        rng.shuffle(operands)
        body.append(f"{opcode} {rng.choice(FLAGS.get(opcode, ['']))}i3 {', '.join(operands)}")
        values.append(f"%{result}")
    return body


def test_rules_stay_sound_in_combination():
    rng = Random(1)
    assert len(check([random_body(rng) for _ in range(1000)])) > 12


def as_vectors(body, rng):
    """The body on two lanes. Half the constants get another number, or none, in the second."""

    def pair(match):
        width, first = match["width"], match["number"]
        other = rng.choice([*range(2 ** int(width)), "undef", "poison"])
        return f"{match['head']}<i{width} {first}, i{width} {rng.choice([first, other])}>"

    lines = []
    for line in function("f", body).splitlines(keepends=True):
        constant = r"(?P<head>\bi(?P<width>\d+) (?:[^ ,]+, |<[^>]*>, )?)(?P<number>-?\d+|true|false)\b(?![^<]*>)"  # noqa: E501
        for _ in range(2):
            line = re.sub(constant, pair, line)
        lines.append(re.sub(r"\bi\d+\b(?![^<]*>)", r"<2 x \g<0>>", line))
    return "".join(lines)


def lane_of(text, lane):
    text = re.sub(r"<i\d+ ([^,]+), i\d+ ([^>]+)>", lambda match: match[lane + 1], text)
    return re.sub(r"<2 x (i\d+)>", r"\1", text).replace("zeroinitializer", "0")


def test_rules_hold_in_each_lane_of_a_vector():
    rng, fired = Random(2), set()
    for rule, shapes in SHAPES.items():
        bodies = [body for shape in shapes for body in expand(shape)]
        for body in rng.choices(bodies, k=200 if rule.startswith("combine") else 50):
            text = as_vectors(body, rng)
            module = genxpy.parse(f"@dialect = global i1 poison\n{text}")
            fired.update(genxpy.run_passes(module, "canonicalize").counts.get("canonicalize", ()))
            after = str(module.function("f"))
            before = [lane_of(text, lane) for lane in (0, 1)]
            # Undefined behaviour in one lane allows anything in the other.
            if not any(map(is_never_defined, before)):
                for lane in (0, 1):
                    assert not counterexample(before[lane], lane_of(after, lane)), f"{text}{after}"
    assert fired >= set(SHAPES)


def is_never_defined(text):
    program = Program(text)
    return all(UNDEFINED_BEHAVIOUR in program.run(arguments) for arguments in program.inputs())
