"""Builds small pairs of modules, and gives the verdict on them."""

import re

import genxpy
from genxpy.checker import check

_DECLARATIONS = """
declare void @sink(i32)
declare void @other(i32)
declare i32 @opaque(i32) nounwind readnone
declare <4 x i32> @llvm.genx.rdregioni.a(<8 x i32>, i32, i32, i32, i16, i32)
declare <8 x i32> @llvm.genx.wrregioni.a(<8 x i32>, <4 x i32>, i32, i32, i32, i16, i32, i1)
declare <8 x i32> @llvm.genx.vload.a(ptr)
declare void @llvm.genx.vstore.a(<8 x i32>, ptr)
declare void @llvm.genx.barrier()
"""
_PARAMETERS = "i32 %x, i32 %y, i1 %c, ptr %p, float %f, <8 x i32> %v, i16 %o"


def module(body):
    """`body` is a whole module, or the body of `@f` with `;` between its lines."""
    if "define " not in body:
        body = f"define i32 @f({_PARAMETERS}) {{\nentry:\n{body}\n}}"
    body = re.sub(r"READ\((.*?), (.*?)\)", _READ, body.replace("; ", "\n"))
    body = re.sub(r"WRITE\((.*?), (.*?), (.*?)\)", _WRITE, body)
    found = genxpy.parse(body + _DECLARATIONS)
    genxpy.verify(found)
    return found


_READ = r"call <4 x i32> @llvm.genx.rdregioni.a(<8 x i32> \1, i32 0, i32 4, i32 1, i16 \2, i32 0)"
_WRITE = (
    r"call <8 x i32> @llvm.genx.wrregioni.a(<8 x i32> \1, <4 x i32> \2,"
    r" i32 0, i32 4, i32 1, i16 \3, i32 0, i1 true)"
)


def verdict(before, after, name="f", **limits):
    return next(v for v in check(module(before), module(after), **limits) if v.name == name)
