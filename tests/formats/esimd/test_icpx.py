"""C++ in, against the real compiler."""

import json

import genxpy
from tests.support.cli import genxpy as run
from tests.support.places import SAMPLES, tool


def test_an_audit_of_cxx_names_the_authors_line():
    tool("icpx")
    source = SAMPLES / "esimd/mistake_window_past_end.cpp"
    line = next(n for n, row in enumerate(source.read_text().split("\n"), 1) if "// expect:" in row)
    result = run("audit", source, "--format", "json")
    (finding,) = json.loads(result.out)["findings"]
    assert (result.status, finding["rule"], finding["line"]) == (1, "region-out-of-bounds", line)
    assert finding["file"].endswith(source.name)


def test_flags_reach_the_compiler_and_its_errors_pass_through(tmp_path):
    tool("icpx")
    (tmp_path / "k.cpp").write_text('#if TILE == 3\n#error "no odd tiles"\n#endif\n')
    result = run("run-pass", tmp_path / "k.cpp", "--cxxflags", "-DTILE=3")
    assert result.status == 2
    assert 'k.cpp:2:2: error: "no odd tiles"' in result.err
    assert "no ESIMD kernel" in run("run-pass", tmp_path / "k.cpp").err


def test_unlowered_bitcode_is_lowered():
    tool("icpx")
    module = genxpy.load(SAMPLES / "esimd/vector_add_unlowered.bc")
    assert "__esimd_" not in "".join(function.name for function in module.functions)
    assert "CMGenxMain" in module.kernels[0].function.attributes


def test_without_the_compiler_it_says_how_to_install_it(monkeypatch):
    monkeypatch.setenv("PATH", "")
    result = run("run-pass", SAMPLES / "esimd/vector_add.cpp")
    assert (result.status, "dpcpp_impl_linux-64" in result.err) == (2, True)
