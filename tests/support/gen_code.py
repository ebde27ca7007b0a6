"""Runs a pass for Gen code on many functions at once, and has LLVM's JIT compare the results."""

import random

import genxpy
from tests.support.jit import Jit
from tests.support.shorthand import expand

VECTOR_CODE = '"VCFunction"'


def edge_number(rng, bits):
    edge = rng.choice([0, 1 << rng.randrange(bits), 1 << bits - 1, rng.getrandbits(bits)])
    return (edge + rng.randint(-2, 2)) % (1 << bits)


def compared(functions, pipeline, inputs, runs=8, rest=""):
    """How often each rewrite fired. Each function `@fN` gives the same before and after.

    `inputs(rng, N)` makes the arguments of one call. `rest` holds what else the module needs.
    """
    text = expand("\n".join(functions)) + rest
    module = genxpy.parse(text)
    counts = genxpy.run_passes(module, pipeline).counts
    after = str(module)
    again = genxpy.parse(after)
    genxpy.run_passes(again, pipeline)
    assert str(again) == after
    old, new, rng = Jit(text), Jit(after), random.Random(0)
    for number, function in enumerate(functions):
        for arguments in [inputs(rng, number) for _ in range(runs)]:
            results = [jit.call(f"f{number}", *arguments, bits=True) for jit in (old, new)]
            assert results[0] == results[1], f"{function}\n{arguments}"
    return {key: n for found in counts.values() for key, n in found.items()}


def fired(text, pipeline):
    """The rewrites that a pipeline makes in a function, and the text that results."""
    module = genxpy.parse(expand(text))
    counts = genxpy.run_passes(module, pipeline).counts
    names = {key for found in counts.values() for key in found if "_" in key}
    return names, str(module)
