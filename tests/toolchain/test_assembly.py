from genxpy.toolchain.assembly import loop_depths, weighted_count

ASSEMBLY = """
//.kernel k
        mov (1|M0) r1.0<1>:d 0:w   // ALU pipe: int
OUTER:
        add (1|M0) r1.0<1>:d r1.0<0;1,0>:d 1:w
INNER:
(W&f0.0) jmpi INNER
(W&~f0.1) jmpi OUTER
(W&f1.0) jmpi LATE
END:
(W)     send.gtwy (1|M0) null r127 null:0 0x0 0x02000010 {EOT}
LATE:
(W)     jmpi END
"""


def test_only_a_jump_that_closes_a_circle_makes_a_loop():
    assert [depth for _, depth in loop_depths(ASSEMBLY)] == [0, 1, 2, 1, 0, 0, 0]
    assert weighted_count(ASSEMBLY) == 4 + 2 * 8 + 64
