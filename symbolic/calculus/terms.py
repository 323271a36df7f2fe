"""An expression as a sum of terms: each a rational function of one variable, times a core."""

from collections.abc import Iterable, Sequence
from itertools import product
from typing import TypeAlias, TypeVar

from symbolic.algebra import forms
from symbolic.algebra.differentiation import depends_on
from symbolic.budget import check_time
from symbolic.calculus.setting import Setting
from symbolic.tree import nodes as tree
from symbolic.tree.building import HALF, E, call, over, plus, power, times
from symbolic.tree.nodes import ONE, ZERO, Call, Expr, Symbol, as_expr, as_fraction
from symbolic.tree.traversal import children, walk

MAX_EXPANDED_POWER = 16
MAX_RATIONAL_POWER = 100
"""A higher power is better kept whole, as x^a is."""

Power: TypeAlias = tuple[Expr, Expr]
Core: TypeAlias = tuple[Power, ...]
"""The factors that are not rational, as (base, exponent) in a fixed order. exp(u) is (E, u)."""
Terms: TypeAlias = dict[Core, Expr]
_Key = TypeVar("_Key")


def whole_number(expr: Expr) -> int | None:
    value = as_fraction(expr)
    return value.numerator if value is not None and value.denominator == 1 else None


def joined(core: Core, rational: Expr = ONE) -> Expr:
    return times(rational, *(call("exp", e) if b == E else power(b, e) for b, e in core))


def is_rational(expr: Expr, x: Symbol) -> bool:
    match expr:
        case tree.Add() | tree.Neg() | tree.Mul() | tree.Div():
            return all(is_rational(child, x) for child in children(expr))
        case tree.Pow(base, exponent) if (degree := whole_number(exponent)) is not None:
            is_modest = abs(degree) <= MAX_RATIONAL_POWER or not depends_on(base, x.name)
            return is_modest and is_rational(base, x)
    return expr == x or not depends_on(expr, x.name)


def split(expr: Expr, x: Symbol, setting: Setting) -> Terms:
    """Terms that are defined, and add up to `expr`, wherever it is defined."""
    check_time()
    if is_rational(expr, x):
        return {(): expr}
    match expr:
        case tree.Add(parts):
            return added([split(part, x, setting) for part in parts])
        case tree.Neg(operand):
            return {core: times(-1, r) for core, r in split(operand, x, setting).items()}
        case tree.Mul(parts):
            return _multiplied([split(part, x, setting) for part in parts], x, setting)
        case tree.Div(top, bottom):
            return split(tree.Mul((top, bottom**-1)), x, setting)
        case tree.Pow(base, exponent):
            return _raised(base, setting.simplify(exponent), x, setting)
        case Call("sqrt", (radicand,)):
            return _raised(radicand, as_expr(HALF), x, setting)
        case Call("exp", (exponent,)):
            return _gathered([(E, exponent)], x, setting)
        case Call("log", (argument, base)):
            return split(call("log", argument) / call("log", base), x, setting)
        case Call("log", (argument,)):
            powers, rest = positive_powers(argument, setting)
            logs = [_logarithm(b, e, x, setting) for b, e in [*powers, (rest, ONE)] if b != ONE]
            return added(logs)
        case Call(function, arguments):
            expr = Call(function, tuple(map(setting.simplify, arguments)))
        case tree.Sum(body, index, lower, upper):
            expr = tree.Sum(body, index, setting.simplify(lower), setting.simplify(upper))
        case tree.Apply(function, arguments):
            expr = tree.Apply(function, tuple(map(setting.simplify, arguments)))
        case tree.Indexed(name, indices):
            expr = tree.Indexed(name, tuple(map(setting.simplify, indices)))
    return _gathered([(expr, ONE)], x, setting)


def positive_powers(expr: Expr, setting: Setting) -> tuple[list[Power], Expr]:
    """Powers of positive bases, and the rest by which they are multiplied to make `expr`."""

    def of_product(parts: list[Power], *, irreducible: bool = False) -> tuple[list[Power], Expr]:
        powers, rest = list[Power](), list[Expr]()
        for part, exponent in parts:
            found, left = signed(part) if irreducible else positive_powers(part, setting)
            powers += [(base, times(inner, exponent)) for base, inner in found]
            rest.append(power(left, exponent))
        return powers, times(*rest)

    def signed(part: Expr) -> tuple[list[Power], Expr]:
        if isinstance(part, Call | tree.Pow) and part != expr:
            return positive_powers(part, setting)
        sign = setting.known_sign(part)
        if sign is None or as_fraction(part) == sign:
            return [], part
        return [(setting.simplify(times(sign, part)), ONE)], as_expr(sign)

    match expr:
        case tree.Mul(parts):
            return of_product([(part, ONE) for part in parts])
        case tree.Neg(operand):
            powers, rest = positive_powers(operand, setting)
            return powers, times(-1, rest)
        case tree.Div(top, bottom):
            return of_product([(top, ONE), (bottom, -ONE)])
        case tree.Pow(base, exponent):
            return of_product([(base, exponent)])
        case Call("sqrt", (radicand,)):
            return of_product([(radicand, as_expr(HALF))])
        case Call("exp", (exponent,)):
            return [(E, exponent)], ONE
        case tree.Add():
            number, factors = forms.factors(expr, setting.assumptions)
            listed = [(as_expr(number), 1), *factors]
            return of_product([(f, as_expr(m)) for f, m in listed], irreducible=True)
    return signed(expr)


def _logarithm(base: Expr, exponent: Expr, x: Symbol, setting: Setting) -> Terms:
    logarithm = [] if base == E else [(call("log", base), ONE)]
    return _multiplied([split(exponent, x, setting), _gathered(logarithm, x, setting)], x, setting)


def _raised(base: Expr, exponent: Expr, x: Symbol, setting: Setting) -> Terms:
    if (degree := whole_number(exponent)) is not None:
        terms = split(base, x, setting)
        if len(terms) == 1:
            ((core, rational),) = terms.items()
            raised = [(b, times(e, degree)) for b, e in core]
            if degree >= 0:
                return _gathered([(rational, exponent), *raised], x, setting)
            return _gathered([(over(1, rational), as_expr(-degree)), *raised], x, setting)
        if 0 <= degree <= MAX_EXPANDED_POWER:
            return _multiplied([terms] * degree, x, setting)
    if not depends_on(base, x.name):
        return _gathered([(base, exponent)], x, setting)
    powers, rest = positive_powers(base, setting)
    return _gathered([*((b, times(e, exponent)) for b, e in powers), (rest, exponent)], x, setting)


def _gathered(powers: Sequence[Power], x: Symbol, setting: Setting) -> Terms:
    exponents: dict[Expr, Expr] = {}
    for base, exponent in powers:
        exponents[base] = plus(exponents.get(base, ZERO), exponent)
    core, rational = list[Power](), list[Expr]()
    for base, total in exponents.items():
        exponent = setting.simplify(total)
        factor = joined(((base, exponent),))
        if is_rational(factor, x):
            rational.append(factor)
        else:
            core.append((base, exponent))
    return {tuple(sorted(core, key=lambda pair: str(pair[0]))): times(*rational)}


def added(parts: list[dict[_Key, Expr]]) -> dict[_Key, Expr]:
    total: dict[_Key, Expr] = {}
    for core, rational in (term for part in parts for term in part.items()):
        total[core] = plus(total.get(core, ZERO), rational)
    return total


def _multiplied(parts: list[Terms], x: Symbol, setting: Setting) -> Terms:
    total: Terms = {(): ONE}
    for part in parts:
        check_time()
        crossed = []
        for (first, a), (second, b) in product(total.items(), part.items()):
            merged = _gathered([*first, *second], x, setting) if first and second else None
            ((core, c),) = (merged or {first or second: ONE}).items()
            crossed.append({core: times(a, b, c)})
        total = added(crossed)
    return total


def logarithm_of(powers: Iterable[Power]) -> Expr:
    """That of their product, if the bases are positive."""
    return plus(*(e if b == E else e * call("log", b) for b, e in powers))


def functions_of(expr: Expr, x: Symbol) -> set[str]:
    """The names of those that it applies to something that varies with x."""
    return {n.function for n in walk(expr) if isinstance(n, Call) and depends_on(n, x.name)}


def waves_in(expr: Expr) -> list[Call]:
    return [n for n in walk(expr) if isinstance(n, Call) and n.function in ("sin", "cos")]
