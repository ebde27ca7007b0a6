"""An older spelling computes what the call did."""

import numpy as np
import pytest

import genxpy
from genxpy.transforms.older_spellings import respell


def both(text, name):
    """The module as it is, and with `name` spelt in the older way."""
    new, old = genxpy.parse(text), genxpy.parse(text)
    assert respell(old.function(name))
    genxpy.verify(old)
    assert name not in old.to_text()
    return new, old


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        *[(name, getattr(np, name)) for name in ("exp", "exp2", "log", "log2", "log10", "sin")],
        ("exp10", lambda x: 10**x),
        ("rsqrt", lambda x: x**-0.5),
        ("recip", lambda x: 1 / x),
    ],
)
def test_a_native_function_becomes_the_math_units(name, expected):
    callee = f"<2 x float> @__spirv_ocl_native_{name}(<2 x float>"
    text = f"define <2 x float> @f(<2 x float> %x) {{\n  %r = call {callee} %x)\n"
    text += "  ret <2 x float> %r\n}"
    _, old = both(f"{text}\ndeclare {callee})", f"__spirv_ocl_native_{name}")
    assert genxpy.execute(old, "f", [0.3, 2.5]) == pytest.approx(
        expected(np.array([0.3, 2.5])), 1e-6
    )


@pytest.mark.parametrize("form", ["", ".transpose", ".vnni"])
@pytest.mark.parametrize("mask", [0, 1])
def test_a_block_with_a_descriptor_loads_the_same_elements(form, mask):
    name = f"llvm.genx.lsc.load.2d.ugm.desc{form}.v64i16.v2i8"
    text = f"""
define <64 x i16> @f(i64 %p, i1 %on) {{
  %h = insertelement <8 x i64> <i64 0, i64 {15 << 32 | 63}, i64 {2 << 32 | 63}, i64 1,
    i64 0, i64 0, i64 0, i64 0>, i64 %p, i32 0
  %d = bitcast <8 x i64> %h to <16 x i32>
  %r = call <64 x i16> @{name}(i1 %on, <2 x i8> <i8 2, i8 2>, i8 1, i16 16, i16 4, <16 x i32> %d,
    i32 4, i32 3, <64 x i16> splat (i16 7))
  ret <64 x i16> %r
}}
declare <64 x i16> @{name}(i1, <2 x i8>, i8, i16, i16, <16 x i32>, i32, i32, <64 x i16>)"""
    image = np.arange(512, dtype=np.int16)
    new, old = (genxpy.execute(module, "f", image, mask) for module in both(text, name))
    assert new == old
    assert new[0] == (4 * 32 + 6 if mask else 7)


def test_a_raw_send_signals_the_same_barrier():
    text = """
define i32 @f(i8 %consumers) {
  call void @llvm.genx.nbarrier.arrive(i8 3, i8 0, i8 2, i8 %consumers)
  call void @llvm.genx.nbarrier(i8 0, i8 3, i8 0)
  ret i32 1
}
declare void @llvm.genx.nbarrier.arrive(i8, i8, i8, i8)
declare void @llvm.genx.nbarrier(i8, i8, i8)"""
    _, old = both(text, "llvm.genx.nbarrier.arrive")
    assert genxpy.execute(old, "f", 2, local=2) == [1, 1]
    with pytest.raises(genxpy.GenxpyError, match="barrier"):
        genxpy.execute(old, "f", 3, local=2)


def test_bfloats_convert_the_same():
    text = """
define float @f(float %x) {
  %b = call i16 @__spirv_ConvertFToBF16INTEL(float %x)
  %r = call float @__spirv_ConvertBF16ToFINTEL(i16 %b)
  ret float %r
}
declare i16 @__spirv_ConvertFToBF16INTEL(float)
declare float @__spirv_ConvertBF16ToFINTEL(i16)"""
    for name in ("__spirv_ConvertFToBF16INTEL", "__spirv_ConvertBF16ToFINTEL"):
        assert genxpy.execute(both(text, name)[1], "f", 1.01) == 1.0078125
