"""Hölder's inequality, which takes the roots out of a sum of them.

For weights w ≥ 0 with total W > 0, and u > 0, the power means give
(Σ w·u)^m ≤ W^(m−1) · Σ w·u^m, and (Σ w·u)^m · Σ w/u^m ≥ W^(m+1).
"""

from collections.abc import Iterator
from fractions import Fraction
from math import lcm
from typing import NamedTuple

from symbolic.methods.difference import Difference
from symbolic.statements.goal import Oracle, Reduction
from symbolic.tree import nodes as tree
from symbolic.tree.building import HALF, over, plus, power, times
from symbolic.tree.nodes import ONE, Expr, all_of, as_fraction
from symbolic.tree.traversal import free_symbols

Factors = list[tuple[Expr, Fraction]]


class _Term(NamedTuple):
    """`plain` times the product of the `rest`, of which some are roots."""

    plain: Expr
    rest: Factors

    def raised(self, exponent: int) -> Expr:
        return times(*(power(base, degree * exponent) for base, degree in self.rest))


def signed_terms(expr: Expr, sign: int = 1) -> list[tuple[int, Expr]]:
    match expr:
        case tree.Add(terms):
            return [pair for term in terms for pair in signed_terms(term, sign)]
        case tree.Neg(operand):
            return signed_terms(operand, -sign)
        case tree.Mul((tree.Neg(first), *others)):
            return [(-sign, times(first, *others))]
        case tree.Div(tree.Neg() | tree.Mul((tree.Neg(), *_)) as top, bottom):
            return [(own, tree.Div(term, bottom)) for own, term in signed_terms(top, sign)]
    return [] if expr == tree.ZERO else [(sign, expr)]


def powers_in(expr: Expr, exponent: Fraction = Fraction(1)) -> Factors:
    match expr:
        case tree.Mul(factors) if exponent.denominator == 1:
            return [pair for factor in factors for pair in powers_in(factor, exponent)]
        case tree.Div(top, bottom) if exponent.denominator == 1:
            return [*powers_in(top, exponent), *powers_in(bottom, -exponent)]
        case tree.Call("sqrt", (base,)):
            return [(base, exponent * HALF)]
        case tree.Pow(base, degree) if (value := as_fraction(degree)) and exponent.denominator == 1:
            return [(base, exponent * value)]
    return [(expr, exponent)]


def _with_root(expr: Expr) -> _Term | None:
    factors = powers_in(expr)
    if not any(degree.denominator > 1 and free_symbols(base) for base, degree in factors):
        return None
    plain = [(base, degree) for base, degree in factors if degree.denominator == 1 and degree > 0]
    rest = [pair for pair in factors if pair not in plain]
    return _Term(times(*(power(*pair) for pair in plain)), rest)


def by_holder(difference: Difference, oracle: Oracle) -> Iterator[Reduction]:
    goal, parts = difference.goal, signed_terms(difference.larger - difference.smaller)
    for side in 1, -1:
        rooted = {
            term: found for sign, term in parts if sign == side if (found := _with_root(term))
        }
        terms = [rooted[term] for sign, term in parts if sign == side and term in rooted]
        if len(terms) < 2:
            continue
        others = [times(-side * s, term) for s, term in parts if s != side or term not in rooted]
        bound, m = plus(*others), lcm(*(d.denominator for term in terms for _, d in term.rest))
        if sum(_with_root(term) is not None for _, term in signed_terms(bound)) > 1:
            continue  # The roots would only multiply.
        raised = power(bound, m)
        # Each weight is the plain factor times a scale, by which the rest is then divided.
        for scales in _scales(terms):
            weights = [times(term.plain, scale) for term, scale in zip(terms, scales, strict=True)]
            total, triples = plus(*weights), list(zip(weights, scales, terms, strict=True))
            mean = plus(*(times(w, power(s, side * m), t.raised(-side * m)) for w, s, t in triples))
            needs = [total > 0, *(term.plain >= 0 for term in terms), *(s > 0 for s in scales)]
            if side > 0:
                needs += [base > 0 for term in terms for base, _ in term.rest]
                claim = difference.claim(power(total, m + 1), times(raised, mean))
            else:
                needs += [bound >= 0, *(base >= 0 for term in terms for base, _ in term.rest)]
                claim = difference.claim(raised, times(power(total, m - 1), mean))
            subgoals = goal.instead(all_of(*dict.fromkeys(needs))), goal.instead(claim)
            yield Reduction("Hölder's inequality", subgoals)


def _scales(terms: list[_Term]) -> Iterator[list[Expr]]:
    yield [ONE] * len(terms)
    if any(term.plain != ONE for term in terms):
        yield [term.plain for term in terms]
        yield [over(ONE, term.plain) for term in terms]
