"""The generated grammar."""

import pytest

from tools import generate_spirv_grammar as generator


def test_the_grammar_is_what_the_generator_makes_of_khronos_files():
    if not generator.HEADERS.is_dir():
        pytest.skip("spirv-headers is not installed")
    for name, text in generator.generate(generator.HEADERS).items():
        assert (generator.PACKAGE / name).read_text("utf-8") == text
