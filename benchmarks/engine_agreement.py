"""Compares the two engines on every case of the table, and on COUNT programs of each kind."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from tests.native import test_programs
from tests.native.test_entries import all_cases, in_batches

if __name__ == "__main__":
    count, cases = int(sys.argv[1]) if sys.argv[1:] else 200, all_cases()
    differences = in_batches(cases)
    print(f"{len(differences)} of {len(cases)} cases of the table differ", *differences.items())
    for kind in ("genx", "llvm", "regions", "variables", "odd_calls"):
        getattr(test_programs, f"compare_{kind}")(range(count))
        print(f"{kind}: {count} programs agree", flush=True)
    sys.exit(bool(differences))
