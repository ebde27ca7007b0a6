"""LLVM's verdict on a module, with the line that its verifier doesn't give."""

from __future__ import annotations

import re

from genxpy import libllvm as native
from genxpy.diagnostics import GenxpyError, Location
from genxpy.ir import ConstantExpr, Instruction, Module
from genxpy.ir.containers.pointees import check_pointees
from genxpy.ir.containers.soundness import check_edits
from genxpy.ir.printer.instructions import instruction_text
from genxpy.ir.printer.module import module_text
from genxpy.ir.printer.values import Speller, local_numbers
from genxpy.ir.values.constants import Literal

_NAMES = re.compile(r'%(?:"[^"]*"|[-\w$.]+)')
_UNTYPED_ATTRIBUTE = re.compile(r'("[^"]*")|(?<![-\w$.%@])(?:byval|sret|inalloca)(?![-\w$.(:])')
_CURRENT_EXPRESSIONS = frozenset({
    "add", "sub", "xor", "trunc", "ptrtoint", "ptrtoaddr", "inttoptr", "bitcast", "addrspacecast",
    "getelementptr", "extractelement", "insertelement", "shufflevector", "blockaddress", "splat",
    "dso_local_equivalent", "no_cfi", "ptrauth",
})  # fmt: skip


class _CurrentSpeller(Speller):
    """Leaves out the constant expressions that LLVM no longer has."""

    def literal(self, value: Literal) -> str:
        if isinstance(value, ConstantExpr):
            old_range = any(flag.startswith("inrange ") for flag in value.flags)
            if old_range or value.opcode not in _CURRENT_EXPRESSIONS:
                return "undef"
        return super().literal(value)


def verify(module: Module) -> None:
    """Raise `GenxpyError` unless the module is valid IR of its own dialect."""
    check_edits(module)
    text = str(module)
    if module._newline == "\r":  # LLVM would count it all as one line
        text = text.replace("\r", "\n")
    try:
        native.verify_text(text)
    except native.Refusal as refusal:
        _explain(module, text, refusal)
    if module.dialect.typed_pointers:
        check_pointees(module)


def _explain(module: Module, text: str, refusal: native.Refusal) -> None:
    """Raise the refusal at its place, unless the cause is only that llvmlite's LLVM is too new."""
    line = refusal.line
    old = "no longer supported" in refusal.message or module.dialect.typed_pointers
    # Printed afresh, an undeclared intrinsic gets a declaration, which would hide its fault.
    if line and old and not refusal.message.startswith(("unknown intrinsic", "invalid intrinsic")):
        current = module_text(module, reformat=True, speller=_CurrentSpeller(module))
        try:
            native.verify_text(_UNTYPED_ATTRIBUTE.sub(lambda match: match[1] or "", current))
        except native.Refusal as again:
            # Printed afresh, a function's attributes are in a group, which changes the words.
            is_same = again.message in (refusal.message, "unterminated attribute group")
            if not again.line or not is_same:
                refusal, line = again, None
        else:
            return
    if module.dialect.typed_pointers:
        from genxpy.formats.bitcode.conversion import typed_assembler_accepts

        if typed_assembler_accepts(text):
            return
    message = f"LLVM rejects this: {refusal.message}"
    quoted = [text.split("\n")[line - 1]] if line else list(refusal.diagnostic.notes)
    if line and str(module) == module._newline.join(module._lines):
        raise GenxpyError(message, Location(module.path, line, refusal.column), quoted[0]) from None
    if op := _find(module, quoted):
        raise GenxpyError(message, op.location, _excerpt(op), _others(quoted)) from None
    for value in module.globals:
        if quoted and quoted[0].endswith(" " + value.label):
            raise GenxpyError(message, value.location, module.source_line(value.line)) from None
    raise GenxpyError(message, Location(module.path), None, quoted) from None


def _excerpt(op: Instruction) -> str:
    return op._text.partition("\n")[0] if type(op._text) is str else f"  {op}"


def _others(quoted: list[str]) -> list[str]:
    """The instructions that LLVM quoted before the one at fault."""
    rows = [row.strip() for row in _first_complaint(quoted) if row.startswith("  ")]
    return [f"with {row[:100]}" for row in rows[:-1]]


def _first_complaint(quoted: list[str]) -> list[str]:
    end = next((i for i, row in enumerate(quoted) if row[:1].isupper()), len(quoted))
    return quoted[:end]


def _find(module: Module, quoted: list[str]) -> Instruction | None:
    """The last instruction that LLVM quoted. It spells types its own way, so go by the names."""
    from difflib import SequenceMatcher

    rows = [row for row in _first_complaint(quoted) if row.startswith("  ")]
    if not rows:
        return None
    wanted, candidates = rows[-1].strip(), []
    words, names = wanted.split(), _NAMES.findall(wanted)
    speller = Speller(module)
    for function in module.definitions:
        speller.numbers = local_numbers(function)
        for op in function.instructions:
            if op.opcode in words[:4]:
                text = instruction_text(op, speller)
                found = _NAMES.findall(text)
                if found[:1] == names[:1] or set(names) <= set(found):
                    candidates.append((op, text))
    return max(
        candidates[:1000],
        key=lambda pair: SequenceMatcher(None, wanted[:400], pair[1][:400]).ratio(),
        default=(None, ""),
    )[0]
