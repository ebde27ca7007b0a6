"""LLVM's quoting of names and strings."""

import re

_PLAIN = re.compile(r"[-a-zA-Z$._][-a-zA-Z$._0-9]*")
_ESCAPE = re.compile(rb"\\(\\|[0-9a-fA-F]{2})")
_SPELLING = [
    chr(byte) if 32 <= byte < 127 and byte not in b'"\\' else f"\\{byte:02X}" for byte in range(256)
]


def quote(text: str | bytes) -> str:
    """`text` as a string literal."""
    data = text.encode("utf-8", "surrogateescape") if isinstance(text, str) else text
    return '"' + "".join([_SPELLING[byte] for byte in data]) + '"'


def unquote_bytes(literal: str) -> bytes:
    data = literal[1:-1].encode("utf-8", "surrogateescape")
    return _ESCAPE.sub(lambda m: b"\\" if m[1] == b"\\" else bytes([int(m[1], 16)]), data)


def unquote(literal: str) -> str:
    if "\\" not in literal:
        return literal[1:-1]
    return unquote_bytes(literal).decode("utf-8", "surrogateescape")


def spell(name: str | int) -> str:
    """A name or number as it stands after its sigil."""
    if isinstance(name, int):
        return str(name)
    return name if _PLAIN.fullmatch(name) else quote(name)


def spell_metadata(name: str) -> str:
    """A metadata name as it stands after its `!`, where escapes need no quotes."""
    if _PLAIN.fullmatch(name):
        return name
    data = name.encode("utf-8", "surrogateescape")
    return "".join(
        chr(byte) if _PLAIN.fullmatch("a"[:i] + chr(byte)) else f"\\{byte:02X}"
        for i, byte in enumerate(data)
    )
