"""Under `run` and `execute`, the newer checks warn, and stop only if they are named."""

import shutil

import numpy as np
import pytest

import genxpy
from tests.sanitizers.device import kernel
from tests.support import cli
from tests.support.places import SAMPLES, tool

CASES = SAMPLES / "sanitizer"
BUMP = "%x = load i32, ptr %p{}\n%y = add i32 %x, 1\nstore i32 %y, ptr %p"


def bump(comment="", **options):
    data = np.zeros(1, np.int32)
    genxpy.execute(kernel("ptr %p", BUMP.format(comment)), "f", data, groups=3, **options)
    return data[0]


def test_execute_warns_once_with_a_count_and_keeps_its_result(capsys):
    assert bump() == 3
    said = capsys.readouterr().err
    assert said.count("warning: race on byte 0 of the buffer %p") == 2
    assert "(2 times) [global-race]" in said


def test_a_check_that_is_named_raises_and_the_others_are_off(capsys):
    with pytest.raises(genxpy.GenxpyError, match=r"error: race on byte 0 .*\[global-race\]"):
        bump(sanitize="global-race,non-finite")
    assert bump(sanitize=["non-finite"]) == bump(sanitize="none") == 3
    assert capsys.readouterr().err == ""
    with pytest.raises(genxpy.GenxpyError, match="did you mean 'global-race'"):
        bump(sanitize="global-races")


def test_only_none_lets_an_undefined_lane_be_stored():
    parsed, data = kernel("ptr %p", "store i32 undef, ptr %p"), np.zeros(1, np.int32)
    with pytest.raises(genxpy.GenxpyError, match="undefined-store"):
        genxpy.execute(parsed, "f", data, sanitize="non-finite")
    genxpy.execute(parsed, "f", data, sanitize="none")


def test_a_comment_on_either_access_silences_a_race(capsys):
    bump(" ; genxpy: ignore[global-race]")
    assert "load i32" not in capsys.readouterr().err


def test_shuffle_gives_another_order_and_the_same_for_one_seed():
    parsed = genxpy.parse(
        "define i32 @f(ptr %p) {\n%n = atomicrmw add ptr %p, i32 1 monotonic\nret i32 %n\n}"
    )
    turns = [
        genxpy.execute(parsed, "f", np.zeros(1, np.int32), groups=12, local=2, shuffle=seed)
        for seed in (None, 1, 1, 2)
    ]
    assert turns[0] == list(range(24)) != turns[1] == turns[2] != turns[3]
    assert sorted(turns[1]) == turns[0]
    with pytest.raises(genxpy.GenxpyError, match="the seed of shuffle"):
        bump(shuffle="x")


def test_a_plugin_hears_each_kind_of_event_and_may_replace_a_check(capsys):
    heard = []

    class Listener(genxpy.Sanitizer):
        name = "global-race"

        def on_access(self, rows):
            heard.extend(genxpy.Event(kind).name for kind in rows["kind"])
            self.report(rows[0], "touched", "warning", count=len(rows))

        def on_barrier(self, rows):
            heard.extend(rows["barrier"].tolist())

        def on_fence(self, rows):
            heard.append(self.launch.sites[rows[0]["site"]].opcode)

    class Plugin:
        @genxpy.hookimpl
        def genxpy_sanitizers(self):
            return [Listener]

    text = str(kernel("ptr %p", BUMP.format("\nfence seq_cst\ncall void @llvm.genx.barrier()")))
    genxpy.execute(genxpy.parse(text, plugins=[Plugin()]), "f", np.zeros(1, np.int32))
    assert heard == ["READ", "WRITE", -1, -1, "fence"]
    assert "warning: touched (thread 0 of group 0, lane 0) (2 times)" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("words", "out", "said"),
    [
        ("nbarrier_bad.ll --local 2", "", ["the barrier is 40", "the role is 3", "the same phase"]),
        ("parent_width.ll [0,1,2,3,4,5,6,7] 8", "[2, 3, 4, 5]\n", ["its parent width, 4"]),
        ("shlsat.ll", "undef\n", []),
    ],
)
def test_the_small_cases(monkeypatch, words, out, said):
    monkeypatch.chdir(CASES)
    result = cli.genxpy("run", *words.split())
    assert result[:2] == (0, out)
    assert all(fact in result.err for fact in said)


@pytest.fixture(scope="module")
def mistakes():
    tool("icpx")
    return genxpy.load(CASES / "mistakes.cpp", cxxflags=["-g"])


@pytest.mark.parametrize(
    ("words", "status", "line", "said"),
    [
        ("NoBarrier float32:16 --local 2", 1, 26, ["[slm-race]", "mistakes.cpp:27, in thread 0"]),
        ("GroupRace float32:8 float32:16 --groups 2", 0, 9, ["[global-race]", "mistakes.cpp:10"]),
        ("Misaligned float16:64 float16:32", 0, 13, ["[misaligned-access]", "%0 (x)"]),
        ("Misaligned float16:64 float16:32 --sanitize all", 1, 13, ["error: the access"]),
        ("Bad2D float32:64 float32:16", 0, 15, ["[block-2d-shape]"]),
        ("HalfOverflow float16:[300,1,1,1,1,1,1,1] float16:8", 0, 22, ["note: this makes an inf"]),
        ("PastTile float32:8 float32:32 28", 0, 30, ["[region-out-of-bounds]"]),
        ("Uninit float32:8 float32:8 1 --trace", 1, 20, ["(k) = phi", "the buffer %1 (y)"]),
    ],
)
def test_a_cpp_kernel_is_reported_in_its_own_terms(
    mistakes, monkeypatch, words, status, line, said
):
    monkeypatch.setattr("genxpy.cli.run.load_input", lambda *_: mistakes)
    result = cli.genxpy("run", "mistakes.cpp", "-k", *words.split())
    assert result.status == status
    text = (CASES / "mistakes.cpp").read_text().split("\n")[line - 1]
    assert f"mistakes.cpp:{line}:" in result.err and f"{line:5} | " in result.err
    assert text[:60] in result.err or text[100:130] in result.err
    assert all(fact in result.err for fact in said), result.err


def test_a_finding_in_a_header_has_a_path_that_opens_and_the_call(tmp_path, monkeypatch):
    tool("icpx")
    shutil.copytree(CASES, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path / "app")
    result = cli.genxpy("audit", "caller.cpp", f"--cxxflags=-I{tmp_path}/app/../lib")
    assert f"{tmp_path}/lib/put.h:4:" in result.out
    assert "called from caller.cpp:6" in result.out
