"""Parses region calls and the hardware's notation with region.lark."""

from __future__ import annotations

from functools import cache, lru_cache
from typing import TYPE_CHECKING, NamedTuple

from genxpy.diagnostics import GenxpyError
from genxpy.genx.tables import read_data

if TYPE_CHECKING:
    from lark import Lark, Token


class RegionName(NamedTuple):
    """What the mangled name of a region intrinsic says."""

    writes: bool
    overloads: tuple[str, ...]


@cache
def _parser() -> Lark:
    # lark's own grammar cache is a pickle in a shared folder, so the grammar is built each time.
    from lark import Lark

    start = ["name", "strides", "notation"]
    return Lark(read_data("region.lark"), parser="lalr", lexer="basic", start=start)


def _tokens(text: str, start: str, expected: str) -> list[Token]:
    from lark import Token, UnexpectedInput

    try:
        tree = _parser().parse(text, start=start)
    except UnexpectedInput as error:
        place = f" at column {error.column}" if error.column > 0 else ""
        raise GenxpyError(f"cannot read '{text}'{place}: expected {expected}") from None
    return [child for child in tree.children if isinstance(child, Token)]


@lru_cache(maxsize=4096)
def parse_name(name: str) -> RegionName:
    operation, *overloads = _tokens(name, "name", "the name of a region intrinsic")
    return RegionName(operation.type == "WRITE", tuple(suffix[1:] for suffix in overloads))


def parse_strides(operands: str) -> tuple[int, int, int]:
    """The vstride, width and stride in the three operands of a region call."""
    vstride, width, stride = map(int, _tokens(operands, "strides", "three integer constants"))
    return vstride, width, stride


def parse_notation(text: str) -> tuple[int, ...]:
    """The three numbers of `<8;4,2>`, or the one of `<2>`."""
    return tuple(map(int, _tokens(text, "notation", "<vstride;width,stride> or <stride>")))
