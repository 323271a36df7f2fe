"""Continuous arms as trees, and their chances as integrals for the general evaluator."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cmp_to_key, reduce
from itertools import pairwise
from operator import mul
from typing import NamedTuple

from numeric.certified.enclosure import decide
from symbolic.errors import InvalidInput
from symbolic.functions.distributions import FAMILIES
from symbolic.statements.templates import instance
from symbolic.tree.building import plain_sum
from symbolic.tree.nodes import INFINITY, ZERO, Expr, Integral, Symbol
from symbolic.tree.traversal import free_symbols, fresh_symbol


class Law(NamedTuple):
    density: Expr
    below: Expr
    mean: Expr
    start: Expr
    end: Expr


LAWS = [name for name, family in FAMILIES.items() if family.below]


@dataclass(frozen=True, slots=True)
class Arm:
    family: str
    parameters: tuple[Expr, ...]

    def law(self, x: Expr = ZERO) -> Law:
        known, (u, v, *_) = FAMILIES[self.family], (*self.parameters, ZERO)
        texts = known.density, known.below, known.mean, known.lower, known.upper
        return Law(*(instance(text, u, v, x) for text in texts))


def order(first: Expr, second: Expr) -> int:
    """The sign of first - second."""
    if first == second:
        return 0
    if first == INFINITY or second == -INFINITY:
        return 1
    if first == -INFINITY or second == INFINITY:
        return -1
    above, below = decide(first > second), decide(first < second)
    if above is None or below is None:
        raise InvalidInput(f"cannot tell which of {first} and {second} is greater")
    return above - below


def greatest(values: Iterable[Expr]) -> Expr:
    return max(values, key=cmp_to_key(order))


def chances(
    arms: Sequence[Arm], lower: Expr | None, truncate: bool, *, weighted: bool = False
) -> list[Expr]:
    """Each arm's integral, split where a support ends. `weighted` multiplies integrands by x."""
    lower = -INFINITY if lower is None else lower
    trees = [lower, *(parameter for arm in arms for parameter in arm.parameters)]
    x = fresh_symbol("x", (name for tree in trees for name in free_symbols(tree)))
    laws = [_truncated(arm, x, lower) if truncate else arm.law(x) for arm in arms]
    start = greatest([lower, *(law.start for law in laws)])
    ends = sorted({law.end for law in laws}, key=lambda end: (cmp_to_key(order)(end), str(end)))
    cuts = [start, *(end for end in ends if order(end, start) > 0)]
    pieces: list[list[Expr]] = [[] for _ in laws]
    for left, right in pairwise(cuts):
        live = [i for i, law in enumerate(laws) if order(law.end, left) > 0]
        for i in live:
            factors = [laws[i].density, *(laws[j].below for j in live if j != i)]
            pieces[i].append(Integral(reduce(mul, [x] * weighted + factors), x, left, right))
    return [plain_sum(parts) for parts in pieces]


def _truncated(arm: Arm, x: Symbol, lower: Expr) -> Law:
    law = arm.law(x)
    if order(lower, law.start) <= 0:
        return law
    if order(lower, law.end) >= 0:
        raise InvalidInput(f"a {arm.family} arm ends at {law.end}, so has nothing above {lower}")
    lost = arm.law(lower).below
    return law._replace(density=law.density / (1 - lost), below=(law.below - lost) / (1 - lost))
