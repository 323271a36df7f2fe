"""Recognises a Gaussian density times Gaussian distribution functions, however it is written."""

from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache, reduce
from itertools import zip_longest

from flint import arb

from numeric.certified.balls import ball, is_finite, sign
from numeric.certified.gaussians.gaussian import Evaluator, integrals
from numeric.certified.interpreter import infinite_sign
from numeric.certified.precision import flint_precision
from numeric.certified.reals import REALS
from symbolic.errors import Unsupported
from symbolic.tree.building import plain_sum
from symbolic.tree.nodes import (
    ONE,
    ZERO,
    Add,
    Call,
    Constant,
    Div,
    Expr,
    Integral,
    Mul,
    Neg,
    Number,
    Pow,
    as_expr,
    as_fraction,
)
from symbolic.tree.traversal import free_symbols, walk

MAX_POWER = 1_000
SHARED_BITS = 128
"""Requests for fewer bits all get this many, so that they share one result."""


class _OtherForm(Exception):
    """The integrand is not of this kind."""


def enclose_gaussian_integral(integral: Integral, constant: Evaluator, bits: int) -> arb | None:
    """None unless this integrates c * exp(quadratic) * prod(1 + erf(linear)) up to infinity."""
    if infinite_sign(integral.upper) != 1 or infinite_sign(integral.lower) == 1:
        return None
    lower = None if infinite_sign(integral.lower) else integral.lower
    try:
        scale, arms = _parts(integral, constant, bits)
        parts = [*(part for arm in arms for part in arm), *([] if lower is None else [lower])]
        values = [constant(part, 3 * bits) for part in parts]
        exact = tuple(value for value in values if isinstance(value, Fraction))
        if len(exact) == len(values):
            chance = _first_chance(exact, max(bits, SHARED_BITS))
        elif any(isinstance(v, arb) and v.rel_one_accuracy_bits() < 2 * bits for v in values):
            return None  # The recurrence would magnify the width of such a ball.
        else:
            (chance,) = integrals(arms, constant, bits, lower=lower, wanted=[0])
    except (_OtherForm, Unsupported):
        return None
    with flint_precision(bits):
        return chance * ball(constant(scale, bits))


@lru_cache(maxsize=256)
def _first_chance(numbers: tuple[Fraction, ...], bits: int) -> arb:
    """For each mean and variance in turn, and then any lower limit. A check asks many times."""
    trees = list(map(as_expr, numbers))
    lower = trees.pop() if len(trees) % 2 else None
    arms = list(zip(trees[::2], trees[1::2], strict=True))
    return integrals(arms, lambda tree, _: REALS.compile(tree)({}), bits, lower=lower, wanted=[0])[
        0
    ]


def square(expr: Expr) -> Expr:
    """The square of a real value, written so that square roots cancel and it may stay exact."""
    match expr:
        case Call("sqrt", (inner,)):
            return inner
        case Neg(inner):
            return square(inner)
        case Mul(factors):
            return Mul(tuple(map(square, factors)))
        case Div(top, bottom):
            return Div(square(top), square(bottom))
    return expr**2


def _parts(
    integral: Integral, constant: Evaluator, bits: int
) -> tuple[Expr, list[tuple[Expr, Expr]]]:
    """The constant factor, and the mean and variance of the density, then of each other arm."""
    x = integral.variable
    scales, exponents, arms = [], [], []
    for factor in _factors(integral.body, x.name):
        match factor:
            case _ if x.name not in free_symbols(factor):
                scales.append(factor)
            case Call("exp", (exponent,)) | Pow(Constant("E"), exponent):
                exponents.append(exponent)
            case _:
                calls = (node for node in walk(factor) if isinstance(node, Call))
                call = next((c for c in calls if x.name in free_symbols(c)), None)
                if call is None or call.function not in ("erf", "erfc"):
                    raise _OtherForm
                level, step = (constant(c, bits) for c in _coefficients(factor, call, x.name, 1))
                shift, slope = _coefficients(call.arguments[0], x, x.name, 1)
                direction = sign(constant(slope, bits))
                if not (isinstance(level, Fraction) and isinstance(step, Fraction) and direction):
                    raise _OtherForm
                if call.function == "erfc":
                    level, step = level + step, -step
                if level != step * direction:  # It must vanish at -oo.
                    raise _OtherForm
                scales.append(ONE * (2 * level))
                arms.append((_ratio(-shift, slope), 1 / (2 * square(slope))))
    if not exponents:
        raise _OtherForm
    height, slope, bend = _coefficients(Add(tuple(exponents)), x, x.name, 2)
    if sign(constant(bend, bits)) != -1 or not is_finite(constant(height, bits)):
        raise _OtherForm
    variance = -1 / (2 * bend)
    mean = slope * variance
    area = Call("exp", (height + mean * slope / 2,)) * Call(
        "sqrt", (2 * Constant("pi") * variance,)
    )
    return Mul((area, *scales)), [(mean, variance), *arms]


def _ratio(top: Expr, bottom: Expr) -> Expr:
    """top / bottom, written so that a square root common to both cancels."""
    return Call("sign", (top / bottom,)) * Call("sqrt", (square(top) / square(bottom),))


def _factors(expr: Expr, name: str) -> Iterator[Expr]:
    match expr:
        case _ if name not in free_symbols(expr):
            yield expr
        case Mul(factors):
            for factor in factors:
                yield from _factors(factor, name)
        case Neg(inner):
            yield from (-ONE, *_factors(inner, name))
        case Div(top, bottom) if name not in free_symbols(bottom):
            yield from (1 / bottom, *_factors(top, name))
        case Pow(base, Number(power)) if power.denominator == 1 and 1 <= power <= MAX_POWER:
            repeated = list(_factors(base, name))
            if len(repeated) * power > MAX_POWER:
                raise _OtherForm
            yield from repeated * int(power)
        case _:
            yield expr


def _coefficients(expr: Expr, atom: Expr, name: str, degree: int) -> list[Expr]:
    """Of a polynomial in `atom` of this degree, lowest first. They are all free of `name`."""

    def times(first: list[Expr], second: list[Expr]) -> list[Expr]:
        powers = range(len(first) + len(second) - 1)
        if powers[-1] > degree:
            raise _OtherForm
        pairs = [(i + j, a * b) for i, a in enumerate(first) for j, b in enumerate(second)]
        return [plain_sum([term for at, term in pairs if at == power]) for power in powers]

    def of(node: Expr) -> list[Expr]:
        match node:
            case _ if node == atom:
                return [ZERO, ONE]
            case _ if name not in free_symbols(node):
                return [node]
            case Add(terms):
                columns = zip_longest(*map(of, terms))
                return [plain_sum([c for c in column if c is not None]) for column in columns]
            case Neg(inner):
                return [-c for c in of(inner)]
            case Mul(factors):
                return reduce(times, map(of, factors))
            case Div(top, bottom) if name not in free_symbols(bottom):
                return [c / bottom for c in of(top)]
            case Pow(base, exponent) if as_fraction(exponent) == 2:
                return times(*[of(base)] * 2)
        raise _OtherForm

    found = of(expr)
    if len(found) != degree + 1:
        raise _OtherForm
    return found
