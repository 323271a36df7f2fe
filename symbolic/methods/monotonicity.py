"""Comparisons by the mean value theorem, one variable at a time.

A function that rises on the way out from an anchor is least at the anchor. A concave one is least
at an end. Applied again to the derivative, this gives Taylor's bounds.
"""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import product

from symbolic.algebra.differentiation import differentiate
from symbolic.algebra.intervals import REALS
from symbolic.algebra.isolation import isolate
from symbolic.algebra.normal_form import Algebra
from symbolic.errors import Unsupported
from symbolic.methods.curves import Curve, curves_of, divisors_of
from symbolic.methods.difference import Difference, on_comparisons
from symbolic.statements.domain import is_infinite
from symbolic.statements.goal import Goal, Oracle, Reduction
from symbolic.tree.building import unequal
from symbolic.tree.nodes import INFINITY, ZERO, Comparison, Expr, Relation, Symbol, as_expr

_MARGINS: dict[str, list[tuple[Comparison, Comparison]]] = {
    "==": [("==", "==")],
    ">=": [(">=", ">=")],
    ">": [(">", ">="), (">=", ">")],
}
"""How the value at the start and the derivative may compare with zero. A strict claim has its
margin at the start, or else gains it on the way."""
_PLAIN_ANCHORS = [Fraction(0), Fraction(1), Fraction(-1), Fraction(1, 2)]


@on_comparisons
def by_monotonicity(difference: Difference, oracle: Oracle) -> Iterator[Reduction]:
    for curve in curves_of(difference):
        x = curve.span.variable
        slope = differentiate(curve.function, x.name)
        for anchor, (at_start, on_the_way) in product(
            _anchors(curve, slope), _MARGINS[difference.operator]
        ):
            with suppress(Unsupported):
                rising, rest = [], list(curve.regularity)
                for side in sorted(curve.signs_from(anchor, x) - {0}) or [1]:
                    way = curve.way_from(anchor, side)
                    rising.append(
                        Goal(Relation(on_the_way, slope if side > 0 else -slope, ZERO), way)
                    )
                    rest += [*curve.start(anchor, side, at_start), *curve.smoothness(way)]
                if on_the_way == ">" and not is_infinite(anchor):
                    rest.append(difference.goal.instead(unequal(x, anchor)))
                yield Reduction("monotonicity", (*rising, *rest))


@on_comparisons
def by_concavity(difference: Difference, oracle: Oracle) -> Iterator[Reduction]:
    for curve in curves_of(difference):
        span, x = curve.span, curve.span.variable
        for first, last, (at_ends, inside) in product(
            span.lows, span.highs, _MARGINS[difference.operator]
        ):
            low, high = first.tree(), last.tree()
            between = span.others.given(low < x, x < high)
            bend = -differentiate(differentiate(curve.function, x.name), x.name)
            apart = [unequal(x, low), unequal(x, high)] * (inside == ">")
            subgoals = (
                Goal(Relation(inside, bend, ZERO), between),
                *curve.start(low, 1, at_ends),
                *curve.start(high, -1, at_ends),
                *curve.smoothness(between),
                *curve.regularity,
                *map(difference.goal.instead, apart),
            )
            yield Reduction("concavity", subgoals)


@on_comparisons
def by_signs_of_coefficients(difference: Difference, oracle: Oracle) -> Iterator[Reduction]:
    """Settle the sign of what multiplies a logarithm, so that it can be divided out."""
    for name in dict.fromkeys(curve.span.variable.name for curve in curves_of(difference)):
        for divisor in divisors_of(difference, name):
            for factor, _ in divisor.factors()[1]:
                for split in difference.split_on(divisor.ring.ratio(factor), oracle):
                    yield split
                    return


def _anchors(curve: Curve, slope: Expr) -> list[Expr]:
    """Guesses at where the function is least: stationary points, ends, and plain values."""
    algebra, span, found = curve.difference.algebra, curve.span, list[Expr]()
    name = span.variable.name
    with suppress(Unsupported):
        inside = Algebra(span.others.given(*span.strictly_inside()))
        factors = (inside.ring.ratio(f) for f, n in inside.form(slope).factors()[1] if n > 0)
        found += [root.tree() for factor in factors if (root := isolate(inside, factor, name))]
    found += [end.tree() for end in (*span.lows, *span.highs)]
    values = algebra.box().get(name, REALS)
    found += [as_expr(x) for x in _PLAIN_ANCHORS if values.low < x < values.high]
    found += [Symbol(other) for other in curve.difference.names if other != name]
    found += [INFINITY] * (not span.highs) + [-INFINITY] * (not span.lows)
    return list(dict.fromkeys(found))
