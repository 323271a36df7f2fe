"""Ways to trade a definite integral for others: symmetry, linearity, parts, and a parameter.

Each is given a body that is defined throughout its open interval.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import TypeAlias

from symbolic.algebra.differentiation import depends_on, differentiate, smoothness_conditions
from symbolic.calculus.antiderivatives import antiderivative
from symbolic.calculus.limits import is_small_near, limit
from symbolic.calculus.polynomials import at, coefficients, formula, line
from symbolic.calculus.setting import NeedsCases, NoValue, Setting
from symbolic.calculus.smooth_pieces import Interval
from symbolic.calculus.terms import functions_of, joined, split, whole_number
from symbolic.errors import Unsupported
from symbolic.statements.domain import is_infinite, negation
from symbolic.statements.templates import record
from symbolic.tree.building import PI, equal, minus, plus, power, replaced, times
from symbolic.tree.nodes import INFINITY, ONE, ZERO, Call, Div, Expr, Relation, Symbol
from symbolic.tree.traversal import free_symbols, walk

Integrate: TypeAlias = Callable[[Expr, Symbol, Expr, Expr, Setting], Expr]

_MAX_EXCEPTIONS = 3
_OVER_A_RIGHT_ANGLE = {
    "elliptic_k(u)": "1/sqrt(1 - u*sin(t)^2)",
    "elliptic_e(u)": "sqrt(1 - u*sin(t)^2)",
}


def checked_primitive(body: Expr, proposal: Expr, interval: Interval) -> Expr | None:
    """The proposal in one formula, if it is analytic on the interval and has the body as slope."""
    x, inside = interval.x, interval.inside
    with suppress(Unsupported):
        primitive = interval.one_formula(proposal)
        interval.require(_regularity(primitive, x, inside))
        slope = differentiate(primitive, x.name)
        if inside.is_zero(slope - body) or inside.holds(equal(slope, body)):
            return primitive
    return None


def value_at_end(function: Expr, interval: Interval, side: str) -> Expr:
    """Its limit at the lower ("+") or the upper ("-") end."""
    x, setting, end = (
        interval.x,
        interval.setting,
        interval.lower if side == "+" else interval.upper,
    )
    conditions = _regularity(function, x, interval.inside)
    if not is_infinite(end) and setting.holds(*(at(c, x, end) for c in conditions)):
        return at(function, x, end)
    return limit(function, x, end, side, setting)


def _regularity(function: Expr, x: Symbol, setting: Setting) -> list[Expr]:
    return [*setting.conditions_of(function), *smoothness_conditions(function, x.name)]


def _size(expr: Expr) -> int:
    return sum(1 for _ in walk(expr))


def by_symmetry(body: Expr, interval: Interval, integrate: Integrate) -> Expr | None:
    """The mean of the body and its image under a map that turns the interval round."""
    x, lower, upper, inside = interval.x, interval.lower, interval.upper, interval.inside
    for image in _reversals(interval):
        mirrored = -at(body, x, image) * differentiate(image, x.name)
        mean = inside.simplify((body + mirrored) / 2)
        if _size(mean) > 2 * _size(body) or inside.is_zero(mean - body):
            continue
        interval.require(smoothness_conditions(body, x.name))
        ends = ((lower, "+"), (upper, "-"))
        if not all(is_small_near(body, x, end, side, interval.setting) for end, side in ends):
            return None
        with suppress(Unsupported):
            return integrate(mean, x, lower, upper, interval.setting)
    return None


def _reversals(interval: Interval) -> Iterator[Expr]:
    x, lower, upper = interval.x, interval.lower, interval.upper
    if not is_infinite(lower) and not is_infinite(upper):
        yield lower + upper - x
        if (lower, upper) == (ZERO, ONE):
            yield (1 - x) / (1 + x)
        elif interval.setting.plainly(lower > 0):
            yield lower * upper / x
    elif (lower, upper) == (ZERO, INFINITY):
        yield 1 / x


def by_terms(body: Expr, interval: Interval, integrate: Integrate) -> Expr | None:
    x, terms = interval.x, split(body, interval.x, interval.inside).items()
    if len(terms) < 2:
        return None
    ends = interval.lower, interval.upper
    return plus(*(integrate(joined(*term), x, *ends, interval.setting) for term in terms))


def by_parts(body: Expr, interval: Interval, integrate: Integrate) -> Expr | None:
    x, inside = interval.x, interval.inside
    for u, rest in _splittings(body, x, inside):
        proposal = antiderivative(rest, x, inside)
        if proposal is None or (primitive := checked_primitive(rest, proposal, interval)) is None:
            continue
        interval.require(smoothness_conditions(u, x.name))
        for anchor in ("", "+", "-"):  # The constant may decide whether the parts converge.
            try:
                start = value_at_end(primitive, interval, anchor) if anchor else ZERO
                v = minus(primitive, start)
                boundary = minus(*(value_at_end(times(u, v), interval, side) for side in "-+"))
            except NoValue:
                continue
            remainder = inside.simplify(times(v, differentiate(u, x.name)))
            with suppress(Unsupported):
                ends = interval.lower, interval.upper
                return minus(boundary, integrate(remainder, x, *ends, interval.setting))
            break
    return None


def _splittings(body: Expr, x: Symbol, inside: Setting) -> Iterator[tuple[Expr, Expr]]:
    """A factor that differentiating makes plainer, and the rest."""
    terms = split(body, x, inside)
    if len(terms) != 1:
        return
    ((core, rational),) = terms.items()
    for base, exponent in core:
        is_primitive = isinstance(base, Call) and (base.function == "log" or record(base).ends)
        if is_primitive and (whole_number(exponent) or 0) > 0:
            yield power(base, exponent), joined(tuple(f for f in core if f[0] != base), rational)
    if core and len(coefficients(rational, x, inside) or ()) > 1:
        yield rational, joined(core)


def by_parameter(body: Expr, interval: Interval, integrate: Integrate) -> Expr | None:
    """Differentiate under the sign, and integrate back from a plain value of the parameter.

    The two integrals may change places if the derivative keeps one sign (Tonelli), or if all is
    analytic on a closed rectangle.
    """
    x, setting = interval.x, interval.setting
    inside_calls = (free_symbols(n) for n in walk(body) if isinstance(n, Call) and x in walk(n))
    names = frozenset().union(*inside_calls) - {x.name} - setting.assumptions.integers
    for a in map(Symbol, sorted(names - free_symbols(interval.lower + interval.upper))):
        others = [Symbol(name) for name in sorted(names - {a.name})]
        for start in (ZERO, *others, ONE):
            with suppress(Unsupported, NoValue):
                if (value := _from_start(body, a, start, interval, integrate)) is not None:
                    return value
    return None


def _from_start(
    body: Expr, a: Symbol, start: Expr, interval: Interval, integrate: Integrate
) -> Expr | None:
    x, ends, setting = interval.x, (interval.lower, interval.upper), interval.setting
    first, t = at(body, a, start), setting.fresh("t")
    if not interval.inside.is_defined(first) or not interval.inside.is_continuous(body, a):
        return None
    moving = at(body, a, t)
    slope = differentiate(moving, t.name)
    if not _is_plainer(interval.inside.simplify(slope), moving, x):
        return None
    if not (direction := setting.sign(setting.simplify(a - start))):
        return None
    low, high = (start, a)[::direction]
    way = setting.between(t, low, high)
    region, needs = way.between(x, *ends), _regularity(moving, t, setting)
    region.require(*needs, *smoothness_conditions(moving, x.name))
    if not region.known_sign(slope):
        if any(map(is_infinite, ends)):
            return None
        closed = setting.given(t >= low, t <= high, x >= ends[0], x <= ends[1])
        closed.require(*needs, *smoothness_conditions(moving, x.name))
    for _ in range(_MAX_EXCEPTIONS):
        try:
            rate = way.simplify(integrate(region.simplify(slope), x, *ends, way))
            break
        except NeedsCases as need:
            if not depends_on(need.condition, t.name):
                raise
            if not _is_one_point(need.condition, t, setting):
                return None
            way = way.given(negation(need.condition))  # One point adds nothing to the integral.
    else:
        return None
    gain = times(direction, integrate(rate, t, low, high, setting))
    return plus(gain, integrate(interval.inside.simplify(first), x, *ends, setting))


def _is_one_point(condition: Expr, t: Symbol, setting: Setting) -> bool:
    if not isinstance(condition, Relation) or condition.operator != "==":
        return False
    straight = line(condition.left - condition.right, t, setting)
    return bool(straight and setting.known_sign(straight[0]))


def _is_plainer(slope: Expr, body: Expr, x: Symbol) -> bool:
    """Whether differentiating has removed a function, or a division by x."""

    def divisions(expr: Expr) -> int:
        return sum(isinstance(n, Div) and depends_on(n.denominator, x.name) for n in walk(expr))

    return bool(functions_of(body, x) - functions_of(slope, x)) or divisions(slope) < divisions(
        body
    )


def by_representation(body: Expr, interval: Interval, integrate: Integrate) -> Expr | None:
    """A factor that is itself an integral. For a body of one sign it may be taken last."""
    x, setting, t = interval.x, interval.setting, interval.setting.fresh("t")
    for node in walk(body):
        if isinstance(node, Call) and (text := _OVER_A_RIGHT_ANGLE.get(record(node).signature)):
            straight = line(replaced(body, node, t), t, interval.inside)
            if straight and straight[1] == ZERO and interval.inside.known_sign(straight[0]):
                inner = straight[0] * formula(text, u=node.arguments[0], t=t)
                angles = setting.between(t, ZERO, PI / 2)
                with suppress(NeedsCases):
                    across = integrate(inner, x, interval.lower, interval.upper, angles)
                    return integrate(angles.simplify(across), t, ZERO, PI / 2, setting)
    return None


MOVES = (by_representation, by_parameter, by_symmetry, by_parts, by_terms)
