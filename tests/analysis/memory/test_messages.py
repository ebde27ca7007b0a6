"""What the views of a message and of DPAS say."""
# ruff: noqa: E501 - one instruction a line

import pytest

from genxpy.analysis import Message, dpas, memory_message
from genxpy.analysis.memory.messages import decoder_of
from genxpy.genx import builtin_catalogue
from tests.interpreter.kernels import module

PARAMETERS = "i64 %p, <16 x i64> %at, <16 x i32> %v, <16 x i1> %on, i32 %n, ptr addrspace(3) %slm"
HEADER = "%h = insertelement <16 x i32> %v, i32 {}, i32 7\n"
SEND = "call void @llvm.genx.raw.send2.noresult.x(i8 0, i8 0, i1 true, i8 1, i8 {}, i32 0, i32 {}, <16 x i32> %v)"
LOAD_2D = "%r = call <512 x i16> @llvm.genx.raw.send2.x(i8 0, i8 0, i1 true, i8 1, i8 16, i8 15, i32 0, i32 50856579, <16 x i32> %h, <512 x i16> undef)"


def last(body):
    return module(PARAMETERS, body).function("f").instructions[-2]


def facts(message):
    return message.kind, message.space, message.lanes, message.bytes, message.cache


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("store <16 x i32> %v, ptr addrspace(3) %slm", ("store", "local", 1, 64, ())),
        ("%r = atomicrmw max ptr addrspace(3) %slm, i32 1 monotonic", ("atomic", "local", 1, 4, ())),
        ("%r = call <8 x i32> @llvm.genx.oword.ld.x(i32 0, i32 %n, i32 2)", ("load", "surface", 1, 32, ())),
        ("%r = call <16 x i32> @llvm.genx.gather.scaled2.x(i32 1, i16 0, i32 254, i32 0, <16 x i32> %v)", ("load", "local", 16, 32, ())),
        ("%r = call <32 x i32> @llvm.genx.lsc.load.stateless.x(<16 x i1> %on, i8 0, i8 1, i8 2, i16 1, i32 0, i8 3, i8 2, i8 1, i8 0, <16 x i64> %at, i32 0)", ("load", "global", 16, 128, ("uc", "ca"))),
        ("call void @llvm.vc.internal.lsc.prefetch.ugm.x(i1 true, i8 3, i8 3, i8 6, <2 x i8> <i8 5, i8 2>, i64 0, i64 %p, i16 1, i32 0)", ("prefetch", "global", 1, 64, ("st", "ca"))),
        ("call void @llvm.genx.lsc.store.2d.ugm.desc.x(i1 true, <2 x i8> <i8 3, i8 3>, i8 1, i16 6, i16 2, <16 x i32> %v, i32 0, i32 0, <16 x i32> %v)", ("store", "global", 1, 48, ("wb", "wb"))),
        (HEADER.format(0x10F0F) + LOAD_2D, ("load", "global", 1, 1024, ("ca", "ca"))),
    ],
)  # fmt: skip
def test_kind_space_lanes_bytes_and_hints(body, expected):
    assert facts(memory_message(last(body), all_kinds=True)) == expected


def test_the_shape_of_a_raw_2d_block_comes_from_its_header():
    assert memory_message(last(HEADER.format(0x10F0F) + LOAD_2D)).shape == (
        2,
        16,
        16,
        2,
        False,
        True,
    )
    unknown = memory_message(last(HEADER.format("%n") + LOAD_2D))
    assert (unknown.shape, unknown.bytes) == (None, 1024)


@pytest.mark.parametrize(
    ("named", "descriptor", "unit", "expected"),
    [  # the descriptors are those that ocloc writes for the named calls
        ("lsc.fence.x(i1 true, i8 0, i8 4, i8 2)", 0x0210441F, 15, ("global", "tile", "clean")),
        ("fence(i8 33)", 0x0210001F, 14, ("local", "group", "none")),
        ("fence(i8 17)", 0x0210561F, 15, ("global", "gpu", "flushl3")),
    ],
)
def test_a_fence_is_the_same_by_name_and_by_descriptor(named, descriptor, unit, expected):
    for body in (f"call void @llvm.genx.{named}", SEND.format(unit, descriptor)):
        message = memory_message(last(body), all_kinds=True)
        assert (message.space, message.fence.scope, message.fence.flush) == expected


@pytest.mark.parametrize(
    ("call", "signals", "waits"),
    [
        ("call void @llvm.genx.barrier()", True, True),
        ("call void @llvm.genx.nbarrier(i8 0, i8 1, i8 0)", False, True),
        ("call void @llvm.genx.nbarrier.arrive(i8 1, i8 0, i8 2, i8 2)", True, False),
        ("call void @__spirv_ControlBarrierWaitINTEL(i32 2, i32 2, i32 272)", False, True),
        (SEND.format(3, 0x02000004), True, False),
    ],
)
def test_a_barrier_signals_or_waits(call, signals, waits):
    assert memory_message(last(call), all_kinds=True).barrier[:2] == (signals, waits)


def test_a_message_is_still_a_tuple_of_ten():
    op = last("store i32 %n, ptr addrspace(3) %slm")
    message = memory_message(op)
    assert message == Message(op.pointer, 4, True, None, op.value, ((0, 0, 4),), None, 1, 0, False)
    assert (message._replace(size=2).size, message._replace(size=2).kind) == (2, "store")


def test_what_moves_no_data_does_not_look_like_an_access():
    assert memory_message(last("call void @llvm.genx.barrier()")) is None
    assert memory_message(last("call void @llvm.genx.fence(i8 1)")) is None
    for unit, descriptor in ((3, 4), (14, 31), (15, 3), (14, 2 << 7 | 2 << 9)):
        message = memory_message(last(SEND.format(unit, descriptor)))
        assert (message.address, message.size, message.is_local, message.data) == (
            None,
            0,
            False,
            None,
        )


@pytest.mark.parametrize(("unit", "descriptor"), [(15, "%n"), (2, 0), (3, 16), (15, 4 | 3 << 7)])
def test_other_sends_are_not_guessed_at(unit, descriptor):
    assert memory_message(last(SEND.format(unit, descriptor))) is None


def test_every_untyped_lsc_operation_has_a_decoder():
    left_out = ("typed", "tgm", ".surf", "genx.lsc.atomic")
    for name, record in builtin_catalogue().operations.items():
        if ".lsc." in name and not any(word in name for word in left_out):
            assert decoder_of(record), name


@pytest.mark.parametrize(
    ("name", "operands"),
    [
        ("dpas2", "<64 x i32> undef, {}, i32 6, i32 7, i32 8, i32 4, i32 1, i32 1"),
        ("dpas", "<64 x i32> undef, {}, i32 67634950"),
        ("dpas.nosrc0", "{}, i32 67634950"),
    ],
)
def test_each_spelling_of_dpas_gives_the_same_matrices(name, operands):
    operands = operands.format("<64 x i32> zeroinitializer, <32 x i32> undef")
    found = dpas(last(f"%r = call <64 x i32> @llvm.genx.{name}.x({operands})"))
    assert (found.rows, found.inner, found.columns) == (4, 32, 16)
    assert (found.a_precision, found.b_precision) == (("u8", 8), ("s4", 4))
    assert (found.a.type.lanes, found.accumulator is None) == (32, "nosrc0" in name)
    assert dpas(last("%r = add i32 %n, 1")) is None
