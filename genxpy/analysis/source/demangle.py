"""The C++ names of kernels and functions. `cpp_demangle` reads them, and this shortens them."""

from __future__ import annotations

import re
from functools import lru_cache

import cpp_demangle

_LONGEST = 1 << 18  # substitutions can double a name's length at each step
_SUFFIXES = {
    "unsigned int": "u",
    "long": "l",
    "unsigned long": "ul",
    "long long": "ll",
    "unsigned long long": "ull",
}
_LITERAL = re.compile(rf"\(({'|'.join(_SUFFIXES)})\)(-?\d+)")
_VECTOR = re.compile(r"__vector\((\d+)\)")
_SPARE = re.compile(
    r"^typeinfo name for |(?<=>) (?=>)|(?:(?<=operator<)|(?<=operator<<)) "
    r"|, (?=[,>])|(?<=<), "  # round an empty pack
)
_TOKEN = re.compile(r"\boperator(?:\(\)|<<?=?|-?>>?=?|[, ])|\)(?: const| volatile| &&?)*|, |\w+|.")


@lru_cache(maxsize=1024)
def demangle(name: str, *, parameters: bool = False) -> str:
    """The C++ spelling of a symbol, or the symbol itself if it cannot be read.

    A SYCL kernel is named after a type, and gives that type: `vector_add::VectorAdd`. Functions'
    parameter lists are left out, unless `parameters` asks for them. Those of a lambda and of a
    constructor template may then be misplaced or incomplete.
    """
    symbol, dot, clone = name.partition(".")
    try:
        text = cpp_demangle.demangle(symbol) if symbol.startswith("_Z") else ""
    except ValueError:
        return name
    if not 0 < len(text) <= _LONGEST:
        return name
    # Audit baselines hold these names, so the spelling is fixed: LLVM's `A<B<8u>>`.
    text = _VECTOR.sub(r"vector[\1]", _SPARE.sub("", text))
    text = _LITERAL.sub(lambda found: found[2] + _SUFFIXES[found[1]], text)
    return (text if parameters else _without_signatures(text)) + dot + clone


def _without_signatures(text: str) -> str:
    """`void run<int>(int*)::K` -> `run<int>::K`, at any depth of brackets."""
    levels: list[list[str]] = [[""]]  # for each open bracket: itself, and the tokens since
    for token in _TOKEN.findall(text.replace("operator() const", "operator()")):
        if token in ("(", "<", "{"):
            levels.append([token])
        elif token[0] not in ")>}" or len(levels) == 1:
            levels[-1].append(token)
        else:
            inner, outer = levels.pop(), levels[-1]
            follows_a_name = len(outer) > 1 and outer[-1][0] not in " ,("
            if inner[0] == "(" and follows_a_name:
                if "operator " not in outer:  # the spaces of `operator unsigned long` stay
                    del outer[_after_last(", ", outer) : _after_last(" ", outer)]  # its result type
            else:
                outer.append("".join(inner) + token)
    return "".join(token for level in levels for token in level)


def _after_last(mark: str, tokens: list[str]) -> int:
    return len(tokens) - tokens[::-1].index(mark) if mark in tokens else 1
