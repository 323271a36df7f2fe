"""Derivatives by the textbook rules, and the conditions under which those rules are right."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

from symbolic.errors import Unsupported
from symbolic.statements.assumptions import conjuncts
from symbolic.statements.templates import domain_of, named_arguments, record, said_of, unfold
from symbolic.tree import nodes as tree
from symbolic.tree.building import call, minus, over, plus, power, times, unequal
from symbolic.tree.nodes import ONE, ZERO, Call, Expr, Symbol, as_fraction
from symbolic.tree.traversal import children, free_symbols, fresh_symbol, substitute, walk

_DUMMY = Symbol("u")


def depends_on(expr: Expr, name: str) -> bool:
    """Whether the value may change with `name`. A term x_i may be the one called x_1."""
    if name in free_symbols(expr):
        return True
    return "_" in name and any(
        isinstance(node, tree.Indexed) and name.startswith(f"{node.base}_") for node in walk(expr)
    )


def differentiate(expr: Expr, name: str) -> Expr:
    """The derivative, right wherever `smoothness_conditions` hold. May raise `Unsupported`.

    >>> from symbolic.notation.text.parser import parse_text
    >>> str(differentiate(parse_text("x^3 + sin(2x)"), "x"))
    '3*x**2 + 2*cos(2*x)'
    """
    if not depends_on(expr, name):
        return ZERO

    def slope(part: Expr) -> Expr:
        return differentiate(part, name)

    match expr:
        case Symbol():
            return ONE
        case tree.Add(terms):
            return plus(*map(slope, terms))
        case tree.Neg(operand):
            return times(-1, slope(operand))
        case tree.Mul(parts):
            return plus(
                *(times(*parts[:i], slope(p), *parts[i + 1 :]) for i, p in enumerate(parts))
            )
        case tree.Div(top, bottom):
            return minus(
                over(slope(top), bottom), over(times(top, slope(bottom)), power(bottom, 2))
            )
        case tree.Pow(tree.Constant("E"), exponent):
            return times(slope(exponent), expr)
        case tree.Pow(base, exponent):
            return plus(
                times(exponent, power(base, minus(exponent, 1)), slope(base)),
                times(expr, call("log", base), slope(exponent)),
            )
        case Call():
            if plainer := _in_plainer_terms(expr, name):
                return slope(plainer)
            partials = record(expr).derivatives
            moving = _moving(expr, name).items()
            return plus(*(times(slope(x), said_of(expr, partials[p])) for p, x in moving))
        case tree.Piecewise(branches):
            return tree.Piecewise(tuple((slope(value), when) for value, when in branches))
        case tree.Sum(body, index, lower, upper) if _has_fixed_finite_range(expr, name):
            return tree.Sum(slope(body), index, lower, upper)
        case tree.Apply(function, (argument,)):
            prime = tree.Derivative(tree.Apply(function, (_DUMMY,)), _DUMMY, argument)
            return times(prime, slope(argument))
        case tree.Derivative(body, variable, point, order):
            if variable.name == name or not depends_on(body, name):
                return times(replace(expr, order=order + 1), slope(point))
    raise Unsupported(f"no rule differentiates {expr}")


def smoothness_conditions(expr: Expr, name: str, *, trusting: bool = False) -> tuple[Expr, ...]:
    """At a point where `expr` is defined and these hold, it is analytic in `name`.

    An arbitrary function f has no such conditions, so it raises `Unsupported`, unless `trusting`
    takes it to be smooth.
    """
    return tuple(dict.fromkeys(c for c in _smoothness(expr, name, trusting) if c != tree.TRUE))


def _smoothness(expr: Expr, name: str, trusting: bool) -> Iterator[Expr]:
    if isinstance(expr, Symbol) or not depends_on(expr, name):
        return
    match expr:
        case tree.Add() | tree.Neg() | tree.Mul() | tree.Piecewise() | tree.Logic():
            pass
        case tree.Apply() if trusting:
            pass
        case tree.Derivative(tree.Apply(_, (argument,)), variable) if (
            trusting and argument == variable
        ):
            pass
        case tree.Div(_, bottom):
            yield unequal(bottom, 0)
        case tree.Pow(base, exponent):
            yield _power_condition(base, exponent, name)
        case tree.Relation(_, left, right):
            yield unequal(left, right)
        case Call("Min" | "Max", arguments):
            yield from (unequal(a, b) for a, b in combinations(arguments, 2))
        case Call():
            if plainer := _in_plainer_terms(expr, name):
                yield from _smoothness(plainer, name, trusting)
                return
            yield from conjuncts(said_of(expr, record(expr).smooth or record(expr).domain))
        case tree.Sum(body, index, lower, upper) if _has_fixed_finite_range(expr, name):
            term = fresh_symbol("any'", free_symbols(body))  # No assumption speaks of it.
            within = tree.all_of(tree.Property("integer", (term,)), lower <= term, term <= upper)
            for condition in smoothness_conditions(substitute(body, {index.name: term}), name):
                yield tree.Logic("implies", (within, condition))
            return
        case _:
            raise Unsupported(f"cannot tell where {expr} is smooth")
    for child in children(expr):
        yield from _smoothness(child, name, trusting)


def _power_condition(base: Expr, exponent: Expr, name: str) -> Expr:
    degree = as_fraction(exponent)
    if degree is not None and degree.denominator == 1:
        return tree.TRUE if degree >= 0 else unequal(base, 0)
    if degree is not None or depends_on(exponent, name):
        return base > 0
    whole = tree.all_of(
        tree.Property("integer", (exponent,)), tree.Logic("or", (exponent >= 1, unequal(base, 0)))
    )
    return tree.Logic("or", (base > 0, whole))


def _has_fixed_finite_range(total: tree.Sum, name: str) -> bool:
    ends = total.lower + total.upper
    return not depends_on(ends, name) and tree.INFINITY not in walk(ends)


def may_jump(function: Call, name: str) -> bool:
    """Whether the function is discontinuous in some argument that moves with `name`."""
    return not _moving(function, name).keys().isdisjoint(record(function).jumps.split())


def _moving(function: Call, name: str) -> dict[str, Expr]:
    return {p: x for p, x in named_arguments(function).items() if depends_on(x, name)}


def _in_plainer_terms(function: Call, name: str) -> Expr | None:
    """None if its record has the derivatives that are needed."""
    known = record(function)
    if not known.is_variadic and _moving(function, name).keys() <= known.derivatives.keys():
        return None
    if any(
        isinstance(need, tree.Property) and depends_on(need, name)
        for need in domain_of(function, lambda _: False)
    ):
        raise Unsupported(f"{function} has values at whole numbers only")
    if known.definition or known.is_variadic:
        return unfold(function)
    if not known.reduction:
        raise Unsupported(f"no rule differentiates {function}")
    return said_of(function, known.reduction)
