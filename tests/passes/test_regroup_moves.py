import os
import random

import pytest

import genxpy
from tests.support.gen_code import VECTOR_CODE, compared, fired
from tests.support.jit import Jit
from tests.support.region_programs import Batch
from tests.support.shorthand import expand

PASSES = "unroll-moves,canonicalize,regroup-moves,canonicalize"
ROUNDS = int(os.environ.get("GENXPY_RANDOM_ROUNDS", 1))
SIZES = {"i8": 1, "i16": 2, "half": 2, "i32": 4, "float": 4}
MODERN = "@modern = constant i8 poison\n"  # an LLVM that has `poison` has `freeze`


def function(number, body, result="<256 x i8>"):
    head = f"define {result} @f{number}(<256 x i8> %x, <256 x i8> %y, i32 %n) {VECTOR_CODE}"
    return f"{head} {{\nentry:\n{body}\n}}"


def arguments(rng, _, most=0):
    return [*[list(rng.randbytes(256)) for _ in range(2)], rng.randint(0, most)]


def shuffled_tile(seed):
    """Fills a tile lane by lane, in an order that is regular but for a few lanes."""
    rng = random.Random(seed)
    element = rng.choice(list(SIZES))
    count = 256 // SIZES[element]
    whole, group, rows = f"<{count} x {element}>", rng.choice([1, 2, 4]), rng.choice([1, 2, 4, 8])
    base = rng.choice(["zeroinitializer", "%a", "%b"])
    lines = [f"%{v} = bitcast <256 x i8> %{x} to {whole}" for v, x in ("ax", "by")]
    groups, period = count // group, rng.choice([1, 2, 1000])
    for to in range(min(groups, rng.choice([12, 20])) * group)[:: rng.choice([1, 1, 1, 2])]:
        at = to // group
        lane = (at % rows * (groups // rows) + at // rows) * group + to % group
        lane = rng.randrange(count) if rng.random() < 0.03 else lane
        source, size = "ab"[at % period == 1], SIZES[element]
        lines.append(f"%e{to} = rd <1 x {element}> ({whole} %{source}, <0;1,1>, {lane * size})")
        lines.append(f"%w{to} = wr ({whole} {base}, <1 x {element}> %e{to}, <0;1,1>, {to * size})")
        base = f"%w{to}"
    lines.append(f"%r = bitcast {whole} {base} to <256 x i8>\nret <256 x i8> %r")
    return function(seed, "\n".join(lines))


def test_random_tiles_keep_their_bytes():
    tiles = [shuffled_tile(seed) for seed in range(24)]
    assert compared(tiles, PASSES, arguments, runs=2, rest=MODERN)["regroup"] > 15


def shifted_bytes(seed):
    """Picks bytes of dwords by shifts and masks, some of which don't take whole bytes."""
    rng, type = random.Random(seed), "<32 x i32>"
    lines = [f"%{v}.all = bitcast <256 x i8> %{x} to <64 x i32>" for v, x in ("ax", "by")]
    lines += [f"%{v} = rd {type} (<64 x i32> %{v}.all, <0;32,1>, 128)" for v in "ab"]
    total, first, up = "zeroinitializer", rng.randrange(3), rng.choice([0, 1])
    places = rng.choice([(up, up + 2), (up, up + 2), (rng.randrange(4),), (0, 1, 2, 3), (1, 1)])
    for step, place in enumerate(places):
        mask = rng.choice([255] * 9 + [127, 65535])
        byte = (first + step) % 4 if rng.random() < 0.9 else rng.randrange(4)
        lines += [
            f"%l{step} = lshr {type} %{rng.choice('aaaaab')}, splat (i32 {8 * byte})",
            f"%m{step} = and {type} %l{step}, splat (i32 {mask})",
            f"%s{step} = shl {type} %m{step}, splat (i32 {8 * place + (rng.random() < 0.05)})",
            f"%o{step} = or {type} %s{step}, {total}" if step else "",
        ]
        total = f"%o{step}" if step else "%s0"
    return function(seed, "\n".join([*lines, f"ret {type} {total}"]), type)


def test_random_shifts_and_masks_keep_their_bytes():
    functions = [shifted_bytes(seed) for seed in range(80)]
    assert compared(functions, PASSES, arguments, runs=2, rest=MODERN)["regroup"] > 20


def copy_loop(number, element, trips, read, write, old="zeroinitializer"):
    """Copies lane `read` to lane `write`. Each is `(step, whether %n is added)`."""
    size = SIZES[element]
    whole, one = f"<{256 // size} x {element}>", f"<1 x {element}>"
    offsets = [
        f"""%{name}.step = mul i32 %i, {step}
  %{name}.lane = add i32 %{name}.step, {"%n" if moves else 0}
  %{name}.low = trunc i32 %{name}.lane to i16
  %{name} = mul i16 %{name}.low, {size}"""
        for name, (step, moves) in (("from", read), ("to", write))
    ]
    body = f"""%a = bitcast <256 x i8> %x to {whole}
  %b = bitcast <256 x i8> %y to {whole}
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %tile = phi {whole} [ {old}, %entry ], [ %w, %loop ]
  {offsets[0]}
  {offsets[1]}
  %e = rd {one} ({whole} %a, <0;1,1>, %from)
  %w = wr ({whole} %tile, {one} %e, <0;1,1>, %to)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, {trips}
  br i1 %more, label %loop, label %done
done:
  %r = bitcast {whole} %w to <256 x i8>
  ret <256 x i8> %r"""
    return function(number, body)


def test_random_loops_of_moves_keep_their_bytes():
    rng = random.Random(1)
    loops = [
        copy_loop(
            number,
            rng.choice(list(SIZES)),
            rng.choice([7, 12, 16]),
            (rng.choice([0, 1, 1, 2]), rng.random() < 0.5),
            (rng.choice([1, 1, 1, 2]), rng.random() < 0.5),
            rng.choice(["zeroinitializer", "%b"]),
        )
        for number in range(40)
    ]
    counts = compared(loops, PASSES, lambda *given: arguments(*given, 30), runs=4, rest=MODERN)
    assert counts["unroll_loop"] == 40 and counts["regroup"] > 10 and counts["merge_writes"] > 5


@pytest.mark.parametrize("start", [-15, -1, 0, 50, 63])
def test_a_window_that_lies_partly_outside_keeps_the_lanes_inside(start):
    text = expand(copy_loop(0, "i32", 16, (1, True), (1, False)))
    module = genxpy.parse(text)
    genxpy.run_passes(module, PASSES)
    assert sum(isinstance(op, genxpy.RdRegion) for op in module.function("f0").instructions) == 1
    row = list(range(256))
    found = Jit(str(module)).call("f0", row, row, start)
    inside = [at for at in range(64) if 0 <= 4 * start + at < 256]
    assert [found[at] for at in inside] == [4 * start + at for at in inside]


@pytest.mark.parametrize("options", [{"steps": 6}, {"size": 256}, {"steps": 4, "wild": True}])
def test_random_programs_keep_their_result_and_settle_in_the_default_pipeline(options):
    batch = Batch(range(15 * ROUNDS), **options)
    module = genxpy.parse(f"{batch.text}\n{MODERN}!genx.kernels = !{{}}\n")
    run = genxpy.run_passes(module, "regroup-moves,default")
    assert run.counts["regroup-moves"]["regroup"] and not run.warnings
    assert batch.differences(str(module)) == []


PAIRS = """%a = rd <64 x i8> (<256 x i8> %x, <0;64,4>, 0)
%b = rd <64 x i8> (<256 x i8> %x, <0;64,4>, 1)
%w = wr (<256 x i8> %y, <64 x i8> %a, <0;64,2>, 0)
%r = wr (<256 x i8> %w, <64 x i8> %b, <0;64,2>, 1)
ret <256 x i8> %r"""


def test_lanes_travel_together_only_once_poison_cannot_spread_among_them():
    _, text = fired(function(0, PAIRS) + "\n" + MODERN, PASSES)
    assert "freeze <256 x i8> %x" in text and "x i16> @llvm.genx.rdregioni" in text
    _, text = fired(function(0, PAIRS), PASSES)
    assert "freeze" not in text and "x i16>" not in text


def test_a_loop_that_the_compiler_would_keep_is_kept():
    assert not fired(copy_loop(0, "i8", 200, (1, False), (1, False)), "unroll-moves")[0]


def test_an_undefined_lane_does_not_get_the_poison_of_a_source():
    def shuffle(source, rest):
        mask = ", ".join(f"i32 {lane}" for lane in [*range(11, -1, -1), *[rest] * 4])
        return f"shufflevector <16 x i32> {source}, <16 x i32> undef, <16 x i32> <{mask}>"

    module = genxpy.parse(f"""define <16 x i32> @f(<16 x i32> %x, <16 x i32> %mask) {VECTOR_CODE} {{
  %a = {shuffle("%x", 0)}
  %b = {shuffle("%a", 16)}
  %r = and <16 x i32> %b, %mask
  ret <16 x i32> %r
}}""")
    run = genxpy.run_passes(module, "regroup-moves", settings={"check": True})
    assert run.remarks == ["checked: 1 proved"]


def test_a_loop_that_a_switch_ends_stays():
    body = """br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  switch i32 %next, label %loop [ i32 4, label %done ]
done:
  ret i32 %i"""
    assert not fired(function(0, body, "i32"), "unroll-loops")[0]


@pytest.mark.parametrize(("others", "is_regrouped"), [(64, True), (1200, False)])
def test_a_tile_that_lives_on_gets_no_second_type_if_a_copy_would_not_fit(others, is_regrouped):
    text = f"""define void @f(i64 %in, i64 %out) {VECTOR_CODE} {{
  %other = ld <{others} x i32>
  %x = ld <768 x half>
  %y = ld <768 x half>
  %r = rd <384 x half> (<768 x half> %x, <0;384,1>, 256)
  %w = wr (<768 x half> %y, <384 x half> %r, <0;384,1>, 0)
  st <768 x half> %w
  st <768 x half> %x
  st <{others} x i32> %other
  ret void
}}
{MODERN}"""
    assert ("x i32> @llvm.genx.rdregioni" in fired(text, "regroup-moves")[1]) == is_regrouped


@pytest.mark.parametrize("attribute", ["convergent", "noduplicate"])
def test_a_loop_stays_if_its_call_may_not_be_copied(attribute):
    body = """br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @meet()
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 3
  br i1 %more, label %loop, label %done
done:
  ret i32 %i"""
    text = f"{function(0, body, 'i32')}\ndeclare void @meet() {attribute}"
    assert bool(fired(text, "unroll-loops")[0]) == (attribute == "convergent")
