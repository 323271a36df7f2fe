"""Sums and series of rational functions, by partial fractions."""

from fractions import Fraction

from symbolic.calculus.polynomials import (
    coefficients,
    falling,
    formula,
    in_falling_powers,
    line,
    partial_fractions,
    polynomial_weights,
)
from symbolic.calculus.setting import Setting
from symbolic.calculus.terms import whole_number
from symbolic.tree.building import call, minus, over, plus, power, times
from symbolic.tree.nodes import Expr, Symbol, as_fraction

MAX_OFFSET = 50


def polynomial_sum(weights: list[Expr], lower: Expr, upper: Expr) -> Expr:
    """For upper >= lower - 1. Falling powers sum as ordinary powers integrate."""
    return plus(
        *(
            times(weight, Fraction(1, j), minus(falling(upper + 1, j), falling(lower, j)))
            for j, weight in enumerate(in_falling_powers(weights), 1)
        )
    )


def rational_sum(term: Expr, k: Symbol, ends: tuple[Expr, Expr], setting: Setting) -> Expr | None:
    """In harmonic numbers or their continuations, over a range that is not empty."""
    lower, upper = ends
    polynomial, fractions = partial_fractions(term, k, setting)
    parts = [polynomial_sum(polynomial_weights(polynomial, k, setting), lower, upper)]
    for numerator, factor, order in fractions:
        if not (straight := line(factor, k, setting)):
            return None
        slope, shift = straight[0], setting.defined(over(straight[1], straight[0]))
        first, last = lower + shift, upper + shift
        if not setting.holds(first > 0):
            if not setting.holds(last < 0):
                return None
            slope, first, last = -slope, -last, -first
        if setting.is_whole(shift):
            degree = [order] if order > 1 else []
            ends_of = [setting.simplify(end) for end in (last, first - 1)]
            total = minus(*(call("harmonic", end, *degree) for end in ends_of))
        else:
            total = minus(_tail(order, first, setting), _tail(order, last + 1, setting))
        parts.append(times(over(numerator, power(slope, order)), total))
    return plus(*parts)


def rational_series(term: Expr, k: Symbol, setting: Setting) -> Expr | None:
    """From k = 0, where `term` is defined at every k. None if it may diverge."""
    polynomial, fractions = partial_fractions(term, k, setting)
    parts, residues = list[Expr](), list[Expr]()
    for numerator, factor, order in fractions:
        if straight := line(factor, k, setting):
            weight = setting.defined(over(numerator, power(straight[0], order)))
            start = over(straight[1], straight[0])
            if as_fraction(setting.simplify(start)) is None and not setting.holds(start > 0):
                return None
            parts.append(times(weight, _tail(order, start, setting)))
            residues += [weight] if order == 1 else []
        elif order == 1 and (total := _hyperbolic_series(numerator / factor, k, setting)):
            parts.append(total)
        else:
            return None
    return (
        plus(*parts) if setting.is_zero(polynomial) and setting.is_zero(plus(*residues)) else None
    )


def _tail(order: int, start: Expr, setting: Setting) -> Expr:
    """The sum of (start + k)^-order from k = 0; for order 1, less the divergent part."""
    start = setting.simplify(start)
    value = as_fraction(start)
    if value is not None and -MAX_OFFSET < value < 0:
        return power(start, -order) + _tail(order, start + 1, setting)
    return -call("digamma", start) if order == 1 else call("zeta", order, start)


def _hyperbolic_series(term: Expr, k: Symbol, setting: Setting) -> Expr | None:
    """The sum of c/((k + h)^2 + s) for a whole 2 h, from the partial fractions of coth and tanh."""
    match coefficients(1 / term, k, setting):
        case [constant, linear, square]:
            halves = whole_number(setting.simplify(linear / square))
        case _:
            return None
    if halves is None or not 0 <= halves <= MAX_OFFSET:
        return None
    s = setting.simplify(constant / square - Fraction(halves, 2) ** 2)
    if not setting.holds(s > 0):
        return None
    whole = "tanh(pi*w)*pi/(2*w)" if halves % 2 else "(1 + pi*w*coth(pi*w))/(2*w^2)"
    skipped = (over(1, s + Fraction(j, 2) ** 2) for j in range(halves % 2, halves, 2))
    return over(minus(formula(whole, w=call("sqrt", s)), plus(*skipped)), square)
