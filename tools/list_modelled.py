"""Writes docs/modelled.md from the table of operations and the interpreter's models."""

from collections.abc import Iterable
from pathlib import Path

from genxpy.genx import builtin_catalogue
from genxpy.interpreter.models import models
from genxpy.semantics.entry import Exactness
from genxpy.semantics.table import table

_FOLDS = {
    Exactness.EXACT: "yes",
    Exactness.DENORMALS: "normal",
    Exactness.ROUNDED: "normal, nearest",
    Exactness.APPROXIMATE: "no",
    Exactness.PINNED: "no",
}
_SECTIONS = {
    "llvm.genx.": "`llvm.genx.*`",
    "llvm.vc.internal.": "`llvm.vc.internal.*`",
    "llvm.": "`llvm.*`",
    "__spirv_ocl_": "`__spirv_ocl_*`",
    "__spirv_": "`__spirv_*`",
    "": "Instructions and other calls",
}
_HEAD = """\
# What is modelled

`python tools/list_modelled.py` writes this page from the code, and a test keeps it current.
[Running kernels](running.md) says how to use the interpreter, and how to add a model.

It covers {covered} of the {known} intrinsics in the catalogue. Phis, branches, switches, returns
and calls of defined functions run too. Types are integers of any width, `half`, `bfloat`, `float`,
`double`, pointers, and vectors, arrays and structs of these. In a prefix such as `su`, the first
letter is the sign of the result and the second that of the operands; in a wrapping `mul`, they are
the signs of the two operands.

| folded | when the operands are constants |
|---|---|
| yes | the folder computes it, unless that is undefined behaviour |
| normal | and only if no operand or result is denormal, and no result is NaN |
| nearest | and only if nothing in the module sets a rounding mode |
| no | it stays: the hardware approximates it, or the code generator needs it |
| - | it is outside the table that the folder and the prover read; only the interpreter models it |
"""


def _section(prefix: str, rows: Iterable[tuple[str, str, str]]) -> str:
    alike: dict[tuple[str, str], list[str]] = {}
    for name, summary, folds in rows:
        if next(p for p in _SECTIONS if name.startswith(p)) == prefix:
            alike.setdefault((summary, folds), []).append(f"`{name.removeprefix(prefix)}`")
    lines = [f"| {' '.join(names)} | {' | '.join(facts)} |\n" for facts, names in alike.items()]
    return (
        f"\n## {_SECTIONS[prefix]}\n\n| names | meaning | folded |\n|---|---|---|\n{''.join(lines)}"
    )


def page() -> str:
    rows = [(entry.name, entry.summary, _FOLDS[entry.exactness]) for entry in table().values()]
    rows += [(model.name, model.summary, "-") for model in models().values()]
    known = builtin_catalogue().intrinsics
    head = _HEAD.format(covered=sum(name in known for name, _, _ in rows), known=len(known))
    return head + "".join(_section(prefix, rows) for prefix in _SECTIONS)


if __name__ == "__main__":
    (Path(__file__).parents[1] / "docs/modelled.md").write_text(page(), "utf-8")
