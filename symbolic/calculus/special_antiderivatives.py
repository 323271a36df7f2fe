"""Proposals for an antiderivative in Ei, Si, Ci and elliptic integrals."""

from symbolic.algebra.differentiation import depends_on, differentiate
from symbolic.calculus.antiderivatives import antiderivative
from symbolic.calculus.polynomials import at, coefficients, line, partial_fractions
from symbolic.calculus.setting import Setting
from symbolic.calculus.terms import Core, joined, logarithm_of, split, waves_in
from symbolic.calculus.waves import as_waves, wave_value
from symbolic.tree import nodes as tree
from symbolic.tree.building import HALF, call, over, plus, power, replaced, times
from symbolic.tree.nodes import ZERO, Expr, Symbol, as_fraction


def special_antiderivative(body: Expr, x: Symbol, setting: Setting) -> Expr | None:
    """None also if it would be elementary throughout."""
    terms = split(body, x, setting)
    parts = {
        core: _over_poles(core, rational, x, setting) or _elliptic(core, rational, x, setting)
        for core, rational in terms.items()
    }
    if not any(parts.values()):
        return None
    found = [
        parts[core] or antiderivative(joined(core, r), x, setting) for core, r in terms.items()
    ]
    return plus(*filter(None, found)) if all(found) else None


def _over_poles(core: Core, rational: Expr, x: Symbol, setting: Setting) -> Expr | None:
    """An exponential, or a product of sines and cosines, times a rational function."""
    rate = _rate(core, x, setting)
    waves = None if rate else as_waves(core, x, setting)
    if not core or not (rate or waves):
        return None
    polynomial, fractions = partial_fractions(rational, x, setting)
    if not fractions or not (rest := antiderivative(joined(core, polynomial), x, setting)):
        return None
    shapes = [(wave_value(*wave), differentiate(wave[0], x.name)) for wave in waves or ()]
    parts = [rest]
    for top, factor, order in fractions:
        if not (straight := line(factor, x, setting)):
            return None
        pole = setting.simplify(-straight[1] / straight[0])
        gap = setting.simplify(x - pole)
        for shape, frequency in shapes or [(joined(core), ZERO)]:
            g = times(over(top, power(straight[0], order)), shape)
            for m in range(order - 1, 0, -1):  # By parts, down to a simple pole.
                parts.append(-g / (m * power(gap, m)))
                g = over(differentiate(g, x.name), m)
            height, slope = (
                setting.simplify(at(f, x, pole)) for f in (g, differentiate(g, x.name))
            )
            if rate:
                parts.append(times(height, call("Ei", rate * gap)))
            elif (size := setting.simplify(frequency)) == ZERO:
                parts.append(times(height, call("log", call("Abs", gap))))
            else:
                size = setting.simplify(setting.sign(size) * size)
                parts.append(times(height, call("Ci", size * call("Abs", gap))))
                parts.append(times(slope, call("Si", size * gap)) / size)
    return plus(*parts)


def _elliptic(core: Core, rational: Expr, x: Symbol, setting: Setting) -> Expr | None:
    """A multiple of (1 - m s^2)^(1/2) or its reciprocal, where s is the sine of an angle."""
    roots = [base for base, exponent in core if abs(as_fraction(exponent) or 0) == HALF]
    if not roots or len(roots) < len(core):
        return None
    body, radicand, s = joined(core, rational), times(*roots), setting.fresh("s")
    waves = waves_in(radicand)
    if waves:
        angle = waves[0].arguments[0]
        radicand = replaced(radicand, call("sin", angle), s)
        radicand = replaced(radicand, call("cos", angle), call("sqrt", 1 - s**2))
    else:
        angle, radicand = call("asin", x), at(radicand, x, s) / (1 - s**2)
    match coefficients(radicand, s, setting):
        case [c, tree.ZERO, a] if not depends_on(a + c, x.name) and c != ZERO:
            for name in ("elliptic_f", "elliptic_e"):
                primitive = call(name, angle, setting.simplify(-a / c))
                square = setting.simplify((body / differentiate(primitive, x.name)) ** 2)
                if not depends_on(square, x.name) and (sign := setting.known_sign(rational)):
                    return times(sign, call("sqrt", square), primitive)
    return None


def _rate(core: Core, x: Symbol, setting: Setting) -> Expr | None:
    """The r for which the core is a multiple of exp(r x)."""
    if not core or any(depends_on(base, x.name) for base, _ in core):
        return None
    straight = line(logarithm_of(core), x, setting)
    return straight[0] if straight else None
