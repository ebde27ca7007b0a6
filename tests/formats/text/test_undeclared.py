"""LLVM's own intrinsics need no `declare` line, as in LLVM 22."""

import pytest

import genxpy
from tests.formats.text.test_round_trip import assert_round_trip
from tests.support.places import llvm_parse, tool

TEXT = """define i32 @f(i32 %x, i64 %y) {
  %dead = add i32 %x, 1
  %a = call i32 @llvm.ctpop.i32(i32 %x)
  %b = tail call i32 @llvm.ctpop.i32(i32 %a)
  ret i32 %b
}
"""
OVERLOADED = TEXT.replace(".i32(", "(").replace(
    "  ret i32 %b",
    "  %c = call i64 @llvm.ctpop(i64 %y)\n  %d = trunc i64 %c to i32\n"
    "  %e = add i32 %b, %d\n  ret i32 %e",
)


def test_calls_share_one_declaration_that_is_printed_once_the_module_changes():
    assert_round_trip(TEXT)
    module = genxpy.parse(TEXT)
    assert module.function("llvm.ctpop.i32").use_count == 2
    genxpy.run_passes(module, "dce")
    assert str(module).count("declare i32 @llvm.ctpop.i32(i32)") == 1
    genxpy.verify(module)


def test_a_name_without_its_types_serves_several():
    module = genxpy.parse(OVERLOADED)
    assert str(module) == OVERLOADED
    genxpy.verify(genxpy.parse(module.to_text(reformat=True)))
    calls = [op for op in module.function("f").instructions if op.opcode == "call"]
    assert [str(op.callee.return_type) for op in calls] == ["i32", "i32", "i64"]
    genxpy.run_passes(module, "dce")
    assert "@llvm.ctpop.i64(i64 %y)" in str(llvm_parse(str(module)))
    genxpy.verify(module)


def test_a_misspelt_intrinsic_fails_to_verify_at_its_place():
    with pytest.raises(genxpy.GenxpyError, match="ctpip") as caught:
        genxpy.verify(genxpy.parse(TEXT.replace("ctpop", "ctpip", 1)))
    assert caught.value.line == 3


def test_bitcode_for_an_older_llvm_gets_the_declaration(tmp_path):
    tool("llvm-as-14")
    genxpy.save(genxpy.parse(TEXT), tmp_path / "k.bc")
    assert "declare i32 @llvm.ctpop.i32(i32)" in str(genxpy.load(tmp_path / "k.bc"))
