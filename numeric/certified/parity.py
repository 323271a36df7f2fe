"""Telling from its form that an expression is even or odd, so that an integral is exactly 0."""

from math import prod

from symbolic.functions.names import record_of
from symbolic.tree import nodes as tree
from symbolic.tree.nodes import Expr
from symbolic.tree.traversal import free_symbols


def parity(expr: Expr, name: str) -> int:
    """1 if `expr` is even in `name`, -1 if it is odd, and 0 if neither is plain."""
    if name not in free_symbols(expr):
        return 1
    match expr:
        case tree.Symbol():
            return -1
        case tree.Neg(operand):
            return parity(operand, name)
        case tree.Add(terms):
            kinds = {parity(term, name) for term in terms}
            return kinds.pop() if len(kinds) == 1 else 0
        case tree.Mul(factors):
            return prod(parity(factor, name) for factor in factors)
        case tree.Div(top, bottom):
            return parity(top, name) * parity(bottom, name)
        case tree.Pow(base, exponent):
            degree = tree.as_fraction(exponent)
            if (kind := parity(base, name)) == -1 and degree and degree.denominator == 1:
                return -1 if degree.numerator % 2 else 1
            return int(kind == parity(exponent, name) == 1)
        case tree.Call(function, arguments):
            kinds = {parity(argument, name) for argument in arguments}
            return (
                record_of(function, len(arguments)).parity if kinds == {-1} else int(kinds == {1})
            )
    return 0
