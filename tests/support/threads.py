"""Random kernels that branch on a thread's id: their text, what `opt` says, and what threads do."""

import random
import re
import subprocess
from functools import cache

from tests.support.graphs import dominator_sets, predecessors, random_graph, terminator
from tests.support.places import tool

SEEDS = range(1000)
_DIALECTS = {
    "genx": ("spir_kernel", "llvm.genx.local.id.x"),
    "amdgpu": ("amdgpu_kernel", "llvm.amdgcn.workitem.id.x"),
}


class Kernel:
    """Block N has the phis `%pN` and `%qN`, the sum `%vN`, and branches on `%kN`."""

    def __init__(self, seed):
        rng = random.Random(seed)
        self.name, self.graph = f"f{seed}", random_graph(rng)
        self.sources, masks = predecessors(self.graph), dominator_sets(self.graph)
        share = rng.choice([0.1, 0.25, 0.5])

        def pick(block, least=0):
            above = [
                d for d in range(1, len(masks)) if masks[block] >> d & 1 and d + least <= block
            ]
            return f"%{rng.choice('pqv')}{rng.choice(above)}" if above else "%u"

        self.phis, self.terms, self.choices = [], [], []
        for block, sources in enumerate(self.sources):
            data = {source: pick(source) for source in sources}
            self.phis.append({"p": {source: str(source) for source in sources}, "q": data})
            self.terms.append((f"%q{block}" if block else "%u", pick(block, 1)))
            local = pick(block) if rng.random() < 0.4 else "%u"
            self.choices.append("%id" if rng.random() < share else local)

    def text(self, dialect):
        convention, id = _DIALECTS[dialect]
        lines = [f"define {convention} void @{self.name}(i32 %u) {{"]
        for n, targets in enumerate(self.graph):
            body = [] if n else [f"%id = call i32 @{id}()"]
            for stem, values in self.phis[n].items() if n else ():
                pairs = ", ".join(f"[ {values[s]}, %b{s} ]" for s in self.sources[n])
                body.append(f"%{stem}{n} = phi i32 {pairs}")
            body.append(f"%v{n} = add i32 {', '.join(self.terms[n])}")
            if len(targets) > 1:
                body.append(f"%k{n} = urem i32 {self.choices[n]}, {len(targets)}")
            body += terminator(n, targets, f"%k{n}") if targets else ["ret void"]
            lines += [f"b{n}:", *[f"  {line}" for line in body]]
        return "\n".join([*lines, "}", ""])

    def trace(self, id, u, steps=60):
        """Each block that a thread runs, with the values that it computes there."""
        known, before, block = {"%id": id, "%u": u}, None, 0
        for _ in range(steps):
            phis = self.phis[block].items() if block else ()
            made = {f"%{s}{block}": known.get(v[before], v[before]) for s, v in phis}
            known |= (made := {name: int(value) for name, value in made.items()})
            made[f"%v{block}"] = sum(known[term] for term in self.terms[block]) % 2**32
            known |= made
            targets = self.graph[block]
            if len(targets) > 1:
                made[f"%k{block}"] = known[self.choices[block]] % len(targets)
            yield block, made
            if not targets:
                return
            before, block = block, targets[made.get(f"%k{block}", 0)]


@cache
def kernels():
    return [Kernel(seed) for seed in SEEDS]


@cache
def module_text(dialect):
    declaration = f"declare i32 @{_DIALECTS[dialect][1]}()\n"
    return "".join(kernel.text(dialect) for kernel in kernels()) + declaration


def opt_report(analysis):
    """What `opt` prints for each kernel, in order."""
    command = [tool("opt-22"), "-mtriple=amdgcn--", "-disable-output", f"-passes=print<{analysis}>"]
    text = module_text("amdgpu")
    done = subprocess.run(command, input=text, capture_output=True, text=True, check=True)
    reports = re.split(r"^\w+ for function.*\n", done.stderr, flags=re.M)[1:]
    assert len(reports) == len(SEEDS)
    return reports
