import random
import re
import subprocess

import pytest

import genxpy
from genxpy.framework import PassError
from genxpy.instruments.changes import unified
from tests.support.places import tool
from tests.support.snippets import DEAD_ADD


class Breaks(genxpy.Pass):
    name = "breaks"

    def visit_function(self, function):
        function.instructions[-2].set_operand(0, function.instructions[-2])


class Outer(genxpy.Pass):
    name = "outer"
    inner: str = "cse,dce,cse"

    def run(self, module):
        self.run_pipeline(module, self.inner)


def report(capsys, text, pipeline, switch):
    genxpy.run_passes(genxpy.parse(text), pipeline, settings={switch: True})
    return capsys.readouterr().err.splitlines()


def test_a_diff_keeps_the_old_numbers_and_is_shown_once_under_the_pass_that_made_it(capsys):
    text = DEAD_ADD.replace("%dead", "%1").replace("%live", "%2")
    rows = report(capsys, text, Outer, "print_changed")
    assert [row for row in rows if row[0] in "-+;"] == [
        "; cse: no change",
        "--- before dce",
        "+++ after dce",
        "-  %1 = add i32 %x, 1",
        "; cse: no change",
    ]


def test_patch_turns_the_old_text_into_the_new_with_our_diff(tmp_path):
    rng, patch = random.Random(1), tool("patch")
    for _ in range(60):
        old = [str(rng.randrange(rng.choice((4, 99)))) for _ in range(rng.randrange(40))]
        new = list(old)
        for _ in range(rng.randrange(1, 6)):
            at = rng.randrange(len(new) + 1)
            new[at : at + rng.randrange(3)] = map(str, rng.sample(range(99), rng.randrange(3)))
        (path := tmp_path / "f").write_text("".join(f"{line}\n" for line in old))
        if hunks := list(unified(old, new)):
            diff = "\n".join(["--- f", "+++ f", *hunks, ""])
            subprocess.run([patch, "-s", "-F0", path], input=diff, text=True, check=True)
        assert path.read_text().splitlines() == new


def test_times_nest_and_add_up_repeats(capsys):
    rows = report(capsys, DEAD_ADD, Outer, "time_passes")
    assert [re.sub(r".*% +", "", row) for row in rows[1:-1]] == ["1  outer", "2    cse", "1    dce"]


def test_statistics_give_growth_and_counts(capsys):
    class Counts(genxpy.Pass):
        def visit_binary_op(self, op):
            self.count("seen")

    rows = report(capsys, DEAD_ADD, [Counts, "dce"], "stats")
    assert rows[:3] == ["Counts: +0 instructions", "       2  seen", "dce: -1 instructions"]


def test_verify_each_names_the_innermost_pass_that_broke_the_module():
    with pytest.raises(PassError, match="pass 'breaks' left the module invalid") as raised:
        genxpy.run_passes(
            genxpy.parse(DEAD_ADD),
            Outer(inner="dce,breaks,cse"),
            plugins=[Breaks],
            settings={"verify_each": True},
        )
    assert raised.value.line == 3
