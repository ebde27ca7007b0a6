import random

import pytest

from tests.support.gen_code import VECTOR_CODE, compared, edge_number, fired

PASSES = "narrow-integers,shorten-arithmetic,shield-indices"
BINARY = ["add", "sub", "mul", "and", "or", "xor"]
PREDICATES = ["slt", "sle", "sgt", "ult", "uge", "eq"]
NUMBERS = [0, 1, -1, 7, -64, 255, 1 << 15, (1 << 31) - 1, 1 << 31, -(1 << 31), (1 << 32) - 1]


def arithmetic(seed):
    """64-bit arithmetic on extended arguments, in a loop, with each value mixed into the result."""
    rng = random.Random(seed)
    lanes = rng.choice([1, 1, 4])
    wide, flag = [f"<4 x {t}>" if lanes > 1 else t for t in ("i64", "i1")]
    lines, pool = [], []

    def emit(text):
        lines.append(f"  %v{len(lines)} = {text}")
        return f"%v{len(lines) - 1}"

    def number(n):
        return f"splat (i64 {n})" if lanes > 1 else str(n)

    def spread(scalar):
        if lanes == 1:
            return scalar
        one = emit(f"insertelement {wide} undef, i64 {scalar}, i32 0")
        every = emit(f"shufflevector {wide} {one}, {wide} undef, <4 x i32> zeroinitializer")
        return emit(f"add {wide} {every}, <i64 0, i64 1, i64 2, i64 3>")

    def pick():
        return rng.choice(pool) if rng.random() < 0.8 else number(rng.choice(NUMBERS))

    def step():
        a, b, kind = rng.choice(pool), pick(), rng.randrange(6)
        if kind < 2:
            return emit(f"{rng.choice(BINARY)} {wide} {a}, {b}")
        if kind == 2:
            shift = number(rng.choice([1, 8, 15, 16, 31, 32]))
            return emit(f"{rng.choice(['shl', 'ashr', 'lshr'])} {wide} {a}, {shift}")
        if kind == 3:
            test = emit(f"icmp {rng.choice(PREDICATES)} {wide} {a}, {b}")
            return emit(f"select {flag} {test}, {wide} {pick()}, {wide} {pick()}")
        if kind == 4:
            name = rng.choice(["smin", "smax", "umin", "umax"]) + (".v4i64", ".i64")[lanes == 1]
            return emit(f"call {wide} @llvm.{name}({wide} {a}, {wide} {b})")
        divisor = number(rng.choice([3, 4, -5, -1 if a in pool[:3] else 9]))
        return emit(f"{rng.choice(['sdiv', 'srem', 'udiv', 'urem'])} {wide} {a}, {divisor}")

    scalars = [
        emit(f"{rng.choice(['sext', 'zext'])} {argument} to i64")
        for argument in ("i8 %a", "i16 %b", "i32 %c", "i32 %d")
    ]
    pool += map(spread, scalars)
    lines.append("  br label %loop\nloop:")
    lines.append("  %i = phi i64 [ 0, %entry ], [ %next, %loop ]")
    lines.append("  %k = phi i32 [ %c, %entry ], [ %k.next, %loop ]")
    lines.append(f"  %sum = phi {wide} [ zeroinitializer, %entry ], [ %total, %loop ]")
    small = emit(f"{rng.choice(['sdiv', 'srem'])} i32 {rng.choice(['%k', '%d', '%low'])}, 8")
    pool += [spread(v) for v in ("%i", *[emit(f"sext i32 {v} to i64") for v in ("%k", small)])]
    for _ in range(8):
        pool.append(step())
    total = "%sum"
    for value in pool[4:]:
        total = emit(f"xor {wide} {emit(f'mul {wide} {total}, {number(31)}')}, {value}")
    body = "\n".join(lines)
    return f"""define {wide} @f{seed}(i8 %a, i16 %b, i32 %c, i32 %d) {VECTOR_CODE} {{
entry:
  %low = and i32 %d, 1023
{body}
  %total = add {wide} {total}, {number(1)}
  %k.next = add i32 %k, 3
  %next = add i64 %i, 50
  %below = icmp slt i64 %next, {scalars[0]}
  %differs = icmp ne i32 %k.next, %d
  %more = and i1 %below, %differs
  br i1 %more, label %loop, label %done
done:
  ret {wide} %total
}}"""


def test_random_arithmetic_keeps_its_result():
    counts = compared(
        [arithmetic(seed) for seed in range(150)],
        PASSES,
        lambda rng, _: [edge_number(rng, bits) for bits in (8, 16, 32, 32)],
        runs=25,
    )
    for name in "narrow_web", "keep_counter_narrow", "unsigned_division", "biased_shift":
        assert counts[name] > 15
    assert counts["narrow_product"] > 3


def product(number, first, second):
    return f"""define i64 @f{number}(i32 %a, i32 %b) {VECTOR_CODE} {{
  %x = {first} i32 %a to i64
  %y = {second} i32 %b to i64
  %r = mul i64 %x, %y
  ret i64 %r
}}"""


def test_products_of_each_pair_of_signs_keep_their_result():
    pairs = [(a, b) for a in ("sext", "zext") for b in ("sext", "zext")]
    counts = compared(
        [product(number, *pair) for number, pair in enumerate(pairs)],
        PASSES,
        lambda rng, _: [edge_number(rng, 32), edge_number(rng, 32)],
        runs=300,
    )
    assert counts["narrow_product"] == counts["mixed_product"] == 2


GUARDED = f"""define i64 @f(i64 %id, i32 %n) {VECTOR_CODE} {{
  %low = trunc FLAG i64 %id to i32
  %y = sext i32 %n to i64
  %early = mul i64 %id, %y
  %in = icmp slt i32 %low, %n
  br i1 %in, label %work, label %done
work:
  %late = mul i64 %y, %id
  ret i64 %late
done:
  ret i64 %early
}}"""


def test_a_truncation_that_a_branch_relied_on_bounds_its_operand_from_there_on():
    assert not fired(GUARDED.replace("FLAG", "nuw"), PASSES)[0]
    _, text = fired(GUARDED.replace("FLAG", "nsw"), PASSES)
    assert "%late = call i64 @llvm.genx.ssmul" in text and "%early = mul i64" in text


COUNTER = f"""define void @f(ptr %p, i32 %n) {VECTOR_CODE} {{
entry:
  %wide = ptrtoint ptr %p to i64
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %index = sext i32 %i to i64
  %at = getelementptr i32, ptr %p, i64 %index
  store i32 %i, ptr %at
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done, !llvm.loop !0
done:
  ret void
}}
!0 = distinct !{{!0, !1}}
!1 = !{{!"llvm.loop.mustprogress"}}"""


@pytest.mark.parametrize(
    "change",
    [
        ("mustprogress", "unroll.enable"),
        ("%next, %n", "%next, 200"),
        (VECTOR_CODE, ""),
        (
            "%more = icmp slt i32 %next, %n",
            "%more = icmp slt i64 %index, %wide",
        ),
    ],
    ids=["asked to unroll", "constant trips", "no vector code", "tested in 64 bits"],
)
def test_a_counter_stays_in_sight_of_a_compiler_that_may_need_it(change):
    assert fired(COUNTER, PASSES)[0] == {"keep_counter_narrow"}
    assert not fired(COUNTER.replace(*change), PASSES)[0]


OFFSETS = f"""define <4 x i32> @f0(<4 x i32> %x) {VECTOR_CODE} {{
entry:
  %offsets = add <4 x i32> %x, <i32 0, i32 8, i32 2048, i32 2056>
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %all = phi <4 x i32> [ %x, %entry ], [ %mixed, %loop ]
  %one = insertelement <4 x i32> undef, i32 %i, i32 0
  %each = shufflevector <4 x i32> %one, <4 x i32> undef, <4 x i32> zeroinitializer
  %here = add <4 x i32> %offsets, %each
  %mixed = xor <4 x i32> %all, %here
  %next = add i32 %i, 64
  %more = icmp ult i32 %next, 256
  br i1 %more, label %loop, label %done
done:
  ret <4 x i32> %mixed
}}"""


def test_a_vector_of_offsets_is_shared_by_the_copies_of_an_unrolled_loop():
    def inputs(rng, _):
        return [[edge_number(rng, 32) for _ in range(4)]]

    assert compared([OFFSETS], PASSES, inputs)["share_constant"] == 1
    assert not fired(OFFSETS.replace("%next, 256", "%next, 256000"), PASSES)[0]
