import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import genxpy
from genxpy.files import load_bytes
from tests.formats.text.fuzz import check


def test_each_mutant_loads_or_is_refused_and_both_readers_agree():
    loaded = sum(check(seed) for seed in range(1000))
    assert 50 < loaded < 950


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(st.binary(max_size=40), st.sampled_from([b"", b"\xff\xfe", b"\xef\xbb\xbf", b"BC\xc0\xde"]))
def test_arbitrary_bytes_are_refused(data, magic):
    with pytest.raises(genxpy.GenxpyError):
        load_bytes(magic + b"?" + data, "k.ll")
