"""A private array counts as registers just where Intel's compiler makes it so."""

import pytest

import genxpy
from tests.support.ocloc import compile_kernel
from tests.support.shorthand import expand

LOOP = """
  br label %NAME
NAME:
  %NAME.i = phi i64 [ 0, %FROM ], [ %NAME.next, %NAME ]
  %NAME.row = getelementptr <256 x float>, ptr addrspace(1) %p, i64 %NAME.i
  %NAME.own = getelementptr [ROWS x <256 x float>], ptr %kept, i64 0, i64 %NAME.i
  BODY
  %NAME.next = add nuw nsw i64 %NAME.i, 1
  %NAME.more = icmp ult i64 %NAME.next, TRIPS
  br i1 %NAME.more, label %NAME, label %NAME.end, !llvm.loop !NODE
NAME.end:"""
FILL = """%v = load <256 x float>, ptr addrspace(1) %fill.row, align 16
  %square = fmul <256 x float> %v, %v
  store <256 x float> %square, ptr %fill.own"""
DRAIN = """%w = load <256 x float>, ptr %drain.own
  %twice = fadd <256 x float> %w, %w
  store <256 x float> %twice, ptr addrspace(1) %drain.row, align 16"""


def kept_rows(rows, trips, hint):
    """Rows of 16 registers are read, and written back after a barrier."""

    def loop(name, source, body, node):
        text = LOOP.replace("NAME", name).replace("FROM", source).replace("BODY", body)
        return text.replace("ROWS", str(rows)).replace("TRIPS", str(trips)).replace("NODE", node)

    return genxpy.parse(f"""target triple = "spir64-unknown-unknown"
define spir_kernel void @k(ptr addrspace(1) %p) "VCFunction" {{
entry:
  %kept = alloca [{rows} x <256 x float>]
{loop("fill", "entry", FILL, "0")}
  call void @llvm.genx.barrier()
{loop("drain", "fill.end", DRAIN, "1")}
  ret void
}}
declare void @llvm.genx.barrier() "VCFunction"
!0 = distinct !{{!0, !2}}
!1 = distinct !{{!1, !2}}
!2 = !{{!"llvm.loop.unroll.{hint}"}}""")


def pressure(module, target="pvc", **options):
    options = {"register-pressure": options}
    return genxpy.audit(module, target, select="register-pressure", options=options)


@pytest.mark.parametrize(
    ("rows", "trips", "hint", "severities"),
    [(12, 12, "enable", ["warning"]), (12, 2, "enable", []), (12, 12, "disable", ["note"])],
)
def test_an_array_gets_a_warning_just_when_ocloc_spills(rows, trips, hint, severities, tmp_path):
    module = kept_rows(rows, trips, hint)
    found = pressure(module)
    assert [(f.severity, f.line) for f in found] == [(severity, 4) for severity in severities]
    genxpy.save(module, tmp_path / "k.spv")
    compiled = compile_kernel(tmp_path / "k.spv", "pvc")
    assert compiled.ok
    assert bool(compiled.spill) == ("warning" in severities)


def test_without_a_target_a_thread_has_the_large_register_file():
    assert pressure(kept_rows(12, 12, "enable"), None) == []
    (found,) = pressure(kept_rows(20, 20, "enable"), None)
    assert found.severity == "warning"
    assert "%kept (20480)" in found.notes[0]


def test_a_kernel_that_about_fills_the_large_file_is_not_told_to_shrink():
    module = kept_rows(16, 16, "enable")
    assert [f.severity for f in pressure(module, registers=256)] == ["note"]
    assert "(256 registers) may just do" in str(pressure(module)[0])


def test_a_chain_of_writes_that_is_read_late_is_one_tile():
    lines = ["%t0 = ld <512 x i32>"]
    for n in range(8):
        lines.append(f"%t{n + 1} = wr (<512 x i32> %t{n}, i32 %n, <0;1,0>, {4 * n})")
    for n in range(1, 9):
        lines += [f"%r{n} = rd <4 x i32> (<512 x i32> %t{n}, <0;4,1>, 0)", f"st <4 x i32> %r{n}"]
    assert pressure(genxpy.parse(expand("\n".join(lines)))) == []


def test_a_request_for_a_file_that_does_not_exist_is_ignored():
    module = genxpy.parse('define spir_kernel void @k() "sycl-grf-size"="192" {\n  ret void\n}')
    assert "asks for 192 registers, so XeHPC keeps 128" in pressure(module)[0].message
    assert pressure(module, "Xe3") == []
