"""Quick stand-ins for what has no rigorous value, or only a slow one. They prove nothing."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import reduce
from math import comb
from typing import Any

from numeric.certified import balls
from numeric.certified.failures import Undefined
from numeric.certified.interpreter import refuse
from numeric.instances.sampler import checksum
from symbolic.algebra import grids
from symbolic.tree import latex_nodes as nodes
from symbolic.tree import nodes as tree
from symbolic.tree.nodes import Expr, as_expr
from symbolic.tree.sort_nodes import Given
from symbolic.tree.traversal import children, map_children

NO_QUANTITIES = (tree.Condition, nodes.Phrase, nodes.Interval)
MAX_ORDER = 4
_STEP = Fraction(1, 2**64)
_STENCILS = [
    [((-1) ** k * comb(n, k) / _STEP**n, (Fraction(n, 2) - k) * _STEP) for k in range(n + 1)]
    for n in range(MAX_ORDER + 1)
]
"""For each order, the weight and the shift of each point."""
_START = Fraction(3, 11)
_NODES = (Fraction(2, 7), Fraction(5, 8))


def number_for(event: Expr) -> Expr:
    """For an event or a set, a number that changes with its form and with each of its parts."""
    seed = checksum(map_children(event, lambda _: tree.ZERO))
    parts = (Given(part) * (k + 2) for k, part in enumerate(children(event)))
    return tree.Add((as_expr(Fraction(seed % 997, 100)), *parts))


def flattened(linear: grids.Linear, value: Any) -> Any:
    parts = enumerate(grids.entries(Fraction(value) if type(value) is bool else value), 1)
    return linear.total(linear.multiply(Fraction(1, k), entry) for k, entry in parts)


def gathered(linear: grids.Linear, operator: str, at: Callable[[Any], Any], over: range) -> Any:
    if not over:
        return Fraction(operator != "Sum")
    terms = (at(balls.in_lowest_terms(index, 1)) for index in over)
    return reduce(linear.add if operator == "Sum" else linear.multiply, terms)


def difference(
    linear: grids.Linear, at: Callable[[Any], Any], places: Sequence[int], centre: Any
) -> Any:
    """Central differences in place of derivatives, one for each entry that `places` lists."""
    if not places:
        return at(centre)
    place, rest = places[0], [k for k in places if k != places[0]]
    if (order := len(places) - len(rest)) > MAX_ORDER:
        refuse("so high a derivative")
    (rows, columns), entries = grids.shape(centre), grids.entries(centre)

    def moved(shift: Fraction) -> Any:
        new = [*entries[:place], linear.add(entries[place], shift), *entries[place + 1 :]]
        return grids.grid(rows, columns, lambda i, j: new[i * columns + j])

    parts = (
        linear.multiply(weight, difference(linear, at, rest, moved(shift)))
        for weight, shift in _STENCILS[order]
    )
    return reduce(linear.add, parts)


def _up_to(linear: grids.Linear, at: Callable[[Any], Any], end: Any) -> Any:
    """From a start that is no special point: from 0, every multiple of 1/x would give the same."""
    width = linear.subtract(end, _START)
    places = (linear.add(_START, linear.multiply(width, share)) for share in _NODES)
    return linear.multiply(width, reduce(linear.add, map(at, places)))


def as_linear_map(
    linear: grids.Linear, node: tree.Binder, at: Callable[[Any], Any], ends: Sequence[Any]
) -> Any:
    """`ends` are the values of the node's bounds, point or domain; None for an infinite one."""
    add, subtract = linear.add, linear.subtract
    match node, ends:
        case nodes.Over(operator="Sum" | "Product" as operator, domain=domain), _:
            start = 1 + checksum(domain) % 5 * bool(domain.text)
            return gathered(linear, operator, at, range(start, start + 3))
        case tree.Sum() | tree.Product(), [first, _] if (lowest := balls.whole(first)) is not None:
            return gathered(linear, type(node).__name__, at, range(lowest, lowest + 4))
        case tree.Limit(), [target]:
            return at(Fraction(7) if target is None else add(target, _NODES[0]))
        case tree.Optimum(kind="argmin" | "argmax" as kind), _:
            # What a constant term and a positive factor leave as it is.
            a, b, c = (grids.scalar(at(Fraction(k, 7))) for k in (1, 3, 6))
            gap = subtract(b, a) if kind == "argmax" else subtract(a, b)
            return linear.divide(gap, linear.function("norm", subtract(c, b)))
        case nodes.Over(), [domain]:
            low, high = Fraction(0), linear.divide(domain, add(domain, balls.ONE))
        case tree.Integral(), [low, high]:
            with suppress(Undefined):  # By a stand-in for the antiderivative, ranges add up.
                if low is not None and high is not None:
                    return subtract(*(_up_to(linear, at, end) for end in (high, low)))
            if low is None:
                low = Fraction(1, 9) if high is None else subtract(high, balls.ONE)
            high = high if high is not None else add(low, Fraction(5, 6))
        case _:
            refuse(node)
    places = (add(low, linear.multiply(subtract(high, low), t)) for t in _NODES)
    return reduce(add, map(at, places))
