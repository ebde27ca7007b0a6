"""How often a `register-pressure` warning and a spill by the installed ocloc agree.

python -m benchmarks.spill_agreement FOLDER [--device pvc] [--large-grf REGEX]
"""

import argparse
import re
from collections import Counter
from pathlib import Path

import genxpy
from genxpy.files.building import build_module


def verdicts(path, device, is_large):
    """Whether the audit warns, and whether ocloc spills; `None` if it does not build."""
    module = genxpy.load(path)
    options = {"register-pressure": {"registers": 256}} if is_large else {}
    found = genxpy.audit(module, device, select="register-pressure", options=options)
    build, _ = build_module(module, device, "-doubleGRF" * is_large, 600)
    warns = any(finding.severity == "warning" for finding in found)
    return None if build.failure else (warns, any(c.spill_bytes for c in build.kernels.values()))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--device", default="pvc")
    parser.add_argument("--large-grf", default="$^", help="the files that have 256 registers")
    args, counts = parser.parse_args(), Counter()
    for path in sorted(args.folder.glob("*.ll")):
        found = verdicts(path, args.device, bool(re.search(args.large_grf, path.stem)))
        counts[found] += 1
        if found is None or any(found):
            print(path.stem, "fails" if found is None else "warns: {}, spills: {}".format(*found))
    built = counts.total() - counts[None]
    print(f"{counts[True, True] + counts[False, False]} of {built} agree")


if __name__ == "__main__":
    main()
