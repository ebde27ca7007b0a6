"""The work of `canonicalize` and `cse` on shapes that invite a quadratic algorithm."""

import cProfile

import pytest

import genxpy
from genxpy.ir import Phi
from tests.support.rewriting import define


def function(statements):
    text = define("i32 @f(i32 %x, i32 %y, i1 %p)", "; ".join(statements), "declare void @use(i32)")
    return genxpy.parse(text)


def carried_twins(n):
    """Two equal chains, each step of which goes through a loop's back edge."""
    lines = ["e:; br label %l; l:"]
    lines += [f"%{c}{i + 1} = phi i32 [0, %e], [%{c}n{i}, %l]" for i in range(n) for c in "ab"]
    lines += [f"%{c}n0 = add i32 %x, 1" for c in "ab"]
    lines += [f"%{c}n{i + 1} = mul i32 %{c}{i + 1}, %y" for i in range(n) for c in "ab"]
    return [*lines, f"br i1 %p, label %l, label %z; z:; %r = udiv i32 %an{n}, %bn{n}; ret i32 %r"]


def loop_nest(n):
    """A value that each header hands on, and that each latch takes from the innermost."""
    lines = ["h0:; %v0 = mul i32 %x, %x; br label %h1"]
    for i in range(1, n + 1):
        lines += [f"h{i}:; %v{i} = phi i32 [%v{i - 1}, %h{i - 1}], [%v{n}, %t{i}]"]
        lines += [f"br label %{f'h{i + 1}' if i < n else f't{n}'}"]
    lines += [f"t{i}:; br i1 %p, label %h{i}, label %t{i - 1}" for i in range(n, 0, -1)]
    return [*lines, f"t0:; ret i32 %v{n}"]


def irreducible_cascade(n):
    """Each cycle loses an entry, but only once the one before it has."""
    lines = ["s0:; %v0 = add i32 0, 0"]
    for i in range(n):
        lines += [
            f"%c{i} = icmp eq i32 %v{i}, 0; br i1 %c{i}, label %b{i}, label %a{i}",
            f"a{i}:; %v{i + 1} = phi i32 [1, %s{i}], [0, %b{i}]",
            f"br i1 %p, label %b{i}, label %s{i + 1}",
            f"b{i}:; call void @use(i32 2); br label %a{i}; s{i + 1}:",
        ]
    return [*lines, f"ret i32 %v{n}"]


@pytest.mark.parametrize(
    ("shape", "pipeline", "end"),
    [
        (carried_twins, "cse", "%r = udiv i32 %an{0}, %an{0}"),
        (loop_nest, "canonicalize", "ret i32 %v0"),
        (irreducible_cascade, "canonicalize", "ret i32 0"),
    ],
)
def test_python_calls_grow_linearly(shape, pipeline, end):
    def calls(n):
        module, profile = function(shape(n)), cProfile.Profile()
        profile.runcall(genxpy.run_passes, module, pipeline)
        genxpy.verify(module)
        assert end.format(n) in str(module)
        return sum(entry.callcount for entry in profile.getstats())

    calls(20)  # which imports the pass
    assert calls(120) <= 4.4 * calls(30)


@pytest.mark.parametrize(
    ("pipeline", "value"), [("canonicalize", "add i32 {}, 1"), ("cse", "mul i32 %x, %y")]
)
def test_a_wide_phi_is_rewritten_once_for_all_its_entries(pipeline, value, monkeypatch):
    count, changes, notify = 300, [], Phi._operands_changed
    cases = " ".join(f"i32 {i}, label %c{i}" for i in range(count))
    module = function(
        [
            f"e:; %m = mul i32 %x, %y; switch i32 %x, label %z [{cases}]",
            *[f"c{i}:; %v{i} = {value.format(i)}; br label %z" for i in range(count)],
            "z:; %r = phi i32 [%m, %e], " + ", ".join(f"[%v{i}, %c{i}]" for i in range(count)),
            "ret i32 %r",
        ]
    )
    monkeypatch.setattr(Phi, "_operands_changed", lambda *a: changes.append(notify(*a)))
    genxpy.run_passes(module, pipeline)
    genxpy.verify(module)
    assert len(changes) <= 2
    assert "%v" not in str(module)
    assert "freeze" not in str(module)
