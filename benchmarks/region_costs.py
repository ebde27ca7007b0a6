"""What the default pipeline does to kernels: region calls, and ocloc's instructions and spills.

    python -m benchmarks.region_costs [-p PIPELINE] [--each] [--only WORD]

Run it from the project's root. It prints the table of docs/regions.md, and exits with 1 if a kernel
no longer compiles, if one spills that did not, or if the instructions rise in total.
"""

import argparse
import csv
import re
import sys
from collections import defaultdict

import genxpy
from tests.support.attention import VARIANTS, attention
from tests.support.ocloc import STAGES, compile_kernel
from tests.support.places import CORPUS, SAMPLES

_REGION = re.compile(r"call .*@llvm\.genx\.(rdregion|wrregion|wrconstregion)")


def _listed(folder):
    with open(folder / "compiles.tsv", encoding="utf-8") as table:
        return [
            (folder / row["file"], row["device"]) for row in csv.DictReader(table, delimiter="\t")
        ]


def _dumps(group, name, source, device):
    dumps = compile_kernel(source, device).dumps
    for stage in STAGES[:2]:
        yield f"{group}, first two dumps", f"{name}.{stage}", dumps[stage], device


def cases():
    """The group, name, text and device of each kernel."""
    chains = SAMPLES / "kernels" / "chains" / "region_chains.ll"
    yield chains.name, chains.stem, chains.read_text("utf-8"), "dg2-g10"
    yield from _dumps(chains.name, chains.stem, chains, "dg2-g10")
    for path in sorted((SAMPLES / "kernels").glob("*.ll")):
        device = re.search(r'"device": *"(.+?)"', path.with_suffix(".json").read_text("utf-8"))[1]
        yield "samples/kernels", path.stem, path.read_text("utf-8"), device
        yield from _dumps("samples/kernels", path.stem, path, device)
    for path, device in _listed(SAMPLES / "esimd"):
        yield from _dumps("samples/esimd", path.stem, path, device)
    for name, options in VARIANTS.items():
        yield "attention, near the register limit", name, attention(**options), "pvc"
    for path, device in _listed(CORPUS) if CORPUS.is_dir() else ():
        yield (
            "Intel's tests that compile",
            str(path.relative_to(CORPUS)),
            path.read_text("utf-8"),
            device,
        )


def measure(text, device, pipeline):
    """Region calls, instructions and spilled bytes, each before and after; `None` if it broke."""
    module = genxpy.parse(text)
    genxpy.run_passes(module, pipeline)
    texts = text, str(module)
    before, after = (compile_kernel(version, device) for version in texts)
    if not (before.ok and after.ok):
        return None
    regions = [len(_REGION.findall(version)) for version in texts]
    return [*regions, before.instructions, after.instructions, before.spill, after.spill]


def _row(name, files, figures):
    pairs = [f"{figures[i]} → {figures[i + 1]}" for i in (0, 2, 4)]
    return f"| {' | '.join([name, str(files), *pairs])} |"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("-p", dest="pipeline", default="default")
    parser.add_argument("--each", action="store_true", help="also a row for each kernel")
    parser.add_argument("--only", default="", help="only groups and names that hold this")
    args = parser.parse_args()
    groups, faults = defaultdict(list), []
    print(
        "| kernels | files | region calls | instructions | spilled bytes |\n|---|--:|--:|--:|--:|"
    )
    for group, name, text, device in cases():
        if args.only not in f"{group} {name}":
            continue
        figures = measure(text, device, args.pipeline)
        if figures is None:
            faults.append(f"{name} does not compile")
            continue
        if figures[5] and not figures[4]:
            faults.append(f"{name} now spills")
        groups[group].append(figures)
        if args.each:
            print(_row(name, 1, figures), flush=True)
    groups["all"] = [figures for rows in groups.values() for figures in rows]
    for group, rows in groups.items():
        print(_row(group, len(rows), [sum(row[i] for row in rows) for i in range(6)]))
    if sum(row[3] - row[2] for row in groups["all"]) > 0:
        faults.append("the instructions rise in total")
    sys.exit("\n".join(faults) or 0)


if __name__ == "__main__":
    main()
