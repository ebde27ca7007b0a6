"""Plants one-token mistakes in real kernels, and counts `check`'s verdicts on them.

    python benchmarks/mistakes.py FOLDER [--each N] [--seed N] [--results FILE [--again]]

A mistake is planted only where a lane is live, and not just for a prefetch. Some still change no
result, such as `slt` for `ult` on a count, so the share that differs is a lower bound.
"""

import argparse
import json
import re
import sys
import time
from collections import Counter
from pathlib import Path
from random import Random

import genxpy
from genxpy.analysis import live_lanes, memory_message
from genxpy.checker import check
from genxpy.checker.verdicts import OUTCOMES, worst
from genxpy.ir import Effect, Instruction, effect

_OPCODES = {
    "add": "sub", "sub": "add", "mul": "add", "and": "or", "or": "and", "xor": "or", "shl": "lshr",
    "lshr": "shl", "ashr": "shl", "fadd": "fsub", "fsub": "fadd", "fmul": "fadd", "fdiv": "fmul",
    "sdiv": "srem", "udiv": "urem",
}  # fmt: skip
_PREDICATES = {
    "eq": "ne", "ne": "eq", "slt": "sle", "sgt": "sge", "ult": "ule", "ugt": "uge", "sle": "slt",
    "sge": "sgt", "ogt": "olt", "olt": "ogt", "oge": "ole",
}  # fmt: skip
_NAME = r"%[\w.]+"


def _swap(pattern, table):
    return lambda op, line, rng: re.sub(pattern, lambda m: table.get(m[0], m[0]), line, count=1)


def _offset(op, line, rng):
    if not op.has_trait("moves-lanes") or not hasattr(op, "region"):
        return line
    step = op.region.element_bytes
    return re.sub(
        r"(?<=, i16 )\d+(?=, i32)", lambda m: str(int(m[0]) + (-step if int(m[0]) else step)), line
    )


def _stride(op, line, rng):
    if not hasattr(op, "region") or op.region.width < 2:
        return line
    return re.sub(r"(?<=i32 )\d+(?=, i16 )", lambda m: "1" if m[0] == "0" else "0", line)


def _constant(op, line, rng):
    if op.opcode not in _OPCODES:
        return line
    return re.sub(r"(?<=, )-?\d+(?=$|, !)", lambda m: str(int(m[0]) + 1), line)


def _operand(op, line, rng):
    """Another value of the same type, from a little further up."""
    earlier = op.block.instructions[: op.block.instructions.index(op)][-30:]
    pairs = [
        (used, other)
        for used in op.operands
        for other in earlier
        if op.opcode != "phi" and used.label[0] == "%" and other.type is used.type
        if other is not used and str(other).partition("=")[2] != str(used).partition("=")[2]
    ]
    if not pairs:
        return line
    used, other = rng.choice(pairs)
    return re.sub(re.escape(used.label) + r"(?![\w.])", other.label, line, count=1)


KINDS = {
    "opcode": _swap(rf"(?<== )({'|'.join(_OPCODES)})(?= )", _OPCODES),
    "predicate": _swap(rf"(?<= )({'|'.join(_PREDICATES)})(?= )", _PREDICATES),
    "constant": _constant,
    "region offset": _offset,
    "region stride": _stride,
    "operand": _operand,
}


def _needed(module):
    """What leads to any other effect than a prefetch."""
    pending = [
        op
        for function in module.definitions
        for op in function.instructions
        if effect(op) is Effect.WRITES or op.is_terminator
        if getattr(memory_message(op, all_kinds=True), "kind", "") != "prefetch"
    ]
    found = set(pending)
    for op in pending:
        pending += {value for value in op.operands if isinstance(value, Instruction)} - found
        found.update(op.operands)
    return found


def mistakes(text, rng):
    """Endlessly, or until 200 attempts have failed: a kind, the new line, and the new module."""
    module, lines = genxpy.parse(text), text.split("\n")
    needed = _needed(module)
    live = [
        op
        for function in module.definitions
        for op in function.instructions
        if op in needed and (live_lanes(function).mask(op) or effect(op) is Effect.WRITES)
    ]
    for _ in range(200):
        kind = rng.choice(list(KINDS))
        for op in rng.sample(live, min(len(live), 300)):
            if (line := KINDS[kind](op, lines[op.line - 1], rng)) != lines[op.line - 1]:
                try:
                    planted = [*lines[: op.line - 1], line, *lines[op.line :]]
                    mutant = genxpy.parse("\n".join(planted))
                    genxpy.verify(mutant)
                except genxpy.GenxpyError:
                    continue
                yield kind, f"{op.line}: {line.strip()}", mutant
                break


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--each", type=int, default=1, help="mistakes in each file")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", metavar="REGEX", default="", help="the files to take")
    parser.add_argument("--results", type=Path, help="keep each verdict here, and skip known ones")
    parser.add_argument("--again", action="store_true", help="rerun those that did not differ")
    args = parser.parse_args()
    known = json.loads(args.results.read_text()) if args.results and args.results.exists() else {}
    for path in sorted(p for p in args.folder.glob("*.ll") if re.search(args.only, p.name)):
        text, rng = path.read_text(encoding="utf-8"), Random(f"{args.seed} {path.name}")
        names = [f"{path.name} {number}" for number in range(args.each)]
        wanted = [n for n in names if n not in known or (args.again and known[n][1] != "differs")]
        for name, (kind, line, mutant) in zip(
            names * bool(wanted), mistakes(text, rng), strict=False
        ):
            if name in wanted:
                before, start = genxpy.parse(text), time.process_time()
                verdicts = check(before, mutant, seconds=3)
                outcome, seconds = worst(verdicts), round(time.process_time() - start, 1)
                said = next(str(v).partition(": ")[2] for v in verdicts if v.outcome == outcome)
                known[name] = [kind, outcome, seconds, line, said]
                if outcome != "differs":
                    print(name, kind, seconds, line, said, sep="\n  ", file=sys.stderr)
                if args.results:
                    args.results.write_text(json.dumps(known, indent=0))
    counts = Counter((kind, outcome) for kind, outcome, *_ in known.values())
    print(f"| mistake | {' | '.join(OUTCOMES)} |\n" + "|---" * 5 + "|")
    for kind in KINDS:
        print(f"| {kind} | {' | '.join(str(counts[kind, outcome]) for outcome in OUTCOMES)} |")
    seconds = sorted(row[2] for row in known.values())
    share = sum(row[1] == "differs" for row in known.values()) / len(known)
    print(f"{share:.0%} of {len(known)} differ")
    print(f"CPU seconds: median {seconds[len(seconds) // 2]}, most {seconds[-1]}")


if __name__ == "__main__":
    main()
