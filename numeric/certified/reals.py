"""The arithmetic of fractions and balls, and of the sums, integrals and limits over it."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import reduce
from typing import Any

from numeric.certified import balls, functions
from numeric.certified.balls import UNKNOWN, Value
from numeric.certified.failures import Diverges, Undefined
from numeric.certified.interpreter import Arithmetic, Point, refuse
from symbolic.tree import nodes as tree


class Reals(Arithmetic[Value]):
    add = staticmethod(balls.add)
    multiply = staticmethod(balls.multiply)
    divide = staticmethod(balls.divide)
    power = staticmethod(balls.power)
    compare = staticmethod(balls.compare)
    whole = staticmethod(balls.whole)
    call = staticmethod(functions.apply)

    def lift(self, value: Any) -> Value:
        return Fraction(value) if type(value) is int else value

    def constant(self, name: str) -> Value:
        return functions.CONSTANTS[name]()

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

    def either(self, values: Sequence[Callable[[], Value]]) -> Value:
        try:
            return reduce(balls.between, [value() for value in values])
        except (Undefined, Diverges):
            return UNKNOWN

    def binder(self, node: tree.Binder, point: Point) -> Value:
        try:
            # These modules evaluate trees in their turn, and most trees do without them.
            match node:
                case tree.Sum() | tree.Product():
                    if (short := self.unfolded(node, point)) is not None:
                        return short
                    from numeric.certified.summation import enclose_series

                    return enclose_series(node, point)
                case tree.Integral():
                    from numeric.certified.integration import enclose_integral

                    return enclose_integral(node, point)
                case tree.Limit() | tree.Derivative():
                    from numeric.certified.limit_values import enclose_limit

                    return enclose_limit(node, point)
        except Diverges as error:
            raise Diverges(error.sign, error.expr or node) from None
        return refuse(node)


REALS = Reals()
