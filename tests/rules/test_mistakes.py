"""Each known mistake is found on its line, and its correct neighbour is left alone."""

import re
from pathlib import Path

import pytest

import genxpy
from tests.support.places import SAMPLES, llvm_parse
from tests.support.shorthand import expand

PAIRS = (Path(__file__).parent / "pairs.txt").read_text("utf-8").split("\n=== ")[1:]


def faults(module, target=None):
    return [found for found in genxpy.audit(module, target) if found.severity != "note"]


def marks(text):
    lines = enumerate(text.split("\n"), 1)
    return [(n, found[1]) for n, line in lines if (found := re.search("expect: (.*)", line))]


def side(pair, wrong):
    text = re.sub(r"\[\[(.*?)\|(.*?)\]\]", lambda both: both[1 if wrong else 2], pair)
    heading, _, body = text.partition("\n")
    text = expand(body)
    llvm_parse(text).verify()
    return text, heading.partition(", on ")[2] or None


@pytest.mark.parametrize("path", sorted(SAMPLES.glob("mistakes/*.ll")), ids=lambda path: path.stem)
def test_a_sample_has_the_marked_fault_and_no_other(path):
    text = path.read_text("utf-8")
    found = faults(genxpy.load(path), re.search(r"; target: (\w+)", text)[1])
    assert [(fault.line, fault.rule) for fault in found] == marks(text)
    assert bool(found) != path.name.startswith("ok_")
    assert all(fault.notes for fault in found)


@pytest.mark.parametrize("path", sorted(SAMPLES.glob("esimd/mistake*.ll")), ids=lambda p: p.stem)
def test_an_esimd_mistake_is_found_at_its_cpp_line(path):
    source = path.with_suffix(".cpp")
    found = faults(genxpy.load(path))
    assert [(fault.origin.line, fault.rule) for fault in found] == marks(source.read_text("utf-8"))
    assert {fault.origin.file for fault in found} == {source.name}


@pytest.mark.parametrize("pair", PAIRS, ids=lambda pair: pair.partition("\n")[0].partition(",")[0])
def test_of_a_pair_only_the_wrong_kernel_has_a_fault(pair):
    text, target = side(pair, wrong=True)
    found = faults(genxpy.parse(text), target)
    assert [(fault.line, f"{fault.severity} {fault.rule}") for fault in found] == marks(text) != []
    assert found[0].notes
    text, target = side(pair, wrong=False)
    assert faults(genxpy.parse(text), target) == []


def test_without_a_target_only_what_is_wrong_everywhere_is_reported():
    for name in ("dpas_on_xelp", "lsc_on_xelp", "named_barrier_on_xehpg", "too_many_accumulators"):
        assert faults(genxpy.load(SAMPLES / "mistakes" / f"{name}.ll")) == []
    assert faults(genxpy.load(SAMPLES / "mistakes" / "dpas_8_wide_on_xehpc.ll")) == []
