"""An equation follows from others if its polynomial is a combination of theirs."""

from collections.abc import Iterator
from math import lcm
from typing import Any

from flint import fmpz_mpoly_ctx, fmpz_mpoly_vec

from symbolic.algebra import powers
from symbolic.algebra.ring import Poly
from symbolic.methods.difference import Difference, on_comparisons
from symbolic.statements.goal import Oracle, Reduction
from symbolic.tree.nodes import Relation

_MAX_ATOMS, _MAX_TERMS, _MAX_DEGREE = 8, 40, 8
_LIMITS = (40, 80, 300)
"""On the basis: its length, and the terms and bits of one polynomial. FLINT cannot be stopped."""


@on_comparisons
def by_groebner_basis(difference: Difference, oracle: Oracle) -> Iterator[Reduction]:
    algebra, ring, facts = difference.algebra, difference.algebra.ring, difference.goal.assumptions
    equations = [f for f in facts.facts if isinstance(f, Relation) and f.operator == "=="]
    if difference.operator != "==" or len(equations) < 2:
        return
    sides = [(algebra.convert(f.left), algebra.convert(f.right)) for f in equations]
    zeros = [(left - right).top for left, right in sides]
    if all(zero.total_degree() < 2 for zero in zeros):
        return
    if any(atom.kind == "log" for atom in difference.value.atoms()):
        products = (a / b for a, b in sides if 0 not in algebra.signs(b) and len((a / b).top) == 1)
        zeros += [powers.log(algebra, quotient).top for quotient in products]
    target, *zeros = map(ring.reduce, (difference.value.top, *zeros))
    atoms = {atom: None for poly in (target, *zeros) for atom in ring.atoms_in(poly)}
    zeros += [relation for atom in atoms if (relation := ring.relation(atom)) is not None]
    places = sorted({atom.position for poly in (target, *zeros) for atom in ring.atoms_in(poly)})
    if not 0 < len(places) <= _MAX_ATOMS or any(
        len(poly) > _MAX_TERMS or poly.total_degree() > _MAX_DEGREE for poly in (target, *zeros)
    ):
        return
    context = fmpz_mpoly_ctx.get(("g", len(places)), "degrevlex")

    def whole(poly: Poly) -> Any:
        scale = lcm(*(int(c.q) for c in poly.coeffs()))
        terms = {tuple(at[p] for p in places): (c * scale).p for at, c in poly.terms()}
        return context.from_dict(terms)

    basis, _ = fmpz_mpoly_vec([whole(z) for z in zeros if z], context).buchberger_naive(_LIMITS)
    if (whole(target) ** 2).reduction_primitive_part(basis).is_zero():
        yield Reduction("a Gröbner basis")
