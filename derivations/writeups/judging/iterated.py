"""Double and triple integrals in floats, where a certified value takes too long or is not found."""

import math
from functools import cache
from itertools import pairwise

from flint import arb

from derivations.writeups.shapes import has, nodes_of
from numeric.certified.interpreter import Point
from numeric.certified.precision import flint_precision
from numeric.witnesses.floats import Floats
from symbolic.tree import nodes as tree
from symbolic.tree.nodes import Expr

_ORDERS = {2: (12, 20, 40), 3: (10, 16, 24)}
"""How many points to take along each axis, by the number of axes."""
_SETTLED = 1e-8


def depth_of(expr: Expr) -> int:
    return max((1 + depth_of(node.body) for node in nodes_of(expr, tree.Integral)), default=0)


def is_iterated(expr: Expr) -> bool:
    return has(expr, tree.Integral) and not has(expr, tree.Apply) and depth_of(expr) in _ORDERS


def estimate(closed: Expr) -> arb | None:
    """A ball that should hold the value, if two orders of Gauss's rule agree on it."""
    last = math.nan
    for order in _ORDERS.get(depth_of(closed), ()):
        value = _Cubature(order).function(closed)({})
        if abs(value - last) < (radius := _SETTLED * (abs(value) + _SETTLED)):
            return arb(value, radius)
        last = value
    return None


@cache
def _rule(order: int) -> list[tuple[float, float]]:
    """Places and weights on [-1, 1], after x = sin(pi u/2), which smooths a root at either end."""
    with flint_precision(64):
        roots = [arb.legendre_p_root(order, k, weight=True) for k in range(order)]
    angles = ((float(u) * math.pi / 2, float(weight) * math.pi / 2) for u, weight in roots)
    return [(math.sin(angle), weight * math.cos(angle)) for angle, weight in angles]


class _Cubature(Floats):
    def __init__(self, order: int) -> None:
        super().__init__()
        self.rule = _rule(order)

    def binder(self, node: tree.Binder, point: Point) -> float:
        if not isinstance(node, tree.Integral):
            return super().binder(node, point)
        low, high = (self.compiled(end)(point) for end in (node.lower, node.upper))
        body, inner, total = self.compiled(node.body), dict(point), 0.0
        for start, end in pairwise([low, *[0.0] * (low * high < 0), high]):  # |x| has a corner.
            half = (end - start) / 2
            for place, weight in self.rule:
                inner[node.variable.name] = start + half * (1 + place)
                total += half * weight * body(inner)
        return total
