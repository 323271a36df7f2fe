"""Gosper's algorithm proposes a certificate that a sum telescopes; `telescoped` checks it."""

from collections.abc import Sequence

from symbolic.building import over, plus, power, times
from symbolic.calculus.hypergeometric import step_ratio
from symbolic.calculus.polynomials import (
    as_quotient,
    at,
    coefficients,
    combination,
    factored,
    product_of,
)
from symbolic.calculus.setting import Setting
from symbolic.calculus.terms import Core, joined, whole_number
from symbolic.differentiation import depends_on
from symbolic.notation.tree import ONE, Expr, Symbol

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
    a, b, c = _gosper_form(ratio[0] * common / (ratio[1] * at(common, k, k + 1)), k, setting)
    earlier = at(b, k, k - 1)
    target, *extra = (times(c, common, r) for r in [rational, *others])
    sizes = [len(coefficients(p, k, setting) or ()) for p in (a, b, target, *extra)]
    degrees = range(max(0, max(sizes[2:]) - max(sizes[:2]) + 1) + 2)
    images = [a * power(k + 1, j) - earlier * power(k, j) for j in degrees]
    weights = combination(target, [*images, *(-p for p in extra)], k, setting)
    if weights is None:
        return None
    y = plus(*(times(weights[j], power(k, j)) for j in degrees))
    return setting.simplify(over(times(earlier, y), times(c, common))), weights[len(degrees) :]


def _gosper_form(ratio: Expr, k: Symbol, setting: Setting) -> tuple[Expr, Expr, Expr]:
    """ratio = a(k)/b(k) * c(k + 1)/c(k), where no factor of a is a forward shift of one of b."""
    constant, parts = factored(ratio, k, setting)
    above = [factor for factor, count in parts for _ in range(count)]
    below = [factor for factor, count in parts for _ in range(-count)]
    c = ONE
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


def telescoped(
    core: Core,
    rational: Expr,
    certificate: Expr,
    k: Symbol,
    ends: tuple[Expr, Expr],
    setting: Setting,
) -> Expr | None:
    """The sum of rational * h over a range that is not empty and on which both are defined.

    With T = certificate * h, this checks that T(k + 1) - T(k) is the term for every k but the
    last, which is added apart. So nothing is ever evaluated outside the range.
    """
    lower, upper = ends
    inside = setting.counting(k, lower, upper)
    but_last = setting.counting(k, lower, upper - 1)
    if not (ratio := step_ratio(core, k, inside)):
        return None
    p, q = ratio
    following = setting.quotient(at(certificate, k, k + 1), q)  # T(k + 1) = following * p * h(k)
    if not setting.is_zero(following * p - certificate - rational):
        return None
    for part, where in [(certificate, inside), (following, but_last)]:
        constant, parts = factored(part, k, setting)
        setting.defined(constant)
        if not where.is_defined(product_of(parts)):
            return None
    last = joined(core, setting.simplify(certificate + rational))
    return at(last, k, upper) - at(joined(core, certificate), k, lower)
