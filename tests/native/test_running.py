"""Cores, turns, faults, and what is left to the interpreter."""

import os
import signal
import threading

import numpy as np
import pytest

import genxpy
from genxpy import launching
from genxpy.interpreter import ExecutionError, NoModel, StepLimit
from genxpy.native import running
from genxpy.native.choice import engine_for
from genxpy.native.compiled import _known, compiled
from genxpy.runtime.engine import Launch
from genxpy.runtime.grid import Grid
from genxpy.runtime.memory import Kind, Segment
from tests.interpreter.kernels import module
from tests.native.engines import agree
from tests.sanitizers.device import kernel, until_set, when
from tests.support.cli import genxpy as cli

both_ways = pytest.mark.parametrize("sanitize", ["none", "undefined-use"])
RECURSIVE = """
define i32 @down(i32 %n) {
  %ends = icmp eq i32 %n, 0
  br i1 %ends, label %end, label %more
more:
  %less = sub i32 %n, 1
  %r = call i32 @down(i32 %less)
  br label %end
end:
  ret i32 7
}"""


def natively(parsed, *arguments, sanitize="none", **launch):
    return genxpy.execute(parsed, "f", *arguments, engine="native", sanitize=sanitize, **launch)


def as_a_driver(parsed, engine, data, groups=1, **launch):
    memory = [Segment("data", Kind.BUFFER, 1 << 40, data.view(np.uint8))]
    given = Launch([(1 << 40).to_bytes(8, "little")], Grid.of(groups, 1), memory, **launch)
    engine_for(parsed, engine).prepare(parsed.function("f")).launch(given)


@both_ways
def test_a_wild_address_is_a_report(sanitize):
    parsed = kernel(
        "ptr %data, i64 %offset",
        "%at = getelementptr i8, ptr %data, i64 %offset\nstore <4 x i32> splat (i32 7), ptr %at",
    )
    whole = np.zeros(12, np.int32)
    host = whole.ctypes.data - (1 << 40)
    for offset in (-1, 1, 16, host, -(1 << 40), -(1 << 40) - 8, 1 << 62, -(1 << 63)):
        with pytest.raises(ExecutionError) as caught:
            natively(parsed, whole[4:8], offset, groups=50, sanitize=sanitize)
        assert (caught.value.rule, caught.value.op.opcode) == ("out-of-bounds", "store")
    assert not whole.any()


@both_ways
def test_a_thread_cannot_leave_its_own_array_or_write_a_constant(sanitize):
    body = """
    %a = alloca [4 x i32]
    %b = alloca [4 x i32]
    %base = select i1 %own, ptr %a, ptr @table
    %at = getelementptr i32, ptr %base, i32 %index
    store i32 1, ptr %at
    """
    parsed = kernel("i1 %own, i32 %index", body, "@table = constant [4 x i32] zeroinitializer")
    natively(parsed, 1, 3, sanitize=sanitize)
    for own, index, words in ((1, 4, "bytes 16..19 of %a"), (1, -1, "of %a"), (0, 0, "read-only")):
        with pytest.raises(ExecutionError, match=words):
            natively(parsed, own, index, sanitize=sanitize)


def test_nothing_is_written_after_a_fault():
    body = "store i32 1, ptr %data\n%q = sdiv i32 1, %by\nstore i32 2, ptr %data"
    data = np.zeros(1, np.int32)
    with pytest.raises(ExecutionError, match="division by zero"):
        natively(kernel("ptr %data, i32 %by", body), data, 0)
    assert data.tolist() == [1]


def test_groups_run_on_all_cores_and_no_atomic_is_lost(monkeypatch):
    monkeypatch.setattr(running, "cores", lambda: 3)
    started, new_group = set(), running.Running._new_group

    def noted(self):
        started.add(threading.get_ident())
        return new_group(self)

    monkeypatch.setattr(running.Running, "_new_group", noted)
    count = np.zeros(1, np.int32)
    parsed = kernel("ptr %count", "%old = atomicrmw add ptr %count, i32 1 seq_cst")
    natively(parsed, count, groups=40_000, local=16)
    assert count.tolist() == [640_000]
    assert len(started) == 3


@both_ways
@pytest.mark.parametrize(
    ("who", "launch"),
    [("%id", {"local": 40}), ("%group", {"groups": 40})],
    ids=["threads", "groups"],
)
def test_those_that_spin_let_the_last_one_run(who, launch, sanitize):
    body = when(who, 39, "store atomic i32 5, ptr %flag seq_cst, align 4")
    body += until_set("seen", "%seen = load atomic i32, ptr %flag seq_cst, align 4")
    body += "%old = atomicrmw add ptr %sum, i32 %seen seq_cst"
    flag, total = np.zeros(1, np.int32), np.zeros(1, np.int32)
    natively(kernel("ptr %flag, ptr %sum", body), flag, total, sanitize=sanitize, **launch)
    assert total.tolist() == [200]


def test_a_shuffle_gives_another_order_and_the_same_for_a_seed():
    body = """
    %ticket = atomicrmw add ptr %next, i32 1 seq_cst
    %at = getelementptr [4 x i32], ptr %order, i32 %group, i32 %id
    store i32 %ticket, ptr %at
    """
    parsed = kernel("ptr %next, ptr %order", body)

    def order(seed):
        found = np.zeros(48, np.int32)
        natively(parsed, np.zeros(1, np.int32), found, groups=12, local=4, shuffle=seed)
        return found.tolist()

    assert sorted(order(1)) == list(range(48)) != order(1) == order(1) != order(2)


def test_an_endless_loop_meets_a_step_limit_or_an_interrupt():
    parsed, threads = (
        kernel("", "br label %loop\nloop:\nbr label %loop\nend:"),
        threading.active_count(),
    )
    with pytest.raises(StepLimit, match="step limit of 1000"):
        natively(parsed, max_steps=1000, groups=4)
    (timer := threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT))).start()
    with pytest.raises(KeyboardInterrupt):
        natively(parsed, groups=4)
    timer.join()
    assert threading.active_count() == threads


def test_progress_can_cancel_a_launch():
    def cancel(done):
        raise TimeoutError(done)

    parsed = kernel("ptr %p", when("%group", 5, "br label %loop\nloop:\nbr label %loop\nnever:"))
    with pytest.raises(TimeoutError, match=r"[5-7]"):
        as_a_driver(parsed, "native", np.zeros(1), groups=8, progress=cancel)


def test_a_barrier_may_lie_in_a_function_that_is_called_by_its_address():
    rest = """
    define i32 @swap(i32 %id, ptr byval([2 x i32]) %pair) {
      %mine = getelementptr i32, ptr addrspace(3) null, i32 %id
      %given = load i32, ptr %pair
      store i32 0, ptr %pair
      store i32 %given, ptr addrspace(3) %mine
      call void @llvm.genx.fence(i8 33)
      call void @llvm.genx.barrier()
      %other = xor i32 %id, 1
      %theirs = getelementptr i32, ptr addrspace(3) null, i32 %other
      %r = load i32, ptr addrspace(3) %theirs
      ret i32 %r
    }
    @chosen = addrspace(1) global ptr @swap"""
    body = """
    %pair = alloca [2 x i32]
    %tens = mul i32 %id, 10
    store i32 %tens, ptr %pair
    %callee = load ptr, ptr addrspace(1) @chosen
    %r = call i32 %callee(i32 %id, ptr byval([2 x i32]) %pair)
    %kept = load i32, ptr %pair
    %both = add i32 %r, %kept
    %at = getelementptr i32, ptr %out, i32 %id
    store i32 %both, ptr %at
    """
    _, [out] = agree(kernel("ptr %out", body, rest), "f", np.zeros(4, np.int32), local=4)
    assert np.frombuffer(out, np.int32).tolist() == [10, 10, 50, 50]


def test_a_loop_updates_its_vector_in_place_unless_the_old_one_is_needed():
    body = """
    entry:
    br label %loop
    loop:
    %i = phi i32 [0, %entry], [%next, %loop]
    %v = phi <64 x i32> [zeroinitializer, %entry], [%w, %loop]
    %w = insertelement <64 x i32> %v, i32 7, i32 %i
    %next = add i32 %i, 1
    %more = icmp ult i32 %next, 3
    br i1 %more, label %loop, label %end
    end:
    ret <64 x i32> RESULT
    """
    for result, sevens, places in (("%w", 3, 1), ("%v", 2, 2)):
        parsed = module("", body.replace("RESULT", result), "<64 x i32>")
        assert natively(parsed) == [7] * sevens + [0] * (64 - sevens)
        function = parsed.function("f")
        offsets = compiled(function, True).program.functions[function].frame.offsets
        assert len({at for value, at in offsets.items() if value.type.lanes == 64}) == places


def test_copies_overlap_and_cross_their_pieces():
    body = """
    %near = getelementptr i8, ptr %data, i32 100
    call void @llvm.memmove.p0.p0.i32(ptr %near, ptr %data, i32 9000, i1 false)
    call void @llvm.memmove.p0.p0.i32(ptr %data, ptr %near, i32 5000, i1 false)
    call void @llvm.memset.p0.i32(ptr %near, i8 3, i32 4100, i1 false)
    """
    data = np.random.default_rng(0).integers(0, 256, 9100, np.uint8)
    assert agree(kernel("ptr %data", body), "f", data)[0] == "None"


def test_an_array_may_have_gaps_unless_it_overlaps_another():
    parsed = module("ptr %a, ptr %b", "store <2 x i32> <i32 1, i32 2>, ptr %a")
    data = np.zeros(4, np.int32)
    natively(parsed, data[::2], np.zeros(1))
    assert data.tolist() == [1, 0, 2, 0]
    with pytest.raises(NoModel, match="overlaps"):
        natively(parsed, data[::2], data)


def test_the_interpreter_runs_what_has_only_a_model(capsys):
    class Plugin:
        @genxpy.hookimpl
        def genxpy_models(self):
            return {"twice": lambda x: 2 * x}

    text = str(
        kernel(
            "",
            "%x = call i32 @twice(i32 %group)\n"
            "%r = call i32 (ptr, ...) @__spirv_ocl_printf(ptr @format, i32 %x)",
            '@format = constant [4 x i8] c"%d \\00"\ndeclare i32 @__spirv_ocl_printf(ptr, ...)',
        )
    )
    natively(genxpy.parse(text, plugins=[Plugin()]), groups=3, sanitize=None)
    assert capsys.readouterr().out == "0 2 4 "
    with pytest.raises(NoModel, match="@twice has no model"):
        natively(genxpy.parse(text))


def test_recursion_is_refused_before_anything_runs_so_a_driver_falls_back():
    body = "store i32 1, ptr %p\n%r = call i32 @down(i32 3)\nstore i32 %r, ptr %p"
    parsed, data = kernel("ptr %p", body, RECURSIVE), np.zeros(1, np.int32)
    with pytest.raises(NoModel, match="@down, which is recursive"):
        as_a_driver(parsed, "native", data)
    assert data.tolist() == [0]
    as_a_driver(parsed, None, data)
    assert data.tolist() == [7]


def test_a_driver_compiles_only_a_launch_that_is_worth_it():
    parsed, data = kernel("ptr %p", "store i32 1, ptr %p"), np.zeros(1, np.int32)
    as_a_driver(parsed, None, data, groups=10)
    assert not _known(parsed)
    as_a_driver(parsed, None, data, groups=10_000)
    assert _known(parsed)


def test_a_long_interpreted_run_hints_at_the_native_engine(monkeypatch, capsys):
    parsed = kernel("", "")
    genxpy.execute(parsed, "f", groups=3)
    monkeypatch.setattr(launching, "_SAMPLE_SECONDS", 0)
    monkeypatch.setattr(launching, "_LONG_SECONDS", 0)
    genxpy.execute(parsed, "f", groups=3, engine="interpreter")
    assert not capsys.readouterr().err
    genxpy.execute(parsed, "f", groups=3)
    assert capsys.readouterr().err.count("--engine native") == 1


def test_run_takes_an_engine(tmp_path):
    path = tmp_path / "f.ll"
    path.write_text(str(kernel("ptr %p", "store i32 5, ptr %p")))
    assert cli("run", path, "int32:2", "--engine", "native").out == "%p = [5, 0]\n"
    refused = cli("run", path, "int32:2", "--engine", "native", "--trace")
    assert (refused.status, "only the interpreter can trace" in refused.err) == (2, True)
    with pytest.raises(genxpy.GenxpyError, match="'interpreter' or 'native', not 'jit'"):
        genxpy.execute(genxpy.load(path), "f", 0, engine="jit")


@pytest.mark.parametrize(
    "origin",
    [
        "%x = shl i32 1, %n",
        "%own = alloca i32\n%x = load i32, ptr %own",
        "%x = call i32 @llvm.genx.rdregioni.i32.v4i32.i32(<4 x i32> zeroinitializer, i32 0, i32 1, "
        "i32 1, i32 %n, i32 0)",
        "%at = inttoptr i32 %n to ptr\n%v = call <1 x i32> @llvm.genx.svm.gather.v1i32.v1i1.v1i64("
        "<1 x i1> zeroinitializer, i32 0, <1 x i64> zeroinitializer, <1 x i32> undef)\n"
        "%x = extractelement <1 x i32> %v, i32 0",
    ],
    ids=["poison", "alloca", "region", "gather"],
)
def test_an_undefined_lane_is_traced_to_where_it_began(origin):
    parsed = module("ptr %out, i32 %n", f"{origin}\n%y = add i32 %x, 1\nstore i32 %y, ptr %out")
    line = origin.count("\n") + 2 - ("gather" in origin)
    with pytest.raises(ExecutionError, match=rf"undefined lanes.* is at <string>:{line}\b"):
        natively(parsed, np.zeros(1, np.int32), 40, sanitize="undefined-store")


def test_an_array_is_gone_when_its_function_has_returned():
    rest = "define ptr @gone() {\n%a = alloca i32\nstore i32 1, ptr %a\nret ptr %a\n}"
    parsed = module("", "%p = call ptr @gone()\n%x = load i32, ptr %p", rest=rest)
    assert agree(parsed, "f")[0] == "out-of-bounds"
