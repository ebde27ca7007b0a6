"""Judges straight-line integer code by trying every input. It shares no code with genxpy.

It follows the LLVM Language Reference. A value is the set of numbers that a use of it may see, so
`undef` is all of them, and each use chooses anew.
"""

import operator
import re
from functools import cache
from itertools import product

POISON, UNDEFINED_BEHAVIOUR = "poison", "undefined behaviour"

_FLAGS = ("nuw", "nsw", "exact", "disjoint", "nneg", "samesign")
_WRAPPING = {"add": operator.add, "sub": operator.sub, "mul": operator.mul}
_LOGIC = {"and": operator.and_, "or": operator.or_, "xor": operator.xor}


def _signed(number, width):
    return number - 2**width if number >= 2 ** (width - 1) else number


def _fits_signed(number, width):
    return -(2 ** (width - 1)) <= number < 2 ** (width - 1)


def _divide(opcode, flags, width, a, b):
    if b in (POISON, 0):
        return UNDEFINED_BEHAVIOUR
    if opcode[0] == "s" and b == 2**width - 1 and a in (POISON, 2 ** (width - 1)):
        return UNDEFINED_BEHAVIOUR
    if a == POISON:
        return POISON
    if opcode[0] == "s":
        a, b = _signed(a, width), _signed(b, width)
    quotient = abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)
    if "exact" in flags and quotient * b != a:
        return POISON
    return (quotient if opcode.endswith("div") else a - quotient * b) % 2**width


def _binary(opcode, flags, width, a, b):
    if opcode in ("udiv", "sdiv", "urem", "srem"):
        return _divide(opcode, flags, width, a, b)
    if POISON in (a, b):
        return POISON
    if opcode in _LOGIC:
        return POISON if "disjoint" in flags and a & b else _LOGIC[opcode](a, b)
    if opcode in _WRAPPING:
        exact = _WRAPPING[opcode](a, b)
        exact_signed = _WRAPPING[opcode](_signed(a, width), _signed(b, width))
    elif b >= width or ("exact" in flags and a % 2**b):
        return POISON
    elif opcode == "shl":
        exact, exact_signed = a * 2**b, _signed(a, width) * 2**b
    else:
        return (_signed(a, width) if opcode == "ashr" else a) // 2**b % 2**width
    if "nuw" in flags and not 0 <= exact < 2**width:
        return POISON
    if "nsw" in flags and not _fits_signed(exact_signed, width):
        return POISON
    return exact % 2**width


def _compare(predicate, flags, width, a, b):
    if POISON in (a, b):
        return POISON
    if "samesign" in flags and (_signed(a, width) < 0) != (_signed(b, width) < 0):
        return POISON
    if predicate[0] == "s":
        a, b = _signed(a, width), _signed(b, width)
    return int(getattr(operator, predicate[-2:])(a, b))


def _cast(opcode, flags, width, to, a):
    if a == POISON or ("nneg" in flags and _signed(a, width) < 0):
        return POISON
    if ("nuw" in flags and a >= 2**to) or (
        "nsw" in flags and not _fits_signed(_signed(a, width), to)
    ):
        return POISON
    return (_signed(a, width) if opcode == "sext" else a) % 2**to


@cache
def _step(opcode, flags, widths, operands):
    """Every outcome of one instruction, over every choice of its operands."""

    def outcome(*values):
        if opcode == "select":
            return POISON if values[0] == POISON else values[1] if values[0] else values[2]
        if opcode in ("trunc", "zext", "sext", "bitcast"):
            return _cast(opcode, flags, *widths, *values)
        if opcode.startswith("icmp"):
            return _compare(opcode[4:], flags, widths[0], *values)
        return _binary(opcode, flags, widths[0], *values)

    return frozenset(outcome(*values) for values in product(*operands))


@cache
def _literal(word, width):
    if word == "undef":
        return frozenset(range(2**width))
    named = {"poison": POISON, "true": 1, "false": 0}
    return frozenset([named[word] if word in named else int(word) % 2**width])


@cache
def _statement(line):
    words = line.replace(",", " ").split()
    result, opcode, rest = (
        (words[0], words[2], words[3:]) if "=" in words else (None, "ret", words[1:])
    )
    flags = tuple(word for word in rest if word in _FLAGS)
    rest = [word for word in rest if word not in (*_FLAGS, "to")]
    if opcode == "icmp":
        opcode += rest.pop(0)
    widths, operands = [], []
    for word in rest:
        if re.fullmatch(r"i\d+", word):
            widths.append(int(word[1:]))
        else:
            operands.append(word if word[0] == "%" else _literal(word, widths[-1]))
    return result, opcode, flags, tuple(widths), operands


class Program:
    """The text of one function, with one block."""

    def __init__(self, text):
        header, *body = [line for line in text.strip().splitlines()[:-1] if line.strip()]
        self.parameters = {n: int(w) for w, n in re.findall(r"i(\d+) (%[\w.]+)", header)}
        self._statements = [_statement(line) for line in body]

    def run(self, arguments):
        """The set of outcomes, given a set for each parameter."""
        values = dict(zip(self.parameters, arguments, strict=True))
        for result, opcode, flags, widths, operands in self._statements:
            given = tuple([values[v] if isinstance(v, str) else v for v in operands])
            if opcode == "ret":
                return given[0]
            values[result] = _step(opcode, flags, widths, given)
            if UNDEFINED_BEHAVIOUR in values[result]:
                return frozenset([UNDEFINED_BEHAVIOUR])
        raise ValueError("no ret")

    def inputs(self):
        """Every list of arguments: each number, `undef` and `poison`."""
        return product(
            *[
                [_literal(word, width) for word in (*map(str, range(2**width)), "undef", "poison")]
                for width in self.parameters.values()
            ]
        )


def counterexample(before, after):
    """Arguments on which the function `after` does what `before` may not; `None` if none do."""
    source, target = Program(before), Program(after)
    for arguments in source.inputs():
        allowed = source.run(arguments)
        if UNDEFINED_BEHAVIOUR not in allowed:
            got = target.run(arguments)
            if UNDEFINED_BEHAVIOUR in got or not (POISON in allowed or got <= allowed):
                return arguments, allowed, got
    return None
