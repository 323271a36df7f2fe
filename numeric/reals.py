"""The arithmetic of fractions and balls, and of the sums, integrals and limits over it."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import reduce
from typing import Any

from numeric import balls, functions
from numeric.balls import UNKNOWN, Value
from numeric.errors import Diverges, Undefined
from numeric.interpreter import Arithmetic, Point, refuse
from numeric.precision import check_time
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
        if not isinstance(node, tree.Sum | tree.Product):
            refuse(node)
        first, last = (balls.whole(self.compiled(end)(point)) for end in (node.lower, node.upper))
        if first is None or last is None or last - first > 10**5:
            refuse(node)
        is_sum = isinstance(node, tree.Sum)
        total, body = Fraction(not is_sum), self.compiled(node.body)
        for k in range(first, last + 1):
            check_time()
            term = body({**point, node.variable.name: Fraction(k)})
            total = balls.add(total, term) if is_sum else balls.multiply(total, term)
        return total


REALS = Reals()
