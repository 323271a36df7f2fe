"""Sums, integrals, limits and derivatives of complex-valued formulas."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from typing import Any

from flint import acb, arb, ctx

from numeric.certified import balls
from numeric.certified.analytic import NOWHERE, bound_near
from numeric.certified.enclosure import REALS, Reals
from numeric.certified.failures import Undefined, Unsupported
from numeric.certified.interpreter import Point, has_infinite_end, new_symbol, refuse
from numeric.certified.precision import flint_precision
from numeric.instances.complex_balls import PRINCIPAL, Complex, from_acb, to_acb
from symbolic.budget import check_time
from symbolic.functions.names import RECORDS
from symbolic.statements.domain import conditions_of, is_infinite
from symbolic.statements.templates import said_of
from symbolic.tree import nodes as tree
from symbolic.tree.nodes import Expr
from symbolic.tree.sort_nodes import COMPLEX_PARTS, IMAGINARY_UNIT
from symbolic.tree.traversal import children, free_symbols, map_children, walk

_ARITHMETIC = tree.Add | tree.Neg | tree.Mul | tree.Div | tree.Pow
_CONTINUED_OTHERWISE = {"Ei", "acot", "asec", "acsc", "acoth"}
"""`bound_near` continues these from the real line, which is not always the principal branch."""


def complex_binder(numbers: Reals, node: tree.Binder, point: Point) -> Any:
    if isinstance(node, tree.Sum | tree.Product) and not has_infinite_end(node):
        unfolded = numbers.unfolded(node, point)
        return refuse(node) if unfolded is None else unfolded
    if isinstance(node, tree.Derivative):
        # Cauchy's integral also shows that it is the derivative from every direction.
        return _derivative(numbers, node, point)
    if _looks_real(node, point):
        with suppress(Undefined):  # A real value is the principal one.
            if balls.is_finite(value := REALS.binder(node, point)):
                return value
    if isinstance(node, tree.Integral) and not has_infinite_end(node):
        return _along_segment(numbers, node, point)
    return refuse(node)


def _looks_real(node: Expr, point: Point) -> bool:
    return not any(isinstance(point.get(name), Complex) for name in free_symbols(node)) and not any(
        part == IMAGINARY_UNIT
        or getattr(part, "function", "") in (*COMPLEX_PARTS, "cbrt", "root")
        or _may_lose_a_side(part)
        for part in walk(node)
    )


def _may_lose_a_side(node: Expr) -> bool:
    """A real limit passes over a side on which the body has only complex values."""
    if not isinstance(node, tree.Limit) or len(node.side) == 1 or is_infinite(node.point):
        return False
    return any(getattr(need, "operator", "") != "!=" for need in conditions_of(node.body))


def _holomorphic(numbers: Reals, node: tree.Binder, point: Point) -> Callable[[acb], acb]:
    """The body on a ball. A finite value shows that it is holomorphic there."""
    name, values = node.variable.name, dict[str, acb]()

    def plain(expr: Expr) -> Expr:
        if name not in free_symbols(expr):
            symbol = new_symbol()
            values[symbol.name] = to_acb(numbers.compiled(expr)(point))
            return symbol
        if isinstance(expr, tree.Call):
            key = expr.function, len(expr.arguments)
            is_known = expr.function == "sqrt" or key in PRINCIPAL
            if not is_known and key in RECORDS and RECORDS[key].continuation:
                return plain(said_of(expr, RECORDS[key].continuation))
            if not is_known or expr.function in _CONTINUED_OTHERWISE:
                refuse(node)
        elif not isinstance(expr, _ARITHMETIC | tree.Symbol):
            refuse(node)
        return map_children(expr, plain)

    body = plain(node.body)
    return lambda z: bound_near(body, {**values, name: z})


def _along_segment(numbers: Reals, node: tree.Integral, point: Point) -> Any:
    body, failures = _holomorphic(numbers, node, point), list[Exception]()
    start, end = (to_acb(numbers.compiled(part)(point)) for part in children(node)[1:])

    def integrand(z: acb, _: bool) -> acb:
        try:
            check_time()
            return NOWHERE if failures else body(z)
        except Exception as error:  # It cannot pass through Arb.
            failures.append(error)
            return NOWHERE

    value = acb.integral(integrand, start, end, eval_limit=2000 + 20 * ctx.prec, depth_limit=60)
    if failures:
        raise failures[0]
    return from_acb(value)


def _derivative(numbers: Reals, node: tree.Derivative, point: Point) -> Any:
    """The mean over n + 1 points of a tiny circle gives the nth coefficient, and later ones that
    Cauchy's estimate bounds."""
    order = node.order
    if isinstance(inner := node.body, tree.Derivative) and (
        inner.variable == inner.point == node.variable
    ):
        return _derivative(
            numbers, replace(node, body=inner.body, order=order + inner.order), point
        )
    bits, count = ctx.prec // 2 + 16, order + 1
    if count * bits > 2**16:
        raise Unsupported("the order is too high")
    with flint_precision(ctx.prec + (order + 2) * (bits + 32)):
        body, centre = _holomorphic(numbers, node, point), numbers.compiled(node.point)(point)
        for radius in (arb(2) ** -k for k in (4, 12, 30)):
            size = body(to_acb(centre) + acb(arb(0, radius), arb(0, radius)))
            if size.is_finite():
                break
        else:
            return refuse(node)
        step, total = radius * arb(2) ** -bits, acb(0)
        for k in range(count):
            turn = acb(balls.ball(Fraction(2 * k, count))).exp_pi_i()
            total += body(to_acb(centre) + step * turn) / (step * turn) ** order
        error = arb(0, (2 * size.abs_upper() / radius**order * (step / radius) ** count).upper())
        return from_acb((total / count + acb(error, error)) * arb.fac_ui(order))
