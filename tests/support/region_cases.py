"""Writes small region functions in a short form, for tests of one rewrite each.

    %r = rd <4 x i32> (<8 x i32> %x, <0;4,1>, 16)
    %w = wr (<8 x i32> %x, <4 x i32> %y, <0;4,1>, %at, <4 x i1> %m)

The offset is an i16 unless it has a type, and the mask may be left out.
"""

import re

import genxpy

_TYPE = r"<\d+ x [\w*]+>|[\w*]+"
_SHAPE = r"<(-?\d+);(\d+),(-?\d+)>, (<\d+ x i16> (?:<.*?>|%\w+)|[-%\w]+)"
_READ = re.compile(rf"= rd ({_TYPE}) \((({_TYPE}) [^,]+), {_SHAPE}\)")
_WRITE = re.compile(rf"= wr \((({_TYPE}) [^,]+), (({_TYPE}) [^,]+), {_SHAPE}(?:, (.+))?\)")


def expand(text):
    declarations = {}

    def call(stem, result, values, numbers, offset, mask=()):
        offset = offset if " " in offset else f"i16 {offset}"
        arguments = [*values, *[f"i32 {n}" for n in numbers], offset, "i32 0", *mask]
        types = ", ".join(re.match(_TYPE, argument)[0] for argument in arguments)
        name = f"@llvm.genx.{stem}region{'f' if 'float' in result else 'i'}."
        name = declarations.setdefault((result, types), f"{name}{len(declarations)}")
        return f"= call {result} {name}({', '.join(arguments)})"

    text = _READ.sub(lambda m: call("rd", m[1], [m[2]], m.groups()[3:6], m[7]), text)
    text = _WRITE.sub(
        lambda m: call("wr", m[2], [m[1], m[3]], m.groups()[4:7], m[8], [m[9] or "i1 true"]), text
    )
    return text + "".join(f"\ndeclare {r} {name}({t})" for (r, t), name in declarations.items())


def after(pipeline, text):
    """The verified module, after the passes."""
    module = genxpy.parse(expand(text))
    genxpy.run_passes(module, pipeline)
    genxpy.verify(module)
    return module


def summary(module):
    """The instructions of @f, each as its opcode or region, and what it works on."""
    lines = []
    for op in module.function("f").instructions:
        if isinstance(op, (genxpy.RdRegion, genxpy.WrRegion)):
            write = isinstance(op, genxpy.WrRegion)
            words = ["wr" if write else "rd", *[v.label for v in op.operands[: 1 + write]]]
            words += [str(op.region), op.offset_operand.label]
            words += [op.mask.label] if write and op.mask.label != "true" else []
        else:
            words = [op.opcode, *[value.label for value in op.operands]]
        lines.append(" ".join(words))
    return lines
