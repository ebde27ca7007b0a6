"""Shows the records of operations, for `genxpy list intrinsics`."""

from __future__ import annotations

from collections.abc import Iterator

from genxpy.diagnostics import GenxpyError, did_you_mean
from genxpy.genx import Catalogue, Operation
from genxpy.genx.catalogue import opcodes


def signatures(catalogue: Catalogue) -> Iterator[str]:
    for name, record in sorted(catalogue.operations.items()):
        further = ["..."] * record.arguments.count("...")
        yield f"{name}({', '.join([*record.operands, *further])})"


def described(catalogue: Catalogue, name: str) -> str:
    """The records with this full, mangled or short name; failing that, all that contain it."""
    known = {**opcodes(), **catalogue.operations}
    spellings = (f"{prefix}{name}" for prefix in ("", "llvm.", "llvm.genx.", "llvm.vc.internal."))
    found = [known[full] for full in spellings if full in known]
    found = found or [known[full] for full in sorted(known) if name in full]
    if not found and (record := catalogue.operation(name)):
        found = [record]
    if not found:
        short = [intrinsic.short_name for intrinsic in catalogue.intrinsics.values()]
        raise GenxpyError(f"unknown intrinsic '{name}'{did_you_mean(name, [*known, *short])}")
    return "\n\n".join(map(_description, found))


def _description(record: Operation) -> str:
    from genxpy.semantics.table import entry_of  # which no other listing needs

    entry = entry_of(record)
    operands = zip(record.arguments, (*record.operands, ""), strict=False)
    facts = {
        "result": "" if record.results == ("?",) else ", ".join(record.results) or "void",
        "operands": ", ".join(f"{pattern} {name}".strip("? ") for pattern, name in operands),
        "memory": record.memory,
        "traits": ", ".join(sorted(record.traits)),
        "requires": " ".join(record.requires),
        "allows": f"\n{'':12}".join(restriction.text for restriction in record.restrictions),
        "meaning": entry.summary if entry else "",
    }
    return "\n".join([record.name, *(f"  {key:10}{fact}" for key, fact in facts.items() if fact)])
