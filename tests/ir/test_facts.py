"""What the IR says of itself: layout, floats, kernels, effects and pinning."""

import math
import random
import struct

import llvmlite.binding as llvm
import pytest

import genxpy
from genxpy import ir
from genxpy.ir.values import numbers
from tests.support.places import SAMPLES, llvm_parse


@pytest.mark.parametrize("layout", ["", "e-p:32:32-p6:16:16-i64:64-v24:32-v96:128-f64:32"])
def test_sizes_and_alignments_agree_with_llvm(layout):
    types = "i1|i24|i64|i200|half|double|<3 x i8>|<3 x i32>|<9 x i1>|ptr|ptr addrspace(6)|[3 x i24]"
    types = [*types.split("|"), "{i8, i64, i16}", "<{i8, i32}>", "{i8, [2 x <3 x float>]}", "{}"]
    text = f'target datalayout = "{layout}"\n' + "".join(
        f"@g{n} = external global {type}\n" for n, type in enumerate(types)
    )
    module, reference, data = genxpy.parse(text), llvm_parse(text), llvm.create_target_data(layout)
    for ours, theirs in zip(module.variables, reference.global_variables, strict=True):
        type, other = ours.value_type, theirs.global_value_type
        assert module.layout.size(type) == data.get_abi_size(other), type
        assert module.layout.alignment(type) == data.get_abi_alignment(other), type


def test_floats_round_as_the_c_library_does():
    rng = random.Random(1)
    for _ in range(3000):
        for type, code, reach in ((ir.HALF, "<e", 15), (ir.FLOAT, "<f", 127)):
            value = math.ldexp(rng.randrange(-4096, 4096) / 4096, rng.randint(-2 * reach, reach))
            value *= rng.choice([1, 1 + 2**-24, 1.1])
            bits = numbers.narrow(type, numbers.double_bits(value))
            assert bits.to_bytes(type.bits // 8, "little") == struct.pack(code, value)
            assert (
                ir.ConstantFloat(type, bits).value
                == struct.unpack(code, struct.pack(code, value))[0]
            )
    assert ir.constant(ir.HALF, 65520.0).value == math.inf


def test_kernel_metadata_becomes_objects():
    (kernel,) = genxpy.load(SAMPLES / "spirv/kernel.ll").kernels
    assert kernel.name == "k"
    assert [(a.value.name, a.offset, a.description) for a in kernel.arguments] == [
        ("data", 64, "svmptr_t"),
        ("n", 72, ""),
    ]
    (kernel,) = genxpy.load(SAMPLES / "esimd/slm_reduce.ll").kernels
    assert kernel.node is None
    assert str(kernel.slm_bytes) == kernel.function.attributes.get("VCSLMSize") != "0"


TIED = """
@g = global <4 x i32> zeroinitializer "genx_volatile"
define <4 x i32> @f(<4 x i32> %x) {
  %load = call <4 x i32> @llvm.genx.vload.v4i32.p0(ptr @g)
  %read = call <4 x i32> @llvm.genx.rdregioni(<4 x i32> %load, i32 0, i32 4, i32 1, i16 0, i32 0)
  %again = call <4 x i32> @llvm.genx.rdregioni(<4 x i32> %read, i32 0, i32 4, i32 1, i16 0, i32 0)
  %write = call <4 x i32> @llvm.genx.wrregioni(<4 x i32> %x, <4 x i32> %x,
      i32 0, i32 4, i32 1, i16 0, i32 0, i1 true)
  store volatile <4 x i32> %write, ptr @g
  %register = call <2 x i64> @llvm.genx.read.predef.reg(i32 8, <2 x i64> undef)
  %cast = bitcast <2 x i64> %register to <4 x i32>
  %part = call <4 x i32> @llvm.genx.rdregioni(<4 x i32> %cast, i32 0, i32 4, i32 1, i16 0, i32 0)
  %unknown = call i32 @llvm.genx.novel()
  %sum = add <4 x i32> %part, %again
  ret <4 x i32> %sum
}
declare <4 x i32> @llvm.genx.vload.v4i32.p0(ptr)
declare <4 x i32> @llvm.genx.rdregioni(<4 x i32>, i32, i32, i32, i16, i32)
declare <4 x i32> @llvm.genx.wrregioni(<4 x i32>, <4 x i32>, i32, i32, i32, i16, i32, i1)
declare <2 x i64> @llvm.genx.read.predef.reg(i32, <2 x i64>)
declare i32 @llvm.genx.novel() nounwind readnone
"""


def test_values_that_name_registers_pin_their_users():
    named = [op for op in genxpy.parse(TIED).function("f").instructions if op.name]
    assert [op.name for op in named if not op.is_pinned] == ["again", "unknown", "sum"]
    assert [op.name for op in named if not ir.can_use(op)] == ["load", "write", "register", "cast"]


def test_an_unknown_intrinsic_may_do_anything_whatever_it_claims():
    effects = {op.name: ir.effect(op) for op in genxpy.parse(TIED).function("f").instructions}
    assert [effects[name] for name in ("read", "register", "unknown")] == list(ir.Effect)
