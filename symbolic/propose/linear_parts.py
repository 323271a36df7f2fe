"""A formula as a sum of constants times the parts that vary, in the author's own shapes."""

from collections.abc import Callable, Mapping

from symbolic.calculus.resolver import is_open
from symbolic.tree import nodes as tree
from symbolic.tree.building import factors_of, over, plain_sum, plus, terms_of, times
from symbolic.tree.nodes import ONE, ZERO, Expr, Neg


def linear_parts(expr: Expr, varies: Callable[[Expr], bool]) -> dict[Expr, Expr]:
    """The coefficient of each varying part. The constant term is that of `ONE`."""
    if not varies(expr):
        return {ONE: expr}
    match expr:
        case tree.Add(terms):
            parts: dict[Expr, Expr] = {}
            for term in terms:
                for part, weight in linear_parts(term, varies).items():
                    parts[part] = plus(parts.get(part, ZERO), weight)
            return parts
        case Neg(operand):
            return _scaled(linear_parts(operand, varies), -ONE)
        case tree.Div(top, bottom) if not varies(bottom):
            return {part: over(w, bottom) for part, w in linear_parts(top, varies).items()}
        case tree.Mul(factors):
            varying = [factor for factor in factors if varies(factor)]
            constant = times(*(factor for factor in factors if not varies(factor)))
            if len(varying) == 1:
                return _scaled(linear_parts(varying[0], varies), constant)
            return {tree.Mul(tuple(varying)): constant}
    return {expr: ONE}


def combined(parts: Mapping[Expr, Expr]) -> Expr:
    """The sum of each coefficient times its part."""
    terms = [weighted(weight, part) for part, weight in parts.items() if ZERO not in (weight, part)]
    return plain_sum([t for term in terms for t in terms_of(term)])


def weighted(weight: Expr, part: Expr) -> Expr:
    """With the coefficient in front, where a fraction stays beside an integral or a sum."""
    if isinstance(weight, Neg):
        inner = weighted(weight.operand, part)
        return inner.operand if isinstance(inner, Neg) else Neg(inner)
    if part == ONE or weight == ONE:
        return weight if part == ONE else part
    if isinstance(part, Neg):
        return weighted(Neg(weight), part.operand)
    if isinstance(part, tree.Div) and part.numerator == ONE:
        return over(weight, part.denominator)
    if (
        isinstance(weight, tree.Div)
        and weight.numerator == ONE
        and not is_open(part)
        and not isinstance(part, tree.Div)
    ):
        return tree.Div(part, weight.denominator)
    factors = [f for side in (weight, part) for f in factors_of(side)]
    if not any(isinstance(factor, tree.Div) or is_open(factor) for factor in factors):
        factors.sort(
            key=lambda factor: (
                not isinstance(factor, tree.Number),
                not isinstance(factor, tree.Symbol),
            )
        )
    return tree.Mul(tuple(factors))


def _scaled(parts: Mapping[Expr, Expr], factor: Expr) -> dict[Expr, Expr]:
    return {part: times(factor, weight) for part, weight in parts.items()}
