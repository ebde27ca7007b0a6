"""Kernels of one call, whose operands are given by the names in the intrinsic's record."""

import re

from genxpy.genx import builtin_catalogue

_HEAD = """target datalayout = "e-p:64:64-i64:64-n8:16:32:64"
target triple = "genx64-unknown-unknown"
define dllexport spir_kernel void @k(i64 %in, i64 %out, i32 %n) #0 {
  %n8 = trunc i32 %n to i8
"""
_TAIL = """attributes #0 = { "CMGenxMain" "oclrt"="1" }
!genx.kernels = !{!0}
!genx.kernel.internal = !{!4}
!0 = !{void (i64, i64, i32)* @k, !"k", !1, i32 1024, !2, !1, !3, i32 BARRIERS}
!1 = !{i32 0, i32 0, i32 0}
!2 = !{i32 64, i32 72, i32 80}
!3 = !{!"svmptr_t", !"svmptr_t", !""}
!4 = !{void (i64, i64, i32)* @k, null, null, null, null}
"""
_MANGLED = {"half": "f16", "float": "f32", "double": "f64"}
_OVERLOADED = ("any", "anyint", "anyfloat", "anyvector")


def spelt(type):
    """`8xi32` as `<8 x i32>`."""
    return re.sub(r"^(\d+)x(\w+)$", r"<\1 x \2>", type)


def _mangled(type):
    lanes, _, element = type.rpartition("x")
    return f"v{lanes}" * bool(lanes) + _MANGLED.get(element, element)


def _operand(name, pattern, given):
    """Its type, its text, and the lines that load it."""
    if isinstance(given, int) or given.startswith("%"):
        return pattern, str(given), ""
    type, _, value = given.partition(":")
    if type.endswith("i1") and not value:
        value = "1"
    if value and "x" in type and value != "undef":
        count, element = type.split("x")
        numbers = (value.split(",") * int(count))[: int(count)]
        value = f"<{', '.join(f'{element} {number}' for number in numbers)}>"
    if value:
        return type, value, ""
    pointer = f"{spelt(type)} addrspace(1)*"
    lines = f"  %{name}.p = inttoptr i64 %in to {pointer}\n"
    return (
        type,
        f"%{name}",
        f"{lines}  %{name} = load {spelt(type)}, {pointer} %{name}.p, align 16\n",
    )


def kernel(name, result="void", barriers=0, **operands):
    """An operand is a number, `%n`, `%n8`, a type to load, or a constant such as `2xi8:1,2`."""
    catalogue = builtin_catalogue()
    record = catalogue.operation(f"llvm.genx.{name}") or catalogue.operation(f"llvm.vc.{name}")
    pairs = zip(record.operands, record.arguments, strict=True)
    given = [_operand(role, pattern, operands.get(role, 0)) for role, pattern in pairs]
    types = [result] * len(record.results) + [type for type, _, _ in given]
    patterns = zip((*record.results, *record.arguments), types, strict=True)
    symbol = ".".join([record.name, *[_mangled(t) for p, t in patterns if p in _OVERLOADED]])
    arguments = ", ".join(f"{spelt(type)} {text}" for type, text, _ in given)
    body = f"call {spelt(result)} @{symbol}({arguments}) ; here\n"
    if result != "void":
        stored = spelt(result.replace("xi1", "xi8") if result.endswith("xi1") else result)
        cast = "zext" if result.endswith("xi1") else "bitcast"
        body = (
            f"%r = {body}  %s = {cast} {spelt(result)} %r to {stored}\n"
            f"  %o = inttoptr i64 %out to {stored} addrspace(1)*\n"
            f"  store {stored} %s, {stored} addrspace(1)* %o, align 16\n"
        )
    declaration = f"declare {spelt(result)} @{symbol}({', '.join(spelt(t) for t, _, _ in given)})\n"
    loads = "".join(lines for _, _, lines in given)
    return f"{_HEAD}{loads}  {body}  ret void\n}}\n{declaration}{_TAIL}".replace(
        "BARRIERS", str(barriers)
    )
