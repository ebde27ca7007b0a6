"""Copies of functions and blocks, and inlined calls, judged by LLVM's verifier and JIT."""

import pytest

import genxpy
from genxpy import GenxpyError, ir
from genxpy.transforms import clone_blocks, clone_function, inline_call
from tests.support.jit import run
from tests.support.rewriting import body, define
from tests.transforms.programs import (
    DEBUG_FORMS,
    keeps_results,
    random_functions,
    results,
    valid,
)

KERNEL = """
define dllexport spir_kernel void @k(i32 %n, i32* %p) {
  store i32 %n, i32* %p
  ret void
}
!genx.kernels = !{!0}
!0 = !{void (i32, i32*)* @k, !"k", !1, i32 64, !3, !1, !2, i32 0}
!1 = !{i32 0, i32 2}
!2 = !{!"", !"svmptr_t"}
!3 = !{}
"""


def calls_of(module, name):
    return module.function(name).users


def test_a_copy_of_a_function_computes_the_same():
    module = genxpy.parse(random_functions(range(20)))
    names = {f.name: clone_function(f).name for f in module.definitions}
    found = results(valid(module), [*names, *names.values()])
    assert all(found[name] == found[copy] for name, copy in names.items())


@pytest.mark.parametrize("form", DEBUG_FORMS.values(), ids=DEBUG_FORMS)
def test_a_copy_has_debug_info_of_its_own(form):
    module = genxpy.parse(form())
    original = module.function("twice")
    copy = clone_function(original, "again")
    text = valid(module)
    own = copy.metadata["dbg"]
    assert own is not original.metadata["dbg"] and own.field("linkageName") == "again"
    assert copy.entry.last.metadata["dbg"].field("scope").field("scope") is own
    assert text.count("!DICompileUnit") == 1 and text.count('name: "y"') == 2


def test_a_specialised_kernel_loses_the_argument_in_its_entry_too():
    module = genxpy.parse(KERNEL)
    kernel = module.function("k")
    values = {kernel.arguments[0]: ir.constant(ir.I32, 7)}
    copy = clone_function(kernel, "k7", values)
    assert body(valid(module), "k7") == "store i32 7, i32* %p; ret void"
    assert values[kernel.entry] is copy.entry
    old, new = module.kernels
    assert (new.name, new.slm_bytes, len(old.arguments)) == ("k7", 64, 2)
    assert [(a.kind, a.description) for a in new.arguments] == [(2, "svmptr_t")]


def test_a_copy_with_a_musttail_call_keeps_its_parameters():
    module = genxpy.parse(define("void @f(i32 %n)", "musttail call void @f(i32 %n); ret void"))
    function = module.function("f")
    with pytest.raises(GenxpyError, match="musttail"):
        clone_function(function, "g", {function.arguments[0]: ir.constant(ir.I32, 1)})
    assert module.functions == [function]


def test_a_replacement_that_does_not_fit_is_refused_before_any_change():
    module = genxpy.parse(KERNEL)
    kernel = module.function("k")
    with pytest.raises(GenxpyError, match="of type i32, with 7, of type i64"):
        clone_function(kernel, "k7", {kernel.arguments[0]: ir.constant(ir.I64, 7)})
    with pytest.raises(GenxpyError, match="%n belongs to another function"):
        clone_function(kernel, "k7", {kernel.arguments[0]: kernel.arguments[0]})
    assert str(module) == KERNEL


def test_copied_blocks_get_entries_in_the_phis_that_follow():
    text = define(
        "i32 @f(i1 %c, i32 %x)",
        """a:; br i1 %c, label %b, label %end; b:; %y = add i32 %x, 1; br label %end;
        end:; %r = phi i32 [ 0, %a ], [ %y, %b ]; ret i32 %r""",
    )
    module = genxpy.parse(text)
    function = module.function("f")
    entry, middle, end = function.blocks
    values = {function.arguments[1]: ir.constant(ir.I32, 40)}
    entry.terminator.replace_target(end, clone_blocks([middle], values, suffix=".c")[middle])
    end.remove_predecessor(entry)
    assert "%y.c = add i32 40, 1" in (after := valid(module))
    assert (run(after, "f", 1, 5), run(after, "f", 0, 5)) == (6, 41)


def test_inlining_keeps_what_random_functions_compute():
    callers = [
        define(
            f"i32 @g{n}(i32 %x, i32 %y)",
            f"""a:; br label %b; b:; %i = phi i32 [ 0, %a ], [ %j, %b ];
            %s = phi i32 [ %x, %a ], [ %v, %b ]; %u = call i32 @f{n}(i32 %s, i32 %y);
            %v = call i32 @f{n + 1}(i32 %u, i32 %i); %j = add i32 %i, 1; %c = icmp ult i32 %j, 3;
            br i1 %c, label %b, label %d; d:; ret i32 %v""",
        )
        for n in range(19)
    ]

    def inline_all(module):
        for call in [call for function in module.definitions for call in function.users]:
            inline_call(call)

    assert " call " not in str(
        keeps_results(random_functions(range(20)) + "".join(callers), inline_all)
    )


def test_a_function_can_be_inlined_into_itself():
    text = define(
        "i32 @f(i32 %x, i32 %y)",
        """a:; %c = icmp eq i32 %x, 0; br i1 %c, label %b, label %d; b:; ret i32 %y;
        d:; %h = lshr i32 %x, 3; %n = add i32 %y, %x; %r = tail call i32 @f(i32 %h, i32 %n);
        %m = mul i32 %r, 3; ret i32 %m""",
    )
    after = str(keeps_results(text, lambda module: inline_call(*calls_of(module, "f"))))
    assert (after.count("call i32 @f"), after.count("lshr")) == (1, 2)


def test_a_byval_argument_is_copied_and_allocas_go_to_the_entry():
    callee = define(
        "i32 @g(i32* byval(i32) %p, i32 %n)",
        """%t = alloca i32; %many = alloca i32, i32 %n; %v = load i32, i32* %p;
        store i32 9, i32* %p; store i32 %v, i32* %t; %w = load i32, i32* %t; ret i32 %w""",
    )
    caller = define(
        "i32 @f(i32 %x, i32 %y)",
        """a:; %q = alloca i32; store i32 %x, i32* %q; br label %b;
        b:; %r = call i32 @g(i32* byval(i32) %q, i32 4); %k = load i32, i32* %q;
        %s = mul i32 %r, %k; ret i32 %s""",
    )
    module = genxpy.parse(callee + caller)
    inline_call(*calls_of(module, "g"))
    assert run(valid(module), "f", 5, 0) == 25
    assert [op.opcode for op in module.function("f").entry].count("alloca") == 4


@pytest.mark.parametrize("form", DEBUG_FORMS.values(), ids=DEBUG_FORMS)
def test_inlined_code_says_where_it_was_inlined(form):
    module = genxpy.parse(form())
    inline_call(*calls_of(module, "twice"))
    text = valid(module)
    shift = next(op for op in module.function("main").instructions if op.opcode == "shl")
    place = shift.metadata["dbg"]
    assert (place.field("line"), place.field("inlinedAt").field("line")) == (2, 6)
    assert "i32 %a, " in next(line for line in body(text, "main").split("; ") if "value" in line)


def test_an_inlined_loop_keeps_its_hints_without_its_locations():
    module = genxpy.parse("""
define void @spin(i1 %more) {
  br label %loop
loop:
  br i1 %more, label %loop, label %done, !llvm.loop !0
done:
  ret void
}
define void @main(i1 %more) {
  call void @spin(i1 %more)
  ret void
}
!0 = distinct !{!0, !DILocation(line: 3, scope: !2), !1}
!1 = !{!"llvm.loop.unroll.full"}
!2 = distinct !DISubprogram(name: "spin")
""")
    inline_call(*calls_of(module, "spin"))
    ends = [block.terminator for block in module.function("main").blocks]
    (loop,) = [end.metadata["llvm.loop"] for end in ends if end.metadata]
    itself, hint = loop.operands
    assert itself is loop and hint.operands == ("llvm.loop.unroll.full",)


def test_a_caller_without_debug_info_gets_none():
    module = genxpy.parse(DEBUG_FORMS["calls"]().replace(" !dbg !8", "").replace(", !dbg !9", ""))
    inline_call(*calls_of(module, "twice"))
    assert "dbg" not in body(valid(module), "main")


@pytest.mark.parametrize(
    ("callee", "reason"),
    [
        ("declare void @g()", "its body is not in this module"),
        ('define void @g() "VCFloatControl"="48" {\n ret void\n}', "VCFloatControl differs"),
        ("define void @g() {\n call void @h() noduplicate\n ret void\n}", "noduplicate"),
    ],
)
def test_what_cannot_be_inlined_is_refused_whole(callee, reason):
    text = define("void @f()", "call void @g(); ret void", callee + "\ndeclare void @h()")
    module = genxpy.parse(text)
    with pytest.raises(GenxpyError, match=reason):
        inline_call(*calls_of(module, "g"))
    assert str(module) == text


def test_no_copy_is_made_of_an_erased_function_or_for_a_byval_argument():
    text = "@g = global i32 0\ndefine void @f(ptr byval(i32) %p) { store i32 1, ptr %p\n ret void }"
    module = genxpy.parse(text)
    function = module.function("f")
    with pytest.raises(GenxpyError, match="%p is byval"):
        clone_function(function, "copy", {function.arguments[0]: module.symbol("g")})
    function.erase()
    with pytest.raises(GenxpyError, match="was erased"):
        clone_function(function)
    assert not module.functions
