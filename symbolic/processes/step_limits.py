"""Limits of rational functions of the number of steps, and of moments."""

from collections.abc import Callable
from dataclasses import replace

from flint import fmpq

from symbolic.errors import Unsupported
from symbolic.processes.field import (
    NIL,
    Field,
    Value,
    atoms,
    coefficients,
    degree,
    denominator,
    names,
    numerator,
    replaced,
)
from symbolic.processes.model import STEP_NUMBER
from symbolic.processes.moment import Moment, moments_in
from symbolic.processes.paths import Fault, Path, undecided
from symbolic.processes.writing import tree
from symbolic.tree.nodes import INFINITY, Expr, Limit, Symbol
from symbolic.tree.traversal import substitute, transform


def limit_of(limit: Limit, trend: Callable[[Moment], Expr]) -> Expr:
    """Of a polynomial in moments after n + constant steps, with coefficients rational in n.

    `trend` gives what a moment approaches geometrically fast, as a tree in `STEP_NUMBER`. Only in
    such a polynomial is the difference sure to vanish.
    """
    path = Path(field := Field(), undecided, False, {}, {})
    path.values[limit.variable.name] = n = field.atom(STEP_NUMBER)
    holes: dict[Expr, Expr] = {
        node: Symbol(f"moment.{count}") for count, node in enumerate(moments_in(limit.body))
    }
    trends = {}
    try:
        body = path.value(transform(limit.body, lambda e: holes.get(e, e)))
        for node in moments_in(limit.body):
            after = n if node.question.after == INFINITY else path.value(node.question.after)
            if limit.variable.name in replace(node.question, after=INFINITY).parameters:
                raise Unsupported(f"the process itself depends on {limit.variable}")
            if limit.point != INFINITY or not isinstance(after - n, fmpq) or (after - n).q != 1:
                raise Unsupported("only the number of steps itself can go to infinity")
            trends[field.place(holes[node])] = path.value(
                substitute(trend(node), {STEP_NUMBER.name: tree(after)})
            )
    except Fault as fault:
        raise Unsupported(f"it {fault}") from None
    others = [field.generator(place) for place in atoms(body) if place not in (*trends, 0)]
    if any(
        "." in name for name in names(*others) | (names(denominator(body)) - {STEP_NUMBER.name})
    ):
        raise Unsupported("it is not a polynomial in moments, over one in the number of steps")
    return rational_limit(replaced(body, trends), 0)


def rational_limit(value: Value, place: int) -> Expr:
    """As the step number, which is the atom at `place`, grows."""
    if STEP_NUMBER.name in names(*(value.ring.generator(p) for p in atoms(value) if p != place)):
        raise Unsupported("it is not a rational function of the number of steps")
    if place not in atoms(value):
        return tree(value)
    top, bottom = numerator(value), denominator(value)
    excess, scale = degree(top, place) - degree(bottom, place), _leading(bottom, place)
    ratio = _leading(top, place) / scale
    if denominator(bottom / scale) == 1:  # Or the degree of the divisor may drop.
        if excess <= 0:
            return tree(ratio if excess == 0 else NIL)
        if isinstance(ratio, fmpq):
            return INFINITY if ratio > 0 else -INFINITY
    raise Unsupported("whether it has a limit depends on the parameters")


def _leading(polynomial: Value, place: int) -> Value:
    return coefficients(polynomial, place)[degree(polynomial, place)]
