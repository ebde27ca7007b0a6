"""The two engines agree bit for bit on every sample, and on seeded random programs."""

import json
import random

import numpy as np
import pytest

import genxpy
from genxpy.interpreter.models import models
from genxpy.native.compiled import compiled
from genxpy.semantics.table import table
from genxpy.testing import random_program
from tests.interpreter.kernels import module
from tests.interpreter.test_odd_calls import random_call
from tests.interpreter.test_random_programs import Program
from tests.interpreter.test_samples import LAUNCHES
from tests.native.engines import agree, outcome
from tests.semantics.test_regions import region_case
from tests.support.places import SAMPLES


@pytest.mark.parametrize("launch", LAUNCHES, ids=lambda path: path.stem)
def test_a_sample_launch_agrees(launch):
    spec = json.loads(launch.read_text())
    arguments = [
        np.array(a["values"], a["dtype"]) if isinstance(a, dict) else a for a in spec["args"]
    ]
    sizes = {key: spec.get(key, 1) for key in ("groups", "local")}
    parsed = genxpy.load(launch.with_suffix(".ll"))
    assert agree(parsed, spec.get("kernel", "k"), *arguments, **sizes)[0] == "None"


def test_softmax_agrees():
    parsed = genxpy.load(SAMPLES / "esimd/softmax.spv")
    rows = np.random.default_rng(0).normal(size=(2, 64)).astype(np.float32)
    assert agree(parsed, parsed.kernels[0].function, rows, rows * 0, local=2)[0] == "None"


def test_each_mistake_stops_both_at_one_place():
    rules = set()
    for path in sorted([*SAMPLES.glob("mistakes/*.ll"), *SAMPLES.glob("esimd/mistake_*.ll")]):
        parsed = genxpy.load(path)
        kernel = parsed.kernels[0].function if parsed.kernels else parsed.definitions[-1]
        arguments = [
            np.ones(4096, np.int32) if str(a.type) == "i64" or "ptr" in str(a.type) else 3
            for a in kernel.arguments
        ]
        rules.add(agree(parsed, kernel, *arguments, local=4, unchecked=False)[0])
    assert rules >= {"None", "divergent-barrier", "out-of-bounds", "undefined-store"}


def compare_genx(seeds):
    for seed in seeds:
        parsed, rng = genxpy.parse(random_program(seed)), np.random.default_rng(seed)
        buffers = rng.integers(0, 256, (2, 4096), np.uint8)
        assert agree(parsed, "k", *buffers, *rng.integers(0, 1 << 31, 2))[0] == "None", seed


def compare_llvm(seeds):
    for seed in seeds:
        program = Program(seed)
        rng, parsed = program.rng, genxpy.parse(program.text)
        numbers = rng.getrandbits(32), rng.getrandbits(64), [rng.getrandbits(32) for _ in range(4)]
        buffer = np.frombuffer(rng.randbytes(64), np.uint8)
        assert int(agree(parsed, program.name, *numbers, buffer)[0]) is not None, seed


def compare_regions(seeds):
    """Any strides, offsets inside and outside, masks and undefined lanes."""
    for seed in seeds:
        rng = random.Random(seed)
        bits, whole = rng.choice([8, 16, 32, 64]), rng.choice([1, 7, 32, 200])
        rows, width = rng.choice([1, 1, 2, 5]), rng.choice([1, 3, 8, 40])
        strides = rng.choice([0, 1, -3, width, 16]), width, rng.choice([1, 1, 0, 2, -1])
        count, offsets = rows * width, rng.choice([1, 1, rows])

        def lanes(count, low, high, rng=rng):
            return [None if rng.random() < 0.03 else rng.randint(low, high) for _ in range(count)]

        reach = (-2 * bits // 8, (whole + 1) * bits // 8)
        offset = f"<{offsets} x i16>" if rng.random() < 0.6 else f"i16={rng.randint(*reach)}"
        name, masks = rng.choice(["rdregioni", "wrregioni"]), rng.choice([1, count])
        types = f"<{whole} x i{bits}>", f"<{count} x i{bits}>"
        case = region_case(name, *types, strides, offset, f"<{masks} x i1>")
        text = case.text() + case.declaration
        if rng.random() < 0.5:
            text = text.replace(f"<{masks} x i1> %d)\n", f"<{masks} x i1> splat (i1 1))\n")
        parsed = genxpy.parse(text)
        for _ in range(6):
            given = lanes(whole, 0, 99), lanes(offsets, *reach), lanes(count, 100, 127)
            given = (*given, lanes(masks, 0, 1))[: len(case.parameters)]
            arguments = [
                x if "<" in t else x[0] for x, t in zip(given, case.parameters, strict=True)
            ]
            assert "[" in agree(parsed, "f", *arguments, unchecked=False)[0], seed


def test_random_genx_programs_agree():
    compare_genx(range(10))


def test_random_llvm_programs_agree():
    compare_llvm(range(12))


def test_random_regions_agree():
    compare_regions(range(30))


def compare_odd_calls(seeds):
    """Types and operands that make no sense are refused alike, or computed alike."""
    names = [name for name in (*table(), *models()) if name.startswith(("llvm.", "__", "genxpy"))]
    for seed in seeds:
        rng = random.Random(seed)
        parsed = genxpy.parse(random_call(rng, rng.choice(names)))
        wanted, got = (outcome(parsed, "f", [], engine=e) for e in ("interpreter", "native"))
        assert got == wanted or got[0] == wanted[0] == "no-model", str(parsed)


def test_odd_calls_agree():
    compare_odd_calls(range(80))


def in_variables(rng):
    """Loads, region reads and writes, and stores, on a global and an alloca, in any order."""
    wide, part = "<96 x i32>", "<8 x i32>"
    lines = [f"%own = alloca {wide}", f"store {wide} %v, ptr %own"]
    wholes, parts = [], ["splat (i32 5)"]
    for n in range(14):
        place, region = (
            rng.choice(["%own", "@kept"]),
            f"i32 0, i32 8, i32 1, i16 {4 * rng.randrange(57)}, i32 0",
        )
        if not wholes or rng.random() < 0.8:
            lines.append(f"%l{n} = load {'volatile ' * rng.randrange(2)}{wide}, ptr {place}")
            wholes.append(f"%l{n}")
        old = rng.choice([wholes[-1]] * 4 + wholes[-3:])
        if rng.random() < 0.4:
            lines.append(f"%r{n} = call {part} @llvm.genx.rdregioni.x({wide} {old}, {region})")
            parts.append(f"%r{n}")
            continue
        call = f"call {wide} @llvm.genx.wrregioni.x({wide} {old}, {part} {parts[-1]}, {region}"
        if rng.random() < 0.2:  # reversed, from a view of what it may overwrite
            other, region = rng.choice(wholes[-2:]), "i32 0, i32 96, i32 -1, i16 380, i32 0"
            call = f"call {wide} @llvm.genx.wrregioni.y({wide} {old}, {wide} {other}, {region}"
        target = rng.choice([place] * 4 + ["%own", "@kept"])
        lines += [f"%w{n} = {call}, i1 true)", f"store {wide} %w{n}, ptr {target}"]
        wholes += [f"%w{n}"] * (rng.random() < 0.2)
    lines += [f"%a = load {wide}, ptr %own", f"%b = load {wide}, ptr @kept"]
    lines += [
        f"%b3 = mul {wide} %b, splat (i32 1000)",
        f"%r = add {wide} %a, %b3",
        f"ret {wide} %r",
    ]
    first = ", ".join(f"i32 {100 + lane}" for lane in range(96))
    return module(f"{wide} %v", "\n".join(lines), wide, f"@kept = global {wide} <{first}>")


def compare_variables(seeds):
    dropped = 0
    for seed in seeds:
        parsed = in_variables(random.Random(seed))
        agree(parsed, "f", list(range(96)), local=2, unchecked=False)
        steps = compiled(parsed.function("f"), True).program.steps
        dropped += sum(op.opcode == "store" and not step.routine for op, step in steps.items())
    assert dropped > len(seeds)


def test_vectors_in_variables_are_updated_in_place():
    compare_variables(range(20))
