"""The known values of the zeta function and its relatives."""

from fractions import Fraction
from itertools import combinations
from math import ceil, factorial

from flint import fmpz_poly

from symbolic.algebra import forms
from symbolic.algebra.ring import bernoulli
from symbolic.calculus.polynomials import formula
from symbolic.calculus.setting import Setting
from symbolic.calculus.terms import whole_number
from symbolic.statements.templates import evaluated_parts
from symbolic.tree.building import PI, call, minus, over, plus, power, replaced, times
from symbolic.tree.nodes import ONE, ZERO, Call, Constant, Expr, as_expr, as_fraction
from symbolic.tree.traversal import transform

MAX_ARGUMENT = 60
_FUNCTIONS = {"zeta", "digamma", "trigamma", "polygamma"}
_MAX_DENOMINATOR = 24


def with_special_values(expr: Expr) -> Expr:
    return transform(expr, lambda node: node if (value := _value(node)) is None else value)


def with_gammas_reflected(expr: Expr, setting: Setting) -> Expr:
    """Of two gammas whose arguments add up to a whole number, one in terms of the other."""
    gammas = [n for n in evaluated_parts(expr) if isinstance(n, Call) and n.function == "gamma"]
    for first, second in combinations(dict.fromkeys(gammas), 2):
        u, v = first.arguments[0], second.arguments[0]
        if whole_number(setting.simplify(u + v)) is None or setting.is_whole(
            setting.simplify(2 * u)
        ):
            continue
        reflected = formula("pi/(sin(pi*v)*gamma(1 - v))", v=v)
        if setting.is_defined(reflected):
            expr = replaced(expr, second, reflected)
    return expr


def _value(node: Expr) -> Expr | None:
    if not isinstance(node, Call) or node.function not in _FUNCTIONS:
        return None
    match Call(node.function, tuple(map(forms.simplify, node.arguments))):
        case Call("zeta", (s,)):
            return _hurwitz(whole_number(s), ONE) if s != ONE else None
        case Call("zeta", (s, start)):
            return _hurwitz(whole_number(s), start) if s != ONE else None
        case Call("digamma", (x,)):
            return _polygamma(0, x)
        case Call("trigamma", (x,)):
            return _polygamma(1, x)
        case Call("polygamma", (n, x)):
            return _polygamma(whole_number(n), x)
    return None


def _polygamma(order: int | None, x: Expr) -> Expr | None:
    tail = None if order is None else _hurwitz(order + 1, x)
    return (
        times((-1) ** (order + 1) * factorial(order), tail) if tail and order is not None else None
    )


def _hurwitz(s: int | None, start: Expr) -> Expr | None:
    """The sum of (start + k)^-s from k = 0. For s = 1 it stands for -digamma(start)."""
    a = as_fraction(start)
    if s is None or a is None or not (0 < s <= MAX_ARGUMENT and 0 < a <= MAX_ARGUMENT):
        return None
    steps = ceil(a) - 1
    return minus(_first_period(s, a - steps), sum((a - j) ** -s for j in range(1, steps + 1)))


def _first_period(s: int, a: Fraction) -> Expr:
    """For 0 < a <= 1, by the formulas of reflection and multiplication (DLMF 5.15, 25.11)."""
    q = a.denominator
    if s == 1:
        return -_gauss(a) if q <= _MAX_DENOMINATOR else -call("digamma", a)
    zeta = call("zeta", s)
    if s % 2 == 0:
        zeta = times(abs(bernoulli(s)) * 2 ** (s - 1) / factorial(s), power(PI, s))
    if q <= 2:
        return times(1 if a == 1 else 2**s - 1, zeta)
    if q % 4 == 2:
        halves = (_hurwitz(s, as_expr(start)) or ZERO for start in (2 * a, a + Fraction(1, 2)))
        return minus(times(2**s, next(halves)), next(halves))
    if q <= 4:
        both = times(3**s - 1 if q == 3 else 4**s - 2**s, zeta)
        if s % 2:
            return over(plus(both, _reflected(s, a)), 2)
        if (q, s) == (4, 2):
            return plus(over(both, 2), times(8 if a.numerator == 1 else -8, Constant("Catalan")))
    if a > Fraction(1, 2) and q <= _MAX_DENOMINATOR:
        return minus(_reflected(s, a), times((-1) ** s, call("zeta", s, 1 - a)))
    return call("zeta", s, a)


def _reflected(s: int, a: Fraction) -> Expr:
    """zeta(s, a) + (-1)^s zeta(s, 1 - a), which is a polynomial in cot(pi a)."""
    slope = fmpz_poly([0, 1])
    for _ in range(s - 1):
        slope = slope.derivative() * fmpz_poly([1, 0, 1])
    cotangent = call("cot", times(a, PI))
    total = plus(*(times(int(c), power(cotangent, j)) for j, c in enumerate(slope.coeffs())))
    return over(times(power(PI, s), total), factorial(s - 1))


def _gauss(a: Fraction) -> Expr:
    """digamma(a), by Gauss's theorem (DLMF 5.4.19)."""
    if a == 1:
        return -Constant("EulerGamma")
    q = a.denominator
    terms = (
        formula("2*cos(2*pi*k*a)*log(sin(pi*k/q))", k=k, a=a, q=q) for k in range(1, (q + 1) // 2)
    )
    total = plus(formula("-EulerGamma - log(2*q) - pi/2*cot(pi*a)", q=q, a=a), *terms)
    return forms.simplify(total) if q <= 6 and q != 5 else total
