"""What today's ESIMD headers emit runs, and gives what their documentation says.

`models/api.ll` is what DPC++ 2025.3.2 makes of `models/api.cpp`, without its debug info.
"""

import math
import re
from functools import cache
from pathlib import Path

import numpy as np
import pytest

import genxpy
from tests.support.cli import genxpy as command
from tests.support.places import tool
from tests.support.shorthand import expand

MODELS = Path(__file__).parent / "models"
DTYPES = {"float": "f4", "int": "i4", "unsigned": "u4", "uint64_t": "u8", "double": "f8"}
DTYPES |= {"half": "f2", "bf16": "u2", "int64_t": "i8", "short": "i2"}
KERNELS = re.findall(r"(?m)^([KG])\((\w+), (\w+),", (MODELS / "api.cpp").read_text("utf-8"))
X = np.arange(1, 17)
ROWS = np.arange(1, 257).reshape(16, 16)

# The start of `out` when `in` holds 1, 2, 3 and so on.
EXPECTED = {
    **dict.fromkeys(["Srnd", "Tf32", "Bf16", "Wait", "SlmAlloc"], X),
    **dict.fromkeys(["Cas", "FCas", "Atom16", "AtomHalf"], X[:8]),
    **dict.fromkeys(["NbAlloc", "NbTooHigh", "Split"], (1, 1)),
    "Dp4": (X**2).reshape(4, 4).sum(axis=1).repeat(4),
    "Bf16Scalar": [1],
    "Rol8": np.stack([X[:8] << 4, X[:8] * 0], axis=1).ravel(),
    "Rol64": X << 4,
    "ShlSat": X << 20,
    "Imul": X**2,
    "Addc": 2 * X,
    "Subb64": X * 0,
    "Pack": [0xFFF8, *[0] * 15, 0, 1, 1, 0],
    "SatF": X * 0 + 1,
    "Pow": X**2,
    "InvD": 1 / X + X**-0.5 + X**0.5,
    "Atan": math.pi / 4 + np.tanh(X) + 3 * X + X**2,
    "Dp4a": X + X**2,
    "Iselect": X[::-1],
    "Dpasw": [*np.arange(1, 33).reshape(4, 8).sum(axis=1).repeat(8), 0],
    "DpasHalfAcc": X + 16,
    "DpasBfAcc": X * 0 + 0x4180,
    "Hi16": X << 16,
    "Gather3": ROWS[0].reshape(4, 4)[:, :3].T.ravel(),
    "Gather64": X.reshape(8, 2).T.ravel(),
    "Rgba": [*range(1, 32, 4), *range(4, 33, 4)],
    "SlmAtom": np.where(X == 3, 99, X),
    "Load2dPad": [*ROWS[:2, :3].ravel(), *ROWS[:2, 3:6].ravel()],
    "Load2dDesc": ROWS[:2, :8].ravel(),
    "Store2dDesc": [*X[:6], *[0] * 10, *X[8:12]],
    "Load2dT": ROWS[:3, :3].T.ravel(),
    "Load2dBad": [2, 3, 4, 5, 7, 8, 9, 10],
    "Misaligned": [0, *X[1:9] << 16],
    "HwId": [0, 0],
    "Assert": [1],
    "Vol": [152, 1],
}
WARNED = {
    "Dpasw": "dpas-shape",
    "Store2dDesc": "block-2d-shape",
    "Load2dBad": "block-2d-shape",
    "Misaligned": "misaligned-access",
    "NbTooHigh": "named-barrier",
}


@cache
def api():
    return genxpy.load(MODELS / "api.ll")


def kernel(name):
    return next(k.function for k in api().kernels if k.name.endswith(f"{len(name)}{name}"))


@pytest.mark.parametrize(("form", "name", "type"), KERNELS)
def test_each_kernel_gives_its_result_and_only_the_faulty_ones_a_warning(form, name, type, capsys):
    function, out = kernel(name), np.zeros(256, DTYPES[type])
    arguments = [ROWS.ravel().astype(out.dtype), out][-len(function.arguments) :]
    if name == "Misaligned":  # whose lambda captures `out` first
        arguments.reverse()
    arguments[0][0] *= name != "Assert"
    genxpy.execute(api(), function, *arguments, local=1 + (form == "G"))
    if name == "Clock":
        assert out[0] > 0
    else:
        assert out[: len(EXPECTED[name])] == pytest.approx(np.array(EXPECTED[name]), rel=1e-5)
    assert set(re.findall(r"(?m)\[([\w-]+)]$", capsys.readouterr().err)) == {WARNED.get(name)} - {
        None
    }


def test_a_failed_assertion_stops_the_run_with_its_text():
    with pytest.raises(genxpy.GenxpyError, match=r"the assertion `in\[0] == 0` fails"):
        genxpy.execute(api(), kernel("Assert"), np.int32([1]), np.int32([0]))


def test_two_threads_of_a_dpasw_each_bring_half_of_the_rows():
    module = genxpy.parse(
        expand("""define <64 x i32> @f() {
  %ids = call <3 x i32> @llvm.genx.local.id()
  %id = shufflevector <3 x i32> %ids, <3 x i32> undef, <32 x i32> zeroinitializer
  %a = add <32 x i32> %id, splat (i32 1)
  %r = call <64 x i32> @llvm.genx.dpasw.nosrc0(<64 x i32> splat (i32 1), <32 x i32> %a, i32 134744072)
  ret <64 x i32> %r
}""")  # noqa: E501
    )
    pairs = [[8 * first] * 32 + [8 * first + 8] * 32 for first in (1, 1, 3, 3)]
    assert genxpy.execute(module, "f", local=4) == pairs


def run(name, *arguments):
    module = genxpy.load(MODELS / name)
    return genxpy.execute(module, module.definitions[0], *arguments)


def test_a_quad_load_goes_by_its_name_and_not_its_opcode():
    assert run("quad.ll", np.int32([10, 11, 12, 13])) == [11] * 8 + [13] * 8


def test_a_kernel_that_flushes_denormals_gives_zero():
    run("ftz.ll", buffer := np.float32([1e-40]))
    assert buffer[0] == 0


def test_tf32_has_no_denormals():
    assert run("tf32.ll", [4194304, 8192]) == [0, 0]


def test_each_2d_block_starts_at_a_whole_register():
    image, first = np.arange(1, 33, dtype="i4"), [1, 2, 3, 4, 17, 18, 19, 20, *[0] * 8]
    assert run("blocks2d.ll", image)[:24] == [*first, 5, 6, 7, 8, 21, 22, 23, 24]
    assert run("blocks2d_short.ll", image) == first


def test_powr_of_a_negative_number_is_nan():
    assert math.isnan(run("powr.ll", -2, 2))
    assert run("powr.ll", 2, 3) == 8


def test_the_older_spelling_of_an_lsc_atomic_runs():
    operands = "i8 12, i8 0, i8 0, i16 1, i32 0, i8 3, i8 1, i8 1, i8 0, i32 0, <1 x i64> %p"
    sources = "<1 x i32> <i32 5>, <1 x i32> undef, <1 x i32> undef"
    text = f"""define <1 x i32> @f(i64 %a) {{
  %p = bitcast i64 %a to <1 x i64>
  %r = call <1 x i32> @llvm.genx.lsc.atomic.stateless(<1 x i1> <i1 1>, {operands}, {sources})
  ret <1 x i32> %r
}}"""
    assert genxpy.execute(genxpy.parse(expand(text)), "f", counter := np.int32([2])) == [2]
    assert counter[0] == 7


IMAGE = """%opencl.image2d_ro_t = type opaque
define <8 x i8> @f(%opencl.image2d_ro_t addrspace(1)* %image, i32 %x, i32 %y) {
  %s = ptrtoint %opencl.image2d_ro_t addrspace(1)* %image to i32
  %r = call <8 x i8> @llvm.genx.media.ld.v8i8(i32 0, i32 %s, i32 0, i32 8, i32 %x, i32 %y)
  ret <8 x i8> %r
}
declare <8 x i8> @llvm.genx.media.ld.v8i8(i32, i32, i32, i32, i32, i32)"""


@pytest.mark.parametrize(
    ("x", "y", "row", "columns"),
    [(2, 1, 1, range(2, 10)), (-4, -3, 0, [0, 1, 2, 3] * 2), (10, 9, 2, [10, 11, 8, 9] * 2)],
)
def test_a_media_block_of_an_image_repeats_its_edges(x, y, row, columns):
    image = np.arange(36, dtype="i1").reshape(3, 12)
    assert genxpy.execute(genxpy.parse(IMAGE), "f", image, x, y) == image[row, columns].tolist()


def test_accessors_as_surfaces_and_specialization_constants_run_from_cpp(tmp_path):
    tool("icpx")
    source = tmp_path / "both.cpp"
    source.write_text(
        "".join((MODELS / name).read_text() for name in ("stateful.cpp", "spec_const.cpp"))
    )
    flag = "--cxxflags=-fno-sycl-esimd-force-stateless-mem"
    assert command("run-pass", source, flag, "-p", "none", "-o", tmp_path / "k.ll").status == 0
    module = genxpy.load(tmp_path / "k.ll")
    assert "oword.ld" in module.to_text()
    genxpy.save(module, tmp_path / "k.spv")
    for form in (module, genxpy.load(tmp_path / "k.spv")):
        genxpy.execute(form, "Twice", buffer := np.arange(8, dtype="i4"))
        assert buffer.tolist() == list(range(0, 16, 2))
        genxpy.execute(form, "Spec", buffer)
        assert buffer[0] == 7
