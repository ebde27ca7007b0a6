"""`canonicalize` on branches, switches, phis and blocks."""

from random import Random

import pytest

import genxpy
from tests.support.jit import Jit
from tests.support.places import SAMPLES, llvm_parse
from tests.support.rewriting import body, define, rewritten

SIGNATURE = "i32 @f(i32 %x, i32 %y, i1 %p, i1 %q)"
REST = """
declare void @work()
declare void @llvm.dbg.value(metadata, metadata, metadata)
!0 = distinct !{!0}
!1 = !{!"branch_weights", i32 1, i32 9}
"""
WORK = "call void @work()"


def canonical(statements):
    return rewritten(define(SIGNATURE, statements, REST), "canonicalize")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "e:; br label %a; a:; %v = phi i32 [%x, %e]; br label %b; b:; ret i32 %v",
            "e:; ret i32 %x",
        ),
        (
            f"e:; br i1 false, label %a, label %b, !prof !1; a:; {WORK}; br label %b; "
            "b:; %v = phi i32 [%x, %e], [%y, %a]; ret i32 %v",
            "e:; ret i32 %x",
        ),
        (
            "e:; br i1 %p, label %a, label %a; a:; %v = phi i32 [%x, %e], [%x, %e]; ret i32 %v",
            "e:; ret i32 %x",
        ),
        (
            "e:; %n = xor i1 %p, true; br i1 %n, label %a, label %b; a:; ret i32 1; b:; ret i32 2",
            "e:; br i1 %p, label %b, label %a; a:; ret i32 1; b:; ret i32 2",
        ),
        (
            "e:; switch i32 2, label %a [i32 1, label %b i32 2, label %b]; a:; br label %b; "
            "b:; %v = phi i32 [%x, %e], [%x, %e], [%y, %a]; ret i32 %v",
            "e:; ret i32 %x",
        ),
        (
            "e:; br i1 %p, label %a, label %b; a:; br label %c; b:; br label %c; "
            "c:; %v = phi i32 [%x, %a], [%y, %b]; ret i32 %v",
            "e:; br i1 %p, label %c, label %b; b:; br label %c; "
            "c:; %v = phi i32 [ %y, %b ], [ %x, %e ]; ret i32 %v",
        ),
        (
            "e:; br i1 %p, label %a, label %d; a:; %t = icmp eq i32 %x, 0; "
            "br i1 %t, label %b, label %c; b:; br label %c; c:; br label %d; d:; ret i32 0",
            "e:; ret i32 0",
        ),
        (
            "e:; ret i32 0; a:; %v = add i32 %v, 1; br label %b; b:; br label %a",
            "e:; ret i32 0",
        ),
        (
            "e:; br i1 true, label %z, label %a; a:; %i = phi i32 [0, %e], [%n, %a]; "
            "%n = add i32 %i, 1; br i1 %p, label %a, label %z; "
            "z:; %v = phi i32 [%x, %e], [%n, %a]; ret i32 %v",
            "e:; ret i32 %x",
        ),
        (
            f"e:; br label %a; a:; {WORK}; br i1 false, label %a, label %z, !llvm.loop !0; "
            "z:; ret i32 0",
            f"e:; {WORK}; ret i32 0",
        ),
        (
            f"e:; br label %a; a:; %i = phi i32 [%x, %e], [%j, %c]; br i1 %p, label %b, label %c; "
            f"b:; {WORK}; br label %c; c:; %j = phi i32 [%i, %a], [%x, %b]; "
            "br i1 %q, label %a, label %z; z:; ret i32 %j",
            f"e:; br label %a; a:; br i1 %p, label %b, label %c; b:; {WORK}; br label %c; "
            "c:; br i1 %q, label %a, label %z; z:; ret i32 %x",
        ),
    ],
)
def test_control_flow_is_simplified(before, after):
    assert body(canonical(before)) == after


def test_a_latch_with_loop_metadata_is_not_skipped():
    statements = (
        f"e:; br label %a; a:; {WORK}; br i1 %p, label %l, label %z; "
        "l:; br label %a, !llvm.loop !0; z:; ret i32 0"
    )
    assert body(canonical(statements)) == statements


def test_an_inner_loop_that_ends_leaves_no_metadata_on_the_outer():
    after = canonical(
        f"e:; br label %o; o:; {WORK}; br i1 %p, label %i, label %z; "
        f"i:; {WORK}; br i1 false, label %i, label %o, !llvm.loop !0; z:; ret i32 0"
    )
    assert "llvm.loop" not in body(after)


def test_branch_weights_follow_their_targets():
    after = canonical(
        "e:; %n = xor i1 %p, true; br i1 %n, label %a, label %b, !prof !1; "
        "a:; ret i32 1; b:; ret i32 2"
    )
    weights = genxpy.parse(after).function("f").entry.terminator.metadata["prof"]
    assert [weight.value for weight in weights.operands[1:]] == [9, 1]


def test_a_block_whose_address_is_taken_stays():
    text = define(
        "i8* @f()",
        "e:; br i1 true, label %z, label %a; a:; call void @work(); br label %z; "
        "z:; ret i8* blockaddress(@f, %a)",
        "declare void @work()",
    )
    assert "a:; unreachable" in body(rewritten(text, "canonicalize"))


def test_simd_goto_and_join_blocks_keep_their_shape():
    goto, join = "{ <32 x i1>, <8 x i1>, i1 }", "{ <32 x i1>, i1 }"
    text = define(
        "void @f(<32 x i1> %em, <8 x i1> %c)",
        f"""e:; br label %g; g:;
        %r = call {goto} @llvm.genx.simdcf.goto(<32 x i1> %em, <8 x i1> zeroinitializer,
            <8 x i1> %c);
        %m = extractvalue {goto} %r, 0; %rm = extractvalue {goto} %r, 1;
        %none = extractvalue {goto} %r, 2; br i1 %none, label %j, label %t; t:; br label %j; j:;
        %s = call {join} @llvm.genx.simdcf.join(<32 x i1> %m, <8 x i1> %rm);
        %unused = extractvalue {join} %s, 0; br label %z; z:; ret void""",
        f"declare {goto} @llvm.genx.simdcf.goto(<32 x i1>, <8 x i1>, <8 x i1>)\n"
        f"declare {join} @llvm.genx.simdcf.join(<32 x i1>, <8 x i1>)",
    )
    assert rewritten(text, "canonicalize,cse,dce") == text


def test_a_front_ends_simd_branch_keeps_its_arms():
    statements = (
        "e:; %a = call i1 @llvm.genx.simdcf.any.v8i1(<8 x i1> %c); br i1 %a, label %t, label %z; "
        "t:; br label %z; z:; ret void"
    )
    text = define(
        "void @f(<8 x i1> %c)", statements, "declare i1 @llvm.genx.simdcf.any.v8i1(<8 x i1>)"
    )
    assert rewritten(text, "canonicalize") == text


def test_the_debug_records_before_a_switch_outlive_it():
    module = genxpy.load(SAMPLES / "esimd/vector_add_g.ll")
    op = next(op for f in module.definitions for op in f.instructions if op.records)
    block, records = op.block, op.records
    tail = block.split_before(op)
    block.terminator.erase()
    switch = genxpy.Builder(block).switch(genxpy.constant(genxpy.ir.I32, 0), tail, [])
    switch.records, op.records = records, ()
    function = block.function
    before = sum(len(op.records) for op in function.instructions)
    genxpy.run_passes(module, "canonicalize")
    assert switch.is_erased
    assert sum(len(op.records) for op in function.instructions) == before


def random_graph(rng, name):
    """Any graph, irreducible ones too. Each block that does work burns fuel, so that it ends."""
    count = rng.randint(2, 14) if rng.random() < 0.95 else 90
    empty = [0 < i < count - 1 and rng.random() < 0.4 for i in range(count)]

    def target(i):
        # An empty block only goes forward, so every cycle has work in it.
        forward = empty[i] or rng.random() < 0.7
        return rng.randint(i + 1, min(i + 3, count)) if forward else rng.randint(1, count)

    def incoming(source):
        computed = source.startswith("go") and rng.random() < 0.4
        return f"%n{source[2:]}" if computed else rng.choice(("%x", "0", "1"))

    ways = [[target(i) for _ in range(rng.choice((1, 1, 2, 2, 4)))] for i in range(count)]
    edges = {i: [] for i in range(count + 1)}
    for i, targets in enumerate(ways):
        for t in targets:
            edges[t].append(f"b{i}" if empty[i] else f"go{i}")
    lines = [f"define i32 @{name}(i32 %x, i32* %fuel) {{"]
    for i in range(count + 1):
        lines.append(f"b{i}:")
        choice = {source: incoming(source) for source in edges[i]}
        entries = ", ".join(f"[{choice[source]}, %{source}]" for source in edges[i])
        phi = f"%v{i} = phi i32 {entries}" if entries else f"%v{i} = add i32 %x, 0"
        if i == count:
            lines += [phi, f"ret i32 %v{i}"]
            break
        key = "%x"
        if not empty[i]:
            key = rng.choice((f"%v{i}", f"%v{i}", f"%n{i}", "%x", "1"))
            lines += [phi, f"%f{i} = load i32, i32* %fuel", f"%g{i} = sub i32 %f{i}, 1"]
            lines += [f"store i32 %g{i}, i32* %fuel", f"%h{i} = mul i32 %v{i}, {2 * i + 3}"]
            lines += [f"%n{i} = xor i32 %h{i}, %f{i}", f"%out{i} = icmp slt i32 %f{i}, 1"]
            lines += [f"br i1 %out{i}, label %stop, label %go{i}", f"go{i}:"]
        first, *others = [f"label %b{t}" for t in ways[i]]
        if not others:
            lines.append(f"br {first}")
        elif len(others) == 1:
            lines += [
                f"%c{i} = trunc i32 {key} to i1",
                f"%d{i} = xor i1 %c{i}, {rng.randint(0, 1)}",
            ]
            lines.append(f"br i1 %d{i}, {first}, {others[0]}")
        else:
            cases = " ".join(f"i32 {n}, {label}" for n, label in enumerate(others))
            lines += [f"%c{i} = and i32 {key}, 3", f"switch i32 %c{i}, {first} [{cases}]"]
    stops = ", ".join(f"[%n{i}, %b{i}]" for i in range(count) if not empty[i])
    return "\n".join([*lines, "stop:", f"%last = phi i32 {stops}", "ret i32 %last", "}\n"])


@pytest.mark.parametrize("many_edges", [2, 64])
def test_random_graphs_compute_the_same(many_edges, monkeypatch):
    # Blocks and phis with many edges are mended late, which small graphs would never show.
    monkeypatch.setattr("genxpy.framework.rewrite.phis._WIDE", many_edges - 1)
    monkeypatch.setattr("genxpy.framework.rewrite.edges._MANY_EDGES", many_edges)
    rng, names = Random(many_edges), [f"f{i}" for i in range(150)]
    text = "".join(random_graph(rng, name) for name in names)
    after = rewritten(text, "canonicalize")
    assert after.count("\n") < 0.9 * text.count("\n")
    old, new = Jit(text), Jit(rewritten(after, "cse,dce"))
    for name in names:
        for x in range(5):
            fuel, left = bytearray([40, 0, 0, 0]), bytearray([40, 0, 0, 0])
            assert (old.call(name, x, fuel), fuel) == (new.call(name, x, left), left), name


def test_a_cascade_of_constant_branches_takes_one_round(monkeypatch):
    """Each branch is known only once the one before it has gone; a round each is quadratic."""
    from genxpy.passes.canonicalize import rounds

    count, calls, apply = 300, [], rounds.apply_patterns
    monkeypatch.setattr(rounds, "apply_patterns", lambda *a, **k: calls.append(apply(*a, **k)))
    steps = [
        f"%c{i} = icmp eq i32 %v{i}, {i}; br i1 %c{i}, label %b{i + 1}, label %a{i}; "
        f"a{i}:; br i1 %p, label %b{i + 1}, label %z; "
        f"b{i + 1}:; %v{i + 1} = phi i32 [{i + 1}, %b{i}], [%x, %a{i}]"
        for i in range(count)
    ]
    exits = ", ".join(f"[{i}, %a{i}]" for i in range(count))
    statements = f"b0:; %v0 = add i32 0, 0; {'; '.join(steps)}; br label %z; "
    statements += f"z:; %r = phi i32 {exits}, [%v{count}, %b{count}]; ret i32 %r"
    module = genxpy.parse(define(SIGNATURE, statements))
    genxpy.run_passes(module, "canonicalize")
    llvm_parse(str(module)).verify()
    assert body(str(module)) == f"b0:; ret i32 {count}"
    assert len(calls) == 2
