"""Where a question makes sense, and so where its answer has to hold."""

from symbolic.statements.assumptions import Assumptions
from symbolic.statements.domain import conditions_of
from symbolic.tree.nodes import Derivative, Expr, Optimum
from symbolic.tree.traversal import free_symbols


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
