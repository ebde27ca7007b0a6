"""A plugin's format works wherever a built-in one does."""

import gzip

import pytest

import genxpy
from genxpy import GenxpyError
from tests.support.cli import genxpy as run
from tests.support.places import SAMPLES
from tests.support.snippets import DEAD_ADD, write, write_plugin

PLUGIN = r"""
    import gzip
    from genxpy.formats import Format

    def compile_sum(source):
        return f"define i32 @f() {{\n  ret i32 {sum(map(int, source.data.split()))}\n}}\n"

    @genxpy.hookimpl
    def genxpy_formats():
        yield Format(
            name="gzip",
            summary="packed text",
            suffixes=(".ll.gz",),
            magic=(b"\x1f\x8b",),
            read=lambda source: gzip.decompress(source.data).decode(),
            write=lambda module: gzip.compress(str(module).encode()),
        )
        yield Format(name="sum", suffixes=(".sum",), read=compile_sum, is_source=True)
        yield Format(name="count", suffixes=(".gz",), write=lambda module: b"1")
        yield Format(name="broken", suffixes=(".broken",), read=lambda source: None)
"""


@pytest.fixture
def plugin(tmp_path):
    return write_plugin(tmp_path / "packing.py", PLUGIN)


def test_it_is_saved_by_the_longest_suffix_and_loaded_by_content(plugin, tmp_path):
    module = genxpy.parse(DEAD_ADD, plugins=[plugin])
    genxpy.save(module, tmp_path / "k.LL.gz")
    genxpy.save(module, tmp_path / "k.gz")
    assert gzip.decompress((tmp_path / "k.LL.gz").read_bytes()).decode() == DEAD_ADD
    assert (tmp_path / "k.gz").read_bytes() == b"1"
    renamed = (tmp_path / "k.LL.gz").rename(tmp_path / "k.spv")
    assert str(genxpy.load(renamed, plugins=[plugin])) == DEAD_ADD


def test_one_without_magic_is_loaded_by_suffix(plugin, tmp_path):
    module = genxpy.load(write(tmp_path / "k.sum", "1 2 3"), plugins=[plugin])
    assert "ret i32 6" in str(module) and module.path.endswith("k.sum[IR]")


def test_a_folder_holds_its_files_but_no_sources(plugin, tmp_path):
    mistake = min((SAMPLES / "mistakes").glob("*.ll"))
    write(tmp_path / "in" / "k.sum", "nonsense")
    empty = run("audit", tmp_path / "in", "--plugin", plugin)
    assert "holds no IR file (.ll, .bc, .spv, .ll.gz, .broken)" in empty.err
    packed = tmp_path / "in" / "k.ll.gz"
    packed.write_bytes(gzip.compress(mistake.read_bytes()))
    found = run("audit", tmp_path / "in", "--plugin", plugin, "-j", "2")
    assert found.out == run("audit", mistake).out.replace(str(mistake), str(packed)) != ""


def test_run_pass_writes_it_and_list_shows_it(plugin, tmp_path):
    source, out = write(tmp_path / "k.ll", DEAD_ADD), tmp_path / "k.ll.gz"
    assert run("run-pass", source, "-p", "none", "--plugin", plugin, "-o", out).status == 0
    assert gzip.decompress(out.read_bytes()).decode() == DEAD_ADD
    split = run("run-pass", source, "--split-input-file", "--plugin", plugin, "-o", out)
    assert "its output must be text" in split.err
    rows = [row.split() for row in run("list", "formats", "--plugin", plugin).out.splitlines()]
    assert ["gzip", ".ll.gz", "read,", "write", "packed", "text"] in rows


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("k.gz", "the format 'count' cannot be read"),
        ("k.broken", "the format 'broken' gave NoneType, not a Module"),
        ("k.ll.gz", "none of the other formats: bitcode, spirv, esimd, gzip, sum, broken"),
    ],
)
def test_a_file_that_cannot_be_loaded_says_why(plugin, tmp_path, name, message):
    with pytest.raises(GenxpyError, match=message):
        genxpy.load(write(tmp_path / name, "nonsense"), plugins=[plugin])


def test_a_format_without_a_writer_leaves_no_file(plugin, tmp_path):
    with pytest.raises(GenxpyError, match="'broken' cannot be written"):
        genxpy.save(genxpy.parse(DEAD_ADD, plugins=[plugin]), tmp_path / "k.broken")
    assert not (tmp_path / "k.broken").exists()


def test_one_suffix_without_its_tuple_is_refused():
    with pytest.raises(GenxpyError, match="suffixes must be a tuple of str"):
        genxpy.formats.Format(name="mine", suffixes=".mine")
