"""Makes an entry from the formula that a record holds."""

from __future__ import annotations

import inspect
from string import ascii_lowercase
from typing import Any

from genxpy.genx import Operation
from genxpy.semantics.bits import Bits
from genxpy.semantics.entry import Entry, Exactness, Site, lanewise, only_if
from genxpy.semantics.python_bits import PythonBits


def formula_entry(record: Operation) -> Entry:
    formula: Any = record.meaning
    shape = _shape(record)
    count = len(shape.partition(":")[2].rstrip("#"))
    wants_type = "type" in inspect.signature(formula).parameters

    def exact(site: Site, *operands: Bits) -> Bits:
        immediates = map(site.immediate, range(count, len(site.operands)))
        keywords = {"type": site.type.scalar} if wants_type else {}
        try:
            result = formula(*operands, *immediates, **keywords)
            if not isinstance(result, Bits):
                raise TypeError(f"it gave {result!r}, not lanes; a number is `a.like(number)`")
        except Exception as error:
            error.add_note(f"in the meaning of {record.name}")
            raise
        return result

    def is_wide_enough(site: Site) -> bool:
        """A result may be cut down to its type. To widen it, one would have to guess its sign."""
        zeros = [PythonBits.filled(site.width(v.type), 1, 0) for v in site.operands[:count]]
        return exact(site, *zeros).width >= site.width()

    build = lanewise(shape, lambda site, *operands: exact(site, *operands).resize(site.width()))
    exactness = Exactness.EXACT if shape.islower() else Exactness.ROUNDED
    summary = record.summary or "the formula in its record"
    return Entry(record.name, summary, only_if(is_wide_enough, build), exactness)


def _shape(record: Operation) -> str:
    """Its type patterns as `fits` takes them."""
    overloads: list[str] = []
    shape = ""
    for pattern in (*record.results, *record.arguments):
        if pattern in ("anyint", "anyfloat"):
            letter = ascii_lowercase[len(overloads)]
            overloads.append(letter.upper() if pattern == "anyfloat" else letter)
            shape += overloads[-1]
        else:
            shape += overloads[int(pattern[1:])] if pattern[0] == "$" else "#"
    return f"{shape[0]}:{shape[1:]}"
