"""The values that one variable may be given, and which of them are simple."""

import math
from collections.abc import Iterator, Mapping
from decimal import Context, Decimal
from fractions import Fraction
from typing import NamedTuple

from numeric.witnesses.bracketed_roots import Root
from numeric.witnesses.floats import Floats, as_float
from numeric.witnesses.witness import Exact as Exact
from symbolic.tree.building import PI, call, over, times
from symbolic.tree.nodes import Call, Constant, Expr, Number, as_expr
from symbolic.tree.traversal import walk


class Choice(NamedTuple):
    """A value. `exact` may mention earlier variables; None means what the float looks like."""

    rough: float
    exact: Exact | None = None


def exactly(value: Fraction) -> Choice:
    return Choice(as_float(value), value)


SIMPLE = [0.0, 1.0, 2.0, -1.0, 1 / 2, 3.0, -2.0, 4.0, 1 / 4, 1 / 3, -1 / 2, 5.0, 3 / 4, 2 / 3]
SIMPLE += [3 / 2, -3.0, 10.0, 1 / 10]
"""Simplest first."""
_SIZES = [0.01, 0.03, 0.2, 0.4, 0.6, 0.9, 0.99, 1.1, 1.25, 1.75, 2.5, 3.5, 6, 7, 8, 9, 11, 12, 15]
_SIZES += [20, 30, 50, 100, 101, 300, *(10.0**k for k in (-9, -6, -3, 3, 4, 6, 9, 12, 15))]
SPREAD = list(dict.fromkeys(sign * float(x) for x in SIMPLE + _SIZES for sign in (1, -1)))


def fraction_of(rough: float) -> Fraction:
    """The fraction or decimal that a person would take this float for."""
    decimal = Fraction(repr(rough))
    if decimal.denominator <= 10**6:
        return decimal
    fraction = decimal.limit_denominator(10**5)
    return fraction if float(fraction) == rough else decimal


def rough_values(values: Mapping[str, Exact | str]) -> dict[str, float]:
    return {
        name: as_float(value) if isinstance(value, Fraction) else Floats().function(value)({})
        for name, value in values.items()
        if not isinstance(value, str)
    }


def complexity(value: Exact) -> float:
    """Roughly, how hard the value is to work with by hand."""
    if isinstance(value, Expr):
        sizes = (60 if type(n) is Root else 2 if type(n) is Call else 0.5 for n in walk(value))
        return 4 + sum(sizes)
    if value.denominator < 12 and as_float(value) in SIMPLE:
        return SIMPLE.index(float(value)) / 5
    size = 4.0 + (value < 0) / 2
    for part in (abs(value.numerator), value.denominator):
        digits = len(Decimal(part).normalize(Context(prec=10**6)).as_tuple().digits)
        size += digits - 1 + math.log10(1 + math.log10(part))
    return size


def is_modest(value: Exact) -> bool:
    """Whether a person might have chosen it: made of short numbers that are not large."""
    if isinstance(value, Fraction):
        return complexity(value) < 12 and abs(value) <= 20
    return isinstance(value, Root) or all(
        is_modest(node.value) for node in walk(value) if isinstance(node, Number)
    )


def roundings(value: Fraction) -> Iterator[Fraction]:
    """Nearby values with fewer digits, on both sides, the roughest first."""
    if not value:
        return
    scale = math.floor(math.log10(abs(value.numerator)) - math.log10(value.denominator))
    for digits in (0, 1, 2, 3, 4, 6, 8, 11, 15, 20, 30, 45):
        unit = Fraction(10) ** (scale + 1 - digits)
        if 0 < digits < 6:
            yield value.limit_denominator(10**digits)
        yield (value // unit or 1) * unit / (10 if not digits and value > 0 else 1)
        yield (value // unit + 1) * unit


def recognised(rough: float, tolerance: float) -> Choice | None:
    """A simple fraction, or a relative of one such as pi/3 or sqrt(2), that is this close."""
    if not 1e-6 < abs(rough) < 1e6:
        return Choice(0.0) if abs(rough) < tolerance else None
    sign, size, e = 1 if rough > 0 else -1, abs(rough), Constant("E")
    forms = [
        (size, as_expr),
        (size / math.pi, lambda ratio: times(ratio, PI)),
        (size**2, lambda ratio: call("sqrt", ratio)),
        (size / math.e, lambda ratio: times(ratio, e)),
        (size * math.e, lambda ratio: over(ratio, e)),
        (math.exp(min(size, 9)), lambda ratio: call("log", ratio)),
        (math.log(size), lambda ratio: call("exp", ratio)),
    ]
    for plain, form in forms[: 1 if tolerance > 1e-4 else None]:
        ratio = Fraction(plain).limit_denominator(int(0.1 / tolerance**0.5) + 10)
        if ratio and abs(plain - ratio) < tolerance * abs(plain) and plain != math.exp(9):
            if form is as_expr:
                return exactly(sign * ratio)
            exact = times(sign, form(ratio))
            return Choice(Floats().function(exact)({}), exact)
    return Choice(0.0) if size < tolerance else None
