"""Prints a function, keeping the source text of each line that is still true."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator

from genxpy.ir.containers.block import Block
from genxpy.ir.containers.function import Function
from genxpy.ir.instructions.instruction import Instruction
from genxpy.ir.printer.attributes import inline
from genxpy.ir.printer.instructions import instruction_text, record_text
from genxpy.ir.printer.values import Speller, local_numbers
from genxpy.ir.values.metadata import DebugRecord
from genxpy.ir.values.value import Stale

_NUMBER = re.compile(r'"[^"]*"|;.*|%(\d+)')
_LABEL_NUMBER = re.compile(r"\s*(\d+):")
_COMMENT = re.compile(r'(?:[^";]|"[^"]*")*?([ \t]*;.*)$')
_PREDECESSORS = re.compile(r"; (?:preds = (.*?)|No predecessors!)[ \t\r]*$")
_ADDRESS_WORDS = ("unnamed_addr", "local_unnamed_addr")


def respelt(old: str | None, new: str, indent: str = "") -> str:
    """`new` in the place of the source text `old`, with its indent and its trailing comment."""
    if not old:
        return indent + new
    comment = _COMMENT.match(old.rpartition("\n")[2]) if ";" in old else None
    return old[: len(old) - len(old.lstrip())] + new + (comment[1] if comment else "")


def header_text(function: Function, s: Speller) -> str:
    type, defined = function.value_type, not function.is_declaration
    parameters = [
        " ".join(filter(None, [a.type.text, inline(a.attributes), s.value(a) if defined else None]))
        for a in function.arguments
    ]
    properties = function.properties
    words = [
        "define" if defined else "declare" + s.attachments(function._attachments, " "),
        *[word for word in function.qualifiers if word not in _ADDRESS_WORDS],
        inline(function.result_attributes),
        type.result.text,
        f"{function.label}({', '.join(parameters + ['...'] * type.variadic)})",
        *[word for word in function.qualifiers if word in _ADDRESS_WORDS],
    ]
    if function.address_space or function.module.layout.default_space("P"):
        words.append(f"addrspace({function.address_space})")
    words.append(s.group(function.attributes))
    words += [property_text(key, value) for key, value in properties.items()]
    operands = zip(function._operand_kinds, function.operands, strict=True)
    words += [f"{kind} {s.typed(value)}" for kind, value in operands]
    text = " ".join(filter(None, words))
    return f"{text}{s.attachments(function._attachments, ' ')} {{" if defined else text


def property_text(key: str, value: str) -> str:
    return key + value if key == "comdat" or not value else f"{key} {value}"


class FunctionPrinter:
    def __init__(self, function: Function, s: Speller, reformat: bool, keep_numbers: bool) -> None:
        self.function, self.s = function, s
        self.reformat = reformat
        s.numbers = local_numbers(function, keep=keep_numbers)
        self.moved = {
            str(value._name): f"%{number}"
            for value, number in s.numbers.items()
            if value._name is not None and value._name != number
        }
        # `%3` may be a numbered type as well as a value, and patching can't tell them apart.
        self.afresh = reformat or (
            bool(self.moved) and any(str(name) in self.moved for name in function.module._types)
        )

    def lines(self) -> list[str]:
        function = self.function
        old = None if self.reformat else function._text
        header = self._kept(old) or respelt(old, header_text(function, self.s))
        if function.is_declaration:
            return [header]
        body = list(self._body())
        if self.reformat:
            return [header, *[text for _, text in body], "}"]
        return [header, *_with_comments(body, function._comments), function._footer]

    def _body(self) -> Iterator[tuple[int | None, str]]:
        for block in self.function.blocks:
            if label := self._label(block):
                yield block.line, label
            op = block.first
            while op is not None:
                for record in op._records:
                    yield record.line, self._kept(record._text) or self._respelt(record)
                yield op.line, self._kept(op._text) or self._respelt(op)
                op = op.next

    def _kept(self, text: str | None) -> str | None:
        """Source text with its numbers brought up to date; `None` if it must be spelt afresh."""
        if type(text) is not str or self.afresh:
            return None
        if self.moved:
            return _NUMBER.sub(lambda match: self.moved.get(match[1], match[0]), text)
        return text

    def _respelt(self, item: Instruction | DebugRecord) -> str:
        old = None if self.reformat else item._text
        if isinstance(item, DebugRecord):
            return respelt(old, record_text(item, self.s), "    ")
        return respelt(old, instruction_text(item, self.s), "  ")

    def _label(self, block: Block) -> str | None:
        old = None if self.reformat else block._text
        name = self.s.value(block)[1:] + ":"
        if not old:
            # An unnamed block needs no label; one that had none keeps none.
            if not block.name and (block.prev is None or old == ""):
                return None
            if block.prev is None:
                return name
            return f"\n{name:<49} {self._predecessors(block, [])}"
        text = str(old)
        if type(old) is Stale:
            text = respelt(old, name)
        elif (number := _LABEL_NUMBER.match(old)) and number[1] in self.moved:
            rest = old[number.end() :]
            if rest.lstrip().startswith(";") and rest.startswith("  "):
                name, rest = (
                    name.ljust(len(number[1]) + len(rest) - len(rest.lstrip())),
                    " " + rest.lstrip(),
                )
            text = old[: number.start(1)] + name + rest
        if comment := _PREDECESSORS.search(text):
            listed = [self.moved.get(n[1:], n) for n in (comment[1] or "").split(", ")]
            text = text[: comment.start()] + self._predecessors(block, listed)
        return text

    def _predecessors(self, block: Block, listed: list[str]) -> str:
        """The `; preds =` comment. Those of `listed` that are still true keep their order."""
        actual = dict.fromkeys(self.s.value(source) for source in reversed(block.predecessors))
        kept = [name for name in listed if name in actual]
        for name in kept:
            actual.pop(name, None)
        names = [*actual, *kept]
        return "; preds = " + ", ".join(names) if names else "; No predecessors!"


def _with_comments(
    body: list[tuple[int | None, str]], comments: list[tuple[int, str]]
) -> list[str]:
    """The body, with each comment before the first line of code that followed it and is left."""
    if not comments:
        return [text for _, text in body]
    anchors = sorted({line for line, _ in body if line})
    before: dict[int | None, list[str]] = {}
    for line, text in comments:
        index = bisect_left(anchors, line)
        before.setdefault(anchors[index] if index < len(anchors) else 0, []).append(text)
    last = before.pop(0, [])
    lines: list[str] = []
    for anchor, text in body:
        if anchor in before:
            lines += before.pop(anchor)
        lines.append(text)
    return lines + last
