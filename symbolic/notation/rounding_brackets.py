"""Square brackets may stand for the floor, and braces for the fractional part."""

from symbolic.tree import nodes as tree
from symbolic.tree.nodes import Expr
from symbolic.tree.sort_nodes import Matrix
from symbolic.tree.traversal import children, has_node


def may_be_rounded(expr: Expr, opener: str, *, is_term: bool) -> bool:
    """Whether that is a fair reading of `expr` in these brackets. Else they only group.

    Round a whole term of a sum, they have nothing to group.
    """
    is_whole = isinstance(expr, tree.Number) and expr.text is None
    if opener == "(" or is_whole or isinstance(expr, tree.Condition | Matrix):
        return False
    if opener == "[" and isinstance(expr, tree.Add):
        return is_term and has_node(expr, tree.Div) and not _has_brackets(expr)
    return not _has_brackets(expr)


def _has_brackets(expr: Expr) -> bool:
    """Then other brackets round it are the usual way to group."""
    if isinstance(expr, tree.Add | tree.Mul | tree.Neg | tree.Pow):
        parts = [expr.base] if isinstance(expr, tree.Pow) else children(expr)
        return any(part.brackets or _has_brackets(part) for part in parts)
    return False
