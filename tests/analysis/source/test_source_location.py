"""The user's own line, from debug info."""

import genxpy
from genxpy.analysis import source_location
from tests.support.places import SAMPLES


def test_every_line_of_an_esimd_kernel_is_traced_past_the_headers():
    (kernel,) = genxpy.load(SAMPLES / "esimd" / "mistake_slm_in_elements.ll").definitions
    places = {source_location(op) for op in kernel.instructions if op.opcode in ("load", "store")}
    assert {place.file for place in places} >= {"mistake_slm_in_elements.cpp"}
    assert {place.line for place in places if place.file.endswith(".cpp")} >= {10, 11, 14, 15}
    assert source_location(kernel).file == "mistake_slm_in_elements.cpp"


def test_without_debug_info_there_is_no_line():
    kernel = genxpy.load(SAMPLES / "kernels" / "stencil3.ll").function("k")
    assert source_location(kernel) is source_location(kernel.instructions[0]) is None
