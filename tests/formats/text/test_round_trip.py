"""What is read prints back byte for byte, and printed afresh it is the same module to LLVM."""

import subprocess
from pathlib import Path

import pytest

import genxpy
from genxpy.formats import text as reader
from genxpy.formats.text.quick.module import ModuleReader
from genxpy.ir.containers.dialect import Dialect
from genxpy.ir.containers.module import Module
from tests.support.ocloc import STAGES, compile_kernel
from tests.support.places import SAMPLES, accepted, corpus_files, llvm_parse, sample_files, tool

DATA = Path(__file__).parent / "data"


def llvm_14_prints(text):
    bitcode = subprocess.check_output([tool("llvm-as-14"), "-o", "-"], input=text.encode())
    return subprocess.check_output([tool("llvm-dis-14"), "-o", "-"], input=bitcode)


def llvmlite_prints(text):
    return str(llvm_parse(text))


def assert_round_trip(text, judge=llvmlite_prints, name=""):
    module = genxpy.parse(text)
    assert str(module) == text, name
    fresh = module.to_text(reformat=True)
    assert judge(fresh) == judge(text), name
    general = reader.parse(text, quick=False)
    assert str(general) == text, name
    assert general.to_text(reformat=True) == fresh, name
    for ours, theirs in zip(module.definitions, general.definitions, strict=True):
        assert describe(ours) == describe(theirs), name


def describe(function):
    return [(type(op), op.line, op.name, op.use_count) for op in function.instructions]


@pytest.mark.parametrize("files", [corpus_files, sample_files])
def test_every_file_that_llvm_accepts_round_trips(files):
    paths = accepted(files())
    assert len(paths) > 60
    for path in paths:
        assert_round_trip(path.read_text("utf-8"), name=path)


def test_the_whole_current_language_round_trips():
    text = (DATA / "modern.ll").read_text()
    assert_round_trip(text)
    genxpy.verify(genxpy.parse(text))


def test_every_opcode_is_in_the_language_test():
    from genxpy.formats.text.general.keywords import OPCODES

    module = genxpy.load(DATA / "modern.ll")
    assert {op.opcode for f in module.functions for op in f.instructions} == OPCODES


def test_constant_expressions_of_llvm_14_round_trip():
    assert_round_trip((DATA / "typed.ll").read_text(), llvm_14_prints)


@pytest.mark.parametrize("source", ["sort.c", "shapes.cpp"])
@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize(("clang", "judge"), [("14", llvm_14_prints), ("22", llvmlite_prints)])
def test_clang_output_round_trips(source, level, clang, judge):
    command = [tool(f"clang-{clang}"), level, "-g", "-S", "-emit-llvm", DATA / source, "-o", "-"]
    text = subprocess.check_output(command, text=True)
    assert_round_trip(text, judge)
    genxpy.verify(genxpy.parse(text))


@pytest.mark.parametrize("kernel", ["kernels/nested_loops.ll", "esimd/histogram.spv"])
def test_the_four_dumps_of_ocloc_round_trip(kernel):
    dumps = compile_kernel(SAMPLES / kernel, "pvc").dumps
    assert tuple(dumps) == STAGES
    for stage, text in dumps.items():
        assert_round_trip(text, name=stage)


def test_the_quick_reader_needs_no_second_attempt_on_what_llvm_prints():
    for path in sample_files():
        text = path.read_text("utf-8")
        module = Module(None, Dialect.of(text))
        module._lines = text.split("\n")
        assert str(ModuleReader(module).read()) == text


@pytest.mark.parametrize(
    "text",
    [
        "",
        "\n\n",
        "; only a comment",
        "@a = global i8 0 @b = global i8 1 ; two on a line\n",
        "define void @f() { ret void } define void @g() { a: br label %b b: ret void }",
        "define i8 @f(i8 %x)\n{\n  %y = add i8 %x,\n    1\n    , !a !0\n"
        "  ret i8 %y\n  } ; end\n!0 = !{}",
        "declare void @g()\n  nounwind\ndefine void @f() {\n  call void @g()\n    #0\n"
        "  ret void\n}\nattributes #0 = { cold }\n",
        '@s = constant [3 x i8] c"a\nb"\n/* a\n} comment */ !0 = !{!"}\n}"}\n!n = !{!0}\n',
        "define void @f() {\r\n  ret void\n}\r\n",
        "define i8 @f() {\n  %x = add i8 1, 2 ; %y, !dbg !7\n  ret i8 %x\n}\n",
    ],
)
def test_any_layout_round_trips(text):
    assert_round_trip(text)


def test_a_copy_keeps_the_lines_of_the_original():
    module = genxpy.load(SAMPLES / "kernels/chains/region_chains.ll")
    genxpy.run_passes(module, "default")
    copy = reader.copy_module(module)
    assert str(copy) == str(module)
    lines = [[op.line for op in m.function("k").instructions] for m in (module, copy)]
    assert lines[0] == lines[1]
