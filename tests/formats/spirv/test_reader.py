"""The reader on cut, corrupt and oversized modules."""

import random
import re
import struct

import pytest

import genxpy
from genxpy.formats.spirv import read_spirv, write_spirv
from tests.support.places import SAMPLES
from tests.support.spirv import DATA, assemble, read

HEAD = "OpCapability Kernel\nOpMemoryModel Physical64 OpenCL\n"
INT = "%t0 = OpTypeInt 32 0\n%one = OpConstant %t0 1\n"


def mutated(data, rng):
    """A few words changed, most of them to something that could be right."""
    words = list(struct.unpack(f"<{len(data) // 4}I", data))
    for _ in range(rng.choice([1, 1, 2, 5])):
        at = rng.randrange(1, len(words))
        words[at] = rng.choice(
            [
                rng.randrange(max(words[3], 1)),
                rng.choice(words),
                words[at] + rng.choice([-1, 1]) & 0xFFFFFFFF,
                words[at] ^ 1 << rng.randrange(32),
                words[at] & 0xFFFF0000 | rng.randrange(400),
                rng.choice([0, 0xFFFFFFFF]),
            ]
        )
    return struct.pack(f"<{len(words)}I", *words)


def fuzz_inputs():
    paths = [*sorted(SAMPLES.glob("esimd/*.spv")), *sorted(DATA.glob("window-*.spv"))]
    ours = write_spirv(genxpy.load(SAMPLES / "kernels" / "nested_loops.ll"))
    return [ours, *(path.read_bytes() for path in paths)]


def refusal(data):
    with pytest.raises(genxpy.GenxpyError, match=r"at word \d+") as caught:
        read_spirv(data, "k.spv")
    assert caught.value.file == "k.spv"
    return caught.value.message


def test_a_corrupt_module_loads_or_is_refused_at_a_word():
    rng, inputs, loaded = random.Random(7), fuzz_inputs(), 0
    for _ in range(800):
        data = mutated(rng.choice(inputs), rng)
        try:
            read_spirv(data, "k.spv")
            loaded += 1
        except genxpy.GenxpyError as error:
            assert int(re.search(r"at word (\d+)", error.message)[1]) <= len(data) // 4
    assert 50 < loaded < 750


def test_a_module_cut_anywhere_is_refused():
    data = (SAMPLES / "esimd" / "noinline_call.spv").read_bytes()
    for size in [*range(0, len(data), 4), 1, 22, len(data) - 1]:
        assert int(re.search(r"at word (\d+)", refusal(data[:size]))[1]) <= size // 4


def test_the_error_names_the_word_and_the_instruction():
    data = assemble(HEAD + INT + "%v = OpTypeVector %one 4")
    assert refusal(data) == "cannot read this SPIR-V at word 18 (OpTypeVector): %2 is no type"


def chain(line, count):
    return "".join(line.format(n=n, m=n + 1) + "\n" for n in range(count))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("%v = OpTypeVector %t0 65537", "1 to 65536 lanes"),
        ("%w = OpTypeInt 65537 0", "1 to 65536 bits"),
        (chain("%t{m} = OpTypeArray %t{n} %one", 101), "nest more than 100"),
        (chain("%t{m} = OpTypePointer Function %t{n}", 101), "nest more than 100"),
        (chain("%t{m} = OpTypeStruct %t{n} %t{n} %t{n}", 60), "larger than the limit"),
        (
            "%c0 = OpUndef %t0\n" + chain("%c{m} = OpSpecConstantOp %t0 IAdd %c{n} %c{n}", 60),
            "larger than the limit",
        ),
    ],
    ids=["lanes", "bits", "arrays", "pointers", "wide types", "wide constants"],
)
def test_a_module_past_a_limit_is_refused(text, message):
    assert message in refusal(assemble(HEAD + INT + text))


def test_a_value_that_is_used_where_it_may_be_undefined_is_refused():
    function = """
        %bool = OpTypeBool
        %type = OpTypeFunction %t0 %bool
        %f = OpFunction %t0 None %type
        %c = OpFunctionParameter %bool
        %entry = OpLabel
        OpBranchConditional %c %then %join
        %then = OpLabel
        %x = OpIAdd %t0 %one %one
        OpBranch %join
        %join = OpLabel
        OpReturnValue %x
        OpFunctionEnd
    """
    assert "(OpReturnValue): it uses a value that" in refusal(assemble(HEAD + INT + function))


def test_a_shader_is_refused_as_one():
    assert "reads kernels" in refusal(assemble("OpCapability Shader\nOpMemoryModel Logical Simple"))


def test_what_is_left_out_is_warned_of():
    text = """
        OpDecorate %size SpecId 3
        OpDecorate %g Restrict
        %t0 = OpTypeInt 32 0
        %size = OpSpecConstant %t0 8
        %pointer = OpTypePointer CrossWorkgroup %t0
        %g = OpVariable %pointer CrossWorkgroup %size
    """
    module = read(assemble(HEAD + text))
    assert module.variables[0].initializer.value == 8
    first, second = (warning.message for warning in module.warnings)
    assert "specialization constants" in first
    assert second == "left out the decoration Restrict, first at word 14"
