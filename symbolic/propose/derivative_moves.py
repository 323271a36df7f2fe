"""The next line for a derivative: one rule at a time, with SymPy's derivative of each piece."""

from collections.abc import Iterator
from dataclasses import replace

import sympy

from symbolic.algebra.differentiation import depends_on
from symbolic.calculus.polynomials import at
from symbolic.calculus.resolver import is_open
from symbolic.notation.subscripts import link_subscripts
from symbolic.propose.desk import Desk, Move, added, tried
from symbolic.propose.linear_parts import combined, linear_parts, weighted
from symbolic.tree import nodes as tree
from symbolic.tree.building import call, over, times
from symbolic.tree.nodes import ONE, ZERO, Derivative, Expr, Symbol
from symbolic.tree.traversal import children, map_children, transform

DETAILED_LINES = 3
_AT_SIGHT = 3
"""How many operations a formula may have, for its derivative to need no line of its own."""


def derivative_moves(node: Derivative, desk: Desk) -> Iterator[Move]:
    work = _Differentiation(node, desk)
    is_here = node.point == node.variable or isinstance(node.point, tree.Indexed)
    is_wanted = (
        desk.stage < DETAILED_LINES and desk.is_about(Derivative) and not work.is_easy(node.body)
    )
    by_rule = node.order == 1 and is_here and (is_wanted or is_open(node.body))
    return tried(*[work.by_rule] * by_rule, work.whole)


class _Differentiation:
    def __init__(self, node: Derivative, desk: Desk) -> None:
        self.node, self.desk, self.x = node, desk, node.variable

    def varies(self, expr: Expr) -> bool:
        return depends_on(expr, self.x.name)

    def is_easy(self, expr: Expr) -> bool:
        if expr == self.desk.subject or self.desk.subject == self.node:
            return expr == self.x
        if is_open(expr):
            return False
        f, x = self.desk.out(expr), self.desk.out(self.x)
        return (
            bool(f.is_polynomial(x) and not f.is_Mul and not f.is_Pow)
            or sympy.count_ops(f) <= _AT_SIGHT
        )

    def slope(self, expr: Expr) -> Expr:
        """Done at once if it is easy, and otherwise left for the next line."""
        if not self.varies(expr):
            return ZERO
        if self.is_easy(expr):
            return self.desk.termwise(self.desk.out(expr).diff(self.desk.out(self.x)))
        return replace(self.node, body=replace(expr, brackets=""))

    def by_rule(self) -> Iterator[Move]:
        body, desk = self.node.body, self.desk
        parts = {p: w for p, w in linear_parts(body, self.varies).items() if p != ONE}
        if len(parts) != 1:
            slopes = [weighted(desk.tidy(w), self.slope(part)) for part, w in parts.items()]
            yield Move(added(slopes), "term by term")
            return
        ((part, weight),) = parts.items()
        for line, reason in self._rules(part):
            yield Move(weighted(desk.tidy(weight), line), reason)

    def _rules(self, body: Expr) -> Iterator[Move]:
        desk, slope = self.desk, self.slope
        match body:
            case tree.Mul((first, *others)):
                rest = times(*others)
                yield Move(
                    added([weighted(rest, slope(first)), weighted(first, slope(rest))]),
                    "the product rule",
                )
            case tree.Div(top, bottom) if self.varies(top):
                above = added(
                    [weighted(bottom, slope(top)), weighted(tree.Neg(top), slope(bottom))]
                )
                square = desk.back(desk.out(bottom) ** 2)
                yield Move(over(above, square), "the quotient rule")
            case tree.Pow(base, exponent) if self.varies(base) and self.varies(exponent):
                logarithm = times(exponent, call("log", replace(base, brackets="")))
                yield Move(weighted(body, slope(logarithm)), "logarithmic differentiation")
            case tree.Sum(term, index) if isinstance(
                point := link_subscripts([self.node.point, body])[0], tree.Indexed
            ):
                alone = transform(
                    at(term, index, point.indices[0]), lambda n: self.x if n == point else n
                )
                yield Move(replace(self.node, body=alone), f"only one term holds ${self.x}$")
            case tree.Sum(term):
                yield Move(
                    replace(body, body=replace(self.node, body=term)), "differentiate each term"
                )
            case tree.Integral(f, t, lower, upper):
                ends = [
                    weighted(times(sign, at(f, t, end)), slope(end))
                    for sign, end in [(1, upper), (-1, lower)]
                    if self.varies(end)
                ]
                inner = [replace(body, body=replace(self.node, body=f))] * (
                    t != self.x and self.varies(f)
                )
                yield Move(
                    added([*ends, *inner]),
                    "Leibniz's rule" if inner else "the fundamental theorem of calculus",
                )
            case tree.Call("log", (tree.Div() | tree.Mul() | tree.Pow() as inner,)):
                yield Move(replace(self.node, body=_logarithm_of(inner)), "the laws of logarithms")
        varying = [child for child in children(body) if self.varies(child)]
        if len(varying) == 1 and isinstance(body, tree.Call | tree.Pow | tree.Div):
            u = Symbol("~u")
            outer = map_children(body, lambda child: u if child is varying[0] else child)
            rate = at(
                desk.back(desk.out(outer).diff(desk.out(u))), u, replace(varying[0], brackets="")
            )
            if varying[0] == self.x:
                yield Move(rate, "a standard derivative")
            else:
                yield Move(combined({slope(varying[0]): rate}), "the chain rule")

    def whole(self) -> Iterator[Move]:
        node, desk = self.node, self.desk
        if is_open(node.body):
            return
        is_stepwise = node.order == 2 or (1 < node.order <= DETAILED_LINES and desk.stage == 0)
        found = desk.ask(
            sympy.diff, desk.out(node.body), desk.out(self.x), 1 if is_stepwise else node.order
        )
        if is_stepwise:
            yield Move(
                replace(node, body=desk.neat(found), order=node.order - 1), "differentiate once"
            )
        elif node.point == self.x:
            yield Move(desk.termwise(found), "differentiate")
        else:
            rate = desk.neat(found)
            yield Move(at(rate, self.x, node.point), f"the derivative is ${rate}$")


def _logarithm_of(expr: Expr) -> Expr:
    match expr:
        case tree.Div(top, bottom):
            return added([_logarithm_of(top), times(-1, _logarithm_of(bottom))])
        case tree.Mul(factors):
            return added(map(_logarithm_of, factors))
        case tree.Pow(base, exponent):
            return times(replace(exponent, brackets=""), _logarithm_of(base))
        case tree.Call("exp", (exponent,)):
            return exponent
    return ZERO if expr == ONE else call("log", replace(expr, brackets=""))
