import re

import pytest

import genxpy
from genxpy.analysis import cycles, dominators, post_dominators, reverse_postorder
from tests.support.threads import module_text, opt_report

ODD = """
define void @f(i1 %c) {
entry:
  %a = add i32 1, 2
  %b = add i32 %a, 2
  br i1 %c, label %spin, label %done
spin:
  br label %again
again:
  br label %spin
dead:
  br label %done
done:
  ret void
}
declare void @g()
"""


@pytest.fixture(scope="module")
def functions():
    return genxpy.parse(module_text("genx")).definitions


def parents(report):
    found, path = {}, []
    for depth, name in re.findall(r"\[(\d+)\] +(?:%(\w+)|<<exit)", report):
        path[int(depth) - 1 :] = [name or None]
        if name:
            found[name] = path[-2] if len(path) > 1 else None
    return found


@pytest.mark.parametrize(
    ("ours", "theirs"), [(dominators, "domtree"), (post_dominators, "postdomtree")]
)
def test_trees_agree_with_opt(functions, ours, theirs):
    for function, report in zip(functions, opt_report(theirs), strict=True):
        tree, expected = ours(function), parents(report)
        assert {b.name: tree.idom(b) and tree.idom(b).name for b in function.blocks} == expected
        for block in function.blocks:
            above, name = set(), block.name
            while name:
                above.add(name)
                name = expected[name]
            assert {b.name for b in function.blocks if tree.dominates(b, block)} == above


def test_cycles_agree_with_opt(functions):
    irreducible = 0
    for function, report in zip(functions, opt_report("cycles"), strict=True):
        rows = re.findall(r"depth=(\d+): entries\((.*)\)(.*)", report)
        expected = {
            entries.split()[0]: (int(depth), set(entries.split()), set(f"{entries} {rest}".split()))
            for depth, entries, rest in rows
        }
        found = {
            c.header.name: (c.depth, {b.name for b in c.entries}, {b.name for b in c.blocks})
            for c in cycles(function)
        }
        assert found == expected
        irreducible += not all(cycle.is_reducible for cycle in cycles(function))
    assert irreducible > 200


def test_only_edges_to_a_header_go_back_in_reverse_postorder(functions):
    for function in functions:
        forest = cycles(function)
        for order in (reverse_postorder(function), list(forest.order)):
            for block in order:
                for target in block.successors:
                    closes = any(c.header is target and block in c for c in forest)
                    assert (order.index(target) <= order.index(block)) == closes


def test_instructions_dead_code_and_endless_loops():
    module = genxpy.parse(ODD)
    function = module.function("f")
    entry, spin, again, dead, done = function.blocks
    a, b, _ = entry.instructions
    above, below = dominators(function), post_dominators(function)
    assert above.dominates(a, b) and not above.dominates(b, a)
    assert below.dominates(b, a) and not below.dominates(a, b)
    assert not above.is_reachable(dead) and above.idom(dead) is None
    assert above.dominates(spin, dead) and not above.dominates(dead, done)
    assert below.idom(spin) is again and below.idom(entry) is None
    assert cycles(function).innermost(again).latches == [again]
    assert reverse_postorder(module.function("g")) == []


def test_a_changed_edge_is_seen():
    function = genxpy.parse(ODD).function("f")
    _, spin, again, _, done = function.blocks
    assert cycles(function) is cycles(function) and cycles(function).top_level
    again.terminator.replace_target(spin, done)
    assert not cycles(function).top_level
