"""Series that are a known power series, or the tail of one, with a polynomial weight."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

from symbolic.algebra import forms
from symbolic.algebra.differentiation import depends_on, differentiate
from symbolic.calculus.hypergeometric import step_ratio
from symbolic.calculus.polynomials import (
    as_quotient,
    at,
    coefficients,
    factored,
    formula,
    polynomial_weights,
    product_of,
)
from symbolic.calculus.setting import Setting
from symbolic.calculus.telescoping import gosper_form
from symbolic.calculus.terms import Core, joined
from symbolic.tree.building import call, minus, over, plus, power, times, unequal
from symbolic.tree.nodes import ONE, Expr, Symbol, as_expr
from symbolic.tree.traversal import free_symbols, substitute

MAX_SKIPPED_TERMS = 4


@dataclass(frozen=True)
class _Known:
    """The sum over j >= 0 of g(j) x^(stride j + start), where g(0) = 1."""

    total: str
    ratio: str
    """g(j + 1)/g(j)"""
    entire: bool
    """Whether it converges for every x, and not only for |x| < 1."""
    stride: int = 1
    start: int = 0


_KNOWN = (
    _Known("1/(1 - x)", "1", False),
    _Known("exp(x)", "1/(j + 1)", True),
    _Known("-log(1 - x)", "(j + 1)/(j + 2)", False, 1, 1),
    _Known("cosh(x)", "1/((2*j + 1)*(2*j + 2))", True, 2),
    _Known("cos(x)", "-1/((2*j + 1)*(2*j + 2))", True, 2),
    _Known("sinh(x)", "1/((2*j + 2)*(2*j + 3))", True, 2, 1),
    _Known("sin(x)", "-1/((2*j + 2)*(2*j + 3))", True, 2, 1),
    _Known("log((1 + x)/(1 - x))/2", "(2*j + 1)/(2*j + 3)", False, 2, 1),
    _Known("atan(x)", "-(2*j + 1)/(2*j + 3)", False, 2, 1),
    _Known("sqrt(pi)*erf(x)/2", "-(2*j + 1)/((j + 1)*(2*j + 3))", True, 2, 1),
    _Known("polylog(2, x)", "(j + 1)^2/(j + 2)^2", False, 1, 1),
    _Known("asin(x)", "(2*j + 1)^2/((2*j + 2)*(2*j + 3))", False, 2, 1),
    _Known("asin(x)^2", "2*(j + 1)^2/((j + 2)*(2*j + 3))", False, 2, 2),
    _Known("2*(1 - sqrt(1 - x))", "(2*j + 1)/(2*j + 4)", False, 1, 1),
    _Known("(1 - x)^(-a)", "(j + a)/(j + 1)", False),
)


def power_series(core: Core, rational: Expr, k: Symbol, setting: Setting) -> Expr | None:
    """The sum from k = 0 of a term that is defined at every k.

    Two sequences that follow the same first-order recurrence are proportional, so it is enough
    to match the ratio of successive terms, and the first.
    """
    inside = setting.counting(k, as_expr(0), formula("oo"))
    if not (steps := step_ratio(core, k, inside)):
        return None
    weight, poles = as_quotient(rational, k, setting)
    bottom = product_of(poles)
    p, q = steps[0] * bottom, steps[1] * at(bottom, k, k + 1)
    constant, varying = factored(q, k, setting)
    setting.exclude_zero(constant)
    if not inside.holds(*(unequal(factor, 0) for factor, _ in varying)):
        return None
    ratio, first = setting.simplify(p / q), at(joined(core, over(1, bottom)), k, 0)
    for known, a, skipped, argument, extra in _matches(ratio, k, inside, setting):
        if x := _root(argument, known.stride, setting):
            if not known.entire and not setting.holds(x > -1, x < 1):
                if setting.holds(x >= -1, x <= 1) and free_symbols(x):
                    setting.exclude_zero(x**2 - 1)
                return None
            shifted = at(times(weight, extra), k, k - skipped)
            if total := _weighted_tail(known, a, skipped, x, first, shifted, k, setting):
                return total
    return None


def _matches(
    ratio: Expr, k: Symbol, inside: Setting, setting: Setting
) -> Iterator[tuple[_Known, Expr, int, Expr, Expr]]:
    """A series, its parameter, the terms skipped, its argument, and a further weight on it."""
    for skipped, known in product(range(MAX_SKIPPED_TERMS + 1), _KNOWN):
        a = _binomial_parameter(ratio, k, skipped, setting) if "a)/" in known.ratio else ONE
        argument = setting.quotient(ratio, formula(known.ratio, j=k + skipped, a=a))
        if not depends_on(argument, k.name):
            yield known, a, skipped, argument, ONE
    for known in (known for known in _KNOWN if "a)/" not in known.ratio):
        left = setting.quotient(ratio, formula(known.ratio, j=k))
        above, below, extra = gosper_form(left, k, setting)
        if not depends_on(above / below, k.name) and inside.holds(unequal(extra, 0)):
            argument = setting.simplify(above / below)
            if setting.is_zero(left * extra - argument * at(extra, k, k + 1)):
                yield known, ONE, 0, argument, extra / at(extra, k, 0)


def _binomial_parameter(ratio: Expr, k: Symbol, skipped: int, setting: Setting) -> Expr:
    match coefficients(ratio * (k + skipped + 1), k, setting):
        case [constant, slope]:
            return setting.defined(setting.simplify(constant / slope - skipped))
    return ONE


def _root(value: Expr, degree: int, setting: Setting) -> Expr | None:
    """Some x with x^degree = value, for a degree of 1 or 2."""
    if degree == 1:
        return setting.defined(value)
    number, parts = forms.factors(value, setting.assumptions)
    rest = times(number, *(factor for factor, count in parts if count % 2))
    if not setting.holds(rest >= 0):
        return None
    root = times(call("sqrt", rest), product_of([(f, count // 2) for f, count in parts]))
    return setting.defined(setting.simplify(root))


def _weighted_tail(
    known: _Known,
    a: Expr,
    skipped: int,
    x: Expr,
    first: Expr,
    weight: Expr,
    j: Symbol,
    setting: Setting,
) -> Expr | None:
    terms = [power(x, known.start)]
    for index in range(skipped):
        terms.append(times(terms[-1], formula(known.ratio, j=index, a=a), power(x, known.stride)))
    if setting.is_zero(terms[-1]):
        return None
    scale = setting.defined(setting.quotient(first, terms.pop()))
    # Within the radius of convergence, x d/dx multiplies each term by its degree.
    w = setting.fresh("x")
    moment, parts = formula(known.total, x=w, a=a), []
    for coefficient in polynomial_weights(weight, j, setting):
        parts.append(times(coefficient, moment))
        by_degree = times(w, differentiate(moment, w.name))
        moment = over(minus(by_degree, times(known.start, moment)), known.stride)
    head = plus(*(times(at(weight, j, index), term) for index, term in enumerate(terms)))
    return times(scale, minus(substitute(plus(*parts), {w.name: x}), head))
