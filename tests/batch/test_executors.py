import json
import os
import signal
import subprocess
import sys
import time

import pytest

from tests.support.cli import COMMAND, genxpy
from tests.support.snippets import DEAD_ADD, read, with_lines, write, write_plugin

# What a function is called says what its file does to the worker.
PLUGIN = """
    import gc, os, pathlib, signal, time

    def misbehave(function):
        if function.name == "slow": time.sleep(0.3)
        if function.name == "kills": os.kill(os.getpid(), signal.SIGKILL)
        if function.name == "exits": os._exit(7)
        if function.name == "hangs":
            if mark := os.environ.get("HANG_MARK"):
                pathlib.Path(mark).write_text(f"{os.getpid()}\\n")
            time.sleep(600)

    class Rule(genxpy.Rule):
        name = "odd"
        def visit_function(self, function):
            misbehave(function)
            from wording_of_plugin import MESSAGE
            print("saw", function.name)
            self.report(function, MESSAGE, "warning")

    class Pass(genxpy.Pass):
        name = "odd"
        def visit_function(self, function):
            misbehave(function)

    class Alive(genxpy.Rule):
        name = "alive"
        def visit_module(self, module):
            self.report(module, str(sum(type(o) is genxpy.Module for o in gc.get_objects())))
"""
AUDIT = ("audit", "in", "--plugin", "plugins/odd.py", "--ignore", "alive", "--format", "json")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    sys.modules.pop("wording_of_plugin", None)
    write_plugin(tmp_path / "plugins" / "odd.py", PLUGIN)
    write(tmp_path / "plugins" / "wording_of_plugin.py", "MESSAGE = 'odd'\n")

    def fill(*names):
        for number, name in enumerate(names):
            text = with_lines(read("a", offset=24), name=name) if name else "nonsense"
            write(tmp_path / "in" / f"{number:02}.ll", text)

    return fill


def test_output_is_in_the_same_order_for_any_number_of_workers(folder):
    folder("slow", *"abc", "", *"defg")
    one = genxpy(*AUDIT)
    assert one == genxpy(*AUDIT, "-j", "3")
    assert [row[4:] for row in one.err.splitlines() if row[:4] == "saw "] == ["slow", *"abcdefg"]


def assert_the_guilty_are_named_and_the_rest_go_on(result):
    report = json.loads(result.out)
    assert result.status == 2
    assert [f["function"] for f in report["findings"] if f["rule"] == "odd"] == [*"abc"]
    assert [(f["file"], f["message"].split(":")[0]) for f in report["failures"]] == [
        ("in/00.ll", "its worker was killed by SIGKILL"),
        ("in/02.ll", "timed out"),
        ("in/04.ll", "its worker exited with status 7"),
    ]


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_file_that_kills_or_hangs_its_worker_is_named(folder, jobs):
    folder("kills", "a", "hangs", "b", "exits", "c")
    assert_the_guilty_are_named_and_the_rest_go_on(genxpy(*AUDIT, "-j", jobs, "--timeout", "5"))


def test_a_worker_does_not_keep_the_modules_that_it_is_done_with(folder, tmp_path):
    for number in range(24):
        write(tmp_path / "in" / f"{number}.ll", f"; {'x' * 400_000}\n{DEAD_ADD}")
    out = genxpy(
        "audit", "in", "--plugin", "plugins/odd.py", "--select", "alive", "--format", "json"
    )
    alive = [int(finding["message"]) for finding in json.loads(out.out)["findings"]]
    assert len(alive) == 24 and max(alive) <= 4


@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_an_interrupt_stops_the_workers_and_leaves_only_whole_files(
    folder, tmp_path, number, status
):
    folder("a", "hangs", "b")
    mark = tmp_path / "mark"
    with subprocess.Popen(
        [*COMMAND, "run-pass", "in", "--out-dir", "out", "--plugin", "plugins/odd.py", "-p", "odd"],
        stderr=subprocess.PIPE,
        env={**os.environ, "HANG_MARK": str(mark)},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        done = tmp_path / "out" / "00.ll"
        while not (done.exists() and mark.exists() and mark.read_text()) and process.poll() is None:
            time.sleep(0.02)
        process.send_signal(number)
        assert b"Traceback" not in process.stderr.read()
    assert process.returncode == status
    assert (
        os.listdir("out") == ["00.ll"] and done.read_text() == (tmp_path / "in/00.ll").read_text()
    )
    assert not os.path.exists(f"/proc/{int(mark.read_text())}")


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """Its workers run in a folder of their own, where no relative path of a test leads anywhere."""
    distributed = pytest.importorskip("distributed")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("elsewhere"))
        started = distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            silence_logs=100,
        )
    with started:
        yield started


def test_on_a_cluster_a_file_that_kills_or_hangs_is_named_too(folder, cluster):
    folder("kills", "a", "hangs", "b", "exits", "c")
    result = genxpy(*AUDIT, "--scheduler", cluster.scheduler_address, "--timeout", "5")
    assert_the_guilty_are_named_and_the_rest_go_on(result)


def test_a_cluster_writes_the_same_results_with_a_plugin_that_only_the_client_has(
    folder, cluster, tmp_path, monkeypatch
):
    folder("a", "b")
    write(tmp_path / "site/only_here/__init__.py", "from only_here.inner import Mine")
    write_plugin(tmp_path / "site/only_here/inner.py", "class Mine(genxpy.Pass): name = 'mine'")
    monkeypatch.syspath_prepend("site")
    command = ("run-pass", "in", "--plugin", "only_here", "-p", "mine,dce", "--out-dir")
    local = genxpy(*command, "local")
    assert local == genxpy(*command, "far", "--scheduler", cluster.scheduler_address)
    assert (tmp_path / "far/01.ll").read_text() == (tmp_path / "local/01.ll").read_text()


def test_the_findings_stay_the_same_when_a_worker_of_the_cluster_is_killed(folder, cluster):
    folder("a", "", *["slow"] * 12)
    expected = genxpy(*AUDIT, "-j", "6")
    victim = cluster.workers[0].pid
    command = [*COMMAND, *AUDIT, "--scheduler", cluster.scheduler_address]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as run:
        first = run.stdout.readline()
        os.rename("plugins", "gone")  # the worker that takes its place must need no file of ours
        os.kill(victim, signal.SIGKILL)
        assert run.poll() is None
        out, err = first + run.stdout.read(), run.stderr.read()
    assert (run.returncode, out, err) == expected
