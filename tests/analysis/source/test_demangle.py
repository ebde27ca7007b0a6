"""C++ names, against LLVM's demangler."""

import random
import re
import subprocess

import pytest

from genxpy.analysis import demangle
from tests.support.places import SAMPLES, tool


def sample_names():
    texts = [path.read_text("utf-8") for path in SAMPLES.glob("esimd/*.ll")]
    return sorted({name for text in texts for name in re.findall(r"\b_Z\w+", text)})


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("_ZTSZ10vector_addRN4sycl3_V15queueEmPKfS4_PfE9VectorAdd", "vector_add::VectorAdd"),
        ("_ZTS4GemmIfLi32ELb1EE", "Gemm<float, 32, true>"),
        (
            "_ZTSZZ4mainENKUlRN4sycl3_V17handlerEE_clES2_EUlNS0_7nd_itemILi1EEEE0_",
            "main::{lambda#1}::operator()::{lambda#2}",
        ),
        ("_ZTSZ3runIN2ns4TileILi8EEEEvPT_E1K", "run<ns::Tile<8>>::K"),
        ("_Z4clipi.kernel", "clip.kernel"),
        ("_ZTS1KIJEN1a1BILj3ELln4EEEDv16_fJEE", "K<a::B<3u, -4l>, float vector[16]>"),
        ("_ZTS1KIPFviEZ3runIiEvT_E1LE", "K<void (*)(int), run<int>::L>"),
        ("_ZZ3runjENKUlN2ns4ItemEE_clES0_", "run::{lambda#1}::operator()"),
        ("_ZNK2IdcvmEv", "Id::operator unsigned long"),
        ("_ZlsIiEvT_i", "operator<<<int>"),
        ("_ZN12_GLOBAL__N_11fEv", "(anonymous namespace)::f"),
        ("main", "main"),
        ("_Z", "_Z"),
        ("_Z99short", "_Z99short"),
    ],
)
def test_a_name_is_given_without_parameters(name, expected):
    assert demangle(name) == expected


def test_full_names_agree_with_llvm():
    # The two spell lambdas, unnamed types, conversions and inherited constructors differently,
    # and cpp_demangle takes the first parameter of a constructor template for its result.
    names = [name for name in sample_names() if not re.search("Ul|Ut_|cv|CI2|C2I", name)]
    run = subprocess.run([tool("llvm-cxxfilt-22"), *names], capture_output=True, text=True)
    theirs = run.stdout.replace("typeinfo name for ", "").splitlines()
    ours = [demangle(name, parameters=True) for name in names]
    assert len(names) > 250
    assert [pair for pair in zip(ours, theirs, strict=True) if pair[0] != pair[1]] == []


def test_every_name_of_the_samples_is_read():
    assert [name for name in sample_names() if demangle(name) == name] == []


def test_a_damaged_name_never_fails():
    rng, names = random.Random(1), sample_names()
    for _ in range(2000):
        name = rng.choice(names)
        at = rng.randrange(2, len(name))
        assert demangle(name[:at] + rng.choice("SETINZ_09P") + name[at + rng.randrange(9) :])
    assert demangle(deep := "_ZTS" + "P" * 10000 + "i") == deep
