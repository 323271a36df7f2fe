"""Expansions of the gamma, zeta and Bessel families. Section numbers are those of the DLMF."""

from collections.abc import Callable
from fractions import Fraction
from math import factorial

from flint import arb, fmpq

from numeric.certified import balls, formal, functions
from numeric.certified.asymptotics.elementary import exp, general_power, log, power, wave
from numeric.certified.asymptotics.germs import Germ
from numeric.certified.asymptotics.scales import TooCoarse
from numeric.certified.formal import HALF, ONE, ZERO, Number, to_ball


def infinity(germ: Germ) -> int | None:
    """The sign of the infinity to which this tends, if it does."""
    return germ.sign() if germ.terms and germ.terms[0][0].trend == 1 else None


def _enveloping(small: Germ, coefficient: Callable[[int], Number], least: int = 0) -> Germ:
    """A series whose error, after `least` terms or more, is at most the first term left out."""
    count = max(small.region.length // 2 + 1, least)
    return small.series([coefficient(k) for k in range(count)], to_ball(coefficient(count)))


def _stirling(germ: Germ, weight: Callable[[int], Number], least: int = 0) -> Germ:
    """The sum of B_n weight(n)/germ^n over even n from 2."""
    return _enveloping(
        power(germ, fmpq(-2)), lambda k: weight(2 * k) * fmpq.bernoulli(2 * k) if k else ZERO, least
    )


def _polygamma_near(order: int, germ: Germ) -> Germ:
    """Taylor's series about a positive number, less its constant. Order -1 is loggamma."""
    c, u = germ.centred() or (ZERO, germ)
    reach = balls.between(to_ball(c), germ.values())
    if not reach > 0:
        raise TooCoarse
    count = germ.region.length
    coefficients = [
        formal.call("polygamma", fmpq(order + k), c) / factorial(k) for k in range(1, count)
    ]
    steepest = functions.apply("polygamma", Fraction(order + count), reach.lower())
    return u.series([ZERO, *coefficients], balls.ball(steepest) / factorial(count))


def _centre(germ: Germ) -> Number:
    parts = germ.centred()
    if parts is None or not to_ball(parts[0]) > -50:
        raise TooCoarse
    return parts[0]


def loggamma(germ: Germ) -> Germ:
    if infinity(germ) == 1:  # 5.11.1
        series = germ * _stirling(germ, lambda n: fmpq(1, n * (n - 1)))
        constant = formal.call("log", formal.constant("pi") * 2) / 2
        return log(germ).times(germ + -HALF) - germ + series + constant
    if formal.sign(c := _centre(germ)) != 1:
        return loggamma(germ + 1) - log(germ)
    return _polygamma_near(-1, germ) + formal.call("loggamma", c)


def gamma(germ: Germ) -> Germ:
    if infinity(germ) == 1:
        return exp(loggamma(germ))
    if formal.sign(c := _centre(germ)) != 1:
        return gamma(germ + 1) * power(germ, -ONE)
    return exp(_polygamma_near(-1, germ)).scaled(formal.call("gamma", c))


def polygamma(order: Number, germ: Germ) -> Germ:
    n = formal.whole(order)
    if n is None or not 0 <= n < 100:
        raise TooCoarse
    size = fmpq((-1) ** (n + 1) * factorial(n))
    if infinity(germ) == 1:  # 5.11.2
        if n:
            return hurwitz_zeta(order + 1, germ).scaled(size)
        return log(germ) - power(germ, -ONE).scaled(HALF) - _stirling(germ, lambda n: fmpq(1, n))
    if formal.sign(c := _centre(germ)) != 1:
        return polygamma(order, germ + 1) + power(germ, fmpq(-n - 1)).scaled(size)
    return _polygamma_near(n, germ) + formal.call("polygamma", order, c)


def hurwitz_zeta(s: Number, germ: Germ) -> Germ:
    """For a germ that tends to infinity."""
    if not (to_ball(s) > 0 and formal.sign(s - 1)):
        raise TooCoarse
    series = _stirling(  # 25.11.43
        germ, lambda n: formal.call("RisingFactorial", s, fmpq(n - 1)) / factorial(n)
    )
    return power(germ, 1 - s) * (series + power(germ, -ONE).scaled(HALF) + 1 / (s - 1))


def zeta(germ: Germ) -> Germ | None:
    if infinity(germ) != 1 or (germ - 2).sign() != 1:
        return None
    second, third = (general_power(Germ.of(germ.region.one, fmpq(k)), -germ) for k in (2, 3))
    return second + third.scaled(fmpq(4)).bounded() + 1


def bessel(kind: str, order: Number, germ: Germ) -> Germ | None:
    if not abs(to_ball(order)) < 50:
        return None
    if infinity(germ) == 1 and kind != "i":
        return _hankel(kind, order, germ)
    if kind == "k" and germ.vanishes and germ.sign() == 1:
        # K rises with the size of its order, and z^n K_n(z) falls from its value at 0.
        n = abs(to_ball(order)).max(0.125).upper().fmpq()
        return power(germ.scaled(HALF), -n).scaled(arb(n).gamma() / 2).bounded()
    if not (germ.vanishes and kind in "ji" and to_ball(order) > -1):
        return None
    half = germ.scaled(HALF)
    square, count = (half * half).scaled(-ONE if kind == "j" else ONE), germ.region.length
    *coefficients, last = (  # 10.2.2
        1 / formal.call("gamma", order + k + 1) / factorial(k) for k in range(count + 1)
    )
    growth = square.values().abs_upper().exp()
    return power(half, order) * square.series(coefficients, to_ball(last) * growth)


def _hankel(kind: str, order: Number, germ: Germ) -> Germ:
    """10.17.3, 10.17.4 and 10.40.2, with the bounds of 10.17(iii) and 10.40(ii)."""
    least = int(abs(to_ball(order)).upper().ceil().unique_fmpz()) + 1
    a = [ONE]
    for k in range(1, 2 * (germ.region.length + least) + 2):
        a.append(a[-1] * (order * order * 4 - (2 * k - 1) ** 2) / (8 * k))
    pi, inverse = formal.constant("pi"), power(germ, -ONE)
    if kind == "k":
        size = power(inverse.scaled(pi / 2), HALF) * exp(-germ)
        return size * _enveloping(inverse, a.__getitem__, least)
    square = -(inverse * inverse)
    even = _enveloping(square, lambda k: a[2 * k], least)
    odd = _enveloping(square, lambda k: a[2 * k + 1], least) * inverse
    angle = germ - pi * (order / 2 + fmpq(1 if kind == "j" else 3, 4))
    swing = wave(angle, sine=False) * even - wave(angle, sine=True) * odd
    return power(inverse.scaled(2 / pi), HALF) * swing
