"""An inequality as the sign of a product of polynomials, under polynomial constraints.

Each form of the problem covers every point of the goal: it may drop constraints, but adds none that
the goal does not imply, apart from an order among variables that can be swapped.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import pairwise
from math import lcm, prod
from typing import NamedTuple

from symbolic.algebra.ring import Poly, Ratio
from symbolic.errors import Unsupported
from symbolic.methods.difference import Difference
from symbolic.methods.inequalities.radical_ring import RadicalRing
from symbolic.statements.assumptions import Assumptions
from symbolic.statements.goal import Goal, Oracle
from symbolic.tree import nodes as tree
from symbolic.tree.building import power, unequal
from symbolic.tree.nodes import ONE, Expr, Relation, as_fraction
from symbolic.tree.traversal import children

MAX_VARIABLES = 8


class Fact(NamedTuple):
    """`value` is compared with zero by `>=`, `>` or `==`."""

    value: Ratio
    operator: str


@dataclass
class Problem:
    """The product of `sign`, `above` and `below` is not negative. If it must be positive, that
    is enough together with none of `above` being zero."""

    ring: RadicalRing
    sign: int
    above: list[Poly]
    below: list[Poly]
    is_strict: bool
    constraints: list[tuple[Poly, str]]

    @classmethod
    def of(cls, ring: RadicalRing, claim: Fact, facts: list[Fact]) -> Problem:
        is_strict = claim.operator == ">"
        if claim.value.is_zero():
            return cls(ring, 1, [claim.value.top], [], is_strict, [])
        number, factors = claim.value.factors()
        doubtful = [(f, n) for f, n in factors if n % 2 and not ring.is_nonnegative(f)]
        above = [f for f, n in doubtful if n > 0]
        if is_strict:
            nonzero = (f for f, n in factors if n > 0 and not ring.is_positive(f))
            above += [f for f in nonzero if f not in above for _ in range(2)]
        below = [f for f, n in doubtful if n < 0]
        constraints = [(_cleared(ring, fact), fact.operator) for fact in facts]
        kept = [pair for pair in constraints if not pair[0].is_constant()]
        return cls(ring, 1 if number > 0 else -1, above, below, is_strict, kept)


def _cleared(ring: RadicalRing, fact: Fact) -> Poly:
    """A polynomial with the sign of the fact's value."""
    if fact.operator == "==" or ring.is_nonnegative(fact.value.bottom):
        return fact.value.top
    number, factors = ring.factor(fact.value.bottom)
    doubtful = (f for f, count in factors if count % 2 and not ring.is_nonnegative(f))
    return ring.reduce(prod(doubtful, start=fact.value.top * (1 if number > 0 else -1)))


def unknowns_of(expr: Expr) -> frozenset[Expr] | None:
    """None unless it is algebraic in them."""
    match expr:
        case tree.Symbol() | tree.Indexed():
            return frozenset([expr])
        case tree.Pow(base, exponent):
            return None if as_fraction(exponent) is None else unknowns_of(base)
        case (
            tree.Number()
            | tree.Add()
            | tree.Mul()
            | tree.Neg()
            | tree.Div()
            | tree.Call("sqrt" | "Abs" | "Min" | "Max")
            | Relation("==" | "<" | "<=" | ">" | ">=")
        ):
            parts = list(map(unknowns_of, children(expr)))
            return None if None in parts else frozenset[Expr]().union(*filter(None, parts))
    return None


@dataclass(frozen=True)
class Posing:
    """The claim comes first among `relations`."""

    relations: tuple[Relation, ...]
    signs: Mapping[Expr, frozenset[int]]
    oracle: Oracle

    @classmethod
    def of(cls, difference: Difference, oracle: Oracle) -> Posing:
        goal, algebra = difference.goal, difference.algebra
        claim = difference.claim(difference.larger, difference.smaller)
        if difference.operator not in (">", ">=") or not (unknowns := unknowns_of(claim)):
            raise Unsupported("it is no algebraic inequality")
        facts = {f: unknowns_of(f) for f in goal.assumptions.facts if isinstance(f, Relation)}
        for _ in facts:
            unknowns = unknowns.union(*(own for own in facts.values() if own and own & unknowns))
        if len(unknowns) > MAX_VARIABLES:
            raise Unsupported("it has too many variables")
        bearing = (fact for fact, own in facts.items() if own and own <= unknowns)
        signs = {x: algebra.signs(algebra.convert(x)) for x in sorted(unknowns, key=str)}
        return cls((claim, *bearing), signs, oracle)

    def plain(self) -> Problem:
        ring, values = self._ring()
        claim, *facts = self._facts(ring, values)
        return Problem.of(ring, claim, facts)

    def ordered(self) -> Posing:
        """With an order among the variables that no point of the problem need go against."""
        ring, values = self._ring()
        claim, *facts = self._facts(ring, values)

        def keeps(cycle: list[Expr]) -> bool:
            moved = {x: values[y] for x, y in pairwise([*cycle, cycle[0]])}
            if len({self.signs[x] for x in cycle}) > 1:
                return False
            with suppress(Unsupported):
                others = self._facts(ring, values | moved)
                return next(others) == claim and set(map(_oriented, others)) == set(
                    map(_oriented, facts)
                )
            return False

        names, classes = list(values), list[list[Expr]]()
        for name in names:
            if (own := next((c for c in classes if keeps([c[0], name])), None)) is None:
                classes.append(own := [])
            own.append(name)
        order = [x >= y for own in classes for x, y in pairwise(own)]
        for size in range(len(names), 2, -1) if not order else ():
            if keeps(names[:size]):
                order = [names[0] >= other for other in names[1:size]]
                break
        return replace(self, relations=(*self.relations, *order))

    def homogeneous(self) -> Problem:
        """With x = X^m/H^m. If a constraint fixes H, its value is put in; else H is a variable.

        Either way each point of the goal is one of this problem, at which H is 1.
        """
        ring, values = self._ring()
        claim, *_ = self._facts(ring, values)
        # Powers would only raise the degree where one norm removes all the radicals.
        kinds = {
            tuple(term[r.position] for r in ring.radicals) for term in claim.value.top.monoms()
        }
        is_lifted = len(values) > 1 and (len(kinds) > 2 or not ring.used([claim.value.top])[1])
        degree = self._root_order(ring) if is_lifted else 1
        ring, values = self._ring(degree)
        unit = ring.variable(ONE, {1})
        scaled = {x: (value / unit) ** degree for x, value in values.items()}
        claim, *facts = self._facts(ring, scaled)
        free = Problem.of(ring, claim, facts)
        is_needed = unit.atoms()[0].position in ring.used([*free.above, *free.below])[0]
        for place, fact in sorted(enumerate(facts), key=lambda pair: pair[1].operator != "=="):
            is_curved = max(fact.value.top.total_degree(), 0) > degree
            is_fit = fact.operator == "==" or (is_needed and is_curved)
            if is_fit and (found := self._scale(ring, fact, unit, values)):
                ratio, order = found
                scale = ring.power(ratio, Fraction(degree, order))
                if (more := self._root_order(ring) if is_lifted else 1) > 1:
                    # As for abc = 1, where H^3 = abc.
                    lifted = [gen**more for gen in ring.context.gens()]
                    ratio = ring.quotient(ratio.top.compose(*lifted), ratio.bottom.compose(*lifted))
                    scale = ring.power(ratio, Fraction(degree, order))
                scaled = {x: value ** (degree * more) / scale for x, value in values.items()}
                claim, *facts = self._facts(ring, scaled)
                facts[place] = Fact(ratio, ">")
                return Problem.of(ring, claim, facts)
        return replace(free, constraints=[*free.constraints, *[(unit.top, ">")] * is_needed])

    def _scale(
        self, ring: RadicalRing, fact: Fact, unit: Ratio, values: Mapping[Expr, Ratio]
    ) -> tuple[Ratio, int] | None:
        """A power of H, and its exponent, if the fact has only two powers of H in it."""
        poly, (atom,) = _cleared(ring, fact), unit.atoms()
        parts = [(n, c) for n, c in enumerate(ring.coefficients(poly, atom)) if not c.is_zero()]
        if len(parts) != 2 or ring.used([poly])[1]:
            return None
        (low, first), (high, second) = parts
        ratio = ring.quotient(-first, second)
        sides = (sign * side for side in (first, second) for sign in (1, -1))
        if fact.operator == "==":
            is_sure = any(map(ring.is_positive, sides)) or self._is_nonzero(ring.tree(second))
            return (ratio, high - low) if is_sure else None
        # One side is positive and at most the other, so it is a share of that.
        sign = 1 if ring.is_nonnegative(first) else -1
        smaller, larger = (-second, first) if sign == 1 else (-first, second)
        is_signed = not all(signs <= {0, 1} for signs in self.signs.values())
        if is_signed or not ring.is_nonnegative(smaller) or not ring.is_nonnegative(larger):
            return None
        if not ring.is_positive(smaller) and not self._is_nonzero(ring.tree(smaller)):
            return None
        total = sum(values.values(), ring.constant(0))
        share = total / (total + ring.variable(tree.Symbol("the.slack"), {0, 1}))
        return ratio * share**sign, high - low

    def _is_nonzero(self, value: Expr) -> bool:
        """By the facts that were kept, since only they are known to be symmetric."""
        signs = [x > 0 if own == {1} else x >= 0 for x, own in self.signs.items() if own <= {0, 1}]
        return self.oracle(
            Goal(unequal(value, 0), Assumptions().given(*signs, *self.relations[1:]))
        )

    def _ring(self, degree: int = 1) -> tuple[RadicalRing, dict[Expr, Ratio]]:
        """Its variables are this root of the unknowns."""
        ring, root = RadicalRing(), Fraction(1, degree)
        return ring, {x: ring.variable(power(x, root), signs) for x, signs in self.signs.items()}

    def _root_order(self, ring: RadicalRing) -> int:
        """The power of each variable that would leave no radical of a single one."""
        if not all(signs <= {0, 1} for signs in self.signs.values()):
            return 1
        orders = dict.fromkeys(list(ring.atoms)[: len(self.signs)], 1)
        for radical in ring.radicals:
            if (atom := ring.as_atom(radical.radicand)) and atom.position in orders:
                orders[radical.position] = orders[atom.position] * radical.order
        return lcm(*orders.values())

    def _facts(self, ring: RadicalRing, values: Mapping[Expr, Ratio]) -> Iterator[Fact]:
        known = dict(values)
        for relation in self.relations:
            value = ring.convert(relation.left, known) - ring.convert(relation.right, known)
            operator = relation.operator
            yield Fact(-value if "<" in operator else value, operator.replace("<", ">"))


def _oriented(fact: Fact) -> Fact:
    """An equation says the same with its sides swapped."""
    is_swapped = fact.operator == "==" and fact.value.top.leading_coefficient() < 0
    return Fact(-fact.value, "==") if is_swapped else fact
