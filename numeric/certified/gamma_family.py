"""The gamma and zeta functions and their kin, within their domains. Exact at small wholes."""

import math
from fractions import Fraction

from flint import acb, arb, fmpq, fmpz

from numeric.certified.balls import (
    HALF,
    ONE,
    UNKNOWN,
    ZERO,
    Value,
    add,
    ball,
    divide,
    exact_bits,
    fraction,
    monotone,
    multiply,
    power,
    subtract,
    whole,
)
from numeric.certified.failures import Unsupported

_LEAST_ARGUMENT = -(10**5)
"""Arb steps up from a negative argument one by one, and cannot be interrupted."""


def _is_small(count: int | None, size: Value = ONE) -> bool:
    """Whether a product of `count` factors like `size` is worth having exactly."""
    if count is None or type(size) is not Fraction:
        return False
    each = count.bit_length() + size.numerator.bit_length() + size.denominator.bit_length()
    return abs(count) * each < 2 * exact_bits()


def gamma(x: Value) -> Value:
    if _is_small(whole(x)) and x > 0:
        return fraction(fmpz.fac_ui(int(x) - 1))
    return monotone(arb.gamma, ball(x)) if x > 2 else ball(x).gamma()


def factorial2(x: Value) -> Value:
    (n,) = integers(x)
    count = (n + 1) // 2
    return multiply(
        power(Fraction(2), Fraction(count)), rising(HALF if n % 2 else ONE, Fraction(count))
    )


def rising(x: Value, length: Value) -> Value:
    count = whole(length)
    if count is not None and count < 0:
        return divide(ONE, rising(add(x, length), -length))
    if count is not None and type(x) is Fraction and _is_small(count, x):
        top, bottom = x.as_integer_ratio()
        return Fraction(math.prod(range(top, top + count * bottom, bottom)), bottom**count)
    if count and (last := add(x, Fraction(count - 1))) < 0:  # Arb would go by gamma's poles.
        return multiply(Fraction(1 - count % 2 * 2), rising(-last, length))
    return ball(x).rising(ball(length))


def falling(x: Value, length: Value) -> Value:
    return rising(add(subtract(x, length), ONE), length)


def binomial(n: Value, k: Value) -> Value:
    top, count = whole(n), whole(k)
    if count is not None:
        if top is not None and top >= 0:
            count = min(count, top - count)
        if count < 0:
            return ZERO
        if top is not None and top >= 0 and _is_small(count, n):
            return Fraction(math.comb(top, count))
        return divide(falling(n, Fraction(count)), gamma(Fraction(count + 1)))
    if top is not None and top < 0 and type(k) is not Fraction:
        return UNKNOWN
    rest = add(subtract(n, k), ONE)
    return ball(gamma(add(n, ONE))) * ball(add(k, ONE)).rgamma() * ball(rest).rgamma()


def beta(a: Value, b: Value) -> Value:
    if whole(a) is not None and not (whole(b) is not None and b < a):
        a, b = b, a
    if whole(b) is not None:
        return divide(gamma(b), rising(a, b))
    return ball(a).gamma() * ball(b).gamma() * ball(add(a, b)).rgamma()


def betainc(a: Value, b: Value, start: Value, end: Value) -> Value:
    def up_to(x: Value) -> Value:
        if x == 0 or x == 1:
            return ZERO if x == 0 else beta(a, b)
        return monotone(lambda t: t.beta_lower(ball(a), ball(b)), ball(x))

    return subtract(up_to(end), up_to(start))


def fibonacci(x: Value) -> Value:
    n = whole(x)
    if n is None:
        growth = ((1 + arb(5).sqrt()) / 2) ** ball(x)
        return (growth - ball(x).cos_pi() / growth) / arb(5).sqrt()
    size = fraction(fmpz.fib_ui(abs(n))) if abs(n) < exact_bits() else arb.fib(abs(n))
    return -size if n < 0 and n % 2 == 0 else size


def catalan(x: Value) -> Value:
    if x < 0 and whole(x) is not None:
        return -HALF if x == -1 else ZERO
    return divide(binomial(add(x, x), x), add(x, ONE))


def harmonic(x: Value, order: Value = ONE) -> Value:
    n, s = whole(x), whole(order)
    if n is not None and s is not None and n * max(1, abs(s)) < exact_bits() // 2:
        return fraction(
            fmpq.harmonic(n) if s == 1 else sum((fmpq(k) ** -s for k in range(1, n + 1)), fmpq())
        )
    if s == 1:
        return ball(add(x, ONE)).digamma() + arb.const_euler()
    return subtract(zeta(order), zeta(order, add(x, ONE)))


def zeta(s: Value, shift: Value = ONE) -> Value:
    if (s < -1000 and shift != 1) or shift < _LEAST_ARGUMENT:
        raise Unsupported("zeta(s, a) is evaluated for s >= -1,000 and a >= -100,000")
    n = whole(s)
    if n is not None and -200 < n <= 0 and type(shift) is Fraction:
        terms = (
            math.comb(1 - n, k) * fraction(fmpq.bernoulli(k)) * shift ** (1 - n - k)
            for k in range(2 - n)
        )
        return sum(terms, ZERO) / (n - 1)
    if shift == 1:
        return ball(s).zeta()
    return ball(s).zeta(ball(shift)) if shift > 0 else acb(ball(s)).zeta(acb(ball(shift))).real


def polygamma(order: Value, x: Value) -> Value:
    (n,) = integers(order)
    if n and not x > _LEAST_ARGUMENT:
        raise Unsupported(f"polygamma(n, x) is evaluated for x > {_LEAST_ARGUMENT:,}")
    if n == 0:
        return monotone(arb.digamma, ball(x)) if x > 0 else ball(x).digamma()
    return acb(ball(x)).polygamma(n).real


def integers(*values: Value) -> list[int]:
    known = [n for value in values if (n := whole(value)) is not None]
    if len(known) < len(values):
        raise Unsupported("this function is evaluated at whole numbers only")
    return known
