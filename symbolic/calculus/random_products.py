"""A random quantity as a sum of constants times products of random factors."""

from collections import Counter
from collections.abc import Collection
from functools import reduce
from itertools import product
from typing import TypeAlias

from symbolic.budget import check_time
from symbolic.calculus.setting import Setting
from symbolic.calculus.terms import MAX_EXPANDED_POWER, added, whole_number
from symbolic.errors import Unsupported
from symbolic.statements.randomness import name_of, variables
from symbolic.tree import nodes as tree
from symbolic.tree.building import E, call, equal, indicator, over, power, times
from symbolic.tree.nodes import ONE, TRUE, ZERO, Call, Expr, Indexed, Relation, Symbol

Factors: TypeAlias = tuple[Expr, ...]
"""In a fixed order, with repeats. A relation stands for its indicator."""
Products: TypeAlias = dict[Factors, Expr]

# How each comparison with zero is made of 1, "less" and "equal".
_INDICATORS = {
    "<": (0, 1, 0),
    "==": (0, 0, 1),
    "<=": (0, 1, 1),
    ">=": (1, -1, 0),
    "!=": (1, 0, -1),
    ">": (1, -1, -1),
}


def multiplied_out(factors: Factors) -> Expr:
    counted = Counter(indicator(f) if isinstance(f, Relation) else f for f in factors)
    return times(*(power(factor, count) for factor, count in counted.items()))


class Expander:
    def __init__(self, random: Collection[str], setting: Setting) -> None:
        self.random, self.setting = random, setting

    def variables(self, *exprs: Expr) -> list[Symbol | Indexed]:
        found = (v for expr in exprs for v in variables(expr) if name_of(v) in self.random)
        return list(dict.fromkeys(found))

    def products(self, expr: Expr) -> Products:
        check_time()
        if not self.variables(expr):
            return {(): indicator(expr) if isinstance(expr, tree.Condition) else expr}
        match expr:
            case tree.Add(terms):
                return _added([self.products(term) for term in terms])
            case tree.Neg(operand):
                return _times({(): -ONE}, self.products(operand))
            case tree.Mul(factors):
                return reduce(_times, map(self.products, factors))
            case tree.Div(top, bottom):
                inverse = over(1, bottom)
                below: Products = {(inverse,): ONE} if self.variables(bottom) else {(): inverse}
                return _times(self.products(top), below)
            case tree.Pow(Call("sqrt", (radicand,)), exponent) if whole_number(exponent) == 2:
                return self.products(radicand)
            case tree.Pow(base, exponent) if (
                0 < (n := whole_number(exponent) or 0) <= MAX_EXPANDED_POWER
            ):
                return reduce(_times, [self.products(base)] * n)
            case tree.Pow(base, exponent) if base == E:
                return self.products(call("exp", exponent))
            case Call("exp", (exponent,)):
                parts = [times(c, multiplied_out(f)) for f, c in self.products(exponent).items()]
                powers = [call("exp", self.setting.simplify(part)) for part in parts]
                return reduce(
                    _times, ({(p,): ONE} if self.variables(p) else {(): p} for p in powers or [ONE])
                )
            case tree.Piecewise(((value, when), *others)) if not self.setting.conditions_of(expr):
                rest = tree.Piecewise(tuple(others)) if others else ZERO
                if when == TRUE:
                    return self.products(value)
                return self.products(tree.Add((tree.Mul((when, value - rest)), rest)))
            case tree.Condition():
                return self._event(expr)
            case Indexed(base, indices):
                if self.variables(*indices):
                    raise Unsupported(f"the index of {expr} is random")
                expr = Indexed(base, tuple(map(self.setting.simplify, indices)))
        return {(expr,): ONE}

    def _event(self, event: Expr) -> Products:
        match event:
            case tree.Logic("and", operands):
                return self.products(tree.Mul(operands))
            case tree.Logic("not", (operand,)):
                return self.products(ONE - operand)
            case tree.Logic("or", operands):
                return self.products(ONE - tree.Mul(tuple(ONE - part for part in operands)))
            case Relation(operator, left, right) if operator in _INDICATORS:
                gap, opposite = (self.setting.simplify(d) for d in (left - right, right - left))
                if not self.variables(gap):
                    return {(): indicator(Relation(operator, gap, ZERO))}
                if str(opposite) > str(gap):
                    gap, operator = opposite, operator.translate(str.maketrans("<>", "><"))  # type: ignore[assignment]
                shapes: list[Factors] = [(), (gap < 0,), (equal(gap, 0),)]
                weights = zip(shapes, _INDICATORS[operator], strict=True)
                return {shape: tree.as_expr(weight) for shape, weight in weights if weight}
        raise Unsupported(f"{event} is not an event")


def _added(parts: list[Products]) -> Products:
    return {factors: weight for factors, weight in added(parts).items() if weight != ZERO}


def _times(first: Products, second: Products) -> Products:
    check_time()
    crossed: list[Products] = []
    for (some, a), (others, b) in product(first.items(), second.items()):
        events = {factor for factor in some + others if isinstance(factor, Relation)}
        if len({event.left for event in events}) == len(events):  # Else two exclude each other.
            numbers = [factor for factor in some + others if not isinstance(factor, Relation)]
            crossed.append({tuple(sorted([*numbers, *events], key=str)): times(a, b)})
    return _added(crossed)
