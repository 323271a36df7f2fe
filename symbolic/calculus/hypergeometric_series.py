"""A series whose terms have a rational ratio, as a hypergeometric function."""

from symbolic.calculus.hypergeometric import step_ratio
from symbolic.calculus.polynomials import at, factored, line
from symbolic.calculus.setting import Setting
from symbolic.calculus.terms import Core, joined
from symbolic.functions.hypergeometric_functions import hypergeometric_name
from symbolic.functions.names import FUNCTIONS
from symbolic.tree.building import call, minus, plus, power, times, unequal
from symbolic.tree.nodes import INFINITY, ONE, ZERO, Expr, Symbol


def hypergeometric_series(core: Core, rational: Expr, k: Symbol, setting: Setting) -> Expr | None:
    """The sum from k = 0 of a term that is defined at every k."""
    inside = setting.counting(k, ZERO, INFINITY)
    if not core or not (steps := step_ratio(core, k, inside)):
        return None
    argument, factors = factored(
        steps[0] * at(rational, k, k + 1) * (k + 1) / (steps[1] * rational), k, setting
    )
    upper, lower = list[Expr](), list[Expr]()
    for factor, count in factors:
        if not (straight := line(factor, k, setting)):
            return None
        argument = times(argument, power(straight[0], count))
        (upper if count > 0 else lower).extend([straight[1] / straight[0]] * abs(count))
    name = hypergeometric_name(len(upper), len(lower))
    _, varying = factored(rational, k, setting)
    if name not in FUNCTIONS or not inside.holds(
        unequal(steps[1], 0), *(unequal(factor, 0) for factor, _ in varying)
    ):
        return None
    if len(upper) > len(lower):
        excess = minus(plus(*lower), plus(*upper))
        is_inside = setting.holds(argument > -ONE, argument < ONE)
        if not is_inside and not setting.holds(argument >= -ONE, argument <= ONE, excess > 0):
            return None
    value = call(name, *map(setting.simplify, (*upper, *lower, argument)))
    if not setting.is_defined(plus(value, argument, *upper, *lower)):
        return None
    return setting.simplify(times(at(joined(core, rational), k, 0), value))
