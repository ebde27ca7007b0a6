"""Runs passes on a function in shorthand, and sums up what they leave."""

import genxpy
from tests.support.shorthand import expand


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
