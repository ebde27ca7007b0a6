"""Selects, phis and extracts whose result is known without choosing."""

from __future__ import annotations

from genxpy.framework import Rewriter, pattern
from genxpy.ir import (
    FALSE,
    TRUE,
    Compare,
    Constant,
    ExtractElement,
    ExtractValue,
    InsertElement,
    InsertValue,
    Instruction,
    IntType,
    MDNode,
    Phi,
    Poison,
    Select,
    Undef,
    Value,
)
from genxpy.passes.canonicalize.operands import are_equal, inverse_of, uniform

_MOST_PHIS = 16  # in a web of phis that is searched, which keeps an offer's time constant


def swap_weights(op: Instruction) -> None:
    """The two ways of a select or branch changed places, so its `!prof` weights must too."""
    node = op.metadata.get("prof")
    if node and len(node.operands) >= 3:
        *head, first, second = node.operands
        op.set_metadata("prof", MDNode([*head, second, first]))


@pattern(Select)
def select_on_constant(op: Select, rewrite: Rewriter) -> Value | None:
    """true ? x : y -> x; false ? x : y -> y. An undefined lane of the condition may be either."""
    c, x, y = op.operands
    lanes = c.lanes if isinstance(c, Constant) else None
    known = {lane for lane in lanes or () if not isinstance(lane, Undef)}
    return None if not lanes else x if known <= {TRUE} else y if known == {FALSE} else None


@pattern(Select)
def select_of_one_value(op: Select, rewrite: Rewriter) -> Value | None:
    """c ? x : x, c ? x : poison -> x. Not so for `undef`, as x may be poison, which is worse."""
    _, x, y = op.operands
    return x if are_equal(x, y) or type(y) is Poison else y if type(x) is Poison else None


@pattern(Select)
def select_on_equality(op: Select, rewrite: Rewriter) -> Value | None:
    """x == y ? x : y -> y; x != y ? x : y -> x. Equal floats and pointers can still differ."""
    test, x, y = op.operands
    if type(test) is not Compare or test.operands not in ((x, y), (y, x)):
        return None
    return {"eq": y, "ne": x}.get(test.predicate) if isinstance(x.type.scalar, IntType) else None


@pattern(Select)
def select_of_bits(op: Select, rewrite: Rewriter) -> Value | None:
    """c ? true : false -> c; c ? false : true -> ~c."""
    c, x, y = op.operands
    if c.type is not op.type:
        return None
    arms = (uniform(x), uniform(y))
    return c if arms == (1, 0) else rewrite.not_(c) if arms == (0, 1) else None


@pattern(Select)
def select_on_inverse(op: Select, rewrite: Rewriter) -> Value | None:
    """~c ? x : y -> c ? y : x."""
    c = inverse_of(op.operands[0])
    if c is None or not rewrite.can_use(c):
        return None
    op.set_operands((c, op.if_false, op.if_true))
    swap_weights(op)
    return op


@pattern(Select)
def select_of_select(op: Select, rewrite: Rewriter) -> Value | None:
    """c ? (c ? x : y) : z -> c ? x : z, and so for the other arm."""
    for arm in (1, 2):
        inner = op.operands[arm]
        if type(inner) is not Select or inner.condition is not op.condition:
            continue
        if rewrite.can_use(inner.operands[arm]):
            op.set_operand(arm, inner.operands[arm])
            return op
    return None


@pattern(Phi)
def phi_of_one_value(op: Phi, rewrite: Rewriter) -> Value | None:
    """phi(x, x, itself) -> x, also where phis only hand x round among themselves."""
    found = _sole_operand(op, {op})
    if found is None:
        return _only_source(op)
    # In a nest of loops the next phi out then has one value too. Going there at once saves handing
    # all the users on from each phi to the next.
    equal: set[Value] = {op}
    while type(found) is Phi and len(equal) < op.use_count:
        equal.add(found)
        outer = _sole_operand(found, equal)
        if outer is None or not rewrite.can_use(outer):
            break
        found = outer
    return found


def _sole_operand(op: Phi, ignored: set[Value]) -> Value | None:
    found = None
    for value in op.operands:
        if value in ignored:
            continue
        if found is not None and not are_equal(value, found):
            return None
        found = value
    return found or Undef(op.type)


def _only_source(op: Phi) -> Value | None:
    only, web, stack = None, {op}, [op]
    while stack:
        for value in stack.pop().operands:
            if type(value) is not Phi:
                if only is not None and value is not only:
                    return None
                only = value
            elif value not in web:
                if len(web) == _MOST_PHIS:
                    return None
                web.add(value)
                stack.append(value)
    return only


@pattern(ExtractElement, ExtractValue)
def extract_of_insert(op: ExtractElement | ExtractValue, rewrite: Rewriter) -> Value | None:
    """extract(insert(v, x, i), i) -> x."""
    inner = op.operands[0]
    if type(inner) is InsertElement:
        return inner.element if inner.index is op.operands[1] else None
    return inner.element if type(inner) is InsertValue and inner.detail == op.detail else None


PATTERNS = (
    select_on_constant,
    select_of_one_value,
    select_on_equality,
    select_of_bits,
    select_on_inverse,
    select_of_select,
    phi_of_one_value,
    extract_of_insert,
)
