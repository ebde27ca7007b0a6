"""At least one case for each of LLVM's own entries in the table."""

from itertools import permutations

from tests.semantics.cases import FLOATS, Case, call, width

INTEGERS = ["i1", "<4 x i5>", "<8 x i8>", "i16", "<4 x i32>", "i33", "<2 x i64>", "i128"]
REALS = ["<4 x half>", "<4 x bfloat>", "<4 x float>", "<2 x double>"]
BINARY = ["add", "sub", "mul", "udiv", "sdiv", "urem", "srem", "shl", "lshr", "ashr", "and", "or", "xor"]  # fmt: skip  # noqa: E501
RELATIONS = ["eq", "ne", "gt", "ge", "lt", "le"]
APPROXIMATE = ["exp", "exp2", "exp10", "log", "log2", "log10", "sin", "cos", "tan", "asin", "acos"]
APPROXIMATE += ["atan", "sinh", "cosh", "tanh"]


def like(type, element):
    return f"{type.split(' x ')[0]} x {element}>" if "<" in type else element


def integer_cases():
    for t in INTEGERS:
        for name in BINARY:
            yield Case(f"{name} {t} %a, %b", t, (t, t))
        for predicate in ["eq", "ne", *[s + r for s in "su" for r in RELATIONS[2:]]]:
            yield Case(f"icmp {predicate} {t} %a, %b", like(t, "i1"), (t, t))
        for sign in "su":
            for name in ("min", "max", "add.sat", "sub.sat", "shl.sat"):
                yield call(f"llvm.{sign}{name}", t, t, t)
            if width(t) > 1:
                result = like(t, "i8")
                yield call(f"llvm.{sign}cmp", result, t, t, overloads=(result, t))
        for name in ("abs", "ctlz", "cttz"):
            for poisons in ("false", "true"):
                yield call(f"llvm.{name}", t, t, extra=[f"i1 {poisons}"])
        for name in ("ctpop", "bitreverse", *["bswap"] * (width(t) % 16 == 0)):
            yield call(f"llvm.{name}", t, t)
        for name in ("fshl", "fshr"):
            yield call(f"llvm.{name}", t, t, t, t)
    yield call("llvm.expect", "i32", "i32", extra=["i32 1"])


def overflow_cases():
    for t in ("i5", "<4 x i8>", "i32", "i64"):
        for name in [sign + name for sign in "su" for name in ("add", "sub", "mul")]:
            for field, result in enumerate((t, like(t, "i1"))):
                yield (
                    call(f"llvm.{name}.with.overflow", f"{{{t}, {like(t, 'i1')}}}", t, t),
                    field,
                    result,
                )


def float_cases():
    for t in REALS:
        mask = like(t, "i1")
        for name in ("fadd", "fsub", "fmul", "fdiv", "frem"):
            yield Case(f"{name} {t} %a, %b", t, (t, t))
        yield Case(f"fneg {t} %a", t, (t,))
        for predicate in ["true", "false", "ord", "uno", *[o + r for o in "ou" for r in RELATIONS]]:
            yield Case(f"fcmp {predicate} {t} %a, %b", mask, (t, t))
        for name in (
            "fabs",
            "sqrt",
            "floor",
            "ceil",
            "trunc",
            "round",
            "roundeven",
            "rint",
            "nearbyint",
        ):
            yield call(f"llvm.{name}", t, t)
        for name in (
            "copysign",
            "minimum",
            "maximum",
            "minnum",
            "maxnum",
            "minimumnum",
            "maximumnum",
        ):
            yield call(f"llvm.{name}", t, t, t)
        for classes in (*[1 << bit for bit in range(10)], 0x3FF, 0x135):
            yield call("llvm.is.fpclass", mask, t, extra=[f"i32 {classes}"])
    # The host has no narrower fma, and rounds twice when it emulates one.
    for t in REALS[2:]:
        yield call("llvm.fma", t, t, t, t)


def approximate_cases():
    for t in ("float", "double"):
        yield from (call(f"llvm.{name}", t, t) for name in APPROXIMATE)
        yield from (call(f"llvm.{name}", t, t, t) for name in ("pow", "atan2"))
        yield call("llvm.powi", t, t, extra=["i32 3"], overloads=(t, "i32"))
        yield call("llvm.fmuladd", t, t, t, t)


def cast_cases():
    def cast(name, source, target):
        return Case(f"{name} {source} %a to {target}", target, (source,))

    for a, b in permutations(["i1", "i5", "i8", "i32", "i33", "i64", "i128"], 2):
        yield from (cast(n, a, b) for n in (["trunc"] if width(a) > width(b) else ["zext", "sext"]))
    for a, b in permutations(["i64", "<8 x i8>", "<2 x float>", "<64 x i1>", "<4 x half>"], 2):
        yield cast("bitcast", a, b)
    yield cast("bitcast", "<3 x i4>", "<2 x i6>")
    for a, b in permutations(FLOATS, 2):
        if width(a) != width(b) and (a, b) != ("double", "bfloat"):  # the host's library lacks it
            yield cast("fptrunc" if width(a) > width(b) else "fpext", a, b)
    for real in FLOATS:
        for whole in ("i8", "i16", "i32", "i64"):
            for sign in "su":
                yield cast(f"fpto{sign}i", real, whole)
                yield call(f"llvm.fpto{sign}i.sat", whole, real, overloads=(whole, real))
                if real != "bfloat" or width(whole) < 32:  # else the host rounds twice
                    yield cast(f"{sign}itofp", whole, real)
    yield cast("ptrtoint", "ptr", "i32")
    yield cast("ptrtoaddr", "ptr", "i64")
    yield cast("inttoptr", "i16", "ptr")
    struct = "{i8, [3 x {i16, i32}], i8}"
    yield Case(
        f"getelementptr {struct}, ptr %a, i16 %b, i32 1, i64 %c, i32 1",
        "ptr",
        ("ptr", "i16", "i64"),
    )
    yield Case("getelementptr i32, ptr %a, <2 x i8> %b", "<2 x ptr>", ("ptr", "<2 x i8>"))


def vector_cases():
    for t in ("<5 x i8>", "<4 x float>", "<8 x i1>"):
        count, element = t[1], t[5:-1]
        for condition in ("i1", like(t, "i1")):
            yield Case(f"select {condition} %a, {t} %b, {t} %c", t, (condition, t, t))
        yield Case(f"freeze {t} %a", t, (t,))
        yield Case(f"extractelement {t} %a, i3 %b", element, (t, "i3"))
        yield Case(f"insertelement {t} %a, {element} %b, i3 %c", t, (t, element, "i3"))
        mask = f"<3 x i32> <i32 {count}, i32 2, i32 7>"
        yield Case(f"shufflevector {t} %a, {t} %b, {mask}", f"<3 x {element}>", (t, t))
    for t in ("<7 x i8>", "<8 x i32>", "<4 x i1>"):
        for name in ("add", "mul", "and", "or", "xor", "smin", "smax", "umin", "umax"):
            yield call(f"llvm.vector.reduce.{name}", t[5:-1], t)
    for name in ("fmin", "fmax", "fminimum", "fmaximum"):
        yield call(f"llvm.vector.reduce.{name}", "float", "<4 x float>")
    for name in ("fadd", "fmul"):
        t = "<5 x float>"
        yield call(f"llvm.vector.reduce.{name}", "float", "float", t, overloads=(t,))


EXACT = {
    "integers": integer_cases,
    "floats": float_cases,
    "casts": cast_cases,
    "vectors": vector_cases,
}
