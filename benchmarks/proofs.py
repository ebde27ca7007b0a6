"""Times `run-pass --check` with the default pipeline on real files, and counts what it proves.

    python benchmarks/proofs.py [--list] FOLDER_OR_FILE...

A file counts by the worst verdict on any function after any pass. Times are CPU seconds, and hold
the passes themselves. `--big N` adds a generated kernel of N instructions, with its peak memory.
"""

import argparse
import resource
import statistics
import sys
import time
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

import genxpy
from benchmarks.big_module import big_module
from genxpy.checker.verdicts import OUTCOMES
from genxpy.framework import PassError


def measure(module):
    """The worst verdict, and the time."""
    start = time.process_time()
    try:
        remarks = " ".join(genxpy.run_passes(module, "default", settings={"check": True}).remarks)
    except PassError:
        remarks = "differs"
    found = [outcome for outcome in OUTCOMES if outcome in remarks]
    return found[-1] if found else "unchanged", time.process_time() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("places", nargs="*", type=Path, metavar="FOLDER_OR_FILE")
    parser.add_argument("--list", action="store_true", help="print each file's verdict and time")
    parser.add_argument("--big", type=int, metavar="N")
    args = parser.parse_args()
    columns = ("unchanged", *OUTCOMES, "unreadable")
    rows = [f"| set | files | {' | '.join(columns)} | median, s | slowest, s |", "|---" * 10 + "|"]
    for place in args.places:
        counts, times = Counter(), []
        for path in sorted(place.rglob("*.ll")) if place.is_dir() else [place]:
            try:
                outcome, seconds = measure(genxpy.load(path))
            except genxpy.GenxpyError:
                outcome, seconds = "unreadable", 0.0
            counts[outcome] += 1
            times.append(seconds)
            if args.list:
                print(f"{seconds:6.1f} {outcome:10} {path.name}", file=sys.stderr)
        cells = [place.name, len(times), *[counts[column] for column in columns]]
        cells += [f"{summary(times or [0]):.1f}" for summary in (statistics.median, max)]
        rows.append(f"| {' | '.join(map(str, cells))} |")
    if args.places:
        print("\n".join(rows))
    if args.big:
        outcome, seconds = measure(genxpy.parse(big_module(args.big)))
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
        print(f"{args.big} instructions: {outcome} in {seconds:.0f} s and {peak:.2f} GB")


if __name__ == "__main__":
    main()
