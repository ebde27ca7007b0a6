"""Reads the C++ names of kernels and functions, by the Itanium C++ ABI."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

_BUILTINS = {
    "v": "void", "w": "wchar_t", "b": "bool", "c": "char", "a": "signed char",
    "h": "unsigned char", "s": "short", "t": "unsigned short", "i": "int", "j": "unsigned int",
    "l": "long", "m": "unsigned long", "x": "long long", "y": "unsigned long long",
    "n": "__int128", "o": "unsigned __int128", "f": "float", "d": "double", "e": "long double",
    "g": "__float128", "z": "...", "Dh": "half", "DF16_": "_Float16", "DF16b": "std::bfloat16_t",
    "Dn": "std::nullptr_t", "Da": "auto", "Di": "char32_t", "Ds": "char16_t", "Du": "char8_t",
}  # fmt: skip
_LITERAL_SUFFIXES = {"i": "", "j": "u", "l": "l", "m": "ul", "x": "ll", "y": "ull"}
_STANDARD = {
    "a": "std::allocator", "b": "std::basic_string", "s": "std::string", "i": "std::istream",
    "o": "std::ostream", "d": "std::iostream",
}  # fmt: skip
_OPERATORS = {
    "cl": "()", "ix": "[]", "pl": "+", "mi": "-", "ml": "*", "dv": "/", "rm": "%", "an": "&",
    "or": "|", "eo": "^", "aS": "=", "pL": "+=", "mI": "-=", "mL": "*=", "dV": "/=", "rM": "%=",
    "aN": "&=", "oR": "|=", "eO": "^=", "ls": "<<", "rs": ">>", "lS": "<<=", "rS": ">>=",
    "eq": "==", "ne": "!=", "lt": "<", "gt": ">", "le": "<=", "ge": ">=", "nt": "!", "aa": "&&",
    "oo": "||", "pp": "++", "mm": "--", "pt": "->", "ng": "-", "co": "~", "de": "*", "ad": "&",
}  # fmt: skip
_DECLARATORS = {"P": "*", "R": "&", "O": "&&"}
_QUALIFIERS = {"K": " const", "V": " volatile", "r": " restrict"}
# Substitutions can double a name's length at each step, so both ends are bounded.
_LONGEST = 1 << 14


@lru_cache(maxsize=1024)
def demangle(name: str, *, parameters: bool = False) -> str:
    """The C++ spelling of a symbol, or the symbol itself if it cannot be read.

    A SYCL kernel is named after a type, and gives that type: `vector_add::VectorAdd`. Functions'
    parameter lists are left out, unless `parameters` asks for them.
    """
    if not name.startswith("_Z") or len(name) > _LONGEST:
        return name
    symbol, dot, clone = name.partition(".")
    try:
        return _Reader(symbol, parameters).symbol() + dot + clone
    except (ValueError, LookupError, RecursionError):
        return name


class _Type(NamedTuple):
    """A type's spelling, split where a declarator goes: `int (` and `)(float)`."""

    left: str
    right: str = ""

    def __str__(self) -> str:
        return self.left + self.right

    def declare(self, mark: str) -> _Type:
        if self.right and not self.right.startswith(")"):
            return _Type(f"{self.left.rstrip()} ({mark}", f"){self.right}")
        if self.left.endswith("&") and mark[0] == "&":  # references collapse
            return _Type(self.left.rstrip("&") + "&", self.right) if mark == "&" else self
        return _Type(self.left + mark, self.right)


class _Reader:
    """One method a production of the grammar. What it cannot read raises `ValueError`."""

    def __init__(self, text: str, parameters: bool) -> None:
        self.text, self.at, self.parameters = text, 2, parameters
        self.substitutions: list[_Type] = []
        self.template: list[_Type] = []
        """The arguments that `T_` refers to."""
        self.has_result = False
        """Whether the name just read is that of a function whose result type is spelt."""
        self.qualifiers = ""

    def take(self, pattern: str) -> str:
        found = re.compile(pattern).match(self.text, self.at)
        self.at = found.end() if found else self.at
        return found[0] if found else ""

    def need(self, pattern: str) -> str:
        if found := self.take(pattern):
            return found
        raise ValueError(self.text)

    def remember(self, type: _Type) -> _Type:
        if len(type.left) + len(type.right) > _LONGEST:
            raise ValueError(self.text)
        self.substitutions.append(type)
        return type

    def symbol(self) -> str:
        if self.take("TS"):
            text = str(self.type())
        elif self.parameters:
            text = self.encoding()
        else:
            return self.name(of_function=True)
        if self.at != len(self.text):
            raise ValueError(self.text)
        return text

    def encoding(self) -> str:
        name = self.name(of_function=True)
        if self.text[self.at : self.at + 1] in ("", "E"):
            return name
        qualifiers = self.qualifiers
        result = f"{self.type()} " if self.has_result else ""
        parameters = self.parameter_list()
        return result + name + parameters + qualifiers if self.parameters else name

    def parameter_list(self) -> str:
        types = []
        while self.text[self.at : self.at + 1] not in ("", "E"):
            types.append(str(self.type()))
        return "()" if types == ["void"] else f"({', '.join(filter(None, types))})"

    def name(self, of_function: bool = False) -> str:
        if self.take("Z"):
            outer = self.encoding()
            self.need("E")
            inner = self.name(of_function)
            self.take(r"_\d|__\d+_")
            return f"{outer}::{inner}"
        if self.take("N"):
            return self.nested_name(of_function)
        text = ("std::" if self.take("St") else "") + self.unqualified_name("")
        if is_template := self.text.startswith("I", self.at):
            self.remember(_Type(text))
            text += self.template_arguments(of_function)
        self.has_result, self.qualifiers = is_template, ""
        return text

    def nested_name(self, of_function: bool) -> str:
        qualifiers = "".join([_QUALIFIERS[mark] for mark in reversed(self.take("[rVK]*"))])
        qualifiers += {"R": " &", "O": " &&", "": ""}[self.take("[RO]")]
        text, last, is_template, is_structor = "", "", False, False
        while True:
            is_template = self.text.startswith("I", self.at)
            if self.take("St"):
                text = "std"
                continue
            if self.take("S"):
                text = str(self.substitution())
                last = text.partition("<")[0].rpartition("::")[2]
                continue
            if is_template:
                text += self.template_arguments(of_function)
            elif self.take("T"):
                text = str(self.template_parameter())
            else:
                is_structor = self.text[self.at] in "CD"
                last = self.unqualified_name(last)
                text = f"{text}::{last}" if text else last
                self.take("M")
            if self.take("E"):
                self.has_result, self.qualifiers = is_template and not is_structor, qualifiers
                return text
            self.remember(_Type(text))

    def unqualified_name(self, enclosing: str) -> str:
        self.take("L")
        if self.take("Ul"):
            outer, self.template = self.template, [_Type("auto")] * 16
            self.take("(Ty)*")
            parameters = self.parameter_list()
            self.template = outer
            self.need("E")
            text = f"{{lambda{parameters if self.parameters else ''}#{self.ordinal() + 1}}}"
        elif self.take("Ut"):
            text = f"{{unnamed type#{self.ordinal() + 1}}}"
        elif structor := self.take(r"[CD]\d"):
            text = "~" * (structor[0] == "D") + enclosing
        elif self.take("cv"):
            text = f"operator {self.type()}"
        elif operator := self.take("[a-z][a-zA-Z]"):
            text = "operator" + _OPERATORS[operator]
        else:
            text = self.identifier()
        while self.take("B"):
            text += f"[abi:{self.identifier()}]"
        return text

    def identifier(self) -> str:
        size = int(self.need("[1-9][0-9]{0,4}"))
        text = self.text[self.at : self.at + size]
        if len(text) < size:
            raise ValueError(self.text)
        self.at += size
        return "(anonymous namespace)" if text.startswith("_GLOBAL__N") else text

    def ordinal(self, base: int = 10) -> int:
        """`_` is 0, `0_` is 1, and so on."""
        digits = self.need("[0-9A-Z]{0,6}_")[:-1]
        return int(digits, base) + 1 if digits else 0

    def substitution(self) -> _Type:
        if letter := self.take("[a-z]"):
            return _Type(_STANDARD[letter])
        return self.substitutions[self.ordinal(36)]

    def template_parameter(self) -> _Type:
        return self.template[self.ordinal()]

    def template_arguments(self, of_function: bool = False) -> str:
        self.need("I")
        outer, arguments = self.template, self.arguments()
        self.template = arguments if of_function else outer
        return f"<{', '.join(filter(None, map(str, arguments)))}>"

    def arguments(self) -> list[_Type]:
        found = []
        while not self.take("E"):
            if self.take("J"):
                found.append(_Type(", ".join(map(str, self.arguments()))))
            elif self.take("L"):
                found.append(_Type(self.literal()))
            elif self.take("XT"):
                found.append(self.template_parameter())
                self.need("E")
            elif self.take("XL"):
                found.append(_Type(self.literal()))
                self.need("E")
            else:
                found.append(self.type())
        return found

    def literal(self) -> str:
        if self.take("_Z"):
            text = self.encoding()
            self.need("E")
            return text
        code, type = self.text[self.at], self.type()
        number = self.need("n?[0-9a-f]*E")[:-1].replace("n", "-")
        if code == "b":
            return "false" if number == "0" else "true"
        suffix = _LITERAL_SUFFIXES.get(code)
        return f"({type}){number}" if suffix is None else number + suffix

    def type(self) -> _Type:
        if builtin := self.take("[a-jl-ostv-z]|D[hnaisu]|DF16[_b]"):
            return _Type(_BUILTINS[builtin])
        if self.take("S(?!t)"):
            type = self.substitution()
        elif self.take("T"):
            type = self.remember(self.template_parameter())
        else:
            return self.remember(self.compound_type())
        if self.text.startswith("I", self.at):
            return self.remember(_Type(f"{type}{self.template_arguments()}"))
        return type

    def compound_type(self) -> _Type:
        if mark := self.take("[PRO]"):
            return self.type().declare(_DECLARATORS[mark])
        vendor = f" {self.identifier()}" if self.take(r"U(?=\d)") else ""
        if (marks := self.take("[rVK]*")) or vendor:
            left, right = self.type()
            return _Type(left + "".join([_QUALIFIERS[m] for m in reversed(marks)]) + vendor, right)
        if self.take("FY?"):
            result, parameters = self.type(), self.parameter_list()
            self.need("E")
            return _Type(f"{result} ", parameters)
        if size := self.take(r"A\d*_"):
            left, right = self.type()
            return _Type(left, f" [{size[1:-1]}]{right.lstrip()}")
        if size := self.take(r"Dv\d+_"):
            return _Type(f"{self.type()} vector[{size[2:-1]}]")
        if self.take("Dp"):
            return self.type()
        return _Type(self.identifier() if self.take("u") else self.name())
