"""Odd but valid files never break a rule, and long ones need no deep stack."""

import random
import re
from collections import Counter

import genxpy
from genxpy.testing.generate import random_program
from tests.support.places import SAMPLES, corpus_files
from tests.support.shorthand import expand


def test_the_errors_in_intels_tests_are_the_known_ones():
    errors = Counter()
    for path in corpus_files():
        try:
            module = genxpy.load(path)
        except genxpy.GenxpyError:
            continue
        errors.update(found.rule for found in genxpy.audit(module) if found.severity == "error")
    assert errors == {
        "block-2d-shape": 1,
        "dpas-shape": 1,
        "intrinsic-signature": 10,
        "message-shape": 20,
        "misaligned-access": 1,
        "region-out-of-bounds": 8,
        "region-overlap": 5,
        "region-shape": 30,
        "slm-out-of-bounds": 1,
        "undefined-lanes": 1,
    }


def test_random_correct_programs_have_no_fault():
    for seed in range(60):
        found = genxpy.audit(genxpy.parse(random_program(seed)), "XeHPC")
        assert [str(fault) for fault in found if fault.severity != "note"] == [], seed


def test_any_constant_in_any_place_gives_findings_and_no_exception():
    rng, rules = random.Random(1), set()
    texts = [path.read_text("utf-8") for path in sorted(SAMPLES.glob("mistakes/*.ll"))]
    odd = ("0", "1", "-1", "3", "127", "-128", "undef", "poison")
    for _ in range(400):
        text = re.sub(
            r"(?<=[(,] )(i8|i16|i32|i64) -?\d+(?=[,)])",
            lambda found: f"{found[1]} {rng.choice(odd)}" if rng.random() < 0.25 else found[0],
            rng.choice(texts),
        )
        found = genxpy.audit(genxpy.parse(text), rng.choice((None, "XeLP", "pvc")))
        rules |= {fault.rule for fault in found}
    assert len(rules) >= 12


def test_a_long_chain_carries_an_offset_and_undefined_lanes_to_its_end():
    count, lines = 3000, ["%o0 = and i16 7, 0", "%v0 = insertelement <4 x i32> undef, i32 1, i32 0"]
    for n in range(count):
        lines += [f"br label %b{n}", f"b{n}:", f"%o{n + 1} = add i16 %o{n}, 4"]
        lines.append(f"%v{n + 1} = add <4 x i32> %v{n}, splat (i32 1)")
    lines.append(f"%r = rd i32 (<4 x i32> %v{count}, <0;1,0>, %o{count})")
    lines.append(f"st <4 x i32> %v{count}")
    found = genxpy.audit(genxpy.parse(expand("\n".join(lines))))
    assert [fault.rule for fault in found] == ["region-out-of-bounds", "undefined-lanes"]


def test_unreachable_code_may_refer_to_itself():
    text = """ret void
    dead:
      %off = add i16 %off, 4
      %v = wr (<2 x i32> %v, i32 undef, <0;1,0>, %off)
      %p = getelementptr i32, ptr addrspace(3) %p, i32 1
      store <2 x i32> %v, ptr addrspace(3) %p"""
    assert {fault.severity for fault in genxpy.audit(genxpy.parse(expand(text)))} <= {"note"}
