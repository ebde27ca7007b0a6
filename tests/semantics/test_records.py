"""Holds each operation's record against itself, its meaning and its model."""

import random
from itertools import product

import pytest

from genxpy import ir
from genxpy.genx import builtin_catalogue
from genxpy.genx.catalogue import opcodes
from genxpy.genx.operation import check_record
from genxpy.genx.traits import TRAITS
from genxpy.interpreter import ArrayBits
from genxpy.interpreter.models import models
from genxpy.ir.building.intrinsics import fixed_type
from genxpy.semantics.entry import Site
from genxpy.semantics.lanes import Lanes
from genxpy.semantics.table import entry_of, table
from tests.semantics.cases import is_nan, random_lane

RECORDS = {**opcodes(), **builtin_catalogue().operations}
ELEMENTS = (ir.I32, ir.FLOAT, ir.I16, ir.I1, ir.HALF, ir.I8)
LANES = 4
# These follow their lanes only for some types, or give state that merely looks like an operand.
LANEWISE_BY_CHANCE = {"bitcast", "getelementptr", "llvm.genx.simdcf.get.em"}
NOT_ON_VECTORS_OF_NUMBERS = {"addrspacecast", "llvm.powi"}


def test_every_record_is_well_formed_and_every_trait_is_used():
    for record in RECORDS.values():
        check_record(record)
        assert len(record.operands) == len(record.arguments) - record.arguments.count("...")
    assert {trait for record in RECORDS.values() for trait in record.traits} == set(TRAITS)


def test_whatever_has_a_meaning_or_a_model_has_a_record_of_that_arity():
    assert table().keys() <= RECORDS.keys()
    for name, model in models().items():
        if not name.startswith(("asm ", "genxpy.")):
            letters = model.shape.partition(":")[2]
            fixed = model.shape != "*" and "+" not in letters
            assert name in RECORDS and (not fixed or RECORDS[name].takes(len(letters))), name


def build(record, result, first, rest, lanes):
    def shaped(element):
        return ir.VectorType(element, lanes)

    operands = [
        ir.constant(fixed, 1)
        if (fixed := fixed_type(p))
        else ir.Undef(shaped(rest if n else first))
        for n, p in enumerate(record.arguments)
    ]
    types = [shaped(element) for element in result]
    type = ir.StructType(types) if len(types) > 1 else types[0]
    detail = {"icmp": "slt", "fcmp": "olt"}.get(record.name)
    return entry_of(record).build(Site(type, tuple(operands), (), detail, ir.DataLayout()))


def on_vectors(record):
    """Its meaning for some vectors of 4 lanes and of 1, given as many operands as it names."""
    results = product(ELEMENTS, repeat=max(len(record.results), 1))
    for types in product(results, ELEMENTS, ELEMENTS):
        if (whole := build(record, *types, LANES)) and (one := build(record, *types, 1)):
            return whole, one, types[0]
    return None


def run(meaning, results, columns):
    widths = [value.type.scalar.bits for value in meaning.operands]
    found = meaning.apply(*map(Lanes, map(ArrayBits.of, widths, columns)))
    parts = found if len(results) > 1 else [found]
    rows = [
        ["nan" if isinstance(t, ir.FloatType) and is_nan(x, t.text) else x for x in p.value.known()]
        for p, t in zip(parts, results, strict=True)
    ]
    return list(zip(*rows, strict=True))


def observed(record):
    """The traits that its meaning shows on random lanes."""
    if not (found := on_vectors(record)):
        return set()
    (whole, one, results), rng = found, random.Random(0)
    traits = {"lanewise", "commutative"} if len(whole.operands) > 1 else {"lanewise"}
    for _ in range(8):
        elements = [value.type.scalar.text for value in whole.operands]
        columns = [[random_lane(rng, element) for _ in range(LANES)] for element in elements]
        together = run(whole, results, columns)
        alone = [run(one, results, [[x] for x in lane])[0] for lane in zip(*columns, strict=True)]
        if together != alone:
            traits.discard("lanewise")
        swapped = [*columns[1::-1], *columns[2:]]
        if elements[:2] != elements[1::-1] or run(whole, results, swapped) != together:
            traits.discard("commutative")
    return traits


@pytest.mark.parametrize(
    "name", sorted(table().keys() - LANEWISE_BY_CHANCE - NOT_ON_VECTORS_OF_NUMBERS)
)
def test_lanewise_and_commutative_agree_with_the_meaning(name):
    record = RECORDS[name]
    if record.traits & {"moves-lanes", "reduction"}:  # whose meanings need operands of their own
        assert not record.traits & {"lanewise", "commutative"}
        return
    stated, shown = record.traits & {"lanewise", "commutative"}, observed(record)
    assert stated <= shown
    assert ("lanewise" in stated) == ("lanewise" in shown)
