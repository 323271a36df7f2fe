"""Equations in absolute values, by trying each pattern of the signs inside them.

The normal form writes sqrt(a b) as sqrt|a| sqrt|b|, and forgets that a and b have one sign.
"""

from collections.abc import Iterator
from functools import reduce
from itertools import product

from symbolic.algebra.ring import Atom, Poly, Ratio
from symbolic.algebra.signs import Signs, sign_power, sign_product
from symbolic.budget import check_time
from symbolic.methods.difference import BY_SIGN, Difference, may_assume, on_comparisons
from symbolic.statements.goal import Oracle, Reduction
from symbolic.tree.nodes import ZERO, Relation

_MAX_ATOMS, _MAX_LEFT = 7, 2


@on_comparisons
def by_sign_patterns(difference: Difference, oracle: Oracle) -> Iterator[Reduction]:
    goal, algebra, ring = difference.goal, difference.algebra, difference.algebra.ring
    inside: dict[Atom, Ratio] = {
        atom: atom.argument
        for atom in ring.atoms_in(difference.value.top)
        if atom.kind == "Abs" and atom.argument
    }
    if difference.operator != "==" or not 1 < len(inside) <= _MAX_ATOMS:
        return
    if not all(may_assume(goal, inner.tree()) for inner in inside.values()):
        return
    facts = [(ring.factor(fact), signs) for fact, signs in algebra.facts.known]

    def is_possible(pattern: tuple[int, ...]) -> bool:
        chosen = [(inner.top, s) for inner, s in zip(inside.values(), pattern, strict=True)]

        def signs_of(factor: Poly) -> Signs:
            own = (frozenset({s * w}) for p, s in chosen for w in (1, -1) if p == factor * w)
            return next(own, None) or algebra.facts.of_polynomial(factor)

        return all(
            reduce(
                sign_product,
                (sign_power(signs_of(factor), n) for factor, n in factors),
                frozenset({1 if constant > 0 else -1}),
            )
            & signs
            for (constant, factors), signs in facts
        )

    def vanishes(pattern: tuple[int, ...]) -> bool:
        images = list(ring.context.gens())
        for (atom, inner), sign in zip(inside.items(), pattern, strict=True):
            images[atom.position] = inner.top * sign
        return bool(ring.reduce(difference.value.top.compose(*images)).is_zero())

    left = []
    for pattern in product(*(sorted(algebra.signs(inner)) for inner in inside.values())):
        check_time()
        if is_possible(pattern) and not vanishes(pattern):
            left.append(pattern)
            if len(left) > _MAX_LEFT:
                return
    cases = (
        [Relation(BY_SIGN[s], x.tree(), ZERO) for x, s in zip(inside.values(), signs, strict=True)]
        for signs in left
    )
    subgoals = tuple(goal.instead(goal.statement, *case) for case in cases)
    if goal not in subgoals:
        yield Reduction("cases", subgoals)
