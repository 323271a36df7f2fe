"""A product has the sign that its factors give it, and a quadratic that of its discriminant."""

from collections.abc import Iterator

from symbolic.algebra.intervals import REALS
from symbolic.methods.difference import Difference, on_comparisons
from symbolic.statements.goal import Oracle, Reduction
from symbolic.tree.building import equal, unequal

_MANY_VARIABLES = 5


@on_comparisons
def by_factors(difference: Difference, oracle: Oracle) -> Iterator[Reduction]:
    goal, ring = difference.goal, difference.algebra.ring
    _, doubtful = difference.factors
    if len(doubtful) + sum(n % 2 == 0 for _, n in doubtful) < 2:
        return
    if difference.operator in ("==", "!="):
        trees = [ring.tree(factor) for factor, _ in doubtful]
        if difference.operator == "!=":
            yield Reduction("factors", tuple(goal.instead(unequal(tree, 0)) for tree in trees))
        else:
            yield from (Reduction("factors", (goal.instead(equal(tree, 0)),)) for tree in trees)
        return
    factor, multiplicity = min(doubtful, key=lambda pair: (pair[1] % 2, len(pair[0])))
    part = ring.ratio(factor) ** (2 - multiplicity % 2)
    first, rest = ring.tree(factor), (difference.core / part).tree()
    if multiplicity % 2 == 0:
        apart = [goal.instead(unequal(first, 0))] * (difference.operator == ">")
        yield Reduction("factors", (*apart, goal.instead(difference.claim(rest))))
        return
    yield from difference.split_on(part, oracle)
    for own, other in ((first, rest), (-first, -rest)):
        claims = difference.claim(own), difference.claim(other)
        yield Reduction("factors", tuple(map(goal.instead, claims)))


@on_comparisons
def by_discriminant(difference: Difference, oracle: Oracle) -> Iterator[Reduction]:
    """Removes variables one by one where there are too many for z3, as in Cauchy-Schwarz."""
    goal, core, ring = difference.goal, difference.core, difference.algebra.ring
    if difference.operator != ">=" or len(difference.names) < _MANY_VARIABLES:
        return
    if len(difference.factors[1]) > 1:
        yield from by_factors(goal, oracle)
        return
    for atom in core.atoms():
        if atom.values == REALS and len(parts := ring.coefficients(core.top, atom)) == 3:
            c, b, a = map(ring.ratio, parts)
            signed = (a, c, a * c * 4 - b * b)
            yield Reduction("discriminants", tuple(goal.instead(x.tree() >= 0) for x in signed))
            return
