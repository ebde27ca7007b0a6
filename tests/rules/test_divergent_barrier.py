"""Each pair is a wrong kernel and the nearest right one."""

import re

import pytest

import genxpy
from tests.support.ocloc import STAGES, compile_kernel
from tests.support.places import SAMPLES, tool

RULE = "divergent-barrier"
WAIT = "call void @llvm.genx.barrier()"
KERNEL = """
define spir_kernel void @k(i32 %n, ptr addrspace(1) %p) {{
entry:
  %lid = call i32 @llvm.genx.local.id.x()
  %gid = call i32 @llvm.genx.group.id.x()
{}
done:
  ret void
}}
define internal void @wait() {{
  call void @llvm.genx.barrier()
  ret void
}}
define internal void @wait_if(i32 %x) {{
  %c = icmp eq i32 %x, 0
  br i1 %c, label %yes, label %no
yes:
  call void @wait()
  br label %no
no:
  ret void
}}
define internal i32 @twice(i32 %x) {{
  %y = add i32 %x, %x
  ret i32 %y
}}
declare i32 @llvm.genx.local.id.x()
declare i32 @llvm.genx.group.id.x()
declare <8 x i32> @llvm.genx.r0.v8i32()
declare i32 @llvm.genx.read.predef.reg.i32.i32(i32, i32)
declare void @llvm.genx.barrier()
declare void @llvm.genx.sbarrier(i8)
declare void @llvm.genx.nbarrier(i8, i8, i8)
declare void @_Z22__spirv_ControlBarrieriii(i32, i32, i32)
declare i32 @unknown()
"""


def branch(value, then=f"{WAIT}\nbr label %done", otherwise="br label %done"):
    test = f"%c = icmp ult i32 {value}, 4\nbr i1 %c, label %then, label %else"
    return f"{test}\nthen:\n{then}\nelse:\n{otherwise}"


def loop(bound, body=WAIT, after="br label %done"):
    return f"""br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  {body}
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, {bound}
  br i1 %more, label %loop, label %after
after:
  {after}"""


def stored(value):
    return f"%a = alloca i32\nstore i32 {value}, ptr %a\n%x = load i32, ptr %a\n" + branch("%x")


def lane(index):
    pair = "%v = insertelement <2 x i32> zeroinitializer, i32 %lid, i32 0"
    return f"{pair}\n%x = extractelement <2 x i32> %v, i32 {index}\n" + branch("%x")


def register(number):
    read = f"%x = call i32 @llvm.genx.read.predef.reg.i32.i32(i32 {number}, i32 undef)\n"
    return read + branch("%x")


def called(value):
    return "%a = call i32 @twice(i32 %lid)\n%b = call i32 @twice(i32 %n)\n" + branch(value)


def guarded(call):
    return branch("%lid", f"call void @{call}\nbr label %done")


def breaks(value):
    inner = "%third = icmp eq i32 %i, 3\nbr i1 %third, label %after, label %else"
    return loop("%n", branch(value, inner, WAIT))


def endless(then, otherwise):
    ways = branch("%lid", f"{then}\nbr label %spin", f"{otherwise}\nbr label %spin")
    return f"br label %spin\nspin:\n{WAIT}\n{ways}"


GO_ON = f"{WAIT}\nbr label %done"
PAIRS = {
    "early return": (branch("%lid", "ret void", GO_ON), branch("%lid", "unreachable", GO_ON)),
    "trip count": (loop("%lid"), loop("%gid")),
    "skipped in a loop": (
        loop("%n", branch("%lid", "br label %latch", WAIT)),
        loop("%n", branch("%lid", "br label %else", WAIT)),
    ),
    "break by one thread": (breaks("%lid"), breaks("%gid")),
    "count after a loop": (
        loop("%lid", "", branch("%next")),
        loop("%lid", "%m = add i32 %n, 1", branch("%m")),
    ),
    "unequal arms": (branch("%lid", f"{WAIT}\n{GO_ON}", GO_ON), branch("%lid", GO_ON, GO_ON)),
    "through an alloca": (stored("%lid"), stored("%gid")),
    "lane of a vector": (lane(0), lane(1)),
    "predefined register": (register(12), register(3)),
    "result of a call": (called("%a"), called("%b")),
    "argument of a call": (
        "call void @wait_if(i32 %lid)\nbr label %done",
        "call void @wait_if(i32 %gid)\nbr label %done",
    ),
    "barrier in one callee": (
        guarded("wait()"),
        branch("%lid", "call void @wait()\nret void", GO_ON),
    ),
    "atomic ticket": (
        "%x = atomicrmw add ptr addrspace(1) %p, i32 1 monotonic\n" + branch("%x"),
        "%x = load i32, ptr addrspace(1) %p\n" + branch("%x"),
    ),
    "scope": (
        guarded("_Z22__spirv_ControlBarrieriii(i32 2, i32 2, i32 272)"),
        guarded("_Z22__spirv_ControlBarrieriii(i32 3, i32 3, i32 272)"),
    ),
    "split or named": (
        guarded("llvm.genx.sbarrier(i8 1)"),
        guarded("llvm.genx.nbarrier(i8 1, i8 0, i8 4)"),
    ),
    "endless loop": (endless(WAIT, ""), endless("", "")),
}


def findings(module):
    return [d for d in genxpy.audit(module, select=RULE) if d.severity != "note"]


@pytest.mark.parametrize("name", PAIRS)
def test_the_wrong_kernel_is_found_and_the_right_one_passes(name):
    wrong, right = (genxpy.parse(KERNEL.format(body)) for body in PAIRS[name])
    genxpy.verify(wrong)
    assert findings(wrong)
    assert all(re.search("barrier", found.excerpt, re.I) for found in findings(wrong))
    assert findings(right) == []


def test_an_unknown_condition_is_only_a_note():
    module = genxpy.parse(KERNEL.format("%x = call i32 @unknown()\n" + branch("%x")))
    assert {found.severity for found in genxpy.audit(module, select=RULE)} == {"note"}


def test_the_finding_names_the_call_the_branch_and_the_source():
    (found,) = findings(genxpy.load(SAMPLES / "mistakes" / "barrier_in_callee.ll"))
    assert "expect: divergent-barrier" in found.excerpt
    assert found.notes[:2] == (
        "line 23: @k gets here by calling @publish",
        "line 17: the branch in %entry depends on %producer",
    )
    assert "line 14: %ids is the thread's local id" in found.notes


@pytest.mark.parametrize(
    ("name", "device", "is_wrong"),
    [
        ("kernels/tree_reduce.ll", "dg2-g10", False),
        ("esimd/slm_reduce.spv", "pvc", False),
        ("esimd/histogram.spv", "pvc", False),
        ("mistakes/ok_barrier_under_group_id.ll", "dg2-g10", False),
        ("mistakes/barrier_in_divergent_loop.ll", "tgllp", True),
        ("mistakes/barrier_in_callee.ll", "pvc", True),
    ],
)
def test_the_verdict_is_the_same_at_each_stage_of_ocloc(name, device, is_wrong):
    tool("ocloc")
    dumps = compile_kernel(SAMPLES / name, device).dumps
    assert "final" in dumps
    for stage in STAGES:
        if stage in dumps:
            found = genxpy.audit(genxpy.parse(dumps[stage]), select=RULE)
            assert [d.severity for d in found] == ["warning"] * is_wrong, stage
