"""Expansions of arbitrary functions, and of sums and integrals that have no closed form."""

from contextlib import suppress
from itertools import product
from math import factorial, prod

from symbolic.algebra import forms
from symbolic.algebra.differentiation import differentiate, smoothness_conditions
from symbolic.algebra.dimensions import Shapes
from symbolic.calculus.asymptotics import Approach, big_o
from symbolic.calculus.closed_forms import resolve
from symbolic.calculus.growth import Expansion, Order, Scale
from symbolic.calculus.setting import NeedsCases, NoValue
from symbolic.errors import Unsupported
from symbolic.methods.other_sorts.matrix_derivatives import Differentials
from symbolic.methods.other_sorts.problem import Problem
from symbolic.statements.assumptions import Assumptions
from symbolic.statements.domain import conditions_of, is_infinite, is_whole
from symbolic.statements.goal import Goal, Oracle
from symbolic.tree import nodes as tree
from symbolic.tree.building import call, minus, over, power, times
from symbolic.tree.nodes import INFINITY, ONE, ZERO, Apply, Expr, Symbol
from symbolic.tree.traversal import (
    free_symbols,
    has_node,
    map_children,
    substitute,
    walk,
)

_FAR = 1000
_SLOWLY_VARYING = tree.Number | tree.Constant | Symbol | tree.Add | tree.Neg | tree.Mul | tree.Div


class Taylor(Approach):
    """Also expands arbitrary functions, which are taken to be smooth."""

    differentials: Differentials

    def _from_its_start(self, total: tree.Integral) -> Expansion:
        """Over a range that shrinks to a point at which the integrand is analytic."""
        large, centre, small = self.parts(self.expand(total.upper))
        t, slopes = total.variable, [total.body]
        smooth = [*conditions_of(total.body), *smoothness_conditions(total.body, t.name)]
        if (
            large
            or self.x in walk(total.body + total.lower)
            or not self.setting.is_zero(centre - total.lower)
        ):
            raise Unsupported(f"cannot expand {total}")
        self.setting.require(*(substitute(need, {t.name: centre}) for need in smooth))
        while len(slopes) < self.length:
            slopes.append(forms.simplify(differentiate(slopes[-1], t.name)))
        values = [ZERO, *(self.setting.defined(substitute(s, {t.name: centre})) for s in slopes)]
        return self.power_series(lambda j: over(values[j], factorial(j)), small)

    def _expand(self, expr: Expr) -> Expansion:
        if isinstance(expr, tree.Integral) and self.x.name in free_symbols(expr):
            return self._from_its_start(expr)
        if (
            not isinstance(expr, Apply)
            or expr == big_o(expr.arguments[0])
            or self.x not in walk(expr)
        ):
            return super()._expand(expr)
        larges, centres, smalls = zip(
            *(self.parts(self.expand(u)) for u in expr.arguments), strict=True
        )
        if any(larges) or len(centres) > 3:
            raise Unsupported(f"nothing is known of {expr} there")
        terms = []
        for degrees in product(
            *(range(self.length + 1 if s.size is not None else 1) for s in smalls)
        ):
            if sum(degrees) > self.length:
                continue
            slope: Expr = Apply(expr.function, centres)
            term = self.constant(over(1, prod(map(factorial, degrees))))
            for place, (degree, small) in enumerate(zip(degrees, smalls, strict=True), 1):
                for _ in range(degree):
                    assert isinstance(slope, Apply)
                    slope, term = (
                        self.differentials.partial(slope, place),
                        self.multiply(term, small),
                    )
            is_last = sum(degrees) == self.length
            terms.append(Expansion(error=term.size) if is_last else self.scaled(term, slope))
        return self.add(*terms)

    def written(self, order: Order) -> Expr:
        x, point = self.x, self.point

        def scale(level: Scale) -> Expr:
            if not isinstance(level, int):
                return call("exp", self.written(level))
            if level:
                return call("log", scale(level - 1))
            return x if point == INFINITY else -x if is_infinite(point) else 1 / self.distance

        return times(
            *(
                power(self.distance, times(-1, n))
                if level == 0 and not is_infinite(point)
                else power(scale(level), n)
                for level, n in sorted(order, key=str)
            )
        )

    @property
    def distance(self) -> Expr:
        gap = minus(self.x, self.point)
        return gap if self.sign(self.expand(gap)) > 0 else times(-1, gap)


class Expandable:
    def __init__(self, problem: Problem, x: Symbol, point: Expr, oracle: Oracle) -> None:
        self.problem, self.x, self.point, self.oracle = problem, x, point, oracle
        totals = (n for n in walk(problem.claim) if isinstance(n, tree.Sum | tree.Product))
        ends = (end for total in totals for end in (total.lower, total.upper) if x in walk(end))
        self.counts = x.name in problem.integers or any(
            tree.as_fraction(forms.simplify(end - x)) in range(-9, 10) for end in ends
        )
        self.unknown_constants: set[str] = set()
        self.differentials = Differentials(problem, Shapes({}))
        if self.counts and not is_infinite(self.point):
            raise Unsupported(f"{self.x} is whole, so it can tend only to infinity")

    def _prepared(self, expr: Expr, side: int, known: Assumptions) -> Expr:
        """With derivatives, sums and integrals worked out."""
        x, point = self.x, self.point
        if is_infinite(point):
            near = known.given(
                x >= _FAR if point == INFINITY else x <= -_FAR, integers=[x.name] * self.counts
            )
        else:
            near = known.given(side * (x - point) > 0, side * (x - point) < over(1, _FAR))

        def closed(node: Expr) -> Expr:
            if not isinstance(node, tree.Binder | tree.Statistic):
                return map_children(node, closed)
            match node:
                case tree.Integral(Apply(name, (t,)), variable, lower, upper) if t == variable:
                    if is_infinite(lower) or is_infinite(upper):
                        raise Unsupported(f"{node} may diverge")
                    ends = (
                        self.differentials.antiderivative(name, closed(e)) for e in (upper, lower)
                    )
                    return minus(*ends)
                case tree.Derivative() if has_node(node, Apply):
                    found = self.differentials.worked_out(node)
                    if not all(self.oracle(Goal(need, near)) for need in self.differentials.needs):
                        raise Unsupported(f"cannot show that {node} exists")
                    return found
            with suppress(NoValue, NeedsCases):
                if (value := resolve(node, near, self.oracle)) is not None:
                    return value
            if isinstance(node, tree.Integral) and self.x in walk(node.upper):
                return node
            return self._by_euler_maclaurin(node, near)

        return closed(expr)

    def _by_euler_maclaurin(self, total: Expr, near: Assumptions) -> Expr:
        """Powers and logarithms have derivatives that end by keeping their signs."""
        if not isinstance(total, tree.Sum) or self.point != INFINITY or self.x in walk(total.body):
            raise Unsupported(f"cannot expand {total}")
        k = Symbol("k'")
        term = substitute(total.body, {total.variable.name: k})
        is_tail = total.upper == INFINITY
        end, start = (total.lower, total.upper) if is_tail else (total.upper, total.lower)
        shift = tree.as_fraction(forms.simplify(differentiate(end, self.x.name)))
        inside = near.given(k >= total.lower, integers=[k.name])
        if not (
            all(_is_slowly_varying(node, k) for node in walk(term))
            and self.x not in walk(start)
            and shift is not None
            and shift > 0
            and all(is_whole(e, near.integers) for e in (end, start)[: 1 if is_tail else 2])
            and all(self.oracle(Goal(c, inside)) for c in conditions_of(term, [k.name]))
        ):
            raise Unsupported(f"cannot expand {total}")
        slopes = [term]
        for _ in range(3):
            slopes.append(forms.simplify(differentiate(slopes[-1], k.name), Assumptions((k > 1,))))
        value, first, _, third = (substitute(slope, {k.name: end}) for slope in slopes)
        degree = tree.as_fraction(forms.simplify(k * slopes[1] / term, Assumptions((k > 1,))))
        if not is_tail and start == ONE and degree not in (None, -1):
            assert degree is not None
            scale = substitute(term, {k.name: ONE})
            area = end * value / (degree + 1) + scale * call("zeta", -degree)
        else:
            span = (end, INFINITY) if is_tail else (tree.as_expr(3), end)
            try:
                area = resolve(tree.Integral(term, k, *span), near, self.oracle) or _unexpanded(
                    total
                )
            except (NoValue, NeedsCases):
                return _unexpanded(total)
            if not is_tail:
                self.unknown_constants.add(name := f"the constant of {total}")
                area = area + Symbol(name)
        return area + value / 2 + (-first if is_tail else first) / 12 + big_o(third)


def _unexpanded(total: Expr) -> Expr:
    raise Unsupported(f"cannot expand {total}")


def _is_slowly_varying(node: Expr, k: Symbol) -> bool:
    match node:
        case tree.Pow(_, exponent):
            return k not in walk(exponent)
        case tree.Call("log" | "sqrt", (_,)):
            return True
    return isinstance(node, _SLOWLY_VARYING)
