"""Finite products, factor by factor."""

from symbolic.algebra.differentiation import depends_on
from symbolic.calculus.finite_sums import finite_sum
from symbolic.calculus.open_sums import with_standard_name
from symbolic.calculus.polynomials import at, factored, line, product_of
from symbolic.calculus.setting import Setting
from symbolic.calculus.terms import joined, positive_powers
from symbolic.tree.building import call, minus, power, times
from symbolic.tree.nodes import Expr, Product, Symbol


def finite_product(body: Expr, k: Symbol, ends: tuple[Expr, Expr], setting: Setting) -> Expr:
    """For whole bounds with upper >= lower - 1, and a body that is defined between them.

    A positive factor with no closed product becomes the exponential of a sum.
    """
    lower, upper = ends
    count = setting.simplify(upper - lower + 1)
    powers, rest = positive_powers(body, setting.counting(k, *ends))
    parts = [
        _product_of_power(base, exponent, k, ends, count, setting) for base, exponent in powers
    ]
    constant, factors = factored(rest, k, setting.counting(k, *ends))
    unknown = [(with_standard_name(Product(f, k, lower, upper)), m) for f, m in factors]
    return times(setting.defined(times(*parts, power(constant, count))), product_of(unknown))


def _product_of_power(
    base: Expr, exponent: Expr, k: Symbol, ends: tuple[Expr, Expr], count: Expr, setting: Setting
) -> Expr:
    if not depends_on(base, k.name):
        return joined(((base, finite_sum(exponent, k, ends, setting)),))
    if not depends_on(exponent, k.name) and (straight := line(base, k, setting)):
        sign = setting.known_sign(straight[0])
        size = times(sign or 1, straight[0])
        least = setting.simplify(at(base, k, ends[0] if sign == 1 else ends[1]) / size)
        if sign and setting.holds(least > 0):
            beyond = setting.simplify(minus(least + count, 1))
            rising = call("factorial", beyond) / call("factorial", setting.simplify(least - 1))
            return power(times(power(size, count), rising), exponent)
    return call("exp", finite_sum(exponent * call("log", base), k, ends, setting))
