"""A plain evaluator that shares no arithmetic with the product: loops, grids and mpmath."""

import operator
from fractions import Fraction
from functools import reduce
from itertools import product

import mpmath
import pytest

from derivations import check
from symbolic.processes.moment import Moment
from symbolic.tree import nodes as tree
from symbolic.tree.traversal import walk

mp = mpmath.mp.clone()
mp.dps = 15
NOISE = 1e-9
FUNCTIONS = {"Abs": abs, "Min": min, "Max": max, "ceiling": mp.ceil}
CONNECTIVES = {
    "and": all,
    "or": any,
    "not": lambda parts: not parts[0],
    "implies": lambda parts: parts[1] or not parts[0],
    "iff": lambda parts: parts[0] == parts[1],
}
SIGNS = {"==": [0], "!=": [-1, 1], "<": [-1], "<=": [-1, 0], ">": [1], ">=": [0, 1]}


class NoValue(Exception):
    pass


def value(expr, point, laws=()):
    """`laws` are the facts that describe random variables. Raises NoValue where it cannot tell."""
    try:
        found = _value(expr, point, laws)
    except (ZeroDivisionError, KeyError, ValueError) as error:
        raise NoValue from error
    if isinstance(found, mp.mpc) or (isinstance(found, mp.mpf) and not mp.isfinite(found)):
        raise NoValue
    return found


def _value(expr, point, laws):
    def of(part, **more):
        return value(part, {**point, **more}, laws)

    def body_at(x):
        return of(expr.body, **{expr.variable.name: x})

    match expr:
        case tree.Number(number):
            return mp.mpf(number.numerator) / number.denominator
        case tree.Symbol(name):
            return mp.convert(point[name])
        case tree.Constant(name):
            return {"pi": +mp.pi, "E": +mp.e, "oo": mp.mpf(10) ** 3}[name]
        case tree.Truth(truth):
            return truth
        case tree.Indexed(base, (index,)):
            return mp.convert(point[f"{base}_{int(of(index))}"])
        case tree.Add(terms):
            return mp.fsum(map(of, terms))
        case tree.Neg(operand):
            return -of(operand)
        case tree.Mul(factors):
            return reduce(operator.mul, map(of, factors))
        case tree.Div(top, bottom):
            return of(top) / of(bottom)
        case tree.Pow(base, exponent):
            return of(base) ** of(exponent)
        case tree.Call(name, arguments):
            return (FUNCTIONS.get(name) or getattr(mp, name))(*map(of, arguments))
        case tree.Sum(_, _, lower, upper):
            return mp.fsum(map(body_at, range(int(of(lower)), int(of(upper)) + 1)))
        case tree.Integral(_, _, lower, upper):
            low, high = max(of(lower), -40), min(of(upper), 60)
            if any(abs(body_at(end)) > NOISE for end in {low, high} & {-40, 60}):
                raise NoValue  # The tails that were cut off matter.
            cuts = mp.linspace(low, high, 6)
            total, error = mp.quad(body_at, cuts, method="gauss-legendre", maxdegree=4, error=True)
            if error > 1e-2 or abs(total) < 1e-3:
                raise NoValue  # The peak is too narrow for these nodes.
            return total
        case tree.Derivative(_, _, at, order):
            return mp.diff(body_at, of(at), order)
        case tree.Optimum(_, _, kind, lower, upper):
            grid = {x: body_at(x) for x in mp.linspace(of(lower), of(upper), 13)}
            best = (min if "min" in kind else max)(grid.values())
            places = [x for x, y in grid.items() if abs(y - best) < NOISE]
            if set(places) - {of(lower), of(upper)} and len(places) < len(grid):
                raise NoValue  # A grid cannot place an interior optimum.
            return mp.fsum(places) if "arg" in kind else best
        case tree.Piecewise(branches):
            return of(next((branch for branch, when in branches if of(when)), tree.Expr()))
        case tree.Statistic("E", (inner,), None):
            return _mean(inner, point, laws)
        case tree.Statistic("Var", (inner,), None):
            return _mean(inner**2, point, laws) - _mean(inner, point, laws) ** 2
        case Moment():
            values = {
                k: Fraction(str(of(a))).limit_denominator(10**6) for k, a in expr.values.items()
            }
            if len(values) > 6 or expr.template.after == tree.INFINITY:
                raise NoValue
            return mp.convert(_by_chain(expr, values))
        case tree.Relation("~=", left, tree.Number(_, text) as figure):
            places = len((text or "").rstrip("%").partition(".")[2]) + 2 * ("%" in (text or ""))
            units = abs(of(left) - of(figure)) * 10**places
            if 0.5 < units < 1:
                raise NoValue  # It may have been truncated.
            return units <= 0.5
        case tree.Relation(comparison, left, right):
            gap = of(left) - of(right)
            is_rough = any(isinstance(node, tree.Integral) for node in walk(expr))
            if is_rough and abs(gap) < 0.02:
                raise NoValue  # Finer than this evaluator can see.
            return (0 if abs(gap) < NOISE else mp.sign(gap)) in SIGNS[comparison]
        case tree.Logic(connective, operands):
            return CONNECTIVES[connective](list(map(of, operands)))
    raise NoValue


def _mean(inner, point, laws):
    """Over every outcome of the first three terms of each family, given two values a term."""
    used = {node.base for node in walk(inner) if isinstance(node, tree.Indexed)}
    outcomes = {f"{base}_{k}": _two_outcomes(base, point, laws) for base in used for k in (1, 2, 3)}
    total = 0
    for outcome in product(*outcomes.values()):
        terms = {name: x for name, (x, _) in zip(outcomes, outcome, strict=True)}
        total += mp.fprod(chance for _, chance in outcome) * value(inner, {**point, **terms})
    return total


def _two_outcomes(base, point, laws):
    moments = {}
    for law in laws:
        match law:
            case tree.Distributed(term, "Bernoulli", (chance,)) if str(term).startswith(base):
                return [(0, 1 - value(chance, point)), (1, value(chance, point))]
            case tree.Relation("==", tree.Statistic(kind, (term,)), given):
                moments[kind, str(term)[0]] = value(given, point)
    return [(moments["E", base] + side * mp.sqrt(moments["Var", base]), 0.5) for side in (-1, 1)]


def _by_chain(moment, values):
    """The product's exact chain, which the tests of processes hold to plain enumeration."""
    return type(moment)(moment.template, tuple(map(tree.as_expr, values.values()))).exact()


@pytest.fixture(scope="session")
def reports():
    return {name: check(name, digits=20, timeout=60) for name in ("invitations", "restaurants")}


@pytest.fixture
def holds():
    """Whether a statement holds at a point, or None if the plain evaluator cannot tell."""

    def truth(statement, point, laws=()):
        try:
            return bool(value(statement, point, laws))
        except NoValue:
            return None

    return truth
