"""Wrong versions of correct rewrites, and the JIT's word on whether each really differs."""

import re
from random import Random

import numpy as np

import genxpy
from genxpy.checker import check
from genxpy.testing.generate import BUFFER_BYTES, random_program
from tests.support.jit import Jit

_STRIDES = r"(region.*, i32 -?\d+, i32 \d+, i32 )(\d+)(, (?:i16|<\d+ x i16>) )"
_OFFSET = r"(region.*, i16 )(\d+)(, i32 )"
_FLIPPED = {"eq": "ne", "ne": "eq", "ult": "ule", "ugt": "uge", "slt": "sle", "sgt": "sge"}


def _element_bytes(line):
    return int(re.search(r"region[if]\.(?:v\d+)?[if](\d+)", line)[1]) // 8


def _offset(line, rng):
    step = _element_bytes(line)
    return re.sub(_OFFSET, lambda m: f"{m[1]}{int(m[2]) + rng.choice((step, -step))}{m[3]}", line)


def _mask_bit(line, rng):
    at = rng.choice(list(re.finditer(r"i1 (true|false)", line)))
    return f"{line[: at.start()]}i1 {'false' if at[1] == 'true' else 'true'}{line[at.end() :]}"


def _branch(line, rng):
    return re.sub(r"(label %\S+), (label %\S+)", r"\2, \1", line)


def _replace(pattern, replacement):
    return lambda line, rng: re.sub(pattern, replacement, line)


KINDS = {
    "offset": (_OFFSET, _offset),
    "stride": (_STRIDES, _replace(_STRIDES, lambda m: f"{m[1]}{1 if m[2] != '1' else 2}{m[3]}")),
    "mask bit": (r"wrregion.*i1 (true|false)", _mask_bit),
    "swapped operands": (
        r"= (sub|fsub|fdiv|select|icmp [su]..) .*%\S+, (.* )?%\S+$",
        _replace(r"(%[\w.]+), ([^%,]*)(%[\w.]+)$", r"\3, \2\1"),
    ),
    "dropped store": (r"^  (call void .*block\.st|store )", lambda line, rng: ""),
    "branch targets": (r"br i1 ", _branch),
    "condition": (
        rf"icmp ({'|'.join(_FLIPPED)}) ",
        _replace(r"icmp (\w+)", lambda m: f"icmp {_FLIPPED[m[1]]}"),
    ),
}


def _outputs(text):
    """What `@k` leaves in its buffer, for several inputs and two values of `undef`."""
    found, rng = [], np.random.default_rng(7)
    jit = Jit(text)
    for top in (1 << 32, 1 << 32, 1 << 32, 16, 16, 4):
        source = rng.integers(0, top, BUFFER_BYTES // 4, dtype=np.uint32)
        out = rng.integers(0, top, BUFFER_BYTES // 4, dtype=np.uint32)
        jit.call("k", source, out, *map(int, rng.integers(0, min(top, 1 << 31), 2)))
        found.append(out.tobytes())
    return found


def _may_hang(lines, at):
    """A loop's own test is left alone: the JIT cannot be stopped."""
    return any(re.search(r"%(done|loop)", line) for line in lines[at : at + 2] if "br i1" in line)


def mutants(seed):
    """(kind, BEFORE, mutant) for each mutant of one optimized program that the JIT tells apart."""
    rng, before = Random(seed), random_program(seed, size=16)
    module = genxpy.parse(before)
    genxpy.run_passes(module, "default")
    lines, expected = str(module).split("\n"), _outputs(before)
    for kind, (pattern, mutate) in KINDS.items():
        places = [
            at
            for at, line in enumerate(lines)
            if line.startswith("  ") and re.search(pattern, line) and not _may_hang(lines, at)
        ]
        for at in rng.sample(places, min(len(places), 2)):
            mutant = "\n".join([*lines[:at], mutate(lines[at], rng), *lines[at + 1 :]])
            if _outputs(mutant) != expected:
                yield kind, before, mutant


def verdicts(count):
    """(kind, verdict, BEFORE, mutant) for at least `count` mutants."""
    seed = 0
    while count > 0:
        for kind, before, mutant in mutants(seed):
            (verdict,) = check(genxpy.parse(before), genxpy.parse(mutant))
            yield kind, verdict, before, mutant
            count -= 1
        seed += 1
