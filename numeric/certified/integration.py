"""Rigorous integrals.

The range is cut where the integrand is not analytic. Next to a cut, and out to infinity, an
expansion of the integrand is integrated term by term. Arb's integrator covers the rest.
"""

from __future__ import annotations

import math
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise

from flint import acb, arb, ctx

from numeric.certified import balls, formal
from numeric.certified.analytic import NOWHERE, bound_near
from numeric.certified.asymptotics.expansions import Approach, exact_point
from numeric.certified.asymptotics.scales import TooCoarse
from numeric.certified.asymptotics.tails import tail_integral
from numeric.certified.balls import UNKNOWN, Value
from numeric.certified.breakpoints import rough_places, simplest_number
from numeric.certified.failures import Diverges, Undefined, Unsupported
from numeric.certified.formal import FORMALS, Number, to_ball
from numeric.certified.hoisting import hoisted
from numeric.certified.interpreter import Point, infinite_sign, refuse
from numeric.certified.parity import parity
from numeric.certified.precision import flint_precision
from numeric.certified.reals import REALS
from symbolic.budget import check_time
from symbolic.tree import nodes as tree
from symbolic.tree.traversal import walk

_GUARD_BITS = 32
_ALMOST_ZERO = arb((1, -(2**60)))
"""As a tolerance, 0 itself is never met, even by an integrand that is exactly 0."""
_MAX_LENGTH = 150
_PROBES = [(0, 5), (2, 5), (5, 5), (9, 8), (14, 8), (22, 12), (40, 12), (80, 16), (200, 16)]
"""How much further out to start an expansion, as a power of two, and how many terms to take."""


def enclose_integral(node: tree.Integral, point: Point) -> Value:
    if (quick := _of_gaussians(node, point)) is not None:
        return quick
    goal = ctx.prec
    with flint_precision(goal + _GUARD_BITS):
        known = exact_point(point)
        low, high = (
            None if infinite_sign(end) else formal.named(FORMALS.compiled(end)(known))
            for end in (node.lower, node.upper)
        )
        if low is None or high is None:
            direction = balls.sign(
                balls.ONE * (infinite_sign(node.upper) - infinite_sign(node.lower))
            )
        else:
            direction = formal.sign(high - low)
        if direction == 0:
            return balls.ZERO
        if direction is None:
            ends = to_ball(low), to_ball(high)
            height = REALS.compiled(node.body)({**point, node.variable.name: balls.between(*ends)})
            return balls.multiply(ends[1] - ends[0], height)
        try:
            total = direction * _Integration(node, point, known, goal).total(
                *(low, high)[::direction]
            )
        except Diverges as error:
            raise Diverges(error.sign * direction) from None
        is_symmetric = low is high if low is None or high is None else formal.is_zero(low + high)
    is_odd = is_symmetric and parity(node.body, node.variable.name) == -1
    return balls.ZERO if is_odd and total.is_finite() else total


def _of_gaussians(node: tree.Integral, point: Point) -> arb | None:
    """Products of Gaussian densities and distribution functions have a tuned method."""
    calls = {part.function for part in walk(node.body) if isinstance(part, tree.Call)}
    if infinite_sign(node.upper) <= 0 or not calls & {"erf", "erfc"}:
        return None
    from numeric.certified.gaussians.recognition import enclose_gaussian_integral

    def constant(expr: tree.Expr, bits: int) -> Value:
        with flint_precision(bits):
            return REALS.compile(expr)(point)

    return enclose_gaussian_integral(node, constant, ctx.prec)


@dataclass(frozen=True)
class _End:
    """One end of a stretch. `tail` is the integral over what lies beyond `edge`."""

    approach: Approach
    edge: arb
    tail: arb
    exponent: int | None = None
    """The expansion starts at 2 to this power. None if there is no expansion."""
    length: int = 0
    is_rapid: bool = False
    has_waves: bool = False


class _Integration:
    def __init__(self, node: tree.Integral, point: Point, known: Point, goal: int) -> None:
        self.node, self.given, self.known, self.goal = node, point, known, goal
        self.name = node.variable.name
        self.is_nested = any(isinstance(part, tree.Integral) for part in walk(node.body))
        self.lighter, self.point = hoisted(node, point)
        self.size = arb(0)
        """Of the largest part so far, which sets the tolerance."""
        self.infinities: list[int] = []

    def total(self, low: Number | None, high: Number | None) -> arb:
        width = None if low is None or high is None else to_ball(high - low)
        finite = [abs(to_ball(end)) for end in (low, high) if end is not None]
        first, last = (
            self.end(Approach(end, -side), 2 * sum(finite, arb(1)))
            if end is None
            else self.end(Approach(end, side), 4 / (arb(1) if width is None else width))
            for end, side in [(low, 1), (high, -1)]
        )
        ends = [first, *self.cuts(first.edge, last.edge), last]
        if self.infinities:
            self.diverge(ends)
        if not all(end.tail.is_finite() for end in ends):
            refuse(self.node)
        stretches = zip(ends[::2], ends[1::2], strict=True)
        total = sum((self.between(left.edge, right.edge) for left, right in stretches), arb(0))
        for end in ends:
            self.size = self.size.max(end.tail.abs_lower())
        for end, side in zip(ends, [1, -1] * len(ends), strict=False):
            if total.is_finite():
                total += self.refined(end, side)
        return total if total.is_finite() else UNKNOWN

    def diverge(self, ends: list[_End]) -> None:
        self.goal, signs = 4, set(self.infinities)
        stretches = zip(ends[::2], ends[1::2], strict=True)
        rest = [self.between(a.edge, b.edge) + a.tail + b.tail for a, b in stretches]
        is_alone = all(part.is_finite() for part in rest)
        raise Diverges(signs.pop() if len(signs) == 1 and is_alone else 0)

    def cuts(self, low: arb, high: arb) -> list[_End]:
        """Two ends for each place within the range at which the integrand is not analytic."""
        places = rough_places(lambda x: self.bound(acb(x)).is_finite(), low, high)
        if places is None:
            if self.infinities:
                return []
            for k in range(8):
                self.value(low + (high - low) * arb((k + 0.5) / 8, 2**-20))
            refuse(self.node)
        guesses = [simplest_number(place) for place in places]
        cuts = [x for x in guesses if x is not None and low < to_ball(x) < high]
        gaps = [b - a for a, b in pairwise([low, *map(to_ball, cuts), high])]
        if not all(gap > 0 for gap in gaps):
            return []
        return [
            self.end(Approach(cut, side), 4 / gaps[index + (side > 0)])
            for index, cut in enumerate(cuts)
            for side in (-1, 1)
        ]

    def end(self, approach: Approach, least: arb) -> _End:
        """With the widest expansion that works and starts at `least` or beyond."""
        plain = None
        if approach.target is not None:
            place, tiny = to_ball(approach.target), arb(0, arb(2) ** -self.goal / least.upper())
            plain = _End(approach, place, arb(0))
            if self.bound(acb(place + tiny, tiny)).is_finite():
                return plain
        if not least.is_finite():
            refuse(self.node)
        first = max(2, math.ceil(float(least.upper().log()) / math.log(2)))
        with suppress(Unsupported):
            for further, length in _PROBES:
                with suppress(TooCoarse):
                    return self.expanded(approach, first + further, length)
        # Subdivision still gets there if the integrand is bounded.
        if plain and self.height(place + tiny).is_finite():
            return plain
        self.value(approach.place(arb(2) ** first * arb(1.3, 0.001)))
        return _End(approach, approach.place(arb(2) ** first), UNKNOWN)

    def expanded(self, approach: Approach, exponent: int, length: int) -> _End:
        start = arb(2) ** exponent
        germ = approach.expand(self.node.body, self.name, self.known, start, length)
        try:
            tail = tail_integral(germ * approach.speed(germ.region))
        except Diverges as error:
            self.infinities.append(error.sign)
            tail = arb(0)
        if not tail.is_finite():
            raise TooCoarse
        is_rapid = bool(germ.parts) and germ.parts[0][0].is_rapid
        has_waves = any(scale.phase for scale, _ in germ.terms)
        return _End(approach, approach.place(start), tail, exponent, length, is_rapid, has_waves)

    def refined(self, end: _End, side: int) -> arb:
        """The end's tail to full accuracy: a better expansion further out, and the way there."""
        if end.exponent is None:
            return end.tail
        best, exponent, length = end, end.exponent, end.length
        usual = int(1.2 * math.sqrt(self.goal))
        for _ in range(12):
            self.size = self.size.max(best.tail.abs_lower())
            if best.tail.rad() <= self.size * arb(2) ** -self.goal or exponent > 4 * self.goal:
                break
            if best.is_rapid:
                exponent += 1 + (exponent - end.exponent) // 2
            elif best.has_waves:  # Every further wave must be integrated, so go out slowly.
                if exponent > end.exponent + 12:
                    break
                exponent = max(exponent + 1, self.goal.bit_length())
                length = min(self.goal // 3, 2 * length if length > 16 else _MAX_LENGTH)
            else:
                exponent = max(usual, exponent) if length < self.goal // usual else 2 * exponent
                length = min(max(length, self.goal // usual + 3), _MAX_LENGTH)
            with suppress(TooCoarse):
                better = self.expanded(end.approach, exponent, length)
                if not better.tail.rad() * 2 < best.tail.rad() and not best.is_rapid:
                    break
                best = better
        if best is end or best.exponent is None:
            return end.tail
        # Close to a finite end, x less the end loses bits, and the integrand may lose more.
        extra = 0 if end.approach.target is None else 3 * best.exponent
        with flint_precision(ctx.prec + extra):
            self.lighter, self.point = hoisted(self.node, self.given)
            edges = (x.approach.place(arb(2) ** x.exponent) for x in (best, end)[::side])
            return best.tail + self.between(*edges)

    def bound(self, z: acb) -> acb:
        # A bound needs few bits beyond those that tell the sides of its box apart.
        bits = 64 + self.goal // 8 + 3 * min(max(0, z.rel_one_accuracy_bits()), self.goal)
        with flint_precision(min(bits, ctx.prec)):
            return bound_near(self.lighter.body, {**self.point, self.name: z})

    def value(self, x: arb) -> arb:
        """Raises `Undefined` if the integrand is undefined on more than a point."""
        try:
            return balls.ball(REALS.compiled(self.lighter.body)({**self.point, self.name: x}))
        except Undefined:
            if x.is_exact():
                return UNKNOWN
            raise
        except Diverges:
            refuse(self.node)

    def height(self, x: arb) -> arb:
        """As `value`, but sparing an inner integral the toil of a wide parameter."""
        if self.is_nested and x.rel_one_accuracy_bits() <= self.goal:
            return self.bound(acb(x)).real
        return self.value(x)

    def between(self, low: arb, high: arb) -> arb:
        failures: list[BaseException] = []

        def integrand(z: acb, analytic: bool) -> acb:
            try:
                if failures:
                    return acb(0)  # Ends the integration, which cannot pass an exception on.
                check_time()
                return self.bound(z) if analytic else acb(self.height(z.real))
            except BaseException as error:
                failures.append(error)
                return NOWHERE

        tolerance = arb(2) ** -self.goal
        size = self.size
        if size == 0:
            samples = (
                self.value(low + (high - low) * arb(k, 2**-20 * tolerance) / 7) for k in (2, 5)
            )
            size = sum((abs(y) for y in samples if y.is_finite()), arb(0)) * (high - low) / 1024
        result = acb.integral(
            integrand,
            low,
            high,
            rel_tol=tolerance,
            abs_tol=(size * tolerance).abs_upper().max(_ALMOST_ZERO),
            use_heap=True,
            eval_limit=ctx.prec * (20 if self.is_nested else 1000 + ctx.prec),
            depth_limit=4 * ctx.prec + 4096,
        )
        if failures:
            raise failures[0]
        if result.is_finite():
            self.size = self.size.max(result.real.abs_upper())
        return result.real
