"""Each fault is reported with its line, thread and lane; what is sound is not."""
# ruff: noqa: E501 - one instruction a line

from itertools import product

import numpy as np
import pytest

import genxpy
from genxpy.interpreter import ExecutionError, NoModel, StepLimit, Trap, UndefinedBehavior
from tests.interpreter.kernels import LOCAL_ID, module, run

BARRIER = "call void @llvm.genx.barrier()"
SLOT = "ptr addrspace(3) null"


def fault(parameters, body, *arguments, **options):
    with pytest.raises(ExecutionError) as caught:
        run(parameters, body, *arguments, **options)
    return caught.value


def where(error):
    return error.diagnostic.rule, error.line, error.thread[0], error.lane


def test_an_access_past_a_buffer_names_the_first_lane_outside():
    body = f"{LOCAL_ID}%p = getelementptr <4 x i32>, ptr %out, i32 %id\nstore <4 x i32> zeroinitializer, ptr %p"
    error = fault("ptr %out", body, np.zeros(10, np.int32), local=3)
    assert where(error) == ("out-of-bounds", 5, 2, 2)
    assert (
        error.message
        == "write of bytes 32..47 of the buffer %out, which has 40 (thread 2 of group 0, lane 2)"
    )


def test_a_gather_is_checked_in_its_enabled_lanes_only():
    body = """
    %one = insertelement <4 x i64> undef, i64 %in, i32 0
    %all = shufflevector <4 x i64> %one, <4 x i64> undef, <4 x i32> zeroinitializer
    %at = add <4 x i64> %all, <i64 0, i64 -4, i64 undef, i64 4>
    %r = call <4 x i32> @llvm.genx.svm.gather.v4i32.v4i1.v4i64(<4 x i1> %m, i32 0, <4 x i64> %at, <4 x i32> zeroinitializer)
    ret <4 x i32> %r
    """
    given = ("i64 %in, <4 x i1> %m", body, np.array([5, 6], np.int32))
    assert run(*given, [1, 0, 0, 1], result="<4 x i32>") == [5, 0, 0, 6]
    assert where(fault(*given, [1, 1, 0, 1], result="<4 x i32>")) == ("out-of-bounds", 5, 0, 1)
    assert where(fault(*given, [1, 0, 1, 1], result="<4 x i32>")) == ("undefined-use", 5, 0, 2)
    assert where(fault(*given, [1, 0, 0, None], result="<4 x i32>")) == ("undefined-use", 5, 0, 3)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("%x = load i32, ptr null", "address 0x0, which is in no buffer"),
        ("%s = alloca i16\n%x = load i32, ptr %s", "bytes 0..3 of %s, which has 2"),
        ("%x = load i64, ptr @g", "bytes 0..7 of @g, which has 4"),
        ("%p = call ptr @gone()\n%x = load i32, ptr %p", "read of"),
        ("store i32 1, ptr @g", "@g, which is read-only"),
        ("%x = load i32, ptr undef", "the address is undefined"),
        ("br i1 undef, label %a, label %a\na:", "branch on an undefined lane"),
        ("%x = add nsw i8 127, 1\nswitch i8 %x, label %a []\na:", "branch on an undefined lane"),
        (
            "%x = udiv <2 x i8> <i8 1, i8 1>, <i8 1, i8 0>",
            "division by zero (thread 0 of group 0, lane 1)",
        ),
        ("%x = sdiv i8 -128, -1", "division overflows"),
        ("unreachable", "`unreachable` is reached"),
        (
            "%x = call <4 x i32> @llvm.genx.oword.ld.v4i32(i32 0, i32 7, i32 0)",
            "surface 7 has no buffer",
        ),
    ],
)
def test_undefined_behaviour_is_reported(body, message):
    error = fault(
        "", body, rest="@g = constant i32 0\ndefine ptr @gone() { %s = alloca i32 ret ptr %s }"
    )
    assert isinstance(error, UndefinedBehavior)
    assert message in error.message


def test_an_undefined_lane_may_go_to_the_stack_but_not_to_a_buffer():
    body = """
    %s = alloca <4 x i8>
    store <2 x i8> <i8 1, i8 2>, ptr %s
    %v = load <4 x i8>, ptr %s
    store <4 x i8> %v, ptr %s
    store <4 x i8> %v, ptr %out
    """
    out = np.zeros(4, np.uint8)
    error = fault("ptr %out", body, out)
    assert where(error) == ("undefined-store", 6, 0, 2)
    assert "%v on line 4 has the first undefined lanes" in str(error)
    assert not out.any()


def test_a_read_only_array_is_not_written():
    assert (
        "read-only" in fault("ptr %p", "store i8 1, ptr %p", np.frombuffer(b"a", np.uint8)).message
    )


def test_an_error_in_a_callee_lists_the_calls():
    error = fault("", "call void @g()", rest="define void @g() {\nunreachable\n}")
    assert (error.line, error.diagnostic.function) == (6, "g")
    assert "called from @f on line 2" in str(error)


def by_thread(first, others, after=""):
    """Thread 0 runs line 7, and the others line 10."""
    return f"""{LOCAL_ID}%first = icmp eq i32 %id, 0
    br i1 %first, label %a, label %b
    a:
    {first}
    br label %end
    b:
    {others}
    br label %end
    end:
    {after}
    ret void"""


NOTHING = "fence seq_cst"
WRITE, READ = f"store i32 1, {SLOT}", f"%x = load i32, {SLOT}"
ATOMIC = f"atomicrmw add {SLOT}, i32 1 seq_cst"


@pytest.mark.parametrize(
    ("first", "others", "line", "thread", "note"),
    [
        (BARRIER, NOTHING, 7, 0, "thread 1 returned"),
        (NOTHING, BARRIER, 10, 1, "thread 0 returned"),
    ],
)
def test_a_barrier_that_not_all_threads_reach(first, others, line, thread, note):
    error = fault("", by_thread(first, others), local=3)
    assert where(error) == ("divergent-barrier", line, thread, None)
    assert note in str(error)


def test_barriers_are_counted_and_the_one_that_was_skipped_is_blamed():
    run("", by_thread(BARRIER, BARRIER), local=3)
    error = fault("", by_thread(NOTHING, BARRIER, BARRIER), local=3)
    assert where(error) == ("divergent-barrier", 10, 1, None)
    assert "left waiting on line 13" in str(error)


@pytest.mark.parametrize(
    ("first", "others"),
    [
        (WRITE, READ),
        (READ, WRITE),
        (WRITE, f"store i32 2, {SLOT}"),
        (WRITE, ATOMIC),
        (ATOMIC.replace("add ", "xchg "), READ),
    ],
)
def test_a_race_names_both_accesses_and_a_barrier_cures_it(first, others):
    error = fault("", by_thread(first, others), local=2)
    assert where(error) == ("slm-race", 10, 1, 0)
    assert "thread 0" in error.reason and "on line 7" in error.reason
    cured = by_thread(
        first, NOTHING, f"{BARRIER}\nbr i1 %first, label %d, label %c\nc:\n{others}\nret void\nd:"
    )
    run("", cured, local=2, groups=2)


def test_reads_atomics_and_distinct_bytes_do_not_race():
    run("", by_thread(WRITE, NOTHING, f"{BARRIER}\n{READ}\n{BARRIER}\n{ATOMIC}"), local=4)
    run(
        "",
        f"{LOCAL_ID}%p = getelementptr i8, {SLOT}, i32 %id\nstore i8 1, ptr addrspace(3) %p",
        local=4,
    )


def test_writes_of_one_value_and_an_atomic_load_beside_a_plain_one_do_not_race():
    run("", f"{WRITE}\n{READ}", local=3)
    run("", by_thread(f"%y = load atomic i32, {SLOT} seq_cst, align 4", READ), local=2)


def outcomes(value, first, second, seen=((), ())):
    """What each thread reads and what is left, in every order. A step is a value, or `r`."""
    if not first and not second:
        return {(value, seen)}
    found = set()
    for index, steps in enumerate((first, second)):
        if steps:
            rest, reads = [first, second], list(seen)
            rest[index] = steps[1:]
            reads[index] += (value,) * (steps[0] == "r")
            found |= outcomes(value if steps[0] == "r" else steps[0], *rest, tuple(reads))
    return found


def test_no_race_is_missed_whose_order_could_show():
    programs = ["".join(steps) for n in (1, 2, 3) for steps in product("r12", repeat=n)]
    pairs = [(a, b) for a in programs for b in programs[:12] if len(outcomes("1", a, b)) > 1]
    assert len(pairs) > 300
    for pair in pairs:
        arms = [
            "\n".join(f"load i32, {SLOT}" if s == "r" else f"store i32 {s}, {SLOT}" for s in steps)
            for steps in pair
        ]
        assert fault("", f"{WRITE}\n{BARRIER}{by_thread(*arms)}", local=2).rule == "slm-race", pair


def test_a_copy_of_undefined_bytes_is_reported_unless_they_may_be_padding():
    body = "%s = alloca {}\nstore i8 1, ptr %s\ncall void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %s, i64 2, i1 false)"
    run("ptr %p", body.format("{i8, i16}"), np.zeros(2, np.int8))
    assert fault("ptr %p", body.format("[2 x i8]"), np.zeros(2, np.int8)).rule == "undefined-store"


def test_a_variable_an_argument_or_a_call_also_gives_shared_memory_its_size():
    errors = [
        fault("", "store i32 1, ptr addrspace(3) @s", rest="@s = addrspace(3) global i16 undef"),
        fault("ptr addrspace(3) %s", "store i32 1, ptr addrspace(3) %s", np.zeros(2, np.int8)),
        fault("", f"call void @llvm.genx.slm.init(i32 2)\n{WRITE}"),
    ]
    assert all("of shared local memory, which has 2" in error.message for error in errors)
    run("ptr addrspace(3) %s", "store i32 1, ptr addrspace(3) %s", 4096)


def test_each_group_starts_with_undefined_shared_memory():
    assert run("", f"{READ}\n{WRITE}\nret i32 %x", result="i32", groups=2) == [None, None]


def test_shared_memory_has_the_size_that_the_kernel_asks_for():
    text = f'define spir_kernel void @f() "VCSLMSize"="2" {{\n{WRITE}\nret void\n}}'
    with pytest.raises(UndefinedBehavior, match="of shared local memory, which has 2"):
        genxpy.execute(genxpy.parse(text), "f")


def test_a_named_barrier_orders_a_producer_before_its_consumers_and_no_more():
    arrive = "call void @llvm.genx.nbarrier.arrive(i8 1, i8 {}, i8 1, i8 2)"
    consume = f"{arrive.format(2)}\ncall void @llvm.genx.nbarrier(i8 0, i8 1, i8 0)\n{READ}"
    run("", by_thread(f"{WRITE}\n{arrive.format(1)}", consume), local=3)
    assert fault("", by_thread(f"{arrive.format(1)}\n{WRITE}", consume), local=3).rule == "slm-race"
    assert fault("", by_thread(WRITE, consume), local=3).rule == "divergent-barrier"


def test_a_split_barrier_orders_what_came_before_its_signal():
    signal, wait = (f"call void @llvm.genx.sbarrier(i8 {n})" for n in (1, 0))
    run("", by_thread(f"{WRITE}\n{signal}", signal, f"{wait}\n{READ}"), local=2)
    assert (
        fault("", by_thread(f"{signal}\n{WRITE}", signal, f"{wait}\n{READ}"), local=2).rule
        == "slm-race"
    )
    assert "has not signalled" in fault("", wait).message


@pytest.mark.parametrize(
    ("body", "name"),
    [
        ("%x = call i32 @llvm.genx.sr0.i32()", "@llvm.genx.sr0.i32 has no model"),
        ("%x = call i32 @llvm.genx.absi.i32(i32 1, i32 2)", "@llvm.genx.absi.i32 has no model"),
        ("%x = call i32 @llvm.genx.svm.block.ld.i32()", "@llvm.genx.svm.block.ld.i32 has no model"),
        ("call void @elsewhere()", "@elsewhere has no model"),
        ('call void asm "nop", ""()', "inline assembly `nop` has no model"),
        ("%x = load i32, ptr @outside", "the contents of @outside are not in this module"),
        ("%x = call i32 @llvm.genx.write.predef.reg.i32.i32(i32 14, i32 48)", "sets a float mode"),
    ],
)
def test_what_has_no_model_stops_the_run_with_its_name(body, name):
    error = fault("", body, rest="@outside = external global i32")
    assert isinstance(error, NoModel)
    assert name in error.message
    assert error.line == 2


def test_an_endless_loop_or_recursion_meets_the_step_limit():
    assert isinstance(fault("", "br label %a\na:\nbr label %a\nb:", max_steps=50), StepLimit)
    assert isinstance(fault("", "call void @f()", max_steps=50), StepLimit)


@pytest.mark.parametrize(
    ("name", "holds", "fails"),
    [
        ("check.eq", [3, 3], [3, 4]),
        ("check.ne", [1, 2], [1, 3]),
        ("check.nz", [1, 2], [1, 0]),
        ("fail.if", [0, 0], [0, 2]),
    ],
)
def test_a_check_traps_before_and_after_it_is_lowered(name, holds, fails):
    other = ", <2 x i8> splat (i8 3)" * (name[-2:] in ("eq", "ne"))
    parsed = module("<2 x i8> %x", f"call void @genxpy.{name}(<2 x i8> %x{other})")
    for _ in range(2):
        genxpy.execute(parsed, "f", holds)
        with pytest.raises(Trap):
            genxpy.execute(parsed, "f", fails)
        genxpy.run_passes(parsed, "lower-checks")


def test_an_implicit_argument_without_a_model_is_named_only_if_it_is_used():
    parameter = "ptr %impl.arg.llvm.vc.internal.print.buffer"
    run(parameter, "ret void")
    error = fault(parameter, f"store i8 0, {parameter}")
    assert isinstance(error, NoModel)
    assert "print.buffer has no model" in error.message
