"""`differs` needs a real witness, and `tested` needs inputs that could have shown a mistake."""

# ruff: noqa: E501  (IR reads best unwrapped)

import json
from pathlib import Path

import pytest

import genxpy
from genxpy.checker import check
from genxpy.cli import main
from tests.checker.pairs import module, verdict

CASES = Path(__file__).parent / "cases"
BARRIER = "call void @llvm.genx.barrier()"


def function(parameters, body, result="i32", rest=""):
    return f"define {result} @f({parameters}) {{; entry:; {body}; }}; {rest}; "


def kernel(body, parameters="ptr addrspace(1) %p, ptr addrspace(1) %q, i32 %n", rest=""):
    return function(parameters, f"{body}; ret void", "dllexport spir_kernel void", rest)


def floats(body, type="float"):
    return function(f"{type} %a, {type} %b, {type} %c", f"{body}; ret {type} %r", type)


def tried(before, after, **limits):
    """Without z3, so that neither a proof nor a solver's input decides it."""
    return verdict(before, after, **{"seconds": 0, "inputs": 32} | limits)


@pytest.mark.parametrize(
    ("name", "outcomes", "words"),
    [
        ("asm", "differs", "is 2, and was 1"),
        ("slm", "differs", "the store at %out"),
        ("nan", "differs", "the store at %data"),
        ("half_clamp", "differs", "is 6.0, and was 6.0039"),
        ("a64", "differs undecided", ""),
        ("fmuladd", "tested", ""),
        ("float_min", "undecided", "takes floats, but has integer operands (<4 x i32>, <4 x i32>)"),
        ("volatile_read", "differs", "of the result"),
    ],
)
def test_each_kind_of_hidden_mistake_gets_its_verdict(name, outcomes, words):
    sides = [genxpy.load(CASES / f"{name}_{side}.ll") for side in ("before", "after")]
    (found,) = check(*sides, seconds=0)
    assert found.outcome in outcomes.split()
    assert words in found.reason


LOAD = "%r = load i32, ptr %p"
ADDED = {
    "noundef": (function("i32 %x", "ret i32 %x"), function("i32 noundef %x", "ret i32 %x"), "undefined value"),
    "nonnull": (function("ptr %p", "ret ptr %p", "ptr"), function("ptr nonnull %p", "ret ptr %p", "ptr"), "poison"),
    "range": (f"{LOAD}; ret i32 %r", function("i32 %x, i32 %y, i1 %c, ptr %p, float %f, <8 x i32> %v, i16 %o", f"{LOAD}, !range !0; ret i32 %r", rest="!0 = !{i32 0, i32 9}"), "poison"),
    "alignment": (f"{LOAD}, align 1; ret i32 %r", f"{LOAD}, align 4; ret i32 %r", "no multiple of 4"),
    "wider load": (f"{LOAD}; ret i32 %r", "%w = load <2 x i32>, ptr %p, align 4; %r = extractelement <2 x i32> %w, i32 0; ret i32 %r", "buffer ends before %p + 4"),
    "dereferenceable": (function("ptr dereferenceable(4) %p", "ret i32 0"), function("ptr dereferenceable(8) %p", "ret i32 0"), "buffer ends"),
    "store of what is there": (f"{LOAD}; ret i32 %r", f"{LOAD}; store i32 %r, ptr %p; ret i32 %r", "AFTER stores at %p"),
    "readonly": (function("ptr %p", "store i8 1, ptr %p; ret i32 0"), function("ptr readonly %p", "store i8 1, ptr %p; ret i32 0"), "attributes forbid"),
    "assumption": (function("i1 %c", "ret i32 0"), function("i1 %c", "call void @llvm.assume(i1 %c); ret i32 0", rest="declare void @llvm.assume(i1)"), "assumes what is false"),
    "nnan": (floats("%r = fadd float %a, %b"), floats("%r = fadd nnan float %a, %b"), "poison"),
}  # fmt: skip


@pytest.mark.parametrize("name", ADDED)
def test_undefined_behaviour_that_after_adds_differs_and_dropping_it_does_not(name):
    before, after, words = ADDED[name]
    found = tried(before, after, inputs=64)
    assert found.outcome == "differs"
    assert words in str(found)
    if name != "store of what is there":
        assert tried(after, before).outcome in ("proved", "tested")


def test_a_gap_between_two_loads_may_be_read():
    before = "%a = load i32, ptr %p; %q = getelementptr i32, ptr %p, i32 2; %b = load i32, ptr %q; %r = add i32 %a, %b; ret i32 %r"
    after = "%w = load <3 x i32>, ptr %p, align 4; %a = extractelement <3 x i32> %w, i32 0; %b = extractelement <3 x i32> %w, i32 2; %r = add i32 %a, %b; ret i32 %r"
    assert tried(before, after).outcome in ("proved", "tested")


def test_a_kernel_that_claims_a_false_alignment_is_still_tried():
    body = "%a = getelementptr i32, ptr addrspace(1) %p, i32 1; store i32 {}, ptr addrspace(1) %a, align 64"
    assert tried(kernel(body.format("%n")), kernel(body.format(7))).outcome == "differs"


ALLOWED = {
    "a promised range": (function("i32 range(i32 0, 9) %x", "%r = udiv i32 %x, 9; ret i32 %r"), function("i32 range(i32 0, 9) %x", "ret i32 0")),
    "an assumption": (function("i32 %x", "%t = icmp eq i32 %x, 3; call void @llvm.assume(i1 %t); ret i32 %x", rest="declare void @llvm.assume(i1)"), function("i32 %x", "ret i32 3")),
    "an intrinsic without a model": (function("i32 %x", "%r = call i32 @llvm.acme.id(i32 %x); ret i32 %r", rest="declare i32 @llvm.acme.id(i32)"), function("i32 %x", "ret i32 %x")),
    "a library call": (function("", "%r = call i32 @ffs(i32 8); ret i32 %r", rest="declare i32 @ffs(i32)"), function("", "ret i32 4")),
    "reassociation": (floats("%s = fadd reassoc float %a, %b; %r = fadd reassoc float %s, %c"), floats("%s = fadd reassoc float %b, %c; %r = fadd reassoc float %s, %a")),
    "cancellation": (floats("%s = fadd reassoc nsz half %a, %b; %r = fsub reassoc nsz half %s, %b", "half"), floats("%r = fmul half %a, 1.0", "half")),
    "the sign of a zero": (floats("%r = fadd nsz float %a, 0.0"), floats("%r = fmul float %a, 1.0")),
    "a prefetch": (kernel("call void @llvm.prefetch.p1(ptr addrspace(1) %p, i32 0, i32 0, i32 1)", rest="declare void @llvm.prefetch.p1(ptr addrspace(1), i32, i32, i32)"), kernel("%z = add i32 %n, 0")),
}  # fmt: skip


@pytest.mark.parametrize("name", ALLOWED)
def test_what_may_be_right_does_not_differ(name):
    assert tried(*ALLOWED[name]).outcome != "differs"


def test_fast_math_flags_excuse_roundings_but_no_wrong_operation():
    body = "%s = fmul fast float %a, %b; %r = {} fast float %s, %c"
    assert tried(floats(body.format("fadd")), floats(body.format("fsub"))).outcome == "differs"


READ, WRITE = "{} = load i32, ptr addrspace(1) %p", "store i32 {}, ptr addrspace(1) %q"


def test_another_thread_writes_at_a_barrier_only_where_that_is_no_race():
    def reread(between):
        start = f"{READ.format('%a')}; {WRITE.format('%a')}; {between}; "
        return kernel(f"{start}{READ.format('%b')}; {WRITE.format('%b')}"), kernel(
            start + WRITE.format("%a")
        )

    assert tried(*reread(BARRIER)).outcome == "tested"
    assert tried(*reread(f"{BARRIER}; {BARRIER}")).outcome == "differs"


def test_an_outside_function_may_write_any_memory():
    start = "store i32 %x, ptr %p; call void @sink(i32 0); "
    assert tried(f"{start}{LOAD}; ret i32 %r", f"{start}ret i32 %x").outcome == "differs"


RARE = "%s = mul i32 %x, %x; %t = icmp eq i32 %s, 1522756"
HIDDEN = {
    "a branch": f"{RARE}; br i1 %t, label %a, label %b; a:; %w = OP i32 %y, 7; ret i32 %w; b:; ret i32 0",
    "a use behind a branch": f"{RARE}; %w = OP i32 %y, 7; br i1 %t, label %a, label %b; a:; ret i32 %w; b:; ret i32 0",
    "a select": f"{RARE}; %w = OP i32 %y, 7; %r = select i1 %t, i32 %w, i32 0; ret i32 %r",
    "a select of constants": f"{RARE}; %r = select i1 %t, i32 ZERO, i32 %y; ret i32 %r",
    "a value in memory": f"{LOAD}; {RARE.replace('%x', '%r')}; %w = OP i32 %y, 7; %u = select i1 %t, i32 %w, i32 0; ret i32 %u",
    "one lane's mask": f"{RARE}; %m = insertelement <2 x i1> <i1 true, i1 true>, i1 %t, i32 1; %b = shufflevector <8 x i32> %v, <8 x i32> %v, <2 x i32> <i32 0, i32 1>; "
    "%w = OP <2 x i32> %b, <i32 0, i32 7>; %u = select <2 x i1> %m, <2 x i32> %w, <2 x i32> %b; store <2 x i32> %u, ptr %p, align 1; ret i32 0",
    "a NaN": f"{RARE}; %n = select i1 %t, float 1.0, float 0x7FF8000000000000; %g = fOP float %f, 2.0; %h = fmul float %g, %n; store float %h, ptr %p; ret i32 0",
    "an undef": f"{RARE}; %n = select i1 %t, i32 1, i32 undef; %w = OP i32 %y, 7; %r = xor i32 %w, %n; ret i32 %r",
    "a product with 0": f"{RARE}; %n = zext i1 %t to i32; %w = OP i32 %y, 7; %r = mul i32 %w, %n; ret i32 %r",
    "a float product with 0": f"{RARE}; %n = uitofp i1 %t to float; %i = uitofp i1 %c to float; %g = fOP float %i, 2.0; %h = call float @llvm.fma.f32(float %n, float %g, float 1.0); store float %h, ptr %p; ret i32 0",
    "an and": f"{RARE}; %n = sext i1 %t to i32; %w = OP i32 %y, 7; %r = and i32 %n, %w; ret i32 %r",
    "an or": f"{RARE}; %n = select i1 %t, i32 0, i32 -1; %w = OP i32 %y, 7; %r = or i32 %w, %n; ret i32 %r",
    "operands of 0": f"{RARE}; %n = zext i1 %t to i32; %r = OP i32 %n, %n; ret i32 %r",
}  # fmt: skip


@pytest.mark.parametrize("name", HIDDEN)
def test_a_hidden_change_is_undecided_until_z3_finds_its_input(name):
    sides = [
        HIDDEN[name].replace("OP", op).replace("ZERO", n) for op, n in (("add", "0"), ("sub", "1"))
    ]
    found = tried(*sides, inputs=16)
    assert found.outcome == "undecided"
    assert "sub " in found.places[0].excerpt or "i32 1," in found.places[0].excerpt
    pytest.importorskip("z3")
    assert verdict(*sides, seconds=60).outcome == "differs"


@pytest.mark.parametrize(("factor", "outcome"), [("%t", "undecided"), ("%c", "differs")])
def test_a_matrix_of_zeros_hides_a_change_in_the_other(factor, outcome):
    body = (
        f"{RARE}; %a = select i1 {factor}, <8 x i32> %v, <8 x i32> zeroinitializer; %w = OP i32 %y, 7; "
        "%b = insertelement <64 x i32> zeroinitializer, i32 %w, i32 0; "
        "%d = call <8 x i32> @llvm.genx.dpas2.a(<8 x i32> %v, <64 x i32> %b, <8 x i32> %a, i32 8, i32 8, i32 8, i32 1, i32 1, i32 1); "
        "store <8 x i32> %d, ptr %p, align 1; ret i32 0"
    )
    rest = "declare <8 x i32> @llvm.genx.dpas2.a(<8 x i32>, <64 x i32>, <8 x i32>, i32, i32, i32, i32, i32, i32)"
    text = function("i32 %x, i32 %y, i1 %c, ptr %p, <8 x i32> %v", body, rest=rest)
    assert tried(text.replace("OP", "add"), text.replace("OP", "sub"), inputs=16).outcome == outcome


def test_a_value_that_always_equals_its_counterpart_need_not_reach_the_result():
    sides = [
        HIDDEN["a select"].replace("OP i32 %y, 7", op) for op in ("add i32 %y, 7", "sub i32 %y, -7")
    ]
    assert tried(*sides, inputs=8).outcome in ("tested", "proved")


def test_a_value_that_differs_only_where_it_is_unused_is_not_tested():
    body = f"{RARE}; %z = icmp eq i32 %y, 0; %u = or i1 %z, %t; %w = OP i32 5, %y; %r = select i1 %u, i32 %w, i32 0; ret i32 %r"
    found = tried(body.replace("OP", "add"), body.replace("OP", "sub"))
    assert found.outcome == "undecided"
    assert "only where that went unused" in found.places[0].message


def test_z3_finds_the_one_input_on_which_two_compares_part():
    pytest.importorskip("z3")
    body = (
        "%s = mul i32 %x, 12345; %t = icmp {} i32 %s, 987654321; %r = zext i1 %t to i32; ret i32 %r"
    )
    assert verdict(body.format("slt"), body.format("sle"), seconds=60).outcome == "differs"


def test_a_loop_that_is_long_on_every_input_is_run_to_its_end():
    body = "br label %l; l:; %i = phi i32 [0, %entry], [%n, %l]; %n = add i32 %i, 1; %m = icmp ult i32 %n, 1000; br i1 %m, label %l, label %e; e:; %r = {} i32 %n, 3; ret i32 %r"
    assert tried(body.format("add"), body.format("sub")).outcome == "differs"


def test_a_loop_made_almost_endless_differs_once_it_leaves_its_buffer():
    body = (
        "%go = icmp {} i32 %n, 0; br i1 %go, label %l, label %e; l:; %i = phi i32 [0, %entry], [%j, %l]; %a = getelementptr i32, ptr addrspace(1) %p, i32 %i; "
        "store i32 1, ptr addrspace(1) %a; %j = add i32 %i, 1; %m = icmp ne i32 %j, %n; br i1 %m, label %l, label %e; e:"
    )
    pytest.importorskip("z3")
    assert (
        verdict(kernel(body.format("sgt")), kernel(body.format("sge")), inputs=8).outcome
        == "differs"
    )


SEND = kernel(
    "%b = ptrtoint ptr addrspace(1) %p to i64; %h = insertelement <8 x i64> <i64 0, i64 4294967359, i64 63, i64 1095216660480, i64 U, i64 U, i64 U, i64 U>, i64 %b, i32 0; "
    "%head = bitcast <8 x i64> %h to <16 x i32>; %at = insertelement <16 x i32> %head, i32 15, i32 7; "
    "%v = call <16 x i32> @llvm.genx.raw.send2.a(i8 0, i8 0, i1 true, i8 1, i8 1, i8 15, i32 0, i32 DESCRIPTOR, <16 x i32> %at, <16 x i32> undef); "
    "store <16 x i32> %v, ptr addrspace(1) %q",
    rest="declare <16 x i32> @llvm.genx.raw.send2.a(i8, i8, i1, i8, i8, i8, i32, i32, <16 x i32>, <16 x i32>)",
).replace("DESCRIPTOR", str(0x2100403))


def test_a_raw_send_is_judged_by_what_it_moves():
    before = SEND.replace("i64 U", "i64 0")
    assert tried(before, SEND.replace("i64 U", "i64 undef")).outcome == "tested"
    assert tried(before, before.replace("i64 63,", "i64 4294967359,")).outcome == "differs"


def test_what_goes_through_a_new_parameter_is_no_difference():
    def outcome(more):
        after = kernel(
            f"{WRITE.format('%n')}; {more}",
            "ptr addrspace(1) %q, i32 %n, ptr addrspace(1) %p, i32 %m",
        )
        before = kernel(WRITE.format("%n"), "ptr addrspace(1) %q, i32 %n")
        return tried(before, after, changes_on_purpose=["signature"]).outcome

    assert outcome("store i32 1, ptr addrspace(1) %p") == "tested"
    assert outcome(WRITE.format("%m")) == "undecided"
    assert outcome(WRITE.format(-5)) == "differs"


def files(tmp_path, before, after):
    for name, text in (("before.ll", before), ("after.ll", after)):
        (tmp_path / name).write_text(str(module(text)))
    return [str(tmp_path / "before.ll"), str(tmp_path / "after.ll")]


@pytest.mark.parametrize("linkage", ["", "internal"])
def test_a_changed_leaf_under_many_callers_gives_one_report(tmp_path, capsys, linkage):
    text = f"define {linkage} i32 @leaf(i32 %x) {{; %r = add i32 %x, N; ret i32 %r; }}; " + "".join(
        f"define i32 @c{i}(i32 %x) {{; %r = call i32 @leaf(i32 %x); ret i32 %r; }}; "
        for i in range(300)
    )
    assert main(["check", *files(tmp_path, text.replace("N", "1"), text.replace("N", "2"))]) == 1
    out, err = capsys.readouterr()
    assert [line[:14] for line in out.split("\n") if line.startswith("@")] == ["@leaf: differs"]
    assert "300 functions that call it" in out
    assert err.strip() == "1 differs, and 300 callers"


def test_a_launch_adds_its_buffers_and_ids_to_the_trials(tmp_path, capsys):
    text = kernel(
        "%id = call i32 @llvm.genx.group.id.x(); %a = getelementptr i32, ptr addrspace(1) %p, i32 %id; %k = load i32, ptr addrspace(1) %a; "
        "%s = mul i32 %k, %n; %t = icmp eq i32 %s, 1522756; %w = OP i32 %n, 1; %r = select i1 %t, i32 %w, i32 0; store i32 %r, ptr addrspace(1) %q",
        rest="declare i32 @llvm.genx.group.id.x()",
    )
    words = [
        "check",
        *files(tmp_path, text.replace("OP", "add"), text.replace("OP", "sub")),
        "--timeout=0",
        "--inputs=8",
    ]
    buffers = [{"dtype": "int32", "values": values} for values in ([0] * 99 + [1234], [0])]
    launch = tmp_path / "launch.json"
    launch.write_text(json.dumps({"version": 2, "groups": 100, "args": [*buffers, 1234]}))
    assert main(words) == 3
    assert main([*words, "--launch", str(launch)]) == 1
    out = capsys.readouterr().out
    assert "is 1233, and was 1235" in out
    assert "thread 0 of group 99 of the launch" in out
    launch.write_text('{"version": 2, "args": [1]}')
    assert main([*words, "--launch", str(launch)]) == 2
    assert "takes 3 arguments, not 1" in capsys.readouterr().err
