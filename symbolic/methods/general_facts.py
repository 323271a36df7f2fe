"""Facts about every term: using them at the terms in hand, and proving them at an arbitrary one."""

from collections.abc import Iterator

from symbolic.calculus.setting import Setting
from symbolic.statements.goal import Goal, Oracle, Reduction
from symbolic.statements.hypotheses import ForAll, subscripts_in
from symbolic.statements.templates import constant_value
from symbolic.tree.nodes import FALSE, Binder, Expr, Symbol, as_expr
from symbolic.tree.traversal import children, free_symbols, substitute

_MAX_RUN = 30
"""How many terms in a row a recurrence is followed through."""


def by_arbitrary_index(goal: Goal, oracle: Oracle) -> Iterator[Reduction]:
    if isinstance(claim := goal.statement, ForAll):
        index = goal.fresh(f"{claim.variable.name}'")
        body = substitute(claim.body, {claim.variable.name: index})
        yield Reduction("", (goal.instead(body, integers=[index.name] * claim.whole),), final=True)


def by_instances(goal: Goal, oracle: Oracle) -> Iterator[Reduction]:
    setting = Setting.about(goal.statement, goal.assumptions, oracle)
    stated = [at for fact in goal.assumptions.facts for at in _places(fact)]
    places = list(dict.fromkeys(_places(goal.statement)))
    numbers = [int(n) for n in map(constant_value, [*places, *stated]) if n is not None]
    if goal.statement == FALSE:  # A contradiction may show at any index in range.
        numbers += [1, 2, 3]
        places += [Symbol(name) for name in sorted(goal.assumptions.integers) if "#" in name]
    known = []
    if numbers and max(numbers) - min(numbers) <= _MAX_RUN:
        run = range(min(numbers), max(numbers) + 1)
        # Kept within the run, or each use would call for another.
        known = [
            fact
            for fact in setting.facts_at(list(map(as_expr, run)))
            if all(constant_value(at) in (None, *run) for at in _places(fact))
        ]
        places = [at for at in places if constant_value(at) is None]
    subgoal = goal.instead(goal.statement, *known, *setting.facts_at(places))
    if subgoal != goal:
        yield Reduction("", (subgoal,), final=True)


def _places(expr: Expr) -> list[Expr]:
    """The subscripts that no bound variable moves."""
    if isinstance(expr, ForAll):
        return []
    if isinstance(expr, Binder):
        return [at for at in subscripts_in(expr) if free_symbols(at) <= free_symbols(expr)]
    own = list(getattr(expr, "indices", ()))
    return own + [at for child in children(expr) for at in _places(child)]
