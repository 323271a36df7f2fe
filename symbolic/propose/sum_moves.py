"""The next line for a sum or a product."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import sympy
from sympy.concrete.gosper import gosper_term
from sympy.core.function import AppliedUndef
from sympy.functions.combinatorial.numbers import stirling

from symbolic.calculus.polynomials import at
from symbolic.propose.desk import Desk, Move, added, tried
from symbolic.propose.linear_parts import combined, linear_parts, weighted
from symbolic.tree import nodes as tree
from symbolic.tree.building import over, power, times
from symbolic.tree.nodes import INFINITY, ONE, Expr, Product, Sum
from symbolic.tree.traversal import free_symbols

MAX_WRITTEN_OUT = 5
_POWERS = {1: "an arithmetic series", 2: "the sum of squares", 3: "the sum of cubes"}


def sum_moves(node: Sum, desk: Desk) -> Iterator[Move]:
    work = _Summation(node, desk)
    if work.f.has(sympy.Indexed, AppliedUndef):
        return tried(work.written_out, work.term_by_term)
    if desk.spells_out:
        return tried(work.as_differences, work.telescoped)
    return tried(
        *(work.written_out, work.term_by_term, work.partial_fractions, work.geometric),
        *(work.shifted, work.binomial, work.telescoped, work.whole),
    )


def product_moves(node: Product, desk: Desk) -> Iterator[Move]:
    inside = desk.within(node)
    f, k = inside.out(node.body), inside.out(node.variable)
    if isinstance(f, sympy.exp):
        total = Sum(inside.neat(f.args[0]), node.variable, node.lower, node.upper)
        yield Move(tree.Call("exp", (total,)), "add the exponents")
    is_ratio = f.is_rational_function(k) and not f.is_polynomial(k)
    if is_ratio and f.is_Add:
        yield Move(replace(node, body=inside.back(desk.ask(sympy.factor, f))), "factor")
    value = desk.ask(sympy.product, f, (k, desk.out(node.lower), desk.out(node.upper)))
    reason = "the product telescopes" if is_ratio else "multiply out"
    yield Move(desk.neat(desk.ask(sympy.combsimp, value)), reason)


class _Summation:
    def __init__(self, node: Sum, desk: Desk) -> None:
        self.node, self.desk, self.inside = node, desk, desk.within(node)
        self.k, self.f = self.inside.out(node.variable), self.inside.out(node.body)
        self.lower, self.upper = desk.out(node.lower), desk.out(node.upper)
        self.is_finite = not self.upper.is_infinite
        factors = sympy.Mul.make_args(self.f)
        self.weight = sympy.Mul(*(f for f in factors if f.is_polynomial(self.k) and f.has(self.k)))
        self.core = self.f / self.weight

    def sum(self, f: Any, lower: Any = None, upper: Any = None) -> Expr:
        constant, rest = f.as_independent(self.k, as_Add=False)
        ends = [
            self.desk.termwise(new) if new is not None else old
            for new, old in [(lower, self.node.lower), (upper, self.node.upper)]
        ]
        total = Sum(self.inside.termwise(rest), self.node.variable, *ends)
        return weighted(self.desk.neat(constant), total)

    def term(self, index: Any) -> Expr:
        return self.desk.neat(self.f.subs(self.k, index))

    def written_out(self) -> Iterator[Move]:
        count = self.upper - self.lower + 1
        if not self.f.has(self.k):
            yield Move(weighted(self.desk.neat(count), self.node.body), "the terms are all equal")
        elif count.is_Integer and 1 < count <= MAX_WRITTEN_OUT:
            indices = (self.desk.neat(self.lower + j) for j in range(count))
            terms = tuple(at(self.node.body, self.node.variable, index) for index in indices)
            yield Move(tree.Add(terms), "write out the terms")

    def term_by_term(self) -> Iterator[Move]:
        f, k, desk = self.f, self.k, self.desk
        is_plain = f.is_polynomial(k) or f.has(sympy.Indexed, AppliedUndef)
        if not is_plain and (
            f.is_rational_function(k) or not f.is_Add or self._primitive() is not None
        ):
            return
        expanded = sympy.expand(f, power_exp=False, power_base=False, force=True) if is_plain else f
        weights: dict[Any, Any] = {}
        for term in expanded.as_ordered_terms():
            constant, core = term.as_independent(k, as_Add=False)
            weights[core] = weights.get(core, 0) + constant
        is_whole_factor = (
            len(linear_parts(self.node.body, lambda e: k.name in free_symbols(e))) == 1
        )
        if len(weights) == 1 and (1 in weights.values() or not is_whole_factor) and f in weights:
            return
        parts = {
            ONE if core == 1 else self.sum(core): desk.neat(
                w * (self.upper - self.lower + 1 if core == 1 else 1)
            )
            for core, w in sorted(
                weights.items(), key=lambda pair: pair[1].could_extract_minus_sign()
            )
        }
        yield Move(
            combined(parts), "sum term by term" if len(parts) > 1 else "take out the constant"
        )

    def partial_fractions(self) -> Iterator[Move]:
        f, k = self.f, self.k
        is_fraction = f.is_rational_function(k) and not f.is_Add and not f.is_polynomial(k)
        if is_fraction and (terms := self.desk.ask(sympy.apart, f, k)).is_Add:
            yield Move(self.sum(terms), "partial fractions")

    def geometric(self) -> Iterator[Move]:
        """A polynomial weight loses a degree if the ratio times the sum is taken from it."""
        k, desk = self.k, self.desk
        ratio = sympy.powsimp(
            sympy.expand_power_exp(self.core.subs(k, k + 1) / self.core), force=True
        )
        if ratio.has(k):
            ratio = desk.ask(sympy.hypersimp, self.core, k)
        if ratio.has(k) or ratio == 1:
            return
        shown = desk.neat(ratio)
        gap = ONE + shown.operand if isinstance(shown, tree.Neg) else ONE - shown
        if self.weight == 1:
            top = self.term(self.lower)
            if self.is_finite:
                top = times(top, ONE - power(shown, desk.neat(self.upper - self.lower + 1)))
            yield Move(over(top, gap), f"a geometric series: ratio ${shown}$")
            return
        lowered = sympy.factor(self.weight - self.weight.subs(k, k - 1)) * self.core
        first = desk.neat((self.f - lowered).subs(k, self.lower))
        last = desk.neat(-ratio * self.f.subs(k, self.upper)) if self.is_finite else tree.ZERO
        left = added([self.sum(lowered), first, last])
        yield Move(
            weighted(desk.neat(1 / (1 - ratio)), left),
            f"subtract ${shown}$ times the sum from itself",
        )

    def shifted(self) -> Iterator[Move]:
        """k (k - 1) and the like cancel against k!, alone or within a binomial coefficient."""
        k = self.k
        choices = [b for b in self.core.atoms(sympy.binomial) if b.args[1] == k]
        if (
            self.weight == 1
            or self.lower not in (0, 1)
            or not (choices or self.core.has(1 / sympy.factorial(k)))
        ):
            return
        weights = sympy.Poly(self.weight, k).all_coeffs()[::-1]
        parts = []
        for j in reversed(range(len(weights))):
            if w := sympy.factor(sum(c * stirling(n, j) for n, c in enumerate(weights))):
                if choices:
                    n = choices[0].args[0]
                    lowered = {
                        choices[0]: sympy.prod(n - i for i in range(j))
                        * sympy.binomial(n - j, k - j)
                    }
                else:
                    lowered = {sympy.factorial(k): sympy.factorial(k - j)}
                f = w * self.core.xreplace(lowered).subs(k, k + j)
                if not choices:
                    f = sympy.expand_power_exp(f)
                parts.append(self.sum(f, sympy.S.Zero if j else self.lower, self.upper - j))
        yield Move(added(parts), f"cancel against ${self.node.variable}!$ and shift the index")

    def binomial(self) -> Iterator[Move]:
        k, desk = self.k, self.desk
        rest = self.f / sympy.binomial(self.upper, k)
        ratio = sympy.powsimp(sympy.expand_power_exp(rest.subs(k, k + 1) / rest), force=True)
        if self.lower == 0 and not ratio.has(k):
            top, bottom = sympy.fraction(sympy.together(ratio))
            if not rest.subs(k, 0).has(bottom):
                top, bottom = ratio, sympy.S.One
            scale = sympy.powsimp(rest.subs(k, 0) / bottom**self.upper, force=True)
            both = tree.Pow(combined({desk.neat(top): ONE}) + desk.neat(bottom), self.node.upper)
            yield Move(weighted(desk.neat(scale), both), "the binomial theorem")

    def as_differences(self) -> Iterator[Move]:
        if self.is_finite and (primitive := self._primitive()) is not None:
            after, before = (self.inside.neat(primitive.subs(self.k, self.k + j)) for j in (1, 0))
            body = combined({after: ONE, before: -ONE})
            yield Move(replace(self.node, body=body), "each term is a difference")

    def _primitive(self) -> Any:
        """A T for which each term is T(k + 1) - T(k), or None."""
        f, k = self.f, self.k
        halves = sympy.Add.make_args(
            sympy.expand_log(sympy.together(f, deep=True), force=True) if f.has(sympy.log) else f
        )
        for half in halves if len(halves) == 2 else ():
            if sympy.expand(half - half.subs(k, k + 1) - sympy.Add(*halves)) == 0:
                return -half
        if f.has(sympy.log) or not f.is_hypergeometric(k):
            return None
        multiplier = self.desk.ask(gosper_term, f, k)
        return None if multiplier is None else sympy.factor(multiplier * f)

    def telescoped(self) -> Iterator[Move]:
        desk, k = self.desk, self.k
        if self.f.is_polynomial(k) or (primitive := self._primitive()) is None:
            return
        is_geometric = (
            self.weight == 1 and not desk.ask(sympy.hypersimp, self.f, k).has(k)
            if self.f.is_hypergeometric(k)
            else False
        )
        if self.f.is_rational_function(k):
            primitive = sympy.apart(primitive, k).as_independent(k, as_Add=True)[1]
        n = self.node.upper if self.is_finite else desk.unused("nNm", self.node)
        ends = (
            desk.termwise(sympy.expand_mul(sign * primitive.subs(k, index), deep=False))
            for sign, index in [(-1, self.lower), (1, desk.out(n) + 1)]
        )
        total = combined(dict.fromkeys(ends, ONE))
        if isinstance(n, tree.Symbol) and not self.is_finite:
            yield Move(
                tree.Limit(total, n, INFINITY),
                "the partial sums" if is_geometric else "the partial sums telescope",
            )
        else:
            yield Move(total, "the sum telescopes")

    def whole(self) -> Iterator[Move]:
        desk, k = self.desk, self.k
        constant, f = self.f.as_independent(k, as_Add=False)
        if f.is_polynomial(k):
            reason = _POWERS.get(sympy.degree(f, k), "a sum of powers")
        else:
            reason = "a standard sum" if self.is_finite else "a standard series"
        value = desk.ask(sympy.summation, f, (k, self.lower, self.upper))
        if value.has(sympy.exp) and f.has(1 / sympy.factorial(k)):
            reason = "the exponential series"
        yield Move(weighted(desk.neat(constant), desk.neat(value)), reason)
