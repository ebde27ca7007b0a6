"""Says what a text is, when it is not one module of LLVM IR."""

import re

from genxpy.diagnostics import GenxpyError, Location

_DUMP_HEADING = re.compile(r"^(?:[;#] )?\*\*\* IR Dump (?:After|Before|At) .*", re.MULTILINE)


def place_after(text: str, path: str | None) -> Location:
    return Location(path, text.count("\n") + 1, len(text) - text.rfind("\n"))


def refuse_binary(text: str, path: str | None) -> None:
    """LLVM would stop reading at a NUL without a word."""
    if (position := text.find("\0")) >= 0:
        message = "this is binary data (it has a NUL byte), not LLVM IR text, bitcode or SPIR-V"
        note = "if it is text in UTF-32, or in UTF-16 with no byte order mark, save it as UTF-8"
        raise GenxpyError(message, place_after(text[:position], path), None, [note])


def refuse_pass_log(text: str, error: GenxpyError) -> None:
    """Explain `error`, if the text is a log of many dumps or the dump of a lone function."""
    if not (headings := list(_DUMP_HEADING.finditer(text))):
        return
    first = headings[0]
    notes = ["cut out one dump made with -print-module-scope, or set IGC_ShaderDumpEnable=1"]
    if len(headings) > 1 or first[0].startswith("*"):
        what = f"a log of -print-after-all, with {len(headings)} dumps in it, not one module"
    elif not re.search(r"^(?:declare |target |source_filename)", text, re.MULTILINE):
        what = "one function from a log of -print-after-all, not a whole module"
        notes.insert(0, f"line {error.line}: {error.message.partition('; ')[0]}")
    else:
        return
    place = place_after(text[: first.start()], error.file)
    raise GenxpyError(f"this is {what}", place, first[0], notes) from None
