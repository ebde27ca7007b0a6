import pytest

from tests.support.cli import genxpy, genxpy_process
from tests.support.places import SAMPLES
from tests.support.snippets import DEAD_ADD, write, write_plugin

CLEAN = DEAD_ADD.replace("  %dead = add i32 %x, 1\n", "")
INVALID = DEAD_ADD.replace("mul i32 %x", "mul i32 %live")
PLUGIN = """
    class Breaks(genxpy.Pass):
        "Make a value use itself."
        name = "breaks"
        how_hard: int = 3
        def visit_binary_op(self, op):
            op.set_operand(0, op)
    class Raises(genxpy.Pass):
        name = "raises"
        def visit_return(self, op):
            return op.no_such_thing
    class Warns(genxpy.Pass):
        name = "warns"
        def visit_return(self, op):
            self.warn(op, "it returns")
"""


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "k.ll", DEAD_ADD)
    write(tmp_path / "invalid.ll", INVALID)
    write_plugin(tmp_path / "my.py", PLUGIN)


def test_ir_goes_to_stdout_and_one_line_to_stderr():
    summary = "k.ll: default: 3 -> 2 instructions, 0 -> 0 regions\n"
    assert genxpy("run-pass", "k.ll") == (0, CLEAN, summary)


def test_none_gives_back_the_bytes_of_stdin():
    data = b"; caf\xe9\r\n" + DEAD_ADD.replace("\n", "\r\n").encode()
    status, out, err = genxpy_process("run-pass", "-", "-p", "none", stdin=data)
    assert (status, out.encode("utf-8", "surrogateescape")) == (0, data)
    assert err == "<stdin>: none: no change, 3 instructions, 0 regions\n"


def test_the_suffix_of_the_output_gives_its_format(tmp_path):
    assert genxpy("run-pass", SAMPLES / "esimd" / "vector_add.ll", "-o", "k.spv").status == 0
    assert (tmp_path / "k.spv").read_bytes().startswith(b"\x03\x02\x23\x07")


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("k.ll -p dec", 2, "unknown pass 'dec'; did you mean 'dce'?"),
        ("k.ll -p breaks{hard=1}", 2, "did you mean 'how-hard'?"),
        ("k.ll --stat", 2, "did you mean '--stats'?"),
        ("k.ll --ulps 2", 2, "goes with --check"),
        ("k.ll -j x", 2, "expected a number of processes"),
        ("kk.ll", 2, "kk.ll: error: no such file"),
        (".", 2, "this is a folder"),
        ("k.ll invalid.ll", 2, "need --out-dir"),
        ("invalid.ll -p none", 2, "invalid.ll:3:"),
        ("invalid.ll", 2, "--no-verify goes on"),
        ("k.ll -p breaks", 1, "k.ll:2:3: error: pass 'breaks' left the module invalid"),
        ("k.ll -p cse -p breaks --verify-each", 1, "pass 'breaks' left the module invalid"),
    ],
)
def test_a_failure_is_one_message_and_leaves_the_output_alone(tmp_path, arguments, status, message):
    output = write(tmp_path / "out.ll", "precious")
    result = genxpy("run-pass", *arguments.split(), "--plugin", "my.py", "-o", output)
    assert (result.status, result.out, output.read_text()) == (status, "", "precious")
    assert message in result.err and result.err.count("error:") == 1
    assert "Traceback" not in result.err


def test_no_verify_lets_invalid_ir_in_and_out():
    assert genxpy("run-pass", "invalid.ll", "-p", "none", "--no-verify")[:2] == (0, INVALID)


def test_a_plugins_exception_shows_its_own_frames_the_pass_and_the_line():
    status, out, err = genxpy("run-pass", "k.ll", "--plugin", "my.py", "-p", "raises")
    assert (status, out) == (1, "")
    assert err.startswith('Traceback (most recent call last):\n  File "my.py", line 11')
    assert "k.ll:4:3: error: pass 'raises' raised AttributeError" in err and "pluggy" not in err


def test_a_warning_is_shown_and_is_no_failure():
    status, _, err = genxpy("run-pass", "k.ll", "--plugin", "my.py", "-p", "warns")
    assert status == 0 and err.count("k.ll:4:3: warning: it returns [warns]") == 1


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_split_file_keeps_its_markers_and_line_numbers_and_outlives_a_bad_piece(
    tmp_path, newline
):
    def joined(*pieces):
        return "; -----\n".join(pieces).replace("\n", newline)

    (tmp_path / "s.ll").write_bytes(joined(DEAD_ADD, INVALID, "\n" + DEAD_ADD).encode())
    status, out, err = genxpy("run-pass", "s.ll", "--split-input-file", "-p", "dce")
    assert (status, out) == (2, joined(CLEAN, "", "\n" + CLEAN))
    assert "s.ll:9:3: error" in err
    assert genxpy("run-pass", "s.ll", "--split-input-file", "-o", "out.ll").status == 2
    assert not (tmp_path / "out.ll").exists()


def test_a_folder_is_mirrored_and_a_bad_file_does_not_stop_the_rest(tmp_path):
    for name, text in {"a.ll": "nonsense", "sub/b.ll": DEAD_ADD, "notes.txt": ""}.items():
        write(tmp_path / "in" / name, text)
    for _ in range(2):  # the second run must not take the results for inputs
        status, _, err = genxpy("run-pass", "in", "--out-dir", "in/out", "-j", "2")
        assert status == 2 and err.endswith("2 files: 1 changed, 1 failed\n")
    assert [path.read_text() for path in (tmp_path / "in/out").rglob("*.ll")] == [CLEAN]
    assert (tmp_path / "in/out/sub/b.ll").exists()


def test_two_results_may_not_share_a_file(tmp_path):
    write(tmp_path / "other" / "k.ll", DEAD_ADD)
    status, _, err = genxpy("run-pass", "k.ll", "other", "--out-dir", "out")
    assert status == 2 and "would overwrite" in err and not (tmp_path / "out").exists()


def test_list_shows_options_and_origin():
    rows = [" ".join(row.split()) for row in genxpy("list", "--plugin", "my.py").out.splitlines()]
    at = rows.index("breaks Make a value use itself. [my.py]")
    assert rows[at + 1] == "how-hard=3 (an integer)" and "rules:" in rows


@pytest.mark.parametrize(
    ("topic", "word"),
    [("hooks", "visit_rd_region"), ("targets", "pvc"), ("plugins", "timing"), ("dce", "[genxpy]")],
)
def test_list_has_further_topics(topic, word):
    assert word in genxpy("list", topic).out


def test_check_refuses_a_pass_that_changes_the_result(tmp_path):
    source = """
        class Wrong(genxpy.Pass):
            name = "wrong"
            def visit_return(self, op):
                op.set_operand(0, op.function.arguments[0])
    """
    arguments = ("run-pass", "k.ll", "--check", "--plugin", write_plugin(tmp_path / "w.py", source))
    assert genxpy(*arguments, "--ulps", "1", "-p", "dce")[:2] == (0, CLEAN)
    status, out, err = genxpy(*arguments, "-p", "dce,wrong")
    assert (status, out) == (1, "") and "wrong" in err
