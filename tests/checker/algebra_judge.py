"""Proves one rule of the prover's algebra, by trying every case on the table of operations."""

from itertools import chain, combinations, product

from genxpy.checker.prover.solving.evaluation import compute
from genxpy.checker.prover.terms.graph import Kind, Terms
from genxpy.checker.prover.terms.rules import build
from genxpy.ir import HALF, I1, DataLayout
from genxpy.semantics.lanes import Lanes, signed_value
from genxpy.semantics.python_bits import PythonBits

# Zeros, denormals, neighbours of one, the largest numbers, infinities and NaNs, of both signs.
HALVES = [s | n for s in (0, 0x8000) for n in (0, 1, 0x3C00, 0x3C01, 0x7BFF, 0x7C00, 0x7E00)]
FLAGS = {
    **dict.fromkeys(("add", "sub", "mul", "shl", "trunc"), ("nsw", "nuw")),
    **dict.fromkeys(("lshr", "ashr", "udiv", "sdiv"), ("exact",)),
    "or": ("disjoint",),
    "zext": ("nneg",),
    "icmp": ("samesign",),
}
MOST_CASES = 5000  # of the variables of one instance; a rule with many of them gets fewer bits


def subsets(items):
    return [frozenset(c) for n in range(len(items) + 1) for c in combinations(items, n)]


def is_constant(part):
    return len(part.name) == 1 and part.name.isupper()


def with_named_flags(pattern, names):
    """`[*]` as a flag variable of its own."""
    flags = f"F{next(names)}" if pattern.flags == "*" else pattern.flags
    operands = tuple(with_named_flags(part, names) for part in pattern.operands)
    return pattern._replace(flags=flags, operands=operands)


def is_typed(part, known):
    """Whether the widths make an operation of it."""
    bits, operands = known[part.width], [known[x.width] for x in part.operands]
    if part.name in ("zext", "sext"):
        return bits > operands[0]
    if part.name == "trunc":
        return bits < operands[0]
    if part.name == "slice":
        return known[part.first] + bits <= operands[0]
    if part.name == "concat":
        return bits == sum(operands)
    return bits == 1 if part.name[1:4] == "cmp" else True


def shapes(pattern):
    """Each choice of widths, first bits and flags."""
    parts = list(pattern.walk())
    floats = pattern.name.startswith("f") and pattern.name != "flagged"
    leaves = {part.width for part in parts if not part.operands}
    choices = {}
    for part in parts:
        if floats:
            choices[part.width] = [1 if part.name.startswith("fcmp") else 16]
        else:
            choices[part.width] = (1, 2, 3, 4) if part.width in leaves else (1, 2, 3, 4, 6, 8)
        if part.first:
            choices[part.first] = range(4)
        if part.flags.isupper():
            choices[part.flags] = subsets(FLAGS.get(part.name.split()[0], ()))
    choices |= {"0": [0], "1": [1]}
    for values in product(*choices.values()):
        known = dict(zip(choices, values, strict=True))
        if all(is_typed(part, known) for part in parts):
            yield known


def leaves_below(terms, term):
    """Each use of a variable or of `undef`."""
    head, *operands = terms.nodes[term]
    if head.kind in (Kind.INPUT, Kind.UNDEF):
        return [term]
    return [leaf for operand in operands for leaf in leaves_below(terms, operand)]


def evaluate(terms, term, values, count):
    if term in values:
        return values[term]
    head, *operands = terms.nodes[term]
    assert head.kind is not Kind.OPERATION or head.meaning, f"{head.name} has no meaning"
    return compute(head, [evaluate(terms, x, values, count) for x in operands], PythonBits, count)


def outcomes(terms, term, variables, cases):
    """For each case, the results over every value of `undef`. `None` is poison, or worse."""
    undefs = [x for x in dict.fromkeys(leaves_below(terms, term)) if x not in variables]
    found = [set() for _ in cases]
    for chosen in product(
        *[range(1 << min(terms.bits(x), 16)) if terms.bits(x) < 16 else HALVES for x in undefs]
    ):
        values = {}
        for leaf, column in zip(
            [*variables, *undefs], zip(*[case + chosen for case in cases], strict=True), strict=True
        ):
            poison = PythonBits(1, [int(n is None) for n in column])
            values[leaf] = Lanes(
                PythonBits(terms.bits(leaf), [n or 0 for n in column]), None, poison
            )
        result = evaluate(terms, term, values, len(cases))
        for each, value, poison in zip(
            found, result.value.values, result.poison_lanes().values, strict=True
        ):
            each.add(None if poison else value)
    return found


def refines(more_defined, less_defined):
    return None in less_defined or more_defined <= less_defined


def is_within(number, limits, bits):
    return (
        number is None
        or limits[0] <= (signed_value(number, bits) if limits[0] < 0 else number) <= limits[1]
    )


def faults(rule, kind):
    """Describes each case in which a rule is wrong, as an `equality`, `refinement` or `reading`."""
    terms, fired = Terms(DataLayout()), False
    pattern = with_named_flags(rule.old, iter(range(9)))
    parts = list(pattern.walk())
    types = (HALF, HALF) if pattern.name == "fneg" else (I1, HALF, HALF)
    root = terms.operation("fneg" if pattern.name == "fneg" else "fcmp oeq", types)
    for shape in shapes(pattern):
        names = {p.name: shape[p.width] for p in parts if p.is_variable}
        variables = {name: terms.input(name, bits) for name, bits in names.items()}
        columns = [[*(HALVES if bits == 16 else range(1 << bits)), None] for bits in names.values()]
        cases = list(product(*columns))
        constants = {p.name: range(1 << shape[p.width]) for p in parts if is_constant(p)}
        for values in product(*constants.values()) if len(cases) <= MOST_CASES else ():
            known = {**shape, **variables, **dict(zip(constants, values, strict=True))}
            if not rule.admits(known):
                continue
            fired, place = (
                True,
                f"{rule} with { ({k: v for k, v in known.items() if k not in names}) }",
            )
            old, new = (build(terms, p, known, terms.term, root) for p in (pattern, rule.new))
            if terms.bits(old) != terms.bits(new):
                yield f"{place}: the widths differ"
            yield from (f"{place}: {fault}" for fault in chain(
                use_faults(terms, old, new, kind, variables.values()),
                value_faults(terms, (old, new), kind, variables, cases, rule.limits(known)),
            ))  # fmt: skip
    if not fired:
        yield f"{rule} never applies"


def use_faults(terms, old, new, kind, variables):
    """Each use of a variable that is undef may see another value. The search guards readings."""
    for variable in variables if kind != "reading" else ():
        had, has = (leaves_below(terms, term).count(variable) for term in (old, new))
        if has > max(had, 1) or (kind == "equality" and has < had and (has or had > 1)):
            yield f"a variable is used {has} times, and was {had}"


def value_faults(terms, pair, kind, variables, cases, limits):
    old, new = (outcomes(terms, term, list(variables.values()), cases) for term in pair)
    for case, was, now in zip(cases, old, new, strict=True):
        values = dict(zip(variables, case, strict=True))
        widths = {name: terms.bits(term) for name, term in variables.items()}
        if "result" in limits:
            values["result"], widths["result"] = min(now), terms.bits(pair[1])
        if all(is_within(values[name], each, widths[name]) for name, each in limits.items()):
            forward, backward = refines(now, was), refines(was, now)
            if not {"refinement": forward, "reading": backward}.get(kind, forward and backward):
                yield f"{values} gives {now}, and gave {was}"
