"""The functions that expansions are written in, such as x^2 exp(-x) cos(3 x)."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from operator import itemgetter
from typing import TypeAlias

from flint import arb, fmpq

from numeric.certified import formal
from numeric.certified.failures import Unsupported
from numeric.certified.formal import HALF, ONE, ZERO, Number, to_ball

Basis: TypeAlias = tuple[fmpq, fmpq]
"""(a, b) is the unbounded function x^a log(x)^b, and (0, 0) is log(log(x))."""
Combination: TypeAlias = tuple[tuple[Basis, Number], ...]
"""A sum of multiples of those, the fastest first."""

LINEAR, LOG, LOG_LOG = (ONE, ZERO), (ZERO, ONE), (ZERO, ZERO)


class TooCoarse(Unsupported):
    """An expansion that starts further out, or has more terms, might succeed."""

    def __init__(self) -> None:
        super().__init__("cannot bound the expression near a singularity or infinity")


def combine(parts: Iterable[tuple[Basis, Number]]) -> Combination:
    grouped: list[tuple[Basis, Number]] = []
    for basis, factor in sorted(parts, key=itemgetter(0), reverse=True):
        is_like = grouped and grouped[-1][0] == basis
        grouped.append((basis, grouped.pop()[1] + factor if is_like else factor))
    named = [(basis, c if type(c) is fmpq else formal.named(c)) for basis, c in grouped]
    return tuple([(basis, c) for basis, c in named if c])


def _scaled(combination: Combination, factor: Number) -> Combination:
    return tuple((basis, c * factor) for basis, c in combination)


def _slope(combination: Combination) -> Combination:
    """x times the derivative, in which (0, 0) stands for 1."""
    parts = []
    for (a, b), c in combination:
        parts += [((a, b), c * a), ((a, b - 1), c * (b if a or b else 1))]
    return combine(parts)


def _evaluate(combination: Combination, x: arb) -> arb:
    log = x.log()
    parts = [to_ball(c) * (x**a * log**b if a or b else log.log()) for (a, b), c in combination]
    return sum(parts, arb(0))


class Region:
    """The numbers from `start` on, or the whole numbers among them. Expansions hold on one."""

    def __init__(self, start: arb, length: int, *, whole: bool = False) -> None:
        if not start >= 3:
            raise TooCoarse
        self.start, self.length, self.whole = start, length, whole
        self._scales: dict[tuple[object, ...], list[Scale]] = {}
        self.one = self.scale(())

    def scale(self, growth: Combination, phase: Combination = (), sine: bool = False) -> Scale:
        """Equal scales are the same object, which makes them quick to look up."""
        # FLINT's fractions are slow to hash, so scales are filed under their numerators.
        key = tuple([getattr(c, "p", c) for _, c in growth + phase])
        for known in (alike := self._scales.setdefault(key, [])):
            if known.sine == sine and known.growth == growth and known.phase == phase:
                return known
        alike.append(Scale(self, growth, phase, sine))
        return alike[-1]

    def monomial(self, power: Number, logs: Number = ZERO) -> Scale:
        return self.scale(combine([(LOG, power), (LOG_LOG, logs)]))

    def wave(self, growth: Combination, phase: Combination, sine: bool) -> list[tuple[Scale, int]]:
        """A cosine or sine in standard form, with its sign. Empty if it is always zero."""
        if self.whole and any(basis == LINEAR for basis, _ in phase):
            pi = formal.constant("pi")
            if isinstance(turns := dict(phase)[LINEAR] / pi, fmpq):
                phase = combine([*phase, (LINEAR, pi * -2 * ((turns - 1) / 2).ceil())])
                if sine and phase == ((LINEAR, pi),):
                    return []
        if not phase:
            return [] if sine else [(self.scale(growth), 1)]
        if to_ball(phase[0][1]).mid() < 0:
            return [(self.scale(growth, _scaled(phase, -ONE), sine), -1 if sine else 1)]
        return [(self.scale(growth, phase, sine), 1)]


class Scale:
    """exp(growth) times the cosine, or the sine, of phase."""

    def __init__(self, region: Region, growth: Combination, phase: Combination, sine: bool) -> None:
        self.region, self.growth, self.phase, self.sine = region, growth, phase, sine
        self._products: dict[Scale, list[tuple[Scale, Number]]] = {}
        self._ratios: dict[Scale, Scale] = {}

    @cached_property
    def order(self) -> tuple[tuple[object, ...], ...]:
        """Sorts faster growth higher. A guide only: `trend` and `bound` are what is certain."""
        middles = [
            (basis, c if isinstance(c, fmpq) else to_ball(c).mid().fmpq())
            for basis, c in self.growth
        ]
        return (*((1, a, b, c) if c > 0 else (-1, -a, -b, c) for (a, b), c in middles), (0,))

    @cached_property
    def envelope(self) -> Scale:
        return self.region.scale(self.growth) if self.phase or self.sine else self

    @cached_property
    def trend(self) -> int | None:
        """1 if the envelope tends to infinity, -1 if to zero, 0 if it is constant."""
        return formal.sign(self.growth[0][1]) if self.growth else 0

    @property
    def is_rapid(self) -> bool:
        """Whether the envelope grows or decays faster than any power."""
        return bool(self.growth) and self.growth[0][0] > LOG

    def factor(self, basis: Basis) -> Number:
        return next((c for other, c in self.growth if other == basis), ZERO)

    @cached_property
    def as_basis(self) -> Basis | None:
        a, b = self.factor(LOG), self.factor(LOG_LOG)
        is_plain = isinstance(a, fmpq) and isinstance(b, fmpq) and not self.phase
        return (a, b) if is_plain and all(x in (LOG, LOG_LOG) for x, _ in self.growth) else None

    @cached_property
    def steps(self) -> int:
        """n if this is x^-n for a whole n > 0, and otherwise 0."""
        a, b = self.as_basis or (ZERO, ZERO)
        return int(-a) if a < 0 and a.denominator == 1 and not b else 0

    def times(self, other: Scale) -> list[tuple[Scale, Number]]:
        if other not in self._products:
            self._products[other] = self._multiply(other)
        return self._products[other]

    def _multiply(self, other: Scale) -> list[tuple[Scale, Number]]:
        if self.region.one in (self, other):
            return [(other if self is self.region.one else self, ONE)]
        growth, sine = combine(self.growth + other.growth), self.sine != other.sine
        if not (self.phase and other.phase):
            return [(self.region.scale(growth, self.phase or other.phase, sine), ONE)]
        of_sum = -HALF if self.sine and other.sine else HALF
        of_difference = -HALF if other.sine and not self.sine else HALF
        return [
            (scale, factor * direction)
            for phase, factor in [
                (other.phase, of_sum),
                (_scaled(other.phase, -ONE), of_difference),
            ]
            for scale, direction in self.region.wave(growth, combine(self.phase + phase), sine)
        ]

    def __mul__(self, plain: Scale) -> Scale:
        """The product with a scale that has no wave."""
        return self.times(plain)[0][0]

    def __truediv__(self, plain: Scale) -> Scale:
        if plain not in self._ratios:
            self._ratios[plain] = self.region.one if plain is self else self * plain._inverse
        return self._ratios[plain]

    @cached_property
    def _inverse(self) -> Scale:
        return self.region.scale(_scaled(self.growth, -ONE))

    def __pow__(self, exponent: Number) -> Scale:
        """Of the envelope."""
        return self.region.scale(combine(_scaled(self.growth, exponent)))

    @cached_property
    def derivative(self) -> list[tuple[Scale, Number]]:
        turned = self.region.scale(self.growth, self.phase, not self.sine)
        slopes = [(self, self.growth), (turned, _scaled(self.phase, ONE if self.sine else -ONE))]
        return [
            (scale * self.region.monomial(a - 1, b), c)
            for scale, combination in slopes
            for (a, b), c in _slope(combination)
        ]

    def at(self, x: arb) -> arb:
        return self._at_start if x is self.region.start else self._at(x)

    @cached_property
    def _at_start(self) -> arb:
        return self._at(self.region.start)

    def _at(self, x: arb) -> arb:
        size = _evaluate(self.growth, x).exp()
        return size * _evaluate(self.phase, x).sin_cos()[not self.sine] if self.phase else size

    @cached_property
    def is_falling(self) -> bool:
        """Whether the envelope is sure never to rise in the region."""
        if self.trend != -1:
            return self.trend == 0
        ((top_a, top_b), top), *rest = _slope(self.growth)
        x, log, total = self.region.start, self.region.start.log(), to_ball(top)
        for (a, b), c in rest:
            if not to_ball(c) <= 0:
                if not (top_a - a) * log >= b - top_b:  # Its share of the slope may yet grow.
                    return False
                total += to_ball(c).abs_upper() * x ** (a - top_a) * log ** (b - top_b)
        return bool(total <= 0)

    @cached_property
    def bound(self) -> arb:
        """At least the greatest value of the envelope in the region."""
        if self.is_falling:
            return self.envelope.at(self.region.start).abs_upper()
        a, b = self.envelope.as_basis or (ZERO, ZERO)
        if a < 0 < b:
            return self.envelope.at(arb(b / -a).exp()).abs_upper()
        raise TooCoarse
