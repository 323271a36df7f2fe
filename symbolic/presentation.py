"""Setting a derived result as a person would."""

from symbolic.notation.tree import Expr


def tidy(expr: Expr) -> Expr:
    """An expression with the same value wherever `expr` is defined."""
    return expr
