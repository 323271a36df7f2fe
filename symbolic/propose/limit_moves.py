"""The next line for a limit."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

import sympy

from symbolic.calculus.polynomials import at
from symbolic.propose.desk import Desk, Move, added, tried
from symbolic.tree import nodes as tree
from symbolic.tree.building import call, plus, times
from symbolic.tree.nodes import Expr, Limit
from symbolic.tree.traversal import map_children

DETAILED_LINES = 4
MAX_ORDER = 7


def limit_moves(node: Limit, desk: Desk) -> Iterator[Move]:
    work = _Approach(node, desk)
    detailed = [
        work.by_continuity,
        work.by_logarithms,
        work.by_factors,
        work.cancelled,
        work.by_conjugate,
    ]
    detailed += [work.by_series, work.by_slopes]
    is_wanted = desk.is_about(Limit) and desk.stage < DETAILED_LINES
    return tried(*detailed * is_wanted, work.whole)


class _Approach:
    def __init__(self, node: Limit, desk: Desk) -> None:
        self.node, self.desk, self.inside = node, desk, desk.within(node)
        self.x, self.f = self.inside.out(node.variable), self.inside.out(node.body)
        self.point = desk.out(node.point)

    def limit_of(self, f: Any) -> Any:
        side = "-" if self.node.side == "-" else "+"
        return self.desk.ask(sympy.limit, f, self.x, self.point, side)

    @cached_property
    def value(self) -> Any:
        return self.limit_of(self.f)

    def instead(self, body: Expr, reason: str) -> Move:
        return Move(replace(self.node, body=body), reason)

    def by_continuity(self) -> Iterator[Move]:
        put_in = at(self.node.body, self.node.variable, self.node.point)
        if not self.f.has(self.x):
            yield Move(self.desk.neat(self.f), "cancel")
        elif self.point.is_finite and self.desk.setting.is_defined(put_in):
            yield Move(put_in, "continuity")
        elif (
            self.point.is_infinite and self.f.subs(self.x, 1 / self.x).subs(self.x, 0) == self.value
        ):
            yield from self.whole()

    def by_logarithms(self) -> Iterator[Move]:
        match self.node.body:
            case tree.Pow(base, exponent) if (
                self.f.is_Pow and self.f.exp.has(self.x) and self.f.base.has(self.x)
            ):
                logarithm = times(
                    replace(exponent, brackets=""), call("log", replace(base, brackets=""))
                )
                yield Move(call("exp", replace(self.node, body=logarithm)), "take logarithms")

    def by_factors(self) -> Iterator[Move]:
        """A power whose base and exponent both vary needs a limit of its own."""
        factors = sympy.Mul.make_args(sympy.expand_func(self.f))
        towers = [f for f in factors if f.is_Pow and f.base.has(self.x) and f.exp.has(self.x)]
        if towers and len(factors) > 1:
            parts = [sympy.Mul(*(f for f in factors if f not in towers)), *towers]
            limits = (
                replace(self.node, body=self.inside.back(f)) if f.has(self.x) else self.desk.neat(f)
                for f in parts
            )
            yield Move(tree.Mul(tuple(limits)), "the limit of a product")

    def cancelled(self) -> Iterator[Move]:
        f, x, inside = self.f, self.x, self.inside
        if self.point.is_finite:
            if f.is_rational_function(x):
                yield self.instead(
                    inside.termwise(
                        sympy.cancel(f) if sympy.cancel(f).is_polynomial(x) else sympy.factor(f)
                    ),
                    "cancel the common factor",
                )
            return
        top, bottom = sympy.fraction(f)
        if (
            bottom.is_Add
            and f.is_algebraic_expr(x)
            and top.as_numer_denom()[1] == bottom.as_numer_denom()[1] == 1
        ):
            scale = x ** -self.desk.ask(bottom.subs(x, 1 / x).leadterm, x)[1]
            parts = (
                added(
                    inside.back(self._under_roots(t, scale))
                    for t in sympy.expand(side).as_ordered_terms()
                )
                for side in (top, bottom)
            )
            yield self.instead(
                tree.Div(*parts), f"divide above and below by ${inside.neat(scale)}$"
            )
        if f.is_rational_function(x):
            yield from self.whole()

    def _under_roots(self, term: Any, scale: Any) -> Any:
        if term.is_Pow and term.exp == sympy.S.Half:
            return sympy.sqrt(sympy.expand(term.base / scale**2))
        return term / scale

    def by_conjugate(self) -> Iterator[Move]:
        top, bottom = sympy.fraction(self.f)
        for side, sign in [(top, 1), (bottom, -1)]:
            for gap in sympy.Mul.make_args(side):
                roots = [t for t in sympy.Add.make_args(gap) if not t.is_rational_function(self.x)]
                is_radical = gap.is_Add and roots and (roots[0] ** 2).is_polynomial(self.x)
                if is_radical and (self.limit_of(gap) == 0 or self.limit_of(gap / roots[0]) == 0):
                    conjugate = 2 * roots[0] - gap
                    if conjugate.could_extract_minus_sign():
                        conjugate = -conjugate
                    f = (
                        self.f
                        * (sympy.factor(sympy.expand(gap * conjugate)) / (gap * conjugate)) ** sign
                    )
                    reason = f"multiply above and below by ${self.inside.back(conjugate)}$"
                    yield self.instead(self.inside.back(f), reason)

    def by_series(self) -> Iterator[Move]:
        """Each function gives way to the fewest terms of its series that keep the limit."""

        def truncated(node: Expr, order: int) -> Expr:
            part = self.inside.out(node)
            if part.is_rational_function(self.x):
                return node
            is_arithmetic = isinstance(node, tree.Add | tree.Mul | tree.Neg | tree.Div)
            if is_arithmetic or (
                isinstance(node, tree.Pow) and part.is_Pow and part.exp.is_Integer
            ):
                return map_children(node, lambda child: truncated(child, order))
            side = "-" if self.node.side == "-" else "+"
            terms = self.desk.ask(sympy.series, part, self.x, self.point, order, side).removeO()
            if terms == 0 or not terms.is_rational_function(self.x):
                raise ValueError("the series is not in powers")
            by_size = sorted(sympy.Add.make_args(terms), key=self._order)
            return (
                plus(*map(self.inside.back, by_size))
                if len(by_size) < 2
                else tree.Add(tuple(map(self.inside.back, by_size)))
            )

        for order in range(2, MAX_ORDER) if not self.f.is_rational_function(self.x) else ():
            body = truncated(self.node.body, order)
            f = self.inside.out(body)
            if (
                not f.has(sympy.nan, sympy.zoo)
                and (f != 0 or order == MAX_ORDER - 1)
                and sympy.expand(self.limit_of(f) - self.value) == 0
            ):
                yield self.instead(body, "the leading terms of the series")
                return

    def _order(self, term: Any) -> Any:
        top, bottom = (sympy.degree(side, self.x) for side in sympy.fraction(term))
        return top - bottom if self.point.is_finite else bottom - top

    def by_slopes(self) -> Iterator[Move]:
        top, bottom = sympy.together(self.f).as_numer_denom()
        if bottom == 1 and len(factors := sympy.Mul.make_args(top)) > 1:
            logarithms = sympy.Mul(*(f for f in factors if f.has(sympy.log)))
            top, bottom = logarithms, logarithms / top
        ends = {abs(self.limit_of(side)) for side in (top, bottom)}
        if ends in ({sympy.S.Zero}, {sympy.oo}) and not self.f.has(sympy.factorial):
            slopes = [side.diff(self.x) for side in (top, bottom)]
            if sympy.count_ops(slopes[0] / slopes[1]) <= sympy.count_ops(self.f) + 2:
                yield self.instead(tree.Div(*map(self.inside.termwise, slopes)), "l'Hôpital's rule")

    def whole(self) -> Iterator[Move]:
        reason = f"let ${self.node.variable}$ tend to ${self.node.point}$"
        yield Move(self.desk.termwise(self.value), reason)
