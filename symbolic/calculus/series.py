"""Infinite series. Each method that finds a value also shows that the series converges."""

from contextlib import suppress
from functools import reduce
from math import lcm

from symbolic.algebra.differentiation import depends_on
from symbolic.calculus.finite_sums import finite_sum, summands, unrolled
from symbolic.calculus.hypergeometric import step_ratio
from symbolic.calculus.hypergeometric_series import hypergeometric_series
from symbolic.calculus.integrals import integral
from symbolic.calculus.limits import infinite_area, limit
from symbolic.calculus.open_sums import outermost_sums
from symbolic.calculus.polynomials import at, line, partial_fractions
from symbolic.calculus.power_series import power_series
from symbolic.calculus.rational_sums import rational_series
from symbolic.calculus.setting import NeedsCases, NoValue, Setting
from symbolic.calculus.terms import Core, joined, split, whole_number
from symbolic.calculus.waves import fourier_series
from symbolic.errors import Unsupported
from symbolic.functions.names import ROUNDINGS
from symbolic.tree import nodes as tree
from symbolic.tree.building import call, over, plus, power, replaced, times
from symbolic.tree.nodes import INFINITY, ONE, ZERO, Call, Expr, Symbol, as_expr, as_fraction
from symbolic.tree.traversal import free_symbols, walk

MAX_PERIOD = 12


def series(body: Expr, k: Symbol, lower: Expr, setting: Setting) -> Expr:
    """From a whole lower bound, of a body that is defined from there on."""
    term = unrolled(at(body, k, k + lower), k, setting.counting(k, ZERO, INFINITY))
    if (period := _period(term, k, setting)) > 1:
        with suppress(NoValue):  # If each residue class converges, so does the whole.
            inside = setting.counting(k, ZERO, INFINITY)
            classes = [inside.simplify(at(term, k, period * k + r)) for r in range(period)]
            if all(_period(part, k, setting) == 1 for part in classes):
                return plus(*(series(part, k, ZERO, setting) for part in classes))
    values, left = list[Expr](), list[Expr]()
    for core, rational in summands(term, k, setting.counting(k, ZERO, INFINITY)).items():
        value = _term_series(core, setting.simplify(rational), k, setting)
        (values if value else left).append(value or joined(core, rational))
    try:
        values += [_by_partial_sums(plus(*left), k, setting)] if left else []
    except Unsupported:
        terms = summands(plus(*left), k, setting.counting(k, ZERO, INFINITY)).items()
        found = [
            _by_integrals(*term, k, setting) or hypergeometric_series(*term, k, setting)
            for term in terms
        ]
        if not all(found):
            raise
        values += filter(None, found)
    return setting.defined(plus(*values))


def _period(term: Expr, k: Symbol, setting: Setting) -> int:
    """A step in k over which all rounding repeats itself, or 1."""
    period = 1
    for node in walk(term):
        if isinstance(node, Call) and node.function in ROUNDINGS:
            straight = line(reduce(over, node.arguments), k, setting)
            period = lcm(period, (as_fraction(straight[0] if straight else ONE) or 1).denominator)
    return period if period <= MAX_PERIOD else 1


def limit_of_sum(body: Expr, n: Symbol, setting: Setting) -> Expr | None:
    """The series or the Riemann integral to which a multiple of a sum up to n tends."""
    totals, s, k = list(outermost_sums(body)), setting.fresh("s"), setting.fresh("k")
    straight = line(replaced(body, totals[0], s), s, setting) if len(totals) == 1 else None
    if not straight or straight[1] != ZERO:
        return None
    lower, offset = totals[0].lower, whole_number(setting.simplify(totals[0].upper - n))
    term = times(straight[0], at(totals[0].body, totals[0].variable, k))
    if offset is None or depends_on(lower, n.name):
        return None
    if not depends_on(term, n.name):
        return tree.Sum(term, k, lower, INFINITY)
    unit = setting.given(n >= 1, s >= 0, s <= 1)
    sampled = at(term, k, n * s)
    if lower not in (ZERO, ONE) or offset not in (0, -1) or not unit.is_defined(sampled):
        return None
    height = unit.simplify(n * sampled)
    if depends_on(height, n.name) or not unit.is_continuous(height, s):
        return None
    return tree.Integral(height, s, ZERO, ONE)


def _term_series(core: Core, rational: Expr, k: Symbol, setting: Setting) -> Expr | None:
    if not core or rational == ZERO:
        return rational_series(rational, k, setting)
    ratio = step_ratio(core, k, setting.counting(k, ZERO, INFINITY))
    if not ratio:
        methods = (_zeta_series, fourier_series, _harmonic_series, _of_zetas)
        return next(filter(None, (method(core, rational, k, setting) for method in methods)), None)
    if setting.is_zero(ratio[0] + ratio[1]) and as_fraction(setting.simplify(ratio[1])):
        # Signs alternate. If the terms tend to zero, they may be added in pairs.
        pairs = rational_series(at(rational, k, 2 * k) - at(rational, k, 2 * k + 1), k, setting)
        vanishing = setting.is_zero(partial_fractions(rational, k, setting)[0])
        return times(at(joined(core), k, 0), pairs) if pairs and vanishing else None
    if value := power_series(core, rational, k, setting):
        return value
    polynomial, fractions = partial_fractions(rational, k, setting)
    if len(fractions) + (polynomial != ZERO) < 2:
        return None
    parts = [polynomial, *(top / factor**order for top, factor, order in fractions)]
    values = [power_series(core, part, k, setting) for part in parts if part != ZERO]
    return plus(*filter(None, values)) if all(values) else None


def _zeta_series(core: Core, rational: Expr, k: Symbol, setting: Setting) -> Expr | None:
    """The sum of (k + a)^-s for any s > 1."""
    if len(core) != 1 or depends_on(core[0][1], k.name):
        return None
    ((base, exponent),) = core
    straight = line(base, k, setting)
    if not straight or not setting.holds(straight[0] > 0, straight[1] > 0):
        return None
    for extra in range(-4, 5):
        scale = setting.simplify(rational / base**extra)
        s = setting.simplify(-exponent - extra)
        if not depends_on(scale, k.name) and setting.holds(s > 1):
            start = setting.simplify(straight[1] / straight[0])
            return scale * straight[0] ** -s * call("zeta", s, *([] if start == ONE else [start]))
    return None


def _harmonic_series(core: Core, rational: Expr, k: Symbol, setting: Setting) -> Expr | None:
    """A harmonic number is itself a sum, and sums of one sign may be taken in either order."""
    for factor in core:
        match factor:
            case (Call("harmonic", (n,)), tree.ONE) if setting.is_zero(at(n, k, 0) + k - n):
                rest, start = joined(tuple(f for f in core if f != factor), rational), at(n, k, 0)
                inside, j = setting.counting(k, ZERO, INFINITY), setting.fresh("k")
                if not setting.holds(start >= 0) or not inside.holds(rest >= 0):
                    return None
                with suppress(Unsupported, NoValue, NeedsCases):
                    tail = series(rest, k, j, setting.counting(j, ZERO, INFINITY))
                    later = series(tail / (start + j), j, ONE, setting)
                    return call("harmonic", start) * at(tail, j, 0) + later
    return None


def _of_zetas(core: Core, rational: Expr, k: Symbol, setting: Setting) -> Expr | None:
    """zeta(s, 2) is the sum of m^-s from m = 2, and m may be taken last if the sizes converge."""
    inside, m, two = setting.counting(k, ZERO, INFINITY), setting.fresh("k"), as_expr(2)
    for factor in core:
        match factor:
            case (Call("zeta", (s, tree.Number(2))), tree.ONE) if inside.holds(s >= 2):
                rest = tuple(f for f in core if f != factor)
                size = joined(_unsigned(rest, setting), rational)
                with suppress(Unsupported, NoValue, NeedsCases):
                    if inside.holds(size >= 0) or inside.holds(size <= 0):
                        series(size / two**s, k, ZERO, setting)  # zeta(s, 2) < 3/2^s
                        term = joined(rest, rational) / m**s
                        row = series(term, k, ZERO, setting.counting(m, two, INFINITY))
                        return series(row, m, two, setting)
    return None


def _unsigned(core: Core, setting: Setting) -> Core:
    return tuple((call("Abs", b) if setting.holds(b < 0) else b, e) for b, e in core)


def _by_integrals(core: Core, rational: Expr, k: Symbol, setting: Setting) -> Expr | None:
    """1/(a k + b) is the integral of t^(a k + b - 1) from 0 to 1. For terms of one sign, that may
    be taken after the sum, which then has one pole fewer."""
    t, inside = setting.fresh("x"), setting.counting(k, ZERO, INFINITY)
    if free_symbols(joined(core, rational)) != {k.name} or not step_ratio(core, k, inside):
        return None
    polynomial, fractions = partial_fractions(rational, k, setting)
    if polynomial != ZERO or not inside.holds(joined(core) >= 0):
        return None
    parts, unit = [], setting.between(t, ZERO, ONE)
    for top, factor, order in fractions:
        if not (straight := line(factor, k, setting)) or not inside.holds(factor > 0):
            return None
        powers = (*core, (t, times(straight[0], k)))
        if not (total := power_series(powers, over(1, power(factor, order - 1)), k, unit)):
            return None
        integrand = unit.simplify(total * power(t, straight[1] - 1))
        try:
            parts.append(times(top, integral(integrand, t, ZERO, ONE, setting)))
        except (Unsupported, NoValue):
            return None
    return plus(*parts)


def _by_partial_sums(term: Expr, k: Symbol, setting: Setting) -> Expr:
    if sign := infinite_area(term, k, INFINITY, -1, setting):
        raise NoValue(f"the series diverges to {INFINITY if sign > 0 else -INFINITY}", sign)
    if _stays_large(term, k, setting):
        raise NoValue("the series diverges, as its terms do not tend to zero")
    n = setting.fresh("n")
    partial = finite_sum(term, k, (ZERO, n), setting.given(n >= 0, integers=[n.name]))
    partial = setting.simplify(partial) if any(outermost_sums(partial)) else partial
    if any(outermost_sums(partial)):
        raise Unsupported("the series has no known value")
    # The formula may have been simplified for whole n, but it need only hold for those.
    return limit(partial, n, INFINITY, "+-", setting)


def _stays_large(term: Expr, k: Symbol, setting: Setting) -> bool:
    terms = split(term, k, setting.counting(k, ZERO, INFINITY))
    if len(terms) != 1:
        return False
    ((core, rational),) = terms.items()
    size = joined(_unsigned(core, setting), rational)
    try:
        return bool(setting.known_sign(limit(size, k, INFINITY, "+-", setting)))
    except NoValue as absence:
        return bool(absence.infinity)
    except Unsupported:
        return False
