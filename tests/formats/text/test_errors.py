"""Bad text gets one error, at its place."""

import subprocess
import sys

import pytest

import genxpy
from genxpy.formats.text import limits
from tests.support.places import SAMPLES


def body(*lines):
    return "\n".join(["define i32 @f(i32 %count, float %x) {", *lines, "  ret i32 0", "}", ""])


@pytest.mark.parametrize(
    ("text", "line", "column", "words"),
    [
        (
            body("  %a = add i32 %cuont, 1"),
            2,
            16,
            "%cuont is not defined in @f; did you mean '%count'",
        ),
        (body("  %a = add i32 %x, 1"), 2, 16, "%x has type float, but i32 is needed"),
        (body("  %a = add i32 %b, 1", "  %b = fneg float %x"), 2, 16, "%b has type float"),
        (body("  %a = add float %x, %x"), 2, 8, "add cannot take these operands"),
        (body("  %a = addd i32 1, 2"), 2, 8, "did you mean 'add'"),
        (body("  %a = fadd float %x, 0.1"), 2, 23, "the nearest is 0x3FB99999A0000000"),
        (body("  %a = fadd float %x, 1"), 2, 23, "write 1.0"),
        (body("  %a = icmp lt i32 1, 2"), 2, 13, "a predicate of icmp"),
        (body("  %a = zext i32 1 to i8"), 2, 22, "zext cannot turn i32 into i8"),
        (body("  %count = add i32 1, 2"), 2, 3, "%count is defined twice"),
        (body("  %5 = add i32 1, 2", "  %3 = add i32 1, 2"), 3, 3, "%6 or more"),
        (body("  %a = call i32 @ff(i32 1, float %x)"), 2, 17, "did you mean '@f'"),
        (body("  %a = call i32 @llvm.genx.lane.id()"), 2, 17, "needs a 'declare' line"),
        (body("  %a = store i32 1, ptr null"), 2, 3, "no result to name"),
        (body("  br label %nowhere"), 2, 12, "%nowhere is not defined"),
        (body("  %a = add i32 1, 2", "next:"), 3, 1, "has no terminator"),
        (body("  %a = add i32 1, 2, !dbg !7"), 2, 27, "!7 is not defined"),
        (body("  ret float %x"), 2, 7, "has type float, but i32 is needed"),
        (body("  %a = extractvalue {i8} undef, 1"), 2, 8, "cannot take these operands"),
        ("@g = global <2 x i8> <i8 1>", 1, 22, "has 2 members, not 1"),
        ("@g = global %T zeroinitializer", 1, 13, "the type %T is not defined"),
        ("%T = type { [2 x %T] }", 1, 1, "contains itself"),
        ("@g = global i8 0\n@g = global i8 0", 2, 1, "@g is defined twice"),
        ("!0 = !{!1}", 1, 8, "!1 is not defined"),
        ("@g = global i8 0, comdat", 1, 19, "the comdat $g is not defined"),
        ("define void @f() {\n  ret void", 2, 11, "cut short"),
        ('source_filename = "a', 1, 19, "never closed"),
        ("defne void @f()", 1, 1, "did you mean 'define'"),
        ("declare void @f()\ndeclar void @g()", 2, 1, "did you mean 'declare'"),
        ("@g = global i8 0\n\0\1", 2, 1, "binary data"),
        ("*** IR Dump After GenX lowering ***\ndeclare void @f()", 1, 1, "-print-after-all"),
        ("; *** IR Dump After A ***\ndeclare void @f()\n" * 2, 1, 1, "with 2 dumps"),
        ("; *** IR Dump After A on f ***\n" + body("  call void @g()"), 1, 1, "from a log of"),
        ("; *** IR Dump After A ***\ndeclare void @h()\n" + body("  call void @g()"), 4, 13, "@g"),
        (body("  store ptr @llvm.trap, ptr null"), 2, 13, "@llvm.trap is not defined"),
        (body("  %a = add i32 %y, 1").replace("\n", "\r"), 2, 16, "%y is not defined"),
        (body("  %a² = add i32 1, 1"), 2, 5, "expected '='"),
        (body("  % = add i32 1, 1"), 2, 3, "expected a name"),
    ],
)
def test_an_error_has_its_place_and_cause(text, line, column, words):
    with pytest.raises(genxpy.GenxpyError) as caught:
        genxpy.parse(text)
    assert words in caught.value.message
    assert (caught.value.line, caught.value.column) == (line, column)


def test_an_error_shows_the_line_with_a_caret():
    with pytest.raises(genxpy.GenxpyError) as caught:
        genxpy.parse(body("  %a = add i32 %y, 1"))
    assert str(caught.value).split("\n")[1:] == [
        "    2 |   %a = add i32 %y, 1",
        "      |" + " " * 16 + "^",
    ]


@pytest.mark.parametrize("control", ["\x1b", "\x9b", "\u2028", "\u202e", "\u2066"])
def test_control_characters_of_a_file_do_not_reach_the_terminal(control):
    with pytest.raises(genxpy.GenxpyError) as caught:
        genxpy.parse(control + "[2J")
    assert control not in str(caught.value)


def test_a_file_cut_anywhere_in_a_function_is_refused():
    text = (SAMPLES / "kernels/nested_loops.ll").read_text()
    start = text.index("define")
    for end in range(start + 1, text.index("\n}"), 13):
        with pytest.raises(genxpy.GenxpyError):
            genxpy.parse(text[:end])


PAST_THE_LIMITS = {
    "array": "@g = external global " + "[1 x " * 30_000 + "i8" + "]" * 30_000,
    "pointer": "@g = external global i8" + "*" * 30_000,
    "named": "".join(f"%t{n} = type {{ %t{n + 1} }}\n" for n in range(30_000))
    + "%t30000 = type {}",
    "expression": "@g = global i8 " + "add (i8 1, i8 " * 30_000 + "1" + ")" * 30_000,
    "metadata": "!0 = " + "!{" * 30_000 + "}" * 30_000,
    "splat": "@g = global <2000000000 x i8> splat (i8 1)",
    "splats": "".join(f"@g{n} = global <65536 x i32> splat (i32 {n})\n" for n in range(9999)),
    "integer": "@g = global i8000000 1",
}


@pytest.mark.skipif(sys.platform != "linux", reason="the memory cap needs Linux")
@pytest.mark.parametrize("kind", [*PAST_THE_LIMITS, "size"])
def test_past_a_limit_comes_a_refusal_within_a_cap_on_memory_and_time(kind, tmp_path):
    import resource

    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))
        resource.setrlimit(resource.RLIMIT_CPU, (30, 30))

    with open(tmp_path / "k.ll", "w") as file:
        file.write(PAST_THE_LIMITS.get(kind, ""))
        if kind == "size":
            file.truncate(limits.MAX_FILE_BYTES * 8)
    command = [sys.executable, "-m", "genxpy", "run-pass", tmp_path / "k.ll"]
    done = subprocess.run(command, capture_output=True, text=True, preexec_fn=cap)
    assert done.returncode == 2
    assert "the limit" in done.stderr
    assert len(done.stderr) < 1000


def test_the_limits_themselves_are_allowed():
    bits, depth = limits.MAX_INTEGER_BITS, limits.MAX_NESTING
    module = genxpy.parse(
        f"@a = global <{limits.MAX_VECTOR_LENGTH} x i8> splat (i8 1)\n"
        f"@b = global i{bits} -{'7' * 19_000}\n"
        f"@c = external global {'[1 x ' * depth}i8{']' * depth}\n"
    )
    assert module.to_text(reformat=True) == str(module)
