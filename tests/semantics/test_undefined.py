"""Undef and poison: what the table calls defined is defined, and it keeps what matters."""

import random

import pytest

from genxpy.interpreter import ArrayBits
from genxpy.semantics.lanes import Lanes
from tests.semantics import llvm_cases, test_genx_entries
from tests.semantics.cases import Case, call, evaluate, lanes_of, width


def all_cases():
    cases = [case for family in llvm_cases.EXACT.values() for case in family()]
    cases += [case for case, _ in test_genx_entries.integer_rows() if "{" not in case.result]
    cases += [call(f"llvm.genx.{name}", "i1", "<4 x i1>") for name in ("any", "all")]
    return [case for case in cases if "freeze" not in case.instruction and "i128" not in str(case)]


def test_a_bit_called_defined_is_the_same_for_every_choice_of_undef():
    rng, kept = random.Random(10), 0
    for case in all_cases():
        op, widths = case.op(), [width(t) for t in case.parameters]
        for _ in range(2):
            inputs = case.inputs(rng)
            masks = [
                [rng.choice([0, 0, 1 << rng.randrange(w), rng.getrandbits(w)]) for _ in lanes]
                for lanes, w in zip(inputs, widths, strict=True)
            ]
            rows = list(zip(inputs, masks, widths, strict=True))
            marked = evaluate(
                op, [Lanes(ArrayBits.of(w, x), ArrayBits.of(w, m)) for x, m, w in rows]
            )
            for _ in range(3 if marked else 0):
                chosen = [
                    [a ^ rng.getrandbits(w) & u for a, u in zip(x, m, strict=True)]
                    for x, m, w in rows
                ]
                actual = evaluate(op, chosen)
                if actual is None:  # only a signed division that may overflow is let through
                    assert case.instruction.startswith(("sdiv", "srem"))
                    continue
                wrong = ((marked.value ^ actual.value) & ~marked.undef_bits()).differs(0)
                assert (wrong & ~marked.poison_lanes()).is_zero(), (str(case), inputs, masks)
                kept += marked.undef is not None and not (~marked.undef).is_zero()
    assert kept > 1000


def test_a_poison_operand_lane_makes_its_result_lane_poison():
    rng = random.Random(11)
    for case in (*llvm_cases.integer_cases(), *llvm_cases.float_cases()):
        if "<4" in case.result and "div" not in str(case) and "rem" not in str(case):
            *others, last = case.inputs(rng)
            poisoned = Lanes(
                ArrayBits.of(width(case.parameters[-1]), last), None, ArrayBits.of(1, [0, 1, 0, 0])
            )
            assert lanes_of(evaluate(case.op(), [*others, poisoned]))[1] == "poison", str(case)


@pytest.mark.parametrize(
    ("instruction", "expected"),
    [
        ("and i16 %a, 255", 0x34),
        ("or i16 %a, -256", 0xFF34),
        ("shl i16 %a, 8", 0x3400),
        ("mul i16 %a, 256", 0x3400),
        ("urem i16 %a, 16", 4),
        ("lshr i16 %a, 4", "undef"),
        ("add i16 %a, 1", "undef"),
        ("trunc i16 %a to i8", 0x34),
        ("icmp eq i16 %a, 0", 0),
        ("icmp ugt i16 %a, 5", 1),
        ("icmp ugt i16 %a, 500", "undef"),
        ("select i1 false, i16 %a, i16 7", 7),
        ("select i1 undef, i16 7, i16 7", 7),
        ("select i1 true, i16 7, i16 poison", 7),
        ("freeze i16 %a", 0x34),
    ],
)
def test_an_undef_high_byte_spoils_only_what_depends_on_it(instruction, expected):
    result = "i1" if "icmp" in instruction else "i8" if "trunc" in instruction else "i16"
    half_known = Lanes(ArrayBits.of(16, [0x1234]), ArrayBits.of(16, [0xFF00]))
    assert lanes_of(evaluate(Case(instruction, result, ("i16",)).op(), [half_known])) == [expected]
