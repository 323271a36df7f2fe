"""A product has the sign that its factors give it."""

from collections.abc import Iterator

from symbolic.building import equal, unequal
from symbolic.rules.difference import Difference, on_comparisons
from symbolic.rules.goal import Oracle, Reduction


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
