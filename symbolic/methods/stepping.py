"""Induction on a whole number, for factorials, powers and the like."""

from collections.abc import Iterator

from symbolic.methods.difference import Difference, on_comparisons
from symbolic.methods.spans import span_of
from symbolic.statements.goal import Goal, Oracle, Reduction
from symbolic.tree.building import equal
from symbolic.tree.nodes import Binder, Statistic
from symbolic.tree.traversal import has_node, substitute

_RECURRENT = {"factorial", "binomial/2", "harmonic", "harmonic/2", "fibonacci"}
_RECURRENT |= {"exp", "power", "log"}


@on_comparisons
def by_induction(difference: Difference, oracle: Oracle) -> Iterator[Reduction]:
    goal, facts = difference.goal, difference.algebra.facts
    if has_node(goal.statement, Binder | Statistic):
        return
    for name in difference.names:
        kinds = {atom.kind for atom in difference.varying(name)}
        if name not in goal.assumptions.integers or not kinds & _RECURRENT:
            continue
        span = span_of(difference, name)
        n, gap = span.variable, difference.larger - difference.smaller
        for start in (low.tree() for low in span.lows if facts.is_whole(low)):
            base = goal.instead(substitute(goal.statement, {name: start}))
            steps = span.others.given(
                n >= start, *(n + 1 <= high.tree() for high in span.highs), integers=[name]
            )
            if difference.operator != "!=":
                following = substitute(gap, {name: n + 1})
                widens = equal(following, gap) if difference.operator == "==" else following >= gap
                yield Reduction(f"induction on {name}", (base, Goal(widens, steps)))
            if not kinds & {"log"}:
                step = Goal(substitute(goal.statement, {name: n + 1}), steps.given(goal.statement))
                yield Reduction(f"induction on {name}", (base, step))
