"""A chain of 100,000 dependent values, and 10,000 blocks, go through every command."""

import pytest

from tests.support.cli import genxpy_process

HEAD = """\
target triple = "spir64-unknown-unknown"
declare <4 x i32> @llvm.genx.rdregioni.v4i32.v4i32.i16(<4 x i32>, i32, i32, i32, i16, i32)
define spir_kernel void @k(<4 x i32> addrspace(1)* %p, i32 %n) "VCFunction" {
b0:
  %x = load <4 x i32>, <4 x i32> addrspace(1)* %p
  %v0 = add <4 x i32> %x, zeroinitializer
"""
REVERSE = (
    "call <4 x i32> @llvm.genx.rdregioni.v4i32.v4i32.i16"
    "(<4 x i32> {}, i32 0, i32 4, i32 -1, i16 12, i32 0)"
)
START = [1, 2, 3, 4]


def finish(lines, last):
    store = f"  store <4 x i32> %v{last}, <4 x i32> addrspace(1)* %p\n  ret void\n}}\n"
    return HEAD + "\n".join(lines) + "\n" + store


def chain(length=100_000):
    steps = ["add <4 x i32> {}, %x", "xor <4 x i32> {}, %x", "add <4 x i32> {}, %x", REVERSE]
    lanes = START
    for _ in range(length // 4):
        lanes = [((lane + x) ^ x) + x for lane, x in zip(lanes, START, strict=True)][::-1]
    lines = [f"  %v{i + 1} = " + steps[i % 4].format(f"%v{i}") for i in range(length)]
    return finish(lines, length), lanes


def blocks(count=10_000):
    lines = [
        f"  %c{i} = icmp sgt i32 %n, {i}\n  br i1 %c{i}, label %t{i}, label %b{i + 1}\n"
        f"t{i}:\n  %w{i} = add <4 x i32> %v{i}, %x\n  br label %b{i + 1}\n"
        f"b{i + 1}:\n  %v{i + 1} = phi <4 x i32> [ %v{i}, %b{i} ], [ %w{i}, %t{i} ]"
        for i in range(count // 2)
    ]
    return finish(lines, count // 2), [x * 8 for x in START]


def succeeds(*arguments):
    result = genxpy_process(*arguments)
    assert result.status == 0, result.err[-2000:]
    return result.out + result.err


@pytest.fixture(params=[chain, blocks])
def expected(request, tmp_path, monkeypatch):
    """Writes k.ll, and gives the lanes that it stores when %n is 7."""
    monkeypatch.chdir(tmp_path)
    text, lanes = request.param()
    (tmp_path / "k.ll").write_text(text)
    return lanes


def test_it_is_rewritten_and_proved(expected):
    succeeds("run-pass", "k.ll", "-o", "out.ll")
    assert "@k: proved" in succeeds("check", "k.ll", "out.ll")


def test_it_is_audited_and_shown(expected):
    assert "no findings" in succeeds("audit", "k.ll")
    assert "wrote" in succeeds("show", "k.ll", "--html", "k.html")


def test_it_goes_through_spirv_and_runs(expected):
    succeeds("run-pass", "k.ll", "-p", "none", "-o", "k.spv")
    assert str(expected) in succeeds("run", "k.spv", f"int32:{START}", 7)
