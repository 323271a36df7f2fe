"""Induction on a whole number in the bounds of a sum or product."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

from symbolic.calculus.polynomials import at
from symbolic.calculus.resolver import is_open
from symbolic.calculus.setting import Setting
from symbolic.statements.assumptions import Assumptions
from symbolic.statements.domain import is_infinite, may_not_exist
from symbolic.statements.goal import Goal, Oracle, Reduction
from symbolic.tree import nodes as tree
from symbolic.tree.building import replaced
from symbolic.tree.nodes import Expr, Product, Relation, Sum, Symbol, as_expr
from symbolic.tree.traversal import free_symbols, map_children, walk

_STARTED = "induction'"
"""Listed among the integers of a goal that arose in an induction, so as not to start another."""


@dataclass(frozen=True)
class Induction:
    """From `start` upwards, the assumptions hold at n whenever they hold at n + 1."""

    goal: Goal
    n: Symbol
    start: Expr

    def base(self, steps: int = 0) -> Goal:
        place = self.start + steps if steps else self.start
        return Goal(at(self.goal.statement, self.n, place), self._assumed_at(place))

    def step_assumptions(self, order: int = 1) -> Assumptions:
        """For the step from n, and the values after it, to n + order."""
        between = (self._assumed_at(self.n + j).facts for j in range(1, order))
        return self._assumed_at(self.n + order).given(
            *chain(*between), *self.goal.assumptions.facts, self.n >= self.start
        )

    def _assumed_at(self, value: Expr) -> Assumptions:
        facts = (at(fact, self.n, value) for fact in self.goal.assumptions.facts)
        return Assumptions(integers=self.goal.assumptions.integers | {_STARTED}).given(*facts)


def inductions(goal: Goal, setting: Setting) -> Iterator[Induction]:
    if _STARTED in goal.assumptions.integers:
        return
    ranges = [node for node in walk(goal.statement) if isinstance(node, Sum | Product)]
    names = {name for node in ranges for name in free_symbols(node.upper)}
    for name in sorted(
        names & free_symbols(goal.statement) & goal.assumptions.integers - setting.random
    ):
        n = Symbol(name)
        for start in _starts(n, goal, setting):
            induction = Induction(goal, n, start)
            later = induction._assumed_at(n + 1).given(n >= start)
            earlier = [fact for fact in goal.assumptions.facts if name in free_symbols(fact)]
            if all(setting.oracle(Goal(fact, later)) for fact in earlier):
                yield induction
                break


def _starts(n: Symbol, goal: Goal, setting: Setting) -> Iterator[Expr]:
    """Whole lower bounds of n that the assumptions state."""
    for fact in goal.assumptions.facts:
        if isinstance(fact, Relation) and fact.operator in ("<", "<=", ">", ">="):
            small, large = (fact.left, fact.right)[:: 1 if fact.operator[0] == "<" else -1]
            bound = setting.simplify(n - (large - small) + as_expr(int(len(fact.operator) == 1)))
            fixed = n.name not in free_symbols(bound)
            if fixed and setting.is_whole(bound) and setting.holds(n >= bound):
                yield bound


def by_induction(goal: Goal, oracle: Oracle) -> Iterator[Reduction]:
    claim = goal.statement
    if not isinstance(claim, Relation) or claim.operator in ("!=", "~="):
        return
    setting = Setting.about(claim, goal.assumptions, oracle)
    if setting.general or may_not_exist(claim):
        return
    for induction in inductions(goal, setting):
        n, known = induction.n, induction.step_assumptions()
        inner = Setting.about(claim, known, oracle)
        following = _peeled(claim, n, inner)
        assert isinstance(following, Relation)
        if not inner.is_defined(claim) or not inner.is_defined(following):
            continue
        for step, extra in _steps(claim, following, inner):
            yield Reduction(
                f"induction on {n}", (induction.base(), Goal(step, known.given(*extra)))
            )


def _peeled(expr: Expr, n: Symbol, setting: Setting) -> Expr:
    """`expr` at n + 1, with the new last terms taken out of its sums and products."""
    if isinstance(expr, Sum | Product) and not is_infinite(expr.upper):
        fixed = n.name not in (free_symbols(expr.body) - {expr.variable.name}) | free_symbols(
            expr.lower
        )
        added = tree.as_fraction(setting.simplify(at(expr.upper, n, n + 1) - expr.upper))
        if fixed and added in (1, 2, 3) and setting.holds(expr.upper >= expr.lower - 1):
            terms = (at(expr.body, expr.variable, expr.upper + j + 1) for j in range(int(added)))
            return (tree.Add if isinstance(expr, Sum) else tree.Mul)((expr, *terms))
    if isinstance(expr, Symbol | tree.Binder):
        return at(expr, n, n + 1)
    return map_children(expr, lambda child: _peeled(child, n, setting))


def _steps(
    claim: Relation, following: Relation, setting: Setting
) -> Iterator[tuple[Expr, tuple[Expr, ...]]]:
    """Statements that each carry the claim from n to n + 1, with what they may assume."""
    growth = setting.simplify((following.left - following.right) - (claim.left - claim.right))
    weak: dict[str, tree.Comparison] = {"<": "<=", ">": ">="}
    yield Relation(weak.get(claim.operator, claim.operator), growth, tree.ZERO), ()
    if claim.operator != "==":
        yield following, (claim,)
    elif is_open(growth):
        sides = [claim.left, claim.right]
        yield replaced(following, *sides[:: 1 if is_open(claim.left) else -1]), ()
