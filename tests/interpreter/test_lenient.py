"""The lenient mode that `check` runs in, and the models that plugins give."""
# ruff: noqa: E501 - one instruction a line

import numpy as np
import pytest

import genxpy
from genxpy.interpreter import StepLimit, Surroundings, UndefinedBehavior, run_in
from genxpy.runtime.values import from_python, to_python
from tests.interpreter.kernels import module


def lenient(parsed, *arguments, outside=None, **options):
    function, outside = parsed.function("f"), outside or Surroundings()
    given = [
        from_python(x, a.type, parsed.layout)
        for x, a in zip(arguments, function.arguments, strict=True)
    ]
    return to_python(run_in(outside, function, given, **options), function.return_type), outside


def test_memory_depends_on_the_seed_and_the_address_alone():
    whole = module("ptr %p", "%r = load <8 x i8>, ptr %p\nret <8 x i8> %r", "<8 x i8>")
    across_pages = lenient(whole, 4092)[0]
    assert across_pages[4:] == lenient(whole, 4096)[0][:4]
    assert across_pages != lenient(whole, 4092, outside=Surroundings(seed=1))[0]


def test_stores_and_unmodelled_calls_are_told_in_order():
    body = """
    %s = alloca i32
    store i32 1, ptr %s
    store <2 x i8> <i8 7, i8 undef>, ptr %p
    %x = call i32 @outside(i32 5)
    call void @llvm.genx.barrier()
    call void asm sideeffect "nop", ""()
    call void @llvm.genx.oword.st.v1i32(i32 3, i32 1, <1 x i32> <i32 2>)
    store i32 %x, ptr @g
    """
    log = []

    class Logging(Surroundings):
        def opaque(self, op, arguments):
            log.append((op.line, None, arguments))
            return super().opaque(op, arguments)

        def stored(self, op, space, address, size):
            log.append((op.line, space, address))

    _, outside = lenient(
        module("ptr %p", body, rest="@g = external global i32"), 255, outside=Logging()
    )
    spaces = ["global", None, None, None, "surface 3", "global"]
    assert [entry[:2] for entry in log] == list(enumerate(spaces, start=4))
    assert log[1][2][0].value.known() == [5]
    stored = outside.read("global", 255, 2)
    assert (stored.value.known()[0], stored.undef.known()) == (7, [0, 255])


def test_surroundings_can_answer_calls_and_take_over_modelled_ones():
    class Sevens(Surroundings):
        def takes(self, op):
            return "volatile" in op.flags

        def opaque(self, op, arguments):
            return from_python(7, op.type, op.module.layout)

    body = "%a = call i32 @outside()\n%b = load volatile i32, ptr null\n%r = mul i32 %a, %b\nret i32 %r"
    assert lenient(module("", body, "i32"), outside=Sevens())[0] == 49


def test_coverage_and_the_ways_to_stop_are_told_apart():
    body = "entry:\nbr i1 %c, label %loop, label %end\nloop:\nbr label %loop\nend:\nret void"
    parsed = module("i1 %c", body)
    assert [block.name for block in lenient(parsed, 0)[1].blocks] == ["entry", "end"]
    with pytest.raises(StepLimit):
        lenient(parsed, 1, max_steps=100)
    with pytest.raises(UndefinedBehavior) as caught:
        lenient(parsed, None)
    assert caught.value.op.opcode == "br"


PLUGIN = """
import numpy
import genxpy

def swap(address, value, memory):
    old = memory.read(address, 1)[0]
    memory.write(address, bytes([value]))
    return old

@genxpy.hookimpl
def genxpy_models():
    return {
        "llvm.genx.twice": lambda lanes: [None if x is None else 2 * x for x in lanes],
        "llvm.genx.absi": lambda x: 42,
        "llvm.genx.svm": lambda *_: 1 / 0,
        "swap": swap,
        "pair": lambda: (numpy.int64(257), [-1, 65536]),
        "wrong": lambda: [1, 2],
        "broken": lambda: 1 / 0,
    }
"""


@pytest.fixture
def with_plugin(tmp_path):
    (tmp_path / "models.py").write_text(PLUGIN)

    def load(parameters, call):
        result = call[: call.index(" @")]
        (tmp_path / "k.ll").write_text(
            str(module(parameters, f"%r = call {call}\nret {result} %r", result))
        )
        return genxpy.load(tmp_path / "k.ll", plugins=[tmp_path / "models.py"])

    return load


def test_a_plugin_gives_an_intrinsic_its_meaning_in_both_modes(with_plugin):
    parsed = with_plugin("<3 x i8> %x", "<3 x i8> @llvm.genx.twice.v3i8(<3 x i8> %x)")
    assert genxpy.execute(parsed, "f", [1, -100, None]) == [2, 56, None]
    assert lenient(parsed, [1, -100, None])[0] == [2, 56, None]
    assert genxpy.execute(with_plugin("", "i8 @llvm.genx.absi.i8(i8 1)"), "f") == 42


def test_a_models_integers_wrap_in_a_struct_too(with_plugin):
    assert genxpy.execute(with_plugin("", "{i8, <2 x i16>} @pair()"), "f") == (1, [-1, 0])


def test_a_model_reaches_memory_under_the_sanitizer(with_plugin):
    parsed, data = with_plugin("ptr %p", "i8 @swap(ptr %p, i8 9)"), np.array([4], np.uint8)
    assert (genxpy.execute(parsed, "f", data), data[0]) == (4, 9)
    with pytest.raises(UndefinedBehavior, match="in no buffer"):
        genxpy.execute(parsed, "f", 0)
    block = with_plugin("i64 %p", "<1 x i8> @llvm.genx.svm.block.ld.v1i8.i64(i64 %p)")
    assert genxpy.execute(block, "f", data) == [9]


def test_a_faulty_model_is_named(with_plugin):
    with pytest.raises(genxpy.GenxpyError, match="the model of @wrong gave no i8"):
        genxpy.execute(with_plugin("", "i8 @wrong()"), "f")
    with pytest.raises(ZeroDivisionError, match="in the model of @broken"):
        genxpy.execute(with_plugin("", "i8 @broken()"), "f")
