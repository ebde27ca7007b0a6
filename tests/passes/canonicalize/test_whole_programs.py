"""`canonicalize`, `cse`, `dce` and `strip-debug` on random programs and on Intel's files."""

from random import Random

import pytest

import genxpy
from genxpy.testing.generate import BUFFER_BYTES, random_program
from tests.support.jit import Jit
from tests.support.places import accepted, corpus_files, sample_files, tool
from tests.support.rewriting import define, rewritten


def outputs(text, seed):
    jit, rng, found = Jit(text, ["k"]), Random(seed), []
    for a, b in ((0, 1), (-1, 7), (rng.getrandbits(32), rng.getrandbits(32))):
        source, out = bytearray(rng.randbytes(BUFFER_BYTES)), bytearray(BUFFER_BYTES)
        jit.call("k", source, out, a, b)
        found.append(out)
    return found


@pytest.mark.parametrize("regions", [False, True])
def test_random_kernels_compute_the_same(regions):
    changed = 0
    for seed in range(60):
        text = random_program(seed, regions=regions)
        module = genxpy.parse(text)
        genxpy.run_passes(module, "canonicalize,cse,dce")
        changed += str(module) != text
        assert outputs(str(module), seed) == outputs(text, seed), seed
    assert changed > 50


@pytest.mark.parametrize("name", ["canonicalize", "cse", "dce", "strip-debug"])
def test_each_real_file_stays_valid_in_its_own_dialect_and_settles(name):
    tool("llvm-as-14")
    changed = 0
    for path in accepted([*corpus_files(), *sample_files()]):
        module = genxpy.load(path)
        version = module.version
        genxpy.run_passes(module, name)
        if module.version != version:
            changed += 1
            rewritten(path.read_text("utf-8"), name)
    assert changed > 20


def test_dce_only_removes_lines():
    for path in accepted(corpus_files())[::4]:
        module = genxpy.load(path)
        before = iter(module.to_text().splitlines())
        genxpy.run_passes(module, "dce")
        after = module.to_text(keep_numbers=True).splitlines()
        assert all(line in before for line in after if "metadata" not in line), path


def test_chains_deeper_than_the_stack_go_through():
    count = 3000
    steps = [
        f"b{i}:; %a{i} = mul i32 %v{i}, %x; %b{i}.same = mul i32 %x, %v{i}; "
        f"%v{i + 1} = and i32 %a{i}, %b{i}.same; br i1 %p, label %b{i + 1}, label %z"
        for i in range(count)
    ]
    statements = f"{'; '.join(steps)}; b{count}:; ret i32 %v{count}; z:; ret i32 0"
    text = define("i32 @f(i32 %x, i32 %v0, i1 %p)", statements)
    after = rewritten(text, "cse,canonicalize,dce")
    assert (after.count(" mul "), after.count(" and ")) == (count, 0)


def test_debug_info_changes_no_result():
    def opcodes(path, pipeline):
        module = genxpy.load(path)
        genxpy.run_passes(module, pipeline)
        return [op.opcode for function in module.definitions for op in function.instructions]

    paths = [path for path in accepted(corpus_files()) if b"@llvm.dbg." in path.read_bytes()]
    assert len(paths) > 20
    for path in paths:
        first = opcodes(path, "strip-debug,canonicalize,cse,dce")
        assert opcodes(path, "canonicalize,cse,dce,strip-debug") == first, path
