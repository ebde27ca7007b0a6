"""Files as people save them, bitcode, and writes that are whole or absent."""

import os
import subprocess

import pytest

import genxpy
from genxpy import GenxpyError
from genxpy.formats.bitcode.bitstream import origin
from tests.support.cli import genxpy as run
from tests.support.cli import genxpy_process
from tests.support.places import SAMPLES, llvm_parse, tool

KERNEL = SAMPLES / "kernels/prefix_sum.ll"
TEXT = KERNEL.read_text()
SAVED = {
    "crlf": TEXT.replace("\n", "\r\n").encode(),
    "bom": TEXT.encode("utf-8-sig"),
    "powershell": TEXT.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-be": b"\xfe\xff" + TEXT.encode("utf-16-be"),
    "cr": TEXT.replace("\n", "\r").encode(),
    "latin-1": b"; caf\xe9\n" + TEXT.encode(),
    "tabs": TEXT.replace("  ", "\t").replace(" = ", "\t=\t").encode(),
    "no-final-newline": TEXT.rstrip().encode(),
    "wrapped": TEXT.replace(", i32", ",\n      i32").encode(),
}


@pytest.mark.parametrize("kind", SAVED)
def test_a_file_as_people_save_it_gives_the_same_result(kind, tmp_path):
    (tmp_path / "k.ll").write_bytes(SAVED[kind])
    assert run("run-pass", tmp_path / "k.ll", "-o", tmp_path / "out.ll").status == 0
    result = (tmp_path / "out.ll").read_bytes()
    assert str(llvm_parse(result.decode("latin-1"))) == str(llvm_parse(run("run-pass", KERNEL).out))
    if kind == "crlf":
        assert result.count(b"\n") == result.count(b"\r\n")


@pytest.mark.parametrize("kind", ["crlf", "cr", "latin-1", "tabs", "no-final-newline", "wrapped"])
def test_what_llvm_reads_is_saved_byte_for_byte(kind, tmp_path):
    (tmp_path / "k.ll").write_bytes(SAVED[kind])
    genxpy.save(genxpy.load(tmp_path / "k.ll"), tmp_path / "out.ll")
    assert (tmp_path / "out.ll").read_bytes() == SAVED[kind]


def test_a_folder_and_a_missing_file_are_errors():
    with pytest.raises(GenxpyError, match="is a folder"):
        genxpy.load(SAMPLES)
    with pytest.raises(GenxpyError, match=r"did you mean '.*prefix_sum\.ll'"):
        genxpy.load(KERNEL.with_name("prefix-sum.ll"))


def test_the_front_ends_bitcode_loads_as_its_text():
    ours = genxpy_process(
        "run-pass", "-p", "none", "-", stdin=(SAMPLES / "esimd/vector_add.bc").read_bytes()
    )
    assert ours.status == 0
    assert str(llvm_parse(ours.out)) == str(
        llvm_parse((SAMPLES / "esimd/vector_add.ll").read_text())
    )


def test_unlowered_ir_gets_the_command_that_lowers_it(monkeypatch):
    monkeypatch.setenv("PATH", "")
    (warning,) = genxpy.load(SAMPLES / "esimd/vector_add_unlowered.bc").warnings
    assert "sycl-post-link -lower-esimd" in str(warning)


def test_typed_bitcode_keeps_its_dialect_or_gets_a_warning(tmp_path, monkeypatch):
    subprocess.run([tool("llvm-as-14"), KERNEL, "-o", tmp_path / "k.bc"], check=True)
    assert origin((tmp_path / "k.bc").read_bytes()) == (14, True)
    module = genxpy.load(tmp_path / "k.bc")
    assert module.dialect.typed_pointers and not module.warnings
    genxpy.save(module, tmp_path / "again.bc")
    assert origin((tmp_path / "again.bc").read_bytes()) == (14, True)

    monkeypatch.setenv("PATH", "")
    assert "llvm-dis-14" in str(genxpy.load(tmp_path / "k.bc").warnings[0])
    with pytest.raises(GenxpyError, match="llvm-as-14"):
        genxpy.save(module, tmp_path / "never.bc")


def test_corrupt_bitcode_never_ends_the_process(tmp_path):
    data, refused = (SAMPLES / "esimd/vector_add.bc").read_bytes(), 0
    for at in range(40, len(data), len(data) // 40):
        for broken in (data[:at], data[:at] + b"\xff\x00\xff" + data[at + 3 :]):
            (tmp_path / "k.bc").write_bytes(broken)
            try:
                genxpy.load(tmp_path / "k.bc")
            except GenxpyError:
                refused += 1
    assert refused > 40


def test_a_failed_write_leaves_the_file_as_it_was(tmp_path, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    (tmp_path / "out.ll").write_text("old")
    monkeypatch.setattr(os, "replace", full)
    with pytest.raises(GenxpyError, match="No space left"):
        genxpy.save(genxpy.load(KERNEL), tmp_path / "out.ll")
    assert [(p.name, p.read_text()) for p in tmp_path.iterdir()] == [("out.ll", "old")]


def test_a_write_follows_a_link_and_keeps_permissions(tmp_path):
    (tmp_path / "real.ll").touch(0o600)
    (tmp_path / "link.ll").symlink_to("real.ll")
    genxpy.save(genxpy.load(KERNEL), tmp_path / "link.ll")
    assert (tmp_path / "real.ll").read_text() == TEXT
    assert (tmp_path / "real.ll").stat().st_mode & 0o777 == 0o600


def test_a_wrong_kind_of_argument_is_named():
    with pytest.raises(TypeError, match="load reads a file"):
        genxpy.parse(KERNEL)
    with pytest.raises(TypeError, match="expected a Module"):
        genxpy.run_passes(genxpy.load(KERNEL).function("k"), "dce")
