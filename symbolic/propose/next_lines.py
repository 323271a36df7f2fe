"""Choosing the next line of a working: a move on each sum, integral, limit or the like."""

from collections.abc import Callable, Iterator
from copy import copy
from dataclasses import replace
from itertools import tee
from typing import Any

from symbolic.algebra.presentation import ink, with_plain_counters
from symbolic.calculus.polynomials import at
from symbolic.calculus.resolver import is_open
from symbolic.calculus.special_values import with_special_values
from symbolic.propose.derivative_moves import derivative_moves
from symbolic.propose.desk import Desk, Move, added, tried
from symbolic.propose.expectation_moves import expectation_moves
from symbolic.propose.integral_moves import integral_moves
from symbolic.propose.limit_moves import limit_moves
from symbolic.propose.linear_parts import combined, linear_parts, weighted
from symbolic.propose.sum_moves import product_moves, sum_moves
from symbolic.statements.domain import is_infinite
from symbolic.tree import nodes as tree
from symbolic.tree.building import plain_product, plain_sum, terms_of
from symbolic.tree.nodes import INFINITY, ONE, ZERO, Binder, Expr, Statistic
from symbolic.tree.traversal import children, map_children, walk

MOVES: dict[type[Expr], Callable[[Any, Desk], Iterator[Move]]] = {
    tree.Integral: integral_moves,
    tree.Sum: sum_moves,
    tree.Product: product_moves,
    tree.Limit: limit_moves,
    tree.Derivative: derivative_moves,
    Statistic: expectation_moves,
}
"""For each kind of node, its moves, the most instructive first."""

_STANDARD = {
    tree.Integral: "a standard integral",
    tree.Sum: "a standard sum",
    tree.Limit: "a standard limit",
}
_MAX_REASON = 56
_MUCH_SHORTER = 0.7


def next_lines(line: Expr, desk: Desk) -> Iterator[Move]:
    """First with a move on every part at once; then, should that fail, on one part at a time."""
    line = _collected(line, desk) if desk.stage else line
    ways = {part: tee(_moves(part, desk), 1)[0] for part in _open_parts(line)}
    first = {part: move for part, moves in ways.items() if (move := next(copy(moves), None))}
    if len(first) > 1:
        values = {part: move.line for part, move in first.items()}
        yield Move(_with(line, values, desk), _as_one([move.reason for move in first.values()]))
    for part in first:
        for move in ways[part]:
            yield Move(_with(line, {part: move.line}, desk), _as_one([move.reason]))


def by_definition(node: Expr, desk: Desk) -> Iterator[Move]:
    """A first line for a standard result, which would otherwise come with no working."""
    match node:
        case tree.Derivative(body, x, point, 1):
            h = desk.unused("hdu")
            rise = at(body, x, point + h) - at(body, x, point)
            yield Move(tree.Limit(rise / h, h, ZERO), "the definition of the derivative")
        case tree.Sum() | tree.Product() | tree.Integral() if node.upper == INFINITY:
            n = desk.unused("RTb" if isinstance(node, tree.Integral) else "nNm")
            yield Move(tree.Limit(replace(node, upper=n), n, INFINITY), "by definition")
        case tree.Limit(body, x, point, side) if point != ZERO:
            h = desk.unused("hut")
            old = (
                point + h
                if not is_infinite(point)
                else ONE / h
                if point == INFINITY
                else -(ONE / h)
            )
            yield Move(
                tree.Limit(at(body, x, old), h, ZERO, "+" if is_infinite(point) else side),
                f"substitute ${x} = {old}$",
            )


def _as_one(reasons: list[str]) -> str:
    reasons = [r for r in reasons if not any(other.startswith(f"{r} ") for other in reasons)]
    whole = "; ".join(dict.fromkeys(reasons))
    heads = dict.fromkeys(reason.partition(":")[0] for reason in reasons)
    return whole if len(whole) <= _MAX_REASON else "; ".join(heads)


def _open_parts(expr: Expr) -> list[Expr]:
    if isinstance(expr, Binder | Statistic):
        return [expr]
    return list(dict.fromkeys(part for child in children(expr) for part in _open_parts(child)))


def _moves(node: Expr, desk: Desk) -> Iterator[Move]:
    def own() -> Iterator[Move]:
        return MOVES[type(node)](node, desk)

    def inner() -> Iterator[Move]:
        if isinstance(node, Binder) and is_open(node.body):
            for body, reason in next_lines(node.body, desk.within(node)):
                yield Move(replace(node, body=body), reason)

    def known() -> Iterator[Move]:
        value = with_special_values(desk.resolver.part(node, desk.setting))
        if sum(map(_is_open_node, walk(value))) < sum(map(_is_open_node, walk(node))):
            yield Move(
                desk.tidy(with_plain_counters(value, node)),
                "a standard series"
                if isinstance(node, tree.Sum) and node.upper == INFINITY
                else _STANDARD.get(type(node), "a standard result"),
            )

    is_outside_in = isinstance(node, tree.Derivative) and desk.is_about(tree.Derivative)
    sources = (own, inner) if is_outside_in else (inner, own)
    return (move for move in tried(*sources, known) if move.line != node)


def _is_open_node(node: Expr) -> bool:
    return isinstance(node, Binder | Statistic)


def _collected(expr: Expr, desk: Desk) -> Expr:
    """With the arithmetic that the last line left undone carried out."""
    if not is_open(expr):
        return desk.tidy(expr)
    if _is_open_node(expr):
        return expr
    parts: dict[Expr, Expr] = {}
    for part, weight in linear_parts(expr, is_open).items():
        inner = part if _is_open_node(part) else map_children(part, lambda c: _collected(c, desk))
        parts[inner] = desk.tidy(weight + parts[inner] if inner in parts else weight)
        if part == ONE and ink(parts[ONE]) > _MUCH_SHORTER * ink(weight):
            parts[ONE] = (
                added(map(desk.tidy, weight.terms)) if isinstance(weight, tree.Add) else parts[ONE]
            )
    return combined(parts)


def _with_one_coefficient(value: Expr, desk: Desk) -> Expr:
    if (
        isinstance(value, tree.Mul)
        and is_open(value)
        and len(parts := linear_parts(value, is_open)) == 1
    ):
        return combined({part: desk.tidy(weight) for part, weight in parts.items()})
    return value


def _with(expr: Expr, values: dict[Expr, Expr], desk: Desk) -> Expr:
    """With the parts replaced, and no needless brackets, zeros or doubled signs."""
    if _is_open_node(expr) or not is_open(expr):
        return _with_one_coefficient(values[expr], desk) if expr in values else expr
    match map_children(expr, lambda child: _with(child, values, desk)):
        case tree.Add(terms):
            return plain_sum([t for term in terms for t in terms_of(term) if t != ZERO])
        case tree.Neg(operand):
            return operand if operand == ZERO else weighted(-ONE, operand)
        case tree.Mul(factors) if ZERO in factors:
            return ZERO
        case tree.Mul((*weights, last)) if weights:
            weight = plain_product(weights)
            if (
                is_open(last)
                and not is_open(weight)
                and len(parts := linear_parts(last, is_open)) == 1
            ):
                return combined({part: desk.tidy(weight * inner) for part, inner in parts.items()})
            return weighted(weight, last)
        case other:
            return other
