"""Identities of inverse trigonometric functions: a small angle whose sine is zero is zero."""

from collections.abc import Iterator
from fractions import Fraction
from math import gcd, lcm

from symbolic.methods.difference import Difference, on_comparisons
from symbolic.statements.goal import Oracle, Reduction
from symbolic.tree.building import PI, call, equal


@on_comparisons
def by_angles(difference: Difference, oracle: Oracle) -> Iterator[Reduction]:
    core, goal = difference.core, difference.goal
    inverses = [atom for atom in core.atoms() if atom.kind in ("asin", "atan")]
    slopes = [difference.slope(atom) for atom in inverses]
    weights = [slope for slope in slopes if slope]
    if 0 not in difference.wanted or not inverses or len(weights) < len(inverses):
        return
    unit = Fraction(gcd(*(w.numerator for w in weights)), lcm(*(w.denominator for w in weights)))
    angle = (core / unit).tree()
    for claim, limit in (
        (equal(call("sin", angle), 0), PI),
        (equal(call("cos", angle), 1), 2 * PI),
    ):
        subgoals = map(goal.instead, (claim, angle < limit, angle > -limit))
        yield Reduction("the addition formulas", tuple(subgoals))
