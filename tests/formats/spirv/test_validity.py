"""What is written passes `spirv-val` or is refused, and keeps the modes that decide a result."""

import pytest

import genxpy
from genxpy.formats.spirv import read_spirv, write_spirv
from genxpy.ir import as_int
from genxpy.semantics.float_modes import function_mode
from tests.support.spirv import assemble, call, disassemble, read, round_trip, written

HEAD = """\
OpCapability Addresses
OpCapability Linkage
OpCapability Kernel
OpMemoryModel Physical64 OpenCL
"""


def kernel(body, rest=""):
    head = "define spir_kernel void @k(ptr addrspace(1) %p, i32 %n) {"
    return f'target triple = "spir64"\n{head}\n{body}\nret void\n}}\n{rest}\n'


def declared(result, name, *arguments):
    types = ", ".join(argument.rpartition(" ")[0] for argument in arguments)
    use = f"call {result} @{name}({', '.join(arguments)})"
    return kernel(use if result == "void" else f"%r = {use}", f"declare {result} @{name}({types})")


P = "ptr addrspace(1) %p"
VALID = {
    "a 64-bit atomic load": kernel(f"%r = load atomic i64, {P} seq_cst, align 8"),
    "a 64-bit atomic store": kernel(f"store atomic i64 1, {P} seq_cst, align 8"),
    "a 64-bit exchange": kernel(f"%r = cmpxchg {P}, i64 0, i64 1 seq_cst seq_cst"),
    "an atomic call": declared("i64", "__spirv_AtomicIAdd", P, "i32 1", "i32 0", "i64 3"),
    "a float atomic": declared("half", "__spirv_AtomicFAddEXT", P, "i32 1", "i32 0", "half 1.0"),
    "a weak exchange": declared(
        "i32", "__spirv_AtomicCompareExchangeWeak", P, "i32 1", "i32 0", "i32 0", "i32 1", "i32 2"
    ),
    "a store call": declared("void", "__spirv_Store", P, "i32 42"),
    "a test with an integer result": declared("i8", "__spirv_IsInf", "float 1.0"),
    "a dot product": declared("i32", "__spirv_SDotKHR", "i32 %n", "i32 %n", "i32 0"),
    "a copy to the same type": declared("{i32}", "__spirv_CopyLogical", "{i32} undef"),
    "a broadcast": declared("i32", "__spirv_GroupNonUniformBroadcast", "i32 3", "i32 1", "i32 %n"),
    "an empty copy": declared("void", "llvm.memcpy.p1.p1.i32", P, P, "i32 0", "i1 false"),
    "a called kernel": kernel(
        f"store i32 %n, {P}",
        f"define spir_kernel void @j({P}) {{\ncall spir_kernel void @k({P}, i32 1)\nret void\n}}",
    ),
    "a shader's decoration": kernel(
        "", "@g = addrspace(1) global i32 0, !spirv.Decorations !{!{i32 33, i32 1}}"
    ),
    "a nested constant expression": kernel(
        "", "@g = addrspace(1) global [1 x {ptr}] [{ptr} {ptr inttoptr (i64 8 to ptr)}]"
    ),
}
REFUSED = {
    "cannot be generic": kernel("", "@g = addrspace(4) global i32 0"),
    r"no type \[0 x i32\]": kernel("%a = alloca [0 x i32]"),
    "constant memory": kernel(f"%c = addrspacecast {P} to ptr addrspace(2)"),
    "atomics on single numbers": kernel(f"%r = atomicrmw fadd {P}, <2 x half> undef seq_cst"),
    "cannot call itself": kernel(f"call spir_kernel void @k({P}, i32 1)"),
}


@pytest.mark.parametrize("name", VALID)
def test_the_validator_accepts(name):
    module = genxpy.parse(VALID[name])
    for data in (write_spirv(module), write_spirv(round_trip(module))):
        assert call("spirv-val", "-", stdin=data) == b""


@pytest.mark.parametrize("message", REFUSED)
def test_what_has_no_valid_form_is_refused_with_its_line(message):
    with pytest.raises(genxpy.GenxpyError, match=message) as caught:
        write_spirv(genxpy.parse(REFUSED[message]))
    assert caught.value.line


def with_modes(*modes):
    nodes = [f"!{n} = !{{ptr @k, {mode}}}" for n, mode in enumerate(modes)]
    listed = ", ".join(f"!{n}" for n in range(len(modes)))
    return kernel("", "\n".join([f"!spirv.ExecutionMode = !{{{listed}}}", *nodes]))


@pytest.mark.parametrize(
    "modes",
    [
        ["i32 4463, i32 32", "i32 4460, i32 32"],
        ["i32 5620, i32 16"],
        ["i32 4462, i32 16", "i32 4463, i32 32"],
    ],
)
def test_listed_float_modes_mean_the_same_after_a_round_trip(modes):
    module = genxpy.parse(with_modes(*modes))
    call("spirv-val", "-", stdin=write_spirv(module))
    before, after = (function_mode(m.function("k")) for m in (module, round_trip(module)))
    assert before == after and not before.rounds_to_nearest


def test_other_modes_are_kept_and_unknown_ones_are_named():
    module = genxpy.parse(with_modes("i32 4461, i32 32", "i32 31", "i32 99999"))
    text = disassemble(write_spirv(round_trip(module)))
    assert "SignedZeroInfNanPreserve 32" in text
    assert "ContractionOff" in disassemble(write_spirv(module))
    assert "the execution mode 99999 of @k" in module.warnings[0].message


def test_a_specialization_constant_is_written_as_one_and_can_be_set():
    text = kernel(
        f"%c = call i32 @__spirv_SpecConstant(i32 5, i32 7)\nstore i32 %c, {P}",
        "declare i32 @__spirv_SpecConstant(i32, i32)",
    )
    assert "SpecId 5" in written(text)
    data = write_spirv(genxpy.parse(text))
    assert "store i32 7," in str(read(data))
    assert "store i32 9," in str(read_spirv(data, constants={5: 9}))


@pytest.mark.parametrize(
    ("operation", "value"),
    [
        ("SNegate %a", 7),
        ("SDiv %a %b", -3),
        ("SRem %a %b", -1),
        ("SMod %a %b", 1),
        ("ShiftRightArithmetic %a %b", -2),
        ("ShiftRightLogical %a %b", 0x3FFFFFFE),
        ("Select %less %b %a", 2),
        ("CompositeExtract %swapped 1", -7),
    ],
)
def test_what_is_computed_from_specialization_constants_is_folded(operation, value):
    module = read(
        assemble(f"""{HEAD}OpName %g "g"
        OpName %array "array"
        %u32 = OpTypeInt 32 0
        %bool = OpTypeBool
        %pair = OpTypeVector %u32 2
        %a = OpSpecConstant %u32 4294967289
        %b = OpSpecConstant %u32 2
        %less = OpSpecConstantOp %bool SLessThan %a %b
        %both = OpSpecConstantComposite %pair %a %b
        %swapped = OpSpecConstantOp %pair VectorShuffle %both %both 1 2
        %r = OpSpecConstantOp %u32 {operation}
        %four = OpSpecConstantOp %u32 IMul %b %b
        %row = OpTypeArray %u32 %four
        %ptr = OpTypePointer CrossWorkgroup %u32
        %rows = OpTypePointer CrossWorkgroup %row
        %g = OpVariable %ptr CrossWorkgroup %r
        %array = OpVariable %rows CrossWorkgroup""")
    )
    assert as_int(module.symbol("g").initializer) % 2**32 == value % 2**32
    assert "@array = internal addrspace(1) global [4 x i32] zeroinitializer" in str(module)


def test_an_exported_variable_with_no_initializer_is_zero():
    text = """OpDecorate %n LinkageAttributes "n" Export
        %u32 = OpTypeInt 32 0
        %ptr = OpTypePointer CrossWorkgroup %u32
        %n = OpVariable %ptr CrossWorkgroup"""
    assert read(assemble(HEAD + text)).symbol("n").initializer.is_zero
