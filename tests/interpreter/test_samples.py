"""The sample kernels give their expected results, in every form that they come in."""

import json

import numpy as np
import pytest

import genxpy
from genxpy.interpreter import ExecutionError, Surroundings, UndefinedBehavior, run_in
from tests.support.ocloc import STAGES, compile_kernel
from tests.support.places import SAMPLES, accepted, corpus_files

LAUNCHES = sorted([*SAMPLES.glob("kernels/**/*.json"), *SAMPLES.glob("esimd/*.json")])
each_launch = pytest.mark.parametrize("launch", LAUNCHES, ids=lambda path: path.stem)


def gives_expected(module, launch):
    spec = json.loads(launch.read_text())
    arguments = [
        np.array(a["values"], a["dtype"]) if isinstance(a, dict) else a for a in spec["args"]
    ]
    sizes = {key: spec.get(key, 1) for key in ("groups", "local")}
    genxpy.execute(module, spec.get("kernel", "k"), *arguments, **sizes)
    after = [entry["values"] if isinstance(entry, dict) else entry for entry in spec["after"]]
    return [x.tolist() if isinstance(x, np.ndarray) else None for x in arguments] == after


def test_the_samples_are_there():
    assert len(LAUNCHES) == 16


@each_launch
def test_a_kernel_gives_its_result_before_and_after_the_default_pipeline(launch):
    module = genxpy.load(launch.with_suffix(".ll"))
    assert gives_expected(module, launch)
    genxpy.run_passes(module, "default")
    assert gives_expected(module, launch)


@pytest.mark.parametrize(
    "name",
    [p.name for p in sorted(SAMPLES.glob("esimd/*.spv")) if p.stem != "softmax"]
    + ["vector_add_g.ll"],
)
def test_spirv_and_debug_builds_give_the_same_result(name):
    path = SAMPLES / "esimd" / name
    launch = path.with_name(f"{'vector_add' if name.startswith('vector_add') else path.stem}.json")
    module = genxpy.load(path)
    spec = json.loads(launch.read_text())
    if module.symbol(spec["kernel"]) is None:
        module.kernels[0].function.name = spec["kernel"]
    assert gives_expected(module, launch)


@each_launch
def test_each_dump_of_intels_compiler_gives_the_same_result(launch):
    source = launch.with_suffix(".spv" if launch.parent.name == "esimd" else ".ll")
    dumps = compile_kernel(source, json.loads(launch.read_text())["device"]).dumps
    results = {stage: gives_expected(genxpy.parse(dumps[stage]), launch) for stage in STAGES}
    # IGC folds this kernel wrongly in its last stage.
    wrong = STAGES[3:] if launch.stem == "absi_before" else ()
    assert results == {stage: stage not in wrong for stage in STAGES}


def test_the_miscompiled_kernel_gives_another_result():
    folder = SAMPLES / "kernels/miscompile"
    assert not gives_expected(genxpy.load(folder / "absi_after.ll"), folder / "absi_before.json")


@pytest.mark.parametrize("suffix", [".ll", ".spv"])
def test_softmax_comes_near_numpy(suffix):
    module = genxpy.load(SAMPLES / f"esimd/softmax{suffix}")
    rows = np.random.default_rng(0).normal(size=(2, 64)).astype(np.float32)
    out = np.zeros_like(rows)
    genxpy.execute(module, module.kernels[0].function.name, rows, out, local=2)
    assert np.allclose(out, np.exp(rows) / np.exp(rows).sum(axis=1, keepdims=True), rtol=1e-5)


@pytest.mark.parametrize(
    ("name", "rule"),
    [
        ("barrier_in_branch", "divergent-barrier"),
        ("slm_in_elements", "out-of-bounds"),
        ("window_past_end", "undefined-store"),
    ],
)
def test_the_sanitizer_finds_each_mistake_and_names_the_source_line(name, rule):
    module = genxpy.load(SAMPLES / f"esimd/mistake_{name}.ll")
    kernel = module.kernels[0].function
    arguments = [np.ones(4096, np.int32) if "ptr" in str(a.type) else 3 for a in kernel.arguments]
    with pytest.raises(UndefinedBehavior) as caught:
        genxpy.execute(module, kernel.name, *arguments, local=4)
    assert caught.value.diagnostic.rule == rule
    assert caught.value.diagnostic.origin.file.endswith(f"mistake_{name}.cpp")


def test_every_corpus_function_returns_or_stops_with_a_located_error():
    returned = 0
    for path in accepted(corpus_files()):
        module = genxpy.load(path)
        for function in module.definitions[:4]:
            outside = Surroundings()
            try:
                arguments = [
                    outside.make_up(a.type, module.layout, a.index) for a in function.arguments
                ]
            except ExecutionError:
                continue
            try:
                run_in(outside, function, arguments, max_steps=300)
                returned += 1
            except ExecutionError as error:
                assert error.op is not None, (path, str(error))
    assert returned > 800
