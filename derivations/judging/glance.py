"""A quick look at a few points, which spares the kernel from trying to prove what is false."""

from fractions import Fraction
from functools import lru_cache

from numeric.certified.enclosure import decide
from numeric.witnesses.floats import Floats
from numeric.witnesses.space import Space
from symbolic.statements.assumptions import Assumptions
from symbolic.statements.goal import Goal
from symbolic.tree import nodes as tree
from symbolic.tree.nodes import Expr
from symbolic.tree.traversal import free_symbols, walk

_DRAWS, _CONFIRMED = 24, 3
_WIDE_MISS = 1e-3
_SLOW_OR_UNKNOWN = tree.Binder | tree.Statistic | tree.Apply | tree.Indexed


class Glance:
    """Can cost the kernel a proof, but never give it one."""

    def __init__(self) -> None:
        self._floats = Floats()

    def refutes(self, goal: Goal) -> bool:
        if not _is_plain(goal.statement):
            return False
        names = free_symbols(goal.statement)
        facts = [f for f in goal.assumptions.facts if not _is_aside(f, names)]
        goal = Goal(goal.statement, Assumptions(tuple(facts), goal.assumptions.integers))
        margin = self._floats.margin(goal.statement)
        margins = ((margin(point), point) for point in _drawn(goal, _DRAWS))
        suspects = sorted((pair for pair in margins if pair[0] < 0), key=lambda pair: pair[0])
        denial = tree.Logic("not", (goal.statement,))
        # Floats cannot sit exactly on an equation, but a wide miss nearby is a miss there too.
        is_sharp = _is_equation(goal.statement) or goal.statement == tree.FALSE
        loose = facts if is_sharp else [f for f in facts if not _is_equation(f)]
        return any(
            _all_hold(point, denial, *(loose if gap < -_WIDE_MISS else facts))
            for gap, point in suspects[:_CONFIRMED]
        )

    def finds_point(self, goal: Goal) -> bool:
        """Whether some point is seen to meet the assumptions."""
        return any(_all_hold(point, *goal.assumptions.facts) for point in _drawn(goal, 1))


def _drawn(goal: Goal, count: int) -> list[dict[str, float]]:
    names = free_symbols(goal.statement).union(*map(free_symbols, goal.assumptions.facts))
    return _points(goal.assumptions, names, count if names else 1)


@lru_cache(maxsize=256)
def _points(assumptions: Assumptions, names: frozenset[str], count: int) -> list[dict[str, float]]:
    """Always the same ones, so the steps of a derivation can share them."""
    space = Space(names, assumptions.facts, assumptions.integers, Floats())
    drawn = (space.draw(simple=n < 8) for n in range(count))
    return [point.rough for point in drawn if point]


def _is_plain(expr: Expr) -> bool:
    return not any(isinstance(node, _SLOW_OR_UNKNOWN) for node in walk(expr))


def _is_aside(fact: Expr, names: frozenset[str]) -> bool:
    """Whether the fact only declares something of chance that has no bearing on these symbols."""
    if isinstance(fact, tree.Distributed):
        return not free_symbols(fact.variable) & names
    return isinstance(fact, tree.Property) and fact.name != "integer"


def _is_equation(condition: Expr) -> bool:
    return isinstance(condition, tree.Relation) and condition.operator == "=="


def _all_hold(point: dict[str, float], *conditions: Expr) -> bool:
    exact = {name: Fraction(value) for name, value in point.items()}
    return all(decide(condition, exact) for condition in conditions)
