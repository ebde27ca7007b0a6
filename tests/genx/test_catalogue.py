import pytest

from genxpy import GenxpyError
from genxpy.genx import builtin_catalogue

CATALOGUE = builtin_catalogue()


def test_the_catalogue_is_whole():
    entries = CATALOGUE.intrinsics.values()
    assert sum(not entry.is_internal for entry in entries) == 439
    assert sum(entry.is_internal for entry in entries) == 107
    assert sum(entry.retired for entry in entries) == 9


@pytest.mark.parametrize(
    ("name", "entry"),
    [
        ("llvm.genx.svm.block.ld.v8i32.i64", "llvm.genx.svm.block.ld"),
        ("llvm.genx.svm.block.ld.unaligned.v8i32.i64", "llvm.genx.svm.block.ld.unaligned"),
        ("llvm.genx.rdregioni", "llvm.genx.rdregioni"),
        ("llvm.genx.rdregionii.v8i32", None),
        ("llvm.genx", None),
    ],
)
def test_a_name_matches_its_longest_prefix_that_ends_at_a_dot(name, entry):
    assert getattr(CATALOGUE.lookup(name), "name", None) == entry


@pytest.mark.parametrize(
    ("terms", "targets"),
    [
        ("Xe3P+", "Xe3P Xe3PLPG"),
        ("-XeLPG", "XeLP XeHPG"),
        ("XeHP XeHPG XeLPGPlus", "XeHPG XeLPGPlus"),
        ("XeHP+ ~XeLPG -XeHPCVG", "XeHPG XeLPGPlus XeHPC"),
        ("!hasLSCMessages", "XeLP"),
        ("!noLegacyDataport hasIEEEDivSqrt", "XeHPC XeHPCVG"),
    ],
)
def test_requirements_select_targets(terms, targets):
    assert [t.name for t in CATALOGUE.targets.values() if t.meets(terms.split())] == targets.split()


def test_a_translated_message_runs_where_the_compiler_translates():
    gather, xe2 = CATALOGUE.lookup("llvm.genx.svm.gather"), CATALOGUE.target("Xe2")
    assert not xe2.meets(gather.requires)
    assert gather.runs_on(xe2)


def test_a_target_is_found_by_device_and_a_wrong_one_gets_a_near_name():
    assert CATALOGUE.target("PVC") is CATALOGUE.target("xehpc")
    assert CATALOGUE.target("pvc").setting("MaxSLMSize") == 128
    with pytest.raises(GenxpyError, match="did you mean 'dg2-g10'"):
        CATALOGUE.target("dg2g10")
