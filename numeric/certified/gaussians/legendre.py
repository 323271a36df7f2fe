"""Integrates a panel by Gauss-Legendre quadrature. All the arms share each node's values."""

from math import prod

from flint import arb

from numeric.certified.gauss_legendre import legendre_rule
from numeric.certified.gaussians.panels import Budget, Panel, bits_in
from numeric.certified.precision import flint_precision

REACH = 17 / 8  # The half-length of the Bernstein ellipse with rho = 4, in radii of the panel.


def error_scales(panel: Panel) -> dict[int, arb]:
    """For each wanted arm, a number that bounds the error of n nodes once divided by 16**n."""
    centre, reach = panel.centre, arb(panel.radius) * REACH
    spreads = {i: reach * reach / (2 * arm.variance) for i, arm in panel.arms.items()}
    growth, tilts = arb(1), dict[int, arb]()
    for i, arm in panel.arms.items():
        # Below its mean F is steep, and cancels the slope of a density. Its tangent keeps that.
        if centre.fall[i] < 0:
            cut_share = arm.cut_off * centre.rise[i] / centre.density[i]
            slope = centre.rise[i] / (1 + cut_share)
            if (excess := cut_share * (1 + (slope * reach).exp())) * len(panel.arms) < 1:
                growth *= spreads[i].exp() * (1 + excess)
                tilts[i] = slope
                continue
        growth *= 1 + centre.disc_growth(i, arm, reach)
    scale, tilt = 5 * panel.radius * growth, sum(tilts.values())
    return {
        i: scale
        * centre.height(i)
        * (spreads[i] + reach * abs(tilt - tilts.get(i, 0) - centre.fall[i])).exp()
        for i in panel.wanted
    }


def nodes_needed(scales: dict[int, arb], budget: Budget) -> int:
    return max(4, *(bits_in(scale / budget.tolerances[i]) for i, scale in scales.items())) // 4


def integrate(panel: Panel, scales: dict[int, arb], budget: Budget, guard: int) -> dict[int, arb]:
    needed, precision = nodes_needed(scales, budget), budget.bits + guard
    grain = max(2, 1 << needed.bit_length() >> 4)  # Few distinct rules, since nodes are costly.
    count = (needed // grain + 1) * grain
    with flint_precision(precision):
        centre, radius = panel.middle, arb(panel.radius)
        arms = [(i, arm.values, arb(centre - arm.mean)) for i, arm in panel.arms.items()]
        sums = dict.fromkeys(panel.wanted, arb(0))
        shift = None if budget.origin is None else arb(centre - budget.origin)
        nodes, weights = legendre_rule(count, precision)
        for node, weight in zip([*nodes, *(-x for x in nodes)], weights * 2, strict=True):
            offset = radius * node
            values = {i: law(distance + offset) for i, law, distance in arms}
            shared = prod((below for _, below in values.values()), start=weight * radius)
            if shift is not None:
                shared *= shift + offset
            for i in panel.wanted:
                density, below = values[i]
                sums[i] += shared * density / below
        error = arb(0, 1) / arb(16) ** count * (1 if shift is None else shift + radius * REACH)
        return {i: sums[i] + error * scales[i] for i in panel.wanted}
