"""The arithmetic of fractions and balls, and of the sums, integrals and limits over it."""

from collections.abc import Callable
from fractions import Fraction
from typing import ClassVar

from numeric.certified import balls
from numeric.certified.balls import Value
from numeric.certified.failures import Diverges
from numeric.certified.functions import Formulas
from numeric.certified.interpreter import Point
from symbolic.tree import nodes as tree


class Reals(Formulas):
    long_binder: ClassVar[Callable[[tree.Binder, Point], Value]]
    """Series, integrals and limits evaluate trees in their turn, so `enclosure` supplies them."""

    def compile(self, expr: tree.Expr) -> Callable[[Point], Value]:
        plain = super().compile(expr)
        match expr:
            case tree.Call("Mod", (tree.Pow(base, exponent), modulus)):
                parts = [self.compile(part) for part in (base, exponent, modulus)]

                def of_power(point: Point) -> Value:
                    """The power itself may be too long to hold."""
                    a, n, m = (balls.whole(part(point)) for part in parts)
                    return Fraction(pow(a, n, m)) if a and m and n and n > 0 else plain(point)

                return of_power
        return plain

    def binder(self, node: tree.Binder, point: Point) -> Value:
        try:
            is_counted = isinstance(node, tree.Sum | tree.Product)
            short = self.unfolded(node, point) if is_counted else None
            return Reals.long_binder(node, point) if short is None else short
        except Diverges as error:
            raise Diverges(error.sign, error.expr or node) from None


REALS = Reals()
