"""Finding where a series or an integral has no value, further out than any sample goes."""

import math
from contextlib import suppress
from fractions import Fraction

from flint import arb

from numeric.certified import balls
from numeric.certified.failures import Diverges, Undefined, Unsupported
from numeric.certified.interpreter import Point, infinite_sign
from numeric.certified.precision import flint_precision
from numeric.certified.reals import REALS
from symbolic.statements.domain import conditions_of
from symbolic.tree import nodes as tree
from symbolic.tree.traversal import free_symbols, has_node

_REACH = 2**200
_BITS = 256
_TESTS = 2000


def has_hole(node: tree.Binder, point: Point) -> bool:
    """Whether its body is seen to be undefined at a whole number; in an integral, between two."""
    if not isinstance(node, tree.Sum | tree.Product | tree.Integral):
        return False
    name, is_integral = node.variable.name, isinstance(node, tree.Integral)
    needs = conditions_of(node.body, () if is_integral else {name}, with_ranges=False)
    needs = tuple(c for c in needs if name in free_symbols(c) and not has_node(c, tree.Binder))
    with flint_precision(_BITS):
        low, high = (_end(end, point) for end in (node.lower, node.upper))
        if low is None or high is None:
            return False
        low, high = sorted([low, high]) if is_integral else (low, high)
        inside = math.ceil(low), math.floor(high)
        return any(_fails_within(c, name, point, inside, is_integral) for c in needs)


def _end(end: tree.Expr, point: Point) -> Fraction | None:
    if sign := infinite_sign(end):
        return Fraction(sign * _REACH)
    with suppress(Unsupported):
        value = balls.ball(REALS.compiled(end)(point))
        return balls.fraction(value.mid()) if value.is_finite() else None
    return None


def _fails_within(
    need: tree.Expr, name: str, point: Point, ends: tuple[int, int], is_integral: bool
) -> bool:
    """Halves each stretch where balls leave the condition open."""
    test, stretches = REALS.compiled_test(need), [ends]
    for _ in range(_TESTS):
        if not stretches:
            break
        low, high = stretches.pop()
        if high - low < is_integral:
            continue
        place = Fraction(low) if low == high else arb(low).union(high)
        try:
            truth = test({**point, name: place})
        except (Undefined, Diverges, Unsupported):
            continue
        if truth is False:
            return True
        if truth is None and high - low > is_integral:
            middle = (low + high) // 2
            stretches += [(middle + (not is_integral), high), (low, middle)]
    return False
