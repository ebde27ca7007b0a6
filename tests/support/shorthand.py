"""Expands a short notation for kernels into LLVM text, for the tests of rules and analyses.

    %v = ld <8 x i32>                             a block load from %in
    st <8 x i32> %v                               a block store to %out
    %r = rd <4 x i32> (<8 x i32> %v, <0;4,1>, 16)
    %w = wr (<8 x i32> %v, <4 x i32> %r, <0;4,1>, %off[, MASK])

Intrinsics get their mangled names and declarations. Text with no `define` is the body of a kernel
`@k(i64 %in, i64 %out, i32 %n, i32 %m)`.
"""

import re

_VECTOR = r"<\d+ x [^<>]+>"
_TYPE = re.compile(rf"\s*({_VECTOR}|{{[^}}]*}}|\w+)( addrspace\(\d\))?\*?")
_REGION = r", <(-?\w+);(-?\w+),(-?\w+)>, (<.*?> <.*?>|<.*?> %[\w.]+|[^,)]+)"
_CALL = re.compile(r"call (.+?) @(llvm\.[\w.]+)\((.*)\)")


def _strides(found, at):
    vstride, width, stride, offset = found.groups()[at : at + 4]
    offset = offset if offset[0] == "<" else f"i16 {offset}"
    return f"i32 {vstride}, i32 {width}, i32 {stride}, {offset}, i32 undef"


def _kind(type):
    return "f" if re.search("half|float|double", type) else "i"


def _read(found):
    type, source = found[1], found[2]
    return f"= call {type} @llvm.genx.rdregion{_kind(type)}({source}, {_strides(found, 2)})"


def _write(found):
    type, mask = _TYPE.match(found[1])[0], found[6] or ", i1 true"
    return f"= call {type} @llvm.genx.wrregion{_kind(type)}({found[1]}, {_strides(found, 1)}{mask})"


_MACROS = (
    (rf"= ld ({_VECTOR})", r"= call \1 @llvm.genx.svm.block.ld(i64 %in)"),
    (rf"(?m)^\s*st ({_VECTOR} \S+)", r"  call void @llvm.genx.svm.block.st(i64 %out, \1)"),
    (rf"= rd (.+?) \((.+?){_REGION}\)", _read),
    (rf"= wr \((.+?){_REGION}(, .*)?\)", _write),
)


def _argument_types(arguments):
    types, depth, start = [], 0, 0
    for at, char in enumerate(arguments + "," * bool(arguments)):
        depth += (char in "<({") - (char in ">)}")
        if char == "," and not depth:
            types.append(_TYPE.match(arguments[start:at])[0].strip())
            start = at + 1
    return types


def expand(text):
    for pattern, replacement in _MACROS:
        text = re.sub(pattern, replacement, text)
    declarations = {}

    def declare(call):
        result, name, arguments = call.groups()
        types = _argument_types(arguments)
        if name.startswith(("llvm.genx.", "llvm.vc.")):
            name += f".i{len(declarations)}"  # careless, but unique
        name = declarations.setdefault((result, call[2], ", ".join(types)), name)
        return f"call {result} @{name}({arguments})"

    text = _CALL.sub(declare, text)
    if "define " not in text:
        head = "define dllexport spir_kernel void @k(i64 %in, i64 %out, i32 %n, i32 %m) {"
        text = f"{head}\nentry:\n{text}\n  ret void\n}}"
    lines = [f"declare {key[0]} @{name}({key[2]})" for key, name in declarations.items()]
    return "\n".join([text, *lines, ""])
