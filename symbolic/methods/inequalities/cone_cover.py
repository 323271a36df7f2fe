"""Checks a proof that cuts the space into cones, on each of which the claim has a plain sign.

A cone is the sums of its corners with weights that are not negative. Every point at which the claim
fails lies in an open cone, whatever moves are made; so if none is left, there is no such point.
"""

from __future__ import annotations

from functools import cached_property
from itertools import combinations, product
from math import gcd, lcm
from typing import TypeAlias

from flint import fmpz_mpoly_ctx

from symbolic.algebra.ring import Poly
from symbolic.methods.inequalities.polynomial_problems import Problem
from symbolic.methods.inequalities.radical_signs import Surd, Tower

Corner: TypeAlias = tuple[int, ...]
Cone: TypeAlias = frozenset[Corner]


class Cover:
    def __init__(self, problem: Problem) -> None:
        self.problem, ring = problem, problem.ring
        claimed = [*problem.above, *problem.below]
        own = ring.used(claimed)[1]
        # A plane counts as two inequalities. Other equations, and new radicals, would only cost.
        pairs = [
            (sign * poly, operator == ">")
            for poly, operator in problem.constraints
            for sign in ((1, -1) if operator == "==" else (1,))
            if all(radical in own for radical in ring.used([poly])[1])
            and (operator != "==" or poly.total_degree() == 1)
        ]
        self._places, self._radicals = ring.used([*claimed, *(poly for poly, _ in pairs)])
        self.context = fmpz_mpoly_ctx.get(("x", max(len(self._places), 1)), "lex")
        self.above, self.below = (list(map(self._surd, f)) for f in (problem.above, problem.below))
        self.constraints = [(self._surd(poly), is_strict) for poly, is_strict in pairs]
        self.radicands = [self._surd(radical.radicand, exact=True) for radical in self._radicals]
        self.orders = [radical.order for radical in self._radicals]
        ways = [(1,) if place in ring.nonnegative else (1, -1) for place in self._places]
        self.open: dict[Cone, None] = {
            frozenset(
                tuple(s * (i == j) for j in range(len(ways))) for i, s in enumerate(signs)
            ): None
            for signs in product(*ways)
        }

    def _surd(self, poly: Poly, *, exact: bool = False) -> Surd:
        """A positive multiple with whole coefficients. A radicand has those already."""
        scale = lcm(*(int(number.q) for number in poly.coeffs()))
        assert scale == 1 or not exact
        terms: dict[tuple[int, ...], dict[tuple[int, ...], int]] = {}
        for powers, number in poly.terms():
            outer = tuple(int(powers[radical.position]) for radical in self._radicals)
            inner = tuple(powers[place] for place in self._places) or (0,)
            terms.setdefault(outer, {})[inner] = (number * scale).p
        return {outer: self.context.from_dict(part) for outer, part in terms.items()}

    def split(
        self, cone: Cone, first: Corner, second: Corner, a: int = 1, b: int = 1
    ) -> list[Cone]:
        """At a·first + b·second."""
        assert a > 0 and b > 0 and first != second and {first, second} <= cone
        between = [a * x + b * y for x, y in zip(first, second, strict=True)]
        corner = tuple(x // gcd(*between) for x in between)
        return self._replace(cone, [cone - {old} | {corner} for old in (first, second)])

    def narrow(self, view: View, constraint: int) -> list[Cone] | None:
        """If the constraint is nowhere positive on the cone, keep only where it may be zero."""
        surd, is_strict = self.constraints[constraint]
        if (sign := view.tower.sign(seen := view.of(surd))) is None or sign > 0:
            return None
        if is_strict:
            return self._replace(view.cone, [])
        if sign == 0 or any(map(any, seen)):
            return None
        (poly,) = seen.values()
        if max(poly.coeffs()) > 0:
            return None  # It may be zero inside the cone, as a square is.
        zeros = [face for face in view.faces() if _vanishes(poly, face)]
        widest = (face for face in zeros if not any(face < other for other in zeros))
        return self._replace(view.cone, [frozenset(view.corners[i] for i in f) for f in widest])

    def absorb(self, cone: Cone) -> bool:
        """Drop a cone that is a face of another open one."""
        is_face = any(cone < other for other in self.open)
        return is_face and not self._replace(cone, [])

    def close(self, view: View) -> bool:
        if view.sign() not in (0, 1) or (self.problem.is_strict and not view.is_nonzero()):
            return False
        return not self._replace(view.cone, [])

    def _replace(self, cone: Cone, parts: list[Cone]) -> list[Cone]:
        del self.open[cone]
        parts = [part for part in parts if part not in self.open]
        self.open.update(dict.fromkeys(parts))
        return parts


class View:
    """The problem in the weights of one cone's corners."""

    def __init__(self, cover: Cover, cone: Cone) -> None:
        self.cover, self.cone, self.corners = cover, cone, sorted(cone)
        self.work = 0
        weights, zero = cover.context.gens(), cover.context.constant(0)
        self._point = [
            sum((c[i] * w for c, w in zip(self.corners, weights, strict=False) if c[i]), zero)
            for i in range(len(weights))
        ]

    def of(self, surd: Surd) -> Surd:
        self.work += sum(len(poly) for poly in surd.values()) * len(self.corners) ** 2
        seen = ((powers, poly.compose(*self._point)) for powers, poly in surd.items())
        return {powers: poly for powers, poly in seen if not poly.is_zero()}

    @cached_property
    def tower(self) -> Tower:
        return Tower(self.cover.orders, list(map(self.of, self.cover.radicands)))

    def sign(self) -> int | None:
        sign = self.cover.problem.sign
        for factor in (*self.cover.below, *self.cover.above):
            if (own := self.tower.sign(self.of(factor))) is None:
                return None
            sign *= own
        return sign

    def faces(self) -> list[frozenset[int]]:
        """Each by the places of its corners."""
        places = range(len(self.corners))
        return [frozenset(f) for size in range(len(places) + 1) for f in combinations(places, size)]

    def is_nonzero(self) -> bool:
        """On each face where no strict constraint vanishes."""
        strict = [self.of(surd) for surd, is_strict in self.cover.constraints if is_strict]
        faces = [
            face
            for face in self.faces()
            if not any(all(_vanishes(poly, face) for poly in surd.values()) for surd in strict)
        ]
        least = [face for face in faces if not any(other < face for other in faces)]

        def has_term(poly: Poly) -> bool:
            return not any(_vanishes(poly, face) for face in least)

        return all(self.tower.is_nonzero(self.of(factor), has_term) for factor in self.cover.above)


def _vanishes(poly: Poly, face: frozenset[int]) -> bool:
    others = {place: 0 for place in range(poly.context().nvars()) if place not in face}
    return bool((poly.subs(others) if others else poly).is_zero())
