"""Real arithmetic that is exact while it can be, and on Arb's balls otherwise.

A finite result promises that the operation is defined throughout its arguments. `UNKNOWN`, the
ball of everything, promises nothing. `Undefined` means defined nowhere in them.
"""

from collections.abc import Callable
from fractions import Fraction
from math import gcd
from operator import attrgetter
from typing import Any, TypeAlias

from flint import arb, ctx, fmpq, fmpz

from numeric.certified.failures import Undefined
from symbolic.tree.building import height

Value: TypeAlias = Fraction | arb

UNKNOWN = arb.nan()
_LONG = 8192
ratio: Callable[[Fraction], tuple[int, int]] = attrgetter("_numerator", "_denominator")
"""`Fraction.as_integer_ratio`, with no call of Python."""
ZERO, HALF, ONE = Fraction(0), Fraction(1, 2), Fraction(1)


def ball(value: Value | int) -> arb:
    if type(value) is not Fraction:
        return arb(value) if isinstance(value, int) else value
    top, bottom = ratio(value)
    return arb(top) if bottom == 1 else arb(top) / bottom


def fraction(exact: arb | fmpq | fmpz) -> Fraction:
    """One of FLINT's exact numbers, or the midpoint of a ball."""
    if isinstance(exact, arb) and exact.is_finite() and abs(exact.mid().man_exp()[1]) > 2**28:
        raise OverflowError("too many digits")  # GMP would end the process.
    middle = exact.mid().fmpq() if isinstance(exact, arb) else exact
    return Fraction(int(middle.numerator), int(middle.denominator))


def is_finite(value: Value) -> bool:
    return type(value) is Fraction or bool(ball(value).is_finite())


def whole(value: object) -> int | None:
    """The integer that `value` is known to be."""
    return value.numerator if type(value) is Fraction and value.denominator == 1 else None


def sign(value: Value) -> int | None:
    """The sign that all of `value` has, if there is one."""
    if type(value) is Fraction:
        return 1 if (top := value.numerator) > 0 else -1 if top else 0
    return 1 if value > 0 else -1 if value < 0 else 0 if value == 0 else None


def exact_bits() -> int:
    """Fractions longer than this give way to balls."""
    return int(8192 + 8 * ctx.prec)


def in_lowest_terms(top: int, bottom: int) -> Value:
    """`Fraction`'s own constructor and operators take several times as long."""
    value: Any = object.__new__(Fraction)
    value._numerator, value._denominator = top, bottom
    if (top.bit_length() < _LONG > bottom.bit_length()) or height(value) < exact_bits():
        return value
    return ball(value)


def _product(a: int, b: int, c: int, d: int) -> Value:
    """a/b times c/d."""
    first, second = gcd(a, d), gcd(c, b)
    return in_lowest_terms((a // first) * (c // second), (b // second) * (d // first))


def sharpened(value: arb) -> Value:
    """A ball with no width as a fraction, unless that would be very long."""
    if value.is_exact() and value.is_finite() and abs(value.man_exp()[1]) < exact_bits():
        return fraction(value)
    return value


def between(low: Value, high: Value) -> arb:
    """A ball that holds both, and that does not stray across zero if they do not."""
    low, high = ball(low), ball(high)
    if not (low.is_finite() and high.is_finite()):
        return UNKNOWN
    both = low.union(high)
    if low >= 0 and high >= 0:
        return both.nonnegative_part()
    return (-both).nonnegative_part().neg(exact=True) if low <= 0 and high <= 0 else both


def is_wide(value: arb) -> bool:
    return bool(value.rel_accuracy_bits() < 12 and value.is_finite())


def monotone(function: Callable[[arb], arb], value: arb) -> arb:
    """The image of a ball. Arb's own is loose for a wide one, so go by its ends."""
    if is_wide(value):
        return between(function(value.lower()), function(value.upper()))
    return function(value)


def add(left: Value, right: Value) -> Value:
    if type(left) is Fraction and type(right) is Fraction:
        (a, b), (c, d) = ratio(left), ratio(right)
        if b == 1 or (shared := gcd(b, d)) == 1:
            return in_lowest_terms(a * d + c * b, b * d)
        top = a * (d // shared) + c * (b // shared)
        common = gcd(top, shared)
        return in_lowest_terms(top // common, (b // shared) * (d // common))
    return ball(left) + ball(right)


def subtract(left: Value, right: Value) -> Value:
    return add(left, negate(right))


def negate(value: Value) -> Value:
    if type(value) is Fraction:
        top, bottom = ratio(value)
        if top.bit_length() < _LONG > bottom.bit_length():
            return in_lowest_terms(-top, bottom)
    return -value


def multiply(left: Value, right: Value) -> Value:
    if type(left) is Fraction:
        if type(right) is Fraction:
            (a, b), (c, d) = ratio(left), ratio(right)
            return in_lowest_terms(a * c, 1) if b == 1 == d else _product(a, b, c, d)
        left, right = right, left
    if type(right) is Fraction and not right:
        return ZERO if is_finite(left) else UNKNOWN
    return ball(left) * ball(right)


def divide(top: Value, bottom: Value) -> Value:
    if type(top) is Fraction and type(bottom) is Fraction:
        (a, b), (d, c) = ratio(top), ratio(bottom)
        if d:
            return _product(a, b, c, d) if d > 0 else _product(a, b, -c, -d)
    if bottom == 0:
        raise Undefined("division by zero")
    if type(bottom) is Fraction:
        return top / ball(bottom)
    if type(top) is Fraction and not top:
        return ZERO if sign(bottom) else UNKNOWN
    return ball(top) / bottom


def absolute(value: Value) -> Value:
    if sign(value) is not None:
        return abs(value)
    return between(ZERO, ball(value).abs_upper()) if is_finite(value) else UNKNOWN


def power(base: Value, exponent: Value) -> Value:
    """With the real meaning that `tree.Pow` has."""
    if type(base) is Fraction and type(exponent) is Fraction:
        (a, b), (times, degree) = ratio(base), ratio(exponent)
        if degree == 1 and 0 < times * (abs(a) | b).bit_length() < 8192:
            return in_lowest_terms(a**times, b**times)
    if not (is_finite(base) and is_finite(exponent)):
        return UNKNOWN
    if type(exponent) is not Fraction:
        exponent = sharpened(exponent)
    if (count := whole(exponent)) is not None:
        return _whole_power(base, count)
    if base < 0:
        if type(exponent) is Fraction or not ball(exponent).contains_integer():
            raise Undefined("a fractional power of a negative number is not real")
        return UNKNOWN
    if base == 0:
        if exponent < 0:
            raise Undefined("division by zero")
        return ZERO if exponent > 0 else UNKNOWN
    if type(base) is Fraction:
        if base == 1:
            return ONE
        if type(exponent) is Fraction and (root := _exact_root(base, exponent.denominator)):
            return _whole_power(root, exponent.numerator)
    if not (base > 0 or (base >= 0 and exponent > 0)):
        return UNKNOWN
    if type(exponent) is Fraction and exponent == HALF:
        return monotone(arb.sqrt, ball(base))
    raised = ball(exponent)
    return monotone(lambda x: x if x == 0 else monotone(lambda y: x**y, raised), ball(base))


def _whole_power(base: Value, count: int) -> Value:
    if count == 0:
        return ONE
    if count < 0 and base == 0:
        raise Undefined("division by zero")
    if type(base) is Fraction:
        if height(base) <= 1:
            return base ** (2 - count % 2)
        if height(base) * abs(count) < exact_bits():
            return base**count
    if count < 0 and not sign(base):
        return UNKNOWN
    return monotone(lambda x: x**count, ball(base if count % 2 else absolute(base)))


def _exact_root(value: Fraction, degree: int) -> Fraction | None:
    if degree > height(value):
        return None
    top, bottom = (int(fmpz(part).root(degree)) for part in ratio(value))
    is_root = top**degree == value.numerator and bottom**degree == value.denominator
    return Fraction(top, bottom) if is_root else None


def floor(value: Value) -> Value:
    if type(value) is Fraction:
        return Fraction(value.numerator // value.denominator)
    return sharpened(monotone(arb.floor, value))


_HOLDS_AND_FAILS: dict[str, tuple[Callable[[Value], bool], Callable[[Value], bool]]] = {
    "==": (lambda d: d == 0, lambda d: d > 0 or d < 0),
    "!=": (lambda d: d > 0 or d < 0, lambda d: d == 0),
    "<": (lambda d: d < 0, lambda d: d >= 0),
    "<=": (lambda d: d <= 0, lambda d: d > 0),
    ">": (lambda d: d > 0, lambda d: d <= 0),
    ">=": (lambda d: d >= 0, lambda d: d < 0),
}


def compare(operator: str, difference: Value) -> bool | None:
    """Whether `difference` stands in this relation to zero."""
    holds, fails = _HOLDS_AND_FAILS[operator]
    if not is_finite(difference):
        return None
    return True if holds(difference) else False if fails(difference) else None
