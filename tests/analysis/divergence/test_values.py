"""In these kernels, a value whose name starts with `d` is divergent, and with `u` uniform."""

import pytest

import genxpy
from genxpy.analysis import uniformity
from genxpy.ir import Use
from tests.support.cli import genxpy as command
from tests.support.places import SAMPLES

DECLARATIONS = """
@__spirv_BuiltInLocalInvocationId = external addrspace(1) constant <3 x i64>
@__spirv_BuiltInWorkgroupId = external addrspace(1) constant <3 x i64>
@table = constant [4 x i32] zeroinitializer
@scratch = global i32 0
declare i32 @llvm.genx.local.id.x()
declare i32 @llvm.genx.group.id.x()
declare <8 x i32> @llvm.genx.r0.v8i32()
declare i32 @llvm.genx.read.predef.reg.i32.i32(i32, i32)
declare <4 x i32> @llvm.genx.timestamp.v4i32()
declare <4 x i32> @llvm.genx.svm.block.ld.v4i32.i64(i64)
declare i32 @llvm.genx.rdregioni.i32.v4i32.i16(<4 x i32>, i32, i32, i32, i16, i32)
declare <4 x i32> @llvm.genx.wrregioni.v4i32.i32.i16.i1(<4 x i32>, i32, i32, i32, i32, i16, i32, i1)
declare i64 @_Z33__spirv_BuiltInGlobalInvocationIdi(i32) nounwind readnone
declare i64 @_Z28__spirv_BuiltInWorkgroupSizei(i32) nounwind readnone
declare float @_Z23__spirv_ocl_native_sqrtf(float) convergent nounwind
declare i32 @llvm.umin.i32(i32, i32)
declare i32 @other(i32) nounwind readnone
define internal i32 @first(i32 %a, i32 %b) {
  ret i32 %a
}
define internal i32 @own() {
  %id = call i32 @llvm.genx.local.id.x()
  %low = icmp ult i32 %id, 4
  br i1 %low, label %one, label %two
one:
  ret i32 1
two:
  ret i32 2
}
"""
READ = (
    "call i32 @llvm.genx.rdregioni.i32.v4i32.i16(<4 x i32> {}, i32 0, i32 1, i32 0, i16 {}, i32 0)"
)
WRITE = (
    "call <4 x i32> @llvm.genx.wrregioni.v4i32.i32.i16.i1"
    "(<4 x i32> {}, i32 {}, i32 0, i32 1, i32 0, i16 {}, i32 0, i1 {})"
)
FOUND_FLAG = """
  br label %head
head:
  %ui = phi i32 [ 0, %entry ], [ %unext, %body ]
  %umore = icmp ult i32 %ui, %un
  br i1 %umore, label %body, label %out
body:
  %unext = add i32 %ui, 1
  %dhit = icmp eq i32 %ui, %did
  br i1 %dhit, label %out, label %head
out:
  %dfound = phi i1 [ false, %head ], [ true, %body ]
  %dlast = add i32 %ui, 0
"""
CASES = {
    "built-in variables": """
      %d0 = load i64, ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @__spirv_BuiltInLocalInvocationId, i64 8)
      %u0 = load <3 x i64>, ptr addrspace(1) @__spirv_BuiltInWorkgroupId""",  # noqa: E501
    "built-in calls": """
      %d0 = call i64 @_Z33__spirv_BuiltInGlobalInvocationIdi(i32 0)
      %u0 = call i64 @_Z28__spirv_BuiltInWorkgroupSizei(i32 0)
      %u1 = call float @_Z23__spirv_ocl_native_sqrtf(float 2.0)
      %u2 = call i32 @llvm.umin.i32(i32 %un, i32 3)
      %d1 = call i32 @other(i32 0)""",
    "registers": """
      %dr0 = call <8 x i32> @llvm.genx.r0.v8i32()
      %ugroup = extractelement <8 x i32> %dr0, i32 6
      %dthread = extractelement <8 x i32> %dr0, i32 2
      %u0 = call i32 @llvm.genx.read.predef.reg.i32.i32(i32 3, i32 undef)
      %d0 = call i32 @llvm.genx.read.predef.reg.i32.i32(i32 12, i32 undef)
      %d1 = call <4 x i32> @llvm.genx.timestamp.v4i32()""",
    "memory": """
      %u0 = load i32, ptr addrspace(1) %up
      %u1 = load i32, ptr %ustruct
      %u2 = load i32, ptr @table
      %u3 = call <4 x i32> @llvm.genx.svm.block.ld.v4i32.i64(i64 64)
      %d0 = load i32, ptr @scratch
      %d1 = atomicrmw add ptr addrspace(1) %up, i32 1 monotonic
      %d2 = getelementptr i32, ptr addrspace(1) %up, i32 %did
      %d3 = load i32, ptr addrspace(1) %d2
      %d4 = alloca i32
      %d5 = addrspacecast ptr %d4 to ptr addrspace(4)
      %d6 = load i32, ptr addrspace(4) %d5""",
    "a struct argument that is written": """
      store i32 %did, ptr %ustruct
      %d0 = load i32, ptr %ustruct""",
    "lanes": f"""
      %d0 = {WRITE.format("zeroinitializer", "%did", 4, "true")}
      %u0 = {READ.format("%d0", 0)}
      %d1 = {READ.format("%d0", 4)}
      %u1 = {WRITE.format("%d0", "%un", 4, "true")}
      %uc = icmp eq i32 %un, 0
      %d2 = {WRITE.format("%d0", "%un", 4, "%uc")}
      %d3 = bitcast <4 x i32> %d0 to <2 x i64>
      %d4 = extractelement <2 x i64> %d3, i32 0
      %u2 = extractelement <2 x i64> %d3, i32 1
      %d5 = extractelement <4 x i32> %d0, i32 %un
      %u3 = shufflevector <4 x i32> %d0, <4 x i32> %d0, <2 x i32> <i32 0, i32 6>
      %d6 = shufflevector <4 x i32> %u1, <4 x i32> %d0, <2 x i32> <i32 0, i32 5>
      %d7 = insertvalue {{ i32, i32 }} zeroinitializer, i32 %did, 1
      %u4 = extractvalue {{ i32, i32 }} %d7, 0
      %d8 = extractvalue {{ i32, i32 }} %d7, 1""",
    "each call by itself": """
      %u0 = call i32 @first(i32 %un, i32 %did)
      %d0 = call i32 @first(i32 %did, i32 %un)
      %d1 = call i32 @own()""",
    "a flag set by a break": FOUND_FLAG,
}


def kernel(body, plugins=()):
    head = "define spir_kernel void @k(i32 %un, ptr addrspace(1) %up, ptr byval(i32) %ustruct) {"
    start = "entry:\n  %did = call i32 @llvm.genx.local.id.x()"
    text = f"{head}\n{start}\n{body}\n  ret void\n}}\n{DECLARATIONS}"
    function = genxpy.parse(text, plugins=plugins).function("k")
    return function, {v.name: v for v in (*function.arguments, *function.instructions) if v.name}


@pytest.mark.parametrize("case", CASES)
def test_values_are_as_named(case):
    function, values = kernel(CASES[case])
    found = {name for name, value in values.items() if uniformity(function).is_divergent(value)}
    assert found == {name for name in values if name.startswith("d")}


def test_a_flag_set_by_a_divergent_break_differs():
    """With n = 1, thread 0 breaks and thread 1 runs out of iterations."""
    function, values = kernel(FOUND_FLAG)
    facts = uniformity(function)
    assert [reason.text for reason in facts.why(values["dfound"])] == [
        "%dfound depends on which way each thread went at the branch in %body",
        "the branch in %body depends on %dhit",
        "%dhit depends on %did",
        "%did is the thread's local id",
    ]
    assert facts.is_divergent_use(Use(values["dlast"], 0))
    assert not facts.is_divergent_use(Use(values["unext"], 0))
    assert facts.why(values["ui"]) == []


def test_a_parameter_differs_if_a_caller_passes_an_id_or_is_unknown():
    function, _ = kernel("%r = call i32 @first(i32 %un, i32 %did)")
    first = function.module.function("first")
    assert [uniformity(first).is_divergent(a) for a in first.arguments] == [False, True]
    first = kernel("")[0].module.function("first")
    assert uniformity(first).is_divergent(first.arguments[0])
    assert not uniformity(first).is_known_divergent(first.arguments[0])


def test_an_id_stays_known_through_an_alloca_until_it_is_overwritten():
    function, values = kernel("""
      %pair = alloca { i32, i32 }
      %second = getelementptr { i32, i32 }, ptr %pair, i32 0, i32 1
      store i32 %did, ptr %pair
      store i32 %un, ptr %second
      %id = load i32, ptr %pair
      %size = load i32, ptr %second
      store i32 0, ptr %pair
      %zero = load i32, ptr %pair""")
    known = {name for name, v in values.items() if uniformity(function).is_known_divergent(v)}
    assert known == {"did", "id"}


def test_group_ids_differ_across_the_grid():
    function, values = kernel("%g = call i32 @llvm.genx.group.id.x()")
    assert uniformity(function).is_uniform(values["g"])
    assert uniformity(function, grid=True).is_divergent(values["g"])


def test_a_plugin_says_what_diverges(tmp_path):
    plugin = tmp_path / "target.py"
    plugin.write_text(
        "import genxpy\n"
        "@genxpy.hookimpl\n"
        "def genxpy_divergence(value):\n"
        "    return {'un': 'is the lane', 'first': False}.get(value.name)\n"
    )
    function, values = kernel("%a = add i32 %un, 1\n%first = add i32 %did, 1", [plugin])
    facts = uniformity(function)
    assert facts.why(values["a"])[-1].text == "%un is the lane"
    assert facts.is_uniform(values["first"]) and facts.is_divergent(values["did"])


def test_recursion_ends_and_is_doubtful():
    module = genxpy.parse("""
      define internal i32 @r(i32 %x) {
        %y = call i32 @r(i32 %x)
        ret i32 %y
      }""")
    function = module.function("r")
    assert uniformity(function).is_divergent(function.entry.first)


def test_print_uniformity_gives_the_reasons():
    path = SAMPLES / "mistakes" / "barrier_in_divergent_loop.ll"
    result = command("run-pass", path, "-p", "print-uniformity")
    assert "divergent  %lid depends on %ids" in result.err
    assert "cycle at %loop: threads leave it at different times" in result.err


def test_a_return_of_a_constant_is_no_divergent_terminator():
    function = genxpy.parse(DECLARATIONS).function("own")
    assert list(map(uniformity(function).has_divergent_terminator, function.blocks)) == [
        True,
        False,
        False,
    ]


@pytest.mark.parametrize(
    ("address", "space", "diverges"),
    [
        ("addrspacecast (ptr @scratch to ptr addrspace(4))", 4, True),
        ("@__spirv_BuiltInLocalInvocationId", 1, True),
        ("addrspacecast (ptr @table to ptr addrspace(4))", 4, False),
    ],
)
def test_a_threads_own_global_diverges_behind_a_parameter_too(address, space, diverges):
    text = f"""{DECLARATIONS}
    define internal i32 @peek(ptr addrspace({space}) %p) {{
      %v = load i32, ptr addrspace({space}) %p
      ret i32 %v
    }}
    define spir_kernel void @k() {{
      %v = call i32 @peek(ptr addrspace({space}) {address})
      ret void
    }}"""
    kernel = genxpy.parse(text).function("k")
    assert uniformity(kernel).is_divergent(kernel.instructions[0]) is diverges
