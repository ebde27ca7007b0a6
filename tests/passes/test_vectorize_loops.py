import random
import re

import pytest

import genxpy
from tests.support.gen_code import VECTOR_CODE, compared, edge_number, fired
from tests.support.shorthand import expand

TABLE = (
    f"@table = internal constant [16 x i32] [{', '.join(f'i32 {n * n - 9}' for n in range(16))}]"
)
LEAVES = {
    "counter": "%in = add i32 %i, %a",
    "table": "%p = getelementptr [16 x i32], ptr @table, i64 0, i32 %i\n%t = load i32, ptr %p\n"
    "%in = xor i32 %t, %a",
    "element": "%in = extractelement <32 x i32> %x, i32 %i",
    "region": "%r = rd <1 x i32> (<32 x i32> %x, <0;1,1>, %offset)\n"
    "%in = extractelement <1 x i32> %r, i64 0",
    "own element": "%in = extractelement <32 x i32> %v, i32 0",
    "carried": "%in = add i32 %last, %i",
}
STEPS = (
    "{to} = mul i32 {x}, %b",
    "{to} = sub i32 %i, {x}",
    "{to} = lshr i32 {x}, %i",
    "{to} = and i32 {x}, 1023",
    "{to}c = icmp slt i32 {x}, %b\n{to} = select i1 {to}c, i32 {x}, i32 7",
    "{to}n = trunc i32 {x} to i8\n{to} = sext i8 {to}n to i32",
    "{to}w = zext i32 {x} to i64\n{to}s = shl i64 {to}w, 3\n{to} = trunc i64 {to}s to i32",
    "{to}f = sitofp i32 {x} to float\n{to}g = fneg float {to}f\n{to}h = fmul float {to}g, 0.5\n"
    "{to} = bitcast float {to}h to i32",
)
WRITES = (
    "%w = insertelement <32 x i32> %v, i32 {x}, i32 %place",
    "%one = insertelement <1 x i32> poison, i32 {x}, i64 0\n"
    "%w = wr (<32 x i32> %v, <1 x i32> %one, <0;1,1>, %offset)",
)


def loop(name, leaf, steps, write=WRITES[0], trips=8, stride=1, tests_first=False, before="entry"):
    """Fills `%v`, and leaves the result in `%{name}.out`."""
    values = ["%in", *[f"%s{n}" for n in range(len(steps))]]
    work = [step.format(x=x, to=to) for step, x, to in zip(steps, values, values[1:], strict=False)]
    body = "body" if tests_first else "head"
    test = f"%more = icmp ult i32 %{'i' if tests_first else 'next'}, {trips}"
    first, last = f"{test}\nbr i1 %more, label %body, label %done\nbody:", "br label %head"
    if not tests_first:
        first, last = "", f"{test}\nbr i1 %more, label %head, label %done"
    text = f"""br label %head
head:
%i = phi i32 [ 0, %FROM ], [ %next, %{body} ]
%last = phi i32 [ %a, %FROM ], [ {values[-1] if "%last" in leaf else "%b"}, %{body} ]
%v = phi <32 x i32> [ %y, %FROM ], [ %w, %{body} ]
{first}
%place = mul i32 %i, {stride}
%short = trunc i32 %place to i16
%offset = shl i16 %short, 2
{leaf}
{chr(10).join(work)}
{write.format(x=values[-1])}
%next = add i32 %i, 1
{last}
done:
%out = bitcast <32 x i32> %{"v" if tests_first else "w"} to <32 x i32>
"""
    text = re.sub(r"%(?!(?:a|b|x|y|FROM)\b)", f"%{name}.", text)
    return re.sub(r"(?m)^(\w+):", rf"{name}.\1:", text).replace("FROM", before)


def function(number, body, result="l"):
    parameters = "<32 x i32> %x, <32 x i32> %y, i32 %a, i32 %b"
    end = f"ret <32 x i32> %{result}.out\n}}"
    return f"define <32 x i32> @f{number}({parameters}) {VECTOR_CODE} {{\nentry:\n{body}{end}"


def random_loop(rng, name, before="entry"):
    leaf, steps = rng.choice([*LEAVES.values()]), rng.choices(STEPS, k=rng.randint(1, 5))
    shape = rng.choice([4, 7, 8, 16]), rng.choice([0, 1, 1, 2]), rng.random() < 0.5
    return loop(name, leaf, steps, rng.choice(WRITES), *shape, before)


def random_function(seed):
    """The second loop reads what the first has filled."""
    rng = random.Random(seed)
    first, second = random_loop(rng, "k"), random_loop(rng, "l", "k.done")
    filled = "%k.v" if "k.body" in first else "%k.w"
    return function(seed, first + re.sub(r"%x\b", filled, second))


def arguments(rng, _):
    numbers = [edge_number(rng, 32) for _ in range(66)]
    return [numbers[:32], numbers[32:64], *numbers[64:]]


@pytest.mark.parametrize(("pipeline", "least"), [("vectorize-loops", 30), ("default", 10)])
def test_random_loops_fill_the_same_lanes(pipeline, least):
    functions = [random_function(seed) for seed in range(40)]
    assert compared(functions, pipeline, arguments, runs=3, rest=TABLE)["vectorize_loop"] > least


@pytest.mark.parametrize("leaf", ["counter", "table", "element", "region"])
def test_each_operation_is_left_once_and_that_is_proved(leaf):
    body = loop("l", LEAVES[leaf], STEPS[:3], WRITES[1], tests_first=True)
    module = genxpy.parse(expand(function(0, body)) + TABLE)
    run = genxpy.run_passes(module, "default", settings={"check": True})
    assert run.remarks == ["checked: 1 proved"]
    assert [op.type.text for op in module.function("f0").instructions if op.opcode == "mul"] == [
        "<8 x i32>"
    ]


@pytest.mark.parametrize(
    ("leaf", "table"),
    [
        (LEAVES["own element"], ""),
        (LEAVES["carried"], ""),
        (LEAVES["table"], TABLE.replace("internal constant", "global")),
        (LEAVES["table"].replace("i64 0", "i64 1"), TABLE),
        ("%in = sdiv i32 %i, %a", ""),
        ("%in = add i32 %i, %a, !spirv.Decorations !0", "!0 = !{!1}\n!1 = !{i32 28}"),
        ("%far = add i32 %i, 28\n%in = extractelement <32 x i32> %x, i32 %far", ""),
        (LEAVES["counter"] + "\ncall void @set_mode()", "declare void @set_mode()"),
    ],
)
def test_a_loop_stays_if_an_element_cannot_be_known_before_it(leaf, table):
    def rewrites(leaf, rest):
        return fired(function(0, loop("l", leaf, STEPS[:4])) + "\n" + rest, "vectorize-loops")[0]

    assert rewrites(LEAVES["table"], TABLE) and not rewrites(leaf, table)
