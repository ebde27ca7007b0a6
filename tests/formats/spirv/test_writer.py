"""What the writer says of kernels and globals, what it refuses, and what it warns of."""

import re

import pytest

import genxpy
from genxpy.formats.spirv import write_spirv
from tests.support.cli import genxpy_process
from tests.support.ocloc import compile_kernel
from tests.support.places import SAMPLES
from tests.support.spirv import DATA, round_trip, written

KINDS = """
target datalayout = "e-p:64:64-i64:64-n8:16:32:64"
define dllexport void @k(i32 %buffer, i32 %image, i32 %sampler, i64 %address, i32 %n,
                         <3 x i16> %ids, i64 %base) "CMGenxMain" "CMFloatControl"="1232" {
  %id = extractelement <3 x i16> %ids, i32 0
  %offset = zext i16 %id to i32
  call void @llvm.genx.oword.st.v4i32(i32 %buffer, i32 %offset, <4 x i32> zeroinitializer)
  ret void
}
declare void @llvm.genx.oword.st.v4i32(i32, i32, <4 x i32>)
!genx.kernels = !{!0}
!0 = !{void (i32, i32, i32, i64, i32, <3 x i16>, i64)* @k, !"k", !1, i32 512, i32 0, !3, !2, i32 3}
!1 = !{i32 2, i32 2, i32 1, i32 0, i32 0, i32 24, i32 96}
!2 = !{!"buffer_t read_only", !"image2d_t write_only", !"sampler_t", !"svmptr_t", !""}
!3 = !{}
"""
IDS = """
@__spirv_BuiltInWorkgroupId = external addrspace(1) constant <3 x i64>
define spir_kernel void @k(ptr addrspace(1) %out, i32 %n) {{
  {}
  store {} %r, ptr addrspace(1) %out
  ret void
}}
"""
ID = "ptr addrspace(1) @__spirv_BuiltInWorkgroupId"


def arguments(kernel):
    return [(str(a.value.type), a.kind or 0, a.description or "") for a in kernel.arguments]


def test_argument_kinds_and_modes_reach_intels_compiler_and_come_back():
    module = genxpy.parse(KINDS)
    [original] = module.kernels
    dump = compile_kernel(write_spirv(module)).dumps["after_ir_adaptors"]
    [seen], [back] = genxpy.parse(dump).kernels, round_trip(module).kernels
    assert [a[1:] for a in arguments(seen)] == [a[1:] for a in arguments(original)[:5]]
    assert arguments(back) == arguments(original)[:5]
    assert (seen.slm_bytes, back.slm_bytes, back.named_barriers) == (512, 512, 3)
    assert seen.function.attributes.get("CMFloatControl") == "1232"
    assert back.function.attributes.get("VCFloatControl") == "1232"


def test_an_implicit_argument_becomes_the_intrinsic_that_asks_for_it():
    module = genxpy.parse(KINDS)
    assert "call <3 x i16> @llvm.genx.local.id16.v3i16()" in str(round_trip(module))
    [note] = module.warnings
    assert (note.severity, note.message.endswith("adds again (%ids, %base)")) == ("note", True)


def test_a_used_implicit_argument_without_an_intrinsic_stays_and_is_warned_of():
    module = genxpy.parse(KINDS.replace("ret void", "%x = add i64 %base, 1\n  ret void"))
    assert round_trip(module).function("k").arguments[-1].name == "base"
    [warning] = module.warnings
    assert warning.message.endswith("on %base: the launch must pass it")


@pytest.mark.parametrize(
    ("code", "type", "lanes"),
    [
        (f"%r = load i64, {ID}", "i64", [1]),
        (f"%r = load i64, ptr addrspace(1) getelementptr (i8, {ID}, i64 16)", "i64", [3]),
        (f"%p = getelementptr i64, {ID}, i32 %n\n%r = load i64, ptr addrspace(1) %p", "i64", [2]),
        (f"%p = addrspacecast {ID} to ptr addrspace(4)\n%r = load i32, ptr addrspace(4) %p", "i32", [1]),  # noqa: E501
        (f"%r = load <2 x i64>, {ID}", "<2 x i64>", [1, 2]),
    ],
)  # fmt: skip
def test_each_load_of_an_id_is_of_the_whole_vector(code, type, lanes):
    import numpy as np

    module = genxpy.parse(IDS.format(code, type))
    back = round_trip(module)
    assert re.findall(r"= load (.*?),", str(back)) == ["<3 x i64>"]
    out = np.zeros(len(lanes), np.int64)
    genxpy.execute(back, "k", out, 1, groups=(2, 3, 4))  # the last group writes last
    assert out.tolist() == lanes
    assert compile_kernel(write_spirv(module), "pvc").ok


def test_a_switch_on_an_odd_width_is_widened():
    text = "define void @f(i2 %a) {\n switch i2 %a, label %x [i2 -1, label %x]\nx:\n ret void\n}"
    assert re.search(r"switch i32 %\w+, label %x \[\s+i32 3,", str(round_trip(genxpy.parse(text))))


@pytest.mark.parametrize("name", ["fabs.v32f32", "floor.v32f32", "sqrt.v32f32", "ctpop.v32i32"])
def test_math_that_igc_has_an_instruction_for_does_not_become_an_outside_call(name):
    type = "<32 x float>" if name.endswith("f32") else "<32 x i32>"
    text = f"""
        target triple = "spir64-unknown-unknown"
        declare {type} @llvm.{name}({type})
        define spir_kernel void @k({type} addrspace(1)* %p) "VCFunction" {{
          %x = load {type}, {type} addrspace(1)* %p
          %y = call {type} @llvm.{name}({type} %x)
          store {type} %y, {type} addrspace(1)* %p
          ret void
        }}"""
    ours = compile_kernel(write_spirv(genxpy.parse(text)), "pvc")
    assert ours.instructions == compile_kernel(text, "pvc").instructions > 0


def test_opencl_math_barriers_and_printf_become_instructions():
    text = written((DATA / "features.ll").read_text().replace("BF16", "Half"))
    for expected in ("native_rsqrt", "printf", "OpControlBarrier", "OpAsmCallINTEL", "Volatile"):
        assert expected in text
    assert "__spirv_ocl" not in text


def test_globals_keep_their_contents_linkage_and_attributes():
    long = "x" * 70000  # more members than one instruction holds
    text = f"""
        %node = type {{ %node addrspace(1)*, <{{ i8, i32 }}> }}
        @tail = addrspace(1) global %node {{ %node addrspace(1)* null, <{{ i8, i32 }}> <{{ i8 1, i32 2 }}> }}
        @head = addrspace(1) global %node {{ %node addrspace(1)* @tail, <{{ i8, i32 }}> zeroinitializer }}
        @text = internal addrspace(2) constant [70000 x i8] c"{long}", align 4
        @outside = external addrspace(1) global half
        @register = internal global <8 x i32> undef #0
        attributes #0 = {{ "genx_volatile" "genx_byte_offset"="192" }}
    """  # noqa: E501
    module = genxpy.parse(text)
    back = round_trip(module)
    for before, after in zip(module.variables, back.variables, strict=True):
        facts = [
            (v.name, v.linkage, v.is_constant, v.is_volatile, v.align) for v in (before, after)
        ]
        assert facts[0] == facts[1]
        assert (str(after.type), str(after.initializer)) == (str(before.type), str(before.initializer))  # fmt: skip  # noqa: E501
    assert back.symbol("register").attributes.get("VCByteOffset") == "192"


def test_flags_are_kept_or_warned_of():
    text = """define float @f(i32 %a, float %x) "mine"="1" {
      %b = add nuw nsw i32 %a, 1
      %c = udiv exact i32 %b, 4
      %y = fadd nsz contract float %x, %x, !custom !0
      ret float %y
    }
    !0 = !{}"""
    module = genxpy.parse(text)
    flags = [op.flags for op in round_trip(module).function("f").instructions]
    assert flags == [("nuw", "nsw"), (), ("nsz", "contract"), ()]
    write_spirv(module)
    [warning] = module.warnings
    assert warning.message.startswith('SPIR-V leaves out "mine", !custom:')
    assert warning.notes == ("and what cannot change a result: hints (exact)",)
    assert (warning.severity, warning.line) == ("warning", 1)


@pytest.mark.parametrize("name", ["histogram.ll", "noinline_call.ll", "vector_add_g.ll"])
def test_the_front_ends_hints_make_one_short_note(name):
    module = genxpy.load(SAMPLES / "esimd" / name)
    write_spirv(module)
    [note] = module.warnings
    assert (note.severity, note.notes) == ("note", ())
    assert len(note.message) < 170


@pytest.mark.parametrize(
    ("code", "name"),
    [
        ("%r = freeze i32 %a", "freeze"),
        ('call void @f(i32 %a) "mine"', '"mine"'),
        ("call void @f(i32 inreg %a)", "inreg"),
        ("call void @f(i32 %a) strictfp", "strictfp"),
    ],
)
def test_what_may_change_a_result_is_a_warning_at_its_line(code, name):
    module = genxpy.parse(f"define void @f(i32 noundef %a) {{\n  {code}\n  ret void\n}}")
    write_spirv(module)
    [warning] = module.warnings
    assert (warning.severity, warning.line) == ("warning", 2)
    assert warning.message.startswith(f"SPIR-V leaves out {name}:")


def test_a_product_that_may_not_be_fused_turns_contraction_off():
    text = """define spir_kernel void @k(float %x) {
      %p = fmul FLAG float %x, %x
      %s = fadd contract float %p, %x
      ret void
    }"""
    assert "ContractionOff" in written(text.replace("FLAG", ""))
    assert "ContractionOff" not in written(text.replace("FLAG", "contract"))


def test_powi_gets_an_exponent_for_each_lane():
    text = """declare <2 x float> @llvm.powi.v2f32.i32(<2 x float>, i32)
    define <2 x float> @f(<2 x float> %x, i32 %n) {
      %r = call <2 x float> @llvm.powi.v2f32.i32(<2 x float> %x, i32 %n)
      ret <2 x float> %r
    }"""
    back = round_trip(genxpy.parse(text)).function("f")
    assert [str(a.type) for a in back.instructions[-2].arguments] == ["<2 x float>", "<2 x i32>"]


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("%r = fadd bfloat 1.0, 1.0", "no type bfloat"),
        ("%r = va_arg ptr %p, i32", "no 'va_arg'"),
        ("%r = load i32, ptr addrspace(77) null", "address space 77"),
        ("%r = atomicrmw nand ptr %p, i32 1 seq_cst", "no atomic 'nand'"),
        ("%r = getelementptr i8, ptr %p, <2 x i32> zeroinitializer", "getelementptr on vectors"),
        ("%r = call ptr @llvm.returnaddress(i32 0)", "llvm.returnaddress"),
        ("call void %p(ptr byval(i32) %p)", "only a direct call can pass an argument byval"),
        ('call void @f(ptr %p) [ "tag"() ]', 'operand bundle "tag"'),
    ],
)
def test_what_cannot_be_written_is_an_error_at_its_line(code, message, tmp_path):
    text = f"define void @f(ptr %p) {{\n  %a = add i32 1, 1\n  {code}\n  ret void\n}}\n"
    module = genxpy.parse(text + "declare ptr @llvm.returnaddress(i32)\n")
    with pytest.raises(genxpy.GenxpyError, match=re.escape(message)) as caught:
        genxpy.save(module, tmp_path / "k.spv")
    assert (caught.value.line, caught.value.diagnostic.excerpt.strip()) == (3, code)
    assert not list(tmp_path.iterdir())


def test_a_kernels_register_count_on_which_igc_aborts_is_warned_of_with_the_way_out():
    text = 'define spir_kernel void @k(i32 %a) noinline optnone "sycl-grf-size"="256" { ret void }'
    module = genxpy.parse(text)
    assert compile_kernel(write_spirv(module), "pvc").ok
    [warning] = module.warnings
    assert re.search("of @k: .* -doubleGRF", warning.message)
    assert "optnone" in round_trip(module).function("k").attributes


def test_the_bytes_do_not_depend_on_the_hash_seed(tmp_path):
    for seed in "12":
        out = tmp_path / f"{seed}.spv"
        source = SAMPLES / "esimd" / "noinline_call.ll"
        genxpy_process("run-pass", source, "-p", "none", "-o", out, PYTHONHASHSEED=seed)
    assert (tmp_path / "1.spv").read_bytes() == (tmp_path / "2.spv").read_bytes()
