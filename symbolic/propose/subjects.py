"""Where a question makes sense, and so where its answer has to hold; and an answer by cases."""

from dataclasses import dataclass

from symbolic.statements.assumptions import Assumptions
from symbolic.statements.domain import conditions_of
from symbolic.tree.nodes import TRUE, Derivative, Expr, Optimum
from symbolic.tree.traversal import free_symbols


@dataclass(frozen=True, slots=True)
class Case:
    """Where `condition` holds, `point` is the only optimiser. None means that every point is."""

    condition: Expr
    point: Expr | None

    def __str__(self) -> str:
        point = "any point" if self.point is None else str(self.point)
        return point if self.condition == TRUE else f"{point} if {self.condition}"


def domain_of_subject(subject: Expr, assumptions: Assumptions) -> tuple[Expr, ...]:
    """A sum under a derivative or an optimum must not run backwards, any more than one alone."""
    needed = conditions_of(subject, assumptions.integers)
    if not isinstance(subject, Derivative | Optimum):
        return needed
    inner = domain_of_subject(subject.body, assumptions)
    return tuple(
        dict.fromkeys(
            [*(c for c in inner if subject.variable.name not in free_symbols(c)), *needed]
        )
    )
