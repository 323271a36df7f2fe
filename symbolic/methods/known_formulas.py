"""Replace a special function by a known value, or by a formula in plainer functions."""

from collections.abc import Iterator

from symbolic.statements.goal import Goal, Oracle, Reduction
from symbolic.statements.templates import evaluated_parts, record, said_of, with_part
from symbolic.tree.nodes import Call, Relation
from symbolic.tree.traversal import walk

_TABULATED = {"zeta", "digamma", "trigamma", "polygamma", "polylog"}


def by_formulas(goal: Goal, oracle: Oracle) -> Iterator[Reduction]:
    if not isinstance(statement := goal.statement, Relation):
        return
    if any(isinstance(n, Call) and n.function in _TABULATED for n in walk(statement)):
        from symbolic.calculus.special_values import with_special_values

        if (known := with_special_values(statement)) != statement:
            yield Reduction("known values", (goal.instead(known),))
    for node in dict.fromkeys(evaluated_parts(statement)):
        if isinstance(node, Call):
            for premise, formula in record(node).formulas:
                if oracle(goal.instead(said_of(node, premise))):
                    claim = with_part(statement, node, said_of(node, formula))
                    yield Reduction(f"a formula for {node.function}", (goal.instead(claim),))
                    return
