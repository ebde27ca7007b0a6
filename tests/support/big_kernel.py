"""A kernel shaped like a production dump: hundreds of blocks, big tiles, raw sends, inline asm."""

import re

from genxpy.testing.generate import random_program

_DECLARATIONS = """
declare <128 x i32> @llvm.genx.raw.send2.v128i32.i1.v16i32(i8, i8, i1, i8, i8, i8, i32, i32, <16 x i32>, <128 x i32>)
declare <16 x i32> @llvm.genx.wrregioni.v16i32.v2i32.i16.i1.h(<16 x i32>, <2 x i32>, i32, i32, i32, i16, i32, i1)
declare <128 x float> @llvm.genx.rdregionf.v128f32.v512f32.i16(<512 x float>, i32, i32, i32, i16, i32)
declare <64 x i32> @llvm.genx.rdregioni.v64i32.v128i32.i16(<128 x i32>, i32, i32, i32, i16, i32)
declare <512 x float> @llvm.genx.wrregionf.v512f32.v128f32.i16.v128i1(<512 x float>, <128 x float>, i32, i32, i32, i16, i32, <128 x i1>)
declare <128 x float> @llvm.genx.dpas2.v128f32.v128f32.v128i32.v64i32(<128 x float>, <128 x i32>, <64 x i32>, i32, i32, i32, i32, i32, i32)
declare void @llvm.genx.raw.sends2.noresult.i1.v16i32.v128f32(i8, i8, i1, i8, i8, i8, i32, i32, <16 x i32>, <128 x float>)
declare void @llvm.genx.nbarrier(i8, i8, i8)
"""  # noqa: E501
_ALL = "<128 x i1> <" + ", ".join(["i1 true"] * 128) + ">"

# Fills a tile row by row from an undef phi, with a header of which only some lanes are set.
_TILE = """\
  br label %tN.in
tN.in:
  %tN.base = bitcast i64 %in to <2 x i32>
  %tN.head = call <16 x i32> @llvm.genx.wrregioni.v16i32.v2i32.i16.i1.h(<16 x i32> undef, <2 x i32> %tN.base, i32 0, i32 2, i32 1, i16 0, i32 0, i1 true)
  br label %tN.row
tN.row:
  %tN.i = phi i32 [ 0, %tN.in ], [ %tN.next, %tN.latch ]
  %tN.tile = phi <512 x float> [ undef, %tN.in ], [ %tN.filled, %tN.latch ]
  %tN.at = insertelement <16 x i32> %tN.head, i32 %tN.i, i32 5
  %tN.b = call <128 x i32> @llvm.genx.raw.send2.v128i32.i1.v16i32(i8 0, i8 0, i1 true, i8 1, i8 8, i8 15, i32 0, i32 42074755, <16 x i32> %tN.at, <128 x i32> undef)
  %tN.a = call <64 x i32> @llvm.genx.rdregioni.v64i32.v128i32.i16(<128 x i32> %tN.b, i32 0, i32 64, i32 1, i16 0, i32 0)
  %tN.c = call <128 x float> @llvm.genx.dpas2.v128f32.v128f32.v128i32.v64i32(<128 x float> zeroinitializer, <128 x i32> %tN.b, <64 x i32> %tN.a, i32 10, i32 10, i32 8, i32 8, i32 0, i32 0)
  %tN.bytes = mul nuw nsw i32 %tN.i, 512
  %tN.offset = trunc i32 %tN.bytes to i16
  %tN.part = call <512 x float> @llvm.genx.wrregionf.v512f32.v128f32.i16.v128i1(<512 x float> %tN.tile, <128 x float> %tN.c, i32 0, i32 128, i32 1, i16 %tN.offset, i32 0, ALL)
  %tN.back = call <128 x float> @llvm.genx.rdregionf.v128f32.v512f32.i16(<512 x float> %tN.part, i32 0, i32 128, i32 1, i16 %tN.offset, i32 0)
  %tN.scaled = fmul fast <128 x float> %tN.back, %tN.back
  %tN.filled = call <512 x float> @llvm.genx.wrregionf.v512f32.v128f32.i16.v128i1(<512 x float> %tN.part, <128 x float> %tN.scaled, i32 0, i32 128, i32 1, i16 %tN.offset, i32 0, ALL)
  call void asm sideeffect "fence_sw", ""()
  br label %tN.latch
tN.latch:
  %tN.next = add nuw nsw i32 %tN.i, 1
  %tN.more = icmp ule i32 %tN.next, 3
  br i1 %tN.more, label %tN.row, label %tN.out
tN.out:
  %tN.disguised = add i16 1024, 512
  %tN.last = call <128 x float> @llvm.genx.rdregionf.v128f32.v512f32.i16(<512 x float> %tN.filled, i32 0, i32 128, i32 1, i16 %tN.disguised, i32 0)
  call void @llvm.genx.raw.sends2.noresult.i1.v16i32.v128f32(i8 0, i8 0, i1 true, i8 1, i8 8, i8 15, i32 0, i32 33686535, <16 x i32> %tN.head, <128 x float> %tN.last)
  call void @llvm.genx.nbarrier(i8 0, i8 0, i8 0)
""".replace("ALL", _ALL)  # noqa: E501


def tiled_kernel(tiles=40):
    """Tile loops in a row, each behind a test of the thread's id: seven blocks a tile."""
    lines = [
        "define dllexport spir_kernel void @k(i64 %in, i32 %rows) {",
        "  %id = call i32 @llvm.genx.group.id.x()",
    ]
    for n in range(tiles):
        lines += [
            f"  %start{n} = add nsw i32 %id, {n}",
            f"  %past{n} = icmp sge i32 %start{n}, %rows",
            f"  br i1 %past{n}, label %skip{n}, label %work{n}\nwork{n}:",
            _TILE.replace("tN", f"t{n}") + f"  br label %next{n}",
            f"skip{n}:\n  br label %next{n}\nnext{n}:",
        ]
    return "\n".join([*lines, "  ret void\n}\ndeclare i32 @llvm.genx.group.id.x()", _DECLARATIONS])


def big_kernel(seed, size=1000):
    """A random program with a tile loop at every sixth join."""
    text = random_program(seed, size=size)
    for count, label in enumerate(re.findall(r"^(join\d+):", text, re.MULTILINE)[::6]):
        # The tile goes after the phis, and whatever came from this block now comes from its end.
        text = text.replace(f", %{label} ]", f", %t{count}.out ]")
        block = re.search(rf"^{label}:\n(?:.* = phi .*\n)*", text, re.MULTILINE)
        text = text[: block.end()] + _TILE.replace("tN", f"t{count}") + text[block.end() :]
    return text + _DECLARATIONS
