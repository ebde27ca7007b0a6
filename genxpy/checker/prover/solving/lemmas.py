"""Hands z3 the small parts of two terms that the search cannot match by their form.

Near the two roots, each term of AFTER that refines one of BEFORE becomes a variable of both. A
few sample values say which terms could, and which pairs are worth z3's time at all.
"""

from __future__ import annotations

from collections.abc import Generator
from random import Random
from time import monotonic
from typing import Any

from genxpy.checker.prover.solving.evaluation import compute, is_computable
from genxpy.checker.prover.solving.goals import Attempt, Goal
from genxpy.checker.prover.solving.search import Search
from genxpy.checker.prover.solving.z3_bits import Z3Bits, is_impossible, variable
from genxpy.checker.prover.terms.graph import MAY_BE_POISON, Head, Kind, Node, Terms, Unsupported
from genxpy.ir import BFLOAT, FloatType
from genxpy.semantics.bits import Bits
from genxpy.semantics.floats import infinity, is_nan
from genxpy.semantics.lanes import Lanes
from genxpy.semantics.python_bits import PythonBits

_SAMPLES = 6
# How many operations a side to try, and whether to make variables of those that both have.
_QUICK = ((4, True), (12, True), (12, False))
_THOROUGH = ((40, True), (200, True), (200, False))
_MOST_PARTNERS = 12
_CHOICES = 1 << 20  # from here on, a variable stands for what an undef operand is

Cone = list[tuple[Any, ...]]
"""Steps (head, places of the operands), or (None, variable, bits, may be poison)."""


class Z3Lemmas:
    def __init__(self, seconds: float, *, thorough: bool) -> None:
        self.seconds, self._deadline = seconds, monotonic() + seconds
        self._each = seconds / (3 if thorough else 30)
        self._sizes = _QUICK + _THOROUGH if thorough else _QUICK
        self._terms: Terms | None = None
        self._answers: dict[object, bool] = {}
        self._samples: dict[int, Any] = {}

    def attempt(self, search: Search, before: int, after: int, computed: bool) -> Attempt:
        if search.terms is not self._terms:
            self._terms, self._samples = search.terms, {}
        nodes = search.terms.nodes
        heads = nodes[before][0], nodes[after][0]
        opens = is_computable(heads[0], exactly=False), is_computable(heads[1], exactly=True)
        if heads[0].count or not any(opens):
            return False
        if not self._look_alike(before, after):
            return False
        for size, inside in self._sizes:
            self._time_left()
            mine = _cone(search.terms, before, size, exactly=False)
            theirs = _cone(search.terms, after, size, exactly=True)
            cuts = yield from self._cuts(search, (before, mine), (after, theirs), inside)
            shared = {b: a for a, b in reversed(cuts.items())}
            names: dict[int, int] = {}
            first = _steps(search.terms, before, mine, shared, names)
            second = _steps(search.terms, after, theirs, {a: a for a in cuts}, names)
            if any(search.origins.may_be_undef(leaf) for leaf in _repeated(second, list(names))):
                continue  # each use of such a term may see another value
            key = (tuple(first), tuple(second), computed)
            if key not in self._answers:
                self._answers[key] = self._solve(first, second, computed)
            if self._answers[key]:
                return True
        return False

    def _cuts(
        self,
        search: Search,
        before: tuple[int, dict[int, bool]],
        after: tuple[int, dict[int, bool]],
        inside: bool,
    ) -> Generator[Goal, bool, dict[int, int]]:
        """For terms of AFTER, the term of BEFORE that each refines."""
        (b, mine), (a, theirs), nodes = before, after, search.terms.nodes
        cuts: dict[int, int] = {}
        pending, seen = [a], {a}
        for term in pending:
            head, is_open = nodes[term][0], theirs[term]
            if head.kind > Kind.POISON and (inside or not is_open):
                near = [
                    x for x in mine if self._could_pair(search, x, term) and (x, term) != (b, a)
                ]
                near.sort(
                    key=lambda x: (x != term, search.terms.shapes[x] != search.terms.shapes[term])
                )
                self._time_left()
                for other in near[:_MOST_PARTNERS]:
                    if (yield other, term, True):
                        cuts[term] = other
                        break
            if is_open and term not in cuts:
                fresh = [x for x in dict.fromkeys(nodes[term][1:]) if x not in seen]
                seen.update(fresh)
                pending += fresh
        return cuts

    def _could_pair(self, search: Search, b: int, a: int) -> bool:
        mine, theirs = search.terms.nodes[b][0], search.terms.nodes[a][0]
        if mine.kind is theirs.kind is Kind.LOOP:  # a guess must not settle which loops correspond
            return (
                search.partners.get(mine.detail[0]) is theirs.detail[0] and mine.name == theirs.name
            )
        return b == a or (mine.code == theirs.code and self._look_alike(b, a))

    # Samples

    def _look_alike(self, b: int, a: int) -> bool:
        assert self._terms
        enters = lambda head: is_computable(head, exactly=False)  # noqa: E731
        x, y = [self._terms.fold(t, self._samples, self._sample, enters) for t in (b, a)]
        wrong = _violation(self._terms.nodes[b][0], x, Lanes(y.value), computed=False)
        return bool(wrong.is_zero())

    def _sample(self, _: int, node: Node) -> Any:
        """What cannot be computed gets values that are the same for any likely counterpart."""
        self._time_left()
        head = node[0]
        if is_computable(head, exactly=False):
            return compute(head, [self._samples[x] for x in node[1:]], PythonBits, _SAMPLES)
        return _random_lanes(head.code, head.bits, _SAMPLES)

    # The solver

    def _time_left(self) -> float:
        left = self._deadline - monotonic()
        if left <= 0:
            raise Unsupported("z3 ran out of time")
        return left

    def _solve(self, first: Cone, second: Cone, computed: bool) -> bool:
        def sampled(name: int, bits: int, _: bool) -> Lanes[Any]:
            return _random_lanes(name, bits, 2 * _SAMPLES)

        def symbolic(name: int, bits: int, may_be_poison: bool) -> Lanes[Any]:
            poison = variable(f"poison{name}", 1) if may_be_poison else None
            return Lanes(variable(f"x{name}", bits), None, poison)

        def violation(leaf: Any, domain: type[Bits], count: int) -> Any:
            before = _evaluate(first, leaf, domain, count, settle=True)
            after = _evaluate(second, leaf, domain, count, settle=False)
            return _violation(first[-1][0], before, after, computed=computed)

        if not violation(sampled, PythonBits, 2 * _SAMPLES).is_zero():
            return False
        return is_impossible(violation(symbolic, Z3Bits, 1), min(self._time_left(), self._each))


def _cone(terms: Terms, root: int, size: int, *, exactly: bool) -> dict[int, bool]:
    """The terms nearest to `root`, and whether each is computed from its operands."""
    cone, pending = {root: False}, [root]
    for term in pending:
        head, *operands = terms.nodes[term]
        free = head.kind <= Kind.POISON
        if is_computable(head, exactly=exactly) and (free or size > 0):
            size -= not free
            cone[term] = True
            fresh = [x for x in dict.fromkeys(operands) if x not in cone]
            cone.update(dict.fromkeys(fresh, False))
            pending += fresh
    return cone


def _steps(
    terms: Terms, root: int, cone: dict[int, bool], cuts: dict[int, int], names: dict[int, int]
) -> Cone:
    """The cone without the terms' numbers, so that equal lanes share one answer."""
    steps: Cone = []
    places: dict[int, int] = {}
    stack = [root]
    while stack:
        term = stack[-1]
        head, *operands = terms.nodes[term]
        is_open = cone[term] and term not in cuts
        if is_open and (missing := [x for x in operands if x not in places]):
            stack += missing
            continue
        stack.pop()
        if term not in places:
            places[term] = len(steps)
            if is_open:
                steps.append((head, *[places[x] for x in operands]))
            else:
                leaf = cuts.get(term, term)
                doubt = bool(terms.doubts[leaf] & MAY_BE_POISON)
                steps.append((None, names.setdefault(leaf, len(names)), head.bits, doubt))
    return steps


def _repeated(steps: Cone, leaves: list[int]) -> list[int]:
    """The leaves that the root uses more than once."""
    uses = [0] * (len(steps) - 1) + [1]
    for place in reversed(range(len(steps))):
        if steps[place][0] is not None:
            for operand in steps[place][1:]:
                uses[operand] = min(uses[operand] + uses[place], 2)
    return [leaves[step[1]] for step, n in zip(steps, uses, strict=True) if not step[0] and n > 1]


def _evaluate(steps: Cone, leaf: Any, domain: type[Bits], count: int, *, settle: bool) -> Any:
    """The table may mark too many bits as undef. That is safe for AFTER, but would excuse too much
    in BEFORE; so there, `settle` keeps just one of the results that each operation allows."""
    values: list[Any] = []
    # Each NaN has a sign and a payload of its own. BEFORE may choose those that AFTER gets.
    nans = sum(_nan_type(head) is not None for head, *_ in steps)
    for head, *rest in steps:
        if head is None:
            values.append(leaf(*rest))
            continue
        operands = [values[place] for place in rest]
        if settle and head.name not in ("slice", "concat"):
            settled = 1 if head.name == "select" else len(operands)
            operands[:settled] = [Lanes(x.value, None, x.poison) for x in operands[:settled]]
        result = compute(head, operands, domain, count)
        if not settle and any(x.undef for x in operands):  # some choice of it may give poison
            for at, x in enumerate(operands):
                free = leaf(_CHOICES * len(values) + at, x.value.width, False).value
                operands[at] = Lanes(x.value ^ free & x.undef_bits(), None, x.poison)
            result = result.tainted(None, compute(head, operands, domain, count).poison)
        if type := _nan_type(head):
            free, nans = leaf(-(nans << 8 | type.bits), type.bits, False).value, nans - 1
            nan = free | infinity(type) | 1 << type.fraction_bits - 1
            value = is_nan(type, result.value).select(nan, result.value)
            result = Lanes(value, result.undef, result.poison)
        values.append(result)
    return values[-1]


def _nan_type(head: Head | None) -> FloatType | None:
    """The type of a float operation that may give any NaN: all but a change of sign."""
    type = head.types[0] if head and head.types and "sign-bit" not in head.traits else None
    if head and "hides-bfloat" in head.traits and head.bits == 16:
        return BFLOAT
    return type if isinstance(type, FloatType) else None


def _violation(head: Head | None, before: Lanes[Any], after: Lanes[Any], *, computed: bool) -> Any:
    """One bit a lane: whether `after` fails to refine `before`."""
    fixed = ~before.undef_bits()
    changed = ((before.value ^ after.value) & fixed).differs(0)
    if type := _nan_type(head):
        changed &= ~(is_nan(type, before.value) & is_nan(type, after.value))
    spoilt = after.poison_lanes() if computed else after.poison_lanes() & fixed.differs(0)
    return (changed | spoilt | (after.undef_bits() & fixed).differs(0)) & ~before.poison_lanes()


def _random_lanes(seed: int, bits: int, count: int) -> Lanes[Any]:
    rng, top = Random(seed * 4099 + bits), (1 << bits) - 1
    pools = [(rng.getrandbits(bits),), (rng.getrandbits(bits), rng.randrange(16)), (0, 1, top)]
    values = [
        rng.choice(pools[i % 3]) if i < 3 else rng.getrandbits(bits) >> rng.randrange(bits)
        for i in range(count)
    ]
    return Lanes(PythonBits(bits, [value & top for value in values]))
