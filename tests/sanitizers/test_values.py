"""NaNs, infinities, unwritten bytes and undefined lanes, from where they start to where they go."""
# ruff: noqa: E501 - one instruction a line

import numpy as np
import pytest

from tests.sanitizers.device import kernel, when

SLOT = "ptr addrspace(3) null"
LOAD = "%x = load <4 x float>, ptr %in, align 4\n"
SQUARE = LOAD + "%big = fmul <4 x float> %x, %x ; square\n"
ONES = "splat (float 1.0)"


def floats(gpu, body, values=(1, 1e30, 2, 3), **launch):
    given, out = (gpu.allocate(np.array(v, np.float32)) for v in (values, [0] * 4))
    return gpu.launch(kernel("ptr %in, ptr %out", body), given, out, **launch)


def store(value):
    return f"store <4 x float> {value}, ptr %out, align 4 ; store"


@pytest.mark.parametrize(
    "way",
    [
        "%r = fadd <4 x float> %big, %x",
        "%r = shufflevector <4 x float> %x, <4 x float> %big, <4 x i32> <i32 0, i32 1, i32 2, i32 5>",
        "%i = bitcast <4 x float> %big to <8 x i16>\n%r = bitcast <8 x i16> %i to <4 x float>",
        "%a = alloca <4 x float>\nstore <4 x float> %big, ptr %a\n%r = load <4 x float>, ptr %a",
        f"store <4 x float> %big, {SLOT}\n%r = load <4 x float>, {SLOT}",
        "%h = fptrunc <4 x float> %big to <4 x half>\n%r = fpext <4 x half> %h to <4 x float>",
    ],
)
def test_an_overflow_is_blamed_on_its_line_whichever_way_it_goes_to_a_buffer(gpu, way):
    assert floats(gpu, f"{SQUARE}{way}\n{store('%r')}") == ["non-finite at square (warning)"]
    assert gpu.mentioned() == {"the store": "store"}
    assert gpu.errors[0].lane == 1


def test_a_nan_is_blamed_where_it_is_made_with_the_overflow_before_it(gpu):
    body = f"{SQUARE}%r = fdiv <4 x float> %big, %big ; ratio\n{store('%r')}"
    assert floats(gpu, body) == ["non-finite at ratio (warning)"]
    assert list(gpu.mentioned().values()) == ["store", "square"]


@pytest.mark.parametrize(
    "way",
    [
        f"%r = fdiv <4 x float> {ONES}, %big",
        "%r = insertelement <4 x float> %big, float 0.0, i32 1",
        f"%less = fcmp olt <4 x float> %big, {ONES}\n%r = select <4 x i1> %less, <4 x float> %big, <4 x float> splat (float 0xFFF0000000000000)",
    ],
)
def test_an_overflow_that_is_absorbed_is_a_note(gpu, way):
    assert floats(gpu, f"{SQUARE}{way}\n{store('%r')}") == ["non-finite at square (note)"]


def test_what_was_not_finite_to_begin_with_is_no_fault(gpu):
    body = f"{LOAD}%r = fadd <4 x float> %x, {ONES}\n{store('%r')}"
    assert floats(gpu, body, (-np.inf, np.nan, np.inf, 0)) == []
    body = f"{LOAD}%r = fsub <4 x float> %x, %x ; difference\n{store('%r')}"
    assert floats(gpu, body, (0, np.nan, 0, 0)) == []
    assert floats(gpu, body, (0, -np.inf, 0, 0)) == ["non-finite at difference (warning)"]


def test_a_matrix_product_that_overflows_is_an_origin_and_one_of_an_infinity_is_none(gpu):
    body = """%a = load <8 x i32>, ptr %in, align 4
    %b = shufflevector <8 x i32> %a, <8 x i32> undef, <128 x i32> zeroinitializer
    %r = call <16 x float> @llvm.genx.dpas2.v16f32.v16f32.v128i32.v8i32(<16 x float> zeroinitializer, <128 x i32> %b, <8 x i32> %a, i32 9, i32 9, i32 8, i32 1, i32 0, i32 0) ; product
    store <16 x float> %r, ptr %out, align 4"""
    for bfloat, found in ((0x7F80, []), (0x7F00, ["non-finite at product (warning)"])):
        given, out = gpu.allocate(np.full(16, bfloat, np.uint16)), gpu.allocate([0] * 16)
        assert gpu.launch(kernel("ptr %in, ptr %out", body), given, out) == found


READ = "%v = load <4 x i32>, ptr %in, align 4 ; read\n"
LAST = READ + "%last = extractelement <4 x i32> %v, i32 3\n"
COPY = kernel("ptr %in, ptr %out", READ + "store <4 x i32> %v, ptr %out, align 4 ; store")


def half_written(gpu):
    made = gpu.allocate([0] * 4, "device")
    gpu.copy(made, None, 8)
    return made


@pytest.mark.parametrize(
    ("use", "fate"),
    [
        ("%sum = add i32 %last, 1\nstore i32 %sum, ptr %out ; use", "reach byte 0 of shared allocation 2"),
        (when("%last", 0, "").replace("\n    then", " ; use\n    then"), "decide a branch"),
        ("%at = getelementptr i32, ptr %out, i32 %last\nstore i32 1, ptr %at ; use", "decide an address"),
        (f"store i32 %last, {SLOT}\n%again = load i32, {SLOT}\nstore i32 %again, ptr %out ; use", "reach"),
    ],
)  # fmt: skip
def test_unwritten_bytes_are_blamed_on_their_read_when_they_matter(gpu, use, fate):
    given, out = half_written(gpu), gpu.allocate([0])
    assert gpu.launch(kernel("ptr %in, ptr %out", LAST + use), given, out) == [
        "uninitialized-read at read"
    ]
    assert (
        f"byte 8 of device allocation 1, which nobody wrote; such bytes {fate}"
        in gpu.errors[0].message
    )
    assert list(gpu.mentioned().values()) == ["use"]


def test_unwritten_lanes_that_are_masked_away_do_no_harm(gpu):
    body = f"""{READ}%kept = select <4 x i1> <i1 1, i1 1, i1 0, i1 0>, <4 x i32> %v, <4 x i32> zeroinitializer
    %cleared = and <4 x i32> %v, <i32 -1, i32 -1, i32 0, i32 0>
    %sum = add <4 x i32> %kept, %cleared
    store <4 x i32> %sum, ptr %out, align 4"""
    assert (
        gpu.launch(kernel("ptr %in, ptr %out", body), half_written(gpu), gpu.allocate([0] * 4))
        == []
    )


def test_unwritten_bytes_may_move_within_the_device_until_the_host_takes_them(gpu):
    given, out, third = half_written(gpu), *(gpu.allocate([0] * 4, "device") for _ in "ab")
    assert gpu.launch(COPY, given, out) == []
    gpu.copy(None, given, 16)
    gpu.copy(None, out, 8)
    gpu.copy(third, out, 12, at=4)
    gpu.copy(None, third, 4)
    assert gpu.found() == []
    gpu.copy(None, third, 4, at=4)
    assert gpu.found() == ["uninitialized-read at read"]


def test_a_kernel_or_a_copy_writes_memory_for_later_launches(gpu):
    first, second = (gpu.allocate([0] * 4, "device") for _ in "ab")
    gpu.launch(COPY, gpu.allocate([0] * 4), first)
    gpu.copy(second, first, 16)
    assert gpu.launch(COPY, second, gpu.allocate([0] * 4)) == []


def test_local_memory_starts_unwritten_and_a_read_that_is_only_early_is_a_race(gpu):
    read = when("%id", 0, f"%x = load i32, {SLOT} ; read\nstore i32 %x, ptr %out")
    parsed = kernel("ptr %out", read + when("%id", 1, f"store i32 0, {SLOT} ; write"))
    assert gpu.launch(parsed, gpu.allocate([0]), local=2) == ["slm-race at write"]
    assert gpu.launch(parsed, gpu.allocate([0]))[1:] == ["uninitialized-read at read"]


def test_the_run_goes_on_after_an_undefined_lane_is_stored_or_used(gpu):
    body = """%v = insertelement <2 x i32> undef, i32 1, i32 0
    store <2 x i32> %v, ptr %out, align 4 ; store
    %lane = extractelement <2 x i32> %v, i32 1
    switch i32 %lane, label %next [] ; branch
    next:
    %back = load <2 x i32>, ptr %out, align 4
    %more = add <2 x i32> %back, <i32 1, i32 1>
    store <2 x i32> %more, ptr %out, align 4"""
    found = gpu.launch(kernel("ptr %out", body), out := gpu.allocate([0, 0]))
    assert sorted(found) == ["undefined-store at store (note)", "undefined-use at branch"]
    assert out.data[0] == 2


def test_an_access_to_freed_memory_names_the_allocation(gpu):
    gpu.free(freed := gpu.allocate([0] * 4, "device"))
    assert gpu.launch(COPY, freed.base + 4, gpu.allocate([0] * 4)) == ["use-after-free at read"]
    assert "read of byte 4 of device allocation 1, which was freed" in gpu.errors[0].message
    assert gpu.launch(COPY, freed.end + 64, gpu.memory[0])[1:] == ["out-of-bounds at read"]


def test_a_launch_goes_on_after_an_access_that_just_misses_its_allocation(gpu):
    body = f"""%before = getelementptr i32, ptr %in, i32 -1
    %v = load <4 x i32>, ptr %before, align 4 ; read
    store <4 x i32> %v, {SLOT} ; local
    %more = add <4 x i32> %v, splat (i32 10)
    store <4 x i32> %more, ptr %out, align 4 ; write"""
    parsed = kernel("ptr %in, ptr %out", f"call void @llvm.genx.slm.init(i32 8)\n{body}")
    found = gpu.launch(parsed, gpu.allocate([1, 2]), out := gpu.allocate([0] * 3), groups=3)
    assert found == [f"out-of-bounds at {name}" for name in ("read", "local", "write")]
    assert "read of bytes -4..11 of shared allocation 1, which has 8" in gpu.errors[0].message
    assert "write of bytes 0..15 of shared local memory, which has 8" in gpu.errors[1].message
    assert out.data.view("i4").tolist() == [10, 11, 12]


def test_a_buffer_starts_unwritten_until_the_host_has_mapped_it(gpu):
    first, second, out = (gpu.allocate([0] * 4, "buffer") for _ in "abc")
    gpu.copy(first, first, 16)
    assert gpu.launch(COPY, first, out) == []
    assert gpu.launch(COPY, second, out) == []
    gpu.copy(None, out, 16)
    assert gpu.found() == ["uninitialized-read at read"]


def test_an_output_that_was_cleared_can_still_get_unwritten_bytes(gpu):
    out = gpu.allocate([0] * 4, "device")
    gpu.copy(out, None, 16)
    gpu.launch(COPY, half_written(gpu), out)
    gpu.copy(None, out, 16)
    assert gpu.found() == ["uninitialized-read at read"]


@pytest.mark.parametrize(
    ("kept", "found"), [("%v", []), ("%twice", ["uninitialized-read at read"])]
)
def test_unwritten_bytes_may_be_put_back_round_a_masked_tail(gpu, kept, found):
    body = f"""{READ}{"%twice = add <4 x i32> %v, %v" * (kept != "%v")}
    %new = select <4 x i1> <i1 1, i1 1, i1 1, i1 0>, <4 x i32> zeroinitializer, <4 x i32> {kept}
    store <4 x i32> %new, ptr %in, align 4"""
    gpu.launch(kernel("ptr %in", body), given := half_written(gpu))
    gpu.copy(None, given, 16)
    assert gpu.found() == found


def test_untouched_shared_memory_is_unwritten_for_the_first_launch_that_is_given_it(
    gpu, monkeypatch
):
    given, other, out = (gpu.allocate([0] * 4) for _ in "abc")
    monkeypatch.setattr(type(given), "untouched", lambda it: [slice(8, 16)] * (it is given))
    assert gpu.launch(COPY, other, out) == []
    assert gpu.launch(COPY, given, out) == ["uninitialized-read at read"]
    assert "byte 8 of shared allocation 1, which nobody wrote" in gpu.errors.pop().message
    assert gpu.launch(COPY, given, out) == []  # the host may have written since


def test_an_atomic_update_of_unwritten_bytes_leaves_them_unwritten(gpu):
    total = gpu.allocate([0], "device")
    gpu.launch(kernel("ptr %p", "atomicrmw add ptr %p, i32 1 monotonic ; add"), total, groups=2)
    gpu.copy(None, total, 4)
    assert gpu.found() == ["uninitialized-read at add"]


def test_a_nan_is_found_after_any_number_of_harmless_ones(gpu):
    harmless = "".join(
        f"%n{i} = fsub <4 x float> %x, %x\nfcmp ord <4 x float> %n{i}, %x\n" for i in range(70)
    )
    body = f"{LOAD}{harmless}%r = fsub <4 x float> %x, %x\n{store('%r')}"
    found = floats(gpu, body, (0, np.inf, 0, 0))
    assert sum(each.endswith("(warning)") for each in found) == 1
