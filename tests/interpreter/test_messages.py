"""Memory messages and DPAS against NumPy and the layouts that Intel describes."""
# ruff: noqa: E501 - one instruction a line

import numpy as np
import pytest

from tests.interpreter.kernels import run, run_call

MASK = "<2 x i1> <i1 true, i1 false>"
ON = "<2 x i1> <i1 true, i1 true>"
CACHE = "<2 x i8> zeroinitializer"
ADDRESSES = """
%one = insertelement <2 x i64> undef, i64 %base, i32 0
%both = shufflevector <2 x i64> %one, <2 x i64> undef, <2 x i32> zeroinitializer
%at = add <2 x i64> %both, %offsets
"""


def at_addresses(call, data, offsets):
    result = call[: call.index(" @")]
    body = f"call {call}" if result == "void" else f"%r = call {call}\nret {result} %r"
    return run("i64 %base, <2 x i64> %offsets", ADDRESSES + body, data, offsets, result=result)


def dwords(count=16):
    return np.arange(count, dtype=np.int32)


def test_svm_gathers_put_dwords_by_block_and_bytes_by_lane():
    call = "<4 x i32> @llvm.genx.svm.gather.x({}, i32 1, <2 x i64> %at, <4 x i32> splat (i32 -1))"
    assert at_addresses(call.format(ON), dwords(), [8, 32]) == [2, 8, 3, 9]
    assert at_addresses(call.format(MASK), dwords(), [8, 999]) == [2, -1, 3, -1]
    call = f"<8 x i8> @llvm.genx.svm.gather.x({ON}, i32 1, <2 x i64> %at, <8 x i8> zeroinitializer)"
    assert at_addresses(call, np.arange(8, dtype=np.int8), [1, 6]) == [
        1,
        2,
        None,
        None,
        6,
        7,
        None,
        None,
    ]


def test_a_scatter_skips_padding_and_its_last_lane_wins():
    data, values = (
        np.zeros(3, np.int8),
        "<i8 1, i8 2, i8 undef, i8 undef, i8 3, i8 4, i8 undef, i8 undef>",
    )
    at_addresses(
        f"void @llvm.genx.svm.scatter.x({ON}, i32 1, <2 x i64> %at, <8 x i8> {values})",
        data,
        [0, 1],
    )
    assert data.tolist() == [1, 3, 4]


@pytest.mark.parametrize("log2_blocks", [0, 1])
def test_words_move_one_a_lane_as_esimd_spells_them_and_ocloc_compiles_them(log2_blocks):
    data, where = np.arange(4, dtype=np.int16), f"{ON}, i32 {log2_blocks}, <2 x i64> %at"
    values = "<4 x i16> <i16 7, i16 undef, i16 8, i16 undef>"
    at_addresses(f"void @llvm.genx.svm.scatter.x({where}, {values})", data, [0, 6])
    assert data.tolist() == [7, 1, 2, 8]
    gather = f"<4 x i16> @llvm.genx.svm.gather.x({where}, <4 x i16> undef)"
    assert at_addresses(gather, data, [2, 6]) == [1, None, 8, None]


def test_surface_messages():
    def on_surface(call, data):
        return run_call(call, "i32 %s", data)

    assert on_surface("<4 x i32> @llvm.genx.oword.ld.x(i32 0, i32 %s, i32 1)", dwords()) == [
        4,
        5,
        6,
        7,
    ]
    assert on_surface(
        "<4 x i32> @llvm.genx.oword.ld.unaligned.x(i32 0, i32 %s, i32 4)", dwords()
    ) == [1, 2, 3, 4]
    place = "i16 0, i32 %s, i32 4, <2 x i32> <i32 0, i32 16>"
    assert on_surface(f"<2 x i32> @llvm.genx.gather.scaled2.x(i32 2, {place})", dwords()) == [1, 5]
    assert on_surface(
        f"<2 x i32> @llvm.genx.gather.masked.scaled2.x(i32 2, {place}, {MASK})", dwords()
    ) == [1, None]
    # A set bit of the mask enables a channel: ocloc compiles 3 as `.RG`.
    assert on_surface(f"<4 x i32> @llvm.genx.gather4.scaled2.x(i32 5, {place})", dwords()) == [
        1,
        5,
        3,
        7,
    ]
    data = np.zeros(6, np.int32)
    on_surface(
        f"void @llvm.genx.scatter.scaled.x({ON}, i32 0, {place}, <2 x i32> <i32 257, i32 258>)",
        data,
    )
    on_surface("void @llvm.genx.oword.st.x(i32 %s, i32 0, <1 x i32> <i32 9>)", data)
    assert data.tolist() == [9, 1, 0, 0, 0, 2]


def test_media_blocks_pad_their_rows_and_stop_at_the_edge():
    image = np.arange(24, dtype=np.uint8).reshape(3, 8)
    block = "i32 0, i32 %s, i32 0, i32 3, i32 1, i32 2"
    assert (
        run_call(f"<8 x i8> @llvm.genx.media.ld.x({block})", "i32 %s", image)
        == [17, 18, 19, None] * 2
    )
    run_call(f"void @llvm.genx.media.st.x({block}, <8 x i8> zeroinitializer)", "i32 %s", image)
    assert image[2].tolist() == [16, 0, 0, 0, 20, 21, 22, 23]


@pytest.mark.parametrize(
    ("result", "size", "count", "expected"),
    [
        ("<2 x i32>", 3, 1, [0x0B0A0908, 0x13121110]),
        ("<2 x i32>", 5, 1, [0x08, 0x10]),
        ("<2 x i32>", 6, 1, [0x0908, 0x1110]),
        ("<2 x i32>", 7, 1, [0x09080000, 0x11100000]),
        ("<4 x i32>", 3, 2, [0x0B0A0908, 0x13121110, 0x0F0E0D0C, 0x17161514]),
        ("<2 x i64>", 4, 1, [0x0F0E0D0C0B0A0908, 0x1716151413121110]),
    ],
)
def test_both_spellings_of_an_lsc_gather_agree_and_a_store_undoes_it(result, size, count, expected):
    data = np.arange(32, dtype=np.uint8)
    public = f"i8 0, i8 0, i16 1, i32 4, i8 {size}, i8 {count}, i8 1, i8 0, <2 x i64> %at"
    internal = f"{ON}, i8 3, i8 {size}, i8 {count}, {CACHE}, i64 %base, <2 x i64> <i64 1, i64 3>, i16 4, i32 4"
    assert (
        at_addresses(
            f"{result} @llvm.genx.lsc.load.stateless.x({ON}, i8 0, {public}, i32 0)", data, [4, 12]
        )
        == expected
    )
    assert (
        at_addresses(
            f"{result} @llvm.vc.internal.lsc.load.ugm.x({internal}, {result} undef)", data, 0
        )
        == expected
    )
    values = f"{result} <{', '.join(f'{result[5:-1]} {n}' for n in expected)}>"
    moved = {3: 4, 4: 8, 5: 1, 6: 2, 7: 2}[size] * count
    for store in (
        f"genx.lsc.store.stateless.x({ON}, i8 4, {public}, {values}, i32 0)",
        f"vc.internal.lsc.store.ugm.x({internal}, {values})",
    ):
        out = np.zeros(32, np.uint8)
        at_addresses(f"void @llvm.{store}", out, [4, 12])
        assert out.tolist() == [i * (8 <= i < 8 + moved or 16 <= i < 16 + moved) for i in range(32)]


def test_lsc_merge_quad_and_block_forms():
    where = "i8 0, i8 0, i16 1, i32 0, i8 3, i8 1, i8 1, i8 {}, <2 x i64> %at, i32 0"
    call = f"<2 x i32> @llvm.genx.lsc.load.merge.stateless.x({MASK}, i8 0, {where.format(0)}, <2 x i32> splat (i32 -1))"
    assert at_addresses(call, dwords(), [4, 8]) == [1, -1]
    for opcode in (0, 2):  # the name alone makes it a quad
        call = f"<4 x i32> @llvm.genx.lsc.load.quad.stateless.x({ON}, i8 {opcode}, {where.format(0b1010)})"
        assert at_addresses(call, dwords(), [0, 16]) == [1, 5, 3, 7]
    call = f"<4 x i32> @llvm.vc.internal.lsc.load.bti.x(<1 x i1> <i1 true>, i8 2, i8 3, i8 4, {CACHE}, i32 %s, i32 8, i16 1, i32 0, <4 x i32> undef)"
    assert run_call(call, "i32 %s", dwords()) == [2, 3, 4, 5]


def test_an_lsc_store_to_shared_memory_is_seen_through_a_pointer():
    body = f"""
    call void @llvm.vc.internal.lsc.store.slm.x({ON}, i8 2, i8 3, i8 1, {CACHE}, i32 0, <2 x i32> <i32 4, i32 0>, i16 1, i32 0, <2 x i32> <i32 1, i32 2>)
    %r = load <2 x i32>, ptr addrspace(3) null
    ret <2 x i32> %r
    """
    assert run("", body, result="<2 x i32>") == [2, 1]


# Memory holds -2, and both lanes bring 5 to it.
@pytest.mark.parametrize(
    ("legacy", "opcode", "middle", "last"),
    [
        ("add", 12, 3, 8), ("sub", 13, -7, -12), ("xchg", 11, 5, 5), ("and", 24, 4, 4),
        ("or", 25, -1, -1), ("xor", 26, -5, -2), ("imin", 14, -2, -2), ("imax", 15, 5, 5),
        ("min", 16, 5, 5), ("max", 17, -2, -2), ("inc", 8, -1, 0), ("dec", 9, -3, -4),
    ],
)  # fmt: skip
def test_atomics_go_lane_by_lane_in_every_spelling(legacy, opcode, middle, last):
    five, undef, zeros = "<2 x i32> splat (i32 5)", "<2 x i32> undef", "<2 x i32> zeroinitializer"
    source = f"{five}, " * (legacy not in ("inc", "dec"))
    calls = [
        f"genx.svm.atomic.{legacy}.x({ON}, <2 x i64> %at, {source}{undef})",
        f"genx.lsc.xatomic.stateless.x({ON}, i8 {opcode}, i8 0, i8 0, i16 1, i32 0, i8 3, i8 1, i8 1, i8 0, <2 x i64> %at, {five}, {undef}, i32 0, {undef})",
        f"vc.internal.lsc.atomic.ugm.x({ON}, i8 {opcode}, i8 3, i8 3, {CACHE}, i64 0, <2 x i64> %at, i16 1, i32 0, {five}, {undef}, {undef})",
    ]
    for call in calls:
        data = np.array([-2], np.int32)
        assert [*at_addresses(f"<2 x i32> @llvm.{call}", data, 0), data[0]] == [-2, middle, last]
    data = np.array([-2], np.int32)
    call = f"<2 x i32> @llvm.genx.dword.atomic.{legacy}.x({ON}, i32 %s, {zeros}, {source}{undef})"
    assert [*run_call(call, "i32 %s", data), data[0]] == [-2, middle, last]


def test_compare_and_swap_takes_its_operands_in_each_familys_order():
    expected, new, undef = "<2 x i32> <i32 0, i32 0>", "<2 x i32> <i32 8, i32 9>", "<2 x i32> undef"
    for call in (
        f"genx.svm.atomic.cmpxchg.x({ON}, <2 x i64> %at, {new}, {expected}, {undef})",
        f"vc.internal.lsc.atomic.ugm.x({ON}, i8 18, i8 3, i8 3, {CACHE}, i64 0, <2 x i64> %at, i16 1, i32 0, {expected}, {new}, {undef})",
    ):
        data = dwords(2)
        assert at_addresses(f"<2 x i32> @llvm.{call}", data, [0, 4]) == [0, 1]
        assert data.tolist() == [8, 1]
    data = dwords(1)
    body = """
    %old = call i32 @_Z29__spirv_AtomicCompareExchangePiiiiii(ptr %p, i32 1, i32 0, i32 0, i32 7, i32 0)
    %r = cmpxchg ptr %p, i32 7, i32 3 seq_cst seq_cst
    ret {i32, i1} %r
    """
    assert (run("ptr %p", body, data, result="{i32, i1}"), data[0]) == ((7, 1), 3)


def test_float_atomics():
    data, undef = np.array([1.5], np.float32), "<2 x float> undef"
    call = f"<2 x float> @llvm.vc.internal.lsc.atomic.ugm.x({ON}, i8 19, i8 3, i8 3, {CACHE}, i64 0, <2 x i64> %at, i16 1, i32 0, <2 x float> splat (float 2.0), {undef}, {undef})"
    assert [*at_addresses(call, data, 0), data[0]] == [1.5, 3.5, 5.5]


def test_llvms_masked_and_bulk_operations():
    data = dwords(4)
    body = f"""
    %at = getelementptr i32, ptr %p, <2 x i32> <i32 3, i32 99>
    %r = call <2 x i32> @llvm.masked.gather.v2i32.v2p0(<2 x ptr> %at, i32 4, {MASK}, <2 x i32> splat (i32 -1))
    %second = getelementptr i32, ptr %p, i32 1
    call void @llvm.memmove.p0.p0.i64(ptr %second, ptr %p, i64 12, i1 false)
    call void @llvm.memset.p0.i64(ptr %p, i8 -1, i64 4, i1 false)
    call void @llvm.masked.store.v2i32.p0(<2 x i32> %r, ptr %second, i32 4, {MASK})
    ret <2 x i32> %r
    """
    assert run("ptr %p", body, data, result="<2 x i32>") == [3, -1]
    assert data.tolist() == [-1, 3, 1, 2]


def block_calls(form, type, blocks, width, height, x, y):
    """One access to an image of 6 rows of 12 words, 16 apart, in each of three spellings."""
    shape, image = f"i8 {blocks}, i16 {width}, i16 {height}", "i64 %base, i32 23, i32 5, i32 31"
    stores, data = form == "store", f"{type} {'splat (i16 -1)' if form == 'store' else 'undef'}"
    action, result = ("store", "void") if stores else ("load", type)
    public = f"<1 x i1> <i1 true>, i8 0, i8 0, i8 2, i8 {1 + (form == 'transpose')}, {shape}, i8 {int(form == 'vnni')}"
    suffix = {"transpose": ".transposed", "vnni": ".vnni"}.get(form, "")
    calls = [
        f"genx.lsc.{action}2d.stateless.x({public}, {image}, i32 {x}, i32 {y}{f', {data}' * stores})",
        f"vc.internal.lsc.{action}.block.2d.ugm{suffix}.x(i1 true, i8 2, {CACHE}, {shape}, {image}, i32 {x - 1}, i32 0, i32 1, i32 {y}, {data})",
        f"genx.lsc.{action}.2d.ugm.desc{suffix.removesuffix('d')}.x(i1 true, {CACHE}, {shape}, <16 x i32> %d, i32 0, i32 {y}, {data})",
    ]
    fields = ", ".join(f"i32 {n}" for n in ["undef", "undef", 23, 5, 31, x, 0, *["undef"] * 9])
    start = f"""
    %wide = bitcast <16 x i32> <{fields}> to <8 x i64>
    %based = insertelement <8 x i64> %wide, i64 %base, i32 0
    %d = bitcast <8 x i64> %based to <16 x i32>
    """
    for call in calls:
        end = (
            f"call void @llvm.{call}" if stores else f"%r = call {type} @llvm.{call}\nret {type} %r"
        )
        yield lambda image, end=end: run("i64 %base", start + end, image, result=result)


@pytest.mark.parametrize("form", ["plain", "transpose", "vnni"])
@pytest.mark.parametrize(
    ("blocks", "width", "x", "y"), [(1, 4, 2, 1), (2, 4, 6, 4), (1, 3, -1, -1)]
)
def test_a_2d_load_pads_with_zero_and_rearranges(form, blocks, width, x, y):
    image = np.arange(1, 97, dtype=np.int16).reshape(6, 16)
    padded, expected = np.pad(image[:, :12], 8), []
    for block in range(blocks):
        tile = padded[8 + y :, 8 + x + block * width :][:4, :width]
        tile = tile.T if form == "transpose" else np.pad(tile, ((0, 0), (0, 4 - width)))
        expected += (
            (tile.reshape(2, 2, 4).transpose(0, 2, 1) if form == "vnni" else tile).ravel().tolist()
        )
        expected += [0] * (-len(expected) % 32)  # each block starts a register
    for load in block_calls(form, f"<{len(expected)} x i16>", blocks, width, 4, x, y):
        assert load(image) == expected


@pytest.mark.parametrize("lanes", [32, 128])
def test_the_length_of_the_result_does_not_move_the_second_block(lanes):
    image = np.arange(1, 97, dtype=np.int16).reshape(6, 16)
    blocks = [np.pad(image[:2, x : x + 4].ravel(), (0, 24)) for x in (0, 4)]
    for load in block_calls("plain", f"<{lanes} x i16>", 2, 4, 2, 0, 0):
        assert load(image) == [*np.ravel(blocks), *[None] * 64][:lanes]


def test_a_2d_store_stops_at_the_edge():
    expected = np.zeros((6, 16), np.int16)
    expected[4:, 10:12] = -1
    for store in block_calls("store", "<16 x i16>", 1, 4, 4, 10, 4):
        store(image := np.zeros((6, 16), np.int16))
        assert image.tolist() == expected.tolist()


def packed(rows, bits):
    """Each row of numbers as dwords, the first number lowest."""
    each = 32 // bits
    flat = [int(x) % 2**bits for x in np.ravel(rows)]
    return [
        sum(x << bits * j for j, x in enumerate(flat[i : i + each]))
        for i in range(0, len(flat), each)
    ]


def dpas(element, c, a, b, a_bits, b_bits, precisions, packs_modes=False):
    (m, k), n, each = a.shape, b.shape[1], 32 // b_bits
    b = packed([b[d : d + each, column] for d in range(0, k, each) for column in range(n)], b_bits)
    a, result = packed(a, a_bits), f"<{m * n} x {element}>"
    parameters = f"{result} %c, <{len(b)} x i32> %b, <{len(a)} x i32> %a"
    modes = [precisions[1], precisions[0], 8, m]
    spelt = ", ".join(f"i32 {x}" for x in (packed(modes, 8) if packs_modes else [*modes, 1, 1]))
    name = "dpas" if packs_modes else "dpas2"
    return run_call(f"{result} @llvm.genx.{name}.x({parameters}, {spelt})", parameters, c, b, a)


@pytest.mark.parametrize("precisions", [(8, 7), (7, 8), (6, 8), (8, 5), (6, 3), (4, 4), (3, 8)])
def test_integer_dpas_is_a_matrix_product(precisions):
    rng, bits = np.random.default_rng(1), [2 ** ((p - 1) // 2) for p in precisions]
    k = 32 if 8 in bits else 64
    a, b = (
        rng.integers(0, 2**size, shape) - 2 ** (size - 1) * (p % 2 == 0)
        for p, size, shape in zip(precisions, bits, [(3, k), (k, 8)], strict=True)
    )
    c = rng.integers(-1000, 1000, (3, 8))
    for packs_modes in (False, True):
        assert dpas("i32", c, a, b, *bits, precisions, packs_modes) == (c + a @ b).ravel().tolist()


@pytest.mark.parametrize(
    ("precision", "element"), [(9, "float"), (10, "float"), (10, "half"), (9, "bfloat")]
)
def test_float_dpas_is_a_matrix_product(precision, element):
    rng = np.random.default_rng(2)
    a, b, c = (rng.integers(-3, 4, shape) / 2 for shape in [(2, 16), (16, 16), (2, 16)])
    a_bits, b_bits = (
        x.astype("f2").view("u2") if precision == 10 else x.astype("f4").view("u4") >> 16
        for x in (a, b)
    )
    assert (
        dpas(element, c, a_bits, b_bits, 16, 16, (precision,) * 2) == (c + a @ b).ravel().tolist()
    )


def test_tf32_dpas_ignores_the_low_bits_of_its_operands():
    rng = np.random.default_rng(3)
    a, b, c = (rng.integers(1, 9, shape) / 2 for shape in [(2, 8), (8, 16), (2, 16)])
    bits = [x.astype("f4").view("u4") | 0x1FFF for x in (a, b)]
    assert dpas("float", c, *bits, 32, 32, (12, 12)) == (c + a @ b).ravel().tolist()


def test_an_undefined_dpas_input_spoils_its_row_or_column():
    parameters = "<16 x i32> %c, <64 x i32> %b, <16 x i32> %a"
    call = f"<16 x i32> @llvm.genx.dpas2.x({parameters}, i32 8, i32 8, i32 8, i32 2, i32 1, i32 1)"
    result = run_call(call, parameters, 0, [0, None, *[0] * 62], [*[0] * 15, None])
    assert result == [0, None, *[0] * 6, *[None] * 8]
