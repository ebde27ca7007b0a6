"""Prints `check`'s verdicts on the default pipeline's output, or on mutants of it.

    python benchmarks/verdicts.py [--no-z3] [--list] [--mutants] [SET...]

The sets `corpus` and `dumps` need Intel's test files, and `dumps` needs ocloc too.
"""

import argparse
import sys
import time
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

import genxpy
from genxpy.checker import check
from genxpy.checker.verdicts import OUTCOMES
from genxpy.testing.generate import random_program
from tests.support.big_kernel import big_kernel, tiled_kernel
from tests.support.places import CORPUS, SAMPLES, accepted


def _files(paths):
    return [(path.name, path.read_text(encoding="utf-8")) for path in accepted(sorted(paths))]


def _dumps():
    from tests.support.ocloc import compile_kernel

    kernels = [*sorted(SAMPLES.glob("kernels/*.ll")), *sorted(SAMPLES.glob("esimd/*.spv"))]
    for path in kernels:
        for stage, text in compile_kernel(path, "pvc").dumps.items():
            yield f"{path.stem} {stage}", text


SETS = {
    "corpus": lambda: _files(CORPUS.rglob("*.ll")),
    "samples": lambda: _files(SAMPLES.rglob("*.ll")),
    "chains": lambda: _files(SAMPLES.glob("kernels/chains/*.ll")) * 10,
    "dumps": _dumps,
    "random": lambda: [(f"seed {seed}", random_program(seed)) for seed in range(300)],
    "tiles": lambda: [("40 tiles", tiled_kernel())],
    "big": lambda: [(f"seed {seed}", big_kernel(seed)) for seed in range(3)],
}


def mutant_table():
    from tests.support.mutants import KINDS, verdicts

    counts = Counter((kind, verdict.outcome) for kind, verdict, _, _ in verdicts(520))
    print(f"| mutation | {' | '.join(OUTCOMES)} |\n" + "|---" * 5 + "|")
    for kind in KINDS:
        print(f"| {kind} | {' | '.join(str(counts[kind, outcome]) for outcome in OUTCOMES)} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", metavar="SET", help=", ".join(SETS))
    parser.add_argument("--no-z3", action="store_true")
    parser.add_argument("--list", action="store_true", help="print each verdict but `proved`")
    parser.add_argument("--mutants", action="store_true", help="check wrong rewrites instead")
    args = parser.parse_args()
    if args.mutants:
        mutant_table()
        return
    print(f"| set | changed functions | {' | '.join(OUTCOMES)} | pipeline, s | check, s |")
    print("|---" * 8 + "|")
    for name in args.sets or SETS:
        counts, seconds = Counter(), [0.0, 0.0]
        for label, text in SETS[name]():
            before, after = genxpy.parse(text), genxpy.parse(text)
            start = time.process_time()
            genxpy.run_passes(after, "default")
            seconds[0] += time.process_time() - start
            after = genxpy.parse(str(after))
            start = time.process_time()
            verdicts = check(before, after, seconds=0 if args.no_z3 else 10)
            seconds[1] += time.process_time() - start
            for verdict in verdicts:
                counts[verdict.outcome] += verdict.changed
                if args.list and verdict.outcome != "proved":
                    print(f"{label}: {verdict}", file=sys.stderr)
        cells = [counts.total(), *(counts[o] for o in OUTCOMES), *(f"{s:.1f}" for s in seconds)]
        print(f"| {name} | {' | '.join(map(str, cells))} |", flush=True)


if __name__ == "__main__":
    main()
