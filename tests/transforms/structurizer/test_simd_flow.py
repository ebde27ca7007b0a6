"""SIMD gotos and joins, with ocloc as the judge."""

import genxpy
from genxpy.analysis import structure, structurize
from tests.support.ocloc import compile_kernel

GOTO = "{ <32 x i1>, <16 x i1>, i1 }"
JOIN = "{ <32 x i1>, i1 }"
ALL_ON = f"<{', '.join(['i1 true'] * 32)}>"


def goto(name, mask, condition, join, otherwise):
    return f"""
  %{name} = call {GOTO} @llvm.genx.simdcf.goto.v32i1.v16i1(<32 x i1> {mask}, <16 x i1> zeroinitializer, <16 x i1> {condition})
  %{name}.em = extractvalue {GOTO} %{name}, 0
  %{name}.rm = extractvalue {GOTO} %{name}, 1
  %{name}.skip = extractvalue {GOTO} %{name}, 2
  br i1 %{name}.skip, label %{join}, label %{otherwise}"""  # noqa: E501


def join(name, goto):
    call = f"@llvm.genx.simdcf.join.v32i1.v16i1(<32 x i1> {goto}.em, <16 x i1> {goto}.rm)"
    return f"%{name} = call {JOIN} {call}\n  %{name}.em = extractvalue {JOIN} %{name}, 0"


def store(name, mask):
    low = ", ".join(f"i32 {lane}" for lane in range(16))
    return f"""%{name} = shufflevector <32 x i1> {mask}, <32 x i1> undef, <16 x i32> <{low}>
  call void @llvm.genx.svm.scatter.v16i1.v16i64.v16i32(<16 x i1> %{name}, i32 0, <16 x i64> %at, <16 x i32> %v)"""  # noqa: E501


def kernel(body):
    return f"""
target datalayout = "e-p:64:64-i64:64-n8:16:32:64"
target triple = "genx64-unknown-unknown"
define dllexport spir_kernel void @k(i64 %p, i32 %n) "CMGenxMain" "oclrt"="1" {{
entry:
  %v = call <16 x i32> @llvm.genx.svm.block.ld.v16i32.i64(i64 %p)
  %at = zext <16 x i32> %v to <16 x i64>
  %c = icmp sgt <16 x i32> %v, zeroinitializer
{body}
}}
declare {GOTO} @llvm.genx.simdcf.goto.v32i1.v16i1(<32 x i1>, <16 x i1>, <16 x i1>)
declare {JOIN} @llvm.genx.simdcf.join.v32i1.v16i1(<32 x i1>, <16 x i1>)
declare <16 x i32> @llvm.genx.svm.block.ld.v16i32.i64(i64)
declare void @llvm.genx.svm.scatter.v16i1.v16i64.v16i32(<16 x i1>, i32, <16 x i64>, <16 x i32>)
!genx.kernels = !{{!0}}
!genx.kernel.internal = !{{!4}}
!0 = !{{void (i64, i32)* @k, !"k", !1, i32 0, !2, !1, !3, i32 0}}
!1 = !{{i32 0, i32 0}}
!2 = !{{i32 64, i32 72}}
!3 = !{{!"svmptr_t", !""}}
!4 = !{{void (i64, i32)* @k, null, null, null, null}}
"""


IF_IN_A_LOOP = kernel(f"""
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %end ]
  {goto("if", ALL_ON, "%c", "end", "then")}
then:
  {store("on", "%if.em")}
  br label %end
end:
  {join("endif", "%if")}
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void""")

IF_ELSE = kernel(f"""
  {goto("if", ALL_ON, "%c", "middle", "then")}
then:
  {store("on", "%if.em")}
  {goto("over", "%if.em", "zeroinitializer", "end", "middle")}
middle:
  %m.em = phi <32 x i1> [ %if.em, %entry ], [ %over.em, %then ]
  %m.rm = phi <16 x i1> [ %if.rm, %entry ], [ %if.rm, %then ]
  %rest = phi <16 x i1> [ zeroinitializer, %entry ], [ %over.rm, %then ]
  {join("else", "%m")}
  %none = extractvalue {JOIN} %else, 1
  br i1 %none, label %end, label %other
other:
  {store("off", "%else.em")}
  br label %end
end:
  %e.em = phi <32 x i1> [ %over.em, %then ], [ %else.em, %middle ], [ %else.em, %other ]
  %e.rm = phi <16 x i1> [ %over.rm, %then ], [ %rest, %middle ], [ %rest, %other ]
  {join("endif", "%e")}
  ret void""")


def test_empty_blocks_leave_a_goto_and_its_join_as_they_were():
    module = genxpy.parse(IF_IN_A_LOOP)
    assert structurize(module.function("k"))
    before, after = compile_kernel(IF_IN_A_LOOP), compile_kernel(str(module))
    assert "simdcf.goto" in before.dumps["final"] and "simdcf.goto" in after.dumps["final"]
    assert after.instructions == before.instructions


def test_a_simd_else_would_need_a_guard_and_is_left():
    function = genxpy.parse(IF_ELSE).function("k")
    assert not structurize(function)
    assert "SIMD" in structure(function).obstacle
