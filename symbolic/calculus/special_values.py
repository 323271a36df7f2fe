"""The known values of the zeta function and its relatives."""

from fractions import Fraction
from itertools import combinations
from math import ceil, factorial

from flint import fmpz

from symbolic.algebra import forms
from symbolic.calculus.asymptotics import bernoulli
from symbolic.calculus.polynomials import formula
from symbolic.calculus.setting import Setting
from symbolic.calculus.terms import whole_number
from symbolic.statements.templates import evaluated_parts
from symbolic.tree import nodes as tree
from symbolic.tree.building import PI, call, minus, over, plus, power, replaced, times
from symbolic.tree.nodes import ONE, ZERO, Call, Constant, Expr, as_fraction
from symbolic.tree.traversal import transform

MAX_ARGUMENT = 60
_FUNCTIONS = {"zeta", "digamma", "trigamma", "polygamma", "polylog", "lowergamma", "li", "expint"}
_GAUSS = {  # digamma(x) + EulerGamma
    Fraction(1): "0",
    Fraction(1, 2): "-2*log(2)",
    Fraction(1, 3): "-pi*sqrt(3)/6 - 3*log(3)/2",
    Fraction(2, 3): "pi*sqrt(3)/6 - 3*log(3)/2",
    Fraction(1, 4): "-pi/2 - 3*log(2)",
    Fraction(3, 4): "pi/2 - 3*log(2)",
    Fraction(1, 6): "-pi*sqrt(3)/2 - 2*log(2) - 3*log(3)/2",
    Fraction(5, 6): "pi*sqrt(3)/2 - 2*log(2) - 3*log(3)/2",
}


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
        case Call("lowergamma", (a, x)):
            return formula("gamma(a) - uppergamma(a, x)", a=a, x=x)
        case Call("li", (x,)) if x != ZERO:
            return call("Ei", call("log", x))
        case Call("expint", (tree.ONE, x)):
            return -call("Ei", forms.simplify(-x))
        case Call("polylog", (s, x)) if (order := whole_number(s) or 0) > 1:
            zeta = _hurwitz(order, ONE)
            if zeta and as_fraction(x) in (0, 1, -1):
                return times(zeta, x if x != -ONE else Fraction(2, 2**order) - 1)
            if order == 2 and as_fraction(x) == Fraction(1, 2):
                return formula("pi^2/12 - log(2)^2/2")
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
    if s == 1:
        known = _GAUSS.get(a)
        return Constant("EulerGamma") - formula(known) if known else -call("digamma", a)
    zeta = call("zeta", s)
    if s % 2 == 0:
        zeta = times(abs(bernoulli(s)) * 2 ** (s - 1) / factorial(s), power(PI, s))
    if a.denominator <= 2:
        return times(1 if a == 1 else 2**s - 1, zeta)
    if a == Fraction(2, 3):
        return minus(times(3**s - 1, zeta), _first_period(s, 1 - a))
    if a.denominator == 4 and (s == 2 or s % 2):
        euler = abs(int(fmpz.euler_number(s - 1)))
        beta = over(times(euler, power(PI, s)), 2 ** (s + 1) * factorial(s - 1))
        odd_part = times(
            4**s if a.numerator == 1 else -(4**s), beta if s % 2 else Constant("Catalan")
        )
        return over(plus(times(4**s - 2**s, zeta), odd_part), 2)
    return call("zeta", s, a)
