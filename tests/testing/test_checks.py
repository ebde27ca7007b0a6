"""The assertions and the random programs that plugin authors get."""

import numpy as np
import pytest

import genxpy
from genxpy.testing.checks import assert_refines
from genxpy.testing.generate import BUFFER_BYTES, random_program
from tests.support.jit import run
from tests.support.places import SAMPLES, llvm_parse


class DropMasks(genxpy.Pass):
    def visit_wr_region(self, op):
        if op.is_masked:
            op.replace_with(
                genxpy.Builder.before(op).wr_region(
                    op.old, op.new, op.region, offset=op.offset_operand
                )
            )


def test_the_fixture_passes_a_right_pass_and_fails_a_wrong_one(check_pass):
    check_pass("dce", 5, proved=True)
    with pytest.raises(AssertionError, match=r"on random_program\(\d+\):\n@k: differs: lane"):
        check_pass(DropMasks)


def test_the_fixture_fails_when_nothing_was_changed(check_pass):
    with pytest.raises(AssertionError, match="changed none"):
        check_pass("strip-debug", 2)


def test_assert_refines_takes_paths_and_text():
    before, after = (SAMPLES / f"kernels/miscompile/absi_{s}.ll" for s in ("before", "after"))
    assert assert_refines(before, before.read_text())[0].outcome == "proved"
    with pytest.raises(AssertionError, match="lane 0 of the store"):
        assert_refines(before, after)


def test_a_seed_always_gives_the_same_program_and_switches_leave_features_out():
    assert random_program(3) == random_program(3) != random_program(4)
    everything = "".join(random_program(seed) for seed in range(20))
    for switch, word in {
        "regions": "region",
        "floats": "float",
        "control": "br ",
        "memory": "alloca",
    }.items():
        assert word in everything
        assert all(word not in random_program(seed, **{switch: False}) for seed in range(20))


@pytest.mark.parametrize("seed", range(20))
def test_a_random_program_is_valid_defined_and_agrees_with_the_jit(seed):
    text, rng = random_program(seed), np.random.default_rng(seed)
    llvm_parse(text).verify()
    source = rng.integers(0, 256, BUFFER_BYTES, dtype=np.uint8)
    ours, theirs = np.zeros(BUFFER_BYTES, np.uint8), np.zeros(BUFFER_BYTES, np.uint8)
    genxpy.execute(
        genxpy.parse(text), "k", source, ours, seed, 77
    )  # which stops at undefined lanes
    run(text, "k", source, theirs, seed, 77)
    assert ours.any() or not theirs.any()
    assert (ours == theirs).all()
