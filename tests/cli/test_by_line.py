"""`compile --by-line` shares out ocloc's own count."""

import re

from genxpy.toolchain.assembly import LineCost, line_costs
from tests.support.cli import genxpy
from tests.support.places import SAMPLES, tool

ROW = re.compile(r"^  (\(.*?\)|\S+) +(\d+) +(\d+) +(\d+) +(\d+)(?:   (.*))?$", re.MULTILINE)


def rows_and_total(path):
    tool("ocloc")
    plain = genxpy("compile", path, "--device", "pvc")
    done = genxpy("compile", path, "--device", "pvc", "--by-line")
    assert done.status == 0 and done.out.startswith(plain.out)
    return ROW.findall(done.out), int(re.search(r"(\d+) +0 +\d+ of", plain.out)[1])


def test_the_lines_of_source_add_up_to_the_kernel():
    rows, total = rows_and_total(SAMPLES / "esimd" / "vector_add_g.ll")
    assert sum(int(row[1]) for row in rows) == total
    assert {f"vector_add.cpp:{line}" for line in (8, 9, 11)} <= {row[0] for row in rows}


def test_without_debug_info_the_dearest_line_of_ir_comes_first():
    rows, total = rows_and_total(SAMPLES / "costly" / "vnni_pack_by_fours.ll")
    assert sum(int(row[1]) for row in rows) == total
    assert "wrregion" in rows[0][5] and int(rows[0][2]) >= 64


def test_moves_spills_and_loops_are_told_apart():
    assembly = """\
        add (1|M0) r1.0<1>:d r1.0<0;1,0>:d 1:w
again:
// Line 7
(W)     mov (16|M0) r2.0<1>:d r3.0<1;1,0>:d  // $3
(W)     send.ugm (1|M0) null r4 r2:1 0x0 0x0 // scratch space spill: from offset[0x32]
// Line 8:  fill(v);
(W&f0.0) jmpi again
// Line 7
        send.gtwy (8|M0) null r127 null:0 0x0 0x0 {EOT}
"""
    assert line_costs(assembly) == {
        0: LineCost(1),
        7: LineCost(3, 1, 1, 1),
        8: LineCost(1, 0, 0, 1),
    }
