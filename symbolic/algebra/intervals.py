"""Interval arithmetic with exact, open and infinite ends."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from math import ceil, floor, inf
from typing import Any, NamedTuple, TypeAlias

from flint import arb, fmpq

End: TypeAlias = Fraction | float
"""A fraction, or an infinite float."""

_MAX_BITS = 1200
_HUGE = Fraction(2**_MAX_BITS)
_ZERO, _ONE = Fraction(0), Fraction(1)


class Interval(NamedTuple):
    """Each operation encloses the results at those points of its operands where it is defined."""

    low: End
    high: End
    low_open: bool = False
    high_open: bool = False

    def signs(self) -> frozenset[int]:
        has_zero = (self.low < 0 or (self.low == 0 and not self.low_open)) and (
            self.high > 0 or (self.high == 0 and not self.high_open)
        )
        return frozenset([-1] * (self.low < 0) + [0] * has_zero + [1] * (self.high > 0))

    def is_empty(self) -> bool:
        return self.low > self.high or (self.low == self.high and (self.low_open or self.high_open))

    def meet(self, other: Interval) -> Interval:
        """The intersection; or, so that no interval is ever empty, `self`."""
        low, low_open = max((self.low, self.low_open), (other.low, other.low_open))
        high, closed = min((self.high, not self.high_open), (other.high, not other.high_open))
        common = Interval(low, high, low_open, not closed)
        return self if common.is_empty() else common

    def join(self, other: Interval) -> Interval:
        return _spanning([*self._ends(), *other._ends()])

    def whole(self) -> Interval:
        """The same whole numbers, between whole ends."""
        low, high = self.low, self.high
        if isinstance(low, Fraction):
            low = Fraction(floor(low) + 1 if self.low_open else ceil(low))
        if isinstance(high, Fraction):
            high = Fraction(ceil(high) - 1 if self.high_open else floor(high))
        return self if low > high else Interval(low, high, low == -inf, high == inf)

    def negated(self) -> Interval:
        return Interval(-self.high, -self.low, self.high_open, self.low_open)

    def plus(self, other: Interval) -> Interval:
        return Interval(
            _sum(self.low, other.low),
            _sum(self.high, other.high),
            self.low_open or other.low_open,
            self.high_open or other.high_open,
        )

    def times(self, other: Interval) -> Interval:
        if self.low is self.high and self.low:
            if self.low == 1:
                return other
            factor, x = (self.low, other) if self.low > 0 else (-self.low, other.negated())
            low, high = (end if isinstance(end, float) else end * factor for end in x[:2])
            return Interval(low, high, x.low_open, x.high_open)
        if self.low >= 0 and other.low >= 0:
            (a, b), (c, d) = self._ends(), other._ends()
            (low, low_open), (high, high_open) = _product(a, c), _product(b, d)
            return Interval(low, high, low_open, high_open)
        return _spanning([_product(a, b) for a in self._ends() for b in other._ends()])

    def reciprocal(self) -> Interval:
        if self.low < 0 < self.high or self.low == 0 == self.high:
            return REALS
        if self.low < 0:
            return self.negated().reciprocal().negated()
        low = _ZERO if isinstance(self.high, float) else 1 / self.high
        return Interval(
            low, 1 / self.low if self.low else inf, self.high_open, self.low_open or not self.low
        )

    def magnitude(self) -> Interval:
        if self.low >= 0:
            return self
        if self.high <= 0:
            return self.negated()
        return _spanning([(_ZERO, False), (-self.low, self.low_open), (self.high, self.high_open)])

    def power(self, exponent: Fraction | int) -> Interval:
        if exponent < 0:
            return self.power(-exponent).reciprocal()
        if exponent in (0, 1):
            return self if exponent else point(1)
        whole, odd = exponent.denominator == 1, exponent.numerator % 2 == 1
        base = self if whole and odd else self.magnitude() if whole else self.meet(NONNEGATIVE)

        def raised(end: End, upwards: bool) -> End:
            if end < 0:
                return -raised(-end, not upwards)
            if isinstance(end, float) or end in (0, 1):
                return end
            if whole and max(end.numerator, end.denominator).bit_length() * exponent < _MAX_BITS:
                return end**exponent.numerator
            return max(_ZERO, _rounded(_ball(end) ** _ball(exponent), upwards))

        low, high = raised(base.low, False), raised(base.high, True)
        return Interval(low, high, base.low_open or low == -inf, base.high_open or high == inf)

    def rising(self, function: Callable[[Any], Any], domain: Interval, image: Interval) -> Interval:
        """The values of a strictly increasing function of Arb's that maps `domain` onto `image`."""
        x = self.meet(domain)
        low = -inf if x.low <= domain.low else _rounded(function(_ball(x.low)), False)
        high = inf if x.high >= domain.high else _rounded(function(_ball(x.high)), True)
        return image.meet(
            Interval(low, high, x.low_open or low == -inf, x.high_open or high == inf)
        )

    def _ends(self) -> tuple[tuple[End, bool], tuple[End, bool]]:
        return (self.low, self.low_open), (self.high, self.high_open)


REALS = Interval(-inf, inf, True, True)
POSITIVE = Interval(_ZERO, inf, True, True)
NONNEGATIVE = Interval(_ZERO, inf, False, True)
UNIT = Interval(-_ONE, _ONE)


def point(value: Fraction | int) -> Interval:
    exact = Fraction(value)
    return Interval(exact, exact)


def around(ball: Any) -> Interval:
    low, high = _rounded(ball, False), _rounded(ball, True)
    return Interval(low, high, low == -inf, high == inf)


def with_signs(signs: frozenset[int]) -> Interval:
    """The least interval that holds every number with one of these signs."""
    low, high = -inf if -1 in signs else _ZERO, inf if 1 in signs else _ZERO
    return Interval(low, high, -1 in signs or 0 not in signs, 1 in signs or 0 not in signs)


def _ball(value: End | int) -> Any:
    return arb(value) if isinstance(value, float) else arb(fmpq(value.numerator, value.denominator))


def _rounded(ball: Any, upwards: bool) -> End:
    """A bound on the ball, of moderate size."""
    if not upwards:
        return -_rounded(-ball, True)
    if not ball.is_finite():
        return inf
    mantissa, exponent = map(int, ball.upper().man_exp())
    size = mantissa.bit_length() + exponent
    if size > _MAX_BITS:
        return inf if mantissa > 0 else -_HUGE
    if size < -_MAX_BITS:
        return 1 / _HUGE if mantissa > 0 else _ZERO
    return Fraction(mantissa << exponent) if exponent >= 0 else Fraction(mantissa, 1 << -exponent)


def _sum(a: End, b: End) -> End:
    return a if isinstance(a, float) else b if isinstance(b, float) else a + b


def _product(first: tuple[End, bool], second: tuple[End, bool]) -> tuple[End, bool]:
    (a, a_open), (b, b_open) = first, second
    if not a or not b:
        return _ZERO, (bool(a) or a_open) and (bool(b) or b_open)
    if isinstance(a, float) or isinstance(b, float):
        return inf if (a > 0) == (b > 0) else -inf, True
    return a * b, a_open or b_open


def _spanning(ends: list[tuple[End, bool]]) -> Interval:
    low, low_open = min(ends)
    high, closed = max((end, not is_open) for end, is_open in ends)
    return Interval(low, high, low_open, not closed)
