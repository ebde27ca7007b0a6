"""A finding names its lanes, its cause and the way out; what is only possible is a note."""

import pytest

import genxpy
from tests.support.places import SAMPLES
from tests.support.shorthand import expand


def only(text, rule, target=None):
    (found,) = genxpy.audit(genxpy.parse(expand(text)), target, select=rule)
    return found


def test_a_read_past_the_end_draws_its_lanes():
    found = only(
        "%tile = ld <16 x i32>\n%row = rd <8 x i32> (<16 x i32> %tile, <0;8,1>, 48)",
        "region-out-of-bounds",
    )
    assert found.message == "%row reads lanes 12..19 of <16 x i32> %tile"
    assert found.notes == (
        "lanes  ············████░░░░   4 past the end; "
        "the offset 48 is in bytes, and at most 32 fits",
    )


def test_a_value_with_a_long_name_is_not_called_a_constant():
    name = "%" + "long" * 20
    text = f"""{name} = insertelement <4 x i32> undef, i32 1, i32 0
        %r = rd i32 (<4 x i32> {name}, <0;1,0>, 16)
        st <4 x i32> {name}"""
    assert name in only(text, "region-out-of-bounds").message
    assert name in only(text, "undefined-lanes").message


@pytest.mark.parametrize(
    ("name", "target", "words"),
    [
        ("undefined_on_one_path", None, ["lanes 8..15", "%half on line 9", "when %gid == 0"]),
        ("too_many_accumulators", "XeHPG", ["%acc0 (1024)", "(256 registers) would do"]),
        ("too_many_accumulators", "XeLP", ["XeLP has no large register file"]),
        ("misspelt_intrinsic", None, ["did you mean llvm.genx.rdregioni"]),
        ("row_pitch_in_bytes", None, ["strides count elements"]),
        ("write_rows_overlap", None, ["lanes 2..3", "██░░██··", "a vstride of 4"]),
        ("dpas_8_wide_on_xehpc", "pvc", ["8 x 16 takes 128 lanes"]),
    ],
)
def test_a_finding_gives_the_cause(name, target, words):
    module = genxpy.load(SAMPLES / "mistakes" / f"{name}.ll")
    (found,) = [f for f in genxpy.audit(module, target) if f.severity != "note"]
    assert [word for word in words if word not in str(found)] == []


@pytest.mark.parametrize(
    ("mask", "rule"), [(112, "region-out-of-bounds"), (7, "region-misaligned")]
)
def test_an_offset_that_only_may_be_wrong_is_a_note(mask, rule):
    text = f"""%v = ld <16 x i32>
        %t = trunc i32 %n to i16
        %off = and i16 %t, {mask}
        %r = rd <4 x i32> (<16 x i32> %v, <0;4,1>, %off)"""
    assert only(text, rule).severity == "note"


def test_undefined_lanes_under_a_variable_predicate_are_a_note():
    text = """%x = ld <2 x i32>
        %at = ld <4 x i64>
        %v = wr (<4 x i32> undef, <2 x i32> %x, <0;2,1>, 0)
        %on = icmp ne <4 x i64> %at, zeroinitializer
        call void @llvm.genx.svm.scatter(<4 x i1> %on, i32 0, <4 x i64> %at, <4 x i32> %v)"""
    assert only(text, "undefined-lanes").severity == "note"


@pytest.mark.parametrize(
    ("lanes", "shape", "offset", "target", "words"),
    [
        (32, "<0;32,1>", 0, "XeHPG", "needs 2 moves"),
        (16, "<0;16,1>", 4, "XeHPG", "lies in three"),
        (6, "<0;6,1>", 0, None, "power of two of lanes"),
        (4, "<0;4,3>", 0, None, "stride of 0, 1, 2 or 4"),
        (32, "<0;32,1>", 0, "XeHPC", None),
        (32, "<0;32,1>", 0, None, None),
        (64, "<0;64,1>", 0, "XeHPG", None),
    ],
)
def test_a_region_of_several_moves_is_a_note(lanes, shape, offset, target, words):
    text = f"%v = ld <64 x i32>\n%r = rd <{lanes} x i32> (<64 x i32> %v, {shape}, {offset})"
    found = genxpy.audit(genxpy.parse(expand(text)), target, select="region-split")
    assert [(f.severity, words in str(f)) for f in found] == [("note", True)] * bool(words)


def test_an_intrinsic_that_another_compiler_version_declared_is_a_note():
    text = """declare !internal_intrinsic_id !0 i64 @llvm.vc.internal.print.buffer(i32)
        declare !internal_intrinsic_id !0 void @llvm.vc.internal.brand.new()
        define void @f() {
          %b = call i64 @llvm.vc.internal.print.buffer(i32 0)
          call void @llvm.vc.internal.brand.new()
          ret void
        }
        !0 = !{i32 11000}"""
    found = [(f.rule, f.severity) for f in genxpy.audit(genxpy.parse(text))]
    assert found == [("intrinsic-signature", "note"), ("unknown-intrinsic", "note")]


@pytest.mark.parametrize(
    ("attached", "mode", "has"),
    [
        ('"sycl-grf-size"="256"', "", 256),
        ('"sycl-grf-size"="0"', "", 256),
        ("!RegisterAllocMode !{i32 2}", "", 256),
        ("!RegisterAllocMode !{i32 1}", "", 128),
        ("!RegisterAllocMode !{i32 128}", "", 128),
        ('!RegisterAllocMode !{!"AutoINTEL"}', "", 256),
        ("", "i32 6461, i32 256", 256),
        ("", "i32 6461, i32 128", 128),
        ("", "i32 6462, !{i32 256}", 256),
        ("", 'i32 6463, !"AutoINTEL"', 256),
        ("", "i32 35, i32 256", 128),
    ],
)
def test_a_kernel_has_the_registers_that_it_asks_for(attached, mode, has):
    text = f"""define spir_kernel void @k(ptr %p) {attached} {{
          %v = load <8192 x i32>, ptr %p
          store <8192 x i32> %v, ptr %p
          ret void
        }}
        !spirv.ExecutionMode = !{{!0}}
        !0 = !{{ptr @k, {mode or "i32 31"}}}"""
    assert f"XeHPC has {has} of 64 bytes" in only(text, "register-pressure", "pvc").message


def test_the_registers_option_stands_for_a_compiler_flag():
    module = genxpy.load(SAMPLES / "mistakes" / "too_many_accumulators.ll")
    options = {"register-pressure": {"registers": 256}}
    assert genxpy.audit(module, "XeHPG", select="register-pressure", options=options) == []
