"""Each rewrite of `collapse-regions`, and what it must leave. The JIT judges in test_default.py."""

import pytest

import genxpy
from tests.support.region_cases import after, expand, summary

X, Y, Z = "<16 x i32>", "<8 x i32>", "<4 x i32>"
BIG, ROW = "<128 x i32>", "<64 x i32>"
HEAD = f"{X} %x, {Y} %y, {Z} %z, i16 %at, <8 x i1> %m, <4 x i1> %n, {BIG} %big, {ROW} %row"


def function(body):
    """It returns %r, whose type stands on the last line."""
    *lines, type = [line.strip() for line in body.strip().split("\n")]
    uses = "".join(f"declare void @use{i}({t})\n" for i, t in enumerate((X, BIG)))
    return f"{uses}define {type} @f({HEAD}) {{\n" + "\n".join([*lines, f"ret {type} %r\n}}\n"])


REWRITES = {
    "read of read": (
        f"%a = rd {Y} ({X} %x, <0;8,2>, 4)\n%r = rd {Z} ({Y} %a, <0;4,1>, 16)\n{Z}",
        ["rd %x <0;4,2> 36"],
    ),
    "reads that are a region only all together": (
        f"""%a = rd {X} ({X} %x, <1;4,4>, 0)
        %b = rd {Y} ({X} %a, <0;8,1>, 12)
        %r = rd <2 x i32> ({Y} %b, <0;2,4>, 4)
        <2 x i32>""",
        ["rd %x <0;2,1> 4"],
    ),
    "read of the lanes written": (
        f"%a = wr ({X} %x, {Y} %y, <0;8,2>, 4)\n%r = rd {Y} ({X} %a, <8;4,2>, 4)\n{Y}",
        ["ret %y"],
    ),
    "read within the lanes written": (
        f"%a = wr ({X} %x, {Y} %y, <0;8,2>, 4)\n%r = rd {Z} ({X} %a, <0;4,4>, 12)\n{Z}",
        ["rd %y <0;4,2> 4"],
    ),
    "read of other lanes": (
        f"%a = wr ({X} %x, {Y} %y, <0;8,2>, 4, <8 x i1> %m)\n%r = rd {Z} ({X} %a, <0;4,2>, 0)\n{Z}",
        ["rd %x <0;4,2> 0"],
    ),
    "read of other lanes of a big vector": (
        f"""%a = wr ({BIG} %big, {Y} %y, <0;8,1>, 0)
        %b = wr ({BIG} %a, {Y} %y, <0;8,1>, 32)
        %r = rd {Z} ({BIG} %b, <0;4,1>, 64)
        {Z}""",
        ["rd %big <0;4,1> 64"],
    ),
    "big vector that is only built to be taken apart": (
        f"""%a = wr ({BIG} undef, {ROW} %row, <0;64,1>, 0)
        %b = wr ({BIG} %a, {Y} %y, <0;8,1>, 256)
        %c = rd {Y} ({BIG} %b, <0;8,1>, 32)
        %d = rd {Y} ({BIG} %b, <0;8,1>, 256)
        %r = add {Y} %c, %d
        {Y}""",
        ["rd %row <0;8,1> 32", "add %c %y"],
    ),
    "whole read": (f"%r = rd {X} ({X} %x, <4;4,1>, 0)\n{X}", ["ret %x"]),
    "whole write": (f"%r = wr ({Y} undef, {Y} %y, <4;4,1>, 0)\n{Y}", ["ret %y"]),
    "whole write in another order": (
        f"%r = wr ({Y} undef, {Y} %y, <1;4,2>, 0)\n{Y}",
        ["rd %y <1;2,4> 0"],
    ),
    "write-back": (
        f"""%a = rd {Z} ({X} %x, <0;4,1>, 0)
        %b = wr ({X} %x, {Y} %y, <0;8,1>, 32)
        %r = wr ({X} %b, {Z} %a, <0;4,1>, 0, <4 x i1> %n)
        {X}""",
        ["wr %x %y <0;8,1> 32"],
    ),
    "copy of one half over the other": (
        f"%a = rd {Y} ({X} %x, <0;8,1>, 32)\n%r = wr ({X} %x, {Y} %a, <0;8,1>, 0)\n{X}",
        ["rd %x <0;8,1> 32"],
    ),
    "write that puts back a part of the one before": (
        f"""%a = rd {Y} ({X} %x, <0;8,1>, 32)
        %b = wr ({X} %x, {Z} %z, <0;4,1>, 24)
        %r = wr ({X} %b, {Y} %a, <0;8,1>, 32)
        {X}""",
        ["wr %x %z <0;4,1> 24 <i1 true, i1 true, i1 false, i1 false>"],
    ),
    "write of write": (
        f"%a = wr ({X} %x, {Z} %z, <0;4,2>, 0)\n%r = wr ({X} %a, {Y} %y, <0;8,1>, 0)\n{X}",
        ["wr %x %y <0;8,1> 0"],
    ),
    "nested write": (
        f"""%a = rd {Y} ({X} %x, <0;8,2>, 0)
        %b = wr ({Y} %a, {Z} %z, <0;4,1>, 16, <4 x i1> %n)
        %r = wr ({X} %x, {Y} %b, <0;8,2>, 0)
        {X}""",
        ["wr %x %z <0;4,2> 32 %n"],
    ),
    "copy in pieces": (
        f"""%a = rd {Z} ({Y} %y, <0;4,1>, 16)
        %b = wr ({X} %x, {Z} %a, <0;4,1>, 48)
        %c = rd {Z} ({Y} %y, <0;4,1>, 0)
        %r = wr ({X} %b, {Z} %c, <0;4,1>, 32)
        {X}""",
        ["wr %x %y <0;8,1> 32"],
    ),
    "false mask": (f"%r = wr ({X} %x, i32 7, <0;1,1>, %at, i1 false)\n{X}", ["ret %x"]),
    "true mask": (
        f"%r = wr ({X} %x, {Z} %z, <0;4,1>, %at, <4 x i1> <i1 1, i1 1, i1 1, i1 1>)\n{X}",
        ["wr %x %z <0;4,1> %at"],
    ),
    "constant in disguise": (
        f"""%i = zext i8 130 to i32
        %j = sub i32 %i, 126
        %k = trunc i32 %j to i16
        %o = shl i16 %k, 2
        %r = rd {Z} ({X} %x, <0;4,1>, %o)
        {Z}""",
        ["rd %x <0;4,1> 16"],
    ),
    "a constant for each row": (
        f"%r = rd {Z} ({X} %x, <0;2,1>, <2 x i16> <i16 4, i16 36>)\n{Z}",
        ["rd %x <8;2,1> 4"],
    ),
    "through bitcasts": (
        f"""%a = bitcast {X} %x to <8 x i64>
        %b = rd <4 x i64> (<8 x i64> %a, <0;4,2>, 8)
        %c = bitcast <4 x i64> %b to {Y}
        %r = rd {Z} ({Y} %c, <0;4,2>, 4)
        {Z}""",
        ["rd %x <0;4,4> 12"],
    ),
    "read of a variable read": (
        f"%a = rd {Y} ({X} %x, <0;8,1>, %at)\n%r = rd {Z} ({Y} %a, <0;4,2>, 0)\n{Z}",
        ["rd %x <0;4,2> %at"],
    ),
    "read of a variable write, at a known distance": (
        f"""%a = wr ({X} %x, {Y} %y, <0;8,1>, %at)
        %o = add i16 %at, 8
        %r = rd {Z} ({X} %a, <0;4,1>, %o)
        {Z}""",
        ["rd %y <0;4,1> 8"],
    ),
    "variable write-back": (
        f"%a = rd {Y} ({X} %x, <0;8,1>, %at)\n%r = wr ({X} %x, {Y} %a, <0;8,1>, %at)\n{X}",
        ["ret %x"],
    ),
    "nested write that is known to stay inside": (
        f"""%o = and i16 %at, 16
        %a = rd {Y} ({X} %x, <0;8,1>, 0)
        %b = wr ({Y} %a, {Z} %z, <0;4,1>, %o)
        %r = wr ({X} %x, {Y} %b, <0;8,1>, 0)
        {X}""",
        ["and %at 16", "wr %x %z <0;4,1> %o"],
    ),
    "constant behind any arithmetic": (
        f"""%a = lshr i16 8, 1
        %o = mul i16 %a, %a
        %r = rd {Z} ({X} %x, <0;4,1>, %o)
        {Z}""",
        ["rd %x <0;4,1> 16"],
    ),
    "offset with its constant first": (
        f"""%o = add i16 16, %at
        %a = wr ({X} %x, {Y} %y, <0;8,1>, %at)
        %r = rd {Z} ({X} %a, <0;4,1>, %o)
        {Z}""",
        ["rd %y <0;4,1> 16"],
    ),
    "two variable reads": (
        f"""%o = shl i16 %at, 5
        %a = rd {Y} ({X} %x, <0;8,1>, %o)
        %r = rd {Z} ({Y} %a, <0;4,1>, %at)
        {Z}""",
        ["shl %at 5", "add %o %at", "rd %x <0;4,1> %<new>"],
    ),
    "part of a part of an undefined vector": (
        f"%a = wr ({Y} undef, {Z} %z, <0;4,1>, 16)\n%r = wr ({X} undef, {Y} %a, <0;8,1>, 32)\n{X}",
        ["wr undef %z <0;4,1> 48"],
    ),
}

LEFT_ALONE = {
    "two variable reads that may both be misaligned": f"""%a = rd {Y} ({X} %x, <0;8,1>, %at)
        %r = rd {Z} ({Y} %a, <0;4,1>, %at)
        {Z}""",
    "write-back of a lane that its neighbour may poison": f"""%a = bitcast {Y} %y to <4 x i64>
        %b = bitcast <4 x i64> %a to {Y}
        %c = rd i32 ({Y} %y, <0;1,1>, 0)
        %r = wr ({Y} %b, i32 %c, <0;1,1>, 0)
        {Y}""",
    "undef written over poison": f"%r = wr ({X} poison, {Y} undef, <0;8,1>, 0)\n{X}",
    "read across the edge of a write": f"""%a = wr ({X} %x, {Y} %y, <0;8,1>, 0)
        %r = rd {Z} ({X} %a, <0;4,1>, 24)
        {Z}""",
    "read of a masked write": f"""%a = wr ({X} %x, {Y} %y, <0;8,1>, 0, <8 x i1> %m)
        %r = rd {Y} ({X} %a, <0;8,1>, 0)
        {Y}""",
    "write under a masked write": f"""%a = wr ({X} %x, {Z} %z, <0;4,1>, 0)
        %r = wr ({X} %a, {Y} %y, <0;8,1>, 0, <8 x i1> %m)
        {X}""",
    "nested in a masked write": f"""%a = rd {Y} ({X} %x, <0;8,2>, 0)
        %b = wr ({Y} %a, {Z} %z, <0;4,1>, 16)
        %r = wr ({X} %x, {Y} %b, <0;8,2>, 0, <8 x i1> %m)
        {X}""",
    "nested write that may leave its window": f"""%a = rd {Y} ({X} %x, <0;8,1>, 0)
        %b = wr ({Y} %a, {Z} %z, <0;4,1>, %at)
        %r = wr ({X} %x, {Y} %b, <0;8,1>, 0)
        {X}""",
    "multi-indirect": f"""%o = bitcast {Z} %z to <8 x i16>
        %a = rd {Y} ({X} %x, <0;1,0>, <8 x i16> %o)
        %r = rd {Z} ({Y} %a, <0;4,1>, 0)
        {Z}""",
    "out of bounds, for audit to find": f"""%a = rd {Y} ({X} %x, <0;8,1>, 0)
        %r = rd {Z} ({Y} %a, <0;4,1>, 24)
        {Z}""",
    "misaligned, for audit to find": f"""%a = rd {Y} ({X} %x, <0;8,1>, 2)
        %r = rd {Z} ({Y} %a, <0;4,1>, 2)
        {Z}""",
    "read round a write that stays": f"""%a = wr ({X} %x, {Y} %y, <0;8,1>, 0)
        call void @use0({X} %a)
        %r = rd {Z} ({X} %a, <0;4,1>, 32)
        {Z}""",
    "big vector that is updated in place": f"""%a = rd {Y} ({BIG} %big, <0;8,1>, 0)
        %b = add {Y} %a, %y
        %c = wr ({BIG} %big, {Y} %b, <0;8,1>, 0)
        %d = rd {Y} ({BIG} %c, <0;8,1>, 32)
        %e = add {Y} %d, %y
        %f = wr ({BIG} %c, {Y} %e, <0;8,1>, 32)
        %g = rd {Y} ({BIG} %f, <0;8,1>, 0)
        %h = rd {Y} ({BIG} %f, <0;8,1>, 32)
        %r = mul {Y} %g, %h
        {Y}""",
}


@pytest.mark.parametrize("case", REWRITES)
def test_it_collapses(case):
    body, expected = REWRITES[case]
    lines = summary(after("collapse-regions", function(body)))
    assert (lines if len(lines) == 1 else lines[:-1]) == expected


@pytest.mark.parametrize("case", LEFT_ALONE)
def test_it_leaves(case):
    text = function(LEFT_ALONE[case])
    assert str(after("collapse-regions", text)) == expand(text)


PINNED = {
    "a volatile global": f"""@g = global {X} zeroinitializer #0
declare {X} @llvm.genx.vload({X}*)
declare void @llvm.genx.vstore({X}, {X}*)
define {Z} @f({Y} %y) {{
  %v = call {X} @llvm.genx.vload({X}* @g)
  %a = rd {Y} ({X} %v, <0;8,1>, 0)
  %u = call {X} @llvm.genx.vload({X}* @g)
  %w = wr ({X} %u, {Y} %y, <0;8,1>, 0)
  call void @llvm.genx.vstore({X} %w, {X}* @g)
  %r = rd {Z} ({Y} %a, <0;4,1>, 0)
  ret {Z} %r
}}
attributes #0 = {{ "genx_volatile" }}""",
    "a predefined register": f"""declare {X} @llvm.genx.read.predef.reg(i32, {X})
define {Y} @f() {{
  %v = call {X} @llvm.genx.read.predef.reg(i32 8, {X} undef)
  %c = bitcast {X} %v to <8 x i64>
  %a = rd <8 x i64> (<8 x i64> %c, <0;8,1>, 0)
  %b = bitcast <8 x i64> %a to {X}
  %r = rd {Y} ({X} %b, <0;8,1>, 0)
  ret {Y} %r
}}""",
    "a constant that is being loaded": f"""define {Z} @f({Y} %y) {{
  %w = call {Y} @llvm.genx.wrconstregion({Y} %y, {Z} zeroinitializer, i32 0, i32 4, i32 1, i16 0, i32 0, i1 true)
  %r = rd {Z} ({Y} %w, <0;4,1>, 0)
  ret {Z} %r
}}
declare {Y} @llvm.genx.wrconstregion({Y}, {Z}, i32, i32, i32, i16, i32, i1)""",  # noqa: E501
    "writes that SIMD control flow has yet to mask": f"""declare i1 @llvm.genx.simdcf.any(<8 x i1>)
define {Y} @f({Y} %y, <8 x i1> %m) {{
  %any = call i1 @llvm.genx.simdcf.any(<8 x i1> %m)
  %r = wr ({Y} undef, {Y} %y, <0;8,1>, 0)
  ret {Y} %r
}}""",
}


@pytest.mark.parametrize("case", PINNED)
def test_it_leaves_regions_on(case):
    assert str(after("collapse-regions,dead-lanes", PINNED[case])) == expand(PINNED[case])


def test_a_replacement_keeps_the_name_and_the_source_line():
    text = function(REWRITES["read of read"][0].replace("16)\n", "16), !dbg !0\n"))
    module = genxpy.parse(expand(text) + "\n!0 = !{}")
    genxpy.run_passes(module, "collapse-regions")
    read = module.function("f").instructions[0]
    assert (read.name, read.source.name, list(read.metadata)) == ("r", "x", ["dbg"])


def test_a_read_finds_its_write_at_the_far_end_of_a_long_chain():
    count = 3000  # past Python's stack, and past what a search step by step would be allowed
    writes = [
        f"%v{i + 1} = wr ({BIG} %v{i}, i32 {i}, <0;1,1>, {16 + i % 99 * 4})" for i in range(count)
    ]
    body = [f"%v0 = wr ({BIG} undef, {Z} %z, <0;4,1>, 0)", *writes]
    text = function("\n".join([*body, f"%r = rd {Z} ({BIG} %v{count}, <0;4,1>, 0)", Z]))
    assert summary(after("collapse-regions", text)) == ["ret %z"]


@pytest.mark.parametrize(("bound", "source"), [("128", "%w"), ("%at", "%y")])
def test_a_part_is_read_back_from_its_tile_only_if_its_loop_gets_unrolled(bound, source):
    body = f"""br label %loop
        loop:
        %i = phi i16 [ 0, %0 ], [ %next, %loop ]
        %tile = phi {BIG} [ %big, %0 ], [ %w, %loop ]
        %w = wr ({BIG} %tile, {Y} %y, <0;8,1>, %i)
        %a = rd {Y} ({BIG} %w, <0;8,1>, %i)
        %r = mul {Y} %a, %a
        %next = add i16 %i, 32
        %more = icmp ult i16 %next, {bound}
        br i1 %more, label %loop, label %done
        done:
        call void @use1({BIG} %w)
        {Y}"""
    lines = summary(after("collapse-regions", function(body)))
    assert any(line.startswith((f"rd {source} ", f"mul {source} ")) for line in lines)
