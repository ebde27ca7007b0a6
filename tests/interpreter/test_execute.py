"""`genxpy.execute`: values in and out, calls, globals and the grid."""
# ruff: noqa: E501 - one instruction a line

import numpy as np
import pytest

import genxpy
from genxpy import GenxpyError
from tests.interpreter.kernels import LOCAL_ID, module, run, run_call


@pytest.mark.parametrize(
    ("type", "given", "back"),
    [
        ("i8", 255, -1),
        ("i1", True, 1),
        ("i200", -(2**150), -(2**150)),
        ("half", 0.1, float(np.float16(0.1))),
        ("bfloat", 257, 256.0),
        ("i32", None, None),
        ("i32", np.array(5), 5),
        ("<2 x float>", np.array(2.5), [2.5, 2.5]),
        ("<3 x i32>", [1, None, np.int8(-3)], [1, None, -3]),
        ("<2 x float>", np.array([1.5, 2]), [1.5, 2.0]),
        ("<2 x i16>", 7, [7, 7]),
        ("<1 x i64>", [2**63], [-(2**63)]),
        ("{i8, [2 x <1 x float>]}", (1, [[2], None]), (1, [[2.0], [None]])),
    ],
)
def test_a_value_comes_back_as_python_spells_it(type, given, back):
    assert run(f"{type} %x", f"ret {type} %x", given, result=type) == back


@pytest.mark.parametrize(
    ("parameters", "arguments", "message"),
    [
        ("i32 %x", [], "takes 1 argument, not 0"),
        ("i8 %x", [256], "does not fit in 8 bits"),
        ("i32 %x", [1.5], "takes an integer"),
        ("float %x", ["1"], "takes a number"),
        ("<4 x i32> %x", [[1, 2]], "has 4 lanes, not 2"),
        ("<2 x i32> %x", ["ab"], "takes a list"),
        ("ptr %x", [[1, 2]], "must be a NumPy array"),
        ("ptr %x", [np.array([None])], "little-endian numbers"),
        ("i16 %x", [np.zeros(4)], "too narrow"),
        ("fp128 %x", [1], "no model"),
    ],
)
def test_a_bad_argument_is_explained(parameters, arguments, message):
    with pytest.raises(GenxpyError, match=message):
        run(parameters, "ret void", *arguments)


@pytest.mark.parametrize(
    "launch",
    [{"groups": 0}, {"local": (1, 1, 1, 1)}, {"local": 2000}, {"groups": "2"}, {"max_steps": 0}],
)
def test_a_bad_launch_is_refused(launch):
    with pytest.raises(GenxpyError, match=r"positive|at most"):
        run("", "ret void", **launch)


def test_an_unknown_or_bodiless_function_is_refused():
    parsed = genxpy.parse("declare void @outside()")
    with pytest.raises(GenxpyError, match="did you mean"):
        genxpy.execute(parsed, "outsid")
    with pytest.raises(GenxpyError, match="no body"):
        genxpy.execute(parsed, "outside")


def test_buffers_change_in_place_even_if_strided_or_overlapping():
    body = "store i32 7, ptr %a\n%x = load i32, ptr %b\nret i32 %x"
    data = np.arange(6, dtype=np.int32)
    assert run("ptr %a, ptr %b", body, data[2:], data[2:4], result="i32") == 7
    assert run("ptr %a, ptr %b", body, data[1::2], data, result="i32") == 0
    assert data.tolist() == [0, 7, 7, 3, 4, 5]
    for first, second in [(data[::2], data[::2]), (data, data[::3]), (data[::-1], data[5:])]:
        data[:] = 0
        assert run("ptr %a, ptr %b", body, first, second, result="i32") == 7 == data.sum()


def test_a_buffer_is_in_row_major_order_whatever_its_strides():
    body = "%x = load <3 x i16>, ptr %a\nstore <2 x i16> zeroinitializer, ptr %a\nret <3 x i16> %x"
    data = np.array([[1, 2], [3, 4]], np.int16)
    assert run("ptr %a", body, data.T, result="<3 x i16>") == [1, 3, 2]
    assert data.tolist() == [[0, 2], [0, 4]]


def test_a_function_is_found_by_its_symbol_or_its_cpp_name():
    parsed = genxpy.parse("define spir_kernel i8 @_ZTSZ4mainE4Blur() { ret i8 1 }")
    (function,) = parsed.functions
    for name in (function, function.label, "Blur", "main::Blur"):
        assert genxpy.execute(parsed, name) == 1
    with pytest.raises(GenxpyError, match="no function @lur"):
        genxpy.execute(parsed, "lur")
    for wrong in (("k.ll", "Blur"), (parsed, np.zeros(2))):
        with pytest.raises(GenxpyError, match="takes a module"):
            genxpy.execute(*wrong)


def test_a_byval_argument_is_its_members_or_its_bytes_and_each_thread_has_a_copy():
    body = "%x = load i32, ptr %s\nstore i32 9, ptr %s\nret i32 %x"
    for given in (3, ([3],), np.array([3], np.int32)):
        assert run("ptr byval({[1 x i32]}) %s", body, given, result="i32", local=2) == [3, 3]
    with pytest.raises(GenxpyError, match="array of its 8 bytes"):
        run("ptr byval(i64) %s", "", np.zeros(1, np.int32))


def test_a_struct_holds_buffers_and_feeds_the_arguments_that_igc_splits_it_into():
    data = np.zeros(1, np.int32)
    parameters = "ptr byval({i32, ptr}) %s, i32 %__arg_lin_.0, ptr %__arg_lin_.8"
    run(parameters, "store i32 %__arg_lin_.0, ptr %__arg_lin_.8", (5, data))
    assert data[0] == 5


@pytest.mark.parametrize(
    ("name", "low", "high"),
    [("IAddCarry", 1, 1), ("ISubBorrow", -5, 0), ("UMulExtended", -6, 2), ("SMulExtended", -6, -1)],
)
def test_spirv_arithmetic_gives_two_results_as_a_struct_or_through_a_pointer(name, low, high):
    assert run_call(f"{{i32, i32}} @__spirv_{name}(i32 -2, i32 3)", "") == (low, high)
    out = np.zeros(2, np.int32)
    run_call(f"void @__spirv_{name}(ptr %p, i32 -2, i32 3)", "ptr %p", out)
    assert out.tolist() == [low, high]


@pytest.mark.parametrize(("name", "result"), [("int_emu.shift.sha.", 10), ("amount", None)])
def test_only_igcs_emulated_shifts_wrap_their_amount(name, result):
    body = f"%{name} = add i32 32, 1\n%r = shl i32 5, %{name}\nret i32 %r"
    assert genxpy.execute(module("", body, "i32", attributes="spir_kernel "), "f") == result


def test_calls_recursion_function_pointers_and_byval():
    rest = """
    define i32 @sum(i32 %n) {
      %done = icmp eq i32 %n, 0
      br i1 %done, label %zero, label %more
    zero: ret i32 0
    more:
      %slot = alloca i32
      store i32 %n, ptr %slot
      %m = sub i32 %n, 1
      %r = call i32 @sum(i32 %m)
      %own = load i32, ptr %slot
      %s = add i32 %r, %own
      ret i32 %s
    }
    define void @clobber(ptr byval(i32) %p) { store i32 0, ptr %p ret void }
    @table = constant [1 x ptr] [ptr @alias]
    @alias = alias i32 (i32), ptr @sum
    """.replace("\n    ", "\n")
    body = """
    %slot = alloca i32
    store i32 %n, ptr %slot
    call void @clobber(ptr byval(i32) %slot)
    %x = load i32, ptr %slot
    %callee = load ptr, ptr @table
    %r = call i32 %callee(i32 %x)
    ret i32 %r
    """
    assert run("i32 %n", body, 2000, result="i32", rest=rest) == 2001000


def test_globals_hold_their_initializers_after_the_constructors():
    rest = """
@text = constant [3 x i8] c"abc"
@pair = global {i8, ptr} {i8 1, ptr getelementptr (i8, ptr @text, i64 2)}
@llvm.global_ctors = appending global [1 x {i32, ptr, ptr}] [{i32, ptr, ptr} {i32 1, ptr @init, ptr null}]
define void @init() { store i8 5, ptr @pair ret void }
"""
    body = """
    %pair = load {i8, ptr}, ptr @pair
    %p = extractvalue {i8, ptr} %pair, 1
    %letter = load i8, ptr %p
    %first = extractvalue {i8, ptr} %pair, 0
    %r = add i8 %first, %letter
    ret i8 %r
    """
    assert run("", body, result="i8", rest=rest, local=2) == [5 + ord("c")] * 2


def test_each_thread_has_its_own_volatile_global_and_all_share_a_device_global():
    rest = '@own = global <1 x i32> zeroinitializer #0\n@all = addrspace(1) global i32 0\nattributes #0 = {"genx_volatile"}'
    body = """
    %x = call <1 x i32> @llvm.genx.vload.v1i32.p0(ptr @own)
    %y = add <1 x i32> %x, <i32 10>
    call void @llvm.genx.vstore.v1i32.p0(<1 x i32> %y, ptr @own)
    %z = load volatile i32, ptr @own
    %turn = atomicrmw add ptr addrspace(1) @all, i32 1 seq_cst
    %r = add i32 %z, %turn
    ret i32 %r
    """
    assert run("", body, result="i32", rest=rest, groups=2, local=2) == [10, 11, 12, 13]


def test_ids_count_x_fastest_in_every_spelling():
    grid = {"groups": (1, 2), "local": (2, 1, 2)}
    local = [[0, 0, 0], [1, 0, 0], [0, 0, 1], [1, 0, 1]]
    assert run_call("<3 x i16> @llvm.genx.local.id16.v3i16()", "", **grid) == local * 2
    assert run_call("i32 @llvm.genx.group.id.y()", "", **grid) == [0] * 4 + [1] * 4
    assert run_call("<3 x i32> @llvm.genx.local.size.v3i32()", "", **grid)[0] == [2, 1, 2]
    assert run_call("<3 x i32> @llvm.genx.group.count.v3i32()", "", **grid)[0] == [1, 2, 1]
    assert run_call("i64 @_Z25__spirv_BuiltInGlobalSizei(i32 1)", "", **grid)[0] == 2
    assert run_call("<8 x i32> @llvm.genx.r0.v8i32()", "", **grid)[4] == [
        None,
        0,
        *[None] * 4,
        1,
        0,
    ]
    name = "@__spirv_BuiltInGlobalInvocationId"
    body, rest = (
        f"%r = load <3 x i64>, ptr addrspace(1) {name}\nret <3 x i64> %r",
        f"{name} = external addrspace(1) constant <3 x i64>",
    )
    assert run("", body, result="<3 x i64>", rest=rest, **grid) == [
        [x, y, z] for y in (0, 1) for x, _, z in local
    ]


def test_a_predefined_register_keeps_what_was_written_to_it():
    body = """
    %a = call <2 x i32> @llvm.genx.write.predef.reg.v2i32.v2i32(i32 8, <2 x i32> <i32 1, i32 2>)
    %b = call <2 x i32> @llvm.genx.write.predef.reg.v2i32.v2i32(i32 8, <2 x i32> <i32 undef, i32 5>)
    %r = call <3 x i32> @llvm.genx.read.predef.reg.v3i32.v3i32(i32 8, <3 x i32> undef)
    ret <3 x i32> %r
    """
    assert run("", body, result="<3 x i32>") == [1, 5, None]


def test_simd_goto_and_join_run_a_loop_for_each_lane():
    body = """
    entry:
    br label %loop
    loop:
    %em = phi <32 x i1> [splat (i1 true), %entry], [%em.next, %loop]
    %rm = phi <4 x i1> [zeroinitializer, %entry], [%rm.next, %loop]
    %x = phi <4 x i32> [%start, %entry], [%x.next, %loop]
    %on = call <4 x i1> @llvm.genx.rdpredregion.v4i1.v32i1(<32 x i1> %em, i32 0)
    %twice = add <4 x i32> %x, %x
    %x.next = select <4 x i1> %on, <4 x i32> %twice, <4 x i32> %x
    %small = icmp ult <4 x i32> %x.next, splat (i32 100)
    %g = call {<32 x i1>, <4 x i1>, i1} @llvm.genx.simdcf.goto.v32i1.v4i1(<32 x i1> %em, <4 x i1> %rm, <4 x i1> %small)
    %em.next = extractvalue {<32 x i1>, <4 x i1>, i1} %g, 0
    %rm.next = extractvalue {<32 x i1>, <4 x i1>, i1} %g, 1
    %none = extractvalue {<32 x i1>, <4 x i1>, i1} %g, 2
    br i1 %none, label %join, label %loop
    join:
    %j = call {<32 x i1>, i1} @llvm.genx.simdcf.join.v32i1.v4i1(<32 x i1> %em.next, <4 x i1> %rm.next)
    %em.after = extractvalue {<32 x i1>, i1} %j, 0
    %all = call i1 @llvm.genx.all.v32i1(<32 x i1> %em.after)
    %r = select i1 %all, <4 x i32> %x.next, <4 x i32> zeroinitializer
    ret <4 x i32> %r
    """
    assert run("<4 x i32> %start", body, [1, 7, 60, 500], result="<4 x i32>") == [
        128,
        112,
        120,
        1000,
    ]


def test_a_generic_pointer_reaches_shared_local_memory():
    body = f"""{LOCAL_ID}
    %own = getelementptr i32, ptr addrspace(3) @slots, i32 %id
    %generic = addrspacecast ptr addrspace(3) %own to ptr addrspace(4)
    store i32 %id, ptr addrspace(4) %generic
    call void @_Z22__spirv_ControlBarrieriii(i32 2, i32 2, i32 272)
    %other = xor i32 %id, 1
    %theirs = getelementptr i32, ptr addrspace(3) @slots, i32 %other
    %r = load i32, ptr addrspace(3) %theirs
    ret i32 %r
    """
    assert run(
        "", body, result="i32", rest="@slots = addrspace(3) global [2 x i32] undef", local=2
    ) == [1, 0]


def test_printf_prints(capsys):
    rest = '@text = constant [25 x i8] c"%d %#x %.1f %s %v2hd %%\\0A\\00"\n@word = constant [3 x i8] c"ok\\00"\n'
    rest += "declare i32 @_Z18__spirv_ocl_printfPc(ptr, ...)"
    arguments = "ptr @text, i32 -1, i8 -1, double 2.5, ptr @word, <2 x i16> <i16 1, i16 undef>"
    run("", f"%r = call i32 (ptr, ...) @_Z18__spirv_ocl_printfPc({arguments})", rest=rest)
    assert capsys.readouterr().out == "-1 0xff 2.5 ok 1,undef %\n"


def test_a_long_chain_of_values_and_blocks_needs_no_recursion():
    steps = [f"br label %b{i}\nb{i}:\n%x{i + 1} = add i32 %x{i}, 1" for i in range(5000)]
    assert run("i32 %x0", "\n".join([*steps, "ret i32 %x5000"]), 1, result="i32") == 5001


def test_a_run_sees_a_change_to_the_module():
    parsed = module("i32 %x", "%r = add i32 %x, 1\nret i32 %r", "i32")
    assert genxpy.execute(parsed, "f", 5) == 6
    add = parsed.function("f").instructions[0]
    add.set_operand(1, add.operands[0])
    assert genxpy.execute(parsed, "f", 5) == 10


@pytest.mark.parametrize(
    ("operation", "result"),
    [
        ("fdiv float -1.0, 3.0", -float(np.nextafter(np.float32(1 / 3), np.float32(0)))),
        ("fsub float 1.0, 0x3D70000000000000", 1 - 2**-24),
        ("fmul float 0x47E0000000000000, 4.0", float(np.finfo(np.float32).max)),
        ("fdiv float 1.0, 0.0", np.inf),
        ("fadd float 1.0, 2.0", 3),
        ("uitofp i32 -1 to float", 2**32 - 256),
        ("sitofp i32 -2147483647 to float", 128 - 2**31),
    ],
)
def test_a_callee_rounds_in_the_mode_that_it_or_its_caller_asks_for(operation, result):
    def call(mode):
        rest = (
            f'define float @g() "CMFloatControl"="{mode}" {{ %r = call float @h() ret float %r }}'
        )
        rest += f"\ndefine float @h() {{ %r = {operation} ret float %r }}"
        return run("", "%r = call float @g()\nret float %r", result="float", rest=rest)

    assert call(48) == result
    up, down = call(16), call(32)  # towards zero is one of these, by the sign
    assert down <= up and result == (up if result < 0 else down)
