"""Changes of signature and moved bodies, judged by LLVM's verifier and JIT."""

import pytest

import genxpy
from genxpy import GenxpyError, ir
from genxpy.transforms import (
    add_parameter,
    can_change_signature,
    change_result,
    drop_parameter,
    move_body,
    retype_parameter,
)
from tests.transforms.programs import DEBUG_FORMS, random_functions, results, valid

PROGRAM = """
define internal signext i32 @sum(i32 signext %n, i32 returned %same, i32 %idle) {
entry:
  %0 = icmp eq i32 %n, 0
  br i1 %0, label %done, label %more
more:
  %less = sub i32 %n, 1
  %inner = tail call i32 @sum(i32 signext %less, i32 %same, i32 %idle)
  ret i32 %inner
done:
  ret i32 %same
}
define i32 @main(i32 %x, i32 %y) {
  %low = and i32 %x, 7
  %r = call signext i32 @sum(i32 signext %low, i32 returned %y, i32 5)
  %s = add i32 %r, %low
  ret i32 %s
}
"""
KERNEL = """
define dllexport spir_kernel void @k(i32 %n, i32* %p) {
  store i32 1, i32* %p
  ret void
}
!genx.kernels = !{!0}
!0 = !{void (i32, i32*)* @k, !"k", !1, i32 64, !3, !1, !2, i32 0}
!1 = !{i32 0, i32 2}
!2 = !{!"", !"svmptr_t"}
!3 = !{}
"""
PAIR = ir.StructType([ir.I8, ir.I32])


def narrow(build, value):
    return build.trunc(value, ir.I32)


def widen(build, value):
    return build.zext(value, ir.I64)


def hand_on(build, call):
    return call.function.arguments[0]


EDITS = {
    "add a number": lambda f: add_parameter(f, ir.FLOAT, "scale", value=1.5),
    "add first": lambda f: add_parameter(f, ir.I32, "n", value=hand_on, index=0),
    "drop": lambda f: drop_parameter(f.arguments[2]),
    "retype": lambda f: retype_parameter(f.arguments[0], ir.I64, inside=narrow, outside=widen),
    "widen result": lambda f: change_result(f, ir.I64, inside=widen, outside=narrow),
    "add a result": lambda f: change_result(
        f,
        PAIR,
        inside=lambda build, old: build.insert_value(ir.Undef(PAIR), old, 1),
        outside=lambda build, call: build.extract_value(call, 1),
    ),
}


@pytest.mark.parametrize("edit", EDITS.values(), ids=EDITS)
def test_a_new_signature_keeps_what_callers_compute(edit):
    module = genxpy.parse(PROGRAM)
    function = module.function("sum")
    old = function.value_type
    edit(function)
    assert function.value_type is not old
    assert [a.index for a in function.arguments] == list(range(len(function.arguments)))
    assert results(valid(module), ["main"]) == results(PROGRAM, ["main"])


def test_attributes_stay_with_their_parameters():
    module = genxpy.parse(PROGRAM)
    function = module.function("sum")
    add_parameter(function, ir.I8, "first", value=3, index=0)
    retype_parameter(function.arguments[1], ir.I64, inside=narrow, outside=widen)
    text = valid(module)
    assert "@sum(i8 %first, i64 %n, i32 returned %same, i32 %idle)" in text
    assert "@sum(i8 3, i64 %1, i32 returned %y, i32 5)" in text


def test_a_result_can_go_through_memory():
    module = genxpy.parse(PROGRAM)
    function = module.function("sum")
    out = add_parameter(function, module.pointer_to(ir.I32), value=lambda b, _: b.alloca(ir.I32))
    change_result(
        function,
        ir.VOID,
        inside=lambda build, old: build.store(old, out),
        outside=lambda build, call: build.load(ir.I32, call.arguments[-1]),
    )
    assert "tail" not in str(module)
    assert results(valid(module), ["main"]) == results(PROGRAM, ["main"])


def test_a_kernels_entry_follows_its_parameters():
    module = genxpy.parse(KERNEL)
    function = module.function("k")
    add_parameter(function, ir.I64, "extra")
    drop_parameter(function.arguments[0])
    (kernel,) = genxpy.parse(valid(module)).kernels
    found = [(a.value.name, a.kind, a.description) for a in kernel.arguments]
    assert found == [("p", 2, "svmptr_t"), ("extra", 0, "")] and kernel.slm_bytes == 64


def test_the_host_finds_each_argument_by_its_new_number():
    """The last argument is a piece of the struct before it, and has that one's number."""
    module = genxpy.parse("""
define dllexport void @k(i32 %n, ptr %struct, i32 %piece) {
  ret void
}
!genx.kernel.internal = !{!0}
!0 = !{ptr @k, !{i32 0, i32 0, i32 4}, !{i32 0, i32 1, i32 1}}
""")
    function, (entry,) = module.function("k"), module.named_metadata["genx.kernel.internal"]
    add_parameter(function, ir.I64, index=1)
    assert [ir.as_int(n) for n in entry.operands[2].operands] == [0, 1, 2, 2]
    drop_parameter(function.arguments[0])
    assert [ir.as_int(n) for n in entry.operands[2].operands] == [0, 1, 1]


def test_attributes_that_depend_on_places_stay_valid():
    module = genxpy.parse("""
declare void @out(i32, ptr sret(i32))
declare ptr @allocate(i32, i32) allocsize(1)
define ptr @f() {
  %p = call ptr @allocate(i32 0, i32 4) allocsize(1)
  ret ptr %p
}
""")
    with pytest.raises(GenxpyError, match="sret parameter must stay"):
        add_parameter(module.function("out"), ir.I32, index=0)
    drop_parameter(module.function("allocate").arguments[0])
    assert "allocsize" not in valid(module)


@pytest.mark.parametrize("form", DEBUG_FORMS.values(), ids=DEBUG_FORMS)
def test_debug_info_follows_a_parameter(form):
    module = genxpy.parse(form())
    function = module.function("twice")
    inside = lambda build, new: build.trunc(new, ir.I32, "narrow")  # noqa: E731
    new = retype_parameter(function.arguments[0], ir.I64, inside=inside, outside=widen)
    assert "i32 %narrow, " in valid(module).partition("value(")[2].splitlines()[0]
    change_result(function, ir.I64, inside=widen, outside=narrow)
    assert all("dbg" in op.metadata for op in module.function("main").instructions)
    drop_parameter(new, 7)
    assert "trunc i64 7" in valid(module)


def fails_later(build, value):
    wide = build.zext(value, ir.I64)
    return wide if build.block.function.name == "sum" else value


REFUSALS = {
    "pass value=": lambda f: add_parameter(f, ir.I32),
    "none can go at 9": lambda f: add_parameter(f, ir.I32, value=0, index=9),
    "no value has the type void": lambda f: add_parameter(f, ir.VOID, value=0),
    "another function": lambda f: add_parameter(f, ir.I32, value=f.arguments[0]),
    "%n is still used": lambda f: drop_parameter(f.arguments[0]),
    "pass inside= to convert": lambda f: retype_parameter(f.arguments[0], ir.I64),
    "%low has type i32, where i64": lambda f: retype_parameter(
        f.arguments[0], ir.I64, inside=narrow, outside=fails_later
    ),
    "has type i64, where i32": lambda f: retype_parameter(
        f.arguments[0], ir.I64, inside=lambda b, v: b.intrinsic("llvm.ctpop", v), outside=widen
    ),
    "its result is used": lambda f: change_result(f, ir.VOID),
    "not None": lambda f: change_result(f, ir.I64, inside=lambda b, v: None, outside=narrow),
    "has one already": lambda f: move_body(f, f.module.function("main")),
}


@pytest.mark.parametrize(("message", "edit"), REFUSALS.items(), ids=REFUSALS)
def test_a_refused_edit_changes_nothing(message, edit):
    module = genxpy.parse(PROGRAM)
    with pytest.raises(GenxpyError, match=message):
        edit(module.function("sum"))
    assert str(module) == PROGRAM


def test_unknown_callers_and_kernel_results_are_refused():
    module = genxpy.parse(PROGRAM + "@table = global i32 (i32, i32, i32)* @sum")
    with pytest.raises(GenxpyError, match="its address is taken"):
        add_parameter(module.function("sum"), ir.I32, value=0)
    with pytest.raises(GenxpyError, match="a kernel returns nothing"):
        change_result(genxpy.parse(KERNEL).function("k"), ir.I32, inside=lambda b, v: 0)


@pytest.mark.parametrize(
    ("use", "can"),
    [
        ("call void @f(i32 1)", True),
        ("musttail call void @f(i32 1)", False),
        ("call void @f(i64 1)", False),
        ("store ptr @f, ptr null", False),
    ],
)
def test_a_pass_can_ask_whether_a_signature_may_change(use, can):
    text = f"declare void @f(i32)\ndefine void @g(i32 %x) {{\n {use}\n ret void }}"
    assert can_change_signature(genxpy.parse(text).function("f")) == can


def test_a_dropped_parameter_is_no_operand():
    function = genxpy.parse(KERNEL).function("k")
    gone = function.arguments[0]
    drop_parameter(gone)
    with pytest.raises(GenxpyError, match="%n was erased"):
        genxpy.Builder.at_end(function.entry).add(gone, 1)


def wrap(function):
    """Move its body to a function whose parameters are the other way round, and call that."""
    inner = function.module.add_function("inner", function.value_type, qualifiers=["internal"])
    move_body(function, inner, dict(zip(function.arguments, inner.arguments[::-1], strict=True)))
    build = genxpy.Builder.at_end(function.add_block())
    build.ret(build.call(inner, function.arguments[::-1]))
    return inner


def test_a_moved_body_computes_the_same():
    text = random_functions(range(8))
    module = genxpy.parse(text)
    names = [function.name for function in module.definitions]
    for function in module.definitions:
        inner = wrap(function)
        assert all(op.function is inner for op in inner.instructions)
    assert results(valid(module), names) == results(text, names)


@pytest.mark.parametrize("form", DEBUG_FORMS.values(), ids=DEBUG_FORMS)
def test_debug_info_moves_with_a_body(form):
    module = genxpy.parse(form())
    inner = wrap(module.function("twice"))
    valid(module)
    assert inner.metadata["dbg"].field("linkageName") == "inner"
