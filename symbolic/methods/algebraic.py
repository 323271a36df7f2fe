"""Equations between algebraic numbers. Such a number is zero if it is small enough."""

from collections.abc import Iterator
from math import ceil, gcd, lcm, prod

from symbolic.algebra.ring import Atom, Poly, Ring
from symbolic.errors import Unsupported
from symbolic.methods.difference import Difference, on_comparisons
from symbolic.statements.goal import Oracle, Reduction
from symbolic.tree.building import call
from symbolic.tree.nodes import as_expr

_MAX_BITS = 15_000


@on_comparisons
def by_root_separation(difference: Difference, oracle: Oracle) -> Iterator[Reduction]:
    """Liouville's bound: the conjugates of a nonzero algebraic integer multiply to 1 or more."""
    if difference.names or 0 not in difference.wanted:
        return
    degrees: dict[Atom, int] = {}
    scale, size = _height(difference.algebra.ring, difference.core.top, degrees)
    bits = (scale * size).bit_length() * prod(degrees.values())
    if bits <= _MAX_BITS:
        is_small = call("Abs", difference.core.tree()) < as_expr(2) ** -bits
        yield Reduction("root separation", (difference.goal.instead(is_small),))


def _height(ring: Ring, poly: Poly, degrees: dict[Atom, int]) -> tuple[int, int]:
    """A multiplier that makes the value an algebraic integer, and a bound on its conjugates."""
    poly = ring.reduce(poly)
    heights = {atom: _atom_height(ring, atom, degrees) for atom in ring.atoms_in(poly)}
    scale, size = 1, 0
    for c, monomial in ring.terms(poly):
        scale = lcm(scale, c.denominator * prod(heights[atom][0] ** n for atom, n in monomial))
        size += ceil(abs(c)) * prod(heights[atom][1] ** n for atom, n in monomial)
    return scale, size


def _atom_height(ring: Ring, atom: Atom, degrees: dict[Atom, int]) -> tuple[int, int]:
    if (relation := ring.relation(atom)) is None:
        raise Unsupported(f"{atom.expr} is not known to be algebraic")
    *lower, _ = ring.coefficients(relation, atom)
    degrees[atom] = len(lower)
    heights = [_height(ring, coefficient, degrees) for coefficient in lower]
    scale, bits = 1, 0
    for k, (needed, size) in enumerate(reversed(heights), 1):
        scale *= needed // gcd(needed, scale**k)
        bits = max(bits, -(-size.bit_length() // k))
    # Fujiwara: each root is at most twice the largest k-th root of the k-th coefficient.
    return scale, (2 if any(lower[1:]) else 1) << bits
