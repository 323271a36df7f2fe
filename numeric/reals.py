"""The arithmetic of fractions and balls, and of the sums, integrals and limits over it."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import reduce
from typing import Any

from numeric import balls, functions
from numeric.balls import UNKNOWN, Value
from numeric.errors import Diverges, Undefined
from numeric.interpreter import Arithmetic, Point, refuse
from symbolic.notation import tree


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
                    from numeric.series import enclose_series

                    return enclose_series(node, point)
                case tree.Integral():
                    from numeric.integrals import enclose_integral

                    return enclose_integral(node, point)
                case tree.Limit() | tree.Derivative():
                    from numeric.limits import enclose_limit

                    return enclose_limit(node, point)
        except Diverges as error:
            raise Diverges(error.sign, error.expr or node) from None
        return refuse(node)


REALS = Reals()
