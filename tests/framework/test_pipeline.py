import re
from enum import Enum
from typing import ClassVar, Literal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import genxpy
from genxpy import GenxpyError, Target
from genxpy.framework.options import options_of
from genxpy.framework.passes.pipeline import parse_pipeline
from genxpy.framework.plugins.registry import registry
from genxpy.framework.running.passes import build_passes


class Order(Enum):
    ROWS = "rows"
    COLUMNS = "columns"


class Tile(genxpy.Pass):
    name = "tile"
    rows: int = 1
    scale: "float" = 1.0
    dry_run: bool = False
    label: str | None = None
    mode: Literal["fast", "safe"] = "safe"
    order: Order = Order.ROWS
    sizes: tuple[int, ...] = ()
    target: Target | None = None
    shared: ClassVar[int] = 0
    seen: list[str]
    table: dict[str, int]
    _hidden: int = 0

    def __init__(self):
        self.area = self.rows**2


class Needy(genxpy.Pass):
    name = "needy"
    width: int


PLUGINS = registry([Tile, Needy])
quick = settings(max_examples=200, derandomize=True, database=None, deadline=None)


def test_options_take_their_annotated_types():
    text = (
        " tile { rows=0x10, scale=.5 dry-run; label='a, b', mode=fast, order=columns,"
        ' sizes="1,2", target=pvc } , none, tile'
    )
    tile, plain = build_passes(text, PLUGINS)
    assert (tile.rows, tile.area, tile.scale, tile.dry_run) == (16, 256, 0.5, True)
    assert (tile.label, tile.mode, tile.order) == ("a, b", "fast", Order.COLUMNS)
    assert (tile.sizes, tile.target.name, plain.rows) == ((1, 2), "XeHPC", 1)


def test_state_is_not_an_option():
    assert not {"name", "shared", "seen", "table", "_hidden"} & set(options_of(Tile))


def test_the_constructor_takes_options_and_no_others():
    assert Needy(width=3).width == 3
    with pytest.raises(GenxpyError, match="did you mean 'width'"):
        Needy(widht=3)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "expected the name of a pass"),
        ("dce,", "expected the name of a pass"),
        ("dce cse", "expected ','"),
        ("tile{rows=1", "or '}'"),
        ("tile{rows=}", "a value for 'rows'"),
        ("tile{rows=1,rows=2}", "given twice"),
        ("tlie", "did you mean 'tile'"),
        ("tile{row=1}", "did you mean 'rows'"),
        ("tile{rows=x}", "takes an integer, not 'x'"),
        ("tile{rows}", "write rows=VALUE"),
        ("tile{dry-run=maybe}", "true or false"),
        ("tile{mode=quick}", "one of fast, safe"),
        ("tile{target=pcv}", "unknown target"),
        ("needy", "needs the option 'width'"),
        ("divergent-barrier", "it is a rule"),
    ],
)
def test_a_mistake_says_what_is_wrong(text, message):
    with pytest.raises(GenxpyError) as raised:
        build_passes(text, PLUGINS)
    assert message in str(raised.value)


WORDS = ["tile", "tile{", "needy", "none", "rows", "sizes", "target", "order", "scale", "9" * 5000]


@quick
@given(st.lists(st.sampled_from([*WORDS, *"{}{}==,,;\"' -1\n\0\udc80²"]) | st.text(max_size=3)))
def test_any_text_is_a_pipeline_or_a_printable_error(words):
    try:
        assert all(isinstance(p, genxpy.Pass) for p in build_passes("".join(words), PLUGINS))
    except GenxpyError as error:
        assert not re.search("[\0-\t\udc80]", str(error))


names = st.text("abc-_1", max_size=4).map("p".__add__)
values = st.none() | st.text(st.characters(exclude_characters='"'), max_size=6)


@quick
@given(
    st.lists(st.tuples(names, st.dictionaries(names, values, max_size=3)), min_size=1, max_size=3)
)
def test_a_printed_pipeline_reads_back(steps):
    def spell(options):
        return ",".join(k if v is None else f'{k}="{v}"' for k, v in options.items())

    assert parse_pipeline(",".join(f"{name}{{{spell(o)}}}" for name, o in steps)) == steps
