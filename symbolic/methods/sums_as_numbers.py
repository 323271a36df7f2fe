"""A finite sum of data is some real number, of which often only the sign matters."""

from collections.abc import Iterator

from symbolic.calculus.open_sums import outermost_sums
from symbolic.statements.domain import may_not_exist
from symbolic.statements.goal import Goal, Oracle, Reduction
from symbolic.statements.hypotheses import ForAll
from symbolic.statements.templates import evaluated_parts, with_part
from symbolic.tree import nodes as tree
from symbolic.tree.nodes import Relation
from symbolic.tree.traversal import has_node


def by_signs_of_sums(goal: Goal, oracle: Oracle) -> Iterator[Reduction]:
    statement = goal.statement
    if (
        not isinstance(statement, Relation)
        or statement.operator == "=="
        or may_not_exist(statement)
    ):
        return
    facts = goal.assumptions.facts
    if not any(isinstance(fact, ForAll) for fact in facts) or has_node(statement, tree.Statistic):
        return
    total = next((s for s in outermost_sums(statement) if s in evaluated_parts(statement)), None)
    if total is None or {statement.left, statement.right} == {total, tree.ZERO}:
        return
    s = goal.fresh("s")
    for sign in (s > 0, s >= 0):
        if oracle(signed := goal.instead(with_part(sign, s, total))):
            known = (with_part(fact, total, s) for fact in facts if isinstance(fact, Relation))
            yield Reduction(
                "the sign of a sum",
                (signed, goal.instead(with_part(statement, total, s), sign, *known)),
            )
            return
