"""`region-stats` counts what a search of the text counts."""

from tests.support.cli import genxpy
from tests.support.places import SAMPLES
from tests.support.region_cases import expand


def row(report, name):
    return next(line.split()[1:] for line in report.splitlines() if line.startswith(name))


def test_it_counts_reads_and_writes_and_changes_nothing():
    path = SAMPLES / "kernels" / "chains" / "region_chains.ll"
    result, calls = genxpy("run-pass", path, "-p", "region-stats"), path.read_text().split("= call")
    expected = [
        str(sum(f"{kind}region" in c.split("(")[0] for c in calls[1:])) for kind in ("rd", "wr")
    ]
    assert row(result.err, "@k")[:2] == row(result.err, "total")[:2] == expected
    assert result.out == path.read_text()


def test_it_counts_kinds_and_moves(tmp_path):
    (path := tmp_path / "k.ll").write_text(
        expand("""define void @f(<64 x i32> %x, i16 %at, <2 x i16> %rows, <32 x i1> %m) {
  %a = rd <32 x i32> (<64 x i32> %x, <0;32,1>, %at)
  %b = rd <2 x i32> (<64 x i32> %x, <0;1,1>, <2 x i16> %rows)
  %c = wr (<64 x i32> %x, <32 x i32> %a, <0;32,2>, 0, <32 x i1> %m)
  ret void
}""")
    )
    report = genxpy("run-pass", path, "-p", "region-stats{target=dg2-g10}").err
    assert row(report, "@f") == ["2", "1", "2", "1", "1", "7"]
    assert row(report, "<0;32,2>") == ["32", "x", "i32", "1"]
