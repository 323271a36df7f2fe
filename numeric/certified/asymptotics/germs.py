"""Expansions with a bounded remainder, and their arithmetic."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, TypeAlias

from flint import arb, arb_poly, arb_series, ctx, fmpq, fmpq_series

from numeric.certified import balls, formal
from numeric.certified.asymptotics.scales import Region, Scale, TooCoarse
from numeric.certified.formal import ONE, ZERO, Formal, Number, is_zero, to_ball
from numeric.certified.precision import flint_precision
from symbolic.budget import check_time

Term: TypeAlias = tuple[Scale, Number]

_EXACT_LENGTH = 24
"""A longer expansion is wanted for its accuracy alone, so most of its constants may be balls."""


class Remainder(NamedTuple):
    """Some function that is at most `size` times `scale` in absolute value."""

    scale: Scale
    size: arb


def _bound(terms: Iterable[tuple[Scale, Number]], scale: Scale) -> Remainder:
    parts = (
        to_ball(c).abs_upper() * (s.envelope / scale).bound for s, c in terms if not is_zero(c)
    )
    size = sum(parts, arb(0))
    if not size.is_finite():
        raise TooCoarse
    return Remainder(scale, size.abs_upper())


class Germ:
    """A function that, throughout a region, is the sum of constant multiples of scales, the
    largest first, plus a remainder. With no remainder the sum is exact."""

    def __init__(
        self,
        region: Region,
        terms: Iterable[Term] = (),
        remainders: Iterable[Remainder | None] = (),
    ) -> None:
        check_time(1 / 16)
        total: dict[Scale, Number] = {}
        for scale, c in terms:
            total[scale] = total[scale] + c if scale in total else c
        kept = [term for term in total.items() if not is_zero(term[1])]
        kept.sort(key=lambda term: (term[0].order, not term[0].phase), reverse=True)
        rest: list[Term] = [*filter(None, remainders), *kept[region.length :]]
        del kept[region.length :]
        if region.length > _EXACT_LENGTH:
            kept[8:] = [(scale, c.ball if type(c) is Formal else c) for scale, c in kept[8:]]
        self.region, self.terms, self.remainder = region, kept, None
        if rest:
            largest = max((scale for scale, _ in rest), key=lambda scale: scale.order).envelope
            while kept and kept[-1][0].order < largest.order:
                rest.append(kept.pop())
            self.remainder = _bound(rest, largest)

    @classmethod
    def of(cls, scale: Scale, factor: Number = ONE) -> Germ:
        return cls(scale.region, [(scale, factor)])

    @classmethod
    def within(cls, region: Region, values: arb) -> Germ:
        """Some function that stays in this ball."""
        if not values.is_finite():
            raise TooCoarse
        spread = Remainder(region.one, values.rad()) if values.rad() else None
        return cls(region, [(region.one, values.mid())], [spread])

    @property
    def parts(self) -> list[Term]:
        """The terms and the remainder."""
        return [*self.terms, self.remainder] if self.remainder else self.terms

    @property
    def constant(self) -> Number | None:
        """The value, if this is exactly constant."""
        if self.remainder or any(scale is not self.region.one for scale, _ in self.terms):
            return None
        return self.terms[0][1] if self.terms else ZERO

    @property
    def vanishes(self) -> bool:
        """Whether this is sure to tend to zero."""
        return all(scale.trend == -1 for scale, _ in self.parts)

    @property
    def is_bounded(self) -> bool:
        return all(scale.trend in (-1, 0) for scale, _ in self.parts)

    def __add__(self, other: Germ | Number | int) -> Germ:
        if not isinstance(other, Germ):
            other = Germ.of(self.region.one, ONE * other)
        return Germ(self.region, self.terms + other.terms, [self.remainder, other.remainder])

    def __neg__(self) -> Germ:
        return self.scaled(-ONE)

    def __sub__(self, other: Germ | Number | int) -> Germ:
        return self + -other

    def __mul__(self, other: Germ) -> Germ:
        return self.times(other)

    def scaled(self, factor: Number, by: Scale | None = None) -> Germ:
        """This times a number, and times a scale that has no wave."""
        by, rest = by or self.region.one, self.remainder
        if factor == 0:
            return Germ(self.region)
        terms = [(scale * by, c * factor) for scale, c in self.terms]
        return Germ(
            self.region, terms, [rest and Remainder(rest.scale * by, rest.size * to_ball(factor))]
        )

    def times(self, other: Germ, floor: Scale | None = None) -> Germ:
        """The product, in which terms below `floor` may go straight to the remainder."""
        if not (self.parts and other.parts):
            return Germ(self.region)
        rests = [
            Remainder(rest.scale * whole.scale, rest.size * whole.size)
            for rest, factor in [(self.remainder, other), (other.remainder, self)]
            if rest and (whole := factor.magnitude())
        ]
        floors = [scale.order for scale in [floor, *(rest.scale for rest in rests)] if scale]
        least, terms, tails = max(floors, default=None), list[Term](), other._tails()
        for left, b in self.terms:
            for index, (right, c) in enumerate(other.terms):
                products = left.times(right)
                if least and products and products[0][0].order < least:
                    tail = tails(index)
                    rests.append(Remainder(left.envelope * tail.scale, to_ball(b) * tail.size))
                    break
                product = b * c
                terms += [(s, product if k is ONE else product * k) for s, k in products]
        return Germ(self.region, terms, rests)

    def _tails(self) -> Callable[[int], Remainder]:
        """Bounds on the terms from each index on, worked out from the end when first needed."""
        known: list[Remainder] = []

        def tail(index: int) -> Remainder:
            while len(known) < len(self.terms) - index:
                term = self.terms[-1 - len(known)]
                known.append(_bound([term, *known[-1:]], term[0].envelope))
            return known[len(self.terms) - 1 - index]

        return tail

    def magnitude(self) -> Remainder | None:
        """A bound on the whole. None if it is zero."""
        return _bound(self.parts, self.parts[0][0].envelope) if self.parts else None

    def bounded(self) -> Germ:
        """Any function that is no larger than this."""
        return Germ(self.region, (), [self.magnitude()])

    def values(self) -> arb:
        """A ball that holds every value in the region."""
        total = (
            arb(0, self.remainder.size * self.remainder.scale.bound) if self.remainder else arb(0)
        )
        for scale, c in self.terms:
            if scale is self.region.one:
                total += to_ball(c)
            else:
                total += to_ball(c) * balls.between(
                    -scale.bound if scale.phase else arb(0), scale.bound
                )
        return total

    def at(self, x: arb) -> arb:
        total = sum((to_ball(c) * scale.at(x) for scale, c in self.terms), arb(0))
        rest = self.remainder
        return total + arb(0, 1) * rest.size * rest.scale.at(x) if rest else total

    def apart(self) -> tuple[Number, Germ]:
        """The constant term, and the rest."""
        one = self.region.one
        rest = [term for term in self.terms if term[0] is not one]
        return dict(self.terms).get(one, ZERO), Germ(self.region, rest, [self.remainder])

    def centred(self) -> tuple[Number, Germ] | None:
        """The finite limit, if there is one, and the difference from it."""
        constant, rest = self.apart()
        return (constant, rest) if rest.vanishes else None

    def factored(self) -> tuple[Number, Scale, Germ] | None:
        """(c, s, u), where this is c s (1 + u), c is not 0, s has no wave and u > -1."""
        if not self.terms or self.terms[0][0].phase or not formal.sign(self.terms[0][1]):
            return None
        scale, c = self.terms[0]
        rest = Germ(self.region, self.terms[1:], [self.remainder]).scaled(ONE / c, scale**-ONE)
        if rest.values() > -1:
            return c, scale, rest
        if rest.vanishes:
            raise TooCoarse
        return None

    def sign(self) -> int | None:
        """The sign that this has throughout the region."""
        if not self.parts:
            return 0
        factors = self.factored()
        return formal.sign(factors[0]) if factors else None

    def series(self, coefficients: Sequence[Number], rest: arb) -> Germ:
        """The polynomial in this, which is small, give or take `rest` times the next power."""
        size = self.magnitude()
        if size is None:
            return Germ.of(self.region.one, coefficients[0])
        count = len(coefficients)
        floor = size.scale ** fmpq(count)
        remainders = [Remainder(floor, rest * size.size**count)]
        if composed := self._composed(coefficients):
            return Germ(self.region, composed[0], [composed[1], *remainders])
        terms, power = [(self.region.one, coefficients[0])], Germ.of(self.region.one)
        for c in coefficients[1:]:
            power = power.times(self, floor)
            if not is_zero(c):
                terms += [(scale, factor * c) for scale, factor in power.terms]
                if power.remainder:
                    remainders.append(
                        Remainder(power.remainder.scale, power.remainder.size * to_ball(c))
                    )
                    floor = max(floor, power.remainder.scale, key=lambda scale: scale.order)
        return Germ(self.region, terms, remainders)

    def _composed(self, coefficients: Sequence[Number]) -> tuple[list[Term], Remainder] | None:
        """The polynomial in this by FLINT's power series, if this is one in t = 1/x.

        With absolute values throughout, and the remainder as one more term, the same composition
        outweighs ours term by term. So what it has beyond the cut bounds what we leave out.
        """
        region, steps = self.region, [scale.steps for scale, _ in self.parts]
        numbers = [*coefficients, *(c for _, c in self.terms)]
        is_exact = all(type(c) is fmpq for c in numbers)
        if not (self.terms and all(steps) and (is_exact or region.length > _EXACT_LENGTH)):
            return None
        stride = math.gcd(*steps)
        steps = [step // stride for step in steps]
        cut = min([steps[0] * len(coefficients), *steps[len(self.terms) :]])
        if cut == steps[0] or max(cut, *steps) > 4 * region.length:
            return None
        inner, sizes = [ZERO] * (max(steps) + 1), [arb(0)] * (max(steps) + 1)
        for step, (_, c) in zip(steps, self.terms, strict=False):
            inner[step] = c
        for step, (_, c) in zip(steps, self.parts, strict=True):
            sizes[step] = (sizes[step] + to_ball(c).abs_upper()).abs_upper()
        kind, number = (fmpq_series, fmpq) if is_exact else (arb_series, to_ball)
        with flint_precision(ctx.prec, terms=cut):
            values = kind([*map(number, coefficients)])(kind([*map(number, inner)])).coeffs()
        terms = [(region.monomial(fmpq(-stride * k)), c) for k, c in enumerate(values)]
        outer, t = (
            [to_ball(c).abs_upper() for c in coefficients],
            (1 / region.start**stride).upper(),
        )
        with flint_precision(
            64 + cut * int((1 / t).log_base(2).upper().ceil().unique_fmpz() + 2), terms=cut
        ):
            known = arb_poly(arb_series(outer)(arb_series(sizes)).coeffs())(t)
            beyond = (arb_poly(outer)(arb_poly(sizes)(t)) - known) / t**cut
        return terms, Remainder(region.monomial(fmpq(-stride * cut)), beyond.abs_upper())

    def derivative(self) -> Germ:
        """Of the terms, leaving out the remainder."""
        parts = ((new, c * k) for scale, c in self.terms for new, k in scale.derivative)
        return Germ(self.region, parts)
