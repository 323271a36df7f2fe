"""Claims with O, o, Θ and Ω, read off asymptotic expansions. The parameters stay fixed."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import product
from typing import NamedTuple

from symbolic.algebra import forms
from symbolic.calculus.asymptotics import big_o
from symbolic.calculus.growth import Imprecise, Order, OutsideDomain
from symbolic.calculus.setting import NeedsCases, Setting
from symbolic.calculus.terms import waves_in
from symbolic.errors import Unsupported
from symbolic.methods.other_sorts.expandable_forms import Expandable, Taylor
from symbolic.methods.other_sorts.problem import Problem
from symbolic.statements.domain import conditions_of, is_infinite, negation
from symbolic.statements.goal import Goal, Oracle
from symbolic.statements.randomness import with_values
from symbolic.tree import nodes as tree
from symbolic.tree import sort_nodes as sorts
from symbolic.tree.building import call, equal, minus, times, unequal
from symbolic.tree.nodes import INFINITY, ONE, ZERO, Expr, Property, Relation, Symbol
from symbolic.tree.traversal import (
    children,
    free_symbols,
    has_node,
    map_children,
    substitute,
    transform,
    walk,
)

_LENGTHS = (3, 5, 8, 12)
_MAX_CASES = 3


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


class Orders(Expandable):
    def __init__(self, problem: Problem, oracle: Oracle) -> None:
        super().__init__(problem, *tendency(problem), oracle)
        self.is_signed = self.is_in_logarithms = False
        self.limits = [
            f for f in problem.facts if self.x in walk(f) and getattr(f, "name", "") != "tends"
        ]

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
            if not refuting:  # On the left it may mean every such function: O(n) = n is false.
                raise _Undecided
            left, right, direction = right, left, -direction
        # With a minus, in a bound or in an exponent, Θ and Ω are also meant to fix a sign.
        holders = (n for n in walk(right) if isinstance(n, tree.Neg | tree.Pow | tree.Call))
        self.is_signed = bool(direction) or any(has_node(n, sorts.Order) for n in holders)
        match right:
            case tree.Pow(base, exponent) if has_node(exponent, sorts.Order) and is_infinite(
                self.point
            ):
                if direction or refuting or has_node(base, sorts.Order):
                    raise _Undecided
                left, right = call("log", left), exponent * call("log", base)
            case tree.Call("exp", (exponent,)) if is_infinite(self.point) and not direction:
                left, right = call("log", left), exponent
        self.is_in_logarithms = left not in children(claim)
        if any(isinstance(n, tree.Binder) and has_node(n, sorts.Order) for n in walk(claim)):
            raise Unsupported("an order may differ from one term to the next")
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
        if known.facts and self.oracle(Goal(tree.FALSE, known)):
            raise Unsupported("it is nowhere defined")
        sides = [-1 if self.point == INFINITY else 1] if is_infinite(self.point) else [1, -1]
        outcomes = []
        for side, case in product(sides, list(self._cases(left - right, refuting))):
            with suppress(OutsideDomain):
                setting = Setting.about(claim, known, self.oracle)
                pair = (
                    self._prepared(with_values(part, case), side, known) for part in (left, right)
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
        waves = waves_in(expr)
        fastest = x if is_infinite(self.point) else 1 / minus(x, self.point)
        swinging = [n for n in waves if forms.is_zero(n.arguments[0] - fastest)]
        if refuting and swinging and not self.counts and not has_node(expr, tree.Binder):
            for crest in ("sin", "cos"):
                yield {n: ONE if n.function == crest else ZERO for n in swinging}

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
            approach = Taylor(self.x, self.point, side, setting, length)
            approach.differentials = self.differentials
            try:
                if self._is_allowed(approach, refuting):
                    with suppress(OutsideDomain):
                        return self._compared(left, right, direction, approach, refuting)
                    if self.is_in_logarithms:  # It may be only our logarithm that is undefined.
                        raise _Undecided
                raise OutsideDomain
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

    def _is_allowed(self, approach: Taylor, refuting: bool) -> bool:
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
        self, left: Expr, right: Expr, direction: int, approach: Taylor, refuting: bool
    ) -> Outcome:
        if (linear := _linear_in_orders(right)) is None:
            raise Unsupported("an order must be a term of its side, or a factor of one")
        centre, terms = linear
        kind, bound, weight = self._dominant(terms, approach)
        shown = f"{kind}({approach.written(bound)})"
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
            left = transform(left, lambda node: _bounded(node, self.x))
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
            is_plain = not self.is_signed or kind in ("O", "o")
            if holds and not is_plain and not setting.holds(coefficient * weight > 0):
                raise _Undecided
            term = times(coefficient, approach.written(order))
            return Outcome(holds, f"the true term is {term}, which is not {shown}")
        is_within = gap.error is None or approach.compare(gap.error, bound) < (kind == "O")
        if not is_within:
            raise Imprecise
        if direction and kind not in ("O", "o"):
            raise _Undecided
        return Outcome(kind in ("O", "o"), f"the true term is smaller than {shown}")

    def _dominant(self, terms: list[tuple[str, Expr]], approach: Taylor) -> tuple[str, Order, Expr]:
        """The one term whose class is that of their sum."""
        sized, weights = [], {}
        for kind, size in terms:
            expansion = approach.expand(size)
            if not expansion.terms:
                raise Imprecise if expansion.error is not None else _Undecided
            approach.setting.exclude_zero(expansion.terms[0][1])
            sized.append((kind, expansion.terms[0][0]))
            weights[sized[-1]] = expansion.terms[0][1]
        for kind, order in sorted(sized, key=lambda pair: pair[0]):
            others = [pair for pair in sized if pair != (kind, order) or kind not in ("O", "o")]
            if kind not in ("O", "o"):
                others.remove((kind, order))
            if all(
                other != "Omega"
                and (other != "Theta" or approach.compare(size, order) < 0)
                and approach.compare(size, order) < (other == "o" or kind == "O")
                for other, size in others
            ):
                return kind, order, weights[kind, order]
        raise _Undecided


def _forced(case: Expr) -> dict[str, Expr]:
    if isinstance(case, Relation) and case.operator == "==":
        for name in sorted(free_symbols(case)):
            match forms.coefficients(case.left - case.right, name):
                case [constant, slope] if tree.as_fraction(slope):
                    return {name: forms.simplify(-constant / slope)}
    return {}


def _example(node: Expr) -> Expr:
    """One function of that order."""
    if isinstance(node, sorts.Order):
        return ZERO if node.kind == "o" else node.operand
    return node


def _bounded(node: Expr, x: Symbol) -> Expr:
    """With x in it, so that O(1) is not taken for a constant."""
    if isinstance(node, sorts.Order) and node.kind == "Omega":
        raise _Undecided
    return big_o(node.operand * x / x) if isinstance(node, sorts.Order) else node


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
