from concurrent.futures import ThreadPoolExecutor

import pytest

import genxpy
from genxpy import Builder, GenxpyError, ir
from tests.support.places import ROOT

USE_BEFORE_DEFINITION = """\
define i32 @f(i32* %p) {
  %a = add i32 %b, 1
  %b = load i32, i32* %p
  ret i32 %a
}
"""
DEBUG_FLAG = '!llvm.module.flags = !{!0}\n!0 = !{i32 2, !"Debug Info Version", i32 3}\n'


def refusal(module):
    with pytest.raises(GenxpyError) as caught:
        genxpy.verify(genxpy.parse(module) if isinstance(module, str) else module)
    return caught.value


@pytest.mark.parametrize("tail", ["", DEBUG_FLAG])
def test_a_verifier_error_gets_its_line(tail):
    error = refusal(USE_BEFORE_DEFINITION + tail)
    assert "does not dominate" in error.message
    assert error.line == 2


def test_a_misspelt_attribute_is_kept_by_the_reader_and_refused_by_llvm():
    assert refusal("\ndeclare void @f() nounwnd\n").line == 2


def test_pointee_types_must_agree_as_read():
    error = refusal("define void @f(i8* %p) {\n  store i32 0, i32* %p\n  ret void\n}\n")
    assert (error.line, error.message) == (2, "%p has type i8*, but i32* is needed here")


def test_pointee_types_must_agree_after_a_change():
    module = genxpy.parse("define void @f(i8* %p) {\n  ret void\n}\n")
    function = module.function("f")
    Builder.at_end(function.entry).load(ir.I32, function.arguments[0])
    assert "but i32* is needed" in refusal(module).message


def test_what_only_an_older_llvm_has_is_no_error(monkeypatch):
    monkeypatch.setenv("PATH", "")
    text = (ROOT / "tests/formats/text/data/typed.ll").read_text()
    genxpy.verify(genxpy.parse(text + "declare void @old(i32* sret, i32* byval %p)\n"))
    assert "does not dominate" in refusal(text + USE_BEFORE_DEFINITION.replace("@f", "@h")).message


def test_a_crash_of_llvm_is_an_error_of_ours():
    chain = "".join(f"!{n} = distinct !{{!{n + 1}}}\n" for n in range(200_000))
    with ThreadPoolExecutor() as threads:  # as in a notebook
        errors = threads.map(
            refusal, [f"!n = !{{!0}}\n{chain}!200000 = !{{}}\n", USE_BEFORE_DEFINITION]
        )
        assert ["LLVM crashed" in error.message for error in errors] == [True, False]


def test_the_invalid_casts_of_a_final_dump_load_and_are_left_alone_but_do_not_verify():
    text = (
        "define <2 x half> @f(<2 x half> %x, <2 x i32>* %p) {\n"
        "  %wide = zext <2 x half> %x to <2 x i32>\n"
        "  %one = zext <2 x half> <half 1.0, half 2.0> to <2 x i32>\n"
        "  %sum = add <2 x i32> %wide, %one\n"
        "  store <2 x i32> %sum, <2 x i32>* %p\n"
        "  %back = trunc <2 x i32> %sum to <2 x half>\n"
        "  ret <2 x half> %back\n}\n"
    )
    module = genxpy.parse(text)
    assert genxpy.audit(module) == []
    genxpy.run_passes(module, "default")
    assert str(module) == text
    assert refusal(module).line == 2
