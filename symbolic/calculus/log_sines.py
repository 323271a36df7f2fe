"""A polynomial times the logarithm of a sine, between rational multiples of pi.

log|2 sin t| is minus the sum of cos(2 k t)/k, which may be integrated term by term.
"""

from fractions import Fraction
from itertools import product

from symbolic.algebra.differentiation import depends_on, differentiate
from symbolic.calculus.polynomials import at, coefficients, line
from symbolic.calculus.setting import Setting
from symbolic.calculus.smooth_pieces import Interval, angles_in
from symbolic.calculus.terms import Core
from symbolic.tree.building import HALF, PI, call, over, plus, power, times
from symbolic.tree.nodes import ONE, Call, Expr, Symbol, as_fraction

_MAX_PARTS_OF_PI = 12


def log_sine_integral(core: Core, polynomial: Expr, interval: Interval) -> Expr | None:
    """Over a bounded interval on which the term is defined."""
    x, setting = interval.x, interval.setting
    match core, coefficients(polynomial, x, setting):
        case [(Call("log", (argument,)), exponent)], [*weights] if exponent == ONE:
            found = _as_sine(argument, x, setting)
        case _:
            return None
    if not found or not (straight := line(found[1], x, setting)):
        return None
    (scale, angle, count), parts = found, list[Expr]()
    level = call("log", call("Abs", scale) / 2**count)
    for side, end in [(1, interval.upper), (-1, interval.lower)]:
        turns = as_fraction(setting.simplify(at(angle, x, end) / PI))
        if turns is None or turns.denominator > _MAX_PARTS_OF_PI:
            return None
        slope = polynomial
        for j, weight in enumerate(weights, 1):  # By parts, until the polynomial is gone.
            primitive = over(_clausen(j, turns), power(-2 * straight[0], j))
            parts.append(times(side * count, at(slope, x, end), primitive))
            parts.append(times(Fraction(side, j), level, weight, power(end, j)))
            slope = differentiate(slope, x.name)
    return setting.defined(plus(*parts))


def _as_sine(argument: Expr, x: Symbol, setting: Setting) -> tuple[Expr, Expr, int] | None:
    """(c, t, m) where the argument is c sin(t)^m, as 1 + cos x and sin x + cos x are."""
    shapes = [(Fraction(1), 1), (HALF, 2), (Fraction(2), 1)]
    for own, (stretch, count), eighths in product(angles_in(argument, x)[:1], shapes, (0, 2, 1, 3)):
        angle = plus(times(stretch, own), times(Fraction(eighths, 4), PI))
        scale = setting.simplify(argument / call("sin", angle) ** count)
        if not depends_on(scale, x.name):
            return scale, angle, count
    return None


def _clausen(j: int, turns: Fraction) -> Expr:
    """The sum of cos(2 pi k turns - j pi/2)/k^(j + 1) from k = 1, by classes of k."""
    q = turns.denominator
    classes = (
        call("cos", times(2 * r * turns - HALF * j, PI)) * call("zeta", j + 1, Fraction(r, q))
        for r in range(1, q + 1)
    )
    return over(plus(*classes), q ** (j + 1))
