import random
import re

import pytest

import genxpy
from genxpy.analysis import cycles, uniformity
from tests.support.threads import kernels, module_text, opt_report

# `opt` calls a phi of constants uniform where one loop exit is divergent and another is not.
# Threads do arrive by different edges there: see test_a_flag_set_by_a_divergent_break_differs.
OPT_MISSES = {"f797": {"p13"}, "f799": {"p8"}}


@pytest.fixture(scope="module")
def functions():
    return genxpy.parse(module_text("genx")).definitions


def test_reducible_kernels_agree_with_opt(functions):
    compared = 0
    for function, report in zip(functions, opt_report("uniformity"), strict=True):
        if all(cycle.is_reducible for cycle in cycles(function)):
            facts, compared = uniformity(function), compared + 1
            expected = set(re.findall(r"DIVERGENT: +%(\w+) =", report))
            found = {op.name for op in function.instructions if op.name and facts.is_divergent(op)}
            assert found == expected | OPT_MISSES.get(function.name, set()), function.name
            branches = re.findall(r"BLOCK (\w+)\n(?:(?!END).*\n)*?TERMINATORS\n +DIVERGENT", report)
            assert [
                b.name for b in function.blocks if facts.has_divergent_terminator(b)
            ] == branches
    assert compared > 700


def reached(graph, start, within):
    found = [start]
    for block in found:
        found += [t for t in dict.fromkeys(graph[block]) if t in within and t not in found]
    return set(found)


def nested_cycles(graph, within, rng):
    """Headers and blocks, by the definition. Any entry of a cycle may be its header."""
    reach = {block: reached(graph, block, within) for block in within}
    for block in sorted(within):
        cycle = {other for other in reach[block] if block in reach[other]}
        if block == min(cycle) and (len(cycle) > 1 or block in graph[block]):
            entries = {t for s, ts in enumerate(graph) if s not in cycle for t in ts if t in cycle}
            header = rng.choice(sorted(entries))
            yield header, cycle
            yield from nested_cycles(graph, cycle - {header}, rng)


def differing(kernel, rng):
    """Values that two threads compute differently in the same iteration of every cycle."""
    nest = list(nested_cycles(kernel.graph, set(range(len(kernel.graph))), rng))
    u, seen, found = rng.randrange(60), {}, set()
    for id in range(12):
        trips = {}
        for block, made in kernel.trace(id, u):
            trips = {h: trips.get(h, 0) + (h == block) for h, cycle in nest if block in cycle}
            first = seen.setdefault((block, *trips.values()), made)
            found |= {name for name in made if made[name] != first[name]}
    return found


def test_nothing_that_threads_compute_differently_is_called_uniform(functions):
    rng, caught, irreducible = random.Random(0), 0, 0
    for function, kernel in zip(functions, kernels(), strict=True):
        facts = uniformity(function)
        uniform = {op.label for op in function.instructions if op.name and facts.is_uniform(op)}
        is_irreducible = not all(cycle.is_reducible for cycle in cycles(function))
        for _ in range(6 if is_irreducible else 1):
            found = differing(kernel, rng)
            assert not found & uniform, function.name
            caught += len(found)
        irreducible += is_irreducible
    assert irreducible > 200 and caught > 5000
