"""A call with types or operands that make no sense is refused or computed, and never crashes."""

import random

import genxpy
from genxpy.genx import builtin_catalogue
from genxpy.interpreter import ExecutionError, Surroundings, run_in
from genxpy.interpreter.models import models
from genxpy.ir import VOID
from genxpy.runtime.values import leaves
from genxpy.semantics import fold
from genxpy.semantics.table import table

SCALARS = ["i1", "i8", "i16", "i32", "i32", "i64", "i5", "half", "float", "ptr"]
OTHERS = ["{ i32, i32 }", "{ <2 x i32>, <2 x i32> }", "[2 x i8]", "fp128"]


def random_type(rng, pattern, earlier):
    if pattern in SCALARS and rng.random() < 0.95:
        return pattern
    if earlier and rng.random() < 0.5:
        return rng.choice(earlier)
    if rng.random() < 0.04:
        return rng.choice(OTHERS)
    scalar, lanes = rng.choice(SCALARS), rng.choice([0, 1, 2, 2, 3, 16])
    return f"<{lanes} x {scalar}>" if lanes else scalar


def random_value(rng, type):
    scalar = type.split(" x ")[-1].rstrip(">")
    if scalar not in SCALARS[:7] or rng.random() < 0.03:
        return rng.choice(["undef", "zeroinitializer", "zeroinitializer"])
    number = 1 if scalar == "i1" else rng.choice([0, 0, 1, 1, 1, 2, 2, 3, 3, 4, 8, 12, -1])
    return f"splat ({scalar} {number})" if "<" in type else str(number)


def random_call(rng, name):
    intrinsic, model = builtin_catalogue().intrinsics.get(name), models().get(name)
    arity = len(model.shape) - 2 if model and model.shape[-1] not in "*+" else rng.randint(0, 4)
    patterns = intrinsic.arguments if intrinsic else ["any"] * arity
    types = []
    for position, pattern in enumerate(patterns):
        is_mask = position == 0 and model and pattern.startswith("any") and rng.random() < 0.7
        earlier = [t for t, p in zip(types, patterns, strict=False) if p not in SCALARS]
        types.append(
            rng.choice(["<1 x i1>", "<2 x i1>"]) if is_mask else random_type(rng, pattern, earlier)
        )
    is_void = not intrinsic.results if intrinsic else rng.random() < 0.3
    result = "void" if is_void else random_type(rng, "any", types)
    arguments = ", ".join(f"{type} {random_value(rng, type)}" for type in types)
    call = f"{'%r = ' * (not is_void)}call {result} @{name}({arguments})"
    return (
        f"define {result} @f() {{\n{call}\nret {result}{' %r' * (not is_void)}\n}}\n"
        f"declare {result} @{name}({', '.join(types)})"
    )


def try_calls(seed, rounds):
    rng, computed = random.Random(seed), 0
    names = [name for name in (*table(), *models()) if name.startswith(("llvm.", "__", "genxpy"))]
    for name in names * rounds:
        text = random_call(rng, name)
        module = genxpy.parse(text)
        function = module.function("f")
        type = function.return_type
        try:
            constant = fold(function.instructions[0])
            assert constant is None or constant.type is type
            result = run_in(Surroundings(), function, [])
            if type is not VOID and type.text not in OTHERS:
                shapes = [(x.value.width, x.value.count) for x in leaves(result)]
                assert shapes == [(module.layout.bits(type.scalar), type.lanes)]
            genxpy.execute(module, "f")
            computed += 1
        except ExecutionError:
            pass
        except Exception as error:
            error.add_note(text)
            raise
    return computed


def test_no_call_crashes_or_gives_a_value_of_another_type():
    assert try_calls(seed=0, rounds=6) > 200
