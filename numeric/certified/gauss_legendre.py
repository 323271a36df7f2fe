"""Gauss-Legendre quadrature on panels that are halved until a proved error bound is met.

If |f| <= M in the ellipse whose foci are a panel's ends and whose semi-axes add up to rho times
its radius r, then n nodes err by at most 64 r M/(15 (rho^2 - 1) rho^(2 n - 2)): Trefethen,
Approximation Theory and Approximation Practice, theorem 19.3.
"""

import heapq
import math
from functools import lru_cache
from itertools import count
from operator import add, mul
from typing import Protocol

from flint import acb, arb, ctx

from numeric.certified import balls
from numeric.certified.precision import flint_precision
from symbolic.budget import check_time

_ALMOST_ZERO = arb((1, -(2**60)))
"""As a tolerance, 0 itself would never be met."""
_RHOS = (2.6, 5, 16, 128, 2**14)
_WORTH_A_BOUND = 24
"""A wider ellipse is tried only for a panel that needs more nodes than this."""


class Integrand(Protocol):
    def bound(self, z: acb) -> acb:
        """Its values, which are finite only if it is holomorphic throughout z."""

    def height(self, x: arb) -> arb:
        """Its values on a wide ball."""

    def values(self, places: list[arb]) -> list[arb]: ...


@lru_cache(maxsize=64)
def legendre_rule(size: int, bits: int) -> tuple[list[arb], list[arb]]:
    """The positive half of an even number of nodes in (-1, 1), and their weights."""
    half = []
    with flint_precision(bits):
        for k in range(size // 2):
            check_time(0)  # The rule is kept, so only its first user would pay.
            half.append(arb.legendre_p_root(size, k, weight=True))
    return [x for x, _ in half], [weight for _, weight in half]


def integrate(f: Integrand, low: arb, high: arb, goal: int, size: arb, most_work: int) -> arb:
    """To `goal` bits of `size` or of the largest panel, if so many values of f are enough."""
    scale, serials = arb(2) ** -goal, count()
    tolerance = (size * scale).abs_upper().max(_ALMOST_ZERO)
    most_nodes = min(goal * 2 // 5 + 16, goal * 2 // 9 + 40)
    total, work = arb(0), 0
    # The panel that may matter most comes first, so that it sets the tolerance for the others.
    panels = [(0.0, next(serials), low, high, balls.UNKNOWN)]
    while panels:
        check_time()
        _, _, a, b, value = heapq.heappop(panels)
        if work < most_work and not (value.is_finite() and value.rad() <= tolerance):
            better, nodes = _by_gauss(f, (a + b) / 2, (b - a) / 2, tolerance, most_nodes)
            work += nodes + 4
            if better.is_finite():
                value = better
            elif a < (middle := _middle(a, b)) < b:
                for left, right in (a, middle), (middle, b):
                    rough = (right - left) * f.height(left.union(right))
                    doubt = _log2(rough.rad()) if rough.is_finite() else math.inf
                    if rough.is_finite():
                        tolerance = tolerance.max(rough.abs_lower() * scale)
                    heapq.heappush(panels, (-doubt, -next(serials), left, right, rough))
                continue
            else:
                value = (b - a) * f.height(a.union(b))
        if not value.is_finite():
            return balls.UNKNOWN
        total += value
        tolerance = tolerance.max(value.abs_lower() * scale)
    return total


def _middle(a: arb, b: arb) -> arb:
    """Of the orders of magnitude, if the panel spans several."""
    is_long = (a > 0 and 6 * a < b) or (b < 0 and a < 6 * b)
    return ((a * b).sqrt() * a.sgn() if is_long else (a + b) / 2).mid()


def _by_gauss(
    f: Integrand, middle: arb, radius: arb, tolerance: arb, most_nodes: int
) -> tuple[arb, int]:
    """The integral over one panel, or `UNKNOWN`; and the number of nodes."""
    best, needed = None, math.inf
    for rho in _RHOS:
        box = _box(rho) * radius + middle
        if not (values := f.bound(box)).is_finite():
            break
        error = values.abs_upper() * radius.abs_upper() * 6  # Over 64 rho^2/(15 (rho^2 - 1)).
        if (nodes := _log2(error / tolerance) / (2 * math.log2(rho))) >= needed:
            break
        best, needed = (rho, error), nodes
        if needed <= _WORTH_A_BOUND:
            break
    if best is None or needed > most_nodes:
        return balls.UNKNOWN, 0
    size = math.ceil(max(needed, 1))
    size += -size % max(2, 1 << size.bit_length() >> 3)  # Few distinct rules: nodes are costly.
    offsets, weights = legendre_rule(size, ctx.prec + -ctx.prec % 64)
    shifts = [offset * radius for offset in offsets]
    heights = f.values([*map(middle.__add__, shifts), *map(middle.__sub__, shifts)])
    total = sum(map(mul, weights, map(add, heights, heights[size // 2 :])), arb(0)) * radius
    return total + arb(0, 1) * best[1] / arb(best[0]) ** (2 * size), size


@lru_cache
def _box(rho: float) -> acb:
    """It holds the ellipse with foci -1 and 1."""
    r = arb(rho)
    return acb(arb(0, ((r + 1 / r) / 2).upper()), arb(0, ((r - 1 / r) / 2).upper()))


def _log2(x: arb) -> float:
    """Roughly."""
    top = x.abs_upper()
    return -math.inf if top.is_zero() else float(top.log()) / math.log(2)
