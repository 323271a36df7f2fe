"""Lines that carry on from one another: a = b = c, or one equation equivalent to the next."""

from symbolic.tree.nodes import Expr, Logic, Relation


def sides_of(statement: Expr | None) -> tuple[Expr, Expr] | None:
    """Of a statement that can be a link in a chain."""
    match statement:
        case Relation(_, left, right) | Logic("iff", (left, right)):
            return left, right
    return None
