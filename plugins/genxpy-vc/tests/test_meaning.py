"""The passes keep what a kernel computes, by genxpy's interpreter."""

from pathlib import Path

import numpy as np
import pytest

import genxpy

CALLS = Path(__file__).with_name("calls.ll").read_text()
MESSAGES = Path(__file__).with_name("intrinsics.ll").read_text()


def after(text, pipeline, **settings):
    module = genxpy.parse(text, plugins=["genxpy_vc"])
    genxpy.run_passes(module, pipeline, settings={"verify_each": True, **settings})
    return genxpy.parse(str(module))


def outputs(module):
    """The kernel's buffer for several inputs. A further parameter is the threads' stacks."""
    further = module.function("k").arguments[3:]
    found = []
    for n in range(-1, 6):
        out = np.arange(16, dtype=np.int32)
        stacks = [np.zeros(8192, np.uint8) for _ in further]
        genxpy.execute(module, "k", out, n, n & 1, *stacks)
        found.append(out.tolist())
    return found


@pytest.mark.parametrize(
    "pipeline",
    [
        "vc-abi",
        "vc-clone-indirect",
        "vc-slm",
        "vc-prolog-epilog",
        "vc-prolog-epilog{arg-reg-size=1,ret-reg-size=0}",
        "vc-clone-indirect,vc-abi,vc-slm,vc-prolog-epilog",
    ],
)
def test_a_kernel_with_calls_stores_the_same(pipeline):
    module = after(CALLS, pipeline, target="XeHPG")
    assert str(module) != str(after(CALLS, "vc-jump-tables"))  # which finds nothing to do
    assert outputs(module) == outputs(genxpy.parse(CALLS))


def test_translated_intrinsics_compute_the_same():
    module = after(MESSAGES, "vc-translate-intrinsics")
    assert "@llvm.genx." not in module.function("k").to_text()
    assert outputs(module) == outputs(genxpy.parse(MESSAGES))


def test_a_stack_call_needs_a_target_and_is_lowered_once():
    with pytest.raises(genxpy.GenxpyError, match="needs a target"):
        after(CALLS, "vc-prolog-epilog")
    with pytest.raises(genxpy.GenxpyError, match="explicit already"):
        after(CALLS, "vc-prolog-epilog,vc-prolog-epilog", target="pvc")


def kernel(body):
    start = "define dllexport void @k(ptr addrspace(1) %out, i32 %n, i1 %flag) {"
    return f"{start}\n{body}\nstore i32 %r, ptr addrspace(1) %out\nret void }}\n"


READ = "define internal i32 @read(ptr %p) { %v = load i32, ptr %p\n ret i32 %v }\n"
KEPT = {
    "null": """define internal i32 @f(ptr %p, i1 %c) { br i1 %c, label %a, label %b
        a: %v = load i32, ptr %p
        ret i32 %v
        b: ret i32 7 }\n"""
    + kernel("%r = call i32 @f(ptr null, i1 false)"),
    "a part of another": """define internal i32 @f(ptr %p, ptr %v) { store i32 5, ptr %p
        %all = load <2 x i32>, ptr %v
        %r = extractelement <2 x i32> %all, i32 1
        ret i32 %r }\n"""
    + kernel("""%v = alloca <2 x i32>
        store <2 x i32> zeroinitializer, ptr %v
        %p = getelementptr i32, ptr %v, i32 1
        %r = call i32 @f(ptr %p, ptr %v)"""),
    "a part of a global": """@g = internal global [2 x i32] zeroinitializer
        define internal i32 @f(ptr %p) { store i32 5, ptr %p
        %r = load i32, ptr getelementptr (i32, ptr @g, i32 1)
        ret i32 %r }\n"""
    + kernel("%r = call i32 @f(ptr getelementptr (i32, ptr @g, i32 1))"),
    "musttail": READ
    + "define internal i32 @f(ptr %p) { %r = musttail call i32 @read(ptr %p)\n ret i32 %r }\n"
    + kernel("%p = alloca i32\n store i32 %n, ptr %p\n %r = call i32 @f(ptr %p)"),
}


@pytest.mark.parametrize("text", KEPT.values(), ids=KEPT)
def test_a_reference_that_cannot_be_copied_stays_one(text):
    module = after(text, "vc-abi")
    assert isinstance(module.function("f").arguments[0].type, genxpy.ir.PointerType)
    assert outputs(module) == outputs(genxpy.parse(text))


@pytest.mark.parametrize(
    "other",
    [
        "@other = internal constant ptr addrspace(3) @a",
        "define void @other() { store i32 1, ptr addrspace(3) @a\n ret void }",
    ],
)
def test_a_use_of_shared_memory_that_gets_no_offset_is_told(other):
    body = "store ptr @other, ptr addrspace(1) %out\n %r = load i32, ptr addrspace(3) @a"
    text = f"@a = internal addrspace(3) global i32 undef\n{other}\n{kernel(body)}"
    module = genxpy.parse(text, plugins=["genxpy_vc"])
    genxpy.run_passes(module, "vc-slm")
    assert [warning.location.line for warning in module.warnings] == [2]


def test_a_stack_amount_that_is_no_number_is_refused():
    text = 'define dllexport void @k() "VC.Stack.Amount"="lots" { alloca i32\n ret void }'
    with pytest.raises(genxpy.GenxpyError, match="'lots', and no number"):
        after(text, "vc-prolog-epilog")
