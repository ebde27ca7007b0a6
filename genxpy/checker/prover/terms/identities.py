"""The algebra's rules, as data. The tests prove each one against the table of operations."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from operator import add, mul

from genxpy.checker.prover.terms.rules import Rule, Rules
from genxpy.semantics.lanes import signed_value

_Flags = frozenset[Hashable]
_UNITS = {"add": 0, "or": 0, "xor": 0, "mul": 1, "and": -1}
_SHIFTS = ("shl", "lshr", "ashr")
_INVERSE_ORDERS = {
    "ueq": "one", "une": "oeq", "ult": "oge", "ule": "ogt",
    "ugt": "ole", "uge": "olt", "uno": "ord",
}  # fmt: skip


def _logarithm(number: int) -> int | None:
    return number.bit_length() - 1 if number.bit_count() == 1 else None


def _signed(bits: int) -> tuple[int, int]:
    return -1 << bits - 1, (1 << bits - 1) - 1


def _natural(bits: int) -> tuple[int, int]:
    return 0, _signed(bits)[1]


def _equalities() -> Iterator[Rule]:
    for op, unit in _UNITS.items():
        yield Rule(f"{op} x {unit}", "x")
        yield Rule(f"{op}[*] x {unit}", "x", when=lambda W: W > 1)
        yield Rule(f"{op} ({op} x C) D", f"{op} x ({op} C D)")
    yield Rule("add x 1", "xor x 1", when=lambda W: W == 1)
    yield Rule("sub[*] x 0", "x")
    yield Rule("sub x (mul y -1)", "add x y")
    yield Rule("sub x C", "add x (sub 0 C)")
    yield Rule("sub[nsw] x C", "add[nsw] x (sub 0 C)", when=lambda C, W: C != 1 << W - 1)
    yield Rule("sub 0 x", "mul x -1")
    yield Rule("sub[nsw] 0 x", "mul[nsw] x -1")
    for op in _SHIFTS:
        yield Rule(f"{op}[*] x 0", "x")
        yield Rule(f"{op}[*] x C", "poison", when=lambda C, W: C >= W)
    yield Rule(
        "shl[F] x C", "mul[F] x (shl 1 C)", when=lambda F, C, W: W - ("nsw" in F) > C
    )  # fmt: skip
    for op in _SHIFTS[1:]:
        yield Rule(
            f"{op}[F] ({op}[F] x C) D", f"{op}[F] x (add C D)", when=lambda C, D, W: C + D < W
        )
    yield Rule("urem x C", "and x (sub C 1)", when=lambda C: C.bit_count() == 1)
    yield Rule("udiv[F] x C", "lshr[F] x K", K=lambda C: _logarithm(C))
    yield Rule("sdiv[*] x 1", "x", when=lambda W: W > 1)
    yield from _compares()
    yield from _casts()
    yield Rule("select 1 x y", "x")
    yield Rule("select 0 x y", "y")
    yield Rule("select[F] (xor c 1) x y", "select[F] c y x")
    yield Rule("select c 1 0", "c", when=lambda W: W == 1)
    yield Rule("select c 0 1", "xor c 1", when=lambda W: W == 1)
    yield Rule("advance[*] p 0", "p")
    yield Rule(  # under `inbounds`, only steps in one direction add up
        "advance[F] (advance[F] p C) D",
        "advance[F] p (add C D)",
        when=lambda F, C, D, W: not F or C + D < 1 << W - 1,
    )
    yield Rule("llvm.genx.ssshl x 0", "x")
    yield Rule(
        "llvm.genx.uushl x:N C", "shl (zext x:N) C", when=lambda C, N, W: N < W and min(W, 32) > C
    )
    for name, extend in (("ssmul", "sext"), ("uumul", "zext")):
        yield Rule(
            f"llvm.genx.{name} x:N y",
            f"mul ({extend} x:N) ({extend} y:N)",
            when=lambda N, W: N < W,
        )


def _compares() -> Iterator[Rule]:
    """Every compare becomes `eq`, `ult`, `slt` or an ordered one, with a constant on the right."""
    yield Rule("icmp_ne[F] x:N y", "xor (icmp_eq[F] x:N y) 1")
    for sign, least, most in (("u", "0", "-1"), ("s", "MIN", "MAX")):
        less = f"icmp_{sign}lt"
        yield Rule(f"icmp_{sign}gt[F] x:N y", f"{less}[F] y:N x")
        yield Rule(f"icmp_{sign}ge[F] x:N y", f"xor ({less}[F] x:N y) 1")
        yield Rule(f"icmp_{sign}le[F] x:N y", f"xor ({less}[F] y:N x) 1")
        yield Rule(f"{less} x:N {most}", f"xor (icmp_eq x:N {most}) 1")
        yield Rule(f"{less} {least}:N x", f"xor (icmp_eq x:N {least}) 1")
    yield Rule("icmp_ult x:N 1", "icmp_eq x:N 0")
    yield Rule("icmp_slt x:N C", "icmp_eq x:N MIN", when=lambda C, N: C == (1 << N - 1) + 1)
    yield Rule("icmp_ult x:N MIN", "xor (icmp_slt x:N 0) 1")
    yield Rule(
        "icmp_ult C:N x", "xor (icmp_ult x:N (add C 1)) 1", when=lambda C, N: C + 1 != 1 << N
    )
    yield Rule(
        "icmp_slt C:N x", "xor (icmp_slt x:N (add C 1)) 1", when=lambda C, N: C + 1 != 1 << N - 1
    )
    yield Rule("icmp_eq x:1 1", "x")
    yield Rule("icmp_eq x:1 0", "xor x 1")
    yield Rule("icmp_eq (add:N x C) D", "icmp_eq x:N (sub D C)")
    yield Rule("icmp_eq (xor:N x C) D", "icmp_eq x:N (xor D C)")
    yield Rule("icmp_eq (sub:N x y) 0", "icmp_eq x:N y")
    yield Rule("icmp_eq (xor:N x y) 0", "icmp_eq x:N y")
    yield Rule("icmp_eq (zext:N x:M) C", "icmp_eq x:M C", when=lambda C, M: C < 1 << M)
    yield Rule(
        "icmp_eq (sext:N x:M) C",
        "icmp_eq x:M C",
        when=lambda C, M, N: signed_value(C, N) == signed_value(C % (1 << M), M),
    )
    yield Rule("fcmp_ogt[F] x:N y", "fcmp_olt[F] y:N x")
    yield Rule("fcmp_oge[F] x:N y", "fcmp_ole[F] y:N x")
    for unordered, inverse in _INVERSE_ORDERS.items():
        yield Rule(f"fcmp_{unordered}[F] x:N y", f"xor (fcmp_{inverse}[F] x:N y) 1")


def _casts() -> Iterator[Rule]:
    for outer, inner in (("zext", "zext"), ("sext", "zext"), ("sext", "sext")):
        yield Rule(f"{outer} ({inner}:N x:M)", f"{inner} x:M")
    yield Rule("zext (slice@0:N x:W)", "and x K", K=lambda N: (1 << N) - 1)
    yield Rule("trunc x:N", "slice@0 x:N")
    yield Rule("slice@0 x", "x")
    yield Rule("slice@A C:N", "K", K=lambda A, C: C >> A)
    yield Rule("slice@A undef:N", "undef")
    yield Rule("slice@A poison:N", "poison")
    yield Rule("slice@A (slice@B:N x:M)", "slice@K x:M", K=lambda A, B: A + B)
    for op in ("zext", "sext"):
        yield Rule(f"slice@A ({op}:N x:M)", "slice@A x:M", when=lambda A, W, M: A + W <= M)
        yield Rule(f"slice@0 ({op}:N x:M)", f"{op} x:M", when=lambda W, M: W > M)


def _kept_flags(op: str, flags: _Flags, first: int, second: int, bits: int) -> _Flags:
    """Of the flags that two steps both have, those that hold for their constants too."""
    combine, (low, high) = mul if op == "mul" else add, _signed(bits)
    holds = {
        "nuw": combine(first, second) < 1 << bits,
        "nsw": low <= combine(signed_value(first, bits), signed_value(second, bits)) <= high,
        "disjoint": not first & second,
    }
    return frozenset([flag for flag, kept in holds.items() if kept and flag in flags])


def _merging(op: str) -> Rule:
    return Rule(
        f"{op}[F] ({op}[G] x C) D",
        f"{op}[H] x ({op} C D)",
        H=lambda F, G, C, D, W: _kept_flags(op, F & G, C, D, W),
    )


def _refinements() -> Iterator[Rule]:
    for old in ("add[*] x undef", "sub[*] x undef", "sub[*] undef x", "xor x undef"):
        yield Rule(old, "undef")
    yield Rule("add[*] (sub[*] x y) y", "x")
    yield Rule("add[*] (mul[*] x -1) x", "0")
    yield Rule("sub[*] x x", "0")
    yield Rule("sub[*] x (sub[*] x y)", "y")
    yield Rule("sub[*] (add[*] x y) y", "x")
    yield Rule("mul[*] x 0", "0")
    yield Rule("mul[*] x undef", "0")
    for op, dual, decisive in (("and", "or[*]", "0"), ("or[*]", "and", "-1")):
        for other in (decisive, "undef", "(xor x -1)"):
            yield Rule(f"{op} x {other}", decisive)
        yield Rule(f"{op} x x", "x")
        yield Rule(f"{op} ({dual} x y) x", "x")
    yield Rule("and (and x y) x", "and x y")
    yield Rule("or[*] (or[F] x y) x", "or[F] x y")
    yield from map(_merging, ("add", "mul", "or"))
    yield Rule("xor x x", "0")
    yield Rule("xor (xor x -1) x", "-1")
    yield Rule("xor (xor x y) y", "x")
    for op in _SHIFTS:
        yield Rule(f"{op}[*] 0 x", "0")
    yield Rule("ashr[*] -1 x", "-1")
    for op in _SHIFTS:
        twice = f"{op}[F] ({op}[G] x C) D"
        yield Rule(
            twice, f"{op}[H] x (add C D)", when=lambda C, D, W: C + D < W, H=lambda F, G: F & G
        )
        past = "ashr x K" if op == "ashr" else "0"
        yield Rule(twice, past, when=lambda C, D, W: C + D >= W, K=lambda W: W - 1)
    for op, itself in (("udiv[*]", "1"), ("sdiv[*]", "1"), ("urem", "0"), ("srem", "0")):
        yield Rule(f"{op} 0 x", "0")
        yield Rule(f"{op} x x", itself)
    yield Rule("sdiv[*] x -1", "mul[nsw] x -1")
    yield Rule("srem x 1", "0")
    yield Rule("srem x -1", "0")
    yield Rule("icmp_eq[*] x:N x", "1")
    for less, least, most in (("icmp_ult[*]", "0", "-1"), ("icmp_slt[*]", "MIN", "MAX")):
        for operands in ("x:N x", f"x:N {least}", f"{most}:N x"):
            yield Rule(f"{less} {operands}", "0")
    yield Rule("fcmp_true[*] x:N y", "1")
    yield Rule("fcmp_false[*] x:N y", "0")
    yield Rule("select[*] 1 x y", "x")
    yield Rule("select[*] 0 x y", "y")
    yield Rule("select[*] c x x", "x")
    yield Rule("select[*] (icmp_eq[*] x:W y) x y", "y")
    yield Rule("select[F] c (select[*] c x z) y", "select[F] c x y")
    yield Rule("select[F] c x (select[*] c z y)", "select[F] c x y")
    yield Rule("slice@A (zext[*]:N x:M)", "0", when=lambda A, M: A >= M)
    for op in ("zext", "trunc"):
        yield Rule(f"slice@A ({op}[F]:N x:M)", f"slice@A ({op}:N x:M)", when=lambda F: F)
    for op in ("zext", "sext"):
        yield Rule(f"{op}[*] (zext[F]:N x:M)", "zext x:M", when=lambda F: F)
        yield Rule(f"{op}[*] undef:N", "0")
    yield Rule("fneg[*] (fneg[*] x)", "x")
    yield Rule("fneg[*] undef", "undef")
    yield Rule("flagged[*] x", "x")


def _readings() -> Iterator[Rule]:
    yield Rule("sext (slice@0:N x:W)", "x", x=lambda N: _signed(N))
    yield Rule("and x C", "x", when=lambda C: (C + 1).bit_count() == 1, x=lambda C: (0, C))
    yield Rule("sext x:N", "zext x:N", x=lambda N: _natural(N))
    yield Rule("zext[*] x:N", "sext x:N", x=lambda N: _natural(N))
    for unsigned, signed in (("udiv", "sdiv"), ("urem", "srem")):
        yield Rule(
            f"{unsigned} x y", f"{signed} x y", x=lambda W: _natural(W), y=lambda W: _natural(W)
        )
    for op in ("lshr", "ashr"):
        yield Rule(
            f"{op} x C", "sdiv x (shl 1 C)", when=lambda C, W: C < W - 1, x=lambda W: _natural(W)
        )
    yield Rule(
        "and x C",
        "srem x (add C 1)",
        when=lambda C, W: (C + 1).bit_count() == 1 and C + 1 < 1 << W - 1,
        x=lambda W: _natural(W),
    )
    yield Rule(
        "ashr (llvm.genx.ssmad (lshr x A) B x) C",
        "sdiv x (shl 1 C)",
        when=lambda A, B, C, W: A == W - 1 > C and B + 1 == 1 << C,
    )
    yield Rule(
        "concat (mul:N x y) (add (llvm.genx.smulh x y) (and (ashr x C) y))",
        "mul (zext x:N) (sext y:N)",
        when=lambda C, N: C == N - 1,
    )
    yield from _widenings()


def _widenings() -> Iterator[Rule]:
    """Narrow arithmetic as the wide arithmetic that it stands for."""
    both = "(sext x:N) (sext y:N)"
    for op in ("add", "sub", "mul"):
        yield Rule(
            f"sext ({op}[F]:N x y)",
            f"{op} {both}",
            when=lambda F, N, W: {"nsw"} >= F and 2 * N <= W,
            result=lambda N: _signed(N),
        )
    for op in ("and", "or[F]", "xor", "llvm.smin", "llvm.smax", "llvm.umin", "llvm.umax"):
        yield Rule(f"sext ({op}:N x y)", f"{op} {both}")
    for op in ("sdiv[F]", "srem"):
        yield Rule(
            f"sext ({op}:N x y)", f"{op} {both}", x=lambda N: (1 + _signed(N)[0], _signed(N)[1])
        )
    for op in ("udiv[F]", "urem"):
        yield Rule(
            f"sext ({op}:N x y)", f"{op} {both}", x=lambda N: _natural(N), y=lambda N: _natural(N)
        )
    yield Rule("sext (ashr[F]:N x C)", "ashr[F] (sext x:N) C", when=lambda C, N: C < N)
    yield Rule(
        "sext (lshr[F]:N x C)",
        "lshr[F] (sext x:N) C",
        when=lambda C, N: C < N,
        x=lambda N: _natural(N),
    )
    yield Rule("sext (select:N c x y)", f"select c {both}")
    for op in ("icmp_eq", "icmp_ult", "icmp_slt"):
        yield Rule(f"{op} x:N y", f"{op} (sext:K x:N) (sext y:N)", K=lambda N: 2 * N)


EQUALITIES = Rules(_equalities())
"""These keep a term's meaning exactly: its value, and when it is undef or poison."""
REFINEMENTS = Rules(_refinements())
"""These may make a term more defined, so they are for BEFORE alone."""
ALTERNATIVES = Rules([Rule("zext[nneg] x:N", "sext x:N")])
"""Refinements that are no simpler, and so are tried only where AFTER has their form."""
READINGS = Rules(_readings())
"""These may make a term less defined, so they are for AFTER alone. Most rest on its ranges."""
