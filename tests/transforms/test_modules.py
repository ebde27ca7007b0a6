"""Edits of kernels, constants and the order of globals, and how their results are spelt."""

import subprocess

import pytest

import genxpy
from genxpy import GenxpyError, ir
from genxpy.transforms import (
    edit_kernel,
    edit_kernel_argument,
    erase_kernel,
    expand_constants,
    replace_uses_in,
)
from tests.support.places import llvm_parse, tool
from tests.transforms.programs import DEBUG_FORMS, keeps_results, results, valid

KERNELS = """
define dllexport void @a(i32 %n, i32 %m) "VCSLMSize"="8" {
  ret void
}
define dllexport void @b(i32 %n, i32 %m) {
  ret void
}
define spir_kernel void @early(i32 %n) {
  ret void
}
!genx.kernels = !{!0, !1}
!0 = !{void (i32, i32)* @a, !"a", !2, i32 8, !2, !2, !3, i32 0}
!1 = !{void (i32, i32)* @b, !"b", !2}
!2 = !{i32 0, i32 0}
!3 = !{}
"""
CONSTANTS = """
@table = global [4 x i32] [i32 1, i32 2, i32 3, i32 4]
@other = global [4 x i32] [i32 5, i32 6, i32 7, i32 8]
define i32 @f(i32 %x, i32 %y) {
entry:
  switch i32 %x, label %far [ i32 0, label %join
                              i32 1, label %join ]
far:
  %q = extractvalue { i8, i32* } { i8 1, i32* AT(3) }, 1
  br label %join
join:
  %p = phi i32* [ AT(1), %entry ], [ AT(1), %entry ], [ %q, %far ]
  %a = load i32, i32* %p
  %b = load i32, i32* bitcast ([4 x i32]* @other to i32*)
  %r = mul i32 %a, %b
  ret i32 %r
}
"""
for n in "13":
    at = f"getelementptr ([4 x i32], [4 x i32]* @table, i32 0, i32 {n})"
    CONSTANTS = CONSTANTS.replace(f"AT({n})", at)


@pytest.mark.parametrize("name", ["a", "b", "early"])
def test_a_kernel_reads_back_as_it_was_edited(name):
    module = genxpy.parse(KERNELS)
    others = [k[1:2] + k[3:5] + k.arguments[-1][1:] for k in module.kernels if k.name != name]
    function = module.function(name)
    edit_kernel(function, name="new", slm_bytes=256, named_barriers=2)
    edit_kernel_argument(function.arguments[-1], kind=2, description="buffer_t")
    kernels = genxpy.parse(valid(module)).kernels
    (kernel,) = [kernel for kernel in kernels if kernel.function.name == "new"]
    assert (kernel.name, kernel.slm_bytes, kernel.named_barriers) == ("new", 256, 2)
    assert (kernel.arguments[-1].kind, kernel.arguments[-1].description) == (2, "buffer_t")
    assert function.attributes.get("VCSLMSize") == (None if name == "b" else "256")
    assert others == [k[1:2] + k[3:5] + k.arguments[-1][1:] for k in kernels if k is not kernel]


def test_a_bad_edit_of_a_kernel_changes_nothing():
    module = genxpy.parse(KERNELS)
    with pytest.raises(GenxpyError, match="-1 does not fit"):
        edit_kernel(module.kernels[0], name="new", slm_bytes=-1)
    with pytest.raises(GenxpyError, match="taken"):
        edit_kernel(module.kernels[0], name="b", slm_bytes=1)
    with pytest.raises(GenxpyError, match="to hold an offset"):
        edit_kernel_argument(module.function("early").arguments[0], kind=1, offset=4)
    assert str(module) == KERNELS


def test_an_erased_kernel_takes_its_entry_along():
    module = genxpy.parse(KERNELS)
    erase_kernel(module.kernels[0])
    genxpy.verify(module)
    assert "!genx.kernels = !{!1}" in valid(module) and '"a"' not in str(module)


def test_instructions_compute_what_the_constants_did():
    module = keeps_results(CONSTANTS, expand_constants)
    assert "getelementptr (" not in str(module) and "bitcast (" not in str(module)


def test_a_global_is_replaced_inside_constants_too():
    module = genxpy.parse(CONSTANTS)
    replace_uses_in(module.function("f"), *module.variables)
    expected = CONSTANTS.replace("* @table", "* @other")
    assert results(valid(module), ["f"]) == results(expected, ["f"])
    assert "bitcast (" in str(module) and not module.variables[0].users


def test_a_global_goes_where_it_is_put_with_its_comments():
    module = genxpy.parse(
        "@v = global i8 0\n\n; about f\ndeclare void @f()\n\n; about g\ndeclare void @g()\n"
    )
    f, g = module.functions
    module.add_function("new", f.value_type).move_before(g)
    f.move_after(g)
    pair = module.add_struct("pair", [ir.I8, ir.I32])
    module.add_global("first", pair, [1, 2]).move_before(module.variables[0])
    assert [value.name for value in module.globals] == ["first", "v", "new", "g", "f"]
    assert valid(module) == (
        "%pair = type { i8, i32 }\n@first = internal global %pair { i8 1, i32 2 }\n"
        "@v = global i8 0\n\ndeclare void @new()\n\n"
        "; about g\ndeclare void @g()\n\n; about f\ndeclare void @f()\n"
    )


def test_what_a_pass_makes_is_spelt_as_llvm_14_spells_it():
    module = genxpy.parse('target datalayout = "e-p:64:64-i64:64"\n')
    function = module.add_function("f", ir.FunctionType(ir.VOID, [ir.I16]))
    function.linkage = "internal"
    for name, value in ("Zed", 1), ("optnone", None), ("CMStackCall", None), ("noinline", None):
        function.set_attribute(name, value)
    (argument,) = function.arguments
    argument.set_attribute("signext")
    argument.set_attribute("inreg")
    build = genxpy.Builder.at_end(function.add_block("entry"))
    pair = ir.StructType([ir.I8, ir.I16])
    for type in ir.I1, ir.I64, ir.VectorType(ir.I16, 3), pair, ir.ArrayType(pair, 2), ir.HALF:
        slot = build.alloca(type, name="slot")
        build.store(build.load(type, slot, name="slot"), slot)
    build.splat(argument, 4, "v")
    build.intrinsic("absi", argument)
    build.call(function, [1]).set_attribute("cold")
    build.ret()
    text = str(module)
    done = subprocess.run([tool("opt-14"), "-S"], input=text, capture_output=True, text=True)

    def lines(text):
        """Groups may have other numbers, and this dialect has no poison."""
        groups = dict(line[11:].split(" = ") for line in text.splitlines() if "s #" in line)
        for number, body in groups.items():
            text = text.replace(f" {number}\n", f" {body}\n").replace(f" {number} {{", f" {body}")
        return [line for line in text.splitlines() if line.startswith(("  ", "de"))]

    assert lines(text) == lines(done.stdout) and text.count("attributes #") == 3


def test_a_new_group_takes_no_number_that_the_file_uses():
    module = genxpy.parse(
        "; Function Attrs: nounwind\ndeclare void @f() #1\ndeclare void @g() #0\n"
        "declare void @h()\nattributes #1 = { nounwind }\n"
    )
    module.function("f").set_attribute("cold")
    module.function("h").set_attribute("nounwind")
    assert str(module) == (
        "; Function Attrs: cold nounwind\ndeclare void @f() #2\ndeclare void @g() #0\n"
        "declare void @h() #1\nattributes #1 = { nounwind }\nattributes #2 = { cold nounwind }\n"
    )


def test_a_reformatted_module_has_llvms_spelling_throughout():
    module = genxpy.parse(
        "; a\ndefine void @f({i8,i16}* %p) {\n  load {i8,i16}, {i8,i16}* %p ; b\nret void }"
    )
    module.reformat()
    assert ";" not in str(module)
    assert "  %1 = load { i8, i16 }, { i8, i16 }* %p, align 2\n" in str(module)


def test_a_reformatted_module_has_llvms_order_and_numbers():
    module = genxpy.parse("""
        attributes #7 = { "b" nounwind }
        attributes #0 = { cold }
        !list = !{!9, !5, !3}
        define void @f(ptr %p) #7 {
          call void @g() noinline, !mark !4
          store <2 x i8> <i8 0, i8 0>, ptr %p, align 2, !mark !8
          ret void
        }
        declare void @g() "a"
        @v = global i32 0, !mark !4
        !0 = !{!"unused"}
        !1 = !{i32 1}
        !2 = !{i32 1}
        !3 = distinct !{!1}
        !4 = distinct !{!4}
        !5 = !{!1}
        !8 = !{i64 1}
        !9 = !{!2}
    """)
    module.function("g").set_metadata("mark", ir.MDNode([ir.constant(ir.I32, 1)]))
    module.reformat()
    ours, llvms = (
        [line for line in str(each).splitlines() if line and not line.startswith(("; M", "source"))]
        for each in (module, llvm_parse(str(module)))
    )
    assert ours == llvms
    assert "!list = !{!1, !1, !3}" in ours


@pytest.mark.parametrize("form", DEBUG_FORMS.values(), ids=DEBUG_FORMS)
def test_a_new_variable_is_described_in_the_modules_own_form(form):
    module = genxpy.parse(form())
    function = module.function("main")
    scope = function.metadata["dbg"]
    flags = ir.Word("DIFlagArtificial")
    variable = ir.MDNode.of("DILocalVariable", name="new", scope=scope, file=None, flags=flags)
    build = genxpy.Builder.at_end(function.entry)
    slot = build.alloca(ir.I32, name="slot")
    build.describe(slot, variable, ir.MDNode.of("DILocation", line=0, scope=scope), is_address=True)
    text = str(llvm_parse(valid(module)))
    assert "#dbg_declare(ptr %slot, " in text and '(name: "new", scope: ' in text
