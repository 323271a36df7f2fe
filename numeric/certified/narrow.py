"""A summand or integrand at many narrow balls at once.

`REALS` asks each function's domain and keeps fractions exact, which takes twenty times as long as
Arb's arithmetic. Here Arb goes first, and `REALS` settles whatever that leaves in doubt.
"""

import operator
from collections.abc import Callable, Iterable
from functools import partial, reduce
from typing import TypeAlias

from flint import arb

from numeric.certified import balls
from numeric.certified.interpreter import Point
from numeric.certified.reals import REALS
from symbolic.budget import check_time
from symbolic.tree import nodes as tree
from symbolic.tree.nodes import Expr

Balls: TypeAlias = list[arb]

DIRECT: dict[str, Callable[[arb], arb]] = {
    name: getattr(arb, name)
    for name in (
        *("exp", "log", "sqrt", "erf", "gamma", "sin", "cos", "tan", "sinh", "cosh", "tanh"),
        *("asin", "acos", "atan", "asinh", "acosh", "atanh"),
    )
} | {"Abs": abs}
"""Arb's method has a finite value only where ours is defined."""


def values_at(body: Expr, name: str, point: Point, places: Balls) -> Balls:
    """With `name` at each of these places, under the contract of `balls`."""

    def careful(expr: Expr, x: arb) -> arb:
        check_time()
        return balls.ball(REALS.compiled(expr)({**point, name: balls.sharpened(x)}))

    def guarded(function: Callable[..., arb], *arguments: Expr) -> Iterable[arb]:
        """Arb takes 1 for x^0 even if x has no value."""
        columns = [known.get(x) or known.setdefault(x, list(quick(x))) for x in arguments]
        if all(all(map(arb.is_finite, column)) for column in columns):
            return map(function, *columns)
        return [balls.UNKNOWN] * len(places)

    def quick(expr: Expr) -> Iterable[arb]:
        match expr:
            case tree.Symbol() if expr.name == name:
                return places
            case tree.Number() | tree.Symbol() | tree.Constant():
                value = balls.ball(REALS.compiled(expr)(point))
                return [value if value.is_finite() else balls.UNKNOWN] * len(places)
            case tree.Neg(operand):
                return map(operator.neg, quick(operand))
            case tree.Add(terms):
                total = quick(terms[0])
                for term in terms[1:]:
                    if type(term) is tree.Neg:
                        total = map(operator.sub, total, quick(term.operand))
                    else:
                        total = map(operator.add, total, quick(term))
                return total
            case tree.Mul(factors):
                return reduce(partial(map, operator.mul), map(quick, factors))
            case tree.Div(top, bottom):
                return map(operator.truediv, quick(top), quick(bottom))
            case tree.Pow(tree.Constant("E"), exponent):
                return guarded(arb.exp, exponent)
            case tree.Pow(base, exponent):
                return guarded(operator.pow, base, exponent)
            case tree.Call(function, (argument,)) if function in DIRECT:
                return guarded(DIRECT[function], argument)
            case tree.Call("factorial", (n,)):
                return guarded(_factorial, n)
            case tree.Call("binomial", (n, k)):
                return guarded(lambda n, k: _factorial(n) / _factorial(k) / _factorial(n - k), n, k)
        return [careful(expr, x) for x in places]

    check_time()
    known: dict[Expr, Balls] = {}  # One argument often serves several functions.
    values = list(quick(body))
    if all(map(arb.is_finite, values)):
        return values
    return [y if y.is_finite() else careful(body, x) for x, y in zip(places, values, strict=True)]


def _factorial(n: arb) -> arb:
    return (n + 1).gamma()
