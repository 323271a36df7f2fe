"""Rigorous integrals.

The range is cut where the integrand is not analytic. Next to a cut, and out to infinity, an
expansion of the integrand is integrated term by term. Arb's integrator covers the rest.
"""

from __future__ import annotations

import math
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import pairwise

from flint import acb, arb, ctx

from numeric.certified import balls, formal
from numeric.certified.analytic import bound_near
from numeric.certified.asymptotics.convergent_tails import integral_near
from numeric.certified.asymptotics.expansions import Approach, exact_point
from numeric.certified.asymptotics.germs import Germ
from numeric.certified.asymptotics.scales import TooCoarse
from numeric.certified.asymptotics.tails import tail_integral
from numeric.certified.balls import UNKNOWN, Value
from numeric.certified.breakpoints import rough_places, simplest_number
from numeric.certified.exponential_scale import in_logarithm
from numeric.certified.failures import Diverges, Undefined, Unsupported
from numeric.certified.formal import FORMALS, Number, to_ball
from numeric.certified.gauss_legendre import integrate
from numeric.certified.hoisting import hoisted
from numeric.certified.interpreter import Point, infinite_sign, refuse
from numeric.certified.narrow import values_at
from numeric.certified.parity import parity
from numeric.certified.precision import flint_precision
from numeric.certified.reals import REALS
from symbolic.tree import nodes as tree
from symbolic.tree.traversal import has_node, walk

_GUARD_BITS = 32
_MAX_LENGTH = 150
_RAPID_LENGTH = 2
"""So few terms serve only for a tail that falls faster than any power."""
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
    """The expansion starts at 2 to this power. None if `tail` cannot be bettered."""
    length: int = 0
    beyond: Germ | None = None
    """The integral over what lies beyond any place further out."""
    is_rapid: bool = False
    has_waves: bool = False
    is_all: bool = False
    """Whether `edge` is the other end of the range."""


class _Integration:
    def __init__(self, node: tree.Integral, point: Point, known: Point, goal: int) -> None:
        self.node, self.given, self.known, self.goal = node, point, known, goal
        self.name = node.variable.name
        self.is_nested = has_node(node.body, tree.Integral)
        self.lighter, self.point = hoisted(node, point)
        self.size = arb(0)
        """Of the largest part so far, which sets the tolerance."""
        self.infinities: list[int] = []

    def total(self, low: Number | None, high: Number | None) -> arb:
        far = None if low is None or high is None else 1 / to_ball(high - low)
        finite = [abs(to_ball(end)) for end in (low, high) if end is not None]
        first, last = (
            self.end(Approach(end, -side), 2 * sum(finite, arb(1)))
            if end is None
            else self.end(Approach(end, side), arb(4) if far is None else 4 * far, far)
            for end, side in [(low, 1), (high, -1)]
        )
        if first.is_all or last.is_all:
            return (first if first.is_all else last).tail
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

    def end(self, approach: Approach, least: arb, far: arb | None = None) -> _End:
        """With the widest expansion that works and starts at `least` or beyond."""
        plain = None
        if approach.target is not None:
            place, tiny = to_ball(approach.target), arb(0, arb(2) ** -self.goal / least.upper())
            plain = _End(approach, place, arb(0))
            if self.bound(acb(place + tiny, tiny)).is_finite():
                return plain
        if not least.is_finite():
            refuse(self.node)
        body = self.node.body
        if near := integral_near(approach, body, self.name, self.known, least, self.goal, far):
            return _End(approach, approach.place(near[0]), near[1], is_all=near[0] is far)
        first = max(2, math.ceil(float(least.upper().log()) / math.log(2)))
        with suppress(Unsupported):
            return self.expanded(approach, first, _RAPID_LENGTH)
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
        is_rapid = bool(germ.parts) and germ.parts[0][0].is_rapid
        if length == _RAPID_LENGTH and not is_rapid:
            raise TooCoarse
        try:
            beyond = tail_integral(germ * approach.speed(germ.region))
        except Diverges as error:
            self.infinities.append(error.sign)
            beyond = Germ(germ.region)
        if not (tail := beyond.at(start)).is_finite():
            raise TooCoarse
        has_waves = any(scale.phase for scale, _ in germ.terms)
        edge = approach.place(start)
        return _End(approach, edge, tail, exponent, length, beyond, is_rapid, has_waves)

    def is_accurate(self, part: arb, lost: int = 0) -> bool:
        self.size = self.size.max(part.abs_lower())
        return bool(part.rad() <= self.size * arb(2) ** (lost - self.goal))

    def refined(self, end: _End, side: int) -> arb:
        """The end's tail to full accuracy: a better one further out, and the way there."""
        if end.exponent is None or self.is_accurate(end.tail):
            return end.tail
        if not (end.is_rapid or end.has_waves) and (quick := self.by_logarithm(end)) is not None:
            return quick
        best = self.moved_out(end) if end.is_rapid else self.lengthened(end)
        if best is end or best.exponent is None:
            return end.tail
        # Close to a finite end, x less the end loses bits, and the integrand may lose more.
        extra = 0 if end.approach.target is None else 3 * best.exponent
        with flint_precision(ctx.prec + extra):
            self.lighter, self.point = hoisted(self.node, self.given)
            edges = (x.approach.place(arb(2) ** x.exponent) for x in (best, end)[::side])
            return best.tail + self.between(*edges)

    def moved_out(self, end: _End) -> _End:
        """The same expansion, from where it is accurate."""
        first = end.exponent or 0
        while end.beyond and end.exponent and not self.is_accurate(end.tail):
            if (exponent := end.exponent + 1 + (end.exponent - first) // 6) > 4 * self.goal:
                break
            end = replace(end, tail=end.beyond.at(arb(2) ** exponent), exponent=exponent)
        return end

    def lengthened(self, end: _End) -> _End:
        """A longer expansion, from further out."""
        best, exponent, length = end, end.exponent or 0, end.length
        first, usual = exponent, int(1.2 * math.sqrt(self.goal))
        for _ in range(12):
            if self.is_accurate(best.tail) or exponent > 4 * self.goal:
                break
            if best.has_waves:  # Every further wave must be integrated, so go out slowly.
                if exponent > first + 12:
                    break
                exponent = max(exponent + 1, self.goal.bit_length())
                length = min(self.goal // 3, 2 * length if length > 16 else _MAX_LENGTH)
            else:
                exponent = max(usual, exponent) if length < self.goal // usual else 2 * exponent
                length = min(max(length, self.goal // usual + 3), _MAX_LENGTH)
            with suppress(TooCoarse):
                better = self.expanded(end.approach, exponent, length)
                if not better.tail.rad() * 2 < best.tail.rad():
                    break
                best = better
        return best

    def by_logarithm(self, end: _End) -> arb | None:
        """The tail at 0 or infinity, if the integrand is tame in the logarithm of its variable."""
        if self.is_nested or end.approach.side < 0 or end.approach.target not in (None, 0):
            return None
        best = self.moved_out(end)
        if not (best.exponent and self.is_accurate(best.tail)):
            return None
        near, far = end.edge.log(), end.approach.place(arb(2) ** best.exponent).log()
        inner = _Integration(in_logarithm(self.node), self.given, self.known, self.goal)
        strip = acb(far.union(near + 2 * far.sgn()), arb(0, far.abs_upper()))
        if not inner.bound(strip).abs_upper() < self.size * arb(2) ** (8 * self.goal):
            return None
        inner.size = self.size
        total = best.tail + inner.between(*((near, far) if near < far else (far, near)))
        return total if total.is_finite() and self.is_accurate(total, lost=12) else None

    def bound(self, z: acb) -> acb:
        # A bound needs few bits beyond those that tell the sides of its box apart.
        bits = 64 + self.goal // 8 + 3 * min(max(0, z.rel_one_accuracy_bits()), self.goal)
        before, ctx.prec = ctx.prec, min(bits, ctx.prec)
        try:
            return bound_near(self.lighter.body, {**self.point, self.name: z})
        finally:
            ctx.prec = before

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

    def values(self, places: list[arb]) -> list[arb]:
        try:
            return values_at(self.lighter.body, self.name, self.point, places)
        except Diverges:
            refuse(self.node)

    def between(self, low: arb, high: arb) -> arb:
        size = self.size
        if size == 0:
            blur = arb(2) ** (-20 - self.goal)
            samples = self.values([low + (high - low) * arb(k, blur) / 7 for k in (2, 5)])
            size = sum((abs(y) for y in samples if y.is_finite()), arb(0)) * (high - low) / 1024
        most_work = ctx.prec * (20 if self.is_nested else 1000 + ctx.prec)
        result = integrate(self, low, high, self.goal, size, most_work)
        if result.is_finite():
            self.size = self.size.max(result.abs_upper())
        return result
