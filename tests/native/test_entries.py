"""The table's entries give the same lanes as code that they give in the interpreter."""

import random
import subprocess
import sys

import numpy as np

import genxpy
from genxpy.runtime.array_bits import IN_LIBM
from tests.semantics import llvm_cases, test_genx_entries
from tests.semantics.cases import call, evaluate, shape, width
from tests.support.places import ROOT

ROWS, SLOT, DOUBLES = 12, 256, "<8 x double>"


def all_cases():
    rows = [*test_genx_entries.integer_rows(), *test_genx_entries.float_rows()]
    return [
        *llvm_cases.integer_cases(),
        *[case for case, *_ in llvm_cases.overflow_cases()],
        *llvm_cases.float_cases(),
        *llvm_cases.approximate_cases(),
        *llvm_cases.cast_cases(),
        *llvm_cases.vector_cases(),
        *[case for case, _ in (*rows, *test_genx_entries.SHORT_FLOATS)],
    ]


def packed(type, lanes):
    return sum(lane << index * width(type) for index, lane in enumerate(lanes)).to_bytes(
        SLOT, "little"
    )


def differences(cases, seed=0):
    """One function runs all the cases, and each group has inputs of its own."""
    rng, data, slot = random.Random(seed), [bytearray() for _ in range(ROWS)], 0
    results, last = f"{{{', '.join(case.result for case in cases)}}}", "undef"
    lines = ["%group = call i32 @llvm.genx.group.id.x()"]
    for number, case in enumerate(cases):
        op, instruction = case.op(), case.instruction
        for row in data:
            while evaluate(op, inputs := case.inputs(rng)) is None:  # a division by zero
                pass
            row += b"".join(map(packed, case.parameters, inputs))
        for type, name in zip(case.parameters, "abcd", strict=False):
            lines += [
                f"%at{slot} = getelementptr [SIZE x i8], ptr %in, i32 %group, i32 {slot * SLOT}",
                f"%x{slot} = load {type}, ptr %at{slot}, align 1",
            ]
            instruction, slot = instruction.replace(f"%{name}", f"%x{slot}"), slot + 1
        lines += [
            f"%r{number} = {instruction}",
            f"%s{number} = insertvalue {results} {last}, {case.result} %r{number}, {number}",
        ]
        last = f"%s{number}"
    body = "\n".join(lines).replace("SIZE", str(slot * SLOT))
    declarations = "".join({case.declaration for case in cases})
    module = genxpy.parse(
        f"define {results} @f(ptr %in) {{\n{body}\nret {results} {last}\n}}\n"
        f"declare i32 @llvm.genx.group.id.x()\n{declarations}"
    )
    buffer = np.frombuffer(b"".join(data), np.uint8)
    rows = [
        genxpy.execute(module, "f", buffer, groups=ROWS, engine=engine, sanitize="none")
        for engine in ("interpreter", "native")
    ]
    return {
        str(case): (wanted, got)
        for pair in zip(*rows, strict=True)
        for case, wanted, got in zip(cases, *pair, strict=True)
        if repr(wanted) != repr(got)
    }


def in_batches(cases, seed=0):
    """A function's name may stand for several types, so those with one name are kept apart."""
    batches = []
    for case in cases:
        name = case.declaration.partition("@")[2].partition("(")[0]
        for batch, names in [*batches, (None, {})]:
            if batch is None:
                batches.append(([case], {name: case.declaration}))
            elif len(batch) < 60 and names.setdefault(name, case.declaration) == case.declaration:
                batch.append(case)
                break
    return {key: pair for batch, _ in batches for key, pair in differences(batch, seed).items()}


def half_cases():
    cases = [*llvm_cases.float_cases(), *llvm_cases.cast_cases()]
    names = ("fadd", "fdiv", "fpext", "fptrunc", "sitofp", "fptosi", "call")
    halves = [c for c in cases if "half" in (shape(c.result)[1], shape(c.parameters[0])[1])]
    return [case for case in halves if case.instruction.startswith(names)]


def test_a_sample_of_the_entries_agrees():
    """benchmarks/engine_agreement.py tries all of them."""
    assert in_batches(random.Random(0).sample(all_cases(), 240)) == {}


def test_the_c_librarys_functions_agree_to_the_last_bit_of_a_double():
    names = [*IN_LIBM, "exp10", "rsqrt", "tgamma"]
    arity = dict.fromkeys(("pow", "atan2", "remainder"), 2)
    cases = [call(f"__spirv_ocl_{n}", DOUBLES, *[DOUBLES] * arity.get(n, 1)) for n in names]
    assert in_batches(cases) == {}


def test_halves_agree_on_a_cpu_with_no_features(monkeypatch):
    monkeypatch.setenv("GENXPY_CPU", "generic")
    code = "from tests.native.test_entries import *; print(in_batches(half_cases()))"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True) == "{}\n"
