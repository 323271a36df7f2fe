"""The only place that makes a proof."""

from dataclasses import dataclass

from symbolic.assumptions import Assumptions
from symbolic.domain import conditions_of
from symbolic.notation.tree import Expr, Relation
from symbolic.rules.goal import Goal


@dataclass(frozen=True)
class Proof:
    method: str
    conditions: tuple[Expr, ...] = ()
    """What the statement needs to be defined, beyond the assumptions."""


def search_proof(statement: Expr, assumptions: Assumptions, *, seconds: float) -> Proof | None:
    same = isinstance(statement, Relation) and statement.left == statement.right
    if same and isinstance(statement, Relation) and statement.operator == "==":
        return Proof("reflexivity", conditions_of(statement, assumptions.integers))
    return None


def holds(goal: Goal) -> bool:
    return search_proof(goal.statement, goal.assumptions, seconds=1.0) is not None
