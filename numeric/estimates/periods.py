"""An integral whose integrand repeats as it slowly dies away, as a series over the periods."""

from contextlib import suppress
from dataclasses import replace
from math import lcm

from flint import fmpq
from mpmath import mp

from numeric.certified import formal
from numeric.certified.failures import Unsupported
from numeric.certified.interpreter import Point, infinite_sign, new_symbol
from numeric.estimates.mass import has_steps
from numeric.estimates.multiprecision import to_float
from numeric.estimates.quadrature import Function
from symbolic.algebra.differentiation import differentiate
from symbolic.tree import nodes as tree
from symbolic.tree.nodes import Call, Expr
from symbolic.tree.traversal import free_symbols, walk

_PERIODS = {
    **dict.fromkeys(["sin", "cos"], 2 * tree.Constant("pi")),
    **dict.fromkeys(["floor", "ceiling", "frac"], tree.ONE),
}


def by_periods(node: tree.Integral, point: Point, f: Function) -> tree.Sum | None:
    """None also where the integrand's swings cancel smoothly, for which there is a quicker way."""
    if infinite_sign(node.lower) or infinite_sign(node.upper) != 1:
        return None
    with suppress(Unsupported):
        if (period := _period(node, point)) is None:
            return None
        width = to_float(formal.to_value(formal.FORMALS.compile(period)(point)))
        near, far = ([f(width * (k + j / mp.pi)) for j in range(22)] for k in (2**8, 2**16))
        dies_slowly = 2**-100 < max(map(abs, far)) / (max(map(abs, near)) or 1) < 1 / 2
        if dies_slowly and (has_steps(node.body) or not min(far) < 0 < max(far)):
            k = new_symbol()
            cell = replace(node, lower=node.lower + k * period, upper=node.lower + (k + 1) * period)
            return tree.Sum(cell, k, tree.ZERO, tree.INFINITY)
    return None


def _period(node: tree.Integral, point: Point) -> Expr | None:
    name, periods = node.variable.name, list[Expr]()
    for part in walk(node.body):
        if isinstance(part, Call) and part.function in _PERIODS and name in free_symbols(part):
            slope = differentiate(part.arguments[0], name)
            periods.append(_PERIODS[part.function] / Call("Abs", (slope,)))
    ratios = [formal.FORMALS.compile(period / periods[0])(point) for period in periods]
    multiples = [int(ratio.numerator) for ratio in ratios if isinstance(ratio, fmpq)]
    return periods[0] * lcm(*multiples) if 0 < len(multiples) == len(periods) else None
