"""Comparisons by the mean value theorem, one variable at a time.

A function that rises on the way out from an anchor is least at the anchor. A concave one is least
at an end. Applied again to the derivative, this gives Taylor's bounds.
"""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import reduce
from itertools import product

from symbolic.algebra.forms import sign_of
from symbolic.algebra.isolation import isolate
from symbolic.algebra.normal_form import Algebra
from symbolic.algebra.ring import Ratio
from symbolic.assumptions import Assumptions
from symbolic.building import unequal
from symbolic.differentiation import depends_on, differentiate, smoothness_conditions
from symbolic.domain import conditions_of, is_infinite
from symbolic.errors import Unsupported
from symbolic.notation import tree
from symbolic.notation.traversal import substitute, walk
from symbolic.notation.tree import INFINITY, ONE, ZERO, Expr, Relation, Symbol
from symbolic.rules.difference import Difference, on_comparisons
from symbolic.rules.goal import Goal, Oracle, Reduction
from symbolic.rules.spans import Span, span_of

# Each is continuous on its whole domain, ends included.
_CONTINUOUS = {
    "exp",
    "log",
    "sqrt",
    "Abs",
    "sin",
    "cos",
    "asin",
    "atan",
    "erf",
    "erfi",
    "Si",
    "LambertW",
}
_LOST_BY_DIFFERENTIATING = {"log", "asin", "atan", "erf", "erfi", "Si"}
_MAX_TERMS, _MAX_VARIABLES = 60, 5


@on_comparisons
def by_monotonicity(difference: Difference, oracle: Oracle) -> Iterator[Reduction]:
    for span, function in _functions(difference):
        slope = differentiate(function, span.variable.name)
        for anchor in _anchors(difference, span, slope):
            # A strict claim has its margin at the anchor, or else gains it on the way.
            for at_anchor, on_the_way in _MARGINS[difference.operator]:
                goals = list(_regular_at_the_point(difference, span, function))
                for side in _sides(difference, span, anchor):
                    region = _region(difference, span, anchor, side)
                    goals.append(
                        Goal(Relation(on_the_way, slope if side > 0 else -slope, ZERO), region)
                    )
                    goals += _smooth(function, span, region)
                    goals += _start(difference, span, function, anchor, side, at_anchor)
                if on_the_way == ">" and not is_infinite(anchor):
                    goals.append(difference.goal.instead(unequal(span.variable, anchor)))
                yield Reduction("monotonicity", tuple(dict.fromkeys(goals)))


_MARGINS: dict[str, list[tuple[tree.Comparison, tree.Comparison]]] = {
    "==": [("==", "==")],
    ">=": [(">=", ">=")],
    ">": [(">", ">="), (">=", ">")],
}


@on_comparisons
def by_concavity(difference: Difference, oracle: Oracle) -> Iterator[Reduction]:
    for span, function in _functions(difference):
        x, name = span.variable, span.variable.name
        for ends in product(span.lows, span.highs):
            low, high = (end.tree() for end in ends)
            region = span.others.given(low < x, x < high)
            bend = -differentiate(differentiate(function, name), name)
            for at_ends, inside in _MARGINS[difference.operator]:
                goals = [
                    Goal(Relation(inside, bend, ZERO), region),
                    *_smooth(function, span, region),
                    *_regular_at_the_point(difference, span, function),
                    *_start(difference, span, function, low, 1, at_ends),
                    *_start(difference, span, function, high, -1, at_ends),
                    *(
                        difference.goal.instead(unequal(x, end))
                        for end in (low, high)
                        if inside == ">"
                    ),
                ]
                yield Reduction("concavity", tuple(goals))


@on_comparisons
def by_signs_of_coefficients(difference: Difference, oracle: Oracle) -> Iterator[Reduction]:
    """Settle the sign of what multiplies a logarithm, so that it can be divided out."""
    for name in difference.names if _is_in_scope(difference) else ():
        for divisor in _divisors(difference, name):
            for factor, _ in divisor.factors()[1]:
                for split in difference.split_on(divisor.ring.ratio(factor)):
                    yield split
                    return


def _is_in_scope(difference: Difference) -> bool:
    is_small = len(difference.core.top) <= _MAX_TERMS and len(difference.names) <= _MAX_VARIABLES
    nodes = walk(difference.goal.statement)
    return (
        is_small
        and difference.operator != "!="
        and not any(isinstance(n, tree.Statistic) for n in nodes)
    )


def _functions(difference: Difference) -> Iterator[tuple[Span, Expr]]:
    """Functions with the sign of the difference. The best has a derivative with fewer atoms."""
    core, algebra = difference.core, difference.algebra
    for name in difference.names if _is_in_scope(difference) else ():
        varying = difference.varying(name)
        if all(_is_continuous(atom.expr, name) for atom in varying) and any(
            atom.kind for atom in core.atoms()
        ):
            signed = ((d, algebra.signs(d)) for d in _divisors(difference, name))
            forms = [core / d * min(signs) for d, signs in signed if signs in ({1}, {-1})]
            span = span_of(difference, name)
            for function in dict.fromkeys(form.tree() for form in [*forms, core]):
                yield span, function


def _divisors(difference: Difference, name: str) -> Iterator[Ratio]:
    """What multiplies the logarithms and the like; or else the variable, or an exponential."""
    ring, core = difference.algebra.ring, difference.core
    varying = difference.varying(name)
    weights = [
        ring.coefficients(core.top, a)[-1] for a in varying if a.kind in _LOST_BY_DIFFERENTIATING
    ]
    if weights:
        weights = [reduce(lambda a, b: a.gcd(b), weights), *weights[-2:]]
    else:
        for atom in varying:
            if not atom.kind and len(varying) > 1:
                weights.insert(0, ring.coefficients(core.top, atom)[-1])
            elif atom.kind == "exp":
                *lower, leading = ring.coefficients(core.top, atom)
                weights += [leading * ring.value(atom).top ** len(lower), leading]
    for weight in weights:
        moving = [f**n for f, n in ring.factor(weight)[1] if depends_on(ring.tree(f), name)]
        if moving:
            yield ring.ratio(reduce(lambda a, b: a * b, moving))


def _is_continuous(expr: Expr, name: str) -> bool:
    """But for powers of zero, which `_regular_at_the_point` rules out."""
    plain = Symbol | tree.Add | tree.Neg | tree.Mul | tree.Div | tree.Pow
    return all(
        isinstance(node, plain) or (isinstance(node, tree.Call) and node.function in _CONTINUOUS)
        for node in walk(expr)
        if depends_on(node, name)
    )


def _continuity_conditions(function: Expr, name: str) -> list[Expr]:
    powers = (node for node in walk(function) if isinstance(node, tree.Pow))
    return [node.base > 0 for node in powers if depends_on(node.exponent, name)]


def _regular_at_the_point(difference: Difference, span: Span, function: Expr) -> list[Goal]:
    goal = difference.goal
    conditions = conditions_of(function, goal.assumptions.integers)
    return [
        goal.instead(c)
        for c in (*conditions, *_continuity_conditions(function, span.variable.name))
    ]


def _smooth(function: Expr, span: Span, region: Assumptions) -> list[Goal]:
    conditions = conditions_of(function, region.integers) + smoothness_conditions(
        function, span.variable.name
    )
    return [Goal(condition, region) for condition in conditions]


def _anchors(difference: Difference, span: Span, slope: Expr) -> list[Expr]:
    """Guesses at where the function is least: stationary points, ends, and plain values."""
    name, found = span.variable.name, []
    with suppress(Unsupported):
        inside = [
            *(low.tree() < span.variable for low in span.lows),
            *(span.variable < high.tree() for high in span.highs),
        ]
        algebra, value = Algebra.of(slope, span.others.given(*inside))
        roots = (
            isolate(algebra, algebra.ring.ratio(f), name) for f, n in value.factors()[1] if n > 0
        )
        found += [root.tree() for root in roots if root]
    found += [end.tree() for end in (*span.lows, *span.highs)]
    values = difference.algebra.box()[name]
    plain = [ZERO, ONE, -ONE, tree.as_expr(Fraction(1, 2))]
    found += [x for x in plain if values.low < (tree.as_fraction(x) or 0) < values.high]
    found += [Symbol(other) for other in difference.names if other != name]
    found += [INFINITY] * (not span.highs) + [-INFINITY] * (not span.lows)
    return list(dict.fromkeys(found))


def _offset_signs(difference: Difference, value: Expr, anchor: Expr) -> frozenset[int]:
    if is_infinite(anchor):
        return frozenset([-1 if anchor == INFINITY else 1])
    return sign_of(value - anchor, difference.goal.assumptions)


def _sides(difference: Difference, span: Span, anchor: Expr) -> list[int]:
    """On which sides of the anchor the variable may lie; one at least."""
    return sorted(_offset_signs(difference, span.variable, anchor) - {0}) or [1]


def _region(difference: Difference, span: Span, anchor: Expr, side: int) -> Assumptions:
    """Holds at every point strictly between the anchor and a point of the goal on that side."""

    def beyond(a: Expr, b: Expr) -> Expr:
        return a > b if side > 0 else a < b

    behind, ahead = ([end.tree() for end in ends] for ends in (span.lows, span.highs)[::side])
    passed = [end for end in behind if side not in _offset_signs(difference, end, anchor)]
    starts = dict.fromkeys([anchor] * (not is_infinite(anchor)) + passed)
    x = span.variable
    return span.others.given(
        *(beyond(x, end) for end in starts), *(beyond(end, x) for end in ahead)
    )


def _start(
    difference: Difference,
    span: Span,
    function: Expr,
    anchor: Expr,
    side: int,
    operator: tree.Comparison,
) -> list[Goal]:
    """That the function starts well at the anchor: in value if it has one, or else in the limit."""
    goal, x = difference.goal, span.variable
    with suppress(Unsupported):
        value = substitute(function, {x.name: anchor})
        Algebra.of(value, goal.assumptions)
        continuous = (
            substitute(c, {x.name: anchor}) for c in _continuity_conditions(function, x.name)
        )
        return [goal.instead(claim) for claim in (Relation(operator, value, ZERO), *continuous)]
    bound = goal.fresh("t")
    body = substitute(function, {x.name: bound})
    if is_infinite(anchor):
        return [goal.instead(Relation(operator, tree.Limit(body, bound, anchor), ZERO))]
    limit = tree.Limit(body, bound, anchor, "+" if side > 0 else "-")
    return [goal.instead(Relation(operator, limit, ZERO)), goal.instead(unequal(x, anchor))]
