"""Replacing sums, products, limits, derivatives, integrals and expectations by their values."""

from symbolic.assumptions import Assumptions
from symbolic.notation.tree import Expr
from symbolic.rules.goal import Oracle


class NoValue(Exception):
    """A series, integral, limit or derivative is proved to have no finite value."""


def resolve(expr: Expr, assumptions: Assumptions, oracle: Oracle) -> Expr | None:
    return None
