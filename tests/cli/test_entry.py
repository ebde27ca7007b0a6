import os
import subprocess
import sys
from importlib.metadata import version

import pytest

from genxpy.cli.entry import COMMANDS
from tests.support.cli import COMMAND, genxpy, genxpy_process
from tests.support.places import SAMPLES
from tests.support.snippets import DEAD_ADD, write


def test_version_and_help():
    assert genxpy("--version") == (0, f"genxpy {version('genxpy')}\n", "")
    assert all(name in genxpy("--help").out for name in COMMANDS)
    assert genxpy().status == 2


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_has_help(name):
    status, out, _ = genxpy(name, "--help")
    assert status == 0 and out.startswith(f"usage: genxpy {name}")


def test_an_unknown_command_gets_a_near_name():
    status, _, err = genxpy("runpass")
    assert status == 2 and "did you mean 'run-pass'?" in err


@pytest.mark.parametrize(
    "arguments",
    [
        ("audit", SAMPLES / "mistakes", "--notes"),
        ("run-pass", SAMPLES / "esimd" / "transpose.ll", "--stats", "--print-changed"),
    ],
    ids=["audit", "run-pass"],
)
def test_output_is_the_same_for_any_hash_seed_locale_and_encoding(arguments):
    plain = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    first = genxpy_process(*arguments, PYTHONHASHSEED="1", LC_ALL="C.UTF-8")
    assert first == genxpy_process(*arguments, PYTHONHASHSEED="2", **plain)
    assert first == genxpy_process(*arguments, PYTHONHASHSEED="3", PYTHONIOENCODING="cp1252")
    assert first.status in (0, 1) and first.out and "\x1b" not in first.out + first.err


def test_a_file_name_outside_ascii_prints_the_same_in_any_locale(tmp_path):
    plain = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    path = write(tmp_path / "größe.ll", "nonsense")
    assert genxpy_process("audit", path, **plain).err.startswith(f"{path}:1:1: error")


def on_a_terminal(*arguments, **environment):
    import pty

    ours, theirs = pty.openpty()
    inherited = {key: value for key, value in os.environ.items() if key != "NO_COLOR"}
    env = {**inherited, "TERM": "xterm", **environment}
    with subprocess.Popen([*COMMAND, *arguments], stdout=theirs, stderr=theirs, env=env):
        os.close(theirs)
        shown = b""
        try:
            while chunk := os.read(ours, 4096):
                shown += chunk
        except OSError:  # how Linux says that the other end has closed
            pass
    os.close(ours)
    return shown.decode()


def test_a_terminal_gets_a_progress_bar_and_colour_unless_no_color_is_set(tmp_path):
    write(tmp_path / "a.ll", DEAD_ADD)
    write(tmp_path / "b.ll", "nonsense")
    assert "\x1b[1;31merror:" in on_a_terminal("audit", tmp_path)
    shown = on_a_terminal("audit", tmp_path, NO_COLOR="1")
    assert "\x1b" not in shown and "] 1/2 files" in shown


def test_a_closed_pipe_ends_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    arguments = [*COMMAND, "audit", SAMPLES / "mistakes", "-j", "2"]
    done = subprocess.run(arguments, stdout=writer, stderr=subprocess.PIPE, timeout=120)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


def test_a_small_run_imports_nothing_big(tmp_path):
    script = (
        "import sys; from genxpy.cli import main; main(sys.argv[1:]);"
        "print({'numpy', 'z3', 'distributed', 'multiprocessing'} & set(sys.modules))"
    )
    arguments = ["run-pass", write(tmp_path / "k.ll", DEAD_ADD), "-o", os.devnull]
    done = subprocess.run(
        [sys.executable, "-c", script, *arguments], capture_output=True, text=True
    )
    assert done.stdout == "set()\n"
