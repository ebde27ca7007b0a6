"""One measured job, in a process of its own: `python -m benchmarks.jobs JOB FILE...`.

It prints the CPU seconds and the growth of peak memory, in KiB. Imports, plugin loading and
building the grammar are outside the clock, for the peer as for us; every cache starts empty.
"""

from __future__ import annotations

import re
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

Job = Callable[[str], object]


def _genxpy() -> Any:
    import genxpy

    genxpy.parse("declare void @f()")
    genxpy.Region.parse("<1>", count=1)
    return genxpy


def load() -> Job:
    genxpy = _genxpy()

    def job(text: str) -> object:
        module = genxpy.parse(text)
        return module, sum(len(op.operands) for f in module.functions for op in f.instructions)

    return job


def peer_load() -> Job:
    import llvmlite.binding as llvm

    return lambda text: llvm.parse_assembly(text, llvm.create_context())


def decode() -> Job:
    genxpy = _genxpy()
    kinds = (genxpy.RdRegion, genxpy.WrRegion)

    def job(text: str) -> object:
        module = genxpy.parse(text)
        ops = (op for function in module.functions for op in function.instructions)
        regions = [op.region for op in ops if isinstance(op, kinds)]
        return module, [(r.vstride, r.width, r.stride, r.byte_offset, r.count) for r in regions]

    return job


def peer_decode() -> Job:
    import llvmlite.binding as llvm

    is_region = re.compile(r"llvm\.genx\.(rd|wr|wrconst)region").match

    def number(value: Any) -> int | None:
        is_number = value.value_kind == llvm.ValueKind.constant_int
        return value.get_constant_value() if is_number else None

    def job(text: str) -> object:
        module, regions = llvm.parse_assembly(text, llvm.create_context()), []
        for function in module.functions:
            for block in function.blocks:
                for op in block.instructions:
                    if op.opcode == "call":
                        operands = list(op.operands)
                        if found := is_region(operands[-1].name):
                            first = 1 if found[1] == "rd" else 2
                            part = op.type if found[1] == "rd" else operands[1].type
                            count = part.element_count if part.is_vector else 1
                            regions.append((*map(number, operands[first : first + 4]), count))
        return module, regions

    return job


def _on_loaded(work: Callable[[Any, Any], object]) -> Job:
    """A job on the module of the one file, which is loaded outside the clock."""
    genxpy = _genxpy()
    work(genxpy, genxpy.load(Path(__file__).parent.parent / "samples/kernels/nested_loops.ll"))
    module = genxpy.load(sys.argv[2])
    return lambda _: work(genxpy, module)


def pipeline() -> Job:
    return _on_loaded(lambda genxpy, module: genxpy.run_passes(module, "default"))


def audit() -> Job:
    return _on_loaded(lambda genxpy, module: genxpy.audit(module))


def _walk(count: int) -> Job:
    genxpy = _genxpy()

    def visit_rd_region(self: Any, op: Any) -> None:
        if op.region.stride > 4:
            self.report(op, "a wide stride")

    body = {"visit_rd_region": visit_rd_region}
    rules = [type("Wide", (genxpy.Rule,), body | {"name": f"wide-{n}"}) for n in range(count)]
    return _on_loaded(lambda genxpy, module: genxpy.audit(module, select=rules))


def walk_one() -> Job:
    return _walk(1)


def walk_ten() -> Job:
    return _walk(10)


def _peak_kib() -> int:
    status = Path("/proc/self/status").read_text()
    return int(re.findall(r"VmHWM:\s*(\d+)", status)[0])


def main() -> None:
    job = globals()[sys.argv[1]]()
    texts = [Path(path).read_text() for path in sys.argv[2:]]
    Path("/proc/self/clear_refs").write_text("5")  # forget the peak that reading the files made
    memory, start = _peak_kib(), time.process_time()
    kept = [job(text) for text in texts]
    print(time.process_time() - start, _peak_kib() - memory, len(kept))


if __name__ == "__main__":
    main()
