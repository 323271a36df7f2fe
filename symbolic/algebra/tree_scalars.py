"""Trees as the scalars of a `Grid`. Fractions are worked out, and nothing undefined is dropped."""

from fractions import Fraction
from typing import Any

from symbolic.tree import nodes as tree
from symbolic.tree.building import height, plain_product, plain_sum
from symbolic.tree.nodes import Expr, as_expr

_MAX_FOLDED_POWER = 64


def _are_fractions(*values: Any) -> bool:
    return all(type(value) is Fraction for value in values)


class TreeScalars:
    """Each scalar is a fraction or a tree."""

    def __init__(self, *, are_real: bool) -> None:
        self.are_real = are_real

    def add(self, left: Any, right: Any) -> Any:
        if _are_fractions(left, right):
            return left + right
        return plain_sum([as_expr(part) for part in (left, right) if part != 0])

    def multiply(self, left: Any, right: Any) -> Any:
        if _are_fractions(left, right):
            return left * right
        if left == -1:
            return tree.Neg(right)
        return plain_product([as_expr(part) for part in (left, right) if part != 1])

    def divide(self, top: Any, bottom: Any) -> Any:
        if _are_fractions(top, bottom) and bottom:
            return top / bottom
        return top if bottom == 1 else tree.Div(as_expr(top), as_expr(bottom))

    def power(self, base: Any, exponent: Any) -> Any:
        is_small = _are_fractions(base, exponent) and abs(exponent) <= _MAX_FOLDED_POWER
        if is_small and not exponent % 1 and (base or exponent >= 0) and _is_short(base):
            return base ** int(exponent)
        return base if exponent == 1 else tree.Pow(as_expr(base), as_expr(exponent))

    def call(self, name: str, *arguments: Any) -> Any:
        if name == "conjugate" and self.are_real:
            return arguments[0]
        return tree.Call(name, tuple(map(as_expr, arguments)))

    def squared_modulus(self, value: Any) -> Any:
        return self.power(value if self.are_real else self.call("Abs", value), Fraction(2))


def _is_short(value: Fraction) -> bool:
    return height(value) < 256


def folded(expr: Expr) -> Expr | Fraction:
    return expr if (value := tree.as_fraction(expr)) is None else value
