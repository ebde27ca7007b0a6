import random

from tests.support.gen_code import VECTOR_CODE, compared, edge_number, fired


def rows(seed, exact):
    """Mixes the addresses of rows. With `exact`, its flags hold for small arguments."""
    rng = random.Random(seed)
    extend, flag = rng.choice([("sext", "nsw"), ("zext", "nuw")])
    flag = flag if exact else rng.choice(["", "", "nsw" if flag == "nuw" else "nuw"])
    join = rng.choice([f"add {flag}", "or disjoint" if exact else "or"])
    index = rng.choice([
        f"%w = {extend} i32 %row to i64\n%index = mul i64 %w, %pitch",
        f"%w = {extend} i32 %row to i64\n%m = mul i64 %pitch, %w\n%index = add i64 %m, %pitch",
        f"%m = mul {flag} i32 %row, %b\n%index = {extend} i32 %m to i64",
        f"%s = shl {flag} i32 %row, 2\n%w = {extend} i32 %s to i64\n%index = mul i64 %w, %pitch",
        f"%w = {extend} i32 %row to i64\n%m = mul i64 %w, %w\n%index = mul i64 %m, %pitch",
    ])  # fmt: skip
    start, step = rng.choice([(0, 1), (2, 2), (12, -3)])
    return f"""define i64 @f{seed}(i64 %base, i32 %a, i32 %b) {VECTOR_CODE} {{
entry:
  %p = inttoptr i64 %base to ptr
  %first = shl i32 %a, 4
  %pitch = {rng.choice(["sext", "zext"])} i32 %b to i64
  br label %loop
loop:
  %i = phi i32 [ {start}, %entry ], [ %next, %loop ]
  %sum = phi i64 [ 0, %entry ], [ %total, %loop ]
  %row = {join} i32 %first, %i
  {index}
  %at = getelementptr {rng.choice(["i8", "half", "[3 x i32]"])}, ptr %p, i64 %index
  %number = ptrtoint ptr %at to i64
  %mixed = mul i64 %sum, 31
  %total = add i64 %mixed, %number
  %next = add i32 %i, {step}
  %more = icmp ne i32 %next, {start + 4 * step}
  br i1 %more, label %loop, label %done
done:
  ret i64 %total
}}"""


def test_random_rows_keep_their_addresses():
    functions = [rows(seed, exact=True) for seed in range(60)]

    def inputs(rng, number):
        low = -999 * ("nsw" in functions[number] or "sext i32 %row" in functions[number])
        return [edge_number(rng, 64), rng.randint(low, 999), rng.randint(low, 999)]

    assert compared(functions, "step-addresses", inputs)["step_address"] > 35


def test_an_index_that_may_wrap_before_it_is_extended_stays():
    for seed in range(30):
        assert not fired(rows(seed, exact=False), "step-addresses")[0]
