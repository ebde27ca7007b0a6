import pytest

import genxpy
from genxpy.semantics.float_modes import (
    DEFAULT,
    UNKNOWN,
    FloatMode,
    function_mode,
    mode_of,
    mode_varies,
)

SUM = "%s = fadd float 1.0, 0x3E78000000000000"
TOWARDS_ZERO = FloatMode("RTZ")


def kernel(attributes="", first="", attached="", rest=""):
    return genxpy.parse(f"""
define spir_kernel void @k(ptr %p) {attributes} {{
  {first}
  {SUM}{attached}
  store float %s, ptr %p
  ret void
}}
{rest}""")


def execution_modes(*modes):
    nodes = [f"!{i} = !{{ptr @k, i32 {m}, i32 {w}}}" for i, (m, w) in enumerate(modes)]
    names = ", ".join(f"!{i}" for i in range(len(modes)))
    return "\n".join([f"!spirv.ExecutionMode = !{{{names}}}", *nodes])


def the_sum(module):
    return next(op for f in module.definitions for op in f.instructions if op.opcode == "fadd")


SOURCES = {
    "none": ({}, DEFAULT),
    "permission": ({"attributes": '"denormal-fp-math"="preserve-sign"'}, DEFAULT),
    "attribute": ({"attributes": '"VCFloatControl"="1264"'}, TOWARDS_ZERO),
    "flushing": ({"attributes": '"CMFloatControl"="64"'}, FloatMode("RTE", frozenset({16, 32}))),
    "unreadable": ({"attributes": '"VCFloatControl"="x"'}, UNKNOWN),
    "strictfp": ({"attributes": "strictfp"}, UNKNOWN),
    "execution mode": (
        {"rest": execution_modes((4463, 32), (4460, 32), (35, 16))},
        FloatMode("RTZ", frozenset({32})),
    ),
    "two roundings": ({"rest": execution_modes((4463, 32), (5620, 16))}, FloatMode(None)),
    "decoration": (
        {"attached": ", !spirv.Decorations !0", "rest": "!0 = !{!1}\n!1 = !{i32 39, i32 1}"},
        TOWARDS_ZERO,
    ),
    "asm": ({"first": 'call void asm "or (1) %CR0(0,0)<1> 0x30:ud", ""()'}, UNKNOWN),
    "other asm": ({"first": 'call void asm sideeffect "fence_sw", ""()'}, DEFAULT),
    "llvm": (
        {
            "first": "call void @llvm.set.rounding(i32 0)",
            "rest": "declare void @llvm.set.rounding(i32)",
        },
        UNKNOWN,
    ),
}


@pytest.mark.parametrize("source", SOURCES)
def test_each_source_gives_its_mode_and_only_nearest_is_folded(source):
    parts, expected = SOURCES[source]
    module = kernel(**parts)
    assert mode_of(the_sum(module)) == expected
    genxpy.run_passes(module, "default")
    assert (SUM not in str(module)) == expected.rounds_to_nearest


def test_a_subroutine_runs_in_the_modes_of_its_callers():
    module = genxpy.parse("""
define spir_kernel void @zero() "VCFloatControl"="1264" {
  call void @only()
  call void @both()
  call void @own()
  ret void
}
define spir_kernel void @plain() {
  call void @both()
  ret void
}
define internal void @only() {
  call void @deeper()
  ret void
}
define internal void @deeper() { ret void }
define internal void @both() { ret void }
define internal void @own() "VCFloatControl"="1216" { ret void }
""")
    roundings = {f.name: function_mode(f).rounding for f in module.definitions}
    assert roundings == {
        "zero": "RTZ", "plain": "RTE", "only": "RTZ", "deeper": "RTZ", "both": None, "own": "RTE",
    }  # fmt: skip


def test_the_answer_follows_a_change():
    module = kernel(first='call void asm "mov (1) %cr0 0x0:ud", ""()')
    assert mode_varies(module)
    module.definitions[0].instructions[0].erase()
    assert not mode_varies(module)


def test_control_bits_come_back_as_they_were():
    for bits in (0, 1, 0x30, 0x4C0, 0x4F0, 0x91, 0x420):
        assert FloatMode.from_control(bits).control == bits
