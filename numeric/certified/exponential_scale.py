"""Putting x = exp(u) in an integral, so that few panels reach very close to 0 or very far out."""

from dataclasses import replace
from typing import Any

from numeric.certified.interpreter import by_identity
from symbolic.tree import nodes as tree
from symbolic.tree.nodes import Expr
from symbolic.tree.traversal import free_symbols, map_children, substitute


@by_identity
def in_logarithm(node: Any) -> tree.Integral:
    """The integrand in u, under the variable's old name. The ends are left as they were.

    Logarithms and powers of x are written in u, which frees them of their branch cuts.
    """
    u = node.variable
    x = tree.Call("exp", (u,))

    def logarithm(expr: Expr) -> Expr | None:
        """Of a product of powers of x and of positive numbers."""
        match expr:
            case tree.Symbol() if expr == u:
                return expr
            case tree.Number(value) if value > 0:
                return tree.Call("log", (expr,))
            case tree.Call("sqrt", (base,)) if (inner := logarithm(base)) is not None:
                return inner / 2
            case tree.Pow(base, exponent) if (inner := logarithm(base)) is not None:
                return changed(exponent) * inner
            case tree.Div(top, bottom):
                return logarithm(top * bottom**-1)
            case tree.Mul(factors):
                terms = [term for factor in factors if (term := logarithm(factor)) is not None]
                return tree.Add(tuple(terms)) if len(terms) == len(factors) else None
        return None

    def changed(expr: Expr) -> Expr:
        if u.name not in free_symbols(expr):
            return expr
        match expr:
            case tree.Call("log", (argument,)) if (inner := logarithm(argument)) is not None:
                return inner
            case tree.Pow() | tree.Call("sqrt") if (inner := logarithm(expr)) is not None:
                return tree.Call("exp", (inner,))
            case tree.Symbol() | tree.Binder():
                return substitute(expr, {u.name: x})
        return map_children(expr, changed)

    return replace(node, body=changed(node.body) * x)  # type: ignore[no-any-return]
