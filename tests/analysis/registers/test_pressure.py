"""Register pressure, against liveness by its definition."""

import random

import genxpy
from genxpy.analysis import register_pressure
from tests.support.graphs import dominator_sets, random_graph
from tests.support.shorthand import expand


def pressure(text):
    return register_pressure(genxpy.parse(expand(text)).function("k"))


def test_views_of_a_value_never_count_for_more_than_the_value():
    found = pressure("""%v = ld <8 x i32>
        %wide = rd <256 x i32> (<8 x i32> %v, <0;8,1>, 0)
        %cast = bitcast <256 x i32> %wide to <512 x i16>
        st <512 x i16> %cast""")
    assert (found.peak, found.registers) == (32 + 8, 2)


def test_a_small_part_does_not_keep_a_large_value_live():
    found = pressure("""%v = ld <256 x i32>
        %part = rd <8 x i32> (<256 x i32> %v, <0;8,1>, 0)
        %w = ld <256 x i32>
        st <256 x i32> %w
        st <8 x i32> %part""")
    assert [(value.name, size) for value, size in found.live] == [
        ("w", 1024),
        ("part", 32),
        ("out", 8),
    ]


def test_a_volatile_global_is_always_in_registers():
    found = pressure("""@g = internal global <64 x i32> zeroinitializer #0
        define dllexport void @k() {
          %v = call <64 x i32> @llvm.genx.vload(ptr @g)
          %w = wr (<64 x i32> %v, i32 1, <0;1,0>, 0)
          call void @llvm.genx.vstore(<64 x i32> %w, ptr @g)
          ret void
        }
        attributes #0 = { "genx_volatile" }""")
    assert set(found.after.values()) == {256}


def random_function(rng):
    """Each block defines a vector of its own size, from values of blocks that dominate it."""
    graph = random_graph(rng)
    dominating, lines = dominator_sets(graph), []
    for block, targets in enumerate(graph):
        lines += [f"b{block}:", f"%v{block} = ld <{block + 1} x i8>"]
        for used in rng.choices([b for b in range(len(graph)) if dominating[block] >> b & 1], k=2):
            lines.append(f"st <{used + 1} x i8> %v{used}")
        cases = " ".join(f"i32 {n}, label %b{target}" for n, target in enumerate(targets))
        lines.append(f"switch i32 0, label %b{targets[0]} [{cases}]" if targets else "ret void")
    body = "\n".join(lines)
    text = expand(f"define void @k() {{\nstart:\nbr label %b0\n{body}\n}}")
    return genxpy.parse(text.replace("i64 %in", "i64 0").replace("i64 %out", "i64 0")).function("k")


def is_live_after(value, op):
    """Whether some path from `op` meets a use of `value` before its definition."""
    seen, pending = set(), [op]
    for here in pending:
        for following in [here.next] if here.next else [b.first for b in here.block.successors]:
            if value in following.operands:
                return True
            if following is not value and following not in seen:
                seen.add(following)
                pending.append(following)
    return False


def test_pressure_is_the_size_of_the_values_that_a_later_use_needs():
    for seed in range(60):
        function = random_function(random.Random(seed))
        found = register_pressure(function)
        values = [op for op in found.after if op.name]
        for op, size in found.after.items():
            assert size == sum(v.type.lanes for v in values if is_live_after(v, op)), seed
        assert found.peak == found.after[found.at] == sum(size for _, size in found.live)
