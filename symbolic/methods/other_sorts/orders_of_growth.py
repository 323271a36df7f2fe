"""Claims with O, o, Θ and Ω, read off asymptotic expansions. The parameters stay fixed."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import product
from math import factorial, prod
from typing import NamedTuple

from symbolic.algebra import forms
from symbolic.algebra.differentiation import differentiate, smoothness_conditions
from symbolic.algebra.dimensions import Shapes
from symbolic.calculus.asymptotics import Approach
from symbolic.calculus.asymptotics import _big_o as big_o
from symbolic.calculus.closed_forms import resolve
from symbolic.calculus.growth import Expansion, Imprecise, Order, OutsideDomain, Scale
from symbolic.calculus.setting import NeedsCases, NoValue, Setting
from symbolic.errors import Unsupported
from symbolic.methods.other_sorts.differentials import Differentials
from symbolic.methods.other_sorts.problem import Problem, has_node
from symbolic.statements.assumptions import Assumptions
from symbolic.statements.domain import conditions_of, is_infinite, is_whole, negation
from symbolic.statements.goal import Goal, Oracle
from symbolic.tree import nodes as tree
from symbolic.tree import sort_nodes as sorts
from symbolic.tree.building import call, equal, minus, over, power, times, unequal
from symbolic.tree.nodes import INFINITY, ONE, ZERO, Apply, Expr, Property, Relation, Symbol
from symbolic.tree.traversal import (
    children,
    free_symbols,
    map_children,
    substitute,
    transform,
    walk,
)

_LENGTHS = (3, 5, 8, 12)
_MAX_CASES, _FAR = 3, 1000
_SLOWLY_VARYING = tree.Number | tree.Constant | Symbol | tree.Add | tree.Neg | tree.Mul | tree.Div


class Outcome(NamedTuple):
    holds: bool
    why: str = ""
    """If it fails, what the true term is."""


class _Undecided(Unsupported):
    """The expansions settle it neither way."""


def tendency(problem: Problem) -> tuple[Symbol, Expr]:
    stated = [f.arguments for f in problem.facts if isinstance(f, Property) and f.name == "tends"]
    moving = [pair for pair in stated if pair[0] in walk(problem.claim)] or stated
    if len(moving) != 1 or not isinstance(x := moving[0][0], Symbol) or x in walk(moving[0][1]):
        raise Unsupported("an order needs one assumption such as tends(x, 0) or tends(n, oo)")
    return x, moving[0][1]


class _Taylor(Approach):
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

    def eventually(self, condition: Expr) -> bool:
        return self._eventually(condition)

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


class Orders:
    def __init__(self, problem: Problem, oracle: Oracle) -> None:
        self.problem, self.oracle = problem, oracle
        self.x, self.point = tendency(problem)
        self.limits = [
            f for f in problem.facts if self.x in walk(f) and getattr(f, "name", "") != "tends"
        ]
        ends = (
            n.upper - n.lower for n in walk(problem.claim) if isinstance(n, tree.Sum | tree.Product)
        )
        self.counts = self.x.name in problem.integers or any(self.x in walk(end) for end in ends)
        self.unknown_constants: set[str] = set()
        self.differentials = Differentials(problem, Shapes({}))
        if self.counts and not is_infinite(self.point):
            raise Unsupported(f"{self.x} is whole, so it can tend only to infinity")

    def outcome(self, *, refuting: bool = False) -> Outcome:
        """To refute, it takes one case of each thing that is left open. Only then may it fail."""
        claim = self.problem.claim
        if not isinstance(claim, Relation) or claim.operator not in ("==", "<=", "<", ">=", ">"):
            raise Unsupported("an order stands in an equation or a bound")
        left, right, direction = (
            claim.left,
            claim.right,
            {"=": 0, "<": 1, ">": -1}[claim.operator[0]],
        )
        if not has_node(right, sorts.Order):
            left, right, direction = right, left, -direction
        match right:
            case tree.Pow(base, exponent) if has_node(exponent, sorts.Order) and is_infinite(
                self.point
            ):
                if direction or refuting or has_node(base, sorts.Order):
                    raise _Undecided
                left, right = call("log", left), exponent * call("log", base)
            case tree.Call("exp", (exponent,)) if is_infinite(self.point) and not direction:
                left, right = call("log", left), exponent
        plain = transform(claim, lambda n: n.operand if isinstance(n, sorts.Order) else n)
        if not self.problem.is_real(plain):
            raise Unsupported("orders are compared for real numbers only")
        fixed = [f for f in self.problem.facts if self.x not in walk(f)]
        known = replace(self.problem, facts=tuple(fixed)).real_assumptions
        known = replace(known, integers=known.integers - {self.x.name})
        if not any(
            has_node(node, sorts.Order)
            for node in walk(claim)
            if isinstance(node, tree.Div | tree.Call | tree.Pow)
            and not isinstance(node, sorts.Order)
        ):
            known = known.given(
                *(c for c in conditions_of(plain, known.integers) if self.x not in walk(c))
            )
        sides = [-1 if self.point == INFINITY else 1] if is_infinite(self.point) else [1, -1]
        outcomes = []
        for side, case in product(sides, list(self._cases(left - right, refuting))):
            with suppress(OutsideDomain):
                setting = Setting.about(claim, known, self.oracle)
                pair = (
                    self._prepared(substitute_parts(part, case), side, known)
                    for part in (left, right)
                )
                try:
                    outcomes.append(
                        self._by_cases(
                            *pair,
                            direction=direction,
                            side=side,
                            setting=setting,
                            refuting=refuting,
                        )
                    )
                except _Undecided:
                    if not refuting:
                        raise
                    continue
                if not outcomes[-1].holds:
                    return outcomes[-1]
        if not outcomes or refuting:
            raise _Undecided
        return Outcome(True)

    def _cases(self, expr: Expr, refuting: bool) -> Iterator[dict[Expr, Expr]]:
        """(-1)^n is 1 or -1. A wave that swings without end keeps returning to its crest."""
        x, sign = self.x, tree.Neg(ONE)
        signs = [
            n
            for n in walk(expr)
            if isinstance(n, tree.Pow) and tree.as_fraction(n.base) == -1 and x in walk(n)
        ]
        shifts = [tree.as_fraction(forms.simplify(n.exponent - x)) for n in signs]
        is_free = not any(
            has_node(b, tree.Pow) and set(signs) & set(walk(b))
            for b in walk(expr)
            if isinstance(b, tree.Binder)
        )
        if signs and is_free and self.counts and all(s is not None and not s % 1 for s in shifts):
            for parity in (0, 1):
                yield {
                    n: sign if (parity + (s or 0)) % 2 else ONE
                    for n, s in zip(signs, shifts, strict=True)
                }
            return
        yield {}
        waves = [n for n in walk(expr) if isinstance(n, tree.Call) and n.function in ("sin", "cos")]
        fastest = x if is_infinite(self.point) else 1 / minus(x, self.point)
        swinging = [n for n in waves if forms.is_zero(n.arguments[0] - fastest)]
        if refuting and swinging and not self.counts and not has_node(expr, tree.Binder):
            for crest in ("sin", "cos"):
                yield {n: ONE if n.function == crest else ZERO for n in swinging}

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
            and all(is_infinite(e) or is_whole(e, near.integers) for e in (start, end))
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

    def _by_cases(
        self,
        left: Expr,
        right: Expr,
        *,
        direction: int,
        side: int,
        setting: Setting,
        refuting: bool,
    ) -> Outcome:
        for length in _LENGTHS:
            approach = _Taylor(self.x, self.point, side, setting, length)
            approach.differentials = self.differentials
            try:
                if not self._is_allowed(approach, refuting):
                    raise OutsideDomain
                return self._compared(left, right, direction, approach, refuting)
            except Imprecise:
                continue
            except NeedsCases as need:
                if refuting or setting.case_depth == _MAX_CASES or self.x in walk(need.condition):
                    break
                deeper = replace(setting, case_depth=setting.case_depth + 1)
                for case in (need.condition, negation(need.condition)):
                    values = _forced(case)
                    try:
                        found = self._by_cases(
                            substitute(left, values),
                            substitute(right, values),
                            direction=direction,
                            side=side,
                            setting=deeper.given(case),
                            refuting=False,
                        )
                    except OutsideDomain:
                        continue
                    if not found.holds:
                        raise _Undecided from None
                return Outcome(True)
        raise _Undecided

    def _is_allowed(self, approach: _Taylor, refuting: bool) -> bool:
        """A proof may leave out a side that the assumptions close. A refutation needs it open."""
        for fact in self.limits:
            try:
                if not approach.eventually(fact):
                    return False
            except (Unsupported, NeedsCases, Imprecise):
                if refuting:
                    raise _Undecided from None
        return True

    def _compared(
        self, left: Expr, right: Expr, direction: int, approach: _Taylor, refuting: bool
    ) -> Outcome:
        if (linear := _linear_in_orders(right)) is None:
            raise Unsupported("an order must be a term of its side, or a factor of one")
        centre, terms = linear
        kind, bound, shown = self._dominant(terms, approach)
        if refuting:
            left = transform(left, _example)
        elif (own := _linear_in_orders(left)) and kind in ("O", "o"):
            left = own[0]
            for inner, size in own[1]:
                order = approach.expand(size).size
                most = 0 if kind == "O" or inner == "o" else -1
                if inner == "Omega" or (
                    order is not None and approach.compare(order, bound) > most
                ):
                    raise _Undecided
        else:
            left = transform(left, _bounded)
        gap, setting = approach.expand(left - centre), approach.setting
        for order, coefficient in gap.terms:
            excess = approach.compare(order, bound)
            is_too_large = excess > 0 or (excess == 0 and kind == "o")
            if kind in ("O", "o") and not is_too_large:
                return Outcome(True)
            if setting.holds(equal(coefficient, 0)):
                continue
            if free_symbols(coefficient) & self.unknown_constants or not setting.holds(
                unequal(coefficient, 0)
            ):
                raise _Undecided
            holds = {"Theta": excess == 0, "Omega": excess >= 0}.get(kind, False)
            if direction and not holds:
                if kind not in ("O", "o") or (sign := setting.known_sign(coefficient)) is None:
                    raise _Undecided
                holds = sign != direction
            term = times(coefficient, approach.written(order))
            return Outcome(holds, f"the true term is {term}, which is not {shown}")
        is_within = gap.error is None or approach.compare(gap.error, bound) < (kind == "O")
        if not is_within:
            raise Imprecise
        if direction and kind not in ("O", "o"):
            raise _Undecided
        return Outcome(kind in ("O", "o"), f"the true term is smaller than {shown}")

    def _dominant(self, terms: list[tuple[str, Expr]], approach: _Taylor) -> tuple[str, Order, str]:
        """The one term whose class is that of their sum."""
        sized = []
        for kind, size in terms:
            expansion = approach.expand(size)
            if not expansion.terms:
                raise Imprecise if expansion.error is not None else _Undecided
            approach.setting.exclude_zero(expansion.terms[0][1])
            sized.append((kind, expansion.terms[0][0]))
        for kind, order in sorted(sized):
            others = [pair for pair in sized if pair != (kind, order) or kind not in ("O", "o")]
            if kind not in ("O", "o"):
                others.remove((kind, order))
            if all(
                other != "Omega"
                and (other != "Theta" or approach.compare(size, order) < 0)
                and approach.compare(size, order) < (other == "o" or kind == "O")
                for other, size in others
            ):
                return kind, order, f"{kind}({approach.written(order)})"
        raise _Undecided


def substitute_parts(expr: Expr, values: dict[Expr, Expr]) -> Expr:
    return transform(expr, lambda node: values.get(node, node)) if values else expr


def _unexpanded(total: Expr) -> Expr:
    raise Unsupported(f"cannot expand {total}")


def _forced(case: Expr) -> dict[str, Expr]:
    if isinstance(case, Relation) and case.operator == "==":
        for name in sorted(free_symbols(case)):
            match forms.coefficients(case.left - case.right, name):
                case [constant, slope] if tree.as_fraction(slope):
                    return {name: forms.simplify(-constant / slope)}
    return {}


def _is_slowly_varying(node: Expr, k: Symbol) -> bool:
    match node:
        case tree.Pow(_, exponent):
            return k not in walk(exponent)
        case tree.Call("log" | "sqrt", (_,)):
            return True
    return isinstance(node, _SLOWLY_VARYING)


def _example(node: Expr) -> Expr:
    """One function of that order."""
    if isinstance(node, sorts.Order):
        return ZERO if node.kind == "o" else node.operand
    return node


def _bounded(node: Expr) -> Expr:
    if isinstance(node, sorts.Order) and node.kind == "Omega":
        raise _Undecided
    return big_o(node.operand) if isinstance(node, sorts.Order) else node


def _linear_in_orders(expr: Expr) -> tuple[Expr, list[tuple[str, Expr]]] | None:
    """The part without orders, and the kind and size of each other term."""
    if not has_node(expr, sorts.Order):
        return expr, []
    parts = children(expr)
    holders = [k for k, part in enumerate(parts) if has_node(part, sorts.Order)]
    if isinstance(expr, sorts.Order):
        return None if holders else (ZERO, [(expr.kind, expr.operand)])
    inner = [_linear_in_orders(part) for part in parts]
    found = [pair for pair in inner if pair is not None]
    if len(found) < len(parts):
        return None
    if isinstance(expr, tree.Add):
        return tree.Add(tuple(c for c, _ in found)), [term for _, terms in found for term in terms]
    is_multiple = isinstance(expr, tree.Mul | tree.Neg) or (
        isinstance(expr, tree.Div) and holders == [0]
    )
    if len(holders) > 1 or not is_multiple:
        return None
    centre, terms = found[holders[0]]

    def scaled(value: Expr) -> Expr:
        return map_children(expr, lambda part: value if has_node(part, sorts.Order) else part)

    return scaled(centre), [(kind, scaled(size)) for kind, size in terms]
