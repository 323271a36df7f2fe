"""Gosper's algorithm proposes a certificate that a sum telescopes; `is_certificate` checks it."""

from collections.abc import Sequence

from symbolic.algebra.differentiation import depends_on
from symbolic.calculus.hypergeometric import step_ratio
from symbolic.calculus.polynomials import (
    as_quotient,
    at,
    coefficients,
    combination,
    factored,
    line,
    polynomial_weights,
    product_of,
)
from symbolic.calculus.setting import Setting
from symbolic.calculus.terms import Core, joined, whole_number
from symbolic.tree import nodes as tree
from symbolic.tree.building import call, over, plus, power, times
from symbolic.tree.nodes import ONE, Call, Expr, Symbol

MAX_SHIFT = 30


def find_certificate(
    core: Core, rational: Expr, others: Sequence[Expr], k: Symbol, setting: Setting
) -> tuple[Expr, list[Expr]] | None:
    """R and weights w such that R h is an antidifference of (rational + sum of w * others) h.

    With `others` this is Zeilberger's algorithm. Nothing here needs to be trusted.
    """
    if not (ratio := step_ratio(core, k, setting)):
        return None
    poles: dict[Expr, int] = {}
    for factor, order in (p for r in [rational, *others] for p in as_quotient(r, k, setting)[1]):
        poles[factor] = max(order, poles.get(factor, 0))
    common = product_of(list(poles.items()))
    a, b, c = gosper_form(ratio[0] * common / (ratio[1] * at(common, k, k + 1)), k, setting)
    earlier = at(b, k, k - 1)
    target, *extra = (times(c, common, r) for r in [rational, *others])
    sizes = [len(polynomial_weights(p, k, setting)) for p in (a, b, target, *extra)]
    degrees = range(max(0, max(sizes[2:]) - max(sizes[:2]) + 1) + 2)
    images = [a * power(k + 1, j) - earlier * power(k, j) for j in degrees]
    weights = combination(target, [*images, *(-p for p in extra)], k, setting)
    if weights is None:
        return None
    y = plus(*(times(weights[j], power(k, j)) for j in degrees))
    return setting.simplify(over(times(earlier, y), times(c, common))), weights[len(degrees) :]


def gosper_form(ratio: Expr, k: Symbol, setting: Setting) -> tuple[Expr, Expr, Expr]:
    """ratio = a(k)/b(k) * c(k + 1)/c(k), where no factor of a is a forward shift of one of b."""
    constant, parts = factored(ratio, k, setting)
    above = [factor for factor, count in parts for _ in range(count)]
    below = [factor for factor, count in parts for _ in range(-count)]
    c: Expr = ONE
    for f in list(above):
        for g in below:
            if match := _shift_between(f, g, k, setting):
                shift, scale = match
                above.remove(f)
                below.remove(g)
                constant = times(constant, scale)
                c = times(c, *(at(g, k, k + j) for j in range(shift)))
                break
    return times(constant, *above), times(*below), c


def _shift_between(f: Expr, g: Expr, k: Symbol, setting: Setting) -> tuple[int, Expr] | None:
    """A whole h > 0 and the scale with f(k) = scale * g(k + h)."""
    fs, gs = coefficients(f, k, setting), coefficients(g, k, setting)
    if not fs or not gs or len(fs) != len(gs):
        return None
    shift = whole_number(setting.simplify((fs[-2] / fs[-1] - gs[-2] / gs[-1]) / (len(fs) - 1)))
    if shift is None or not 0 < shift <= MAX_SHIFT:
        return None
    scale = setting.simplify(f / at(g, k, k + shift))
    return None if depends_on(scale, k.name) else (shift, scale)


def is_certificate(
    core: Core,
    rational: Expr,
    certificate: Expr,
    k: Symbol,
    ends: tuple[Expr, Expr],
    setting: Setting,
) -> bool:
    """Whether T = certificate * h is defined on the range, and T(k + 1) - T(k) = rational * h(k)
    for every k but the last. Nothing is evaluated outside the range."""
    lower, upper = ends
    inside = setting.counting(k, lower, upper)
    if not (ratio := step_ratio(core, k, inside)) or not inside.is_defined(joined(core, rational)):
        return False
    p, q = ratio
    following = setting.quotient(at(certificate, k, k + 1), q)  # T(k + 1) = following * p * h(k)
    if not setting.is_zero(following * p - certificate - rational):
        return False
    for part, where in [(certificate, inside), (following, setting.counting(k, lower, upper - 1))]:
        constant, parts = factored(part, k, setting)
        setting.defined(constant)
        if not where.is_defined(product_of(parts)):
            return False
    return True


def telescoped(
    core: Core,
    rational: Expr,
    certificate: Expr,
    k: Symbol,
    ends: tuple[Expr, Expr],
    setting: Setting,
) -> Expr | None:
    """The sum of rational * h, for upper >= lower - 1, if the certificate is right."""
    lower, upper = ends
    antidifference = joined(core, certificate)
    if is_certificate(core, rational, certificate, k, (lower, upper + 1), setting):
        return at(antidifference, k, upper + 1) - at(antidifference, k, lower)
    # There may be a pole just past the range, so add the last term apart.
    if not is_certificate(core, rational, certificate, k, ends, setting):
        return None
    setting.exclude_empty(lower, upper)
    last = joined(core, setting.simplify(certificate + rational))
    return at(last, k, upper) - at(antidifference, k, lower)


def wave_tail(core: Core, rational: Expr, k: Symbol, inside: Setting) -> tuple[Expr, Expr] | None:
    """For a term c r^k w(k) with a sine or cosine w: r, and a T with T(k) - T(k + 1) the term.

    This follows from w(k + 1) + w(k - 1) = 2 cos(step) w(k), wherever T is defined.
    """
    for factor in core:
        match factor:
            case (Call("sin" | "cos", (angle,)) as wave, tree.ONE):
                rest = tuple(other for other in core if other != factor)
                steps, straight = step_ratio(rest, k, inside), line(angle, k, inside)
                if steps and straight and not depends_on(times(*steps, rational), k.name):
                    r = over(*steps)
                    top = joined(rest, rational) * (wave - r * at(wave, k, k - 1))
                    return r, top / (1 - 2 * r * call("cos", straight[0]) + r**2)
    return None
