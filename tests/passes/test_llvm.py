"""`llvm`."""

import pytest

import genxpy
from tests.support.jit import run
from tests.support.places import SAMPLES
from tests.support.rewriting import body, define

LOOP = define(
    "i32 @f(i32 %x)",
    "e:; br label %l; l:; %i = phi i32 [0, %e], [%n, %l]; %v = phi i32 [%x, %e], [%w, %l]; "
    "%w = call i32 @square(i32 %v); %n = add i32 %i, 1; %more = icmp ult i32 %n, 3; "
    "br i1 %more, label %l, label %z; z:; ret i32 %w",
    define("internal i32 @square(i32 %x)", "%s = mul i32 %x, %x; ret i32 %s"),
)


def test_it_inlines_and_unrolls_and_later_passes_go_on():
    module = genxpy.parse(LOOP)
    genxpy.run_passes(module, "llvm{level=2},canonicalize")
    assert not any(word in body(str(module)) for word in ("call", "br "))
    assert run(str(module), "f", 3) == 3**8


def test_level_0_inlines_nothing():
    module = genxpy.parse(LOOP)
    assert not genxpy.run_passes(module, "llvm{level=0}").warnings
    assert "@square" in body(str(module))


def test_it_warns_only_when_the_dialect_changes():
    old = genxpy.parse(define("i32 @f(i32* %p)", "%v = load i32, i32* %p; ret i32 %v"))
    (warning,) = genxpy.run_passes(old, "llvm").warnings
    assert "opaque pointers" in warning.message
    assert not genxpy.run_passes(genxpy.load(SAMPLES / "esimd/transpose.ll"), "llvm").warnings


def test_an_unknown_level_is_an_error():
    with pytest.raises(genxpy.GenxpyError, match="level"):
        genxpy.run_passes(genxpy.parse(LOOP), "llvm{level=4}")


def test_a_function_keeps_its_gpu_target():
    module = genxpy.parse(LOOP.replace("@f(i32 %x)", '@f(i32 %x) "target-cpu"="XeHPC"'))
    genxpy.run_passes(module, "llvm")
    assert module.function("f").target.name == "XeHPC"
    assert "call" not in body(str(module))


@pytest.mark.parametrize(("convention", "warned"), [("", True), ("spir_func", False)])
def test_a_call_that_llvm_would_take_for_unreachable_gets_a_warning(convention, warned):
    module = genxpy.parse(
        "define spir_func void @g() {\n  ret void\n}\n"
        f"define void @f() {{\n  call {convention} void @g()\n  ret void\n}}\n"
    )
    genxpy.run_passes(module, "llvm")
    assert any("calling convention" in w.message and w.line == 5 for w in module.warnings) is warned
