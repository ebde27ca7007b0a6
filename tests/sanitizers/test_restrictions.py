"""Addresses, 2D blocks, named barriers and regions that are wrong only with run-time values."""
# ruff: noqa: E501 - one instruction a line

import pytest

from genxpy import parse
from tests.sanitizers.device import kernel, when

GATHER = """%one = insertelement <2 x i64> zeroinitializer, i64 %at, i32 0
%both = shufflevector <2 x i64> %one, <2 x i64> undef, <2 x i32> zeroinitializer
%each = add <2 x i64> %both, <i64 0, i64 6>
call <2 x i32> @llvm.genx.svm.gather.v2i32.v2i1.v2i64(<2 x i1> <i1 1, i1 {}>, i32 0, <2 x i64> %each, <2 x i32> undef)"""


@pytest.mark.parametrize(
    ("access", "offset", "severity"),
    [
        ("load <4 x i32>, ptr %p, align 16", 8, ""),
        ("load <4 x i32>, ptr %p, align 8", 8, None),
        ("store <2 x i32> zeroinitializer, ptr %p, align 16", 8, " (note)"),
        ("load { i64, i32, i32 }, ptr %p, align 16", 16, None),
        ("call <4 x i32> @llvm.genx.svm.block.ld.v4i32.i64(i64 %at)", 4, ""),
        ("call <4 x i32> @llvm.genx.svm.block.ld.unaligned.v4i32.i64(i64 %at)", 4, None),
        (GATHER.format(1), 0, ""),
        (GATHER.format(0), 0, None),
    ],
)
def test_an_address_has_the_alignment_of_its_message_and_of_its_align(
    gpu, access, offset, severity
):
    parsed = kernel("i64 %at", f"%p = inttoptr i64 %at to ptr\n{access} ; access")
    found = gpu.launch(parsed, gpu.allocate([0] * 16).base + offset)
    assert found == [f"misaligned-access at access{severity}"] * (severity is not None)


BLOCK = kernel(
    "i64 %base, i32 %width, i32 %pitch, i32 %x",
    """%moved = mul i32 %x, %group
    call <32 x i16> @llvm.genx.lsc.load2d.stateless.v32i16.i1.i64(i1 true, i8 0, i8 0, i8 2, i8 1, i8 1, i16 16, i16 2, i8 0, i64 %base, i32 %width, i32 1, i32 %pitch, i32 %moved, i32 0) ; load""",
)


@pytest.mark.parametrize(
    ("given", "fact"),
    [
        ((0, 63, 63, -2), None),
        ((4, 63, 63, 2), "the surface's address"),
        ((0, 65, 127, 2), "the surface width is 66"),
        ((0, 63, 67, 2), "the surface pitch is 68"),
        ((0, 63, 63, 1), "x is 1, but must be a multiple of 2 (thread 0 of group 1)"),
    ],
)
def test_a_2d_block_keeps_to_the_restrictions_in_every_thread(gpu, given, fact):
    found = gpu.launch(BLOCK, gpu.allocate([0] * 64).base + given[0], *given[1:], groups=3)
    assert found == ["block-2d-shape at load"] * bool(fact)
    assert not fact or fact in gpu.errors[0].message


def arrive(role, producers, consumers, id=1):
    return f"call void @llvm.genx.nbarrier.arrive(i8 {id}, i8 {role}, i8 {producers}, i8 {consumers}) ; arrive\n"


WAIT = "call void @llvm.genx.nbarrier(i8 0, i8 1, i8 0)\n"


@pytest.mark.parametrize(
    ("body", "fact"),
    [
        ((arrive(0, 2, 2) + WAIT) * 2, None),
        (when("%id", 0, arrive(1, 1, 1)) + when("%id", 1, arrive(2, 1, 1) + WAIT), None),
        ("%n = trunc i32 %id to i8\n%far = add i8 %n, 31\n" + arrive(1, 1, 1, "%far"), "the barrier is 32"),
        (when("%id", 0, arrive(1, 1, 1)) + when("%id", 1, arrive(2, 2, 1) + WAIT), "2 producers and 1 consumer here"),
        (when("%id", 0, arrive(1, 2, 1) * 2) + when("%id", 1, arrive(2, 2, 1) + WAIT), "signals barrier 1 again"),
    ],
)  # fmt: skip
def test_a_named_barrier_has_a_valid_id_and_threads_that_agree(gpu, body, fact):
    assert gpu.launch(kernel("", body), groups=2, local=2) == ["named-barrier at arrive"] * bool(
        fact
    )
    assert not fact or fact in gpu.errors[0].message


def test_an_esimd_kernel_has_to_ask_for_its_named_barriers(gpu):
    text = """define spir_kernel void @f() "VCFunction" {} !intel_reqd_sub_group_size !0 {{
      call void @llvm.genx.nbarrier.arrive(i8 1, i8 0, i8 1, i8 1) ; arrive
      ret void
    }}
    declare void @llvm.genx.nbarrier.arrive(i8, i8, i8, i8)
    !0 = !{{i32 1}}"""
    assert gpu.launch(parse(text.format('"VCNamedBarrierCount"="2"'))) == []
    assert gpu.launch(parse(text.format(""))) == ["named-barrier at arrive (warning)"]


READ = "call <4 x i32> @llvm.genx.rdregioni.v4i32.v8i32.i16(<8 x i32> zeroinitializer, i32 0, i32 4, i32 1, i16 %at, i32 {})"
WRITE = "call <8 x i32> @llvm.genx.wrregioni.v8i32.v2i32.i16.v2i1(<8 x i32> zeroinitializer, <2 x i32> zeroinitializer, i32 0, i32 2, i32 1, i16 %at, i32 undef, <2 x i1> <i1 1, i1 {}>)"


@pytest.mark.parametrize(
    ("call", "offset", "fact"),
    [
        (READ.format("undef"), 16, None),
        (READ.format("undef"), 20, "reads lanes 5..8 of <8 x i32>"),
        (READ.format("undef"), -4, "reads lanes -1..2"),
        (READ.format(4), 16, None),
        (READ.format(4), 8, "lanes 2..5 of <8 x i32>, across a multiple of its parent width, 4"),
        (WRITE.format(1), 28, "writes lanes 7..8"),
        (WRITE.format(0), 28, None),
    ],
)
def test_a_region_stays_in_its_vector_and_within_its_parent_width(gpu, call, offset, fact):
    found = gpu.launch(kernel("i16 %at", f"{call} ; region"), offset)
    assert found == ["region-out-of-bounds at region"] * bool(fact)
    assert not fact or fact in gpu.errors[0].message
