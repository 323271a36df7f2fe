"""Quick signs of polynomials, from the ranges of their atoms and from known facts."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from functools import reduce
from typing import TypeAlias

from symbolic.algebra.intervals import REALS, Interval, point, with_signs
from symbolic.algebra.ring import Atom, Poly, Ratio, Ring
from symbolic.tree.nodes import Expr

Signs: TypeAlias = frozenset[int]
"""The signs, of -1, 0 and 1, that a quantity may have."""

ANY_SIGN: Signs = frozenset({-1, 0, 1})
SIGNS_OF: dict[str, Signs] = {
    "==": frozenset({0}),
    "!=": frozenset({-1, 1}),
    "<": frozenset({-1}),
    "<=": frozenset({-1, 0}),
    ">": frozenset({1}),
    ">=": frozenset({0, 1}),
}
"""What each comparison allows of left - right."""

_FACTS_COMBINED = 2
_MAX_TERMS, _MAX_DEGREE = 300, 60


def sign_product(a: Signs, b: Signs) -> Signs:
    return frozenset(x * y for x in a for y in b)


def sign_power(signs: Signs, exponent: int) -> Signs:
    """A negative exponent means a denominator, which is never zero."""
    return frozenset(s ** abs(exponent) for s in signs if s or exponent > 0)


def _sign_sum(a: Signs, b: Signs) -> Signs:
    return ANY_SIGN if -1 in sign_product(a, b) else frozenset(x or y for x in a for y in b)


class Facts:
    """What is known of the signs of some polynomials, and what follows cheaply."""

    def __init__(self, ring: Ring) -> None:
        self.ring = ring
        self.known: list[tuple[Poly, Signs]] = []
        self._found: dict[str, Signs] = {}

    def adopt(self, other: Facts, convert: Callable[[Expr], Ratio]) -> None:
        """Take over what is known in another ring, whose atoms are all symbols."""
        images = [self.ring.one] * other.ring.context.nvars()
        for position, atom in other.ring.atoms.items():
            images[position] = convert(atom.expr).top
            own = self.ring.atoms_in(images[position])[0]
            own.values = atom.values if own.values is REALS else own.values.meet(atom.values)
        context = self.ring.context
        self.known += [(poly.compose(*images, ctx=context), signs) for poly, signs in other.known]

    def learn(self, value: Ratio, signs: Signs) -> None:
        if value.bottom.is_one():
            self._learn(value.top, signs)
        if value.bottom.is_one() and value.top.total_degree() <= 1:
            return
        constant, factors = value.factors()
        rest, unknown = point(constant).signs(), self.ring.one
        for factor, multiplicity in factors:
            if multiplicity < 0 or 0 not in signs:
                self._learn(factor, SIGNS_OF["!="])
            own = sign_power(self.of_polynomial(factor), multiplicity)
            if own in ({1}, {-1}):
                rest = sign_product(rest, own)
            else:
                unknown *= factor ** (2 - multiplicity % 2)
        self._learn(self.ring.reduce(unknown), sign_product(signs, rest))

    def of(self, value: Ratio) -> Signs:
        below = self.of_polynomial(value.bottom) - {0}
        return sign_product(self.of_polynomial(value.top), below)

    def of_polynomial(self, poly: Poly) -> Signs:
        if poly.is_constant():
            lead = 0 if poly.is_zero() else poly.leading_coefficient()
            return frozenset([(lead > 0) - (lead < 0)])
        if len(poly) > _MAX_TERMS:
            return ANY_SIGN
        if (key := str(poly)) not in self._found:
            signs = self._combined(
                poly, _FACTS_COMBINED if poly.total_degree() <= _MAX_DEGREE else 0
            )
            if len(signs) > 1 and poly.total_degree() > 1:
                constant, factors = self.ring.factor(poly)
                if sum(n for _, n in factors) > 1:
                    parts = (sign_power(self.of_polynomial(f), n) for f, n in factors)
                    signs &= reduce(sign_product, parts, point(constant).signs())
            self._found[key] = signs
        return self._found[key]

    def range(self, value: Ratio) -> Interval:
        values = self._range(value.top).times(self._range(value.bottom).reciprocal())
        return values.meet(with_signs(self.of(value)))

    def is_whole(self, value: Ratio) -> bool:
        return value.bottom.is_one() and all(
            c.denominator == 1 and all(atom.is_whole for atom, _ in monomial)
            for c, monomial in self.ring.terms(value.top)
        )

    def _range(self, poly: Poly) -> Interval:
        terms = [
            reduce(Interval.times, [a.values.power(n) for a, n in monomial], Interval(c, c))
            for c, monomial in self.ring.terms(poly)
        ]
        return reduce(Interval.plus, terms) if terms else point(0)

    def _combined(self, poly: Poly, depth: int) -> Signs:
        """Write the polynomial as a multiple of a known one, plus a rest of plainer sign."""
        signs = self._range(poly).signs()
        for fact, known in self.known if depth else ():
            if len(signs) <= 1:
                break
            multiple, rest = divmod(poly, fact)
            if len(multiple) + len(rest) > _MAX_TERMS:
                continue
            if not multiple.is_zero() and (rest.is_zero() or known != SIGNS_OF["!="]):
                part = sign_product(self._range(multiple).signs(), known)
                if rest.is_zero():
                    signs &= part
                elif not {-1, 1} <= part:
                    signs &= _sign_sum(part, self._combined(rest, depth - 1))
        return signs

    def _learn(self, poly: Poly, signs: Signs) -> None:
        if poly.is_constant() or len(poly) > _MAX_TERMS:
            return
        self._found.clear()
        if signs == SIGNS_OF["!="]:
            signs &= self.of_polynomial(poly)
            self._found.clear()
        if signs in ({1}, {-1}) and self.is_whole(self.ring.ratio(poly)):
            poly, signs = poly - min(signs), signs | {0}
        is_bound = poly.total_degree() == 1 and len(self.ring.atoms_in(poly)) == 1
        if (not is_bound or signs == SIGNS_OF["!="]) and (poly, signs) not in self.known:
            self.known.append((poly, signs))
        narrowed = self._narrow(poly, signs)
        for fact, known in self.known if narrowed else ():
            if not narrowed.isdisjoint(self.ring.atoms_in(fact)):
                narrowed |= self._narrow(fact, known)

    def _narrow(self, poly: Poly, signs: Signs) -> set[Atom]:
        """Bound each atom that occurs linearly by the others. Gives those that this confines."""
        narrowed = set()
        for atom in self.ring.atoms_in(poly) if signs and not {-1, 1} <= signs else ():
            if (slope := poly.derivative(atom.position)).is_constant():
                rest = poly - slope * self.ring.value(atom).top
                scale = point(1 / (self.ring.ratio(slope).fraction() or Fraction(1)))
                values = atom.values.meet(with_signs(signs).plus(self._range(-rest)).times(scale))
                if (values := values.whole() if atom.is_whole else values) != atom.values:
                    atom.values = values
                    narrowed.add(atom)
        return narrowed
