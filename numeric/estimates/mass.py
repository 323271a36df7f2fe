"""Finding where an integrand's mass lies, and cutting its range to suit.

Samples can miss a narrow peak, so the search goes by bounds. A panel is halved until the bound
on a complex box around it is near the samples inside it, or is too small to matter.
"""

import heapq
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import pairwise

from flint import acb, arb
from mpmath import mp, mpf

from numeric.certified import formal
from numeric.certified.analytic import NOWHERE, bound_near
from numeric.certified.breakpoints import rough_places, simplest_number
from numeric.certified.failures import Unsupported
from numeric.certified.interpreter import Point, infinite_sign
from numeric.certified.precision import mpmath_precision
from numeric.estimates import quadrature
from numeric.estimates.multiprecision import Failure, Floats, to_ball, to_float
from numeric.estimates.quadrature import END_PRECISION, Function, Method, Rule
from symbolic.tree import nodes as tree
from symbolic.tree.traversal import walk

_MAX_PANELS = 3000
_STEPS = {"Abs", "Min", "Max", "sign", "Heaviside", "floor", "ceiling", "frac", "Mod"}
_STEPS |= {"gcd", "lcm", "KroneckerDelta"}
_OCTAVES = 64
"""How far the search for mass goes towards infinity, or towards a singular end."""


def has_steps(expr: tree.Expr) -> bool:
    """Whether it may change its formula from place to place, so that samples can mislead."""
    return any(
        isinstance(node, tree.Piecewise)
        or (isinstance(node, tree.Call) and node.function in _STEPS)
        for node in walk(expr)
    )


def integral_methods(
    floats: Floats, f: Function, node: tree.Integral, point: Point
) -> Iterator[Method]:
    with mpmath_precision(END_PRECISION * mp.prec):
        lower, upper = (
            mp.inf * infinite_sign(end) if infinite_sign(end) else floats.compiled(end)(point)
            for end in (node.lower, node.upper)
        )
    survey = _Survey(f, node, point)
    survey.cover(*sorted([lower, upper]))
    for rule in (quadrature.fejer, quadrature.gauss):
        yield partial(survey.integral, rule, 1 if lower < upper else -1)


class _Survey:
    def __init__(self, f: Function, node: tree.Integral, point: Point) -> None:
        self.f, self.node, self.point = f, node, point
        self.has_bounds = True
        self.size = mpf(0)
        """The most that a panel has been seen to hold."""
        self.panels: list[tuple[mpf, mpf]] = []
        self.slivers: list[tuple[mpf, mpf]] = []
        """Each is an end where the integrand is singular, and a signed width."""
        self.tails: list[mpf] = []

    def cover(self, low: mpf, high: mpf) -> None:
        nearest = max([1, *(2 * abs(x) for x in (low, high) if mp.isfinite(x))])
        low, high = (x if mp.isfinite(x) else self.tail(nearest * mp.sign(x)) for x in (low, high))
        stretches = pairwise([low, *self.cuts(low, high), high])
        self.divide([(self.trimmed(a, b), self.trimmed(b, a)) for a, b in stretches])

    def on_box(self, box: acb) -> acb:
        try:
            return bound_near(self.node.body, {**self.point, self.node.variable.name: box})
        except Unsupported:
            self.has_bounds = False
            return NOWHERE

    def is_smooth(self, x: arb) -> bool:
        return bool(self.on_box(acb(x)).is_finite())

    def most(self, a: mpf, b: mpf, height: float = 0) -> mpf:
        """What a panel might hold, going by a box around it. Infinite if it is rough there."""
        half = to_ball(abs(b - a) / 2)
        box = acb(arb(to_ball((a + b) / 2), half * (1 + height)), arb(0, half * height))
        bound = self.on_box(box).abs_upper()
        return to_float(bound) * abs(b - a) if bound.is_finite() else mp.inf

    def seen(self, a: mpf, b: mpf) -> mpf:
        """What a panel seems to hold, going by samples."""
        masses = [mpf(0)]
        for t in (0.31, 0.52, 0.73):
            with suppress(Failure):
                masses.append(abs(self.f(a + (b - a) * t) * (b - a)))
        self.size = max(self.size, *masses)
        return max(masses)

    def last_rise(self, places: list[mpf]) -> int:
        """The index of a place after which each octave is smooth, and holds less than the last."""
        masses = [self.most(a, b) for a, b in pairwise(places)]
        if self.has_bounds and min(masses[24:32]) == mp.inf and has_steps(self.node.body):
            raise Failure  # The kinks never end.
        rises = [k + 3 for k, (a, b) in enumerate(pairwise(masses)) if not b < a * 1.01 and b]
        steep = [
            k + 1
            for k, octave in enumerate(pairwise(places))
            if self.most(*octave, height=0.25) > masses[k] * 2 ** (mp.prec // 4)
        ]
        # A run that lasts to the end is the integrand's nature, and no place to cut at.
        ends = (k for run in (rises, steep) for k in run if k < len(masses) and k + 1 not in run)
        return max(ends, default=0)

    def tail(self, start: mpf) -> mpf:
        places = [start * 2**k for k in range(_OCTAVES)]
        # What dies away within a few octaves is better left to plain panels.
        near = places[self.last_rise(places) :][:8]
        least = max(self.seen(a / 2, a) for a in near[:2]) * mp.eps
        ends = (a for a, b in pairwise(near) if self.most(a, b) < least)
        self.tails.append(next(ends, near[0]))
        return self.tails[-1]

    def cuts(self, a: mpf, b: mpf) -> list[mpf]:
        places = rough_places(self.is_smooth, to_ball(a), to_ball(b))
        self.has_bounds &= places is not None
        return [self.located(x) for x in places or [] if to_ball(a) < x < to_ball(b)]

    def located(self, place: arb) -> mpf:
        with mpmath_precision(END_PRECISION * (bits := mp.prec)):
            if (guess := simplest_number(place)) is not None:
                return to_float(formal.to_value(guess))
        with mpmath_precision(4 * bits + 64):  # Next to a singularity, every bit of it counts.
            closer = rough_places(self.is_smooth, place.lower(), place.upper(), 4 * bits)
            return to_float(closer[0] if closer else place)

    def trimmed(self, end: mpf, other: mpf) -> mpf:
        """An end of a stretch, less a sliver if the integrand is not analytic there."""
        step = (other - end) / 4
        if self.most(end - step * 2**-40, end + step * 2**-40) < mp.inf:
            return end
        step /= 2 ** self.last_rise([end + step / 2**k for k in range(_OCTAVES)])
        self.slivers.append((end, step))
        return end + step

    def divide(self, stretches: list[tuple[mpf, mpf]]) -> None:
        """Cut the stretches into panels, looking first at the one that may hold the most."""
        pending: list[tuple[mpf, mpf, mpf]] = []

        def add(a: mpf, b: mpf) -> None:
            most, seen = self.most(a, b, height=0.5), self.seen(a, b)
            if self.has_bounds and most > seen * 2 ** (mp.prec // 4):
                heapq.heappush(pending, (-most, a, b))
            else:
                self.panels.append((a, b))

        for stretch in stretches:
            add(*stretch)
        while pending and -pending[0][0] > self.size * mp.eps:
            if len(pending) + len(self.panels) > _MAX_PANELS:
                raise Failure
            _, a, b = heapq.heappop(pending)
            add(a, (a + b) / 2)
            add((a + b) / 2, b)

    def integral(self, rule: Rule, direction: int) -> mpf:
        f, size = self.f, self.size
        tolerance = size * mp.eps
        parts = []
        for a, b in self.panels:
            if (most := self.most(a, b)) > tolerance:
                with quadrature.enough_bits(most, tolerance):
                    parts.append(quadrature.integrate(f, a, b, rule, tolerance))
        parts += [quadrature.towards_point(f, *sliver, rule, size) for sliver in self.slivers]
        for edge in self.tails:
            far = [f(edge + mp.sign(edge) * (200 + k * mp.euler)) for k in range(40)]
            swings = min(far) < 0 < max(far) and max(far) > tolerance
            tail = quadrature.swinging_tail if swings else quadrature.towards_infinity
            parts.append(tail(f, edge, rule, size))
        return direction * mp.fsum(parts)
