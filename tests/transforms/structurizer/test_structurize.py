import pytest

import genxpy
from genxpy.analysis import cycles, structure, structurize
from tests.support.cli import genxpy as command
from tests.support.graphs import random_function, random_module
from tests.support.jit import Jit
from tests.support.places import SAMPLES, accepted, corpus_files, llvm_parse, sample_files
from tests.support.skeleton import complaint


def function_of(**blocks):
    """Each block goes to the blocks named; three or more make a switch."""
    lines = ["define void @f(i1 %flag, i32 %case) {"]
    for name, targets in blocks.items():
        labels = [f"label %{target}" for target in targets.rstrip("!").split()]
        cases = " ".join(f"i32 {n}, {label}" for n, label in enumerate(labels[1:]))
        end = f"br {'i1 %flag, ' * (len(labels) == 2)}{', '.join(labels)}" if labels else "ret void"
        end = f"switch i32 %case, {labels[0]} [ {cases} ]" if len(labels) > 2 else end
        lines += [f"{name}:", f"  {end}{', !llvm.loop !0' * targets.endswith('!')}"]
    hints = '!0 = distinct !{!0, !1}\n!1 = !{!"llvm.loop.unroll.disable"}\n'
    return genxpy.parse("\n".join([*lines, "}", hints])).function("f")


def outline(function):
    names = [(c.kind, c.header, c.merge, c.continue_target) for c in structure(function)]
    return [" ".join([kind, *[b.name for b in blocks if b]]) for kind, *blocks in names]


@pytest.fixture(scope="module")
def structured():
    """500 random functions: their text, their trees before, and the module afterwards."""
    text = random_module(range(500))
    module = genxpy.parse(text)
    assert sum(any(not c.is_reducible for c in cycles(f)) for f in module.definitions) > 100
    trees = [[(c.kind, c.depth) for c in structure(f)] for f in module.definitions]
    genxpy.run_passes(module, "structurize")
    return text, trees, module


def test_random_functions_keep_their_results(structured):
    text, _, module = structured
    before, after = Jit(text), Jit(str(module))
    for function in module.definitions:
        for x in range(20):
            assert after.call(function.name, x, x * 977) == before.call(function.name, x, x * 977)


def test_random_functions_pass_spirv_val(structured):
    assert complaint(structured[2].definitions) == ""


def test_spirv_val_refuses_a_skeleton_that_lacks_structure():
    function = function_of(a="b c", b="c d", c="d", d="")
    structure(function).order = function.blocks
    structure(function)._headed.clear()
    assert "structured" in complaint([function])


def test_the_tree_is_foreseen_and_a_second_run_changes_nothing(structured):
    _, trees, module = structured
    assert [[(c.kind, c.depth) for c in structure(f)] for f in module.definitions] == trees
    assert not any(structurize(function) for function in module.definitions)


def test_a_big_tangle_grows_by_a_constant_factor():
    text = random_function(5, blocks=400)
    module = genxpy.parse(text)
    structurize(function := module.function("f"))
    assert structure(function).is_structured and len(function.blocks) < 6 * 400
    before, after = Jit(text), Jit(str(module))
    assert all(after.call("f", x, 3) == before.call("f", x, 3) for x in range(200))


@pytest.mark.parametrize(
    ("blocks", "expected"),
    [
        ({"a": "b c", "b": "c", "c": ""}, ["selection a c"]),
        ({"a": "b c", "b": "", "c": "d", "d": ""}, ["selection a c"]),
        ({"a": "b c d", "b": "e", "c": "e", "d": "", "e": ""}, ["switch a e"]),
        ({"a": "b", "b": "b"}, ["loop b b"]),
        (
            {"a": "h", "h": "i", "i": "i m", "m": "l", "l": "h z", "z": ""},
            ["loop h z l", "loop i m i"],
        ),
        (
            {
                "a": "h",
                "h": "b z",
                "b": "x n",
                "x": "z",
                "n": "r l0",
                "r": "",
                "l0": "l",
                "l": "h",
                "z": "",
            },
            ["loop h z l", "selection b n", "selection n l0"],
        ),
    ],
)
def test_what_is_structured_stays_as_it_is(blocks, expected):
    function = function_of(**blocks)
    assert outline(function) == expected
    assert not structurize(function)


def test_shared_merges_cost_only_empty_blocks():
    function = function_of(a="h", h="b l", b="c l", c="l", l="h z", z="")
    structurize(function)
    assert {op.opcode for op in function.instructions} == {"br", "ret"}
    assert outline(function) == [
        "loop h.header z l",
        "selection h h.merge",
        "selection b b.merge",
    ]


def test_a_break_from_two_loops_costs_one_flag():
    function = function_of(a="o", o="i", i="z j", j="i l", l="o z", z="")
    structurize(function)
    assert [str(op.type) for op in function.instructions if not op.is_terminator] == ["i1"]


@pytest.mark.parametrize("after", ["d d d", "c"])
def test_a_switch_may_leave_a_loop_for_a_switch_or_a_loop(after):
    function = function_of(a="b", b="c b b", c=after, d="")
    assert structurize(function) and structure(function).is_structured
    assert complaint([function]) == ""


def test_loop_hints_move_to_the_new_latch():
    function = function_of(a="h", h="b c", b="h!", c="h z!", z="")
    structurize(function)
    hinted = [block for block in function.blocks if "llvm.loop" in block.terminator.metadata]
    assert hinted == [structure(function).top_level[0].continue_target]


def test_an_indirect_branch_is_left_with_a_warning():
    text = "define void @f(ptr %p) {\n  indirectbr ptr %p, [label %a]\na:\n  ret void\n}\n"
    module = genxpy.parse(text)
    (warning,) = genxpy.run_passes(module, "structurize").warnings
    assert "indirectbr" in warning.message and str(module) == text


def test_real_files_stay_valid_and_only_simd_flow_is_refused():
    functions = []
    for path in accepted([*sample_files(), *corpus_files()]):
        if "br i1" in (text := path.read_text(encoding="utf-8")) or "switch" in text:
            module = genxpy.load(path)
            if any([structurize(function) for function in module.definitions]):  # noqa: C419
                llvm_parse(str(module)).verify()
            for function in module.definitions:
                if obstacle := structure(function).obstacle:
                    assert "SIMD" in obstacle or "indirectbr" in obstacle, path
                else:
                    functions.append(function)
    assert complaint(functions) == ""


def test_print_structure_names_each_role():
    result = command("run-pass", SAMPLES / "spirv" / "kernel.ll", "-p", "print-structure")
    assert "loop: header %header, merge %exit, continue target %latch" in result.err
    assert "      %then\n    %join (merge)\n    %latch (continue target)" in result.err


def test_blocks_that_are_yet_to_be_added_have_names_of_their_own():
    text = """define void @f(i32 %x) {
      switch i32 %x, label %4 [i32 1, label %1 i32 2, label %2 i32 3, label %3]
    1: br label %2
    2: br label %3
    3: br label %4
    4: ret void
    }"""
    tree = structure(genxpy.parse(text).function("f"))
    names = [block.name for block in tree.order if tree.is_new(block)]
    assert len(set(names)) == len(names) > 2
