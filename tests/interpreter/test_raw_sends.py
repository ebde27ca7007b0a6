"""A raw send does what the named message does, and what NumPy says."""
# ruff: noqa: E501 - one instruction a line

import numpy as np
import pytest

from genxpy.runtime.errors import NoModel, UndefinedBehavior
from tests.interpreter.kernels import LOCAL_ID, run

ON = "<16 x i1> splat (i1 true)"
UGM, SLM, GATEWAY = 15, 14, 3
ADDRESSES = """
%one = insertelement <16 x i64> undef, i64 %base, i32 0
%all = shufflevector <16 x i64> %one, <16 x i64> undef, <16 x i32> zeroinitializer
%at = add <16 x i64> %all, %offsets
%dwords = bitcast <16 x i64> %at to <32 x i32>
"""


def send(descriptor, payload, result="void", data=None, lanes=0, mask=ON, unit=UGM, extended=0):
    """A call whose result and data have whole registers of 64 bytes."""

    def registers(type):
        count, bits = type[1 : type.index(">")].replace("float", "i32").split(" x i")
        return -(-int(count) * int(bits) // 512)

    returned = registers(result) if result != "void" else 0
    operands = ["i8 0", f"i8 {lanes}", mask, "i8 1"]
    operands += [f"i8 {registers(data)}"] if data else []
    operands += [f"i8 {returned}"] if returned else []
    operands += [
        f"i8 {unit}",
        f"i32 {extended}",
        f"i32 {descriptor | min(returned, 31) << 20}",
        payload,
    ]
    operands += ([data] if data else []) + ([f"{result} zeroinitializer"] if returned else [])
    name = f"raw.send{'s' * bool(data)}2{'' if returned else '.noresult'}"
    return f"{result} @llvm.genx.{name}.x({', '.join(operands)})"


def finish(call):
    result = call[: call.index(" @")]
    return f"call {call}" if result == "void" else f"%r = call {call}\nret {result} %r", result


def at_addresses(call, memory, offsets):
    end, result = finish(call)
    return run("i64 %base, <16 x i64> %offsets", ADDRESSES + end, memory, offsets, result=result)


def in_image(call, image, x, y, width, height, blocks=1):
    sizes = width - 1 | height - 1 << 8 | blocks - 1 << 16
    fields = [0, 0, image.strides[0] - 1, len(image) - 1, image.strides[0] - 1, x, y, sizes]
    start = f"""
    %wide = bitcast <16 x i32> <{", ".join(f"i32 {n}" for n in fields + ["undef"] * 8)}> to <8 x i64>
    %based = insertelement <8 x i64> %wide, i64 %base, i32 0
    %header = bitcast <8 x i64> %based to <16 x i32>
    """
    end, result = finish(call)
    return run("i64 %base", start + end, image, result=result)


@pytest.mark.parametrize(
    ("bits", "form", "blocks"),
    [(16, "plain", 2), (16, "vnni", 2), (8, "vnni", 1), (32, "transposed", 1), (64, "plain", 1)],
)
@pytest.mark.parametrize(("x", "y"), [(4, 2), (60, -3)])
def test_a_2d_load(bits, form, blocks, x, y):
    image = np.random.default_rng(0).integers(1, 100, (12, 64)).astype(f"i{bits // 8}")
    tiles = [np.pad(image, 32)[32 + y :, 32 + x + 8 * block :][:8, :8] for block in range(blocks)]
    if form == "vnni":
        tiles = [tile.reshape(-1, 32 // bits, 8).transpose(0, 2, 1) for tile in tiles]
    expected = np.ravel([tile.T if form == "transposed" else tile for tile in tiles]).tolist()
    type, size = f"<{len(expected)} x i{bits}>", bits.bit_length() - 4
    vnni, transposed = int(form == "vnni"), int(form == "transposed")
    raw = send(3 | vnni << 7 | size << 9 | transposed << 15, "<16 x i32> %header", type)
    last = image.strides[0] - 1
    named = f"{type} @llvm.genx.lsc.load2d.stateless.x(i1 true, i8 0, i8 0, i8 {size + 1}, i8 {1 + transposed}, i8 {blocks}, i16 8, i16 8, i8 {vnni}, i64 %base, i32 {last}, i32 11, i32 {last}, i32 {x}, i32 {y})"
    assert in_image(raw, image, x, y, 8, 8, blocks) == expected
    assert in_image(named, image, x, y, 8, 8, blocks) == expected


def test_a_2d_store_stops_at_the_edge_and_a_prefetch_touches_nothing():
    image, tile = np.zeros((4, 16), np.int32), np.arange(1, 17).reshape(2, 8)
    data = f"<16 x i32> <{', '.join(f'i32 {n}' for n in tile.ravel())}>"
    in_image(send(7 | 2 << 9, "<16 x i32> %header", data=data), image, 10, 3, 8, 2)
    assert image.tolist() == np.pad(tile[:1, :6], ((3, 0), (10, 0))).tolist()
    assert in_image(send(3 | 2 << 9, "<16 x i32> undef"), image, 0, 0, 8, 2) is None


@pytest.mark.parametrize("payload", ["<16 x i64> %at", "<32 x i32> %dwords"])
@pytest.mark.parametrize("count", [1, 2, 3])
def test_a_gather_and_a_scatter(payload, count):
    memory, order = np.arange(1, 65, dtype=np.int32), np.random.default_rng(1).permutation(16)
    expected = memory.reshape(16, 4)[order, :count].T.ravel().tolist()
    type, form, offsets = (
        f"<{16 * count} x i32>",
        3 << 7 | 2 << 9 | count - 1 << 12,
        list(order * 16),
    )
    named = f"{type} @llvm.genx.lsc.load.stateless.x({ON}, i8 0, i8 0, i8 0, i16 1, i32 0, i8 3, i8 {count}, i8 1, i8 0, <16 x i64> %at, i32 0)"
    assert at_addresses(send(form, payload, type, lanes=4), memory, offsets) == expected
    assert at_addresses(named, memory, offsets) == expected
    data, out = f"{type} <{', '.join(f'i32 {n}' for n in expected)}>", np.zeros(64, np.int32)
    at_addresses(send(4 | form, payload, data=data, lanes=4), out, offsets)
    assert out.tolist() == (memory * (np.arange(64) % 4 < count)).tolist()


def test_only_the_enabled_lanes_of_the_execution_size_take_part():
    mask = f"<16 x i1> <i1 true, i1 false{', i1 true' * 14}>"
    call = send(3 << 7 | 2 << 9, "<16 x i64> %at", "<16 x i32>", lanes=2, mask=mask)
    offsets = [0, 999, 8, 4, *[999] * 12]
    assert at_addresses(call, np.array([5, 6, 7], np.int32), offsets) == [5, 0, 7, 6, *[0] * 12]
    with pytest.raises(UndefinedBehavior, match="lane 3"):
        at_addresses(call, np.array([5, 6, 7], np.int32), [0, 0, 0, 12, *[0] * 12])


def test_a_block_from_a_pointer_and_from_a_surface():
    memory, block = np.arange(32, dtype=np.int32), 2 << 9 | 5 << 12 | 1 << 15
    call = send(3 << 7 | block, "<16 x i64> %at", "<16 x i32>")
    assert at_addresses(call, memory, 8) == list(range(2, 18))
    call = send(3 << 29 | 2 << 7 | block, "<16 x i32> splat (i32 8)", "<16 x i32>", extended="%e")
    end, result = finish(call)
    assert run("i32 %s", f"%e = shl i32 %s, 24\n{end}", memory, result=result) == list(range(2, 18))


def test_atomics_with_no_operand_with_one_and_with_two():
    form, at = 3 << 7 | 2 << 9, "<16 x i64> %at"
    at_addresses(send(8 | form, at, lanes=4), count := np.zeros(1, np.int32), 0)
    assert count[0] == 16
    total = np.zeros(2, np.float32)
    at_addresses(
        send(19 | form, at, data="<16 x float> splat (float 0.5)", lanes=3), total, [0, 4] * 8
    )
    assert total.tolist() == [2, 2]
    both = f"<32 x i32> <{', '.join(['i32 3'] * 16 + ['i32 -1'] * 16)}>"
    memory = np.arange(16, dtype=np.int32)
    swap = send(18 | form, at, "<16 x i32>", both, lanes=4)
    assert at_addresses(swap, memory, list(range(0, 64, 4))) == list(range(16))
    assert memory.tolist() == [-1 if n == 3 else n for n in range(16)]


def test_a_signal_hands_shared_memory_from_a_producer_to_a_consumer():
    """The consumer runs first, so it must wait."""
    signal = "<16 x i32> <i32 undef, i32 undef, i32 {}" + ", i32 undef" * 13 + ">"
    counts, zeros = 5 | 1 << 16 | 1 << 24, "<16 x i32> zeroinitializer"
    body = f"""{LOCAL_ID}
    %first = icmp eq i32 %id, 0
    br i1 %first, label %consume, label %produce
    produce:
    call {send(4 | 2 << 7 | 2 << 9, zeros, data="<16 x i32> splat (i32 42)", unit=SLM)}
    call {send(31, zeros, unit=SLM)}
    call {send(4, signal.format(counts | 1 << 14), unit=GATEWAY)}
    ret void
    consume:
    call {send(4, signal.format(counts | 2 << 14), unit=GATEWAY)}
    call void @llvm.genx.nbarrier(i8 0, i8 5, i8 0)
    %x = load i32, ptr addrspace(3) null
    store i32 %x, ptr %out
    """
    run("ptr %out", body, out := np.zeros(1, np.int32), local=2)
    assert out[0] == 42


def test_a_descriptor_may_be_computed():
    call = send(0, "<16 x i64> %at", "<16 x i32>", lanes=4).replace(f"i32 {1 << 20}", "i32 %d")
    end, result = finish(call)
    parameters, descriptor = "i64 %base, <16 x i64> %offsets, i32 %d", 1 << 20 | 3 << 7 | 2 << 9
    found = run(parameters, ADDRESSES + end, np.array([7], np.int32), 0, descriptor, result=result)
    assert found == [7] * 16


@pytest.mark.parametrize(("unit", "descriptor"), [(2, 0), (UGM, 1 | 3 << 7), (13, 3 << 7)])
def test_samplers_strided_loads_and_typed_memory_have_no_model(unit, descriptor):
    with pytest.raises(NoModel):
        at_addresses(send(descriptor, "<16 x i64> %at", "<16 x i32>", unit=unit), np.zeros(4), 0)
