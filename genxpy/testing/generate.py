"""Seeded random GenX programs, as text, to try a pass on."""

from __future__ import annotations

from random import Random

from genxpy.testing.draft import I1, I16, I32, I64, Draft, Shape, Term
from genxpy.testing.expressions import Expressions

__all__ = ["random_program"]

BUFFER_BYTES = 4096
"""A program touches at most this many bytes at each of its two addresses."""

_SLOT = 128  # the most that one block message moves


def random_program(
    seed: int,
    *,
    size: int = 30,
    regions: bool = True,
    floats: bool = True,
    control: bool = True,
    memory: bool = True,
    undef: bool = True,
) -> str:
    """A module with a kernel `@k(i64 %in, i64 %out, i32 %a, i32 %b)` of about `size` statements.

    The kernel reads the buffer at `%in` and writes the one at `%out`. On every input it ends, and
    all that it stores is defined and no NaN. The same arguments always give the same text.

    `regions` adds region chains with masks, bitcasts and variable offsets; `floats` float
    arithmetic; `control` branches, switches and loops; `memory` loads and stores among the other
    statements; and `undef` vectors that start undefined and are filled piece by piece.
    """
    return _Program(Random(seed), regions, floats, control, memory, undef).text(size)


class _Program:
    def __init__(
        self, rng: Random, regions: bool, floats: bool, control: bool, memory: bool, undef: bool
    ) -> None:
        self.rng = rng
        self.draft = draft = Draft(rng)
        self.make = make = Expressions(draft, floats)
        self.depth = 0
        self.stores = 0
        menu = [
            (True, 5, make.arithmetic),
            (True, 2, make.identity),
            (True, 1, make.select),
            (True, 1, make.resize),
            (True, 1, make.shuffle),
            (True, 1, make.move_element),
            (floats, 2, make.float_arithmetic),
            (regions, 4, make.read),
            (regions, 3, make.write),
            (regions, 4, make.update),
            (regions, 2, make.bitcast),
            (regions and undef, 1, make.fill),
            (regions and undef and control, 0.4, self.fill_in_loop),
            (control, 1.2, self.branch),
            (control, 0.3, self.switch),
            (control, 0.8, self.loop),
            (memory, 1, self.load),
            (memory, 1, self.store),
            (memory, 0.5, self.spill),
        ]
        self.weights = [weight for wanted, weight, _ in menu if wanted]
        self.statements = [statement for wanted, _, statement in menu if wanted]
        self.left = 0

    def text(self, size: int) -> str:
        draft = self.draft
        draft.pool += [Term("%a", I32), Term("%b", I32)]
        for _ in range(3):
            self.load("%in")
        self.left = size
        while self.left > 0:
            self.body(8)
        for term in draft.pool[-6:]:
            self.store(term)
        draft.do("ret void")
        return _MODULE.format(
            body="\n".join(draft.lines), declarations="\n".join(draft.declarations.values())
        )

    def body(self, most: int) -> None:
        for _ in range(self.rng.randint(0, most)):
            if self.left > 0:
                self.left -= 1
                self.rng.choices(self.statements, self.weights)[0]()

    # Memory

    def _address(self, base: str, slot: int) -> Term:
        return self.draft.let(I64, f"add i64 {base}, {slot * _SLOT % BUFFER_BYTES}")

    def load(self, base: str | None = None) -> None:
        rng = self.rng
        base = base or rng.choice(("%in", "%in", "%out"))
        element = rng.choice(("i32", "i32", "i32", "i16", "i8", "i64"))
        shape = Shape(element, rng.choice((32, 64, 128)) * 8 // Shape(element).bits)
        address = self._address(base, rng.randrange(self.stores + 1 if base == "%out" else 32))
        self.draft.keep(self.draft.call(shape, f"svm.block.ld.{shape.mangled}.i64", address))

    def store(self, term: Term | None = None) -> None:
        draft = self.draft
        term = self.make.as_integers(term or draft.pick())
        if term.shape.bytes < 16:
            term = self.make.fit(term, Shape(term.shape.element, 128 // term.shape.bits))
        address = self._address("%out", self.stores)
        self.stores += 1
        draft.call(None, f"svm.block.st.i64.{term.shape.mangled}", address, term)

    def spill(self) -> None:
        """A round trip through private memory."""
        draft = self.draft
        term, slot = draft.pick(), draft.fresh("%slot")
        draft.lines.insert(1, f"  {slot} = alloca {term.shape}")
        draft.do(f"store {term}, {term.shape}* {slot}")
        draft.keep(draft.let(term.shape, f"load {term.shape}, {term.shape}* {slot}"))

    # Control flow

    def _arm(self, label: str, merged: list[Term], join: str) -> tuple[list[Term], str]:
        """Write one way to `join`. Gives its value for each of `merged`, and its last block."""
        draft = self.draft
        draft.start(label)
        scope = len(draft.pool)
        self.depth += 1
        self.body(4)
        self.depth -= 1
        results = [self._successor(term, scope) for term in merged]
        del draft.pool[scope:]
        if self.rng.random() < 0.3:
            draft.go(draft.fresh("through"))
        draft.do(f"br label %{join}")
        return results, draft.block

    def _successor(self, term: Term, scope: int) -> Term:
        """What `term` has become by the end of an arm or of an iteration."""
        fresh = self.draft.pool[scope:]
        if not fresh or self.rng.random() < 0.15:
            return term
        if term.shape.lanes > 1 and self.make.update in self.statements:
            return self.make.write_into(term, fresh[-1])
        return self.make.combine(term, self.make.fit(fresh[-1], term.shape))

    def _join(self, join: str, arms: list[tuple[list[Term], str]]) -> None:
        self.draft.start(join)
        for index, term in enumerate(arms[0][0]):
            incoming = ", ".join(f"[ {terms[index].name}, %{block} ]" for terms, block in arms)
            self.draft.keep(self.draft.let(term.shape, f"phi {term.shape} {incoming}"))

    def branch(self) -> None:
        if self.depth > 2:
            return
        draft, rng = self.draft, self.rng
        condition = self.make.condition(I1)
        merged = [draft.pick() for _ in range(rng.randint(1, 2))]
        then, other, join = draft.fresh("then"), draft.fresh("else"), draft.fresh("join")
        kind = rng.random()
        if kind < 0.1:
            draft.do(f"br {condition}, label %{then}, label %{then}")
            arms = [self._arm(then, merged, join)]
        elif kind < 0.4:
            draft.do(f"br {condition}, label %{then}, label %{join}")
            arms = [(merged, draft.block), self._arm(then, merged, join)]
        else:
            draft.do(f"br {condition}, label %{then}, label %{other}")
            arms = [self._arm(label, merged, join) for label in (then, other)]
        self._join(join, arms)

    def switch(self) -> None:
        if self.depth > 2:
            return
        draft = self.draft
        key = draft.let(I32, f"and {self.make.operand(I32)}, 3")
        merged, join = [draft.pick()], draft.fresh("join")
        labels = [draft.fresh("case") for _ in range(3)]
        cases = f"i32 1, label %{labels[1]} i32 2, label %{labels[2]}"
        draft.do(f"switch {key}, label %{labels[0]} [ {cases} ]")
        self._join(join, [self._arm(label, merged, join) for label in labels])

    def _enter_loop(self, initial: list[Term]) -> tuple[str, int, str, list[Term]]:
        draft = self.draft
        before, head = draft.block, draft.fresh("loop")
        draft.go(head)
        first = len(draft.lines)
        return before, first, head, [draft.let(term.shape, "phi") for term in initial]

    def _close_loop(
        self, opened: tuple[str, int, str, list[Term]], initial: list[Term], following: list[Term]
    ) -> None:
        before, first, _, phis = opened
        for index, (phi, old, new) in enumerate(zip(phis, initial, following, strict=True)):
            incoming = f"[ {old.name}, %{before} ], [ {new.name}, %{self.draft.block} ]"
            line = self.draft.lines.index(f"  {phi.name} = phi", first + index)
            self.draft.lines[line] += f" {phi.shape} {incoming}"

    def loop(self) -> None:
        if self.depth > 1:
            return
        draft, rng = self.draft, self.rng
        trips = Term(str(rng.randint(1, 4)), I32)
        if rng.random() < 0.5:
            trips = draft.let(I32, f"and {self.make.operand(I32)}, 3")
        initial = [Term("0", I32), *(draft.pick() for _ in range(rng.randint(1, 2)))]
        opened = self._enter_loop(initial)
        head, (counter, *carried), done = opened[2], opened[3], draft.fresh("done")
        tests_first = rng.random() < 0.5
        if tests_first:
            more, body = draft.let(I1, f"icmp slt {counter}, {trips.name}"), draft.fresh("body")
            draft.do(f"br {more}, label %{body}, label %{done}")
            draft.start(body)
        outer = len(draft.pool)
        draft.pool += [counter, *carried]
        self.depth += 1
        self.body(5)
        self.depth -= 1
        following = [self._successor(term, outer + len(initial)) for term in carried]
        step = draft.let(I32, f"add nsw {counter}, 1")
        if tests_first:
            draft.do(f"br label %{head}")
        else:
            over = draft.let(I1, f"icmp sge {step}, {trips.name}")
            draft.do(f"br {over}, label %{done}, label %{head}")
        self._close_loop(opened, initial, [step, *following])
        draft.start(done)
        draft.pool[outer:] = carried if tests_first else following

    def fill_in_loop(self) -> None:
        """A tile that starts as an `undef` phi and gains a row each iteration."""
        draft = self.draft
        rows, part = self.rng.choice((2, 4)), Shape("i32", self.rng.choice((4, 8)))
        initial = [Term("0", I16), Term("undef", Shape("i32", rows * part.lanes))]
        source = self.make.operand(part)
        opened = self._enter_loop(initial)
        head, (offset, tile), done = opened[2], opened[3], draft.fresh("done")
        row = self.make.combine(source, self.make.fit(offset, part))
        filled = self.make.write_region(tile, row, (0, part.lanes, 1), offset)
        step = draft.let(I16, f"add {offset}, {part.bytes}")
        more = draft.let(I1, f"icmp ult {step}, {tile.shape.bytes}")
        draft.do(f"br {more}, label %{head}, label %{done}")
        self._close_loop(opened, initial, [step, filled])
        draft.start(done)
        draft.keep(filled)


_MODULE = """\
target datalayout = "e-p:64:64-i64:64-n8:16:32:64"
target triple = "genx64-unknown-unknown"

define dllexport spir_kernel void @k(i64 %in, i64 %out, i32 %a, i32 %b) #0 {{
{body}
}}

{declarations}

attributes #0 = {{ "CMGenxMain" "oclrt"="1" }}

!genx.kernels = !{{!0}}
!genx.kernel.internal = !{{!4}}

!0 = !{{void (i64, i64, i32, i32)* @k, !"k", !1, i32 0, !2, !1, !3, i32 0}}
!1 = !{{i32 0, i32 0, i32 0, i32 0}}
!2 = !{{i32 64, i32 72, i32 80, i32 84}}
!3 = !{{!"svmptr_t", !"svmptr_t", !"", !""}}
!4 = !{{void (i64, i64, i32, i32)* @k, null, null, null, null}}
"""
