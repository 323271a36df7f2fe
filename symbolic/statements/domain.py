"""Where an expression is defined and real."""

from collections.abc import Collection, Iterable, Iterator
from enum import IntEnum

from symbolic.functions.names import ROUNDINGS
from symbolic.statements.sorts import Form, Unknown, unknowns_in
from symbolic.statements.templates import domain_of, record
from symbolic.tree import nodes as tree
from symbolic.tree.nodes import INFINITY, TRUE, ZERO, Call, Expr, all_of, as_fraction
from symbolic.tree.sort_nodes import COMPLEX_PARTS
from symbolic.tree.traversal import children, free_symbols, has_node, substitute, transform, walk

_PARTIAL = tree.Div | tree.Pow | Call | tree.Piecewise | tree.Binder
"""Whatever is made without these is defined everywhere."""


class _Ranges(IntEnum):
    """What is asked of the bounds of a sum or product."""

    ANY = 0
    WHOLE = 1
    FORWARDS = 2


def conditions_of(
    expr: Expr, integers: Collection[str] = (), *, with_ranges: bool = True
) -> tuple[Expr, ...]:
    """What must hold for `expr` to be defined, each condition after those that it needs itself.

    Conditions on a bound variable are left out, and so is the existence of a series, integral,
    limit or derivative. An outermost sum or product needs whole bounds with upper >= lower - 1,
    since conventions differ beyond that; those are the conditions that `with_ranges` adds.
    """
    ranges = _Ranges.FORWARDS if with_ranges else _Ranges.ANY
    found = dict.fromkeys(_conditions(expr, frozenset(integers), ranges))
    return tuple(condition for condition in found if not _is_plainly_true(condition))


def conditions_in_moments(
    expr: Expr, integers: Collection[str], random: Collection[str]
) -> tuple[Expr, ...]:
    """What the parameters inside its moments must meet, as t > 0 in Pr(X > log(t))."""

    def opened(node: Expr) -> Expr:
        """A draw stands for the moment, so that what is asked of its value is left out."""
        is_moment = isinstance(node, tree.Statistic)
        return tree.Add((tree.Indexed("#draw", ()), *children(node))) if is_moment else node

    if not has_node(expr, tree.Statistic):
        return ()
    drawn = {"#draw", *random}
    needs = conditions_of(transform(expr, opened), integers, with_ranges=False)
    return tuple(c for c in needs if drawn.isdisjoint(u.name for u in unknowns_in(c)))


def is_whole(expr: Expr, integers: Collection[str]) -> bool:
    """Whether the form of `expr` shows it to be a whole number."""
    match expr:
        case tree.Number(value):
            return value.denominator == 1
        case tree.Symbol(name) | tree.Indexed(name):
            return name in integers
        case tree.Pow(base, tree.Number(value)):
            return value.denominator == 1 and is_whole(base, integers)
        case Call(function) if function in COMPLEX_PARTS:
            return False
        case Call() if (whole := record(expr).whole) != "on wholes":
            return whole == "always"
        case tree.Add() | tree.Mul() | tree.Neg() | Call():
            return all(is_whole(child, integers) for child in children(expr))
    return False


def counted_by(expr: Expr, name: str) -> bool:
    """Whether a sum or product in it has whole bounds only where that name is whole. One up to
    floor(x) has them anywhere."""
    totals = (node for node in walk(expr) if isinstance(node, tree.Sum | tree.Product))
    ends = (end for total in totals for end in (total.lower, total.upper))
    moving = ([part for part in walk(end) if name in free_symbols(part)] for end in ends)
    return any(
        parts and not any(isinstance(p, Call) and p.function in ROUNDINGS for p in parts)
        for parts in moving
    )


def is_infinite(expr: Expr) -> bool:
    return expr == INFINITY or (isinstance(expr, tree.Neg) and is_infinite(expr.operand))


def bounds_on(x: Expr, lower: Expr, upper: Expr, *, strictly: bool = False) -> list[Expr]:
    """That x lies between the ends. An infinite end asks nothing."""
    sides = (x > lower, x < upper) if strictly else (x >= lower, x <= upper)
    return [side for side in sides if not is_infinite(side.right)]


def may_not_exist(expr: Expr) -> bool:
    """Whether `expr` holds a series, integral, limit, derivative or optimum that could fail to be
    a real number, apart from those that are `taken_to_exist`."""
    if not has_node(expr, tree.Binder):
        return False
    if _is_limiting(expr) and not _follows_arbitrary(expr):
        return True
    return any(map(may_not_exist, children(expr)))


def needing(value: Expr, parts: Iterable[Expr], *, beside: Expr = ZERO) -> Expr:
    """The same value, but only where these parts have one, though they have dropped out of it
    and of what stands `beside` it."""
    kept, needs = {*walk(value + beside)}, {*conditions_of(value + beside)}
    lost = [
        tree.Mul((ZERO, part))
        for part in dict.fromkeys(parts)
        if part not in kept
        if may_not_exist(part) or has_node(part, tree.Statistic) or {*conditions_of(part)} - needs
    ]
    return tree.Add((value, *lost)) if lost else value


def taken_to_exist(expr: Expr, described: Collection[Unknown] = ()) -> tuple[Expr, ...]:
    """The outermost series, integrals and limits that run over an arbitrary sequence or function.
    Such a function is taken to be smooth, unless a fact about all its values has `described` it."""
    is_singular = isinstance(expr, tree.Integral) and any(
        unknown.form == Form.FUNCTION and unknown in described for unknown in unknowns_in(expr)
    )
    if (
        (is_singular or _is_limiting(expr))
        and _follows_arbitrary(expr)
        and not isinstance(expr, tree.Derivative)
    ):
        return (expr,)
    inner = (found for child in children(expr) for found in taken_to_exist(child, described))
    return tuple(dict.fromkeys(inner))


def _is_limiting(expr: Expr) -> bool:
    if isinstance(expr, tree.Sum | tree.Product | tree.Integral):
        is_singular = isinstance(expr, tree.Integral) and bool(conditions_of(expr.body))
        return is_singular or is_infinite(expr.lower) or is_infinite(expr.upper)
    return isinstance(expr, tree.Binder) and not isinstance(expr, tree.Condition)


def _follows_arbitrary(binder: Expr) -> bool:
    """Whether its variable picks the terms of a sequence, or the values of a function."""
    assert isinstance(binder, tree.Binder)
    moved: list[Expr] = []
    for node in walk(binder.body):
        if isinstance(node, tree.Apply | tree.Indexed):
            moved.append(node)
        elif isinstance(node, tree.Binder) and _follows_arbitrary(node):
            moved += children(node)[1:]
    return any(binder.variable.name in free_symbols(part) for part in moved)


def negation(condition: Expr) -> Expr:
    """The opposite of a condition, at points where it is defined."""
    match condition:
        case tree.Truth(value):
            return tree.Truth(not value)
        case tree.Relation(operator, left, right) if operator in _OPPOSITES:
            return tree.Relation(_OPPOSITES[operator], left, right)
        case tree.Logic("not", (operand,)):
            return operand
        case tree.Logic("and" | "or" as connective, operands):
            return tree.Logic("or" if connective == "and" else "and", (*map(negation, operands),))
    return tree.Logic("not", (condition,))


_OPPOSITES: dict[str, tree.Comparison] = {
    "==": "!=",
    "!=": "==",
    "<": ">=",
    "<=": ">",
    ">": "<=",
    ">=": "<",
}


def _conditions(expr: Expr, integers: frozenset[str], ranges: _Ranges) -> Iterator[Expr]:
    def within(part: Expr, *guards: Expr) -> Iterator[Expr]:
        return _guarded(_conditions(part, integers, ranges), *guards)

    match expr:
        case tree.Piecewise(branches):
            passed: list[Expr] = []
            for value, when in branches:
                yield from within(when, *passed)
                yield from within(value, *passed, when)
                passed.append(negation(when))
            if all(when != TRUE for _, when in branches):
                yield _any_of(*(when for _, when in branches))
        case tree.Logic("implies", (premise, conclusion)):
            yield from within(premise)
            yield from within(conclusion, premise)
        case tree.Binder():
            for part in children(expr)[1:]:
                yield from within(part)
            yield from _binder_conditions(expr, integers, ranges)
        case tree.Statistic():
            pass  # A condition inside would be about a random quantity, not a parameter.
        case _:
            for child in children(expr):
                if has_node(child, _PARTIAL):
                    yield from _conditions(child, integers, ranges)
            if isinstance(expr, tree.Div):
                yield _nonzero(expr.denominator)
            elif isinstance(expr, tree.Pow):
                yield _power_condition(expr.base, expr.exponent, integers)
            elif isinstance(expr, Call) and expr.function not in COMPLEX_PARTS:
                yield from domain_of(expr, lambda part: is_whole(part, integers))


def _binder_conditions(
    expr: tree.Binder, integers: frozenset[str], ranges: _Ranges
) -> Iterator[Expr]:
    name = expr.variable.name
    inner = integers - {name}
    reached: list[Expr] = []
    if isinstance(expr, tree.Sum | tree.Product):
        inner = integers | {name}
        finite = [bound for bound in (expr.lower, expr.upper) if not is_infinite(bound)]
        yield from (_whole(bound, integers) for bound in finite if ranges)
        if len(finite) == 2:
            reached = [expr.lower <= expr.upper]
            start = as_fraction(expr.lower)
            if ranges == _Ranges.FORWARDS and free_symbols(expr.upper - expr.lower):
                yield expr.upper >= (expr.lower - 1 if start is None else start - 1)
    inside = list(_conditions(expr.body, inner, min(ranges, _Ranges.WHOLE)))
    if isinstance(expr, tree.Derivative):  # The function must be defined at the point itself.
        yield from (substitute(condition, {name: expr.point}) for condition in inside)
    else:
        yield from _guarded((c for c in inside if name not in free_symbols(c)), *reached)


def _guarded(conditions: Iterator[Expr], *guards: Expr) -> Iterator[Expr]:
    needed = [guard for guard in guards if not _is_plainly_true(guard)]
    for condition in conditions:
        if condition not in needed and not _is_plainly_true(condition):
            yield tree.Logic("implies", (all_of(*needed), condition)) if needed else condition


def _power_condition(base: Expr, exponent: Expr, integers: frozenset[str]) -> Expr:
    power = as_fraction(exponent)
    if power is not None and power.denominator == 1:
        return TRUE if power >= 0 else _nonzero(base)
    if power is not None:
        return base >= 0 if power > 0 else base > 0
    if is_whole(exponent, integers):
        return _any_of(_nonzero(base), exponent >= 0)
    at_zero = all_of(tree.Relation("==", base, ZERO), exponent >= 0)
    return _any_of(base > 0, at_zero, all_of(base < 0, _whole(exponent, integers)))


def _nonzero(expr: Expr) -> Expr:
    return tree.Relation("!=", expr, ZERO)


def _whole(expr: Expr, integers: frozenset[str]) -> Expr:
    return TRUE if is_whole(expr, integers) else tree.Property("integer", (expr,))


def _any_of(*conditions: Expr) -> Expr:
    return tree.Logic("or", conditions) if len(conditions) > 1 else conditions[0]


def _is_plainly_true(condition: Expr) -> bool:
    match condition:
        case tree.Logic("or", operands):
            return any(map(_is_plainly_true, operands))
        case tree.Relation(">" | ">=" | "!=", tree.Constant() | Call("exp"), right):
            return right == ZERO
        case tree.Relation(operator, left, right):
            a, b = as_fraction(left), as_fraction(right)
            if a is None or b is None:
                return False
            return operator in (
                ("<", "<=", "!=") if a < b else (">", ">=", "!=") if a > b else ("==", "<=", ">=")
            )
    return condition == TRUE
