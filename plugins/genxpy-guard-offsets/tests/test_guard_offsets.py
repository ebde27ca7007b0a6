"""The guard fires exactly when the lane formula leaves the vector."""

import ctypes
from random import Random

import llvmlite.binding as llvm
import pytest

import genxpy

PLUGIN = "genxpy_guard_offsets"
LANES, COUNT = 16, 4


def program(vstride, width, stride, *, rows=1, mask=None):
    """@f takes its offsets from one i64, and its mask from an i8."""
    offset = f"<{rows} x i16>" if rows > 1 else "i16"
    shape = f"i32 {vstride}, i32 {width}, i32 {stride}, {offset} %offset, i32 0"
    if mask is None:
        call = f"<4 x i32> @llvm.genx.rdregioni(<16 x i32> undef, {shape})"
        declaration = f"<4 x i32> @llvm.genx.rdregioni(<16 x i32>, i32, i32, i32, {offset}, i32)"
    else:
        call = f"<16 x i32> @llvm.genx.wrregioni(<16 x i32> undef, <4 x i32> undef, {shape}, {mask} %mask)"  # noqa: E501
        declaration = f"<16 x i32> @llvm.genx.wrregioni(<16 x i32>, <4 x i32>, i32, i32, i32, {offset}, i32, {mask})"  # noqa: E501
    bits = "i1" if mask == "i1" else "i4"
    return f"""define i8 @f(i64 %offsets, i8 %masks) {{
  %low = {"trunc" if rows < 4 else "bitcast"} i64 %offsets to i{16 * rows}
  %offset = bitcast i{16 * rows} %low to {offset}
  %bits = trunc i8 %masks to {bits}
  %mask = bitcast {bits} %bits to {mask or bits}
  %part = call {call}
  ret i8 0
}}
declare {declaration}
"""


def guarded(text, pipeline="guard-offsets"):
    module = genxpy.parse(text)
    run = genxpy.run_passes(module, pipeline, plugins=[PLUGIN])
    genxpy.verify(module)
    return module, run


def on_the_host(module):
    """@f under LLVM's JIT, without its region. It returns 1 where it would have trapped."""
    genxpy.run_passes(module, "dce")
    text = str(module).replace("call void @llvm.trap()\n  unreachable", "ret i8 1")
    text = text.replace("call i1 @llvm.genx.any.", "call i1 @llvm.vector.reduce.or.")
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    machine = llvm.Target.from_default_triple().create_target_machine()
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(text), machine)
    engine.finalize_object()
    signature = ctypes.CFUNCTYPE(ctypes.c_uint8, ctypes.c_uint64, ctypes.c_uint8)
    return lambda *arguments: signature(engine.get_function_address("f"))(*arguments)


@pytest.mark.parametrize("mask", [None, "i1", "<4 x i1>"])
@pytest.mark.parametrize(
    ("vstride", "width", "stride", "rows"),
    [(0, 4, 1, 1), (8, 2, 2, 1), (-4, 2, -1, 1), (0, 1, 0, 4), (0, 2, 3, 2), (20000, 2, 1, 1)],
)
def test_it_traps_exactly_when_a_live_lane_is_misplaced(vstride, width, stride, rows, mask):
    module, run = guarded(program(vstride, width, stride, rows=rows, mask=mask))
    assert run.counts["guard-offsets"] == {"guarded": 1}
    call, rng = on_the_host(module), Random(0)
    for _ in range(500):
        offsets = [4 * rng.randint(-2, LANES) + (rng.random() < 0.1) for _ in range(rows)]
        bits = rng.getrandbits(COUNT)
        wrong = False
        for i in range(COUNT):
            row, column = divmod(i, width)
            offset = offsets[row % rows]
            lane = offset // 4 + row * vstride * (rows == 1) + column * stride
            live = mask is None or bits >> (0 if mask == "i1" else i) & 1
            wrong |= bool(live and (offset % 4 or not 0 <= lane < LANES))
        packed = sum(offset % 65536 << 16 * row for row, offset in enumerate(offsets))
        assert call(packed, bits) == wrong, (offsets, bits)


def test_a_constant_offset_needs_no_guard():
    text = program(0, 4, 1).replace("i16 %offset, i32 0", "i16 8, i32 0")
    assert str(guarded(text)[0]) == text


def test_the_checks_can_be_left_for_later():
    module, _ = guarded(program(0, 4, 1), "guard-offsets{lower=false}")
    assert "call void @genxpy.fail.if(i1 " in str(module)
