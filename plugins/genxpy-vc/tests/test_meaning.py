"""The passes keep what a kernel computes, by genxpy's interpreter."""

from pathlib import Path

import numpy as np
import pytest

import genxpy

CALLS = Path(__file__).with_name("calls.ll").read_text()
MESSAGES = Path(__file__).with_name("intrinsics.ll").read_text()


def after(text, pipeline, **settings):
    module = genxpy.parse(text, plugins=["genxpy_vc"])
    genxpy.run_passes(module, pipeline, settings={"verify_each": True, **settings})
    return genxpy.parse(str(module))


def outputs(module):
    """The kernel's buffer for several inputs. A further parameter is the threads' stacks."""
    further = module.function("k").arguments[3:]
    found = []
    for n in range(-1, 6):
        out = np.arange(16, dtype=np.int32)
        stacks = [np.zeros(8192, np.uint8) for _ in further]
        genxpy.execute(module, "k", out, n, n & 1, *stacks)
        found.append(out.tolist())
    return found


@pytest.mark.parametrize(
    "pipeline",
    [
        "vc-abi",
        "vc-clone-indirect",
        "vc-slm",
        "vc-prolog-epilog",
        "vc-prolog-epilog{arg-reg-size=1,ret-reg-size=0}",
        "vc-clone-indirect,vc-abi,vc-slm,vc-prolog-epilog",
    ],
)
def test_a_kernel_with_calls_stores_the_same(pipeline):
    module = after(CALLS, pipeline, target="XeHPG")
    assert str(module) != str(after(CALLS, "vc-jump-tables"))  # which finds nothing to do
    assert outputs(module) == outputs(genxpy.parse(CALLS))


def test_translated_intrinsics_compute_the_same():
    module = after(MESSAGES, "vc-translate-intrinsics")
    assert "@llvm.genx." not in module.function("k").to_text()
    assert outputs(module) == outputs(genxpy.parse(MESSAGES))


def test_a_stack_call_needs_a_target_and_is_lowered_once():
    with pytest.raises(genxpy.GenxpyError, match="needs a target"):
        after(CALLS, "vc-prolog-epilog")
    with pytest.raises(genxpy.GenxpyError, match="explicit already"):
        after(CALLS, "vc-prolog-epilog,vc-prolog-epilog", target="pvc")
