"""Definite integrals, perhaps improper. Each method also shows that the integral converges."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import product

from symbolic.algebra.differentiation import depends_on, differentiate
from symbolic.calculus.antiderivatives import antiderivative
from symbolic.calculus.fourier_integrals import fourier_integral
from symbolic.calculus.integral_families import (
    Family,
    by_continuation,
    over_half_line,
    over_unit_interval,
    over_whole_line,
)
from symbolic.calculus.integral_trades import MOVES, by_parts, checked_primitive, value_at_end
from symbolic.calculus.limits import infinite_area, is_small_near
from symbolic.calculus.log_sines import log_sine_integral
from symbolic.calculus.monomials import monomials
from symbolic.calculus.polynomials import at, coefficients, line
from symbolic.calculus.setting import NoValue, Setting
from symbolic.calculus.smooth_pieces import Cut, Interval
from symbolic.calculus.special_antiderivatives import special_antiderivative
from symbolic.calculus.terms import functions_of, is_rational, joined, split
from symbolic.errors import Unsupported
from symbolic.statements.domain import is_infinite
from symbolic.tree import nodes as tree
from symbolic.tree.building import PI, call, minus, plus, replaced, times
from symbolic.tree.nodes import INFINITY, ONE, ZERO, Call, Expr, Symbol, as_fraction
from symbolic.tree.traversal import free_symbols, walk

MAX_PIECES = 64
MAX_MOVES = 2
"""How many times running an integral may be traded for others."""
_WAVES = {"sin", "cos", "tan", "cot"}


def integral(
    body: Expr, x: Symbol, lower: Expr, upper: Expr, setting: Setting, moves: int = MAX_MOVES
) -> Expr:
    """For lower < upper. The body may be undefined at finitely many points."""
    if value := fourier_integral(body, x, lower, upper, setting):
        return value
    pending, values = [(lower, upper)], list[Expr]()
    while pending:
        if len(pending) + len(values) > MAX_PIECES:
            raise Unsupported("the integral falls into too many pieces")
        start, end = pending.pop()
        try:
            values.append(_piece(body, Interval(x, start, end, setting), moves))
        except Cut as cut:
            pending += [(cut.point, end), (start, cut.point)]
        except NoValue as absence:
            sign = setting.between(x, lower, upper).known_sign(body)
            raise NoValue(str(absence), sign or 0) from None
    return setting.defined(plus(*values))


def _piece(body: Expr, interval: Interval, moves: int) -> Expr:
    x, setting = interval.x, interval.setting
    body = interval.one_formula(body)
    interval.require(interval.inside.conditions_of(body))
    if value := _by_proposals(body, interval, quick=True):
        return value
    if value := _by_theorem(body, interval, over_line_only=True):
        return value
    if value := _by_log_sines(body, interval, moves):
        return value
    if value := _by_antiderivative(body, antiderivative(body, x, interval.inside), interval):
        return value
    if value := _by_theorem(body, interval):
        return value
    if value := _by_special_functions(body, interval):
        return value
    for changed, where in _substitutions(body, interval):
        if value := _by_theorem(changed, where):
            return value
    if (plain := interval.inside.simplify(body)) != body and (
        value := _by_antiderivative(body, antiderivative(plain, x, interval.inside), interval)
    ):
        return value
    for end, side in [(interval.lower, 1), (interval.upper, -1)]:
        if infinite_area(body, x, end, side, setting):
            raise NoValue(f"the integral diverges at {end}")
    with suppress(Unsupported, NoValue):
        if value := _in_angles(plain, interval):
            return value
    if value := _by_proposals(body, interval, quick=False):
        return value
    if is_infinite(interval.lower) and is_infinite(interval.upper):
        raise Cut(_centre(body, x, setting))
    for move in MOVES if moves else ():
        with suppress(Unsupported, NoValue):  # What it is traded for may diverge, and it not.
            if value := move(body, interval, partial(integral, moves=moves - 1)):
                return value
    raise Unsupported(f"no known integral of {body}")


def _by_log_sines(body: Expr, interval: Interval, moves: int) -> Expr | None:
    x, ends, inside = interval.x, (interval.lower, interval.upper), interval.inside
    used = functions_of(body, x)
    if "log" not in used or not used & _WAVES or any(map(is_infinite, ends)):
        return None
    terms = split(inside.simplify(body), x, inside)
    values = {core: log_sine_integral(core, weight, interval) for core, weight in terms.items()}
    rest = plus(*(joined(core, terms[core]) for core, value in values.items() if value is None))
    if "log" in functions_of(rest, x):
        return None
    return plus(*filter(None, values.values()), integral(rest, x, *ends, interval.setting, moves))


def _in_angles(body: Expr, interval: Interval) -> Expr | None:
    """Towards the logarithms of sines: by x = tan t, sin t or cos t, and then by parts."""
    x, setting, used = interval.x, interval.setting, functions_of(body, interval.x)
    if used and used <= _WAVES:  # Each round lowers the degree of the polynomial, so this ends.
        return by_parts(body, interval, partial(integral, moves=0))
    if not used - {"sqrt"} or not used <= {"atan", "asin", "acos", "log", "sqrt", "chebyshevt"}:
        return None
    if "log" in used and free_symbols(body) != {x.name}:
        return None
    is_tangent = "atan" in used or used == {"log"}
    name, ends = "tan" if is_tangent else "sin" if "asin" in used else "cos", list[Expr]()
    for end, side in [(interval.lower, -1), (interval.upper, 1)]:
        angle = side * PI / 2 if is_infinite(end) else call(f"a{name}", end)
        if (is_infinite(end) and not is_tangent) or not setting.is_defined(angle):
            return None
        ends.append(setting.simplify(angle))
    way = -1 if name == "cos" else 1
    ends = ends[::way]
    if not is_tangent:  # The normal form takes the root of 1 - x^2 apart.
        body = replaced(body, call("sqrt", x + 1), call("sqrt", 1 - x**2) / call("sqrt", 1 - x))
    changed = at(body, x, call(name, x)) * differentiate(call(name, x), x.name)
    changed = setting.between(x, *ends).simplify(changed)
    is_periodic = all(as_fraction(setting.simplify(end / PI)) is not None for end in ends)
    if is_periodic and functions_of(changed, x) <= {"sin", "cos", "log"}:
        return way * integral(changed, x, ends[0], ends[1], setting, moves=0)
    return None


def _by_proposals(body: Expr, interval: Interval, *, quick: bool) -> Expr | None:
    proposer = interval.setting.proposer
    if proposer is None or proposer.is_quick != quick:
        return None
    proposals = proposer.antiderivatives(body, interval.x, interval.inside)
    return next(filter(None, (_by_antiderivative(body, p, interval) for p in proposals)), None)


def _by_special_functions(body: Expr, interval: Interval) -> Expr | None:
    with suppress(Unsupported):
        proposal = special_antiderivative(body, interval.x, interval.inside)
        return _by_antiderivative(body, proposal, interval)
    return None


def _by_antiderivative(body: Expr, proposal: Expr | None, interval: Interval) -> Expr | None:
    """The fundamental theorem, on an open interval where the proposal is analytic."""
    if proposal is None or (primitive := checked_primitive(body, proposal, interval)) is None:
        return None

    def value_at(end: Expr, side: str) -> Expr:
        try:
            return value_at_end(primitive, interval, side)
        except NoValue:
            raise NoValue(f"the integral diverges at {end}") from None

    return minus(value_at(interval.upper, "-"), value_at(interval.lower, "+"))


def _by_theorem(body: Expr, interval: Interval, *, over_line_only: bool = False) -> Expr | None:
    """Moves the interval to (0, 1) or (0, oo), where the families are stated."""
    x, lower, upper, setting = interval.x, interval.lower, interval.upper, interval.setting
    family: Family
    if is_infinite(lower) and is_infinite(upper):
        family, inside = over_whole_line, setting
    elif over_line_only:
        return None
    elif is_infinite(lower) or is_infinite(upper):
        body = at(body, x, upper - x if is_infinite(lower) else lower + x)
        family, inside = over_half_line, setting.given(x > 0)
    else:
        body = (upper - lower) * at(body, x, lower + (upper - lower) * x)
        family, inside = over_unit_interval, setting.between(x, ZERO, ONE)
    terms = monomials(body, x, inside)
    values = [family(term, x, inside) for term in terms]
    if all(values):
        return plus(*filter(None, values))
    if family is over_half_line:
        return by_continuation(terms, x, inside, setting)
    if family is over_unit_interval and len(terms) > 1:
        parts = [over_unit_interval(term, x, inside, finite_part=True) for term in terms]
        if all(parts) and is_small_near(body, x, ONE, "-", setting):
            return plus(*filter(None, parts))
    return None


def _substitutions(body: Expr, interval: Interval) -> Iterator[tuple[Expr, Interval]]:
    """The same integral after smooth increasing changes of variable that its form suggests."""
    x, lower, upper, setting = interval.x, interval.lower, interval.upper, interval.setting
    calls = [n for n in walk(body) if isinstance(n, Call) and depends_on(n, x.name)]
    used = functions_of(body, x)

    def changed(old: Expr, start: Expr, end: Expr) -> tuple[Expr, Interval]:
        moved = Interval(x, start, end, setting)
        return moved.inside.simplify(times(at(body, x, old), differentiate(old, x.name))), moved

    if lower == ZERO and upper in (ONE, INFINITY) and "log" in used:
        yield changed(call("exp", x), -INFINITY, ZERO if upper == ONE else INFINITY)
    if lower == ZERO and upper == INFINITY:
        if setting.is_zero(body - at(body, x, -x)) and setting.is_defined(body):
            yield body / 2, Interval(x, -INFINITY, INFINITY, setting)
        if used & {"exp", "sinh", "cosh", "sech", "csch"}:
            yield changed(-call("log", 1 - x), ZERO, ONE)
            integrand, where = changed(-call("log", x), ZERO, ONE)
            yield -integrand, where
        if "log" in used:
            yield changed(x / call("sqrt", 1 - x**2), ZERO, ONE)
    if lower == ONE and upper == INFINITY:
        if "log" in used:
            yield changed(call("exp", x), ZERO, INFINITY)
        integrand, where = changed(1 / x, ZERO, ONE)
        yield -integrand, where
    if is_infinite(lower) and is_infinite(upper):
        if setting.holds(body >= 0):  # Then it converges if its even part does.
            yield setting.simplify((body + at(body, x, -x)) / 2), interval
        exponents = [c.arguments[0] for c in calls if c.function == "exp"]
        straight = next(filter(None, (line(e, x, setting) for e in reversed(exponents))), None)
        if straight and (sign := setting.known_sign(straight[0])):
            for power_sign in (sign, -sign):
                moved = (power_sign * sign * call("log", x) - straight[1]) / straight[0]
                integrand, where = changed(moved, ZERO, INFINITY)
                yield power_sign * integrand, where
    elif not is_infinite(lower) and not is_infinite(upper) and used & _WAVES:
        for times_angle, end in product((1, 2), (ONE, INFINITY)) if lower == ZERO else ():
            if setting.is_zero(upper - times_angle * PI / (4 if end == ONE else 2)):
                yield changed(times_angle * call("atan", x), ZERO, end)
        if not setting.is_zero(at(body, x, x + 2 * PI) - body):
            return
        if setting.is_zero(upper - lower - PI / 2):
            yield changed(lower + call("asin", x), ZERO, ONE)
            integrand, where = changed(upper - call("asin", x), ZERO, ONE)
            yield -integrand, where
        elif setting.holds(upper - lower > PI / 2) and setting.is_whole(
            setting.simplify(2 * (upper - lower) / PI)
        ):
            raise Cut(setting.simplify(lower + PI / 2))


def _centre(body: Expr, x: Symbol, setting: Setting) -> Expr:
    """Where the first quadratic within the body has its axis."""
    for node in walk(body):
        if isinstance(node, tree.Add | tree.Pow) and is_rational(node, x):
            match coefficients(node, x, setting):
                case [_, b, a] if setting.known_sign(a):
                    return setting.defined(setting.simplify(-b / (2 * a)))
    return ZERO
