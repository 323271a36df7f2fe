"""Rational functions times sines and cosines, over the whole line. The formulas come from residues.

Each partial fraction has a finite part. If the whole is bounded at the real poles, these add up to
its integral.
"""

from collections.abc import Iterator
from math import factorial

from symbolic.algebra.differentiation import depends_on, differentiate
from symbolic.calculus.limits import limit
from symbolic.calculus.polynomials import (
    at,
    coefficients,
    factored,
    formula,
    line,
    over_reals,
    partial_fractions,
)
from symbolic.calculus.setting import NoValue, Setting
from symbolic.calculus.terms import is_rational, split
from symbolic.calculus.waves import as_waves, wave_value
from symbolic.errors import Unsupported
from symbolic.statements.domain import is_infinite
from symbolic.tree.building import PI, call, over, plus, power, times
from symbolic.tree.nodes import INFINITY, ZERO, Call, Expr, Relation, Symbol
from symbolic.tree.traversal import substitute, transform, walk

_Pole = tuple[Expr, Expr, Expr, bool]
"""Its real part p, the integrals of its fraction times cos(w (x - p)) and times sin(w (x - p))
for a positive w, and whether it is real."""

_W = Symbol("w''")


def fourier_integral(
    body: Expr, x: Symbol, lower: Expr, upper: Expr, setting: Setting
) -> Expr | None:
    """Also over half of the line, if the body is even."""
    is_half = ZERO in (lower, upper)
    if sum(map(is_infinite, (lower, upper))) != 2 - is_half:
        return None
    calls = [node for node in walk(body) if isinstance(node, Call) and depends_on(node, x.name)]
    if not calls or any(node.function not in ("sin", "cos", "sinc") for node in calls):
        return None
    try:
        value = _over_the_line(transform(body, lambda n: _unrolled(n, x)), x, setting, is_half)
    except (Unsupported, NoValue):
        return None
    return over(value, 1 + is_half)


def _unrolled(node: Expr, x: Symbol) -> Expr:
    if isinstance(node, Call) and node.function == "sinc" and depends_on(node, x.name):
        return call("sin", node.arguments[0]) / node.arguments[0]
    return node


def _over_the_line(body: Expr, x: Symbol, setting: Setting, must_be_even: bool) -> Expr:
    _require_finitely_many_gaps(body, x, setting)
    parts, steady, real_poles = list[Expr](), list[Expr](), dict[Expr, None]()
    for core, rational in split(body, x, setting).items():
        if (waves := as_waves(core, x, setting)) is None:
            raise Unsupported("these are not waves")
        poles = list(_poles(rational, x, setting))
        real_poles |= {place: None for place, _, _, is_real in poles if is_real}
        is_even, is_odd = (
            must_be_even and setting.is_zero(rational + s * at(rational, x, -x)) for s in (-1, 1)
        )
        for frequency, (a, b) in _by_frequency(waves, x, setting).items():
            if must_be_even and not ((is_even and b == ZERO) or (is_odd and a == ZERO)):
                raise Unsupported("the integrand is not even")
            if frequency == ZERO:
                steady.append(times(a, rational))
            for place, with_cosine, with_sine, is_real in poles:
                if frequency != ZERO or not is_real:
                    phase = setting.simplify(times(frequency, place))
                    weights = wave_value(phase, a, b), wave_value(phase, b, times(-1, a))
                    total = plus(*map(times, weights, (with_cosine, with_sine)))
                    parts.append(setting.simplify(at(total, _W, frequency)))
    if not setting.is_zero(limit(x * plus(*steady), x, INFINITY, "+-", setting)):
        raise Unsupported("the part that does not swing falls too slowly")
    for place in real_poles:
        limit(body, x, place, "+-", setting)
    return setting.defined(plus(*parts))


def _require_finitely_many_gaps(body: Expr, x: Symbol, setting: Setting) -> None:
    for condition in setting.conditions_of(body):
        if not depends_on(condition, x.name):
            setting.enforce(condition)
        elif isinstance(condition, Relation) and condition.operator == "!=":
            if not is_rational(condition.left, x):
                raise Unsupported("a wave is divided by")
            constant, factors = factored(condition.left, x, setting)
            leading = ((coefficients(f, x, setting) or [ZERO])[-1] for f, _ in factors)
            setting.exclude_zero(times(constant, *leading))
        else:
            setting.require(condition)


def _by_frequency(
    waves: list[tuple[Expr, Expr, Expr]], x: Symbol, setting: Setting
) -> dict[Expr, tuple[Expr, Expr]]:
    """For each w >= 0, the weights of cos(w x) and sin(w x)."""
    found: dict[Expr, tuple[Expr, Expr]] = {}
    for angle, a, b in waves:
        slope, phase = line(angle, x, setting) or (ZERO, ZERO)
        sign = setting.sign(slope)
        cosine, sine = found.get(frequency := setting.simplify(times(sign, slope)), (ZERO, ZERO))
        found[frequency] = (
            setting.simplify(plus(cosine, wave_value(phase, a, b))),
            setting.simplify(plus(sine, times(sign, wave_value(phase, b, times(-1, a))))),
        )
    return found


def _poles(rational: Expr, x: Symbol, setting: Setting) -> Iterator[_Pole]:
    polynomial, fractions = partial_fractions(rational, x, setting)
    if polynomial != ZERO:
        raise Unsupported("the integrand does not die away")
    for top, factor, order in (part for f in fractions for part in over_reals(*f, x, setting)):
        match coefficients(factor, x, setting), line(top, x, setting):
            case [b, a], (slope, height) if slope == ZERO:
                size = over(times(height, PI, power(_W, order - 1)), factorial(order - 1))
                real, imaginary = [(1, 0), (0, 1), (-1, 0), (0, -1)][order % 4]
                size = over(size, power(a, order))
                yield setting.simplify(-b / a), times(real, size), times(imaginary, size), True
            case [c, b, a], (slope, height):
                place = setting.simplify(-b / (2 * a))
                square = setting.simplify(c / a - place**2)
                if setting.sign(square) <= 0:
                    raise Unsupported("a quadratic has real zeros")
                even, odd = formula("pi*exp(-w*sqrt(q))/sqrt(q)"), formula("pi*exp(-w*sqrt(q))")
                for step in range(1, order):
                    even, odd = (differentiate(part, "q") / -step for part in (even, odd))
                even, odd = (substitute(f, {"q": square, "w": _W}) / a**order for f in (even, odd))
                yield place, times(slope * place + height, even), times(slope, odd), False
            case _:
                raise Unsupported(f"cannot find the zeros of {factor}")
