"""Encodings and line ends."""

import pytest

import genxpy
from genxpy.files import load_bytes, to_bytes

TEXT = """; café, with a * in a comment
define i32 @f(ptr %p, i32 %x) {
  ; about to add
  %dead = add i32 %x, 1
  ret i32 %x
}
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_a_byte_order_mark_names_the_encoding(encoding):
    assert str(load_bytes(("\ufeff" + TEXT).encode(encoding), "k.ll")) == TEXT


@pytest.mark.parametrize("encoding", ["utf-8", "latin-1", "cp850"])
def test_bytes_without_a_mark_are_written_back_as_they_were(encoding):
    data = TEXT.encode(encoding)
    assert to_bytes(load_bytes(data, "k.ll"), "k.ll") == data


@pytest.mark.parametrize(
    ("data", "place", "words"),
    [
        (TEXT.encode("utf-16")[:-5], (5, 13), "not valid UTF-16-LE"),
        (b"\xff\xfe;\x00\n\x00;\x00\x00\xd8a\x00", (2, 2), "not valid UTF-16-LE"),
        (TEXT.encode("utf-16-le"), (1, 2), "save it as UTF-8"),
        (TEXT.encode("utf-32"), (1, 1), "save it as UTF-8"),
    ],
)
def test_bytes_that_cannot_be_decoded_are_refused_at_their_place(data, place, words):
    with pytest.raises(genxpy.GenxpyError, match=words) as caught:
        load_bytes(data, "k.ll")
    assert (caught.value.file, caught.value.line, caught.value.column) == ("k.ll", *place)


@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_other_line_ends_read_as_lines_and_are_kept(newline):
    plain, module = genxpy.parse(TEXT), genxpy.parse(TEXT.replace("\n", newline))
    assert [op.line for op in module.function("f").instructions] == [4, 5]
    assert module.dialect == plain.dialect
    assert str(module) == TEXT.replace("\n", newline)
    for each in (plain, module):
        genxpy.run_passes(each, "dce")
    assert "%dead" not in str(module)
    assert str(module) == str(plain).replace("\n", newline)
    genxpy.verify(module)


@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_a_line_end_inside_a_string_keeps_its_bytes(newline):
    module = genxpy.parse(f'@s = constant [{len(newline)} x i8] c"{newline}"{newline}')
    assert module.variables[0].initializer.data == newline.encode()


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_what_llvm_cannot_parse_has_its_line_with_any_line_end(newline):
    text = TEXT.replace("%dead = add i32 %x, 1", "%a = load i32, ptr %p, align 3")
    with pytest.raises(genxpy.GenxpyError, match="power of two") as caught:
        genxpy.verify(genxpy.parse(text.replace("\n", newline)))
    assert caught.value.line == 4
