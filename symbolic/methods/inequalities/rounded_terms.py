"""A bound with a rounded number in it, such as the best whole number of trials."""

from collections.abc import Iterator

from symbolic.algebra.differentiation import differentiate, smoothness_conditions
from symbolic.calculus.polynomials import at
from symbolic.calculus.setting import Setting
from symbolic.methods.difference import Difference, on_comparisons
from symbolic.methods.inequalities.power_means import signed_terms
from symbolic.statements.goal import Oracle, Reduction
from symbolic.statements.randomness import is_about_chance
from symbolic.tree import nodes as tree
from symbolic.tree.building import plus, replaced, times
from symbolic.tree.traversal import walk

_CURVES = ("exp", "log", "sqrt")


@on_comparisons
def by_rounding_each_term(difference: Difference, oracle: Oracle) -> Iterator[Reduction]:
    """A term that is monotone in ceiling(y) is at its worst for y or for y + 1."""
    goal = difference.goal
    # Elsewhere z3 can keep the number whole, and so do better.
    curves = (n for n in walk(goal.statement) if isinstance(n, tree.Call) and n.function in _CURVES)
    calls = (node for curve in curves for node in walk(curve) if isinstance(node, tree.Call))
    rounded = {call for call in calls if call.function in ("floor", "ceiling")}
    if (
        len(rounded) != 1
        or difference.operator not in (">", ">=")
        or is_about_chance(goal.statement)
    ):
        return
    (whole,), setting = rounded, Setting.about(goal.statement, goal.assumptions, oracle)
    x, (y,) = setting.fresh("x"), whole.arguments
    ends = (y, y + 1) if whole.function == "ceiling" else (y - 1, y)
    between, worst = setting.given(x >= ends[0], x <= ends[1]), []
    for sign, written in signed_terms(difference.larger - difference.smaller):
        term = times(sign, replaced(written, whole, x))
        if x in walk(term):
            between.require(*between.conditions_of(term), *smoothness_conditions(term, x.name))
            slope = differentiate(term, x.name)
            if not (rises := between.holds(slope >= 0)):
                between.require(slope <= 0)
            term = at(term, x, ends[0] if rises else ends[1])
        worst.append(term)
    yield Reduction("rounding each term", (goal.instead(difference.claim(plus(*worst))),))
