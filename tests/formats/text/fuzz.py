"""Mutates valid IR, and holds the reader to its contract on each mutant.

For a longer run: `python -m tests.formats.text.fuzz FIRST_SEED COUNT`.
"""

import random
import re
import sys
from functools import cache
from pathlib import Path

from genxpy import GenxpyError
from genxpy.formats import text as reader
from tests.support.places import llvm_parse, sample_files

_TOKEN = re.compile(r'[%@!#]?[-\w.$]+|"[^"\n]*"|\s+|.')
_EXTRA = [*'()[]{}<>,=*!#%@^$:;|"\n\r\t\\-²é', "0", "-1", "9" * 30, "1.5", "0x", "/*", "...", '""']


@cache
def _seeds():
    paths = [*sample_files(), *sorted((Path(__file__).parent / "data").glob("*.ll"))]
    texts = [path.read_text("utf-8") for path in paths if path.stat().st_size < 10_000]
    tokens = [_TOKEN.findall(re.sub(r"(?m)^;.*\n", "", text)) for text in texts]
    return tokens + tokens[-2:] * 20, sorted({t for each in tokens for t in each})


def mutant(seed):
    rng, (seeds, vocabulary) = random.Random(seed), _seeds()
    tokens = list(rng.choice(seeds))
    for _ in range(rng.choice([1, 1, 1, 2, 4])):
        at, other = rng.randrange(len(tokens)), rng.randrange(len(tokens))
        alike = [t for t in tokens if t[:1] == tokens[at][:1]]
        tokens[at : at + rng.choice([0, 1, 1, 1, 3])] = rng.choice(
            [
                [],
                [rng.choice(_EXTRA)],
                [rng.choice(vocabulary)],
                [rng.choice(alike)],
                [rng.choice(alike)],
                tokens[other : other + rng.randrange(1, 12)],
            ]
        )
    return "".join(tokens)


def _outcome(text, quick):
    try:
        module = reader.parse(text, quick=quick)
    except GenxpyError as error:
        assert error.line, error
        return str(error)
    assert str(module) == text
    return module.to_text(reformat=True), [
        type(op) for f in module.functions for op in f.instructions
    ]


def check(seed, against_llvm=False):
    """It loads or raises `GenxpyError`, and the quick reader agrees. Says whether it loaded."""
    text = mutant(seed)
    outcome = _outcome(text, quick=True)
    assert outcome == _outcome(text, quick=False)
    if against_llvm:
        try:
            (theirs := llvm_parse(text)).verify()
        except RuntimeError:
            pass
        else:
            assert not isinstance(outcome, str), outcome
            assert str(llvm_parse(outcome[0])) == str(theirs)
    return not isinstance(outcome, str)


if __name__ == "__main__":
    first, count = map(int, sys.argv[1:3])
    for number in range(first, first + count):
        try:
            check(number, against_llvm="--llvm" in sys.argv)
        except Exception as failure:
            print(f"seed {number}: {type(failure).__name__}: {str(failure)[:400]}", flush=True)
