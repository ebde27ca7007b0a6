"""Counts `check`'s verdicts on Alive2's tests: the table in docs/checking.md.

    python benchmarks/alive2.py FOLDER [--results FILE [--again]] [--only TEXT]

FOLDER is tests/alive-tv of https://github.com/AliveToolkit/alive2. A test that expects an error is
a wrong rewrite. Left out are those that run Alive2 in another mode, only check its output, or
expect one of its own limits.
"""

import argparse
import json
import re
import sys
import time
from collections import Counter
from pathlib import Path

import genxpy
from genxpy.checker import check
from genxpy.checker.verdicts import OUTCOMES

_SAME_MODE = re.compile(r"--?((src|tgt)-unroll=\d+|disable-(undef|poison)-input)")
_LEFT_OUT = re.compile(r"; *(CHECK|XFAIL|ERROR: (Unsupported|Couldn't prove))")
_MISSES = {"right": ("differs", "crash"), "wrong": ("proved", "tested", "crash")}


def tests(folder):
    for path in sorted([*folder.rglob("*.srctgt.ll"), *folder.rglob("*.src.ll")]):
        text = path.read_text(encoding="utf-8")
        options = " ".join(re.findall(r"TEST-ARGS:(.*)", text)).split()
        if all(map(_SAME_MODE.fullmatch, options)) and not _LEFT_OUT.search(text):
            yield path, "wrong" if "; ERROR:" in text else "right"


def sides(path):
    """BEFORE, AFTER, and the functions to compare. In one file, `@tgtX` rewrites `@srcX`."""
    if path.name.endswith(".src.ll"):
        before, after = map(genxpy.load, (path, str(path).replace(".src.ll", ".tgt.ll")))
        return before, after, [function.name for function in before.definitions]
    before, after = genxpy.load(path), genxpy.load(path)
    names = [f.name for f in before.definitions if f.name.startswith("src")]
    names = [name for name in names if before.symbol("tgt" + name[3:])]
    for name in names:
        twin = "tgt" + name[3:]
        after.function(name).name = "unused." + name
        after.function(twin).name = name
        for unused in (before.function(twin), after.function("unused." + name)):
            if not unused.use_count:
                unused.erase()
    return before, after, names


def judge(path):
    try:
        before, after, names = sides(path)
        genxpy.verify(before)
        genxpy.verify(after)
    except genxpy.GenxpyError as error:
        return "unreadable", error.message
    try:
        found = [v for v in check(before, after, seconds=3) if v.name in names]
    except Exception as error:
        return "crash", repr(error)
    if not found:
        return "undecided", "no function to compare"
    worst = max(found, key=lambda verdict: OUTCOMES.index(verdict.outcome))
    return worst.outcome, str(worst)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--results", type=Path, help="keep each verdict here, and skip known ones")
    parser.add_argument(
        "--again", action="store_true", help="rerun the known misses, and show them"
    )
    parser.add_argument("--only", metavar="REGEX", help="rerun the tests so named, and show them")
    args = parser.parse_args()
    known = json.loads(args.results.read_text()) if args.results and args.results.exists() else {}
    try:
        for path, kind in tests(args.folder):
            name = str(path.relative_to(args.folder))
            if args.only:
                wanted = re.search(args.only, name)
            else:
                wanted = name not in known or (args.again and known[name][1] in _MISSES[kind])
            if wanted:
                start = time.process_time()
                known[name] = [kind, *judge(path), round(time.process_time() - start, 2)]
                if args.only or (args.again and known[name][1] in _MISSES[kind]):
                    print(name, kind, known[name][2], file=sys.stderr)
    finally:
        if args.results:
            args.results.write_text(json.dumps(known, indent=0))
    counts = Counter((kind, outcome) for kind, outcome, *_ in known.values())
    columns = [*OUTCOMES, "unreadable", "crash"]
    print(f"| rewrites | {' | '.join(columns)} |\n" + "|---" * (len(columns) + 1) + "|")
    for kind in _MISSES:
        row = [counts[kind, outcome] for outcome in columns]
        print(f"| {sum(row)} {kind} | {' | '.join(map(str, row))} |")
    print(f"{sum(row[3] for row in known.values()):.0f} CPU seconds")


if __name__ == "__main__":
    main()
