"""Compares ocloc's instruction counts for each kernel and for the SPIR-V that genxpy makes of it.

python -m benchmarks.spirv_cost [--each] [SET...]
"""

import argparse
import csv
import json
import subprocess

import genxpy
from genxpy.formats.spirv import write_spirv
from tests.support.ocloc import compile_kernel
from tests.support.places import CORPUS, SAMPLES


def _listed(folder):
    with open(folder / "compiles.tsv", encoding="utf-8") as table:
        return [(folder / r["file"], r["device"]) for r in csv.DictReader(table, delimiter="\t")]


def kernels():
    """The IR to write, what to compare it with, and the device."""
    for path in sorted((SAMPLES / "kernels").glob("*.json")):
        source = path.with_suffix(".ll")
        yield source, source, json.loads(path.read_text("utf-8"))["device"]
    for source in sorted((SAMPLES / "kernels" / "chains").glob("*.ll")):
        yield source, source, "dg2-g10"


def esimd():
    """ocloc cannot read these as IR, so the original is the front end's own SPIR-V."""
    return [(spv.with_suffix(".ll"), spv, device) for spv, device in _listed(SAMPLES / "esimd")]


def esimd_read_back():
    return [(spv, spv, device) for spv, device in _listed(SAMPLES / "esimd")]


def corpus():
    return [(path, path, device) for path, device in _listed(CORPUS)]


SETS = {"kernels": kernels, "esimd": esimd, "esimd-spv": esimd_read_back, "corpus": corpus}


def measure(source, original, device):
    """The two counts, or why there are none."""
    try:
        data = write_spirv(genxpy.load(source))
    except genxpy.GenxpyError as error:
        return error.message
    if subprocess.run(["spirv-dis", "-"], input=data, capture_output=True).returncode:
        return "spirv-dis cannot read it"
    ours = compile_kernel(data, device)
    if not ours.ok:
        return "ocloc fails: " + " ".join(ours.log.split())[:300]
    return compile_kernel(original, device).instructions, ours.instructions


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sets", nargs="*", metavar="SET", help=", ".join(SETS))
    parser.add_argument("--each", action="store_true", help="list each file whose count differs")
    args = parser.parse_args()
    rows, notes = [], []
    for name in args.sets or SETS:
        results = {case[0]: measure(*case) for case in SETS[name]()}
        counts = [result for result in results.values() if isinstance(result, tuple)]
        before, after = (sum(pair[side] for pair in counts) for side in (0, 1))
        change = f"{after / before - 1:+.1%}" if before else "-"
        rows.append(f"| {name} | {len(counts)} of {len(results)} | {before} | {after} | {change} |")
        for path, result in results.items():
            if isinstance(result, str) or (args.each and result[0] != result[1]):
                notes.append(f"{path.parent.name}/{path.name}: {result}")
    print("| set | compiled | original | from our SPIR-V | change |\n|---|---|---|---|---|")
    print(*rows, "", *notes, sep="\n")


if __name__ == "__main__":
    main()
