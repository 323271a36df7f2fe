"""The sign of a polynomial in radicals, for variables that are not negative.

A radical is removed by a norm: A + B√f has the sign of A where A² − B²f is not negative, and that
of B where it is not positive.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import reduce
from typing import TypeAlias

from symbolic.algebra.ring import Poly
from symbolic.budget import check_time
from symbolic.errors import Unsupported
from symbolic.methods.inequalities.evident_signs import Multipliers, evident_sign

Surd: TypeAlias = dict[tuple[int, ...], Poly]
"""For the exponents of the radicals, a polynomial in the variables that is not zero."""

MAX_WORK = 1_000_000


class Tower:
    """What it says holds wherever the radicals in question are real."""

    def __init__(self, orders: Sequence[int], radicands: Sequence[Surd]) -> None:
        self.orders, self.radicands = orders, radicands
        self.mixed: Poly | None = None
        """The latest polynomial that had coefficients of both signs."""
        self.work, self.most_work = 0, MAX_WORK
        self.multipliers: Multipliers | None = None

    def sign(self, surd: Surd) -> int | None:
        """1 if it is never negative, -1 if never positive, and 0 if both. None if not shown."""
        if zeros := [place for place, radicand in enumerate(self.radicands) if not radicand]:
            surd = {k: poly for k, poly in surd.items() if not any(k[place] for place in zeros)}
        if len(surd) < 2:
            return self._sign_of_polynomial(*surd.values()) if surd else 0
        place, parts = self._parts(surd)
        signs = {degree: self.sign(part) for degree, part in parts.items()}
        found = set(signs.values()) - {0}
        if None not in found and len(found) < 2:
            return found.pop() if found else 0
        is_odd = self.orders[place] % 2 == 1
        if found == {None} and not (is_odd and len(parts) == 2):
            return None
        if (norm := self._norm(place, parts)) is None or (sign := self.sign(norm)) is None:
            return None
        if not is_odd:
            return next((s for d, s in signs.items() if s and sign * (-1) ** d >= 0), None)
        # The other roots come in conjugate pairs. Their product is zero only if three terms are
        # equal, and then each has the sign of their sum.
        return sign if len(parts) == 2 or (sign and sign in found) else None

    def is_nonzero(self, surd: Surd, has_term: Callable[[Poly], bool]) -> bool:
        """`has_term` says whether a polynomial has a nonzero term at each point that counts."""
        if not surd:
            return False
        if not any(map(any, surd)):
            (poly,) = surd.values()
            return len({c > 0 for c in poly.coeffs()}) == 1 and has_term(poly)
        place, parts = self._parts(surd)
        signs = {self.sign(part) for part in parts.values()} - {0}
        if None not in signs and len(signs) == 1:
            is_live = self.is_nonzero(self.radicands[place], has_term)
            if any((is_live or not d) and self.is_nonzero(p, has_term) for d, p in parts.items()):
                return True
        if len(parts) < 2 or (min(parts) and not self.is_nonzero(self.radicands[place], has_term)):
            return False
        return self.is_nonzero(self._norm(place, parts) or {}, has_term)

    def _sign_of_polynomial(self, poly: Poly) -> int | None:
        self.work += 3 * len(poly)
        if (sign := evident_sign(poly, self.multipliers)) is None:
            self.mixed = poly
        return sign

    def _parts(self, surd: Surd) -> tuple[int, dict[int, Surd]]:
        """The latest radical in it, and the coefficients of its powers."""
        place = max(place for powers in surd for place, degree in enumerate(powers) if degree)
        parts: dict[int, Surd] = {}
        for powers, poly in surd.items():
            parts.setdefault(powers[place], {})[(*powers[:place], 0, *powers[place + 1 :])] = poly
        return place, parts

    def _norm(self, place: int, parts: dict[int, Surd]) -> Surd | None:
        """The product over all the complex roots, after dividing by the least power of the root."""
        order, radicand = self.orders[place], self.radicands[place]
        terms = [
            [part] * order + [radicand] * (degree - min(parts))
            for degree, part in sorted(parts.items())
        ]
        if len(parts) == 2:
            return self._total([(1, terms[0]), (1 if order % 2 else -1, terms[1])])
        if order == 3:
            return self._total([*((1, term) for term in terms), (-3, [radicand, *parts.values()])])
        return None

    def _total(self, products: list[tuple[int, list[Surd]]]) -> Surd:
        total: Surd = {}
        for number, factors in products:
            for powers, poly in reduce(self._times, factors).items():
                total[powers] = total.get(powers, 0) + number * poly
        return {powers: poly for powers, poly in total.items() if not poly.is_zero()}

    def _times(self, first: Surd, second: Surd) -> Surd:
        check_time()
        product: Surd = {}
        for i, (powers, poly) in enumerate(first.items()):
            for j, (others, other) in enumerate(second.items()):
                if first is second and j < i:
                    continue
                self.work += 20 + len(poly) * len(other) // 8
                if self.work > self.most_work:
                    raise Unsupported("its polynomials grow too large")
                key, term = tuple(map(int.__add__, powers, others)), poly * other
                term = 2 * term if first is second and j > i else term
                product[key] = product[key] + term if key in product else term
        return self._reduced(product)

    def _reduced(self, surd: Surd) -> Surd:
        for place in reversed(range(len(self.orders))):
            order = self.orders[place]
            while high := [powers for powers in surd if powers[place] >= order]:
                for powers in high:
                    poly = surd.pop(powers)
                    lowered = (*powers[:place], powers[place] - order, *powers[place + 1 :])
                    for others, other in self.radicands[place].items():
                        key, term = tuple(map(int.__add__, lowered, others)), poly * other
                        surd[key] = surd[key] + term if key in surd else term
        return {powers: poly for powers, poly in surd.items() if not poly.is_zero()}
