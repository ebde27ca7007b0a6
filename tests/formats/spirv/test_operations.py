"""Each operation means the same after the round trip, and after Khronos's reader, under the JIT."""

import random
import re

import pytest

import genxpy
from genxpy.formats.spirv import write_spirv
from tests.support.jit import Jit
from tests.support.spirv import assemble, read, round_trip, translated_back

ORDERS = ("eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle")
FLOAT_ORDERS = "false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true".split()  # noqa: SIM905
# Each has %a and %b as i32, %p and %q as i1, %x and %y as float, and %v and %w as <4 x i8>.
CASES = [
    *(f"%r = {op} i32 %a, %b" for op in ("add", "sub", "mul", "and", "or", "xor")),
    *(f"%r = {op} i32 %a, 7" for op in ("udiv", "sdiv", "urem", "srem", "shl", "lshr", "ashr")),
    *(f"%t = {op} i1 %p, %q; sext i1" for op in ("add", "sub", "mul", "and", "or", "xor")),
    *(f"%t = {op}; zext i1" for op in ("udiv i1 %p, true", "urem i1 %p, true", "shl i1 %p, 0")),
    *(f"%t = icmp {order} i32 %a, %b; zext i1" for order in ORDERS),
    *(f"%t = icmp {order} i1 %p, %q; zext i1" for order in ORDERS),
    *(f"%t = fcmp {order} float %x, %y; zext i1" for order in FLOAT_ORDERS),
    *(f"%t = {op} float %x, 3.0; bitcast float" for op in ("fadd", "fsub", "fmul", "fdiv")),
    *(f"%t = {op} to float; bitcast float" for op in ("uitofp i1 %p", "sitofp i1 %p")),
    *(f"%t = {op} i32 %a to float; bitcast float" for op in ("uitofp", "sitofp")),
    "%t = fneg float %x; bitcast float",
    "%s = uitofp i1 %p to float; %t = fptoui float %s to i1; zext i1",
    "%s = fpext float 0.5 to double; %t = fptrunc double %s to float; bitcast float",
    "%s = zext i32 %a to i64; %u = mul i64 %s, -4294967297; %t = lshr i64 %u, 30; trunc i64",
    "%s = trunc <4 x i8> %v to <4 x i1>; %t = sext <4 x i1> %s to <4 x i8>; bitcast <4 x i8>",
    "%s = icmp ult <4 x i8> %v, %w; %t = select <4 x i1> %s, <4 x i8> %v, <4 x i8> <i8 1, i8 -2, "
    "i8 3, i8 4>; bitcast <4 x i8>",
    "%t = select i1 %p, <4 x i8> %v, <4 x i8> %w; bitcast <4 x i8>",
    "%t = shufflevector <4 x i8> %v, <4 x i8> %w, <4 x i32> <i32 7, i32 0, i32 4, i32 2>; "
    "bitcast <4 x i8>",
    "%i = and i32 %b, 3; %e = extractelement <4 x i8> %v, i32 %i; "
    "%t = insertelement <4 x i8> %w, i8 %e, i32 1; bitcast <4 x i8>",
    "%e = extractelement <4 x i8> %v, i32 2; %t = insertelement <4 x i8> %w, i8 %e, i1 %p; "
    "bitcast <4 x i8>",
    "%s = insertvalue {i8, [2 x i32]} {i8 1, [2 x i32] [i32 5, i32 6]}, i32 %a, 1, 0; "
    "%r = extractvalue {i8, [2 x i32]} %s, 1, 0",
    "%r = freeze i32 %a",
    "%m = alloca i32, i32 2; %n = getelementptr i8, ptr %m, i32 4; store i32 %a, ptr %m; "
    "store i32 %b, ptr %n; %s = select i1 %p, ptr %m, ptr %n; %r = load i32, ptr %s",
    "%m = alloca {i8, i32}; %n = getelementptr {i8, i32}, ptr %m, i32 0, i32 1; %h = alloca ptr; "
    "store ptr %n, ptr %h; store <4 x i8> %v, ptr %n; %s = load ptr, ptr %h; %r = load i32, ptr %s",
    "%i = and i32 %a, 1; %m = getelementptr [2 x ptr], ptr @links, i32 0, i32 %i; "
    "%n = load ptr, ptr %m; %r = load i32, ptr %n",
    "%m = alloca i32; %s = select i1 %p, ptr %m, ptr null; %t = icmp eq ptr %s, null; zext i1",
    "%s = select i1 %p, ptr @twice, ptr @same; %r = call i32 %s(i32 %a)",
    "%m = alloca [3 x i32]; call void @llvm.memset.p0.i64(ptr %m, i8 3, i64 12, i1 false); "
    "call void @llvm.memcpy.p0.p0.i64(ptr %m, ptr @table, i64 6, i1 false); "
    "%n = getelementptr i32, ptr %m, i32 1; %r = load i32, ptr %n",
    "%r = call i32 @llvm.bswap.i32(i32 %a)",
    "%r = call i32 @llvm.fshl.i32(i32 %a, i32 %b, i32 5)",
    "%r = call i32 @llvm.abs.i32(i32 %a, i1 false)",
    *(
        f"%r = call i32 @llvm.{name}(i32 %a, i32 %b)"
        for name in ("smax.i32", "umin.i32", "usub.sat.i32", "scmp.i32.i32", "ucmp.i32.i32")
    ),
    *(f"%r = call i32 @llvm.{name}.sat.i32(i32 %a, i32 %b)" for name in ("sadd", "ssub")),
    "%t = call float @llvm.copysign.f32(float %x, float %y); bitcast float",
    *(
        f"%n = xor i32 %a, %b; %z = bitcast i32 %n to float; "
        f"%t = call i1 @llvm.is.fpclass.f32(float %z, i32 {classes}); zext i1"
        for classes in (*(1 << bit for bit in range(10)), 0, 519)
    ),
    *(
        f"%t = call i8 @llvm.vector.reduce.{name}.v4i8(<4 x i8> %v); zext i8"
        for name in ("add", "mul", "and", "or", "xor", "smax", "smin", "umax", "umin")
    ),
    *(
        f"%s = call {{i32, i1}} @llvm.{sign}{name}.with.overflow.i32(i32 %a, i32 %b); "
        "%t = extractvalue {i32, i1} %s, 1; zext i1"
        for sign in "su"
        for name in ("add", "sub", "mul")
    ),
    *(
        f"%s = call float @llvm.{name}.f32(float %x, float %y); %n = fcmp uno float %s, %s; "
        "%t = select i1 %n, float 7.0, float %s; bitcast float"
        for name in ("maximum", "minimum")
    ),
]
ATOMIC_CASES = [
    f"%m = alloca i32; store atomic i32 %a, ptr %m release, align 4; %o = {operation}; "
    "%r = load atomic i32, ptr %m acquire, align 4"
    for operation in (
        *(f"atomicrmw {name} ptr %m, i32 %b seq_cst" for name in ("xchg", "sub", "max", "umin")),
        "cmpxchg ptr %m, i32 %b, i32 9 acq_rel monotonic",
    )
]
PROLOGUE = """
  %p = trunc i32 %a to i1
  %q = trunc i32 %b to i1
  %x = bitcast i32 %a to float
  %y = bitcast i32 %b to float
  %v = bitcast i32 %a to <4 x i8>
  %w = bitcast i32 %b to <4 x i8>
"""
GLOBALS = """
@links = internal constant [2 x ptr] [ptr @table, ptr getelementptr (i8, ptr @table, i64 8)]
@table = internal constant [3 x i32] [i32 11, i32 -12, i32 13]
define internal i32 @same(i32 %a) { ret i32 %a }
define internal i32 @twice(i32 %a) {
  %r = add i32 %a, %a
  ret i32 %r
}
"""
EDGES = [0, 1, 2, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF, 0x7FC00000, 0x3F800000, 0x7F800000, 0x10000]


def module_text(cases):
    functions, declarations = [], {}
    for number, case in enumerate(cases):
        lines = case.split("; ")
        if not lines[-1].startswith("%"):
            lines[-1] = f"%r = {lines[-1]} %t to i32"
        body = PROLOGUE + "".join(f"  {line}\n" for line in lines)
        functions.append(f"define i32 @f{number}(i32 %a, i32 %b) {{{body}  ret i32 %r\n}}\n")
        for head, arguments in re.findall(r"call (.* @llvm[\w.]+)\((.*)\)", body):
            types = [argument.rpartition(" ")[0] for argument in arguments.split(", ")]
            declarations[f"declare {head}({', '.join(types)})\n"] = None
    return "".join([GLOBALS, *functions, *declarations])


def assert_same_results(cases, before, after):
    rng, jits = random.Random(2), [Jit(before), Jit(after)]
    pairs = [(a, b) for a in EDGES for b in EDGES]
    pairs += [(rng.getrandbits(32), rng.getrandbits(32)) for _ in range(10)]
    for number, case in enumerate(cases):
        for pair in pairs:
            assert len({jit.call(f"f{number}", *pair) for jit in jits}) == 1, (case, pair)


def test_each_operation_keeps_its_result_through_our_reader():
    text = module_text(CASES + ATOMIC_CASES)
    back = round_trip(genxpy.parse(text))
    assert_same_results(CASES + ATOMIC_CASES, text, str(back))
    assert_same_results(CASES + ATOMIC_CASES, text, str(round_trip(back)))


def test_each_operation_keeps_its_result_through_khronos_reader(tmp_path):
    # That reader makes OpenCL calls of these, for which the JIT has no bodies.
    cases = [case for case in CASES if not re.search("fcmp (ord|uno)|imum", case)]
    text = module_text(cases)
    assert_same_results(cases, text, translated_back(write_spirv(genxpy.parse(text)), tmp_path))


@pytest.mark.parametrize(
    ("code", "a", "b", "result"),
    [
        ("%r = OpSMod %int %a %b", -7, 3, 2),
        ("%r = OpSMod %int %a %b", 7, -3, -2),
        ("%r = OpSMod %int %a %b", 6, -3, 0),
        ("%r = OpSNegate %int %a", 5, 0, -5),
        ("%r = OpNot %int %a", 5, 0, -6),
        ("%r = OpBitCount %int %a", 7, 0, 3),
        ("%c = OpCopyObject %int %b\n%r = OpISub %int %a %c", 7, 2, 5),
        ("%c = OpUConvert %byte %b\n%r = OpShiftLeftLogical %int %a %c", 3, 258, 12),
        (
            "%p = OpCompositeConstruct %int2 %a %b\n%t = OpCompositeConstruct %int3 %b %p\n"
            "%s = OpVectorShuffle %int2 %p %t 3 1\n%r = OpCompositeExtract %int %s 0",
            *(8, 9, 8),
        ),
        (
            "%p = OpCompositeConstruct %int2 %a %b\n%s = OpCompositeConstruct %box %p\n"
            "%t = OpCompositeInsert %box %b %s 0 0\n%r = OpCompositeExtract %int %t 0 0",
            *(8, 9, 9),
        ),
        (
            "%p = OpCompositeConstruct %int2 %a %b\n%q = OpCompositeConstruct %int2 %a %a\n"
            "%e = OpIEqual %bool2 %p %q\n%y = OpAny %bool %e\n%l = OpAll %bool %e\n"
            "%n = OpLogicalEqual %bool %y %l\n%r = OpSelect %int %n %a %b",
            *(8, 9, 9),
        ),
    ],
)
def test_what_only_other_writers_use_means_what_the_specification_says(code, a, b, result):
    text = f"""
        OpCapability Kernel
        OpMemoryModel Physical64 OpenCL
        OpDecorate %f LinkageAttributes "f" Export
        %bool = OpTypeBool
        %byte = OpTypeInt 8 0
        %int = OpTypeInt 32 0
        %bool2 = OpTypeVector %bool 2
        %int2 = OpTypeVector %int 2
        %int3 = OpTypeVector %int 3
        %box = OpTypeStruct %int2
        %type = OpTypeFunction %int %int %int
        %f = OpFunction %int None %type
        %a = OpFunctionParameter %int
        %b = OpFunctionParameter %int
        %entry = OpLabel
        {code}
        OpReturnValue %r
        OpFunctionEnd
    """
    assert Jit(str(read(assemble(text)))).call("f", a, b) == result % 2**32


@pytest.mark.parametrize("bits", [8, 32, 48, 64])
def test_leading_zeros_are_counted_by_genxs_own_instruction(bits):
    text = f"""declare i{bits} @llvm.ctlz.i{bits}(i{bits}, i1)
    define i{bits} @f(i{bits} %a) {{
      %r = call i{bits} @llvm.ctlz.i{bits}(i{bits} %a, i1 false)
      ret i{bits} %r
    }}"""
    back = round_trip(genxpy.parse(text))
    assert "ctlz" not in str(back)
    for value in (0, 1, 0x55, 1 << bits - 2, (1 << bits // 2) + 1):
        assert genxpy.execute(back, "f", value) == bits - value.bit_length()
