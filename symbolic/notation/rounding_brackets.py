"""Square brackets may stand for the floor, and braces for the fractional part."""

from symbolic.tree import nodes as tree
from symbolic.tree.nodes import Expr
from symbolic.tree.sort_nodes import Matrix
from symbolic.tree.traversal import children


def may_be_rounded(expr: Expr, opener: str) -> bool:
    """Whether that is a fair reading of `expr` in these brackets. Else they only group."""
    is_whole = isinstance(expr, tree.Number) and expr.text is None
    if opener == "(" or is_whole or isinstance(expr, tree.Condition | Matrix):
        return False
    return not (opener == "[" and isinstance(expr, tree.Add)) and not _has_brackets(expr)


def _has_brackets(expr: Expr) -> bool:
    """Then other brackets round it are the usual way to group."""
    if isinstance(expr, tree.Add | tree.Mul | tree.Neg | tree.Pow):
        parts = [expr.base] if isinstance(expr, tree.Pow) else children(expr)
        return any(part.brackets or _has_brackets(part) for part in parts)
    return False
