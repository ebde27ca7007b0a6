"""The constant folder."""

import random
import subprocess
import sys

import pytest

from genxpy.formats.text import parse
from genxpy.ir import ConstantFloat, ConstantInt, FloatType, Poison, aggregate
from genxpy.semantics import fold
from tests.semantics import llvm_cases
from tests.semantics.cases import call, evaluate, lanes_of


def folded(instruction, rest="", attributes=""):
    text = f"define void @f() {attributes} {{\n  %r = {instruction}\n  ret void\n}}\n{rest}"
    result = fold(parse(text).function("f").instructions[0])
    return result and str(result)


def folded_call(name, result, *arguments):
    types = ", ".join(a[: a.index(">") + 1] if a[0] == "<" else a.split()[0] for a in arguments)
    return folded(
        f"call {result} @{name}({', '.join(arguments)})", f"declare {result} @{name}({types})"
    )


def constant_of(type, lanes):
    kind = ConstantFloat if isinstance(type.scalar, FloatType) else ConstantInt
    scalars = [Poison(type.scalar) if x == "poison" else kind(type.scalar, x) for x in lanes]
    return scalars[0] if type is type.scalar else aggregate(type, scalars)


def test_a_fold_is_the_constant_that_the_interpreter_computes():
    rng, count = random.Random(12), 0
    for case in (case for family in llvm_cases.EXACT.values() for case in family()):
        if "ptr" not in str(case):
            op, inputs = case.op(), case.inputs(rng)
            result = evaluate(op, inputs)
            for argument, lanes in zip(op.function.arguments, inputs, strict=True):
                argument.replace_uses_with(constant_of(argument.type, lanes))
            constant = fold(op)
            if result is None or not any(t in str(case) for t in ("half", "float", "double")):
                assert (constant is None) == (result is None), str(op)
            if constant:
                assert constant is constant_of(op.type, lanes_of(result)), str(op)
                count += 1
    assert count > 500


@pytest.mark.parametrize(
    ("instruction", "expected"),
    [
        ("add i200 -1, 2", "i200 1"),
        ("add nsw i8 127, 1", "i8 poison"),
        ("shl i8 1, 8", "i8 poison"),
        ("add i8 undef, 1", "i8 undef"),
        ("add i8 poison, 1", "i8 poison"),
        ("fadd float 1.5, 2.25", "float 3.750000e+00"),
        ("fadd fast half 1.0, 0xH1400", "half 0xH3C01"),
        ("fneg float 0x7FF8000000000000", "float 0xFFF8000000000000"),
        ("icmp eq ptr null, null", "i1 true"),
        ("extractvalue {i8, [2 x i8]} {i8 1, [2 x i8] [i8 2, i8 3]}, 1, 1", "i8 3"),
        ("insertvalue {i8, i8} undef, i8 4, 1", "{ i8, i8 } { i8 undef, i8 4 }"),
        ("insertelement <2 x i8> undef, i8 4, i32 0", "<2 x i8> <i8 4, i8 undef>"),
        (
            "bitcast <2 x i16> <i16 undef, i16 1> to <4 x i8>",
            "<4 x i8> <i8 undef, i8 undef, i8 1, i8 0>",
        ),
        # None of these can be just anything, so none may become undef.
        ("and i8 undef, 15", "i8 0"),
        ("or i8 undef, 1", "i8 1"),
        ("mul i8 undef, 2", "i8 0"),
        ("udiv i8 undef, 3", "i8 0"),
        ("sext i1 undef to i8", "i8 0"),
        ("sitofp i8 undef to float", "float 0.000000e+00"),
        ("select i1 undef, i1 true, i1 false", "i1 false"),
        ("freeze i8 poison", "i8 0"),
        ("bitcast <2 x i8> <i8 1, i8 undef> to i16", "i16 1"),
    ],
)
def test_folds(instruction, expected):
    assert folded(instruction) == expected


@pytest.mark.parametrize(
    "instruction",
    [
        "udiv i8 1, 0",
        "srem <2 x i8> <i8 1, i8 -128>, <i8 1, i8 -1>",
        "udiv i8 1, undef",
        "sdiv i8 1, poison",
        "fdiv float 0.0, 0.0",
        "fmul float 0x3810000000000000, 0.5",
        "fadd half 0xH0001, 1.0",
        "fcmp oeq half 0xH0001, 0.0",
        "fadd fp128 0xL00000000000000000000000000000000, 0xL00000000000000000000000000000000",
        "ptrtoint ptr @f to i64",
        "inttoptr i64 8 to ptr",
        "addrspacecast ptr addrspace(3) null to ptr addrspace(4)",
        "add <vscale x 2 x i8> zeroinitializer, zeroinitializer",
        "load i8, ptr null",
    ],
)
def test_does_not_fold(instruction):
    assert folded(instruction) is None


@pytest.mark.parametrize("name", ["exp", "log", "sin", "rsqrt", "inv", "sqrt", "constantf"])
def test_does_not_fold_what_is_approximated_or_there_for_the_code_generator(name):
    assert folded_call(f"llvm.genx.{name}.f32", "float", "float 4.0") is None
    assert folded_call("llvm.genx.ieee.sqrt.f32", "float", "float 4.0") == "float 2.000000e+00"


def test_absi_folds_as_intel_describes_it_and_not_as_igc_folds_it():
    result = folded_call("llvm.genx.absi.v3i8", "<3 x i8>", "<3 x i8> <i8 -5, i8 5, i8 -128>")
    assert result == "<3 x i8> <i8 5, i8 5, i8 -128>"


def test_fmuladd_folds_only_where_fusing_makes_no_difference():
    assert (
        folded_call("llvm.fmuladd.f16", "half", "half 2.0", "half 3.0", "half 1.0")
        == "half 0xH4700"
    )
    assert (
        folded_call("llvm.fmuladd.f16", "half", "half 0xH3C01", "half 0xH3BFF", "half -1.0") is None
    )


def test_nothing_that_rounds_is_folded_where_the_rounding_mode_may_differ():
    towards_zero = 'define void @k() "VCFloatControl"="48" { ret void }'
    writes_control = call(
        "llvm.genx.write.predef.reg", "i32", extra=["i32 14", "i32 0"], overloads=["i32"]
    )
    for rest in (towards_zero, writes_control.text("g") + writes_control.declaration):
        assert folded("fdiv float 1.0, 3.0", rest) is None
        assert folded("fcmp olt float 1.0, 3.0", rest) == "i1 true"
    assert folded("sitofp i32 16777217 to float", attributes="strictfp") is None
    assert folded("fdiv float 1.0, 3.0", attributes='"VCFloatControl"="0"')


def test_a_function_with_a_body_is_not_taken_for_the_built_in_of_its_name():
    body = "define i32 @__spirv_ocl_clz(i32 %x) { ret i32 7 }"
    assert folded("call i32 @__spirv_ocl_clz(i32 1)", body) is None
    assert folded_call("_Z15__spirv_ocl_clzi", "i32", "i32 1") == "i32 31"
    assert folded_call("add", "i32", "i32 1", "i32 1") is None


def test_importing_the_folder_does_not_import_numpy():
    code = "import sys, genxpy.semantics; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_a_sum_keeps_the_defined_part_of_an_operand():
    assert folded("add i16 bitcast (<2 x i8> <i8 undef, i8 1> to i16), 0") == "i16 256"
