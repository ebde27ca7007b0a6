"""Compares the interpreter with llvmlite's JIT on COUNT seeded random programs."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from tests.interpreter.test_random_programs import compare

if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 3000
    for first in range(0, count, 100):
        compare(range(first, min(first + 100, count)))
    print(f"{count} programs: results and memory agree bit for bit")
